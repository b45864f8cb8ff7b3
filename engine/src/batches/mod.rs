//! Migrations and repairs of many roots: previewed without a trace, and run in the background.
//!
//! A batch's roots are chosen when it starts. It works through them a page at a time, and each page is one commit with
//! the roots' changes, their results and the batch's progress. A preview steps the same pages, and drops the rows.

mod preview;
mod remedy;
mod results;
mod running;

use std::sync::LazyLock;

use jiff::Timestamp;
pub use preview::Preview;
pub(crate) use remedy::{Prepared, Work};
pub use remedy::{Remedy, rejected};
pub use results::{Group, GroupId, Groups, Outcome, Verdict};
pub(crate) use running::{WorkUnderWay, advance, end};
use serde::{Deserialize, Serialize};
use stepwell_kernel::{RootId, UserId};
use stepwell_scripting::Name;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use crate::{ApiKeyId, Error, Result};

const MAX_THREADS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BatchId(pub i64);

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchKind {
    Migration = 0,
    Repair = 1,
}

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchStatus {
    Running = 0,
    Paused = 1,
    Finished = 2,
    Cancelled = 3,
}

impl BatchStatus {
    pub(crate) const ALL: [Self; 4] = [Self::Running, Self::Paused, Self::Finished, Self::Cancelled];
}

#[derive(Clone)]
pub struct Batch {
    pub id: BatchId,
    pub remedy: Remedy,
    /// None for a repair of the roots of several processes.
    pub process: Option<String>,
    pub started_at: Timestamp,
    pub started_by: UserId,
    pub(crate) api_key: Option<ApiKeyId>,
    /// How many roots were chosen.
    pub total: usize,
    pub progress: Progress,
}

#[derive(Clone)]
pub struct Progress {
    /// Rises with every change.
    pub(crate) revision: i64,
    pub status: BatchStatus,
    pub ended_at: Option<Timestamp>,
    pub results: Groups,
}

impl Progress {
    /// What the next commit may replace this with.
    pub(crate) fn next(&self, status: BatchStatus) -> Self {
        Progress { revision: self.revision + 1, status, ..self.clone() }
    }
}

/// The roots that a batch works on.
#[derive(Serialize, Deserialize)]
pub(crate) struct Choice {
    /// Rising, which is the order in which commits lock them.
    pub roots: Vec<RootId>,
    /// If they were chosen for waiting at one of these, one that has gone on by its turn is left alone.
    pub steps: Vec<Name>,
}

/// Runs long work on threads that serve no request and fire no timer. Dropping the future stops the work.
pub(crate) async fn aside<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    static THREADS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
        let half_of_the_cores = std::thread::available_parallelism().map_or(1, usize::from) / 2;
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        builder.worker_threads(half_of_the_cores.clamp(1, MAX_THREADS)).thread_name("batches").enable_all().build()
    });
    let (mut reply, answer) = oneshot::channel();
    THREADS.as_ref().map_err(Error::internal)?.spawn(async move {
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = reply.closed() => return,
        };
        let _ = reply.send(outcome);
    });
    answer.await.map_err(|_| Error::internal("a batch panicked"))?
}
