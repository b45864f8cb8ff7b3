//! The mistakes in a choice of instances that would choose nothing, which looks like success.

use std::collections::BTreeSet;

use stepwell_kernel::Status;
use stepwell_kernel::migration::{Action, Repair};
use stepwell_model::Definition;

use crate::catalog::could_be_key;
use crate::service::policy::Extent;
use crate::service::versions;
use crate::store::InstanceFilter;
use crate::{Account, Error, Permission, Result};

/// A step that the latest so many versions lack is taken to be in an older one.
const MAX_VERSIONS_SEARCHED: usize = 100;

pub(super) fn require_in_source(source: &Definition, steps: &[String]) -> Result<()> {
    match steps.iter().find(|step| source.find_node(step).is_none()) {
        Some(step) => Err(Error::invalid("steps", format!("the source version has no element `{step:.100}`"))),
        None => Ok(()),
    }
}

/// A repair is for instances of any version.
pub(super) async fn require_in_some_version(
    account: &Account,
    keys: &BTreeSet<String>,
    steps: &[String],
) -> Result<()> {
    let (tenant, mut unknown) = (&account.tenant, steps.to_vec());
    for key in keys.iter().filter(|key| could_be_key(key)).cloned().collect::<Vec<_>>() {
        let mut at_most = i32::MAX;
        for searched in 0.. {
            if unknown.is_empty() || searched == MAX_VERSIONS_SEARCHED {
                return Ok(());
            }
            let found = tenant.read().await?.version_up_to(&key, at_most).await?;
            let Some(version) = found else { break };
            let definition = tenant.definition(version.id()).await?.definition.clone();
            unknown.retain(|step| definition.find_node(step).is_none());
            at_most = version.version - 1;
        }
    }
    match unknown.first().filter(|_| !keys.is_empty()) {
        Some(step) => Err(Error::invalid("steps", format!("no version of the process has an element `{step:.100}`"))),
        None => Ok(()),
    }
}

pub(super) async fn check_filter(account: &Account, repair: &Repair, filter: &InstanceFilter) -> Result<()> {
    if matches!(repair.actions.first(), Some(Action::Restart { .. })) && !filter.status.is_some_and(Status::has_ended) {
        let problem = "only ended instances can be restarted; say which, with CANCELLED, TERMINATED or COMPLETED";
        return Err(Error::invalid("filter.status", problem));
    }
    let Some(key) = &filter.process else { return Ok(()) };
    // Called instances are repaired by whoever may operate their callers.
    let may_operate = repair.process.is_some() || account.holds(Permission::Operate, Extent::Process(key));
    if !may_operate || versions::find(&account.tenant, key, None).await?.is_none() {
        return Err(Error::invalid("filter.process", format!("there is no process `{key:.100}` that you may OPERATE")));
    }
    Ok(())
}
