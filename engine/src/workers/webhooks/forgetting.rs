//! Removes old deliveries and feed events, and all those of what has been deleted.

use std::time::Duration;

use jiff::SignedDuration;

use crate::runtime::first_id_at;
use crate::{Engine, Result};

const EVENT_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Commands that began before a deletion may still add rows.
const DELETION_GRACE: SignedDuration = SignedDuration::from_mins(5);
const INTERVAL: Duration = Duration::from_secs(15 * 60);

pub(super) async fn work(engine: &Engine) {
    loop {
        if let Err(error) = forget(engine).await {
            tracing::warn!(%error, "cannot remove old deliveries and feed events");
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn forget(engine: &Engine) -> Result<()> {
    let (store, now) = (engine.store(), engine.now());
    for (tenant, id, deleted_at) in store.read().await?.all_integrations().await? {
        if !engine.tenant(tenant).await?.is_active() {
            continue;
        }
        let is_gone = deleted_at.is_some_and(|at| at + DELETION_GRACE < now);
        // A feed's reader learns of a loss from the gap in the positions, so every event must have had one.
        if deleted_at.is_none() && store.read().await?.tenant(tenant).has_unplaced_events(id).await? {
            while store.write(async move |db| db.tenant(tenant).place_events(id).await).await? {}
        }
        let before = if is_gone { i64::MAX } else { first_id_at(now - EVENT_LIFE) };
        while store.write(async move |db| db.tenant(tenant).forget_rows_of(id, before).await).await? {}
        if is_gone {
            store.write(async move |db| db.tenant(tenant).forget_integration(id).await).await?;
        }
    }
    Ok(())
}
