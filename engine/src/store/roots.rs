//! The records of a root's state: its head, and the parts and values that have spilled out of it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use stepwell_kernel::{Head, InstanceView, Key, Part, PartId, RootId, State, Status, ValueId};
use stepwell_scripting::{Name, Value};

use super::Rows;
use super::codec::{decode, encode, indexed};
use super::commit::{Write, cells};
use super::instances::status_number;
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{instances, records};

const PARTS_READ_AHEAD: i64 = 15;

/// A root's own row, at one revision.
#[derive(Clone)]
pub(crate) struct Root {
    pub id: RootId,
    /// Rises with every commit. 0 until the first.
    pub revision: i64,
    pub head: Arc<Head>,
    /// The fault of the kernel's for which the root was set aside.
    pub quarantine: Option<Name>,
}

impl Root {
    /// Whether its tasks are offered, its timers fire and its messages arrive.
    pub fn is_active(&self) -> bool {
        self.quarantine.is_none() && self.head.status() == Status::Running
    }

    /// The state, with nothing loaded but the head.
    pub fn state(&self) -> State {
        State::from_head(self.id, self.head.clone())
    }

    pub fn view(&self) -> InstanceView {
        self.state().instance(Key::ROOT).ok().flatten().expect("the head of a root that has started holds its instance")
    }
}

/// Which spilled records to read.
pub(crate) struct Wanted(RangeInclusive<i64>);

impl Wanted {
    pub const ALL_PARTS: Wanted = Wanted(1..=i64::MAX);

    /// With the next few, which cost next to nothing more: a loop's items are mostly worked in order.
    pub fn part(id: PartId) -> Self {
        Wanted(part_number(id)..=part_number(id).saturating_add(PARTS_READ_AHEAD))
    }

    pub fn part_alone(id: PartId) -> Self {
        Wanted(part_number(id)..=part_number(id))
    }

    pub fn value(id: ValueId) -> Self {
        Wanted(value_number(id)..=value_number(id))
    }
}

/// Spilled records, all of one revision.
#[derive(Default)]
pub(crate) struct Spilled {
    pub parts: Vec<(PartId, Arc<Part>)>,
    pub value: Option<Value>,
    pub bytes: usize,
}

fn part_number(id: PartId) -> i64 {
    id.0.cast_signed()
}

fn value_number(id: ValueId) -> i64 {
    -id.0.cast_signed()
}

impl Rows {
    /// The commit is lost unless the stored revision is the one before `root`'s, or there is none.
    pub(crate) fn swap_root(&mut self, root: &Root, idempotency_key: Option<&str>) {
        let view = root.view();
        let row = cells![
            root.id.0,
            Key::ROOT.serial,
            root.revision,
            status_number(view.status),
            view.definition.0,
            indexed(&view.process),
            view.business_key.as_deref().map(indexed),
            idempotency_key.map(indexed),
            root.quarantine.as_deref().map(indexed),
            encode(&root.head),
        ];
        self.push(Write::Root, row);
    }

    pub(crate) fn set_part(&mut self, root: RootId, id: PartId, part: Option<&Part>) {
        self.set_record(root, part_number(id), part.map(encode));
    }

    pub(crate) fn set_value(&mut self, root: RootId, id: ValueId, value: Option<&Value>) {
        self.set_record(root, value_number(id), value.map(encode));
    }

    fn set_record(&mut self, root: RootId, number: i64, record: Option<Vec<u8>>) {
        match record {
            Some(record) => self.push(Write::Record, cells![root.0, number, record]),
            None => self.push(Write::DropRecord, cells![root.0, number]),
        }
    }
}

impl TenantDb {
    /// The root, and the stored size of its head.
    pub(crate) async fn root(&self, id: RootId) -> Result<Option<(Root, usize)>> {
        let mut rows = look_up!(self, [parts![id.0]] => (i64, Option<String>, Vec<u8>),
            SELECT (instances::revision, instances::quarantine, instances::state),
            FROM instances WHERE "root = $1 AND serial = 0")?;
        let Some((revision, quarantine, head)) = rows.pop() else { return Ok(None) };
        Ok(Some((Root { id, revision, head: decode(&head)?, quarantine: quarantine.map(Name::from) }, head.len())))
    }

    pub(crate) async fn root_with_key(&self, idempotency_key: &str) -> Result<Option<RootId>> {
        let key = indexed(idempotency_key);
        let row = (instances::table.filter(instances::tenant.eq(self.tenant)))
            .filter(instances::idempotency_key.eq(&*key))
            .select(instances::root);
        Ok(query!(self, |connection| row.get_result(connection)).optional()?.map(RootId))
    }

    /// Nothing, if `root` is no longer the stored revision.
    pub(crate) async fn spilled(&self, root: &Root, Wanted(numbers): Wanted) -> Result<Option<Spilled>> {
        let key = parts![root.id.0, *numbers.start(), *numbers.end(), root.revision];
        let rows = look_up!(self, [key] => (i64, Vec<u8>), SELECT (records::id, records::data),
            FROM records WHERE "root = $1 AND id BETWEEN $2 AND $3 AND $4 = \
                (SELECT revision FROM instances WHERE tenant = $0 AND root = $1 AND serial = 0)")?;
        if rows.is_empty() {
            // Revisions only rise, so if it is still the same, there was no such record.
            let stored = look_up!(self, [parts![root.id.0]] => i64, SELECT instances::revision,
                FROM instances WHERE "root = $1 AND serial = 0")?;
            return Ok((stored == [root.revision]).then(Spilled::default));
        }
        let mut spilled = Spilled::default();
        for (number, record) in rows {
            spilled.bytes += record.len();
            match u64::try_from(number) {
                Ok(part) => spilled.parts.push((PartId(part), decode(&record)?)),
                Err(_) => spilled.value = Some(decode(&record)?),
            }
        }
        Ok(Some(spilled))
    }
}
