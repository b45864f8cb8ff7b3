//! Who may do what. Whatever is not granted here is refused.

use stepwell_kernel::{Person, UserId};
use stepwell_model::Process;

use crate::directory::fold_username;
use crate::store::Session;
use crate::{Account, Caller, Error, Permission, Powers, Result, Scope};

/// A kind of thing that a caller may want to do.
#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// See one's own account.
    UseOwnAccount,
    /// Change one's password, and sign out.
    UseOwnSession,
    /// Make, list and revoke API keys.
    ManageKeys,
    /// Change what could let someone sign in as an administrator: the identity provider, and the way of mailed links.
    ManageSignIn,
    /// Take a copy of the whole tenant, without its secrets.
    ExportTenant,
    /// Create, list, limit, suspend, export, import and delete tenants.
    ManageTenants,
    /// See limits and usage: an administrator those of their own tenant.
    ReadUsage,
    /// See processes, start them, and reach the instances and tasks that one is involved in.
    UseProcesses,
    /// Look up colleagues and departments, and arrange one's own stand-ins.
    KnowColleagues,
    /// Change the tenant's name, time zone and calendar.
    ConfigureTenant,
    /// List and change users, roles, permissions and departments.
    ManagePeople,
    /// Erase people, and instances' data.
    Erase,
    /// Deploy, rehearse and read models.
    Design(Extent<'a>),
    /// Read instances and their figures, whoever they involve.
    View(Extent<'a>),
    /// Work on instances, whoever they involve: their tasks, jobs, incidents, timers and variables.
    Operate(Extent<'a>),
    /// Lease and answer jobs. Whoever asks this must go on to ask [`Account::may_work`] about each.
    Work(Extent<'a>),
    /// Move running instances to another version.
    Migrate(Extent<'a>),
    /// Set up webhooks and feeds, and read the webhooks' logs.
    ManageWebhooks,
    /// Read a feed's events.
    ReadFeeds,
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
    /// Anyone who has signed in, and so no API key.
    SignedIn,
    Operator,
    Members,
    /// Members, but of the API keys only those that administer or act for a user.
    People,
    Admins,
    SignedInAdmins,
    Workers(Extent<'a>),
    AdminsAndOperator,
    Holders(Permission, Extent<'a>),
}

impl<'a> Action<'a> {
    fn rule(self) -> (Grantee<'a>, &'static str) {
        match self {
            Self::UseOwnAccount => (Grantee::Anyone, "use an account"),
            Self::UseOwnSession => (Grantee::SignedIn, "do this"),
            Self::ManageKeys => (Grantee::SignedInAdmins, "manage API keys"),
            Self::ManageSignIn => (Grantee::SignedInAdmins, "change how people sign in, or how their links are mailed"),
            Self::Work(extent) => (Grantee::Workers(extent), "work on jobs"),
            Self::ExportTenant => (Grantee::SignedInAdmins, "export it"),
            Self::ManageTenants => (Grantee::Operator, "manage tenants"),
            Self::ReadUsage => (Grantee::AdminsAndOperator, "see its usage"),
            Self::UseProcesses => (Grantee::Members, "use its processes"),
            Self::KnowColleagues => (Grantee::People, "look up its people"),
            Self::ConfigureTenant => (Grantee::Admins, "change its settings"),
            Self::ManagePeople => (Grantee::Admins, "manage its users and roles"),
            Self::Erase => (Grantee::Admins, "erase its people and instances"),
            Self::Design(extent) => (Grantee::Holders(Permission::Design, extent), "deploy, rehearse or read models"),
            Self::View(extent) => (Grantee::Holders(Permission::View, extent), "see this"),
            Self::Operate(extent) => (Grantee::Holders(Permission::Operate, extent), "do this"),
            Self::Migrate(extent) => (Grantee::Holders(Permission::Migrate, extent), "migrate instances"),
            Self::ManageWebhooks => (Grantee::Admins, "manage its webhooks and feeds"),
            Self::ReadFeeds => (Grantee::Holders(Permission::View, Extent::EveryProcess), "read a feed"),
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
        (
            Caller::Operator(account),
            Grantee::Anyone | Grantee::SignedIn | Grantee::Operator | Grantee::AdminsAndOperator,
        ) => Ok(account),
        (Caller::Member(account), Grantee::Anyone | Grantee::Members) => Ok(account),
        (Caller::Member(account), Grantee::Admins | Grantee::AdminsAndOperator) if account.person().is_admin() => {
            Ok(account)
        }
        (Caller::Member(account), Grantee::Holders(permission, extent)) if account.holds(permission, extent) => {
            Ok(account)
        }
        (Caller::Member(account), Grantee::SignedIn) if account.key.is_none() => Ok(account),
        (Caller::Member(account), Grantee::SignedInAdmins) if account.key.is_none() && account.person().is_admin() => {
            Ok(account)
        }
        (Caller::Member(account), Grantee::People) if account.powers().is_none() || account.person().is_admin() => {
            Ok(account)
        }
        (Caller::Member(account), Grantee::Workers(extent)) if account.works(extent) => Ok(account),
        (_, Grantee::SignedIn) => only("a user who has signed in, and no API key,"),
        (_, Grantee::SignedInAdmins) => only("a tenant's administrators who have signed in, and no API key,"),
        (_, Grantee::Workers(extent)) => {
            only(&format!("API keys with the scope WORK, {}", holders(Permission::Operate, extent)))
        }
        (_, Grantee::Holders(permission, extent)) => only(&holders(permission, extent)),
        (_, Grantee::Operator) => only("the platform's operator"),
        (_, Grantee::Members | Grantee::People) => only("a tenant's own users"),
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
    format!("a tenant's administrators, and roles and API keys with permission to {} {processes},", permission.name())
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
        let scopes = self.powers().into_iter().flat_map(move |powers| powers.granted(permission));
        let everything = self.person().is_admin().then_some(None);
        everything.into_iter().chain(grants.map(|grant| grant.process.as_deref())).chain(scopes)
    }

    /// Those of an API key that acts for itself. One that acts for a user has that user's permissions, and no others.
    pub(super) fn powers(&self) -> Option<&Powers> {
        self.key.as_deref().filter(|key| key.id.as_user() == self.person().id).map(|key| &key.powers)
    }

    /// Those of an API key that is a worker's.
    pub(super) fn worker(&self) -> Option<&Powers> {
        self.powers().filter(|powers| powers.has(Scope::Work))
    }

    fn works(&self, extent: Extent) -> bool {
        let reaches = |powers: &Powers| match extent {
            Extent::Process(key) => powers.covers_process(key),
            Extent::SomeProcess => true,
            Extent::EveryProcess => powers.processes.is_none(),
        };
        self.holds(Permission::Operate, extent) || self.worker().is_some_and(reaches)
    }

    /// Whether a key's limit to topics lets this one through. Nobody else has such a limit.
    pub(super) fn may_work_on(&self, topic: &str) -> bool {
        self.worker().is_none_or(|powers| powers.covers_topic(topic))
    }

    /// Whether the caller may work on a job with this topic, under a root of this process.
    pub(super) fn may_work(&self, topic: &str, process: &str) -> bool {
        self.may_work_on(topic) && self.works(Extent::Process(process))
    }

    /// Anyone may start a process, unless its model or a grant says who may. Then all whom either names may.
    /// An API key always needs the scope.
    pub(super) fn may_start(&self, process: &Process) -> bool {
        let is_open = || names_no_starter(process) && !self.grants.guards_start(&process.key);
        self.holds(Permission::Start, Extent::Process(&process.key))
            || (self.powers().is_none() && (is_named_starter(self.person(), process) || is_open()))
    }
}

impl Caller {
    /// The user with this name, through the caller's API key.
    pub async fn acting_for(self, username: &str) -> Result<Caller> {
        let account = permit(&self, Action::UseOwnAccount)?;
        let Some(powers) = account.powers().filter(|powers| powers.has(Scope::ActForUsers)) else {
            return Err(Error::Forbidden("Only an API key with the scope ACT_FOR_USERS may act for a user.".into()));
        };
        let user = match account.tenant.enabled_user(username).await? {
            Some(person) if powers.covers_user(&person) => account.tenant.user(person.id).await?,
            _ => None,
        };
        let unknown = "There is no enabled user with this username for whom this API key may act.";
        let user = user.ok_or_else(|| Error::Forbidden(unknown.into()))?;
        Ok(Caller::Member(Account { session: Session::none(user.person.id), user, ..account.clone() }))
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
