//! The trail of finished steps in each scope, and undoing one of them together with all that came after it.
//!
//! Undoing in causal order gives back a marking that the instance could have had anyway: a join that is undone puts back
//! the tokens of the branches that are not.

use std::collections::BTreeSet;

use stepwell_model::{Kind, Throw};
use stepwell_scripting::Name;

use crate::agenda::Entry;
use crate::closing::Closure;
use crate::state::{Body, Phase, Step, StepKind, Token, Tree};
use crate::step::{Attempt, Place, Run};
use crate::*;

/// Older steps are forgotten, and can no longer be returned to.
const MAX_TRAIL_STEPS: usize = 200;

impl Run<'_> {
    /// Notes a node that is being left, if going back could concern it. Gives the step that its flows come after.
    pub(crate) fn leave_trace(&mut self, place: &Place) -> Attempt<Option<u64>> {
        let (token, kind) = (self.tree.token(place.key)?, &place.node().kind);
        let is_loop = matches!(token.body, Body::Loop(_));
        let trace = match (kind, token.ballot.as_deref()) {
            _ if !place.definition.has_user_tasks() => return Ok(None),
            (Kind::UserTask(task), _) if task.approval.copy_only => return Ok(place.after),
            (Kind::UserTask(_), Some(ballot)) => {
                let answer = ballot.answers.last().cloned().unwrap_or_default();
                StepKind::Task { answer, alone: ballot.seats == 1 && ballot.answers.len() == 1 }
            }
            (Kind::UserTask(_) | Kind::CallActivity(_), _) => StepKind::Whole { involved_people: true },
            (Kind::SubProcess | Kind::Transaction, _) => StepKind::Whole {
                involved_people: is_loop || token.trail.iter().any(|step| step.involves_other_than(None)),
            },
            (Kind::MailTask(_), _) => StepKind::Effect,
            _ if kind.waits_for_job() || matches!(kind.throw(), Some(Throw::Message { .. } | Throw::Signal { .. })) => {
                StepKind::Effect
            }
            _ if self.has_written_rows(place) => StepKind::Effect,
            _ => return Ok(place.after),
        };
        self.extend_trail(place.owner(), &place.node().id, trace, vec![place.after])
    }

    pub(crate) fn extend_trail(
        &mut self,
        scope: Key,
        element: &Name,
        kind: StepKind,
        after: Vec<Option<u64>>,
    ) -> Attempt<Option<u64>> {
        let id = self.tree.reserve(1);
        let trail = &mut self.tree.token_mut(scope)?.trail;
        if trail.len() >= MAX_TRAIL_STEPS {
            trail.remove(0);
        }
        trail.push(Step { id, element: element.clone(), kind, after });
        self.forget_earlier_run(scope, element, id)?;
        Ok(Some(id))
    }

    /// Only an element's latest run can be returned to, so going round a loop need not make the trail grow. Whatever came
    /// after the earlier run now comes after what that run came after.
    fn forget_earlier_run(&mut self, scope: Key, element: &Name, latest: u64) -> Attempt {
        let token = self.tree.token_mut(scope)?;
        let has_one_cause = |step: &Step| step.after.iter().all(|&cause| cause == step.after[0]);
        let is_earlier = |step: &mut Step| step.id != latest && step.element == *element && has_one_cause(step);
        let Some(earlier) = token.trail.extract_if(.., is_earlier).next() else { return Ok(()) };
        let bypass =
            |after: &mut Option<u64>| *after = if *after == Some(earlier.id) { earlier.after[0] } else { *after };
        token.trail.iter_mut().flat_map(|step| &mut step.after).for_each(bypass);
        for child in token.children.clone() {
            bypass(&mut self.tree.token_mut(child)?.after);
        }
        Ok(())
    }

    /// Cancels all that came of a step, and enters it anew. Gives the steps that were undone, that one first.
    pub(crate) fn roll_back(&mut self, scope: Key, target: u64, entry: Entry) -> Attempt<Vec<Step>> {
        let token = self.tree.token_mut(scope)?;
        let ids = token.steps_from(target);
        let undone: Vec<_> = token.trail.extract_if(.., |step| ids.contains(&step.id)).collect();
        let is_undone = |after: Option<u64>| after.is_some_and(|step| ids.contains(&step));
        self.close_children(scope, &Closure::because("the request went back"), |child| {
            child.is_work() && is_undone(child.after)
        })?;
        for step in &undone {
            let StepKind::Join { flows } = &step.kind else { continue };
            for (flow, &after) in flows.iter().zip(&step.after).filter(|&(_, &after)| !is_undone(after)) {
                self.park(scope, &step.element, flow, after)?;
            }
        }
        self.spawn_after(scope, &undone[0].element, entry, undone[0].after[0])?;
        Ok(undone)
    }
}

impl Step {
    pub(crate) fn involves_other_than(&self, user: Option<UserId>) -> bool {
        match &self.kind {
            StepKind::Task { answer, alone } => !alone || answer.owner() != user,
            StepKind::Whole { involved_people } => *involved_people,
            StepKind::Wrapped(inner) => inner.involves_other_than(None),
            StepKind::Effect | StepKind::Join { .. } => false,
        }
    }

    pub(crate) fn can_be_returned_to(&self) -> bool {
        !matches!(self.kind, StepKind::Effect | StepKind::Join { .. })
    }
}

impl Token {
    /// A step of this scope's trail, and all that came after it.
    pub(crate) fn steps_from(&self, first: u64) -> BTreeSet<u64> {
        let mut steps = BTreeSet::from([first]);
        for step in &self.trail {
            if step.after.iter().flatten().any(|earlier| steps.contains(earlier)) {
                steps.insert(step.id);
            }
        }
        steps
    }

    /// The steps of this scope's trail that led up to `last`, the latest first.
    fn steps_up_to(&self, last: Option<u64>) -> impl Iterator<Item = &Step> {
        let mut wanted: BTreeSet<_> = last.into_iter().collect();
        self.trail.iter().rev().filter(move |step| {
            let is_wanted = wanted.contains(&step.id);
            wanted.extend(step.after.iter().flatten().filter(|_| is_wanted));
            is_wanted
        })
    }
}

/// Somewhere that a task can be returned to.
pub(crate) struct Target<'a> {
    pub element: &'a Name,
    pub scope: Key,
    /// `None` for the start form.
    pub step: Option<&'a Step>,
}

/// Every earlier step on a task's path whose result still stands, the latest first, and then the start form.
pub(crate) fn targets(tree: &impl Tree, task: Key) -> Result<Vec<Target<'_>>, Need> {
    let path = tree.scopes(task).collect::<Result<Vec<_>, _>>()?;
    // Going back into a scope that is being undone, or has been replaced by a handler, would revive cancelled work.
    let is_live = |token: &&&Token| token.phase == Phase::Running;
    let mut seen: BTreeSet<_> = path.iter().map(|token| &token.element).collect();
    let mut targets = Vec::new();
    for (inner, scope) in path.iter().zip(&path[1..]).filter(|(_, scope)| is_live(scope)) {
        for step in scope.steps_up_to(inner.after) {
            if step.can_be_returned_to() && seen.insert(&step.element) {
                targets.push(Target { element: &step.element, scope: scope.key, step: Some(step) });
            }
        }
    }
    let instance = path.last().filter(is_live).map(|instance| &instance.instance_data().approvals);
    let start = instance.and_then(|approvals| approvals.start_form.as_ref()).filter(|start| !seen.contains(start));
    targets.extend(start.map(|element| Target { element, scope: Key::ROOT, step: None }));
    Ok(targets)
}

impl State {
    /// The elements that an open task can be returned to, the latest first.
    pub fn return_targets(&self, task: Key) -> Result<Vec<Name>, Need> {
        if self.find(task)?.and_then(Token::task).is_none_or(Task::is_for_opinion) {
            return Ok(Vec::new());
        }
        Ok(targets(self, task)?.into_iter().map(|target| target.element.clone()).collect())
    }
}
