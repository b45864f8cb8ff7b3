//! Who may read a root: the users and roles that it has involved.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use stepwell_kernel::{DefinitionId, Key, Person, RootId, UserId};

use super::codec::indexed;
use super::commit::{Write, cells};
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{instances, readers};
use super::{Link, Rows};

/// Up to this many involvements, a person's roots are all read at once.
const MAX_LISTED_INVOLVEMENTS: usize = 1000;

/// A user, or everyone who holds a role at the time of asking.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Audience(pub(super) String);

impl Audience {
    pub fn user(id: UserId) -> Self {
        Audience(id.0.to_string())
    }

    pub fn role(name: &str) -> Self {
        Audience(["@", &indexed(name)].concat())
    }

    /// Marks a step that this user's roles do not open to them, because of four eyes.
    pub fn barred(id: UserId) -> Self {
        Audience(format!("!{}", id.0))
    }

    /// A user as the initiator of a root. It is an audience apart, so that their requests are one range of the key.
    pub fn initiator(id: UserId) -> Self {
        Audience(format!("^{}", id.0))
    }

    /// Likewise, as the recipient of a copy.
    pub fn copied(id: UserId) -> Self {
        Audience(format!("+{}", id.0))
    }

    /// All the ways in which a root can have involved this person.
    fn involving(person: &Person) -> Vec<String> {
        [Audience::including(person), vec![Audience::initiator(person.id).0, Audience::copied(person.id).0]].concat()
    }

    pub(super) fn including(person: &Person) -> Vec<String> {
        let roles = person.roles.iter().map(|role| Audience::role(role));
        roles.chain([Audience::user(person.id)]).map(|audience| audience.0).collect()
    }
}

/// The roots that one person may read.
pub(crate) enum Reach {
    Everything,
    Roots(Vec<i64>),
    RootsOf(Vec<String>),
    /// The roots of these processes, and those that have involved these audiences.
    Granted {
        processes: Vec<String>,
        audiences: Vec<String>,
    },
}

impl Reach {
    pub fn of(audience: Audience) -> Self {
        Reach::RootsOf(vec![audience.0])
    }

    /// The roots of these processes, and those that have involved this person.
    pub fn granted(processes: &[&str], person: Option<&Person>) -> Self {
        let processes = processes.iter().map(|key| indexed(key).into_owned()).collect();
        Reach::Granted { processes, audiences: person.map(Audience::involving).unwrap_or_default() }
    }
}

/// A condition on a row of a table with a `root`, as the texts before, between and after its two lists of JSON: processes
/// and audiences. PostgreSQL can make no join of these subqueries, which would read all that the lists have ever matched.
pub(super) fn reach_condition(db: &TenantDb, table: &str) -> [String; 3] {
    let (open, close) = match db.link() {
        Link::Postgres { .. } => ("json_array_elements_text(CAST(", " AS json))"),
        Link::Sqlite(_) => ("json_each(", ")"),
    };
    let is_its = format!("own.tenant = {table}.tenant AND own.root = {table}.root");
    let process = format!("SELECT own.process FROM instances own WHERE {is_its} AND own.serial = 0");
    let reader = format!("SELECT 1 FROM readers own WHERE {is_its} AND own.audience = listed.value LIMIT 1");
    [
        format!("(({process}) IN (SELECT value FROM {open}"),
        format!("{close}) OR EXISTS (SELECT 1 FROM {open}"),
        format!("{close} listed WHERE ({reader}) = 1))"),
    ]
}

/// Narrows a boxed query on a table with a `root` to a [`Reach`]. Nothing can be added to the query afterwards.
macro_rules! within_reach {
    ($db:expr, $rows:expr, $table:ident, $reach:expr) => {{
        use diesel::sql_types::{Bool, Text};
        let matches = |processes: &[String], audiences: &[String]| {
            let [before, between, after] = $crate::store::audiences::reach_condition($db, stringify!($table));
            let [processes, audiences] = [processes, audiences].map(|list| serde_json::Value::from(list).to_string());
            let condition = diesel::dsl::sql::<Bool>(&before).bind::<Text, _>(processes);
            condition.sql(&between).bind::<Text, _>(audiences).sql(&after)
        };
        let (rows, roots) = match $reach {
            Reach::Everything => ($rows, None),
            Reach::Roots(roots) => ($rows, Some(roots.as_slice())),
            Reach::RootsOf(audiences) => ($rows.filter(matches(&[], audiences)), None),
            Reach::Granted { processes, audiences } => ($rows.filter(matches(processes, audiences)), None),
        };
        $crate::store::among_roots::AmongRoots::all(stringify!($table), $db.tenant, rows).only(roots)
    }};
}
pub(super) use within_reach;

/// A step at which someone was involved in an instance.
#[derive(Clone, Queryable)]
pub(crate) struct Involvement {
    pub root: i64,
    /// The instance's serial.
    pub instance: i64,
    pub definition: i64,
    /// A task, or for the initiator nothing.
    pub element: String,
    audience: String,
}

impl Rows {
    pub(crate) fn add_reader(&mut self, who: Audience, root: RootId, instance: Key, at: (DefinitionId, &str)) {
        let (DefinitionId(definition), element) = at;
        self.push(Write::Reader, cells![who.0, root.0, instance.serial, indexed(element), definition]);
    }

    /// Also gives someone who reads at this element already the form that this version has there.
    pub(crate) fn move_reader(&mut self, who: Audience, root: RootId, instance: Key, at: (DefinitionId, &str)) {
        let (DefinitionId(definition), element) = at;
        self.push(Write::MovedReader, cells![who.0, root.0, instance.serial, indexed(element), definition]);
    }
}

impl TenantDb {
    pub(crate) async fn is_involved(&self, person: &Person, root: RootId) -> Result<bool> {
        let keys = Audience::involving(person).into_iter().map(|audience| parts![audience.as_str(), root.0]);
        let rows = look_up!(self, keys => i64, SELECT readers::root,
            FROM readers WHERE "audience = $1 AND root = $2" ORDER BY "instance" LIMIT 1)?;
        Ok(!rows.is_empty())
    }

    pub(crate) async fn is_of_any(&self, processes: &[&str], root: RootId) -> Result<bool> {
        let found = self.root_processes(&[root]).await?;
        Ok(found.iter().any(|(_, own)| processes.iter().any(|key| indexed(key) == own.as_str())))
    }

    pub(crate) async fn involvements(&self, person: &Person, roots: &[RootId]) -> Result<Vec<Involvement>> {
        let own = [Audience::user, Audience::initiator, Audience::copied].map(|audience| audience(person.id).0);
        let barred = Audience::barred(person.id).0;
        let mut keys = Vec::new();
        for audience in Audience::involving(person).iter().chain([&barred]) {
            keys.extend(roots.iter().map(|root| parts![audience.as_str(), root.0]));
        }
        let mut rows = look_up!(self, keys => Involvement,
            SELECT (readers::root, readers::instance, readers::definition, readers::element, readers::audience),
            FROM readers WHERE "audience = $1 AND root = $2")?;
        let step = |row: &Involvement| (row.root, row.instance, row.element.clone());
        let closed: BTreeSet<_> = rows.iter().filter(|row| row.audience == barred).map(step).collect();
        rows.retain(|row| own.contains(&row.audience) || !closed.contains(&step(row)));
        Ok(rows)
    }

    /// The newest roots within a reach that is told by audiences or processes, up to `last`. Nothing, for any other.
    pub(crate) async fn latest_roots(&self, reach: &Reach, last: i64, limit: usize) -> Result<Option<Vec<i64>>> {
        let (processes, audiences) = match reach {
            Reach::Everything | Reach::Roots(_) => return Ok(None),
            Reach::RootsOf(audiences) => (&[][..], audiences),
            Reach::Granted { processes, audiences } => (processes.as_slice(), audiences),
        };
        let newest = |audience: String| async move {
            let rows = (readers::table.filter(readers::tenant.eq(self.tenant)).filter(readers::audience.eq(audience)))
                .filter(readers::root.le(last))
                .select(readers::root)
                .distinct()
                .order(readers::root.desc())
                .limit(limit as i64);
            query!(self, |connection| rows.load::<i64>(connection))
        };
        let lists = try_join_all(audiences.iter().cloned().map(newest).collect::<Vec<_>>()).await?;
        let keys = Vec::from_iter(processes.iter().map(|key| parts![key.as_str(), last]));
        let granted = look_up!(self, keys => i64, SELECT instances::root,
            FROM instances WHERE "process = $1 AND root <= $2 AND serial + 0 = 0" ORDER BY "root DESC" LIMIT limit as i64)?;
        let all: BTreeSet<i64> = lists.into_iter().flatten().chain(granted).collect();
        Ok(Some(all.into_iter().rev().take(limit).collect()))
    }

    /// The roots for which [`Self::is_involved`] holds.
    pub(crate) async fn reach(&self, person: &Person) -> Result<Reach> {
        let keys = Audience::involving(person).into_iter().map(|audience| parts![audience.as_str()]);
        let roots = look_up!(self, keys => i64, SELECT readers::root,
            FROM readers WHERE "audience = $1" ORDER BY "root" LIMIT MAX_LISTED_INVOLVEMENTS as i64 + 1)?;
        Ok(if roots.len() > MAX_LISTED_INVOLVEMENTS {
            Reach::RootsOf(Audience::involving(person))
        } else {
            Reach::Roots(roots)
        })
    }
}
