//! Subscriptions. Each resolver takes one look, and yields at most one event: the socket runs the operation again for
//! every change, so that each event is authorized as a query would be at that moment.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, Subscription};
use futures_util::{Stream, stream};
use stepwell_engine::Result;
use stepwell_engine::service::live::{self, Follower};
use stepwell_engine::service::tasks::TaskFilter;
use tokio::sync::Mutex;

use super::instances::Instance;
use super::paging::Connection;
use super::scalars::DateTime;
use super::tasks::{Task, task_page};
use super::{caller, visit};

/// What a subscription's resolver keeps from one run to the next.
pub(crate) type Following = Arc<Mutex<Follower>>;

struct InboxChange;

/// The caller's inbox or notifications may have changed.
#[Object]
impl InboxChange {
    /// When this was told.
    async fn at(&self, context: &Context<'_>) -> DateTime {
        DateTime(visit(context).engine.now())
    }

    /// The tasks that the caller can act on now, oldest first.
    async fn tasks(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
    ) -> Result<Connection<Task>> {
        task_page(context, TaskFilter { inbox: true, ..TaskFilter::default() }, first, None).await
    }
}

pub(super) struct Subscription;

/// Everything that can be followed, over a WebSocket with the `graphql-ws` protocol. Each fires once at its start, and
/// then after changes, of which several may be told as one.
#[Subscription]
impl Subscription {
    /// A task has come into the caller's inbox or left it, or they have a new notification.
    async fn inbox_changed(&self, context: &Context<'_>) -> Result<impl Stream<Item = InboxChange>> {
        let mut follower = context.data_unchecked::<Following>().lock().await;
        Ok(stream::iter(live::inbox(caller(context), &mut follower).await?.then_some(InboxChange)))
    }

    /// An instance, whenever it or anything under the same root has changed. It ends with `NOT_FOUND` once the caller
    /// may not see the instance.
    async fn instance_changed(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The instance's id.")] id: ID,
    ) -> Result<impl Stream<Item = Instance>> {
        let mut follower = context.data_unchecked::<Following>().lock().await;
        Ok(stream::iter(live::instance(caller(context), &id, &mut follower).await?.map(Instance)))
    }
}
