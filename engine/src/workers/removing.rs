//! Removes the rows of deleted tenants and of imports that never finished, a few at a time, and clears this node's caches.
//!
//! What is left is its own record of progress, so any node can go on where another was killed.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join;
use jiff::SignedDuration;

use crate::store::whole::{Snapshot, Table};
use crate::store::{TenantDb, TenantRow, TenantStatus};
use crate::{Engine, Error, Result, TenantId};

const LOOK_INTERVAL: Duration = Duration::from_secs(2);
/// How long other nodes leave a removal alone after its last batch.
const CLAIM: SignedDuration = SignedDuration::from_secs(5);
/// Work that was under way may store a row after the tenant has gone, so every table is gone over once more.
const LAST_PASS_DELAY: SignedDuration = SignedDuration::from_mins(15);
const MAX_WATCHED_REMOVALS: i64 = 1000;

pub(super) async fn work(engine: &Engine) {
    join(keep_removing(engine), keep_forgetting(engine)).await;
}

async fn keep_removing(engine: &Engine) {
    loop {
        let has_worked =
            remove_next(engine).await.inspect_err(|error| tracing::warn!(%error, "cannot remove a tenant"));
        if !has_worked.unwrap_or(false) {
            _ = tokio::time::timeout(LOOK_INTERVAL, engine.0.workers.removals.notified()).await;
        }
    }
}

/// A removal stays listed until its last pass, which is long enough for every node to see it.
async fn keep_forgetting(engine: &Engine) {
    let mut forgotten = HashSet::new();
    loop {
        tokio::time::sleep(LOOK_INTERVAL).await;
        // A failure is logged by the other loop, which reads the same.
        let Ok(rows) = removals(engine, MAX_WATCHED_REMOVALS).await else { continue };
        let gone: HashSet<_> = rows.iter().filter(|row| row.is_remnant()).map(|row| TenantId(row.id)).collect();
        gone.difference(&forgotten).for_each(|id| engine.forget(*id));
        forgotten = gone;
    }
}

async fn removals(engine: &Engine, limit: i64) -> Result<Vec<TenantRow>> {
    engine.store().read().await?.removals(limit).await
}

async fn remove_next(engine: &Engine) -> Result<bool> {
    let now = engine.now();
    let is_due = move |row: &TenantRow| row.removal_due_at.is_some_and(|due_at| due_at <= now.as_microsecond());
    let Some(row) = removals(engine, 1).await?.pop().filter(is_due) else { return Ok(false) };
    let id = TenantId(row.id);
    let claiming = write(engine, id, async move |db| {
        let row = db.hold_tenant().await?;
        if !is_due(&row) {
            return Ok(None);
        }
        if row.status() == TenantStatus::Importing {
            db.abandon(now).await?;
        }
        db.schedule_removal(Some(now + CLAIM)).await.map(|()| Some(row))
    });
    if let Some(row) = claiming.await? {
        remove(engine, &row).await?;
    }
    Ok(true)
}

async fn remove(engine: &Engine, row: &TenantRow) -> Result<()> {
    let (id, tables) = (TenantId(row.id), engine.store().read().await?.layout().await?.tables);
    let mut occupied = engine.store().read().await?.tenant(id).occupied(&tables).await?;
    if row.rows_to_remove.is_none() {
        let rows = count(engine.clone(), id, occupied.clone()).await?;
        write(engine, id, async move |db| db.set_rows_to_remove(rows.cast_signed()).await).await?;
    }
    while !occupied.is_empty() {
        for table in &occupied {
            empty(engine, id, table).await?;
        }
        occupied = engine.store().read().await?.tenant(id).occupied(&tables).await?;
    }
    let last_pass_at = (!row.is_remnant()).then(|| engine.now() + LAST_PASS_DELAY);
    let ending = write(engine, id, async move |db| {
        db.leave_remnant().await?;
        db.schedule_removal(last_pass_at).await
    });
    ending.await
}

/// On another thread, since SQLite would hold this one up for as long as it counts.
async fn count(engine: Engine, id: TenantId, tables: Vec<Table>) -> Result<u64> {
    let counting = tokio::task::spawn_blocking(move || {
        let snapshot = Snapshot::open(engine.store(), id)?;
        tables.iter().map(|table| snapshot.count(table)).sum::<Result<u64>>()
    });
    counting.await.map_err(Error::internal)?
}

async fn empty(engine: &Engine, id: TenantId, table: &Table) -> Result<()> {
    let mut after = Vec::new();
    loop {
        let (table, until) = (table.clone(), engine.now() + CLAIM);
        let removing = write(engine, id, async move |db| {
            let Some((rows, last)) = db.remove_rows(&table, after).await? else { return Ok(None) };
            db.note_removed(rows as i64).await?;
            db.schedule_removal(Some(until)).await.map(|()| Some(last))
        });
        let Some(last) = removing.await? else { return Ok(()) };
        after = last;
    }
}

async fn write<T: Send + 'static>(
    engine: &Engine,
    id: TenantId,
    work: impl AsyncFnOnce(TenantDb) -> Result<T> + Send + 'static,
) -> Result<T> {
    engine.store().write(async move |db| work(db.tenant(id)).await).await
}
