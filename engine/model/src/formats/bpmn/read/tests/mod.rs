//! What BPMN files become.

mod activities;
mod events;
mod files;
mod integrations;

use serde_json::Value as Json;

use crate::formats::fixture::{assert_findings, read_text};

/// A file whose content begins on line 1.
fn file(content: &str) -> String {
    format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:c='http://camunda.org/schema/1.0/bpmn' \
         xmlns:f='http://flowable.org/bpmn' xmlns:a='http://activiti.org/bpmn' xmlns:s='urn:stepwell:bpmn:1' \
         xmlns:z='http://camunda.org/schema/zeebe/1.0' xmlns:tool='urn:tool' xmlns:tns='urn:mine'>{content}</definitions>"
    )
}

/// The process with these `elements`, which may refer to what is `shared`.
#[track_caller]
fn process(shared: &str, elements: &str, expected_findings: &[&str]) -> Json {
    let (process, findings) = read_text(&file(&format!("{shared}<process id='p'>{elements}</process>")));
    assert_findings(&findings, expected_findings);
    process
}

#[track_caller]
fn node(element: &str, expected_findings: &[&str]) -> Json {
    process("", element, expected_findings)["nodes"][0].take()
}

fn extended(tag: &str, attributes: &str, extensions: &str) -> String {
    format!("<{tag} id='n' {attributes}><extensionElements>{extensions}</extensionElements></{tag}>")
}
