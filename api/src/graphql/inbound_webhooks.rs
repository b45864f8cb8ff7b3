//! Webhooks that take signed requests from other systems.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use stepwell_engine::events::{self, Scheme};
use stepwell_engine::service::inbound::{self, InboundChanges};
use stepwell_engine::{Result, made_at};

use super::inbound_deliveries::InboundDelivery;
use super::paging::{Connection, page_request};
use super::scalars::DateTime;
use super::{caller, visit};

/// What a delivery does.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "events::InboundAction")]
enum InboundAction {
    /// Starts the latest version of a process.
    StartProcess,
    /// Publishes a message.
    PublishMessage,
}

/// How a sender signs.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum SignatureScheme {
    /// As Standard Webhooks describes: the id, the time and the body.
    Standard,
    /// The body alone, in hex or Base64, as GitHub and Shopify do.
    #[graphql(name = "HMAC_SHA256")]
    HmacSha256,
}

struct InboundWebhook(events::InboundWebhook);

/// A URL at which signed requests start a process or publish a message.
#[Object]
impl InboundWebhook {
    /// The webhook's id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// The last part of its URL.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Where senders post.
    async fn url(&self, context: &Context<'_>) -> Result<String> {
        inbound::url(caller(context), &self.0)
    }

    /// What a delivery does.
    async fn action(&self) -> InboundAction {
        self.0.action.into()
    }

    /// The process's key, or the message's name.
    async fn target(&self) -> &str {
        &self.0.target
    }

    /// The Rhai script that reads a delivery. Without one, the payload's fields are the variables.
    async fn mapping(&self) -> Option<&str> {
        self.0.mapping.as_deref()
    }

    /// How its sender signs.
    async fn scheme(&self) -> SignatureScheme {
        match self.0.scheme {
            Scheme::Standard => SignatureScheme::Standard,
            Scheme::Body { .. } => SignatureScheme::HmacSha256,
        }
    }

    /// For `HMAC_SHA256`, the header that holds the signature.
    async fn signature_header(&self) -> Option<&str> {
        if let Scheme::Body { signature_header, .. } = &self.0.scheme { Some(signature_header.as_str()) } else { None }
    }

    /// For `HMAC_SHA256`, the header that holds the delivery's id.
    async fn id_header(&self) -> Option<&str> {
        if let Scheme::Body { id_header, .. } = &self.0.scheme { Some(id_header.as_str()) } else { None }
    }

    /// Whether it accepts deliveries.
    async fn enabled(&self) -> bool {
        self.0.is_enabled
    }

    /// When it was created.
    async fn created_at(&self) -> DateTime {
        DateTime(made_at(self.0.id))
    }

    /// Until when the secret from before the last rotation is accepted too.
    async fn previous_secret_expires_at(&self, context: &Context<'_>) -> Option<DateTime> {
        self.0.secrets.previous_expires_at(visit(context).engine.now()).map(DateTime)
    }

    /// What has arrived in the last 30 days, newest first.
    async fn deliveries(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<InboundDelivery>> {
        let page = inbound::arrivals(caller(context), &self.0, &page_request(first, after)?).await?;
        Ok(Connection::new(page, |arrival| arrival.id, InboundDelivery::from))
    }
}

/// What a sender needs to know.
#[derive(SimpleObject)]
struct NewInboundWebhook {
    /// The webhook's id.
    id: ID,
    /// Where to post.
    url: String,
    /// The signing secret, shown once.
    secret: String,
}

impl NewInboundWebhook {
    fn new(context: &Context<'_>, (webhook, secret): (events::InboundWebhook, String)) -> Result<Self> {
        Ok(Self { id: webhook.id.into(), url: inbound::url(caller(context), &webhook)?, secret })
    }
}

/// A URL's name, and what its deliveries do.
#[derive(InputObject)]
struct CreateInboundWebhookInput {
    /// The last part of the URL: letters, digits, `-` and `_`.
    name: String,
    /// What a delivery does.
    action: InboundAction,
    /// The process's key, or the message's name.
    target: String,
    /// Rhai that reads `payload` and `headers`, and gives a map of `variables` and `businessKey`, and for a message
    /// `correlationKey` and `instanceId`. If it gives nothing, the delivery is ignored.
    mapping: Option<String>,
    /// `STANDARD` unless given.
    scheme: Option<SignatureScheme>,
    /// For `HMAC_SHA256`, the signature's header: `X-Hub-Signature-256` unless given.
    signature_header: Option<String>,
    /// For `HMAC_SHA256`, the header of the delivery's id: `X-GitHub-Delivery` unless given.
    id_header: Option<String>,
    /// The secret, if the sender issues it. Else one is made.
    secret: Option<String>,
}

/// Changes to an inbound webhook. What is left out stays as it is.
#[derive(InputObject)]
struct UpdateInboundWebhookInput {
    /// The webhook's id.
    id: ID,
    /// What a delivery does.
    action: Option<InboundAction>,
    /// The process's key, or the message's name.
    target: Option<String>,
    /// The Rhai script. Blank removes it.
    mapping: Option<String>,
    /// A disabled webhook refuses deliveries.
    enabled: Option<bool>,
}

/// Whose secret to replace.
#[derive(InputObject)]
struct RotateInboundWebhookSecretInput {
    /// The webhook's id.
    id: ID,
    /// How long the old secret is accepted too: a day unless given, at most 30 days.
    overlap_seconds: Option<i32>,
    /// The new secret, if the sender issues it. Else one is made.
    secret: Option<String>,
}

#[derive(Default)]
pub(super) struct InboundQueries;

#[Object]
impl InboundQueries {
    /// The tenant's inbound webhooks, oldest first. Administrators only.
    async fn inbound_webhooks(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<InboundWebhook>> {
        let page = inbound::list(caller(context), &page_request(first, after)?)?;
        Ok(Connection::new(page, |webhook| webhook.id, InboundWebhook))
    }

    /// One inbound webhook, or null if there is none with this id. Administrators only.
    async fn inbound_webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The webhook's id.")] id: ID,
    ) -> Result<Option<InboundWebhook>> {
        Ok(inbound::get(caller(context), &id)?.map(InboundWebhook))
    }
}

#[derive(Default)]
pub(super) struct InboundMutations;

#[Object]
impl InboundMutations {
    /// Opens a URL for another system. Administrators only.
    async fn create_inbound_webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The name, the action and the signature.")] input: CreateInboundWebhookInput,
    ) -> Result<NewInboundWebhook> {
        let new = inbound::NewInboundWebhook {
            name: input.name,
            action: input.action.into(),
            target: input.target,
            mapping: input.mapping,
            signs_body: input.scheme == Some(SignatureScheme::HmacSha256),
            signature_header: input.signature_header,
            id_header: input.id_header,
            secret: input.secret,
        };
        NewInboundWebhook::new(context, inbound::create(caller(context), new).await?)
    }

    /// Changes, disables or enables an inbound webhook. Administrators only.
    async fn update_inbound_webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The webhook and its changes.")] input: UpdateInboundWebhookInput,
    ) -> Result<InboundWebhook> {
        let UpdateInboundWebhookInput { id, action, target, mapping, enabled } = input;
        let changes = InboundChanges { action: action.map(Into::into), target, mapping, is_enabled: enabled };
        inbound::update(caller(context), &id, changes).await.map(InboundWebhook)
    }

    /// Gives an inbound webhook a new secret. Administrators only.
    async fn rotate_inbound_webhook_secret(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The webhook, and how long its old secret lasts.")] input: RotateInboundWebhookSecretInput,
    ) -> Result<NewInboundWebhook> {
        let rotated = inbound::rotate_secret(caller(context), &input.id, input.secret, input.overlap_seconds).await?;
        NewInboundWebhook::new(context, rotated)
    }

    /// Deletes an inbound webhook with its log, and gives its id. Administrators only.
    async fn delete_inbound_webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The webhook's id.")] id: ID,
    ) -> Result<ID> {
        inbound::delete(caller(context), &id).await.map(ID::from)
    }
}
