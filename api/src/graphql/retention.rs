//! Retention.

use async_graphql::{Context, InputObject, MaybeUndefined, Object, SimpleObject};
use stepwell_engine::service::retention::{self, Forecast, NewPeriods};
use stepwell_engine::{Result, lifecycle};

use super::caller;
use super::scalars::DateTime;

struct Retention(lifecycle::Retention);

/// How long ended instances are kept. A period counts from the end of the root, and holds for all that it called.
#[Object]
impl Retention {
    /// While this is off, no instance expires.
    async fn enabled(&self) -> bool {
        self.0.periods.enabled
    }

    /// The period of the processes that have no other. Null keeps them.
    async fn days(&self) -> Option<u32> {
        self.0.periods.days
    }

    /// Whether a model's `historyTimeToLive` comes before `days`.
    async fn follow_models(&self) -> bool {
        self.0.periods.follow_models
    }

    /// The period of the audit log and of ended batches. Null keeps them.
    async fn audit_days(&self) -> Option<u32> {
        self.0.periods.audit_days
    }

    /// Every process, by key.
    async fn processes(&self, context: &Context<'_>) -> Result<Vec<ProcessRetention>> {
        let periods = retention::processes(caller(context), &self.0.periods).await?;
        Ok(periods.into_iter().map(ProcessRetention::from).collect())
    }

    /// Whether a pass is under way. One begins with each change of the settings, and then every hour.
    async fn is_working(&self) -> bool {
        self.0.is_working()
    }

    /// How many root instances have expired so far.
    async fn expired(&self) -> u64 {
        self.0.expired
    }

    /// When the last pass ended.
    async fn last_pass_at(&self) -> Option<DateTime> {
        self.0.last_pass_at.map(DateTime)
    }
}

/// How long one process's instances are kept.
#[derive(SimpleObject)]
struct ProcessRetention {
    /// Its key.
    process: String,
    /// Its name.
    name: Option<String>,
    /// Whether an administrator has given it a period, or said that it is kept.
    has_own_period: bool,
    /// The `historyTimeToLive` of its latest version.
    proposed_days: Option<u32>,
    /// The period that holds while retention is on. Null keeps its instances.
    days: Option<u32>,
}

impl From<lifecycle::ProcessPeriod> for ProcessRetention {
    fn from(period: lifecycle::ProcessPeriod) -> Self {
        let lifecycle::ProcessPeriod { process, name, has_own_period, proposed_days, days } = period;
        Self { process, name, has_own_period, proposed_days, days }
    }
}

/// What would go of one process.
#[derive(SimpleObject)]
struct ExpiryForecast {
    /// Its key.
    process: String,
    /// Its name.
    name: Option<String>,
    /// Its period.
    days: u32,
    /// How many of its root instances ended longer ago.
    instances: usize,
    /// Whether the counting stopped early, so that there may be more.
    has_more: bool,
}

impl From<Forecast> for ExpiryForecast {
    fn from(Forecast { period, instances, has_more }: Forecast) -> Self {
        Self { process: period.process, name: period.name, days: period.days.unwrap_or_default(), instances, has_more }
    }
}

/// The settings of retention. What is left out stays as it is.
#[derive(InputObject)]
struct RetentionInput {
    /// Whether anything expires.
    enabled: bool,
    /// The period of the processes that have no other, from 0 to 36500. Null keeps them.
    days: MaybeUndefined<i32>,
    /// Lets a model's `historyTimeToLive` come before `days`, also in versions that are yet to be deployed.
    follow_models: Option<bool>,
    /// The period of the audit log and of ended batches, at least 30. Null keeps them.
    audit_days: MaybeUndefined<i32>,
    /// All the processes that have a period of their own. It replaces the former list.
    processes: Option<Vec<ProcessPeriodInput>>,
}

/// One process's own period.
#[derive(InputObject)]
struct ProcessPeriodInput {
    /// Its key.
    process: String,
    /// From 0 to 36500. Null keeps its instances, whatever the other settings say.
    days: Option<i32>,
}

impl From<RetentionInput> for NewPeriods {
    fn from(RetentionInput { enabled, days, follow_models, audit_days, processes }: RetentionInput) -> Self {
        let processes = processes.map(|all| all.into_iter().map(|own| (own.process, own.days)).collect());
        Self { enabled, days: days.into(), follow_models, audit_days: audit_days.into(), processes }
    }
}

#[derive(Default)]
pub(super) struct RetentionQueries;

#[Object]
impl RetentionQueries {
    /// How long ended instances are kept. Administrators only.
    async fn retention(&self, context: &Context<'_>) -> Result<Retention> {
        retention::get(caller(context)).await.map(Retention)
    }

    /// What these settings would remove now, if they were enabled. It changes nothing. Administrators only.
    async fn retention_preview(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The settings.")] input: RetentionInput,
    ) -> Result<Vec<ExpiryForecast>> {
        Ok(retention::preview(caller(context), input.into()).await?.into_iter().map(ExpiryForecast::from).collect())
    }
}

#[derive(Default)]
pub(super) struct RetentionMutations;

#[Object]
impl RetentionMutations {
    /// Changes the settings, and begins to remove what has expired, which cannot be undone. Administrators only.
    async fn set_retention(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The settings.")] input: RetentionInput,
    ) -> Result<Retention> {
        retention::set(caller(context), input.into()).await.map(Retention)
    }
}
