//! Parallel branches of one version that the other lacks, or has one after another.

use stepwell_model::{Definition, FlowIndex, Kind, NodeIndex};

use super::{Branch, Counterparts, Order};
use crate::migration::graph::{Nodes, is_join};

/// The branches of each parallel join, by the input that they end in.
pub(super) fn parallel_blocks(definition: &Definition) -> Vec<(NodeIndex, Vec<(FlowIndex, Branch)>)> {
    let branch = |&input: &FlowIndex| {
        Some((input, Branch::of(definition, definition.ends(input).0).filter(|it| it.input == Some(input))?))
    };
    let is_parallel =
        |&node: &NodeIndex| is_join(definition, node) && definition.node(node).kind == Kind::ParallelGateway;
    let joins = definition.node_indexes().filter(is_parallel);
    joins.map(|join| (join, definition.links(join).incoming.iter().filter_map(branch).collect())).collect()
}

/// Whether the target has nothing of a branch of the source, at any depth.
pub(super) fn is_gone(pairs: &Counterparts, branch: &Branch) -> bool {
    let inside = |node| pairs.source.contents(Some(node)).nodes.iter().copied();
    Nodes::reached(branch.own.in_order.iter().copied(), inside).in_order.iter().all(|&it| pairs.namesake(it).is_none())
}

/// Branches of the source that follow one another in the target.
pub(super) struct Sequence {
    pub first: Branch,
    /// The input of the join that the first ends in, and the node of the target with which the next begins.
    pub input: FlowIndex,
    pub onward: NodeIndex,
    pub later: Vec<Branch>,
}

/// `order` is the target's.
pub(super) fn sequences(pairs: &Counterparts, order: &Order) -> Vec<Sequence> {
    let kept = |branch: &Branch| Vec::from_iter(branch.own.in_order.iter().filter_map(|&node| pairs.namesake(node)));
    let sequence = |(_, mut branches): (NodeIndex, Vec<(FlowIndex, Branch)>)| {
        branches.retain(|(_, branch)| !kept(branch).is_empty());
        let leads = |(input, branch): &(FlowIndex, Branch)| {
            let after = order.after(&kept(branch));
            let mut others = branches.iter().filter(|(other, _)| other != input).flat_map(|(_, other)| kept(other));
            others.all(|node| after.has(node))
        };
        let position = branches.iter().position(leads)?;
        let (input, first) = branches.remove(position);
        let later: Vec<_> = branches.into_iter().map(|(_, branch)| branch).collect();
        let nodes: Vec<_> = later.iter().flat_map(kept).collect();
        let after = order.after(&nodes);
        let [onward] = Vec::from_iter(nodes.into_iter().filter(|&node| !after.has(node)))[..] else { return None };
        (!is_join(&pairs.target, onward)).then_some(Sequence { first, input, onward, later })
    };
    let blocks = parallel_blocks(&pairs.source).into_iter();
    blocks.filter(|(join, _)| pairs.namesake(*join).is_none()).filter_map(sequence).collect()
}
