//! `GET /oidc/SLUG/callback`: where a provider sends the browser back to.

use actix_web::http::header::{CACHE_CONTROL, LOCATION, REFERRER_POLICY};
use actix_web::web::{Data, Path, Query};
use actix_web::{HttpRequest, HttpResponse};
use stepwell_engine::service::oidc::{self, Callback};

use super::State;

pub(super) async fn callback(request: HttpRequest, slug: Path<String>, state: Data<State>) -> HttpResponse {
    let callback = Query::<Callback>::from_query(request.query_string()).map(Query::into_inner).unwrap_or_default();
    HttpResponse::SeeOther()
        .insert_header((LOCATION, oidc::landing_page(&state.engine, &slug, callback)))
        .insert_header((CACHE_CONTROL, "no-store"))
        .insert_header((REFERRER_POLICY, "no-referrer"))
        .finish()
}
