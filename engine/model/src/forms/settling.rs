//! The data on which a form's expressions are evaluated: what the viewer holds once the user has typed the submission.
//!
//! It starts from what the viewer first showed, and takes in a value only while its field is open. So input for a
//! hidden or locked field can sway nothing, not even the condition that hides or locks it.

use std::sync::Arc;

use stepwell_scripting::feel::{Evaluator, TooCostly};
use stepwell_scripting::{Fields, Value};

use super::Desk;
use super::field::{Field, Kind};
use super::item::{Item, Role};
use super::rows::Row;
use super::sight::as_sent;

pub(super) const MAX_COMPUTED_CHAIN: usize = 30;
/// Each round carries a change one step further: through a computed field, or a condition.
const MAX_ROUNDS: usize = 60;

/// The evaluator starts with what is stored, and ends with the settled data.
pub(super) fn settle(items: &[Item], form: &Row, feel: &mut Evaluator, desk: &mut dyn Desk) -> Result<(), String> {
    let stored = feel.data().clone();
    for round in 0..MAX_ROUNDS {
        let mut pass = Pass { feel: &mut *feel, desk: &mut *desk, is_first: round == 0 };
        let data = pass.row(items, form, Fields::clone(&stored), true).map_err(|error| error.to_string())?;
        if round > 0 && data == **feel.data() {
            return Ok(());
        }
        feel.set_data(data);
    }
    Err("the form's conditions never settle on these values: a field hides or locks itself, or two hide each other"
        .into())
}

/// What the user filled in. The viewer forgets a file picker's value, so there null is no news.
pub(super) fn input<'a>(item: &Item, field: &Field, row: &'a Row) -> Option<&'a Value> {
    item.path.get(&row.sent).filter(|value| !(matches!(field.kind, Kind::Files(_)) && **value == Value::Null))
}

/// The rows of a list as the last round left them, for `this` to mean.
pub(super) fn settled_rows(item: &Item, feel: &Evaluator) -> Arc<Vec<Value>> {
    match feel.row() {
        Value::Map(row) => match item.path.get(&row) {
            Some(Value::List(rows)) => rows.clone(),
            _ => Arc::default(),
        },
        _ => Arc::default(),
    }
}

struct Pass<'a> {
    feel: &'a mut Evaluator,
    desk: &'a mut dyn Desk,
    /// Nothing has been typed or computed yet.
    is_first: bool,
}

impl Pass<'_> {
    fn row(&mut self, items: &[Item], row: &Row, mut data: Fields, is_form: bool) -> Result<Fields, TooCostly> {
        self.feel.spend(items.len())?;
        let (mut hidden, mut locked, mut open) = (Vec::new(), Vec::new(), Vec::new());
        for (position, item) in items.iter().enumerate() {
            if !self.is_first && item.is_hidden(self.feel)? {
                hidden.push(item);
                continue;
            }
            let is_open = !self.is_first && !item.is_locked(self.feel)?;
            let value = match &item.role {
                Role::Computed(expression) if !self.is_first => Some(as_sent(&self.feel.compute(expression)?)),
                Role::Input(field) if field.fill.is_some() && !self.is_first => self.filled(item, field, row),
                Role::Input(field) if is_open => input(item, field, row).map(|sent| typed(field, sent)),
                Role::List(list) => Some(self.list(item, &list.items, &row.lists[&position].rows)?),
                _ => None,
            };
            match value {
                Some(value) => open.push((item, value)),
                None => locked.push((item, first_value(item, row, self.feel)?)),
            }
        }
        hidden.iter().for_each(|item| item.path.remove(&mut data));
        locked.into_iter().chain(open).for_each(|(item, value)| item.path.set(&mut data, value));
        // A variable that is hidden altogether falls back to what the viewer began with.
        hidden.retain(|item| is_form && !data.contains_key(item.path.variable()));
        for item in hidden {
            item.path.set(&mut data, first_value(item, row, self.feel)?);
        }
        Ok(data)
    }

    /// Goes by what the last round left in the field's picker.
    fn filled(&mut self, item: &Item, field: &Field, row: &Row) -> Option<Value> {
        let (fill, Value::Map(data)) = (field.fill.as_ref()?, self.feel.row()) else { return None };
        let chosen = fill.from.get(&data).filter(|_| fill.picker.is_open)?;
        fill.value(item, field, chosen, &row.held, &mut *self.desk).map(|value| typed(field, &value))
    }

    fn list(&mut self, item: &Item, items: &[Item], rows: &[Row]) -> Result<Value, TooCostly> {
        let (before, mut after) = (settled_rows(item, self.feel), Vec::new());
        for (position, row) in rows.iter().enumerate() {
            enter_row(items, row, &before, position, self.feel)?;
            after.push(self.row(items, row, Fields::clone(&row.seen), false)?.into());
            self.feel.leave_row();
        }
        Ok(after.into())
    }
}

/// Through `this` the viewer also sees a row's hidden fields, as they first were.
pub(super) fn enter_row(
    items: &[Item],
    row: &Row,
    settled: &[Value],
    position: usize,
    feel: &mut Evaluator,
) -> Result<(), TooCostly> {
    let mut this = if let Some(Value::Map(this)) = settled.get(position) { this.clone() } else { Arc::default() };
    for item in items {
        if item.path.get(&this).is_none() {
            item.path.set(Arc::make_mut(&mut this), first_value(item, row, feel)?);
        }
    }
    feel.enter_row(Value::Map(this), position);
    Ok(())
}

fn first_value(item: &Item, row: &Row, feel: &mut Evaluator) -> Result<Value, TooCostly> {
    let seen = item.path.get(&row.seen);
    let Role::Input(field) = &item.role else { return Ok(seen.cloned().unwrap_or_default()) };
    Ok(match (seen, &field.default) {
        (Some(seen), _) => typed(field, seen),
        (None, Some(default)) => typed(field, &as_sent(&default.value(feel)?)),
        (None, None) => field.empty(),
    })
}

/// Blank is spelled one way, whichever way it was sent, and a number as its field would hold it.
fn typed(field: &Field, value: &Value) -> Value {
    match (&field.kind, value) {
        _ if field.is_blank(value) => field.empty(),
        (Kind::Number(rules), Value::Number(number)) if rules.sent_as_text => number.to_string().into(),
        (_, Value::Date(_) | Value::Instant(_)) => as_sent(value),
        _ => value.clone(),
    }
}
