//! When a webhook delivery or a mail is tried again.

use std::time::Duration;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
/// Close together at first, so that a receiver which only restarts is not left waiting.
const RETRY_DELAYS_SECONDS: [u64; 14] = [
    5,
    10,
    30,
    MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    5 * HOUR,
    10 * HOUR,
    14 * HOUR,
    18 * HOUR,
    20 * HOUR,
];
const MAX_RETRY_AFTER: Duration = Duration::from_secs(24 * HOUR);

/// Nothing, after the last try. Up to a tenth is added, so that deliveries which failed together do not return together.
pub(crate) fn retry_delay(earlier_tries: i16, event: i64, asked_for: Option<Duration>) -> Option<Duration> {
    let delay = Duration::from_secs(*RETRY_DELAYS_SECONDS.get(usize::try_from(earlier_tries).ok()?)?);
    let spread = delay / 1000 * (event.unsigned_abs() % 101) as u32;
    Some((delay + spread).max(asked_for.unwrap_or_default().min(MAX_RETRY_AFTER)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_begin_after_five_seconds_and_end_after_about_three_days() {
        for event in 0..200 {
            let delays: Vec<_> = (0..).map_while(|tries| retry_delay(tries, event, None)).collect();
            assert!((5000..=5500).contains(&delays[0].as_millis()));
            assert!((70..=78).contains(&(delays.iter().sum::<Duration>().as_secs() / HOUR)));
        }
    }

    #[test]
    fn a_receiver_may_put_a_retry_off_but_not_for_ever() {
        assert_eq!(retry_delay(0, 0, Some(Duration::from_secs(90))), Some(Duration::from_secs(90)));
        assert_eq!(retry_delay(0, 0, Some(Duration::ZERO)), Some(Duration::from_secs(5)));
        assert_eq!(retry_delay(0, 0, Some(Duration::MAX)), Some(MAX_RETRY_AFTER));
    }
}
