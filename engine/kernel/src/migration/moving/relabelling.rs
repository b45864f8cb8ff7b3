//! Gives an instance's tokens, and all that it remembers by element, the target's ids.

use std::mem::take;

use stepwell_model::NodeIndex;
use stepwell_scripting::Name;

use super::Move;
use super::operations::same_outcome;
use super::trail::translate_trail;
use crate::migration::NoteKind;
use crate::migration::checking::Counterparts;
use crate::state::{Answer, Body, Instance, StepKind};
use crate::step::{Attempt, Run};
use crate::*;

impl Run<'_> {
    pub(super) fn relabel(&mut self, moving: &mut Move) -> Attempt {
        let (pairs, target) = (&moving.leg.pairs, &*moving.leg.pairs.target);
        let mut deeds: Vec<(Name, Vec<UserId>)> = Vec::new();
        let mut lost = Vec::new();
        for key in self.own_tokens(moving.instance, |_| true)? {
            let token = self.tree.token_mut(key)?;
            token.definition = moving.leg.to;
            lost.extend(translate_trail(pairs, &mut token.trail));
            for step in &token.trail {
                if let StepKind::Task { answer, .. } = &step.kind {
                    deeds.push((step.element.clone(), answer.people().collect()));
                }
            }
            let is_finished = token.is_finished();
            match (&mut token.body, pairs.pair(&token.element)) {
                (Body::Instance(instance), _) => translate_memory(pairs, instance),
                (Body::Wait(Waiting::Join { flow }), _) => {
                    if let Some(new) = pairs.flow(flow).map(|flow| target.flow(flow)) {
                        (*flow, token.element) = (new.id.clone(), new.to.clone());
                    }
                }
                // An incident of the instance itself may stand at any element, or at none.
                (_, None) => token.element = target.process().key.clone(),
                (body, Some(nodes)) => {
                    token.element = target.node(nodes.1).id.clone();
                    moving.kept.extend((*body == Body::Node).then_some((key, nodes.0)));
                    for answer in token.ballot.iter_mut().flat_map(|ballot| &mut ballot.answers) {
                        if answer.counts && !is_finished {
                            answer.outcome = same_outcome(pairs, nodes, &answer.outcome)?;
                        }
                        deeds.push((token.element.clone(), answer.people().collect()));
                    }
                }
            }
        }
        lost.into_iter().for_each(|step| self.note(NoteKind::ReturnLost, step));
        self.remember(moving, deeds)
    }

    /// Four-eyes rules and health checks that only the target has ask about steps of which the source kept no list.
    fn remember(&mut self, moving: &Move, deeds: Vec<(Name, Vec<UserId>)>) -> Attempt {
        let Counterparts { source, target, .. } = &moving.leg.pairs;
        let token = self.tree.token_mut(moving.instance)?;
        let asks_anew = target.has_health_checks() && !source.has_health_checks();
        let passed: Vec<_> = token.trail.iter().filter(|_| asks_anew).map(|step| step.element.clone()).collect();
        let instance = token.instance_data_mut();
        instance.passed.extend(passed);
        for (step, people) in deeds.into_iter().filter(|(step, _)| target.watches(step)) {
            instance.approvals.doers.entry(step).or_default().extend(people);
        }
        Ok(())
    }
}

fn translate_memory(pairs: &Counterparts, instance: &mut Instance) {
    let namesake = |id: &Name| Some(pairs.target.node(pairs.namesake(pairs.source.find_node(id)?)?).id.clone());
    instance.passed = instance.passed.iter().filter_map(namesake).collect();
    instance.last_end = instance.last_end.as_ref().and_then(namesake);
    let approvals = &mut instance.approvals;
    let is_form_of_process =
        |&start: &NodeIndex| pairs.target.links(start).parent.is_none() && pairs.target.form(start).is_some();
    let start = approvals.start_form.as_ref().and_then(|id| pairs.pair(id)).map(|(_, start)| start);
    approvals.start_form = start.filter(is_form_of_process).map(|start| pairs.target.node(start).id.clone());
    for (step, people) in take(&mut approvals.doers) {
        if let Some(step) = namesake(&step) {
            approvals.doers.entry(step).or_default().extend(people);
        }
    }
    let decision = |(step, answer): (Name, Answer)| {
        let outcome = pairs.outcome(pairs.pair(&step)?, answer.outcome.as_ref())?;
        Some((pairs.id(&step)?, Answer { outcome, ..answer }))
    };
    approvals.standing.decisions = take(&mut approvals.standing.decisions).into_iter().filter_map(decision).collect();
}
