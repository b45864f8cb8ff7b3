//! What the caller may do with a task or a request.

use async_graphql::Enum;
use stepwell_engine::service::choices;

/// Something that can be done with a task.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "choices::TaskAction")]
pub(super) enum TaskAction {
    /// Answer it.
    Complete,
    /// Take it from the other candidates.
    Claim,
    /// Give it back to its candidates.
    Release,
    /// Send the request back to an earlier step.
    Return,
    /// Give it to someone else for good.
    Assign,
    /// Ask someone for an opinion.
    Delegate,
    /// Have someone sign first.
    AddSignerBefore,
    /// Approve, and have someone sign next.
    AddSignerAfter,
    /// Have someone sign as well.
    AddSignerAlongside,
    /// Let others read the request.
    Copy,
    /// Undo one's decision.
    TakeBack,
    /// Answer it in its holder's place, with a reason.
    Override,
}

/// Something that can be done with a request.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "choices::InstanceAction")]
pub(super) enum InstanceAction {
    /// End it.
    Cancel,
    /// Fetch it back, to edit it.
    Recall,
    /// Remind those whom it waits for.
    Nudge,
}
