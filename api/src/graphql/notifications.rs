//! Notices to the caller.

use async_graphql::{ComplexObject, Context, ID, InputObject, Object, SimpleObject};
use stepwell_engine::service::{instances, notifications};
use stepwell_engine::{Result, store};

use super::caller;
use super::instances::Instance;
use super::paging::{Connection, page_request};
use super::scalars::{DateTime, Json};

/// Something that the caller, or the holders of one of their roles, should know. It is kept for 90 days.
#[derive(SimpleObject)]
#[graphql(complex)]
struct Notification {
    /// The notification's id.
    id: ID,
    /// When it was made.
    at: DateTime,
    /// What happened, such as `problems.found`.
    kind: String,
    /// The instance that it is about.
    instance_id: Option<ID>,
    /// The task that it is about.
    task_id: Option<ID>,
    /// Particulars, which depend on the kind.
    parameters: Json,
    /// Whether the caller has marked it as read.
    read: bool,
}

#[ComplexObject]
impl Notification {
    /// The instance that it is about, if the caller may still see it.
    async fn instance(&self, context: &Context<'_>) -> Result<Option<Instance>> {
        let Some(id) = &self.instance_id else { return Ok(None) };
        Ok(instances::get(caller(context), id).await?.map(Instance))
    }
}

impl From<store::Notification> for Notification {
    fn from(store::Notification { notice, is_read }: store::Notification) -> Self {
        Self {
            id: notice.id.into(),
            at: DateTime(notice.at),
            kind: notice.kind,
            instance_id: notice.instance.map(Into::into),
            task_id: notice.task.map(Into::into),
            parameters: Json(notice.parameters),
            read: is_read,
        }
    }
}

/// Notifications that the caller has read.
#[derive(InputObject)]
struct MarkNotificationsReadInput {
    /// Their ids: at most 1000.
    ids: Vec<ID>,
}

#[derive(Default)]
pub(super) struct NotificationQueries;

#[Object]
impl NotificationQueries {
    /// The caller's notifications, newest first.
    async fn notifications(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Leave out those that the caller has read.")] only_unread: Option<bool>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Notification>> {
        let request = page_request(first, after)?;
        let page = notifications::list(caller(context), only_unread.unwrap_or_default(), &request).await?;
        Ok(Connection::new(page, |notification| notification.notice.id, Notification::from))
    }
}

#[derive(Default)]
pub(super) struct NotificationMutations;

#[Object]
impl NotificationMutations {
    /// Marks notifications as read, for the caller alone.
    async fn mark_notifications_read(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The notifications.")] input: MarkNotificationsReadInput,
    ) -> Result<Vec<Notification>> {
        let ids: Vec<&str> = input.ids.iter().map(|id| id.as_str()).collect();
        Ok(notifications::mark_read(caller(context), &ids).await?.into_iter().map(Into::into).collect())
    }
}
