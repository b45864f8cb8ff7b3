//! Filling a table from CSV or XLSX.

use async_graphql::{Context, Enum, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::tables::{self, Import, ImportChange, ImportReport, Notation};

use super::caller;
use super::scalars::{Json, saturated};
use super::user_import::upload;

/// What stands before a number's decimals.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "tables::DecimalMark")]
enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// How a date that ends in its year begins.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "tables::DateOrder")]
enum DateOrder {
    /// 31/01/2030
    DayFirst,
    /// 01/31/2030
    MonthFirst,
}

/// A CSV or XLSX file whose header names the table's key columns, and any others, by name or label.
#[derive(InputObject)]
struct ImportTableRowsInput {
    /// The table's key.
    table: String,
    /// The file's bytes, in Base64. Give this or `text`.
    base64: Option<String>,
    /// The encoding of a CSV file's bytes, such as `GBK`. Not needed for UTF-8, or with a byte order mark.
    encoding: Option<String>,
    /// The file's text, such as cells that were copied from a spreadsheet.
    text: Option<String>,
    /// Needed only if the file's numbers leave it open.
    decimal_mark: Option<DecimalMark>,
    /// Needed only if the file's dates leave it open.
    date_order: Option<DateOrder>,
    /// Deletes the rows that the file lacks.
    replace: Option<bool>,
}

/// What an import does with a row.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "ImportChange")]
enum TableRowChange {
    /// Its key is new.
    Created,
    /// Some cell differs.
    Updated,
    /// It is already as the file has it.
    Unchanged,
    /// The file lacks it, and replaces the table.
    Deleted,
}

/// A row that an import changes.
#[derive(SimpleObject)]
struct ImportedTableRow {
    /// Where it is in the file, counted from 1.
    line: Option<i32>,
    /// What happens to it.
    change: TableRowChange,
    /// Its cells by column.
    values: Json,
}

/// Something wrong in one row of a file.
#[derive(SimpleObject)]
struct TableImportError {
    /// Where the row is in the file, counted from 1.
    line: i32,
    /// The name of the column at fault, if one is.
    column: Option<String>,
    /// What is wrong.
    message: String,
}

/// What an import did, or would do.
#[derive(SimpleObject)]
struct TableImport {
    /// How many rows are new.
    created: i32,
    /// How many change.
    updated: i32,
    /// How many are already as the file has them.
    unchanged: i32,
    /// How many are deleted.
    deleted: i32,
    /// The first 100 of those that are not unchanged.
    rows: Vec<ImportedTableRow>,
    /// How many errors there are. With any, the import fails.
    error_count: i32,
    /// The first 100 of them.
    errors: Vec<TableImportError>,
    /// The headings that name no column.
    ignored_columns: Vec<String>,
}

impl From<ImportReport> for TableImport {
    fn from(report: ImportReport) -> Self {
        let [created, updated, unchanged, deleted] =
            [ImportChange::Created, ImportChange::Updated, ImportChange::Unchanged, ImportChange::Deleted]
                .map(|change| saturated(report.count(change) as u64));
        let rows = report.rows.into_iter().map(|(line, change, values)| ImportedTableRow {
            line: line.map(saturated),
            change: change.into(),
            values: values.into(),
        });
        let errors = report.errors.into_iter().map(|(line, error)| TableImportError {
            line: saturated(line),
            column: Some(error.path).filter(|path| !path.is_empty()),
            message: error.message,
        });
        let (rows, errors, error_count) = (rows.collect(), errors.collect(), saturated(report.error_count as u64));
        Self {
            created,
            updated,
            unchanged,
            deleted,
            rows,
            error_count,
            errors,
            ignored_columns: report.ignored_columns,
        }
    }
}

async fn run(context: &Context<'_>, input: ImportTableRowsInput, is_preview: bool) -> Result<TableImport> {
    let notation =
        Notation { decimal_mark: input.decimal_mark.map(Into::into), date_order: input.date_order.map(Into::into) };
    let upload = upload(input.base64, input.encoding, input.text)?;
    let import = Import { upload, notation, replaces: input.replace.unwrap_or_default() };
    Ok(tables::import(caller(context), &input.table, import, is_preview).await?.into())
}

#[derive(Default)]
pub(super) struct TableImportQueries;

#[Object]
impl TableImportQueries {
    /// What `importTableRows` would do with a file, and what is wrong with it. For those who may change the rows.
    async fn preview_table_import(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The file.")] input: ImportTableRowsInput,
    ) -> Result<TableImport> {
        run(context, input, true).await
    }
}

#[derive(Default)]
pub(super) struct TableImportMutations;

#[Object]
impl TableImportMutations {
    /// Adds and updates the rows in a file. If any is wrong it fails, and changes nothing. For the table's editors, and
    /// those who design every process.
    async fn import_table_rows(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The file.")] input: ImportTableRowsInput,
    ) -> Result<TableImport> {
        run(context, input, false).await
    }
}
