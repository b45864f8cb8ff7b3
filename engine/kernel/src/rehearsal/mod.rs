//! Rehearsal: scenarios run on the real kernel, with a virtual clock and no database.

mod actions;
mod expectations;
mod player;
mod reader;
mod scenario;
mod scene;
mod source;
mod tables;

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::tz::TimeZone;
use player::Player;
pub use reader::read_scenarios;
pub use scenario::{Failure, Scenario};
pub use scene::{Scene, SceneWait};
use stepwell_model::decisions::Decision;
use stepwell_model::tables::Table;
use stepwell_model::{Definition, Flow, Process};
use stepwell_scripting::Name;

use crate::tables::{Shelf, TableNeed};
use crate::{DefinitionId, DeployedDecision, Person, World};

/// In the units of [`Budget`](crate::Budget). It leaves room for an endless path to reach its incident.
pub const MAX_REHEARSAL_WORK: u64 = 3_000_000;

/// Finds a deployed process by its key, at a version or else the latest.
pub type Library<'a> = &'a mut dyn FnMut(&Name, Option<u64>) -> Option<Arc<Definition>>;

/// Adds to a shelf what it lacks of a deployed table.
pub type Lender<'a> = &'a mut dyn FnMut(Shelf, TableNeed) -> Option<Shelf>;

/// Some models, and the flows that scenarios have taken in them so far.
pub struct Stage<'a> {
    /// Where the processes come from that the draft starts or calls, and does not hold.
    pub library: Option<Library<'a>>,
    /// Where the tables come from that the draft does not hold.
    pub lender: Option<Lender<'a>>,
    /// For scenarios that name none.
    pub zone: TimeZone,
    /// What the scenarios still to come may spend between them.
    pub work_left: u64,
    /// Whether each performance keeps its scenes.
    pub keeps_scenes: bool,
    may_start: fn(&Person, &Process) -> bool,
    world: World,
    draft: Vec<(DefinitionId, Arc<Definition>)>,
    started: BTreeSet<DefinitionId>,
    taken: BTreeSet<(DefinitionId, Name)>,
}

/// How one scenario went.
#[derive(Debug)]
pub struct Performance {
    /// The scenario stops at its first failure.
    pub failure: Option<Failure>,
    /// How things stood after each step that ran, the failed one included.
    pub scenes: Vec<Scene>,
    /// What the instance was waiting for when the scenario stopped.
    pub explanation: String,
}

/// How much of one process the scenarios have been through.
#[derive(Debug)]
pub struct Coverage<'a> {
    pub process: &'a Process,
    /// Whether any scenario started or called it.
    pub was_started: bool,
    pub untaken: Vec<&'a Flow>,
}

impl Stage<'_> {
    /// `may_start` is the server's own rule for who may start a process.
    pub fn new(draft: impl IntoIterator<Item = Arc<Definition>>, may_start: fn(&Person, &Process) -> bool) -> Self {
        let mut world = World::default();
        let draft = draft.into_iter().map(|definition| (world.deploy(definition.clone()), definition)).collect();
        Stage {
            library: None,
            lender: None,
            zone: TimeZone::UTC,
            work_left: MAX_REHEARSAL_WORK,
            keeps_scenes: false,
            may_start,
            world,
            draft,
            started: BTreeSet::new(),
            taken: BTreeSet::new(),
        }
    }

    /// The working days by which deadlines are counted.
    pub fn set_calendar(&mut self, calendar: Arc<stepwell_model::schedule::Calendar>) {
        self.world.calendar = calendar;
    }

    /// People who take part in every scenario, beside its own. Where the names are the same, these win.
    pub fn add_people<'p>(&mut self, people: impl IntoIterator<Item = &'p Person>) {
        people.into_iter().for_each(|person| self.world.admit(person));
    }

    /// A later one replaces an earlier one with the same key.
    pub fn add_decisions(&mut self, decisions: impl IntoIterator<Item = Decision>) {
        decisions
            .into_iter()
            .for_each(|decision| self.world.deploy_decision(DeployedDecision { decision, version: 0 }));
    }

    /// Each is empty, unless a scenario gives it rows.
    pub fn add_tables(&mut self, tables: impl IntoIterator<Item = Table>) {
        tables.into_iter().for_each(|table| self.world.shelf.stock(table, Vec::new()));
    }

    pub fn rehearse(&mut self, scenario: &Scenario) -> Performance {
        Player::new(self, scenario).play(scenario)
    }

    /// The processes of the draft.
    pub fn definitions(&self) -> Vec<Arc<Definition>> {
        self.draft.iter().map(|(_, definition)| definition.clone()).collect()
    }

    /// For each process of the draft, in order.
    pub fn coverage(&self) -> Vec<Coverage<'_>> {
        let mut all = Vec::new();
        for (id, definition) in &self.draft {
            let process = definition.process();
            let untaken = process.flows.iter().filter(|flow| !self.taken.contains(&(*id, flow.id.clone()))).collect();
            all.push(Coverage { process, was_started: self.started.contains(id), untaken });
        }
        all
    }
}
