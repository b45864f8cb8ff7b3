//! The ways in which a request, or a server's start, can fail.

use std::fmt::Display;

use crate::service::deploy::Findings;

/// The result of a use case.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed. Each message is written for the caller.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// There is no valid token, or the credentials are wrong.
    #[error("{0}")]
    Unauthenticated(String),
    /// The caller may see the thing, but not do this to it.
    #[error("{0}")]
    Forbidden(String),
    /// It does not exist, or the caller may not see it.
    #[error("{0}")]
    NotFound(String),
    /// Its present state rules this out.
    #[error("{0}")]
    Conflict(String),
    /// Parts of the input are wrong.
    #[error("{}", summarize(.0))]
    InvalidInput(Vec<FieldError>),
    /// A finding blocks a deployment.
    #[error("{}", .0.summary())]
    InvalidModel(Findings),
    /// The message names the limit.
    #[error("{0}")]
    LimitExceeded(String),
    /// The tenant has reached a limit that the operator sets. The same request may succeed later.
    #[error("{0}")]
    ShareUsedUp(String),
    /// Trying again may succeed.
    #[error("{0}")]
    Unavailable(String),
    /// A fault of the server's own. [`Error::internal`] has logged the cause, which callers must not see.
    #[error("The server failed to handle this request, and has logged why. Try again, or tell its operator.")]
    Internal(String),
}

/// One wrong part of an input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FieldError {
    /// The input's field or variable, with dots between the levels.
    pub path: String,
    pub message: String,
}

impl Error {
    /// One wrong field.
    pub fn invalid(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self::InvalidInput(vec![FieldError { path: path.into(), message: message.into() }])
    }

    /// Logs a fault of the server's own.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "internal error");
        Self::Internal(cause.to_string())
    }

    /// The API's `extensions.code`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Unauthenticated(_) => "UNAUTHENTICATED",
            Self::Forbidden(_) => "FORBIDDEN",
            Self::NotFound(_) => "NOT_FOUND",
            Self::Conflict(_) => "CONFLICT",
            Self::InvalidInput(_) => "INVALID_INPUT",
            Self::InvalidModel(_) => "INVALID_MODEL",
            Self::LimitExceeded(_) | Self::ShareUsedUp(_) => "LIMIT_EXCEEDED",
            Self::Unavailable(_) | Self::Internal(_) => "UNAVAILABLE",
        }
    }
}

fn summarize(fields: &[FieldError]) -> String {
    const MAX_FIELDS_IN_MESSAGE: usize = 5;
    let mut parts: Vec<_> = (fields.iter().take(MAX_FIELDS_IN_MESSAGE))
        .map(
            |FieldError { path, message }| if path.is_empty() { message.clone() } else { format!("{path}: {message}") },
        )
        .collect();
    if fields.len() > MAX_FIELDS_IN_MESSAGE {
        parts.push(format!("and {} more", fields.len() - MAX_FIELDS_IN_MESSAGE));
    }
    parts.join("; ")
}

/// Why a server cannot start, written for its operator.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(pub String);

impl StartError {
    /// For `map_err`: puts what was being done before the cause.
    pub(crate) fn context<E: Display>(what: impl Display) -> impl FnOnce(E) -> Self {
        move |cause| Self(format!("{what}: {cause}"))
    }
}

impl From<Error> for StartError {
    fn from(error: Error) -> Self {
        match error {
            Error::Internal(cause) => Self(cause),
            other => Self(other.to_string()),
        }
    }
}
