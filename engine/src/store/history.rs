//! History: one row for each command, with all that it caused.

use jiff::Timestamp;
use stepwell_kernel::{Event, RootId, UserId};
use stepwell_scripting::Value;

use super::codec::{decode, encode};
use super::commit::{Write, cells};
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::history;
use super::{Datum, LooseRow, Root, Rows};
use crate::ApiKeyId;
use crate::clock::instant;

/// What one command caused.
pub(crate) struct Chapter {
    pub revision: i64,
    pub at: Timestamp,
    pub actor: Option<UserId>,
    pub api_key: Option<ApiKeyId>,
    pub events: Vec<Event>,
}

#[derive(Clone, Queryable)]
struct ChapterRow {
    revision: i64,
    at: i64,
    actor: Option<i64>,
    events: Vec<u8>,
    event_values: Option<Vec<u8>>,
    api_key: Option<i64>,
}

impl ChapterRow {
    fn decode(self) -> Result<Chapter> {
        let events = joined(&self.events, self.event_values.as_deref())?;
        let (actor, api_key) = (self.actor.map(UserId), self.api_key.map(ApiKeyId));
        Ok(Chapter { revision: self.revision, at: instant(self.at), actor, api_key, events })
    }
}

fn joined(events: &[u8], values: Option<&[u8]>) -> Result<Vec<Event>> {
    let mut events: Vec<Event> = decode(events)?;
    let values: Option<Vec<(usize, Value)>> = values.map(decode).transpose()?;
    for (position, value) in values.into_iter().flatten() {
        if let Some(event) = events.get_mut(position) {
            event.value = Some(value);
        }
    }
    Ok(events)
}

fn values_of(events: &[Event]) -> Option<Vec<u8>> {
    let values = events.iter().enumerate().filter_map(|(position, event)| Some((position, event.value.as_ref()?)));
    Some(values.collect::<Vec<_>>()).filter(|values| !values.is_empty()).as_ref().map(encode)
}

impl LooseRow {
    /// For a row of history.
    pub(crate) fn edit_events(&mut self, edit: impl Fn(&Event) -> Event) -> Result<()> {
        let events = joined(self.bytes("events").unwrap_or_default(), self.bytes("event_values"))?;
        let events: Vec<Event> = events.iter().map(edit).collect();
        self.set_record("events", &events);
        self.set("event_values", Datum::Bytes(values_of(&events)));
        Ok(())
    }
}

impl Rows {
    pub(crate) fn add_history(&mut self, root: &Root, at: Timestamp, actor: Option<UserId>, events: &[Event]) {
        if events.is_empty() {
            return;
        }
        let (actor, values) = (actor.map(|actor| actor.0), values_of(events));
        let api_key = self.api_key.map(|key| key.0);
        self.push(Write::History, cells![root.id.0, root.revision, at, actor, encode(&events), values, api_key]);
    }
}

impl TenantDb {
    /// From this revision on. One can hold thousands of events, so each is decoded only when it is reached.
    pub(crate) async fn chapters(
        &self,
        root: RootId,
        revision: i64,
        limit: usize,
    ) -> Result<impl ExactSizeIterator<Item = Result<Chapter>> + use<>> {
        let rows = look_up!(self, [parts![root.0, revision]] => ChapterRow,
            SELECT (history::revision, history::at, history::actor, history::events, history::event_values, history::api_key),
            FROM history WHERE "root = $1 AND revision >= $2" ORDER BY "revision" LIMIT limit as i64)?;
        Ok(rows.into_iter().map(ChapterRow::decode))
    }
}
