//! What instances wait for, and what tasks, jobs, timers and incidents have in common.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde_json::json;
use stepwell_kernel::{Address, Command, DefinitionId, Key, RootId, State, Wait, WaitKind};
use tokio::sync::OnceCell;

use super::access::{Target, member, not_found};
use super::instances::{self, Instance};
use super::policy::{Action, Extent, permit};
use crate::runtime::{Halt, Order};
use crate::store::{Reach, Root, WaitCursor, WorkCursor, wait_cursor};
use crate::{Account, Caller, Error, Page, PageRequest, Permission, Result, Tenant};

/// A wait, open or closed, that leads to its instance.
pub struct Work {
    pub root: RootId,
    pub wait: Wait,
    instances: Arc<Instances>,
}

/// The instances of a page of work. The first item that is asked for its instance reads them all.
struct Instances {
    addresses: Vec<Address>,
    loaded: OnceCell<BTreeMap<Address, Instance>>,
}

impl Work {
    pub(super) fn page(waits: Vec<(RootId, Wait)>) -> Vec<Work> {
        let addresses = waits.iter().map(|(root, wait)| Address { root: *root, key: wait.instance }).collect();
        let instances = Arc::new(Instances { addresses, loaded: OnceCell::new() });
        waits.into_iter().map(|(root, wait)| Work { root, wait, instances: instances.clone() }).collect()
    }

    /// After a command, whose root need not be read again.
    pub(super) fn within(root: Root, wait: Wait) -> Work {
        let (id, address) = (root.id, Address { root: root.id, key: wait.instance });
        let loaded = (wait.instance == Key::ROOT).then(|| BTreeMap::from([(address, Instance::of_root(root))]));
        Work {
            root: id,
            wait,
            instances: Arc::new(Instances { addresses: vec![address], loaded: OnceCell::new_with(loaded) }),
        }
    }

    pub fn address(&self) -> Address {
        Address { root: self.root, key: self.wait.key }
    }

    pub fn cursor(&self) -> WorkCursor {
        (self.root.0, self.wait.key.serial.cast_signed())
    }

    /// Nothing, for a caller such as a worker, who has the work but may not read its instance.
    pub async fn readable_instance(&self, caller: &Caller) -> Result<Option<Instance>> {
        let (account, instance) = (member(caller)?, self.instance(caller).await?);
        Ok((account.views(instance.root()) || account.may_read(self.root).await?).then_some(instance))
    }

    pub async fn business_key(&self, caller: &Caller) -> Result<Option<String>> {
        Ok(self.instance(caller).await?.view().business_key.as_deref().map(String::from))
    }

    /// Only for work that was found among what the caller may read.
    pub async fn instance(&self, caller: &Caller) -> Result<Instance> {
        let (tenant, Instances { addresses, loaded }) = (&member(caller)?.tenant, &*self.instances);
        let loaded = loaded.get_or_try_init(|| Box::pin(instances::load(tenant, addresses))).await?;
        loaded.get(&Address { root: self.root, key: self.wait.instance }).cloned().ok_or_else(|| not_found(None))
    }
}

/// What an instance and those that it called are waiting for: by kind, tasks first, and then oldest first.
pub async fn of(caller: &Caller, instance: &Instance, request: &PageRequest<WaitCursor>) -> Result<Page<Wait>> {
    let (tenant, root, key) = (&member(caller)?.tenant, instance.root(), instance.address().key);
    let mut waits = match key {
        Key::ROOT => root.head.own_waits().collect(),
        _ => tenant.inspect(root, |state| state.waits(key)).await?,
    };
    if key == Key::ROOT && root.head.has_spilled() {
        waits.extend(Box::pin(tenant.read().await?.waits_of(root.id, request)).await?);
    }
    waits.retain(|wait| Some(wait_cursor(wait)) > request.after);
    waits.sort_by_key(wait_cursor);
    waits.dedup_by_key(|wait| wait.key);
    let mut page = request.page(waits);
    if !member(caller)?.views(root) {
        for wait in page.items.iter_mut().filter(|wait| wait.what.name().is_some()) {
            if computes_its_name(tenant, wait.definition, &wait.element).await? {
                wait.what.rename(HIDDEN_NAME.into());
            }
        }
    }
    Ok(page)
}

/// Stands for a name that could quote a variable, before those who may not see them all.
pub(super) const HIDDEN_NAME: &str = "…";

pub(super) async fn computes_its_name(tenant: &Tenant, definition: DefinitionId, element: &str) -> Result<bool> {
    let definition = &tenant.definition(definition).await?.definition;
    Ok(definition.find_node(element).is_some_and(|node| definition.node(node).kind.computes_its_name()))
}

/// Fires a timer's next occurrence now.
pub async fn fire_timer(caller: &Caller, id: &str) -> Result<Instance> {
    let account = member(caller)?;
    let order = |timer| Ok(account.audited(Command::FireTimer { timer, early: true }, "timer.fired", id, json!({})));
    operate(caller, id, WaitKind::Timer, "fire a timer", order).await?.instance(caller).await
}

/// A command on an open wait, for those who operate its process. Gives the wait as it was before.
pub(super) async fn operate(
    caller: &Caller,
    id: &str,
    kind: WaitKind,
    deed: &str,
    order: impl Fn(Key) -> Result<Order, Halt> + Sync,
) -> Result<Work> {
    let (account, target, seen) = (member(caller)?, Target::wait(id, kind)?, OnceLock::new());
    let decide = |state: &State| {
        let wait = target.open_wait(state)?;
        order(seen.get_or_init(|| wait).key)
    };
    let done = target.operate(account, deed, &decide).await?;
    Ok(Work::within(done.root, seen.into_inner().ok_or_else(|| Error::internal("a command had no wait"))?))
}

/// The open jobs or incidents of the processes that the caller operates. An instance's id stands for its whole root.
pub(super) async fn list(
    caller: &Caller,
    kind: WaitKind,
    name: Option<&str>,
    instance: Option<&str>,
    request: &PageRequest<WorkCursor>,
) -> Result<Page<Work>> {
    let account = permit(caller, Action::Operate(Extent::SomeProcess))?;
    list_within(account, &account.reach_by(Permission::Operate), kind, name, instance, request).await
}

pub(super) async fn list_within(
    account: &Account,
    reach: &Reach,
    kind: WaitKind,
    name: Option<&str>,
    instance: Option<&str>,
    request: &PageRequest<WorkCursor>,
) -> Result<Page<Work>> {
    let Ok(instance) = instance.map(|id| id.trim().parse::<Address>()).transpose() else {
        return Ok(request.page(Vec::new()));
    };
    let root = instance.map(|instance| instance.root);
    let waits = account.tenant.read().await?.work(kind, name, root, reach, request).await?;
    Ok(request.page(Work::page(waits)))
}
