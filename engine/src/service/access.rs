//! Who may read an instance, and what a refused command may tell its caller.
//!
//! Whoever may view a process reads its roots whole, with all that they call. Anyone else reads the roots that have
//! involved them or one of their present roles, and in those only the values that their own forms show.

use std::sync::Arc;

use stepwell_kernel::{Address, Command, DefinitionId, Key, Person, RootId, State, Wait, WaitKind};
use stepwell_model::forms::Form;
use stepwell_scripting::{Fields, Name};

use super::policy::{Action, Extent, permit};
use crate::runtime::{Done, Failure, Halt, Order, busy};
use crate::store::{Act, Involvement, Reach, Root, Rows};
use crate::{Account, Caller, Error, PageRequest, Permission, Result};

pub(super) fn member(caller: &Caller) -> Result<&Account> {
    permit(caller, Action::UseProcesses)
}

impl Account {
    /// Whether the caller reads this root whole.
    pub(super) fn views(&self, root: &Root) -> bool {
        self.holds_over(Permission::View, &root.state())
    }

    /// Whether the caller may work on this root, whoever it involves.
    pub(super) fn operates(&self, state: &State) -> bool {
        self.holds_over(Permission::Operate, state)
    }

    fn holds_over(&self, permission: Permission, state: &State) -> bool {
        let root = || state.instance(Key::ROOT).ok().flatten();
        self.holds(permission, Extent::EveryProcess)
            || (self.holds(permission, Extent::SomeProcess)
                && root().is_some_and(|root| self.holds(permission, Extent::Process(&root.process))))
    }

    /// The people whose tasks the caller may act on as their stand-in.
    pub(super) async fn covered(&self) -> Result<Vec<Arc<Person>>> {
        self.tenant.covered_by(self.person().id, self.tenant.engine().now()).await
    }

    pub(super) async fn may_read(&self, root: RootId) -> Result<bool> {
        let is_within_reach = match self.processes(Permission::View).as_deref() {
            None => true,
            Some(processes) => {
                let db = self.tenant.read().await?;
                (!processes.is_empty() && db.is_of_any(processes, root).await?)
                    || db.is_involved(self.person(), root).await?
            }
        };
        Ok(is_within_reach || Box::pin(self.stands_in_at(root)).await?)
    }

    /// A stand-in may open a request for as long as it waits for someone whom they cover.
    async fn stands_in_at(&self, root: RootId) -> Result<bool> {
        let covered = self.covered().await?;
        if covered.is_empty() {
            return Ok(false);
        }
        let (owners, any) = (Vec::from_iter(covered.iter().map(Arc::as_ref)), PageRequest { first: 0, after: None });
        let db = self.tenant.read().await?;
        Ok(db.tasks_of(Address { root, key: Key::ROOT }, None, Some(&owners), &any).await?.has_more)
    }

    /// The roots for which [`Self::may_read`] holds.
    pub(super) async fn reach(&self) -> Result<Reach> {
        match self.processes(Permission::View).as_deref() {
            None => Ok(Reach::Everything),
            Some([]) => self.tenant.read().await?.reach(self.person()).await,
            Some(processes) => Ok(Reach::granted(processes, Some(self.person()))),
        }
    }

    /// The roots of the processes for which the caller holds this permission.
    pub(super) fn reach_by(&self, permission: Permission) -> Reach {
        self.processes(permission).map_or(Reach::Everything, |processes| Reach::granted(&processes, None))
    }

    /// The roots whose jobs the caller may work on, as far as their topics allow.
    pub(super) fn work_reach(&self) -> Reach {
        match self.worker().map(|powers| &powers.processes) {
            None => self.reach_by(Permission::Operate),
            Some(None) => Reach::Everything,
            Some(Some(processes)) => Reach::granted(&Vec::from_iter(processes.iter().map(String::as_str)), None),
        }
    }

    /// Whether a long poll must end: the server is stopping, or the caller may have lost rights meanwhile. Their next
    /// request is judged afresh.
    pub(super) async fn must_ask_anew(&self) -> Result<bool> {
        let (then, engine) = (&self.tenant, self.tenant.engine());
        let now = engine.tenant(then.id()).await?;
        // Not `revision`: a change raises that in every handle which shares the changer's copy of the row.
        Ok(engine.offers().is_closing()
            || now.row().people_revision > then.row().people_revision
            || self.key.as_ref().is_some_and(|key| key.lapse(engine.now()).is_some()))
    }

    /// An administrative command, with its entry in the audit log.
    pub(super) fn audited(&self, command: Command, action: &str, id: &str, detail: serde_json::Value) -> Order {
        self.recording(command, Act::new(self.person().id, action, id.trim()).with(detail))
    }

    /// Likewise, for a command that overrides a safeguard.
    pub(super) fn overriding(&self, command: Command, action: &str, id: &str, detail: serde_json::Value) -> Order {
        self.recording(command, Act { forced: true, ..Act::new(self.person().id, action, id.trim()).with(detail) })
    }

    fn recording(&self, command: Command, act: Act) -> Order {
        let mut rows = Rows::new(self.tenant.id());
        rows.record(act, self.tenant.engine().now());
        Order { rows: Some(rows), ..command.into() }
    }

    /// The forms that these involvements gave the caller in one instance.
    pub(super) async fn forms(&self, involvements: &[Involvement], root: RootId, instance: Key) -> Result<Forms> {
        let mut forms = Vec::new();
        for involvement in involvements {
            if (involvement.root, involvement.instance) == (root.0, instance.serial.cast_signed()) {
                let definition = &self.tenant.definition(DefinitionId(involvement.definition)).await?.definition;
                let node = match involvement.element.as_str() {
                    "" => definition.entries(None).first().copied(),
                    element => definition.find_node(element),
                };
                forms.extend(node.and_then(|node| definition.form(node)).cloned());
            }
        }
        Ok(Forms(forms))
    }
}

/// The forms through which someone sees an instance's variables.
pub(super) struct Forms(pub Vec<Form>);

impl Forms {
    pub fn mention(&self, name: &Name) -> bool {
        self.0.iter().any(|form| form.keys().any(|key| key == name))
    }

    /// All that any of the forms shows.
    pub fn shown(&self, variables: &Fields) -> Fields {
        Form::shown_by(&self.0, variables)
    }
}

/// What a command is aimed at.
pub(super) struct Target {
    pub address: Address,
    /// Nothing, for an instance.
    kind: Option<WaitKind>,
}

impl Target {
    pub fn instance(id: &str) -> Result<Self> {
        Self::new(id, None)
    }

    pub fn wait(id: &str, kind: WaitKind) -> Result<Self> {
        Self::new(id, Some(kind))
    }

    fn new(id: &str, kind: Option<WaitKind>) -> Result<Self> {
        id.trim().parse().map(|address| Target { address, kind }).map_err(|_| not_found(kind))
    }

    /// The wait, if it is open.
    pub fn open_wait(&self, state: &State) -> Result<Wait, Halt> {
        match state.wait(self.address.key)? {
            Some(wait) if Some(wait.what.kind()) == self.kind => Ok(wait),
            None if state.instance(self.address.key)?.is_none() => Err(Failure::NotOpen.into()),
            _ => Err(Failure::Missing.into()),
        }
    }

    /// Runs the command that `decide` chooses within the root's turn. `rule` says who may, for those who may not.
    pub async fn command(
        &self,
        account: &Account,
        rule: &str,
        decide: &(dyn Fn(&State) -> Result<Order, Halt> + Sync),
    ) -> Result<Done> {
        match account.tenant.run(self.address.root, Some(account.person()), &|_: &Root, state| decide(state)).await {
            Ok(done) => Ok(done),
            Err(failure) => Err(Box::pin(self.explain(account, rule, failure)).await.unwrap_or_else(|error| error)),
        }
    }

    /// A command for those who operate the process, who alone may do this `deed`.
    pub async fn operate(
        &self,
        account: &Account,
        deed: &str,
        decide: &(dyn Fn(&State) -> Result<Order, Halt> + Sync),
    ) -> Result<Done> {
        let rule = format!("Only an administrator, or a role with permission to operate its process, may {deed}.");
        if !account.holds(Permission::Operate, Extent::SomeProcess) {
            return Err(self.explain(account, &rule, Failure::NotPermitted).await?);
        }
        let decide =
            |state: &State| if account.operates(state) { decide(state) } else { Err(Failure::NotPermitted.into()) };
        self.command(account, &rule, &decide).await
    }

    async fn explain(&self, account: &Account, rule: &str, failure: Failure) -> Result<Error> {
        Ok(match failure {
            Failure::Error(error) => error,
            Failure::Raced => busy(),
            Failure::NotPermitted if account.may_read(self.address.root).await? => Error::Forbidden(rule.into()),
            Failure::NotOpen if account.may_read(self.address.root).await? && self.has_existed(account).await? => {
                Error::Conflict(match self.kind {
                    Some(kind) => format!("This {} is no longer open: it was dealt with, or withdrawn.", kind.noun()),
                    None => "This instance has already ended.".into(),
                })
            }
            Failure::NotPermitted | Failure::NotOpen | Failure::Missing => not_found(self.kind),
        })
    }

    /// Only instances and tasks leave a row when they close. Any other wait is given the benefit of the doubt.
    async fn has_existed(&self, account: &Account) -> Result<bool> {
        Ok(match self.kind {
            None => super::instances::load(&account.tenant, &[self.address]).await?.contains_key(&self.address),
            Some(WaitKind::Task) => account.tenant.read().await?.task(self.address).await?.is_some(),
            Some(_) => true,
        })
    }
}

pub(super) fn not_found(kind: Option<WaitKind>) -> Error {
    Error::NotFound(format!("There is no {} with this id that you may see.", kind.map_or("instance", WaitKind::noun)))
}
