//! At the level `trace`, logs each statement without its values. At any other level, nothing here runs.

use std::cell::Cell;
use std::num::NonZeroU32;

use diesel::SqliteConnection;
use diesel::connection::{Instrumentation, InstrumentationEvent, set_default_instrumentation};
use diesel::sqlite::ProgressDecision;
use tracing::Level;

/// Diesel writes the bound values after this.
const VALUES_MARK: &str = " -- binds: ";

thread_local! {
    /// Those that SQLite's virtual machine has taken for the statement that this thread is running.
    static STEPS: Cell<u64> = const { Cell::new(0) };
}

/// For the connections that are opened from now on.
pub(super) fn log_statements() {
    if tracing::enabled!(Level::TRACE) {
        let logger = || Some(Box::new(log) as Box<dyn Instrumentation>);
        set_default_instrumentation(logger).expect("nothing panics while it sets Diesel's instrumentation");
    }
}

/// The steps tell a statement that seeks from one that scans.
pub(super) fn count_steps(connection: &mut SqliteConnection) {
    if tracing::enabled!(Level::TRACE) {
        connection.on_progress(NonZeroU32::MIN, || {
            STEPS.set(STEPS.get() + 1);
            ProgressDecision::Continue
        });
    }
}

fn log(event: InstrumentationEvent<'_>) {
    if let InstrumentationEvent::FinishQuery { query, .. } = event {
        let (text, steps) = (query.to_string(), Some(STEPS.take()).filter(|steps| *steps > 0));
        tracing::trace!(sql = text.split(VALUES_MARK).next(), steps, "statement");
    }
}
