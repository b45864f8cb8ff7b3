//! Confines any query on a table to the rows of some roots, which are sought one by one whatever the planner believes.

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::query_builder::{AstPass, Query, QueryFragment, QueryId};
use diesel::query_dsl::RunQueryDslSupport;
use diesel::sql_types::{Array, BigInt, Integer, Text};
use diesel::sqlite::Sqlite;

/// The rows of the roots go by their table's name, and so hide it from the query.
pub(super) struct AmongRoots<Rows> {
    table: &'static str,
    tenant: i32,
    /// As a list for PostgreSQL, and as JSON for SQLite. Nothing stands for all.
    roots: Option<(Vec<i64>, String)>,
    query: Rows,
}

impl<Rows> AmongRoots<Rows> {
    pub fn all(table: &'static str, tenant: i32, query: Rows) -> Self {
        AmongRoots { table, tenant, roots: None, query }
    }

    /// Keeps only these roots, if any are given.
    pub fn only(self, roots: Option<&[i64]>) -> Self {
        let Some(mut roots) = roots.map(<[i64]>::to_vec) else { return self };
        roots.retain(|root| self.roots.as_ref().is_none_or(|(earlier, _)| earlier.contains(root)));
        roots.sort_unstable();
        roots.dedup();
        let json = serde_json::to_string(&roots).expect("roots are numbers");
        AmongRoots { roots: Some((roots, json)), ..self }
    }
}

impl<Rows> QueryId for AmongRoots<Rows> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl<Rows: Query> Query for AmongRoots<Rows> {
    type SqlType = Rows::SqlType;
}

impl<Rows> RunQueryDslSupport for AmongRoots<Rows> {}

impl<Rows: QueryFragment<Pg>> QueryFragment<Pg> for AmongRoots<Rows> {
    fn walk_ast<'b>(&'b self, mut pass: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        if let (table, Some((roots, _))) = (self.table, &self.roots) {
            pass.push_sql(&format!("WITH {table} AS (SELECT found.* FROM unnest("));
            pass.push_bind_param::<Array<BigInt>, _>(roots)?;
            pass.push_sql(&format!(
                ") wanted (id), LATERAL (SELECT * FROM {table} WHERE root = wanted.id AND tenant = "
            ));
            pass.push_bind_param::<Integer, _>(&self.tenant)?;
            pass.push_sql(" OFFSET 0) found) ");
        }
        self.query.walk_ast(pass)
    }
}

impl<Rows: QueryFragment<Sqlite>> QueryFragment<Sqlite> for AmongRoots<Rows> {
    fn walk_ast<'b>(&'b self, mut pass: AstPass<'_, 'b, Sqlite>) -> QueryResult<()> {
        if let (table, Some((_, roots))) = (self.table, &self.roots) {
            pass.push_sql(&format!("WITH {table} AS MATERIALIZED (SELECT found.* FROM json_each("));
            pass.push_bind_param::<Text, _>(roots)?;
            pass.push_sql(&format!(
                ") wanted CROSS JOIN main.{table} found WHERE found.root = wanted.value AND tenant = "
            ));
            pass.push_bind_param::<Integer, _>(&self.tenant)?;
            pass.push_sql(") ");
        }
        self.query.walk_ast(pass)
    }
}
