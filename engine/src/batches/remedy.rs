//! What a batch does to each root, and how one root is put through it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};
use stepwell_kernel::migration::{Block, CheckedRepair, Migration, Plan, PlanError, Reason, Repair};
use stepwell_kernel::{CalledVersion, Callee, Command, Person, RootId, State};
use stepwell_scripting::Name;

use super::{BatchKind, Choice, Outcome, Verdict};
use crate::runtime::{Failure, Halt, Order, Pass};
use crate::store::{Root, Standing};
use crate::{Error, FieldError, Result, Tenant};

/// What an administrator asked for.
#[derive(Clone)]
pub enum Remedy {
    Migration(Box<Plan>),
    Repair(Box<Repair>),
}

/// A remedy that has been checked against the models.
#[derive(Clone)]
pub(crate) enum Prepared {
    Migration(Arc<Migration>),
    Repair(Arc<CheckedRepair>),
}

/// All that stepping a batch's roots takes.
pub(crate) struct Work {
    pub prepared: Prepared,
    pub choice: Choice,
    pub actor: Arc<Person>,
}

/// A plan's faults, as those of a request.
pub fn rejected(PlanError(fields): PlanError) -> Error {
    Error::InvalidInput(
        fields.into_iter().map(|field| FieldError { path: field.path, message: field.message }).collect(),
    )
}

impl Remedy {
    pub fn kind(&self) -> BatchKind {
        match self {
            Self::Migration(_) => BatchKind::Migration,
            Self::Repair(_) => BatchKind::Repair,
        }
    }

    /// As a plan file has it.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Migration(plan) => json!(plan),
            Self::Repair(repair) => json!(repair),
        }
    }

    pub(crate) fn from_stored(kind: BatchKind, text: &str) -> Result<Self> {
        let json = serde_json::from_str(text).map_err(Error::internal)?;
        let remedy = match kind {
            BatchKind::Migration => Plan::from_json(json).map(|plan| Self::Migration(plan.into())),
            BatchKind::Repair => Repair::from_json(json).map(|repair| Self::Repair(repair.into())),
        };
        remedy.map_err(Error::internal)
    }

    pub(crate) async fn prepare(&self, tenant: &Tenant) -> Result<Prepared> {
        Ok(match self {
            Self::Migration(plan) => Prepared::Migration(Arc::new(tenant.migration(plan).await?)),
            Self::Repair(repair) => {
                Prepared::Repair(Arc::new(CheckedRepair::new((**repair).clone()).map_err(rejected)?))
            }
        })
    }
}

impl Tenant {
    pub(crate) async fn migration(&self, plan: &Plan) -> Result<Migration> {
        let mut versions = BTreeMap::new();
        for (key, number) in plan.versions() {
            if let Some(id) = self.callee(&Callee { key: key.clone(), version: CalledVersion::Exactly(number) }).await?
            {
                versions.insert((key, number), (id, self.definition(id).await?.definition.clone()));
            }
        }
        let version = |key: &Name, number: u64| versions.get(&(key.clone(), number)).cloned();
        let mut migration = Migration::new(plan.clone(), version).map_err(rejected)?;
        for &(id, _) in versions.values() {
            if self.standing(id).await? == Standing::Retired {
                migration.note_retired(id);
            }
        }
        Ok(migration)
    }
}

impl Prepared {
    pub fn command(&self) -> Command {
        match self {
            Self::Migration(migration) => Command::Migrate(migration.clone()),
            Self::Repair(repair) => Command::Repair(repair.clone()),
        }
    }
}

impl Work {
    /// Steps the first of these roots, at least one, for as long as the pass lasts. Only a failing database is an error.
    pub(super) async fn step(&self, pass: &mut Pass, roots: &[RootId]) -> Result<Vec<(RootId, Verdict)>> {
        let decide = |_: &Root, state: &State| self.decide(state);
        let mut verdicts = Vec::with_capacity(roots.len());
        for (root, stepped) in pass.step_each(roots, &self.actor, &decide).await? {
            let verdict = match stepped {
                Ok(report) => Verdict { outcome: Outcome::Changed(report), message: String::new() },
                Err(Halt::Blocked(block)) => Verdict::blocked(block.reason, block.element, block.message),
                Err(Halt::Failed(Failure::Error(error))) => Verdict::blocked(Reason::Refused, None, error.to_string()),
                Err(_) => Verdict::blocked(Reason::Ended, None, "the instance has ended, or has been deleted".into()),
            };
            verdicts.push((root, verdict));
        }
        Ok(verdicts)
    }

    fn decide(&self, state: &State) -> Result<Order, Halt> {
        let steps = &self.choice.steps;
        if steps.is_empty() || state.all_waits()?.iter().any(|wait| steps.contains(&wait.element)) {
            return Ok(self.prepared.command().into());
        }
        let message = "it has gone on from the step for which it was chosen".into();
        Err(Halt::Blocked(Box::new(Block { reason: Reason::NothingThere, element: None, message })))
    }
}
