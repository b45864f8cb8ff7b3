//! One event, from its data to a row for each of those who want it.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value as Json};
use stepwell_scripting::{Fields, Value};

use super::integrations::Recipient;
use super::{EventType, Interest};
use crate::Tenant;
use crate::store::{Delivery, Rows};

/// For one event's variables together, and for a script's payload. Past it, an event only names what it left out.
pub(super) const MAX_VALUE_BYTES_PER_EVENT: usize = 256 << 10;
const ID_PREFIX: &str = "evt_";

/// The same for every receiver, and at every attempt.
#[derive(Clone, Copy)]
pub struct EventId(pub i64);

impl fmt::Display for EventId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{ID_PREFIX}{:x}", self.0)
    }
}

impl FromStr for EventId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        i64::from_str_radix(text.trim().trim_start_matches(ID_PREFIX), 16).map(EventId)
    }
}

pub(crate) struct Event<'a> {
    tenant: &'a Tenant,
    pub id: EventId,
    pub kind: &'a str,
    at: Timestamp,
    /// An object.
    data: Json,
}

#[derive(Serialize)]
struct Body<'a> {
    id: String,
    r#type: &'a str,
    timestamp: Timestamp,
    tenant: &'a str,
    data: &'a Json,
}

impl<'a> Event<'a> {
    pub fn new(tenant: &'a Tenant, kind: &'a str, at: Timestamp, data: Json) -> Self {
        Event { tenant, id: EventId(tenant.engine().next_id()), kind, at, data }
    }

    pub fn body(&self) -> Vec<u8> {
        self.body_with(&self.data)
    }

    fn body_with(&self, data: &Json) -> Vec<u8> {
        let tenant = &self.tenant.row().slug;
        let body = Body { id: self.id.to_string(), r#type: self.kind, timestamp: self.at, tenant, data };
        serde_json::to_vec(&body).expect("an event's keys are all text")
    }

    /// `variables` holds at least those that the recipient names, if the event is about an instance.
    pub(super) fn store(&self, rows: &mut Rows, recipient: Recipient, interest: &Interest, variables: Option<&Fields>) {
        let body = match variables {
            Some(variables) => self.body_with(&with_variables(self.data.clone(), &interest.variables, variables)),
            None => self.body(),
        };
        match recipient {
            Recipient::Webhook(id) => rows.add_delivery(Delivery::new(id, self.id.0, self.kind, self.at), body),
            Recipient::Feed(id) => rows.add_to_feed(id, self.id.0, body),
        }
    }
}

fn with_variables(mut data: Json, names: &[String], variables: &Fields) -> Json {
    let (mut shown, mut omitted, mut room) = (Map::new(), Vec::new(), MAX_VALUE_BYTES_PER_EVENT);
    for (name, value) in names.iter().filter_map(|name| Some((name, variables.get(name.as_str())?))) {
        match within(value, &mut room) {
            Some(json) => _ = shown.insert(name.clone(), json),
            None => omitted.push(name.as_str()),
        }
    }
    data["variables"] = shown.into();
    if !omitted.is_empty() {
        data["omittedVariables"] = omitted.into();
    }
    data
}

/// The value, if there is room for it, which it then takes.
pub(super) fn within(value: &Value, room: &mut usize) -> Option<Json> {
    let json = (!value.exceeds_bytes(*room)).then(|| value.to_json())?;
    *room = room.checked_sub(json.to_string().len())?;
    Some(json)
}

impl Tenant {
    /// Adds an event that no step makes to the rows of the commit that causes it. `data` is an object.
    pub(crate) fn raise(&self, rows: &mut Rows, kind: EventType, process: Option<&str>, data: Json) {
        let event = Event::new(self, kind.name(), self.engine().now(), data);
        for (recipient, interest) in self.integrations().subscribers() {
            if interest.wants(event.kind, process) {
                event.store(rows, recipient, interest, None);
            }
        }
    }
}
