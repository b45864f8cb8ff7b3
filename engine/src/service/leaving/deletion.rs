//! The operator deletes a tenant. `workers/removing.rs` does the work.

use super::find;
use crate::service::policy::{Action, permit};
use crate::store::{Act, Revised, TenantRow, TenantStatus};
use crate::{Caller, Error, Result};

/// How far a tenant's deletion has come.
pub struct Deletion {
    pub slug: String,
    pub rows_deleted: i64,
    /// Nothing, until they have been counted.
    pub rows: Option<i64>,
}

impl From<TenantRow> for Deletion {
    fn from(row: TenantRow) -> Self {
        let rows = row.rows_to_remove.map(|rows| rows.max(row.rows_removed));
        Self { slug: row.slug, rows_deleted: row.rows_removed, rows }
    }
}

/// From the answer on, no node serves the tenant. Asking again changes nothing.
pub async fn delete(caller: &Caller, slug: &str, confirmation: &str) -> Result<Deletion> {
    let account = permit(caller, Action::ManageTenants)?;
    let (engine, operator) = (account.tenant.engine(), account.person().id);
    let (tenant, now) = (find(engine, slug).await?, engine.now());
    let slug = &tenant.row().slug;
    if !confirmation.trim().eq_ignore_ascii_case(slug) {
        return Err(Error::invalid("confirmation", format!("expected `{slug}`; this cannot be undone")));
    }
    let beginning = tenant.revise(Revised::People, async move |db| {
        let row = db.tenant_row().await?;
        if row.status() != TenantStatus::Deleting {
            db.set_status(TenantStatus::Deleting).await?;
            db.schedule_removal(Some(now)).await?;
            db.record_for_platform(Act::new(operator, "tenant.deleted", &row.slug), now).await?;
        }
        Ok(row)
    });
    let row = beginning.await?;
    tenant.outwait_other_nodes().await;
    engine.0.workers.removals.notify_one();
    Ok(row.into())
}

/// Nothing, unless a tenant with this slug is being deleted.
pub async fn deletion(caller: &Caller, slug: &str) -> Result<Option<Deletion>> {
    let tenant = match find(permit(caller, Action::ManageTenants)?.tenant.engine(), slug).await {
        Err(Error::NotFound(_)) => return Ok(None),
        found => found?,
    };
    let row = tenant.read().await?.tenant_row().await?;
    Ok((row.status() == TenantStatus::Deleting && !row.is_remnant()).then(|| row.into()))
}
