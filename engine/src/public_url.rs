//! Where people reach the server. Every link begins with it; a request's `Host` header is the caller's to choose.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;

use url::Url;

use crate::StartError;

/// An HTTP or HTTPS address. It is written without a slash at its end.
#[derive(Clone, Debug)]
pub struct PublicUrl(String);

impl FromStr for PublicUrl {
    type Err = StartError;

    fn from_str(text: &str) -> Result<Self, StartError> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.password().or(url.query()).or(url.fragment()).is_none()
        };
        let url = Url::parse(text.trim()).ok().filter(is_plain).ok_or_else(|| {
            StartError("expected an address such as https://flows.example.com, with no password, query or #".into())
        })?;
        Ok(Self(url.as_str().trim_end_matches('/').into()))
    }
}

impl From<SocketAddr> for PublicUrl {
    fn from(address: SocketAddr) -> Self {
        Self::listening_on(address, false)
    }
}

impl Default for PublicUrl {
    fn default() -> Self {
        SocketAddr::from((Ipv4Addr::LOCALHOST, 8080)).into()
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl PublicUrl {
    /// A server that listens everywhere is sure to be reached only from its own machine.
    pub fn listening_on(address: SocketAddr, is_secure: bool) -> Self {
        let scheme = if is_secure { "https" } else { "http" };
        match address.ip().is_unspecified() {
            true => Self(format!("{scheme}://localhost:{}", address.port())),
            false => Self(format!("{scheme}://{address}")),
        }
    }

    pub(crate) fn host(&self) -> String {
        Url::parse(&self.0).ok().and_then(|url| url.host_str().map(String::from)).unwrap_or_else(|| "localhost".into())
    }

    /// The address of a page of the web app, such as `/tasks/ID`, whose sign-in form is filled in for this tenant.
    pub fn page(&self, path: &str, slug: &str) -> String {
        format!("{self}{path}?tenant={slug}")
    }
}
