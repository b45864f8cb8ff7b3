//! Incidents: faults of a model or its data, which those who operate its process mend and retry.

use serde_json::{Value as Json, json};
use stepwell_kernel::{Command, WaitKind};

use super::access::member;
use super::input;
use super::instances::Instance;
use super::policy::{Action, Extent, permit};
use super::waits::{self, Work};
use crate::store::{Reach, WorkCursor};
use crate::{Caller, Error, Page, PageRequest, Permission, Result};

/// The open ones, oldest instance first.
pub async fn list(
    caller: &Caller,
    process: Option<&str>,
    instance: Option<&str>,
    request: &PageRequest<WorkCursor>,
) -> Result<Page<Work>> {
    let (account, kind) =
        (permit(caller, Action::Operate(process.map_or(Extent::SomeProcess, Extent::Process)))?, WaitKind::Incident);
    let reach = process.map_or_else(|| account.reach_by(Permission::Operate), |key| Reach::granted(&[key], None));
    waits::list_within(account, &reach, kind, None, instance, request).await
}

/// Writes the variables where the incident stands, and does again what failed.
pub async fn retry(caller: &Caller, id: &str, variables: Option<&Json>) -> Result<Instance> {
    let (account, variables) = (member(caller)?, input::variables(variables)?);
    let order = |incident| {
        let command = Command::RetryIncident { incident, variables: variables.clone() };
        Ok(account.audited(command, "incident.retried", id, json!({ "names": Vec::from_iter(variables.keys()) })))
    };
    waits::operate(caller, id, WaitKind::Incident, "retry an incident", order).await?.instance(caller).await
}

/// Goes on past a failed health check.
pub async fn waive(caller: &Caller, id: &str, reason: &str) -> Result<Instance> {
    let account = member(caller)?;
    let reason =
        input::words("reason", Some(reason))?.ok_or_else(|| Error::invalid("reason", "say why the check is waived"))?;
    let order = |incident| {
        let command = Command::WaiveIncident { incident, reason: reason.clone() };
        Ok(account.overriding(command, "incident.waived", id, json!({ "reason": reason })))
    };
    waits::operate(caller, id, WaitKind::Incident, "waive an incident", order).await?.instance(caller).await
}
