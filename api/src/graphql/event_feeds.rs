//! Feeds, from which programs fetch events by cursor.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use stepwell_engine::service::feeds;
use stepwell_engine::service::integrations::InterestInput;
use stepwell_engine::{Result, events, made_at};

use super::caller;
use super::paging::{Connection, page_request};
use super::scalars::{DateTime, Json};

struct EventFeed(events::Feed);

/// Keeps events for 30 days, in an order that never changes.
#[Object]
impl EventFeed {
    /// The feed's id.
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// What it is for.
    async fn description(&self) -> Option<&str> {
        self.0.description.as_deref()
    }

    /// The types of event that it keeps.
    async fn events(&self) -> &[String] {
        &self.0.interest.events
    }

    /// The keys of the processes whose events it keeps. Empty for all.
    async fn processes(&self) -> &[String] {
        &self.0.interest.processes
    }

    /// The variables that its events carry.
    async fn variables(&self) -> &[String] {
        &self.0.interest.variables
    }

    /// When it was created, and so began.
    async fn created_at(&self) -> DateTime {
        DateTime(made_at(self.0.id))
    }

    /// The next events. Fails with `CONFLICT` rather than skip any that have expired.
    async fn read(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "An earlier page's `cursor`. Without it, the oldest events.")] after: Option<String>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "How long it may wait if there is no event yet: at most 25.", default)] wait_seconds: i32,
    ) -> Result<FeedPage> {
        let feeds::FeedPage { events, cursor } =
            feeds::read(caller(context), &self.0, (first, after.as_deref()), wait_seconds).await?;
        Ok(FeedPage { nodes: events.items.into_iter().map(Json).collect(), cursor, has_more: events.has_more })
    }
}

/// Some of a feed's events.
#[derive(SimpleObject)]
struct FeedPage {
    /// Each as a webhook would be sent it.
    nodes: Vec<Json>,
    /// Keep this once the events are dealt with, and give it as `after`. An empty page has one too.
    cursor: String,
    /// Whether more events are there already.
    has_more: bool,
}

/// The events to keep.
#[derive(InputObject)]
struct CreateEventFeedInput {
    /// Event types such as `instance.ended`, families such as `task.*`, or `*`.
    events: Vec<String>,
    /// The keys of the processes whose events to keep. All, unless given.
    processes: Option<Vec<String>>,
    /// The variables that events carry. None, unless given.
    variables: Option<Vec<String>>,
    /// What it is for.
    description: Option<String>,
}

#[derive(Default)]
pub(super) struct FeedQueries;

#[Object]
impl FeedQueries {
    /// The tenant's feeds, oldest first. Administrators only.
    async fn event_feeds(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<EventFeed>> {
        let page = feeds::list(caller(context), &page_request(first, after)?)?;
        Ok(Connection::new(page, |feed| feed.id, EventFeed))
    }

    /// One feed, or null if there is none with this id. For those who may view every process.
    async fn event_feed(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The feed's id.")] id: ID,
    ) -> Result<Option<EventFeed>> {
        Ok(feeds::get(caller(context), &id)?.map(EventFeed))
    }
}

#[derive(Default)]
pub(super) struct FeedMutations;

#[Object]
impl FeedMutations {
    /// Begins to keep the events that occur from now on. Administrators only.
    async fn create_event_feed(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Which events.")] input: CreateEventFeedInput,
    ) -> Result<EventFeed> {
        let CreateEventFeedInput { events, processes, variables, description } = input;
        let interest = InterestInput { events: Some(events), processes, variables };
        feeds::create(caller(context), interest, description).await.map(EventFeed)
    }

    /// Deletes a feed with its events, and gives its id. Administrators only.
    async fn delete_event_feed(&self, context: &Context<'_>, #[graphql(desc = "The feed's id.")] id: ID) -> Result<ID> {
        feeds::delete(caller(context), &id).await.map(ID::from)
    }
}
