//! A tenant's rows, and what they must be, given its one live root. The projection works from each step's changes,
//! and this from the whole state.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use stepwell_kernel::{Head, InstanceView, Key, Part, PartId, RootId, Status, Wait, WaitKind, Waiting};
use stepwell_scripting::Value;

use super::fixture::Case;
use crate::clock::instant;
use crate::store::{CALLED, Closing, Datum, Day, Lane, Measure, TenantDb};

/// The first column holds an id that a server has drawn, which differs between two databases.
const TABLES: [(&str, &str); 11] = [
    ("instances", "root, serial, revision, definition, state AS state_bytes, CAST(status AS BIGINT)"),
    ("records", "root, id, data AS data_bytes"),
    ("history", "root, revision, at, actor"),
    ("tasks", "root, CAST(status AS BIGINT), data AS data_bytes, due_at, decided_by, decided_at"),
    ("inbox", "root, serial, audience AS audience_text, since"),
    ("readers", "root, audience AS audience_text, instance, definition, element AS element_text"),
    ("waits", "root, data AS data_bytes, name AS name_text"),
    ("chores", "subject, CAST(lane AS BIGINT), serial, due_at"),
    ("job_queue", "root, serial, definition, topic AS topic_text"),
    ("messages", "id, revision, name AS name_text"),
    ("notifications", "id, audience AS audience_text, at, kind AS kind_text"),
];
/// As they are stored.
const STATUSES: [Status; 5] =
    [Status::Running, Status::Suspended, Status::Completed, Status::Terminated, Status::Cancelled];

pub(super) struct Snapshot(BTreeMap<&'static str, Vec<Vec<Datum>>>);
/// A hash of each table.
pub(super) type Fingerprint = BTreeMap<&'static str, u64>;

impl Snapshot {
    pub async fn take(db: &TenantDb) -> Self {
        let mut tables = BTreeMap::new();
        for (table, columns) in TABLES {
            tables.insert(table, db.peek(table, columns).await);
        }
        Snapshot(tables)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let hash = |cell: &Datum, hasher: &mut DefaultHasher| match cell {
            Datum::Number(number) => number.hash(hasher),
            Datum::Text(text) => text.hash(hasher),
            Datum::Bytes(bytes) => bytes.hash(hasher),
        };
        let of_row = |row: &Vec<Datum>| {
            let mut hasher = DefaultHasher::new();
            row[1..].iter().for_each(|cell| hash(cell, &mut hasher));
            hasher.finish()
        };
        self.0.iter().map(|(table, rows)| (*table, rows.iter().map(of_row).fold(0, u64::wrapping_add))).collect()
    }

    pub fn assert_implied_by(&self, case: &Case, (root, revision): (RootId, i64), claims: &[Timestamp]) {
        let (waits, is_active) = (case.bench.waits(), case.bench.state.head().status() == Status::Running);
        self.assert_state(case, root, revision);
        self.assert_instances(case, root);
        self.assert_tasks(&waits, is_active);
        self.assert_waits(&waits, is_active);
        let active = if is_active { &waits[..] } else { &[] };
        self.assert_jobs(active);
        self.assert_chores(active, case.bench.state.head().must_continue(), claims);
    }

    fn rows(&self, table: &str) -> impl Iterator<Item = &Vec<Datum>> {
        self.0[table].iter()
    }

    fn rows_of(&self, table: &str, root: RootId) -> impl Iterator<Item = &Vec<Datum>> {
        self.rows(table).filter(move |row| row[0].as_number() == root.0)
    }

    fn assert_state(&self, case: &Case, root: RootId, revision: i64) {
        let own = self.rows_of("instances", root).find(|row| row[1].as_number() == 0).expect("the root's row");
        assert_eq!(own[2].as_number(), revision, "the stored revision");
        assert_eq!(own[4].as_record::<Head>(), **case.bench.state.head(), "the stored head");
        let stored = self.rows_of("records", root).map(|row| match row[1].as_number() {
            id @ 0.. => (id, rmp_serde::to_vec(&row[2].as_record::<Part>()).unwrap()),
            id => (id, rmp_serde::to_vec(&row[2].as_record::<Value>()).unwrap()),
        });
        let parts = case.store.parts.iter().map(|(id, part)| (id.0 as i64, part.clone()));
        let values = case.store.values.iter().map(|(id, value)| (-(id.0 as i64), value.clone()));
        assert!(BTreeMap::from_iter(stored) == BTreeMap::from_iter(parts.chain(values)), "the stored records differ");
    }

    fn assert_instances(&self, case: &Case, root: RootId) {
        let stored = self.rows_of("instances", root);
        let stored = stored.map(|row| (row[1].as_number(), row[3].as_number(), STATUSES[row[5].as_number() as usize]));
        let mut instances = case.bench.instances.clone();
        instances.extend(live_instances(case).map(|view| (view.key, view)));
        assert_same("instances", stored, instances.values().map(|it| (serial(it.key), it.definition.0, it.status)));
    }

    fn assert_tasks(&self, waits: &[Wait], is_active: bool) {
        let open = self.rows("tasks").filter(|row| row[1].as_number() == 0);
        let tasks = waits.iter().filter(|wait| wait.what.kind() == WaitKind::Task);
        assert_same("open tasks", open.map(|row| row[2].as_record::<(Wait, Option<Closing>)>().0), tasks.cloned());
        let mut offers = Vec::new();
        for wait in waits.iter().filter(|_| is_active) {
            let Waiting::Task(task) = &wait.what else { continue };
            let users = task.assignee.map_or_else(|| task.candidate_users.clone(), |assignee| vec![assignee]);
            let roles = task.candidate_roles.iter().filter(|_| task.assignee.is_none()).map(|role| format!("@{role}"));
            offers.extend(users.iter().map(|user| user.0.to_string()).chain(roles).map(|to| (serial(wait.key), to)));
        }
        let inboxes = self.rows("inbox").map(|row| (row[1].as_number(), text(&row[2])));
        assert_same("inboxes", inboxes, offers.into_iter());
    }

    /// Each with whether it can be found by its name.
    fn assert_waits(&self, waits: &[Wait], is_active: bool) {
        let row = |wait: &Wait| match wait.what.kind() {
            WaitKind::Incident | WaitKind::Signal => Some((wait.clone(), true)),
            WaitKind::Job | WaitKind::Message => Some((wait.clone(), is_active)),
            _ => (wait.key.part != PartId::HEAD).then(|| (wait.clone(), false)),
        };
        let stored = self.rows("waits").map(|row| (row[1].as_record::<Wait>(), row[2].as_text().is_some()));
        assert_same("waits", stored, waits.iter().filter_map(row));
    }

    fn assert_jobs(&self, waits: &[Wait]) {
        let ready = waits.iter().filter_map(|wait| match &wait.what {
            Waiting::Job(job) if job.attempts.due_at().is_none() => {
                Some((serial(wait.key), wait.definition.0, job.topic.to_string()))
            }
            _ => None,
        });
        let queued = self.rows("job_queue").map(|row| (row[1].as_number(), row[2].as_number(), text(&row[3])));
        assert_same("queued jobs", queued, ready);
    }

    fn assert_chores(&self, waits: &[Wait], must_continue: bool, claims: &[Timestamp]) {
        let in_lane = |lane: Lane| self.rows("chores").filter(move |row| row[1].as_number() == lane as i64);
        assert_eq!(in_lane(Lane::Agendas).count(), usize::from(must_continue), "chores that go on with an agenda");
        let due = |wait: &Wait| match &wait.what {
            Waiting::Timer(timer) => Some((serial(wait.key), timer.next.due)),
            Waiting::Job(job) => Some((serial(wait.key), job.attempts.due_at()?)),
            _ => None,
        };
        let due: BTreeMap<i64, Timestamp> = waits.iter().filter_map(due).collect();
        let stored = in_lane(Lane::Timers).map(|row| {
            let (serial, at) = (row[2].as_number(), instant(row[3].as_number()));
            (serial, due.get(&serial).copied().filter(|due| claims.contains(&at) && *due < at).unwrap_or(at))
        });
        assert_same("timers' chores", stored, due.clone().into_iter());
    }
}

/// The dashboard's figures of what is open now, once their log has been folded.
pub(super) async fn assert_tallies(db: &TenantDb, case: &Case) {
    let mut open = BTreeMap::<_, i64>::new();
    for view in live_instances(case) {
        let element = if view.key == Key::ROOT { "" } else { CALLED };
        *open.entry((Measure::Live, view.definition, element.to_owned())).or_default() += 1;
    }
    for wait in case.bench.waits() {
        let measure = match &wait.what {
            Waiting::Timer(timer) if timer.duty.is_some() => continue,
            Waiting::Incident(_) => Measure::Incidents,
            _ => Measure::Waiting,
        };
        *open.entry((measure, wait.definition, wait.element.to_string())).or_default() += 1;
    }
    let wanted = [Measure::Live, Measure::Waiting, Measure::Incidents].map(|measure| (measure, Day::NOW));
    let mut stored = BTreeMap::new();
    for tally in db.tallies(&wanted, None).await.unwrap() {
        stored.insert((tally.measure, tally.definition, tally.element.to_string()), tally.amount);
    }
    assert_eq!(stored, open, "the tallies");
}

fn live_instances(case: &Case) -> impl Iterator<Item = InstanceView> {
    case.bench.state.all_instances().unwrap().into_iter().filter(|view| view.ending.is_none())
}

fn serial(key: Key) -> i64 {
    key.serial.cast_signed()
}

fn text(cell: &Datum) -> String {
    cell.as_text().unwrap_or_default().into()
}

/// In any order.
fn assert_same<Row: Debug + PartialEq>(
    what: &str,
    stored: impl Iterator<Item = Row>,
    implied: impl Iterator<Item = Row>,
) {
    let (mut surplus, mut missing) = (Vec::from_iter(stored), Vec::new());
    for row in implied {
        match surplus.iter().position(|other| *other == row) {
            Some(at) => drop(surplus.swap_remove(at)),
            None => missing.push(row),
        }
    }
    assert!(surplus.is_empty() && missing.is_empty(), "the {what} have {surplus:?}, and lack {missing:?}");
}
