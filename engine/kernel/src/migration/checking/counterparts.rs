//! Which element and flow of the target stands for which of the source.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};
use std::sync::{Arc, OnceLock};

use stepwell_model::{Definition, FlowIndex, Kind, Node, NodeIndex, Rename, Trigger, compare};
use stepwell_scripting::Name;

use crate::migration::graph::{Nodes, find_element, is_join, next, previous};

#[derive(Debug)]
pub(crate) struct Counterparts {
    pub source: Arc<Definition>,
    pub target: Arc<Definition>,
    /// For each node of the source, the one that its id or the plan names, whatever its kind.
    namesakes: Vec<Option<NodeIndex>>,
    inherited: Nodes,
    flows: BTreeMap<FlowIndex, FlowIndex>,
    /// Whether some element stands in another subprocess than it did.
    pub reshapes: bool,
    renames: OnceLock<Vec<Rename>>,
}

impl Counterparts {
    pub fn new(source: Arc<Definition>, target: Arc<Definition>, map: &BTreeMap<Name, Name>) -> Self {
        let namesake = |node: &Node| target.find_node(map.get(&node.id).unwrap_or(&node.id));
        let namesakes: Vec<_> = source.process().nodes.iter().map(namesake).collect();
        let inherited = namesakes.iter().flatten().copied().collect();
        let (flows, reshapes, renames) = Default::default();
        let mut pairs = Counterparts { source, target, namesakes, inherited, flows, reshapes, renames };
        pairs.reshapes = pairs.source.node_indexes().any(|old| pairs.changes_scope(old));
        pairs.flows = pairs.pair_flows(map);
        pairs
    }

    /// Where work that is open at a node of the source can go on as it is.
    pub fn node(&self, old: NodeIndex) -> Option<NodeIndex> {
        self.namesake(old).filter(|&new| nature(self.source.node(old)) == nature(self.target.node(new)))
    }

    pub fn namesake(&self, old: NodeIndex) -> Option<NodeIndex> {
        self.namesakes[old.0]
    }

    /// The node that an id of the source names, and its counterpart.
    pub fn pair(&self, id: &str) -> Option<(NodeIndex, NodeIndex)> {
        let old = self.source.find_node(id)?;
        Some((old, self.node(old)?))
    }

    pub fn id(&self, id: &str) -> Option<Name> {
        self.pair(id).map(|(_, new)| self.target.node(new).id.clone())
    }

    pub fn flow(&self, id: &str) -> Option<FlowIndex> {
        self.flows.get(&self.source.find_flow(id)?).copied()
    }

    /// Whether a node of the target stands for none of the source.
    pub fn is_new(&self, node: NodeIndex) -> bool {
        !self.inherited.has(node)
    }

    /// What an element that the target lacks has most likely been renamed to.
    pub fn rename_of(&self, id: &Name) -> Option<&Name> {
        let renames = self.renames.get_or_init(|| compare(&self.source, &self.target).renames);
        renames.iter().find(|rename| rename.from == *id).map(|rename| &rename.to)
    }

    /// What an answer to a step of the source means in the target: a yes stays a yes under another name.
    pub fn outcome(&self, (old, new): (NodeIndex, NodeIndex), outcome: Option<&Name>) -> Option<Option<Name>> {
        let approving = |definition: &Definition, node| match &definition.node(node).kind {
            Kind::UserTask(task) => task.approval.approving(&definition.links(node).outcomes).cloned(),
            _ => None,
        };
        let offered = &self.target.links(new).outcomes;
        if outcome.is_some_and(|outcome| offered.contains(outcome)) || *offered == self.source.links(old).outcomes {
            Some(outcome.cloned())
        } else if outcome.cloned() == approving(&self.source, old) {
            Some(approving(&self.target, new)).filter(|yes| yes.is_some() || offered.is_empty())
        } else {
            outcome.is_none().then_some(None)
        }
    }

    fn changes_scope(&self, old: NodeIndex) -> bool {
        let around = self.source.links(old).parent.map(|scope| self.node(scope));
        self.node(old).is_some_and(|new| around != self.target.links(new).parent.map(Some))
    }

    fn pair_flows(&self, map: &BTreeMap<Name, Name>) -> BTreeMap<FlowIndex, FlowIndex> {
        let all = || self.source.node_indexes().flat_map(|node| self.source.links(node).incoming.iter().copied());
        let named = |old| self.target.find_flow(map.get(&self.source.flow(old).id)?);
        let mut flows: BTreeMap<_, _> =
            all().filter_map(|old| Some((old, named(old).or_else(|| self.same_flow(old))?))).collect();
        for old in all().filter(|&old| is_join(&self.source, self.source.ends(old).1)) {
            if !flows.contains_key(&old) {
                let is_free = |new: &FlowIndex| flows.values().all(|taken| taken != new);
                if let [only] = self.inputs_of_same_branch(old).into_iter().filter(is_free).collect::<Vec<_>>()[..] {
                    flows.insert(old, only);
                }
            }
        }
        flows
    }

    /// The flow between the same two nodes, else the one with the same id and end.
    fn same_flow(&self, old: FlowIndex) -> Option<FlowIndex> {
        let (from, to) = self.source.ends(old);
        let likeness = |new| {
            let has_same_source = Some(self.target.ends(new).0) == self.namesake(from);
            (has_same_source, self.target.flow(new).id == self.source.flow(old).id)
        };
        let inputs = self.target.links(self.node(to)?).incoming.iter().copied();
        inputs.filter(|&new| likeness(new) != (false, false)).max_by_key(|&new| likeness(new))
    }

    /// The inputs of a join that a branch could end in, when steps have been added at its end or removed from it.
    fn inputs_of_same_branch(&self, old: FlowIndex) -> Vec<FlowIndex> {
        let (from, to) = self.source.ends(old);
        let Some(join) = self.node(to) else { return Vec::new() };
        let removed = |node| previous(&self.source, node).filter(move |_| self.namesake(node).is_none());
        let last_kept = Nodes::reached([from], removed).in_order.into_iter().filter_map(|node| self.namesake(node));
        let added = Nodes::reached(last_kept, |node| next(&self.target, node).filter(|&next| self.is_new(next)));
        self.target.links(join).incoming.iter().copied().filter(|&flow| added.has(self.target.ends(flow).0)).collect()
    }
}

/// Checks one entry of a plan's `map`. Each side is a version, an id, and what to call that version.
pub(super) fn check(old: (&Definition, &str, &str), new: (&Definition, &str, &str)) -> Result<(), String> {
    let is_input = |(definition, id, _): (&Definition, &str, &str)| {
        definition.find_flow(id).map(|flow| is_join(definition, definition.ends(flow).1))
    };
    match (is_input(old), is_input(new)) {
        (Some(true), Some(true)) => return Ok(()),
        (None, None) => {}
        _ => return Err("a flow can be mapped only if it is the input of a join, and only to another such".into()),
    }
    let (from, to) = (find_element(old.0, old.1, old.2)?, find_element(new.0, new.1, new.2)?);
    if nature(old.0.node(from)) == nature(new.0.node(to)) {
        return Ok(());
    }
    Err(format!(
        "`{}` and `{}` differ in kind or in how they loop, so open work cannot be kept; put them in `move` instead",
        old.1, new.1
    ))
}

/// What a token at a node holds, which is what must agree for it to be kept.
#[derive(PartialEq)]
enum Holds {
    Job,
    Message,
    Tokens,
    Inputs,
    Nothing,
    Other(Discriminant<Kind>, Option<Discriminant<Trigger>>),
}

fn nature(node: &Node) -> (Holds, bool, bool) {
    let holds = match (&node.kind, node.kind.trigger()) {
        (kind, _) if kind.job().is_some() => Holds::Job,
        (Kind::ReceiveTask(_), _) | (Kind::CatchEvent(_), Some(Trigger::Message(_))) => Holds::Message,
        (Kind::SubProcess | Kind::Transaction, _) => Holds::Tokens,
        (Kind::ParallelGateway | Kind::InclusiveGateway, _) => Holds::Inputs,
        (Kind::Task | Kind::ManualTask, _) => Holds::Nothing,
        (kind, trigger) => Holds::Other(discriminant(kind), trigger.map(discriminant)),
    };
    (holds, node.multi_instance.is_some(), node.repeat.is_some())
}
