//! The one question that follows every change to tokens: can the instance still finish?

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use stepwell_model::Definition;
use stepwell_model::soundness::{Outlook, Token as Mark, can_land};
use stepwell_scripting::Name;

use super::report::block;
use super::{NoteKind, Reason};
use crate::state::{Tree, marking};
use crate::step::{Attempt, Run};
use crate::{DefinitionId, EventKind, Key};

/// Past this many, further markings are searched each time.
const MAX_REMEMBERED_MARKINGS: usize = 10_000;

/// The answers so far. The search is a pure function, so remembering them changes no result.
#[derive(Debug, Default)]
pub(super) struct Proofs(Mutex<BTreeMap<(DefinitionId, Vec<Mark>), Outlook>>);

impl Proofs {
    fn outlook(&self, id: DefinitionId, definition: &Definition, mut marks: Vec<Mark>) -> Outlook {
        merge_like_runs(&mut marks);
        let (question, known) = ((id, marks), || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(outlook) = known().get(&question) {
            return outlook.clone();
        }
        let outlook = can_land(definition, &question.1);
        let mut known = known();
        if known.len() < MAX_REMEMBERED_MARKINGS {
            known.insert(question, outlook.clone());
        }
        outlook
    }
}

/// How many items of a loop stand alike makes no difference to the answer. Recurses no deeper than subprocesses nest.
fn merge_like_runs(marks: &mut [Mark]) {
    for mark in marks {
        if let Mark::Inside { runs, .. } = mark {
            runs.dedup();
            runs.iter_mut().for_each(|run| merge_like_runs(run));
        }
    }
}

impl Run<'_> {
    /// `advice` says what might mend a landing that fails.
    pub(super) fn prove(&mut self, instance: Key, proofs: &Proofs, force: bool, advice: &str) -> Attempt {
        let id = self.tree.token(instance)?.definition;
        let definition = self.definition(id)?;
        match proofs.outlook(id, &definition, marking(&self.tree, instance, &definition)?) {
            Outlook::Yes => Ok(()),
            Outlook::No(finding) => {
                let problem = format!("it could be stranded where it would land: {}; {advice}", finding.message);
                self.block_unless(force, instance, Reason::CannotFinish, finding.element_id.as_ref(), problem)
            }
            Outlook::Unproven => {
                let problem = "the model is too large to prove that it could finish from where it would land".into();
                self.block_unless(force, instance, Reason::Unproven, None, problem)
            }
        }
    }

    pub(super) fn block_unless(
        &mut self,
        force: bool,
        instance: Key,
        reason: Reason,
        element: Option<&Name>,
        problem: String,
    ) -> Attempt {
        if !force {
            return block(reason, element, problem);
        }
        self.note(NoteKind::Forced, element.cloned());
        let place = self.place(instance)?;
        self.record(EventKind::ProofOverridden, &place).words(problem).element = element.cloned();
        Ok(())
    }
}
