//! A tenant's administrators manage its users, and all of them look each other up.

use serde_json::json;
use stepwell_kernel::UserId;

use super::key_bounds::KeyBounds;
use super::names;
use super::policy::{Action, permit};
use crate::directory::could_be_username;
use crate::organisation::{IN_A_CIRCLE, in_circles};
use crate::store::{Act, NewUser, Profile, Revised, TenantDb, UserFilter};
use crate::{Caller, DepartmentId, Error, Page, PageRequest, Result, User};

/// A new user. Without a password they cannot sign in yet.
#[derive(Default)]
pub struct CreateUser {
    pub username: String,
    pub password: Option<String>,
    pub name: Option<String>,
    pub email: Option<String>,
    pub roles: Vec<String>,
    /// A username.
    pub manager: Option<String>,
    pub department: Option<DepartmentId>,
}

/// Changes to a user. `None` leaves a field as it is, and `Some(None)` clears it.
pub struct UpdateUser {
    pub id: UserId,
    pub name: Option<Option<String>>,
    pub email: Option<Option<String>>,
    pub roles: Option<Vec<String>>,
    pub enabled: Option<bool>,
    /// A username.
    pub manager: Option<Option<String>>,
    pub department: Option<Option<DepartmentId>>,
}

/// Which users to list.
pub struct ListUsers {
    pub role: Option<String>,
    pub enabled: Option<bool>,
    pub department: Option<DepartmentId>,
    pub search: Option<String>,
}

/// The caller's own user.
pub fn me(caller: &Caller) -> Result<&User> {
    Ok(&permit(caller, Action::UseOwnAccount)?.user)
}

/// A user whom something that the caller may see refers to, such as a task's assignee.
pub async fn mentioned(caller: &Caller, id: UserId) -> Result<Option<User>> {
    let tenant = &permit(caller, Action::UseOwnAccount)?.tenant;
    match tenant.user(id).await? {
        Some(user) => Ok(Some(user)),
        None => Ok(tenant.read().await?.actors_by_id(&[id.0]).await?.pop()),
    }
}

pub async fn get(caller: &Caller, id: UserId) -> Result<Option<User>> {
    permit(caller, Action::ManagePeople)?.tenant.read().await?.user(id).await
}

/// In the order of their usernames.
pub async fn list(caller: &Caller, input: ListUsers, request: &PageRequest<String>) -> Result<Page<User>> {
    let tenant = &permit(caller, Action::ManagePeople)?.tenant;
    let ListUsers { role, enabled, department, search } = input;
    let role = role.map(|role| names::role("role", &role)).transpose()?;
    let filter = UserFilter { role, enabled, department, words: names::words("search", search)? };
    tenant.read().await?.users(&filter, request).await
}

/// The enabled users whose name or username has each word of `search`, in the order of their usernames.
pub async fn colleagues(caller: &Caller, search: Option<String>, request: &PageRequest<String>) -> Result<Page<User>> {
    let tenant = &permit(caller, Action::KnowColleagues)?.tenant;
    let filter = UserFilter { enabled: Some(true), words: names::words("search", search)?, ..UserFilter::default() };
    tenant.read().await?.users(&filter, request).await
}

pub async fn create(caller: &Caller, input: CreateUser) -> Result<User> {
    let account = permit(caller, Action::ManagePeople)?;
    let engine = account.tenant.engine();
    let profile = Profile {
        name: names::optional("name", input.name, names::display_name)?,
        email: names::optional("email", input.email, names::email)?,
        ..Profile::default()
    };
    let (username, roles) = (names::username("username", &input.username)?, names::roles(&input.roles)?);
    KeyBounds::of(account).check_change(None, &profile, &roles)?;
    let mut user = NewUser { username, profile, roles, password_hash: None };
    if let Some(password) = input.password {
        user.password_hash = Some(engine.0.identity.passwords.hash("password", password).await?);
    }
    let (manager, department, admin, now) = (input.manager, input.department, account.person().id, engine.now());
    let creating = account.tenant.revise(Revised::People, async move |db| {
        if db.user_id(&user.username).await?.is_some() {
            let taken = format!("The username `{}` is taken, in this or another letter case.", user.username);
            return Err(Error::Conflict(taken));
        }
        user.profile.manager = manager_named(&db, manager).await?;
        user.profile.department = known_department(&db, department).await?;
        let id = db.insert_user(user, now).await?;
        let created = existing(&db, id).await?;
        db.record(creation(admin, id, &Profile::from(&created), &role_names(&created)), now).await?;
        Ok(created)
    });
    creating.await
}

/// Disabling a user also ends their sessions. A change that would leave no administrator able to sign in is refused.
pub async fn update(caller: &Caller, input: UpdateUser) -> Result<User> {
    let account = permit(caller, Action::ManagePeople)?;
    let UpdateUser { id, name, email, roles, enabled, manager, department } = input;
    let name = name.map(|name| names::optional("name", name, names::display_name)).transpose()?;
    let email = email.map(|email| names::optional("email", email, names::email)).transpose()?;
    let roles = roles.as_deref().map(names::roles).transpose()?;
    let (admin, now) = (account.person().id, account.tenant.engine().now());
    let bounds = KeyBounds::of(account);
    let updating = account.tenant.revise(Revised::People, async move |db| {
        let old = unerased(&db, id).await?;
        let mut profile = Profile::from(&old);
        profile.name = name.unwrap_or(profile.name);
        profile.email = email.unwrap_or(profile.email);
        profile.enabled = enabled.unwrap_or(profile.enabled);
        if let Some(manager) = manager {
            profile.manager = manager_named(&db, manager).await?;
        }
        if let Some(department) = department {
            profile.department = known_department(&db, department).await?;
        }
        bounds.check_change(Some(&old), &profile, &roles.clone().unwrap_or_else(|| role_names(&old)))?;
        db.update_user(id, &profile).await?;
        if profile.manager != old.manager && in_circles(&db.reporting_lines().await?).contains(&id) {
            return Err(Error::invalid("manager", IN_A_CIRCLE));
        }
        if let Some(roles) = &roles {
            db.set_roles(&[(id, roles)]).await?;
        }
        if enabled == Some(false) {
            db.delete_sessions(id, None).await?;
        }
        if old.person.is_admin() && db.working_admins().await?.is_empty() {
            return Err(Error::Conflict(format!(
                "`{}` is the last administrator who can sign in. Make someone else an administrator first.",
                old.person.username
            )));
        }
        let new = existing(&db, id).await?;
        for act in changes(admin, &old, &profile, &role_names(&new)) {
            db.record(act, now).await?;
        }
        Ok(new)
    });
    updating.await
}

/// The user, enabled or not, whom the input's field `path` names.
pub(super) async fn named(db: &TenantDb, path: &str, username: &str) -> Result<User> {
    let id = if could_be_username(username) { db.user_id(username).await? } else { None };
    unerased(db, id.ok_or_else(|| Error::invalid(path, "there is no user with this username"))?).await
}

async fn manager_named(db: &TenantDb, username: Option<String>) -> Result<Option<UserId>> {
    let Some(username) = names::optional("manager", username, names::username)? else { return Ok(None) };
    Ok(Some(named(db, "manager", &username).await?.person.id))
}

async fn known_department(db: &TenantDb, department: Option<DepartmentId>) -> Result<Option<DepartmentId>> {
    match department {
        Some(id) if db.departments().await?.get(id).is_none() => {
            Err(Error::invalid("departmentId", "there is no department with this id"))
        }
        _ => Ok(department),
    }
}

/// Gives a user a new password, and ends their sessions.
pub async fn set_password(caller: &Caller, id: UserId, password: String) -> Result<User> {
    let account = permit(caller, Action::ManagePeople)?;
    let engine = account.tenant.engine();
    let hash = engine.0.identity.passwords.hash("password", password).await?;
    let (session, bounds, now) = (account.session, KeyBounds::of(account), engine.now());
    let setting = account.tenant.revise(Revised::People, async move |db| {
        let user = unerased(&db, id).await?;
        bounds.check_password(&user)?;
        db.set_password_hash(id, &hash).await?;
        db.delete_sessions(id, Some(session)).await?;
        db.record(Act::new(session.user, "user.password_set", id.0), now).await?;
        Ok(user)
    });
    setting.await
}

pub(super) async fn existing(db: &TenantDb, id: UserId) -> Result<User> {
    db.user(id).await?.ok_or_else(|| Error::NotFound("There is no user with this id.".into()))
}

pub(super) async fn unerased(db: &TenantDb, id: UserId) -> Result<User> {
    Some(existing(db, id).await?)
        .filter(|user| !user.is_erased())
        .ok_or_else(|| Error::Conflict("This user has been erased. To bring them back, create a new one.".into()))
}

pub(super) fn role_names(user: &User) -> Vec<String> {
    user.person.roles.iter().map(ToString::to_string).collect()
}

pub(super) fn creation(admin: UserId, user: UserId, profile: &Profile, roles: &[String]) -> Act {
    let (manager, department) = (profile.manager.map(|id| id.0), profile.department.map(|id| id.0));
    Act::new(admin, "user.created", user.0)
        .with(json!({ "roles": roles, "manager": manager, "department": department }))
}

/// The log says that a name or address changed, but not to what, so that it holds no personal data.
pub(super) fn changes(admin: UserId, user: &User, new: &Profile, roles: &[String]) -> Vec<Act> {
    let (old, old_roles) = (Profile::from(user), role_names(user));
    let act = |action| Act::new(admin, action, user.person.id.0);
    let moved = |action, ids: [Option<i64>; 2]| act(action).with(json!({ "from": ids[0], "to": ids[1] }));
    let mut acts = Vec::new();
    if (&old.name, &old.email) != (&new.name, &new.email) {
        acts.push(act("user.profile_changed"));
    }
    if old.manager != new.manager {
        acts.push(moved("user.manager_changed", [old.manager, new.manager].map(|id| Some(id?.0))));
    }
    if old.department != new.department {
        acts.push(moved("user.department_changed", [old.department, new.department].map(|id| Some(id?.0))));
    }
    if old_roles != roles {
        acts.push(act("user.roles_changed").with(json!({ "from": old_roles, "to": roles })));
    }
    if old.enabled != new.enabled {
        acts.push(act(if new.enabled { "user.enabled" } else { "user.disabled" }));
    }
    acts
}
