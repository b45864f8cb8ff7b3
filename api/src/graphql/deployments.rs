//! Deploying, and what its checks find.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use serde::Serialize;
use stepwell_engine::Result;
use stepwell_engine::service::deploy::{self, Findings};
use stepwell_model::Resource;

use super::caller;
use super::decisions::Decision;
use super::processes::Process;

/// Whether a finding blocks a deployment.
#[derive(Enum, Serialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "UPPERCASE")]
enum Severity {
    /// It does, unless it is forceable and the deployment is forced.
    Error,
    /// It does not.
    Warning,
}

/// Something that is wrong with a model, or worth knowing about it.
#[derive(SimpleObject, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Finding {
    /// The kind of finding, such as `DEADLOCK`.
    code: &'static str,
    /// Whether it blocks a deployment.
    severity: Severity,
    /// What was found.
    message: String,
    /// How to put it right.
    help: Option<String>,
    /// The name of the file that it is in.
    resource: Option<String>,
    /// The key of the process that it is in.
    process: Option<String>,
    /// The id of the element that it is about.
    element_id: Option<String>,
    /// Its line in the file, counted from 1.
    line: Option<u32>,
    /// The ids of the nodes along the shortest run that shows it, if it takes a run to show.
    run: Vec<String>,
    /// Whether `force` deploys in spite of it.
    forceable: bool,
}

impl Finding {
    pub(super) fn all(Findings { list, file_names }: &Findings) -> Vec<Self> {
        let convert = |finding: &stepwell_model::Finding| Self {
            code: finding.code.as_str(),
            severity: if finding.is_error() { Severity::Error } else { Severity::Warning },
            message: finding.message.clone(),
            help: finding.help.clone(),
            resource: file_names.get(finding.resource).cloned(),
            process: finding.process.as_deref().map(Into::into),
            element_id: finding.element_id.as_deref().map(Into::into),
            line: finding.line,
            run: finding.run.iter().map(ToString::to_string).collect(),
            forceable: finding.forceable(),
        };
        list.iter().map(convert).collect()
    }
}

/// What a deployment did.
#[derive(SimpleObject)]
struct Deployment {
    /// One that changed nothing has the id of the last deployment that changed any of its contents.
    id: ID,
    /// The latest version of each process in its files, then of each one to which it gave a changed form.
    processes: Vec<Process>,
    /// The latest version of each decision in its files.
    decisions: Vec<Decision>,
    /// False if every file was the same as its latest version.
    changed: bool,
    /// Warnings, and the errors that `force` overrode.
    findings: Vec<Finding>,
}

/// A file to deploy.
#[derive(InputObject)]
pub(super) struct ResourceInput {
    /// The file's name, such as `leave.bpmn`.
    name: String,
    /// The file's text.
    content: String,
}

impl From<ResourceInput> for Resource {
    fn from(file: ResourceInput) -> Self {
        Resource::new(file.name, file.content)
    }
}

/// Files to deploy.
#[derive(InputObject)]
struct DeployInput {
    /// Models (.bpmn, .bpmn20.xml, .json), forms (.form), decisions (.dmn), tables (.table.json) and shared rules
    /// (.rhai), deployed together or not at all.
    resources: Vec<ResourceInput>,
    /// Deploy in spite of DEAD_END, DEADLOCK and NO_WAY_OUT findings. Audited.
    force: Option<bool>,
}

#[derive(Default)]
pub(super) struct DeploymentMutations;

#[Object]
impl DeploymentMutations {
    /// Checks models and forms, and makes a new version of each process that they change. Running instances stay on
    /// their version. Fails with INVALID_MODEL if a finding blocks it. For those who may design the processes.
    async fn deploy(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The files.")] input: DeployInput,
    ) -> Result<Deployment> {
        let resources = input.resources.into_iter().map(Into::into).collect();
        let deployed = deploy::deploy(caller(context), resources, input.force.unwrap_or_default()).await?;
        Ok(Deployment {
            id: deployed.id.into(),
            processes: deployed.processes.into_iter().map(Process).collect(),
            decisions: deployed.decisions.into_iter().map(Decision).collect(),
            changed: deployed.changed,
            findings: Finding::all(&deployed.findings),
        })
    }
}
