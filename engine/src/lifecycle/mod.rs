//! The end of data: ended instances expire, and people or instances are erased.
//!
//! Both are chores that work for a slice of time and store how far they have come. Any step can be done twice.

mod erasing;
mod expiring;
mod logs;
mod periods;

use std::time::Duration;

pub use erasing::{Erasure, ErasureStage, Subject};
pub(crate) use erasing::{erase, marks_in};
pub use expiring::Retention;
pub(crate) use expiring::{Candidates, expire};
use jiff::{SignedDuration, Timestamp};
pub use periods::{Periods, ProcessPeriod};

use crate::service::password_links::INVITATION_LIFE;
use crate::store::{LooseRow, Walk};
use crate::{Error, Result, Tenant};

/// Well within a chore's claim.
const SLICE: Duration = Duration::from_secs(1);
/// By then, what other nodes had read or begun before a change has been stored.
pub(crate) const SETTLING_TIME: SignedDuration = SignedDuration::from_millis(700);
const EMITTED_EVENT_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// When a chore is to go on. Never, if it is over or has scheduled itself.
type Next = Option<Timestamp>;

impl Tenant {
    /// What nobody can use any more, whether retention is on or not.
    pub(crate) async fn forget_lapsed(&self) -> Result<()> {
        let now = self.engine().now();
        let times = [now, now - INVITATION_LIFE, now - EMITTED_EVENT_LIFE];
        while self.write(async move |db| db.remove_lapsed(times).await).await? {}
        Ok(())
    }

    /// Stores the rows of a page that were changed, and passes it. If another writer came first, it will be read again.
    async fn put_back(&self, walk: &mut Walk, page: Vec<LooseRow>) -> Result<()> {
        let changed: Vec<LooseRow> = page.iter().filter(|row| row.is_changed()).cloned().collect();
        if changed.is_empty() || self.write(async move |db| db.put_back(changed).await).await? {
            walk.pass(&page);
        }
        // SQLite never makes a task wait.
        tokio::task::yield_now().await;
        Ok(())
    }

    /// Another node, or an administrator, has swapped the progress first. The next slice begins from theirs.
    fn unless_overtaken(&self, outcome: Result<Next>) -> Result<Next> {
        match outcome {
            Err(Error::Conflict(_)) => Ok(Some(self.engine().now() + SETTLING_TIME)),
            outcome => outcome,
        }
    }
}
