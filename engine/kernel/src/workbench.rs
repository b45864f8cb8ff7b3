//! One root instance on the real kernel, with a virtual clock and no database. Rehearsals and tests run on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use stepwell_model::Definition;
use stepwell_model::forms::Attachment;
use stepwell_model::schedule::Calendar;
use stepwell_scripting::{Fields, Name, Value};

use crate::step::step_after;
use crate::tables::{Shelf, Written};
use crate::*;

/// The definitions and people that an instance on a workbench can see.
#[derive(Clone, Debug, Default)]
pub struct World {
    definitions: Vec<Arc<Definition>>,
    people: Vec<Arc<Person>>,
    /// One version of each, which stands for all.
    decisions: BTreeMap<Name, DeployedDecision>,
    pub shelf: Shelf,
    /// UTC, unless given.
    pub zone: Option<TimeZone>,
    pub calendar: Arc<Calendar>,
    /// When given, calls are resolved by this table alone, and one that it lacks is a [`Need`].
    pub(crate) callees: Option<BTreeMap<Callee, Option<DefinitionId>>>,
}

impl World {
    /// A later definition with the same key is its next version.
    pub fn deploy(&mut self, definition: Arc<Definition>) -> DefinitionId {
        self.definitions.push(definition);
        DefinitionId(self.definitions.len() as i64)
    }

    /// It replaces the one with the same key.
    pub fn deploy_decision(&mut self, deployed: DeployedDecision) {
        self.decisions.insert(deployed.decision.key().clone(), deployed);
    }

    pub fn add_person(&mut self, username: &str, roles: &[&str]) -> Arc<Person> {
        let (id, roles) = (UserId(self.people.len() as i64 + 1), roles.iter().map(|&role| role.into()).collect());
        self.people
            .push_mut(Arc::new(Person {
                id,
                username: username.into(),
                name: None,
                email: None,
                roles,
                manager: None,
                department: None,
            }))
            .clone()
    }

    /// Someone with a profile of their own, under the next id.
    pub(crate) fn admit(&mut self, person: &Person) {
        self.people.push(Arc::new(Person { id: UserId(self.people.len() as i64 + 1), ..person.clone() }));
    }

    pub fn set_manager(&mut self, username: &str, manager: &str) {
        let people = self.people.iter_mut().filter(|person| person.username == username);
        people.for_each(|person| Arc::make_mut(person).manager = Some(manager.into()));
    }

    pub fn person_named(&self, username: &str) -> Option<&Arc<Person>> {
        self.people.iter().find(|person| same_username(&person.username, username))
    }

    pub fn people(&self) -> &[Arc<Person>] {
        &self.people
    }

    pub(crate) fn definitions(&self) -> &[Arc<Definition>] {
        &self.definitions
    }

    pub fn latest(&self, key: &str) -> Option<DefinitionId> {
        self.versions(key).last()
    }

    fn versions(&self, key: &str) -> impl Iterator<Item = DefinitionId> {
        let numbered = self.definitions.iter().zip(1..);
        numbered.filter(move |(definition, _)| definition.process().key == key).map(|(_, id)| DefinitionId(id))
    }
}

/// As on a server, letter case makes no difference.
pub(crate) fn same_username(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

impl Facts for World {
    fn definition(&self, id: DefinitionId) -> Result<Arc<Definition>, Need> {
        self.definitions.get(id.0 as usize - 1).cloned().ok_or(Need::Definition(id))
    }

    fn callee(&self, callee @ Callee { key, version }: &Callee) -> Result<Option<DefinitionId>, Need> {
        if let Some(callees) = &self.callees {
            return callees.get(callee).copied().ok_or_else(|| Need::Callee(callee.clone()));
        }
        Ok(match *version {
            CalledVersion::Latest | CalledVersion::DeployedWith(_) => self.latest(key),
            CalledVersion::Exactly(number) => {
                self.versions(key).zip(1..).find(|(_, at)| *at == number).map(|(id, _)| id)
            }
        })
    }

    fn decision(&self, wanted: &Callee) -> Result<Option<DeployedDecision>, Need> {
        Ok(self.decisions.get(&wanted.key).cloned())
    }

    fn person(&self, id: UserId) -> Result<Option<Arc<Person>>, Need> {
        Ok(self.people.iter().find(|person| person.id == id).cloned())
    }

    fn user_named(&self, username: &Name) -> Result<Option<UserId>, Need> {
        Ok(self.person_named(username).map(|person| person.id))
    }

    fn role_is_held(&self, role: &Name) -> Result<bool, Need> {
        Ok(self.people.iter().any(|person| person.roles.contains(role)))
    }

    fn members(&self, role: &Name) -> Result<Arc<[UserId]>, Need> {
        Ok(self.people.iter().filter(|person| person.roles.contains(role)).map(|person| person.id).collect())
    }

    fn calendar(&self) -> Arc<Calendar> {
        self.calendar.clone()
    }

    fn upload(&self, _: UserId, _: &Name) -> Result<Option<Attachment>, Need> {
        Ok(None)
    }

    fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or(TimeZone::UTC)
    }
}

#[derive(Clone, Debug)]
pub struct Workbench {
    pub world: World,
    pub now: Timestamp,
    pub budget: Budget,
    /// Whom the actor of the next commands stands in for.
    pub on_behalf_of: Option<UserId>,
    /// Holds every record, so nothing that it is asked can be lacking.
    pub state: State,
    pub history: Vec<Event>,
    pub effects: Vec<Effect>,
    /// What has been written to tables. It lies over the world's own rows, which never change.
    pub rows: Written,
    /// Every instance so far, as it was when it began or ended.
    pub instances: BTreeMap<Key, InstanceView>,
}

impl Workbench {
    pub fn new(world: World, now: Timestamp) -> Self {
        let (budget, state) = (Budget::default(), State::new(RootId(1)));
        Workbench {
            world,
            now,
            budget,
            on_behalf_of: None,
            state,
            history: Vec::new(),
            effects: Vec::new(),
            rows: Written::new(),
            instances: BTreeMap::new(),
        }
    }

    /// Runs a command, and then any saved agenda, until the instance rests.
    pub fn run(&mut self, actor: Option<&Person>, command: &Command) -> Result<(), Rejection> {
        self.step(actor, command)?;
        while self.state.head().must_continue() {
            self.step(None, &Command::Continue)?;
        }
        Ok(())
    }

    pub fn step(&mut self, actor: Option<&Person>, command: &Command) -> Result<Changes, Rejection> {
        self.try_step(actor, command).map_err(|stop| match stop {
            Stop::Rejected(rejection) => rejection,
            Stop::Needs(needs) => unreachable!("a workbench holds everything, yet lacks {needs:?}"),
        })
    }

    /// For a world that resolves its calls one by one.
    pub(crate) fn try_step(&mut self, actor: Option<&Person>, command: &Command) -> Result<Changes, Stop> {
        let occasion = Occasion { actor, on_behalf_of: self.on_behalf_of, now: self.now, budget: self.budget };
        let changes = step_after(self.rows.clone(), &self.world, &self.state, command, occasion)?;
        self.rows.clone_from(&changes.rows);
        self.state.apply(&changes);
        self.history.extend(changes.history.iter().cloned());
        self.effects.extend(changes.effects.iter().cloned());
        self.instances.extend(changes.instances.iter().map(|change| (change.instance.key, change.instance.clone())));
        Ok(changes)
    }

    /// All that the root and those it called are waiting for.
    pub fn waits(&self) -> Vec<Wait> {
        self.state.waits(Key::ROOT).expect("a workbench holds every part")
    }

    pub fn root(&self) -> Option<InstanceView> {
        self.state.instance(Key::ROOT).expect("the head is always loaded")
    }

    /// The root's top scope.
    pub fn variables(&self) -> Fields {
        let read =
            |root: InstanceView| self.state.read(&root.variables, |_| true).expect("a workbench holds every value");
        self.root().map(read).unwrap_or_default()
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        self.variables().remove(name)
    }
}
