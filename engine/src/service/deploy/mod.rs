//! Deploying models and forms, all together or not at all.
//!
//! Checking can take seconds, so it happens outside any transaction, against one revision of the tenant's processes.
//! The transaction then only writes, and only if no other node has deployed meanwhile.

mod authority;
mod changes;
mod check;
mod decisions;
mod plan;
mod scenarios;
mod starts;
mod tables;

use std::sync::Arc;

pub use changes::{Change, Subject};
pub(super) use check::parse_form;
pub(super) use plan::Plan;
pub(super) use scenarios::holds_scenarios;
use stepwell_model::{Finding, Resource};

use super::names;
use super::policy::{Action, Extent, permit};
use crate::store::{DecisionVersion, ProcessVersion, Revised};
use crate::{Account, Caller, Error, Result};

pub(super) const MAX_RESOURCES: usize = 1000;
pub(super) const MAX_ATTEMPTS: usize = 50;

/// What a deployment did.
pub struct Deployment {
    /// One that changed nothing has the id of the last deployment that changed any of its contents.
    pub id: i64,
    /// The latest version of each process in its files, then of each one to which it gave a changed form.
    pub processes: Vec<ProcessVersion>,
    /// The latest version of each decision in its files.
    pub decisions: Vec<DecisionVersion>,
    /// Whether anything was stored.
    pub changed: bool,
    pub findings: Findings,
}

/// Findings, with the names of the files that they refer to by position.
#[derive(Debug, Clone)]
pub struct Findings {
    pub list: Vec<Finding>,
    pub file_names: Vec<String>,
}

impl Findings {
    /// One line, for an error's message.
    pub(crate) fn summary(&self) -> String {
        let mut errors = self.list.iter().filter(|finding| finding.is_error());
        let Some(first) = errors.next() else { return "Nothing was deployed.".into() };
        let file = self.file_names.get(first.resource).map_or("", String::as_str);
        let line = first.line.map(|line| format!(":{line}")).unwrap_or_default();
        let others = match errors.count() {
            0 => String::new(),
            count => format!(" (and {count} more in `findings`)"),
        };
        let can_be_forced = !self.list.iter().any(|finding| finding.blocks(true));
        let advice = if can_be_forced { ". Mend the model, or deploy it as it is with `force: true`." } else { "" };
        let help = first.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        format!("Nothing was deployed. {file}{line}: {}: {}{help}{others}{advice}", first.code, first.message)
    }
}

/// `force` overrides the findings that say a run could get stuck, and no others.
pub async fn deploy(caller: &Caller, resources: Vec<Resource>, force: bool) -> Result<Deployment> {
    let account = permit(caller, Action::Design(Extent::SomeProcess))?;
    let resources = Arc::<[Resource]>::from(checked_names(resources)?);
    let _turn = account.tenant.deployment_lane().lock().await;
    for _ in 0..MAX_ATTEMPTS {
        match Box::pin(attempt(account, resources.clone(), force)).await {
            Err(Error::Conflict(_)) => {}
            outcome => return outcome,
        }
    }
    Err(kept_being_overtaken())
}

pub(super) fn kept_being_overtaken() -> Error {
    Error::Unavailable("Other deployments kept overtaking this one. Try again.".into())
}

/// What [`deploy`] would find.
pub async fn findings(caller: &Caller, resources: Vec<Resource>) -> Result<Findings> {
    let tenant = &permit(caller, Action::Design(Extent::SomeProcess))?.tenant;
    let resources = checked_names(resources)?.into();
    let _turn = tenant.deployment_lane().lock().await;
    match check::check(tenant, resources, false).await {
        Ok(checked) => Ok(checked.findings),
        Err(Error::InvalidModel(findings)) => Ok(findings),
        Err(error) => Err(error),
    }
}

/// Refuses too few files, too many, and names that cannot be stored.
pub(super) fn checked_names(mut resources: Vec<Resource>) -> Result<Vec<Resource>> {
    if resources.is_empty() {
        return Err(Error::invalid("resources", "expected at least one model or form"));
    }
    if resources.len() > MAX_RESOURCES {
        return Err(Error::LimitExceeded(format!("The limit is {MAX_RESOURCES} resources in a deployment.")));
    }
    for (index, resource) in resources.iter_mut().enumerate() {
        resource.name = names::file_name(&format!("resources.{index}.name"), &resource.name)?;
    }
    Ok(resources)
}

/// Fails with a conflict if another node deployed first.
async fn attempt(account: &Account, resources: Arc<[Resource]>, force: bool) -> Result<Deployment> {
    let (plan, deployment) = prepare(account, resources, force).await?;
    if deployment.changed {
        account.tenant.revise(Revised::Processes, async move |db| plan.store(&db).await).await?;
    }
    Ok(deployment)
}

/// What the files would do. The caller must hold the tenant's deployment lane.
pub(super) async fn prepare(account: &Account, resources: Arc<[Resource]>, force: bool) -> Result<(Plan, Deployment)> {
    let tenant = &account.tenant;
    let revision = tenant.read().await?.tenant_row().await?.process_revision;
    let checked = check::check(tenant, resources.clone(), force).await?;
    authority::check(account, &checked).await?;
    Plan::new(account, revision + 1, resources, checked).await
}
