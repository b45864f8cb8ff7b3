//! One tenant as it was at one moment, however long the reading takes.

use std::pin::pin;

use diesel::connection::{DefaultLoadingMode, SimpleConnection};
use diesel::pg::Pg;
use diesel::sqlite::Sqlite;
use diesel_async::SimpleAsyncConnection;
use futures_util::TryStreamExt;
use tokio::runtime::Runtime;

use super::cells::{Cells, listed, quoted, selected};
use super::{Cell, Kind, Layout, Table};
use crate::store::{Link, Store, TenantDb, TenantRow};
use crate::{Error, Result, TenantId};

/// A read transaction on a connection of its own, which ends when this is dropped. Every method blocks its thread.
pub(crate) struct Snapshot {
    db: TenantDb,
    runtime: Runtime,
}

impl Snapshot {
    pub fn open(store: &Store, tenant: TenantId) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
        let db = runtime.block_on(store.connect_reader())?.tenant(tenant);
        match db.link() {
            Link::Postgres { connection, .. } => runtime.block_on(async {
                (&mut &*connection).batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
            }),
            Link::Sqlite(connection) => SimpleConnection::batch_execute(&mut *connection.lock(), "BEGIN"),
        }?;
        Ok(Self { db, runtime })
    }

    /// Keeps the connection served meanwhile.
    pub fn wait_for<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    pub fn tenant_row(&self) -> Result<TenantRow> {
        self.wait_for(self.db.tenant_row())
    }

    pub fn layout(&self) -> Result<Layout> {
        self.wait_for(self.db.db.layout())
    }

    pub fn count(&self, table: &Table) -> Result<u64> {
        let verb = format!("SELECT {}", selected("count(*)", Kind::Integer { bits: 64 }));
        let rows = self.wait_for(self.db.load_statement(self.db.rows_after(&verb, table, Vec::new())))?;
        match rows.first().and_then(|Cells(cells)| cells.first()) {
            Some(Cell::Integer(count)) => Ok(count.unsigned_abs()),
            _ => Err(Error::internal("a count gave no number")),
        }
    }

    /// In the order of the primary key, and one at a time.
    pub fn each_row(&self, table: &Table, mut visit: impl FnMut(Vec<Cell>) -> Result<()>) -> Result<()> {
        let fields: Vec<_> = table.columns.iter().map(|column| selected(&quoted(&column.name), column.kind)).collect();
        let mut statement = self.db.rows_after(&format!("SELECT {}", fields.join(", ")), table, Vec::new());
        statement.push(&format!(" ORDER BY tenant{}", listed(table.key())));
        match self.db.link() {
            Link::Postgres { connection, .. } => {
                let (mut connection, statement) = (connection, statement.bound::<Pg>());
                let connection = &mut connection;
                let loading =
                    async move { diesel_async::RunQueryDsl::load_stream::<Cells>(statement, connection).await };
                let mut rows = pin!(self.wait_for(loading)?);
                while let Some(Cells(cells)) = self.wait_for(rows.try_next())? {
                    visit(cells)?;
                }
            }
            Link::Sqlite(connection) => {
                let (mut connection, statement) = (connection.lock(), statement.bound::<Sqlite>());
                for row in diesel::RunQueryDsl::load_iter::<Cells, DefaultLoadingMode>(statement, &mut *connection)? {
                    visit(row?.0)?;
                }
            }
        }
        Ok(())
    }
}
