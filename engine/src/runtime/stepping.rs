//! The part of a command that runs in memory. A panic in the kernel sets that one root aside.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use stepwell_kernel::{Budget, Changes, Command, Facts, Key, Occasion, Person, RootId, Status};
use stepwell_model::{Definition, Numbering};
use stepwell_scripting::Name;

use super::facts::Gathered;
use super::projection::Projection;
use super::turn::{Sizes, Turn};
use super::{Done, Halt, Order};
use crate::Error;
use crate::events::raise_events_of_step;
use crate::store::{Root, Rows, Unnumbered};

const MAX_FAULT_CHARS: usize = 120;

/// What is to be committed.
pub(super) struct Stepped {
    pub done: Done,
    pub rows: Rows,
    pub sizes: Sizes,
    /// The answer, if what is committed is the root's quarantine.
    pub error: Option<Error>,
}

pub(super) fn step(turn: &Turn, facts: &Gathered, order: Order, actor: Option<&Person>) -> Result<Stepped, Halt> {
    let occasion = Occasion {
        actor,
        on_behalf_of: order.on_behalf_of,
        now: turn.tenant().engine().now(),
        budget: Budget::default(),
    };
    #[cfg(test)]
    let occasion = turn.tenant().engine().store().levers.witness(turn.root(), &order.command, occasion);
    let (changes, quarantine) = run_kernel(turn, facts, &order.command, occasion)?;
    let root = Root { revision: turn.root().revision + 1, head: changes.head.clone(), quarantine, ..*turn.root() };
    let error = root.quarantine.as_ref().filter(|_| !matches!(order.command, Command::Erase(_))).map(|_| quarantined());
    // What came with the command, such as the consumption of a message, stands or falls with it.
    let mut rows = order.rows.filter(|_| error.is_none()).unwrap_or_else(|| Rows::new(turn.tenant().id()));
    rows.api_key = turn.tenant().api_key();
    if let Some(new) = changes.instances.iter().find(|change| change.is_new && change.instance.key == Key::ROOT) {
        rows.unnumbered =
            unnumbered(root.id, &*facts.definition(new.instance.definition)?, occasion.now, turn.tenant().zone());
    }
    raise_events_of_step((turn.tenant(), facts), (turn.state(), root.revision), &changes, occasion, &mut rows)?;
    let projection = Projection { turn, after: &root, changes: &changes, occasion, lineage: &order.lineage, rows };
    let (rows, sizes) = projection.finish(order.idempotency_key.as_deref())?;
    Ok(Stepped { done: Done { root, changes, at: occasion.now }, rows, sizes, error })
}

fn unnumbered(root: RootId, definition: &Definition, now: Timestamp, zone: &TimeZone) -> Option<Box<Unnumbered>> {
    let process = definition.process();
    let numbering = Numbering::parse(process.number.as_deref()?).ok()?;
    Some(Box::new(Unnumbered { root, process: process.key.clone(), year: zone.to_datetime(now).year(), numbering }))
}

/// The changes, and the fault for which the root must be set aside.
fn run_kernel(
    turn: &Turn,
    facts: &Gathered,
    command: &Command,
    occasion: Occasion,
) -> Result<(Changes, Option<Name>), Halt> {
    let (root, state) = (turn.root(), turn.state());
    match command {
        // It follows no link and runs no model, so it needs no guard, and leaves any quarantine as it is.
        Command::Erase(_) => {
            return Ok((stepwell_kernel::step(facts, state, command, occasion)?, root.quarantine.clone()));
        }
        _ if root.quarantine.is_none() => {}
        Command::Resume if root.head.status() == Status::Running => {
            return Ok((Changes::none(root.head.clone()), None));
        }
        Command::Resume | Command::Cancel { instance: Key::ROOT, .. } => {}
        _ => return Err(quarantined().into()),
    }
    let panic = match catch_unwind(AssertUnwindSafe(|| stepwell_kernel::step(facts, state, command, occasion))) {
        Ok(outcome) => return Ok((outcome?, None)),
        Err(panic) => panic,
    };
    let fault = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    let fault: String = fault.unwrap_or("a step panicked").chars().take(MAX_FAULT_CHARS).collect();
    let error = Error::internal(format!("a step of {:?} panicked: {fault}", root.id));
    match command {
        _ if root.revision == 0 || root.head.status().has_ended() => Err(error.into()),
        Command::Cancel { instance: Key::ROOT, reason } => {
            Ok((state.abandon(occasion.now, reason.as_deref().unwrap_or("it was cancelled in quarantine"))?, None))
        }
        _ => Ok((Changes::none(root.head.clone()), Some(fault.into()))),
    }
}

fn quarantined() -> Error {
    Error::Conflict(
        "The instance is in quarantine after a fault of the server's own, and the request was not carried out. \
         It can be cancelled, or resumed by an administrator once the fault is mended."
            .into(),
    )
}
