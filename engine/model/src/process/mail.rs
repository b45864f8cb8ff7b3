//! The settings of a mail step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stepwell_scripting::Template;

use super::is_default;

/// Sends a mail, and goes on without waiting for it to leave.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MailTask {
    /// Each gives an address, a username or a person, several separated by commas, or a list of them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Vec<Template>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cc: Vec<Template>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bcc: Vec<Template>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reply_to: Option<Template>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<Template>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<Template>,
    /// The value of each `${…}` is escaped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub html: Option<Template>,
}

impl MailTask {
    pub fn recipients(&self) -> impl Iterator<Item = &Template> {
        self.to.iter().chain(&self.cc).chain(&self.bcc)
    }
}
