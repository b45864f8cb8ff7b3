//! Deployed decisions.

use async_graphql::{Context, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::clock::instant;
use stepwell_engine::service::decisions::{self, Origin};
use stepwell_engine::store::DecisionVersion;
use stepwell_kernel::UserId;

use super::caller;
use super::deployments::ResourceInput;
use super::paging::{Connection, page_request};
use super::processes::Resource;
use super::scalars::{DateTime, Json, saturated};
use super::users::User;

pub(super) struct Decision(pub DecisionVersion);

/// One version of a DMN decision. It never changes.
#[Object]
impl Decision {
    /// What steps and scripts call it by: its id in its file.
    async fn key(&self) -> &str {
        &self.0.key
    }

    /// Counts from 1. Each change to its file makes the next.
    async fn version(&self) -> i32 {
        self.0.version
    }

    /// Its name, for people to read.
    async fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// When this version was deployed.
    async fn deployed_at(&self) -> DateTime {
        DateTime(instant(self.0.deployed_at))
    }

    /// Who deployed this version.
    async fn deployed_by(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, Some(UserId(self.0.deployed_by))).await
    }

    /// The variables that it, or a decision that it needs, looks at.
    async fn inputs(&self, context: &Context<'_>) -> Result<Vec<String>> {
        Ok(decisions::model(caller(context), &self.0).await?.inputs().iter().map(ToString::to_string).collect())
    }

    /// The names in its results.
    async fn outputs(&self, context: &Context<'_>) -> Result<Vec<String>> {
        Ok(decisions::model(caller(context), &self.0).await?.outputs().iter().map(ToString::to_string).collect())
    }

    /// The file that this version came from.
    async fn source(&self, context: &Context<'_>) -> Result<Resource> {
        decisions::source(caller(context), &self.0).await.map(Into::into)
    }

    /// Every version of this decision, newest first.
    async fn versions(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Decision>> {
        let page = decisions::versions(caller(context), &self.0.key, &page_request(first, after)?).await?;
        Ok(Connection::new(page, |decision| decision.version, Decision))
    }
}

/// A decision to try.
#[derive(InputObject)]
struct EvaluateDecisionInput {
    /// The decision's key.
    key: String,
    /// The latest, if left out.
    version: Option<i32>,
    /// DMN files to take it from, in place of those that are deployed.
    resources: Option<Vec<ResourceInput>>,
    /// What it decides on. A variable that is left out is null.
    variables: Option<Json>,
}

/// What a decision gave, and why.
#[derive(SimpleObject)]
struct DecisionEvaluation {
    /// What `decide` gives a script.
    value: Json,
    /// The outputs of each rule that fired, as a map. An aggregation or a literal expression gives one.
    results: Vec<Json>,
    /// The rules that fired, in the decisions that it needs and then in its own table.
    rules: Vec<FiredRule>,
}

/// A rule that fired.
#[derive(SimpleObject)]
struct FiredRule {
    /// The key of its decision.
    decision: String,
    /// Its row, counted from 1.
    row: i32,
    /// Its id in the file.
    id: Option<String>,
}

#[derive(Default)]
pub(super) struct DecisionQueries;

#[Object]
impl DecisionQueries {
    /// One version of a decision, or null if it is not deployed. For those who design a process.
    async fn decision(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The decision's key.")] key: String,
        #[graphql(desc = "The latest, if left out.")] version: Option<i32>,
    ) -> Result<Option<Decision>> {
        Ok(decisions::find(caller(context), &key, version).await?.map(Decision))
    }

    /// The latest version of each decision, by key. For those who design a process.
    async fn decisions(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Decision>> {
        let page = decisions::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |decision| decision.key.clone(), Decision))
    }

    /// Makes a decision, and stores nothing. One that fails gives INVALID_INPUT. For those who design a process.
    async fn evaluate_decision(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The decision, and its variables.")] input: EvaluateDecisionInput,
    ) -> Result<DecisionEvaluation> {
        let origin = match input.resources {
            Some(files) => Origin::Files(files.into_iter().map(Into::into).collect()),
            None => Origin::Deployed { version: input.version },
        };
        let made = decisions::evaluate(caller(context), &input.key, origin, Json::given(&input.variables)).await?;
        let mut rules = Vec::new();
        for firing in &made.firings {
            rules.extend(firing.rules.iter().map(|(row, id)| FiredRule {
                decision: firing.decision.to_string(),
                row: saturated(*row as u64),
                id: id.as_deref().map(Into::into),
            }));
        }
        let value = Json(made.value().to_json());
        Ok(DecisionEvaluation { value, results: made.results.into_iter().map(Json::from).collect(), rules })
    }
}
