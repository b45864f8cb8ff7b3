//! What a scan found. It counts every problem, and keeps the first few of each kind.

use jiff::Timestamp;
use serde::Serialize;

const MAX_PROBLEMS_PER_KIND: usize = 100;

/// A kind of problem, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ProblemKind {
    Damaged,
    Quarantined,
    CannotFinish,
    Incident,
    BarredTask,
    Leftover,
    OverdueTimer,
    UntakenJob,
    DeliveryBacklog,
    OutboxBacklog,
    Unproven,
}

impl ProblemKind {
    /// The others are only worth knowing: they neither fail a scan nor notify anyone.
    pub fn needs_attention(self) -> bool {
        self != Self::Unproven
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Damaged => "Instances whose stored state cannot be read",
            Self::Quarantined => "Instances in quarantine",
            Self::CannotFinish => "Instances that can no longer finish",
            Self::Incident => "Open incidents",
            Self::BarredTask => "Tasks that their holder may not do",
            Self::Leftover => "Leftovers of ended instances",
            Self::OverdueTimer => "Overdue timers",
            Self::UntakenJob => "Jobs that no worker takes",
            Self::DeliveryBacklog => "Messages, signals and steps that are overdue",
            Self::Unproven => "Instances too intricate to judge",
            Self::OutboxBacklog => "Events that a webhook has not taken",
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Damaged => "Check that this Stepwell is as new as the server. If it is, restore a backup.",
            Self::Quarantined => "Report the fault. Then resume each instance to try again, or cancel it.",
            Self::CannotFinish => {
                "Repair each one: at a join, `addToken` on the input that is missing. If the model is at fault, deploy a \
                 mended one and migrate them."
            }
            Self::BarredTask => "Transfer each task to someone whom its four-eyes rule allows.",
            Self::Incident => "Mend the cause and retry each one, or waive a health check.",
            Self::Leftover => {
                "Stepwell never leaves these, so rows were changed from outside, or this is a bug to report."
            }
            Self::OverdueTimer => "Check that a server is running, and read its log. `fireTimer` fires one by hand.",
            Self::UntakenJob => "Start a worker for the topic, or answer the jobs with `completeJob`.",
            Self::DeliveryBacklog => "Check that a server is running and keeps up, and read its log.",
            Self::Unproven => "They may be well. Splitting the model into subprocesses lets the search decide.",
            Self::OutboxBacklog => "Read the webhook's log and mend its receiver. Then call `replayWebhookDeliveries`.",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub message: String,
    /// For jobs, that of the oldest.
    pub instance_id: Option<String>,
    pub process: Option<String>,
    pub element_id: Option<String>,
    pub since: Option<Timestamp>,
    /// How many things it stands for, such as the jobs of one topic.
    pub count: u64,
}

impl Problem {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Problem { message: message.into(), count: 1, ..Problem::default() }
    }
}

/// All problems of one kind.
#[derive(Clone, Debug, Serialize)]
pub struct Symptom {
    pub kind: ProblemKind,
    /// Includes those that are not listed.
    pub count: u64,
    pub problems: Vec<Problem>,
}

/// Of one tenant.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// The live roots that were looked at.
    pub instances_examined: u64,
    /// In the order of their kinds.
    pub symptoms: Vec<Symptom>,
}

impl Diagnosis {
    pub fn is_healthy(&self) -> bool {
        !self.symptoms.iter().any(|symptom| symptom.kind.needs_attention())
    }

    pub(super) fn add(&mut self, kind: ProblemKind, problem: Problem) {
        let at = self.symptoms.binary_search_by_key(&kind, |symptom| symptom.kind).unwrap_or_else(|at| {
            self.symptoms.insert(at, Symptom { kind, count: 0, problems: Vec::new() });
            at
        });
        let symptom = &mut self.symptoms[at];
        symptom.count += problem.count;
        if symptom.problems.len() < MAX_PROBLEMS_PER_KIND {
            symptom.problems.push(problem);
        }
    }
}
