//! Carrying a row over to a changed definition, without losing a value unasked.

use stepwell_scripting::{Fields, Name};

use super::{Column, Fitted, Row, Table, misfit};

impl Table {
    /// Whether the rows of the one are, as they stand, rows of the other.
    pub fn has_shape_of(&self, other: &Table) -> bool {
        let shape = |table: &Table| {
            let bare = |column: &Column| Column { label: None, default: None, renamed_from: None, ..column.clone() };
            let mut columns: Vec<_> = table.columns.iter().map(bare).collect();
            columns.sort_by(|one, next| one.name.cmp(&next.name));
            columns
        };
        self.key_columns == other.key_columns && shape(self) == shape(other)
    }

    /// A new column gets its default, and a value whose column has another type is converted.
    pub fn take_over(&self, old: &Table, row: &Fields) -> Fitted<Row> {
        let had = |name: &Name| old.columns.iter().any(|column| column.name == *name);
        let (mut carried, mut taken) = (Fields::new(), Vec::new());
        for column in &self.columns {
            let origin = Some(&column.name).into_iter().chain(&column.renamed_from).find(|&name| had(name));
            let value = origin.and_then(|name| row.get(name)).cloned().unwrap_or_default();
            let is_key = self.is_key(column);
            let value = column.accept(&value, is_key, origin.is_none() || column.required || is_key);
            carried.insert(column.name.clone(), value.map_err(|message| misfit(&column.name, message))?);
            taken.extend(origin);
        }
        if let Some(lost) = row.keys().find(|name| !taken.contains(name) && !self.dropped_columns.contains(name)) {
            let advice = "name it in a column's `renamedFrom` to keep its values, or in `droppedColumns` to lose them";
            return Err(misfit(lost, format!("is no longer a column, and has a value; {advice}")));
        }
        self.accept(Some(&Row::default()), &carried)
    }
}
