//! Tenants' limits and usage, and suspending them.

use async_graphql::{Context, InputObject, MaybeUndefined, Object, SimpleObject};
use stepwell_engine::service::shares::{self, Portion, Usage};
use stepwell_engine::{Limit, Result};

use super::caller;
use super::scalars::DateTime;
use super::tenants::Tenant;

/// What a tenant uses of one thing, against its limit.
#[derive(SimpleObject)]
struct Share {
    /// How much it uses, in the limit's unit.
    used: f64,
    /// The limit in force.
    limit: i32,
    /// The limit unless the operator sets another.
    default_limit: i32,
    /// Whether the operator has set none.
    is_default: bool,
}

impl From<Portion> for Share {
    fn from(Portion { used, set, limit }: Portion) -> Self {
        let default_limit = limit.default_value();
        let used = (used * 1000.0).round() / 1000.0;
        Self { used, limit: set.unwrap_or(default_limit), default_limit, is_default: set.is_none() }
    }
}

/// What a tenant uses, against each of its limits.
#[derive(SimpleObject)]
pub(super) struct TenantShares {
    /// On the node that answers: the mean of the last minute, or the last second's if that is more.
    requests_per_second: Share,
    /// Instances that have not ended, called and suspended ones included.
    running_instances: Share,
    /// An estimate, as of `storageMeasuredAt` and with the uploads since.
    storage_megabytes: Share,
    /// How long its steps, scripts and rehearsals took in the last minute, on the node that answers.
    script_seconds_per_minute: Share,
    /// When its storage was last measured. Asking for one tenant's shares has it measured again soon.
    storage_measured_at: Option<DateTime>,
}

impl From<Usage> for TenantShares {
    fn from(usage: Usage) -> Self {
        Self {
            requests_per_second: usage.requests_per_second.into(),
            running_instances: usage.running_instances.into(),
            storage_megabytes: usage.storage_megabytes.into(),
            script_seconds_per_minute: usage.script_seconds_per_minute.into(),
            storage_measured_at: usage.storage_measured_at.map(DateTime),
        }
    }
}

/// Limits, each at least 1. One that is left out stays as it is, and null puts it back to its default.
#[derive(InputObject)]
struct TenantLimitsInput {
    /// Requests a second, on each node.
    requests_per_second: MaybeUndefined<i32>,
    /// Instances that have not ended.
    running_instances: MaybeUndefined<i32>,
    /// Stored data, files included.
    storage_megabytes: MaybeUndefined<i32>,
    /// Seconds of steps, scripts and rehearsals in a minute, on each node.
    script_seconds_per_minute: MaybeUndefined<i32>,
}

#[derive(Default)]
pub(super) struct ShareMutations;

#[Object]
impl ShareMutations {
    /// Changes a tenant's limits. Work that is running can always end. The operator only.
    async fn set_tenant_limits(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The tenant's slug.")] slug: String,
        #[graphql(desc = "What to change.")] limits: TenantLimitsInput,
    ) -> Result<Tenant> {
        let all = [
            (Limit::RequestsPerSecond, limits.requests_per_second),
            (Limit::RunningInstances, limits.running_instances),
            (Limit::StorageMegabytes, limits.storage_megabytes),
            (Limit::ScriptSecondsPerMinute, limits.script_seconds_per_minute),
        ];
        let given = all.into_iter().filter(|(_, value)| !value.is_undefined());
        let given: Vec<_> = given.map(|(limit, value)| (limit, value.take())).collect();
        Ok(shares::set_limits(caller(context), &slug, given).await?.into())
    }

    /// Stops a tenant's sign-ins, requests and background work, and keeps all its data. The operator only.
    async fn suspend_tenant(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The tenant's slug.")] slug: String,
        #[graphql(desc = "For the operator's audit log. The tenant is not told it.")] reason: Option<String>,
    ) -> Result<Tenant> {
        Ok(shares::suspend(caller(context), &slug, reason.as_deref()).await?.into())
    }

    /// Lets a suspended tenant go on. What fell due meanwhile is done now. The operator only.
    async fn resume_tenant(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The tenant's slug.")] slug: String,
    ) -> Result<Tenant> {
        Ok(shares::resume(caller(context), &slug).await?.into())
    }
}
