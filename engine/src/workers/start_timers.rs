//! Timer start events. An occurrence is its start's idempotency key, so it starts one instance, whoever fires it.

use std::time::Duration;

use futures_util::future::join_all;
use stepwell_scripting::Fields;

use super::POLL_INTERVAL;
use crate::runtime::Lineage;
use crate::store::{Standing, StartTimer};
use crate::{Engine, Result};

const TIMERS_PER_ROUND: i64 = 32;

pub(super) async fn work(engine: &Engine) {
    loop {
        let pause = round(engine).await.inspect_err(|error| tracing::warn!(%error, "cannot fire timer start events"));
        tokio::time::sleep(pause.unwrap_or(POLL_INTERVAL)).await;
    }
}

/// Gives the time until there is more to do.
async fn round(engine: &Engine) -> Result<Duration> {
    let timers = engine.store().read().await?.next_start_timers(TIMERS_PER_ROUND).await?;
    let pause = engine.pause_until(timers.first().map(|timer| timer.next.due.as_microsecond()));
    let due = timers.into_iter().filter(|timer| timer.next.due <= engine.now());
    join_all(due.map(|timer| fire(engine, timer))).await.into_iter().collect::<Result<()>>()?;
    Ok(pause)
}

async fn fire(engine: &Engine, timer: StartTimer) -> Result<()> {
    let (tenant, starter) = (engine.tenant(timer.tenant).await?, &timer.starter);
    let key = format!("timer {} {:?} {:?}", timer.next.due, starter.process, starter.element);
    let command = starter.command(None, Fields::new());
    if tenant.standing(starter.definition()).await? == Standing::Active
        && let Err(error) = tenant.start(None, &command, Some(&key), &Lineage::default()).await
    {
        tenant.note_failed_start(starter, error).await?;
    }
    let next = timer.schedule.next(timer.next, engine.now());
    tenant.write(async move |db| db.advance_start_timer(&timer, next).await).await
}
