//! A field whose options are the rows of a table, and the fields that it fills from the chosen row.

use std::sync::Arc;

use stepwell_scripting::{Fields, Name, Value};

use super::Desk;
use super::field::{Field, Kind, identity};
use super::item::{Item, Role};
use super::path::Path;
use crate::tables::{Fitted, Table, misfit};

/// All that a field may show of its table.
#[derive(Clone, Debug)]
pub struct Picker {
    pub table: Name,
    pub(super) value_column: Option<Name>,
    pub(super) label_columns: Vec<Name>,
    /// Only the rows with these values are options.
    pub filter: Fields,
    /// The fields that it fills and the step shows, each with its column.
    pub shown_fills: Vec<(String, Name)>,
    /// Also those that the step hides.
    pub(super) fills: Vec<(Path, Name)>,
    /// Whether anybody can choose in this step.
    pub is_open: bool,
}

/// Where a filled field gets its value.
#[derive(Debug)]
pub(super) struct Fill {
    pub from: Path,
    pub picker: Arc<Picker>,
    pub column: Name,
}

/// How a picker reads a table that has all the columns which it names.
pub struct Fit<'a> {
    /// The column whose value the field stores.
    pub value: &'a Name,
    /// What an option is called by, and searched in.
    pub labels: &'a [Name],
    /// With the columns' types.
    pub filter: Fields,
}

impl Picker {
    pub fn fit<'a>(&'a self, table: &'a Table) -> Fitted<Fit<'a>> {
        let value = self.value_column.as_ref().unwrap_or(&table.key_columns[0]);
        if table.key_columns != std::slice::from_ref(value) && !table.column(value)?.unique {
            return Err(misfit(value, "does not tell the rows apart; name a unique column in \"valueColumn\""));
        }
        let labels = if self.label_columns.is_empty() { std::slice::from_ref(value) } else { &self.label_columns[..] };
        let mut named = labels.iter().chain(self.fills.iter().map(|(_, column)| column));
        named.try_for_each(|name| table.column(name).map(drop))?;
        Ok(Fit { value, labels, filter: table.typed(&self.filter)? })
    }
}

impl Fill {
    /// What the field gets when its picker has `chosen`. Nothing, if it keeps what it `held`: a row that was chosen
    /// earlier may since have changed, and the request is about what its people saw.
    pub fn value(
        &self,
        item: &Item,
        field: &Field,
        chosen: &Value,
        held: &Fields,
        desk: &mut dyn Desk,
    ) -> Option<Value> {
        if item.path.get(held).is_some() && self.from.get(held).map(identity) == Some(identity(chosen)) {
            return None;
        }
        let row = if *chosen == Value::Null { None } else { desk.option(&self.picker, chosen) };
        Some(match (row.and_then(|(_, row)| row.get(&self.column).cloned()), &field.kind) {
            (None, _) => field.empty(),
            (Some(cell), Kind::Text(_)) => cell.to_string().into(),
            (Some(cell), _) => cell,
        })
    }
}

/// Each with its whole path, in which lists have no row numbers. Lists nest no deeper than a path is long.
pub(super) fn among<'a>(items: &'a [Item], at: &str, found: &mut Vec<(String, &'a Picker)>) {
    for item in items {
        match &item.role {
            Role::List(list) => among(&list.items, &format!("{at}{}.", item.path), found),
            Role::Input(field) => {
                if let Kind::Row(picker) | Kind::Rows(picker) = &field.kind {
                    found.push((format!("{at}{}", item.path), &**picker));
                }
            }
            Role::Computed(_) => {}
        }
    }
}
