//! A form as the server sees it: a list of the items that hold a value. Groups are dissolved into their items.

use stepwell_scripting::feel::{Evaluator, Expression, TooCostly};
use stepwell_scripting::{Decimal, Value, parse_number};

use super::field::Field;
use super::path::Path;

#[derive(Debug)]
pub(super) struct Item {
    /// From the row that it is in, or else from the variables.
    pub path: Path,
    /// Its own condition, and those of its groups.
    pub hidden_if: Vec<Expression>,
    /// This step hides it, and the viewer never hears of it.
    pub is_concealed: bool,
    pub is_disabled: bool,
    pub read_only: Setting<bool>,
    pub role: Role,
}

#[derive(Debug)]
pub(super) enum Role {
    Input(Box<Field>),
    Computed(Expression),
    List(List),
}

/// A dynamic list.
#[derive(Debug)]
pub(super) struct List {
    pub items: Vec<Item>,
    pub can_add_and_remove: bool,
    pub is_required: bool,
    /// How many the viewer shows when there is no list yet.
    pub first_rows: usize,
}

/// A property that may be given as an expression.
#[derive(Debug)]
pub(super) enum Setting<T> {
    Fixed(T),
    Computed(Expression),
}

impl Item {
    /// Whether some submission could change it.
    pub fn is_writable(&self) -> bool {
        match &self.role {
            Role::Computed(_) => true,
            Role::List(list) => self.is_editable() || list.items.iter().any(Item::is_writable),
            Role::Input(field) => self.is_editable() || field.fill.as_ref().is_some_and(|fill| fill.picker.is_open),
        }
    }

    pub fn is_editable(&self) -> bool {
        !self.is_concealed && !self.is_disabled && !matches!(self.read_only, Setting::Fixed(true))
    }

    pub fn is_hidden(&self, feel: &mut Evaluator) -> Result<bool, TooCostly> {
        self.hidden_if.iter().try_fold(false, |hidden, condition| Ok(hidden || feel.holds(condition)?))
    }

    pub fn is_locked(&self, feel: &mut Evaluator) -> Result<bool, TooCostly> {
        match &self.read_only {
            Setting::Computed(condition) if self.is_editable() => feel.holds(condition),
            _ => Ok(!self.is_editable()),
        }
    }
}

impl Setting<Value> {
    pub fn value(&self, feel: &mut Evaluator) -> Result<Value, TooCostly> {
        match self {
            Setting::Fixed(value) => Ok(value.clone()),
            Setting::Computed(expression) => feel.evaluate(expression),
        }
    }
}

/// A least or greatest value or length.
pub(super) type Limit = Setting<Option<Decimal>>;

impl Limit {
    /// Null is no limit.
    pub fn limit(&self, feel: &mut Evaluator) -> Result<Option<Decimal>, String> {
        match self {
            Setting::Fixed(limit) => Ok(*limit),
            Setting::Computed(expression) => match feel.evaluate(expression).map_err(|error| error.to_string())? {
                Value::Null => Ok(None),
                Value::Number(limit) => Ok(Some(limit)),
                other => parse_number(other.as_text().unwrap_or_default())
                    .map(Some)
                    .map_err(|_| format!("cannot be checked: its limit is {}, not a number", other.describe())),
            },
        }
    }
}
