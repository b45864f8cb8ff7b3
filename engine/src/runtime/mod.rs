//! Runs commands on root instances: one at a time for each root, and each stored before it is answered.
//!
//! A command takes its root's [`turn`], is decided and [`stepped`](stepping) in memory, is turned into rows by
//! [`projection`], and joins the next group commit. The commit swaps the root's revision, so a state that another node
//! has overtaken is found out there at the latest, and the command is run again.

mod announcing;
mod command;
mod facts;
mod forecast;
mod ids;
mod lineage;
pub(crate) mod messages;
mod offers;
mod pacing;
mod pass;
mod projection;
pub(crate) mod signals;
mod starting;
mod stepping;
mod tables;
mod tallies;
mod trial;
mod turn;

pub(crate) use command::{Done, Failure, Halt, Order, busy};
pub(crate) use facts::Gathered;
use ids::Ids;
pub(crate) use ids::first_id_at;
pub use ids::made_at;
pub(crate) use lineage::Lineage;
use offers::Offers;
pub(crate) use pacing::Pace;
use pacing::Pacing;
pub(crate) use pass::Pass;
use tables::RowQueues;
use turn::Roots;

use crate::store::{Commit, Rows};
use crate::{Engine, Result, Tenant, TenantId};

/// What one node keeps in memory to run commands.
pub(crate) struct Runtime {
    roots: Roots,
    ids: Ids,
    pacing: Pacing,
    offers: Offers,
    row_queues: RowQueues,
}

impl Runtime {
    pub fn new() -> Result<Self> {
        Ok(Runtime {
            roots: Roots::new(),
            ids: Ids::new()?,
            pacing: Pacing::new(),
            offers: Offers::default(),
            row_queues: RowQueues::new(),
        })
    }

    pub fn forget(&self, tenant: TenantId) {
        self.roots.forget(tenant);
    }
}

impl Engine {
    fn runtime(&self) -> &Runtime {
        &self.0.runtime
    }

    /// For a root, a message, a signal or an emitted event.
    pub(crate) fn next_id(&self) -> i64 {
        self.runtime().ids.next(self.now())
    }
}

impl Tenant {
    /// Runs a script outside any step, on another thread if this tenant's have lately been slow.
    pub(crate) async fn paced<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.engine().runtime().pacing.run(self.share().clone(), false, work).await
    }

    /// Commits rows that change no root.
    pub(crate) async fn store(&self, mut rows: Rows) -> Result<Commit> {
        rows.api_key = self.api_key();
        self.note_written(rows.bytes());
        Ok(self.engine().store().commit(rows, ()).await?.0)
    }
}
