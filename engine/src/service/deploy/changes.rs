//! What a deployment changes, thing by thing.

use stepwell_model::Comparison;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Process,
    Form,
    Decision,
    Rule,
    Table,
    Scenarios,
    Role,
    MailTemplate,
}

pub struct Change {
    pub subject: Subject,
    /// Its key, id or name.
    pub name: String,
    pub is_new: bool,
    /// The version that it gets, if its kind has any.
    pub version: Option<i32>,
    /// How a process differs from its latest version.
    pub comparison: Option<Comparison>,
    /// What a role gains and loses, such as `+ view leave`.
    pub details: Vec<String>,
}

impl Change {
    pub(in crate::service) fn new(subject: Subject, name: &str, is_new: bool) -> Self {
        Change { subject, name: name.into(), is_new, version: None, comparison: None, details: Vec::new() }
    }

    pub(super) fn versioned(subject: Subject, name: &str, version: i32) -> Self {
        Change { version: Some(version), ..Change::new(subject, name, version == 1) }
    }
}
