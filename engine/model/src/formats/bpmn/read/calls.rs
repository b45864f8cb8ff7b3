//! Call activities.

use stepwell_scripting::{Script, Template};

use super::element::{Element, template};
use super::variables::{declare_locals, transfer};
use crate::process::{Binding, Call, Kind, Mapping, Node, Transfer};

pub(super) fn read(element: Element, node: &mut Node) -> Kind {
    if let Some(case) = element.setting("caseRef") {
        element.unsupported(format!("calls the CMMN case `{case}`"), "model the case as a process or a state machine");
        element.dismiss();
        return Kind::Task;
    }
    if element.setting("calledElementType") == Some("id") {
        element.unsupported("calls a process by another engine's definition id", "call it by its key");
    }
    let inherited = element.is("inheritVariables").then_some(Transfer::All { local: false });
    Kind::CallActivity(Call {
        process: template(element.unqualified(element.attribute("calledElement").unwrap_or_default())),
        binding: binding(element, "calledElement"),
        business_key: business_key(element),
        send: inherited.into_iter().chain(element.extensions("in").filter_map(transfer)).collect(),
        receive: receive(element, node),
        result_variable: element.name_setting("resultVariable"),
    })
}

/// `reference` is the attribute that names what is called.
pub(super) fn binding(element: Element, reference: &str) -> Binding {
    let same_deployment = element.is("sameDeployment");
    match (element.setting(&format!("{reference}Binding")), element.template_setting(&format!("{reference}Version"))) {
        (Some("version"), Some(version)) => return Binding::Version(version),
        (Some("deployment"), _) => return Binding::Deployment,
        (None, _) if same_deployment => return Binding::Deployment,
        (None | Some("latest"), _) => {}
        (Some("version"), None) => {
            element.invalid("binds its call to a version, but names none", format!("set `{reference}Version`"))
        }
        (Some(other), _) => {
            element
                .unsupported(format!("binds its call by `{other}`"), "bind it by `latest`, `deployment` or `version`");
        }
    }
    Binding::Latest
}

fn business_key(element: Element) -> Option<Template> {
    let inherited = element.is("inheritBusinessKey").then(|| Script::text("${execution.processBusinessKey}").into());
    let mapped = element.extensions("in").find_map(|mapping| mapping.attribute("businessKey"));
    mapped.or(element.setting("businessKey")).map(template).or(inherited)
}

fn receive(element: Element, node: &mut Node) -> Vec<Transfer> {
    let all_are_local = element.is("useLocalScopeForOutParameters");
    let (mut transfers, mut locals) = (Vec::new(), Vec::new());
    for mapping in element.extensions("out") {
        let Some(transfer) = transfer(mapping) else { continue };
        if let Transfer::Variable { target: name, .. } | Transfer::Value(Mapping { name, .. }) = &transfer
            && (all_are_local || mapping.is("local"))
        {
            locals.push(name.clone());
        }
        transfers.push(transfer);
    }
    declare_locals(node, locals);
    transfers
}
