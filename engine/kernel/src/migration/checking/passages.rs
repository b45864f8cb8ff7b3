//! The steps that the target adds, and what it means to be past one.

use std::collections::{BTreeMap, BTreeSet};

use stepwell_model::{Definition, Kind, NodeIndex, Scope, Trigger};
use stepwell_scripting::Name;

use super::Counterparts;
use crate::migration::graph::{Nodes, around, next, previous};

#[derive(Debug, Default)]
pub(crate) struct Passages {
    pub by_scope: BTreeMap<Scope, Vec<Passage>>,
    /// The moves that close a cycle. Without them, "before" and "after" mean something in a model with rework too.
    turns_back: BTreeSet<(NodeIndex, NodeIndex)>,
}

/// A new step, or a subprocess that holds some.
#[derive(Debug)]
pub(crate) struct Passage {
    pub at: NodeIndex,
    pub steps: Vec<Name>,
    /// Where a token that is sent through begins: early enough for the conditions on the way to be asked.
    pub entry: NodeIndex,
    /// If only an event leads to it: the nodes that can be reached without it, where a token has most likely not been.
    pub bypassed_to: Option<Nodes>,
}

impl Passages {
    pub fn new(pairs: &Counterparts) -> Passages {
        let target = &*pairs.target;
        let mut steps: BTreeMap<Scope, BTreeMap<NodeIndex, Vec<Name>>> = BTreeMap::new();
        for step in target.node_indexes().filter(|&node| pairs.is_new(node) && is_step(target, node)) {
            for at in [step].into_iter().chain(around(target, step)) {
                steps
                    .entry(target.links(at).parent)
                    .or_default()
                    .entry(at)
                    .or_default()
                    .push(target.node(step).id.clone());
            }
        }
        let mut passages = Passages::default();
        for (scope, steps) in steps {
            let starts = [target.entries(scope), target.contents(scope).start_events.clone()].concat();
            passages.find_turns_back(target, &starts);
            let by_flows = Nodes::reached(starts.clone(), |node| {
                let is_race = target.node(node).kind == Kind::EventBasedGateway;
                next(target, node).filter(move |&next| !is_race && target.links(next).attached_to.is_none())
            });
            let passage = |(at, steps)| {
                let bypass =
                    || Nodes::reached(starts.clone(), |node| next(target, node).filter(move |&next| next != at));
                Passage { at, steps, entry: passages.entry(pairs, at), bypassed_to: (!by_flows.has(at)).then(bypass) }
            };
            let own = steps.into_iter().map(passage).collect();
            passages.by_scope.insert(scope, own);
        }
        passages
    }

    pub fn just_before(&self, target: &Definition, node: NodeIndex) -> Vec<NodeIndex> {
        previous(target, node).filter(|&earlier| !self.turns_back.contains(&(earlier, node))).collect()
    }

    pub fn just_after(&self, target: &Definition, node: NodeIndex) -> Vec<NodeIndex> {
        next(target, node).filter(|&later| !self.turns_back.contains(&(node, later))).collect()
    }

    /// Searches depth first. A move to a node that is still on the way down turns back.
    fn find_turns_back(&mut self, target: &Definition, starts: &[NodeIndex]) {
        let mut is_on_the_way = BTreeMap::new();
        for &start in starts {
            let mut way = vec![(start, next(target, start))];
            is_on_the_way.insert(start, true);
            while let Some((node, rest)) = way.last_mut() {
                let node = *node;
                match rest.next().map(|later| (later, is_on_the_way.get(&later).copied())) {
                    Some((later, Some(true))) => _ = self.turns_back.insert((node, later)),
                    Some((_, Some(false))) => {}
                    Some((later, None)) => {
                        is_on_the_way.insert(later, true);
                        way.push((later, next(target, later)));
                    }
                    None => {
                        is_on_the_way.insert(node, false);
                        way.pop();
                    }
                }
            }
        }
    }

    /// Goes back over what is new, and onto the gateway that chooses it.
    fn entry(&self, pairs: &Counterparts, at: NodeIndex) -> NodeIndex {
        let (target, mut entry) = (&*pairs.target, at);
        while let [earlier] = self.just_before(target, entry)[..]
            && (entry == at || pairs.is_new(entry))
        {
            let kind = &target.node(earlier).kind;
            let chooses = *kind == Kind::ExclusiveGateway && target.links(earlier).outgoing.len() > 1;
            let is_plain = *kind == Kind::ExclusiveGateway || kind.is_activity() && !kind.is_scope();
            if !(chooses || is_plain && pairs.is_new(earlier)) {
                break;
            }
            entry = earlier;
        }
        entry
    }
}

/// Something that is done or waited for on the way. A subprocess counts by what it holds.
fn is_step(definition: &Definition, node: NodeIndex) -> bool {
    match &definition.node(node).kind {
        Kind::CatchEvent(event) => !matches!(event.trigger, Trigger::Link { .. }),
        Kind::ThrowEvent(_) => definition.links(node).link_target.is_none(),
        kind => kind.is_activity() && !kind.is_scope() && !definition.node(node).for_compensation,
    }
}
