//! Instances, and lists of them.

use async_graphql::{Context, Enum, ID, Object};
use stepwell_engine::service::{choices, explanation, history, instances, tasks, waits};
use stepwell_engine::{Error, Result, store};
use stepwell_kernel::{self as kernel, Address};

use super::caller;
use super::choices::InstanceAction;
use super::history::HistoryEntry;
use super::instance_filter::InstanceFilter;
use super::paging::{Connection, PageInfo, page_request};
use super::processes::Process;
use super::scalars::{DateTime, Json};
use super::tasks::{Task, TaskStatus, task_page};
use super::users::User;
use super::waits::Wait;

/// Where an instance is in its life.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "kernel::Status")]
pub(super) enum InstanceStatus {
    /// Under way.
    Running,
    /// Paused by an administrator, together with everything under the same root.
    Suspended,
    /// Every path has ended.
    Completed,
    /// A terminate end cut its other paths short.
    Terminated,
    /// Stopped by a person, or by an interruption of its caller.
    Cancelled,
}

struct Ending<'a>(&'a kernel::Ending);

/// How an instance ended.
#[Object]
impl Ending<'_> {
    /// `COMPLETED`, `TERMINATED` or `CANCELLED`.
    async fn status(&self) -> InstanceStatus {
        self.0.status.into()
    }

    /// When it ended.
    async fn at(&self) -> DateTime {
        DateTime(self.0.at)
    }

    /// The id of the last end event that it reached.
    async fn end(&self) -> Option<&str> {
        self.0.end.as_deref()
    }

    /// What that end event stands for.
    async fn outcome(&self) -> Option<&str> {
        self.0.outcome.as_deref()
    }

    /// Why it ended, in words.
    async fn reason(&self) -> &str {
        &self.0.reason
    }
}

pub struct Instance(pub instances::Instance);

/// One run of a process. Those who may view the process read it, and so do its initiator and all who are or were given
/// its tasks.
#[Object]
impl Instance {
    /// The instance's id.
    async fn id(&self) -> ID {
        self.0.address().into()
    }

    /// The version that it runs on.
    async fn process(&self, context: &Context<'_>) -> Result<Process> {
        Process::of(context, self.0.view().definition).await
    }

    /// What the business calls it, such as an order number. It need not be unique.
    async fn business_key(&self) -> Option<&str> {
        self.0.view().business_key.as_deref()
    }

    /// The request's number, such as `EXP-2030-0042`, if its process gives any. A called instance has its root's.
    async fn number(&self, context: &Context<'_>) -> Result<Option<&str>> {
        self.0.number(caller(context)).await
    }

    /// The request's title, from its process's template and its present variables. A called instance has its root's.
    async fn title(&self) -> Option<String> {
        self.0.title().map(|title| title.to_string())
    }

    /// Where it is in its life.
    async fn status(&self) -> InstanceStatus {
        self.0.view().status.into()
    }

    /// Who started it. Null if a timer or another process did.
    async fn initiator(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, self.0.view().initiator).await
    }

    /// When it started.
    async fn started_at(&self) -> DateTime {
        DateTime(self.0.view().started_at)
    }

    /// How it ended. Null until it has.
    async fn ending(&self) -> Option<Ending<'_>> {
        self.0.view().ending.as_ref().map(Ending)
    }

    /// Whether a fault of the server's own has set its root aside. It can then only be cancelled or resumed.
    async fn quarantined(&self) -> bool {
        self.0.is_quarantined()
    }

    /// The fault for which it is in quarantine. Null to all but those who may view the process.
    async fn fault(&self, context: &Context<'_>) -> Option<&str> {
        self.0.fault(caller(context)).map(|fault| fault.as_str())
    }

    /// The top scope's variables that the caller may read. Still there after the instance has ended.
    async fn variables(&self, context: &Context<'_>) -> Result<Json> {
        Ok(self.0.variables(caller(context)).await?.into())
    }

    /// The form-js form through which to show the caller `variables`: the start form, or else one of their own.
    async fn form(&self, context: &Context<'_>) -> Result<Option<Json>> {
        Ok(self.0.form(caller(context)).await?.map(|form| Json(form.schema().clone())))
    }

    /// What the caller may do with it now.
    async fn actions(&self, context: &Context<'_>) -> Result<Vec<InstanceAction>> {
        Ok(Box::pin(choices::of_instance(caller(context), &self.0)).await?.into_iter().map(Into::into).collect())
    }

    /// The ids of the elements that it has reached, and of the flows that it has taken.
    async fn visited(&self, context: &Context<'_>) -> Result<Vec<String>> {
        Ok(history::visited(caller(context), &self.0).await?.iter().map(ToString::to_string).collect())
    }

    /// The id of the outermost instance above this one, or its own if nothing called it.
    async fn root_id(&self) -> ID {
        Address { key: kernel::Key::ROOT, ..self.0.address() }.into()
    }

    /// The instance that called this one.
    async fn caller(&self, context: &Context<'_>) -> Result<Option<Instance>> {
        Ok(self.0.caller(caller(context)).await?.map(Instance))
    }

    /// The instances that this one has called, newest first.
    async fn called_instances(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<InstanceConnection> {
        let page = self.0.called(caller(context), &page_request(first, after)?).await?;
        let page = Connection::new(page, instances::Instance::cursor, Instance);
        Ok(InstanceConnection { page, listed: Listed::CalledBy(self.0.clone()) })
    }

    /// Everything that this instance, and the instances it has called, are waiting for. Tasks come first.
    async fn waits(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Wait>> {
        let page = waits::of(caller(context), &self.0, &page_request(first, after)?).await?;
        Ok(Connection::new(page, store::wait_cursor, |wait| Wait(self.0.clone(), wait)))
    }

    /// What it is waiting for and since when, or how it ended: in words, a line for each of its first 20 waits.
    async fn explanation(&self, context: &Context<'_>) -> Result<String> {
        explanation::of_instance(caller(context), &self.0).await
    }

    /// Its tasks, oldest first. A root's include those of the instances it called.
    async fn tasks(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only those with this status.")] status: Option<TaskStatus>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Task>> {
        let instance = Some(self.0.address().to_string());
        task_page(
            context,
            tasks::TaskFilter { instance, status: status.map(Into::into), ..Default::default() },
            first,
            after,
        )
        .await
    }

    /// What has happened, oldest first. A root's history includes that of the instances it called.
    async fn history(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<HistoryEntry>> {
        let page = history::of(caller(context), &self.0, &page_request(first, after)?).await?;
        Ok(Connection::new(page, |entry| entry.cursor, |entry| HistoryEntry(self.0.address().root, entry)))
    }
}

struct InstanceConnection {
    page: Connection<Instance>,
    listed: Listed,
}

enum Listed {
    Matching(Box<store::InstanceFilter>),
    CalledBy(instances::Instance),
}

/// One page of a list of instances.
#[Object]
impl InstanceConnection {
    /// The items on this page.
    async fn nodes(&self) -> &[Instance] {
        &self.page.nodes
    }

    /// Where this page ends.
    async fn page_info(&self) -> &PageInfo {
        &self.page.page_info
    }

    /// How many instances there are on all pages. They are counted only if this is asked for.
    async fn total_count(&self, context: &Context<'_>) -> Result<i32> {
        let count = match &self.listed {
            Listed::Matching(filter) => instances::count(caller(context), filter).await?,
            Listed::CalledBy(instance) => instance.count_called(caller(context)).await?,
        };
        count.try_into().map_err(Error::internal)
    }
}

#[derive(Default)]
pub(super) struct InstanceQueries;

#[Object]
impl InstanceQueries {
    /// One instance, or null if there is none with this id that the caller may see.
    async fn instance(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The instance's id.")] id: ID,
    ) -> Result<Option<Instance>> {
        Ok(instances::get(caller(context), &id).await?.map(Instance))
    }

    /// The instances that the caller may see, called ones included, newest first.
    async fn instances(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Which instances to list.")] filter: Option<InstanceFilter>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<InstanceConnection> {
        let filter: store::InstanceFilter = filter.unwrap_or_default().try_into()?;
        let page = instances::list(caller(context), &filter, &page_request(first, after)?).await?;
        Ok(InstanceConnection { page: Connection::found(page, Instance), listed: Listed::Matching(filter.into()) })
    }
}
