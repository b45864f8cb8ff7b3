//! A repair as it is written, and checked. It names elements by id, so one repair serves a whole batch.

mod acting;
mod incidents;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use stepwell_scripting::{Name, Value};

use super::PlanError;
use super::editing::{VariableEdit, compile};
use super::plan::{is_default, read};
use super::proof::Proofs;
use crate::Address;

const MAX_REPAIR_ACTIONS: usize = 100;
const MAX_REASON_BYTES: usize = 2_000;

/// Actions that take effect together, or not at all. Nothing runs until the last has been applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Repair {
    pub actions: Vec<Action>,
    /// Acts in the root's instances of this process. Without it: in the root itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub process: Option<Name>,
    /// The id of the one called instance, task, job, timer or incident to act on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only: Option<String>,
    /// For the history.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// Changes tokens even where the proof fails.
    #[serde(default, skip_serializing_if = "is_default")]
    pub force: bool,
}

/// A token's place is the id of an element, or of a flow into a join.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum Action {
    MoveToken {
        from: Name,
        to: Name,
    },
    AddToken {
        at: Name,
    },
    CancelToken {
        at: Name,
    },
    /// Sets, then runs Rhai, then unsets: as a script would at an open step, or without `at` in the top scope.
    EditVariables {
        #[serde(default, skip_serializing_if = "is_default")]
        at: Option<Name>,
        #[serde(default, skip_serializing_if = "is_default")]
        set: Map<String, Json>,
        #[serde(default, skip_serializing_if = "is_default")]
        script: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        unset: Vec<Name>,
    },
    /// Without `at`, every incident.
    RetryIncident {
        #[serde(default, skip_serializing_if = "is_default")]
        at: Option<Name>,
    },
    /// Goes on as if what failed had been done. A user task that is skipped leaves by `outcome`.
    SkipIncident {
        #[serde(default, skip_serializing_if = "is_default")]
        at: Option<Name>,
        #[serde(default, skip_serializing_if = "is_default")]
        outcome: Option<Name>,
    },
    /// `due` is a date, an instant, or a time from now: `PT2H`, `3 working days`.
    RescheduleTimer {
        at: Name,
        due: String,
    },
    Suspend,
    Resume,
    Cancel,
    /// Reopens an ended root, with the variables that it ended with.
    Restart {
        at: Name,
    },
}

impl Repair {
    pub fn from_json(json: Json) -> Result<Repair, PlanError> {
        // Serde would pass over them, and `cancel` with an `at` would then end a whole instance instead of one token.
        let mut errors = PlanError::default();
        for (at, action) in json["actions"].as_array().into_iter().flatten().enumerate() {
            let is_bare = matches!(action["type"].as_str(), Some("suspend" | "resume" | "cancel"));
            if is_bare && action.as_object().is_some_and(|settings| settings.len() > 1) {
                let problem =
                    "this action concerns a whole instance, and has no settings; for one step, use `cancelToken`";
                errors.add(format!("actions.{at}"), problem);
            }
        }
        read(errors.or(json)?)
    }
}

/// A repair that is well formed. Share one among all the roots of a batch: it remembers its proofs.
#[derive(Debug)]
pub struct CheckedRepair {
    repair: Repair,
    only: Option<Address>,
    /// For each action, what it does to variables.
    edits: Vec<VariableEdit>,
    proofs: Proofs,
}

impl CheckedRepair {
    pub fn new(repair: Repair) -> Result<CheckedRepair, PlanError> {
        let mut errors = PlanError::default();
        if !(1..=MAX_REPAIR_ACTIONS).contains(&repair.actions.len()) {
            errors.add("actions", format!("a repair has 1 to {MAX_REPAIR_ACTIONS} actions"));
            return Err(errors);
        }
        if repair.reason.as_ref().is_some_and(|reason| reason.len() > MAX_REASON_BYTES) {
            errors.add("reason", format!("a reason has at most {MAX_REASON_BYTES} bytes"));
        }
        let no_id = |id| format!("`{id}` is not the id of an instance, task, job, timer or incident");
        let only = repair.only.as_ref().and_then(|id| errors.check("only", id.parse().map_err(|_| no_id(id))));
        let mut edits = Vec::new();
        for (at, action) in repair.actions.iter().enumerate() {
            let path = format!("actions.{at}");
            match action {
                Action::Cancel if at + 1 < repair.actions.len() => errors.add(&path, "no action can follow `cancel`"),
                Action::Restart { .. } if !matches!(repair.actions[0], Action::Restart { .. }) => {
                    errors.add(&path, "`restart` must come first, since nothing else can act on an ended instance");
                }
                _ => {}
            }
            edits.push(edit_of(action, &path, &mut errors));
        }
        errors.or(CheckedRepair { repair, only, edits, proofs: Proofs::default() })
    }

    pub fn repair(&self) -> &Repair {
        &self.repair
    }
}

fn edit_of(action: &Action, path: &str, errors: &mut PlanError) -> VariableEdit {
    let Action::EditVariables { set, script, unset, .. } = action else { return VariableEdit::default() };
    if set.is_empty() && script.is_none() && unset.is_empty() {
        errors.add(path, "give `set`, `script` or `unset`");
    }
    let script = script.as_deref().and_then(|code| errors.check(format!("{path}.script"), compile(code)));
    let variable = |(name, json): (&String, &Json)| {
        let value = Value::from_json(json).map_err(|error| error.to_string());
        Some((Name::from(name), errors.check(format!("{path}.set.{name}"), value)?))
    };
    VariableEdit { set: set.iter().filter_map(variable).collect(), script, unset: unset.clone() }
}
