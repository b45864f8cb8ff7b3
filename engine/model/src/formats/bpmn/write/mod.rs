//! Writes a process as BPMN: standard where BPMN has the words, else Camunda's where it has, else `stepwell:`.

mod activities;
mod diagram;
mod events;
mod integrations;
mod layout;
mod scripts;
mod tag;

use rustc_hash::FxHashMap;
use stepwell_scripting::Name;
use tag::Tag;

use super::{BPMN_NAMESPACE, CAMUNDA_NAMESPACE, STEPWELL_NAMESPACE};
use crate::definition::{Definition, FlowIndex, NodeIndex, Scope};
use crate::formats::ids::Ids;
use crate::process::*;

/// Writes a process that passed the rules, with a diagram. Reading the result gives the same process.
pub fn to_bpmn(process: &Process) -> String {
    let definition = Definition::new(process.clone());
    let mut writer = Writer::new(&definition);
    let process = writer.process();
    let diagram = diagram::write(&mut writer);
    Tag::new("bpmn:definitions")
        .set("xmlns:bpmn", BPMN_NAMESPACE)
        .set("xmlns:bpmndi", "http://www.omg.org/spec/BPMN/20100524/DI")
        .set("xmlns:dc", "http://www.omg.org/spec/DD/20100524/DC")
        .set("xmlns:di", "http://www.omg.org/spec/DD/20100524/DI")
        .set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
        .set("xmlns:camunda", CAMUNDA_NAMESPACE)
        .set("xmlns:stepwell", STEPWELL_NAMESPACE)
        .set("id", writer.ids.fresh("definitions"))
        .set("targetNamespace", "urn:stepwell:processes")
        .set("exporter", "Stepwell")
        .children(writer.declarations)
        .children([process, diagram])
        .into_document()
}

struct Writer<'a> {
    definition: &'a Definition,
    ids: Ids,
    /// The XML id of each node and flow.
    xml_ids: FxHashMap<&'a Name, Name>,
    process_id: Name,
    /// The messages, signals, errors and escalations that events refer to.
    declarations: Vec<Tag>,
    declared: FxHashMap<Tag, Name>,
    /// The id of each association, with its compensation boundary and handler.
    associations: Vec<(Name, NodeIndex, NodeIndex)>,
}

/// Modellers take only these characters in an id, which is fewer than XML allows.
fn portable(id: &str) -> String {
    let is_kept = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let kept: String = id.chars().map(|c| if is_kept(c) { c } else { '_' }).collect();
    if kept.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') { kept } else { format!("_{kept}") }
}

impl<'a> Writer<'a> {
    fn new(definition: &'a Definition) -> Writer<'a> {
        let process = definition.process();
        let all = process.nodes.iter().map(|node| &node.id).chain(process.flows.iter().map(|flow| &flow.id));
        let (kept, changed): (Vec<&Name>, Vec<&Name>) = all.partition(|id| portable(id) == **id);
        let mut ids = Ids::default();
        let xml_ids = kept.into_iter().chain(changed).map(|id| (id, ids.fresh(&portable(id)))).collect();
        let process_id = ids.fresh(&portable(&process.key));
        let (declarations, declared, associations) = Default::default();
        Writer { definition, ids, xml_ids, process_id, declarations, declared, associations }
    }

    fn xml_id(&self, id: &Name) -> Name {
        self.xml_ids.get(id).unwrap_or(id).clone()
    }

    /// Declares a message, signal, error or escalation once, and gives its id.
    fn declare(&mut self, word: &str, declaration: Tag) -> Name {
        let entry = self.declared.entry(declaration).or_insert_with_key(|declaration| {
            let id = self.ids.fresh(word);
            self.declarations.push(declaration.clone().set("id", &id));
            id
        });
        entry.clone()
    }

    fn process(&mut self) -> Tag {
        let process = self.definition.process();
        let list = |names: &[String]| (!names.is_empty()).then(|| names.join(","));
        let form = |(id, form)| {
            let json = serde_json::to_string(form).expect("a form has only text keys");
            Tag::new("stepwell:form").set("id", id).text(json)
        };
        identified("bpmn:process", &self.process_id, &process.key, &process.name, &process.documentation)
            .set("isExecutable", true)
            .optional("camunda:candidateStarterUsers", list(&process.starter_users))
            .optional("camunda:candidateStarterGroups", list(&process.starter_groups))
            .optional("camunda:historyTimeToLive", process.history_time_to_live.as_ref())
            .optional("camunda:versionTag", process.version_tag.as_ref())
            .template("stepwell:title", &process.title)
            .optional("stepwell:number", process.number.as_ref())
            .optional("stepwell:forbid", list(&process.forbid.iter().map(|it| it.name().into()).collect::<Vec<_>>()))
            .optional("stepwell:personal", list(&process.personal))
            .optional("stepwell:maxTransitions", process.max_transitions)
            .extensions(process.variables.iter().map(|variable| scripts::parameter("stepwell:variable", variable)))
            .extensions(process.listeners.iter().map(scripts::listener))
            .extensions(process.forms.iter().map(form))
            .extensions(
                process.rules.iter().map(|(name, it)| Tag::new("stepwell:rule").set("name", name).text(it.code())),
            )
            .children(self.contents(None))
    }

    fn contents(&mut self, scope: Scope) -> Vec<Tag> {
        let definition = self.definition;
        let nodes = &definition.contents(scope).nodes;
        let mut flows: Vec<FlowIndex> =
            nodes.iter().flat_map(|&node| definition.links(node).outgoing.clone()).collect();
        flows.sort_unstable();
        let mut tags: Vec<Tag> = nodes.iter().map(|&node| self.node(node)).collect();
        tags.extend(flows.into_iter().map(|flow| self.flow(definition.flow(flow))));
        tags.extend(nodes.iter().filter_map(|&node| self.association(node)));
        tags
    }

    fn node(&mut self, index: NodeIndex) -> Tag {
        let definition = self.definition;
        let (node, links) = (definition.node(index), definition.links(index));
        let flow_id = |&flow: &FlowIndex| self.xml_id(&definition.flow(flow).id);
        let default = links.outgoing.iter().find(|&&flow| definition.flow(flow).default).map(flow_id);
        let fields = |names: &[String]| (!names.is_empty()).then(|| names.join(", "));
        let shared = identified("", &self.xml_id(&node.id), &node.id, &node.name, &node.documentation)
            .optional("default", default)
            .optional("stepwell:hiddenFields", fields(&node.hidden_fields))
            .optional("stepwell:readOnlyFields", fields(&node.read_only_fields))
            .flag("isForCompensation", node.for_compensation)
            .extensions(scripts::mappings(node))
            .extensions(node.listeners.iter().map(scripts::listener))
            .children(links.incoming.iter().map(|flow| Tag::new("bpmn:incoming").text(flow_id(flow))))
            .children(links.outgoing.iter().map(|flow| Tag::new("bpmn:outgoing").text(flow_id(flow))))
            .children(node.multi_instance.iter().map(activities::multi_instance))
            .children(node.repeat.iter().map(activities::repeat));
        self.kind(&node.kind).after(shared).children(self.contents(Some(index)))
    }

    fn kind(&mut self, kind: &Kind) -> Tag {
        match kind {
            Kind::StartEvent(start) => self.start(start),
            Kind::EndEvent(end) => self.end(end),
            Kind::CatchEvent(catch) => Tag::new("bpmn:intermediateCatchEvent").children([self.trigger(&catch.trigger)]),
            Kind::ThrowEvent(ThrowEvent { throw }) => {
                Tag::new("bpmn:intermediateThrowEvent").children(throw.iter().map(|throw| self.throw(throw)))
            }
            Kind::BoundaryEvent(boundary) => self.boundary(boundary),
            Kind::Task => Tag::new("bpmn:task"),
            Kind::ManualTask => Tag::new("bpmn:manualTask"),
            Kind::UserTask(task) => activities::user_task(task),
            Kind::ScriptTask(task) => activities::script_task(task),
            Kind::HttpTask(task) => integrations::http(task),
            Kind::MailTask(task) => integrations::mail(task),
            Kind::ServiceTask(job) => activities::job("bpmn:serviceTask", job),
            Kind::SendTask(job) => activities::job("bpmn:sendTask", job),
            Kind::DecisionTask(task) => activities::decision(task),
            Kind::BusinessRuleTask(job) => activities::job("bpmn:businessRuleTask", job),
            Kind::ReceiveTask(wait) => self.message("bpmn:receiveTask", &wait.message, &wait.correlation_key),
            Kind::SubProcess => Tag::new("bpmn:subProcess"),
            Kind::Transaction => Tag::new("bpmn:transaction"),
            Kind::EventSubProcess => Tag::new("bpmn:subProcess").set("triggeredByEvent", true),
            Kind::CallActivity(call) => activities::call(call),
            Kind::ExclusiveGateway => Tag::new("bpmn:exclusiveGateway"),
            Kind::ParallelGateway => Tag::new("bpmn:parallelGateway"),
            Kind::InclusiveGateway => Tag::new("bpmn:inclusiveGateway"),
            Kind::EventBasedGateway => Tag::new("bpmn:eventBasedGateway"),
        }
    }

    fn flow(&self, flow: &Flow) -> Tag {
        identified("bpmn:sequenceFlow", &self.xml_id(&flow.id), &flow.id, &flow.name, &None)
            .set("sourceRef", self.xml_id(&flow.from))
            .set("targetRef", self.xml_id(&flow.to))
            .optional("stepwell:outcome", flow.outcome.as_ref())
            .extensions(flow.listeners.iter().map(scripts::listener))
            .children(flow.condition.iter().map(|condition| scripts::expression("bpmn:conditionExpression", condition)))
    }

    fn association(&mut self, event: NodeIndex) -> Option<Tag> {
        let node = self.definition.node(event);
        let Trigger::Compensation { handler: Some(handler) } = node.kind.trigger()? else { return None };
        let id = self.ids.fresh("association");
        self.associations.push((id.clone(), event, self.definition.find_node(handler)?));
        let tag = Tag::new("bpmn:association").set("id", id).set("associationDirection", "One");
        Some(tag.set("sourceRef", self.xml_id(&node.id)).set("targetRef", self.xml_id(handler)))
    }
}

fn identified(
    tag: &'static str,
    xml_id: &Name,
    id: &Name,
    name: &Option<String>,
    documentation: &Option<String>,
) -> Tag {
    Tag::new(tag)
        .set("id", xml_id)
        .optional("stepwell:id", (xml_id != id).then_some(id))
        .optional("name", name.as_ref())
        .children(documentation.iter().map(|text| Tag::new("bpmn:documentation").text(text)))
}
