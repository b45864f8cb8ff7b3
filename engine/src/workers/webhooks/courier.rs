//! Sends one webhook's deliveries, many at a time. One transaction records the answers so far, and leases more.

use std::rc::Rc;
use std::time::Duration;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::attempt::{Endpoint, TIMEOUT, Tried, Verdict};
use crate::events::{Integration, Webhook};
use crate::store::{Act, Revised};
use crate::{Engine, Error, Result, Tenant, TenantId};

/// Nothing is leased before it can be sent, so this need only outlast one request.
const LEASE: Duration = TIMEOUT.saturating_add(Duration::from_secs(5));
/// A receiver earns more requests at a time by answering them, so one that hangs holds few connections.
const MIN_REQUESTS: usize = 4;
const MAX_REQUESTS: usize = 64;
/// Keeps a receiver that refuses everything at once from keeping the database busy.
const PAUSE_WHILE_FAILING: Duration = Duration::from_millis(40);
const MAX_IDLE_TIME: Duration = Duration::from_secs(10);

struct Courier {
    engine: Engine,
    tenant: TenantId,
    webhook: i64,
    /// Each with its lease.
    requests: JoinSet<(Tried, Timestamp)>,
    allowed_requests: usize,
    failures_in_a_row: usize,
}

pub(super) async fn work(engine: Engine, (tenant, webhook): (TenantId, i64), bell: Rc<Notify>) {
    let requests = JoinSet::new();
    let mut courier =
        Courier { engine, tenant, webhook, requests, allowed_requests: MIN_REQUESTS, failures_in_a_row: 0 };
    if let Err(error) = courier.run(&bell).await {
        tracing::warn!(%error, webhook, "cannot send a webhook's deliveries, which will be tried again");
    }
}

impl Courier {
    async fn run(&mut self, bell: &Notify) -> Result<()> {
        let mut answers = Vec::new();
        loop {
            self.exchange(std::mem::take(&mut answers)).await?;
            let (is_idle, has_room) = (self.requests.is_empty(), self.room() > 0);
            tokio::select! {
                Some(answer) = self.requests.join_next() => answers.push(answer.map_err(Error::internal)?),
                () = bell.notified(), if has_room => {}
                () = sleep(MAX_IDLE_TIME), if is_idle => return Ok(()),
            }
            if self.failures_in_a_row >= MIN_REQUESTS {
                sleep(PAUSE_WHILE_FAILING).await;
            }
            while let Some(answer) = self.requests.try_join_next() {
                answers.push(answer.map_err(Error::internal)?);
            }
        }
    }

    fn room(&self) -> usize {
        self.allowed_requests.saturating_sub(self.requests.len())
    }

    async fn exchange(&mut self, answers: Vec<(Tried, Timestamp)>) -> Result<()> {
        answers.iter().for_each(|(tried, _)| self.pace(tried.verdict));
        let tenant = self.engine.tenant(self.tenant).await?;
        if answers.iter().any(|(tried, _)| tried.verdict == Verdict::Gone) {
            disable(&tenant, self.webhook).await?;
        }
        let endpoint = match enabled(&tenant.integrations().webhooks, self.webhook) {
            Some(webhook) => Some(Rc::new(Endpoint::new(&tenant, webhook)?)),
            None if answers.is_empty() => return Ok(()),
            None => None,
        };
        let (engine, webhook, room) = (self.engine.clone(), self.webhook, endpoint.as_ref().map_or(0, |_| self.room()));
        let bookkeeping = tenant.write(async move |db| {
            try_join_all(answers.iter().map(|(tried, lease)| db.settle_delivery(&tried.delivery, *lease))).await?;
            let now = engine.now();
            Ok((db.claim_deliveries(webhook, now, now + LEASE, room).await?, now + LEASE))
        });
        let (claimed, lease) = bookkeeping.await?;
        let Some(endpoint) = endpoint else { return Ok(()) };
        for (delivery, body) in claimed {
            let endpoint = endpoint.clone();
            self.requests.spawn_local(async move { (endpoint.send(delivery, body).await, lease) });
        }
        Ok(())
    }

    fn pace(&mut self, verdict: Verdict) {
        (self.allowed_requests, self.failures_in_a_row) = match verdict {
            Verdict::Taken => ((self.allowed_requests + 1).min(MAX_REQUESTS), 0),
            Verdict::Failed | Verdict::Gone => {
                ((self.allowed_requests / 2).max(MIN_REQUESTS), self.failures_in_a_row.saturating_add(1))
            }
        };
    }
}

fn enabled(webhooks: &[Webhook], id: i64) -> Option<&Webhook> {
    webhooks.iter().find(|webhook| webhook.id == id && webhook.disabled.is_none())
}

async fn disable(tenant: &Tenant, id: i64) -> Result<()> {
    let now = tenant.engine().now();
    let disabling = tenant.revise(Revised::Integrations, async move |db| {
        let Some(webhook) = enabled(&db.integrations().await?.webhooks, id).cloned() else { return Ok(()) };
        let disabled = Some("The receiver answered 410 Gone.".into());
        let webhook = Integration::Webhook(Webhook { disabled, ..webhook });
        db.save_integration(&webhook).await?;
        db.record(Act::new(None, "webhook.disabled", id).with(webhook.summary()), now).await
    });
    disabling.await?;
    tenant.reload_integrations().await
}
