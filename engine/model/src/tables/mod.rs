//! The definition of a tenant's table, and which rows it accepts.

mod column;
mod indexes;
mod reshaping;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use column::{Column, ColumnType};
pub use indexes::{Index, RowKey, Search};
use serde::{Deserialize, Serialize};
use stepwell_scripting::{Fields, Name, Value};

use crate::forms::FieldError;
use crate::{Resource, suggest};

pub const MAX_TABLE_ROWS: usize = 250_000;
pub(crate) const FILE_ENDING: &str = ".table.json";
const MAX_COLUMNS: usize = 100;
const MAX_KEY_COLUMNS: usize = 3;
const MAX_NAME_BYTES: usize = 100;

/// A row's cells. An empty one is left out.
pub type Row = Arc<Fields>;
/// The error's path is the column at fault, if one is.
pub type Fitted<T> = Result<T, FieldError>;

/// Its serde form is that of a `.table.json` file, and also the stored one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Table {
    #[serde(default)]
    pub key: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The columns that tell its rows apart. The first column, unless given.
    #[serde(default)]
    pub key_columns: Vec<Name>,
    pub columns: Vec<Column>,
    /// Former columns whose values may be thrown away.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped_columns: Vec<Name>,
    /// The roles that may read its rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readers: Vec<Name>,
    /// The roles that may also change them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub editors: Vec<Name>,
    /// The processes whose own designers may use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub processes: Vec<Name>,
}

pub fn misfit(column: &str, message: impl Into<String>) -> FieldError {
    FieldError { path: column.into(), message: message.into() }
}

fn is_name(text: &str, signs: &str) -> bool {
    let is_allowed = |character: char| character.is_alphanumeric() || signs.contains(character);
    text.len() <= MAX_NAME_BYTES && text.starts_with(char::is_alphabetic) && text.chars().all(is_allowed)
}

impl Table {
    pub fn to_file(&self) -> Resource {
        let json = serde_json::to_string_pretty(self).expect("a table has only text keys");
        Resource::new(format!("{}{FILE_ENDING}", self.key), json + "\n")
    }

    /// What keeps it from being deployed.
    pub(crate) fn problems(&self) -> Vec<String> {
        if !(1..=MAX_COLUMNS).contains(&self.columns.len()) {
            return vec![format!("expected 1 to {MAX_COLUMNS} columns, found {}", self.columns.len())];
        }
        let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
        if !is_name(&self.key, "_-") {
            problems.push(format!("its key must be a letter, then letters, digits, _ or -, in {MAX_NAME_BYTES} bytes"));
        }
        for column in &self.columns {
            let problem = if !is_name(&column.name, "_") {
                Some(format!("its name must be a letter, then letters, digits or _, in {MAX_NAME_BYTES} bytes"))
            } else if !seen.insert(column.name.to_lowercase()) {
                Some("another column has the same name".into())
            } else {
                column.problem()
            };
            problems.extend(problem.map(|problem| format!("the column `{:.200}`: {problem}", column.name.as_str())));
        }
        let distinct: BTreeSet<_> = self.key_columns.iter().collect();
        if distinct.len() != self.key_columns.len() || distinct.len() > MAX_KEY_COLUMNS {
            problems.push(format!("`keyColumns` must name 1 to {MAX_KEY_COLUMNS} different columns"));
        }
        let unknown = self.key_columns.iter().take(MAX_KEY_COLUMNS).filter_map(|name| self.column(name).err());
        problems.extend(unknown.map(|error| format!("in `keyColumns`, {error}")));
        problems
    }

    pub fn column(&self, name: &str) -> Fitted<&Column> {
        self.columns.iter().find(|column| column.name == name).ok_or_else(|| {
            let advice = suggest(name, self.columns.iter().map(|column| column.name.as_str()), "remove it");
            misfit(name, format!("is no column of the table `{}`; {advice}", self.key))
        })
    }

    pub fn is_key(&self, column: &Column) -> bool {
        self.key_columns.contains(&column.name)
    }

    /// `old` with `values` laid over it. A new row also gets the columns' defaults.
    pub fn accept(&self, old: Option<&Row>, values: &Fields) -> Fitted<Row> {
        values.keys().try_for_each(|name| self.column(name).map(drop))?;
        let mut row = Fields::new();
        for column in &self.columns {
            let given = values.get(&column.name).or_else(|| old?.get(&column.name)).unwrap_or(&Value::Null);
            let value = column.accept(given, self.is_key(column), old.is_none());
            let value = value.map_err(|message| misfit(&column.name, message))?;
            row.extend((value != Value::Null).then(|| (column.name.clone(), value)));
        }
        Ok(Arc::new(row))
    }

    /// Values as their columns would hold them, to compare rows with.
    pub fn typed(&self, values: &Fields) -> Fitted<Fields> {
        let mut typed = Fields::new();
        for (name, value) in values {
            typed.insert(name.clone(), self.column(name)?.kind.convert(value).map_err(|why| misfit(name, why))?);
        }
        Ok(typed)
    }

    /// With null for each empty cell.
    pub fn whole(&self, row: &Fields) -> Fields {
        let cell = |column: &Column| (column.name.clone(), row.get(&column.name).cloned().unwrap_or_default());
        self.columns.iter().map(cell).collect()
    }

    /// The values of the key's columns.
    pub fn key_values(&self, row: &Fields) -> Vec<Value> {
        self.key_columns.iter().map(|name| row.get(name).cloned().unwrap_or_default()).collect()
    }

    /// How messages name a row.
    pub fn describe(&self, row: &Fields) -> String {
        self.key_values(row).iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
    }
}
