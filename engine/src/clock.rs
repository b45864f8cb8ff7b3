//! The one source of the time of day, which tests can move.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::{SignedDuration, Timestamp};

/// The system's clock, plus an offset that is zero outside tests. Clones share the offset.
#[derive(Debug, Clone, Default)]
pub struct Clock {
    offset_micros: Arc<AtomicI64>,
    #[cfg(test)]
    is_stopped: bool,
}

impl Clock {
    /// Now, in whole microseconds, so that a time is the same after storage.
    pub fn now(&self) -> Timestamp {
        let system = Timestamp::now();
        #[cfg(test)]
        let system = if self.is_stopped { Timestamp::UNIX_EPOCH } else { system };
        instant(system.as_microsecond().saturating_add(self.offset_micros.load(Ordering::Relaxed)))
    }

    /// One that moves only when it is told to.
    #[cfg(test)]
    pub(crate) fn stopped() -> Self {
        Clock { is_stopped: true, ..Clock::default() }
    }

    /// Moves this clock and its clones forward.
    pub fn advance(&self, by: SignedDuration) {
        self.offset_micros.fetch_add(i64::try_from(by.as_micros()).unwrap_or(i64::MAX), Ordering::Relaxed);
    }
}

/// A stored time. Its inverse is [`Timestamp::as_microsecond`].
pub fn instant(micros: i64) -> Timestamp {
    Timestamp::from_microsecond(micros).unwrap_or(if micros < 0 { Timestamp::MIN } else { Timestamp::MAX })
}
