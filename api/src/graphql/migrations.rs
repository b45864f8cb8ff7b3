//! Moving running instances to another version.

use std::collections::BTreeMap;

use async_graphql::{Context, Enum, ID, InputObject, InputType, Object, SimpleObject};
use serde_json::json;
use stepwell_engine::batches::{self as engine, BatchKind};
use stepwell_engine::service::{batches, migrations};
use stepwell_engine::{Error, Result};
use stepwell_kernel::migration::{self as kernel, Plan};
use stepwell_scripting::Name;

use super::batch_results::Preview;
use super::batches::{Batch, Selection};
use super::caller;
use super::paging::{Connection, page_request};

/// What becomes of an instance that is already past a step which the target version adds.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "kernel::PastNewSteps")]
enum PastNewSteps {
    /// It moves, and skips the step. The preview notes this as `SKIPS_NEW_STEP`.
    Pass,
    /// It stays on its version.
    Stay,
    /// It moves, and goes back to the step.
    SendThrough,
}

/// An element of the source version, and one of the target.
#[derive(InputObject)]
struct ElementMappingInput {
    /// The id in the source version.
    from: String,
    /// The id in the target version.
    to: String,
}

/// What becomes of the instances of one version of a process.
#[derive(InputObject)]
struct CalledPlanInput {
    /// The process's key.
    process: String,
    /// The version that they are on.
    from_version: i32,
    /// The version that they move to, which may be older.
    to_version: i32,
    /// Elements whose open work is kept under another id. Those that keep their id map by themselves.
    mappings: Option<Vec<ElementMappingInput>>,
    /// Elements whose open work is cancelled, each with the step that begins afresh in its place.
    moves: Option<Vec<ElementMappingInput>>,
    /// Steps of the source version whose open work is cancelled, with nothing in its place.
    cancel: Option<Vec<String>>,
    /// Steps of new parallel branches, which start in the instances that are between the split and the join.
    start: Option<Vec<String>>,
    /// Steps of new parallel branches, which count as done in those instances.
    done: Option<Vec<String>>,
    /// Rhai that changes variables, run once in each instance's top scope.
    script: Option<String>,
    /// Variables to remove, once the script has run.
    unset: Option<Vec<String>>,
    /// Timer events and user tasks of the target version, whose times are worked out anew.
    reset_timers: Option<Vec<String>>,
    /// User tasks of the target version, which go to whom it names.
    reassign: Option<Vec<String>>,
    /// What becomes of instances that are already past a new step. `PASS`, unless given.
    past_new_steps: Option<PastNewSteps>,
    /// Move instances even where the proof fails. Audited.
    force: Option<bool>,
}

/// A plan, and the instances that it is for: all live ones of `fromVersion`, unless they are narrowed.
#[derive(InputObject)]
struct MigrationInput {
    #[graphql(flatten)]
    plan: CalledPlanInput,
    /// Plans for the processes that they have called. A root moves with all that it has called, or not at all.
    called: Option<Vec<CalledPlanInput>>,
    #[graphql(flatten)]
    selection: Selection,
}

impl TryFrom<CalledPlanInput> for Plan {
    type Error = Error;

    fn try_from(input: CalledPlanInput) -> Result<Plan> {
        let names = |given: Option<Vec<String>>| given.into_iter().flatten().map(Name::from).collect();
        Ok(Plan {
            process: input.process.into(),
            from: input.from_version.try_into().unwrap_or_default(),
            to: input.to_version.try_into().unwrap_or_default(),
            map: by_source("mappings", input.mappings)?,
            moves: by_source("moves", input.moves)?,
            cancel: names(input.cancel),
            start: names(input.start),
            done: names(input.done),
            script: input.script.filter(|script| !script.trim().is_empty()),
            unset: names(input.unset),
            reset_timers: names(input.reset_timers),
            reassign: names(input.reassign),
            past_new_steps: input.past_new_steps.map(Into::into).unwrap_or_default(),
            called: Vec::new(),
            force: input.force.unwrap_or_default(),
        })
    }
}

fn by_source(path: &str, pairs: Option<Vec<ElementMappingInput>>) -> Result<BTreeMap<Name, Name>> {
    let mut targets = BTreeMap::<Name, Name>::new();
    for (index, ElementMappingInput { from, to }) in pairs.into_iter().flatten().enumerate() {
        if targets.insert(from.as_str().into(), to.as_str().into()).is_some_and(|earlier| *earlier != *to) {
            return Err(Error::invalid(format!("{path}.{index}"), format!("`{from}` already has another target")));
        }
    }
    Ok(targets)
}

impl MigrationInput {
    fn read(self) -> Result<(Plan, batches::Selection)> {
        let called = self.called.into_iter().flatten().map(Plan::try_from).collect::<Result<_>>()?;
        Ok((Plan { called, ..Plan::try_from(self.plan)? }, self.selection.try_into()?))
    }
}

/// The `MigrationInput` that has this plan, and chooses every instance.
pub(crate) fn plan_as_input(plan: &Plan) -> serde_json::Value {
    let mut input = part_as_input(plan);
    input["called"] = plan.called.iter().map(part_as_input).collect();
    input
}

fn part_as_input(plan: &Plan) -> serde_json::Value {
    let pairs =
        |pairs: &BTreeMap<Name, Name>| Vec::from_iter(pairs.iter().map(|(from, to)| json!({ "from": from, "to": to })));
    json!({
        "process": plan.process,
        "fromVersion": plan.from,
        "toVersion": plan.to,
        "mappings": pairs(&plan.map),
        "moves": pairs(&plan.moves),
        "cancel": plan.cancel,
        "start": plan.start,
        "done": plan.done,
        "script": plan.script,
        "unset": plan.unset,
        "resetTimers": plan.reset_timers,
        "reassign": plan.reassign,
        "pastNewSteps": PastNewSteps::from(plan.past_new_steps).to_value().to_string(),
        "force": plan.force,
    })
}

/// What a migration would do. The real code has run on every chosen instance, and nothing was stored.
#[derive(SimpleObject)]
struct MigrationPreview {
    /// How many root instances would move.
    migratable: usize,
    #[graphql(flatten)]
    preview: Preview,
}

/// A batch that moves instances to another version.
#[derive(SimpleObject)]
struct Migration {
    /// How many root instances it has moved so far.
    migrated: usize,
    #[graphql(flatten)]
    batch: Batch,
}

impl From<engine::Batch> for Migration {
    fn from(batch: engine::Batch) -> Self {
        Self { migrated: batch.progress.results.changed(), batch: Batch(batch) }
    }
}

#[derive(Default)]
pub(super) struct MigrationQueries;

#[Object]
impl MigrationQueries {
    /// What `startMigration` would do to each instance. Changes nothing. For those who may migrate the processes.
    async fn preview_migration(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The plan, and the instances.")] input: MigrationInput,
    ) -> Result<MigrationPreview> {
        let (plan, selection) = input.read()?;
        let preview = migrations::preview(caller(context), plan, selection).await?;
        Ok(MigrationPreview { migratable: preview.results.changed(), preview: Preview(preview) })
    }

    /// One migration, or null if there is none with this id that the caller may see.
    async fn migration(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The migration's id.")] id: ID,
    ) -> Result<Option<Migration>> {
        let batch = batches::get(caller(context), &id).await?;
        Ok(batch.filter(|batch| batch.remedy.kind() == BatchKind::Migration).map(Migration::from))
    }

    /// Migrations, newest first. For those who may operate or migrate a process.
    async fn migrations(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only those of the process with this key.")] process: Option<String>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Migration>> {
        let request = page_request(first, after)?;
        let page = batches::list(caller(context), Some(BatchKind::Migration), process.as_deref(), &request).await?;
        Ok(Connection::new(page, |batch| batch.id.0, Migration::from))
    }
}

#[derive(Default)]
pub(super) struct MigrationMutations;

#[Object]
impl MigrationMutations {
    /// Chooses the instances, and begins to move them in the background. For those who may migrate the processes.
    async fn start_migration(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The plan, and the instances.")] input: MigrationInput,
    ) -> Result<Migration> {
        let (plan, selection) = input.read()?;
        Ok(migrations::start(caller(context), plan, selection).await?.into())
    }
}
