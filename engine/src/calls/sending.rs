//! One attempt at a request. This is the only place where secrets are in the clear.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, StatusCode};
use sha2::{Digest, Sha256};
use stepwell_kernel::{HttpRequest, HttpResponse, RootId, Wording};
use stepwell_model::split_origin;
use stepwell_scripting::Name;
use url::Url;

use super::credentials::{Tokens, unseal};
use super::reading::{self, MAX_RESPONSE_BYTES};
use super::redaction::Redaction;
use crate::outbound::{self, Failure, Limits, Reply};
use crate::store::{Authentication, HttpConnection, Secret};
use crate::{Error, Tenant};

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// Neither the response nor the failure holds a secret.
pub(super) async fn call(
    tenant: &Tenant,
    tokens: &Tokens,
    root: RootId,
    request: &HttpRequest,
) -> Result<HttpResponse, Failure> {
    let (mut redaction, timeout) = (Redaction::default(), Duration::from_millis(request.timeout_milliseconds));
    let exchanged = tokio::time::timeout(timeout, exchange(tenant, tokens, root, request, &mut redaction)).await;
    match exchanged.unwrap_or(Err(Failure::TimedOut(timeout))) {
        Ok(reply) => reading::response(&reply, request.as_text, &redaction, tenant.engine().now()),
        Err(failure) if failure.is_permanent() => Err(Failure::Invalid(redaction.text(&failure.to_string()))),
        Err(failure) => Err(Failure::Network(redaction.text(&failure.to_string()))),
    }
}

async fn exchange(
    tenant: &Tenant,
    tokens: &Tokens,
    root: RootId,
    request: &HttpRequest,
    redaction: &mut Redaction,
) -> Result<Reply, Failure> {
    let (connection, secrets) = (connection(tenant, request).await?, secrets(tenant, request, redaction).await?);
    let fill = |wording: &Wording| wording.fill(|name| secrets[name].1.clone());
    let url = locate(tenant, &fill(&request.url), connection.as_ref())?;
    let origin = url.origin().ascii_serialization();
    if let Some((name, _)) = secrets.iter().find(|(_, (secret, _))| !secret.hosts.contains(&origin)) {
        let advice = "an administrator can set it again, with that among its hosts";
        return Err(Failure::Refused(format!("the secret `{name}` may not be sent to {origin}; {advice}")));
    }
    let mut headers = HeaderMap::new();
    for (name, value) in &request.headers {
        let known = HeaderName::from_bytes(name.as_bytes()).map_err(|_| unfit_header(name))?;
        headers.append(known, header_value(name, &fill(value))?);
    }
    if !headers.contains_key(IDEMPOTENCY_KEY) {
        headers.insert(IDEMPOTENCY_KEY, header_value("Idempotency-Key", &idempotency_key(root, request))?);
    }
    let method = Method::from_bytes(request.method.as_bytes()).map_err(|cause| Failure::Invalid(cause.to_string()))?;
    let limits =
        Limits { timeout: Duration::from_millis(request.timeout_milliseconds), max_body_bytes: MAX_RESPONSE_BYTES };
    let mut refused: Option<String> = None;
    loop {
        let authorization = match &connection {
            Some(connection) => tokens.authorization(tenant, connection, refused.as_deref(), redaction).await?,
            None => None,
        };
        if let Some(authorization) = &authorization {
            headers.insert(AUTHORIZATION, header_value("Authorization", authorization)?);
        }
        let mut builder = tenant.engine().outbound().request(method.clone(), url.clone())?.headers(headers.clone());
        if let Some(body) = &request.body {
            builder = builder.body(fill(body));
        }
        let reply = outbound::send(builder, limits).await?;
        // A token can be withdrawn before its time. A new one is tried once.
        let has_token = connection.as_ref().is_some_and(|it| it.settings.authentication == Authentication::Oauth2);
        if reply.status != StatusCode::UNAUTHORIZED || !has_token || refused.is_some() || authorization.is_none() {
            return Ok(reply);
        }
        refused = authorization;
    }
}

fn unavailable(error: Error) -> Failure {
    Failure::Network(error.to_string())
}

async fn connection(tenant: &Tenant, request: &HttpRequest) -> Result<Option<HttpConnection>, Failure> {
    let Some(name) = &request.connection else { return Ok(None) };
    let found = tenant.read().await.map_err(unavailable)?.http_connection(name).await.map_err(unavailable)?;
    let missing = || Failure::Invalid(format!("there is no connection `{name}`; an administrator can create it"));
    found.map(Some).ok_or_else(missing)
}

/// Each with its value.
async fn secrets(
    tenant: &Tenant,
    request: &HttpRequest,
    redaction: &mut Redaction,
) -> Result<BTreeMap<Name, (Secret, String)>, Failure> {
    let (names, mut secrets): (BTreeSet<Name>, _) = (request.secrets().cloned().collect(), BTreeMap::new());
    for name in names {
        let found = tenant.read().await.map_err(unavailable)?.secret(&name).await.map_err(unavailable)?;
        let missing = || Failure::Invalid(format!("there is no secret `{name}`; an administrator can set it"));
        let secret = found.ok_or_else(missing)?;
        let value = unseal(tenant, &Secret::purpose(&name), &secret.sealed)?;
        redaction.add(&value);
        secrets.insert(name, (secret, value));
    }
    Ok(secrets)
}

/// A connection's credentials go to nothing but its base URL and what lies under it.
fn locate(tenant: &Tenant, written: &str, connection: Option<&HttpConnection>) -> Result<Url, Failure> {
    let outbound = tenant.engine().outbound();
    let Some(HttpConnection { name, settings, .. }) = connection else { return outbound.check_url(written) };
    let (base, stem) = (outbound.check_url(&settings.base_url)?, settings.base_url.trim_end_matches('/'));
    let outside =
        || Failure::Refused(format!("the URL does not lie under {base}, the base URL of the connection `{name}`"));
    let url = match written {
        _ if split_origin(written).is_some() => Url::parse(written),
        _ if written.is_empty() || written.starts_with('?') => Url::parse(&format!("{base}{written}")),
        _ => Url::parse(&format!("{stem}/{}", written.trim_start_matches('/'))),
    };
    let url = url.map_err(|_| outside())?;
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
    if url.origin() != base.origin() || !rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
        return Err(outside());
    }
    outbound.check_url(url.as_str())
}

fn unfit_header(name: &str) -> Failure {
    Failure::Invalid(format!("the header `{name}` holds a line break or a control character"))
}

fn header_value(name: &str, value: &str) -> Result<HeaderValue, Failure> {
    HeaderValue::from_bytes(value.as_bytes()).map_err(|_| unfit_header(name))
}

/// The same for every attempt, on whichever server the tenant then is, and after an incident too unless the request
/// has been corrected. Some servers want a UUID.
fn idempotency_key(root: RootId, request: &HttpRequest) -> String {
    let HttpRequest { step, method, url, body, .. } = request;
    let body = body.as_ref().map(Wording::to_string).unwrap_or_default();
    let hex = format!("{:x}", Sha256::digest(format!("{} {step} {method} {url}\n{body}", root.0)));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}
