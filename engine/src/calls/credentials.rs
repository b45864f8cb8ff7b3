//! The `Authorization` header of a connection, and the OAuth2 tokens that this node has been given.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use quick_cache::sync::Cache;
use reqwest::Method;
use reqwest::header::{ACCEPT, AUTHORIZATION};
use serde_json::Value as Json;
use stepwell_kernel::Escape;
use tokio::sync::Mutex;

use super::redaction::Redaction;
use crate::outbound::{self, Failure, Limits};
use crate::store::{Authentication, ConnectionSettings, HttpConnection};
use crate::{Tenant, TenantId};

const MAX_CACHED_TOKENS: usize = 10_000;
const TOKEN_LIMITS: Limits = Limits { timeout: Duration::from_secs(30), max_body_bytes: 64 << 10 };
const UNSTATED_TOKEN_LIFE_SECONDS: u64 = 300;
const MAX_TOKEN_LIFE_SECONDS: u64 = 24 * 3600;
const MAX_QUOTED_CHARS: usize = 300;

/// A connection that is changed gets a new entry. Calls that need the same token wait for one request.
pub(super) struct Tokens(Cache<(TenantId, String, Timestamp), SharedToken>);

type SharedToken = Arc<Mutex<Option<Token>>>;

struct Token {
    header: String,
    renew_at: Instant,
}

impl Tokens {
    pub fn new() -> Self {
        Tokens(Cache::new(MAX_CACHED_TOKENS))
    }

    /// `refused` is a header that the server has just turned down.
    pub async fn authorization(
        &self,
        tenant: &Tenant,
        connection: &HttpConnection,
        refused: Option<&str>,
        redaction: &mut Redaction,
    ) -> Result<Option<String>, Failure> {
        let Some(sealed) = &connection.sealed else { return Ok(None) };
        let (settings, secret) =
            (&connection.settings, unseal(tenant, &HttpConnection::purpose(&connection.name), sealed)?);
        redaction.add(&secret);
        let header = match settings.authentication {
            Authentication::None => return Ok(None),
            Authentication::Basic => basic(settings.username.as_deref().unwrap_or_default(), &secret),
            Authentication::Bearer => format!("Bearer {secret}"),
            Authentication::Oauth2 => {
                let key = (tenant.id(), connection.name.clone(), connection.updated_at);
                let Ok(entry) = self.0.get_or_insert_with(&key, || Ok::<_, Infallible>(Arc::default()));
                let mut cached = entry.lock().await;
                let is_good = |token: &Token| token.renew_at > Instant::now() && Some(token.header.as_str()) != refused;
                let token = match cached.take().filter(is_good) {
                    Some(token) => token,
                    None => request_token(tenant, settings, &secret, redaction).await?,
                };
                cached.insert(token).header.clone()
            }
        };
        hide_credentials(&header, redaction);
        Ok(Some(header))
    }
}

pub(super) fn unseal(tenant: &Tenant, purpose: &str, sealed: &[u8]) -> Result<String, Failure> {
    let secret = tenant.unseal(purpose, sealed).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    secret.ok_or_else(|| Failure::Invalid(format!("the {purpose} cannot be decrypted; set it again")))
}

fn basic(username: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")))
}

fn hide_credentials(header: &str, redaction: &mut Redaction) {
    redaction.add(header.split_once(' ').map_or(header, |(_, credentials)| credentials));
}

async fn request_token(
    tenant: &Tenant,
    settings: &ConnectionSettings,
    secret: &str,
    redaction: &mut Redaction,
) -> Result<Token, Failure> {
    let (outbound, client) = (tenant.engine().outbound(), settings.username.as_deref().unwrap_or_default());
    let url = outbound.check_url(settings.token_url.as_deref().unwrap_or_default())?;
    let mut request = outbound.request(Method::POST, url)?.header(ACCEPT, "application/json");
    let mut form = vec![("grant_type", "client_credentials")];
    form.extend(settings.scope.as_deref().map(|scope| ("scope", scope)));
    form.extend(settings.audience.as_deref().map(|audience| ("audience", audience)));
    if settings.credentials_in_body {
        form.extend([("client_id", client), ("client_secret", secret)]);
    } else {
        // RFC 6749 has both encoded as in a form first.
        let header = basic(&Escape::Url.apply(client), &Escape::Url.apply(secret));
        hide_credentials(&header, redaction);
        request = request.header(AUTHORIZATION, header);
    }
    let (request, asked_at) = (request.form(&form), Instant::now());
    let reply = outbound::send(request, TOKEN_LIMITS).await.map_err(|failure| match failure.is_permanent() {
        true => Failure::Invalid(format!("no OAuth2 token could be asked for: {failure}")),
        false => Failure::Network(format!("no OAuth2 token came: {failure}")),
    })?;
    let answer: Json = serde_json::from_slice(&reply.body).unwrap_or_default();
    let Some(token) = answer["access_token"].as_str().filter(|_| reply.status.is_success()) else {
        let said = ["error", "error_description"].into_iter().filter_map(|field| answer[field].as_str());
        let said: String = redaction.text(&Vec::from_iter(said).join(": ")).chars().take(MAX_QUOTED_CHARS).collect();
        let message = format!("the OAuth2 server answered {} and gave no token. {said}", reply.status.as_u16());
        let is_refusal = matches!(reply.status.as_u16(), 400..=405);
        return Err(if is_refusal { Failure::Invalid(message) } else { Failure::Network(message) });
    };
    let life = &answer["expires_in"];
    let seconds = life.as_u64().or_else(|| life.as_str()?.parse().ok()).unwrap_or(UNSTATED_TOKEN_LIFE_SECONDS);
    // The last tenth of its life is left unused, so that it does not expire on its way.
    let renew_at = asked_at + Duration::from_secs(seconds.min(MAX_TOKEN_LIFE_SECONDS)) * 9 / 10;
    Ok(Token { header: format!("Bearer {token}"), renew_at })
}
