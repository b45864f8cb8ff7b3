//! Timer start events. An occurrence is its start's idempotency key, so it starts one instance, whoever fires it.

use futures_util::future::join_all;
use stepwell_scripting::Fields;

use crate::runtime::Lineage;
use crate::store::{Standing, StartTimer};
use crate::{Result, Tenant};

const TIMERS_PER_ROUND: i64 = 32;

/// A timer whose start a limit refuses stays due.
pub(super) async fn round(tenant: &Tenant) -> Result<()> {
    let due = tenant.read().await?.due_start_timers(tenant.engine().now(), TIMERS_PER_ROUND).await?;
    join_all(due.into_iter().map(|timer| fire(tenant, timer))).await.into_iter().collect()
}

async fn fire(tenant: &Tenant, timer: StartTimer) -> Result<()> {
    let starter = &timer.starter;
    let key = format!("timer {} {:?} {:?}", timer.next.due, starter.process, starter.element);
    let command = starter.command(None, Fields::new());
    if tenant.standing(starter.definition()).await? == Standing::Active
        && let Err(error) = tenant.start(None, &command, Some(&key), &Lineage::default()).await
    {
        tenant.note_failed_start(starter, error).await?;
    }
    let next = timer.schedule.next(timer.next, tenant.engine().now());
    tenant.write(async move |db| db.advance_start_timer(&timer, next).await).await
}
