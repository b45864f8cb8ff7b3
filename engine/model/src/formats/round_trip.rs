//! Any process survives being written and read again, in both formats.
//!
//! Nodes and flows are drawn from the JSON Schema, so a field that is added to the model is covered at once.

use fastrand::Rng;
use serde_json::{Map, Value as Json, json};

use super::{Resource, from_stored, read, to_bpmn, to_json};
use crate::process::*;

const NAMES: &[&str] = &["a", "total", "金额", "two words", "a&b <c> \"d\" 'e'", "1st", "x:y", "line\nbreak\r\n\ttab"];
const TEXTS: &[&str] =
    &["approved", "${a > 1}", "#{a}, ${b}", " padded ", "", "a, b", "stepwell:{\"code\":\"1\"}", "\u{1}]]>"];

struct Generator {
    random: Rng,
    schema: Json,
}

impl Generator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn script(&mut self, levels: usize) -> Json {
        let text = if self.random.bool() { self.pick(TEXTS) } else { self.pick(NAMES) };
        match self.random.usize(..if levels == 0 { 2 } else { 5 }) {
            0 => json!({"code": text}),
            1 => json!({"text": text}),
            2 => json!({"list": [self.script(levels - 1), self.script(levels - 1)]}),
            3 => json!({"map": {text: self.script(levels - 1)}}),
            _ => text.into(),
        }
    }

    fn named(&mut self, name: &str) -> Json {
        match name {
            "Script" | "Template" => self.script(2),
            "Form" => json!({"components": [{"type": "number", "key": "amount", "label": self.pick(NAMES)}]}),
            _ => self.value(&self.schema["$defs"][name].clone()),
        }
    }

    fn value(&mut self, schema: &Json) -> Json {
        let kind = schema["type"].as_str().or(schema["type"][0].as_str());
        match (kind, schema) {
            _ if !schema["const"].is_null() => schema["const"].clone(),
            _ if schema["anyOf"].is_array() => self.value(&schema["anyOf"][0]),
            _ if schema["enum"].is_array() => self.random.choice(schema["enum"].as_array().unwrap()).unwrap().clone(),
            (Some("string"), _) => self.pick(NAMES).into(),
            (Some("boolean"), _) => self.random.bool().into(),
            (Some("integer"), _) => self.random.u64(..).into(),
            (Some("array"), _) => (0..self.random.usize(..3)).map(|_| self.value(&schema["items"])).collect(),
            _ => self.composite(schema),
        }
    }

    fn composite(&mut self, schema: &Json) -> Json {
        let mut parts = Vec::from_iter(schema["$ref"].as_str().map(|name| self.named(&name["#/$defs/".len()..])));
        if let Some(variants) = schema["oneOf"].as_array() {
            let variant = self.random.choice(variants).unwrap();
            parts.push(self.value(variant));
        }
        let Some(properties) = schema["properties"].as_object() else { return parts.remove(0) };
        let mut object: Map<_, _> = parts.iter().flat_map(|part| part.as_object().unwrap().clone()).collect();
        for (name, property) in properties {
            let value = self.value(property);
            // A blank script counts as absent where it is optional, so no reader gives one.
            let is_blank = [&value, &value["text"], &value["code"]].contains(&&json!(""));
            let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            if is_required || (self.random.bool() && !is_blank) {
                object.insert(name.clone(), value);
            }
        }
        object.into()
    }

    fn make<T: serde::de::DeserializeOwned>(&mut self, name: &str) -> T {
        serde_json::from_value(self.named(name)).unwrap()
    }

    /// The settings are arbitrary. Only references and the places of listeners are put right, as the rules demand.
    fn process(&mut self) -> Process {
        let mut process = Process {
            key: self.pick(&["a0", "请假"]).into(),
            name: Some(self.pick(NAMES).into()),
            documentation: Some(self.pick(NAMES).into()),
            nodes: vec![Node { id: "host".into(), ..Node::default() }],
            variables: vec![self.make("Mapping")],
            listeners: vec![Listener { on: Moment::End, ..self.make("Listener") }],
            forms: [(self.pick(NAMES).to_owned(), self.make("Form"))].into(),
            starter_users: vec![self.pick(NAMES).into(), "ann, bob".into()],
            starter_groups: vec![self.pick(NAMES).into()],
            max_transitions: Some(self.random.u64(..)),
            personal: vec!["iban".into(), "salary:employee".into()],
            version_tag: Some("2.1".into()),
            history_time_to_live: Some("P30D".into()),
            ..Process::default()
        };
        for number in 0..12 {
            let scopes = process.nodes.iter().filter(|node| node.kind.is_scope()).map(|node| Some(node.id.clone()));
            let parent = self.random.choice(scopes.chain([None]).collect::<Vec<_>>()).unwrap();
            let node = Node { id: format!("{}{number}", self.pick(NAMES)).into(), parent, ..self.make("Node") };
            process.nodes.push(with_sound_references(node));
        }
        process.normalize();
        for (number, from) in process.nodes.iter().enumerate().filter(|(_, it)| !matches!(it.kind, Kind::EndEvent(_))) {
            let beside: Vec<_> = process.nodes.iter().filter(|node| node.parent == from.parent).collect();
            let (id, to) = (format!("{}-{number}", self.pick(NAMES)).into(), self.pick(&beside).id.clone());
            let mut flow = Flow { id, from: from.id.clone(), to, ..self.make("Flow") };
            flow.default &= flow.condition.is_none();
            flow.listeners.iter_mut().for_each(|listener| listener.on = Moment::Take);
            process.flows.push(flow);
        }
        self.random.shuffle(&mut process.flows);
        self.random.shuffle(&mut process.nodes);
        process.normalize();
        process
    }
}

fn with_sound_references(mut node: Node) -> Node {
    node.listeners.retain(|listener| listener.on != Moment::Take);
    match &mut node.kind {
        Kind::BoundaryEvent(BoundaryEvent { attached_to, trigger, .. }) => {
            *attached_to = "host".into();
            if let Trigger::Compensation { handler: Some(handler) } = trigger {
                *handler = "host".into();
            }
        }
        Kind::StartEvent(StartEvent { trigger: Some(Trigger::Compensation { handler }), .. })
        | Kind::CatchEvent(CatchEvent { trigger: Trigger::Compensation { handler } }) => *handler = None,
        _ => {}
    }
    node
}

#[test]
fn every_process_survives_both_formats() {
    let mut generator = Generator { random: Rng::new(), schema: schemars::schema_for!(Process).to_value() };
    for seed in 0..120 {
        generator.random.seed(seed);
        let process = generator.process();
        assert_eq!(from_stored(&to_json(&process)).unwrap(), process, "seed {seed}");
        for text in [to_json(&process), to_bpmn(&process)] {
            let mut content = read(&Resource::new("model", &text));
            assert_eq!(content.findings, [], "seed {seed}");
            let again = content.processes.remove(0);
            assert_eq!(again.findings, [], "seed {seed}");
            for (found, expected) in again.process.nodes.iter().zip(&process.nodes) {
                assert_eq!(found, expected, "seed {seed}");
            }
            assert_eq!(again.process, process, "seed {seed}");
        }
    }
}
