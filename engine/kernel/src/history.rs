//! The record of what happened. It is for people to read, and is never replayed.

use serde::{Deserialize, Serialize, Serializer};
use serde_repr::{Deserialize_repr, Serialize_repr};
use stepwell_scripting::{Name, Value};

use crate::{Key, UserId};

/// One thing that happened. Who caused it, and when, is the same for all the events of a step.
///
/// It is stored without the fields at its end that have their defaults, so the rarest come last.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    #[serde(default)]
    pub element: Option<Name>,
    /// A name from the model, which each kind explains.
    #[serde(default)]
    pub detail: Option<Name>,
    /// The task, job or incident concerned, or the called instance.
    #[serde(default)]
    pub subject: Option<Key>,
    /// For an approval action: its round, from 1.
    #[serde(default)]
    pub round: Option<u32>,
    #[serde(default)]
    pub user: Option<UserId>,
    #[serde(default)]
    pub instance: Key,
    /// Whom the actor of an approval action stood in for.
    #[serde(default)]
    pub on_behalf_of: Option<UserId>,
    /// Business data and people's words. Stored apart from the rest, so that erasure can rewrite it.
    #[serde(skip)]
    pub value: Option<Value>,
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Event { kind, element, detail, subject, round, user, instance, on_behalf_of, value: _ } = self;
        if *instance != Key::default() || on_behalf_of.is_some() {
            (kind, element, detail, subject, round, user, instance, on_behalf_of).serialize(out)
        } else if subject.is_some() || round.is_some() || user.is_some() {
            (kind, element, detail, subject, round, user).serialize(out)
        } else {
            (kind, element, detail).serialize(out)
        }
    }
}

/// The numbers are stored: never reuse one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize_repr, Deserialize_repr)]
#[repr(u8)]
pub enum EventKind {
    InstanceStarted = 1,
    /// `element` is the last end reached, `detail` the outcome.
    InstanceCompleted = 2,
    /// `value` is the reason.
    InstanceTerminated = 3,
    /// `value` is the reason.
    InstanceCancelled = 4,
    InstanceSuspended = 5,
    InstanceResumed = 6,
    /// `detail` is the flow that led here.
    ElementEntered = 10,
    ElementLeft = 11,
    /// Entered and left with nothing in between. `detail` is the flow that led here.
    ElementPassed = 12,
    ElementCancelled = 13,
    /// A token reached a join by the flow in `detail`.
    JoinReached = 14,
    /// `detail` is the variable, and `element` its scope unless that is the instance.
    VariableSet = 20,
    /// `user` is the assignee.
    TaskCreated = 30,
    /// `user` is the new assignee, and `value` an administrator's reason.
    TaskAssigned = 31,
    TaskReleased = 32,
    /// `detail` is the outcome, `value` the comment.
    TaskCompleted = 33,
    /// An administrator acted on a task that was not theirs. `value` is the reason.
    TaskOverridden = 34,
    /// `detail` is the step returned to. For this and the other approval actions, `value` is the comment.
    TaskReturned = 35,
    /// The system decided, on the outcome in `detail`.
    TaskTimedOut = 36,
    /// An earlier answer of `user`, in `detail`, was counted without asking again.
    TaskSkipped = 37,
    TaskEscalated = 38,
    /// `user` was asked for an opinion.
    TaskDelegated = 70,
    /// `detail` is the outcome that they advise. The task stays open.
    OpinionGiven = 71,
    /// `user` is the signer.
    SignerAdded = 72,
    /// A signer who was added before the owner has answered. The task stays open.
    TaskSigned = 73,
    /// `user` may now read the request.
    CopySent = 74,
    Commented = 75,
    Nudged = 76,
    Recalled = 77,
    TakenBack = 78,
    /// `detail` is the topic.
    JobCreated = 40,
    JobCompleted = 41,
    /// `detail` is the worker.
    JobLeased = 42,
    /// `value` says why.
    JobFailed = 43,
    /// `value` is the subject.
    MailSent = 44,
    TimerFired = 50,
    /// For these, `detail` is the name or code.
    MessageReceived = 51,
    MessageSent = 52,
    SignalReceived = 53,
    SignalThrown = 54,
    /// `value` is the error's message.
    ErrorThrown = 55,
    EscalationThrown = 56,
    EventEmitted = 57,
    InstanceCalled = 58,
    /// `value` says why.
    IncidentRaised = 60,
    IncidentRetried = 61,
    /// `value` is the reason.
    IncidentWaived = 62,
    /// Something failed that may not hold the instance up. `value` says what.
    Warned = 63,
    /// `detail` is the decision. `value` has its `version`, and the `rules` that fired.
    DecisionMade = 64,
    /// `detail` is the table. `value` has the row's `key`, and the `values` that changed, or null if it was deleted.
    RowWritten = 66,
    /// `detail` gives the two versions, as `1 → 2`.
    InstanceMigrated = 100,
    /// `value` is the reason.
    InstanceRepaired = 101,
    InstanceRestarted = 102,
    /// A migration or repair was forced. `value` is what would have blocked it.
    ProofOverridden = 103,
    /// `value` is the reason.
    IncidentSkipped = 104,
    /// `value` is when it is now due.
    TimerRescheduled = 105,
    /// `detail` is the variable.
    VariableRemoved = 106,
    /// A person, or all of the root's data, was erased from it and from the events before this one.
    DataErased = 110,
}

impl Event {
    pub(crate) fn new(kind: EventKind, instance: Key, element: Option<Name>) -> Self {
        Event {
            kind,
            instance,
            element,
            detail: None,
            subject: None,
            user: None,
            round: None,
            on_behalf_of: None,
            value: None,
        }
    }

    pub(crate) fn detail(&mut self, detail: impl Into<Option<Name>>) -> &mut Self {
        self.detail = detail.into();
        self
    }

    pub(crate) fn subject(&mut self, subject: Key) -> &mut Self {
        self.subject = Some(subject);
        self
    }

    pub(crate) fn user(&mut self, user: Option<UserId>) -> &mut Self {
        self.user = user;
        self
    }

    pub(crate) fn words(&mut self, words: impl Into<Option<String>>) -> &mut Self {
        self.value = words.into().map(Value::from);
        self
    }
}
