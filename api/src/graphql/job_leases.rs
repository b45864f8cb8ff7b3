//! What workers do: lease jobs, and answer them.

use std::time::Duration;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use jiff::SignedDuration;
use stepwell_engine::service::jobs::{self, Claim, LeaseJobs, Output, Setback, Wish};
use stepwell_engine::{Error, Result};

use super::caller;
use super::jobs::Job;
use super::scalars::Json;

/// A job, and the right to answer it.
#[derive(SimpleObject)]
struct LeasedJob {
    /// Give this with every answer. It is good until the job's `leasedUntil`.
    lease: String,
    /// The job.
    job: Job,
}

/// Which jobs a worker wants.
#[derive(InputObject)]
struct LeaseJobsInput {
    /// The topics that it works on.
    topics: Vec<String>,
    /// Its name, for the history.
    worker: String,
    /// The most jobs to lease, at most 1000.
    #[graphql(default = 1)]
    limit: i32,
    /// How long it has to answer.
    #[graphql(default = 60)]
    lease_seconds: i32,
    /// How long to wait if there is no job, at most 1800.
    #[graphql(default)]
    wait_seconds: i32,
}

/// More time for a job.
#[derive(InputObject)]
struct ExtendJobLeaseInput {
    /// The job's id.
    id: ID,
    /// The lease under which the job is held.
    lease: String,
    /// The lease then ends this long from now.
    lease_seconds: i32,
}

/// A job to give back.
#[derive(InputObject)]
struct ReleaseJobInput {
    /// The job's id.
    id: ID,
    /// The lease under which the job is held. Those who operate the process may leave it out.
    lease: Option<String>,
}

/// A job's result.
#[derive(InputObject)]
struct CompleteJobInput {
    /// The job's id.
    id: ID,
    /// The lease under which the job is held. Those who operate the process may leave it out.
    lease: Option<String>,
    /// Variables to write. `result` goes to the model's result variable, if it names one. An HTTP step takes
    /// `status`, `headers` and `body`, as if its server had answered.
    variables: Option<Json>,
}

/// An attempt that went wrong.
#[derive(InputObject)]
struct FailJobInput {
    /// The job's id.
    id: ID,
    /// The lease under which the job is held. Those who operate the process may leave it out.
    lease: Option<String>,
    /// What went wrong.
    message: String,
    /// More about it, such as a stack trace.
    details: Option<String>,
    /// When to offer the job again, in place of the model's back-off.
    retry_in_seconds: Option<i32>,
    /// How many attempts are left, in place of the model's count. 0 raises an incident now.
    retries: Option<i32>,
}

/// A business error that a job has met.
#[derive(InputObject)]
struct ThrowJobErrorInput {
    /// The job's id.
    id: ID,
    /// The lease under which the job is held. Those who operate the process may leave it out.
    lease: Option<String>,
    /// The error code that the model catches.
    code: String,
    /// What went wrong.
    message: Option<String>,
    /// Variables to write for the error's handler.
    variables: Option<Json>,
}

fn claim(lease: &Option<String>) -> Claim<'_> {
    lease.as_deref().map_or(Claim::Operator, Claim::Lease)
}

fn count(path: &str, number: i32) -> Result<u32> {
    number.try_into().map_err(|_| Error::invalid(path, "expected zero or more"))
}

fn seconds(count: i32) -> SignedDuration {
    SignedDuration::from_secs(count.into())
}

#[derive(Default)]
pub(super) struct JobMutations;

#[Object]
impl JobMutations {
    /// Leases jobs: the highest priority first, and then the oldest. It answers as soon as there is one, and may answer
    /// with none before its time is up. For workers' API keys, and those who operate a process.
    async fn lease_jobs(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Which jobs to lease.")] input: LeaseJobsInput,
    ) -> Result<Vec<LeasedJob>> {
        let duration = seconds(input.lease_seconds);
        let request = LeaseJobs {
            worker: input.worker,
            wishes: input.topics.into_iter().map(|topic| Wish { topic, duration, ..Wish::default() }).collect(),
            limit: count("limit", input.limit)? as usize,
            wait: Duration::from_secs(count("waitSeconds", input.wait_seconds)?.into()),
        };
        let leased = Box::pin(jobs::lease(caller(context), &request)).await?.into_iter().filter_map(|(_, work)| {
            let lease = jobs::lease_token(jobs::details(&work.wait).attempts.lease.as_ref()?);
            Some(LeasedJob { lease, job: Job(work) })
        });
        Ok(leased.collect())
    }

    /// Moves the end of a lease that has not run out.
    async fn extend_job_lease(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The job and the time.")] input: ExtendJobLeaseInput,
    ) -> Result<Job> {
        jobs::extend(caller(context), &input.id, Claim::Lease(&input.lease), seconds(input.lease_seconds))
            .await
            .map(Job)
    }

    /// Ends a lease, so that the job is offered again at once. No attempt is counted.
    async fn release_job(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The job.")] input: ReleaseJobInput,
    ) -> Result<Job> {
        jobs::release(caller(context), &input.id, claim(&input.lease)).await.map(Job)
    }

    /// Completes a job, and runs its instance until it waits again. A lease that has run out is a CONFLICT.
    async fn complete_job(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The result.")] input: CompleteJobInput,
    ) -> Result<Job> {
        let output = Output::from_json(Json::given(&input.variables))?;
        jobs::complete(caller(context), &input.id, claim(&input.lease), output).await.map(Job)
    }

    /// Reports a failed attempt. The job is offered again after a pause, or if no attempt is left becomes an incident.
    async fn fail_job(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The failure.")] input: FailJobInput,
    ) -> Result<Job> {
        let setback = Setback {
            message: &input.message,
            details: input.details.as_deref(),
            retry_in: input.retry_in_seconds.map(seconds),
            retries: input.retries.map(|retries| count("retries", retries)).transpose()?,
        };
        jobs::fail(caller(context), &input.id, claim(&input.lease), setback, Output::default()).await.map(Job)
    }

    /// Ends a job with a BPMN error. One that nothing catches becomes an incident.
    async fn throw_job_error(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The error.")] input: ThrowJobErrorInput,
    ) -> Result<Job> {
        let (error, output) =
            ((&*input.code, input.message.as_deref()), Output::from_json(Json::given(&input.variables))?);
        jobs::throw_error(caller(context), &input.id, claim(&input.lease), error, output).await.map(Job)
    }
}
