//! The repairs that leave every token where it is: retrying or skipping an incident, and rescheduling a timer.

use stepwell_model::Kind;
use stepwell_scripting::{Fields, Name, Value};

use crate::agenda::{Operation, Stage};
use crate::closing::Closure;
use crate::migration::report::block;
use crate::migration::{NoteKind, Reason};
use crate::state::{Body, Tree};
use crate::step::{Attempt, Place, Run};
use crate::*;

impl Run<'_> {
    pub(super) fn retry_among_others(&mut self, incident: Key) -> Attempt {
        self.keep_actor_of_agenda();
        self.retry_incident(incident, &Fields::new())
    }

    /// A failed step counts as done. A failed listener, mapping or health check is left out, and its step goes on.
    pub(super) fn skip_incident(&mut self, key: Key, outcome: Option<&Name>, reason: Option<&str>) -> Attempt {
        if self.tree.find(key)?.is_none() {
            // It was in an item of a loop that has just been skipped as a whole.
            return Ok(());
        }
        let (place, mut incident) = self.take_incident(key)?;
        let owner = self.place(place.owner())?;
        let holds_it_all = owner.index.is_none() && matches!(incident.cause, Cause::Limit | Cause::Stuck);
        let can_finish = owner.index.is_some_and(|_| owner.node().kind != Kind::EventBasedGateway);
        match incident.held.pop().map(|failed| failed.stage) {
            Some(Stage::Execute(_) | Stage::OpenLoop | Stage::FeedLoop) if can_finish => {
                let outcome = self.give_up_step(&owner, outcome)?;
                incident.held = vec![Operation { token: owner.key, stage: Stage::Finish { outcome } }];
            }
            Some(
                Stage::Listen { .. }
                | Stage::MapInputs
                | Stage::Arm
                | Stage::CheckHealth { .. }
                | Stage::SendCopies
                | Stage::MapOutputs
                | Stage::Elapse { .. }
                | Stage::Duty(_)
                | Stage::Recheck,
            )
            | None
                if !holds_it_all => {}
            _ => {
                let problem = "skipping this incident would not say where to go on; retry it, or move its token";
                return block(Reason::Refused, place.element().as_ref(), problem);
            }
        }
        self.record(EventKind::IncidentSkipped, &place).subject(key).words(reason.map(String::from));
        self.keep_actor_of_agenda();
        self.release(incident);
        Ok(())
    }

    /// Gives the outcome that the step leaves by.
    fn give_up_step(&mut self, step: &Place, asked: Option<&Name>) -> Attempt<Option<Name>> {
        if matches!(self.tree.token(step.key)?.body, Body::Loop(_)) {
            let closure = Closure::because("its loop was skipped");
            self.close_children(step.key, &closure, |child| child.item.is_some() && !child.is_finished())?;
            let counters = self.tree.token_mut(step.key)?.loop_data_mut();
            counters.completed = counters.started;
            return Ok(None);
        }
        match (step.outcomes(), asked) {
            ([], _) => Ok(None),
            ([only], None) => Ok(Some(only.clone())),
            (outcomes, Some(asked)) if outcomes.contains(asked) => Ok(Some(asked.clone())),
            (outcomes, _) => {
                let legal = outcomes.iter().map(|outcome| format!("`{outcome}`")).collect::<Vec<_>>().join(", ");
                block(Reason::Refused, step.element().as_ref(), format!("skipping this task needs an outcome: {legal}"))
            }
        }
    }

    /// Moves the next occurrence. A cycle goes on along its own grid afterwards.
    pub(super) fn reschedule(&mut self, key: Key, due: &str) -> Attempt {
        let place = self.place(key)?;
        let schedule = self.facts.calendar().schedule(&due.into(), self.occasion.now, &self.facts.zone());
        let due = match schedule.map(|schedule| schedule.first()) {
            Ok(Some(first)) => first.due,
            Ok(None) => return block(Reason::Refused, place.element().as_ref(), format!("`{due}` has no time left")),
            Err(error) => return block(Reason::Refused, place.element().as_ref(), format!("`due` is wrong: {error}")),
        };
        if let Body::Wait(Waiting::Timer(timer)) = &mut self.tree.token_mut(key)?.body {
            timer.next.due = due;
        }
        self.record(EventKind::TimerRescheduled, &place).subject(key).value = Some(Value::Instant(due));
        self.note(NoteKind::TimerReset, place.element());
        Ok(())
    }
}
