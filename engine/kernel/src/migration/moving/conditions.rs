//! Whether an instance's data would have led it to a new step.

use std::collections::BTreeSet;

use stepwell_model::{FlowIndex, Kind, NodeIndex};

use crate::migration::PastNewSteps;
use crate::migration::checking::{Leg, Passage};
use crate::migration::graph::{Nodes, around};
use crate::migration::report::blame;
use crate::step::{Attempt, Halt, Place, Run};

#[derive(Clone, Copy, Default)]
struct Asking {
    /// A condition that fails blocks the instance, which is to be sent through it.
    must_tell: bool,
    /// No other way leads to where the instance is, so the choices that it has made stand, whatever its data are now.
    must_have_come: bool,
}

impl Run<'_> {
    /// The steps of a passage that no condition keeps the instance from. One that cannot be told counts.
    pub(super) fn steps_met(
        &mut self,
        leg: &Leg,
        new: &Nodes,
        scope: &Place,
        passage: &Passage,
        must_have_come: bool,
    ) -> Attempt<Vec<NodeIndex>> {
        let target = &*scope.definition;
        let asking = Asking { must_tell: leg.past_new_steps == PastNewSteps::SendThrough, must_have_come };
        if !self.is_led_to(leg, new, scope, passage.at, asking)? {
            return Ok(Vec::new());
        }
        // What a subprocess's own variables held is no longer known.
        let has_locals = |node| !target.node(node).inputs.is_empty() || target.node(node).multi_instance.is_some();
        let is_inside = |&node: &NodeIndex| target.links(node).parent != scope.index;
        let mut met = Vec::new();
        for &step in &passage.steps {
            let way: Vec<_> = [step].into_iter().chain(around(target, step)).take_while(is_inside).collect();
            let mut is_met = true;
            if !way.iter().filter_map(|&node| target.links(node).parent).any(|it| new.has(it) || has_locals(it)) {
                for node in way {
                    is_met = is_met && self.is_led_to(leg, new, scope, node, Asking::default())?;
                }
            }
            met.extend(is_met.then_some(step));
        }
        Ok(met)
    }

    /// Searches back over what is new, by the flows that are open, for something that the instance can have passed.
    fn is_led_to(&mut self, leg: &Leg, new: &Nodes, scope: &Place, goal: NodeIndex, asking: Asking) -> Attempt<bool> {
        let target = &*scope.definition;
        let (mut pending, mut seen) = (vec![goal], BTreeSet::new());
        while let Some(node) = pending.pop() {
            let (incoming, before) = (&target.links(node).incoming, leg.new_order.just_before(node));
            if incoming.is_empty() {
                return Ok(true);
            }
            for &flow in incoming {
                let from = target.ends(flow).0;
                if !before.contains(&from) {
                    continue;
                }
                let is_open = asking.must_have_come && !new.has(from)
                    || follows_new_work(leg, new, from)
                    || match self.would_take(scope, flow) {
                        Err(Halt::Fault(..) | Halt::Thrown(..)) if !asking.must_tell => true,
                        verdict => blame(Some(&target.node(from).id), verdict)?,
                    };
                if is_open && !new.has(from) {
                    return Ok(true);
                }
                pending.extend((is_open && seen.insert(from)).then_some(from));
            }
        }
        Ok(false)
    }

    /// Asks the conditions at a flow's source, and leaves no trace of that.
    fn would_take(&mut self, scope: &Place, flow: FlowIndex) -> Attempt<bool> {
        let (target, from) = (&*scope.definition, scope.definition.ends(flow).0);
        let mut conditions = target.links(from).outgoing.iter().filter_map(|&it| target.flow(it).condition.as_ref());
        if conditions.any(|condition| !condition.writes().is_empty()) {
            return Ok(true);
        }
        let place = Place { index: Some(from), definition: scope.definition.clone(), ..*scope };
        let (events, effects) = (self.history.len(), self.effects.len());
        let verdict = match target.node(from).kind {
            Kind::ExclusiveGateway | Kind::InclusiveGateway => {
                self.choose_flows(&place, None).map(|it| it.contains(&flow))
            }
            _ => self.flow_is_open(&place, flow),
        };
        self.history.truncate(events);
        self.effects.truncate(effects);
        verdict
    }
}

/// Whether a step that the instance has not done leads to this node, or is it, and so may set what its conditions read.
fn follows_new_work(leg: &Leg, new: &Nodes, node: NodeIndex) -> bool {
    let kind = |node| &leg.pairs.target.node(node).kind;
    let through_gateways = |node| if kind(node).is_gateway() { leg.new_order.just_before(node) } else { Vec::new() };
    let sets_variables = |node| kind(node).is_activity() || matches!(kind(node), Kind::CatchEvent(_));
    Nodes::reached([node], through_gateways).in_order.into_iter().any(|node| new.has(node) && sets_variables(node))
}
