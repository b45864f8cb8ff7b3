//! The demo's past: its people make and answer requests, through the real services, while the clock catches up.

use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde_json::{Value as Json, json};
use stepwell_engine::clock::Clock;
use stepwell_engine::service::instances::{self, NewInstance};
use stepwell_engine::service::tasks::{self, Completion, TaskFilter};
use stepwell_engine::{Caller, DEFAULT_PAGE_ITEMS, Error, PageRequest, Result};

use super::office::Office;

pub(super) const LENGTH: SignedDuration = SignedDuration::from_hours(28 * 24);
/// It divides [`LENGTH`], so the clock ends on the true time.
const STRIDE: SignedDuration = SignedDuration::from_mins(140);
const REQUESTERS: [&str; 4] = ["employee", "wei", "amara", "tomas"];
/// How many requests are made at each moment, in turn.
const RHYTHM: [usize; 11] = [1, 0, 2, 1, 0, 1, 1, 3, 0, 0, 1];
/// Of so many answers, one is a no.
const ANSWERS_PER_REJECTION: usize = 11;
/// Whatever arrives this late is left for the visitor.
const UNANSWERED: SignedDuration = SignedDuration::from_hours(72);

pub(super) async fn live_through(office: &Office, clock: &Clock) -> Result<()> {
    let requests: Vec<Json> = serde_json::from_str(include_str!("requests.json")).map_err(Error::internal)?;
    let (last_answered, mut made, mut answered) = (clock.now() + LENGTH - UNANSWERED, 0, 0);
    for moment in 0..(LENGTH.as_secs() / STRIDE.as_secs()) as usize {
        let local = TimeZone::UTC.to_datetime(clock.now());
        if (8..18).contains(&local.hour()) && ![Weekday::Saturday, Weekday::Sunday].contains(&local.weekday()) {
            for (username, person) in &office.people {
                let cut_off = last_answered.min(clock.now() - patience(username));
                answer(person, cut_off, &mut answered).await?;
            }
            for _ in 0..RHYTHM[moment % RHYTHM.len()] {
                let requester = &office.people[REQUESTERS[made % REQUESTERS.len()]];
                ask(requester, &requests[made % requests.len()], local.date()).await?;
                made += 1;
            }
        }
        clock.advance(STRIDE);
    }
    Ok(())
}

fn patience(username: &str) -> SignedDuration {
    SignedDuration::from_hours(match username {
        "legal" => 9 * 24,
        "finance" | "ingrid" => 26,
        "manager" => 4,
        _ => 1,
    })
}

/// In a request, `day+7` stands for the date a week after it is made.
async fn ask(requester: &Caller, request: &Json, today: Date) -> Result<()> {
    let mut variables = request["variables"].clone();
    for value in variables.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        if let Some(days) = value.as_str().and_then(|text| text.strip_prefix("day")?.parse::<i32>().ok()) {
            *value = today.saturating_add(days.days()).to_string().into();
        }
    }
    let (process, variables) = (request["process"].as_str().unwrap_or_default(), Some(&variables));
    let new = NewInstance { process, variables, version: None, business_key: None, idempotency_key: None };
    instances::start(requester, new).await.map(drop)
}

async fn answer(person: &Caller, created_before: Timestamp, answered: &mut usize) -> Result<()> {
    let filter = TaskFilter { inbox: true, ..TaskFilter::default() };
    let inbox = tasks::list(person, &filter, &PageRequest { first: DEFAULT_PAGE_ITEMS, after: None }).await?;
    for task in inbox.items.iter().filter(|task| task.work.wait.since < created_before) {
        *answered += 1;
        let (outcome, comment) = match task.approving_outcome(person).await? {
            Some(_) if answered.is_multiple_of(ANSWERS_PER_REJECTION) => {
                (Some("rejected".into()), Some("Not this quarter, sorry. Let's talk about it."))
            }
            approving => (approving, None),
        };
        let order =
            (task.work.wait.element == "order").then(|| json!({ "orderNumber": format!("PO-{}", 4000 + *answered) }));
        let completion =
            Completion { outcome: outcome.as_deref(), comment, variables: order.as_ref(), ..Completion::default() };
        tasks::complete(person, &task.work.address().to_string(), completion).await?;
    }
    Ok(())
}
