//! Administrators subscribe URLs to events.

pub mod deliveries;

use super::integrations::{self, InterestInput, administrator};
use crate::events::{Interest, Secrets, Webhook, signature};
use crate::{Caller, Error, Page, PageRequest, Result, Tenant};

/// What is not given stays as it is.
pub struct WebhookChanges {
    pub url: Option<String>,
    pub interest: InterestInput,
    pub description: Option<String>,
    pub is_enabled: Option<bool>,
}

/// Oldest first.
pub fn list(caller: &Caller, request: &PageRequest<i64>) -> Result<Page<Webhook>> {
    integrations::list(caller, request)
}

pub fn get(caller: &Caller, id: &str) -> Result<Option<Webhook>> {
    integrations::get(caller, id)
}

/// Gives the secret too, which cannot be had again.
pub async fn create(
    caller: &Caller,
    url: &str,
    interest: InterestInput,
    description: Option<String>,
) -> Result<(Webhook, String)> {
    let account = administrator(caller)?;
    let (secrets, secret) = new_secrets(&account.tenant)?;
    let webhook = Webhook {
        id: account.tenant.engine().next_id(),
        description: integrations::description(description)?,
        interest: interest.over(Interest::default())?,
        url: vetted(&account.tenant, url).await?,
        secrets,
        disabled: None,
    };
    Ok((integrations::create(account, webhook, |_, _| Ok(())).await?, secret))
}

/// Deliveries that are pending go to the new URL, with the bodies that they have.
pub async fn update(caller: &Caller, id: &str, changes: WebhookChanges) -> Result<Webhook> {
    let account = administrator(caller)?;
    let url = match &changes.url {
        Some(url) => Some(vetted(&account.tenant, url).await?),
        None => None,
    };
    let WebhookChanges { interest, description, is_enabled, .. } = changes;
    let edit = move |old: Webhook| {
        let disabled = match is_enabled {
            Some(true) => None,
            Some(false) => old.disabled.or_else(|| Some("An administrator disabled it.".into())),
            None => old.disabled,
        };
        let description = integrations::description(description.or(old.description))?;
        let (url, interest) = (url.unwrap_or(old.url), interest.over(old.interest)?);
        Ok(Webhook { description, url, interest, disabled, ..old })
    };
    integrations::change(account, id, "updated", edit).await
}

/// For the overlap, requests carry a signature under each of the two secrets.
pub async fn rotate_secret(caller: &Caller, id: &str, overlap_seconds: Option<i32>) -> Result<(Webhook, String)> {
    let account = administrator(caller)?;
    let (now, overlap) = (account.tenant.engine().now(), integrations::overlap(overlap_seconds)?);
    let (new, secret) = new_secrets(&account.tenant)?;
    let rotate = move |old: Webhook| Ok(Webhook { secrets: old.secrets.rotated(new, now, overlap), ..old });
    Ok((integrations::change(account, id, "secret_rotated", rotate).await?, secret))
}

pub async fn delete(caller: &Caller, id: &str) -> Result<i64> {
    integrations::delete::<Webhook>(caller, id).await
}

fn new_secrets(tenant: &Tenant) -> Result<(Secrets, String)> {
    let secret = signature::new_secret()?;
    Ok((Secrets::new(tenant, &signature::standard_key(&secret)?)?, secret))
}

async fn vetted(tenant: &Tenant, url: &str) -> Result<String> {
    let url = tenant.engine().outbound().vet_url(url).await;
    url.map(String::from).map_err(|failure| Error::invalid("url", failure.to_string()))
}
