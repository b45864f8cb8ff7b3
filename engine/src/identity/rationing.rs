//! Limits on requests that make the server write to someone, or call another server.

use std::hash::{BuildHasher, Hash, RandomState};
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use quick_cache::sync::Cache;

use super::throttle::network;
use crate::{Error, Result, TenantId};

const MAX_TRACKED_KEYS: usize = 30_000;

/// What is counted, and for whom.
#[derive(Hash)]
pub(crate) enum Ration<'a> {
    /// A tenant's slug and a username or address, as they were typed.
    ResetsOfAccount(&'a str, &'a str),
    ResetsFrom(Option<IpAddr>),
    OidcRequestsFrom(Option<IpAddr>),
    TestMails(TenantId),
}

pub(crate) struct Rationing {
    limiters: Cache<u64, Arc<DefaultDirectRateLimiter>>,
    hasher: RandomState,
}

impl Rationing {
    pub(super) fn new() -> Self {
        Self { limiters: Cache::new(MAX_TRACKED_KEYS), hasher: RandomState::new() }
    }

    pub(crate) fn take(&self, ration: Ration) -> Result<()> {
        let (ration, per_hour, what) = match ration {
            Ration::ResetsOfAccount(..) => (ration, 5, "password resets for one account"),
            Ration::ResetsFrom(address) => {
                (Ration::ResetsFrom(network(address)), 100, "password resets from one address")
            }
            Ration::OidcRequestsFrom(address) => {
                (Ration::OidcRequestsFrom(network(address)), 10_000, "single sign-on requests from one address")
            }
            Ration::TestMails(_) => (ration, 30, "test mails"),
        };
        let quota = Quota::per_hour(NonZeroU32::new(per_hour).unwrap_or(NonZeroU32::MIN));
        let new = || Ok::<_, Error>(Arc::new(RateLimiter::direct(quota)));
        let limiter = self.limiters.get_or_insert_with(&self.hasher.hash_one(&ration), new)?;
        limiter.check().map(drop).map_err(|_| {
            Error::LimitExceeded(format!(
                "The limit of {per_hour} {what} in an hour has been reached. Try again later."
            ))
        })
    }
}
