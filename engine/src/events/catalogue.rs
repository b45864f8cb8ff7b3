//! The types of event.

/// Begins the type of each event that a script emits. The script's name for it follows.
pub(super) const EMITTED: &str = "emitted.";
/// Sent on request, whatever a webhook has subscribed to.
pub(crate) const PING: &str = "webhook.ping";

macro_rules! catalogue {
    ($($variant:ident = $name:literal, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum EventType {
            $(#[doc = $description] $variant,)*
        }

        impl EventType {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$variant => $description,)*
                }
            }
        }
    };
}

catalogue! {
    InstanceStarted = "instance.started", "An instance has started, as a root or by a call.";
    InstanceEnded = "instance.ended", "An instance has completed, or was terminated or cancelled. Each has exactly one.";
    InstanceSuspended = "instance.suspended", "A root instance was suspended.";
    InstanceResumed = "instance.resumed", "A root instance was resumed.";
    InstanceMigrated = "instance.migrated", "An instance was moved to another version.";
    InstanceRestarted = "instance.restarted", "A repair has reopened a root instance that had ended. It will end anew.";
    TaskCreated = "task.created", "A task has opened.";
    TaskAssigned = "task.assigned", "An open task has another assignee, or none any more.";
    TaskCompleted = "task.completed", "A task was completed, by a person or by its timeout.";
    TaskReturned = "task.returned", "A task was closed by returning its request to an earlier step.";
    TaskCancelled = "task.cancelled", "A task was withdrawn without an answer.";
    TaskReminded = "task.reminded", "A task's reminder has fallen due.";
    TaskEscalated = "task.escalated", "A task was escalated.";
    JobCreated = "job.created", "A job has opened.";
    JobCompleted = "job.completed", "A job was completed.";
    JobFailed = "job.failed", "A job has ended in an error.";
    JobCancelled = "job.cancelled", "A job was withdrawn without an answer.";
    IncidentRaised = "incident.raised", "An incident holds part of an instance.";
    IncidentResolved = "incident.resolved", "An incident was retried, waived or skipped, or has gone with what it held.";
    MigrationFinished = "migration.finished", "A migration has dealt with all of its instances, or was cancelled.";
    BatchFinished = "batch.finished", "A batch of repairs has dealt with all of its instances, or was cancelled.";
    Emitted = "emitted.*", "A script called `emit`. The type is `emitted.` and the name that it gave.";
}
