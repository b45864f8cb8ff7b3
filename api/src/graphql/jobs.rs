//! Jobs.

use async_graphql::{Context, ID, InputObject, Object};
use stepwell_engine::Result;
use stepwell_engine::service::jobs::{self, Selection};
use stepwell_engine::service::waits::Work;
use stepwell_kernel as kernel;

use super::caller;
use super::instances::Instance;
use super::paging::{Connection, page_request};
use super::processes::Process;
use super::scalars::{DateTime, Json, saturated};

pub(super) struct Job(pub Work);

impl Job {
    fn details(&self) -> &kernel::Job {
        jobs::details(&self.0.wait)
    }
}

/// Work for a program outside Stepwell.
#[Object]
impl Job {
    /// The job's id.
    async fn id(&self) -> ID {
        self.0.address().into()
    }

    /// What workers ask for: the model's topic, class or bean, else the element's id.
    async fn topic(&self) -> &str {
        &self.details().topic
    }

    /// The id of its element in the model.
    async fn element_id(&self) -> &str {
        &self.0.wait.element
    }

    /// The method of an imported bean call.
    async fn method(&self) -> Option<&str> {
        self.details().method.as_deref()
    }

    /// The arguments of an imported bean call, as a list.
    async fn arguments(&self) -> Json {
        Json(self.details().arguments.iter().map(|argument| argument.to_json()).collect())
    }

    /// The model's named settings for the worker, as an object.
    async fn fields(&self) -> Json {
        self.details().fields.clone().into()
    }

    /// The variables in the job's sight, its locals included.
    async fn variables(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only those with these names.")] names: Option<Vec<String>>,
    ) -> Result<Json> {
        Ok(jobs::variables(caller(context), &self.0, Selection { names: names.as_deref(), only_locals: false })
            .await?
            .into())
    }

    /// The model's priority for it. Higher is more urgent.
    async fn priority(&self) -> Option<i32> {
        self.details().priority.map(saturated)
    }

    /// Who holds its lease. Null if nobody does.
    async fn worker(&self) -> Option<&str> {
        self.details().attempts.lease.as_ref().map(|lease| lease.worker.as_str())
    }

    /// When its lease runs out.
    async fn leased_until(&self) -> Option<DateTime> {
        self.details().attempts.lease.as_ref().map(|lease| DateTime(lease.until))
    }

    /// When it is offered again, while it rests after a failure.
    async fn retry_at(&self) -> Option<DateTime> {
        self.details().attempts.retry_at.map(DateTime)
    }

    /// How many attempts have failed, or outlived their lease.
    async fn failures(&self) -> i32 {
        saturated(self.details().attempts.failures.into())
    }

    /// Why the latest of them failed.
    async fn last_failure(&self) -> Option<&str> {
        self.details().attempts.last_failure.as_ref().map(|failure| failure.message.as_str())
    }

    /// What more its worker said about that, such as a stack trace.
    async fn last_failure_details(&self) -> Option<&str> {
        self.details().attempts.last_failure.as_ref()?.details.as_deref()
    }

    /// The method and URL, without its query, if this is the call of an HTTP step. Stepwell works those itself.
    async fn request(&self) -> Option<String> {
        self.details().request.as_ref().map(ToString::to_string)
    }

    /// When it was created.
    async fn created_at(&self) -> DateTime {
        DateTime(self.0.wait.since)
    }

    /// The id of the instance that waits for it.
    async fn instance_id(&self) -> ID {
        kernel::Address { key: self.0.wait.instance, ..self.0.address() }.into()
    }

    /// That instance's business key.
    async fn business_key(&self, context: &Context<'_>) -> Result<Option<String>> {
        self.0.business_key(caller(context)).await
    }

    /// The version that that instance runs on.
    async fn process(&self, context: &Context<'_>) -> Result<Process> {
        Process::of(context, self.0.wait.definition).await
    }

    /// The instance that waits for it. Null if the caller may not read it, as a worker's key may not.
    async fn instance(&self, context: &Context<'_>) -> Result<Option<Instance>> {
        Ok(self.0.readable_instance(caller(context)).await?.map(Instance))
    }
}

/// Which jobs to list.
#[derive(InputObject, Default)]
struct JobFilter {
    /// Only those with this topic.
    topic: Option<String>,
    /// Only those under the same root as this instance.
    instance_id: Option<ID>,
}

#[derive(Default)]
pub(super) struct JobQueries;

#[Object]
impl JobQueries {
    /// The open jobs of instances that are not suspended, oldest instance first. For those who operate the process.
    async fn jobs(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Which jobs to list.")] filter: Option<JobFilter>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Job>> {
        let JobFilter { topic, instance_id } = filter.unwrap_or_default();
        let (instance, request) = (instance_id.map(String::from), page_request(first, after)?);
        let page = jobs::list(caller(context), topic.as_deref(), instance.as_deref(), &request).await?;
        Ok(Connection::new(page, Work::cursor, Job))
    }
}
