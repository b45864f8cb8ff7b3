//! Incidents.

use async_graphql::{Context, Enum, ID, InputObject, Object};
use stepwell_engine::Result;
use stepwell_engine::service::incidents;
use stepwell_engine::service::waits::Work;
use stepwell_kernel::{self as kernel, Waiting};

use super::caller;
use super::instances::Instance;
use super::paging::{Connection, page_request};
use super::scalars::{DateTime, Json};

/// What kind of fault an incident is.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "kernel::Cause")]
enum IncidentCause {
    /// A script or expression failed, or gave a value of the wrong kind.
    Script,
    /// No flow out of an element could be taken.
    NoFlow,
    /// An error was thrown that nothing catches.
    UncaughtError,
    /// The called process does not exist, or its instance was cancelled.
    Call,
    /// A health check said no, or crashed. Only this can be waived.
    HealthCheck,
    /// An endless path, runaway recursion, a huge fan-out, or the model's own cap on transitions.
    Limit,
    /// Nothing is left that could wake the instance.
    Stuck,
    /// A job or an HTTP call has failed, and has no attempt left.
    Job,
}

struct Incident(Work);

impl Incident {
    fn details(&self) -> &kernel::Incident {
        let Waiting::Incident(details) = &self.0.wait.what else { unreachable!("an incident is made from its wait") };
        details
    }
}

/// A fault of a model or its data. It holds one path of an instance until an administrator deals with it.
#[Object]
impl Incident {
    /// The incident's id.
    async fn id(&self) -> ID {
        self.0.address().into()
    }

    /// What kind of fault it is.
    async fn cause(&self) -> IncidentCause {
        self.details().cause.into()
    }

    /// What went wrong.
    async fn message(&self) -> &str {
        &self.details().message
    }

    /// The id of the element at which it went wrong.
    async fn element_id(&self) -> &str {
        &self.0.wait.element
    }

    /// When it was raised.
    async fn created_at(&self) -> DateTime {
        DateTime(self.0.wait.since)
    }

    /// The instance that it holds up.
    async fn instance(&self, context: &Context<'_>) -> Result<Instance> {
        self.0.instance(caller(context)).await.map(Instance)
    }
}

/// Which incidents to list.
#[derive(InputObject, Default)]
struct IncidentFilter {
    /// Only those in requests of the process with this key.
    process: Option<String>,
    /// Only those under the same root as this instance.
    instance_id: Option<ID>,
}

/// An incident to retry.
#[derive(InputObject)]
struct RetryIncidentInput {
    /// The incident's id.
    id: ID,
    /// Variables to write first, as a script would that ran where the incident stands.
    variables: Option<Json>,
}

/// A failed health check to go past.
#[derive(InputObject)]
struct WaiveIncidentInput {
    /// The incident's id.
    id: ID,
    /// Why the instance may end all the same.
    reason: String,
}

#[derive(Default)]
pub(super) struct IncidentQueries;

#[Object]
impl IncidentQueries {
    /// The open incidents, oldest instance first. For those who operate the process.
    async fn incidents(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Which incidents to list.")] filter: Option<IncidentFilter>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Incident>> {
        let (IncidentFilter { process, instance_id }, request) =
            (filter.unwrap_or_default(), page_request(first, after)?);
        let instance = instance_id.map(String::from);
        let page = incidents::list(caller(context), process.as_deref(), instance.as_deref(), &request).await?;
        Ok(Connection::new(page, Work::cursor, Incident))
    }
}

#[derive(Default)]
pub(super) struct IncidentMutations;

#[Object]
impl IncidentMutations {
    /// Does again what failed. If it fails again, there is a fresh incident. For those who operate the process.
    async fn retry_incident(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The incident, and the data to mend.")] input: RetryIncidentInput,
    ) -> Result<Instance> {
        incidents::retry(caller(context), &input.id, Json::given(&input.variables)).await.map(Instance)
    }

    /// Goes on past a failed health check. For those who operate the process. Audited.
    async fn waive_incident(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The incident, and the reason.")] input: WaiveIncidentInput,
    ) -> Result<Instance> {
        incidents::waive(caller(context), &input.id, &input.reason).await.map(Instance)
    }
}
