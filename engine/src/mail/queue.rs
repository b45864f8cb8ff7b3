//! One mail to one recipient, and the statuses that it goes through.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Body, Letter};
use crate::outbound::retry_delay;

const MAX_ERROR_CHARS: usize = 500;

/// What caused a mail, and which of its recipients this one is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MailId(pub i64, pub i64);

impl MailId {
    pub fn parse(text: &str) -> Option<Self> {
        let (cause, serial) = text.trim().split_once('-')?;
        Some(Self(i64::from_str_radix(cause, 16).ok()?, i64::from_str_radix(serial, 16).ok()?))
    }
}

impl fmt::Display for MailId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:x}-{:x}", self.0, self.1)
    }
}

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MailStatus {
    Queued = 0,
    Sent = 1,
    Failed = 2,
    /// No server is set.
    Logged = 3,
    /// It was obsolete before it could leave.
    Dropped = 4,
}

impl MailStatus {
    pub(crate) const ALL: [Self; 5] = [Self::Queued, Self::Sent, Self::Failed, Self::Logged, Self::Dropped];
}

#[derive(Clone)]
pub struct Mail {
    pub id: MailId,
    pub status: MailStatus,
    pub created_at: Timestamp,
    /// Only queued mail is due.
    pub due_at: Option<Timestamp>,
    pub attempts: i64,
    pub error: Option<String>,
    pub letter: Letter,
}

impl Mail {
    /// Due at once, or else only for the log.
    pub(crate) fn new(id: MailId, letter: Letter, now: Timestamp, has_server: bool) -> Self {
        let (status, due_at) = (MailStatus::Queued, Some(now));
        let mail = Self { id, status, created_at: now, due_at, attempts: 0, error: None, letter };
        if has_server { mail } else { mail.settled(MailStatus::Logged, None) }
    }

    /// Out of the queue. A link that signs someone in is kept no longer than it is needed.
    pub(crate) fn settled(mut self, status: MailStatus, error: Option<&str>) -> Self {
        if self.letter.kind.is_secret() {
            self.letter.body = Body::Erased;
        }
        Self { status, due_at: None, error: error.map(printable), ..self }
    }

    /// After an attempt that failed for a reason which may pass.
    pub(super) fn postponed(self, error: &str, now: Timestamp) -> Self {
        let earlier_attempts = i16::try_from(self.attempts - 1).unwrap_or(i16::MAX);
        match retry_delay(earlier_attempts, self.id.0, None) {
            Some(delay) => Self { due_at: Some(now + delay), error: Some(printable(error)), ..self },
            None => self.settled(MailStatus::Failed, Some(error)),
        }
    }
}

/// A server may answer anything.
fn printable(error: &str) -> String {
    super::letter::one_line(error, MAX_ERROR_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mail::MailKind;

    #[test]
    fn a_mail_is_tried_for_about_three_days_and_then_its_link_is_erased() {
        let start = Timestamp::UNIX_EPOCH;
        let letter = Letter::new(MailKind::Invitation, String::new(), "ann@example.com", "", Body::Sealed(vec![1]));
        let (mut mail, mut times) = (Mail::new(MailId(0, 1), letter, start, true), Vec::new());
        while let Some(now) = mail.due_at {
            times.push(now.duration_since(start).as_secs());
            mail = Mail { attempts: mail.attempts + 1, ..mail }.postponed("busy", now);
        }
        assert_eq!(times[..3], [0, 5, 15]);
        assert!((70..=78).contains(&(times.last().unwrap() / 3600)));
        assert_eq!(mail.status, MailStatus::Failed);
        assert!(matches!(mail.letter.body, Body::Erased));
    }
}
