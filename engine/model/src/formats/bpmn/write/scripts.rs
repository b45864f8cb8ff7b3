//! Writes scripts, and the listeners and mappings that hold them.

use stepwell_scripting::{Script, Source};

use super::tag::Tag;
use crate::formats::bpmn::dialect::{Dialect, starts_with_expression, survives_xml};
use crate::process::{Listener, Mapping, Moment, Node, Transfer};

pub(super) fn expression(tag: &'static str, script: &Script) -> Tag {
    let code = Dialect::Code.encode(script);
    let language = (!starts_with_expression(&code)).then_some("rhai");
    Tag::new(tag).set("xsi:type", "bpmn:tFormalExpression").optional("language", language).text(code)
}

/// The `scriptFormat` of a script, and its text in that format.
pub(super) fn formatted(script: &Script) -> (&'static str, String) {
    match script.source() {
        Source::Text(_) => ("juel", Dialect::Text.encode(script)),
        _ => ("rhai", Dialect::Code.encode(script)),
    }
}

fn inline(script: &Script) -> Tag {
    let (format, text) = formatted(script);
    Tag::new("camunda:script").set("scriptFormat", format).text(text)
}

pub(super) fn listener(listener: &Listener) -> Tag {
    let (tag, event) = match listener.on {
        Moment::Start => ("camunda:executionListener", "start"),
        Moment::End => ("camunda:executionListener", "end"),
        Moment::Take => ("camunda:executionListener", "take"),
        Moment::Create => ("camunda:taskListener", "create"),
        Moment::Assign => ("camunda:taskListener", "assignment"),
        Moment::Complete => ("camunda:taskListener", "complete"),
        Moment::Cancel => ("camunda:taskListener", "delete"),
    };
    let tag = Tag::new(tag).set("event", event).optional("stepwell:outcome", listener.outcome.as_ref());
    tag.children([inline(&listener.script)])
}

pub(super) fn mappings(node: &Node) -> Option<Tag> {
    (!node.inputs.is_empty() || !node.outputs.is_empty()).then(|| {
        Tag::new("camunda:inputOutput")
            .children(node.inputs.iter().map(|input| parameter("camunda:inputParameter", input)))
            .children(node.outputs.iter().map(|output| parameter("camunda:outputParameter", output)))
    })
}

pub(super) fn parameter(tag: &'static str, mapping: &Mapping) -> Tag {
    holding(Tag::new(tag).set("name", &mapping.name), mapping.value.source())
}

pub(super) fn holding(holder: Tag, source: &Source) -> Tag {
    match definition(source) {
        Some(definition) => holder.children([definition]),
        None => holder.text(Dialect::Text.encode(&Script::new(source.clone()))),
    }
}

/// The element for a value that is more than text.
fn definition(source: &Source) -> Option<Tag> {
    let item = |item| definition(item).unwrap_or_else(|| holding(Tag::new("camunda:value"), item));
    let entry = |(key, value)| holding(Tag::new("camunda:entry").set("key", key), value);
    match source {
        Source::Code(_) => Some(inline(&Script::new(source.clone()))),
        Source::List(items) => Some(Tag::new("camunda:list").children(items.iter().map(item))),
        Source::Map(fields) if fields.keys().all(|key| survives_xml(key)) => {
            Some(Tag::new("camunda:map").children(fields.iter().map(entry)))
        }
        Source::Map(_) | Source::Text(_) => None,
    }
}

pub(super) fn transfer(tag: &'static str, transfer: &Transfer) -> Tag {
    match transfer {
        Transfer::All { local } => Tag::new(tag).set("variables", "all").flag("local", *local),
        Transfer::Variable { source, target } => Tag::new(tag).set("source", source).set("target", target),
        Transfer::Value(Mapping { name, value }) => {
            Tag::new(tag).set("sourceExpression", Dialect::Text.encode(value)).set("target", name)
        }
    }
}
