//! Digests requests as they end, so that even the first total on a process has few left to read.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_kernel::DefinitionId;

use crate::service::reports::digest_ahead;
use crate::{Engine, Result, TenantId};

const DIGEST_INTERVAL: Duration = Duration::from_secs(1);
const MIN_ENDINGS_BETWEEN_PASSES: i64 = 512;

/// For each version, how many more instances may end before its process is looked at. The first ending that a node sees
/// is enough, since nobody knows how many came before.
#[derive(Default)]
pub(super) struct Undigested(Mutex<BTreeMap<(TenantId, DefinitionId), i64>>);

impl Undigested {
    pub fn note(&self, tenant: TenantId, endings: &[(DefinitionId, i64)]) {
        for &(version, ended) in endings {
            self.allow((tenant, version), -ended);
        }
    }

    fn allow(&self, version: (TenantId, DefinitionId), endings: i64) {
        *self.0.lock().entry(version).or_default() += endings;
    }

    /// Their counts begin again.
    fn take_due(&self) -> Vec<(TenantId, DefinitionId)> {
        self.0.lock().extract_if(.., |_, allowed| *allowed <= 0).map(|(version, _)| version).collect()
    }
}

pub(super) async fn work(engine: &Engine) {
    let undigested = &engine.0.workers.undigested;
    loop {
        tokio::time::sleep(DIGEST_INTERVAL).await;
        for version in undigested.take_due() {
            match pass(engine, version).await {
                Ok(allowed) => undigested.allow(version, allowed),
                Err(error) => tracing::warn!(%error, tenant = version.0.0, "cannot digest requests for reports"),
            }
        }
    }
}

/// Gives how many instances may end before the next. That grows with what a pass costs, so each pays a fixed share.
async fn pass(engine: &Engine, (tenant, version): (TenantId, DefinitionId)) -> Result<i64> {
    let tenant = engine.tenant(tenant).await?;
    if !tenant.is_active() {
        return Ok(1);
    }
    let weight = Box::pin(digest_ahead(&tenant, &tenant.definition(version).await?.header.key)).await?;
    Ok(weight.map_or(0, |weight| (weight / 2).max(MIN_ENDINGS_BETWEEN_PASSES)))
}
