//! Who may read a root: the users and roles that it has involved.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use stepwell_kernel::{DefinitionId, Key, Person, RootId, UserId};

use super::Rows;
use super::codec::indexed;
use super::commit::{Write, cells};
use super::prelude::*;
use super::schema::{instances, readers};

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

diesel::alias!(
    pub const ROOTS: Alias<RootInstances> = instances as root_instances;
);

/// Narrows a boxed query on a table with a `root` to a [`Reach`].
macro_rules! within_reach {
    ($rows:expr, $table:ident, $reach:expr) => {{
        use $crate::store::audiences::ROOTS;
        use $crate::store::schema::{instances, readers};
        let involves = |audiences: &[String]| {
            diesel::dsl::exists(
                (readers::table.filter(readers::tenant.eq($table::tenant)))
                    .filter(readers::audience.eq_any(audiences.to_vec()))
                    .filter(readers::root.eq($table::root)),
            )
        };
        match $reach {
            Reach::Everything => $rows,
            Reach::Roots(roots) => $rows.filter($table::root.eq_any(roots)),
            Reach::RootsOf(audiences) => $rows.filter(involves(audiences)),
            Reach::Granted { processes, audiences } => {
                let root = (ROOTS.filter(ROOTS.field(instances::tenant).eq($table::tenant)))
                    .filter(ROOTS.field(instances::root).eq($table::root))
                    .filter(ROOTS.field(instances::serial).eq(0));
                let is_granted = diesel::dsl::exists(root.filter(ROOTS.field(instances::process).eq_any(processes)));
                $rows.filter(is_granted.or(involves(audiences)))
            }
        }
    }};
}
pub(super) use within_reach;

/// A step at which someone was involved in an instance.
#[derive(Queryable)]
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

macro_rules! involvements {
    ($db:expr, $person:expr) => {
        (readers::table.filter(readers::tenant.eq($db.tenant)))
            .filter(readers::audience.eq_any(Audience::involving($person)))
    };
}

impl TenantDb {
    pub(crate) async fn is_involved(&self, person: &Person, root: RootId) -> Result<bool> {
        let rows = involvements!(self, person).filter(readers::root.eq(root.0)).select(readers::root);
        Ok(query!(self, |connection| rows.first::<i64>(connection)).optional()?.is_some())
    }

    pub(crate) async fn is_within(&self, reach: &Reach, root: RootId) -> Result<bool> {
        let row = instances::table.find((self.tenant, root.0, 0)).select(instances::root);
        let found =
            query!(self, |connection| within_reach!(row.into_boxed(), instances, reach).first::<i64>(connection));
        Ok(found.optional()?.is_some())
    }

    pub(crate) async fn involvements(&self, person: &Person, roots: &[RootId]) -> Result<Vec<Involvement>> {
        let own = [Audience::user, Audience::initiator, Audience::copied].map(|audience| audience(person.id).0);
        let barred = Audience::barred(person.id).0;
        let rows = (readers::table.filter(readers::tenant.eq(self.tenant)))
            .filter(readers::audience.eq_any([Audience::involving(person), vec![barred.clone()]].concat()))
            .filter(readers::root.eq_any(roots.iter().map(|root| root.0).collect::<Vec<_>>()))
            .select((readers::root, readers::instance, readers::definition, readers::element, readers::audience));
        let mut rows: Vec<Involvement> = query!(self, |connection| rows.load(connection))?;
        let step = |row: &Involvement| (row.root, row.instance, row.element.clone());
        let closed: BTreeSet<_> = rows.iter().filter(|row| row.audience == barred).map(step).collect();
        rows.retain(|row| own.contains(&row.audience) || !closed.contains(&step(row)));
        Ok(rows)
    }

    /// The newest roots, up to `last`, that have involved any of these audiences.
    pub(crate) async fn latest_roots(&self, audiences: &[String], last: Option<i64>, limit: usize) -> Result<Vec<i64>> {
        let newest = |audience: String| async move {
            let rows = (readers::table.filter(readers::tenant.eq(self.tenant)).filter(readers::audience.eq(audience)))
                .filter(readers::root.le(last.unwrap_or(i64::MAX)))
                .select(readers::root)
                .distinct()
                .order(readers::root.desc())
                .limit(limit as i64);
            query!(self, |connection| rows.load::<i64>(connection))
        };
        let lists = try_join_all(audiences.iter().cloned().map(newest).collect::<Vec<_>>()).await?;
        Ok(lists.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().rev().take(limit).collect())
    }

    /// The roots for which [`Self::is_involved`] holds.
    pub(crate) async fn reach(&self, person: &Person) -> Result<Reach> {
        let rows = involvements!(self, person).select(readers::root).limit(MAX_LISTED_INVOLVEMENTS as i64 + 1);
        let roots = query!(self, |connection| rows.load(connection))?;
        Ok(if roots.len() > MAX_LISTED_INVOLVEMENTS {
            Reach::RootsOf(Audience::involving(person))
        } else {
            Reach::Roots(roots)
        })
    }
}
