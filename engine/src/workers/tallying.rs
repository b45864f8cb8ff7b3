//! Folds what commits have logged into the dashboard's totals, so that a reader has little left to fold.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::gathering::{Loading, gather};
use crate::{Engine, Result, Tenant, TenantId};

const FOLD_INTERVAL: Duration = Duration::from_secs(2);
/// Commits could otherwise keep one tenant's log from ever running out.
const MAX_FOLDS_IN_A_ROW: usize = 500;

pub(super) async fn work(engine: &Engine) {
    loop {
        tokio::time::sleep(FOLD_INTERVAL).await;
        if let Err(error) = fold_all(engine).await {
            tracing::warn!(%error, "cannot bring the dashboard's figures up to date");
        }
    }
}

async fn fold_all(engine: &Engine) -> Result<()> {
    let mut last = TenantId::PLATFORM;
    while let Some(tenant) = engine.store().read().await?.next_tenant_to_fold(last).await? {
        // A damaged log must not hold up the tenants after it.
        if let Err(error) = engine.tenant(tenant).await?.fold_tallies().await {
            tracing::warn!(%error, tenant = tenant.0, "cannot bring a tenant's figures up to date");
        }
        last = tenant;
    }
    Ok(())
}

impl Tenant {
    /// Afterwards the totals count every command that was acknowledged before, if the tenant is active.
    pub(crate) async fn fold_tallies(&self) -> Result<()> {
        if !self.is_active() || !self.read().await?.has_tallies_to_fold().await? {
            return Ok(());
        }
        // The items of a list share one fold.
        let tenant = self.clone();
        let fold = move |_: &BTreeSet<()>| -> Loading<()> {
            Box::pin(async move { tenant.fold_log().await.map(|()| Vec::new()) })
        };
        gather(self.id(), BTreeSet::new(), Box::new(fold)).await.map(drop)
    }

    async fn fold_log(&self) -> Result<()> {
        for _ in 0..MAX_FOLDS_IN_A_ROW {
            let fold = self.write(async move |db| db.fold_tallies().await).await?;
            self.engine().0.workers.undigested.note(self.id(), &fold.endings);
            if !fold.may_have_more {
                break;
            }
        }
        Ok(())
    }
}
