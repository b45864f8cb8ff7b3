//! What each command checks, and what it sets going.

use stepwell_scripting::Fields;

use crate::agenda::{Operation, Stage};
use crate::closing::Closure;
use crate::state::Tree;
use crate::step::{Attempt, Place, Run};
use crate::*;

impl Run<'_> {
    pub(crate) fn obey(&mut self, command: &Command) -> Attempt {
        // A saved agenda is still the doing of whoever began it, and its work still counts.
        let header = &mut self.tree.header;
        if header.agenda.is_empty() && !matches!(command, Command::FireTimer { .. }) {
            header.work_since_rest = 0;
        }
        if !matches!(command, Command::Continue | Command::Suspend | Command::Resume) {
            self.keep_actor_of_agenda();
            self.tree.header.actor = self.occasion.actor.map(|person| person.id);
        }
        match command {
            Command::Start { definition, start_event, business_key, variables } => {
                self.start_root(*definition, start_event.as_ref(), business_key.clone(), variables)
            }
            Command::CompleteTask(submission) => self.complete_task(submission),
            Command::PresumeApproval { task } => self.presume_approval(*task),
            Command::ClaimTask { task } => self.claim_task(*task),
            Command::ReleaseTask { task } => self.release_task(*task),
            Command::AssignTask { task, assignee, reason } => self.transfer_task(*task, *assignee, reason.as_deref()),
            Command::Involve { task, user, role, comment } => self.involve(*task, *user, *role, comment.as_deref()),
            Command::CopyTask { task, users, comment } => self.copy_task(*task, users, comment.as_deref()),
            Command::Comment { at, text } => self.comment(*at, text),
            Command::Nudge => self.nudge(),
            Command::ReturnTask { task, to, comment } => self.return_task(*task, to, comment.as_deref()),
            Command::Recall { comment } => self.recall(comment.as_deref()),
            Command::TakeBack { task, comment } => self.take_back(*task, comment.as_deref()),
            Command::CompleteJob { job, variables } => self.complete_job(*job, variables),
            Command::ThrowJobError { job, code, message } => self.throw_job_error(*job, code, message.as_deref()),
            Command::WorkJob { job, action, variables, locals } => self.work_job(*job, action, variables, locals),
            Command::FireTimer { timer, early } => self.fire_timer(*timer, *early),
            Command::DeliverMessage { wait, variables } => {
                let wait = self.active_wait(*wait, WaitKind::Message)?;
                self.trigger(&wait, variables)
            }
            Command::DeliverSignal { waits, variables } => self.deliver_signal(waits.clone(), variables),
            Command::SetVariables { at, variables } => self.set_variables(*at, variables),
            Command::RetryIncident { incident, variables } => self.retry_incident(*incident, variables),
            Command::WaiveIncident { incident, reason } => self.waive_incident(*incident, reason),
            Command::Suspend => self.set_suspended(true),
            Command::Resume => self.set_suspended(false),
            Command::Cancel { instance, reason } => self.cancel(*instance, reason.as_deref()),
            Command::Migrate(migration) => self.migrate(migration),
            Command::Repair(repair) => self.repair(repair),
            Command::Erase(_) => unreachable!("an erasure is a step of its own, with no agenda"),
            Command::Continue => Ok(()),
        }
    }

    /// What is on the agenda stays the present actor's doing, whoever acts next.
    pub(crate) fn keep_actor_of_agenda(&mut self) {
        let header = &mut self.tree.header;
        if header.agenda.last().is_some_and(|next| !matches!(next.stage, Stage::ActAs { .. })) {
            header.agenda.push(Operation { token: Key::ROOT, stage: Stage::ActAs { actor: header.actor } });
        }
    }

    /// An open wait of the expected kind, in a root that is not suspended.
    pub(crate) fn active_wait(&mut self, key: Key, kind: WaitKind) -> Attempt<Place> {
        if self.tree.find(key)?.and_then(|token| token.waiting()).is_none_or(|waiting| waiting.kind() != kind) {
            return Err(Rejection::NotOpen(kind.noun()).into());
        }
        self.require_active(key)?;
        Ok(self.place(key)?)
    }

    pub(crate) fn require_active(&self, key: Key) -> Attempt {
        self.require_running(key)?;
        if self.tree.header.suspended {
            return Err(Rejection::Conflict("the instance is suspended; an administrator can resume it".into()).into());
        }
        Ok(())
    }

    /// Closes a wait because what it waited for has happened, and gives the token that owned it.
    pub(crate) fn fulfil(&mut self, wait: &Place) -> Attempt<Place> {
        self.fulfilled.insert(wait.key);
        self.close(wait.key, &Closure::ROUTINE)?;
        Ok(self.place(wait.owner())?)
    }

    pub(crate) fn require_running(&self, key: Key) -> Attempt {
        let token = self.tree.find(key)?.ok_or(Rejection::NotOpen("instance"))?;
        match token.is_instance().then(|| token.instance_data().ending.as_ref()).flatten() {
            Some(ending) => {
                Err(Rejection::Conflict(format!("the instance has already ended as {}", ending.status.name())).into())
            }
            None => Ok(()),
        }
    }

    fn set_variables(&mut self, at: Key, variables: &Fields) -> Attempt {
        self.require_running(at)?;
        self.write_all(at, variables)
    }

    pub(crate) fn set_suspended(&mut self, suspended: bool) -> Attempt {
        self.require_running(Key::ROOT)?;
        if self.tree.header.suspended == suspended {
            let problem = if suspended { "the instance is already suspended" } else { "the instance is not suspended" };
            return Err(Rejection::Conflict(problem.into()).into());
        }
        self.tree.header.suspended = suspended;
        let root = self.place(Key::ROOT)?;
        self.record(if suspended { EventKind::InstanceSuspended } else { EventKind::InstanceResumed }, &root);
        Ok(())
    }
}
