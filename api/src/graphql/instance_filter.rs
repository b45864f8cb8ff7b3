//! How a client says which instances it means.

use async_graphql::{Enum, InputObject};
use stepwell_engine::{Error, Result, store};
use stepwell_scripting::Value;

use super::instances::InstanceStatus;
use super::scalars::{DateTime, Json};

/// How a variable is compared with a value. Letter case makes no difference, and text is read as the variable's type.
#[derive(Enum, Clone, Copy, PartialEq, Eq, Default)]
#[graphql(name = "VariableComparison", remote = "store::Comparison")]
enum Comparison {
    /// It has this value.
    #[default]
    Equals,
    /// It is text that has the value in it, or a list that has it as an item.
    Contains,
    /// It is no less, or no earlier.
    AtLeast,
    /// It is no more, or no later.
    AtMost,
}

/// A test of one of an instance's own variables. One that the caller may not read counts as not set.
#[derive(InputObject)]
struct VariableCondition {
    /// The variable's name, or a path into it such as `order.total`.
    name: String,
    /// What it is compared with.
    value: Option<Json>,
    /// How it is compared.
    #[graphql(default)]
    comparison: Comparison,
}

/// Which instances to list. With `search`, `elementId`, `hasIncident` or `variables`, a page looks at 50,000 instances
/// at most, and so can be short or empty although another follows.
#[derive(InputObject, Default)]
pub(super) struct InstanceFilter {
    /// Only those of the process with this key.
    process: Option<String>,
    /// Only those on this version of `process`.
    version: Option<i32>,
    /// Only those with exactly this business key.
    business_key: Option<String>,
    /// Only the request with this number, in any letter case.
    number: Option<String>,
    /// Only those with this status.
    status: Option<InstanceStatus>,
    /// Leave out those that another instance called.
    only_roots: Option<bool>,
    /// Only the requests that the caller started.
    mine: Option<bool>,
    /// Only the requests of which the caller was sent a copy.
    copied: Option<bool>,
    /// Only those whose root started at or after this time.
    started_since: Option<DateTime>,
    /// Only those whose root started before this time.
    started_before: Option<DateTime>,
    /// Only those with each of these words in their title, number or business key.
    search: Option<String>,
    /// Only those that wait at the element with this id.
    element_id: Option<String>,
    /// Only those with an open incident, their own or a called instance's; or only those with none.
    has_incident: Option<bool>,
    /// Only those that pass all these tests: at most 20.
    variables: Option<Vec<VariableCondition>>,
}

impl TryFrom<InstanceFilter> for store::InstanceFilter {
    type Error = Error;

    fn try_from(filter: InstanceFilter) -> Result<Self> {
        let condition = |(index, VariableCondition { name, value, comparison })| {
            let value = value.map(|json| Value::from_json(&json.0)).transpose();
            let value =
                value.map_err(|why| Error::invalid(format!("filter.variables.{index}.value"), why.to_string()))?;
            let path = name.trim().split('.').map(Into::into).collect();
            Ok(store::VariableCondition { path, comparison: comparison.into(), value: value.unwrap_or_default() })
        };
        Ok(Self {
            process: filter.process,
            version: filter.version,
            business_key: filter.business_key,
            number: filter.number,
            status: filter.status.map(Into::into),
            only_roots: filter.only_roots == Some(true),
            mine: filter.mine == Some(true),
            copied: filter.copied == Some(true),
            started_since: filter.started_since.map(|time| time.0),
            started_before: filter.started_before.map(|time| time.0),
            search: filter.search,
            element: filter.element_id,
            has_incident: filter.has_incident,
            variables: filter.variables.into_iter().flatten().enumerate().map(condition).collect::<Result<_>>()?,
        })
    }
}
