//! Carries the trail of finished steps over, so that a request can still be returned.
//!
//! A step that the target has no place for stays as a mere link between those before and after it.

use std::collections::BTreeMap;

use stepwell_model::{Definition, Kind, NodeIndex};
use stepwell_scripting::Name;

use crate::migration::checking::Counterparts;
use crate::migration::graph::{Nodes, around, is_join};
use crate::migration::tokens::Spot;
use crate::state::{Body, Phase, Step, StepKind, Token, Tree};
use crate::step::{Attempt, Run};
use crate::*;

/// Gives the steps that are lost as places to return to, though the target still has their work.
pub(super) fn translate_trail(pairs: &Counterparts, trail: &mut [Step]) -> Vec<Name> {
    let mut lost = Vec::new();
    for at in 0..trail.len() {
        let (earlier, rest) = trail.split_at_mut(at);
        let step = &mut rest[0];
        unwrap_step(pairs, step);
        let was_a_target = step.can_be_returned_to();
        translate_step(pairs, step, earlier);
        if was_a_target && !step.can_be_returned_to() && has_work_left(pairs, &step.element) {
            lost.push(step.element.clone());
        }
    }
    lost
}

/// Where subprocesses change, a step stands for itself again, and a removed subprocess for the step that it began with.
fn unwrap_step(pairs: &Counterparts, step: &mut Step) {
    if let StepKind::Wrapped(inner) = &step.kind {
        if !inner.can_be_returned_to() || pairs.pair(&inner.element).is_none() {
            step.kind = StepKind::Whole { involved_people: step.involves_other_than(None) };
        } else if pairs.reshapes {
            (step.element, step.kind) = (inner.element.clone(), inner.kind.clone());
        }
    }
    let source = &*pairs.source;
    let first_inside = |&scope: &NodeIndex| {
        let is_removed = source.node(scope).kind.is_scope() && pairs.namesake(scope).is_none();
        let [entry] = source.entries(Some(is_removed.then_some(scope)?))[..] else { return None };
        match source.links(entry).outgoing[..] {
            _ if source.node(entry).kind.is_activity() => Some(entry),
            [flow] => Some(source.ends(flow).1),
            _ => None,
        }
    };
    let whole = source.find_node(&step.element).filter(|_| matches!(step.kind, StepKind::Whole { .. }));
    let first = std::iter::successors(whole, first_inside).last();
    if let Some(first) = first.filter(|&first| source.node(first).kind.is_activity() && pairs.node(first).is_some()) {
        step.element = source.node(first).id.clone();
    }
}

fn has_work_left(pairs: &Counterparts, element: &Name) -> bool {
    let inside = |node| pairs.source.contents(Some(node)).nodes.iter().copied();
    Nodes::reached(pairs.source.find_node(element), inside).in_order.iter().any(|&node| pairs.namesake(node).is_some())
}

/// Recurses once, into a wrapped step.
fn translate_step(pairs: &Counterparts, step: &mut Step, earlier: &[Step]) {
    let target = &*pairs.target;
    let Some((old, new)) = pairs.pair(&step.element) else {
        step.kind = StepKind::Effect;
        return;
    };
    step.element = target.node(new).id.clone();
    match &mut step.kind {
        StepKind::Task { answer, .. } => match pairs.outcome((old, new), answer.outcome.as_ref()) {
            Some(outcome) => answer.outcome = outcome,
            None => step.kind = StepKind::Whole { involved_people: true },
        },
        StepKind::Join { .. } if !is_join(target, new) => step.kind = StepKind::Effect,
        StepKind::Join { flows } => {
            let inputs = &target.links(new).incoming;
            let same = |(flow, &after): (&Name, &Option<u64>)| Some((pairs.flow(flow)?, after));
            let mut consumed: Vec<_> = flows.iter().zip(&step.after).filter_map(same).collect();
            consumed.retain(|(flow, _)| inputs.contains(flow));
            // A return into one branch must put back a token for a new branch too.
            for &input in inputs.iter().filter(|_| target.node(new).kind == Kind::ParallelGateway) {
                if consumed.iter().all(|&(flow, _)| flow != input) {
                    consumed.push((input, Spot::On(input).cause(target, earlier)));
                }
            }
            if consumed.is_empty() {
                step.kind = StepKind::Effect;
            } else {
                (*flows, step.after) = consumed.iter().map(|&(it, after)| (target.flow(it).id.clone(), after)).unzip();
            }
        }
        StepKind::Wrapped(inner) => translate_step(pairs, inner, &[]),
        StepKind::Whole { .. } | StepKind::Effect => {}
    }
}

fn is_open_scope(token: &Token) -> bool {
    matches!(token.body, Body::Instance(_) | Body::Node) && matches!(token.phase, Phase::Running | Phase::Interrupted)
}

impl Run<'_> {
    /// Makes what comes first in a subprocess come after whatever the subprocess did, which joins the trails into one.
    pub(super) fn link_trails(&mut self, instance: Key) -> Attempt {
        for key in self.own_tokens(instance, |token| is_open_scope(token) && !token.is_instance())? {
            let scope = self.tree.token_mut(key)?;
            let cause = scope.after;
            scope.trail.iter_mut().flat_map(|step| &mut step.after).for_each(|after| *after = after.or(cause));
            for child in scope.children.clone() {
                let child = self.tree.token_mut(child)?;
                child.after = child.after.or(cause.filter(|_| child.is_position()));
            }
        }
        Ok(())
    }

    /// Gives each step to the run that it now belongs in, and parts the trails again.
    pub(super) fn share_out_trails(&mut self, instance: Key) -> Attempt {
        let (definition, scopes) = (self.place(instance)?.definition, self.own_tokens(instance, is_open_scope)?);
        let mut steps = BTreeMap::new();
        for &scope in &scopes {
            for mut step in std::mem::take(&mut self.tree.token_mut(scope)?.trail) {
                steps.insert(step.id, (self.home_of(&definition, scope, &mut step)?, step));
            }
        }
        // A step comes only after older ones, so each search ends.
        let nearest_in = |scope: Key, after: Option<u64>| {
            let mut causes = std::iter::successors(steps.get(&after?), |(_, step)| steps.get(&step.after[0]?));
            causes.find(|(home, _)| *home == scope).map(|(_, step)| step.id)
        };
        for (home, step) in steps.values() {
            let after = step.after.iter().map(|&after| nearest_in(*home, after)).collect();
            self.tree.token_mut(*home)?.trail.push(Step { after, ..step.clone() });
        }
        for scope in scopes {
            for child in self.tree.token(scope)?.children.clone() {
                let child = self.tree.token_mut(child)?;
                child.after = nearest_in(scope, child.after);
            }
        }
        Ok(())
    }

    /// A step that is now inside a subprocess which is not running can be returned to only as that whole subprocess.
    fn home_of(&self, target: &Definition, holder: Key, step: &mut Step) -> Result<Key, Need> {
        let Some(node) = target.find_node(&step.element).filter(|_| step.kind != StepKind::Effect) else {
            return Ok(holder);
        };
        let Some((run, closed)) = self.nearest_run(target, holder, node, false)? else {
            step.kind = StepKind::Effect;
            return Ok(holder);
        };
        if let Some(&whole) = closed.last() {
            let is_handler = around(target, node).any(|scope| target.node(scope).kind == Kind::EventSubProcess);
            step.kind = match step.can_be_returned_to() && !is_handler {
                true => StepKind::Wrapped(Box::new(step.clone())),
                false => StepKind::Effect,
            };
            step.element = target.node(whole).id.clone();
        }
        Ok(run)
    }
}
