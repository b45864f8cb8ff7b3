//! Tasks, which are kept after they close, and the inboxes that hold the open ones.

use std::collections::{BTreeMap, BTreeSet};

use diesel::NullableExpressionMethods;
use diesel::dsl::exists;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_kernel::{Address, Changes, EventKind, Key, Person, RootId, UserId, Wait, WaitChange};
use stepwell_scripting::Name;

use super::audiences::{Reach, within_reach};
use super::codec::{decode, encode};
use super::commit::{Write, cells};
use super::keyset::key;
use super::prelude::*;
use super::schema::{inbox, tasks};
use super::{Audience, Rows, cached};
use crate::{Page, PageRequest};

/// The numbers are stored in a column, and the letters in the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TaskStatus {
    #[serde(rename = "o")]
    Open = 0,
    #[serde(rename = "c")]
    Completed = 1,
    #[serde(rename = "r")]
    Returned = 2,
    #[serde(rename = "x")]
    Cancelled = 3,
}

impl TaskStatus {
    const ALL: [Self; 4] = [Self::Open, Self::Completed, Self::Returned, Self::Cancelled];
}

/// How a task was closed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Closing {
    pub status: TaskStatus,
    #[serde(with = "jiff::fmt::serde::timestamp::microsecond::required")]
    pub at: Timestamp,
    /// Who completed or returned it. Nobody, if it timed out.
    pub by: Option<UserId>,
    pub on_behalf_of: Option<UserId>,
    pub outcome: Option<Name>,
}

impl Closing {
    /// Nothing, if the task is still open after this change.
    pub(crate) fn of(change: &WaitChange, step: &Changes, actor: Option<UserId>, at: Timestamp) -> Option<Self> {
        let withdrawn = Closing { status: TaskStatus::Cancelled, at, by: None, on_behalf_of: None, outcome: None };
        let wait = match change {
            WaitChange::Opened(_) | WaitChange::Changed(_) => return None,
            WaitChange::Withdrawn(_) => return Some(withdrawn),
            WaitChange::Fulfilled(wait) => wait,
        };
        step.history.iter().filter(|event| event.subject == Some(wait.key)).find_map(|event| {
            let (status, by, outcome) = match event.kind {
                EventKind::TaskCompleted => (TaskStatus::Completed, actor, event.detail.clone()),
                EventKind::TaskTimedOut => (TaskStatus::Completed, None, event.detail.clone()),
                EventKind::TaskReturned => (TaskStatus::Returned, actor, None),
                _ => return None,
            };
            Some(Closing { status, at, by, on_behalf_of: event.on_behalf_of, outcome })
        })
    }
}

pub(crate) struct StoredTask {
    pub root: RootId,
    pub wait: Wait,
    pub closing: Option<Closing>,
}

/// A task's place in a list: the time by which the list is ordered, its root and its serial.
pub type TaskCursor = (i64, i64, i64);
const BEFORE_ALL: TaskCursor = (i64::MIN, 0, 0);

type TaskRow = (i64, i64, i64, Vec<u8>);
const COLUMNS: (tasks::since, tasks::root, tasks::serial, tasks::data) =
    (tasks::since, tasks::root, tasks::serial, tasks::data);

impl Rows {
    pub(crate) fn put_task(&mut self, root: RootId, wait: &Wait, closing: Option<&Closing>) {
        let status = closing.map_or(TaskStatus::Open, |closing| closing.status) as i16;
        let data = encode(&(wait, closing));
        let (serial, due_at) = (wait.key.serial, wait.what.due_at().filter(|_| closing.is_none()));
        let (by, at) = closing.and_then(|closing| Some((closing.by?.0, closing.at))).unzip();
        self.push(Write::Task, cells![root.0, serial, status, wait.instance.serial, wait.since, due_at, by, at, data]);
    }

    pub(crate) fn offer_task(&mut self, to: Audience, root: RootId, wait: &Wait) {
        self.push(Write::Inbox, cells![to.0, wait.since, root.0, wait.key.serial]);
    }

    pub(crate) fn withdraw_task(&mut self, from: Audience, root: RootId, wait: &Wait) {
        self.push(Write::DropInbox, cells![from.0, wait.since, root.0, wait.key.serial]);
    }
}

fn audiences(people: &[&Person]) -> BTreeSet<String> {
    people.iter().flat_map(|person| Audience::including(person)).collect()
}

fn stored(root: i64, data: &[u8]) -> Result<StoredTask> {
    decode(data).map(|(wait, closing)| StoredTask { root: RootId(root), wait, closing })
}

/// The oldest of several lists, each of which was read from an index range of its own. They may overlap.
fn merge(request: &PageRequest<TaskCursor>, rows: impl IntoIterator<Item = TaskRow>) -> Result<Page<StoredTask>> {
    let by_age: BTreeMap<_, _> =
        rows.into_iter().map(|(since, root, serial, data)| ((since, root, serial), data)).collect();
    let oldest = by_age.iter().take(request.first + 1).map(|(&(_, root, _), data)| stored(root, data));
    Ok(request.page(oldest.collect::<Result<_>>()?))
}

fn in_order(request: &PageRequest<TaskCursor>, rows: Vec<(i64, Vec<u8>)>) -> Result<Page<StoredTask>> {
    Ok(request.page(rows.iter().map(|(root, data)| stored(*root, data)).collect::<Result<_>>()?))
}

macro_rules! due {
    ($db:expr, $before:expr) => {
        tasks::table.filter(tasks::tenant.eq($db.tenant)).filter(tasks::due_at.lt($before.as_microsecond()))
    };
}

impl TenantDb {
    pub(crate) async fn task(&self, Address { root, key }: Address) -> Result<Option<StoredTask>> {
        let row = tasks::table.find((self.tenant, root.0, key.serial.cast_signed())).select(tasks::data);
        let data = query!(self, |connection| row.get_result::<Vec<u8>>(connection)).optional()?;
        Ok(data.map(|data| stored(root.0, &data)).transpose()?.filter(|task| task.wait.key == key))
    }

    /// The tasks that are offered to any of these people. PostgreSQL gets the statements for all their roles at once.
    pub(crate) async fn inbox(
        &self,
        people: &[&Person],
        request: &PageRequest<TaskCursor>,
    ) -> Result<Page<StoredTask>> {
        let audiences = audiences(people);
        let lists = try_join_all(audiences.iter().map(|audience| self.offered_to(audience, request))).await?;
        merge(request, lists.into_iter().flatten())
    }

    /// The tasks that are offered to this user by name.
    pub(crate) async fn named_in(&self, user: UserId, request: &PageRequest<TaskCursor>) -> Result<Page<StoredTask>> {
        merge(request, self.offered_to(&Audience::user(user).0, request).await?)
    }

    async fn offered_to(&self, audience: &str, request: &PageRequest<TaskCursor>) -> Result<Vec<TaskRow>> {
        let (since, root, serial) = request.after.unwrap_or(BEFORE_ALL);
        // A subquery, unlike a join, leaves the planner no other way than to follow the inbox's order.
        let task = (tasks::table.filter(tasks::tenant.eq(inbox::tenant)))
            .filter(tasks::root.eq(inbox::root))
            .filter(tasks::serial.eq(inbox::serial))
            .select(tasks::data);
        let rows = (inbox::table.filter(inbox::tenant.eq(self.tenant)).filter(inbox::audience.eq(audience)))
            .filter(key!("(since, root, serial) >", since, root, serial))
            .order((inbox::since, inbox::root, inbox::serial))
            .limit(request.limit())
            .select((inbox::since, inbox::root, inbox::serial, task.single_value().assume_not_null()));
        Ok(query!(self, |connection| cached(rows).load(connection))?)
    }

    pub(crate) async fn tasks(
        &self,
        status: Option<TaskStatus>,
        reach: &Reach,
        request: &PageRequest<TaskCursor>,
    ) -> Result<Page<StoredTask>> {
        let statuses = TaskStatus::ALL.into_iter().filter(|&each| status.is_none_or(|status| status == each));
        let reads: Vec<_> = statuses.map(|status| self.tasks_with(status, reach, request)).collect();
        merge(request, try_join_all(reads).await?.into_iter().flatten())
    }

    async fn tasks_with(
        &self,
        status: TaskStatus,
        reach: &Reach,
        request: &PageRequest<TaskCursor>,
    ) -> Result<Vec<TaskRow>> {
        let (since, root, serial) = request.after.unwrap_or(BEFORE_ALL);
        let rows = (tasks::table.filter(tasks::tenant.eq(self.tenant)).filter(tasks::status.eq(status as i16)))
            .filter(key!("(since, root, serial) >", since, root, serial))
            .order((tasks::since, tasks::root, tasks::serial))
            .limit(request.limit())
            .select(COLUMNS);
        Ok(query!(self, |connection| within_reach!(rows.into_boxed(), tasks, reach).load(connection))?)
    }

    /// The latest decision first.
    pub(crate) async fn decided_by(&self, user: UserId, request: &PageRequest<TaskCursor>) -> Result<Page<StoredTask>> {
        let (at, root, serial) = request.after.unwrap_or((i64::MAX, 0, 0));
        let rows = (tasks::table.filter(tasks::tenant.eq(self.tenant)).filter(tasks::decided_by.eq(user.0)))
            .filter(tasks::decided_at.le(at))
            .filter(key!("(decided_at, root, serial) <", at, root, serial))
            .order((tasks::decided_at.desc(), tasks::root.desc(), tasks::serial.desc()))
            .limit(request.limit())
            .select((tasks::root, tasks::data));
        in_order(request, query!(self, |connection| rows.load(connection))?)
    }

    /// Open tasks, the one that is due soonest first.
    pub(crate) async fn due_tasks(
        &self,
        before: Timestamp,
        reach: &Reach,
        request: &PageRequest<TaskCursor>,
    ) -> Result<Page<StoredTask>> {
        let (due_at, root, serial) = request.after.unwrap_or(BEFORE_ALL);
        let rows = (due!(self, before).filter(key!("(due_at, root, serial) >", due_at, root, serial)))
            .order((tasks::due_at, tasks::root, tasks::serial))
            .limit(request.limit())
            .select((tasks::root, tasks::data));
        in_order(request, query!(self, |connection| within_reach!(rows.into_boxed(), tasks, reach).load(connection))?)
    }

    pub(crate) async fn count_due_tasks(&self, before: Timestamp, reach: &Reach) -> Result<i64> {
        let rows = due!(self, before).count();
        Ok(query!(self, |connection| within_reach!(rows.into_boxed(), tasks, reach).get_result(connection))?)
    }

    /// A called instance's own tasks, or all of a root's. With `inbox_of`, only those offered to these people.
    pub(crate) async fn tasks_of(
        &self,
        Address { root, key }: Address,
        status: Option<TaskStatus>,
        inbox_of: Option<&[&Person]>,
        request: &PageRequest<TaskCursor>,
    ) -> Result<Page<StoredTask>> {
        let (_, _, serial) = request.after.unwrap_or(BEFORE_ALL);
        let later = (tasks::table.filter(tasks::tenant.eq(self.tenant)).filter(tasks::root.eq(root.0)))
            .filter(tasks::serial.gt(serial))
            .order(tasks::serial)
            .limit(request.limit())
            .select(tasks::data);
        let rows = query!(self, |connection| {
            let mut rows = later.into_boxed();
            if key != Key::ROOT {
                rows = rows.filter(tasks::instance.eq(key.serial.cast_signed()));
            }
            if let Some(status) = status {
                rows = rows.filter(tasks::status.eq(status as i16));
            }
            if let Some(people) = inbox_of {
                let offers = (inbox::table.filter(inbox::tenant.eq(tasks::tenant)))
                    .filter(inbox::audience.eq_any(Vec::from_iter(audiences(people))))
                    .filter(inbox::since.eq(tasks::since))
                    .filter(inbox::root.eq(tasks::root).and(inbox::serial.eq(tasks::serial)));
                rows = rows.filter(exists(offers));
            }
            rows.load::<Vec<u8>>(connection)
        })?;
        Ok(request.page(rows.iter().map(|data| stored(root.0, data)).collect::<Result<_>>()?))
    }
}
