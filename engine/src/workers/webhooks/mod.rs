//! Sends the outbox, on a thread of its own so that no step or scan delays a delivery.
//!
//! Each webhook that has something due gets a courier of its own, so one receiver's trouble holds up no other.

pub(crate) mod attempt;
mod courier;
mod forgetting;

use std::collections::HashMap;
use std::rc::Rc;

use futures_util::future::join3;
use tokio::sync::{Notify, oneshot};
use tokio::task::{JoinHandle, LocalSet, spawn_local};
use tokio::time::MissedTickBehavior;

use super::POLL_INTERVAL;
use crate::{Engine, Origin, Result, StartError, TenantId};

/// Further webhooks wait for a courier to fall idle.
const MAX_COURIERS: usize = 2000;

/// The thread ends when what is given is dropped. What was being sent then is sent again when its lease runs out.
pub(super) fn start(engine: Engine) -> Result<oneshot::Sender<()>, StartError> {
    let failure = "cannot start sending webhooks";
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let (runtime, (running, stopped)) = (runtime.map_err(StartError::context(failure))?, oneshot::channel());
    let work = move || {
        LocalSet::new().block_on(&runtime, async {
            let relay = engine.store().relay_news(engine.next_id());
            tokio::select! {
                _ = join3(dispatch(&engine), relay, forgetting::work(&engine)) => {}
                _ = stopped => {}
            }
        });
    };
    std::thread::Builder::new().name("webhooks".into()).spawn(work).map_err(StartError::context(failure))?;
    Ok(running)
}

async fn dispatch(engine: &Engine) {
    let mut couriers = HashMap::<(TenantId, i64), (Rc<Notify>, JoinHandle<()>)>::new();
    let mut polls = tokio::time::interval(POLL_INTERVAL);
    polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let due = tokio::select! {
            due = engine.store().news().due_webhooks() => Vec::from_iter(due),
            _ = polls.tick() => {
                couriers.retain(|_, (_, courier)| !courier.is_finished());
                poll(engine).await.inspect_err(|error| tracing::warn!(%error, "cannot read the outbox")).unwrap_or_default()
            }
        };
        for webhook in due {
            if let Some((bell, _)) = couriers.get(&webhook).filter(|(_, courier)| !courier.is_finished()) {
                bell.notify_one();
            } else if couriers.len() < MAX_COURIERS {
                let bell = Rc::new(Notify::new());
                couriers.insert(
                    webhook,
                    (
                        bell.clone(),
                        spawn_local(Origin::of_tenant(webhook.0).scope(courier::work(engine.clone(), webhook, bell))),
                    ),
                );
            }
        }
    }
}

/// Finds retries, leases that have run out, and whatever news was lost.
async fn poll(engine: &Engine) -> Result<Vec<(TenantId, i64)>> {
    engine.store().read().await?.due_webhooks(engine.now()).await
}
