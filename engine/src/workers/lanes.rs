//! One round of one tenant in one lane: claims some chores that are due, and does them outside any transaction.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};

use super::{POLL_INTERVAL, chores};
use crate::store::{Chore, Lane, Rows};
use crate::{Result, Tenant, gathering};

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

/// Chores with the same line are done in order. Different lines run side by side, and so share reads and commits.
fn line(chore: &Chore) -> i64 {
    match chore.key() {
        (Lane::Messages | Lane::Signals, ..) => 0,
        (_, subject, _) => subject,
    }
}

/// Gives the time until it is worth trying again.
pub(crate) async fn round(tenant: &Tenant, lane: Lane) -> Result<Duration> {
    // These are the lanes through which an instance can keep itself running.
    if matches!(lane, Lane::Agendas | Lane::Timers) {
        tenant.require_script_time()?;
    }
    let engine = tenant.engine().clone();
    let claim = tenant.write(async move |db| {
        let now = engine.now();
        Ok((db.claim_chores(lane, now, now + CLAIM, chores_per_claim(lane)).await?, now + CLAIM))
    });
    let ((claimed, until), mut lines) = (claim.await?, BTreeMap::<_, Vec<_>>::new());
    for chore in claimed {
        lines.entry(line(&chore)).or_default().push(chore);
    }
    // Another node holds what is due, for as long as its own claim takes to commit.
    let pause = if lines.is_empty() { POLL_INTERVAL / 10 } else { Duration::ZERO };
    let lines = lines.into_values().map(|chores| work_line(tenant, chores, until));
    for outcome in gathering(join_all(lines.map(|line| AssertUnwindSafe(line).catch_unwind()))).await {
        match outcome {
            Ok(Ok(())) => {}
            Ok(Err(error)) => tracing::warn!(?lane, %error, "chores failed, and will be tried again"),
            Err(_) => tracing::error!(?lane, "a chore panicked, and will be tried again"),
        }
    }
    Ok(pause)
}

async fn work_line(tenant: &Tenant, line: Vec<Chore>, claimed_until: Timestamp) -> Result<()> {
    let (mut rows, mut outcome) = (Rows::new(tenant.id()), Ok(()));
    for chore in &line {
        outcome = outcome.and(chores::perform(tenant, chore, claimed_until, &mut rows).await);
    }
    if !rows.is_empty() {
        tenant.store(rows).await?;
    }
    outcome
}
