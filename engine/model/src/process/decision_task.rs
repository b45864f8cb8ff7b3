//! The step that makes a decision.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stepwell_scripting::{Name, Template};

use super::{Binding, is_default};

/// Makes a deployed DMN decision from the variables in sight, and goes straight on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionTask {
    /// The decision's id.
    pub decision: Template,
    #[serde(default, skip_serializing_if = "is_default")]
    pub binding: Binding,
    #[schemars(with = "Option<String>")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub result_variable: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: DecisionResult,
    /// Raises an incident if no rule matches.
    #[serde(default, skip_serializing_if = "is_default")]
    pub must_match: bool,
}

/// What becomes of a decision's results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DecisionResult {
    /// `resultVariable` gets the decision's value. With no such variable, each output becomes one, and a list of results
    /// is named after the decision.
    #[default]
    Value,
    /// The one output of the one rule, or null.
    SingleEntry,
    /// The outputs of the one rule, as a map, or null.
    SingleResult,
    /// The one output of each rule, as a list.
    CollectEntries,
    /// The outputs of each rule, as a list of maps.
    ResultList,
}

impl DecisionResult {
    /// As `mapDecisionResult` spells them.
    pub(crate) const NAMES: [(Self, &str); 5] = [
        (Self::Value, "value"),
        (Self::SingleEntry, "singleEntry"),
        (Self::SingleResult, "singleResult"),
        (Self::CollectEntries, "collectEntries"),
        (Self::ResultList, "resultList"),
    ];
}

/// What a decision step's output mappings and listeners call its results, as a list of maps.
pub const DECISION_RESULT_NAME: &str = "decisionResult";
