//! The audit log.

use async_graphql::{Context, ID, InputObject, Object};
use stepwell_engine::service::audit;
use stepwell_engine::{Result, store};

use super::api_keys::{UsedApiKey, key_id};
use super::caller;
use super::paging::{Connection, page_request};
use super::scalars::{DateTime, Json};
use super::users::{User, user_id};

struct AuditEntry(stepwell_engine::store::AuditEntry);

/// An administrative act.
#[Object]
impl AuditEntry {
    /// The entry's id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// When it was done.
    async fn at(&self) -> DateTime {
        DateTime(self.0.at)
    }

    /// Who did it. Null if it was the server, or the operator who created the tenant.
    async fn actor(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, self.0.act.actor).await
    }

    /// The API key with which the request was made: for itself, or for the user who is the `actor`.
    async fn api_key(&self, context: &Context<'_>) -> Result<Option<UsedApiKey>> {
        UsedApiKey::mentioned(context, self.0.api_key).await
    }

    /// What was done, such as `user.disabled` or `process.deployed`.
    async fn action(&self) -> &str {
        &self.0.act.action
    }

    /// The id or name of what it was done to. The action's first word says what kind of thing that is.
    async fn subject(&self) -> &str {
        &self.0.act.subject
    }

    /// Particulars, which depend on the action.
    async fn detail(&self) -> Json {
        Json(self.0.act.detail.clone())
    }

    /// Whether a safeguard was overridden.
    async fn forced(&self) -> bool {
        self.0.act.forced
    }
}

/// Which entries to list.
#[derive(InputObject, Default)]
struct AuditFilter {
    /// Only this user's acts.
    actor_id: Option<ID>,
    /// Only what was done with this API key, for itself or for a user.
    api_key_id: Option<ID>,
    /// Only this action, such as `user.disabled`, or all that begin with this word, such as `user`.
    action: Option<String>,
    /// Only those with exactly this subject.
    subject: Option<String>,
    /// Only those that overrode a safeguard, or only those that did not.
    forced: Option<bool>,
    /// Only those at or after this time.
    since: Option<DateTime>,
    /// Only those before this time.
    before: Option<DateTime>,
}

#[derive(Default)]
pub(super) struct AuditQueries;

#[Object]
impl AuditQueries {
    /// Administrative acts, newest first. Administrators see their tenant's, and the operator the platform's.
    /// `GET /audit.csv` exports them.
    async fn audit_log(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Which entries to list.")] filter: Option<AuditFilter>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<AuditEntry>> {
        let AuditFilter { actor_id, api_key_id, action, subject, forced, since, before } = filter.unwrap_or_default();
        let (actor, [since, before]) = (actor_id.as_ref().map(user_id), [since, before].map(|at| Some(at?.0)));
        let api_key = api_key_id.as_ref().map(key_id);
        let filter = store::AuditFilter { actor, api_key, action, subject, forced, since, before };
        let page = audit::list(caller(context), filter, &page_request(first, after)?).await?;
        Ok(Connection::new(page, |entry| entry.id, AuditEntry))
    }
}
