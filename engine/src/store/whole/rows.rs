//! Adds and removes rows of any tenant table.

use super::cells::{Cells, Statement, listed, quoted, selected};
use super::{Cell, Kind, Table};
use crate::Result;
use crate::store::{Link, TenantDb};

const MAX_ROWS_PER_REMOVAL: usize = 500;
/// The row that passes this is the last of its removal.
const MAX_BYTES_PER_REMOVAL: i64 = 4 << 20;

impl TenantDb {
    /// Each row has a cell for each of the table's columns. There must be at least one.
    pub(crate) async fn insert_rows(&self, table: &Table, rows: Vec<Vec<Cell>>) -> Result<()> {
        let head = format!("INSERT INTO {} (tenant{}) VALUES ", quoted(&table.name), listed(&table.columns));
        let mut statement = Statement::new(self, head);
        for (position, row) in rows.into_iter().enumerate() {
            statement.push(if position > 0 { "," } else { "" });
            statement.push_row(std::iter::once(Cell::Integer(self.tenant.into())).chain(row));
        }
        self.execute_statement(statement).await.map(drop)
    }

    /// Those of the tables in which the tenant has a row.
    pub(crate) async fn occupied(&self, tables: &[Table]) -> Result<Vec<Table>> {
        let has_row = |table: &Table| {
            let exists = format!("EXISTS (SELECT 1 FROM {} WHERE tenant = {})", quoted(&table.name), self.tenant);
            selected(&exists, Kind::Boolean)
        };
        let fields: Vec<String> = tables.iter().map(has_row).collect();
        let rows = self.load_statement(Statement::new(self, format!("SELECT {}", fields.join(", ")))).await?;
        let answers = tables.iter().zip(rows.into_iter().flat_map(|Cells(cells)| cells));
        Ok(answers.filter(|(_, cell)| matches!(cell, Cell::Boolean(true))).map(|(table, _)| table.clone()).collect())
    }

    /// Removes the next few rows after a key. Gives their number and the last one's key, unless there were none.
    ///
    /// Beginning from the table's start each time would wade through all that PostgreSQL has not vacuumed yet.
    pub(crate) async fn remove_rows(&self, table: &Table, after: Vec<Cell>) -> Result<Option<(usize, Vec<Cell>)>> {
        let key = table.key();
        let sized = table.columns.iter().filter(|column| matches!(column.kind, Kind::Text | Kind::Bytes));
        let size: String =
            sized.map(|column| format!(" + coalesce(octet_length({}), 0)", quoted(&column.name))).collect();
        let mut fields: Vec<_> = key.iter().map(|column| selected(&quoted(&column.name), column.kind)).collect();
        fields.push(selected(&format!("0{size}"), Kind::Integer { bits: 64 }));
        let mut next = self.rows_after(&format!("SELECT {}", fields.join(", ")), table, after.clone());
        let order = format!(" ORDER BY tenant{}", listed(key));
        next.push(&format!("{order} LIMIT {MAX_ROWS_PER_REMOVAL}"));

        let (mut last, mut rows, mut bytes) = (None, 0_usize, 0);
        for Cells(mut cells) in self.load_statement(next).await? {
            if let Some(Cell::Integer(size)) = cells.pop() {
                bytes += size;
            }
            (last, rows) = (Some(cells), rows + 1);
            if bytes > MAX_BYTES_PER_REMOVAL {
                break;
            }
        }
        let Some(last) = last else { return Ok(None) };
        let removal = match self.link() {
            // It ends a range only where the key's first column changes, which may be a million rows on.
            Link::Postgres { .. } => {
                let verb = format!("DELETE FROM {} WHERE ctid = ANY(ARRAY(SELECT ctid", quoted(&table.name));
                let mut removal = self.rows_after(&verb, table, after);
                removal.push(&format!("{order} LIMIT {rows}))"));
                removal
            }
            Link::Sqlite(_) => {
                let mut removal = self.rows_after("DELETE", table, after);
                compare_key(&mut removal, table, "<=", last.clone());
                removal
            }
        };
        Ok(Some((self.execute_statement(removal).await?, last)))
    }

    pub(super) fn rows_after(&self, verb: &str, table: &Table, after: Vec<Cell>) -> Statement {
        let sql = format!("{verb} FROM {} WHERE tenant = {}", quoted(&table.name), self.tenant);
        let mut statement = Statement::new(self, sql);
        compare_key(&mut statement, table, ">", after);
        statement
    }

    async fn execute_statement(&self, statement: Statement) -> Result<usize> {
        Ok(self.note(match self.link() {
            Link::Postgres { connection, .. } => {
                diesel_async::RunQueryDsl::execute(statement.bound::<diesel::pg::Pg>(), &mut &*connection).await
            }
            Link::Sqlite(connection) => {
                diesel::RunQueryDsl::execute(statement.bound::<diesel::sqlite::Sqlite>(), &mut *connection.lock())
            }
        })?)
    }

    pub(super) async fn load_statement(&self, statement: Statement) -> Result<Vec<Cells>> {
        Ok(self.note(match self.link() {
            Link::Postgres { connection, .. } => {
                diesel_async::RunQueryDsl::load::<Cells>(statement.bound::<diesel::pg::Pg>(), &mut &*connection).await
            }
            Link::Sqlite(connection) => {
                diesel::RunQueryDsl::load::<Cells>(statement.bound::<diesel::sqlite::Sqlite>(), &mut *connection.lock())
            }
        })?)
    }
}

/// An empty key sets no bound.
fn compare_key(statement: &mut Statement, table: &Table, operator: &str, key: Vec<Cell>) {
    if !key.is_empty() {
        let names: Vec<_> = table.key().iter().map(|column| quoted(&column.name)).collect();
        statement.push(&format!(" AND ({}) {operator} ", names.join(", ")));
        statement.push_row(key);
    }
}
