//! Users.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::{policy, users};
use stepwell_kernel::{Person, UserId};

use super::caller;
use super::departments::{Department, department_id};
use super::paging::{Connection, page_request};
use super::scalars::DateTime;

pub(super) struct User(stepwell_engine::User);

impl User {
    /// For a field that refers to a user. It reads the directory's cache, which a list fills for its whole page.
    pub(super) async fn mentioned(context: &Context<'_>, id: Option<UserId>) -> Result<Option<Self>> {
        let Some(id) = id else { return Ok(None) };
        Ok(users::mentioned(caller(context), id).await?.map(Self))
    }

    pub(super) async fn all_mentioned(context: &Context<'_>, ids: Vec<UserId>) -> Result<Vec<Self>> {
        let mut users = Vec::new();
        for id in ids {
            users.extend(User::mentioned(context, Some(id)).await?);
        }
        Ok(users)
    }

    fn profile(&self, context: &Context<'_>) -> Option<&Person> {
        policy::may_see_profile(caller(context), self.0.person.id).then_some(&self.0.person)
    }
}

/// An id that is not a number is nobody's, as is 0.
pub(super) fn user_id(id: &ID) -> UserId {
    UserId(id.parse().unwrap_or_default())
}

/// Someone who can be given tasks. As an actor or initiator it may also be an API key, whose id is negative and whose
/// username is `key:NAME`.
#[Object]
impl User {
    /// The user's id within their tenant.
    async fn id(&self) -> ID {
        self.0.person.id.0.into()
    }

    /// What they sign in with, and what models call them.
    async fn username(&self) -> &str {
        &self.0.person.username
    }

    /// Their name, for people to read.
    async fn name(&self) -> Option<&str> {
        self.0.person.name.as_deref()
    }

    /// Their email address. Null to all but themselves and administrators.
    async fn email(&self, context: &Context<'_>) -> Option<&str> {
        self.profile(context)?.email.as_deref()
    }

    /// The names of their roles. Null to all but themselves and administrators.
    async fn roles(&self, context: &Context<'_>) -> Option<Vec<&str>> {
        Some(self.profile(context)?.roles.iter().map(|role| role.as_str()).collect())
    }

    /// Whom they report to. Null to all but themselves and administrators.
    async fn manager(&self, context: &Context<'_>) -> Result<Option<User>> {
        Self::mentioned(context, self.profile(context).and(self.0.manager)).await
    }

    /// The department that they belong to.
    async fn department(&self, context: &Context<'_>) -> Result<Option<Department>> {
        Department::mentioned(context, self.0.department).await
    }

    /// A disabled user cannot sign in, and is given no tasks.
    async fn enabled(&self) -> bool {
        self.0.enabled
    }

    /// An erased user goes by a pseudonym, and cannot be changed.
    async fn is_erased(&self) -> bool {
        self.0.is_erased()
    }

    /// When the user was created.
    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }
}

/// What any user may know of another.
#[derive(SimpleObject)]
struct Colleague {
    /// What actions on a task call them.
    id: ID,
    /// What forms call them.
    username: String,
    /// Their name, for people to read.
    name: Option<String>,
    /// The name of their department.
    department: Option<String>,
}

impl From<stepwell_engine::User> for Colleague {
    fn from(user: stepwell_engine::User) -> Self {
        let Person { id, username, name, department, .. } = &*user.person;
        let (name, department) = (name.as_deref().map(Into::into), department.as_deref().map(Into::into));
        Self { id: id.0.into(), username: username.to_string(), name, department }
    }
}

/// Which users to list.
#[derive(InputObject, Default)]
struct UserFilter {
    /// Only those who hold this role.
    role: Option<String>,
    /// Only those who are enabled, or only those who are not.
    enabled: Option<bool>,
    /// Only the members of this department itself.
    department_id: Option<ID>,
    /// Only those whose name or username has each of these words, in any letter case.
    search: Option<String>,
}

/// A new user.
#[derive(InputObject)]
struct CreateUserInput {
    /// Unique in the tenant, whatever its letter case. It cannot be changed.
    username: String,
    /// At least 8 characters. Without one, the user cannot sign in yet.
    #[graphql(secret)]
    password: Option<String>,
    /// Their name, for people to read.
    name: Option<String>,
    /// Their email address.
    email: Option<String>,
    /// Role names, created on first use. A model's candidate groups name roles. `admin` is built in.
    roles: Option<Vec<String>>,
    /// Their manager's username.
    manager: Option<String>,
    /// Their department's id.
    department_id: Option<ID>,
}

/// Changes to a user. What is left out stays as it is.
#[derive(InputObject)]
struct UpdateUserInput {
    /// The user's id.
    id: ID,
    /// Their name. Null clears it.
    name: MaybeUndefined<String>,
    /// Their email address. Null clears it.
    email: MaybeUndefined<String>,
    /// All of their roles, in place of the present ones.
    roles: Option<Vec<String>>,
    /// False disables the user and ends their sessions.
    enabled: Option<bool>,
    /// Their manager's username. Null clears it. Nobody can be among their own managers.
    manager: MaybeUndefined<String>,
    /// Their department's id. Null clears it.
    department_id: MaybeUndefined<ID>,
}

/// A user's new password.
#[derive(InputObject)]
struct SetPasswordInput {
    /// The user's id.
    user_id: ID,
    /// At least 8 characters.
    #[graphql(secret)]
    password: String,
}

#[derive(Default)]
pub(super) struct UserQueries;

#[Object]
impl UserQueries {
    /// The caller.
    async fn me(&self, context: &Context<'_>) -> Result<User> {
        Ok(User(users::me(caller(context))?.clone()))
    }

    /// One user, or null if there is none with this id. Administrators only.
    async fn user(&self, context: &Context<'_>, #[graphql(desc = "The user's id.")] id: ID) -> Result<Option<User>> {
        Ok(users::get(caller(context), user_id(&id)).await?.map(User))
    }

    /// The tenant's users, by username. Administrators only.
    async fn users(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Which users to list.")] filter: Option<UserFilter>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<User>> {
        let UserFilter { role, enabled, department_id: department, search } = filter.unwrap_or_default();
        let filter = users::ListUsers { role, enabled, department: department.map(department_id), search };
        let page = users::list(caller(context), filter, &page_request(first, after)?).await?;
        Ok(Connection::new(page, |user| user.person.username.clone(), User))
    }

    /// The tenant's enabled users, by username, for any of them to pick from.
    async fn people(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Words that must each be in the name or username, in any letter case.")] search: Option<
            String,
        >,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Colleague>> {
        let page = users::colleagues(caller(context), search, &page_request(first, after)?).await?;
        Ok(Connection::new(page, |user| user.person.username.clone(), Colleague::from))
    }
}

#[derive(Default)]
pub(super) struct UserMutations;

#[Object]
impl UserMutations {
    /// Creates a user. Administrators only.
    async fn create_user(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The new user.")] input: CreateUserInput,
    ) -> Result<User> {
        let CreateUserInput { username, password, name, email, roles, manager, department_id: department } = input;
        let (roles, department) = (roles.unwrap_or_default(), department.map(department_id));
        let user = users::CreateUser { username, password, name, email, roles, manager, department };
        users::create(caller(context), user).await.map(User)
    }

    /// Changes a user, with effect at once. One administrator who can sign in must remain. Administrators only.
    async fn update_user(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Whom and what to change.")] input: UpdateUserInput,
    ) -> Result<User> {
        let UpdateUserInput { id, name, email, roles, enabled, manager, department_id: department } = input;
        let changes = users::UpdateUser {
            id: user_id(&id),
            name: name.into(),
            email: email.into(),
            roles,
            enabled,
            manager: manager.into(),
            department: department.map_value(department_id).into(),
        };
        users::update(caller(context), changes).await.map(User)
    }

    /// Gives a user a new password, and ends their sessions. Administrators only.
    async fn set_password(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The user and the password.")] input: SetPasswordInput,
    ) -> Result<User> {
        users::set_password(caller(context), user_id(&input.user_id), input.password).await.map(User)
    }
}
