//! Gives workers the most urgent jobs of their topics, and lets them wait for some.

use std::time::Duration;

use futures_util::future::join_all;
use jiff::SignedDuration;
use stepwell_kernel::{Address, DefinitionId, JobAction, Key, Lease, Need, State, WaitKind};
use stepwell_scripting::{Fields, Name};
use tokio::time::Instant;

use super::{details, lease_duration};
use crate::runtime::{Failure, Halt, Order};
use crate::service::input;
use crate::service::policy::{Action, Extent, permit};
use crate::service::waits::Work;
use crate::store::{QueueFilter, QueuedJob, Root, Topic};
use crate::workers::POLL_INTERVAL;
use crate::{Account, Caller, Error, Result};

pub const MAX_LEASED_JOBS: usize = 1000;
pub const MAX_WAIT: Duration = Duration::from_mins(30);
const MAX_TOPICS: usize = 1000;
const MAX_FILTER_ITEMS: usize = 1000;
/// Read beyond those wanted, in case other workers get the first.
const SPARE_JOBS: usize = 32;
/// How far into a topic's queue a filter on variables or on a version tag looks.
const MAX_SIFTED_JOBS: usize = 5000;
const MAX_ROUNDS_LOST: usize = 8;

pub struct LeaseJobs {
    pub worker: String,
    pub wishes: Vec<Wish>,
    pub limit: usize,
    /// How long to wait if there is none.
    pub wait: Duration,
}

/// Which jobs of one topic a worker wants, and for how long. The filters are about the job's own instance.
#[derive(Default)]
pub struct Wish {
    pub topic: String,
    pub duration: SignedDuration,
    pub processes: Option<Vec<String>>,
    pub definitions: Option<Vec<DefinitionId>>,
    pub version_tag: Option<String>,
    pub business_key: Option<String>,
    /// At least one of these must have this value.
    pub variables: Fields,
}

/// Each job comes with the position of the wish that it meets.
pub async fn lease(caller: &Caller, request: &LeaseJobs) -> Result<Vec<(usize, Work)>> {
    let account = permit(caller, Action::Work(Extent::SomeProcess))?;
    let (tenant, worker) = (&account.tenant, check(account, request)?);
    let topics = request.wishes.iter().map(|wish| Topic::jobs(&wish.topic));
    let (news, deadline) = (tenant.watch(topics), Instant::now() + request.wait);
    loop {
        let leased = look(account, &worker, request).await?;
        if !leased.is_empty() || Instant::now() >= deadline {
            return Ok(leased);
        }
        let _ = tokio::time::timeout_at(deadline.min(Instant::now() + POLL_INTERVAL), news.changed()).await;
        if account.must_ask_anew().await? {
            return Ok(Vec::new());
        }
    }
}

/// Gives the worker's name.
fn check(account: &Account, request: &LeaseJobs) -> Result<Name> {
    let is_long = |wish: &Wish| {
        wish.processes.as_ref().map(Vec::len).max(wish.definitions.as_ref().map(Vec::len)) > Some(MAX_FILTER_ITEMS)
    };
    if request.limit > MAX_LEASED_JOBS || request.wishes.len() > MAX_TOPICS || request.wishes.iter().any(is_long) {
        return Err(Error::LimitExceeded(format!(
            "One request may lease {MAX_LEASED_JOBS} jobs of {MAX_TOPICS} topics, each for {MAX_FILTER_ITEMS} processes."
        )));
    }
    if request.wait > MAX_WAIT {
        return Err(Error::LimitExceeded(format!("A request may wait for {} seconds.", MAX_WAIT.as_secs())));
    }
    for Wish { topic, duration, .. } in &request.wishes {
        lease_duration(*duration)?;
        if !account.may_work_on(&input::key("topics", topic)?) {
            return Err(Error::Forbidden(format!("This API key may not work on the topic `{topic}`.")));
        }
    }
    input::key("worker", &request.worker)
}

async fn look(account: &Account, worker: &Name, request: &LeaseJobs) -> Result<Vec<(usize, Work)>> {
    let (offers, tenant) = (account.tenant.engine().offers(), account.tenant.id());
    for _ in 0..MAX_ROUNDS_LOST {
        let mut candidates = Vec::new();
        for (position, wish) in request.wishes.iter().enumerate() {
            candidates.extend(ready_jobs(account, wish, request.limit).await?.into_iter().map(|job| (job, position)));
        }
        if candidates.is_empty() {
            break;
        }
        candidates.sort();
        let (mut reservations, mut takings) = (Vec::new(), Vec::new());
        for (job, position) in candidates {
            if takings.len() < request.limit
                && let Some(reservation) = offers.reserve(tenant, job.address)
            {
                reservations.push(reservation);
                takings.push(take_ready(account, worker, job.address, position, &request.wishes[position]));
            }
        }
        let (mut leased, mut trouble) = (Vec::new(), None);
        for outcome in join_all(takings).await {
            match outcome {
                Ok(job) => leased.push(job),
                Err(Failure::Error(error)) if !matches!(error, Error::Conflict(_)) => trouble = Some(error),
                // Another node was quicker, or the job has been withdrawn.
                Err(_) => {}
            }
        }
        match trouble {
            _ if !leased.is_empty() => return Ok(leased),
            Some(error) => return Err(error),
            None => {}
        }
    }
    Ok(Vec::new())
}

/// At least `wanted`, if there are so many.
async fn ready_jobs(account: &Account, wish: &Wish, wanted: usize) -> Result<Vec<QueuedJob>> {
    let (tenant, reach, page_jobs) = (&account.tenant, account.work_reach(), wanted + SPARE_JOBS);
    let (db, filter) = (tenant.read().await?, narrowing(account, wish).await?);
    let (mut found, mut after, mut sifted) = (Vec::new(), None, 0);
    while found.len() < wanted && sifted < MAX_SIFTED_JOBS {
        let page = db.queued_jobs(&wish.topic, &filter, &reach, after, page_jobs).await?;
        (after, sifted) = (page.get(page_jobs - 1).copied(), sifted + page.len());
        for job in page {
            if !tenant.engine().offers().is_reserved(tenant.id(), job.address) && suits(account, wish, job).await? {
                found.push(job);
            }
        }
        if after.is_none() {
            break;
        }
    }
    Ok(found)
}

async fn narrowing(account: &Account, wish: &Wish) -> Result<QueueFilter> {
    let (db, mut filter) = (account.tenant.read().await?, QueueFilter::default());
    filter.definitions = wish.definitions.as_ref().map(|ids| ids.iter().map(|id| id.0).collect());
    if let Some(keys) = &wish.processes {
        let mut ids = db.definition_ids(keys).await?;
        ids.retain(|id| filter.definitions.as_ref().is_none_or(|named| named.contains(id)));
        filter.definitions = Some(ids);
    }
    if let Some(key) = &wish.business_key {
        filter.roots = db.roots_with_business_key(key).await?;
    }
    Ok(filter)
}

/// The filters that the queue's own columns cannot settle.
async fn suits(account: &Account, wish: &Wish, job: QueuedJob) -> Result<bool> {
    let tenant = &account.tenant;
    if wish.version_tag.is_some()
        && tenant.definition(job.definition).await?.definition.process().version_tag != wish.version_tag
    {
        return Ok(false);
    }
    if wish.business_key.is_none() && wish.variables.is_empty() {
        return Ok(true);
    }
    let Some((root, _)) = tenant.read().await?.root(job.address.root).await? else { return Ok(false) };
    let read = |state: &State| -> Result<bool, Need> {
        let Some(wait) = state.wait(job.address.key)? else { return Ok(false) };
        let Some(instance) = state.instance(wait.instance)? else { return Ok(false) };
        let values = state.read(&instance.variables, |name| wish.variables.contains_key(name))?;
        Ok(wish.business_key.as_deref().is_none_or(|key| instance.business_key.as_deref() == Some(key))
            && (wish.variables.is_empty() || values.iter().any(|(name, value)| wish.variables[name] == *value)))
    };
    tenant.inspect(&root, read).await
}

async fn take_ready(
    account: &Account,
    worker: &Name,
    job: Address,
    position: usize,
    wish: &Wish,
) -> Result<(usize, Work), Failure> {
    let engine = account.tenant.engine();
    let decide = |_: &Root, state: &State| -> Result<Order, Halt> {
        let wait = state.wait(job.key)?.filter(|wait| wait.what.kind() == WaitKind::Job).ok_or(Failure::NotOpen)?;
        let process = state.instance(Key::ROOT)?.ok_or(Failure::Missing)?.process;
        if details(&wait).topic != wish.topic.as_str() || !account.may_work(&wish.topic, &process) {
            return Err(Failure::NotPermitted.into());
        }
        let lease = Lease { id: engine.next_id(), worker: worker.clone(), until: engine.now() + wish.duration };
        Ok(JobAction::Lease(lease).on(job.key).into())
    };
    let done = account.tenant.run(job.root, Some(account.person()), &decide).await?;
    let wait = done.changed_wait(job.key).cloned().ok_or(Failure::NotOpen)?;
    Ok((position, Work::within(done.root, wait)))
}
