//! Batches: migrations and repairs that run in the background.

use async_graphql::{Context, Enum, ID, InputObject, Object};
use stepwell_engine::batches::{self as engine, Remedy};
use stepwell_engine::service::{batches, migrations};
use stepwell_engine::{Error, Result};
use stepwell_kernel::migration::Plan;

use super::batch_results::{InstanceResult, ResultGroup, group_range};
use super::caller;
use super::instance_filter::InstanceFilter;
use super::migrations::plan_as_input;
use super::paging::{Connection, page_request};
use super::scalars::{DateTime, Json};
use super::users::User;

/// Where a migration, or any other batch, is in its life.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "engine::BatchStatus")]
enum MigrationStatus {
    /// Under way.
    Running,
    /// It changes nothing until it is resumed.
    Paused,
    /// Every instance has been changed, or found to be blocked.
    Finished,
    /// Stopped for good. The instances that it changed stay so.
    Cancelled,
}

/// What a batch does.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "engine::BatchKind")]
enum BatchKind {
    /// It moves instances to another version.
    Migration,
    /// It repairs instances.
    Repair,
}

/// Which instances a batch is for. Each part that is given narrows them.
#[derive(InputObject)]
pub(super) struct Selection {
    /// Only these instances. In a migration, a called instance stands for its root.
    instance_ids: Option<Vec<ID>>,
    /// Only those that wait at any of the elements with these ids, both now and when their turn comes.
    steps: Option<Vec<String>>,
    /// Only those that this filter finds now. They are the live ones, unless it has a `status`.
    filter: Option<InstanceFilter>,
    /// Only those that the batch with this id changed.
    changed_by: Option<ID>,
}

impl TryFrom<Selection> for batches::Selection {
    type Error = Error;

    fn try_from(Selection { instance_ids, steps, filter, changed_by }: Selection) -> Result<Self> {
        let ids = instance_ids.map(|ids| ids.into_iter().map(String::from).collect());
        Ok(Self {
            ids,
            steps,
            filter: filter.map(TryInto::try_into).transpose()?,
            changed_by: changed_by.map(String::from),
        })
    }
}

pub(super) struct Batch(pub engine::Batch);

impl Batch {
    fn migration_plan(&self) -> Option<&Plan> {
        if let Remedy::Migration(plan) = &self.0.remedy { Some(plan) } else { None }
    }
}

/// A migration or a repair of many instances. Each is changed wholly or not at all, and users go on working meanwhile.
#[Object]
impl Batch {
    /// The batch's id.
    async fn id(&self) -> ID {
        self.0.id.0.into()
    }

    /// What it does.
    async fn kind(&self) -> BatchKind {
        self.0.remedy.kind().into()
    }

    /// Where it is in its life.
    async fn status(&self) -> MigrationStatus {
        self.0.progress.status.into()
    }

    /// The key of its process. Null for a repair of instances of several.
    async fn process(&self) -> Option<&str> {
        self.0.process.as_deref()
    }

    /// The version that a migration moves instances from.
    #[graphql(name = "fromVersion")]
    async fn source_version(&self) -> Option<u64> {
        self.migration_plan().map(|plan| plan.from)
    }

    /// The version that a migration moves instances to.
    #[graphql(name = "toVersion")]
    async fn target_version(&self) -> Option<u64> {
        self.migration_plan().map(|plan| plan.to)
    }

    /// What it was asked to do, as a plan file has it.
    async fn plan(&self) -> Json {
        Json(self.0.remedy.to_json())
    }

    /// A `MigrationInput` that moves back the instances which a migration has moved. Null until it has ended.
    async fn reverse_plan(&self, context: &Context<'_>) -> Result<Option<Json>> {
        Ok(migrations::reverse(caller(context), &self.0).await?.map(|plan| {
            let mut input = plan_as_input(&plan);
            input["changedBy"] = self.0.id.0.to_string().into();
            Json(input)
        }))
    }

    /// How many root instances were chosen when it started.
    async fn total(&self) -> usize {
        self.0.total
    }

    /// How many it has changed so far.
    async fn changed(&self) -> usize {
        self.0.progress.results.changed()
    }

    /// How many it has left as they were so far.
    async fn blocked(&self) -> usize {
        self.0.progress.results.blocked()
    }

    /// How many root instances a migration has left out, whatever its filter, since they run its source version as a called
    /// process, and whoever asked may not migrate their own.
    async fn left_out(&self) -> usize {
        self.0.progress.results.left_out
    }

    /// How many of the changed ones would have been blocked without `force`.
    async fn forced(&self) -> usize {
        self.0.progress.results.forced()
    }

    /// When it was started.
    async fn started_at(&self) -> DateTime {
        DateTime(self.0.started_at)
    }

    /// Who started it. History names them for each change.
    async fn started_by(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, Some(self.0.started_by)).await
    }

    /// When it finished, or was cancelled.
    async fn ended_at(&self) -> Option<DateTime> {
        self.0.progress.ended_at.map(DateTime)
    }

    /// The instances so far by result: the blocked ones first, and then the largest group first.
    async fn groups(&self) -> Vec<ResultGroup> {
        ResultGroup::all(&self.0.progress.results)
    }

    /// Each instance's result, the blocked ones first.
    async fn results(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only those of the group with this id.")] group: Option<ID>,
        #[graphql(desc = "Only the blocked ones, or only the others.")] blocked: Option<bool>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<InstanceResult>> {
        let (groups, request) = (group_range(group, blocked), page_request(first, after)?);
        Ok(InstanceResult::page(batches::results(caller(context), &self.0, groups, &request).await?))
    }
}

#[derive(Default)]
pub(super) struct BatchQueries;

#[Object]
impl BatchQueries {
    /// One migration or repair, or null if there is none with this id that the caller may see.
    async fn batch(&self, context: &Context<'_>, #[graphql(desc = "The batch's id.")] id: ID) -> Result<Option<Batch>> {
        Ok(batches::get(caller(context), &id).await?.map(Batch))
    }

    /// Migrations and repairs, newest first. For those who may operate or migrate a process.
    async fn batches(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only those of the process with this key.")] process: Option<String>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Batch>> {
        let page = batches::list(caller(context), None, process.as_deref(), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |batch| batch.id.0, Batch))
    }
}

#[derive(Default)]
pub(super) struct BatchMutations;

#[Object]
impl BatchMutations {
    /// Pauses a batch. Once this has answered, it changes no further instance. For those who could have started it.
    async fn pause_batch(&self, context: &Context<'_>, #[graphql(desc = "The batch's id.")] id: ID) -> Result<Batch> {
        batches::pause(caller(context), &id).await.map(Batch)
    }

    /// Lets a paused batch go on. For those who could have started it.
    async fn resume_batch(&self, context: &Context<'_>, #[graphql(desc = "The batch's id.")] id: ID) -> Result<Batch> {
        batches::resume(caller(context), &id).await.map(Batch)
    }

    /// Stops a batch for good. The instances that it has changed stay so. For those who could have started it.
    async fn cancel_batch(&self, context: &Context<'_>, #[graphql(desc = "The batch's id.")] id: ID) -> Result<Batch> {
        batches::cancel(caller(context), &id).await.map(Batch)
    }
}
