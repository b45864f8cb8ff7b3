//! Brings the schema up to date at start, in one transaction.

use std::sync::Arc;

use diesel::Connection;
use diesel::backend::Backend;
use diesel::connection::SimpleConnection;
use diesel::migration::{MigrationSource, Result as MigrationResult};
use diesel_async::AsyncPgConnection;
use diesel_async::async_connection_wrapper::AsyncConnectionWrapper;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness};

use super::Db;
use super::connection::{Database, Purpose};
use crate::StartError;

/// Nodes that start together take turns. The number is "Stepwell" in ASCII.
const TAKE_TURN: &str = "SELECT pg_advisory_xact_lock(x'5374657077656c6c'::bigint)";

pub(super) async fn run(database: &Arc<Database>) -> Result<(), StartError> {
    let migrating = match &**database {
        Database::Postgres(server) => {
            let connection = server.connect_for_migration().await?;
            tokio::task::spawn_blocking(move || {
                AsyncConnectionWrapper::<AsyncPgConnection>::from(connection).transaction(|connection| {
                    connection.batch_execute(TAKE_TURN)?;
                    apply(connection, stepwell_migrations::POSTGRES)
                })
            })
        }
        Database::Sqlite(file) => {
            let mut connection = file.connect(Purpose::Write)?;
            tokio::task::spawn_blocking(move || {
                connection.immediate_transaction(|connection| apply(connection, stepwell_migrations::SQLITE))
            })
        }
    };
    migrating
        .await
        .unwrap_or_else(|panic| Err(panic.into()))
        .map_err(StartError::context("cannot migrate the database"))
}

/// For a reader, which may not migrate. Both databases have migrations of the same names.
pub(super) async fn require_current(db: &Db) -> Result<(), StartError> {
    let known = MigrationSource::<diesel::sqlite::Sqlite>::migrations(&stepwell_migrations::SQLITE);
    let known = known.map_err(StartError::context("cannot list the migrations"))?;
    let known = known.iter().map(|migration| migration.name().version().to_string()).max().unwrap_or_default();
    match db.schema_version().await.map_err(StartError::context("this is not the database of a Stepwell server"))? {
        applied if applied == known => Ok(()),
        applied => Err(StartError(format!(
            "the database has schema version {applied}, and this Stepwell reads {known}; use the server's own binary"
        ))),
    }
}

fn apply<DB: Backend>(
    connection: &mut impl MigrationHarness<DB>,
    migrations: EmbeddedMigrations,
) -> MigrationResult<()> {
    let known = MigrationSource::<DB>::migrations(&migrations)?;
    let applied = connection.applied_migrations()?;
    if let Some(unknown) = applied.iter().find(|applied| known.iter().all(|known| known.name().version() != **applied))
    {
        return Err(format!(
            "it has schema version {unknown}, which this Stepwell ({}) does not know. Run a newer Stepwell",
            env!("CARGO_PKG_VERSION")
        )
        .into());
    }
    connection.run_pending_migrations(migrations).map(drop)
}
