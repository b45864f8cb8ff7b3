//! The leaves of the ownership tree: what an instance is waiting for.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_model::schedule::{Occurrence, Schedule};
use stepwell_scripting::Name;

use crate::agenda::Operation;
use crate::{ADMIN_ROLE, DefinitionId, Handover, Job, Key, Person, UserId};

/// A wait as those outside the kernel see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    pub key: Key,
    pub instance: Key,
    pub definition: DefinitionId,
    /// The task, the join, or the catching, boundary or start event.
    pub element: Name,
    #[serde(with = "jiff::fmt::serde::timestamp::microsecond::required")]
    pub since: Timestamp,
    pub what: Waiting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Waiting {
    Task(Box<Task>),
    Job(Box<Job>),
    Timer(Box<Timer>),
    Message {
        name: Name,
        correlation_key: Option<Name>,
        business_key: Option<Name>,
    },
    Signal {
        name: Name,
    },
    Condition,
    /// A token on one of a join's inputs.
    Join {
        flow: Name,
    },
    Incident(Box<Incident>),
}

/// In the order in which waits are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaitKind {
    Task,
    Job,
    Timer,
    Message,
    Signal,
    Condition,
    Join,
    Incident,
}

impl WaitKind {
    pub fn noun(self) -> &'static str {
        match self {
            WaitKind::Task => "task",
            WaitKind::Job => "job",
            WaitKind::Timer => "timer",
            WaitKind::Message => "wait for a message",
            WaitKind::Signal => "wait for a signal",
            WaitKind::Condition => "wait for a condition",
            WaitKind::Join => "join",
            WaitKind::Incident => "incident",
        }
    }
}

impl Waiting {
    pub fn kind(&self) -> WaitKind {
        match self {
            Waiting::Task(_) => WaitKind::Task,
            Waiting::Job(_) => WaitKind::Job,
            Waiting::Timer(_) => WaitKind::Timer,
            Waiting::Message { .. } => WaitKind::Message,
            Waiting::Signal { .. } => WaitKind::Signal,
            Waiting::Condition => WaitKind::Condition,
            Waiting::Join { .. } => WaitKind::Join,
            Waiting::Incident(_) => WaitKind::Incident,
        }
    }

    /// The message's or signal's name, or the job's topic.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Waiting::Job(job) => Some(&job.topic),
            Waiting::Message { name, .. } | Waiting::Signal { name } => Some(name),
            _ => None,
        }
    }

    pub fn rename(&mut self, new: Name) {
        match self {
            Waiting::Job(job) => job.topic = new,
            Waiting::Message { name, .. } | Waiting::Signal { name } => *name = new,
            _ => {}
        }
    }

    pub fn due_at(&self) -> Option<Timestamp> {
        match self {
            Waiting::Task(task) => task.due_at,
            Waiting::Timer(timer) => Some(timer.next.due),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub name: Option<Name>,
    pub assignee: Option<UserId>,
    pub candidate_users: Vec<UserId>,
    pub candidate_roles: Vec<Name>,
    /// Nobody was found, so the administrators' role was added to the candidates.
    pub found_nobody: bool,
    pub due_at: Option<Timestamp>,
    pub follow_up_at: Option<Timestamp>,
    pub priority: Option<u64>,
    /// Whom the step's four-eyes rule excluded when the task was offered. The rule itself is checked at every action.
    pub excluded: Vec<UserId>,
    /// Those who have handed the task on and will get it back, the latest last.
    pub handed_on: Vec<Handover>,
}

impl Task {
    /// Whether its holder was asked only for an opinion.
    pub fn is_for_opinion(&self) -> bool {
        self.handed_on.last().is_some_and(|handover| handover.for_opinion)
    }

    pub(crate) fn for_only(&self, user: UserId) -> Task {
        let Task { due_at, follow_up_at, priority, .. } = *self;
        let (name, excluded) = (self.name.clone(), self.excluded.clone());
        Task { name, assignee: Some(user), due_at, follow_up_at, priority, excluded, ..Task::default() }
    }

    pub(crate) fn for_administrators(&self) -> Task {
        let mut task = Task { found_nobody: true, ..self.clone() };
        task.add_candidates([], [ADMIN_ROLE.into()]);
        task
    }

    pub(crate) fn add_candidates(
        &mut self,
        users: impl IntoIterator<Item = UserId>,
        roles: impl IntoIterator<Item = Name>,
    ) {
        self.candidate_users.extend(users);
        self.candidate_users.sort();
        self.candidate_users.dedup();
        self.candidate_roles.extend(roles);
        self.candidate_roles.sort();
        self.candidate_roles.dedup();
    }

    pub fn has_candidate(&self, person: &Person) -> bool {
        !self.excluded.contains(&person.id) && self.names(person)
    }

    /// Whether a person is among the candidates, before the four-eyes rule is applied.
    pub(crate) fn names(&self, person: &Person) -> bool {
        self.candidate_users.contains(&person.id) || self.candidate_roles.iter().any(|role| person.roles.contains(role))
    }

    /// Whether the task is this person's to act on: the assignee's, or while it has none, any candidate's.
    pub fn admits(&self, person: &Person) -> bool {
        self.assignee.map_or_else(|| self.has_candidate(person), |assignee| assignee == person.id)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    pub schedule: Schedule,
    pub next: Occurrence,
    /// What it does, if it is a task's own timer and not an event's.
    pub duty: Option<Duty>,
}

impl Timer {
    /// `None` if the schedule has no occurrence left.
    pub(crate) fn new(schedule: Schedule, duty: Option<Duty>) -> Option<Timer> {
        Some(Timer { next: schedule.first()?, schedule, duty })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Duty {
    Remind,
    Escalate,
    TimeOut,
}

/// A fault of the model or its data, which holds one token until someone deals with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    pub cause: Cause,
    pub message: String,
    /// What a retry runs, as a stack. The last operation is the one that failed.
    pub(crate) held: Vec<Operation>,
    /// A retry acts for whoever set the failed work going, not for the administrator who asks for it.
    pub(crate) actor: Option<UserId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// A script or expression failed, or gave a value of the wrong kind.
    Script,
    NoFlow,
    UncaughtError,
    /// The called process does not exist, or its instance was cancelled.
    Call,
    /// A health check said no, or crashed. Only this can be waived.
    HealthCheck,
    /// An endless path, runaway recursion, a huge fan-out, or the model's own cap on transitions.
    Limit,
    /// Nothing is left that could wake the instance.
    Stuck,
    /// A job or an HTTP call has failed, and has no attempt left.
    Job,
}
