//! The definitions of tables. They are changed by `deploy`.

use std::sync::Arc;

use async_graphql::{Context, Enum, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::tables;
use stepwell_kernel::tables::StoredTable;
use stepwell_model::tables::{Column, ColumnType};

use super::caller;
use super::paging::{Connection, page_request};
use super::processes::Resource;
use super::scalars::{Json, saturated};

/// What a column holds.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "ColumnType")]
enum TableColumnType {
    /// Up to 2,000 characters.
    Text,
    /// An exact decimal.
    Number,
    /// True or false.
    Boolean,
    /// A day of the calendar.
    Date,
    /// An instant.
    DateTime,
}

/// One column of a table.
#[derive(SimpleObject)]
struct TableColumn {
    /// What scripts and forms call it by.
    name: String,
    /// What people see above it: its label, or else its name.
    heading: String,
    /// What it holds.
    #[graphql(name = "type")]
    kind: TableColumnType,
    /// Whether it is part of the key.
    is_key: bool,
    /// Whether every row has a value in it.
    required: bool,
    /// Whether no two rows have the same value in it.
    unique: bool,
    /// What a new row gets if it is given nothing.
    default_value: Option<Json>,
}

struct Table(Arc<StoredTable>);

/// Rows of typed values, which forms offer, and scripts read and write.
#[Object]
impl Table {
    /// What scripts and forms call it by.
    async fn key(&self) -> &str {
        self.0.table.key.as_str()
    }

    /// Its name, for people to read.
    async fn name(&self) -> Option<&str> {
        self.0.table.name.as_deref()
    }

    /// Counts from 1. Each change to its definition makes the next.
    async fn version(&self) -> i32 {
        self.0.version
    }

    /// Its columns, in order.
    async fn columns(&self) -> Vec<TableColumn> {
        let table = &self.0.table;
        let shown = |column: &Column| TableColumn {
            name: column.name.to_string(),
            heading: column.heading().into(),
            kind: column.kind.into(),
            is_key: table.is_key(column),
            required: column.required || table.is_key(column),
            unique: column.unique,
            default_value: column.default.clone().map(Json),
        };
        table.columns.iter().map(shown).collect()
    }

    /// How many rows it has.
    async fn row_count(&self) -> i32 {
        saturated(self.0.row_count.unsigned_abs())
    }

    /// Whether the caller may change its rows.
    async fn may_edit(&self, context: &Context<'_>) -> bool {
        tables::may_edit(caller(context), &self.0.table)
    }

    /// Its whole definition, as `deploy` takes it.
    async fn source(&self) -> Resource {
        self.0.table.to_file().into()
    }
}

#[derive(Default)]
pub(super) struct TableQueries;

#[Object]
impl TableQueries {
    /// A table, or null if there is none that the caller may read.
    async fn table(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The table's key.")] key: String,
    ) -> Result<Option<Table>> {
        Ok(tables::find(caller(context), &key).await?.map(Table))
    }

    /// The tables that the caller may read, by key.
    async fn tables(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Table>> {
        let page = tables::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |stored| stored.table.key.to_string(), Table))
    }
}

/// A table to delete.
#[derive(InputObject)]
struct DeleteTableInput {
    /// Its key.
    key: String,
}

#[derive(Default)]
pub(super) struct TableMutations;

#[Object]
impl TableMutations {
    /// Deletes a table with its rows, unless the latest version of a process uses it. For those who design every process.
    async fn delete_table(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The table.")] input: DeleteTableInput,
    ) -> Result<bool> {
        tables::delete(caller(context), &input.key).await.map(|()| true)
    }
}
