//! Erases from the logs, the queues, and whatever else holds free text outside a root.
//!
//! A row about a root that has lost business data loses all of its own. Any other only has names and secrets replaced.

use serde_json::Value as Json;
use stepwell_kernel::erasure::{ERASED, Eraser, Identity};
use stepwell_kernel::{Address, UserId};
use stepwell_scripting::Value;

use super::{Slice, Subject};
use crate::Result;
use crate::batches::Groups;
use crate::lifecycle::logs::{Bookmark, Log, edit_event, strip_event};
use crate::mail::{Body, Letter};
use crate::store::{Arrival, Datum, DeliveryAttempt, EmittedEvent, LooseRow, Message};

const LOGS: [Log; 14] = [
    Log::Deliveries,
    Log::FeedEvents,
    Log::Arrivals,
    Log::EmittedEvents,
    Log::Mails,
    Log::Drafts,
    Log::BatchResults,
    Log::Messages,
    Log::Audit,
    Log::Batches,
    Log::BatchProgress,
    Log::ReportViews,
    Log::ApiKeys,
    Log::TableRows,
];
/// Outside its root, a shorter secret, such as a date or a town, could as well be someone else's.
const MIN_TELLING_SECRET_CHARS: usize = 12;
/// The places in an event's data that can name a person.
const EVENT_PLACES: [&str; 8] = [
    "/variables",
    "/payload",
    "/instance/businessKey",
    "/instance/initiator/username",
    "/actor/username",
    "/onBehalfOf/username",
    "/task/assignee/username",
    "/task/candidateUsers",
];

struct Erasers {
    person: Option<UserId>,
    /// The person's names, wherever they stand as words.
    names: Eraser,
    /// The names, where they cannot be anything else.
    careful: Eraser,
    /// Each of the two together with the secrets, for what belongs to no root.
    names_and_secrets: Eraser,
    careful_and_secrets: Eraser,
}

impl Slice {
    /// Gives where to go on, if there is more.
    pub(super) async fn erase_logs(&self, mut bookmark: Bookmark) -> Result<Option<Bookmark>> {
        let (db, erasers) = (self.tenant.read().await?, self.erasers().await?);
        while let Some(&log) = LOGS.get(bookmark.log) {
            let walk = match self.erasure.subject {
                Subject::Person(_) => log.walk(),
                Subject::Root(_) => log.walk_about(self.erasure.roots(), i64::MAX),
            };
            let mut walk = walk.resumed(bookmark.after);
            let mut page = db.next_rows(&walk).await?;
            let roots: Vec<Option<i64>> = page.iter().map(|row| log.root(row)).collect();
            let named: Vec<i64> = roots.iter().flatten().copied().collect();
            let emptied = db.erased_roots(self.erasure.id, &named).await?;
            let is_sent = matches!(log, Log::Deliveries | Log::Mails);
            let existing = if is_sent { db.existing_roots(&named).await? } else { named };
            for (row, root) in page.iter_mut().zip(roots) {
                // It was still to be sent when its root expired, and nothing says any more whose its values are.
                let is_left_over =
                    |root| !existing.contains(&root) && row.texts().any(|it| erasers.names.may_change(&it));
                let is_emptied = root.is_some_and(|root| emptied.contains(&root) || is_left_over(root));
                // What cannot be read has been logged, and cannot be shown to be harmless.
                if erasers.edit(log, row, is_emptied).is_err() {
                    row.discard();
                }
            }
            if log == Log::TableRows && erasers.person.is_some() {
                self.erase_named_rows(&erasers.careful, &page).await?;
            }
            self.tenant.put_back(&mut walk, page).await?;
            bookmark = Bookmark::at(bookmark.log, walk);
            if self.is_out_of_time() {
                return Ok(Some(bookmark));
            }
        }
        Ok(None)
    }

    async fn erasers(&self) -> Result<Erasers> {
        let secrets = self.tenant.read().await?.erased_secrets(self.erasure.id).await?;
        let identity = self.erasure.identity.as_ref();
        let with_secrets = |mut eraser: Eraser| {
            let telling = secrets.iter().filter(|secret| secret.chars().count() >= MIN_TELLING_SECRET_CHARS);
            telling.for_each(|secret| eraser.add_secret(secret));
            eraser
        };
        let names = identity.map(Identity::eraser).unwrap_or_default();
        let careful = identity.map(Identity::careful_eraser).unwrap_or_default();
        Ok(Erasers {
            person: identity.map(|identity| identity.id),
            names_and_secrets: with_secrets(names.clone()),
            careful_and_secrets: with_secrets(careful.clone()),
            names,
            careful,
        })
    }
}

impl Erasers {
    fn edit(&self, log: Log, row: &mut LooseRow, is_emptied: bool) -> Result<()> {
        let quoting = &self.names_and_secrets;
        match log {
            Log::Deliveries => {
                edit_event(row, |data| self.event(data, is_emptied));
                row.edit_record("attempts", |attempts: &mut Vec<DeliveryAttempt>| {
                    attempts.iter_mut().for_each(|attempt| self.excerpt(&mut attempt.response, is_emptied));
                })?;
                void_lease(row);
            }
            Log::FeedEvents => edit_event(row, |data| self.event(data, is_emptied)),
            Log::Arrivals => self.arrival(row, is_emptied)?,
            Log::EmittedEvents => row.edit_record("data", |event: &mut EmittedEvent| {
                event.payload = if is_emptied { Value::Null } else { self.names.value(&event.payload) };
            })?,
            Log::Mails | Log::Drafts if is_emptied => row.discard(),
            Log::Mails => self.mail(row)?,
            Log::Drafts => edit_json(row, "data", |data| *data = self.careful.json(data)),
            Log::BatchResults => row.edit_record("message", |message: &mut String| {
                *message = if is_emptied { ERASED.into() } else { quoting.text(message) };
            })?,
            Log::Messages => self.message(row, is_emptied)?,
            Log::Audit => {
                // An id is no name, even if a username is the same number.
                let is_id = |subject: &str| subject.parse::<Address>().is_ok();
                row.edit_text("subject", |it| Some(if is_id(it) { it.into() } else { self.careful.text(it) }));
                self.particulars(row, "detail", is_emptied || self.is_person(row.number("actor")));
            }
            Log::Batches => self.particulars(row, "plan", self.is_person(row.number("started_by"))),
            Log::BatchProgress => {
                row.edit_record("results", |groups: &mut Groups| groups.reword(|message| quoting.text(message)))?;
            }
            Log::ReportViews => {
                row.edit_text("name", |name| Some(self.careful_and_secrets.text(name)));
                edit_json(row, "report", |report| *report = self.careful_and_secrets.json(report));
            }
            Log::ApiKeys => row.edit_text("name", |name| Some(self.careful.text(name))),
            // A deleted row has kept its key.
            Log::TableRows if row.bytes("data").is_none() => {
                if row.text("row_key").is_some_and(|key| self.is_quoted_in(key)) {
                    row.discard();
                }
            }
            Log::TableRows | Log::Notifications => {}
        }
        Ok(())
    }

    fn is_person(&self, user: Option<i64>) -> bool {
        user.is_some() && user.map(UserId) == self.person
    }

    fn is_quoted_in(&self, text: &str) -> bool {
        self.names_and_secrets.text(text) != text
    }

    /// Text from outside goes whole, since it may say more of the person than their name.
    fn excerpt(&self, text: &mut Option<String>, is_emptied: bool) {
        text.take_if(|text| is_emptied || self.is_quoted_in(text));
    }

    fn event(&self, data: &mut Json, is_emptied: bool) {
        if is_emptied {
            strip_event(data);
        }
        for place in EVENT_PLACES {
            if let Some(value) = data.pointer_mut(place) {
                *value = self.names.json(value);
            }
        }
    }

    fn arrival(&self, row: &mut LooseRow, is_emptied: bool) -> Result<()> {
        let mut is_named = false;
        row.edit_record("data", |arrival: &mut Arrival| {
            self.excerpt(&mut arrival.excerpt, is_emptied);
            self.excerpt(&mut arrival.reason, is_emptied);
            is_named = arrival.delivery_id.as_deref().is_some_and(|id| self.is_quoted_in(id));
        })?;
        if is_named {
            row.discard();
        }
        Ok(())
    }

    fn mail(&self, row: &mut LooseRow) -> Result<()> {
        let (names, mut is_theirs) = (&self.names, false);
        let is_other = |address: &str| names.text(address) == address;
        row.edit_record("letter", |letter: &mut Letter| {
            is_theirs = match letter.user {
                Some(user) => Some(user) == self.person,
                None => !is_other(&letter.recipient),
            };
            letter.to.retain(|address| *address == letter.recipient || is_other(address));
            letter.cc.retain(|address| is_other(address));
            letter.reply_to.take_if(|address| !is_other(address));
            letter.subject = names.text(&letter.subject);
            if let Body::Open(content) = &mut letter.body {
                content.text.iter_mut().chain(&mut content.html).for_each(|text| *text = names.text(text));
            }
        })?;
        row.edit_text("error", |error| Some(names.text(error)));
        if is_theirs {
            row.discard();
        }
        void_lease(row);
        Ok(())
    }

    /// One that still waits keeps its route, which gets the same pseudonym as the wait that it is for.
    fn message(&self, row: &mut LooseRow, is_emptied: bool) -> Result<()> {
        let Some(mut message) = row.record::<Message>("data")? else { return Ok(()) };
        let eraser = &self.careful_and_secrets;
        let (old, is_consumed) = (message.variables.clone(), message.taker.is_some());
        message.variables.values_mut().for_each(|value| *value = eraser.value(value));
        if is_emptied || is_consumed && (message.variables != old || self.is_person(message.sender.map(|it| it.0))) {
            message.variables.clear();
        }
        for key in [&mut message.correlation_key, &mut message.business_key] {
            *key = key.as_deref().filter(|_| !(is_emptied && is_consumed)).map(|key| eraser.name(key));
        }
        if message.idempotency_key.take_if(|key| self.is_quoted_in(key)).is_some() {
            row.set("idempotency_key", Datum::Text(None));
        }
        row.edit_text("route", |_| message.route());
        row.set_record("data", &message);
        Ok(())
    }

    /// Of an administrative act or a batch. Its reason is a comment.
    fn particulars(&self, row: &mut LooseRow, column: &str, loses_reason: bool) {
        edit_json(row, column, |particulars| {
            if let Some(reason) = particulars.get_mut("reason").filter(|reason| loses_reason && reason.is_string()) {
                *reason = ERASED.into();
            }
            *particulars = self.careful_and_secrets.json(particulars);
        });
    }
}

/// Whoever is sending a mail or a delivery would otherwise store it again as they read it.
fn void_lease(row: &mut LooseRow) {
    if let Some(due_at) = row.number("due_at").filter(|_| row.is_changed()) {
        row.set("due_at", Datum::Number(Some(due_at + 1)));
    }
}

fn edit_json(row: &mut LooseRow, column: &str, edit: impl FnOnce(&mut Json)) {
    let Some(old) = row.text(column).and_then(|text| serde_json::from_str::<Json>(text).ok()) else { return };
    let mut new = old.clone();
    edit(&mut new);
    if new != old {
        row.set(column, Datum::Text(Some(new.to_string())));
    }
}
