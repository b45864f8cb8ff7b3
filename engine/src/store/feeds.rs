//! The events of feeds. Positions are given after the commit and under a lock, so they have no gaps and never go back.

use futures_util::future::try_join_all;

use super::commit::{Write, cells};
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{feed_events, integrations};
use super::{Rows, Topic, cached};

const NO_POSITION: i64 = 0;
const EVENTS_PER_PLACING: usize = 1000;

impl Rows {
    pub(crate) fn add_to_feed(&mut self, feed: i64, event: i64, body: Vec<u8>) {
        self.push(Write::FeedEvent, cells![feed, event, NO_POSITION, body]);
        self.announce(Topic::Feed(feed));
    }
}

impl TenantDb {
    pub(crate) async fn has_unplaced_events(&self, feed: i64) -> Result<bool> {
        Ok(!self.unplaced_events(feed, 1).await?.is_empty())
    }

    async fn unplaced_events(&self, feed: i64, limit: usize) -> Result<Vec<i64>> {
        look_up!(self, [parts![feed, NO_POSITION]] => i64, SELECT feed_events::id,
            FROM feed_events WHERE "integration = $1 AND position BETWEEN $2 AND $2" ORDER BY "position, id" LIMIT limit as i64)
    }

    /// Gives positions to some events, and says whether more may wait for one. Call it in a transaction.
    pub(crate) async fn place_events(&self, feed: i64) -> Result<bool> {
        // Takes the lock.
        self.advance_feed(feed, 0).await?;
        let (last, events) = (self.last_position(feed).await?, self.unplaced_events(feed, EVENTS_PER_PLACING).await?);
        let place = |(event, position): (i64, i64)| async move {
            let row = feed_events::table.find((self.tenant, feed, event));
            query!(self, |connection| cached(update(row).set(feed_events::position.eq(position))).execute(connection))
        };
        try_join_all(events.iter().copied().zip(last + 1..).map(place)).await?;
        self.advance_feed(feed, events.len() as i64).await?;
        Ok(events.len() == EVENTS_PER_PLACING)
    }

    async fn advance_feed(&self, feed: i64, events: i64) -> Result<()> {
        let advanced = integrations::last_position.eq(integrations::last_position + events);
        let advancing = update(integrations::table.find((self.tenant, feed))).set(advanced);
        query!(self, |connection| cached(advancing).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn last_position(&self, feed: i64) -> Result<i64> {
        let mut rows = look_up!(self, [parts![feed]] => i64, SELECT integrations::last_position,
            FROM integrations WHERE "id = $1")?;
        Ok(rows.pop().unwrap_or_default())
    }

    /// Positions and bodies, in order.
    pub(crate) async fn feed_events(&self, feed: i64, after: i64, limit: i64) -> Result<Vec<(i64, Vec<u8>)>> {
        look_up!(self, [parts![feed, after.max(NO_POSITION)]] => (i64, Vec<u8>),
            SELECT (feed_events::position, feed_events::body),
            FROM feed_events WHERE "integration = $1 AND position > $2" ORDER BY "position" LIMIT limit)
    }
}
