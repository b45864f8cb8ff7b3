//! A connection on which Diesel runs statements, straight to PostgreSQL or through a pooler.

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::query_builder::{AsQuery, QueryFragment, QueryId};
use diesel_async::{AsyncConnectionCore, AsyncPgConnection, SimpleAsyncConnection};
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};

use super::pooled::Pooled;
use super::row::{DirectRow, Row};

pub(super) type Loading<'a, Item> = BoxFuture<'a, QueryResult<BoxStream<'static, QueryResult<Item>>>>;

/// Pipelined: any number of tasks may use it at once.
#[allow(clippy::large_enum_variant, reason = "there is one for each connection, and it never moves")]
pub enum Connection {
    /// Has a session of its own, which keeps its settings and prepared statements.
    Direct(AsyncPgConnection),
    Pooled(Pooled),
}

impl SimpleAsyncConnection for &Connection {
    async fn batch_execute(&mut self, statements: &str) -> QueryResult<()> {
        match *self {
            Connection::Direct(direct) => (&mut &*direct).batch_execute(statements).await,
            Connection::Pooled(pooled) => pooled.batch_execute(statements).await,
        }
    }
}

impl<'a> AsyncConnectionCore for &'a Connection {
    type LoadFuture<'conn, 'query> = Loading<'a, Row>;
    type ExecuteFuture<'conn, 'query> = BoxFuture<'a, QueryResult<usize>>;
    type Stream<'conn, 'query> = BoxStream<'static, QueryResult<Row>>;
    type Row<'conn, 'query> = Row;
    type Backend = Pg;

    fn load<'conn, 'query, T>(&'conn mut self, source: T) -> Self::LoadFuture<'conn, 'query>
    where
        T: AsQuery + 'query,
        T::Query: QueryFragment<Pg> + QueryId + 'query,
    {
        match *self {
            Connection::Direct(direct) => as_rows(AsyncConnectionCore::load(&mut &*direct, source)),
            Connection::Pooled(pooled) => pooled.load(&source.as_query()),
        }
    }

    fn execute_returning_count<'conn, 'query, T>(&'conn mut self, source: T) -> Self::ExecuteFuture<'conn, 'query>
    where
        T: QueryFragment<Pg> + QueryId + 'query,
    {
        match *self {
            Connection::Direct(direct) => AsyncConnectionCore::execute_returning_count(&mut &*direct, source),
            Connection::Pooled(pooled) => pooled.execute(&source),
        }
    }
}

fn as_rows(loading: Loading<'_, DirectRow>) -> Loading<'_, Row> {
    loading.map_ok(|rows| rows.map_ok(Row::Direct).boxed()).boxed()
}
