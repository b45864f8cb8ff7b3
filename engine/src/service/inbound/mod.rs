//! Administrators set up URLs at which other systems start processes and publish messages.

mod mapping;
mod receiving;
mod verifying;

pub(crate) use receiving::Refusals;
pub use receiving::{MAX_INBOUND_BODY_BYTES, Posted, receive};
use reqwest::header::HeaderName;
use stepwell_kernel::{CalledVersion, Callee, DefinitionId};

use super::integrations::{self, administrator};
use super::names;
use crate::events::{InboundAction, InboundWebhook, Scheme, Secrets, signature};
use crate::store::Arrival;
use crate::{Caller, Error, Page, PageRequest, Result, Tenant};

const MIN_KEY_BYTES: usize = 16;
const DEFAULT_SIGNATURE_HEADER: &str = "x-hub-signature-256";
const DEFAULT_ID_HEADER: &str = "x-github-delivery";

pub struct NewInboundWebhook {
    pub name: String,
    pub action: InboundAction,
    pub target: String,
    pub mapping: Option<String>,
    /// Whether the sender signs the body alone, and not by Standard Webhooks.
    pub signs_body: bool,
    pub signature_header: Option<String>,
    pub id_header: Option<String>,
    /// For a sender that issues its own.
    pub secret: Option<String>,
}

/// What is not given stays as it is.
pub struct InboundChanges {
    pub action: Option<InboundAction>,
    pub target: Option<String>,
    pub mapping: Option<String>,
    pub is_enabled: Option<bool>,
}

/// Oldest first.
pub fn list(caller: &Caller, request: &PageRequest<i64>) -> Result<Page<InboundWebhook>> {
    integrations::list(caller, request)
}

pub fn get(caller: &Caller, id: &str) -> Result<Option<InboundWebhook>> {
    integrations::get(caller, id)
}

pub fn url(caller: &Caller, webhook: &InboundWebhook) -> Result<String> {
    let tenant = &administrator(caller)?.tenant;
    Ok(format!("{}/hooks/{}/{}", tenant.engine().public_url(), tenant.row().slug, webhook.name))
}

/// Newest first.
pub async fn arrivals(caller: &Caller, webhook: &InboundWebhook, request: &PageRequest<i64>) -> Result<Page<Arrival>> {
    administrator(caller)?.tenant.read().await?.arrivals(webhook.id, request).await
}

/// Gives the secret too, which cannot be had again.
pub async fn create(caller: &Caller, new: NewInboundWebhook) -> Result<(InboundWebhook, String)> {
    let account = administrator(caller)?;
    let (tenant, scheme) = (&account.tenant, scheme(&new)?);
    let (secrets, secret) = secrets(tenant, &scheme, new.secret)?;
    let webhook = InboundWebhook {
        id: tenant.engine().next_id(),
        name: names::slug("name", &new.name)?,
        action: new.action,
        target: target(tenant, new.action, &new.target).await?,
        mapping: mapping::checked(new.mapping)?,
        scheme,
        secrets,
        is_enabled: true,
    };
    Ok((integrations::create(account, webhook, require_unused_name).await?, secret))
}

fn require_unused_name(new: &InboundWebhook, others: &[InboundWebhook]) -> Result<()> {
    if others.iter().any(|other| other.name == new.name) {
        return Err(Error::Conflict(format!("There is an inbound webhook named `{}`. Choose another name.", new.name)));
    }
    Ok(())
}

pub async fn update(caller: &Caller, id: &str, changes: InboundChanges) -> Result<InboundWebhook> {
    let account = administrator(caller)?;
    let known: InboundWebhook = integrations::find(&account.tenant.integrations(), id)?;
    let aim = match (changes.action, changes.target) {
        (None, None) => None,
        (action, named) => {
            let action = action.unwrap_or(known.action);
            Some((action, target(&account.tenant, action, &named.unwrap_or(known.target)).await?))
        }
    };
    let mapping = changes.mapping.map(|code| mapping::checked(Some(code))).transpose()?;
    let is_enabled = changes.is_enabled;
    let edit = move |old: InboundWebhook| {
        let (action, target) = aim.unwrap_or((old.action, old.target));
        let (mapping, is_enabled) = (mapping.unwrap_or(old.mapping), is_enabled.unwrap_or(old.is_enabled));
        Ok(InboundWebhook { action, target, mapping, is_enabled, ..old })
    };
    integrations::change(account, id, "updated", edit).await
}

/// For the overlap, either secret is accepted.
pub async fn rotate_secret(
    caller: &Caller,
    id: &str,
    given: Option<String>,
    overlap_seconds: Option<i32>,
) -> Result<(InboundWebhook, String)> {
    let account = administrator(caller)?;
    let (now, overlap) = (account.tenant.engine().now(), integrations::overlap(overlap_seconds)?);
    let known: InboundWebhook = integrations::find(&account.tenant.integrations(), id)?;
    let (new, secret) = secrets(&account.tenant, &known.scheme, given)?;
    let rotate =
        move |old: InboundWebhook| Ok(InboundWebhook { secrets: old.secrets.rotated(new, now, overlap), ..old });
    Ok((integrations::change(account, id, "secret_rotated", rotate).await?, secret))
}

pub async fn delete(caller: &Caller, id: &str) -> Result<i64> {
    integrations::delete::<InboundWebhook>(caller, id).await
}

fn scheme(new: &NewInboundWebhook) -> Result<Scheme> {
    let header = |path: &str, given: &Option<String>, default: &str| match names::optional(
        path,
        given.clone(),
        names::display_name,
    )? {
        None => Ok(default.to_owned()),
        Some(_) if !new.signs_body => {
            Err(Error::invalid(path, "Standard Webhooks has headers of its own; leave this out, or change `scheme`"))
        }
        Some(name) => (name.parse::<HeaderName>().map(|name| name.to_string()))
            .map_err(|_| Error::invalid(path, format!("expected a header's name, found `{name}`"))),
    };
    let signature_header = header("signatureHeader", &new.signature_header, DEFAULT_SIGNATURE_HEADER)?;
    let id_header = header("idHeader", &new.id_header, DEFAULT_ID_HEADER)?;
    Ok(if new.signs_body { Scheme::Body { signature_header, id_header } } else { Scheme::Standard })
}

fn secrets(tenant: &Tenant, scheme: &Scheme, given: Option<String>) -> Result<(Secrets, String)> {
    let secret = names::optional("secret", given, names::file_name)?.map_or_else(signature::new_secret, Ok)?;
    let key = match scheme {
        Scheme::Standard => signature::standard_key(&secret)?,
        Scheme::Body { .. } => secret.clone().into_bytes(),
    };
    if key.len() < MIN_KEY_BYTES {
        let advice = format!("expected at least {MIN_KEY_BYTES} bytes; leave it out to have one made");
        return Err(Error::invalid("secret", advice));
    }
    Ok((Secrets::new(tenant, &key)?, secret))
}

async fn target(tenant: &Tenant, action: InboundAction, text: &str) -> Result<String> {
    let target = names::file_name("target", text)?;
    if action == InboundAction::StartProcess {
        latest_version(tenant, &target).await?;
    }
    Ok(target)
}

async fn latest_version(tenant: &Tenant, process: &str) -> Result<DefinitionId> {
    let found = tenant.callee(&Callee { key: process.into(), version: CalledVersion::Latest }).await?;
    found.ok_or_else(|| Error::invalid("target", format!("no process `{process}` is deployed")))
}
