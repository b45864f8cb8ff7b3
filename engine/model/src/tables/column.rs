//! One column, and the values that it accepts.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value as Json};
use stepwell_scripting::time::Moment;
use stepwell_scripting::{Decimal, Name, Value, parse_number};

const MAX_TEXT_CHARS: usize = 2_000;
/// Keys and unique values end up in database indexes.
const MAX_IDENTIFYING_BYTES: usize = 255;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Column {
    pub name: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, rename = "type")]
    pub kind: ColumnType,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unique: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<Number>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<Number>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Json>,
    /// The former column whose values it takes over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<Name>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ColumnType {
    #[default]
    Text,
    Number,
    Boolean,
    Date,
    DateTime,
}

impl ColumnType {
    /// The value as this type, if nothing is lost or guessed. Blank text is null.
    pub fn convert(self, value: &Value) -> Result<Value, String> {
        let (text, moment) = (value.as_text().map(str::trim), || Moment::of(value, &TimeZone::UTC));
        let (converted, expected): (Option<Value>, _) = match (self, value) {
            _ if *value == Value::Null || text == Some("") => return Ok(Value::Null),
            (Self::Number, Value::Number(_)) | (Self::Boolean, Value::Bool(_)) => return Ok(value.clone()),
            (Self::Text, Value::List(_) | Value::Map(_)) => (None, "text"),
            (Self::Text, _) => return Ok(value.to_string().trim().into()),
            (Self::Number, _) => (text.and_then(|text| parse_number(text).ok()).map(Value::Number), "a number"),
            (Self::Boolean, _) => {
                (text.and_then(|text| text.to_lowercase().parse().ok()).map(Value::Bool), "true or false")
            }
            (Self::Date, _) => {
                (moment().filter(|it| !it.has_time).map(|it| it.local.date().into()), "a date such as 2030-01-31")
            }
            (Self::DateTime, _) => (
                moment().filter(|it| it.has_time && it.has_zone).map(|it| it.instant.into()),
                "a date and time with an offset, such as 2030-01-31T09:00+01:00",
            ),
        };
        converted.ok_or_else(|| format!("expected {expected}, found {}", value.describe()))
    }
}

fn limit(number: &Option<Number>) -> Option<Decimal> {
    parse_number(number.as_ref()?.as_str()).ok()
}

impl Column {
    /// What people see above it.
    pub fn heading(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    pub(super) fn problem(&self) -> Option<String> {
        let limits = [&self.min, &self.max];
        if limits.iter().any(|it| it.is_some() && (self.kind != ColumnType::Number || limit(it).is_none())) {
            return Some("`min` and `max` are for number columns, and take at most 28 digits".into());
        }
        if limit(&self.min).zip(limit(&self.max)).is_some_and(|(min, max)| min > max) {
            return Some("`min` is above `max`".into());
        }
        self.default.as_ref()?;
        self.accept(&Value::Null, false, true).err().map(|why| format!("its default: {why}"))
    }

    pub(super) fn accept(&self, value: &Value, is_key: bool, takes_default: bool) -> Result<Value, String> {
        let mut value = self.kind.convert(value)?;
        if let (Value::Null, Some(default), true) = (&value, &self.default, takes_default) {
            value = self.kind.convert(&Value::from_json(default).map_err(|error| error.to_string())?)?;
        }
        let problem = match &value {
            Value::Null if self.required || is_key => Some("is required".to_owned()),
            Value::Text(text) => text_problem(text, is_key || self.unique),
            Value::Number(number) => match (limit(&self.min), limit(&self.max)) {
                (Some(min), _) if *number < min => Some(format!("must be at least {min}, and would be {number}")),
                (_, Some(max)) if *number > max => Some(format!("must be at most {max}, and would be {number}")),
                _ => None,
            },
            _ => None,
        };
        problem.map_or(Ok(value), Err)
    }
}

fn text_problem(text: &str, identifies: bool) -> Option<String> {
    let is_barred = |character: &char| character.is_control() && (identifies || !character.is_whitespace());
    if identifies && text.len() > MAX_IDENTIFYING_BYTES {
        Some(format!("may take {MAX_IDENTIFYING_BYTES} bytes, since it tells rows apart, and takes {}", text.len()))
    } else if text.chars().count() > MAX_TEXT_CHARS {
        Some(format!("may have {MAX_TEXT_CHARS} characters, and has {}", text.chars().count()))
    } else {
        text.chars().find(is_barred).map(|barred| format!("remove the control character U+{:04X}", barred as u32))
    }
}
