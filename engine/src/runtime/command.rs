//! One command from its decision to its commit, with the reruns that lacking facts and other nodes can cause.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use stepwell_kernel::migration::Block;
use stepwell_kernel::{Changes, Command, Key, Need, Person, Rejection, RootId, State, Stop, UserId, Wait, WaitChange};

use super::Lineage;
use super::facts::Gathered;
use super::stepping::{self, Stepped};
use super::turn::Turn;
use crate::store::{Commit, Root, Rows};
use crate::{Error, FieldError, Result, Tenant};

/// How often a command that loses to other nodes is run again.
pub(super) const MAX_RACES: u32 = 50;
const MAX_PAUSE_AFTER_RACE: Duration = Duration::from_millis(20);
pub(super) const MAX_ROUNDS_OF_NEEDS: usize = 10_000;

/// A command, with what must be stored together with its changes.
pub(crate) struct Order {
    pub command: Command,
    /// Whom the actor stands in for.
    pub on_behalf_of: Option<UserId>,
    pub rows: Option<Rows>,
    pub idempotency_key: Option<String>,
    pub lineage: Lineage,
}

impl From<Command> for Order {
    fn from(command: Command) -> Self {
        Order { command, on_behalf_of: None, rows: None, idempotency_key: None, lineage: Lineage::default() }
    }
}

/// A command that has been stored.
pub(crate) struct Done {
    pub root: Root,
    pub changes: Changes,
    pub at: Timestamp,
}

impl Done {
    /// A wait that the command changed and left open, as it now is.
    pub fn changed_wait(&self, key: Key) -> Option<&Wait> {
        let changed = self.changes.waits.iter().filter(|change| matches!(change, WaitChange::Changed(_)));
        changed.map(WaitChange::wait).find(|wait| wait.key == key)
    }
}

/// Why a command changed nothing.
#[derive(Debug)]
pub(crate) enum Failure {
    /// There is no such root, or the key names something of another kind.
    Missing,
    NotOpen,
    NotPermitted,
    /// Another commit came first.
    Raced,
    Error(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure::Error(error)
    }
}

/// Why a command has no changes yet.
pub(crate) enum Halt {
    Needs(Vec<Need>),
    /// A batch reports this in full. To anyone else it is a conflict.
    Blocked(Box<Block>),
    Failed(Failure),
}

impl From<Need> for Halt {
    fn from(need: Need) -> Self {
        Halt::Needs(vec![need])
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Halt::Failed(failure)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Halt::Failed(error.into())
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Needs(needs) => Halt::Needs(needs),
            Stop::Rejected(Rejection::NotOpen(_)) => Failure::NotOpen.into(),
            Stop::Rejected(Rejection::Conflict(reason)) => {
                Error::Conflict(format!("This cannot be done: {reason}.")).into()
            }
            Stop::Rejected(Rejection::Blocked(block)) => Halt::Blocked(Box::new(block)),
            Stop::Rejected(Rejection::Forbidden(reason)) => {
                Error::Forbidden(format!("This is not allowed: {reason}.")).into()
            }
            Stop::Rejected(Rejection::InvalidInput(fields)) => {
                let fields = fields.into_iter().map(|field| FieldError { path: field.path, message: field.message });
                Error::InvalidInput(fields.collect()).into()
            }
        }
    }
}

pub(crate) fn busy() -> Error {
    Error::Unavailable("Too much else is changing this instance at the same time. Try again shortly.".into())
}

/// Chooses the command from the present state, within the root's turn. It may be asked several times.
pub(crate) type Decide<'a> = &'a (dyn Fn(&Root, &State) -> Result<Order, Halt> + Sync);

impl Tenant {
    /// Runs a command until it is stored or refused. It never fails with [`Failure::Raced`].
    pub(crate) async fn run(
        &self,
        root: RootId,
        actor: Option<&Arc<Person>>,
        decide: Decide<'_>,
    ) -> Result<Done, Failure> {
        for races in 0..MAX_RACES {
            match self.attempt(root, actor, decide).await {
                Err(Failure::Raced) => self.pause_after(races).await,
                outcome => return outcome,
            }
        }
        Err(busy().into())
    }

    /// One try, for a command that can also lose its message or receipt, and must then be thought over.
    pub(super) async fn attempt(
        &self,
        root: RootId,
        actor: Option<&Arc<Person>>,
        decide: Decide<'_>,
    ) -> Result<Done, Failure> {
        let turn = Turn::take(self, root).await?.ok_or(Failure::Missing)?;
        Box::pin(carry_out(turn, actor, decide)).await
    }

    /// A first loss mostly means a stale cache. After that, uneven pauses let a slower node win in its turn.
    pub(super) async fn pause_after(&self, races: u32) {
        if races > 0 {
            let jitter =
                Duration::from_micros(u64::from(self.engine().now().subsec_microsecond().unsigned_abs() % 1000));
            tokio::time::sleep((jitter * races).min(MAX_PAUSE_AFTER_RACE)).await;
        }
    }
}

pub(super) async fn carry_out(
    mut turn: Turn,
    actor: Option<&Arc<Person>>,
    decide: Decide<'_>,
) -> Result<Done, Failure> {
    let engine = turn.tenant().engine().clone();
    let (mut facts, mut place_in_queue) = (Gathered::new(turn.tenant().clone()), None);
    for _ in 0..MAX_ROUNDS_OF_NEEDS {
        let outcome;
        (turn, facts, outcome) = match decide(turn.root(), turn.state()) {
            Err(halt) => (turn, facts, Err(halt)),
            Ok(order) => {
                let (share, actor) = (turn.tenant().share().clone(), actor.cloned());
                let is_long = turn.root().head.must_continue();
                let work = move || {
                    let outcome = stepping::step(&turn, &facts, order, actor.as_deref());
                    (turn, facts, outcome)
                };
                engine.runtime().pacing.run(share, is_long, work).await?
            }
        };
        let failure = match outcome {
            Ok(stepped) => {
                if let Some(queue) =
                    turn.tenant().row_queue(&stepped.done.changes.rows).filter(|_| place_in_queue.is_none())
                {
                    place_in_queue = queue.clone().try_lock_owned().ok();
                    if place_in_queue.is_none() {
                        // Whoever is ahead is about to change the rows that this step has read.
                        place_in_queue = Some(queue.lock_owned().await);
                        facts.shelf = Default::default();
                        continue;
                    }
                }
                let outcome = commit(turn, stepped).await;
                drop(place_in_queue);
                return outcome;
            }
            Err(Halt::Needs(needs)) => {
                Box::pin(meet(&mut turn, &mut facts, &needs)).await?;
                continue;
            }
            Err(Halt::Blocked(block)) => Error::Conflict(format!("This cannot be done: {block}.")).into(),
            Err(Halt::Failed(failure)) => failure,
        };
        if !Box::pin(turn.verify()).await? {
            return Err(failure);
        }
    }
    Err(too_many_needs().into())
}

pub(super) fn too_many_needs() -> Error {
    let limit =
        format!("One step may look up {MAX_ROUNDS_OF_NEEDS} people, processes and large values, one after another.");
    Error::LimitExceeded(limit)
}

pub(super) async fn meet(turn: &mut Turn, facts: &mut Gathered, needs: &[Need]) -> Result<()> {
    for need in needs {
        facts.load(need).await?;
        if !turn.load(need).await? {
            break;
        }
    }
    Ok(())
}

async fn commit(turn: Turn, Stepped { done, rows, sizes, error }: Stepped) -> Result<Done, Failure> {
    turn.tenant().note_written(rows.bytes());
    match (turn.commit(&done.root, &done.changes, rows, sizes).await?, error) {
        (Commit::Lost, _) => Err(Failure::Raced),
        (Commit::Stored, Some(error)) => Err(error.into()),
        (Commit::Stored, None) => Ok(done),
    }
}
