//! Rows whose columns are known only at run time, on their way out of a statement and into one.

use diesel::backend::Backend;
use diesel::deserialize::{self, FromSql, QueryableByName};
use diesel::query_builder::{BoxedSqlQuery, SqlQuery};
use diesel::row::{Field, NamedRow, Row};
use diesel::serialize::ToSql;
use diesel::sql_types::{BigInt, Binary, Bool, HasSqlType, Text};

use super::{Kind, TableColumn};
use crate::store::{Link, TenantDb};

#[derive(Clone)]
pub(crate) enum Cell {
    Null,
    Integer(i64),
    Boolean(bool),
    Text(String),
    Bytes(Vec<u8>),
}

/// Diesel tells a row's reader nothing but the names of its fields, so each field is named for its kind.
pub(super) struct Cells(pub Vec<Cell>);

pub(super) fn selected(expression: &str, kind: Kind) -> String {
    match kind {
        Kind::Integer { .. } => format!("CAST({expression} AS BIGINT) AS an_integer"),
        Kind::Boolean => format!("{expression} AS a_boolean"),
        Kind::Text => format!("{expression} AS a_text"),
        Kind::Bytes => format!("{expression} AS some_bytes"),
    }
}

impl<DB: Backend> QueryableByName<DB> for Cells
where
    i64: FromSql<BigInt, DB>,
    bool: FromSql<Bool, DB>,
    String: FromSql<Text, DB>,
    Vec<u8>: FromSql<Binary, DB>,
{
    fn build<'a>(row: &impl NamedRow<'a, DB>) -> deserialize::Result<Self> {
        let mut cells = Vec::with_capacity(row.field_count());
        for position in 0..row.field_count() {
            let field = Row::get(row, position).ok_or("a row ends early")?;
            cells.push(match (field.field_name(), field.value()) {
                (_, None) => Cell::Null,
                (Some("an_integer"), Some(value)) => Cell::Integer(<i64 as FromSql<BigInt, DB>>::from_sql(value)?),
                (Some("a_boolean"), Some(value)) => Cell::Boolean(<bool as FromSql<Bool, DB>>::from_sql(value)?),
                (Some("a_text"), Some(value)) => Cell::Text(<String as FromSql<Text, DB>>::from_sql(value)?),
                (_, Some(value)) => Cell::Bytes(<Vec<u8> as FromSql<Binary, DB>>::from_sql(value)?),
            });
        }
        Ok(Self(cells))
    }
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Each of them, quoted, with a comma before it.
pub(super) fn listed<'a>(columns: impl IntoIterator<Item = &'a TableColumn>) -> String {
    columns.into_iter().map(|column| format!(", {}", quoted(&column.name))).collect()
}

/// A statement under construction. Text and bytes are always bound, never written into it.
pub(super) struct Statement {
    sql: String,
    binds: Vec<Bind>,
    /// SQLite takes quadratic time over numbered parameters.
    is_numbered: bool,
}

enum Bind {
    Text(String),
    Bytes(Vec<u8>),
}

impl Statement {
    pub fn new(db: &TenantDb, sql: String) -> Self {
        Self { sql, binds: Vec::new(), is_numbered: matches!(db.link(), Link::Postgres { .. }) }
    }

    pub fn push(&mut self, sql: &str) {
        self.sql.push_str(sql);
    }

    /// In brackets, with commas between them.
    pub fn push_row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.push("(");
        for (position, cell) in cells.into_iter().enumerate() {
            self.push(if position > 0 { "," } else { "" });
            match cell {
                Cell::Null => self.push("NULL"),
                Cell::Integer(number) => self.push(&number.to_string()),
                Cell::Boolean(flag) => self.push(if flag { "TRUE" } else { "FALSE" }),
                Cell::Text(text) => self.bind(Bind::Text(text)),
                Cell::Bytes(bytes) => self.bind(Bind::Bytes(bytes)),
            }
        }
        self.push(")");
    }

    fn bind(&mut self, value: Bind) {
        self.binds.push(value);
        if self.is_numbered { self.push(&format!("${}", self.binds.len())) } else { self.push("?") }
    }

    pub fn bound<DB>(self) -> BoxedSqlQuery<'static, DB, SqlQuery>
    where
        DB: Backend + HasSqlType<Text> + HasSqlType<Binary>,
        String: ToSql<Text, DB>,
        Vec<u8>: ToSql<Binary, DB>,
    {
        self.binds.into_iter().fold(diesel::sql_query(self.sql).into_boxed::<DB>(), |statement, bind| match bind {
            Bind::Text(text) => statement.bind::<Text, String>(text),
            Bind::Bytes(bytes) => statement.bind::<Binary, Vec<u8>>(bytes),
        })
    }
}
