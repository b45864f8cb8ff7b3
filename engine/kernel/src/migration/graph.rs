//! Questions about the shape of a model.

use fixedbitset::FixedBitSet;
use stepwell_model::{Definition, Kind, NodeIndex, Trigger, suggest};

/// Nodes, in the order in which a search found them: the nearest first.
#[derive(Debug, Default)]
pub(super) struct Nodes {
    pub in_order: Vec<NodeIndex>,
    members: FixedBitSet,
}

impl Nodes {
    /// `from`, and all that `step` leads to from there.
    pub fn reached<Next: IntoIterator<Item = NodeIndex>>(
        from: impl IntoIterator<Item = NodeIndex>,
        step: impl Fn(NodeIndex) -> Next,
    ) -> Nodes {
        let (mut nodes, mut done) = (Nodes::from_iter(from), 0);
        while let Some(&node) = nodes.in_order.get(done) {
            step(node).into_iter().for_each(|next| nodes.add(next));
            done += 1;
        }
        nodes
    }

    pub fn has(&self, node: NodeIndex) -> bool {
        self.members.contains(node.0)
    }

    fn add(&mut self, node: NodeIndex) {
        if !self.has(node) {
            self.members.grow_and_insert(node.0);
            self.in_order.push(node);
        }
    }
}

impl FromIterator<NodeIndex> for Nodes {
    fn from_iter<All: IntoIterator<Item = NodeIndex>>(all: All) -> Nodes {
        let mut nodes = Nodes::default();
        all.into_iter().for_each(|node| nodes.add(node));
        nodes
    }
}

/// Where a token at `node` can go next within its scope: by a flow, a link or a boundary event.
pub(super) fn next(definition: &Definition, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    let links = definition.links(node);
    let by_flow = links.outgoing.iter().map(|&flow| definition.ends(flow).1);
    by_flow.chain(links.link_target).chain(links.boundaries.iter().copied())
}

pub(super) fn previous(definition: &Definition, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    let links = definition.links(node);
    let is_link = matches!(definition.node(node).kind.trigger(), Some(Trigger::Link { .. }));
    let beside: &[NodeIndex] = if is_link { &definition.contents(links.parent).nodes } else { &[] };
    let by_link = beside.iter().copied().filter(move |&other| definition.links(other).link_target == Some(node));
    links.incoming.iter().map(|&flow| definition.ends(flow).0).chain(by_link).chain(links.attached_to)
}

/// The subprocesses around a node, the innermost first.
pub(super) fn around(definition: &Definition, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    std::iter::successors(definition.links(node).parent, |&scope| definition.links(scope).parent)
}

/// Whether tokens wait on its inputs.
pub(super) fn is_join(definition: &Definition, node: NodeIndex) -> bool {
    matches!(definition.node(node).kind, Kind::ParallelGateway | Kind::InclusiveGateway)
        && definition.links(node).incoming.len() > 1
}

/// `version` says whose element it should be, in the message for a name that is none.
pub(super) fn find_element(definition: &Definition, id: &str, version: &str) -> Result<NodeIndex, String> {
    definition.find_node(id).ok_or_else(|| {
        let nodes = &definition.process().nodes;
        let advice = match nodes.iter().find(|node| node.name.as_deref() == Some(id)) {
            Some(node) => format!("that is the name of `{}`, and its id is needed", node.id),
            None => suggest(id, nodes.iter().map(|node| node.id.as_str()), "give the id that its model has"),
        };
        format!("{version} has no element `{id}`; {advice}")
    })
}

/// A name for tokens to take away: an element, or one input of a join.
pub(super) fn find_position(definition: &Definition, id: &str, version: &str) -> Result<(), String> {
    match definition.find_flow(id) {
        Some(flow) if is_join(definition, definition.ends(flow).1) => Ok(()),
        _ => find_element(definition, id, version).map(drop),
    }
}
