//! A process as plain data. Its serde form is the nodes-and-flows JSON format, and also the stored one.

mod activity;
mod approval;
mod decision_task;
mod event;
mod http;
mod mail;
mod node;
mod normalize;
mod personal;
mod scripts;

use std::collections::BTreeMap;

pub use activity::*;
pub use approval::*;
pub use decision_task::*;
pub use event::*;
pub use http::*;
pub use mail::*;
pub use node::*;
pub use personal::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use stepwell_scripting::{Name, Script, SharedRules, Source, Template};

use crate::forms::Form;

/// A process: nodes joined by flows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Process {
    /// What the process is started and called by.
    #[schemars(with = "String")]
    pub key: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub documentation: Option<String>,
    /// Every node, at any depth. A node inside a subprocess names it as its `parent`.
    pub nodes: Vec<Node>,
    /// Every flow, in the order in which a gateway tries them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flows: Vec<Flow>,
    /// Variables that every instance starts with, unless the start gives them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variables: Vec<Mapping>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub listeners: Vec<Listener>,
    /// The forms that tasks and start events name, by id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forms: BTreeMap<String, Form>,
    /// The shared rules that its scripts call, by name, each as Rhai code.
    #[schemars(with = "BTreeMap<String, String>")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: SharedRules,
    /// Who may start the process. With no users and no roles, anyone may.
    #[serde(default, skip_serializing_if = "is_default")]
    pub starter_users: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub starter_groups: Vec<String>,
    /// What each request is called in lists, from the variables that it starts with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<Template>,
    /// How requests are numbered: in `EXP-{year}-{0000}` the zeros stand for a counter of at least that many digits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub number: Option<String>,
    /// The withdrawals that this process does not allow.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forbid: Vec<Withdrawal>,
    /// How many flows an instance may take in its whole life.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_transitions: Option<u64>,
    /// How long the model proposes to keep ended instances, as an ISO 8601 duration.
    #[serde(default, skip_serializing_if = "is_default")]
    pub history_time_to_live: Option<String>,
    /// The variables that go when a person is erased: `iban` is the initiator's, `phone:actor` is theirs who entered it,
    /// and `salary:employee` belongs to the user whom the variable `employee` names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub personal: Vec<String>,
    /// The modeller's name for this version, by which Camunda's workers can choose their jobs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub version_tag: Option<String>,
    #[serde(skip)]
    pub line: Line,
}

/// A sequence flow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Flow {
    #[schemars(with = "String")]
    pub id: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[schemars(with = "String")]
    pub from: Name,
    #[schemars(with = "String")]
    pub to: Name,
    /// Out of a user task, a bare word names an outcome. To test one variable there, write `{"code": "approved"}`.
    #[serde(default, skip_serializing_if = "is_default", serialize_with = "never_as_outcome")]
    pub condition: Option<Script>,
    /// Taken when no other flow out of the same node is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: bool,
    /// Out of a user task: taken only on this outcome. An outcome whose flows all have a false condition is refused.
    #[schemars(with = "Option<String>")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcome: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub listeners: Vec<Listener>,
    #[serde(skip)]
    pub line: Line,
}

/// Gives a variable the value of a script.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mapping {
    #[schemars(with = "String")]
    pub name: Name,
    pub value: Script,
}

/// A script that runs when something happens to its element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Listener {
    pub on: Moment,
    /// With `complete`: runs only on this outcome.
    #[schemars(with = "Option<String>")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcome: Option<Name>,
    pub script: Script,
}

/// When a listener runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Moment {
    /// A node or the process has been entered.
    Start,
    /// A node or the process is ending, whether it finished or was interrupted.
    End,
    /// A flow is taken.
    Take,
    /// A user task is about to be offered.
    Create,
    /// A user task got or lost an assignee.
    Assign,
    /// A user task was completed.
    Complete,
    /// A user task is being closed without having been completed.
    Cancel,
}

/// Where an element stands in its source file. Moving an element does not change the model, so all lines are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line(pub Option<u32>);

impl PartialEq for Line {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Whether a condition in a JSON model reads as the name of an outcome.
pub(crate) fn is_bare_word(text: &str) -> bool {
    let is_word = text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_word && !matches!(text, "true" | "false")
}

/// Writes a condition that is one variable as `{"code": …}`, which a template does with all code.
fn never_as_outcome<S: Serializer>(condition: &Option<Script>, out: S) -> Result<S::Ok, S::Error> {
    match condition {
        Some(script) if matches!(script.source(), Source::Code(code) if is_bare_word(code.trim())) => {
            Template(script.clone()).serialize(out)
        }
        _ => condition.serialize(out),
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn yes() -> bool {
    true
}
