//! The jobs that are ready: workers' by topic, and those of HTTP steps by destination.

use diesel::dsl::sql;
use diesel::sql_types::{Bool, Integer, Text};
use stepwell_kernel::{Address, DefinitionId, Job, Key, PartId, RootId, Wait, Waiting};

use super::audiences::{Reach, within_reach};
use super::codec::indexed;
use super::commit::{Write, cells};
use super::keyset::key;
use super::prelude::*;
use super::schema::{call_queue, definitions, instances, job_queue};
use super::{Chore, Root, Rows, Topic};
use crate::TenantId;

/// A business key that more roots share than this narrows a search no further.
const MAX_LISTED_ROOTS: usize = 1000;

/// Where a job that is ready stands.
#[derive(PartialEq)]
enum Place {
    Topic { topic: String, rank: i64, definition: DefinitionId },
    Destination(String),
}

/// A job in its topic's queue. The lesser comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct QueuedJob {
    rank: i64,
    pub address: Address,
    pub definition: DefinitionId,
}

/// What a search of one topic can be narrowed to.
#[derive(Default)]
pub(crate) struct QueueFilter {
    pub definitions: Option<Vec<i64>>,
    pub roots: Option<Vec<i64>>,
}

/// A tenant, and the connection or origin that some of its calls go to.
pub(crate) type Destination = (TenantId, String);

fn live_job<'a>((root, wait): (&Root, &'a Wait)) -> Option<&'a Job> {
    match &wait.what {
        Waiting::Job(job) if root.is_active() => Some(&**job),
        _ => None,
    }
}

fn place(held: (&Root, &Wait)) -> Option<Place> {
    let job = live_job(held).filter(|job| job.attempts.due_at().is_none())?;
    let rank = -i64::try_from(job.priority.unwrap_or_default()).unwrap_or(i64::MAX);
    Some(match &job.request {
        Some(request) => Place::Destination(indexed(&request.destination()).into_owned()),
        None => Place::Topic { topic: indexed(&job.topic).into_owned(), rank, definition: held.1.definition },
    })
}

fn address(root: i64, serial: i64, part: i64) -> Address {
    Address { root: RootId(root), key: Key { serial: serial.cast_unsigned(), part: PartId(part.cast_unsigned()) } }
}

impl Topic {
    pub(crate) fn jobs(topic: &str) -> Topic {
        Topic::Jobs(indexed(topic).into_owned())
    }
}

impl Rows {
    /// Keeps the queues, and the chore that ends a lease or a rest, in step with a job and its root.
    pub(crate) fn move_job(&mut self, before: Option<(&Root, &Wait)>, after: Option<(&Root, &Wait)>) {
        let Some((root, key)) = after.or(before).map(|(root, wait)| (root.id, wait.key)) else { return };
        let due_at = |held: Option<(&Root, &Wait)>| live_job(held?)?.attempts.due_at();
        match (due_at(before), due_at(after)) {
            (_, Some(due_at)) => self.schedule(&Chore::ElapseJob(root, key), due_at),
            (Some(_), None) => self.unschedule(&Chore::ElapseJob(root, key)),
            (None, None) => {}
        }
        let (old, new) = (before.and_then(place), after.and_then(place));
        if old == new {
            return;
        }
        match (old, &new) {
            // A migration changes the definition alone, and one commit may write a row in only one way.
            (Some(Place::Topic { topic, rank, .. }), Some(Place::Topic { topic: same, rank: too, .. }))
                if topic == *same && rank == *too => {}
            (Some(Place::Topic { topic, rank, .. }), _) => {
                self.push(Write::DropQueuedJob, cells![topic, rank, root.0, key.serial]);
            }
            (Some(Place::Destination(to)), _) => self.push(Write::DropQueuedCall, cells![to, root.0, key.serial]),
            (None, _) => {}
        }
        match new {
            Some(Place::Topic { topic, rank, definition }) => {
                self.announce(Topic::Jobs(topic.clone()));
                self.push(Write::QueuedJob, cells![topic, rank, root.0, key.serial, key.part.0, definition.0]);
            }
            Some(Place::Destination(to)) => {
                self.announce(Topic::Calls);
                self.push(Write::QueuedCall, cells![to, root.0, key.serial, key.part.0]);
            }
            None => {}
        }
    }
}

impl TenantDb {
    /// The most urgent first, and among equals those of the oldest root.
    pub(crate) async fn queued_jobs(
        &self,
        topic: &str,
        filter: &QueueFilter,
        reach: &Reach,
        after: Option<QueuedJob>,
        limit: usize,
    ) -> Result<Vec<QueuedJob>> {
        let place = |job: QueuedJob| (job.rank, job.address.root.0, job.address.key.serial.cast_signed());
        let (rank, root, serial) = after.map_or((i64::MIN, 0, 0), place);
        let topic = indexed(topic).into_owned();
        let later = (job_queue::table.filter(job_queue::tenant.eq(self.tenant)).filter(job_queue::topic.eq(topic)))
            .filter(key!("(rank, root, serial) >", rank, root, serial))
            .order((job_queue::rank, job_queue::root, job_queue::serial))
            .select((job_queue::rank, job_queue::root, job_queue::serial, job_queue::part, job_queue::definition));
        let rows: Vec<(i64, i64, i64, i64, i64)> = query!(self, |connection| {
            let mut rows = later.limit(limit as i64).into_boxed();
            if let Some(definitions) = &filter.definitions {
                rows = rows.filter(job_queue::definition.eq_any(definitions));
            }
            if let Some(roots) = &filter.roots {
                rows = rows.filter(job_queue::root.eq_any(roots));
            }
            within_reach!(self, rows, job_queue, reach).load(connection)
        })?;
        let queued = |(rank, root, serial, part, definition)| QueuedJob {
            rank,
            address: address(root, serial, part),
            definition: DefinitionId(definition),
        };
        Ok(rows.into_iter().map(queued).collect())
    }

    /// Every version of these processes.
    pub(crate) async fn definition_ids(&self, keys: &[String]) -> Result<Vec<i64>> {
        let rows = definitions::table.filter(definitions::tenant.eq(self.tenant));
        let rows = rows.filter(definitions::process.eq_any(keys)).select(definitions::id);
        Ok(query!(self, |connection| rows.load(connection))?)
    }

    /// The roots in which some instance has this business key. Nothing, if they are too many to list.
    pub(crate) async fn roots_with_business_key(&self, key: &str) -> Result<Option<Vec<i64>>> {
        let rows = (instances::table.filter(instances::tenant.eq(self.tenant)))
            .filter(instances::business_key.eq(indexed(key).into_owned()))
            .limit(MAX_LISTED_ROOTS as i64 + 1)
            .select(instances::root);
        let roots: Vec<i64> = query!(self, |connection| rows.load(connection))?;
        Ok(Some(roots).filter(|roots| roots.len() <= MAX_LISTED_ROOTS))
    }
}

impl Db {
    /// The first calls of the destinations after this one, so that one long queue costs no more than a short one.
    pub(crate) async fn queued_calls(&self, after: &Destination, limit: usize) -> Result<Vec<(Destination, Address)>> {
        let is_later = (sql::<Bool>("(tenant, destination) > (").bind::<Integer, _>(after.0.0))
            .sql(", ")
            .bind::<Text, _>(after.1.clone())
            .sql(")");
        let order = (call_queue::tenant, call_queue::destination, call_queue::root, call_queue::serial);
        let columns =
            (call_queue::tenant, call_queue::destination, call_queue::root, call_queue::serial, call_queue::part);
        let rows = call_queue::table.filter(is_later).order(order).limit(limit as i64).select(columns);
        let rows: Vec<(i32, String, i64, i64, i64)> = query!(self, |connection| rows.load(connection))?;
        let call = |(tenant, to, root, serial, part)| ((TenantId(tenant), to), address(root, serial, part));
        Ok(rows.into_iter().map(call).collect())
    }
}
