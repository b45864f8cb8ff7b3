//! Open user tasks. They keep their ids, people, votes and times, unless the plan says otherwise.

use stepwell_model::{Approval, Kind, Node, UserTask};
use stepwell_scripting::Template;

use crate::closing::Closure;
use crate::migration::NoteKind;
use crate::migration::checking::Leg;
use crate::state::{Token, Tree};
use crate::step::{Attempt, Place, Run};
use crate::*;

impl Run<'_> {
    pub(super) fn refresh_task(&mut self, leg: &Leg, step: &Place, old: &Node) -> Attempt {
        let id = &step.node().id;
        if self.seats(step.key)?.is_empty() {
            return Ok(());
        }
        if old.name != step.node().name {
            let name = self.task_name(step)?;
            self.change_seats(step, |seat| seat.name.clone_from(&name))?;
        }
        let Kind::UserTask(old) = &old.kind else { return Ok(()) };
        self.refresh_times(step, old, leg.reset_timers.contains(id))?;
        if !leg.reassign.contains(id) && old.is_assigned_like(step.user_task()) {
            return Ok(());
        }
        let excluded = Vec::from_iter(self.excluded(step)?);
        self.change_seats(step, |seat| seat.excluded.clone_from(&excluded))?;
        if leg.reassign.contains(id) {
            self.reassign(step)?;
        }
        if self.unseat_the_barred(step)? {
            self.note(NoteKind::OfferedAnew, id.clone());
        } else if !leg.reassign.contains(id) {
            self.note(NoteKind::AssignmentKept, id.clone());
        }
        // The answers so far may be enough under the new rule.
        self.count_ballot(step)
    }

    /// Changes the open tasks of a step, and those that it has still to offer.
    fn change_seats(&mut self, step: &Place, change: impl Fn(&mut Task)) -> Attempt {
        for (key, mut task) in self.open_seats(step)? {
            change(&mut task);
            self.put_task(key, task)?;
        }
        self.ballot(step.key)?.waiting.iter_mut().for_each(change);
        Ok(())
    }

    fn open_seats(&self, step: &Place) -> Result<Vec<(Key, Task)>, Need> {
        Ok(self.seats(step.key)?.into_iter().map(|(key, task)| (key, task.clone())).collect())
    }

    /// A time that only the target has is set, one that only the source has goes, and one that both have is kept.
    fn refresh_times(&mut self, step: &Place, old: &UserTask, resets: bool) -> Attempt {
        let new = step.user_task();
        let is_renewed = |old: &[Template], new: &[Template]| resets || old.is_empty() != new.is_empty();
        if is_renewed(old.due_date.as_slice(), new.due_date.as_slice()) {
            let due_at = self.task_time(step, &new.due_date, "the due date")?;
            self.change_seats(step, |seat| seat.due_at = due_at)?;
        }
        if is_renewed(old.follow_up_date.as_slice(), new.follow_up_date.as_slice()) {
            let follow_up_at = self.task_time(step, &new.follow_up_date, "the follow-up date")?;
            self.change_seats(step, |seat| seat.follow_up_at = follow_up_at)?;
        }
        let mut is_kept = old.due_date != new.due_date && old.due_date.is_some() && new.due_date.is_some();
        for duty in [Duty::Remind, Duty::Escalate, Duty::TimeOut] {
            let (before, after) = (times(&old.approval, duty), times(&new.approval, duty));
            if is_renewed(before, after) {
                self.renew_duty(step, duty)?;
            } else {
                is_kept |= before != after;
            }
        }
        if resets || is_kept {
            self.note(if resets { NoteKind::TimerReset } else { NoteKind::TimerKept }, step.element());
        }
        Ok(())
    }

    fn renew_duty(&mut self, step: &Place, duty: Duty) -> Attempt {
        let does_it = |waiting: &Waiting| matches!(waiting, Waiting::Timer(timer) if timer.duty == Some(duty));
        self.close_children(step.key, &Closure::ROUTINE, |child: &Token| child.waiting().is_some_and(does_it))?;
        let mut timers = self.prepare_duties(step)?;
        timers.retain(|(_, timer)| does_it(timer));
        self.open_waits(step, timers)
    }

    /// Takes each task from those whom the four-eyes rule now bars. Says whether there was any.
    fn unseat_the_barred(&mut self, step: &Place) -> Attempt<bool> {
        let mut has_changed = false;
        for (key, seat) in self.open_seats(step)? {
            if let Some(anew) = self.without_the_barred(step, &seat)? {
                self.hand(step, key, anew, EventKind::TaskAssigned, None)?;
                has_changed = true;
            }
        }
        for (at, seat) in self.ballot(step.key)?.waiting.clone().iter().enumerate() {
            if let Some(anew) = self.without_the_barred(step, seat)? {
                self.ballot(step.key)?.waiting[at] = anew;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// It goes back to whoever handed it on, else to its other candidates, else to whom the target names. In a vote the
    /// administrators take the seat, so that passing gets no easier. `None` if it can stay as it is.
    fn without_the_barred(&mut self, step: &Place, seat: &Task) -> Attempt<Option<Task>> {
        let (excluded, mut task) = (self.excluded(step)?, seat.clone());
        if excluded.is_empty() {
            return Ok(None);
        }
        task.handed_on.retain(|handover| !excluded.contains(&handover.from));
        if task.assignee.is_some_and(|user| excluded.contains(&user)) {
            task.assignee = task.handed_on.pop().map(|handover| handover.from);
        } else if seat.is_for_opinion() && task.handed_on.is_empty() {
            // Whoever was asked only for an opinion does not inherit the decision.
            task.assignee = None;
        }
        let has_someone = task.assignee.is_some()
            || task.found_nobody
            || task.candidate_users.iter().any(|user| !excluded.contains(user))
            || self.someone_holds(&task.candidate_roles, &excluded);
        if !has_someone {
            let is_vote = step.user_task().approval.quorum().is_some() || self.ballot(step.key)?.seats > 1;
            let named = if is_vote { None } else { self.find_people(step, blank_like(&task), None)?.pop() };
            task = named.unwrap_or_else(|| task.for_administrators());
        }
        Ok((task != *seat).then_some(task))
    }

    /// Says so if a delegate or an added signer is among those who lose these tasks.
    fn note_dropped_handovers(&mut self, step: &Place, dropped: &[(Key, Task)], has_signers: bool) {
        if dropped.iter().any(|(_, task)| has_signers || !task.handed_on.is_empty()) {
            self.note(NoteKind::HandoverDropped, step.element());
        }
    }

    /// Votes that have been cast stand, and a voter whom the target names too keeps their task.
    fn reassign(&mut self, step: &Place) -> Attempt {
        let mut open = self.open_seats(step)?;
        let mut wanted = self.find_people(step, blank_like(&open[0].1), None)?;
        let answers = self.tree.token(step.key)?.ballot.iter().flat_map(|ballot| &ballot.answers);
        let answers: Vec<_> = answers.filter(|answer| answer.counts).cloned().collect();
        wanted.retain(|seat| seat.assignee.is_none() || answers.iter().all(|answer| answer.owner() != seat.assignee));
        let ballot = self.ballot(step.key)?;
        // Whoever adds a signer after themselves leaves an answer that does not count, and a task that is closed.
        let goes_on =
            |task| open.iter().any(|(key, _)| Some(*key) == task) || answers.iter().any(|answer| answer.task == task);
        let has_signers = ballot.added > 0 || ballot.answers.iter().any(|answer| !goes_on(answer.task));
        (ballot.seats, ballot.added) = ((answers.len() + wanted.len()) as u64, 0);
        self.note(NoteKind::Reassigned, step.element());
        if let ([(key, _)], [seat]) = (&open[..], &wanted[..]) {
            self.note_dropped_handovers(step, &open, has_signers);
            self.ballot(step.key)?.waiting.clear();
            return self.hand(step, *key, seat.clone(), EventKind::TaskAssigned, None);
        }
        wanted.retain(|seat| {
            let same = open.iter().position(|(_, task)| task.assignee.is_some() && task.assignee == seat.assignee);
            same.map(|same| open.swap_remove(same)).is_none()
        });
        self.note_dropped_handovers(step, &open, has_signers);
        wanted.reverse();
        self.ballot(step.key)?.waiting = wanted;
        open.into_iter().try_for_each(|(key, _)| self.close(key, &Closure::ROUTINE))
    }
}

/// The same task, for nobody yet.
fn blank_like(task: &Task) -> Task {
    let Task { due_at, follow_up_at, priority, .. } = *task;
    Task { name: task.name.clone(), due_at, follow_up_at, priority, ..Task::default() }
}

fn times(rules: &Approval, duty: Duty) -> &[Template] {
    match duty {
        Duty::Remind => &rules.reminders,
        Duty::Escalate => rules.escalate_after.as_slice(),
        Duty::TimeOut => rules.timeout_after.as_slice(),
    }
}
