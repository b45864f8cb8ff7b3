//! The rows of tables, in the grid and as the options of a form.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use stepwell_engine::service::tables::{self, FormPlace};
use stepwell_engine::{Error, Result};
use stepwell_scripting::Value;

use super::caller;
use super::paging::{Connection, page_request};
use super::scalars::{Json, saturated};

/// One row of a table.
#[derive(SimpleObject)]
struct TableRow {
    /// The values of its key's columns, as a list.
    key: Json,
    /// Raised by each change.
    revision: i32,
    /// Its cells by column, with null for an empty one.
    values: Json,
}

impl From<tables::TableRow> for TableRow {
    fn from(found: tables::TableRow) -> Self {
        let table = &found.table.table;
        TableRow {
            key: Json(Value::from(table.key_values(&found.row)).to_json()),
            revision: saturated(found.revision.unsigned_abs()),
            values: table.whole(&found.row).into(),
        }
    }
}

/// A row that a form's field offers.
#[derive(SimpleObject)]
struct FormOption {
    /// What to submit for it.
    value: Json,
    /// What to show for it.
    label: String,
    /// The values that it puts into other fields, by their paths within the form or the list's row.
    fill: Json,
}

/// A field that takes its options from a table. Give `task` or `process`.
#[derive(InputObject)]
struct FormOptionsInput {
    /// The task whose form it is in.
    task: Option<ID>,
    /// The key of the process whose start form it is in.
    process: Option<String>,
    /// Its key, after the paths of its groups and lists: `lines.supplier`.
    field: String,
    /// Words, each of which must begin a word in the option's label or value.
    search: Option<String>,
}

#[derive(Default)]
pub(super) struct RowQueries;

#[Object]
impl RowQueries {
    /// A table's rows, by key, or in a search by the word that matches. For those who may read the table.
    async fn table_rows(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The table's key.")] table: String,
        #[graphql(desc = "Words, each of which must begin a word in a text, key or unique column.")] search: Option<
            String,
        >,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<TableRow>> {
        let found = tables::rows(caller(context), &table, search.as_deref(), page_request(first, after)?).await?;
        Ok(Connection::found(found, TableRow::from))
    }

    /// The first 50 rows that a field offers. For those who may fill in its form.
    async fn form_options(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The field.")] input: FormOptionsInput,
    ) -> Result<Vec<FormOption>> {
        let place = match (&input.task, &input.process) {
            (Some(task), None) => FormPlace::Task(task.as_str()),
            (None, Some(process)) => FormPlace::Start(process.as_str()),
            _ => return Err(Error::invalid("", "Give either `task` or `process`.")),
        };
        let options = tables::options(caller(context), place, &input.field, input.search.as_deref()).await?;
        let shown = |option: tables::TableOption| FormOption {
            value: Json(option.value.to_json()),
            label: option.label,
            fill: option.fill.into(),
        };
        Ok(options.into_iter().map(shown).collect())
    }
}

/// A row to add or change.
#[derive(InputObject)]
struct SaveTableRowInput {
    /// The table's key.
    table: String,
    /// The present key of the row to change: one value, or a list. Without it, a row is added.
    key: Option<Json>,
    /// If given, the change fails with CONFLICT unless the row is still at this revision.
    revision: Option<i32>,
    /// The cells to set, by column. Null empties one.
    values: Json,
}

/// Rows to delete.
#[derive(InputObject)]
struct DeleteTableRowsInput {
    /// The table's key.
    table: String,
    /// The rows' keys, at most 1000.
    keys: Vec<Json>,
}

#[derive(Default)]
pub(super) struct RowMutations;

#[Object]
impl RowMutations {
    /// Adds or changes a row. For the table's editors, and those who design every process.
    async fn save_table_row(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The row.")] input: SaveTableRowInput,
    ) -> Result<TableRow> {
        let row = (Json::given(&input.key), input.revision.map(i64::from));
        Ok(tables::save_row(caller(context), &input.table, row, &input.values.0).await?.into())
    }

    /// Deletes rows, and says how many there were. For the table's editors, and those who design every process.
    async fn delete_table_rows(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The rows.")] input: DeleteTableRowsInput,
    ) -> Result<i32> {
        let keys: Vec<_> = input.keys.into_iter().map(|key| key.0).collect();
        Ok(saturated(tables::delete_rows(caller(context), &input.table, &keys).await? as u64))
    }
}
