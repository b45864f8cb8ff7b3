//! Lists of tasks: an inbox, someone's decisions, what is due, an instance's, or all.

use std::sync::Arc;

use jiff::Timestamp;
use stepwell_kernel::{Address, Person};

use super::{Task, assemble};
use crate::service::access::member;
use crate::service::search::{Found, MAX_SIFTED_PER_PAGE, SIFTED_PER_READ, Words};
use crate::store::{StoredTask, TaskCursor, TaskStatus};
use crate::{Account, Caller, Page, PageRequest, Result};

/// Which tasks to list.
#[derive(Default)]
pub struct TaskFilter {
    /// A called instance's own tasks, or those of a root and all that it called.
    pub instance: Option<String>,
    pub status: Option<TaskStatus>,
    /// Only those that the caller can act on now.
    pub inbox: bool,
    /// Only those that the caller completed or returned.
    pub done: bool,
    /// The key of the request's process.
    pub process: Option<String>,
    /// Words in the task's name, the request's title, number or business key, or its initiator's name.
    pub search: Option<String>,
    /// Only open ones that are due before this.
    pub due_before: Option<Timestamp>,
}

/// The index that a list is read from, which gives its order.
#[derive(Clone, Copy)]
enum Source {
    Instance(Address),
    Inbox,
    Decisions,
    DueBefore(Timestamp),
    Age,
}

impl Source {
    /// Nothing, if the list is empty for this caller.
    async fn of(account: &Account, filter: &TaskFilter) -> Result<Option<Self>> {
        Ok(match filter.instance.as_ref().map(|id| id.trim().parse::<Address>()) {
            Some(Ok(at)) if filter.inbox || account.may_read(at.root).await? => Some(Source::Instance(at)),
            Some(_) => None,
            None if filter.inbox => Some(Source::Inbox),
            None if filter.done => Some(Source::Decisions),
            None => Some(filter.due_before.map_or(Source::Age, Source::DueBefore)),
        })
    }

    fn cursor(self, task: &Task) -> TaskCursor {
        let (since, root, serial) = task.cursor();
        let time = match self {
            Source::Decisions => task.closing.as_ref().map(|closing| closing.at),
            Source::DueBefore(_) => task.details().due_at,
            Source::Instance(_) | Source::Inbox | Source::Age => None,
        };
        (time.map_or(since, Timestamp::as_microsecond), root, serial)
    }
}

struct Listing<'a> {
    caller: &'a Caller,
    account: &'a Account,
    filter: &'a TaskFilter,
    words: Option<Words>,
    /// The caller, and then those whom they stand in for.
    holders: Vec<&'a Person>,
}

pub async fn list(
    caller: &Caller,
    filter: &TaskFilter,
    request: &PageRequest<TaskCursor>,
) -> Result<Found<Task, TaskCursor>> {
    let account = member(caller)?;
    let Some(source) = Source::of(account, filter).await? else { return Ok(Found::empty()) };
    let covered = if filter.inbox { account.covered().await? } else { Vec::new() };
    let holders = [account.person()].into_iter().chain(&covered).map(Arc::as_ref).collect();
    let listing = Listing { caller, account, filter, words: Words::of(filter.search.as_deref()), holders };
    let found = listing.sift(source, request).await?;
    let mut people = Vec::new();
    for task in &found.items {
        let details = task.details();
        people.extend(details.candidate_users.iter().copied().chain(details.assignee).chain(task.completed_by()));
    }
    account.tenant.preload_users(people).await?;
    Ok(found)
}

impl Listing<'_> {
    async fn sift(&self, source: Source, request: &PageRequest<TaskCursor>) -> Result<Found<Task, TaskCursor>> {
        let (mut found, mut rest) = (Found::empty(), request.clone());
        for _ in 0..MAX_SIFTED_PER_PAGE / SIFTED_PER_READ {
            let page = self.read(source, &rest).await?;
            for task in assemble(page.items) {
                let at = source.cursor(&task);
                rest.after = Some(at);
                let suits =
                    self.suits(&task) && (!self.asks_of_request() || Box::pin(self.request_suits(&task)).await?);
                if suits && !found.add(task, at, request.first) {
                    return Ok(found);
                }
            }
            if !page.has_more {
                return Ok(found);
            }
            if found.items.len() == request.first {
                break;
            }
            rest.first = SIFTED_PER_READ;
            tokio::task::yield_now().await;
        }
        Ok(Found { has_more: true, end: rest.after, ..found })
    }

    async fn read(&self, source: Source, request: &PageRequest<TaskCursor>) -> Result<Page<StoredTask>> {
        let (account, status, people) = (self.account, self.filter.status, self.holders.as_slice());
        let db = account.tenant.read().await?;
        match source {
            Source::Instance(at) => db.tasks_of(at, status, self.filter.inbox.then_some(people), request).await,
            Source::Inbox if status.is_some_and(|status| status != TaskStatus::Open) => Ok(request.page(Vec::new())),
            Source::Inbox => db.inbox(people, request).await,
            Source::Decisions => db.decided_by(account.person().id, request).await,
            Source::DueBefore(time) => db.due_tasks(time, &account.reach().await?, request).await,
            Source::Age => db.tasks(status, &account.reach().await?, request).await,
        }
    }

    fn suits(&self, task: &Task) -> bool {
        let (filter, details, user) = (self.filter, task.details(), self.account.person().id);
        // An inbox is stored by role, and so holds tasks that a four-eyes rule keeps from one of the role's holders.
        let is_open_to_caller =
            || !details.excluded.contains(&user) && self.holders.iter().any(|holder| details.admits(holder));
        let is_due = |time| task.closing.is_none() && details.due_at.is_some_and(|due_at| due_at < time);
        (!filter.inbox || is_open_to_caller())
            && (!filter.done || task.completed_by() == Some(user))
            && filter.status.is_none_or(|status| status == task.status())
            && filter.due_before.is_none_or(is_due)
    }

    fn asks_of_request(&self) -> bool {
        self.words.is_some() || self.filter.process.is_some()
    }

    async fn request_suits(&self, task: &Task) -> Result<bool> {
        let (tenant, instance) = (&self.account.tenant, task.work.instance(self.caller).await?);
        let request = instance.root().view();
        if self.filter.process.as_ref().is_some_and(|key| request.process != *key) {
            return Ok(false);
        }
        let Some(words) = &self.words else { return Ok(true) };
        let initiator = match request.initiator {
            Some(id) => tenant.user(id).await?.map(|user| user.person),
            None => None,
        };
        Ok(words.are_in([
            task.details().name.as_deref(),
            request.title.as_deref(),
            request.business_key.as_deref(),
            instance.number_in(tenant).await?,
            initiator.as_ref().map(|person| person.username.as_str()),
            initiator.as_ref().and_then(|person| person.name.as_deref()),
        ]))
    }
}
