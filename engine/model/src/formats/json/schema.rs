//! The JSON Schema of the nodes-and-flows format.

use std::sync::LazyLock;

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value as Plain, json};

use super::states;
use crate::process::Process;

/// The schema of each type exactly as serde reads it, by the type's name.
pub(super) static DEFINITIONS: LazyLock<Plain> = LazyLock::new(|| {
    let mut generator = SchemaGenerator::default();
    generator.subschema_for::<Process>();
    states::define(&mut generator);
    generator.take_definitions(false).into()
});

pub(super) fn referenced_name(schema: &Plain) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

/// The published schema: what serde reads, and the shorter ways of writing it by hand.
pub fn json_schema() -> String {
    let mut schema = schemars::schema_for!(Process);
    RecursiveTransform(allow_short_lists).transform(&mut schema);
    let mut schema = schema.to_value();
    schema["title"] = "Stepwell process".into();
    schema["required"] = json!(["nodes"]);
    schema["anyOf"] = json!([{"required": ["key"]}, {"required": ["processName"]}, {"required": ["name"]}]);
    schema["unevaluatedProperties"] = false.into();
    schema["properties"]["$schema"] = json!({"type": "string"});
    schema["properties"]["processName"] =
        json!({"type": "string", "description": "The name, which is also the key unless `key` is given."});
    let (nodes, flows) = (schema["properties"]["nodes"].clone(), schema["properties"]["flows"].clone());
    let definitions = &mut schema["$defs"];
    definitions["Flow"]["required"] = json!(["from", "to"]);
    definitions["Node"]["properties"]["nodes"] = described(nodes, "The nodes inside this subprocess.");
    definitions["Node"]["properties"]["flows"] = described(flows, "The flows inside this subprocess.");
    for name in ["UserTask", "StartEvent"] {
        let form = json!({"anyOf": [{"type": "string"}, {"$ref": "#/$defs/Form"}]});
        definitions[name]["properties"]["form"] = described(form, "The id of a form, or the form itself.");
    }
    let literal = json!({"type": ["number", "boolean", "null", "array"], "items": {"$ref": "#/$defs/ScriptSource"}});
    if let Some(forms) = definitions["ScriptSource"]["anyOf"].as_array_mut() {
        forms.push(literal);
    }
    // The others are parts of these, and could not see the keys that stand beside their own.
    for name in ["Node", "Flow", "Listener", "Trigger", "Throw", "Transfer", "HealthCheck", "MultiInstance", "Repeat"] {
        definitions[name]["unevaluatedProperties"] = false.into();
    }
    format!("{schema:#}\n")
}

fn described(mut schema: Plain, description: &str) -> Plain {
    schema["description"] = description.into();
    schema
}

/// A list of names may be one name, and a list of mappings or headers may be an object.
fn allow_short_lists(schema: &mut Schema) {
    let Some(item) = schema.get("items").cloned() else { return };
    let short = match referenced_name(&item) {
        Some(pair @ ("Mapping" | "Header")) => {
            let value = if pair == "Header" { "#/$defs/Template" } else { "#/$defs/Script" };
            schema.insert("additionalProperties".into(), json!({"$ref": value}));
            "object"
        }
        Some("Template") => "string",
        _ if item["type"] == "string" => "string",
        _ => return,
    };
    schema.insert("type".into(), json!(["array", short]));
}
