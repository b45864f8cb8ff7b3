//! An instance's history.

use async_graphql::{Context, Enum, ID, Object};
use stepwell_engine::Result;
use stepwell_engine::service::history::Entry;
use stepwell_kernel::{self as kernel, Address, RootId};

use super::api_keys::UsedApiKey;
use super::scalars::{DateTime, Json};
use super::users::User;

/// What happened.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "kernel::EventKind")]
enum HistoryKind {
    /// An instance started.
    InstanceStarted,
    /// An instance completed. `elementId` is the last end reached, and `detail` the outcome.
    InstanceCompleted,
    /// A terminate end was reached. `value` is the reason.
    InstanceTerminated,
    /// An instance was cancelled. `value` is the reason.
    InstanceCancelled,
    /// The root was suspended.
    InstanceSuspended,
    /// The root was resumed.
    InstanceResumed,
    /// An element was entered. `detail` is the flow that led there.
    ElementEntered,
    /// An element finished.
    ElementLeft,
    /// An element was entered and left with nothing in between. `detail` is the flow that led there.
    ElementPassed,
    /// An element was interrupted.
    ElementCancelled,
    /// A token reached a join by the flow in `detail`.
    JoinReached,
    /// The variable in `detail` got `value`. `elementId` is its scope, unless that is the instance.
    VariableSet,
    /// A task was created. `user` is its assignee.
    TaskCreated,
    /// A task was claimed by, or assigned to, `user`. `value` is an administrator's reason.
    TaskAssigned,
    /// A task went back to its candidates.
    TaskReleased,
    /// A task was completed. `detail` is the outcome, and `value` the comment.
    TaskCompleted,
    /// An administrator acted on a task that was not theirs. `value` is the reason.
    TaskOverridden,
    /// A task was returned to the step in `detail`. For this and the other approval actions, `value` is the comment.
    TaskReturned,
    /// The system decided a task, on the outcome in `detail`.
    TaskTimedOut,
    /// An earlier answer of `user`, in `detail`, was counted without asking again.
    TaskSkipped,
    /// A task was opened to more people.
    TaskEscalated,
    /// `user` was asked for an opinion.
    TaskDelegated,
    /// An opinion came back. `detail` is the outcome that it advises.
    OpinionGiven,
    /// `user` was added as a signer.
    SignerAdded,
    /// A signer who was added before the task's owner answered with the outcome in `detail`.
    TaskSigned,
    /// `user` was sent a copy.
    CopySent,
    /// Someone commented.
    Commented,
    /// The initiator nudged the approvers.
    Nudged,
    /// The initiator fetched the request back.
    Recalled,
    /// Someone took back their decision on the task in `subjectId`.
    TakenBack,
    /// A job was created. `detail` is its topic.
    JobCreated,
    /// A job was completed.
    JobCompleted,
    /// The worker named in `detail` leased a job.
    JobLeased,
    /// An attempt at a job or an HTTP call failed. `value` says why.
    JobFailed,
    /// A mail step handed its mail over for sending. `value` is the subject.
    MailSent,
    /// A timer fired.
    TimerFired,
    /// The message named in `detail` arrived.
    MessageReceived,
    /// The message named in `detail` was sent.
    MessageSent,
    /// The signal named in `detail` arrived.
    SignalReceived,
    /// The signal named in `detail` was thrown.
    SignalThrown,
    /// An error was thrown. `detail` is its code, and `value` its message.
    ErrorThrown,
    /// An escalation was thrown. `detail` is its code.
    EscalationThrown,
    /// A script emitted the event named in `detail`.
    EventEmitted,
    /// The instance in `subjectId` was called.
    InstanceCalled,
    /// An incident was raised. `value` says why.
    IncidentRaised,
    /// An incident was retried.
    IncidentRetried,
    /// A failed health check was waived. `value` is the reason.
    IncidentWaived,
    /// Something failed that may not hold the instance up. `value` says what.
    Warned,
    /// A decision was made. `detail` is its key. `value` has its `version`, and the `rules` that fired.
    DecisionMade,
    /// A script wrote to the table in `detail`. `value` has the row's `key`, and the changed `values`, or null if it is gone.
    RowWritten,
    /// The instance moved to another version. `detail` gives both, as `1 → 2`.
    InstanceMigrated,
    /// The instance was repaired. `value` is the reason, and the entries that follow say what changed.
    InstanceRepaired,
    /// An instance that had ended was reopened.
    InstanceRestarted,
    /// A migration or repair was forced. `value` is what would have blocked it.
    ProofOverridden,
    /// An incident was skipped. `value` is the reason.
    IncidentSkipped,
    /// A timer was rescheduled. `value` is when it is now due.
    TimerRescheduled,
    /// The variable in `detail` was removed.
    VariableRemoved,
    /// A person, or all of the instance's data, was erased from it and from the entries before this one.
    DataErased,
}

pub struct HistoryEntry(pub RootId, pub Entry);

/// One thing that happened to an instance.
#[Object]
impl HistoryEntry {
    /// What happened. Each kind explains the other fields.
    async fn kind(&self) -> HistoryKind {
        self.1.event.kind.into()
    }

    /// When it happened.
    async fn at(&self) -> DateTime {
        DateTime(self.1.at)
    }

    /// Whose request led to it. Null if the server acted by itself.
    async fn actor(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, self.1.actor).await
    }

    /// The API key with which the request was made: for itself, or for the user who is the `actor`.
    async fn api_key(&self, context: &Context<'_>) -> Result<Option<UsedApiKey>> {
        UsedApiKey::mentioned(context, self.1.api_key).await
    }

    /// Whom the actor stood in for.
    async fn on_behalf_of(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, self.1.event.on_behalf_of).await
    }

    /// The round of an approval action, from 1. Each return, recall or take-back opens a new one.
    async fn round(&self) -> Option<u32> {
        self.1.event.round
    }

    /// The instance in which it happened.
    async fn instance_id(&self) -> ID {
        Address { root: self.0, key: self.1.event.instance }.into()
    }

    /// The element at which it happened.
    async fn element_id(&self) -> Option<&str> {
        self.1.event.element.as_deref()
    }

    /// That element's name, in the version that the instance is on now.
    async fn element_name(&self) -> Option<&str> {
        self.1.element_name.as_deref()
    }

    /// A name from the model, such as that of a flow, variable or outcome.
    async fn detail(&self) -> Option<&str> {
        self.1.event.detail.as_deref()
    }

    /// The id of the task, job, incident or called instance concerned.
    async fn subject_id(&self) -> Option<ID> {
        self.1.event.subject.map(|key| Address { root: self.0, key }.into())
    }

    /// The user concerned, such as a new assignee.
    async fn user(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, self.1.event.user).await
    }

    /// Data, or someone's words. All but viewers of the process see only people's words, and what their own forms show.
    async fn value(&self) -> Option<Json> {
        self.1.event.value.as_ref().map(|value| Json(value.to_json()))
    }
}
