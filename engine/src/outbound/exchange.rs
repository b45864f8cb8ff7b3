//! One HTTP request and its reply, bounded in time and size.

use std::error::Error;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{RequestBuilder, StatusCode};

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// From looking the host up to the body's last byte.
    pub timeout: Duration,
    pub max_body_bytes: usize,
}

/// What a server answered, whatever its status.
#[derive(Debug)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// The body went on past the limit.
    pub is_cut: bool,
}

/// Why there is no reply. No message holds more of a URL than its host, since the rest may be secret.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    /// The request cannot be made as it was given.
    #[error("{0}")]
    Invalid(String),
    /// The guard forbids the address.
    #[error("{0}")]
    Refused(String),
    #[error("no answer came within {0:?}")]
    TimedOut(Duration),
    #[error("{0}")]
    Network(String),
}

impl Failure {
    /// Whether trying again is pointless until somebody changes a setting.
    pub fn is_permanent(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::Refused(_))
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let mut cause: &(dyn Error + 'static) = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        match cause.downcast_ref::<Self>() {
            Some(from_resolver) => from_resolver.clone(),
            None if error.is_builder() => Self::Invalid(format!("the request cannot be made: {cause}")),
            None if error.is_connect() => Self::Network(format!("cannot connect: {cause}")),
            None => Self::Network(format!("the connection failed: {cause}")),
        }
    }
}

impl Reply {
    /// How long the server asks to be left alone.
    pub fn retry_after(&self, now: Timestamp) -> Option<Duration> {
        let text = self.headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
        text.parse().map(Duration::from_secs).ok().or_else(|| {
            let until = DateTimeParser::new().parse_timestamp(text).ok()?;
            until.duration_since(now).try_into().ok()
        })
    }
}

/// Sends what [`super::Outbound::request`] began.
pub async fn send(request: RequestBuilder, limits: Limits) -> Result<Reply, Failure> {
    let exchange = tokio::time::timeout(limits.timeout, exchange(request, limits.max_body_bytes));
    exchange.await.map_err(|_| Failure::TimedOut(limits.timeout))?
}

async fn exchange(request: RequestBuilder, max_body_bytes: usize) -> Result<Reply, Failure> {
    let mut response = request.send().await?;
    let mut body = Vec::new();
    while body.len() <= max_body_bytes
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    let is_cut = body.len() > max_body_bytes;
    body.truncate(max_body_bytes);
    Ok(Reply { status: response.status(), headers: std::mem::take(response.headers_mut()), body, is_cut })
}
