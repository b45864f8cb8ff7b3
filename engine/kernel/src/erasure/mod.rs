//! Erasure within one root: what is to go, and what each kind of record looks like without it.
//!
//! A [`Survey`] reads the root's history and gives an [`Erasure`]. As a command that rewrites the state. The runtime
//! applies it to the records that the state does not hold: closed tasks, ended calls and the history itself.

mod eraser;
mod state;
mod survey;

use std::collections::{BTreeMap, BTreeSet};

pub use eraser::{ERASED, Eraser};
use stepwell_scripting::{Fields, Name, Value};
pub use survey::{Identity, Survey};

use crate::{Event, EventKind, InstanceView, Slot, Status, UserId, Variables};

#[derive(Clone, Debug, Default)]
pub struct Erasure {
    /// Nobody, if all of the root's data is to go.
    pub person: Option<UserId>,
    /// For the copies: in other variables, titles, messages and the like.
    pub eraser: Eraser,
    /// The ids of the files that go.
    pub files: BTreeSet<Name>,
    /// The texts that went with personal variables, files and comments.
    pub secrets: BTreeSet<String>,
    /// These go whatever their values.
    variables: BTreeSet<Name>,
    /// These go only with one of these values.
    entered: BTreeMap<Name, Vec<Value>>,
    comments: BTreeSet<Name>,
}

impl Erasure {
    /// Whether business data goes, and not only a name or a comment.
    pub fn removes_data(&self) -> bool {
        self.person.is_none() || !(self.variables.is_empty() && self.entered.is_empty() && self.files.is_empty())
    }

    /// An erased variable stays as null, so that scripts which read it can still run.
    pub fn variable(&self, name: &str, value: &Value) -> Value {
        let is_entered = self.entered.get(name).is_some_and(|entered| entered.contains(value));
        if is_entered || self.variables.contains(name) { Value::Null } else { self.value(value) }
    }

    pub fn fields(&self, variables: &Fields) -> Fields {
        variables.iter().map(|(name, value)| (name.clone(), self.variable(name, value))).collect()
    }

    fn value(&self, value: &Value) -> Value {
        match self.person {
            None => Value::Null,
            Some(_) if self.files.is_empty() => self.eraser.value(value),
            Some(_) => self.eraser.value(&self.without_files(value).unwrap_or_default()),
        }
    }

    /// Nothing, if the value is a reference to a file that goes. Recurses no deeper than values nest.
    fn without_files(&self, value: &Value) -> Option<Value> {
        Some(match value {
            Value::Map(fields)
                if fields.get("id").and_then(Value::as_text).is_some_and(|id| self.files.contains(id)) =>
            {
                return None;
            }
            Value::Map(fields) => {
                let field = |(name, item): (&Name, _)| (name.clone(), self.without_files(item).unwrap_or_default());
                fields.iter().map(field).collect::<Fields>().into()
            }
            Value::List(items) => items.iter().filter_map(|item| self.without_files(item)).collect::<Vec<_>>().into(),
            _ => value.clone(),
        })
    }

    /// A title or a key.
    pub fn label(&self, label: Option<&str>) -> Option<Name> {
        self.person.and(label).map(|label| self.eraser.name(label))
    }

    /// `actor` gave the command that caused it.
    pub fn event(&self, actor: Option<UserId>, event: &Event) -> Event {
        use EventKind::*;
        let value = event.value.as_ref().and_then(|value| match (event.kind, &event.detail) {
            (VariableSet, Some(name)) => Some(self.variable(name, value)),
            // They are part of the decision, and hold no business data.
            (DecisionMade | TimerRescheduled, _) => Some(value.clone()),
            _ if self.person.is_none() || actor == self.person && is_comment(event) => None,
            _ => Some(self.value(value)),
        });
        let detail = match event.kind {
            JobCreated | MessageReceived | MessageSent | SignalReceived | SignalThrown | ErrorThrown | EventEmitted => {
                event.detail.as_deref().map(|computed| self.eraser.name(computed))
            }
            _ => event.detail.clone(),
        };
        Event { value, detail, ..event.clone() }
    }

    /// A called instance that has ended. Its [spilled](Variables::spilled) values are left to the caller.
    pub fn instance(&self, view: &InstanceView) -> InstanceView {
        let mut view = view.clone();
        (view.business_key, view.title) = (self.label(view.business_key.as_deref()), self.label(view.title.as_deref()));
        if let Some(ending) = view.ending.as_mut().filter(|ending| ending.status != Status::Completed) {
            ending.reason = self.reason(&ending.reason);
        }
        self.inline_variables(&mut view.variables);
        view
    }

    fn inline_variables(&self, variables: &mut Variables) {
        for (name, slot) in &mut variables.0 {
            if let Slot::Inline(value) = slot {
                *value = self.variable(name, value);
            }
        }
    }

    fn reason(&self, reason: &str) -> String {
        if self.person.is_none() || self.comments.contains(reason) { ERASED.into() } else { self.eraser.text(reason) }
    }
}

/// Whether its value is the words of whoever acted.
fn is_comment(event: &Event) -> bool {
    use EventKind::*;
    event.round.is_some()
        || matches!(event.kind, Commented | InstanceCancelled | IncidentWaived | IncidentSkipped | InstanceRepaired)
}
