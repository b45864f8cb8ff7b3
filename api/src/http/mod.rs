//! The HTTP server and its routes.

mod audit;
mod body;
mod callers;
mod camunda;
mod files;
mod graphql;
mod hooks;
mod oidc;
mod proxies;
mod reports;
mod sheets;
mod socket;
mod tables;
mod web_app;

use std::net::TcpListener;
use std::time::Duration;

use actix_web::guard::fn_guard;
use actix_web::web::{self, Data};
use actix_web::{App, HttpResponse, HttpServer};
use stepwell_engine::Engine;
use tokio::sync::watch;
pub(crate) use web_app::WebApp;

pub(crate) use self::callers::USER_HEADER;
use crate::graphql::Executor;

/// Longer than the 60 seconds for which most proxies keep a connection, so that they never reuse a closed one.
const KEEP_ALIVE: Duration = Duration::from_secs(75);
const SHUTDOWN_GRACE_SECONDS: u64 = 30;
/// Each worker has a database connection of its own.
const MAX_WORKERS: usize = 16;

struct State {
    engine: Engine,
    executor: Executor,
    /// How many stand before the server.
    proxies: usize,
    /// Tells WebSockets to close, which would else hold the server up for all its grace.
    stopping: watch::Sender<()>,
}

/// Serves until SIGTERM or SIGINT, and then lets the requests and writes under way finish.
pub(crate) async fn serve(
    engine: Engine,
    listener: TcpListener,
    proxies: usize,
    web_app: WebApp,
) -> std::io::Result<()> {
    engine.start_workers().map_err(std::io::Error::other)?;
    let (signal, stopping) = (stop_signal()?, watch::Sender::new(()));
    let state =
        Data::new(State { stopping: stopping.clone(), engine: engine.clone(), executor: Executor::new(), proxies });
    let web_app = Data::new(web_app);
    let app = move || {
        App::new()
            .app_data(state.clone())
            .app_data(web_app.clone())
            .service(web::resource("/graphql").guard(fn_guard(socket::is_asked_for)).get(socket::open))
            .service(web::resource("/hooks/{tenant}/{name}").post(hooks::receive))
            .service(web::resource("/graphql").post(graphql::handle).get(graphql::handle))
            .service(web::resource("/audit.csv").get(audit::export))
            .service(web::resource("/tables/{key}/rows.{extension}").get(tables::export))
            .service(web::resource("/report.csv").get(reports::csv))
            .service(web::resource("/report.xlsx").get(reports::xlsx))
            .service(web::resource("/files").post(files::upload))
            .service(web::resource("/files/{id}").get(files::download).delete(files::discard))
            .service(camunda::routes())
            .service(web::resource("/oidc/{slug}/callback").get(oidc::callback))
            .service(web::resource("/readyz").get(ready).head(ready))
            .default_service(web::to(web_app::serve))
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let closing = engine.clone();
    let server = HttpServer::new(app)
        .workers(cores.min(MAX_WORKERS))
        .keep_alive(KEEP_ALIVE)
        .tcp_nodelay(true)
        // Else a worker that has hung up would go on waiting, and be given a job.
        .h1_allow_half_closed(false)
        .shutdown_signal(async move {
            signal.await;
            closing.end_long_polls();
            stopping.send_replace(());
        })
        .shutdown_timeout(SHUTDOWN_GRACE_SECONDS);
    let outcome = server.listen(listener)?.run().await;
    engine.close().await;
    outcome
}

/// Actix by itself would drop the requests under way on SIGINT.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()> + Send> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()> + Send> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

async fn ready(state: Data<State>) -> HttpResponse {
    match state.engine.check_ready().await {
        Ok(()) => HttpResponse::Ok().content_type("text/plain").body("ready\n"),
        Err(error) => HttpResponse::ServiceUnavailable().content_type("text/plain").body(format!("{error}\n")),
    }
}
