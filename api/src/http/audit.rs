//! `GET /audit.csv`: the audit log as a download, which is never held whole.

use actix_web::http::{StatusCode, header};
use actix_web::web::{Bytes, Data, Query};
use actix_web::{HttpRequest, HttpResponse};
use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::Deserialize;
use stepwell_engine::service::audit;
use stepwell_engine::store::AuditFilter;
use stepwell_engine::{ApiKeyId, Error, Result};
use stepwell_kernel::UserId;

use super::State;

/// The fields of GraphQL's `AuditFilter`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Parameters {
    actor_id: Option<i64>,
    api_key_id: Option<i64>,
    action: Option<String>,
    subject: Option<String>,
    forced: Option<bool>,
    since: Option<Timestamp>,
    before: Option<Timestamp>,
}

pub(super) async fn export(request: HttpRequest, state: Data<State>) -> HttpResponse {
    download(&request, &state).await.unwrap_or_else(|error| {
        let status = match error {
            Error::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::Unavailable(_) | Error::Internal(_) => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::BAD_REQUEST,
        };
        HttpResponse::build(status)
            .content_type("text/plain; charset=utf-8")
            .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            .body(format!("{error}\n"))
    })
}

/// A failure after the first byte breaks the connection off, so that a part cannot pass for the whole.
async fn download(request: &HttpRequest, state: &State) -> Result<HttpResponse> {
    let caller = state.caller(request).await?;
    let parameters =
        Query::from_query(request.query_string()).map_err(|cause| Error::invalid("", cause.to_string()))?;
    let Parameters { actor_id, api_key_id, action, subject, forced, since, before } = parameters.0;
    let (actor, api_key) = (actor_id.map(UserId), api_key_id.map(ApiKeyId));
    let filter = AuditFilter { actor, api_key, action, subject, forced, since, before };
    Ok(HttpResponse::Ok()
        .content_type("text/csv; charset=utf-8")
        .insert_header((header::CONTENT_DISPOSITION, "attachment; filename=\"audit.csv\""))
        .insert_header((header::CACHE_CONTROL, "no-store"))
        .streaming(audit::export(&caller, filter).await?.map_ok(Bytes::from)))
}
