//! A tenant's administrators make and revoke its API keys.

use jiff::Timestamp;
use serde_json::json;

use super::policy::{Action, permit};
use super::{input, names};
use crate::identity::new_secret;
use crate::store::{Act, Revised};
use crate::{ApiKey, ApiKeyId, Caller, Error, Page, PageRequest, Powers, Result, Scope};

const MAX_NAMES_PER_LIMIT: usize = 500;

/// The key and its secret, which cannot be had again.
pub async fn create(
    caller: &Caller,
    name: &str,
    powers: Powers,
    expires_at: Option<Timestamp>,
) -> Result<(ApiKey, String)> {
    let account = permit(caller, Action::ManageKeys)?;
    let (tenant, created_by, now) = (account.tenant.id(), account.person().id, account.tenant.engine().now());
    let (name, powers) = (names::username("name", name)?, checked(powers)?);
    if expires_at.is_some_and(|expiry| expiry <= now) {
        return Err(Error::invalid("expiresAt", "expected a time in the future; leave it out for a key that lasts"));
    }
    let creating = account.tenant.revise(Revised::People, async move |db| {
        let id = db.next_key_id().await?;
        let (secret, digest) = new_secret(tenant, id)?;
        let detail = json!({ "name": name, "powers": powers, "expiresAt": expires_at });
        let key =
            ApiKey { id, name, powers, created_by, created_at: now, expires_at, revoked_at: None, last_used_at: None };
        db.insert_key(&key, &digest).await?;
        db.record(Act::new(created_by, "api_key.created", id.0).with(detail), now).await?;
        Ok((key, secret))
    });
    creating.await
}

/// A limit that a scope would get round is refused, so that nobody relies on it.
fn checked(powers: Powers) -> Result<Powers> {
    let has_any = |scopes: &[Scope]| scopes.iter().any(|scope| powers.has(*scope));
    let faults = [
        (powers.scopes.is_empty(), "scopes", "expected at least one"),
        (
            powers.processes.is_some() && has_any(&[Scope::Administer, Scope::ActForUsers]),
            "processes",
            "ADMINISTER and ACT_FOR_USERS reach every process; give them a key of their own",
        ),
        (
            powers.topics.is_some() && (!powers.has(Scope::Work) || has_any(&[Scope::Administer, Scope::Operate])),
            "topics",
            "topics limit the scope WORK, and cannot limit OPERATE or ADMINISTER",
        ),
        (powers.roles.is_some() && !powers.has(Scope::ActForUsers), "roles", "roles limit the scope ACT_FOR_USERS"),
    ];
    if let Some((_, path, message)) = faults.into_iter().find(|(is_found, ..)| *is_found) {
        return Err(Error::invalid(path, message));
    }
    let key = |path: &str, text: &str| Ok(input::key(path, text.trim())?.to_string());
    Ok(Powers {
        processes: limit("processes", powers.processes, key)?,
        topics: limit("topics", powers.topics, key)?,
        roles: limit("roles", powers.roles, names::role)?,
        scopes: powers.scopes,
    })
}

fn limit(
    path: &str,
    given: Option<Vec<String>>,
    check: impl Fn(&str, &str) -> Result<String>,
) -> Result<Option<Vec<String>>> {
    let Some(given) = given else { return Ok(None) };
    if !(1..=MAX_NAMES_PER_LIMIT).contains(&given.len()) {
        return Err(Error::invalid(path, format!("expected 1 to {MAX_NAMES_PER_LIMIT}; leave it out to mean all")));
    }
    let checked = given.iter().enumerate().map(|(index, name)| check(&format!("{path}.{index}"), name));
    checked.collect::<Result<_>>().map(Some)
}

/// Every node refuses the key within half a second. Revoking it again changes nothing.
pub async fn revoke(caller: &Caller, id: ApiKeyId) -> Result<ApiKey> {
    let account = permit(caller, Action::ManageKeys)?;
    let (admin, now) = (account.person().id, account.tenant.engine().now());
    let revoking = account.tenant.revise(Revised::People, async move |db| {
        let key = db.api_key(id).await?.ok_or_else(|| Error::NotFound("There is no API key with this id.".into()))?;
        if key.revoked_at.is_some() {
            return Ok(key);
        }
        db.revoke_key(id, now).await?;
        db.record(Act::new(admin, "api_key.revoked", id.0).with(json!({ "name": key.name })), now).await?;
        Ok(ApiKey { revoked_at: Some(now), ..key })
    });
    revoking.await
}

pub async fn get(caller: &Caller, id: ApiKeyId) -> Result<Option<ApiKey>> {
    permit(caller, Action::ManageKeys)?.tenant.read().await?.api_key(id).await
}

/// Newest first, with those that have lapsed.
pub async fn list(caller: &Caller, request: &PageRequest<i64>) -> Result<Page<ApiKey>> {
    permit(caller, Action::ManageKeys)?.tenant.read().await?.api_keys(request).await
}
