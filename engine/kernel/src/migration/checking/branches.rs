//! The parallel branch that a step stands in, and where the tokens of an instance that lacks it could be.

use stepwell_model::{Definition, FlowIndex, Kind, NodeIndex};

use crate::migration::graph::{Nodes, is_join, next, previous};
use crate::migration::tokens::Spot;

#[derive(Debug)]
pub(crate) struct Branch {
    pub step: NodeIndex,
    /// The nodes between the split and the join: of this branch, and of the others.
    pub own: Nodes,
    pub beside: Nodes,
    /// The flow by which it reaches the join, if it ever meets the others again.
    pub input: Option<FlowIndex>,
}

impl Branch {
    pub fn find(definition: &Definition, id: &str, version: &str) -> Result<Branch, String> {
        let step = Spot::find(definition, id, version)?.node(definition);
        Branch::of(definition, step).ok_or_else(|| {
            format!("`{id}` is in no parallel branch; for a new step in a sequence, set `pastNewSteps` instead")
        })
    }

    pub fn of(definition: &Definition, step: NodeIndex) -> Option<Branch> {
        let splits = |&node: &NodeIndex| {
            let chooses = matches!(definition.node(node).kind, Kind::ExclusiveGateway | Kind::EventBasedGateway);
            let flows = definition.links(node).outgoing.iter();
            !chooses && flows.filter(|&&flow| definition.flow(flow).outcome.is_none()).count() > 1
        };
        let earlier = Nodes::reached([step], |node| previous(definition, node));
        earlier.in_order.into_iter().skip(1).filter(splits).find_map(|split| Branch::out_of(definition, split, step))
    }

    fn out_of(definition: &Definition, split: NodeIndex, step: NodeIndex) -> Option<Branch> {
        let onward = |from: &[NodeIndex], stop: Option<NodeIndex>| {
            let goes_on = |&node: &NodeIndex| node != split && Some(node) != stop;
            Nodes::reached(from.iter().copied().filter(goes_on), |node| next(definition, node).filter(goes_on))
        };
        let leading_to = |end| Nodes::reached([end], |node| previous(definition, node).filter(|&node| node != split));
        let before_step = leading_to(step);
        let heads = definition.links(split).outgoing.iter().map(|&flow| definition.ends(flow).1);
        let (own, others): (Vec<_>, Vec<_>) = heads.partition(|&head| before_step.has(head));
        if others.is_empty() {
            return None;
        }
        let after_others = onward(&others, None);
        let meets = |&node: &NodeIndex| is_join(definition, node) && after_others.has(node);
        let join = onward(&[step], None).in_order.into_iter().find(meets);
        let before_join = join.map(leading_to);
        let [own, beside] = [own, others].map(|heads| {
            let nodes = onward(&heads, join).in_order.into_iter();
            nodes.filter(|&node| before_join.as_ref().is_none_or(|before| before.has(node))).collect::<Nodes>()
        });
        let inputs = join.iter().flat_map(|&join| &definition.links(join).incoming);
        let input = inputs.copied().find(|&flow| own.has(definition.ends(flow).0));
        Some(Branch { step, own, beside, input })
    }
}
