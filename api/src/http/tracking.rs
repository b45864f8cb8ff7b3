//! Gives each request an id, and counts and logs its answer.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use actix_web::dev::{Service, ServiceRequest, ServiceResponse};
use actix_web::http::header::{HeaderName, HeaderValue};
use actix_web::{Error, HttpResponse};
use async_graphql::Name;
use stepwell_engine::{Origin, metrics};
use tracing::Level;

use super::proxies::caller_address;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID_BYTES: usize = 128;
const MAX_LOGGED_PATH_BYTES: usize = 200;
/// The first parts of paths. Any other is the web app's.
const ROUTES: [&str; 13] = [
    "archives",
    "graphql",
    "files",
    "hooks",
    "engine-rest",
    "tables",
    "oidc",
    "audit.csv",
    "report.csv",
    "report.xlsx",
    "healthz",
    "readyz",
    "metrics",
];

/// What GraphQL did, which neither the path nor the status tells.
struct Outcome {
    field: Option<Name>,
    error: Option<&'static str>,
}

/// `field` is the first that was asked for, and `error` the first code.
pub(super) fn note_graphql(response: &mut HttpResponse, field: Option<Name>, error: Option<&'static str>) {
    error.into_iter().for_each(metrics::graphql_failed);
    if error.is_some() || tracing::enabled!(Level::INFO) {
        response.extensions_mut().insert(Outcome { field, error });
    }
}

pub(super) fn track<Routes: Service<ServiceRequest, Response = ServiceResponse, Error = Error>>(
    request: ServiceRequest,
    routes: &Routes,
    proxies: usize,
) -> impl Future<Output = Result<ServiceResponse, Error>> + use<Routes> {
    let (id, began) = (given_id(&request).filter(|_| proxies > 0).unwrap_or_else(new_id), Instant::now());
    let (header, answering) = (HeaderValue::from_str(&id), routes.call(request));
    Origin::of_request(id).scope(async move {
        let mut response = answering.await?;
        record(&response, began.elapsed(), proxies);
        if let Ok(id) = header {
            response.headers_mut().insert(REQUEST_ID, id);
        }
        Ok(response)
    })
}

/// A proxy's own id ties its log to this one.
fn given_id(request: &ServiceRequest) -> Option<Arc<str>> {
    let id = request.headers().get(REQUEST_ID)?.to_str().ok()?;
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    (is_plain && (1..=MAX_REQUEST_ID_BYTES).contains(&id.len())).then(|| id.into())
}

/// Hashed, so that nodes do not repeat each other, and nobody can read the server's traffic off two ids.
fn new_id() -> Arc<str> {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("{:016x}", KEY.hash_one(COUNT.fetch_add(1, Ordering::Relaxed))).into()
}

/// Never the query string, a header or a body, any of which may hold a secret.
fn record(response: &ServiceResponse, took: Duration, proxies: usize) {
    let (request, status) = (response.request(), response.status());
    let path = request.path();
    let first = path.split('/').nth(1);
    let route = ROUTES.into_iter().find(|route| Some(*route) == first).unwrap_or("web-app");
    metrics::request_answered(route, status.as_u16(), took);

    let extensions = response.response().extensions();
    let (field, error) = extensions.get().map_or((None, None), |Outcome { field, error }| (field.as_deref(), *error));
    macro_rules! log_at {
        ($level:expr) => {
            tracing::event!(
                $level,
                method = request.method().as_str(),
                path = &path[..path.floor_char_boundary(MAX_LOGGED_PATH_BYTES)],
                field,
                status = status.as_u16(),
                error,
                milliseconds = took.as_micros() as f64 / 1000.0,
                address = caller_address(request, proxies).map(tracing::field::display),
                "answered"
            )
        };
    }
    if matches!(route, "healthz" | "readyz") {
        log_at!(Level::DEBUG);
    } else if status.is_server_error() || error == Some("UNAVAILABLE") {
        log_at!(Level::WARN);
    } else {
        log_at!(Level::INFO);
    }
}
