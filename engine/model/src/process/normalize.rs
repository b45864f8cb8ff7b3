//! Gives a process one spelling, so that the same meaning is the same model in every format.

use rustc_hash::{FxHashMap, FxHashSet};
use stepwell_scripting::{Name, Script};

use super::*;

impl Process {
    pub(crate) fn normalize(&mut self) {
        self.put_boundaries_beside_hosts();
        self.order_by_scope();
        self.settle_events();
        for names in [&mut self.starter_users, &mut self.starter_groups, &mut self.personal] {
            let each = names.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|name| !name.is_empty());
            *names = each.map(str::to_owned).collect();
        }
        if let Some(days) = self.history_time_to_live.as_mut().filter(|text| text.parse::<u32>().is_ok()) {
            *days = format!("P{days}D");
        }
    }

    /// Some tools write a subprocess's boundary events inside it, and JSON need not name their parent at all.
    fn put_boundaries_beside_hosts(&mut self) {
        let parents: FxHashMap<Name, Option<Name>> =
            self.nodes.iter().map(|node| (node.id.clone(), node.parent.clone())).collect();
        for node in &mut self.nodes {
            if let Kind::BoundaryEvent(boundary) = &node.kind
                && let Some(parent) = parents.get(&boundary.attached_to)
            {
                node.parent.clone_from(parent);
            }
        }
    }

    /// The order that BPMN's nesting forces: each subprocess is followed by its contents, and flows go scope by scope.
    fn order_by_scope(&mut self) {
        let mut children: FxHashMap<Option<Name>, Vec<usize>> = FxHashMap::default();
        for (at, node) in self.nodes.iter().enumerate().rev() {
            children.entry(node.parent.clone()).or_default().push(at);
        }
        let mut ranks: FxHashMap<Name, usize> = FxHashMap::default();
        let mut pending = children.remove(&None).unwrap_or_default();
        while let Some(at) = pending.pop() {
            let (id, rank) = (&self.nodes[at].id, ranks.len());
            ranks.entry(id.clone()).or_insert(rank);
            pending.extend(children.remove(&Some(id.clone())).unwrap_or_default());
        }
        // A node whose parent is missing goes last, and the rules report it.
        self.nodes.sort_by_cached_key(|node| ranks.get(&node.id).copied().unwrap_or(usize::MAX));
        let scopes: FxHashMap<&Name, &usize> =
            self.nodes.iter().filter_map(|node| Some((&node.id, ranks.get(node.parent.as_ref()?)?))).collect();
        self.flows.sort_by_cached_key(|flow| scopes.get(&flow.from).copied());
    }

    /// Fills in what an event implies, and resets what cannot matter.
    fn settle_events(&mut self) {
        let is_event_subprocess = |node: &&Node| matches!(node.kind, Kind::EventSubProcess);
        let event_subprocesses: FxHashSet<Name> =
            self.nodes.iter().filter(is_event_subprocess).map(|node| node.id.clone()).collect();
        let mut handlers = FxHashSet::default();
        for node in &mut self.nodes {
            let (trigger, interrupting) = match &mut node.kind {
                Kind::StartEvent(start) => {
                    start.interrupting |= !node.parent.as_ref().is_some_and(|id| event_subprocesses.contains(id));
                    (start.trigger.as_mut(), Some(&mut start.interrupting))
                }
                Kind::BoundaryEvent(boundary) => (Some(&mut boundary.trigger), Some(&mut boundary.interrupting)),
                Kind::CatchEvent(catch) => (Some(&mut catch.trigger), None),
                _ => continue,
            };
            match (trigger, interrupting) {
                (Some(Trigger::Message(Message { message: name @ None, .. })), _) => {
                    *name = Some(Script::text(node.id.as_str()).into());
                }
                (Some(Trigger::Error(_) | Trigger::Cancel), Some(interrupting)) => *interrupting = true,
                (Some(Trigger::Compensation { handler }), Some(interrupting)) => {
                    *interrupting = false;
                    handlers.extend(handler.clone());
                }
                _ => {}
            }
        }
        for node in &mut self.nodes {
            node.for_compensation |= handlers.contains(&node.id);
        }
    }
}
