//! A tenant as a whole: its rows in every table that has a `tenant` column, whatever those tables are.
//!
//! Only the database's own catalogue can make a [`Table`], so no other name ever reaches a statement.

mod arrival;
mod cells;
mod layout;
mod removals;
mod rows;
mod snapshot;

pub(crate) use cells::Cell;
pub(crate) use layout::{Kind, Layout, Table, TableColumn};
pub(super) use removals::BEFORE_ALL_SLUGS;
pub(crate) use snapshot::Snapshot;
