//! Finds the roots that may hold a person. Any root can name them, so all are searched, without being decoded.

use std::collections::BTreeSet;

use stepwell_kernel::erasure::Identity;

use super::Slice;
use super::root::{HISTORY, INSTANCES, RECORDS, TASKS};
use crate::store::Root;
use crate::{Error, Result};

const ATTEMPTS_PER_ROOT: usize = 3;

impl Slice {
    /// Gives the last root that it has dealt with, if more are left.
    pub(super) async fn erase_roots(&mut self, mut after: i64) -> Result<Option<i64>> {
        let (first, last) = self.erasure.roots();
        loop {
            let page = self.tenant.read().await?.all_root_rows(first.max(after + 1), last).await?;
            let (Some(from), Some(to)) = (page.first(), page.last()) else { return Ok(None) };
            let stretch = (from.id().0, to.id().0);
            let suspects = match &self.erasure.identity {
                Some(identity) => self.suspects(identity, stretch).await?,
                None => BTreeSet::from([stretch.0]),
            };
            for row in page {
                after = row.id().0;
                match row.decode() {
                    Ok((root, _)) if suspects.contains(&after) || self.is_awaited_in(&root) => {
                        self.try_root(root).await?
                    }
                    Ok(_) => {}
                    Err(_) => self.erasure.unreadable += 1,
                }
                self.erasure.examined += 1;
                self.erasure.total = self.erasure.total.max(self.erasure.examined);
                if self.is_out_of_time() {
                    return Ok(Some(after));
                }
            }
        }
    }

    /// A root with a damaged record fails every time, and must not keep the person in all the others.
    async fn try_root(&mut self, root: Root) -> Result<()> {
        for _ in 0..ATTEMPTS_PER_ROOT {
            match Box::pin(self.erase_root(root.clone())).await {
                Err(Error::Internal(_)) => {}
                outcome => return outcome.map(|has_changed| self.erasure.changed += u64::from(has_changed)),
            }
        }
        self.erasure.unreadable += 1;
        Ok(())
    }

    /// Where its head alone cannot tell, they may be.
    fn is_awaited_in(&self, root: &Root) -> bool {
        self.erasure.identity.as_ref().is_some_and(|identity| root.state().awaits(identity.id).unwrap_or(true))
    }

    async fn suspects(&self, identity: &Identity, (first, last): (i64, i64)) -> Result<BTreeSet<i64>> {
        let (db, eraser, mut suspects) = (self.tenant.read().await?, identity.eraser(), BTreeSet::new());
        for (layout, has_actor) in [(&HISTORY, true), (&INSTANCES, false), (&RECORDS, false), (&TASKS, false)] {
            let mut walk = layout.walk().between("root", first, last);
            while !walk.is_over {
                let page = db.next_rows(&walk).await?;
                walk.pass(&page);
                for row in &page {
                    let root = row.number("root").unwrap_or_default();
                    let has_acted = has_actor && row.number("actor") == Some(identity.id.0);
                    if has_acted || !suspects.contains(&root) && row.texts().any(|text| eraser.may_change(&text)) {
                        suspects.insert(root);
                    }
                }
                tokio::task::yield_now().await;
            }
        }
        Ok(suspects)
    }
}
