//! The log of a webhook's deliveries, replays and pings.

use async_graphql::{Context, Enum, ID, InputObject, Object};
use stepwell_engine::events::EventId;
use stepwell_engine::service::webhooks::deliveries;
use stepwell_engine::{Result, made_at, store};

use super::caller;
use super::scalars::{DateTime, Json, saturated};

/// What has become of a delivery.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "store::DeliveryStatus")]
pub(super) enum WebhookDeliveryStatus {
    /// It is being sent, or waits for its next attempt.
    Pending,
    /// The receiver answered with a 2xx status.
    Delivered,
    /// Every attempt has failed. It can be replayed.
    Failed,
}

struct WebhookAttempt<'a>(&'a store::DeliveryAttempt);

/// One request to a receiver.
#[Object]
impl WebhookAttempt<'_> {
    /// When it was made.
    async fn at(&self) -> DateTime {
        DateTime(self.0.at)
    }

    /// How long it took.
    async fn milliseconds(&self) -> u32 {
        self.0.milliseconds
    }

    /// The answer's HTTP status, if there was an answer.
    async fn status_code(&self) -> Option<u16> {
        self.0.status_code
    }

    /// Why there was no answer.
    async fn error(&self) -> Option<&str> {
        self.0.error.as_deref()
    }

    /// The first 500 bytes of an answer that was no success.
    async fn response(&self) -> Option<&str> {
        self.0.response.as_deref()
    }
}

pub(super) struct WebhookDelivery(pub store::Delivery);

/// One event on its way to one webhook.
#[Object]
impl WebhookDelivery {
    /// The event's id, which is `webhook-id` at every attempt.
    async fn event_id(&self) -> ID {
        EventId(self.0.event).into()
    }

    /// The event's type.
    async fn event_type(&self) -> &str {
        &self.0.kind
    }

    /// What has become of it.
    async fn status(&self) -> WebhookDeliveryStatus {
        self.0.status.into()
    }

    /// When the event occurred.
    async fn created_at(&self) -> DateTime {
        DateTime(made_at(self.0.event))
    }

    /// When a pending one is next tried, unless an attempt under way succeeds.
    async fn next_attempt_at(&self) -> Option<DateTime> {
        self.0.due_at.map(DateTime)
    }

    /// The body that is sent.
    async fn payload(&self, context: &Context<'_>) -> Result<Json> {
        deliveries::payload(caller(context), &self.0).await.map(Json)
    }

    /// The last 30 attempts, oldest first.
    async fn attempts(&self) -> Vec<WebhookAttempt<'_>> {
        self.0.attempts.iter().map(WebhookAttempt).collect()
    }
}

/// Which delivery to send again.
#[derive(InputObject)]
struct ReplayWebhookDeliveryInput {
    /// The webhook's id.
    webhook_id: ID,
    /// The event's id.
    event_id: ID,
}

/// Which deliveries to send again.
#[derive(InputObject)]
struct ReplayWebhookDeliveriesInput {
    /// The webhook's id.
    webhook_id: ID,
    /// `FAILED` unless given. `PENDING` cuts short the wait for retries.
    status: Option<WebhookDeliveryStatus>,
    /// Only events from this time on.
    since: Option<DateTime>,
}

#[derive(Default)]
pub(super) struct DeliveryMutations;

#[Object]
impl DeliveryMutations {
    /// Sends a `webhook.ping` event once, and answers with what came of it. Administrators only.
    async fn ping_webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The webhook's id.")] id: ID,
    ) -> Result<WebhookDelivery> {
        deliveries::ping(caller(context), &id).await.map(WebhookDelivery)
    }

    /// Sends an event again, under the same id and with all its retries. Administrators only.
    async fn replay_webhook_delivery(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The delivery.")] input: ReplayWebhookDeliveryInput,
    ) -> Result<WebhookDelivery> {
        deliveries::replay(caller(context), &input.webhook_id, &input.event_id).await.map(WebhookDelivery)
    }

    /// Replays all of a webhook's deliveries that have one status, and gives their number. Administrators only.
    async fn replay_webhook_deliveries(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The deliveries.")] input: ReplayWebhookDeliveriesInput,
    ) -> Result<i32> {
        let (status, since) = (input.status.unwrap_or(WebhookDeliveryStatus::Failed), input.since.map(|at| at.0));
        deliveries::replay_all(caller(context), &input.webhook_id, status.into(), since).await.map(saturated)
    }
}
