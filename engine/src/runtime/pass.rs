//! One command on many roots, which are read with one statement and stored in one commit. None enters the cache.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use stepwell_kernel::migration::Report;
use stepwell_kernel::{Person, RootId};

use super::command::{Decide, MAX_ROUNDS_OF_NEEDS, meet, too_many_needs};
use super::facts::Gathered;
use super::turn::Turn;
use super::{Failure, Halt, stepping};
use crate::store::{Commit, Rows};
use crate::{Error, Result, Tenant};

/// Whoever wants a root of the pass waits until it is stored.
const MAX_PASS_TIME: Duration = Duration::from_millis(10);
const MAX_PASS_BYTES: usize = 1 << 20;

pub(crate) struct Pass {
    tenant: Tenant,
    pub rows: Rows,
    /// Those of the roots that have been changed. None in a dry pass, which keeps nothing.
    turns: Option<Vec<Turn>>,
}

impl Pass {
    pub fn new(tenant: &Tenant) -> Self {
        Pass { turns: Some(Vec::new()), ..Pass::dry(tenant) }
    }

    pub fn dry(tenant: &Tenant) -> Self {
        let mut rows = Rows::new(tenant.id());
        rows.api_key = tenant.api_key();
        Pass { tenant: tenant.clone(), rows, turns: None }
    }

    /// Steps the first of these roots, and those after it until one is busy or the pass has had its share. A dry
    /// pass holds nobody up, so it steps them all.
    pub async fn step_each(
        &mut self,
        roots: &[RootId],
        actor: &Person,
        decide: Decide<'_>,
    ) -> Result<Vec<(RootId, Result<Report, Halt>)>> {
        let stored = self.tenant.read().await?.root_rows(roots).await?;
        let mut stored: BTreeMap<_, _> = stored.into_iter().map(|row| (row.id(), row)).collect();
        let (mut facts, mut outcomes, mut began) = (Gathered::new(self.tenant.clone()), Vec::new(), Instant::now());
        for &root in roots {
            // Waiting for one root while holding others would hold up their users too.
            let may_wait = self.turns.as_ref().is_none_or(Vec::is_empty);
            let outcome = match stored.remove(&root).map(|row| row.decode()) {
                None => Err(Failure::Missing.into()),
                Some(Err(damage)) => Err(damage.into()),
                Some(Ok((root, bytes))) => match Turn::in_passing(&self.tenant, root, bytes, may_wait).await? {
                    Some(turn) => self.step(turn, &mut facts, actor, decide).await,
                    None => break,
                },
            };
            if let Err(Halt::Failed(Failure::Error(error @ Error::Unavailable(_)))) = outcome {
                return Err(error);
            }
            outcomes.push((root, outcome));
            if began.elapsed() > MAX_PASS_TIME || self.rows.bytes() > MAX_PASS_BYTES {
                if self.turns.is_some() {
                    break;
                }
                tokio::task::yield_now().await;
                began = Instant::now();
            }
        }
        Ok(outcomes)
    }

    async fn step(
        &mut self,
        mut turn: Turn,
        facts: &mut Gathered,
        actor: &Person,
        decide: Decide<'_>,
    ) -> Result<Report, Halt> {
        for _ in 0..MAX_ROUNDS_OF_NEEDS {
            let order = decide(turn.root(), turn.state());
            let stepped = match order.and_then(|order| stepping::step(&turn, facts, order, Some(actor))) {
                Err(Halt::Needs(needs)) => {
                    Box::pin(meet(&mut turn, facts, &needs)).await?;
                    continue;
                }
                outcome => outcome?,
            };
            // The root is as it was, so there is no call to set it aside.
            if let Some(fault) = stepped.done.root.quarantine {
                return Err(Error::Conflict(format!("The server failed on this instance: {fault}")).into());
            }
            if let Some(turns) = &mut self.turns {
                turn.uncache();
                turns.push(turn);
                self.rows.append(stepped.rows);
            }
            return Ok(stepped.done.changes.report.map(|report| *report).unwrap_or_default());
        }
        Err(too_many_needs().into())
    }

    /// All the roots are stored, or none is.
    pub async fn commit(self) -> Result<Commit> {
        Ok(self.tenant.engine().store().commit(self.rows, self.turns).await?.0)
    }
}
