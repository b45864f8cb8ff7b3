//! What scripts ask of tables, and what the history keeps of that.

use stepwell_model::tables::Row;
use stepwell_scripting::{Fields, Name, TableRequest, Value};

use super::{Clerk, Refusal, RowWrite, Written};
use crate::EventKind;
use crate::step::{Place, Run};

impl Clerk<'_> {
    /// With the number of rows that it looked at.
    pub(crate) fn serve(&mut self, table: &Name, request: TableRequest) -> Result<(Value, usize), Refusal> {
        let stored = self.table(table)?;
        let table = &stored.table;
        let whole = |row: Row| Value::from(table.whole(&row));
        let value = match request {
            TableRequest::Get { key } => self.row(table, &table.read_key(&key)?)?.row.map(whole).unwrap_or_default(),
            TableRequest::Find { filter } => {
                self.find(table, &filter)?.into_iter().map(|(_, row)| whole(row)).collect::<Vec<_>>().into()
            }
            TableRequest::Insert { values } => whole(self.save(&stored, None, &values)?),
            TableRequest::Update { key, values } => whole(self.save(&stored, Some(&table.read_key(&key)?), &values)?),
            TableRequest::Delete { key } => self.delete(&stored, &table.read_key(&key)?)?.into(),
        };
        Ok((value, std::mem::take(&mut self.rows_seen)))
    }
}

impl Run<'_> {
    /// Takes over the writes of a script that has succeeded.
    pub(crate) fn keep_rows(&mut self, place: &Place, written: Written) {
        for (key, write) in written {
            let earlier = self.rows.get(&key).map_or(&write.before.row, |earlier| &earlier.after);
            let change = change(&write, earlier.as_ref());
            self.record(EventKind::RowWritten, place).detail(key.0.clone()).value = Some(change);
            self.rows.insert(key, write);
        }
    }

    /// Whether the node that is finishing has just changed a table.
    pub(crate) fn has_written_rows(&self, place: &Place) -> bool {
        let mut writes = self.history.iter().rev().filter(|event| event.kind == EventKind::RowWritten);
        !self.rows.is_empty()
            && writes.any(|event| event.instance == place.instance && event.element == place.element())
    }
}

/// The row's key, and the cells that differ: no more of the table than the step has touched.
fn change(RowWrite { table, after, .. }: &RowWrite, before: Option<&Row>) -> Value {
    let key = after.as_ref().or(before).map(|row| table.table.key_values(row)).unwrap_or_default();
    let values = after.as_ref().map(|after| {
        let mut cells = table.table.whole(after);
        cells.retain(|name, _| after.get(name) != before.and_then(|before| before.get(name)));
        Value::from(cells)
    });
    Fields::from([("key".into(), key.into()), ("values".into(), values.unwrap_or_default())]).into()
}
