//! The log, on standard error: a line for each event, with the request and the tenant that it belongs to.

use std::fmt::{self, Debug};

use serde::{Serialize, Serializer};
use serde_json::Value;
use stepwell_engine::Origin;
use stepwell_engine::clock::Clock;
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

use crate::commands::Format;

pub(crate) fn start(level: LevelFilter, format: Format) {
    // Below warnings, libraries describe the requests that they send, and so could repeat a secret.
    let sources = Targets::new().with_default(level.min(LevelFilter::WARN)).with_target("stepwell", level);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).event_format(format);
    tracing_subscriber::registry().with(lines).with(sources).init();
    if level != LevelFilter::OFF {
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N> for Format {
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut writer: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let (mut fields, origin) = (Fields::default(), Origin::current());
        fields.0.push(("time", format!("{:.3}", Clock::default().now()).into()));
        fields.0.push(("level", event.metadata().level().as_str().to_lowercase().into()));
        event.record(&mut fields);
        fields.0.extend(origin.request().map(|id| ("request", id.into())));
        fields.0.extend(origin.tenant().map(|tenant| ("tenant", tenant.0.into())));
        match self {
            Format::Text => writeln!(writer, "{}", fields.as_text()),
            Format::Json => writeln!(writer, "{}", serde_json::to_string(&fields).map_err(|_| fmt::Error)?),
        }
    }
}

#[derive(Default)]
struct Fields(Vec<(&'static str, Value)>);

impl Fields {
    /// As logfmt. Whatever is not one plain word is quoted, so that no value can begin a line or a field of its own.
    fn as_text(&self) -> String {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.:/".contains(letter);
        let field = |(name, value): &(&str, Value)| match value.as_str() {
            Some(word) if word.chars().all(is_plain) => format!("{name}={word}"),
            _ => format!("{name}={value}"),
        };
        self.0.iter().map(field).collect::<Vec<_>>().join(" ")
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.push((field.name(), value.into()));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.0.push((field.name(), value.into()));
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.push((field.name(), value.into()));
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.0.push((field.name(), value.into()));
    }
}
