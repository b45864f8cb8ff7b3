//! Repairing instances.

use async_graphql::{Context, Enum, ID, InputObject, InputType, Object, SimpleObject};
use serde::{Deserialize, Serialize};
use serde_json::json;
use stepwell_engine::Result;
use stepwell_engine::batches::rejected;
use stepwell_engine::service::repairs;
use stepwell_kernel::migration::Repair;

use super::batch_results::Preview;
use super::batches::{Batch, Selection};
use super::caller;
use super::instances::Instance;
use super::scalars::Json;

/// What an action of a repair does. Each says which of the action's fields it takes.
#[derive(Enum, Serialize, Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
enum RepairActionType {
    /// Cancels the work at `from`, and begins at `to`.
    MoveToken,
    /// Begins at `at`, beside whatever else is open.
    AddToken,
    /// Cancels the work at `at`.
    CancelToken,
    /// Applies `set`, `script` and `unset`, in the instance or in the scope of `at`.
    EditVariables,
    /// Retries the incidents at `at`, or all of them.
    RetryIncident,
    /// Goes on after the failed step at `at`, or after every one, perhaps with an `outcome`.
    SkipIncident,
    /// Lets the timer at `at` fall `due` at another time.
    RescheduleTimer,
    /// Suspends the root.
    Suspend,
    /// Resumes the root.
    Resume,
    /// Cancels the instance.
    Cancel,
    /// Lets an ended instance go on from `at`, with the variables that it had.
    Restart,
}

/// One action of a repair.
#[derive(InputObject)]
struct RepairActionInput {
    /// What it does.
    #[graphql(name = "type")]
    kind: RepairActionType,
    /// The id of the element that it acts on.
    at: Option<String>,
    /// The id of the element that a token leaves.
    from: Option<String>,
    /// The id of the element that a token goes to.
    to: Option<String>,
    /// An object of variables.
    set: Option<Json>,
    /// Rhai that changes variables.
    script: Option<String>,
    /// Variables to remove.
    unset: Option<Vec<String>>,
    /// The outcome with which a skipped step is left.
    outcome: Option<String>,
    /// An instant, or a duration from now.
    due: Option<String>,
}

/// What a repair does to one instance.
#[derive(InputObject)]
struct RepairSteps {
    /// Carried out in order, all or none. The proof is asked after the last.
    actions: Vec<RepairActionInput>,
    /// Act on this one called instance, task, job, timer or incident alone.
    only: Option<ID>,
    /// Why. History and the audit log show it.
    reason: Option<String>,
    /// Carry it out even where the proof fails. Audited.
    force: Option<bool>,
}

/// A repair, and the instances that it is for. It needs `instanceIds`, `changedBy` or `filter.process`.
#[derive(InputObject)]
struct RepairInput {
    #[graphql(flatten)]
    repair: RepairSteps,
    /// Act in the called instances of the process with this key, and not in the chosen roots themselves.
    called_process: Option<String>,
    #[graphql(flatten)]
    selection: Selection,
}

/// A repair of one instance.
#[derive(InputObject)]
struct RepairInstanceInput {
    /// The instance's id. It may be a called one.
    id: ID,
    #[graphql(flatten)]
    repair: RepairSteps,
}

impl RepairSteps {
    /// Through the form of a plan file, whose reader says which fields an action lacks or does not take.
    fn read(self, called_process: Option<String>) -> Result<Repair> {
        let action = |RepairActionInput { kind, at, from, to, set, script, unset, outcome, due }| {
            given(json!({
                "type": kind, "at": at, "from": from, "to": to, "set": set.map(|set: Json| set.0), "script": script,
                "unset": unset, "outcome": outcome, "due": due,
            }))
        };
        let (actions, only) = (Vec::from_iter(self.actions.into_iter().map(action)), self.only.map(String::from));
        let file = json!({ "actions": actions, "process": called_process, "only": only, "reason": self.reason, "force": self.force });
        Repair::from_json(given(file)).map_err(rejected)
    }
}

/// An object without the fields that are null.
pub(crate) fn given(mut object: serde_json::Value) -> serde_json::Value {
    if let serde_json::Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// The `RepairInput` that has this repair, and chooses nothing yet.
pub(crate) fn repair_as_input(repair: &Repair) -> serde_json::Result<serde_json::Value> {
    let mut actions = serde_json::to_value(&repair.actions)?;
    for action in actions.as_array_mut().into_iter().flatten() {
        action["type"] = RepairActionType::deserialize(&action["type"])?.to_value().to_string().into();
    }
    let Repair { process, only, reason, force, .. } = repair;
    Ok(json!({ "actions": actions, "calledProcess": process, "only": only, "reason": reason, "force": force }))
}

/// What a repair would do. The real code has run on every chosen instance, and nothing was stored.
#[derive(SimpleObject)]
struct RepairPreview {
    /// How many root instances would be repaired.
    repairable: usize,
    #[graphql(flatten)]
    preview: Preview,
}

#[derive(Default)]
pub(super) struct RepairQueries;

#[Object]
impl RepairQueries {
    /// What `startRepair` or `repairInstance` would do. Changes nothing. For those who may operate the process.
    async fn preview_repair(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The repair, and the instances.")] input: RepairInput,
    ) -> Result<RepairPreview> {
        let (repair, selection) = (input.repair.read(input.called_process)?, input.selection.try_into()?);
        let preview = repairs::preview(caller(context), repair, selection).await?;
        Ok(RepairPreview { repairable: preview.results.changed(), preview: Preview(preview) })
    }
}

#[derive(Default)]
pub(super) struct RepairMutations;

#[Object]
impl RepairMutations {
    /// Chooses the instances, and begins to repair them in the background. For those who may operate the process.
    async fn start_repair(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The repair, and the instances.")] input: RepairInput,
    ) -> Result<Batch> {
        let (repair, selection) = (input.repair.read(input.called_process)?, input.selection.try_into()?);
        repairs::start(caller(context), repair, selection).await.map(Batch)
    }

    /// Repairs one instance at once. Fails with CONFLICT if that is blocked. For those who may operate its process.
    async fn repair_instance(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The instance, and the repair.")] input: RepairInstanceInput,
    ) -> Result<Instance> {
        repairs::repair(caller(context), &input.id, input.repair.read(None)?).await.map(Instance)
    }
}
