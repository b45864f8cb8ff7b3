//! Webhooks that send events.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use stepwell_engine::service::integrations::{self, InterestInput};
use stepwell_engine::service::webhooks::{self, WebhookChanges, deliveries};
use stepwell_engine::store::DeliveryStatus;
use stepwell_engine::{Result, events, made_at};

use super::paging::{Connection, page_request};
use super::scalars::DateTime;
use super::webhook_deliveries::{WebhookDelivery, WebhookDeliveryStatus};
use super::{caller, visit};

/// A type of event that webhooks and feeds can subscribe to.
#[derive(SimpleObject)]
struct EventType {
    /// Its name, such as `instance.ended`.
    name: &'static str,
    /// When it occurs.
    description: &'static str,
}

struct Webhook(events::Webhook);

/// A URL that is sent events, signed as Standard Webhooks describes.
#[Object]
impl Webhook {
    /// The webhook's id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Where events are posted.
    async fn url(&self) -> &str {
        &self.0.url
    }

    /// What it is for.
    async fn description(&self) -> Option<&str> {
        self.0.description.as_deref()
    }

    /// The types of event that it is sent.
    async fn events(&self) -> &[String] {
        &self.0.interest.events
    }

    /// The keys of the processes whose events it is sent. Empty for all.
    async fn processes(&self) -> &[String] {
        &self.0.interest.processes
    }

    /// The variables that its events carry.
    async fn variables(&self) -> &[String] {
        &self.0.interest.variables
    }

    /// Whether it takes and sends events.
    async fn enabled(&self) -> bool {
        self.0.disabled.is_none()
    }

    /// Why it does not.
    async fn disabled_reason(&self) -> Option<&str> {
        self.0.disabled.as_deref()
    }

    /// When it was created.
    async fn created_at(&self) -> DateTime {
        DateTime(made_at(self.0.id))
    }

    /// Until when requests are also signed with the secret from before the last rotation.
    async fn previous_secret_expires_at(&self, context: &Context<'_>) -> Option<DateTime> {
        self.0.secrets.previous_expires_at(visit(context).engine.now()).map(DateTime)
    }

    /// How many deliveries are still to be made. It stops counting at 10,000.
    async fn pending_count(&self, context: &Context<'_>) -> Result<usize> {
        deliveries::count(caller(context), &self.0, DeliveryStatus::Pending).await
    }

    /// How many were given up. It stops counting at 10,000.
    async fn failed_count(&self, context: &Context<'_>) -> Result<usize> {
        deliveries::count(caller(context), &self.0, DeliveryStatus::Failed).await
    }

    /// Its deliveries of the last 30 days, newest first.
    async fn deliveries(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only those with this status.")] status: Option<WebhookDeliveryStatus>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<WebhookDelivery>> {
        let request = page_request(first, after)?;
        let page = deliveries::list(caller(context), &self.0, status.map(Into::into), &request).await?;
        Ok(Connection::new(page, |delivery| delivery.event, WebhookDelivery))
    }
}

/// A webhook with its new secret.
#[derive(SimpleObject)]
struct NewWebhook {
    /// The webhook's id.
    id: ID,
    /// The Standard Webhooks signing secret, shown once.
    secret: String,
    /// The webhook.
    webhook: Webhook,
}

impl From<(events::Webhook, String)> for NewWebhook {
    fn from((webhook, secret): (events::Webhook, String)) -> Self {
        Self { id: webhook.id.into(), secret, webhook: Webhook(webhook) }
    }
}

/// A URL, and the events to send it.
#[derive(InputObject)]
struct CreateWebhookInput {
    /// Where to post. A private address needs the operator's leave.
    url: String,
    /// Event types such as `instance.ended`, families such as `task.*`, or `*`.
    events: Vec<String>,
    /// The keys of the processes whose events to send. All, unless given.
    processes: Option<Vec<String>>,
    /// The variables that events carry. None, unless given.
    variables: Option<Vec<String>>,
    /// What it is for.
    description: Option<String>,
}

/// Changes to a webhook. What is left out stays as it is.
#[derive(InputObject)]
struct UpdateWebhookInput {
    /// The webhook's id.
    id: ID,
    /// Where to post, pending deliveries included.
    url: Option<String>,
    /// Event types, families, or `*`.
    events: Option<Vec<String>>,
    /// The keys of the processes whose events to send, or `*` for all. An empty list is refused.
    processes: Option<Vec<String>>,
    /// The variables that events carry.
    variables: Option<Vec<String>>,
    /// What it is for. Blank removes it.
    description: Option<String>,
    /// A disabled webhook holds its pending deliveries, and misses the events that occur meanwhile.
    enabled: Option<bool>,
}

/// Whose secret to replace.
#[derive(InputObject)]
struct RotateWebhookSecretInput {
    /// The webhook's id.
    id: ID,
    /// How long requests are signed with the old secret too: a day unless given, at most 30 days.
    overlap_seconds: Option<i32>,
}

#[derive(Default)]
pub(super) struct WebhookQueries;

#[Object]
impl WebhookQueries {
    /// The types of event. Administrators only.
    async fn event_types(&self, context: &Context<'_>) -> Result<Vec<EventType>> {
        let types = integrations::event_types(caller(context))?.iter();
        Ok(types.map(|kind| EventType { name: kind.name(), description: kind.description() }).collect())
    }

    /// The tenant's webhooks, oldest first. Administrators only.
    async fn webhooks(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Webhook>> {
        let page = webhooks::list(caller(context), &page_request(first, after)?)?;
        Ok(Connection::new(page, |webhook| webhook.id, Webhook))
    }

    /// One webhook, or null if there is none with this id. Administrators only.
    async fn webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The webhook's id.")] id: ID,
    ) -> Result<Option<Webhook>> {
        Ok(webhooks::get(caller(context), &id)?.map(Webhook))
    }
}

#[derive(Default)]
pub(super) struct WebhookMutations;

#[Object]
impl WebhookMutations {
    /// Subscribes a URL to the events that occur from now on. Administrators only.
    async fn create_webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The URL and its events.")] input: CreateWebhookInput,
    ) -> Result<NewWebhook> {
        let CreateWebhookInput { url, events, processes, variables, description } = input;
        let interest = InterestInput { events: Some(events), processes, variables };
        webhooks::create(caller(context), &url, interest, description).await.map(NewWebhook::from)
    }

    /// Changes, disables or enables a webhook. Administrators only.
    async fn update_webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The webhook and its changes.")] input: UpdateWebhookInput,
    ) -> Result<Webhook> {
        let UpdateWebhookInput { id, url, events, processes, variables, description, enabled } = input;
        let interest = InterestInput { events, processes, variables };
        let changes = WebhookChanges { url, interest, description, is_enabled: enabled };
        webhooks::update(caller(context), &id, changes).await.map(Webhook)
    }

    /// Gives a webhook a new secret. Administrators only.
    async fn rotate_webhook_secret(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The webhook, and how long its old secret lasts.")] input: RotateWebhookSecretInput,
    ) -> Result<NewWebhook> {
        webhooks::rotate_secret(caller(context), &input.id, input.overlap_seconds).await.map(NewWebhook::from)
    }

    /// Deletes a webhook, with its pending deliveries and its log, and gives its id. Administrators only.
    async fn delete_webhook(&self, context: &Context<'_>, #[graphql(desc = "The webhook's id.")] id: ID) -> Result<ID> {
        webhooks::delete(caller(context), &id).await.map(ID::from)
    }
}
