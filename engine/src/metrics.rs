//! The node's metrics, for Prometheus. Every label comes from a fixed set, so none names a tenant or grows with use.

use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::text::{encode, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use crate::store::{Commit, Lane, Measure};
use crate::{Engine, Error, Result};

const BUCKET_SECONDS: [f64; 14] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0];
/// A scrape gives up after ten seconds by default, and should still get what the node has counted itself.
const DATABASE_TIMEOUT: Duration = Duration::from_secs(3);

type Label<Value = &'static str> = [(&'static str, Value); 1];

static COUNTED: LazyLock<Counted> = LazyLock::new(Counted::new);

/// What this node has seen since it started.
struct Counted {
    requests: Family<(Label, Label<u16>), Counter>,
    request_seconds: Family<Label, Histogram, fn() -> Histogram>,
    graphql_errors: Family<Label, Counter>,
    commits: Family<Label, Counter>,
    group_commit_seconds: Histogram,
}

impl Counted {
    fn new() -> Self {
        let durations: fn() -> Histogram = || Histogram::new(BUCKET_SECONDS);
        Self {
            requests: Family::default(),
            request_seconds: Family::new_with_constructor(durations),
            graphql_errors: Family::default(),
            commits: Family::default(),
            group_commit_seconds: durations(),
        }
    }

    fn register(&self, registry: &mut Registry) {
        registry.register("http_requests", "Requests answered", self.requests.clone());
        registry.register("http_request_duration_seconds", "Time until an answer began", self.request_seconds.clone());
        registry.register("graphql_errors", "Answers with errors, by the first code", self.graphql_errors.clone());
        registry.register("commits", "Commands sent to the database", self.commits.clone());
        registry.register("group_commit_duration_seconds", "Time to store a group", self.group_commit_seconds.clone());
    }
}

pub fn request_answered(route: &'static str, status: u16, took: Duration) {
    let route = [("route", route)];
    COUNTED.requests.get_or_create(&(route, [("status", status)])).inc();
    COUNTED.request_seconds.get_or_create(&route).observe(took.as_secs_f64());
}

pub fn graphql_failed(code: &'static str) {
    COUNTED.graphql_errors.get_or_create(&[("code", code)]).inc();
}

pub(crate) fn group_committed(took: Duration) {
    COUNTED.group_commit_seconds.observe(took.as_secs_f64());
}

pub(crate) fn commits_ended(outcome: &Result<Commit>, count: usize) {
    let outcome = match outcome {
        Ok(Commit::Stored) => "stored",
        Ok(Commit::Lost) => "lost",
        Err(_) => "failed",
    };
    COUNTED.commits.get_or_create(&[("outcome", outcome)]).inc_by(count as u64);
}

impl Engine {
    /// In the OpenMetrics text format. While the database is away, what is read from it is left out.
    pub async fn metrics(&self, websockets: usize) -> Result<String> {
        let stored = tokio::time::timeout(DATABASE_TIMEOUT, self.stored_metrics()).await.ok().and_then(Result::ok);
        let mut own = Registry::with_prefix("stepwell");
        own.register("build", "The running binary", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
        own.register("database_up", "Whether the database answers", ConstGauge::new(i64::from(stored.is_some())));
        own.register("websockets", "Open WebSockets", ConstGauge::new(websockets as i64));
        COUNTED.register(&mut own);
        let mut text = String::new();
        encode_registry(&mut text, &stored.unwrap_or_default()).map_err(Error::internal)?;
        encode(&mut text, &own).map_err(Error::internal)?;
        Ok(text)
    }

    /// The same on every node.
    async fn stored_metrics(&self) -> Result<Registry> {
        let db = self.store().read().await?;
        let mut queues = vec![
            ("start_timers", db.first_start_timer_at().await?),
            ("webhooks", db.first_delivery_at().await?),
            ("mail", db.first_mail_at().await?),
        ];
        for lane in Lane::ALL {
            queues.push((queue_name(lane), db.first_chore_at(lane).await?));
        }
        let (lag, now) = (Family::<Label, Gauge<f64, AtomicU64>>::default(), self.now().as_microsecond());
        for (queue, due_at) in queues {
            let micros = due_at.map_or(0, |due_at| now.saturating_sub(due_at).max(0));
            lag.get_or_create(&[("queue", queue)]).set(micros as f64 / 1e6);
        }
        let mut registry = Registry::with_prefix("stepwell");
        registry.register("background_lag_seconds", "How long the oldest due work has waited for a node", lag);
        for (name, help, measure) in [
            ("open_incidents", "Open incidents of all tenants", Measure::Incidents),
            ("live_instances", "Running and suspended instances of all tenants", Measure::Live),
        ] {
            registry.register(name, help, ConstGauge::new(db.open_everywhere(measure).await?));
        }
        Ok(registry)
    }
}

fn queue_name(lane: Lane) -> &'static str {
    match lane {
        Lane::Agendas => "continuations",
        Lane::Timers => "timers",
        Lane::MessageWaits => "message_waits",
        Lane::Messages => "messages",
        Lane::Signals => "signals",
        Lane::Leftovers => "leftovers",
        Lane::Batches => "batches",
        Lane::Mail => "mail_errands",
    }
}
