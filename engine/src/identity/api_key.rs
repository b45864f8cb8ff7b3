//! An API key: what it may do, and how it appears among a tenant's people.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_kernel::{ADMIN_ROLE, Person, UserId};

use crate::directory::KEY_USERNAME_PREFIX;
use crate::{Permission, User};

/// A key's number within its tenant, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ApiKeyId(pub i64);

impl ApiKeyId {
    /// Wherever a record names who did something, a key goes by the negative of its number.
    pub fn as_user(self) -> UserId {
        UserId(-self.0)
    }
}

/// Something that a key may do. The names are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Scope {
    Design,
    Start,
    View,
    Operate,
    Migrate,
    Work,
    ActForUsers,
    Administer,
}

impl Scope {
    fn permission(self) -> Option<Permission> {
        match self {
            Self::Design => Some(Permission::Design),
            Self::Start => Some(Permission::Start),
            Self::View => Some(Permission::View),
            Self::Operate => Some(Permission::Operate),
            Self::Migrate => Some(Permission::Migrate),
            Self::Work | Self::ActForUsers | Self::Administer => None,
        }
    }
}

/// A key's scopes, and the limits on them. A limit that is `None` lets everything through.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Powers {
    pub scopes: BTreeSet<Scope>,
    pub processes: Option<Vec<String>>,
    /// Of the jobs that it works on.
    pub topics: Option<Vec<String>>,
    /// It acts only for users who hold one of these.
    pub roles: Option<Vec<String>>,
}

impl Powers {
    pub(crate) fn has(&self, scope: Scope) -> bool {
        self.scopes.contains(&scope)
    }

    /// The processes for which it holds a permission. `None` among them stands for every process.
    pub(crate) fn granted(&self, permission: Permission) -> impl Iterator<Item = Option<&str>> {
        let is_held = self.scopes.iter().filter_map(|scope| scope.permission()).any(|held| held.includes(permission));
        let named = self.processes.iter().flatten().map(|key| Some(key.as_str()));
        self.processes.is_none().then_some(None).into_iter().chain(named).filter(move |_| is_held)
    }

    pub(crate) fn covers_process(&self, key: &str) -> bool {
        is_within(self.processes.as_deref(), key)
    }

    pub(crate) fn covers_topic(&self, topic: &str) -> bool {
        is_within(self.topics.as_deref(), topic)
    }

    pub(crate) fn covers_user(&self, person: &Person) -> bool {
        self.roles.is_none() || person.roles.iter().any(|role| is_within(self.roles.as_deref(), role))
    }
}

fn is_within(limit: Option<&[String]>, name: &str) -> bool {
    limit.is_none_or(|names| names.iter().any(|listed| listed == name))
}

/// A key, without its secret.
#[derive(Debug, Clone)]
pub struct ApiKey {
    pub id: ApiKeyId,
    pub name: String,
    pub powers: Powers,
    pub created_by: UserId,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
    pub last_used_at: Option<Timestamp>,
}

impl ApiKey {
    /// Why it is no longer good, if it is not.
    pub fn lapse(&self, now: Timestamp) -> Option<&'static str> {
        if self.revoked_at.is_some() {
            return Some("This API key has been revoked. Ask an administrator for a new one.");
        }
        let has_expired = self.expires_at.is_some_and(|expiry| now >= expiry);
        has_expired.then_some("This API key has expired. Ask an administrator for a new one.")
    }

    /// The key as an actor. It is not enabled, because it is never given work.
    pub(crate) fn as_user(&self) -> User {
        let person = Person {
            id: self.id.as_user(),
            username: format!("{KEY_USERNAME_PREFIX}{}", self.name).into(),
            name: Some(self.name.as_str().into()),
            email: None,
            roles: Vec::from_iter(self.powers.has(Scope::Administer).then(|| ADMIN_ROLE.into())),
            manager: None,
            department: None,
        };
        User { person: Arc::new(person), enabled: false, created_at: self.created_at, manager: None, department: None }
    }
}
