//! One request to an inbound webhook: verified, mapped, carried out once, and logged.
//!
//! The start or message is stored under an idempotency key made of the delivery's id. So a delivery that comes twice
//! at once, or again after a crash before it was logged, still has its effect once.

use std::num::NonZeroU32;
use std::sync::Arc;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use stepwell_kernel::{Command, Key, RootId};

use super::mapping::{self, Mapped};
use super::verifying::{self, Headers};
use crate::events::{InboundAction, InboundWebhook};
use crate::runtime::Lineage;
use crate::runtime::messages::DEFAULT_MESSAGE_LIFE;
use crate::service::access::Target;
use crate::service::names;
use crate::store::{Arrival, ArrivalOutcome, Commit, Message, Rows};
use crate::{Engine, Error, Result, Tenant};

pub const MAX_INBOUND_BODY_BYTES: usize = 1 << 20;
const MAX_EXCERPT_BYTES: usize = 2000;
const MAX_REASON_CHARS: usize = 2000;
/// Anyone can send a request with a wrong signature, and must not be able to fill the disk by it.
const MAX_UNSIGNED_LOGGED_PER_MINUTE: NonZeroU32 = NonZeroU32::new(20).unwrap();

/// Counts each webhook's requests that were not signed rightly.
pub(crate) struct Refusals(DefaultKeyedRateLimiter<i64>);

impl Default for Refusals {
    fn default() -> Self {
        Refusals(RateLimiter::keyed(Quota::per_minute(MAX_UNSIGNED_LOGGED_PER_MINUTE)))
    }
}

pub struct Posted {
    pub headers: Headers,
    /// Nothing, if it is too large.
    pub body: Option<Vec<u8>>,
}

/// A refusal is logged, and given as the error.
pub async fn receive(engine: &Engine, slug: &str, name: &str, Posted { headers, body }: Posted) -> Result<Arrival> {
    let (tenant, webhook) = find(engine, slug, name).await?;
    // To a sender, this means that it is to try again later.
    tenant.require_active().map_err(|refusal| Error::Unavailable(refusal.to_string()))?;
    let delivery_id = verifying::delivery_id(&webhook.scheme, &headers).ok().map(String::from);
    let outcome = ArrivalOutcome::Refused;
    let mut arrival =
        Arrival { id: engine.next_id(), delivery_id, outcome, reason: None, instance: None, excerpt: None };
    let outcome = match signed_body(&tenant, &webhook, &headers, body) {
        Ok(body) => {
            // Only now, so that a stranger cannot use up the tenant's rate.
            tenant.admit_request()?;
            arrival.excerpt = Some(String::from_utf8_lossy(&body[..body.len().min(MAX_EXCERPT_BYTES)]).into_owned());
            take(&tenant, &webhook, (headers, body), &mut arrival).await
        }
        Err(error) if engine.0.refusals.0.check_key(&webhook.id).is_err() => return Err(error),
        Err(error) => Err(error),
    };
    match &outcome {
        Ok(outcome) => arrival.outcome = *outcome,
        Err(error) => arrival.reason = Some(error.to_string().chars().take(MAX_REASON_CHARS).collect()),
    }
    if matches!(arrival.outcome, ArrivalOutcome::Accepted | ArrivalOutcome::Duplicate) {
        arrival.excerpt = None;
    }
    if log(&tenant, &webhook, &arrival).await? == Commit::Lost && arrival.outcome == ArrivalOutcome::Accepted {
        arrival.outcome = ArrivalOutcome::Duplicate;
        log(&tenant, &webhook, &arrival).await?;
    }
    outcome.map(|_| arrival)
}

async fn find(engine: &Engine, slug: &str, name: &str) -> Result<(Tenant, Arc<InboundWebhook>)> {
    let unknown = || Error::NotFound("There is no inbound webhook at this URL.".into());
    let slug = names::slug("", slug).map_err(|_| unknown())?;
    let tenant = engine.tenant(engine.store().read().await?.tenant_by_slug(&slug).await?.ok_or_else(unknown)?).await?;
    let webhook = tenant.integrations().inbound.iter().find(|webhook| webhook.name.eq_ignore_ascii_case(name)).cloned();
    Ok((tenant, Arc::new(webhook.ok_or_else(unknown)?)))
}

fn signed_body(tenant: &Tenant, webhook: &InboundWebhook, headers: &Headers, body: Option<Vec<u8>>) -> Result<Vec<u8>> {
    let too_large = || Error::LimitExceeded(format!("The body size limit is {} MB.", MAX_INBOUND_BODY_BYTES >> 20));
    let body = body.ok_or_else(too_large)?;
    verifying::check(&webhook.scheme, &webhook.secrets.keys(tenant)?, headers, &body, tenant.engine().now())?;
    Ok(body)
}

async fn take(
    tenant: &Tenant,
    webhook: &Arc<InboundWebhook>,
    (headers, body): (Headers, Vec<u8>),
    arrival: &mut Arrival,
) -> Result<ArrivalOutcome> {
    let delivery_id = verifying::delivery_id(&webhook.scheme, &headers)?.to_owned();
    if let Some(first) = tenant.read().await?.accepted_arrival(webhook.id, &delivery_id).await? {
        arrival.instance = first.instance;
        return Ok(ArrivalOutcome::Duplicate);
    }
    if !webhook.is_enabled {
        return Err(Error::Conflict("This webhook is disabled.".into()));
    }
    tenant.require_script_time()?;
    let (host, settings) = (tenant.clone(), webhook.clone());
    let Some(mapped) = tenant.paced(move || mapping::run(&host, &settings, &headers, &body)).await?? else {
        arrival.reason = Some("The mapping gave nothing.".into());
        return Ok(ArrivalOutcome::Ignored);
    };
    arrival.instance = carry_out(tenant, webhook, mapped, format!("webhook {} {delivery_id}", webhook.id)).await?;
    Ok(ArrivalOutcome::Accepted)
}

/// Gives the instance that was started, or that took the message at once.
async fn carry_out(
    tenant: &Tenant,
    webhook: &InboundWebhook,
    mapped: Mapped,
    key: String,
) -> Result<Option<(RootId, Key)>> {
    let Mapped { variables, business_key, correlation_key, instance } = mapped;
    match webhook.action {
        InboundAction::StartProcess => {
            let definition = super::latest_version(tenant, &webhook.target).await?;
            let command = Command::Start { definition, start_event: None, business_key, variables };
            Ok(Some((tenant.start(None, &command, Some(&key), &Lineage::default()).await?.id, Key::ROOT)))
        }
        InboundAction::PublishMessage => {
            let engine = tenant.engine();
            let address = instance.map(|id| Target::instance(&id)).transpose()?.map(|target| target.address);
            let expires_at = engine.now() + DEFAULT_MESSAGE_LIFE;
            let message = Message {
                instance: address.map(|address| (address.root, address.key)),
                business_key,
                correlation_key,
                idempotency_key: Some(key),
                ..Message::new(engine.next_id(), webhook.target.as_str().into(), variables, expires_at)
            };
            Ok(Box::pin(tenant.publish(message)).await?.taker)
        }
    }
}

async fn log(tenant: &Tenant, webhook: &InboundWebhook, arrival: &Arrival) -> Result<Commit> {
    let mut rows = Rows::new(tenant.id());
    rows.add_arrival(webhook.id, arrival);
    tenant.store(rows).await
}
