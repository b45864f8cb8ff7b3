//! A tenant's people, cached.
//!
//! Each look-up comes twice. The `cached_` one never waits, and gives `None` if it does not know. The async one loads
//! what is missing, after which the first knows.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;

use jiff::Timestamp;
use quick_cache::sync::Cache;
use stepwell_kernel::{MAX_PEOPLE_PER_STEP, Person, UserId};

use crate::organisation::StandIns;
use crate::store::Revised;
use crate::{DepartmentId, Departments, Grants, Result, Tenant, TenantId};

/// No username is longer, in characters.
pub(crate) const MAX_USERNAME_CHARS: usize = 200;
/// An API key acts under its name, after this.
pub(crate) const KEY_USERNAME_PREFIX: &str = "key:";
/// An erased user goes by their id, after this.
pub(crate) const ERASED_USERNAME_PREFIX: &str = "erased:";
const MAX_CACHED_USERS: usize = 20_000;
/// Of each kind of thing that is kept for a whole tenant or role.
const MAX_CACHED_SETS: usize = 1000;

/// A tenant's user.
#[derive(Debug, Clone)]
pub struct User {
    pub person: Arc<Person>,
    /// A disabled user cannot sign in, and is given no work.
    pub enabled: bool,
    pub created_at: Timestamp,
    pub manager: Option<UserId>,
    pub department: Option<DepartmentId>,
}

impl User {
    pub fn is_erased(&self) -> bool {
        self.person.username.starts_with(ERASED_USERNAME_PREFIX)
    }
}

/// A tenant, at one revision of its people.
type Scope = (TenantId, i64);

/// Absences are cached too, since creating a user raises the revision.
pub(crate) struct Directory {
    users: Cache<(Scope, i64), Option<User>>,
    usernames: Cache<(Scope, String), Option<UserId>>,
    held_roles: Cache<Scope, Arc<HashSet<String>>>,
    members: Cache<(Scope, String), Arc<[UserId]>>,
    departments: Cache<Scope, Arc<Departments>>,
    grants: Cache<Scope, Arc<Grants>>,
    stand_ins: Cache<Scope, Arc<StandIns>>,
}

impl Directory {
    pub(crate) fn new() -> Self {
        Self {
            users: Cache::new(MAX_CACHED_USERS),
            usernames: Cache::new(MAX_CACHED_USERS),
            held_roles: Cache::new(MAX_CACHED_SETS),
            members: Cache::new(MAX_CACHED_SETS),
            departments: Cache::new(MAX_CACHED_SETS),
            grants: Cache::new(MAX_CACHED_SETS),
            stand_ins: Cache::new(MAX_CACHED_SETS),
        }
    }

    pub(crate) fn forget(&self, tenant: TenantId) {
        let is_other = |scope: &Scope| scope.0 != tenant;
        self.users.retain(|(scope, _), _| is_other(scope));
        self.usernames.retain(|(scope, _), _| is_other(scope));
        self.held_roles.retain(|scope, _| is_other(scope));
        self.members.retain(|(scope, _), _| is_other(scope));
        self.departments.retain(|scope, _| is_other(scope));
        self.grants.retain(|scope, _| is_other(scope));
        self.stand_ins.retain(|scope, _| is_other(scope));
    }
}

/// Usernames are compared without regard to letter case or surrounding space.
pub(crate) fn fold_username(username: &str) -> Cow<'_, str> {
    let trimmed = username.trim();
    if trimmed.chars().any(char::is_uppercase) { trimmed.to_lowercase().into() } else { trimmed.into() }
}

/// Text from a script or a sign-in form may be anything, and is not worth a query or a place in the cache.
pub(crate) fn could_be_username(text: &str) -> bool {
    !text.contains('\0') && text.trim().chars().nth(MAX_USERNAME_CHARS).is_none()
}

impl Tenant {
    fn directory(&self) -> &Directory {
        &self.engine().0.directory
    }

    fn scope(&self) -> Scope {
        (self.id(), self.revision(Revised::People))
    }

    pub fn cached_user(&self, id: UserId) -> Option<Option<User>> {
        self.directory().users.get(&(self.scope(), id.0))
    }

    /// A user, enabled or not, or an API key.
    pub async fn user(&self, id: UserId) -> Result<Option<User>> {
        match self.cached_user(id) {
            Some(known) => Ok(known),
            None => Ok(Box::pin(self.load_users(vec![id.0])).await?.pop()),
        }
    }

    /// Brings a page's worth of users into the cache at once, so that a list needs no query for each item.
    pub async fn preload_users(&self, ids: impl IntoIterator<Item = UserId>) -> Result<()> {
        let missing: HashSet<i64> =
            ids.into_iter().filter(|id| self.cached_user(*id).is_none()).map(|id| id.0).collect();
        if !missing.is_empty() {
            Box::pin(self.load_users(missing.into_iter().collect())).await?;
        }
        Ok(())
    }

    async fn load_users(&self, ids: Vec<i64>) -> Result<Vec<User>> {
        let scope = self.scope();
        let users = self.read().await?.actors_by_id(&ids).await?;
        for id in ids {
            let user = users.iter().find(|user| user.person.id.0 == id);
            self.directory().users.insert((scope, id), user.cloned());
        }
        Ok(users)
    }

    pub fn cached_enabled_user(&self, username: &str) -> Option<Option<Arc<Person>>> {
        if !could_be_username(username) {
            return Some(None);
        }
        match self.directory().usernames.get(&(self.scope(), fold_username(username).into_owned()))? {
            Some(id) => self.cached_user(id).map(if_enabled),
            None => Some(None),
        }
    }

    /// The enabled user with this username, in any letter case.
    pub async fn enabled_user(&self, username: &str) -> Result<Option<Arc<Person>>> {
        if let Some(known) = self.cached_enabled_user(username) {
            return Ok(known);
        }
        let scope = self.scope();
        let id = self.read().await?.user_id(username).await?;
        self.directory().usernames.insert((scope, fold_username(username).into_owned()), id);
        match id {
            Some(id) => self.user(id).await.map(if_enabled),
            None => Ok(None),
        }
    }

    pub fn cached_held_roles(&self) -> Option<Arc<HashSet<String>>> {
        self.directory().held_roles.get(&self.scope())
    }

    /// The roles that have an enabled holder.
    pub async fn held_roles(&self) -> Result<Arc<HashSet<String>>> {
        let load = async { Ok(Arc::new(HashSet::from_iter(self.read().await?.held_roles().await?))) };
        remembered(&self.directory().held_roles, self.scope(), load).await
    }

    pub fn cached_members(&self, role: &str) -> Option<Arc<[UserId]>> {
        self.directory().members.get(&(self.scope(), role.into()))
    }

    /// A role's enabled holders, oldest account first, up to one more than a step can have.
    pub async fn members(&self, role: &str) -> Result<Arc<[UserId]>> {
        let load = async {
            if !could_be_username(role) {
                return Ok(Arc::default());
            }
            Ok(self.read().await?.members(role, MAX_PEOPLE_PER_STEP as i64 + 1).await?.into())
        };
        remembered(&self.directory().members, (self.scope(), role.into()), load).await
    }

    pub async fn departments(&self) -> Result<Arc<Departments>> {
        let load = async { Ok(Arc::new(self.read().await?.departments().await?)) };
        remembered(&self.directory().departments, self.scope(), load).await
    }

    pub(crate) async fn grants(&self) -> Result<Arc<Grants>> {
        let load = async { Ok(Arc::new(self.read().await?.grants().await?)) };
        remembered(&self.directory().grants, self.scope(), load).await
    }

    pub(crate) async fn stand_ins(&self) -> Result<Arc<StandIns>> {
        let load = async { Ok(Arc::new(StandIns::new(self.read().await?.open_stand_ins(self.engine().now()).await?))) };
        remembered(&self.directory().stand_ins, self.scope(), load).await
    }
}

/// Callers who ask at the same time share one load.
async fn remembered<Key: Hash + Eq + Clone, Known: Clone>(
    cache: &Cache<Key, Known>,
    key: Key,
    load: impl Future<Output = Result<Known>>,
) -> Result<Known> {
    match cache.get(&key) {
        Some(known) => Ok(known),
        None => cache.get_or_insert_async(&key, load).await,
    }
}

fn if_enabled(user: Option<User>) -> Option<Arc<Person>> {
    user.filter(|user| user.enabled).map(|user| user.person)
}
