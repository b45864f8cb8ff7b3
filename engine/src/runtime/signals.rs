//! Delivers a signal page by page: to its start events, and to the roots that were waiting when it was thrown.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use jiff::SignedDuration;
use stepwell_kernel::{Address, Command, Key, Person, RootId, State};

use super::command::MAX_RACES;
use super::starting::cycle_error;
use super::{Failure, Order, busy};
use crate::shares::end_of_hold;
use crate::store::{Act, Chore, Root, Rows, Signal};
use crate::{Error, Result, Tenant};

const WAITS_PER_PAGE: usize = 256;
/// Longer than any node can still be at work on a page whose claim has run out.
const RECEIPT_LIFE: SignedDuration = SignedDuration::from_hours(1);
const PAST_EVERY_ROOT: RootId = RootId(i64::MAX - 1);

impl Tenant {
    /// Delivering a page again does no harm. Adds the chore for what comes next to `rows`.
    pub(crate) async fn deliver_page(&self, signal: &Signal, rows: &mut Rows) -> Result<()> {
        let sender = self.sender(signal.sender).await?;
        let has_held_start =
            (signal.reached.is_none() || signal.has_held_start) && self.start_on(signal, sender.as_ref()).await?;
        let (page, reached) = self.next_subscribers(signal).await?;
        let others = page.iter().filter(|(root, _)| Some(**root) != signal.thrower);
        let deliveries: Vec<_> =
            others.map(|(&root, waits)| self.signal_root(signal, sender.as_ref(), root, waits)).collect();
        join_all(deliveries).await.into_iter().collect::<Result<()>>()?;
        let rest = Signal { reached: reached.or(Some(PAST_EVERY_ROOT)), has_held_start, ..signal.clone() };
        let (now, rest) = (self.engine().now(), Chore::DeliverSignal(Box::new(rest)));
        if reached.is_some() {
            rows.schedule(&rest, now);
        } else if has_held_start {
            rows.schedule(&rest, end_of_hold(signal.id, now));
        } else {
            rows.unschedule(&rest);
            rows.schedule(&Chore::ForgetSignal(signal.id), now + RECEIPT_LIFE);
        }
        Ok(())
    }

    /// Says whether a limit of the tenant's holds a start back. The roots that wait for the signal get it all the same.
    async fn start_on(&self, signal: &Signal, sender: Option<&Arc<Person>>) -> Result<bool> {
        let starters = self.read().await?.signal_starters(&signal.name).await?;
        for starter in &starters {
            let key = format!("signal {} {:?} {:?}", signal.id, starter.process, starter.element);
            let command = starter.command(None, signal.variables.clone());
            let started = match signal.lineage.starting(&signal.name, starters.len()) {
                Some(lineage) => self.start(sender, &command, Some(&key), &lineage).await,
                None => Err(cycle_error()),
            };
            match started {
                Ok(_) => {}
                Err(Error::ShareUsedUp(_)) => return Ok(true),
                Err(error) => self.note_failed_start(starter, error).await?,
            }
        }
        Ok(false)
    }

    /// Each root with all of its waits, and the last root if more may follow.
    async fn next_subscribers(&self, signal: &Signal) -> Result<(BTreeMap<RootId, Vec<Key>>, Option<RootId>)> {
        let (db, Signal { name, thrown_at, reached, .. }) = (self.read().await?, signal);
        let later = [RootId(reached.map_or(0, |root| root.0 + 1)), RootId(i64::MAX)];
        let mut waits = db.subscribers(name, *thrown_at, later, WAITS_PER_PAGE as i64).await?;
        let last = waits.get(WAITS_PER_PAGE - 1).map(|(root, _)| *root);
        if let Some(last) = last {
            waits.retain(|(root, _)| *root != last);
            waits.extend(db.subscribers(name, *thrown_at, [last, last], i64::MAX).await?);
        }
        let mut page = BTreeMap::<_, Vec<_>>::new();
        waits.into_iter().for_each(|(root, wait)| page.entry(root).or_default().push(wait.key));
        Ok((page, last))
    }

    async fn signal_root(
        &self,
        signal: &Signal,
        sender: Option<&Arc<Person>>,
        root: RootId,
        waits: &[Key],
    ) -> Result<()> {
        let decide = |_: &Root, _: &State| {
            let mut rows = Rows::new(self.id());
            rows.add_receipt(signal.id, root);
            let command = Command::DeliverSignal { waits: waits.to_vec(), variables: signal.variables.clone() };
            Ok(Order { rows: Some(rows), lineage: signal.lineage.clone(), ..command.into() })
        };
        for races in 0..MAX_RACES {
            match self.attempt(root, sender, &decide).await {
                Err(Failure::Raced) if !self.read().await?.has_receipt(signal.id, root).await? => {
                    self.pause_after(races).await;
                }
                Err(Failure::Error(error)) => {
                    let subject = Address { root, key: Key::ROOT };
                    return self.note_failure(Act::new(None, "signal.failed", subject), &signal.name, error).await;
                }
                _ => return Ok(()),
            }
        }
        Err(busy())
    }
}
