//! Turns a host into addresses that have passed the guard. Connecting to those, and never to the name, leaves a name
//! server no second chance to answer differently.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use super::Failure;
use super::guard::{AllowedRange, objection};

#[derive(Clone)]
pub(super) struct Resolver {
    pub allowed: Arc<[AllowedRange]>,
}

impl Resolver {
    pub fn check(&self, host: &str, address: IpAddr) -> Result<(), Failure> {
        objection(address, &self.allowed).map_or(Ok(()), |kind| {
            Err(Failure::Refused(format!(
                "`{host}` is {kind} address, and only public ones may be called. \
                 The server's operator can allow its range with --allow-outbound."
            )))
        })
    }

    /// Never empty.
    pub async fn addresses(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, Failure> {
        let unknown = || Failure::Network(format!("the host `{host}` was not found"));
        let found = tokio::net::lookup_host((host.trim_matches(['[', ']']), port)).await.map_err(|_| unknown())?;
        let (passed, refused): (Vec<_>, Vec<_>) = found.partition(|found| self.check(host, found.ip()).is_ok());
        if passed.is_empty() {
            self.check(host, refused.first().ok_or_else(unknown)?.ip())?;
        }
        Ok(passed)
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let resolver = self.clone();
        Box::pin(async move {
            let addresses: Addrs = Box::new(resolver.addresses(name.as_str(), 0).await?.into_iter());
            Ok(addresses)
        })
    }
}
