//! What a supervisor, a load balancer and Prometheus ask.

use std::net::TcpListener;
use std::sync::atomic::Ordering;
use std::time::Duration;

use actix_web::dev::Server;
use actix_web::web::{self, Data, ServiceConfig};
use actix_web::{App, HttpResponse, HttpResponseBuilder, HttpServer};

use super::{State, socket};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const READINESS_TIMEOUT: Duration = Duration::from_secs(2);

/// For the public address.
pub(super) fn public_routes(routes: &mut ServiceConfig) {
    let elsewhere = || async { plain(HttpResponse::NotFound(), "Metrics are served only at --metrics-listen.") };
    routes.configure(probes).service(web::resource("/metrics").to(elsewhere));
}

/// A server of its own, with a thread of its own, so that it answers while the others are busy.
pub(super) fn server(listener: TcpListener, state: Data<State>) -> std::io::Result<Server> {
    let app = move || App::new().app_data(state.clone()).configure(probes).route("/metrics", web::get().to(metrics));
    Ok(HttpServer::new(app).workers(1).disable_signals().listen(listener)?.run())
}

fn probes(routes: &mut ServiceConfig) {
    routes.service(web::resource("/healthz").get(alive).head(alive));
    routes.service(web::resource("/readyz").get(ready).head(ready));
}

/// Asks nothing of the database, since no restart would bring that back.
async fn alive() -> HttpResponse {
    plain(HttpResponse::Ok(), "alive")
}

async fn ready(state: Data<State>) -> HttpResponse {
    if state.is_draining.load(Ordering::Relaxed) {
        return plain(HttpResponse::ServiceUnavailable(), "The server is stopping.");
    }
    match tokio::time::timeout(READINESS_TIMEOUT, state.engine.check_ready()).await {
        Ok(Ok(())) => plain(HttpResponse::Ok(), "ready"),
        Ok(Err(error)) => plain(HttpResponse::ServiceUnavailable(), &error.to_string()),
        Err(_) => plain(HttpResponse::ServiceUnavailable(), "The database is slow to answer."),
    }
}

async fn metrics(state: Data<State>) -> HttpResponse {
    match state.engine.metrics(socket::open_count()).await {
        Ok(text) => HttpResponse::Ok().content_type(OPEN_METRICS).body(text),
        Err(error) => plain(HttpResponse::InternalServerError(), &error.to_string()),
    }
}

fn plain(mut response: HttpResponseBuilder, line: &str) -> HttpResponse {
    response.content_type("text/plain").insert_header(("cache-control", "no-store")).body(format!("{line}\n"))
}
