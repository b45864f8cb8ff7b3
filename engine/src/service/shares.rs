//! The operator's say over a tenant: its limits, its usage, and whether it runs at all.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value as Json, json};

use super::policy::{Action, permit};
use super::{input, tenants};
use crate::clock::instant;
use crate::shares::Limits;
use crate::shares::storage::BYTES_PER_MEGABYTE;
use crate::store::{Act, Revised, TenantRow, TenantStatus};
use crate::{Caller, Error, Limit, Result, TenantId};

/// What a tenant uses of one thing.
pub struct Portion {
    pub used: f64,
    /// What the operator has set, if anything.
    pub set: Option<i32>,
    pub limit: Limit,
}

/// Requests and script time are those on this node.
pub struct Usage {
    pub requests_per_second: Portion,
    pub running_instances: Portion,
    pub storage_megabytes: Portion,
    pub script_seconds_per_minute: Portion,
    pub storage_measured_at: Option<Timestamp>,
}

enum Change {
    /// Nothing stands for the default.
    Limits(Vec<(Limit, Option<i32>)>),
    Status {
        from: TenantStatus,
        to: TenantStatus,
    },
}

/// How many instances each of a page of tenants has running, by its id, as of a few seconds ago.
pub async fn running_instances(caller: &Caller, tenants: &[TenantRow]) -> Result<BTreeMap<i32, i64>> {
    let engine = permit(caller, Action::ManageTenants)?.tenant.engine();
    let ids: Vec<_> = tenants.iter().map(|row| row.id).collect();
    engine.store().read().await?.running_instances(&ids).await
}

/// A tenant in a list comes with its number from [`running_instances`]. Any other is counted, and soon measured, anew.
pub async fn usage(caller: &Caller, row: &TenantRow, running: Option<i64>) -> Result<Usage> {
    let (own, id) = (&permit(caller, Action::ReadUsage)?.tenant, TenantId(row.id));
    if own.id() != id {
        permit(caller, Action::ManageTenants)?;
    }
    let (share, limits) = (own.engine().0.shares.of(id), Limits::in_row(row)?);
    let running = match running {
        Some(running) => running,
        None => {
            share.storage.want();
            own.engine().tenant(id).await?.count_running().await?
        }
    };
    let portion = |limit: Limit, used: f64| Portion { used, set: limits.0.get(&limit).copied(), limit };
    Ok(Usage {
        requests_per_second: portion(Limit::RequestsPerSecond, share.requests_per_second()),
        running_instances: portion(Limit::RunningInstances, running as f64),
        storage_megabytes: portion(Limit::StorageMegabytes, row.storage_bytes as f64 / BYTES_PER_MEGABYTE as f64),
        script_seconds_per_minute: portion(Limit::ScriptSecondsPerMinute, share.script_seconds_per_minute()),
        storage_measured_at: row.storage_measured_at.map(instant),
    })
}

/// A limit without a value goes back to its default.
pub async fn set_limits(caller: &Caller, slug: &str, limits: Vec<(Limit, Option<i32>)>) -> Result<TenantRow> {
    permit(caller, Action::ManageTenants)?;
    for &(limit, value) in &limits {
        if let Some(value @ ..=0) = value {
            let message = format!("expected at least 1, found {value}; to stop a tenant, suspend it");
            return Err(Error::invalid(format!("limits.{}", limit.name()), message));
        }
    }
    let detail = limits.iter().map(|(limit, value)| (limit.name().to_owned(), json!(value))).collect();
    apply(caller, slug, Change::Limits(limits), ("tenant.limits_set", Json::Object(detail))).await
}

/// The reason is for the audit log. The tenant's users are not told it.
pub async fn suspend(caller: &Caller, slug: &str, reason: Option<&str>) -> Result<TenantRow> {
    let change = Change::Status { from: TenantStatus::Active, to: TenantStatus::Suspended };
    let detail = json!({ "reason": input::words("reason", reason)? });
    apply(caller, slug, change, ("tenant.suspended", detail)).await
}

pub async fn resume(caller: &Caller, slug: &str) -> Result<TenantRow> {
    let change = Change::Status { from: TenantStatus::Suspended, to: TenantStatus::Active };
    apply(caller, slug, change, ("tenant.resumed", json!({}))).await
}

/// Returns when every node goes by the change.
async fn apply(caller: &Caller, slug: &str, change: Change, (action, detail): (&str, Json)) -> Result<TenantRow> {
    let account = permit(caller, Action::ManageTenants)?;
    let engine = account.tenant.engine();
    let unknown = || Error::NotFound("There is no tenant with this slug.".into());
    let tenant = tenants::with_slug(engine, slug).await?.ok_or_else(unknown)?;
    let act = Act::new(account.person().id, action, &tenant.row().slug).with(detail);
    let (id, now) = (tenant.id(), engine.now());
    let changing = engine.store().write(async move |db| {
        let own = db.tenant(id);
        // This also ends the tenant's long polls.
        own.revise(Revised::People).await?;
        let row = own.tenant_row().await?;
        match change {
            Change::Limits(changes) => own.set_limits(&changed_limits(&row, changes)?).await?,
            Change::Status { from, to } if row.status() == from => own.set_status(to).await?,
            Change::Status { .. } => return Err(wrong_status(&row)),
        }
        db.tenant(TenantId::PLATFORM).record(act, now).await?;
        own.tenant_row().await
    });
    let outcome = changing.await;
    engine.0.tenants.note_change();
    let row = outcome?;
    tenant.share().storage.want();
    tenant.outwait_other_nodes().await;
    Ok(row)
}

/// As they are stored.
fn changed_limits(row: &TenantRow, changes: Vec<(Limit, Option<i32>)>) -> Result<String> {
    let mut limits = Limits::in_row(row)?;
    for (limit, value) in changes {
        match value {
            Some(value) => limits.0.insert(limit, value),
            None => limits.0.remove(&limit),
        };
    }
    serde_json::to_string(&limits).map_err(Error::internal)
}

fn wrong_status(row: &TenantRow) -> Error {
    let status = match row.status() {
        TenantStatus::Active => "is not suspended",
        TenantStatus::Suspended => "is suspended already",
        TenantStatus::Importing => "is being imported",
        TenantStatus::Deleting => "is being deleted",
    };
    Error::Conflict(format!("The tenant `{}` {status}.", row.slug))
}
