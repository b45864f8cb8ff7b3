//! What comes before and after what in one version, also where its flows go round.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stepwell_model::{Definition, NodeIndex, Scope};

use crate::migration::graph::{Nodes, around, next, previous};

#[derive(Debug)]
pub(crate) struct Order {
    definition: Arc<Definition>,
    /// The moves that close a cycle. Without them, "before" and "after" mean something in a model with rework too.
    turns_back: BTreeSet<(NodeIndex, NodeIndex)>,
}

/// Where a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stand {
    pub at: NodeIndex,
    /// For a token that waits at a join: the node that it has come from.
    pub came_from: Option<NodeIndex>,
}

impl Stand {
    /// The node that tells which branch it is in.
    pub fn branch(self) -> NodeIndex {
        self.came_from.unwrap_or(self.at)
    }
}

pub(super) fn starts(definition: &Definition, scope: Scope) -> Vec<NodeIndex> {
    [definition.entries(scope), definition.contents(scope).start_events.clone()].concat()
}

impl Order {
    pub fn new(definition: &Arc<Definition>) -> Order {
        let subprocesses = definition.node_indexes().filter(|&node| definition.node(node).kind.is_scope());
        let scopes = [None].into_iter().chain(subprocesses.map(Some));
        let starts: Vec<_> = scopes.flat_map(|scope| starts(definition, scope)).collect();
        Order { definition: definition.clone(), turns_back: find_turns_back(definition, &starts) }
    }

    pub fn just_before(&self, node: NodeIndex) -> Vec<NodeIndex> {
        previous(&self.definition, node).filter(|&earlier| !self.turns_back.contains(&(earlier, node))).collect()
    }

    pub fn just_after(&self, node: NodeIndex) -> Vec<NodeIndex> {
        next(&self.definition, node).filter(|&later| !self.turns_back.contains(&(node, later))).collect()
    }

    /// All that follows some of these nodes in their scope.
    pub fn after(&self, nodes: &[NodeIndex]) -> Nodes {
        Nodes::reached(nodes.iter().flat_map(|&node| self.just_after(node)), |node| self.just_after(node))
    }

    pub fn last_passed(&self, stand: Stand) -> Vec<NodeIndex> {
        stand.came_from.map_or_else(|| self.just_before(stand.at), |node| vec![node])
    }

    /// These nodes, and all that tokens there have still to pass, at any depth.
    pub fn ahead(&self, nodes: &[NodeIndex]) -> Nodes {
        let outside = nodes.iter().flat_map(|&node| around(&self.definition, node)).flat_map(|it| self.just_after(it));
        Nodes::reached(nodes.iter().copied().chain(outside), |node| self.with_contents(node, self.just_after(node)))
    }

    /// All that these tokens may have passed, at any depth.
    pub fn behind(&self, stands: &[Stand]) -> Nodes {
        let outside = stands.iter().flat_map(|it| around(&self.definition, it.at)).flat_map(|it| self.just_before(it));
        let last = stands.iter().flat_map(|&stand| self.last_passed(stand));
        Nodes::reached(last.chain(outside), |node| self.with_contents(node, self.just_before(node)))
    }

    fn with_contents(&self, node: NodeIndex, mut others: Vec<NodeIndex>) -> Vec<NodeIndex> {
        others.extend(&self.definition.contents(Some(node)).nodes);
        others
    }
}

/// Searches depth first. A move to a node that is still on the way down turns back.
fn find_turns_back(definition: &Definition, starts: &[NodeIndex]) -> BTreeSet<(NodeIndex, NodeIndex)> {
    let (mut turns_back, mut is_on_the_way) = (BTreeSet::new(), BTreeMap::new());
    for &start in starts {
        let mut way = vec![(start, next(definition, start))];
        is_on_the_way.insert(start, true);
        while let Some((node, rest)) = way.last_mut() {
            let node = *node;
            match rest.next().map(|later| (later, is_on_the_way.get(&later).copied())) {
                Some((later, Some(true))) => _ = turns_back.insert((node, later)),
                Some((_, Some(false))) => {}
                Some((later, None)) => {
                    is_on_the_way.insert(later, true);
                    way.push((later, next(definition, later)));
                }
                None => {
                    is_on_the_way.insert(node, false);
                    way.pop();
                }
            }
        }
    }
    turns_back
}
