//! Feeds: events that a program fetches at its own pace, by a cursor that skips nothing.

use std::time::Duration;

use serde_json::Value as Json;
use tokio::time::{Instant, timeout_at};

use super::integrations::{self, InterestInput, administrator};
use super::policy::{Action, permit};
use crate::events::{Feed, Interest};
use crate::store::Topic;
use crate::workers::POLL_INTERVAL;
use crate::{Caller, Error, Page, PageRequest, Result, Tenant};

const MAX_WAIT_SECONDS: i32 = 25;

/// Oldest first.
pub fn list(caller: &Caller, request: &PageRequest<i64>) -> Result<Page<Feed>> {
    integrations::list(caller, request)
}

pub fn get(caller: &Caller, id: &str) -> Result<Option<Feed>> {
    Ok(integrations::find(&permit(caller, Action::ReadFeeds)?.tenant.integrations(), id).ok())
}

pub async fn create(caller: &Caller, interest: InterestInput, description: Option<String>) -> Result<Feed> {
    let account = administrator(caller)?;
    let (description, interest) = (integrations::description(description)?, interest.over(Interest::default())?);
    let feed = Feed { id: account.tenant.engine().next_id(), description, interest };
    integrations::create(account, feed, |_, _| Ok(())).await
}

pub async fn delete(caller: &Caller, id: &str) -> Result<i64> {
    integrations::delete::<Feed>(caller, id).await
}

pub struct FeedPage {
    pub events: Page<Json>,
    /// Where to go on, also from an empty page.
    pub cursor: String,
}

/// The events after a cursor, or from the oldest that is kept. If there is none, it waits for one as long as is asked.
pub async fn read(
    caller: &Caller,
    feed: &Feed,
    (first, after): (Option<i32>, Option<&str>),
    wait_seconds: i32,
) -> Result<FeedPage> {
    let account = permit(caller, Action::ReadFeeds)?;
    if !(0..=MAX_WAIT_SECONDS).contains(&wait_seconds) {
        return Err(Error::invalid("waitSeconds", format!("expected 0 to {MAX_WAIT_SECONDS}")));
    }
    let request = PageRequest::new(first, after.map(|cursor| position(feed, cursor)).transpose()?)?;
    let deadline = Instant::now() + Duration::from_secs(wait_seconds.unsigned_abs().into());
    let watch = account.tenant.watch([Topic::Feed(feed.id)]);
    loop {
        let page = page(&account.tenant, feed.id, &request).await?;
        if !page.events.items.is_empty() || page.events.has_more || Instant::now() >= deadline {
            return Ok(page);
        }
        let _ = timeout_at(deadline.min(Instant::now() + POLL_INTERVAL), watch.changed()).await;
        if account.must_ask_anew().await? {
            return Ok(page);
        }
    }
}

async fn page(tenant: &Tenant, feed: i64, request: &PageRequest<i64>) -> Result<FeedPage> {
    let db = tenant.read().await?;
    let has_unplaced =
        db.has_unplaced_events(feed).await? && tenant.write(async move |db| db.place_events(feed).await).await?;
    let last = db.last_position(feed).await?;
    let rows = db.feed_events(feed, request.after.unwrap_or_default(), request.limit()).await?;
    if let Some(after) = request.after {
        if after > last {
            return Err(invalid_cursor());
        }
        let has_gap = rows.iter().zip(after + 1..).any(|((position, _), expected)| *position != expected);
        if has_gap || (rows.is_empty() && after < last) {
            let advice = "Events after this cursor were older than 30 days, and are gone. Read without one to go on \
                          from the oldest that is kept.";
            return Err(Error::Conflict(advice.into()));
        }
    }
    let start = rows.first().map_or(last, |(position, _)| position - 1);
    let Page { items, has_more } = request.page(rows);
    let cursor = format!("{feed:x}.{}", items.last().map_or(start, |(position, _)| *position));
    let items = items.iter().map(|(_, body)| serde_json::from_slice(body).map_err(Error::internal));
    Ok(FeedPage { events: Page { items: items.collect::<Result<_>>()?, has_more: has_more || has_unplaced }, cursor })
}

fn position(feed: &Feed, cursor: &str) -> Result<i64> {
    let position = cursor.trim().strip_prefix(&format!("{:x}.", feed.id)).and_then(|digits| digits.parse().ok());
    position.filter(|position: &i64| *position >= 0).ok_or_else(invalid_cursor)
}

fn invalid_cursor() -> Error {
    Error::invalid("after", "expected the `cursor` of an earlier page of this feed")
}
