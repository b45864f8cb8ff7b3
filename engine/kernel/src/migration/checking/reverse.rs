//! The plan that leads back.

use std::collections::BTreeMap;

use stepwell_model::{FlowIndex, Kind, NodeIndex};
use stepwell_scripting::Name;

use super::sequencing::{is_gone, parallel_blocks, sequences};
use super::{Branch, Counterparts, Leg, Migration};
use crate::migration::Plan;
use crate::migration::graph::{Nodes, is_join};

impl Migration {
    /// Undoes the mappings, cancels the branches that were added, restores those that were cancelled, and moves work
    /// at an added step on to the step after it. Steps that were made parallel follow one another again, and the
    /// other way round. A script cannot be reversed, and is left out.
    pub fn reverse(&self) -> Plan {
        let called = self.plan.called.iter().zip(&self.legs[1..]).map(|(plan, leg)| reverse(plan, leg)).collect();
        Plan { called, ..reverse(&self.plan, &self.legs[0]) }
    }
}

fn reverse(plan: &Plan, leg: &Leg) -> Plan {
    let Counterparts { source, target, .. } = &leg.pairs;
    let maps_to_itself = |id: &Name| source.find_node(id).is_some() && !plan.map.contains_key(id);
    let map: BTreeMap<_, _> =
        plan.map.iter().filter(|(_, new)| !maps_to_itself(new)).map(|(old, new)| (new.clone(), old.clone())).collect();
    let back = Counterparts::new(target.clone(), source.clone(), &map);
    let old_ids = |ids: &[Name]| ids.iter().filter_map(|id| back.id(id)).collect();
    let mut reverse = Plan {
        process: plan.process.clone(),
        from: plan.to,
        to: plan.from,
        map,
        reset_timers: old_ids(&plan.reset_timers),
        reassign: old_ids(&plan.reassign),
        ..Plan::default()
    };
    let is_added = |node: &NodeIndex| back.namesake(*node).is_none();
    let added = added_branches(plan, leg, &back);
    let mut cancelled = added.in_order.clone();
    for sequence in sequences(&back, &leg.old_order) {
        cancelled.extend(sequence.later.iter().flat_map(|branch| &branch.own.in_order));
        reverse.moves.insert(target.flow(sequence.input).id.clone(), source.node(sequence.onward).id.clone());
    }
    let cancelled = Nodes::from_iter(cancelled);
    reverse.cancel = cancelled.in_order.iter().map(|&node| target.node(node).id.clone()).collect();
    for (old, new) in &plan.moves {
        let is_replacement = target.find_node(new).is_some_and(|new| back.node(new).is_none() && !cancelled.has(new));
        if is_replacement && source.find_node(old).is_some_and(|old| !is_join(source, old)) {
            reverse.moves.insert(new.clone(), old.clone());
        }
    }
    for node in target.node_indexes().filter(|node| is_added(node) && !cancelled.has(*node)) {
        if let Some(onward) = way_on(&back, node, &added) {
            reverse.moves.entry(target.node(node).id.clone()).or_insert(onward);
        }
    }
    for branch in plan.cancel.iter().filter_map(|id| Branch::of(source, source.find_node(id)?)) {
        let first = branch.own.in_order.first().map(|&first| source.node(first).id.clone());
        let was_removed = branch.own.in_order.iter().all(|&node| back.is_new(node));
        reverse.start.extend(first.filter(|first| was_removed && !reverse.start.contains(first)));
    }
    let head = |branch: &Branch| branch.own.in_order.first().map(|&first| source.node(first).id.clone());
    for sequence in sequences(&leg.pairs, &leg.new_order) {
        reverse.done.extend(head(&sequence.first));
        reverse.start.extend(sequence.later.iter().filter_map(head));
    }
    reverse
}

/// The nodes of the parallel branches that only the target has. Of a block that is wholly new, one branch is left to go on.
fn added_branches(plan: &Plan, leg: &Leg, back: &Counterparts) -> Nodes {
    let target = &*leg.pairs.target;
    let named = leg.starts.iter().chain(&leg.done).filter(|branch| is_gone(back, branch));
    let mut nodes: Vec<_> = named.flat_map(|branch| branch.own.in_order.iter().copied()).collect();
    for (_, branches) in parallel_blocks(target) {
        let replaces =
            |branch: &Branch| plan.moves.values().filter_map(|id| target.find_node(id)).any(|it| branch.own.has(it));
        let is_extra = |(input, branch): &&(FlowIndex, Branch)| {
            is_gone(back, branch) && !replaces(branch) && back.flow(&target.flow(*input).id).is_none()
        };
        let extra: Vec<_> = branches.iter().filter(is_extra).collect();
        let spared = usize::from(extra.len() == branches.len());
        nodes.extend(extra.into_iter().skip(spared).flat_map(|(_, branch)| &branch.own.in_order));
    }
    Nodes::from_iter(nodes)
}

/// Where work at an added step or join goes on in the old version, if there is just one such place.
fn way_on(back: &Counterparts, node: NodeIndex, cancelled: &Nodes) -> Option<Name> {
    let (new, old) = (&*back.source, &*back.target);
    let kind = &new.node(node).kind;
    let kept_inputs = |join| new.links(join).incoming.iter().filter(|&&flow| !cancelled.has(new.ends(flow).0)).count();
    let is_wrapper = kind.is_scope() && new.contents(Some(node)).nodes.iter().any(|&it| back.namesake(it).is_some());
    let waits =
        kind.is_activity() || matches!(kind, Kind::CatchEvent(_)) || is_join(new, node) && kept_inputs(node) == 1;
    if !waits || is_wrapper {
        return None;
    }
    let is_added = |node| back.namesake(node).is_none();
    let flows_on = |node| {
        let links = new.links(node);
        let approving = match &new.node(node).kind {
            Kind::UserTask(task) => task.approval.approving(&links.outcomes),
            _ => None,
        };
        let goes_well = move |outcome: &Name| approving.is_none_or(|approving| approving == outcome);
        links.outgoing.iter().copied().filter(move |&flow| new.flow(flow).outcome.as_ref().is_none_or(goes_well))
    };
    let added = Nodes::reached([node], |node| flows_on(node).map(|flow| new.ends(flow).1).filter(|&it| is_added(it)));
    let exits = added.in_order.iter().flat_map(|&node| flows_on(node)).filter(|&flow| !is_added(new.ends(flow).1));
    let landing = |flow| {
        let step = back.namesake(new.ends(flow).1)?;
        Some(if is_join(old, step) { &old.flow(back.flow(&new.flow(flow).id)?).id } else { &old.node(step).id })
    };
    let mut landings = exits.map(landing).collect::<Option<Vec<_>>>()?;
    landings.dedup();
    // Beyond an added join, the token would meet no one, and what follows would run once for each branch.
    let passes_a_join = added.in_order[1..].iter().any(|&later| is_join(new, later) && kept_inputs(later) > 1);
    (landings.len() == 1 && !passes_a_join).then(|| landings[0].clone())
}
