//! The attempts at a job: leases, failures, the rests between them, and the incident when none is left.

use jiff::SignedDuration;
use stepwell_model::schedule::{MAX_RETRY_PAUSE, Retries};
use stepwell_scripting::{Fields, Reach};

use crate::state::{Body, Tree};
use crate::step::{Attempt, Halt, Place, Run};
use crate::*;

impl Run<'_> {
    pub(crate) fn work_job(&mut self, key: Key, action: &JobAction, variables: &Fields, locals: &Fields) -> Attempt {
        let wait = match action {
            JobAction::Elapse => self.active_wait(key, WaitKind::Job)?,
            _ => self.answerable_job(key)?,
        };
        for (name, value) in locals {
            self.write(wait.owner(), name, value.clone(), Reach::Local)?;
        }
        match action {
            JobAction::Lease(lease) => self.lease_job(&wait, lease),
            JobAction::Release => {
                self.job_mut(key)?.attempts.lease = None;
                Ok(())
            }
            JobAction::Elapse => self.elapse_job(&wait),
            JobAction::Complete => self.complete_job(key, variables),
            JobAction::Fail { failure, pause, attempts_left } => {
                self.write_all(wait.owner(), variables)?;
                self.fail_job(&wait, failure.clone(), *pause, *attempts_left)
            }
            JobAction::Throw { code, message } => {
                // The variables are for the handler, which lies outside the activity.
                for (name, value) in variables {
                    self.write(wait.owner(), name, value.clone(), Reach::Outer)?;
                }
                self.throw_job_error(key, code, message.as_deref())
            }
        }
    }

    /// Work that was under way when its root was suspended cannot be called back, so its answer is taken. What follows
    /// from that stays on the agenda until the root is resumed.
    pub(super) fn answerable_job(&mut self, key: Key) -> Attempt<Place> {
        let waiting = self.tree.find(key)?.and_then(|token| token.waiting());
        if matches!(waiting, Some(Waiting::Job(job)) if job.attempts.lease.is_some()) {
            return Ok(self.place(key)?);
        }
        self.active_wait(key, WaitKind::Job)
    }

    pub(super) fn job_mut(&mut self, key: Key) -> Result<&mut Job, Need> {
        match &mut self.tree.token_mut(key)?.body {
            Body::Wait(Waiting::Job(job)) => Ok(&mut **job),
            _ => unreachable!("the wait's kind was checked"),
        }
    }

    fn lease_job(&mut self, wait: &Place, lease: &Lease) -> Attempt {
        let attempts = &mut self.job_mut(wait.key)?.attempts;
        let refusal = match (&attempts.lease, attempts.retry_at) {
            (Some(held), _) if held.id != lease.id => format!("the job is leased to `{}`", held.worker),
            (_, Some(retry_at)) => format!("the job has failed, and rests until {retry_at}"),
            _ => {
                if attempts.lease.replace(lease.clone()).is_none() {
                    self.record(EventKind::JobLeased, wait).subject(wait.key).detail(lease.worker.clone());
                }
                return Ok(());
            }
        };
        Err(Rejection::Conflict(refusal).into())
    }

    fn elapse_job(&mut self, wait: &Place) -> Attempt {
        let now = self.occasion.now;
        let attempts = &mut self.job_mut(wait.key)?.attempts;
        let due_at = attempts.due_at().ok_or(Rejection::NotOpen("lease"))?;
        if due_at > now {
            return Err(Rejection::Conflict(format!("the job is not due until {due_at}")).into());
        }
        attempts.retry_at = None;
        let Some(lease) = &attempts.lease else { return Ok(()) };
        let message = format!("the lease of `{}` ran out before an answer came", lease.worker);
        // The lease itself has been a pause.
        self.fail_job(wait, JobFailure { message, details: None }, Some(SignedDuration::ZERO), None)
    }

    /// What `pause` and `attempts_left` leave open, the model's cycle decides.
    pub(super) fn fail_job(
        &mut self,
        wait: &Place,
        failure: JobFailure,
        pause: Option<SignedDuration>,
        attempts_left: Option<u32>,
    ) -> Attempt {
        let now = self.occasion.now;
        self.record(EventKind::JobFailed, wait).subject(wait.key).words(failure.message.clone());
        let Job { retries, attempts, request, .. } = self.job_mut(wait.key)?;
        let cycle = retries.as_deref().and_then(Retries::parse).unwrap_or_default();
        attempts.failures = attempts.failures.saturating_add(1);
        attempts.left = attempts_left.or(attempts.left.map(|left| left.saturating_sub(1)));
        if attempts.left.unwrap_or(cycle.attempts.saturating_sub(attempts.failures)) > 0 {
            let pause = pause.unwrap_or(cycle.pause_after(attempts.failures)).min(MAX_RETRY_PAUSE);
            attempts.retry_at = now.checked_add(pause).ok().filter(|_| pause.is_positive());
            (attempts.lease, attempts.last_failure) = (None, Some(failure));
            return Ok(());
        }
        let what = request.as_ref().map_or_else(|| "the job".to_owned(), |request| request.to_string());
        let times = if attempts.failures == 1 { String::new() } else { format!(" {} times", attempts.failures) };
        let details = failure.details.map(|details| format!("\n{details}")).unwrap_or_default();
        let fault = Halt::Fault(Cause::Job, format!("{what} failed{times}: {}{details}", failure.message));
        let place = self.fulfil(wait)?;
        self.after_job(&place, Err(fault))
    }
}
