//! A signal on its way, and the receipts of the roots that it has reached.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_kernel::{RootId, UserId};
use stepwell_scripting::{Fields, Name};

use super::Rows;
use super::commit::{Write, cells};
use super::prelude::*;
use super::schema::signal_receipts;
use crate::runtime::Lineage;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Signal {
    pub id: i64,
    pub name: Name,
    pub variables: Fields,
    #[serde(with = "jiff::fmt::serde::timestamp::microsecond::required")]
    pub thrown_at: Timestamp,
    /// The root that threw it, which had it within that step.
    pub thrower: Option<RootId>,
    pub sender: Option<UserId>,
    pub lineage: Lineage,
    /// The last root of the pages that have been delivered.
    pub reached: Option<RootId>,
    /// Whether a limit of the tenant's has kept it from starting a process, which it has yet to do.
    #[serde(default)]
    pub has_held_start: bool,
}

impl Rows {
    /// The commit is lost if the root has had this signal.
    pub(crate) fn add_receipt(&mut self, signal: i64, root: RootId) {
        self.push(Write::SignalReceipt, cells![signal, root.0]);
    }
}

impl TenantDb {
    pub(crate) async fn has_receipt(&self, signal: i64, root: RootId) -> Result<bool> {
        let row = signal_receipts::table.find((self.tenant, signal, root.0)).select(signal_receipts::root);
        Ok(query!(self, |connection| row.get_result::<i64>(connection)).optional()?.is_some())
    }

    pub(crate) async fn drop_receipts(&self, signal: i64) -> Result<()> {
        let rows = (signal_receipts::table.filter(signal_receipts::tenant.eq(self.tenant)))
            .filter(signal_receipts::signal.eq(signal));
        Ok(query!(self, |connection| delete(rows).execute(connection)).map(drop)?)
    }
}
