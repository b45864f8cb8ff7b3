//! Steps and branches that the target adds, or moves to, where an instance has already been.

use std::collections::BTreeSet;

use stepwell_model::{Definition, Kind, Node, NodeIndex, Throw};

use super::Move;
use crate::migration::checking::{Branch, Leg, Passage, Passages, Stand};
use crate::migration::graph::{Nodes, is_join, next, previous};
use crate::migration::report::block;
use crate::migration::tokens::Spot;
use crate::migration::{NoteKind, PastNewSteps, Reason};
use crate::state::{Body, Phase, Step, StepKind, Token, Tree};
use crate::step::{Attempt, Place, Run};
use crate::*;

/// One token of a scope.
struct Position {
    key: Key,
    stand: Stand,
}

pub(super) fn stand_of(definition: &Definition, token: &Token) -> Option<Stand> {
    let came_from = token.waiting_on_flow().and_then(|flow| definition.find_flow(flow)).map(|it| definition.ends(it).0);
    Some(Stand { at: definition.find_node(&token.element).filter(|_| token.is_position())?, came_from })
}

impl Run<'_> {
    pub(super) fn meet_new_work(&mut self, moving: &mut Move) -> Attempt {
        let (leg, instance) = (moving.leg, self.place(moving.instance)?);
        let now = self.stands(&instance)?.into_iter().map(|stand| stand.at).collect();
        let prospect = leg.prospect(std::mem::take(&mut moving.stood), now);
        for &step in &prospect.repeats {
            self.warn_of_repeat(moving, step, "the new order of steps")?;
        }
        if prospect.passages.by_scope.is_empty() && leg.starts.is_empty() && leg.done.is_empty() {
            return Ok(());
        }
        let is_running =
            |token: &Token| matches!(token.body, Body::Instance(_) | Body::Node) && token.phase == Phase::Running;
        for key in self.own_tokens(moving.instance, is_running)? {
            if self.tree.find(key)?.is_some() {
                let scope = self.place(key)?;
                self.meet_new_steps(moving, &prospect.passages, &scope)?;
                self.add_branches(moving, &scope)?;
            }
        }
        self.close_emptied_scopes(&mut moving.surgery)
    }

    /// Where an instance's innermost tokens are. Instances that stand alike give the same list.
    pub(super) fn stands(&self, instance: &Place) -> Result<Vec<Stand>, Need> {
        let (mut stands, mut holders) = (Vec::new(), BTreeSet::new());
        for key in self.own_tokens(instance.key, Token::is_position)?.into_iter().rev() {
            let token = self.tree.token(key)?;
            stands.extend(stand_of(&instance.definition, token).filter(|_| !holders.contains(&key)));
            holders.insert(token.owner());
        }
        stands.sort();
        stands.dedup();
        Ok(stands)
    }

    fn positions(&self, scope: &Place) -> Result<Vec<Position>, Need> {
        let position = |token: &Token| Some(Position { key: token.key, stand: stand_of(&scope.definition, token)? });
        Ok(self.tree.children(scope.key)?.into_iter().filter_map(position).collect())
    }

    fn add_branches(&mut self, moving: &mut Move, scope: &Place) -> Attempt {
        let (Leg { starts, done, .. }, target) = (moving.leg, &*scope.definition);
        let positions = self.positions(scope)?;
        let is_lacking = |branch: &&Branch| {
            let join = branch.input.map(|input| target.ends(input).1);
            let is_beside = |it: Stand| branch.beside.has(it.branch()) || it.came_from.is_some() && Some(it.at) == join;
            positions.iter().any(|it| is_beside(it.stand))
                && !positions.iter().any(|it| branch.own.has(it.stand.branch()))
        };
        let starts = starts.iter().filter(is_lacking).map(|it| (it.step, Spot::At(it.step), NoteKind::Started));
        let done = done.iter().filter(is_lacking);
        let done = done.filter_map(|it| Some((it.step, Spot::On(it.input?), NoteKind::CountedAsDone)));
        for (step, spot, note) in starts.chain(done) {
            self.put_token(&mut moving.surgery, scope.key, spot)?;
            self.note(note, target.node(step).id.clone());
        }
        Ok(())
    }

    fn meet_new_steps(&mut self, moving: &mut Move, passages: &Passages, scope: &Place) -> Attempt {
        let (leg, target, new) = (moving.leg, &*scope.definition, &passages.new);
        let Some(passages) = passages.by_scope.get(&scope.index) else { return Ok(()) };
        let (order, positions) = (&leg.new_order, self.positions(scope)?);
        let last_passed = positions.iter().flat_map(|it| order.last_passed(it.stand));
        let behind = Nodes::reached(last_passed, |node| order.just_before(node));
        let ahead = Nodes::reached(positions.iter().map(|it| it.stand.at), |node| order.just_after(node));
        let trail = &self.tree.token(scope.key)?.trail;
        let must_have_come = |passage: &Passage| positions.iter().any(|it| !passage.bypassed_to.has(it.stand.branch()));
        let is_passed = |passage: &&Passage| {
            behind.has(passage.at)
                && !ahead.has(passage.at)
                && (!passage.needs_an_event || must_have_come(passage))
                && !went_another_way(leg, new, passage.entry, trail)
        };
        let passed: Vec<_> = passages.iter().filter(is_passed).collect();
        let (mut steps, mut entries) = (Vec::new(), Vec::new());
        for passage in passed {
            let met = self.steps_met(leg, new, scope, passage, must_have_come(passage))?;
            entries.extend(met.first().map(|_| passage.entry));
            steps.extend(met.into_iter().map(|step| &target.node(step).id));
        }
        match (leg.past_new_steps, steps.first().copied()) {
            (_, None) => {}
            (PastNewSteps::Pass, _) => steps.into_iter().for_each(|it| self.note(NoteKind::SkipsNewStep, it.clone())),
            (PastNewSteps::Stay, Some(step)) => {
                let problem = format!("it is already past the new step `{step}`, and so stays on its version");
                return block(Reason::PastNewStep, Some(step), problem);
            }
            (PastNewSteps::SendThrough, _) => {
                steps.into_iter().for_each(|step| self.note(NoteKind::SentThrough, step.clone()));
                self.send_through(moving, scope, &Nodes::from_iter(entries), &positions, (&behind, new))?;
            }
        }
        Ok(())
    }

    /// Cancels all that lies after the new steps, and begins again at the earliest. A join on the way gets back the
    /// tokens of its other branches.
    fn send_through(
        &mut self,
        moving: &mut Move,
        scope: &Place,
        entries: &Nodes,
        positions: &[Position],
        (behind, new): (&Nodes, &Nodes),
    ) -> Attempt {
        let (target, later) = (&*scope.definition, moving.leg.new_order.after(&entries.in_order));
        let is_redone = |node| entries.has(node) || later.has(node);
        for position in positions.iter().filter(|it| is_redone(it.stand.branch())) {
            self.take_token(&mut moving.surgery, position.key)?;
            self.note(NoteKind::Cancelled, target.node(position.stand.at).id.clone());
        }
        for &node in behind.in_order.iter().filter(|&&node| is_redone(node)) {
            let within = Nodes::reached([node], |node| target.contents(Some(node)).nodes.iter().copied());
            for step in within.in_order.into_iter().filter(|&step| !new.has(step)) {
                self.warn_of_repeat(moving, step, "going back to the new step")?;
            }
            let is_parallel_join = is_join(target, node) && target.node(node).kind == Kind::ParallelGateway;
            for &input in target.links(node).incoming.iter().filter(|_| is_parallel_join) {
                if !is_redone(target.ends(input).0) {
                    self.put_token(&mut moving.surgery, scope.key, Spot::On(input))?;
                }
            }
        }
        let mut earliest = entries.in_order.iter().filter(|&&entry| !later.has(entry));
        earliest.try_for_each(|&entry| self.put_token(&mut moving.surgery, scope.key, Spot::At(entry)))
    }

    /// People can be asked again. What has left Stepwell, such as a payment, is not repeated unless that is forced.
    fn warn_of_repeat(&mut self, moving: &Move, step: NodeIndex, cause: &str) -> Attempt {
        let Node { id, kind, .. } = moving.leg.pairs.target.node(step);
        let throws_out = matches!(kind.throw(), Some(Throw::Message { .. } | Throw::Signal { .. }));
        if kind.waits_for_job() || throws_out || matches!(kind, Kind::CallActivity(_) | Kind::MailTask(_)) {
            let problem = format!("{cause} could run `{id}` a second time");
            self.block_unless(moving.leg.force, moving.instance, Reason::WouldRepeat, Some(id), problem)?;
        }
        if kind.is_activity() && !kind.is_scope() || throws_out {
            self.note(NoteKind::Repeats, id.clone());
        }
        Ok(())
    }
}

/// Whether the trail shows that the one way to `entry` was not taken: the step before was not done, or had another outcome.
fn went_another_way(leg: &Leg, new: &Nodes, entry: NodeIndex, trail: &[Step]) -> bool {
    let target = &*leg.pairs.target;
    let [flow] = target.links(entry).incoming[..] else { return false };
    let (before, outcome) = (target.ends(flow).0, &target.flow(flow).outcome);
    let kind = &target.node(before).kind;
    let leaves_a_trace = match kind {
        Kind::UserTask(task) => !task.approval.copy_only,
        _ => matches!(kind, Kind::CallActivity(_) | Kind::MailTask(_)) || kind.waits_for_job(),
    };
    if !leaves_a_trace || new.has(before) || !leg.pairs.source.has_user_tasks() {
        return false;
    }
    match trail.iter().rfind(|step| step.element == target.node(before).id).map(|step| &step.kind) {
        Some(StepKind::Task { answer, .. }) => {
            outcome.is_some() && answer.outcome.is_some() && answer.outcome != *outcome
        }
        Some(_) => false,
        None => is_one_of_several_ways(target, before),
    }
}

/// Whether some gateway or outcome could have led a token around this node.
fn is_one_of_several_ways(target: &Definition, node: NodeIndex) -> bool {
    let chooses = |node: NodeIndex| target.node(node).kind != Kind::ParallelGateway && next(target, node).count() > 1;
    let earlier = Nodes::reached([node], |node| previous(target, node));
    earlier.in_order.into_iter().skip(1).any(chooses)
}
