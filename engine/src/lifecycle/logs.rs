//! The tables that hold copies of instances' data under keys of their own. No index leads from a root to their rows,
//! which would cost every command, so they are read through.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use stepwell_kernel::Address;

use crate::mail::Letter;
use crate::runtime::{first_id_at, made_at};
use crate::store::Part::{Bytes, Number, Text};
use crate::store::{Arrival, Datum, EmittedEvent, Layout, LooseRow, Message, Walk};

/// A row about a root may have drawn its id a little before the root did, and by another node's clock.
const MAX_HEAD_START: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Log {
    Deliveries,
    FeedEvents,
    Arrivals,
    EmittedEvents,
    Mails,
    Notifications,
    Drafts,
    BatchResults,
    Messages,
    Audit,
    Batches,
    BatchProgress,
    ReportViews,
    ApiKeys,
    TableRows,
}

/// Where a pass through the logs stands.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Bookmark {
    /// A position in the list of those that it goes through.
    pub log: usize,
    pub after: Vec<Datum>,
}

impl Bookmark {
    pub fn at(log: usize, walk: Walk) -> Self {
        if walk.is_over { Bookmark { log: log + 1, after: Vec::new() } } else { Bookmark { log, after: walk.after } }
    }
}

macro_rules! layout {
    ($table:literal, $key:expr, $others:expr) => {
        const { &Layout { table: $table, key: &$key, others: &$others } }
    };
}

impl Log {
    pub fn walk(self) -> Walk {
        let layout: &'static Layout = match self {
            Log::Deliveries => layout!(
                "deliveries",
                [Number("integration"), Number("id")],
                [Number("due_at"), Bytes("attempts"), Bytes("body")]
            ),
            Log::FeedEvents => layout!("feed_events", [Number("integration"), Number("id")], [Bytes("body")]),
            Log::Arrivals => layout!("arrivals", [Number("integration"), Number("id")], [Bytes("data")]),
            Log::EmittedEvents => layout!("emitted_events", [Number("id")], [Bytes("data")]),
            Log::Mails => {
                layout!("mails", [Number("id"), Number("serial")], [Number("due_at"), Text("error"), Bytes("letter")])
            }
            Log::Notifications => layout!("notifications", [Text("audience"), Number("id")], [Text("instance")]),
            Log::Drafts => {
                layout!("drafts", [Number("author"), Text("process"), Number("root"), Number("serial")], [Text("data")])
            }
            Log::BatchResults => {
                layout!("batch_results", [Number("batch"), Number("result_group"), Number("root")], [Bytes("message")])
            }
            Log::Messages => {
                layout!("messages", [Number("id")], [Text("route"), Text("idempotency_key"), Bytes("data")])
            }
            Log::Audit => layout!("audit", [Number("id")], [Number("actor"), Text("subject"), Text("detail")]),
            Log::Batches => layout!("batches", [Number("id")], [Number("started_by"), Text("plan")]),
            Log::BatchProgress => layout!("batch_progress", [Number("batch")], [Bytes("results")]),
            Log::ReportViews => layout!("report_views", [Number("id")], [Text("name"), Text("report")]),
            Log::ApiKeys => layout!("api_keys", [Number("id")], [Text("name")]),
            Log::TableRows => layout!("table_rows", [Number("table_id"), Text("row_key")], [Bytes("data")]),
        };
        layout.walk()
    }

    /// At least the rows about the roots from `first` to `last` that were made before the id `until`.
    pub fn walk_about(self, (first, last): (i64, i64), until: i64) -> Walk {
        use Log::*;
        match self {
            Deliveries | FeedEvents | Arrivals | EmittedEvents | Mails | Notifications | Audit => {
                self.walk().between("id", first_id_at(made_at(first) - MAX_HEAD_START), until)
            }
            Drafts | BatchResults => self.walk().between("root", first, last),
            Messages | Batches | BatchProgress | ReportViews | ApiKeys | TableRows => self.walk(),
        }
    }

    /// The root that a row is about, if any.
    pub fn root(self, row: &LooseRow) -> Option<i64> {
        let root_of = |id: &str| id.parse::<Address>().ok().map(|address| address.root.0);
        match self {
            Log::Deliveries | Log::FeedEvents => root_of(body(row)?["data"]["instance"]["rootId"].as_str()?),
            Log::Arrivals => Some(row.record::<Arrival>("data").ok()??.instance?.0.0),
            Log::EmittedEvents => Some(row.record::<EmittedEvent>("data").ok()??.root.0),
            Log::Mails => root_of(&row.record::<Letter>("letter").ok()??.instance?),
            Log::Notifications => root_of(row.text("instance")?),
            Log::Drafts | Log::BatchResults => row.number("root").filter(|root| *root > 0),
            Log::Messages => {
                let message = row.record::<Message>("data").ok()??;
                Some(message.taker.or(message.instance)?.0.0)
            }
            Log::Audit => root_of(row.text("subject")?),
            Log::Batches | Log::BatchProgress | Log::ReportViews | Log::ApiKeys | Log::TableRows => None,
        }
    }
}

fn body(event: &LooseRow) -> Option<Json> {
    serde_json::from_slice(event.bytes("body")?).ok()
}

/// Changes the `data` of a delivery or of a feed's event.
pub(super) fn edit_event(event: &mut LooseRow, edit: impl FnOnce(&mut Json)) {
    let Some(old) = body(event) else { return };
    let mut new = old.clone();
    if let Some(data) = new.get_mut("data") {
        edit(data);
    }
    if new != old {
        event.set("body", Datum::Bytes(Some(new.to_string().into_bytes())));
    }
}

/// What is left says only what happened, to which instance, and by whom.
pub(super) fn strip_event(data: &mut Json) {
    for (place, blank) in
        [("/variables", serde_json::json!({})), ("/payload", Json::Null), ("/instance/businessKey", Json::Null)]
    {
        if let Some(value) = data.pointer_mut(place) {
            *value = blank;
        }
    }
}
