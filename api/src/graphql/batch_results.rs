//! What a migration or a repair makes of its instances, in a preview and in a batch alike.

use std::ops::RangeInclusive;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use stepwell_engine::batches::{self, GroupId, Groups, Outcome, Verdict};
use stepwell_engine::service::batches::{RootResult, previewed_results};
use stepwell_engine::{Page, Result};
use stepwell_kernel::migration::{self as kernel, Report};
use stepwell_kernel::{Address, Key};

use super::caller;
use super::instances::Instance;
use super::paging::{Connection, page_request};

/// Why an instance is left as it is.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "kernel::Reason")]
enum BlockReason {
    /// It has ended.
    Ended,
    /// It is on the target version already.
    AlreadyMigrated,
    /// Nothing in it runs the version that the plan is from.
    OtherVersion,
    /// Work is open at an element that the target lacks. Map, move or cancel it.
    Unmapped,
    /// Work is open at an element that the target has as another kind. Move or cancel it.
    KindChanged,
    /// An answer has been given that the target does not offer.
    OutcomeGone,
    /// A token would enter or leave one item of a loop.
    CrossesLoop,
    /// It would be left with no token.
    NothingLeft,
    /// It is past a new step, and the plan leaves such instances where they are.
    PastNewStep,
    /// Going back to a new step, or the new order of steps, would repeat something that has left Stepwell.
    WouldRepeat,
    /// Two of its tokens would pass the same steps, which the model by itself never does. Cancel one.
    RunsTwice,
    /// A script or an expression failed on its data.
    ScriptFailed,
    /// The proof shows that it could get stuck from where it would land.
    CannotFinish,
    /// The proof ran out of its budget.
    Unproven,
    /// The repair names an element that its version lacks.
    NoSuchElement,
    /// It has nothing to act on where the repair, or the choice of steps, expects something.
    NothingThere,
    /// Its state does not allow this, as when it is already suspended or is in quarantine.
    Refused,
}

/// Something that a migration or a repair does to an instance, and that is worth knowing.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "kernel::NoteKind")]
enum NoteKind {
    /// It is already past this new step, and skips it.
    SkipsNewStep,
    /// It goes back to this new step.
    SentThrough,
    /// It may pass this step again.
    Repeats,
    /// Its token is moved away from here.
    Moved,
    /// Its work here is cancelled.
    Cancelled,
    /// It starts here.
    Started,
    /// This new step counts as done.
    CountedAsDone,
    /// It begins to listen for this event.
    Armed,
    /// It no longer listens for this event.
    Disarmed,
    /// It keeps its times here, though the target gives others.
    TimerKept,
    /// Its times here are set anew.
    TimerReset,
    /// It keeps its people here, though the target assigns otherwise.
    AssignmentKept,
    /// This task is assigned anew.
    Reassigned,
    /// This task is offered anew, since a four-eyes rule bars whoever had it.
    OfferedAnew,
    /// This task no longer waits for a delegate or an added signer.
    HandoverDropped,
    /// It can no longer be returned to this finished step.
    ReturnLost,
    /// The version that it moves to is retired.
    OntoRetiredVersion,
    /// It loses a local variable of this scope.
    VariableDropped,
    /// This finished step can no longer be compensated.
    NotCompensated,
    /// It is forced past the check that would have blocked it.
    Forced,
    /// It is held by a new incident here.
    RaisesIncident,
    /// It ends.
    Ends,
}

/// Something that is done to an instance.
#[derive(SimpleObject)]
struct ResultNote {
    /// What is done.
    kind: NoteKind,
    /// The element concerned.
    element_id: Option<String>,
    /// The same in words, to follow "The instance".
    message: String,
}

/// What becomes of an instance.
#[derive(SimpleObject, Default)]
struct BatchResult {
    /// Whether it is left as it is.
    blocked: bool,
    /// Why it is blocked.
    reason: Option<BlockReason>,
    /// Whether `force` overrides that reason.
    forceable: bool,
    /// The element at which it is blocked.
    element_id: Option<String>,
    /// The whole result in words. A group has that of its first instance.
    message: String,
    /// The ids of the steps and joins at which it waits afterwards.
    waits_at: Vec<String>,
    /// What is done to it.
    notes: Vec<ResultNote>,
}

impl From<&Verdict> for BatchResult {
    fn from(Verdict { outcome, message }: &Verdict) -> Self {
        use kernel::Reason::{CannotFinish, RunsTwice, Unproven, WouldRepeat};
        match outcome {
            Outcome::Blocked(reason, element) => Self {
                blocked: true,
                reason: Some((*reason).into()),
                forceable: matches!(reason, CannotFinish | RunsTwice | Unproven | WouldRepeat),
                element_id: element.as_deref().map(Into::into),
                message: message.clone(),
                ..Self::default()
            },
            Outcome::Changed(report) => Self {
                message: in_words(report),
                waits_at: report.waits_at.iter().map(ToString::to_string).collect(),
                notes: Vec::from_iter(report.notes.iter().map(|note| ResultNote {
                    kind: note.kind.into(),
                    element_id: note.element.as_deref().map(Into::into),
                    message: note.message(),
                })),
                ..Self::default()
            },
        }
    }
}

fn in_words(Report { waits_at, notes }: &Report) -> String {
    let waits = (!waits_at.is_empty()).then(|| format!("waits at `{}`", waits_at.join("`, `")));
    let parts = Vec::from_iter(notes.iter().map(kernel::Note::message).chain(waits));
    if parts.is_empty() { "goes on".into() } else { parts.join("; ") }
}

/// Instances with the same result.
#[derive(SimpleObject)]
pub(super) struct ResultGroup {
    /// Give this to `results` for all of them. It holds within one batch, or one preview of unchanged instances.
    id: ID,
    /// How many they are.
    count: usize,
    /// The ids of the first few.
    sample_ids: Vec<ID>,
    /// What they have in common.
    result: BatchResult,
}

impl ResultGroup {
    pub(super) fn all(groups: &Groups) -> Vec<Self> {
        let convert = |group: &batches::Group| Self {
            id: group.id.0.into(),
            count: group.count,
            sample_ids: group.samples.iter().map(|&root| Address { root, key: Key::ROOT }.into()).collect(),
            result: (&group.verdict).into(),
        };
        groups.sorted().into_iter().map(convert).collect()
    }
}

/// What becomes of one root instance, with all that it has called.
#[derive(SimpleObject)]
pub(super) struct InstanceResult {
    /// The instance's id.
    instance_id: ID,
    /// The instance as it is now. Null if the caller may not see it.
    instance: Option<Instance>,
    /// Its result.
    result: BatchResult,
}

impl InstanceResult {
    pub(super) fn page(page: Page<RootResult>) -> Connection<Self> {
        let convert = |root: RootResult| Self {
            instance_id: root.address.into(),
            result: (&root.verdict).into(),
            instance: root.instance.map(Instance),
        };
        Connection::new(page, |root| root.cursor, convert)
    }
}

/// An id that is not a number is no group's, as is 0.
pub(super) fn group_range(group: Option<ID>, blocked: Option<bool>) -> RangeInclusive<i64> {
    GroupId::range(group.map(|id| GroupId(id.parse().unwrap_or_default())), blocked)
}

pub(super) struct Preview(pub batches::Preview);

/// What the previews of a migration and of a repair have in common.
#[Object]
impl Preview {
    /// How many root instances were chosen.
    async fn total(&self) -> usize {
        self.0.results.total()
    }

    /// How many would be left as they are.
    async fn blocked(&self) -> usize {
        self.0.results.blocked()
    }

    /// How many root instances a migration has left out, whatever its filter, since they run its source version as a called
    /// process, and whoever asked may not migrate their own.
    async fn left_out(&self) -> usize {
        self.0.results.left_out
    }

    /// The instances by result: the blocked ones first, and then the largest group first.
    async fn groups(&self) -> Vec<ResultGroup> {
        ResultGroup::all(&self.0.results)
    }

    /// Each instance's result, the blocked ones first.
    async fn results(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only those of the group with this id.")] group: Option<ID>,
        #[graphql(desc = "Only the blocked ones, or only the others.")] blocked: Option<bool>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<InstanceResult>> {
        let (groups, request) = (group_range(group, blocked), page_request(first, after)?);
        Ok(InstanceResult::page(previewed_results(caller(context), &self.0, groups, &request).await?))
    }
}
