//! Checking and converting files that are not deployed, and the templates to begin from.

use std::sync::LazyLock;

use async_graphql::{Context, Enum, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::policy::{Action, Extent, permit};
use stepwell_engine::service::{deploy, designing};
use stepwell_model::{Process, Surroundings, to_bpmn, to_json};
use stepwell_scripting::Source;

use super::caller;
use super::comparison::Comparison;
use super::deployments::{Finding, ResourceInput};
use super::processes::Resource;

/// Files to check.
#[derive(InputObject)]
struct CheckModelInput {
    /// Models and forms. Deployed forms and processes stand in for those that they lack.
    resources: Vec<ResourceInput>,
}

/// What a deployment of some files would find.
#[derive(SimpleObject)]
struct ModelCheck {
    /// Errors and warnings, in the order of their files and lines.
    findings: Vec<Finding>,
}

/// Files to compare with what is deployed.
#[derive(InputObject)]
struct CompareModelInput {
    /// The key of the process.
    key: String,
    /// Its model and forms.
    resources: Vec<ResourceInput>,
}

/// A format that a model can be written in.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum ModelFormat {
    /// BPMN 2.0 XML, with a diagram.
    Bpmn,
    /// Nodes and flows.
    Json,
}

/// Files to convert.
#[derive(InputObject)]
struct ConvertModelInput {
    /// Models in any format, and the forms to embed in them.
    resources: Vec<ResourceInput>,
    /// The format to write.
    to: ModelFormat,
}

/// Models in another format.
#[derive(SimpleObject)]
struct Conversion {
    /// A file for each process. None, if there is an error that is not forceable.
    resources: Vec<Resource>,
    /// What is wrong with the files that were given.
    findings: Vec<Finding>,
}

/// What a script is for.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum ScriptKind {
    /// Code that gives true or false.
    Condition,
    /// Any code.
    Script,
    /// Text with `${…}` in it.
    Text,
}

/// A script to check.
#[derive(InputObject)]
struct CheckScriptInput {
    /// Rhai, or JUEL as `${…}`.
    source: String,
    /// What it is for.
    kind: ScriptKind,
}

/// Why a script cannot be read.
#[derive(SimpleObject)]
struct ScriptProblem {
    /// What was expected, and what was found.
    message: String,
    /// Its line, counted from 1.
    line: u32,
}

/// A process to begin from.
#[derive(SimpleObject, Clone)]
#[graphql(name = "Template")]
struct ModelTemplate {
    /// Tells it from the others.
    key: String,
    /// Its name, for people to read.
    name: String,
    /// What it is for.
    description: Option<String>,
    /// Its models, forms and scenarios.
    resources: Vec<Resource>,
}

static TEMPLATES: LazyLock<Vec<ModelTemplate>> = LazyLock::new(|| {
    let template = |(key, files): (&str, Vec<stepwell_model::Resource>)| {
        let bundle = stepwell_model::read(&files, &Surroundings::default());
        let process = bundle.processes.first().map(|(_, definition)| definition.process());
        ModelTemplate {
            key: key.into(),
            name: process.and_then(|process| process.name.clone()).unwrap_or_else(|| key.into()),
            description: process.and_then(|process| process.documentation.clone()),
            resources: files.into_iter().map(Into::into).collect(),
        }
    };
    crate::examples::all().into_iter().map(template).collect()
});

#[derive(Default)]
pub(super) struct DesignQueries;

#[Object]
impl DesignQueries {
    /// Checks files as `deploy` does, and stores nothing. For those who design a process.
    async fn check_model(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The files.")] input: CheckModelInput,
    ) -> Result<ModelCheck> {
        let findings = deploy::findings(caller(context), input.resources.into_iter().map(Into::into).collect()).await?;
        Ok(ModelCheck { findings: Finding::all(&findings) })
    }

    /// What deploying files would change in a process, since its latest version. For those who may design it.
    async fn compare_model(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The process, and its files.")] input: CompareModelInput,
    ) -> Result<Comparison> {
        let resources = input.resources.into_iter().map(Into::into).collect();
        designing::compare_with_latest(caller(context), input.key, resources).await.map(Into::into)
    }

    /// Writes models in another format. For those who design a process.
    async fn convert_model(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The files, and the format.")] input: ConvertModelInput,
    ) -> Result<Conversion> {
        let format: (fn(&Process) -> String, _) = match input.to {
            ModelFormat::Bpmn => (to_bpmn, "bpmn"),
            ModelFormat::Json => (to_json, "json"),
        };
        let resources = input.resources.into_iter().map(Into::into).collect();
        let (files, findings) = designing::convert(caller(context), resources, format).await?;
        Ok(Conversion { resources: files.into_iter().map(Into::into).collect(), findings: Finding::all(&findings) })
    }

    /// Why a script cannot be read, if it cannot. For those who design a process.
    async fn check_script(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The script.")] input: CheckScriptInput,
    ) -> Result<Vec<ScriptProblem>> {
        let source = match input.kind {
            ScriptKind::Condition | ScriptKind::Script => Source::Code(input.source),
            ScriptKind::Text => Source::Text(input.source),
        };
        let error = designing::syntax_error(caller(context), source).await?;
        Ok(error.into_iter().map(|error| ScriptProblem { message: error.message, line: error.line }).collect())
    }

    /// The processes that come with Stepwell, to begin from. For those who design a process.
    async fn templates(&self, context: &Context<'_>) -> Result<Vec<ModelTemplate>> {
        permit(caller(context), Action::Design(Extent::SomeProcess)).map(|_| TEMPLATES.clone())
    }

    /// The names of the roles that somebody holds. For those who design a process.
    async fn role_names(&self, context: &Context<'_>) -> Result<Vec<String>> {
        designing::role_names(caller(context)).await
    }
}
