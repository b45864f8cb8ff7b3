//! A sum over a sliding window of time, kept as two numbers.

use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

pub(super) struct Meter {
    window: Duration,
    sums: Mutex<Sums>,
}

/// Of the present window, and of the one before it.
struct Sums {
    began: Instant,
    present: f64,
    previous: f64,
}

impl Meter {
    pub fn new(window: Duration) -> Self {
        Meter { window, sums: Mutex::new(Sums { began: Instant::now(), present: 0.0, previous: 0.0 }) }
    }

    pub fn level(&self) -> f64 {
        self.advance().1
    }

    pub fn add(&self, amount: f64) {
        self.add_if_below(amount, f64::INFINITY);
    }

    /// Says whether it was.
    pub fn add_if_below(&self, amount: f64, ceiling: f64) -> bool {
        let (mut sums, level) = self.advance();
        if level < ceiling {
            sums.present += amount;
        }
        level < ceiling
    }

    /// With the level, for which the previous window's sum is taken to have been spread evenly.
    fn advance(&self) -> (MutexGuard<'_, Sums>, f64) {
        let (mut sums, now) = (self.sums.lock(), Instant::now());
        if now >= sums.began + self.window * 2 {
            *sums = Sums { began: now, present: 0.0, previous: 0.0 };
        } else if now >= sums.began + self.window {
            *sums = Sums { began: sums.began + self.window, present: 0.0, previous: sums.present };
        }
        let level = sums.present + sums.previous * (1.0 - (now - sums.began).div_duration_f64(self.window));
        (sums, level)
    }
}
