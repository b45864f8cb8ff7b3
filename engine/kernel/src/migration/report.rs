//! What a migration or repair says of one root. Many roots say the same, and so read as a few lines.

use serde::{Deserialize, Serialize};
use stepwell_scripting::Name;

use crate::state::{Body, Tree};
use crate::step::{Attempt, Halt, Run};
use crate::{Cause, EventKind, Key, Rejection, Waiting};

/// Why a root stays as it is. The message may quote its data, so group by reason and element.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Block {
    pub reason: Reason,
    pub element: Option<Name>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    Ended,
    AlreadyMigrated,
    /// Nothing in the root runs the version that the plan is from.
    OtherVersion,
    /// Work is open at an element that the target lacks.
    Unmapped,
    /// Work is open at an element that the target has as another kind.
    KindChanged,
    /// An answer has been given that the target does not offer.
    OutcomeGone,
    /// A token would enter or leave one item of a loop.
    CrossesLoop,
    /// An instance would be left with no token.
    NothingLeft,
    /// It is past a new step, and the plan leaves such instances where they are.
    PastNewStep,
    /// Going back to a new step, or the new order of steps, would repeat something that has left Stepwell.
    WouldRepeat,
    /// Two of its tokens would pass the same steps, which the model by itself never does.
    RunsTwice,
    ScriptFailed,
    CannotFinish,
    /// The proof ran out of its budget.
    Unproven,
    /// A repair names an element that the instance's version lacks.
    NoSuchElement,
    /// A repair found no token, incident or timer to act on.
    NothingThere,
    /// The instance's state does not allow an action, as when it is already suspended.
    Refused,
}

/// What became of a root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The steps and joins at which it now waits. Both lists are sorted, and name nothing twice.
    pub waits_at: Vec<Name>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    pub element: Option<Name>,
}

/// [`Note::message`] says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NoteKind {
    SkipsNewStep,
    SentThrough,
    Repeats,
    Moved,
    Cancelled,
    Started,
    CountedAsDone,
    Armed,
    Disarmed,
    TimerKept,
    TimerReset,
    AssignmentKept,
    Reassigned,
    OfferedAnew,
    HandoverDropped,
    ReturnLost,
    OntoRetiredVersion,
    VariableDropped,
    NotCompensated,
    Forced,
    RaisesIncident,
    Ends,
}

impl Note {
    pub fn message(&self) -> String {
        let it = self.element.as_ref().map_or("the process".into(), |element| format!("`{element}`"));
        match self.kind {
            NoteKind::SkipsNewStep => format!("is already past the new step {it}, and skips it"),
            NoteKind::SentThrough => format!("goes back to the new step {it}"),
            NoteKind::Repeats => format!("may pass {it} again"),
            NoteKind::Moved => format!("has its token moved away from {it}"),
            NoteKind::Cancelled => format!("has its work at {it} cancelled"),
            NoteKind::Started => format!("starts at {it}"),
            NoteKind::CountedAsDone => format!("counts {it} as done"),
            NoteKind::Armed => format!("begins to listen for {it}"),
            NoteKind::Disarmed => format!("no longer listens for {it}"),
            NoteKind::TimerKept => format!("keeps its times at {it}, though the new version gives others"),
            NoteKind::TimerReset => format!("has its times at {it} set anew"),
            NoteKind::AssignmentKept => format!("keeps its people at {it}, though the new version assigns otherwise"),
            NoteKind::Reassigned => format!("has {it} assigned anew"),
            NoteKind::OfferedAnew => format!("has {it} offered anew, since a four-eyes rule bars whoever had it"),
            NoteKind::HandoverDropped => format!("no longer waits for the delegate or added signer at {it}"),
            NoteKind::ReturnLost => format!("can no longer be returned to {it}"),
            NoteKind::OntoRetiredVersion => "moves to a version that is retired".into(),
            NoteKind::VariableDropped => format!("loses a local variable of {it}, whose name is taken outside it"),
            NoteKind::NotCompensated => format!("can no longer compensate {it}"),
            NoteKind::Forced => format!("is forced past the check that stopped it at {it}"),
            NoteKind::RaisesIncident => format!("is held by a new incident at {it}"),
            NoteKind::Ends => "ends".into(),
        }
    }
}

pub(super) fn block<T>(reason: Reason, element: Option<&Name>, message: impl Into<String>) -> Attempt<T> {
    Err(Rejection::Blocked(Block { reason, element: element.cloned(), message: message.into() }).into())
}

/// Turns whatever else stopped some work into a block. Where a script fails, nothing is changed, so no incident is due.
pub(super) fn blame<T>(element: Option<&Name>, result: Attempt<T>) -> Attempt<T> {
    match result {
        Err(Halt::Fault(_, message)) => block(Reason::ScriptFailed, element, message),
        Err(Halt::Thrown(code, _)) => block(Reason::ScriptFailed, element, format!("a script raised the error {code}")),
        Err(Halt::Rejected(refusal)) if !matches!(refusal, Rejection::Blocked(_)) => {
            block(Reason::Refused, element, refusal.to_string())
        }
        result => result,
    }
}

impl Run<'_> {
    pub(super) fn note(&mut self, kind: NoteKind, element: impl Into<Option<Name>>) {
        let (notes, note) = (&mut self.report.get_or_insert_default().notes, Note { kind, element: element.into() });
        if let Err(position) = notes.binary_search(&note) {
            notes.insert(position, note);
        }
    }

    /// An instance whose data do not suit the new version is better left where it can go on.
    fn require_no_failed_script(&self, element: Option<&Name>) -> Attempt {
        if self.history.iter().all(|event| event.kind != EventKind::InstanceMigrated) {
            return Ok(());
        }
        for token in self.tree.subtree(Key::ROOT)?.into_iter().filter(|token| Some(&token.element) == element) {
            if let Some(Waiting::Incident(incident)) = token.waiting()
                && matches!(incident.cause, Cause::Script | Cause::NoFlow)
            {
                return block(Reason::ScriptFailed, element, incident.message.clone());
            }
        }
        Ok(())
    }

    /// Runs at the end of a step, and adds to a report what came of its agenda.
    pub(crate) fn complete_report(&mut self) -> Attempt {
        if self.report.is_none() {
            return Ok(());
        }
        let raised = self.history.iter().filter(|event| event.kind == EventKind::IncidentRaised);
        for element in raised.map(|event| event.element.clone()).collect::<Vec<_>>() {
            self.require_no_failed_script(element.as_ref())?;
            self.note(NoteKind::RaisesIncident, element);
        }
        if self.tree.token(Key::ROOT)?.instance_data().ending.is_some() {
            self.note(NoteKind::Ends, None);
        }
        let mut waits_at = Vec::new();
        for token in self.tree.subtree(Key::ROOT)?.into_iter().filter(|token| token.is_position()) {
            if !matches!(token.body, Body::Loop(_)) {
                let holds_others =
                    self.tree.near_children(token)?.iter().any(|it| it.is_position() || it.is_instance());
                waits_at.extend((!holds_others).then(|| token.element.clone()));
            }
        }
        waits_at.sort();
        waits_at.dedup();
        self.report.get_or_insert_default().waits_at = waits_at;
        Ok(())
    }
}
