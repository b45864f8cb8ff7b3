//! What can be asked of a root instance, and why it may be refused.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use stepwell_model::forms::FieldError;
use stepwell_scripting::{Fields, Name};

use crate::erasure::Erasure;
use crate::migration::{Block, CheckedRepair, Migration};
use crate::{DefinitionId, JobFailure, Key, Lease, Need, Person, UserId};

/// The kernel does not decide who may give a command: the caller has done that.
#[derive(Clone, Debug)]
pub enum Command {
    /// On [`State::new`](crate::State::new). Without `start_event`, the process begins at its plain one.
    Start {
        definition: DefinitionId,
        start_event: Option<Name>,
        business_key: Option<Name>,
        variables: Fields,
    },
    CompleteTask(Submission),
    /// For a [forecast](crate::forecast) alone: as if whoever has the task had approved, with no form.
    PresumeApproval {
        task: Key,
    },
    /// Makes the actor the assignee.
    ClaimTask {
        task: Key,
    },
    /// Gives a claimed task back to its candidates.
    ReleaseTask {
        task: Key,
    },
    /// Transfers the task for good.
    AssignTask {
        task: Key,
        assignee: UserId,
        reason: Option<String>,
    },
    /// Delegates the task, or adds a signer. For one who signs afterwards, see [`Submission::then_ask`].
    Involve {
        task: Key,
        user: UserId,
        role: Involvement,
        comment: Option<String>,
    },
    CopyTask {
        task: Key,
        users: Vec<UserId>,
        comment: Option<String>,
    },
    /// On an open task, or an instance.
    Comment {
        at: Key,
        text: String,
    },
    /// Reminds whoever the root is waiting for.
    Nudge,
    ReturnTask {
        task: Key,
        to: Name,
        comment: Option<String>,
    },
    Recall {
        comment: Option<String>,
    },
    /// `task` has been completed, by the actor.
    TakeBack {
        task: Key,
        comment: Option<String>,
    },
    CompleteJob {
        job: Key,
        variables: Fields,
    },
    ThrowJobError {
        job: Key,
        code: Name,
        message: Option<String>,
    },
    /// The caller has checked that a worker who acts holds the job's lease.
    WorkJob {
        job: Key,
        action: JobAction,
        /// Written with a completion, a failure or an error.
        variables: Fields,
        /// Written first, in the job's own activity.
        locals: Fields,
    },
    /// Fires the next occurrence. Unless `early`, it must be due, so that of two nodes which both try only one fires it.
    FireTimer {
        timer: Key,
        early: bool,
    },
    DeliverMessage {
        wait: Key,
        variables: Fields,
    },
    /// Waits that have closed meanwhile are passed over. A suspended instance reacts when it is resumed.
    DeliverSignal {
        waits: Vec<Key>,
        variables: Fields,
    },
    /// Writes as a script would that ran at this instance or wait.
    SetVariables {
        at: Key,
        variables: Fields,
    },
    /// Writes the variables where the incident stands, then does again what failed.
    RetryIncident {
        incident: Key,
        variables: Fields,
    },
    /// Goes on past a failed health check.
    WaiveIncident {
        incident: Key,
        reason: String,
    },
    Suspend,
    Resume,
    Cancel {
        instance: Key,
        reason: Option<String>,
    },
    /// Moves the root, and those that it has called, to other versions. The changes have a report.
    Migrate(Arc<Migration>),
    Repair(Arc<CheckedRepair>),
    /// In any status. It is refused as not open if there is nothing to erase.
    Erase(Arc<Erasure>),
    /// Goes on with the agenda that an earlier step saved.
    Continue,
}

/// What happens to a job on its way through workers' hands.
#[derive(Clone, Debug)]
pub enum JobAction {
    /// Takes a job that is ready, or renews the lease with the same id.
    Lease(Lease),
    /// Gives the job back, without counting an attempt.
    Release,
    /// The job's lease, or its rest after a failure, is over.
    Elapse,
    Complete,
    /// What is left out, the model's retry cycle decides.
    Fail {
        failure: JobFailure,
        pause: Option<SignedDuration>,
        attempts_left: Option<u32>,
    },
    Throw {
        code: Name,
        message: Option<String>,
    },
}

impl JobAction {
    /// The command, with no variables.
    pub fn on(self, job: Key) -> Command {
        Command::WorkJob { job, action: self, variables: Fields::new(), locals: Fields::new() }
    }
}

/// What someone is brought into a task for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Involvement {
    /// Their answer comes back to the owner as an opinion.
    Opinion,
    /// They act, and then the task comes back.
    SignsBefore,
    /// They join the vote.
    SignsAlongside,
}

/// A person's answer to a task.
#[derive(Clone, Debug, Default)]
pub struct Submission {
    pub task: Key,
    pub outcome: Option<Name>,
    pub variables: Fields,
    pub comment: Option<String>,
    /// Why an administrator completes a task that is not theirs.
    pub override_reason: Option<String>,
    /// With an approval: the step waits for this person too, and their answer is the one that counts.
    pub then_ask: Option<UserId>,
}

/// Who gives a command, when, and how much work it may do.
#[derive(Clone, Copy, Debug)]
pub struct Occasion<'a> {
    /// `None` for the system itself.
    pub actor: Option<&'a Person>,
    /// Whom the actor stands in for.
    pub on_behalf_of: Option<UserId>,
    pub now: Timestamp,
    pub budget: Budget,
}

/// Work is counted in agenda operations, about five to an element, plus the share of scripts.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Past this, the step saves its agenda, and a later [`Command::Continue`] goes on.
    pub work_per_step: u64,
    /// Past this without coming to rest, the instance is held at an incident.
    pub work_between_rests: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Budget { work_per_step: 10_000, work_between_rests: 2_000_000 }
    }
}

/// Why a step gave no changes.
#[derive(Debug)]
pub enum Stop {
    Rejected(Rejection),
    Needs(Vec<Need>),
}

/// A bad request. Nothing has changed.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    /// Nothing of that kind is open under that key: it has closed, or never was. Only stored rows can tell which.
    #[error("this {0} is not open")]
    NotOpen(&'static str),
    #[error("{0}")]
    Conflict(String),
    /// A rule of the model, such as four eyes, bars this person.
    #[error("{0}")]
    Forbidden(String),
    /// Why a migration or repair leaves this root as it is.
    #[error("{0}")]
    Blocked(Block),
    /// Paths begin with the input's own field: `outcome`, `variables.amount`.
    #[error("{}", .0.iter().map(|field| format!("{}: {}", field.path, field.message)).collect::<Vec<_>>().join("; "))]
    InvalidInput(Vec<FieldError>),
}

impl Rejection {
    pub(crate) fn invalid(path: &str, message: String) -> Self {
        Rejection::InvalidInput(vec![FieldError { path: path.into(), message }])
    }
}
