//! API keys.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use stepwell_engine::service::{api_keys, users};
use stepwell_engine::{ApiKeyId, Powers, Result};

use super::paging::{Connection, page_request};
use super::scalars::DateTime;
use super::users::User;
use super::{caller, visit};

/// Something that a key may do.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "stepwell_engine::Scope")]
enum ApiKeyScope {
    /// Deploy, rehearse and read models.
    Design,
    /// Start instances, whoever else their models name.
    Start,
    /// Read instances whole.
    View,
    /// View instances, and work on their tasks, jobs, incidents, timers, messages and variables.
    Operate,
    /// View instances, and move them to another version.
    Migrate,
    /// Lease and answer jobs, and fetch their attachments.
    Work,
    /// Act for the user whom the header `Stepwell-User` names, with exactly that user's permissions.
    ActForUsers,
    /// All that an administrator may, except to manage API keys.
    Administer,
}

struct ApiKey(stepwell_engine::ApiKey);

/// A credential for a program.
#[Object]
impl ApiKey {
    /// The key's id, which is no secret.
    async fn id(&self) -> ID {
        self.0.id.0.into()
    }

    /// What history and the audit log call it.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// What it may do.
    async fn scopes(&self) -> Vec<ApiKeyScope> {
        self.0.powers.scopes.iter().map(|scope| (*scope).into()).collect()
    }

    /// The keys of the processes that its scopes reach. Null stands for every process.
    async fn processes(&self) -> Option<&Vec<String>> {
        self.0.powers.processes.as_ref()
    }

    /// The topics of the jobs that it works on. Null stands for every topic.
    async fn topics(&self) -> Option<&Vec<String>> {
        self.0.powers.topics.as_ref()
    }

    /// It acts only for users who hold one of these roles. Null stands for every user.
    async fn roles(&self) -> Option<&Vec<String>> {
        self.0.powers.roles.as_ref()
    }

    /// Who made it. The key does not depend on their account.
    async fn created_by(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, Some(self.0.created_by)).await
    }

    /// When it was made.
    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// When it stops working.
    async fn expires_at(&self) -> Option<DateTime> {
        self.0.expires_at.map(DateTime)
    }

    /// When it was revoked.
    async fn revoked_at(&self) -> Option<DateTime> {
        self.0.revoked_at.map(DateTime)
    }

    /// When it was last used, to within a minute.
    async fn last_used_at(&self) -> Option<DateTime> {
        self.0.last_used_at.map(DateTime)
    }

    /// Whether it has neither expired nor been revoked.
    async fn active(&self, context: &Context<'_>) -> bool {
        self.0.lapse(visit(context).engine.now()).is_none()
    }
}

/// The API key with which something was done.
#[derive(SimpleObject)]
pub(super) struct UsedApiKey {
    /// The key's id.
    id: ID,
    /// Its name.
    name: String,
}

impl UsedApiKey {
    pub(super) async fn mentioned(context: &Context<'_>, id: Option<ApiKeyId>) -> Result<Option<Self>> {
        let Some(id) = id else { return Ok(None) };
        let name = users::mentioned(caller(context), id.as_user()).await?.and_then(|key| key.person.name.clone());
        Ok(name.map(|name| Self { id: id.0.into(), name: name.to_string() }))
    }
}

/// An id that is not a number is no key's, as is 0.
pub(super) fn key_id(id: &ID) -> ApiKeyId {
    ApiKeyId(id.parse().unwrap_or_default())
}

/// A key that has just been made.
#[derive(SimpleObject)]
struct NewApiKey {
    /// The key.
    key: ApiKey,
    /// What to send as `Authorization: Bearer SECRET`. It is shown only this once.
    secret: String,
}

/// A new key. None of this can be changed later.
#[derive(InputObject)]
struct CreateApiKeyInput {
    /// What history and the audit log will call it, such as the name of the program.
    name: String,
    /// What it may do.
    scopes: Vec<ApiKeyScope>,
    /// Limits its scopes to the processes with these keys.
    processes: Option<Vec<String>>,
    /// Limits `WORK` to the jobs with these topics.
    topics: Option<Vec<String>>,
    /// Limits `ACT_FOR_USERS` to the users who hold one of these roles.
    roles: Option<Vec<String>>,
    /// When it stops working. Never, unless given.
    expires_at: Option<DateTime>,
}

#[derive(Default)]
pub(super) struct ApiKeyQueries;

#[Object]
impl ApiKeyQueries {
    /// One API key, or null if there is none with this id. Administrators only, and not through a key.
    async fn api_key(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The key's id.")] id: ID,
    ) -> Result<Option<ApiKey>> {
        Ok(api_keys::get(caller(context), key_id(&id)).await?.map(ApiKey))
    }

    /// The tenant's API keys, newest first. Administrators only, and not through a key.
    async fn api_keys(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<ApiKey>> {
        let page = api_keys::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |key| key.id.0, ApiKey))
    }
}

#[derive(Default)]
pub(super) struct ApiKeyMutations;

#[Object]
impl ApiKeyMutations {
    /// Makes an API key, and shows its secret once. Administrators only, and not through a key.
    async fn create_api_key(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The key.")] input: CreateApiKeyInput,
    ) -> Result<NewApiKey> {
        let CreateApiKeyInput { name, scopes, processes, topics, roles, expires_at } = input;
        let powers = Powers { scopes: scopes.into_iter().map(Into::into).collect(), processes, topics, roles };
        let (key, secret) = api_keys::create(caller(context), &name, powers, expires_at.map(|at| at.0)).await?;
        Ok(NewApiKey { key: ApiKey(key), secret })
    }

    /// Ends an API key for good, on every node within a second. Administrators only, and not through a key.
    async fn revoke_api_key(&self, context: &Context<'_>, #[graphql(desc = "The key's id.")] id: ID) -> Result<ApiKey> {
        Ok(ApiKey(api_keys::revoke(caller(context), key_id(&id)).await?))
    }
}
