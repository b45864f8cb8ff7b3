//! What an instance listens for. Waits that the target has too are kept, spent ones stay spent, and the rest are armed.

use std::collections::{BTreeMap, BTreeSet};

use stepwell_model::{Definition, Kind, Node, NodeIndex, Scope, Trigger};

use super::Move;
use super::operations::Pending;
use crate::agenda::Stage;
use crate::closing::Closure;
use crate::migration::NoteKind;
use crate::migration::report::blame;
use crate::state::{Body, Phase, Token, Tree};
use crate::step::{Attempt, Place, Run};
use crate::*;

/// What became of the events that the source listened for, each by its node in the target.
#[derive(Default)]
pub(super) struct Hearing {
    /// By owner: those that need no arming, whether their wait is still open or is spent.
    covered: BTreeSet<(Key, NodeIndex)>,
    /// By instance or item of a loop: timers and conditions that belong to another owner now. `None` for one that is spent.
    handed_over: BTreeMap<(Key, NodeIndex), Option<Waiting>>,
    /// The waits that are kept though the target words their event otherwise.
    changed: Vec<Key>,
}

/// The events that a token at `node` listens for, as far as it has got.
fn listened_for(definition: &Definition, node: Scope, token: &Token, pending: &Pending) -> Vec<NodeIndex> {
    let mut events = Vec::new();
    if let Some(node) = node.filter(|_| token.item.is_none() && !pending.arming.contains(&token.key)) {
        let hears = |&event: &NodeIndex| match token.phase {
            Phase::Starting | Phase::Running => true,
            Phase::Interrupted | Phase::Undoing { asked_by: None, .. } => {
                matches!(definition.node(event).kind.trigger(), Some(Trigger::Timer(_) | Trigger::Condition(_)))
            }
            _ => false,
        };
        events.extend(definition.links(node).boundaries.iter().copied().filter(hears));
    }
    if token.phase == Phase::Running && !matches!(token.body, Body::Loop(_)) && !pending.executing.contains(&token.key)
    {
        events.extend(awaited(definition, node));
    }
    events
}

/// The events that a node itself waits for, or that start a scope's event subprocesses.
fn awaited(definition: &Definition, node: Scope) -> Vec<NodeIndex> {
    match node.map(|node| (node, &definition.node(node).kind)) {
        Some((node, Kind::CatchEvent(_) | Kind::ReceiveTask(_))) => vec![node],
        Some((node, Kind::EventBasedGateway)) => {
            definition.links(node).outgoing.iter().map(|&flow| definition.ends(flow).1).collect()
        }
        _ => definition.contents(node).handlers.clone(),
    }
}

pub(super) fn belongs_to(definition: &Definition, event: NodeIndex, owner: Scope) -> bool {
    owner.is_some() && definition.links(event).attached_to == owner || awaited(definition, owner).contains(&event)
}

fn is_event_wait(token: &Token) -> bool {
    match token.waiting() {
        Some(Waiting::Timer(timer)) => timer.duty.is_none(),
        Some(Waiting::Message { .. } | Waiting::Signal { .. } | Waiting::Condition) => true,
        _ => false,
    }
}

/// A condition that has been looked at. If it were armed anew, one that still holds would trigger a second time.
fn is_settled_condition(wait: &Token, pending: &Pending) -> bool {
    wait.waiting() == Some(&Waiting::Condition) && !pending.rechecking.contains(&wait.key)
}

/// Whether two events wait for the same thing, wherever they stand.
fn wait_alike(old: &Node, new: &Node) -> bool {
    match (&old.kind, &new.kind) {
        (Kind::ReceiveTask(one), Kind::ReceiveTask(other)) => {
            one == other && (one.message.is_some() || old.id == new.id)
        }
        (one, other) => one.trigger() == other.trigger(),
    }
}

impl Run<'_> {
    /// Runs while the tokens are still the source's, and closes the waits that cannot stay where they are.
    pub(super) fn sort_out_events(&mut self, moving: &mut Move, pending: &Pending) -> Attempt {
        let (leg, hearing) = (moving.leg, &mut moving.hearing);
        let (source, target) = (&*leg.pairs.source, &*leg.pairs.target);
        for key in self.own_tokens(moving.instance, |token| token.waiting().is_none())? {
            let owner = self.tree.token(key)?;
            let old = if owner.is_instance() { None } else { source.find_node(&owner.element) };
            let new = old.map_or(Some(None), |old| leg.pairs.node(old).map(Some));
            let still_heard = new.map(|new| listened_for(target, new, owner, pending)).unwrap_or_default();
            let mut waits = self.tree.near_children(owner)?;
            waits.retain(|wait| is_event_wait(wait));
            for event in listened_for(source, old, owner, pending) {
                let Some(same) = leg.pairs.node(event) else { continue };
                let (before, after) = (source.node(event), target.node(same));
                let wait = waits.iter().position(|wait| wait.element == before.id);
                if leg.reset_timers.contains(&after.id) {
                    continue;
                } else if still_heard.contains(&same) && hearing.covered.insert((key, same)) {
                    let wait = wait.map(|wait| waits.remove(wait).key);
                    hearing.changed.extend(wait.filter(|_| !wait_alike(before, after)));
                } else if matches!(after.kind.trigger(), Some(Trigger::Timer(_))) {
                    let timer = wait.and_then(|wait| waits[wait].waiting().cloned());
                    hearing.handed_over.insert((self.region(key)?, same), timer);
                } else if wait_alike(before, after)
                    && wait.is_some_and(|wait| is_settled_condition(waits[wait], pending))
                {
                    hearing.handed_over.insert((self.region(key)?, same), Some(Waiting::Condition));
                }
            }
            for (wait, element) in waits.iter().map(|wait| (wait.key, wait.element.clone())).collect::<Vec<_>>() {
                self.close(wait, &Closure::ROUTINE)?;
                if leg.pairs.pair(&element).is_none() {
                    self.note(NoteKind::Disarmed, element);
                }
            }
        }
        Ok(())
    }

    pub(super) fn arm_events(&mut self, moving: &mut Move, pending: &Pending) -> Attempt {
        for key in std::mem::take(&mut moving.hearing.changed) {
            if self.tree.find(key)?.is_some() {
                let wait = self.place(key)?;
                blame(Some(&wait.node().id), self.reword(&wait))?;
            }
        }
        for key in self.own_tokens(moving.instance, |token| token.waiting().is_none())? {
            let owner = self.place(key)?;
            let silenced = self.silenced_handlers(&owner)?;
            for event in listened_for(&owner.definition, owner.index, self.tree.token(key)?, pending) {
                if !moving.hearing.covered.contains(&(key, event)) && !silenced.contains(&event) {
                    self.arm_event(moving, &owner, event)?;
                }
            }
        }
        Ok(())
    }

    /// All of a scope's event subprocesses, if one that interrupts has been moved into it while under way.
    fn silenced_handlers<'p>(&self, scope: &'p Place) -> Result<&'p [NodeIndex], Need> {
        let definition = &*scope.definition;
        let handlers = &definition.contents(scope.index).handlers;
        for start in handlers.iter().map(|&start| definition.node(start)).filter(|start| start.kind.interrupts()) {
            let is_its_run = |child: &&Token| child.is_work() && start.parent.as_ref() == Some(&child.element);
            if self.tree.near_children(self.tree.token(scope.key)?)?.iter().any(is_its_run) {
                return Ok(handlers);
            }
        }
        Ok(&[])
    }

    fn arm_event(&mut self, moving: &Move, owner: &Place, event: NodeIndex) -> Attempt {
        let id = &owner.definition.node(event).id;
        if let Some(kept) = moving.hearing.handed_over.get(&(self.region(owner.key)?, event)) {
            if let Some(waiting) = kept {
                self.open_wait(owner.key, id.clone(), waiting.clone())?;
            }
            return Ok(());
        }
        let waits = blame(Some(id), self.prepare_waits(owner, &[event]))?;
        if !waits.is_empty() {
            let is_reset = moving.leg.reset_timers.contains(id);
            self.note(if is_reset { NoteKind::TimerReset } else { NoteKind::Armed }, id.clone());
        }
        self.open_waits(owner, waits)
    }

    /// Names and keys come from the target. A due time is kept.
    fn reword(&mut self, wait: &Place) -> Attempt {
        match self.tree.token(wait.key)?.waiting().map(Waiting::kind) {
            Some(WaitKind::Timer) => self.note(NoteKind::TimerKept, wait.element()),
            Some(WaitKind::Condition) if self.tree.token(wait.key)?.children.is_empty() => {
                self.plan(wait.key, [Stage::Recheck]);
            }
            _ => {
                let owner = self.place(wait.owner())?;
                if let Some((_, waiting)) = self.prepare_waits(&owner, &[wait.at()])?.pop() {
                    self.tree.token_mut(wait.key)?.body = Body::Wait(waiting);
                }
            }
        }
        Ok(())
    }

    /// The item of a loop, or else the instance, that a token cannot leave.
    fn region(&self, key: Key) -> Result<Key, Need> {
        let mut token = self.tree.token(key)?;
        while token.item.is_none() && !token.is_instance() {
            token = self.tree.token(token.owner())?;
        }
        Ok(token.key)
    }
}
