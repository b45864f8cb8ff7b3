//! The doctor's scan of a tenant.

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use stepwell_engine::{Result, doctor, service};

use super::caller;
use super::scalars::DateTime;

/// A kind of problem.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "doctor::ProblemKind")]
enum ProblemKind {
    /// An instance's stored state cannot be read.
    Damaged,
    /// A fault of the server's own has set an instance aside.
    Quarantined,
    /// An instance is live, but no run from where it stands reaches an end.
    CannotFinish,
    /// An incident is open.
    Incident,
    /// A task is with someone whom its four-eyes rule bars.
    BarredTask,
    /// An instance has ended, but still has a task, a wait, a timer or a called instance.
    Leftover,
    /// A timer has been due for more than five minutes.
    OverdueTimer,
    /// The jobs of a topic have been open for more than an hour.
    UntakenJob,
    /// Messages, signals or the rest of a long step have been due for more than five minutes.
    DeliveryBacklog,
    /// The search could not decide whether an instance can finish.
    Unproven,
    /// Events have not reached a webhook.
    OutboxBacklog,
}

/// What a scan found.
#[derive(SimpleObject)]
struct Diagnosis {
    /// Whether nothing needs attention.
    healthy: bool,
    /// How many live root instances were looked at.
    instances_examined: u64,
    /// One for each kind of problem that was found, the gravest first.
    symptoms: Vec<Symptom>,
}

/// All problems of one kind.
#[derive(SimpleObject)]
struct Symptom {
    /// Their kind.
    kind: ProblemKind,
    /// The kind, in words.
    title: &'static str,
    /// What to do about them.
    advice: &'static str,
    /// False for what is only worth knowing.
    needs_attention: bool,
    /// How many things are affected, listed or not.
    count: u64,
    /// The first 100 problems.
    problems: Vec<Problem>,
}

/// One thing that is wrong.
#[derive(SimpleObject)]
struct Problem {
    /// What is wrong.
    message: String,
    /// The instance. For the jobs of a topic, that of the oldest.
    instance_id: Option<ID>,
    /// The key of the process.
    process: Option<String>,
    /// The element.
    element_id: Option<String>,
    /// When it began, or fell due.
    since: Option<DateTime>,
    /// How many things it stands for, such as the jobs of one topic.
    count: u64,
}

impl From<doctor::Problem> for Problem {
    fn from(doctor::Problem { message, instance_id, process, element_id, since, count }: doctor::Problem) -> Self {
        Self { message, instance_id: instance_id.map(ID), process, element_id, since: since.map(DateTime), count }
    }
}

impl From<doctor::Symptom> for Symptom {
    fn from(doctor::Symptom { kind, count, problems }: doctor::Symptom) -> Self {
        Self {
            kind: kind.into(),
            title: kind.title(),
            advice: kind.advice(),
            needs_attention: kind.needs_attention(),
            count,
            problems: problems.into_iter().map(Into::into).collect(),
        }
    }
}

#[derive(Default)]
pub(super) struct DoctorQueries;

#[Object]
impl DoctorQueries {
    /// Scans the tenant's live instances for what will not end well by itself. Changes nothing.
    /// For those who operate every process.
    async fn doctor(&self, context: &Context<'_>) -> Result<Diagnosis> {
        let diagnosis = service::doctor::examine(caller(context)).await?;
        Ok(Diagnosis {
            healthy: diagnosis.is_healthy(),
            instances_examined: diagnosis.instances_examined,
            symptoms: diagnosis.symptoms.into_iter().map(Into::into).collect(),
        })
    }
}
