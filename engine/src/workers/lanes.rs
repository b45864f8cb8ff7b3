//! One lane's worker: claims the chores that are due, does them outside any transaction, and sleeps until the next.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};

use super::{POLL_INTERVAL, chores};
use crate::store::{Chore, Lane, Rows};
use crate::{Engine, Result, TenantId};

/// After this, a chore that is not finished is due again. Doing one twice is harmless, so it can be short.
pub(crate) const CLAIM: SignedDuration = SignedDuration::from_secs(3);

fn chores_per_claim(lane: Lane) -> i64 {
    match lane {
        Lane::Agendas => 8,
        Lane::Batches => 2,
        Lane::Signals => 16,
        Lane::Mail => 32,
        Lane::Messages => 64,
        Lane::Timers | Lane::MessageWaits | Lane::Leftovers => 256,
    }
}

/// Chores with the same line are done in order. Different lines run side by side, and so share their commits.
fn line(chore: &Chore) -> i64 {
    match chore.key() {
        (Lane::Messages | Lane::Signals, ..) => 0,
        (_, subject, _) => subject,
    }
}

pub(super) async fn work(engine: &Engine, lane: Lane) {
    let alarm = engine.store().alarms().of(lane);
    loop {
        // Whatever is committed while the worker looks must make it look again.
        alarm.set_for(i64::MAX);
        match round(engine, lane).await {
            Ok(Duration::ZERO) => tokio::task::yield_now().await,
            Ok(pause) => {
                alarm.set_for((engine.now() + pause).as_microsecond());
                let _ = tokio::time::timeout(pause, alarm.rung()).await;
            }
            Err(error) => {
                tracing::warn!(?lane, %error, "cannot claim chores");
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        }
    }
}

/// Gives the time until there is more to do.
async fn round(engine: &Engine, lane: Lane) -> Result<Duration> {
    let pause = engine.pause_until(engine.store().read().await?.next_chore_at(lane).await?);
    if !pause.is_zero() {
        return Ok(pause);
    }
    let now = engine.now();
    let until = now + CLAIM;
    let claim = engine.store().write(async move |db| db.claim_chores(lane, now, until, chores_per_claim(lane)).await);
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for (tenant, chore) in claim.await? {
        lines.entry((tenant, line(&chore))).or_default().push(chore);
    }
    // Another node holds what is due, for as long as its own claim takes to commit.
    let pause = if lines.is_empty() { POLL_INTERVAL / 10 } else { Duration::ZERO };
    let lines = lines.into_iter().map(|((tenant, _), chores)| work_line(engine, tenant, chores, until));
    for outcome in join_all(lines.map(|line| AssertUnwindSafe(line).catch_unwind())).await {
        match outcome {
            Ok(Ok(())) => {}
            Ok(Err(error)) => tracing::warn!(?lane, %error, "chores failed, and will be tried again"),
            Err(_) => tracing::error!(?lane, "a chore panicked, and will be tried again"),
        }
    }
    Ok(pause)
}

async fn work_line(engine: &Engine, tenant: TenantId, line: Vec<Chore>, claimed_until: Timestamp) -> Result<()> {
    let tenant = engine.tenant(tenant).await?;
    let (mut rows, mut outcome) = (Rows::new(tenant.id()), Ok(()));
    for chore in &line {
        outcome = outcome.and(chores::perform(&tenant, chore, claimed_until, &mut rows).await);
    }
    if !rows.is_empty() {
        tenant.store(rows).await?;
    }
    outcome
}
