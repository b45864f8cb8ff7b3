//! Changing variables, the same way for a migration and a repair.

use stepwell_model::VariableChange;
use stepwell_scripting::{Fields, Name, Reach, Script};

use crate::step::{Attempt, Run};
use crate::trigger::condition::ChangedVariable;
use crate::{EventKind, Key};

/// Its parts take effect in this order.
#[derive(Debug, Default)]
pub(super) struct VariableEdit {
    pub set: Fields,
    pub script: Option<Script>,
    pub unset: Vec<Name>,
}

pub(super) fn compile(code: &str) -> Result<Script, String> {
    let script = Script::code(code);
    if let Some(table) = script.tables().first() {
        return Err(format!("the script uses the table `{table}`, which only a deployed model can"));
    }
    let problem = script.syntax_error().map(|error| format!("line {} of the script is wrong: {error}", error.line));
    problem.map_or(Ok(script), Err)
}

impl Run<'_> {
    /// Writes as a script would that ran at this token.
    pub(super) fn edit_variables(&mut self, at: Key, edit: &VariableEdit) -> Attempt {
        self.write_all(at, &edit.set)?;
        if let Some(script) = &edit.script {
            let place = self.place(at)?;
            self.evaluate(&place, script, "the script")?;
        }
        edit.unset.iter().try_for_each(|name| self.unset(at, name))
    }

    fn unset(&mut self, from: Key, name: &Name) -> Attempt {
        let scope = self.scope_to_write(from, name, Reach::Nearest)?;
        if !self.tree.unset(scope, name)? {
            return Ok(());
        }
        let place = self.place(scope)?;
        self.forget_standing(place.instance)?;
        if self.tree.header.everywhere.conditions > 0 {
            self.changed_variables.push(ChangedVariable { scope, name: name.clone(), change: VariableChange::Delete });
        }
        self.record(EventKind::VariableRemoved, &place).detail(name.clone());
        Ok(())
    }
}
