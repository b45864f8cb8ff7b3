//! The open waits that must be found without their root's head: by name, by kind, or page by page.

use jiff::Timestamp;
use stepwell_kernel::{Address, PartId, RootId, Wait, WaitKind, Waiting};

use super::audiences::{Reach, within_reach};
use super::codec::{decode, encode, indexed};
use super::commit::{Write, cells};
use super::keyset::key;
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::waits;
use super::{Message, Rows, cached};
use crate::PageRequest;

/// A wait's place among those of one root: its kind and serial.
pub type WaitCursor = (i64, i64);
/// A wait's place among those of one kind: its root and serial.
pub type WorkCursor = (i64, i64);

pub fn wait_cursor(wait: &Wait) -> WaitCursor {
    (kind_number(wait.what.kind()).into(), wait.key.serial.cast_signed())
}

/// The numbers are stored, and rise in the order in which waits are listed.
fn kind_number(kind: WaitKind) -> i16 {
    match kind {
        WaitKind::Task => 10,
        WaitKind::Job => 20,
        WaitKind::Timer => 30,
        WaitKind::Message => 40,
        WaitKind::Signal => 50,
        WaitKind::Condition => 60,
        WaitKind::Join => 70,
        WaitKind::Incident => 80,
    }
}

/// What a wait is found by. A root that is not active takes no messages and offers no jobs, but it still notes signals.
fn search_name(wait: &Wait, is_active: bool) -> Option<&str> {
    match &wait.what {
        Waiting::Incident(_) => Some(""),
        Waiting::Signal { name } => Some(name),
        other => other.name().filter(|_| is_active).map(|name| name.as_str()),
    }
}

fn has_row(wait: &Wait) -> bool {
    wait.key.part != PartId::HEAD || search_name(wait, true).is_some()
}

impl Rows {
    pub(crate) fn put_wait(&mut self, root: RootId, wait: &Wait, is_active: bool) {
        if !has_row(wait) {
            return;
        }
        let (correlation_key, business_key) = match &wait.what {
            Waiting::Message { correlation_key, business_key, .. } => (correlation_key, business_key),
            _ => (&None, &None),
        };
        let row = cells![
            root.0,
            kind_number(wait.what.kind()),
            wait.key.serial,
            wait.since,
            search_name(wait, is_active).map(indexed),
            correlation_key.as_deref().map(indexed),
            business_key.as_deref().map(indexed),
            encode(wait),
        ];
        self.push(Write::Wait, row);
    }

    pub(crate) fn drop_wait(&mut self, root: RootId, wait: &Wait) {
        if has_row(wait) {
            self.push(Write::DropWait, cells![root.0, kind_number(wait.what.kind()), wait.key.serial]);
        }
    }
}

fn decoded(rows: Vec<(i64, Vec<u8>)>) -> Result<Vec<(RootId, Wait)>> {
    rows.iter().map(|(root, data)| Ok((RootId(*root), decode(data)?))).collect()
}

macro_rules! of_kind {
    ($db:expr, $kind:expr) => {
        (waits::table.filter(waits::tenant.eq($db.tenant)).filter(waits::kind.eq(kind_number($kind))))
            .order((waits::root, waits::serial))
            .select((waits::root, waits::data))
    };
}

impl TenantDb {
    /// Every wait outside the root's head, and some of those inside it.
    pub(crate) async fn waits_of(&self, root: RootId, request: &PageRequest<WaitCursor>) -> Result<Vec<Wait>> {
        let (kind, serial) = request.after.unwrap_or_default();
        let rows = look_up!(self, [parts![root.0, kind, serial]] => Vec<u8>, SELECT waits::data,
            FROM waits WHERE "root = $1 AND (kind, serial) > ($2, $3)" ORDER BY "kind, serial" LIMIT request.limit())?;
        rows.iter().map(|data| decode(data)).collect()
    }

    /// Jobs or incidents, oldest root first.
    pub(crate) async fn work(
        &self,
        kind: WaitKind,
        name: Option<&str>,
        root: Option<RootId>,
        reach: &Reach,
        request: &PageRequest<WorkCursor>,
    ) -> Result<Vec<(RootId, Wait)>> {
        let (after_root, after_serial) = request.after.unwrap_or_default();
        let later = of_kind!(self, kind).filter(key!("(root, serial) >", after_root, after_serial));
        decoded(query!(self, |connection| {
            let mut rows = later.filter(waits::name.is_not_null()).limit(request.limit()).into_boxed();
            if let Some(name) = name {
                rows = rows.filter(waits::name.eq(indexed(name)));
            }
            if let Some(root) = root {
                rows = rows.filter(waits::root.eq(root.0));
            }
            cached(within_reach!(self, rows, waits, reach)).load(connection)
        })?)
    }

    /// A message wait, if it is open and its root is active.
    pub(crate) async fn listening(&self, Address { root, key }: Address) -> Result<Option<Wait>> {
        let row = waits::table.find((self.tenant, root.0, kind_number(WaitKind::Message), key.serial.cast_signed()));
        let row = row.select((waits::name, waits::data));
        let row = query!(self, |connection| row.get_result::<(Option<String>, Vec<u8>)>(connection)).optional()?;
        row.filter(|(name, _)| name.is_some()).map(|(_, data)| decode(&data)).transpose()
    }

    /// The oldest waits of active roots that [`Message::suits`], within the root that it names.
    pub(crate) async fn takers(&self, message: &Message, limit: i64) -> Result<Vec<(RootId, Wait)>> {
        decoded(query!(self, |connection| {
            let named = of_kind!(self, WaitKind::Message).filter(waits::name.eq(indexed(&message.name)));
            let mut rows = named.limit(limit).into_boxed();
            if let Some((root, _)) = message.instance {
                rows = rows.filter(waits::root.eq(root.0));
            }
            if let Some(key) = &message.correlation_key {
                rows = rows.filter(waits::correlation_key.eq(indexed(key)));
            }
            if let Some(key) = &message.business_key {
                rows = rows.filter(waits::business_key.eq(indexed(key)));
            }
            if !message.is_addressed() {
                rows = rows.filter(waits::correlation_key.is_null());
            }
            rows.load(connection)
        })?)
    }

    /// The waits for a signal that were open at `thrown_at`, in the roots from `first` to `last`.
    pub(crate) async fn subscribers(
        &self,
        name: &str,
        thrown_at: Timestamp,
        [first, last]: [RootId; 2],
        limit: i64,
    ) -> Result<Vec<(RootId, Wait)>> {
        let rows = (of_kind!(self, WaitKind::Signal).filter(waits::name.eq(indexed(name))))
            .filter(waits::root.between(first.0, last.0))
            .filter(waits::since.le(thrown_at.as_microsecond()));
        decoded(query!(self, |connection| rows.limit(limit).load(connection))?)
    }
}
