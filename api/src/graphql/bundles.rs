//! Exporting all that a tenant has designed, and deploying it in another.

use async_graphql::{Context, Enum, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::{bundles, deploy};

use super::caller;
use super::comparison::Comparison;
use super::deployments::{Finding, ResourceInput};
use super::processes::{Process, Resource};

/// A kind of thing in a bundle.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "deploy::Subject")]
enum BundleSubject {
    /// A process.
    Process,
    /// A form that has a file of its own.
    Form,
    /// A decision.
    Decision,
    /// A shared rule.
    Rule,
    /// A table's definition.
    Table,
    /// The scenarios of a process.
    Scenarios,
    /// A role, with its permissions.
    Role,
    /// The wording of a kind of mail, in one language.
    MailTemplate,
}

/// Something that a bundle adds or changes. A bundle removes nothing.
#[derive(SimpleObject)]
struct BundleChange {
    /// What kind of thing it is.
    subject: BundleSubject,
    /// Its key, id or name.
    name: String,
    /// Whether the tenant had none of this name.
    added: bool,
    /// The version that it gets, if its kind has any.
    version: Option<i32>,
    /// How a process in the files differs from its latest version.
    comparison: Option<Comparison>,
    /// The permissions that a role gains and loses, such as `+ view leave` or `- design *`.
    details: Vec<String>,
}

/// How one of a bundle's scenarios went.
#[derive(SimpleObject)]
struct BundleScenario {
    /// The name of its file.
    file: String,
    /// Its name. Null if the file cannot be read.
    name: Option<String>,
    /// Why it failed. Null if it passed.
    failure: Option<String>,
    /// The line of the file at which it failed.
    line: Option<u32>,
}

/// What a model names, and each tenant has of its own.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "bundles::Need")]
enum BindingKind {
    /// An HTTP connection.
    Connection,
    /// A secret.
    Secret,
}

/// A connection or secret that a bundle needs, and that the tenant lacks.
#[derive(SimpleObject)]
struct MissingBinding {
    /// Which of the two it is.
    kind: BindingKind,
    /// Its name.
    name: String,
    /// The keys of the processes that name it.
    processes: Vec<String>,
}

/// What a bundle changed, or would change.
#[derive(SimpleObject)]
struct BundleDeployment {
    /// Whether anything was stored. If so, everything was.
    changed: bool,
    /// Whether a failed scenario, or something missing, stands in its way.
    blocked: bool,
    /// By kind and name. Empty if the tenant has all of it already.
    changes: Vec<BundleChange>,
    /// Each scenario in the files.
    scenarios: Vec<BundleScenario>,
    /// What must be set up first.
    missing: Vec<MissingBinding>,
    /// Warnings, and the errors that `force` overrode.
    findings: Vec<Finding>,
    /// The latest version of each process in the files. Empty if there are changes that were not stored.
    processes: Vec<Process>,
}

impl From<bundles::Applied> for BundleDeployment {
    fn from(applied: bundles::Applied) -> Self {
        let change = |change: deploy::Change| BundleChange {
            subject: change.subject.into(),
            name: change.name,
            added: change.is_new,
            version: change.version,
            comparison: change.comparison.map(Into::into),
            details: change.details,
        };
        let scenario = |bundles::ScenarioResult { file, name, failure }| {
            let (line, failure) = failure.map(|failure| (failure.line, failure.message)).unzip();
            BundleScenario { file, name, failure, line }
        };
        let missing =
            |bundles::Missing { kind, name, processes }| MissingBinding { kind: kind.into(), name, processes };
        Self {
            changed: applied.is_stored,
            blocked: applied.is_blocked(),
            changes: applied.changes.into_iter().map(change).collect(),
            scenarios: applied.scenarios.into_iter().map(scenario).collect(),
            missing: applied.missing.into_iter().map(missing).collect(),
            findings: Finding::all(&applied.findings),
            processes: applied.processes.into_iter().map(Process).collect(),
        }
    }
}

/// A bundle to deploy.
#[derive(InputObject)]
struct DeployBundleInput {
    /// All that `deploy` takes, and roles (.role.json) and mail templates (.mail.json).
    resources: Vec<ResourceInput>,
    /// Say what would change, and store nothing.
    #[graphql(default)]
    dry_run: bool,
    /// Deploy in spite of DEAD_END, DEADLOCK and NO_WAY_OUT findings. Audited.
    #[graphql(default)]
    force: bool,
    /// Run no scenario. Audited.
    #[graphql(default)]
    skip_scenarios: bool,
}

#[derive(Default)]
pub(super) struct BundleQueries;

#[Object]
impl BundleQueries {
    /// The latest of all that the tenant has designed, as files with relative paths, in their order. It holds no
    /// secret, connection, user or row. For administrators. Audited.
    async fn bundle(&self, context: &Context<'_>) -> Result<Vec<Resource>> {
        Ok(bundles::export(caller(context)).await?.into_iter().map(Into::into).collect())
    }
}

#[derive(Default)]
pub(super) struct BundleMutations;

#[Object]
impl BundleMutations {
    /// Works out what the files change, runs their scenarios, and stores all or nothing: see `blocked`. Fails with
    /// INVALID_MODEL as `deploy` does. For those who may design the processes; a changed role or mail template needs an
    /// administrator. Audited.
    async fn deploy_bundle(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The files.")] input: DeployBundleInput,
    ) -> Result<BundleDeployment> {
        let DeployBundleInput { resources, dry_run, force, skip_scenarios } = input;
        let options = bundles::Options { is_dry_run: dry_run, force, skips_scenarios: skip_scenarios };
        let files = resources.into_iter().map(Into::into).collect();
        bundles::deploy(caller(context), files, options).await.map(Into::into)
    }
}
