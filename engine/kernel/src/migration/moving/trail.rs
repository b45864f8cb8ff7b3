//! Carries the trail of finished steps over, so that a request can still be returned.
//!
//! A step that the target has no place for stays as a mere link between those before and after it.

use std::collections::BTreeMap;

use stepwell_model::{Definition, Kind};
use stepwell_scripting::Name;

use crate::migration::checking::Counterparts;
use crate::migration::graph::{around, is_join};
use crate::migration::tokens::Spot;
use crate::state::{Body, Phase, Step, StepKind, Token, Tree};
use crate::step::{Attempt, Run};
use crate::*;

pub(super) fn translate_trail(pairs: &Counterparts, trail: &mut [Step]) {
    let target = &*pairs.target;
    for at in 0..trail.len() {
        let (earlier, rest) = trail.split_at_mut(at);
        let step = &mut rest[0];
        let Some((old, new)) = pairs.pair(&step.element) else {
            step.kind = StepKind::Effect;
            continue;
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
                    (*flows, step.after) =
                        consumed.iter().map(|&(it, after)| (target.flow(it).id.clone(), after)).unzip();
                }
            }
            StepKind::Whole { .. } | StepKind::Effect => {}
        }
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
            step.element = target.node(whole).id.clone();
            step.kind = match step.kind {
                StepKind::Task { .. } | StepKind::Whole { .. } if !is_handler => {
                    StepKind::Whole { involved_people: step.involves_other_than(None) }
                }
                _ => StepKind::Effect,
            };
        }
        Ok(run)
    }
}
