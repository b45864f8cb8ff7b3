//! What approval products offer on a step, and BPMN lacks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stepwell_scripting::{Name, Template};

use super::is_default;

/// The approval rules of a user task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    /// Gives the task to a manager: 1 is the direct one, 2 is theirs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manager_level: Option<u64>,
    /// Whose manager, as a username. Without it: the initiator's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manager_of: Option<Template>,
    /// Four eyes: the initiator may not act on this step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclude_initiator: bool,
    /// Four eyes: nor may anyone who has acted on one of these steps, in any round.
    #[schemars(with = "Vec<String>")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclude_steps: Vec<Name>,
    /// Passes over an assignee who has already approved in this round, if no data has changed since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip_repeat_approver: bool,
    /// Asks everyone whom the task names. The approvals needed: `all`, `any` (the first answer decides), `2` or `60%`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub vote: Option<String>,
    /// Asks the voters one after another, in the order in which they are named.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_turn: bool,
    /// The outcome that counts as a yes. It can be left out where one is called `approved`, `accept`, `yes` or the like.
    #[schemars(with = "Option<String>")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub approving_outcome: Option<Name>,
    /// Once the step is decided, these users may read the request, and are told so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub copy_users: Vec<Template>,
    /// The same, for those who hold these roles.
    #[serde(default, skip_serializing_if = "is_default")]
    pub copy_groups: Vec<Template>,
    /// When to remind whoever has the task: each a duration, a date, a cycle, or `2 working days`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reminders: Vec<Template>,
    /// When more people may act on the task: those below, else the assignee's manager, else the administrators.
    #[serde(default, skip_serializing_if = "is_default")]
    pub escalate_after: Option<Template>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub escalate_users: Vec<Template>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub escalate_groups: Vec<Template>,
    /// When the system itself decides the step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout_after: Option<Template>,
    /// The outcome that it then takes.
    #[schemars(with = "Option<String>")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout_outcome: Option<Name>,
    /// After a return from this step, the decisions in between stand for as long as the data is unchanged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub straight_back: bool,
    /// Nobody is asked: the step sends its copies, and the request goes on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub copy_only: bool,
}

/// How many approvals a vote needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quorum {
    All,
    /// The first answer decides, whichever it is.
    Any,
    Count(u64),
    Percent(u64),
}

impl Approval {
    /// `None` if the step is no vote, or its `vote` cannot be read.
    pub fn quorum(&self) -> Option<Quorum> {
        let Some(vote) = self.vote.as_deref().map(str::trim) else { return self.in_turn.then_some(Quorum::All) };
        let number = |digits: &str| digits.trim().parse().ok().filter(|&number: &u64| number > 0);
        match vote.strip_suffix('%') {
            Some(percent) => number(percent).filter(|&percent| percent <= 100).map(Quorum::Percent),
            None if vote.eq_ignore_ascii_case("all") => Some(Quorum::All),
            None if vote.eq_ignore_ascii_case("any") => Some(Quorum::Any),
            None => number(vote).map(Quorum::Count),
        }
    }

    pub fn asks_a_manager(&self) -> bool {
        self.manager_level.is_some() || self.manager_of.is_some()
    }

    /// Which of a task's outcomes counts as a yes. With no outcomes, simply completing the task does.
    pub fn approving<'a>(&'a self, outcomes: &'a [Name]) -> Option<&'a Name> {
        const WORDS: [&str; 10] =
            ["approved", "approve", "accepted", "accept", "agree", "yes", "ok", "同意", "通过", "批准"];
        let says_so =
            |outcome: &&Name| outcomes.len() == 1 || WORDS.iter().any(|word| outcome.eq_ignore_ascii_case(word));
        self.approving_outcome.as_ref().or_else(|| outcomes.iter().find(says_so))
    }
}

impl Quorum {
    pub fn approvals_needed(self, voters: u64) -> u64 {
        match self {
            Quorum::All => voters,
            Quorum::Any => 1,
            Quorum::Count(count) => count,
            Quorum::Percent(percent) => (voters * percent).div_ceil(100),
        }
    }
}

/// The three things that are called withdrawal. A model can forbid each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Withdrawal {
    /// The initiator cancels the request. An administrator always can.
    Cancel,
    /// The initiator fetches the request back to edit it, before anyone else has acted.
    Recall,
    /// An approver takes back a decision, before anything has followed from it.
    TakeBack,
}

impl Withdrawal {
    pub const ALL: [Withdrawal; 3] = [Withdrawal::Cancel, Withdrawal::Recall, Withdrawal::TakeBack];

    pub fn name(self) -> &'static str {
        match self {
            Withdrawal::Cancel => "cancel",
            Withdrawal::Recall => "recall",
            Withdrawal::TakeBack => "takeBack",
        }
    }
}
