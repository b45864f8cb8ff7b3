//! Reads the rows that belong to any number of keys, with one prepared statement that seeks each key in an index.
//!
//! A list of values would not do: it cannot limit the rows of each, and on a plan that was made while the table was small
//! PostgreSQL tests it against all the tenant's rows. Look-ups that run side by side are [gathered](crate::gathering).

use std::collections::BTreeSet;
use std::marker::PhantomData;

use diesel::pg::{Pg, PgQueryBuilder};
use diesel::query_builder::{AstPass, Query, QueryBuilder, QueryFragment, QueryId};
use diesel::query_dsl::RunQueryDslSupport;
use diesel::sql_types::{Array, BigInt, Integer, Text};
use diesel::sqlite::Sqlite;
use diesel::{Expression, QueryResult, Selectable};
use futures_util::future::BoxFuture;
use serde::Serialize;

use super::{Link, TenantDb};
use crate::Result;
use crate::gathering::{Loading, gather};

/// Gives a `Result<Vec<Row>>`: the tenant's rows for each distinct key, in the order of the keys.
///
/// In the condition, `$1`, `$2`… are the parts of a key, and `$0` is the tenant. The limit is for each key.
///
/// ```text
/// look_up!(self, [parts![root, revision]] => ChapterRow, SELECT COLUMNS,
///     FROM history WHERE "root = $1 AND revision >= $2" ORDER BY "revision" LIMIT 16)
/// ```
macro_rules! look_up {
    ($db:expr, $keys:expr => $row:ty, SELECT $columns:expr, FROM $table:ident WHERE $condition:literal
        $(ORDER BY $order:literal $(LIMIT $limit:expr)?)?) => {{
        use $crate::store::lookup::{Lookup, Shape, Statement, sql_of};
        static LOOKUP: std::sync::LazyLock<Lookup> = std::sync::LazyLock::new(|| {
            Lookup::new(&Shape {
                table: stringify!($table),
                primary_key: sql_of(&diesel::Table::primary_key(&$table::table)),
                columns: sql_of(&$columns),
                condition: $condition,
                order: concat!($($order)?),
                is_limited: !concat!($($(stringify!($limit))?)?).is_empty(),
            })
        });
        fn run(db: $crate::store::TenantDb, statement: Statement<()>) -> $crate::store::lookup::Running<$row> {
            let statement = statement.selecting(&$columns);
            Box::pin(async move {
                Ok($crate::store::query!(db, |connection| statement.load::<(i64, $row)>(connection))?)
            })
        }
        let keys = std::collections::BTreeSet::from_iter($keys);
        let limit: &[i64] = &[$($($limit)?)?];
        let found = $db.look_up(&LOOKUP, keys, limit.first().copied().unwrap_or_default(), run);
        found.await
    }};
}
pub(super) use look_up;

/// One key for [`look_up!`].
macro_rules! parts {
    ($($part:expr),+) => { vec![$($crate::store::lookup::Part::from($part)),+] };
}
pub(super) use parts;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub(super) enum Part {
    Number(i64),
    Text(String),
}

impl From<i64> for Part {
    fn from(number: i64) -> Self {
        Part::Number(number)
    }
}

impl From<&str> for Part {
    fn from(text: &str) -> Self {
        Part::Text(text.into())
    }
}

/// The columns of a struct that derives `Selectable`.
pub(super) fn columns_of<Row: Selectable<Pg>>() -> Row::SelectExpression {
    Row::construct_selection()
}

/// SQLite reads PostgreSQL's quotes too.
pub(super) fn sql_of(columns: &dyn QueryFragment<Pg>) -> String {
    let mut builder = PgQueryBuilder::new();
    columns.to_sql(&mut builder, &Pg).expect("columns are written to memory");
    builder.finish()
}

pub(super) struct Shape {
    pub table: &'static str,
    pub primary_key: String,
    pub columns: String,
    pub condition: &'static str,
    pub order: &'static str,
    pub is_limited: bool,
}

/// The parameters are the tenant, the limit, and then the keys. Each row begins with its key's place, from 1.
impl Shape {
    /// From `WHERE` on. `mark` begins a parameter, and `part` names a part of the key.
    fn for_key(&self, mark: char, part: impl Fn(usize) -> String) -> String {
        // From the last down, since a part's parameter has a higher number than the part.
        let named = |text: String, number: usize| text.replace(&format!("${number}"), &part(number));
        let condition = (1..=self.parts()).rev().fold(self.condition.to_owned(), named);
        let condition = condition.replace("$0", &format!("{mark}1"));
        let order = if self.order.is_empty() { String::new() } else { format!(" ORDER BY {}", self.order) };
        // SQLite may prepare a statement anew when a bare limit is bound.
        let limit = if self.is_limited { format!(" LIMIT {mark}2 + 0") } else { String::new() };
        format!("WHERE tenant = {mark}1 AND {condition}{order}{limit}")
    }

    fn parts(&self) -> usize {
        (1..).take_while(|number| self.condition.contains(&format!("${number}"))).count()
    }

    fn for_one(&self, mark: char) -> String {
        let (Shape { table, columns, .. }, rows) = (self, self.for_key(mark, |part| format!("{mark}{}", part + 2)));
        format!("SELECT CAST(1 AS BIGINT), {columns} FROM {table} {rows}")
    }

    /// The offset keeps the planner from making a join of it.
    fn for_many_on_postgres(&self) -> String {
        let Shape { table, columns, .. } = self;
        let arrays = Vec::from_iter((1..=self.parts()).map(|part| format!("${}", part + 2))).join(", ");
        let names: String = (1..=self.parts()).map(|part| format!("part{part}, ")).collect();
        let (rows, order) = (self.for_key('$', |part| format!("wanted.part{part}")), self.outer_order());
        format!(
            "SELECT wanted.place, {columns} FROM unnest({arrays}) WITH ORDINALITY wanted ({names}place) \
            CROSS JOIN LATERAL (SELECT * FROM {table} {rows} OFFSET 0) {table}{order}"
        )
    }

    /// SQLite has no lateral join, but it keeps the order of a cross join, and its subqueries can have limits.
    fn for_many_on_sqlite(&self) -> String {
        let Shape { table, columns, primary_key, .. } = self;
        let mut rows = self.for_key('?', |part| format!("(wanted.parts ->> {})", part - 1));
        if self.is_limited {
            rows = format!("WHERE ({primary_key}) IN (SELECT {primary_key} FROM {table} {rows}){}", self.outer_order());
        }
        let wanted = "(SELECT key + 1 AS place, value AS parts FROM json_each(?3)) wanted";
        format!("SELECT wanted.place, {columns} FROM {wanted} CROSS JOIN {table} {rows}")
    }

    fn outer_order(&self) -> String {
        if self.order.is_empty() { String::new() } else { format!(" ORDER BY wanted.place, {}", self.order) }
    }
}

/// A look-up's texts on each database: for one key, and for several.
pub(super) struct Lookup {
    postgres: [String; 2],
    sqlite: [String; 2],
}

pub(super) type Running<Row> = BoxFuture<'static, Result<Vec<(i64, Row)>>>;

impl Lookup {
    pub fn new(shape: &Shape) -> Self {
        Lookup {
            postgres: [shape.for_one('$'), shape.for_many_on_postgres()],
            sqlite: [shape.for_one('?'), shape.for_many_on_sqlite()],
        }
    }

    fn statement(&'static self, db: &TenantDb, keys: &BTreeSet<Vec<Part>>, limit: i64) -> Statement<()> {
        let is_postgres = matches!(db.link(), Link::Postgres { .. });
        let [for_one, for_many] = if is_postgres { &self.postgres } else { &self.sqlite };
        let (mut parts, mut arrays) = (vec![Part::Number(limit)], Vec::new());
        match keys.first() {
            Some(key) if keys.len() == 1 => parts.extend(key.iter().cloned()),
            Some(key) if is_postgres => arrays.extend((0..key.len()).map(|at| Parts::of(keys, at))),
            _ => parts.push(Part::Text(serde_json::to_string(keys).expect("keys are numbers and texts"))),
        }
        let text = if keys.len() == 1 { for_one } else { for_many };
        Statement { text, tenant: db.tenant, parts, arrays, row: PhantomData }
    }
}

impl TenantDb {
    /// For [`look_up!`].
    pub(super) async fn look_up<Row: Clone + Send + 'static>(
        &self,
        lookup: &'static Lookup,
        keys: BTreeSet<Vec<Part>>,
        limit: i64,
        run: fn(TenantDb, Statement<()>) -> Running<Row>,
    ) -> Result<Vec<Row>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let (db, terms) = (self.clone(), (std::ptr::from_ref(lookup).addr(), self.tenant, limit));
        let load = move |keys: &BTreeSet<Vec<Part>>| -> Loading<Row> {
            let statement = lookup.statement(&db, keys, limit);
            let running = run(db, statement);
            Box::pin(async move { Ok(running.await?.into_iter().map(|(at, row)| (at as usize - 1, row)).collect()) })
        };
        Box::pin(gather(terms, keys, Box::new(load))).await
    }
}

/// The same part of every key, as one of PostgreSQL's arrays. One of the two is empty.
#[derive(Default)]
struct Parts {
    numbers: Vec<i64>,
    texts: Vec<String>,
}

impl Parts {
    fn of(keys: &BTreeSet<Vec<Part>>, at: usize) -> Self {
        let mut parts = Parts::default();
        for key in keys {
            match &key[at] {
                Part::Number(number) => parts.numbers.push(*number),
                Part::Text(text) => parts.texts.push(text.clone()),
            }
        }
        parts
    }
}

pub(super) struct Statement<SqlType> {
    text: &'static str,
    tenant: i32,
    parts: Vec<Part>,
    arrays: Vec<Parts>,
    row: PhantomData<fn() -> SqlType>,
}

impl Statement<()> {
    pub fn selecting<Columns: Expression>(self, _: &Columns) -> Statement<(BigInt, Columns::SqlType)> {
        let Statement { text, tenant, parts, arrays, .. } = self;
        Statement { text, tenant, parts, arrays, row: PhantomData }
    }
}

impl<SqlType> QueryId for Statement<SqlType> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl<SqlType> Query for Statement<SqlType> {
    type SqlType = SqlType;
}

impl<SqlType> RunQueryDslSupport for Statement<SqlType> {}

/// The text and all parameters but arrays. A macro, since Diesel binds by the traits of each database.
macro_rules! walk {
    ($statement:expr, $pass:expr) => {{
        $pass.push_sql($statement.text);
        $pass.push_bind_param_value_only::<Integer, _>(&$statement.tenant)?;
        $statement.parts.iter().try_for_each(|part| match part {
            Part::Number(number) => $pass.push_bind_param_value_only::<BigInt, _>(number),
            Part::Text(text) => $pass.push_bind_param_value_only::<Text, _>(text),
        })
    }};
}

impl<SqlType> QueryFragment<Sqlite> for Statement<SqlType> {
    fn walk_ast<'b>(&'b self, mut pass: AstPass<'_, 'b, Sqlite>) -> QueryResult<()> {
        walk!(self, pass)
    }
}

impl<SqlType> QueryFragment<Pg> for Statement<SqlType> {
    fn walk_ast<'b>(&'b self, mut pass: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        walk!(self, pass)?;
        self.arrays.iter().try_for_each(|Parts { numbers, texts }| match texts.is_empty() {
            true => pass.push_bind_param_value_only::<Array<BigInt>, _>(numbers),
            false => pass.push_bind_param_value_only::<Array<Text>, _>(texts),
        })
    }
}
