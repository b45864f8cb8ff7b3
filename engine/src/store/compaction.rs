//! Rewrites SQLite's files, so that nothing that was deleted or replaced lingers in them.
//!
//! `secure_delete` would not do: pages keep stale copies from when rows were moved, long before anyone asked.

use std::time::Instant;

use diesel::connection::SimpleConnection;
use diesel::sql_types::Integer;
use diesel::{QueryableByName, RunQueryDsl, SqliteConnection, sql_query};
use jiff::Timestamp;
use tokio::sync::oneshot;

use super::writer::Statements;
use super::{Db, Link, Store};
use crate::{Error, Result};

/// All writes wait for a compaction, so the next waits this many times as long as the last one took.
const REST_PER_WORK: u32 = 50;

#[derive(Default)]
pub(super) struct Compactions {
    /// When the last one that succeeded began.
    clean_since: Option<Timestamp>,
    resting_until: Option<Instant>,
}

#[derive(QueryableByName)]
struct Checkpoint {
    #[diesel(sql_type = Integer)]
    busy: i32,
}

impl Store {
    /// Whether the files are free of all that was deleted before `since`. If not, ask again later.
    pub(crate) async fn compact(&self, since: Timestamp, now: Timestamp) -> Result<bool> {
        if self.is_shared() {
            return Ok(true);
        }
        let mut compactions = self.compactions.lock().await;
        if compactions.clean_since < Some(since) && compactions.resting_until < Some(Instant::now()) {
            let began = Instant::now();
            let outcome = self.rewrite_files().await;
            compactions.resting_until = Some(Instant::now() + began.elapsed() * REST_PER_WORK);
            outcome?;
            compactions.clean_since = Some(now);
        }
        Ok(compactions.clean_since >= Some(since))
    }

    async fn rewrite_files(&self) -> Result<()> {
        let (reply, answer) = oneshot::channel();
        self.writer.spawn(move |pool| {
            Box::pin(async move {
                let work =
                    pool.transact(Statements::Untransacted, Box::new(|db| Box::pin(async move { rewrite(&db) })));
                let _ = reply.send(work.await);
            })
        })?;
        answer.await.map_err(Error::internal)?
    }
}

fn rewrite(db: &Db) -> Result<()> {
    let Link::Sqlite(connection) = db.link() else { return Ok(()) };
    let connection: &mut SqliteConnection = &mut connection.lock();
    // The copy is as large as the database, and must not be made in memory.
    let copied = connection.batch_execute("PRAGMA temp_store = FILE; VACUUM;");
    connection.batch_execute("PRAGMA temp_store = MEMORY;")?;
    copied?;
    match sql_query("PRAGMA wal_checkpoint(TRUNCATE)").get_result::<Checkpoint>(connection)?.busy {
        0 => Ok(()),
        _ => Err(Error::Conflict("A reader keeps the database's log from being emptied.".into())),
    }
}
