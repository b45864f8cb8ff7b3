//! Shares one duty between tenants. Each that has something due gets a round of its own, and then goes to the back.
//!
//! Rounds run side by side, so a tenant whose work is slow, or that has a great deal of it, delays only its own.

use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::{POLL_INTERVAL, lanes, start_timers};
use crate::store::{Alarm, Duty, Lane};
use crate::{Engine, Error, Origin, Result, TenantId};

/// A round's own commits ring the alarm, and must not keep the worker looking.
const PAUSE_BETWEEN_LOOKS: Duration = Duration::from_millis(5);

fn rounds_at_once(duty: Duty) -> usize {
    match duty {
        Duty::Chores(Lane::Batches) => 4,
        Duty::Chores(_) | Duty::StartTimers => 16,
    }
}

struct Rota<'a> {
    engine: &'a Engine,
    duty: Duty,
    /// First come, first served.
    places: Rc<Semaphore>,
    rounds: JoinSet<TenantId>,
    /// Those whose round waits, runs or rests.
    engaged: HashSet<TenantId>,
}

pub(super) async fn work(engine: &Engine, duty: Duty) {
    let silent = Alarm::default();
    let alarm = match duty {
        Duty::Chores(lane) => engine.store().alarms().of(lane),
        Duty::StartTimers => &silent,
    };
    let places = Rc::new(Semaphore::new(rounds_at_once(duty)));
    let mut rota = Rota { engine, duty, places, rounds: JoinSet::new(), engaged: HashSet::new() };
    loop {
        // Whatever is committed while the worker looks must make it look again.
        alarm.set_for(i64::MAX);
        let pause = rota.begin_rounds().await.unwrap_or_else(|error| {
            tracing::warn!(?duty, %error, "cannot look for work");
            POLL_INTERVAL
        });
        alarm.set_for((engine.now() + pause).as_microsecond());
        let is_busy = !rota.rounds.is_empty();
        let rung = async {
            if is_busy {
                sleep(PAUSE_BETWEEN_LOOKS).await;
            }
            alarm.rung().await;
        };
        let mut ended = tokio::select! {
            Some(ended) = rota.rounds.join_next() => Some(ended),
            _ = timeout(pause, rung) => None,
        };
        while let Some(Ok(tenant)) = ended.take().or_else(|| rota.rounds.try_join_next()) {
            rota.engaged.remove(&tenant);
        }
    }
}

impl Rota<'_> {
    /// Gives the time until some other tenant has something due.
    async fn begin_rounds(&mut self) -> Result<Duration> {
        let mut queues = self.engine.store().read().await?.first_due(self.duty).await?;
        queues.retain(|(tenant, _)| !self.engaged.contains(tenant));
        queues.sort_by_key(|&(_, due_at)| due_at);
        for (tenant, due_at) in queues {
            let pause = self.engine.pause_until(Some(due_at));
            if !pause.is_zero() {
                return Ok(pause);
            }
            self.engaged.insert(tenant);
            let turn = take_turn(self.engine.clone(), self.duty, tenant, self.places.clone());
            self.rounds.spawn_local(Origin::of_tenant(tenant).scope(turn));
        }
        Ok(POLL_INTERVAL)
    }
}

async fn take_turn(engine: Engine, duty: Duty, tenant: TenantId, places: Rc<Semaphore>) -> TenantId {
    let rest = match AssertUnwindSafe(round(&engine, duty, tenant, &places)).catch_unwind().await {
        Ok(Ok(rest)) => rest,
        Ok(Err(Error::ShareUsedUp(_))) => POLL_INTERVAL,
        Ok(Err(error)) => {
            tracing::warn!(?duty, %error, "background work failed, and will be tried again");
            POLL_INTERVAL
        }
        Err(_) => {
            tracing::error!(?duty, "background work panicked, and will be tried again");
            POLL_INTERVAL
        }
    };
    if !rest.is_zero() {
        sleep(rest).await;
    }
    tenant
}

/// Gives the time for which the tenant is to be left alone.
async fn round(engine: &Engine, duty: Duty, tenant: TenantId, places: &Semaphore) -> Result<Duration> {
    let _place = places.acquire().await.map_err(Error::internal)?;
    let tenant = engine.tenant(tenant).await?;
    match duty {
        _ if !tenant.is_active() => Ok(POLL_INTERVAL / 10),
        Duty::Chores(lane) => lanes::round(&tenant, lane).await,
        Duty::StartTimers => start_timers::round(&tenant).await.map(|()| Duration::ZERO),
    }
}
