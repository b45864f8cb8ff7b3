//! What is known of a job: its work, who holds it, and how it has fared.

use std::fmt;

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use stepwell_model::{SECRETS_NAME, split_origin};
use stepwell_scripting::{Fields, Name, Value};

/// The topic under which the jobs of HTTP steps are listed. No worker can lease them.
pub const HTTP_TOPIC: &str = "stepwell:http";

const RESERVED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const RESERVED_IN_PATHS: &AsciiSet = &RESERVED_IN_URLS.remove(b'/').remove(b':');

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub topic: Name,
    pub method: Option<String>,
    pub arguments: Vec<Value>,
    pub fields: Fields,
    pub retries: Option<Name>,
    pub priority: Option<u64>,
    /// What Stepwell itself is to send, if this is the job of an HTTP step.
    #[serde(default)]
    pub request: Option<Box<HttpRequest>>,
    #[serde(default)]
    pub attempts: Attempts,
}

/// A job has a lease, rests after a failure, or is ready to be leased.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts {
    pub lease: Option<Lease>,
    pub retry_at: Option<Timestamp>,
    pub failures: u32,
    /// Set by a worker, in place of the model's cycle.
    pub left: Option<u32>,
    pub last_failure: Option<JobFailure>,
}

impl Attempts {
    /// When its lease or its rest is over. Nothing, if it is ready.
    pub fn due_at(&self) -> Option<Timestamp> {
        self.lease.as_ref().map(|lease| lease.until).or(self.retry_at)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lease {
    /// No other lease of the job has had it.
    pub id: i64,
    pub worker: Name,
    pub until: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobFailure {
    pub message: String,
    /// Such as a stack trace.
    pub details: Option<String>,
}

/// Worked out once, so that every attempt sends the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HttpRequest {
    /// The serial of the step's token. Unlike the job's own, it outlasts an incident.
    pub step: u64,
    pub connection: Option<Name>,
    pub method: Name,
    pub url: Wording,
    pub headers: Vec<(Name, Wording)>,
    pub body: Option<Wording>,
    pub timeout_milliseconds: u64,
    pub as_text: bool,
}

impl HttpRequest {
    /// The connection, or else the URL's origin. Calls with the same destination queue behind each other.
    pub fn destination(&self) -> String {
        let url = self.url.to_string();
        let origin = || split_origin(&url).map_or("", |(origin, _)| origin);
        self.connection.as_deref().unwrap_or_else(origin).to_owned()
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Name> {
        let all = self.headers.iter().map(|(_, value)| value).chain([&self.url]).chain(&self.body);
        all.flat_map(|wording| &wording.0).filter_map(|segment| match segment {
            Segment::Secret(name, _) => Some(name),
            Segment::Plain(_) => None,
        })
    }
}

/// Without the query, which is where personal data tends to be.
impl fmt::Display for HttpRequest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.method, self.url.to_string().split('?').next().unwrap_or_default())?;
        self.connection.iter().try_for_each(|connection| write!(out, " on `{connection}`"))
    }
}

/// Text with gaps for secrets, whose values the kernel never sees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wording(Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Segment {
    Plain(String),
    Secret(Name, Escape),
}

impl Wording {
    pub(crate) fn push(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Segment::Plain(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push(Segment::Plain(text.into())),
        }
    }

    pub(crate) fn push_secret(&mut self, name: Name, escape: Escape) {
        self.0.push(Segment::Secret(name, escape));
    }

    pub(crate) fn plain_parts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().filter_map(|segment| if let Segment::Plain(text) = segment { Some(text) } else { None })
    }

    pub(crate) fn bytes(&self) -> usize {
        let bytes = |segment: &Segment| match segment {
            Segment::Plain(text) => text.len(),
            Segment::Secret(name, _) => name.len(),
        };
        self.0.iter().map(bytes).sum()
    }

    pub fn fill(&self, secret: impl Fn(&Name) -> String) -> String {
        let text = |segment: &Segment| match segment {
            Segment::Plain(text) => text.clone(),
            Segment::Secret(name, escape) => escape.apply(&secret(name)),
        };
        self.0.iter().map(text).collect()
    }
}

/// With each secret as a model names it.
impl fmt::Display for Wording {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|segment| match segment {
            Segment::Plain(text) => out.write_str(text),
            Segment::Secret(name, _) => write!(out, "${{{SECRETS_NAME}.{name}}}"),
        })
    }
}

/// How a value is kept from being more than text in the place where it is put.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Escape {
    None,
    /// One segment of a path, or one value of a query or form.
    Url,
    /// Any number of segments.
    Path,
    /// Between JSON's quotes.
    Json,
    /// In XML or HTML.
    Markup,
}

impl Escape {
    pub fn apply(self, text: &str) -> String {
        match self {
            Escape::None => text.into(),
            Escape::Url => utf8_percent_encode(text, RESERVED_IN_URLS).to_string(),
            Escape::Path => utf8_percent_encode(text, RESERVED_IN_PATHS).to_string(),
            Escape::Json => {
                let quoted = serde_json::Value::from(text).to_string();
                quoted[1..quoted.len() - 1].into()
            }
            Escape::Markup => [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")]
                .into_iter()
                .fold(text.to_owned(), |text, (sign, entity)| text.replace(sign, entity)),
        }
    }
}
