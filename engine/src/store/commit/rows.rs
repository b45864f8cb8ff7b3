//! The rows that one command writes, built before they reach the writer and the same for both databases.

use std::borrow::Cow;

use jiff::Timestamp;

use super::Write;
use crate::store::{Act, Lane, Topic, Unnumbered};
use crate::{ApiKeyId, TenantId};

/// One tenant's rows, to be stored together. Each store module adds the methods for its own tables.
#[derive(Clone)]
pub(crate) struct Rows {
    pub(super) tenant: TenantId,
    pub(super) list: Vec<Row>,
    pub(super) acts: Vec<(Act, Timestamp)>,
    /// The key that history and the acts name.
    pub(crate) api_key: Option<ApiKeyId>,
    /// The root that these rows start, if its process numbers its requests.
    pub(crate) unnumbered: Option<Box<Unnumbered>>,
    announced: Vec<Topic>,
    earliest_chores: [Option<i64>; Lane::ALL.len()],
    bytes: usize,
}

/// The cells follow the columns of [`Write::shape`].
#[derive(Clone)]
pub(super) struct Row {
    pub write: Write,
    pub cells: Vec<Cell>,
}

#[derive(Clone)]
pub(in crate::store) enum Cell {
    Number(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! cells {
    ($($value:expr),* $(,)?) => { [$($value.into()),*] };
}
pub(in crate::store) use cells;

impl Rows {
    pub(crate) fn new(tenant: TenantId) -> Self {
        Rows {
            tenant,
            list: Vec::new(),
            acts: Vec::new(),
            api_key: None,
            unnumbered: None,
            announced: Vec::new(),
            earliest_chores: Default::default(),
            bytes: 0,
        }
    }

    /// Adds an entry to the audit log.
    pub(crate) fn record(&mut self, act: Act, at: Timestamp) {
        self.acts.push((act, at));
    }

    /// Adds the rows of a step that starts no root.
    pub(crate) fn append(&mut self, other: Rows) {
        other.alarms().for_each(|(lane, due_at)| self.set_alarm(lane, due_at));
        let Rows { tenant: _, list, acts, api_key: _, unnumbered: _, announced, earliest_chores: _, bytes } = other;
        self.list.extend(list);
        self.acts.extend(acts);
        self.announced.extend(announced);
        self.bytes += bytes;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty() && self.acts.is_empty()
    }

    /// The size of the records among the rows so far.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The tenant's cell is put first.
    pub(in crate::store) fn push<const COLUMNS: usize>(&mut self, write: Write, cells: [Cell; COLUMNS]) {
        debug_assert_eq!(COLUMNS + 1, write.shape().columns().count(), "{write:?}");
        for cell in &cells {
            if let Cell::Bytes(Some(record)) = cell {
                self.bytes += record.len();
            }
        }
        let cells = std::iter::once(i64::from(self.tenant.0).into()).chain(cells).collect();
        self.list.push(Row { write, cells });
    }

    pub(in crate::store) fn set_alarm(&mut self, lane: Lane, due_at: i64) {
        let earliest = self.earliest_chores[lane as usize].get_or_insert(due_at);
        *earliest = due_at.min(*earliest);
    }

    /// Wakes whoever watches the topic, on any node, once the group commit has stored these rows.
    pub(crate) fn announce(&mut self, topic: Topic) {
        self.announced.push(topic);
    }

    pub(in crate::store) fn has_announcements(&self) -> bool {
        !self.announced.is_empty()
    }

    /// Roots and inboxes are read off the rows, so that they cost nothing while nobody watches.
    pub(in crate::store) fn topics(&self) -> impl Iterator<Item = Topic> {
        let touched = self.list.iter().filter_map(|row| match row.write {
            Write::Root => row.cells[1].number().map(Topic::Root),
            Write::Inbox | Write::DropInbox | Write::Notification => Some(Topic::Inbox(row.cells[1].text()?.into())),
            _ => None,
        });
        touched.chain(self.announced.iter().cloned())
    }

    pub(in crate::store) fn tenant(&self) -> TenantId {
        self.tenant
    }

    pub(in crate::store) fn alarms(&self) -> impl Iterator<Item = (Lane, i64)> {
        Lane::ALL.into_iter().zip(self.earliest_chores).filter_map(|(lane, due_at)| Some((lane, due_at?)))
    }
}

impl Row {
    /// Whether it is a root at any revision but its first.
    pub(super) fn is_later_root(&self) -> bool {
        self.write == Write::Root && self.cells[3].number() > Some(1)
    }

    /// Roots are written in the order of their ids, so that two nodes cannot deadlock.
    pub(super) fn order(&self) -> (Write, Option<i64>) {
        (self.write, self.cells[1].number().filter(|_| self.write == Write::Root))
    }
}

impl Cell {
    pub(super) fn number(&self) -> Option<i64> {
        if let Cell::Number(number) = self { *number } else { None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Cell::Text(text) = self { text.as_deref() } else { None }
    }

    pub(super) fn bytes(&self) -> Option<&[u8]> {
        if let Cell::Bytes(bytes) = self { bytes.as_deref() } else { None }
    }
}

macro_rules! convert {
    ($($source:ty => $variant:ident by $convert:expr;)*) => {$(
        impl From<Option<$source>> for Cell {
            fn from(value: Option<$source>) -> Self {
                Cell::$variant(value.map($convert))
            }
        }

        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                Some(value).into()
            }
        }
    )*};
}

convert! {
    i16 => Number by i64::from;
    i64 => Number by std::convert::identity;
    u64 => Number by u64::cast_signed;
    Timestamp => Number by Timestamp::as_microsecond;
    Cow<'_, str> => Text by Cow::into_owned;
    String => Text by std::convert::identity;
    Vec<u8> => Bytes by std::convert::identity;
}
