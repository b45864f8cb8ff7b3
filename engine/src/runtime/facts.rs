//! The kernel's view of a tenant: the node's caches, and what has been loaded for this very command.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::tz::TimeZone;
use stepwell_kernel::tables::Shelf;
use stepwell_kernel::{Callee, DefinitionId, DeployedDecision, Facts, Need, Person, UserId};
use stepwell_model::Definition;
use stepwell_model::forms::Attachment;
use stepwell_model::schedule::Calendar;
use stepwell_scripting::Name;

use crate::{Result, Tenant};

/// Holds on to what it loads, because a cache may drop it again before the step is rerun.
pub(crate) struct Gathered {
    tenant: Tenant,
    pub(super) shelf: Shelf,
    definitions: BTreeMap<DefinitionId, Arc<Definition>>,
    callees: BTreeMap<Callee, Option<DefinitionId>>,
    decisions: BTreeMap<Callee, Option<DeployedDecision>>,
    people: BTreeMap<UserId, Option<Arc<Person>>>,
    usernames: BTreeMap<Name, Option<UserId>>,
    uploads: BTreeMap<(UserId, Name), Option<Attachment>>,
    held_roles: Option<Arc<HashSet<String>>>,
    members: BTreeMap<Name, Arc<[UserId]>>,
}

impl Gathered {
    pub fn new(tenant: Tenant) -> Self {
        Gathered {
            tenant,
            shelf: Shelf::default(),
            definitions: BTreeMap::new(),
            callees: BTreeMap::new(),
            decisions: BTreeMap::new(),
            people: BTreeMap::new(),
            usernames: BTreeMap::new(),
            uploads: BTreeMap::new(),
            held_roles: None,
            members: BTreeMap::new(),
        }
    }

    /// The records of the state are for its turn to load.
    pub async fn load(&mut self, need: &Need) -> Result<()> {
        let tenant = &self.tenant;
        match need {
            Need::Definition(id) => _ = self.definitions.insert(*id, tenant.definition(*id).await?.definition.clone()),
            Need::Callee(callee) => _ = self.callees.insert(callee.clone(), tenant.callee(callee).await?),
            Need::Decision(wanted) => _ = self.decisions.insert(wanted.clone(), tenant.decision(wanted).await?),
            Need::Person(id) => _ = self.people.insert(*id, tenant.user(*id).await?.map(|user| user.person)),
            Need::Username(name) => {
                self.usernames.insert(name.clone(), tenant.enabled_user(name).await?.map(|person| person.id));
            }
            Need::Table(need) => Box::pin(tenant.load_table_part(&mut self.shelf, need)).await?,
            Need::Role(_) => self.held_roles = Some(tenant.held_roles().await?),
            Need::Members(role) => _ = self.members.insert(role.clone(), tenant.members(role).await?),
            Need::Upload(owner, id) => {
                let upload = tenant.read().await?.upload(*owner, id, tenant.engine().now()).await?;
                self.uploads.insert((*owner, id.clone()), upload);
            }
            Need::Part(_) | Need::AllParts | Need::Value(_) => {}
        }
        Ok(())
    }
}

impl Facts for Gathered {
    fn definition(&self, id: DefinitionId) -> Result<Arc<Definition>, Need> {
        let cached = || Some(self.tenant.cached_definition(id)?.definition.clone());
        self.definitions.get(&id).cloned().or_else(cached).ok_or(Need::Definition(id))
    }

    fn callee(&self, callee: &Callee) -> Result<Option<DefinitionId>, Need> {
        let known = self.callees.get(callee).copied().or_else(|| self.tenant.cached_callee(callee));
        known.ok_or_else(|| Need::Callee(callee.clone()))
    }

    fn decision(&self, wanted: &Callee) -> Result<Option<DeployedDecision>, Need> {
        let known = self.decisions.get(wanted).cloned().or_else(|| self.tenant.cached_decision(wanted));
        known.ok_or_else(|| Need::Decision(wanted.clone()))
    }

    fn person(&self, id: UserId) -> Result<Option<Arc<Person>>, Need> {
        let cached = || Some(self.tenant.cached_user(id)?.map(|user| user.person));
        self.people.get(&id).cloned().or_else(cached).ok_or(Need::Person(id))
    }

    fn user_named(&self, username: &Name) -> Result<Option<UserId>, Need> {
        let cached = || Some(self.tenant.cached_enabled_user(username)?.map(|person| person.id));
        self.usernames.get(username).copied().or_else(cached).ok_or_else(|| Need::Username(username.clone()))
    }

    fn role_is_held(&self, role: &Name) -> Result<bool, Need> {
        let held = self.held_roles.clone().or_else(|| self.tenant.cached_held_roles());
        held.map(|held| held.contains(role.as_str())).ok_or_else(|| Need::Role(role.clone()))
    }

    fn members(&self, role: &Name) -> Result<Arc<[UserId]>, Need> {
        let known = self.members.get(role).cloned().or_else(|| self.tenant.cached_members(role));
        known.ok_or_else(|| Need::Members(role.clone()))
    }

    fn calendar(&self) -> Arc<Calendar> {
        self.tenant.calendar().clone()
    }

    fn upload(&self, owner: UserId, id: &Name) -> Result<Option<Attachment>, Need> {
        self.uploads.get(&(owner, id.clone())).cloned().ok_or_else(|| Need::Upload(owner, id.clone()))
    }

    fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    fn zone(&self) -> TimeZone {
        self.tenant.zone().clone()
    }
}
