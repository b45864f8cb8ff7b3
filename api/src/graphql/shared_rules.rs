//! Shared rules.

use async_graphql::{Context, Object};
use stepwell_engine::Result;
use stepwell_engine::clock::instant;
use stepwell_engine::service::shared_rules;
use stepwell_engine::store::RuleVersion;
use stepwell_kernel::UserId;

use super::caller;
use super::paging::{Connection, page_request};
use super::processes::Resource;
use super::scalars::DateTime;
use super::users::User;

struct SharedRule(RuleVersion);

impl SharedRule {
    fn compiled(&self) -> stepwell_scripting::SharedRule {
        stepwell_scripting::SharedRule::new(&self.0.code)
    }
}

/// One version of a Rhai function that any model can call. It never changes.
#[Object]
impl SharedRule {
    /// What scripts call it by.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Counts from 1.
    async fn version(&self) -> i32 {
        self.0.version
    }

    /// The names of its parameters.
    async fn parameters(&self) -> Vec<String> {
        self.compiled().parameters(&self.0.name).unwrap_or_default()
    }

    /// The comment with which its file begins.
    async fn description(&self) -> Option<String> {
        self.compiled().description()
    }

    /// Its file, as `deploy` takes it.
    async fn source(&self) -> Resource {
        stepwell_model::Resource::new(format!("{}.rhai", self.0.name), format!("{}\n", self.0.code)).into()
    }

    /// When this version was deployed.
    async fn deployed_at(&self) -> DateTime {
        DateTime(instant(self.0.deployed_at))
    }

    /// Who deployed this version.
    async fn deployed_by(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, Some(UserId(self.0.deployed_by))).await
    }

    /// Every version of this rule, newest first.
    async fn versions(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<SharedRule>> {
        let page = shared_rules::versions(caller(context), &self.0.name, &page_request(first, after)?).await?;
        Ok(Connection::new(page, |rule| rule.version, SharedRule))
    }
}

#[derive(Default)]
pub(super) struct RuleQueries;

#[Object]
impl RuleQueries {
    /// One version of a shared rule, or null if it is not deployed. For those who design a process.
    async fn shared_rule(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The rule's name.")] name: String,
        #[graphql(desc = "The latest, if left out.")] version: Option<i32>,
    ) -> Result<Option<SharedRule>> {
        Ok(shared_rules::find(caller(context), &name, version).await?.map(SharedRule))
    }

    /// The latest version of each shared rule, by name. For those who design a process.
    async fn shared_rules(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<SharedRule>> {
        let page = shared_rules::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |rule| rule.name.clone(), SharedRule))
    }
}
