//! The kinds of mail, and what tenants and users choose about them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use stepwell_kernel::NoticeKind;

use super::SmtpServer;

/// The numbers are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Language {
    #[default]
    En = 0,
    Zh = 1,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::En, Self::Zh];
}

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MailKind {
    NewTask = 0,
    Reminder = 1,
    Nudge = 2,
    Escalation = 3,
    Return = 4,
    Copy = 5,
    Result = 6,
    Incident = 7,
    Invitation = 8,
    PasswordReset = 9,
    Step = 10,
    Test = 11,
}

impl MailKind {
    pub const WITH_TEMPLATES: [Self; 10] = [
        Self::NewTask,
        Self::Reminder,
        Self::Nudge,
        Self::Escalation,
        Self::Return,
        Self::Copy,
        Self::Result,
        Self::Incident,
        Self::Invitation,
        Self::PasswordReset,
    ];

    pub fn can_be_muted(self) -> bool {
        !matches!(self, Self::Invitation | Self::PasswordReset | Self::Step | Self::Test)
    }

    /// Whether whoever reads it can sign in as its recipient.
    pub fn is_secret(self) -> bool {
        matches!(self, Self::Invitation | Self::PasswordReset)
    }
}

impl From<NoticeKind> for MailKind {
    fn from(kind: NoticeKind) -> Self {
        match kind {
            NoticeKind::Reminder => Self::Reminder,
            NoticeKind::Nudge => Self::Nudge,
            NoticeKind::Escalation => Self::Escalation,
            NoticeKind::Return => Self::Return,
            NoticeKind::Copy => Self::Copy,
        }
    }
}

/// A tenant's choices.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MailSettings {
    /// For users who have chosen none.
    pub language: Language,
    /// Its password is sealed.
    pub server: Option<SmtpServer>,
}

/// A user's choices.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Preferences {
    pub language: Option<Language>,
    pub muted: BTreeSet<MailKind>,
}
