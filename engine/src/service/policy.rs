//! Who may do what. Whatever is not granted here is refused.

use stepwell_kernel::{Person, UserId};
use stepwell_model::Process;

use crate::directory::fold_username;
use crate::{Account, Caller, Error, Permission, Result};

/// A kind of thing that a caller may want to do.
#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// See one's own account, change its password, and sign out.
    UseOwnAccount,
    /// Create and list tenants.
    ManageTenants,
    /// See processes, start them, and reach the instances and tasks that one is involved in.
    UseProcesses,
    /// Look up colleagues and departments, and arrange one's own stand-ins.
    KnowColleagues,
    /// Change the tenant's name, time zone and calendar.
    ConfigureTenant,
    /// List and change users, roles, permissions and departments.
    ManagePeople,
    /// Deploy, rehearse and read models.
    Design(Extent<'a>),
    /// Read instances and their figures, whoever they involve.
    View(Extent<'a>),
    /// Work on instances, whoever they involve: their tasks, jobs, incidents, timers and variables.
    Operate(Extent<'a>),
    /// Move running instances to another version.
    Migrate(Extent<'a>),
    /// Read the audit log. The operator's holds the platform's acts alone.
    ReadAudit,
}

/// The processes that an action concerns.
#[derive(Debug, Clone, Copy)]
pub enum Extent<'a> {
    /// The one with this key.
    Process(&'a str),
    /// At least one. Whoever asks this must go on to ask about each that it touches.
    SomeProcess,
    /// Present and future ones alike.
    EveryProcess,
}

/// Those to whom an action is granted.
enum Grantee<'a> {
    Anyone,
    Operator,
    Members,
    Admins,
    AdminsAndOperator,
    Holders(Permission, Extent<'a>),
}

impl<'a> Action<'a> {
    fn rule(self) -> (Grantee<'a>, &'static str) {
        match self {
            Self::UseOwnAccount => (Grantee::Anyone, "use an account"),
            Self::ManageTenants => (Grantee::Operator, "manage tenants"),
            Self::UseProcesses => (Grantee::Members, "use its processes"),
            Self::KnowColleagues => (Grantee::Members, "look up its people"),
            Self::ConfigureTenant => (Grantee::Admins, "change its settings"),
            Self::ManagePeople => (Grantee::Admins, "manage its users and roles"),
            Self::Design(extent) => (Grantee::Holders(Permission::Design, extent), "deploy, rehearse or read models"),
            Self::View(extent) => (Grantee::Holders(Permission::View, extent), "see this"),
            Self::Operate(extent) => (Grantee::Holders(Permission::Operate, extent), "do this"),
            Self::Migrate(extent) => (Grantee::Holders(Permission::Migrate, extent), "migrate instances"),
            Self::ReadAudit => (Grantee::AdminsAndOperator, "read its audit log"),
        }
    }
}

/// The caller's account, if their present roles allow the action.
pub fn permit<'a>(caller: &'a Caller, action: Action) -> Result<&'a Account> {
    let (grantee, verb) = action.rule();
    let only = |who: &str| Err(Error::Forbidden(format!("Only {who} may {verb}.")));
    match (caller, grantee) {
        (Caller::Anonymous(reason), _) => Err(Error::Unauthenticated((*reason).into())),
        (Caller::Operator(account), Grantee::Anyone | Grantee::Operator | Grantee::AdminsAndOperator) => Ok(account),
        (Caller::Member(account), Grantee::Anyone | Grantee::Members) => Ok(account),
        (Caller::Member(account), Grantee::Admins | Grantee::AdminsAndOperator) if account.person().is_admin() => {
            Ok(account)
        }
        (Caller::Member(account), Grantee::Holders(permission, extent)) if account.holds(permission, extent) => {
            Ok(account)
        }
        (_, Grantee::Holders(permission, extent)) => only(&holders(permission, extent)),
        (_, Grantee::Operator) => only("the platform's operator"),
        (_, Grantee::Members) => only("a tenant's own users"),
        (_, Grantee::Admins | Grantee::AdminsAndOperator) => only("a tenant's administrators"),
    }
}

/// For a message that says who may.
pub(super) fn holders(permission: Permission, extent: Extent) -> String {
    let processes = match extent {
        Extent::Process(key) => format!("`{key}`"),
        Extent::SomeProcess => "a process".into(),
        Extent::EveryProcess => "every process".into(),
    };
    format!("a tenant's administrators, and roles with permission to {} {processes},", permission.name())
}

impl Account {
    /// Administrators hold every permission. Anyone else holds those of their present roles.
    pub(super) fn holds(&self, permission: Permission, extent: Extent) -> bool {
        self.granted(permission).any(|granted| match (granted, extent) {
            (None, _) | (_, Extent::SomeProcess) => true,
            (Some(granted), Extent::Process(key)) => granted == key,
            (Some(_), Extent::EveryProcess) => false,
        })
    }

    /// Whether the caller may see a process's diagram, and how many instances it has.
    pub(super) fn oversees(&self, key: &str) -> bool {
        [Permission::View, Permission::Design]
            .into_iter()
            .any(|permission| self.holds(permission, Extent::Process(key)))
    }

    /// The keys of the processes for which [`Self::holds`] is true. Nothing stands for every process.
    pub(super) fn processes(&self, permission: Permission) -> Option<Vec<&str>> {
        self.granted(permission).collect()
    }

    fn granted(&self, permission: Permission) -> impl Iterator<Item = Option<&str>> {
        let grants = self.person().roles.iter().flat_map(|role| self.grants.of(role));
        let grants = grants.filter(move |grant| grant.permission.includes(permission));
        self.person().is_admin().then_some(None).into_iter().chain(grants.map(|grant| grant.process.as_deref()))
    }

    /// Anyone may start a process, unless its model or a grant says who may. Then all whom either names may.
    pub(super) fn may_start(&self, process: &Process) -> bool {
        self.holds(Permission::Start, Extent::Process(&process.key))
            || is_named_starter(self.person(), process)
            || (names_no_starter(process) && !self.grants.guards_start(&process.key))
    }
}

/// Who may start a process by its model alone, as in a rehearsal.
pub fn may_start(person: &Person, process: &Process) -> bool {
    names_no_starter(process) || person.is_admin() || is_named_starter(person, process)
}

fn names_no_starter(process: &Process) -> bool {
    process.starter_users.is_empty() && process.starter_groups.is_empty()
}

fn is_named_starter(person: &Person, process: &Process) -> bool {
    process.starter_users.iter().any(|username| fold_username(username) == fold_username(&person.username))
        || process.starter_groups.iter().any(|role| person.roles.iter().any(|held| held == role))
}

/// Whether the caller may see a user's email address, roles and manager. Colleagues see only the names.
pub fn may_see_profile(caller: &Caller, user: UserId) -> bool {
    permit(caller, Action::ManagePeople).is_ok()
        || permit(caller, Action::UseOwnAccount).is_ok_and(|account| account.person().id == user)
}
