//! The doctor: scans stored data for what will not end well by itself. It only reads, a page at a time.

pub(crate) mod daily;
mod diagnosis;
mod roots;

use std::path::Path;

pub use diagnosis::{Diagnosis, Problem, ProblemKind, Symptom};
use jiff::{SignedDuration, Timestamp};
use roots::Examiner;
use stepwell_kernel::{Address, Key, RootId};

use crate::runtime::{first_id_at, made_at};
use crate::store::{Belonging, Db, DeliveryStatus, Lane, TenantDb, TenantStatus};
use crate::{Engine, PageRequest, Result, StartError, TenantId};

/// Past this, a timer or a delivery is overdue. A running server needs about a second.
const MAX_DELAY: SignedDuration = SignedDuration::from_mins(5);
const LEFTOVERS_PER_PAGE: i64 = 1000;

/// Scans every tenant of a database, which servers may be using, and reports each with its slug.
pub async fn examine_database(
    folder: &Path,
    url: Option<&str>,
    now: Timestamp,
    mut report: impl FnMut(&str, Diagnosis),
) -> Result<(), StartError> {
    let db = Db::read_only(folder, url).await?;
    let mut request = PageRequest::new(None, None)?;
    while let page = db.tenants(&request).await?
        && let Some(last) = page.items.last()
    {
        for tenant in &page.items {
            report(&tenant.slug, examine(&db.tenant(TenantId(tenant.id)), now).await?);
        }
        request.after = Some(last.slug.clone());
    }
    Ok(())
}

impl Engine {
    pub(crate) async fn examine(&self, tenant: TenantId) -> Result<Diagnosis> {
        let now = self.now();
        self.scan(tenant, async move |db| examine(&db, now).await).await
    }
}

async fn examine(db: &TenantDb, now: Timestamp) -> Result<Diagnosis> {
    // Nothing is done for a tenant that is not active, so nothing of theirs is late.
    let now = if db.tenant_row().await?.status() == TenantStatus::Active { now } else { Timestamp::UNIX_EPOCH };
    let mut diagnosis = Examiner::new(db, now).examine_all().await?;
    for belonging in Belonging::ALL {
        find_leftovers(db, belonging, &mut diagnosis).await?;
    }
    find_backlogs(db, now.checked_sub(MAX_DELAY).unwrap_or(now), &mut diagnosis).await?;
    Ok(diagnosis)
}

async fn find_leftovers(db: &TenantDb, belonging: Belonging, diagnosis: &mut Diagnosis) -> Result<()> {
    let what = match belonging {
        Belonging::Task => "open tasks",
        Belonging::InboxEntry => "tasks in inboxes",
        Belonging::Wait => "open waits",
        Belonging::Timer => "live timers",
        Belonging::CalledInstance => "called instances that run",
    };
    let mut after = RootId(0);
    while let page = db.leftovers(belonging, after, LEFTOVERS_PER_PAGE).await?
        && let Some(&(last, _)) = page.last()
    {
        for (root, count) in page {
            let instance_id = Some(Address { root, key: Key::ROOT }.to_string());
            let problem = Problem::new(format!("the instance has ended, but still has {what}"));
            diagnosis.add(ProblemKind::Leftover, Problem { instance_id, count, ..problem });
        }
        after = last;
    }
    Ok(())
}

async fn find_backlogs(db: &TenantDb, due_before: Timestamp, diagnosis: &mut Diagnosis) -> Result<()> {
    let backlog = |message: &str, (count, since)| Problem { count, since: Some(since), ..Problem::new(message) };
    for (process, element, due) in db.overdue_starts(due_before).await? {
        let problem = backlog("the timer start event is due, and has not fired", (1, due));
        diagnosis
            .add(ProblemKind::OverdueTimer, Problem { process: Some(process), element_id: Some(element), ..problem });
    }
    for lane in Lane::ALL {
        let message = match lane {
            Lane::Agendas => "instances have work left that no server has gone on with",
            Lane::MessageWaits => "new waits have not been matched with the messages that came early",
            Lane::Messages => "messages have not been delivered",
            Lane::Batches => "batches are running, but no server has gone on with them",
            Lane::Signals => "signals have not been delivered",
            Lane::Mail => "pieces of news have not been turned into mail",
            // Timers are judged by their instances' state, which also shows one whose chore is lost.
            Lane::Timers | Lane::Leftovers => continue,
        };
        if let Some(overdue) = db.overdue_chores(lane, due_before).await? {
            diagnosis.add(ProblemKind::DeliveryBacklog, backlog(message, overdue));
        }
    }
    for webhook in db.integrations().await?.webhooks {
        for (status, fate) in
            [(DeliveryStatus::Pending, "have not reached"), (DeliveryStatus::Failed, "were given up for")]
        {
            if let Some((count, first)) = db.tally_deliveries(webhook.id, status, first_id_at(due_before)).await? {
                let message = format!("events {fate} the webhook {}", webhook.id);
                diagnosis.add(ProblemKind::OutboxBacklog, backlog(&message, (count, made_at(first))));
            }
        }
    }
    Ok(())
}
