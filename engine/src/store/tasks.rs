//! Tasks, which are kept after they close, and the inboxes that hold the open ones.

use std::collections::{BTreeMap, BTreeSet};

use diesel::dsl::sql;
use diesel::sql_types::Binary;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_kernel::{Address, Changes, EventKind, Key, Person, RootId, UserId, Wait, WaitChange};
use stepwell_scripting::Name;

use super::audiences::{Reach, within_reach};
use super::codec::{decode, encode};
use super::commit::{Write, cells};
use super::keyset::key;
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{inbox, tasks};
use super::{Audience, Rows};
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
const BEFORE_ALL: TaskCursor = (-i64::MAX, 0, 0);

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

    /// The tasks that are offered to any of these people.
    pub(crate) async fn inbox(
        &self,
        people: &[&Person],
        request: &PageRequest<TaskCursor>,
    ) -> Result<Page<StoredTask>> {
        merge(request, self.offered_to(audiences(people), request).await?)
    }

    /// The tasks that are offered to this user by name.
    pub(crate) async fn named_in(&self, user: UserId, request: &PageRequest<TaskCursor>) -> Result<Page<StoredTask>> {
        merge(request, self.offered_to(BTreeSet::from([Audience::user(user).0]), request).await?)
    }

    async fn offered_to(&self, audiences: BTreeSet<String>, request: &PageRequest<TaskCursor>) -> Result<Vec<TaskRow>> {
        // A subquery, unlike a join, leaves the planner no other way than to follow the inbox's order.
        const TASK: &str = "(SELECT data FROM tasks WHERE tasks.tenant = inbox.tenant AND tasks.root = inbox.root \
            AND tasks.serial = inbox.serial)";
        let (since, root, serial) = request.after.unwrap_or(BEFORE_ALL);
        look_up!(self, audiences.iter().map(|audience| parts![audience.as_str(), since, root, serial]) => TaskRow,
            SELECT (inbox::since, inbox::root, inbox::serial, sql::<Binary>(TASK)),
            FROM inbox WHERE "audience = $1 AND (since, root, serial) > ($2, $3, $4)"
            ORDER BY "since, root, serial" LIMIT request.limit())
    }

    pub(crate) async fn tasks(
        &self,
        status: Option<TaskStatus>,
        reach: &Reach,
        request: &PageRequest<TaskCursor>,
    ) -> Result<Page<StoredTask>> {
        let statuses = match (status, reach) {
            // Each status is a range of the index by age, which the tasks of listed roots do not need.
            (None, Reach::Everything | Reach::RootsOf(_) | Reach::Granted { .. }) => TaskStatus::ALL.map(Some).to_vec(),
            (Some(_), _) | (None, Reach::Roots(_)) => vec![status],
        };
        let reads: Vec<_> = statuses.into_iter().map(|status| self.tasks_with(status, reach, request)).collect();
        merge(request, try_join_all(reads).await?.into_iter().flatten())
    }

    async fn tasks_with(
        &self,
        status: Option<TaskStatus>,
        reach: &Reach,
        request: &PageRequest<TaskCursor>,
    ) -> Result<Vec<TaskRow>> {
        let (since, root, serial) = request.after.unwrap_or(BEFORE_ALL);
        let later = (tasks::table.filter(tasks::tenant.eq(self.tenant)))
            .filter(key!("(since, root, serial) >", since, root, serial))
            .order((tasks::since, tasks::root, tasks::serial))
            .limit(request.limit())
            .select(COLUMNS);
        Ok(query!(self, |connection| {
            let mut rows = later.into_boxed();
            if let Some(status) = status {
                rows = rows.filter(tasks::status.eq(status as i16));
            }
            within_reach!(self, rows, tasks, reach).load::<TaskRow>(connection)
        })?)
    }

    /// The latest decision first.
    pub(crate) async fn decided_by(&self, user: UserId, request: &PageRequest<TaskCursor>) -> Result<Page<StoredTask>> {
        let (at, root, serial) = request.after.unwrap_or((i64::MAX, 0, 0));
        let own = tasks::table.filter(tasks::tenant.eq(self.tenant)).filter(tasks::decided_by.eq(user.0));
        // The index has only the time, so a plan may sort all that it finds. This says where the page ends.
        let earlier = own.filter(tasks::decided_at.lt(at)).order(tasks::decided_at.desc()).select(tasks::decided_at);
        let end = earlier.limit(1).offset(request.limit());
        let end = query!(self, |connection| end.load::<Option<i64>>(connection))?.pop().flatten().unwrap_or(0);
        let rows = (own.filter(tasks::decided_at.le(at)).filter(tasks::decided_at.ge(end)))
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
        in_order(
            request,
            query!(self, |connection| within_reach!(self, rows.into_boxed(), tasks, reach).load(connection))?,
        )
    }

    pub(crate) async fn count_due_tasks(&self, before: Timestamp, reach: &Reach) -> Result<i64> {
        let rows = due!(self, before).count();
        Ok(query!(self, |connection| within_reach!(self, rows.into_boxed(), tasks, reach).get_result(connection))?)
    }

    /// A called instance's own tasks, or all of a root's. With `inbox_of`, only those offered to these people.
    pub(crate) async fn tasks_of(
        &self,
        Address { root, key }: Address,
        status: Option<TaskStatus>,
        inbox_of: Option<&[&Person]>,
        request: &PageRequest<TaskCursor>,
    ) -> Result<Page<StoredTask>> {
        const ANY: i64 = -1;
        let (_, _, after) = request.after.unwrap_or(BEFORE_ALL);
        let instance = if key == Key::ROOT { ANY } else { key.serial.cast_signed() };
        let status = status.map_or(ANY, |status| status as i64);
        let audiences = inbox_of.map_or_else(|| BTreeSet::from([String::new()]), audiences);
        let keys = Vec::from_iter(audiences.iter().map(|to| parts![root.0, after, instance, status, to.as_str()]));
        let rows = look_up!(self, keys => (i64, Vec<u8>), SELECT (tasks::serial, tasks::data),
            FROM tasks WHERE "root = $1 AND serial > $2 AND ($3 < 0 OR instance = $3) AND ($4 < 0 OR status = $4) \
                AND ($5 = '' OR (SELECT 1 FROM inbox WHERE inbox.tenant = $0 AND audience = $5 \
                AND inbox.since = tasks.since AND inbox.root = tasks.root AND inbox.serial = tasks.serial) = 1)"
            ORDER BY "serial" LIMIT request.limit())?;
        let by_serial = BTreeMap::from_iter(rows);
        Ok(request
            .page(by_serial.values().take(request.first + 1).map(|data| stored(root.0, data)).collect::<Result<_>>()?))
    }
}
