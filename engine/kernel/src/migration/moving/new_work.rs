//! Steps and branches that the target adds where an instance has already been.

use stepwell_model::{Definition, Kind, NodeIndex, Throw};

use super::Move;
use crate::migration::checking::{Branch, Leg, Passage};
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
    at: NodeIndex,
    /// For a token that waits at a join: the node that it has come from.
    came_from: Option<NodeIndex>,
}

impl Position {
    /// The node that tells which branch it is in.
    fn branch(&self) -> NodeIndex {
        self.came_from.unwrap_or(self.at)
    }
}

impl Run<'_> {
    pub(super) fn meet_new_work(&mut self, moving: &mut Move) -> Attempt {
        let leg = moving.leg;
        if leg.passages.by_scope.is_empty() && leg.starts.is_empty() && leg.done.is_empty() {
            return Ok(());
        }
        let is_running =
            |token: &Token| matches!(token.body, Body::Instance(_) | Body::Node) && token.phase == Phase::Running;
        for key in self.own_tokens(moving.instance, is_running)? {
            if self.tree.find(key)?.is_some() {
                let scope = self.place(key)?;
                self.meet_new_steps(moving, &scope)?;
                self.add_branches(moving, &scope)?;
            }
        }
        self.close_emptied_scopes(&mut moving.surgery)
    }

    fn positions(&self, scope: &Place) -> Result<Vec<Position>, Need> {
        let position = |token: &Token| {
            let flow = token.waiting_on_flow().and_then(|flow| scope.definition.find_flow(flow));
            let came_from = flow.map(|flow| scope.definition.ends(flow).0);
            Some(Position { key: token.key, at: scope.definition.find_node(&token.element)?, came_from })
        };
        Ok(self
            .tree
            .children(scope.key)?
            .into_iter()
            .filter(|token| token.is_position())
            .filter_map(position)
            .collect())
    }

    fn add_branches(&mut self, moving: &mut Move, scope: &Place) -> Attempt {
        let (Leg { starts, done, .. }, target) = (moving.leg, &*scope.definition);
        let positions = self.positions(scope)?;
        let is_lacking = |branch: &&Branch| {
            let join = branch.input.map(|input| target.ends(input).1);
            let is_beside =
                |it: &Position| branch.beside.has(it.branch()) || it.came_from.is_some() && Some(it.at) == join;
            positions.iter().any(is_beside) && !positions.iter().any(|it| branch.own.has(it.branch()))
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

    fn meet_new_steps(&mut self, moving: &mut Move, scope: &Place) -> Attempt {
        let (leg, target) = (moving.leg, &*scope.definition);
        let Some(passages) = leg.passages.by_scope.get(&scope.index) else { return Ok(()) };
        let positions = self.positions(scope)?;
        let last_passed =
            |it: &Position| it.came_from.map_or_else(|| leg.passages.just_before(target, it.at), |it| vec![it]);
        let behind =
            Nodes::reached(positions.iter().flat_map(last_passed), |node| leg.passages.just_before(target, node));
        let ahead = Nodes::reached(positions.iter().map(|it| it.at), |node| leg.passages.just_after(target, node));
        let trail = &self.tree.token(scope.key)?.trail;
        let is_skipped = |passage: &&Passage| {
            let must_have_come = |others: &Nodes| positions.iter().any(|it| !others.has(it.branch()));
            behind.has(passage.at)
                && !ahead.has(passage.at)
                && passage.bypassed_to.as_ref().is_none_or(must_have_come)
                && !went_another_way(leg, passage.entry, trail)
        };
        let skipped: Vec<_> = passages.iter().filter(is_skipped).collect();
        let mut steps = skipped.iter().flat_map(|passage| &passage.steps).peekable();
        match (leg.past_new_steps, steps.peek().copied()) {
            (_, None) => {}
            (PastNewSteps::Pass, _) => steps.for_each(|step| self.note(NoteKind::SkipsNewStep, step.clone())),
            (PastNewSteps::Stay, Some(step)) => {
                let problem = format!("it is already past the new step `{step}`, and so stays on its version");
                return block(Reason::PastNewStep, Some(step), problem);
            }
            (PastNewSteps::SendThrough, _) => {
                steps.for_each(|step| self.note(NoteKind::SentThrough, step.clone()));
                self.send_through(moving, scope, &skipped, &positions, &behind)?;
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
        skipped: &[&Passage],
        positions: &[Position],
        behind: &Nodes,
    ) -> Attempt {
        let (leg, target) = (moving.leg, &*scope.definition);
        let just_after = |node| leg.passages.just_after(target, node);
        let entries: Nodes = skipped.iter().map(|passage| passage.entry).collect();
        let later = Nodes::reached(entries.in_order.iter().copied().flat_map(just_after), just_after);
        let is_redone = |node| entries.has(node) || later.has(node);
        for position in positions.iter().filter(|it| is_redone(it.branch())) {
            self.take_token(&mut moving.surgery, position.key)?;
            self.note(NoteKind::Cancelled, target.node(position.at).id.clone());
        }
        for &node in behind.in_order.iter().filter(|&&node| is_redone(node)) {
            self.warn_of_repeats(moving, target, node)?;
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
    fn warn_of_repeats(&mut self, moving: &Move, target: &Definition, passed: NodeIndex) -> Attempt {
        let within = Nodes::reached([passed], |node| target.contents(Some(node)).nodes.iter().copied());
        for node in within.in_order.into_iter().filter(|&node| !moving.leg.pairs.is_new(node)) {
            let (id, kind) = (&target.node(node).id, &target.node(node).kind);
            let throws_out = matches!(kind.throw(), Some(Throw::Message { .. } | Throw::Signal { .. }));
            if kind.waits_for_job() || throws_out || matches!(kind, Kind::CallActivity(_) | Kind::MailTask(_)) {
                let problem = format!("going back to the new step could run `{id}` a second time");
                self.block_unless(moving.leg.force, moving.instance, Reason::WouldRepeat, Some(id), problem)?;
            }
            if kind.is_activity() && !kind.is_scope() || throws_out {
                self.note(NoteKind::Repeats, id.clone());
            }
        }
        Ok(())
    }
}

/// Whether the trail shows that the one way to `entry` was not taken: the step before was not done, or had another outcome.
fn went_another_way(leg: &Leg, entry: NodeIndex, trail: &[Step]) -> bool {
    let target = &*leg.pairs.target;
    let [flow] = target.links(entry).incoming[..] else { return false };
    let (before, outcome) = (target.ends(flow).0, &target.flow(flow).outcome);
    let kind = &target.node(before).kind;
    let leaves_a_trace = match kind {
        Kind::UserTask(task) => !task.approval.copy_only,
        _ => matches!(kind, Kind::CallActivity(_) | Kind::MailTask(_)) || kind.waits_for_job(),
    };
    if !leaves_a_trace || leg.pairs.is_new(before) || !leg.pairs.source.has_user_tasks() {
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
