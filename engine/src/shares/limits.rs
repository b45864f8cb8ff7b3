//! The limits that the operator sets for a tenant, their defaults, and the words of a refusal.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::store::TenantRow;
use crate::{Error, Result};

/// The names are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Limit {
    RequestsPerSecond,
    RunningInstances,
    StorageMegabytes,
    ScriptSecondsPerMinute,
}

impl Limit {
    /// Above real use. Tenants take turns whatever their limits are.
    pub fn default_value(self) -> i32 {
        match self {
            Limit::RequestsPerSecond => 100_000,
            Limit::RunningInstances => 10_000_000,
            Limit::StorageMegabytes => 1_000_000,
            Limit::ScriptSecondsPerMinute => 600,
        }
    }

    /// As the API has it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Limit::RequestsPerSecond => "requestsPerSecond",
            Limit::RunningInstances => "runningInstances",
            Limit::StorageMegabytes => "storageMegabytes",
            Limit::ScriptSecondsPerMinute => "scriptSecondsPerMinute",
        }
    }
}

/// Those that the operator has set.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Limits(pub BTreeMap<Limit, i32>);

impl Limits {
    pub fn in_row(row: &TenantRow) -> Result<Self> {
        let stored = row.limits.as_deref().map(serde_json::from_str::<Self>);
        Ok(stored.transpose().map_err(Error::internal)?.unwrap_or_default())
    }

    pub fn of(&self, limit: Limit) -> i32 {
        self.0.get(&limit).copied().unwrap_or(limit.default_value())
    }

    pub fn reached(&self, limit: Limit) -> Error {
        let (unit, remedy) = match limit {
            Limit::RequestsPerSecond => ("requests a second", "Try again in a second"),
            Limit::RunningInstances => ("running instances", "Finish or cancel some"),
            Limit::StorageMegabytes => {
                ("MB of storage", "Delete what is not needed, for instance by turning retention on")
            }
            Limit::ScriptSecondsPerMinute => ("seconds of script time a minute", "Try again in a minute"),
        };
        let (value, name) = (self.of(limit), limit.name());
        Error::ShareUsedUp(format!(
            "This tenant has reached its limit of {value} {unit}. {remedy}, or ask the platform's operator to raise `{name}`."
        ))
    }
}
