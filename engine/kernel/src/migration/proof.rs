//! The one question that follows every change to tokens: can the instance still finish, and do each step once?

use stepwell_model::soundness::{Outlook, Token as Mark, can_land};
use stepwell_model::{Code, Definition};
use stepwell_scripting::Name;

use super::graph::{Nodes, previous};
use super::memo::Memo;
use super::report::block;
use super::{NoteKind, Reason};
use crate::state::{Tree, marking};
use crate::step::{Attempt, Run};
use crate::{DefinitionId, EventKind, Key};

pub(super) type Proofs = Memo<(DefinitionId, Vec<Mark>), Outlook>;

/// What might mend a landing that fails, in the terms of a plan or of a repair.
pub(super) struct Advice {
    pub if_stranded: &'static str,
    pub if_doubled: &'static str,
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
    pub(super) fn prove(&mut self, instance: Key, proofs: &Proofs, force: bool, advice: &Advice) -> Attempt {
        let id = self.tree.token(instance)?.definition;
        let definition = self.definition(id)?;
        let mut marks = marking(&self.tree, instance, &definition)?;
        merge_like_runs(&mut marks);
        match proofs.answer((id, marks), |(_, marks)| can_land(&definition, marks)) {
            Outlook::Yes => Ok(()),
            Outlook::No(finding) if finding.code == Code::RunsTwice => {
                let element = finding.element_id.as_ref();
                let tokens = self.tokens_before(instance, &definition, element)?;
                let (step, advice) = (element.map_or("", |id| id.as_str()), advice.if_doubled);
                let problem =
                    format!("`{step}` and what follows it would run twice, for the tokens at {tokens}; {advice}");
                self.block_unless(force, instance, Reason::RunsTwice, element, problem)
            }
            Outlook::No(finding) => {
                let advice = advice.if_stranded;
                let problem = format!("it could be stranded where it would land: {}; {advice}", finding.message);
                self.block_unless(force, instance, Reason::CannotFinish, finding.element_id.as_ref(), problem)
            }
            Outlook::Unproven => {
                let problem = "the model is too large to prove that it could finish from where it would land".into();
                self.block_unless(force, instance, Reason::Unproven, None, problem)
            }
        }
    }

    /// The places of the tokens that can come to an element, in words.
    fn tokens_before(&self, instance: Key, definition: &Definition, element: Option<&Name>) -> Attempt<String> {
        let earlier = Nodes::reached(element.and_then(|id| definition.find_node(id)), |it| previous(definition, it));
        let mut places = Vec::new();
        for key in self.own_tokens(instance, |token| token.is_position() && token.item.is_none())? {
            let token = self.tree.token(key)?;
            if definition.find_node(&token.element).is_some_and(|node| earlier.has(node)) {
                places.push(format!("`{}`", token.waiting_on_flow().unwrap_or(&token.element)));
            }
        }
        places.sort();
        places.dedup();
        Ok(places.join(" and "))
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
