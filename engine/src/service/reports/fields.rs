//! What a report can ask about a request: its variables, and the facts that every request has.

use stepwell_kernel::{InstanceView, Status};
use stepwell_scripting::{Decimal, Fields, Name, Value};

use crate::{Error, Result};

const MAX_FIELD_NAME_BYTES: usize = 500;
const SECONDS_PER_HOUR: i64 = 3600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fact {
    Number,
    Title,
    Initiator,
    Department,
    Status,
    Outcome,
    StartedAt,
    EndedAt,
    Hours,
    BusinessKey,
}

impl Fact {
    /// With their names and labels.
    pub const ALL: [(Fact, &'static str, &'static str); 10] = [
        (Fact::Number, "$number", "Number"),
        (Fact::Title, "$title", "Title"),
        (Fact::Initiator, "$initiator", "Requester"),
        (Fact::Department, "$department", "Department"),
        (Fact::Status, "$status", "Status"),
        (Fact::Outcome, "$outcome", "Outcome"),
        (Fact::StartedAt, "$startedAt", "Started"),
        (Fact::EndedAt, "$endedAt", "Ended"),
        (Fact::Hours, "$hours", "Hours taken"),
        (Fact::BusinessKey, "$businessKey", "Business key"),
    ];
}

#[derive(Clone)]
pub(super) struct Field {
    pub name: String,
    /// Nothing, for a variable.
    pub fact: Option<Fact>,
    path: Vec<Name>,
}

impl Field {
    /// `at` is its place in the input.
    pub fn named(at: &str, name: &str) -> Result<Field> {
        let name = name.trim();
        let fact = Fact::ALL.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name));
        if let Some(&(fact, name, _)) = fact {
            return Ok(Field { name: name.into(), fact: Some(fact), path: Vec::new() });
        }
        if name.starts_with('$')
            || name.len() > MAX_FIELD_NAME_BYTES
            || name.contains('\0')
            || name.split('.').any(str::is_empty)
        {
            let facts = Fact::ALL.map(|(_, name, _)| name).join(", ");
            let expected =
                format!("expected a form's key such as `order.total`, or one of {facts}; found `{name:.60}`");
            return Err(Error::invalid(at, expected));
        }
        Ok(Field { name: name.into(), fact: None, path: name.split('.').map(Name::from).collect() })
    }

    pub fn variable(&self) -> Option<&Name> {
        self.path.first()
    }

    /// People are given by id, since their names and departments change.
    pub fn of(&self, view: &InstanceView, number: Option<&str>, variables: &Fields) -> Value {
        let Some(fact) = self.fact else {
            return variables.get(&self.path[0]).map(|value| part(value, &self.path[1..])).unwrap_or_default();
        };
        let ending = view.ending.as_ref();
        let value = match fact {
            Fact::Number => number.map(|number| Value::Text(number.into())),
            Fact::Title => view.title.clone().map(Value::Text),
            Fact::Initiator | Fact::Department => view.initiator.map(|user| Value::Number(user.0.into())),
            Fact::Status => Some(Value::Text(status_name(view.status).into())),
            Fact::Outcome => ending.and_then(|ending| ending.outcome.clone()).map(Value::Text),
            Fact::StartedAt => Some(Value::Instant(view.started_at)),
            Fact::EndedAt => ending.map(|ending| Value::Instant(ending.at)),
            Fact::Hours => ending.map(|ending| {
                let seconds = Decimal::from(ending.at.as_second() - view.started_at.as_second());
                Value::Number((seconds / Decimal::from(SECONDS_PER_HOUR)).round_dp(2).normalize())
            }),
            Fact::BusinessKey => view.business_key.clone().map(Value::Text),
        };
        value.unwrap_or_default()
    }
}

/// A path passes through a list, to the same part of each item. Values nest only so deep.
fn part(value: &Value, path: &[Name]) -> Value {
    match (value, path) {
        (_, []) => value.clone(),
        (Value::Map(fields), [name, rest @ ..]) => fields.get(name).map(|inner| part(inner, rest)).unwrap_or_default(),
        (Value::List(items), _) => {
            items.iter().map(|item| part(item, path)).filter(|found| *found != Value::Null).collect::<Vec<_>>().into()
        }
        _ => Value::Null,
    }
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Running => "RUNNING",
        Status::Suspended => "SUSPENDED",
        Status::Completed => "COMPLETED",
        Status::Terminated => "TERMINATED",
        Status::Cancelled => "CANCELLED",
    }
}

pub(super) fn require_status(at: &str, value: &Value) -> Result<()> {
    use Status::*;
    let names = [Running, Suspended, Completed, Terminated, Cancelled].map(status_name);
    let is_named = |text: &str| names.iter().any(|name| name.eq_ignore_ascii_case(text.trim()));
    if is_blank(value) || value.as_text().is_some_and(is_named) {
        return Ok(());
    }
    Err(Error::invalid(at, format!("expected one of {}; found {}", names.join(", "), value.describe())))
}

pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Text(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        _ => false,
    }
}

/// As one cell shows it: a list as its items, and a file by its name.
pub(super) fn as_cell(value: Value) -> Value {
    let item = |item: &Value| match item {
        Value::Map(file) if file.contains_key("size") && file.contains_key("name") => file["name"].to_string(),
        other => other.to_string(),
    };
    match &value {
        _ if is_blank(&value) => Value::Null,
        Value::List(items) => Value::Text(items.iter().map(item).collect::<Vec<_>>().join(", ").into()),
        Value::Map(_) => Value::Text(item(&value).into()),
        _ => value,
    }
}
