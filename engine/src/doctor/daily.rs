//! Scans each tenant once a day, on whichever node gets there first, and tells its administrators.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::json;
use stepwell_kernel::ADMIN_ROLE;

use super::Diagnosis;
use crate::store::{Audience, Notice};
use crate::{Engine, Result, TenantId};

const SCAN_INTERVAL: SignedDuration = SignedDuration::from_hours(24);
/// After this, the scan of a node that has died is begun again.
const CLAIM: SignedDuration = SignedDuration::from_hours(1);
const POLL_INTERVAL: Duration = Duration::from_secs(60);
const NOTICE_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);

pub(crate) async fn work(engine: &Engine) {
    loop {
        if let Err(error) = round(engine).await {
            tracing::warn!(%error, "cannot run the daily scan");
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Each pass postpones a tenant's scan, or finds that another node has.
async fn round(engine: &Engine) -> Result<()> {
    while let Some(tenant) = engine.store().read().await?.due_checkup(engine.now(), SCAN_INTERVAL).await? {
        scan(engine, tenant).await?;
    }
    Ok(())
}

async fn scan(engine: &Engine, id: TenantId) -> Result<()> {
    let (tenant, began) = (engine.tenant(id).await?, engine.now());
    if !tenant.write(async move |db| db.claim_checkup(began, began + CLAIM).await).await? {
        return Ok(());
    }
    let diagnosis = engine.examine(id).await?;
    let (now, notice) = (engine.now(), notice(engine, &diagnosis));
    let finishing = tenant.write(async move |db| {
        let is_first = db.finish_checkup(began, now, (began + SCAN_INTERVAL).max(now + CLAIM)).await?;
        if is_first && !diagnosis.is_healthy() {
            db.notify(Audience::role(ADMIN_ROLE), &notice).await?;
        }
        db.forget_notices(now - NOTICE_LIFE).await
    });
    finishing.await?;
    tenant.forget_lapsed().await?;
    tenant.forget_old_mail().await
}

/// It holds only counts. The `doctor` query has the particulars, as they are by then.
fn notice(engine: &Engine, diagnosis: &Diagnosis) -> Notice {
    let symptoms = diagnosis.symptoms.iter().filter(|symptom| symptom.kind.needs_attention());
    let symptoms: Vec<_> =
        symptoms.map(|it| json!({ "kind": it.kind, "title": it.kind.title(), "count": it.count })).collect();
    Notice {
        id: engine.next_id(),
        at: engine.now(),
        kind: "problems.found".into(),
        instance: None,
        task: None,
        parameters: json!({ "symptoms": symptoms }),
    }
}
