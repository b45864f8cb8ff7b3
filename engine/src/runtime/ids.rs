//! Ids that follow the order of time, and need no counter in the database.

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::Result;
use crate::clock::instant;
use crate::identity::random_bytes;

/// Leaves 52 bits for microseconds, which last until the year 2112.
const NODE_BITS: u32 = 11;

/// A microsecond, then a number that this node drew at random. Should two nodes ever make the same id, the second
/// commit is lost on its primary key, and its command is run again with another.
pub(super) struct Ids {
    node: i64,
    last_micros: Mutex<i64>,
}

impl Ids {
    pub fn new() -> Result<Self> {
        let node = i64::from(u16::from_le_bytes(random_bytes()?) >> (u16::BITS - NODE_BITS));
        Ok(Ids { node, last_micros: Mutex::new(0) })
    }

    pub fn next(&self, now: Timestamp) -> i64 {
        let mut last_micros = self.last_micros.lock();
        *last_micros = now.as_microsecond().max(*last_micros + 1);
        *last_micros << NODE_BITS | self.node
    }
}

/// No id that is made from this time on is lower.
pub(crate) fn first_id_at(time: Timestamp) -> i64 {
    time.as_microsecond().saturating_mul(1 << NODE_BITS)
}

/// When an id was drawn.
pub fn made_at(id: i64) -> Timestamp {
    instant(id >> NODE_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_rise_even_if_the_clock_stands_still_or_goes_back() {
        let ids = Ids::new().unwrap();
        let made = [5000, 5000, 4000, 9000].map(|micros| ids.next(instant(micros)));
        assert_eq!(made.map(|id| id >> NODE_BITS), [5000, 5001, 5002, 9000]);
    }
}
