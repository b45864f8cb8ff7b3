//! The named events that scripts emit, each stored with the step that emitted it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_kernel::{Key, RootId};
use stepwell_scripting::{Name, Value};

use super::Rows;
use super::codec::{decode, encode};
use super::commit::{Write, cells};
use super::prelude::*;
use super::schema::emitted_events;
use crate::{Page, PageRequest};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EmittedEvent {
    pub id: i64,
    #[serde(with = "jiff::fmt::serde::timestamp::microsecond::required")]
    pub at: Timestamp,
    pub root: RootId,
    pub instance: Key,
    pub element: Name,
    pub name: Name,
    pub payload: Value,
}

impl Rows {
    pub(crate) fn add_event(&mut self, event: &EmittedEvent) {
        self.push(Write::EmittedEvent, cells![event.id, encode(event)]);
    }
}

impl TenantDb {
    /// Newest first.
    pub(crate) async fn emitted_events(&self, request: &PageRequest<i64>) -> Result<Page<EmittedEvent>> {
        let rows = (emitted_events::table.filter(emitted_events::tenant.eq(self.tenant)))
            .filter(emitted_events::id.lt(request.after.unwrap_or(i64::MAX)))
            .order(emitted_events::id.desc())
            .select(emitted_events::data);
        let rows = query!(self, |connection| rows.limit(request.limit()).load::<Vec<u8>>(connection))?;
        Ok(request.page(rows.iter().map(|data| decode(data)).collect::<Result<_>>()?))
    }
}
