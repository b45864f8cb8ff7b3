//! Tables within a step: what has been loaded of them, and what the step wants written.

mod clerk;
mod scripting;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use clerk::{Clerk, MAX_ROWS_PER_LOOK_UP, Refusal};
use stepwell_model::tables::{Index, Row, RowKey, Table};
use stepwell_scripting::Name;

/// A table as it was when it was read.
#[derive(Clone, Debug)]
pub struct StoredTable {
    pub table: Table,
    pub id: i64,
    /// Of its definition.
    pub version: i32,
    /// Raised with each new definition, and whenever rows come or go.
    pub revision: i64,
    pub row_count: i64,
}

/// A row as it was when it was read. One that was deleted keeps its revision, and one that never was has 0.
#[derive(Clone, Debug, Default)]
pub struct StoredRow {
    pub revision: i64,
    pub row: Option<Row>,
}

/// It may be stored only while the row is still as `before`.
#[derive(Clone, Debug)]
pub struct RowWrite {
    pub table: Arc<StoredTable>,
    pub before: StoredRow,
    pub after: Option<Row>,
}

/// By the keys of the table and the row.
pub type Written = BTreeMap<(Name, RowKey), RowWrite>;

/// What a [`Shelf`] lacks of a table.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableNeed {
    pub table: Name,
    pub part: TablePart,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TablePart {
    Definition,
    Row(RowKey),
    Rows(Index),
}

/// What has been loaded for one command. Each row is here once, so all that a step reads of it has one revision.
#[derive(Clone, Debug, Default)]
pub struct Shelf(BTreeMap<Name, Option<Loaded>>);

#[derive(Clone, Debug)]
struct Loaded {
    table: Arc<StoredTable>,
    rows: BTreeMap<RowKey, StoredRow>,
    found: BTreeMap<Index, BTreeSet<RowKey>>,
    /// Whether there are no other rows.
    is_whole: bool,
}

impl Shelf {
    /// Forgets any rows of it. `None` says that there is no such table.
    pub fn add_table(&mut self, key: Name, table: Option<Arc<StoredTable>>) {
        let loaded =
            table.map(|table| Loaded { table, rows: BTreeMap::new(), found: BTreeMap::new(), is_whole: false });
        self.0.insert(key, loaded);
    }

    /// A table that has these rows and no others, and is stored nowhere.
    pub fn stock(&mut self, table: Table, rows: Vec<Row>) {
        let stored = |row: Row| (table.key_of(&row), StoredRow { revision: 1, row: Some(row) });
        let rows: BTreeMap<_, _> = rows.into_iter().map(stored).collect();
        let table = Arc::new(StoredTable { table, id: 0, version: 0, revision: 0, row_count: rows.len() as i64 });
        self.0.insert(table.table.key.clone(), Some(Loaded { table, rows, found: BTreeMap::new(), is_whole: true }));
    }

    /// Meets a need with the rows that were found for it.
    pub fn add_rows(&mut self, TableNeed { table, part }: &TableNeed, rows: Vec<(RowKey, StoredRow)>) {
        let Some(Some(loaded)) = self.0.get_mut(table) else { return };
        let keys = rows.iter().map(|(key, _)| key.clone()).collect();
        rows.into_iter().for_each(|(key, row)| _ = loaded.rows.entry(key).or_insert(row));
        match part {
            TablePart::Definition => {}
            TablePart::Row(key) => _ = loaded.rows.entry(key.clone()).or_default(),
            TablePart::Rows(index) => _ = loaded.found.insert(index.clone(), keys),
        }
    }

    pub fn table(&self, key: &Name) -> Result<Option<&Arc<StoredTable>>, TableNeed> {
        let known = self.0.get(key).ok_or_else(|| TableNeed { table: key.clone(), part: TablePart::Definition })?;
        Ok(known.as_ref().map(|loaded| &loaded.table))
    }

    fn loaded(&self, table: &Name) -> Option<&Loaded> {
        self.0.get(table)?.as_ref()
    }

    fn row(&self, table: &Name, key: &RowKey) -> Result<StoredRow, TableNeed> {
        let known =
            self.loaded(table).and_then(|it| it.rows.get(key).cloned().or(it.is_whole.then(StoredRow::default)));
        known.ok_or_else(|| TableNeed { table: table.clone(), part: TablePart::Row(key.clone()) })
    }

    /// At least the keys under the index, and whether the list was cut short.
    fn keys(&self, table: &Name, index: &Index) -> Result<(BTreeSet<RowKey>, bool), TableNeed> {
        match self.loaded(table) {
            Some(loaded) if loaded.is_whole => Ok((loaded.rows.keys().cloned().collect(), false)),
            Some(loaded) if let Some(keys) = loaded.found.get(index) => {
                Ok((keys.clone(), keys.len() > MAX_ROWS_PER_LOOK_UP))
            }
            _ => Err(TableNeed { table: table.clone(), part: TablePart::Rows(index.clone()) }),
        }
    }
}
