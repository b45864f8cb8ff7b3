//! Connecting to PostgreSQL from a URL.

mod relay;
mod tls;

use std::error::Error;
use std::time::Duration;

use diesel_async::AsyncPgConnection;
use percent_encoding::percent_decode_str;
pub(super) use relay::relay;
use tokio::task::JoinHandle;
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::StartError;

/// How long a request waits for a connection before it is told to try again.
pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a connection may go without a sign of life from the server's host.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(15);

/// Every statement is written for an index, and is planned once. Left to its statistics, the planner would plan again at
/// each call, or keep for a large table the full scan that it chose while the table was empty.
const SESSION_SETTINGS: &str =
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; SET plan_cache_mode = force_generic_plan";

pub(super) struct Server {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Server {
    /// No error repeats the URL, which may hold a password.
    pub(super) fn parse(url: &str) -> Result<Self, StartError> {
        let url = url.trim();
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(StartError("--database-url must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE".into()));
        }
        // The driver knows neither `sslrootcert` nor the modes that verify, so those two are taken out.
        let (address, parameters) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for parameter in parameters.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", value)) => roots = Some(percent_decode_str(value).decode_utf8_lossy()),
                _ => others.push(parameter),
            }
        }
        let mut config: Config = (format!("{address}?{}", others.join("&")).parse())
            .map_err(|error| StartError(format!("cannot read --database-url: {}", with_causes(&error))))?;
        let (ssl_mode, tls) = tls::configure(mode, roots.as_deref())?;
        config.ssl_mode(ssl_mode).keepalives_idle(SILENCE_TIMEOUT / 3).keepalives_interval(SILENCE_TIMEOUT / 3);
        if config.get_tcp_user_timeout().is_none() {
            config.tcp_user_timeout(SILENCE_TIMEOUT);
        }
        if config.get_application_name().is_none() {
            config.application_name("stepwell");
        }
        Ok(Self { config, tls })
    }

    /// A connection, and the task on the calling thread's runtime that drives it.
    pub(super) async fn connect(&self) -> Result<(AsyncPgConnection, JoinHandle<()>), StartError> {
        let attempt = async {
            let (client, socket) = self.config.connect(self.tls.clone()).await.map_err(|error| with_causes(&error))?;
            let driver = tokio::spawn(async move {
                if let Err(cause) = socket.await {
                    tracing::warn!(cause = with_causes(&cause), "lost a connection to PostgreSQL");
                }
            });
            client.batch_execute(SESSION_SETTINGS).await.map_err(|error| with_causes(&error))?;
            Ok((AsyncPgConnection::try_from(client).await.map_err(|error| error.to_string())?, driver))
        };
        (tokio::time::timeout(CONNECT_TIMEOUT, attempt).await)
            .unwrap_or_else(|_| Err(format!("no answer in {} seconds", CONNECT_TIMEOUT.as_secs())))
            .map_err(StartError::context("cannot connect to PostgreSQL"))
    }
}

fn with_causes(error: &tokio_postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
