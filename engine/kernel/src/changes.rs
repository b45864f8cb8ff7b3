//! What a step did. It is stored wholly or not at all.

use std::sync::Arc;

use stepwell_scripting::{Fields, Name, Value};

use crate::migration::Report;
use crate::tables::Written;
use crate::{Event, Head, InstanceView, Key, Part, PartId, UserId, ValueId, Wait};

#[derive(Clone, Debug)]
pub struct Changes {
    /// The root's own record, as it now is.
    pub head: Arc<Head>,
    /// Further records to write, or with `None` to delete.
    pub parts: Vec<(PartId, Option<Arc<Part>>)>,
    pub values: Vec<(ValueId, Option<Value>)>,
    /// The instances that started, ended, restarted, or got another title or version. The head says whether the root is suspended.
    pub instances: Vec<InstanceChange>,
    /// A wait that opened and closed within the step is only in the history.
    pub waits: Vec<WaitChange>,
    pub history: Vec<Event>,
    /// What must leave the root once the step is committed.
    pub effects: Vec<Effect>,
    /// The rows of tables.
    pub rows: Written,
    /// What a migration or repair came to.
    pub report: Option<Box<Report>>,
}

impl Changes {
    /// Writes this head, and nothing else.
    pub fn none(head: Arc<Head>) -> Self {
        Changes {
            head,
            parts: Vec::new(),
            values: Vec::new(),
            instances: Vec::new(),
            waits: Vec::new(),
            history: Vec::new(),
            effects: Vec::new(),
            rows: Written::new(),
            report: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct InstanceChange {
    pub is_new: bool,
    /// A called instance that has ended is gone from the state, so this is the last word on it.
    pub instance: InstanceView,
}

#[derive(Clone, Debug)]
pub enum WaitChange {
    Opened(Wait),
    /// A task has another assignee, a timer its next occurrence, or any wait another version.
    Changed(Wait),
    /// The command that this step ran was what it waited for.
    Fulfilled(Wait),
    Withdrawn(Wait),
}

impl WaitChange {
    pub fn wait(&self) -> &Wait {
        let (Self::Opened(wait) | Self::Changed(wait) | Self::Fulfilled(wait) | Self::Withdrawn(wait)) = self;
        wait
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// For other roots and for signal start events. This root has had it already.
    Signal {
        name: Name,
        variables: Fields,
    },
    Message {
        name: Name,
        correlation_key: Name,
        variables: Fields,
    },
    /// A script's named event, for webhooks and mail.
    Emitted {
        instance: Key,
        element: Name,
        name: Name,
        payload: Value,
    },
    Notice(Notice),
    Mail(Box<Mail>),
    /// An upload that a form has accepted now belongs to this root.
    Attached {
        file: Name,
        uploader: UserId,
    },
}

/// What a mail step sends. It has a recipient, no header holds a control character, and values in `html` are escaped.
#[derive(Clone, Debug, PartialEq)]
pub struct Mail {
    pub instance: Key,
    pub element: Name,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub bcc: Vec<String>,
    pub reply_to: Option<String>,
    pub subject: String,
    pub text: Option<String>,
    pub html: Option<String>,
}

/// Something that people should be told. A new task needs none: it is in their inbox.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub kind: NoticeKind,
    pub instance: Key,
    pub task: Option<Key>,
    pub users: Vec<UserId>,
    pub roles: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    Reminder,
    Nudge,
    Escalation,
    Return,
    Copy,
}

impl NoticeKind {
    /// As notifications spell it.
    pub fn name(self) -> &'static str {
        match self {
            NoticeKind::Reminder => "task.reminded",
            NoticeKind::Nudge => "task.nudged",
            NoticeKind::Escalation => "task.escalated",
            NoticeKind::Return => "request.returned",
            NoticeKind::Copy => "request.copied",
        }
    }
}
