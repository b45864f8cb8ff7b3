//! What differs between two versions of a process.

use async_graphql::{Context, Enum, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::migrations;

use super::caller;
use super::scalars::Json;

/// How something differs.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "stepwell_model::Edit")]
enum DifferenceKind {
    /// Only the second version has it.
    Added,
    /// Only the first version has it.
    Removed,
    /// Both have it, but not alike.
    Changed,
}

/// What kind of thing differs.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "stepwell_model::Subject")]
enum DifferenceSubject {
    /// A setting of the whole process.
    Process,
    /// A step, gateway or event.
    Element,
    /// A sequence flow.
    Flow,
    /// The condition of a flow.
    Condition,
    /// Who gets a task.
    Assignment,
    /// A form.
    Form,
}

/// One thing that differs between two versions.
#[derive(SimpleObject)]
struct Difference {
    /// How it differs.
    kind: DifferenceKind,
    /// What kind of thing it is.
    subject: DifferenceSubject,
    /// The id of the element, flow, form or process.
    id: String,
    /// Its name, for people to read.
    name: Option<String>,
    /// The setting that has changed, as the JSON form of a model names it.
    property: Option<String>,
    /// What it was.
    before: Option<Json>,
    /// What it is now.
    after: Option<Json>,
}

/// An element that seems to have been given another id.
#[derive(SimpleObject)]
struct Rename {
    /// Its id in the first version.
    from: String,
    /// Its id in the second.
    to: String,
}

/// What differs between two versions.
#[derive(SimpleObject)]
pub(super) struct Comparison {
    /// Everything that was added, removed or changed.
    differences: Vec<Difference>,
    /// Suggestions for a migration's `mappings`. None is applied unless the plan names it.
    renames: Vec<Rename>,
}

impl From<stepwell_model::Comparison> for Comparison {
    fn from(comparison: stepwell_model::Comparison) -> Self {
        let differences = comparison.differences.into_iter().map(|difference| Difference {
            kind: difference.edit.into(),
            subject: difference.subject.into(),
            id: difference.id.to_string(),
            name: difference.name,
            property: difference.setting,
            before: difference.before.map(Json),
            after: difference.after.map(Json),
        });
        let renames = comparison.renames.iter().map(|it| Rename { from: it.from.to_string(), to: it.to.to_string() });
        Self { differences: differences.collect(), renames: renames.collect() }
    }
}

#[derive(Default)]
pub(super) struct ComparisonQueries;

#[Object]
impl ComparisonQueries {
    /// What differs between two versions of a process. For those who may design or migrate it.
    async fn compare_versions(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The process's key.")] process: String,
        #[graphql(desc = "The first version.")] from_version: i32,
        #[graphql(desc = "The second version, which may be the older.")] to_version: i32,
    ) -> Result<Comparison> {
        Ok(migrations::compare_versions(caller(context), &process, [from_version, to_version]).await?.into())
    }
}
