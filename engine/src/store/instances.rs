//! Lists of instances, both roots and those that were called.

use std::collections::BTreeSet;

use diesel::dsl::sql;
use diesel::sql_types::Bool;
use jiff::Timestamp;
use stepwell_kernel::{Address, InstanceView, RootId, Status};
use stepwell_scripting::{Name, Value};

use super::audiences::{Reach, within_reach};
use super::codec::{decode, encode, indexed};
use super::commit::{Write, cells};
use super::keyset::{among, key};
use super::prelude::*;
use super::schema::instances;
use super::{Root, Rows};
use crate::runtime::first_id_at;
use crate::{Page, PageRequest};

/// Which instances to list.
#[derive(Clone, Debug, Default)]
pub struct InstanceFilter {
    pub process: Option<String>,
    pub business_key: Option<String>,
    pub status: Option<Status>,
    /// Only the root with this request number.
    pub number: Option<String>,
    /// Only those that this instance called.
    pub caller: Option<Address>,
    /// Of `process`.
    pub version: Option<i32>,
    pub only_roots: bool,
    /// Only the roots that the caller started.
    pub mine: bool,
    /// Only the roots of which the caller got a copy.
    pub copied: bool,
    /// These two go by the start of the root.
    pub started_since: Option<Timestamp>,
    pub started_before: Option<Timestamp>,
    /// Words in the title, number or business key.
    pub search: Option<String>,
    /// Only those that wait here.
    pub element: Option<String>,
    pub has_incident: Option<bool>,
    pub variables: Vec<VariableCondition>,
}

impl InstanceFilter {
    /// Whether it has conditions that the store passes over, and that its caller must test.
    pub(crate) fn sifts(&self) -> bool {
        self.search.is_some() || self.element.is_some() || self.has_incident.is_some() || !self.variables.is_empty()
    }
}

/// A test of one variable.
#[derive(Clone, Debug)]
pub struct VariableCondition {
    /// The variable's name, and then the fields within it.
    pub path: Vec<Name>,
    pub comparison: Comparison,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equals,
    Contains,
    AtLeast,
    AtMost,
}

/// What a filter's request number and version stand for.
struct LookedUp {
    roots: Option<Vec<i64>>,
    definition: Option<i64>,
}

/// An instance's place in a list: its root and serial.
pub type InstanceCursor = (i64, i64);

pub(crate) enum StoredInstance {
    Root(Root),
    /// While it runs, its variables are those of the root's state, not of this view.
    Called {
        root: RootId,
        first_revision: i64,
        view: Box<InstanceView>,
    },
}

const COLUMNS: (instances::root, instances::serial, instances::revision, instances::quarantine, instances::state) =
    (instances::root, instances::serial, instances::revision, instances::quarantine, instances::state);

#[derive(Queryable)]
struct InstanceRow {
    root: i64,
    serial: i64,
    revision: i64,
    quarantine: Option<String>,
    state: Vec<u8>,
}

impl InstanceRow {
    fn decode(self) -> Result<StoredInstance> {
        let InstanceRow { root, serial, revision, quarantine, state } = self;
        let (id, quarantine) = (RootId(root), quarantine.map(Name::from));
        Ok(match serial {
            0 => StoredInstance::Root(Root { id, revision, head: decode(&state)?, quarantine }),
            _ => StoredInstance::Called { root: id, first_revision: revision, view: decode(&state)? },
        })
    }
}

/// The numbers are stored, and an index names that of `Completed`.
pub(super) fn status_number(status: Status) -> i16 {
    match status {
        Status::Running => 0,
        Status::Suspended => 1,
        Status::Completed => 2,
        Status::Terminated => 3,
        Status::Cancelled => 4,
    }
}

impl Rows {
    pub(crate) fn put_called_instance(&mut self, root: &Root, view: &InstanceView) {
        let row = cells![
            root.id.0,
            view.key.serial,
            root.revision,
            status_number(view.status),
            view.definition.0,
            indexed(&view.process),
            view.business_key.as_deref().map(indexed),
            view.caller.map(|caller| caller.serial),
            encode(view),
        ];
        self.push(Write::CalledInstance, row);
    }
}

/// The one predicate of both the list and its count.
macro_rules! matching {
    ($db:expr, $filter:expr, $looked_up:expr, $reach:expr) => {{
        let mut rows = instances::table.filter(instances::tenant.eq($db.tenant)).into_boxed();
        if let Some(process) = &$filter.process {
            rows = rows.filter(instances::process.eq(indexed(process)));
        }
        if let Some(business_key) = &$filter.business_key {
            rows = rows.filter(instances::business_key.eq(indexed(business_key)));
        }
        if let Some(definition) = $looked_up.definition {
            rows = rows.filter(instances::definition.eq(definition));
        }
        if $filter.only_roots || $filter.mine || $filter.copied {
            rows = rows.filter(instances::serial.eq(0));
        }
        if let Some(time) = $filter.started_since {
            rows = rows.filter(instances::root.ge(first_id_at(time)));
        }
        if let Some(time) = $filter.started_before {
            rows = rows.filter(instances::root.lt(first_id_at(time)));
        }
        if $filter.element.is_some() || $filter.has_incident == Some(true) {
            rows = rows.filter(instances::status.le(status_number(Status::Suspended)));
        }
        if let Some(roots) = &$looked_up.roots {
            rows = rows.filter(instances::root.eq_any(roots)).filter(instances::serial.eq(0));
        }
        if let Some(status) = $filter.status {
            rows = rows.filter(instances::status.eq(status_number(status)));
            if status != Status::Completed && $filter.business_key.is_none() {
                // A partial index serves only a statement that spells out its predicate.
                rows = rows.filter(sql::<Bool>("status <> 2"));
            }
        }
        if let Some(Address { root, key }) = $filter.caller {
            rows = rows.filter(instances::root.eq(root.0)).filter(instances::caller.eq(key.serial.cast_signed()));
        }
        within_reach!(rows, instances, $reach)
    }};
}

impl TenantDb {
    /// These instances and their roots, if they exist, in no order and perhaps with others of the same roots.
    pub(crate) async fn instances_at(&self, addresses: &[Address]) -> Result<Vec<StoredInstance>> {
        if addresses.is_empty() {
            return Ok(Vec::new());
        }
        let roots: BTreeSet<i64> = addresses.iter().map(|address| address.root.0).collect();
        let serials: BTreeSet<i64> =
            addresses.iter().map(|address| address.key.serial.cast_signed()).chain([0]).collect();
        let rows = (instances::table.filter(instances::tenant.eq(self.tenant)))
            .filter(among!(instances::root, roots))
            .filter(instances::serial.eq_any(serials));
        let rows = query!(self, |connection| rows.select(COLUMNS).load::<InstanceRow>(connection))?;
        rows.into_iter().map(InstanceRow::decode).collect()
    }

    async fn look_up(&self, filter: &InstanceFilter) -> Result<LookedUp> {
        let definition = match (&filter.process, filter.version) {
            (Some(key), Some(version)) => {
                let found = self.version_up_to(&indexed(key), version).await?;
                Some(found.filter(|found| found.version == version).map_or(0, |found| found.id().0))
            }
            _ => None,
        };
        Ok(LookedUp { roots: self.numbered(filter.number.as_deref()).await?, definition })
    }

    /// Newest first.
    pub(crate) async fn instances(
        &self,
        filter: &InstanceFilter,
        reach: &Reach,
        request: &PageRequest<InstanceCursor>,
    ) -> Result<Page<StoredInstance>> {
        let looked_up = self.look_up(filter).await?;
        let (root, serial) = request.after.unwrap_or((i64::MAX, 0));
        let rows = query!(self, |connection| matching!(self, filter, looked_up, reach)
            .filter(key!("(root, serial) <", root, serial))
            .order((instances::root.desc(), instances::serial.desc()))
            .limit(request.limit())
            .select(COLUMNS)
            .load::<InstanceRow>(connection))?;
        Ok(request.page(rows.into_iter().map(InstanceRow::decode).collect::<Result<_>>()?))
    }

    pub(crate) async fn count_instances(&self, filter: &InstanceFilter, reach: &Reach) -> Result<i64> {
        let looked_up = self.look_up(filter).await?;
        Ok(query!(self, |connection| matching!(self, filter, looked_up, reach).count().get_result(connection))?)
    }
}
