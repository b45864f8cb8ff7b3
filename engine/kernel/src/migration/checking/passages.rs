//! The steps that are new to an instance, and what it means to be past one.

use std::collections::BTreeMap;
use std::sync::Arc;

use stepwell_model::{Definition, Kind, NodeIndex, Scope, Trigger};

use super::order::starts;
use super::{Counterparts, Leg, Order, Stand};
use crate::migration::graph::{Nodes, around, next};

#[derive(Debug)]
pub(crate) struct Passages {
    pub by_scope: BTreeMap<Scope, Vec<Passage>>,
    /// What the target adds, and the steps that an instance had still before it and now would not reach.
    pub new: Nodes,
}

/// A new step, or a subprocess that holds some.
#[derive(Debug)]
pub(crate) struct Passage {
    pub at: NodeIndex,
    pub steps: Vec<NodeIndex>,
    /// Where a token that is sent through begins: early enough for the conditions on the way to be asked.
    pub entry: NodeIndex,
    /// The nodes that can be reached without it.
    pub bypassed_to: Nodes,
    /// If so, a token that can have come another way most likely has.
    pub needs_an_event: bool,
}

/// What the target's order of steps means for the instances that stand in one way.
#[derive(Debug)]
pub(crate) struct Prospect {
    pub passages: Arc<Passages>,
    /// The steps that lay behind them, and now lie ahead.
    pub repeats: Vec<NodeIndex>,
}

impl Leg {
    /// From where an instance's tokens stood in the source, and the nodes of the target that they are at now.
    pub fn prospect(&self, stood: Vec<Stand>, now: Vec<NodeIndex>) -> Arc<Prospect> {
        self.prospects.answer((stood, now), |(stood, now)| Arc::new(self.work_out_prospect(stood, now)))
    }

    fn work_out_prospect(&self, stood: &[Stand], now: &[NodeIndex]) -> Prospect {
        let Leg { pairs, old_order, new_order, .. } = self;
        let kept = || pairs.source.node_indexes().filter_map(|old| Some((old, pairs.namesake(old)?)));
        // Measured from where the plan has put the tokens, since what a `move` skips or repeats is meant.
        let olds: Vec<_> = kept().filter(|(_, new)| now.contains(new)).map(|(old, _)| old).collect();
        let (was_ahead, was_behind, is_ahead) = (old_order.ahead(&olds), old_order.behind(stood), new_order.ahead(now));
        let (mut missed, mut repeats) = (Vec::new(), Vec::new());
        for (old, new) in kept().filter(|&(_, new)| is_step(&pairs.target, new)) {
            match (was_behind.has(old), was_ahead.has(old), is_ahead.has(new)) {
                (false, true, false) => missed.push(new),
                (true, false, true) if !now.contains(&new) => repeats.push(new),
                _ => {}
            }
        }
        let passages = match missed.is_empty() {
            true => self.passages.clone(),
            false => Arc::new(Passages::new(pairs, new_order, missed)),
        };
        Prospect { passages, repeats }
    }
}

impl Passages {
    pub fn new(pairs: &Counterparts, order: &Order, missed: Vec<NodeIndex>) -> Passages {
        let target = &*pairs.target;
        let new: Nodes = target.node_indexes().filter(|&node| pairs.is_new(node)).chain(missed).collect();
        let mut steps: BTreeMap<Scope, BTreeMap<NodeIndex, Vec<NodeIndex>>> = BTreeMap::new();
        for &step in new.in_order.iter().filter(|&&node| is_step(target, node)) {
            for at in [step].into_iter().chain(around(target, step)) {
                steps.entry(target.links(at).parent).or_default().entry(at).or_default().push(step);
            }
        }
        let mut by_scope = BTreeMap::new();
        for (scope, steps) in steps {
            let starts = starts(target, scope);
            let by_flows = Nodes::reached(starts.clone(), |node| {
                let is_race = target.node(node).kind == Kind::EventBasedGateway;
                next(target, node).filter(move |&next| !is_race && target.links(next).attached_to.is_none())
            });
            let passage = |(at, steps)| {
                let bypassed_to =
                    Nodes::reached(starts.clone(), |node| next(target, node).filter(move |&next| next != at));
                Passage {
                    at,
                    steps,
                    entry: entry(target, order, &new, at),
                    bypassed_to,
                    needs_an_event: !by_flows.has(at),
                }
            };
            by_scope.insert(scope, Vec::from_iter(steps.into_iter().map(passage)));
        }
        Passages { by_scope, new }
    }
}

/// Goes back over what is new, and onto the gateway that chooses it.
fn entry(target: &Definition, order: &Order, new: &Nodes, at: NodeIndex) -> NodeIndex {
    let mut entry = at;
    while let [earlier] = order.just_before(entry)[..]
        && (entry == at || new.has(entry))
    {
        let kind = &target.node(earlier).kind;
        let chooses = *kind == Kind::ExclusiveGateway && target.links(earlier).outgoing.len() > 1;
        let is_plain = *kind == Kind::ExclusiveGateway || kind.is_activity() && !kind.is_scope();
        if !(chooses || is_plain && new.has(earlier)) {
            break;
        }
        entry = earlier;
    }
    entry
}

/// Something that is done or waited for on the way. A subprocess counts by what it holds.
fn is_step(definition: &Definition, node: NodeIndex) -> bool {
    match &definition.node(node).kind {
        Kind::CatchEvent(event) => !matches!(event.trigger, Trigger::Link { .. }),
        Kind::ThrowEvent(_) => definition.links(node).link_target.is_none(),
        kind => kind.is_activity() && !kind.is_scope() && !definition.node(node).for_compensation,
    }
}
