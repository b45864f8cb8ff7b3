//! The start events that wait for a message, a signal or a time.

use diesel::NullableExpressionMethods;
use jiff::Timestamp;
use stepwell_kernel::DefinitionId;
use stepwell_model::schedule::{Occurrence, Schedule};

use super::ProcessVersion;
use super::prelude::*;
use super::schema::{retirements, starts};
use crate::Error;
use crate::catalog::could_be_key;
use crate::clock::instant;

/// The values of the `kind` column.
pub(super) const MESSAGE: &str = "message";
pub(super) const SIGNAL: &str = "signal";
pub(super) const TIMER: &str = "timer";

/// One start event of a process.
#[derive(Debug, Clone)]
pub(crate) struct Start {
    pub element: String,
    pub on: StartOn,
}

/// What a start event waits for.
#[derive(Debug, Clone)]
pub(crate) enum StartOn {
    Message(String),
    Signal(String),
    Timer(Schedule),
}

/// A start event that can be triggered now.
#[derive(Queryable)]
pub(crate) struct Starter {
    pub process: String,
    pub element: String,
    definition: i64,
}

impl Starter {
    pub fn definition(&self) -> DefinitionId {
        DefinitionId(self.definition)
    }
}

/// A timer start event, with its next occurrence.
pub(crate) struct StartTimer {
    pub starter: Starter,
    pub schedule: Schedule,
    pub next: Occurrence,
}

const STARTER: (starts::process, starts::element, starts::definition) =
    (starts::process, starts::element, starts::definition);

impl TenantDb {
    /// Longest overdue first.
    pub(crate) async fn due_start_timers(&self, now: Timestamp, limit: i64) -> Result<Vec<StartTimer>> {
        let timer = (
            starts::schedule.assume_not_null(),
            starts::occurrence.assume_not_null(),
            starts::due_at.assume_not_null(),
        );
        let rows = starts::table.filter(starts::tenant.eq(self.tenant)).filter(starts::due_at.le(now.as_microsecond()));
        let rows = rows.order(starts::due_at).limit(limit).select((STARTER, timer));
        let read = |(starter, (schedule, number, due_at)): (Starter, (String, i64, i64))| {
            let next = Occurrence { number: number.cast_unsigned(), due: instant(due_at) };
            let schedule = serde_json::from_str(&schedule).map_err(Error::internal)?;
            Ok(StartTimer { starter, schedule, next })
        };
        query!(self, |connection| rows.load(connection))?.into_iter().map(read).collect()
    }

    pub(crate) async fn message_starters(&self, name: &str) -> Result<Vec<Starter>> {
        self.starters(MESSAGE, name).await
    }

    pub(crate) async fn signal_starters(&self, name: &str) -> Result<Vec<Starter>> {
        self.starters(SIGNAL, name).await
    }

    async fn starters(&self, kind: &str, name: &str) -> Result<Vec<Starter>> {
        if !could_be_key(name) {
            return Ok(Vec::new());
        }
        let rows = starts::table.filter(starts::tenant.eq(self.tenant)).filter(starts::kind.eq(kind));
        let retired = retirements::table.filter(retirements::tenant.eq(self.tenant)).select(retirements::definition);
        let rows = rows.filter(starts::definition.ne_all(retired));
        Ok(query!(self, |connection| rows.filter(starts::name.eq(name)).select(STARTER).load(connection))?)
    }

    /// Does nothing if another node has moved the timer on, or a deployment has replaced it.
    pub(crate) async fn advance_start_timer(&self, fired: &StartTimer, next: Option<Occurrence>) -> Result<()> {
        let row = (starts::table.find((self.tenant, &fired.starter.process, &fired.starter.element)))
            .filter(starts::due_at.eq(fired.next.due.as_microsecond()));
        let next = (
            starts::occurrence.eq(next.map(|next| next.number.cast_signed())),
            starts::due_at.eq(next.map(|next| next.due.as_microsecond())),
        );
        Ok(query!(self, |connection| update(row).set(next).execute(connection)).map(drop)?)
    }

    /// Each message that starts a process, with that process's key.
    pub(crate) async fn start_messages(&self) -> Result<Vec<(Option<String>, String)>> {
        let messages = starts::table.filter(starts::tenant.eq(self.tenant)).filter(starts::kind.eq(MESSAGE));
        Ok(query!(self, |connection| messages.select((starts::name, starts::process)).load(connection))?)
    }

    pub(crate) async fn replace_starts(&self, version: &ProcessVersion, events: &[Start]) -> Result<()> {
        let old = starts::table.filter(starts::tenant.eq(self.tenant)).filter(starts::process.eq(&version.key));
        query!(self, |connection| delete(old).execute(connection))?;
        for Start { element, on } in events {
            let (kind, name, schedule) = match on {
                StartOn::Message(name) => (MESSAGE, Some(name), None),
                StartOn::Signal(name) => (SIGNAL, Some(name), None),
                StartOn::Timer(schedule) => (TIMER, None, Some(schedule)),
            };
            let first = schedule.and_then(Schedule::first);
            let row = (
                starts::tenant.eq(self.tenant),
                starts::process.eq(&version.key),
                starts::element.eq(element),
                starts::definition.eq(version.id),
                starts::kind.eq(kind),
                starts::name.eq(name),
                starts::schedule.eq(schedule.map(serde_json::to_string).transpose().map_err(Error::internal)?),
                starts::occurrence.eq(first.map(|first| first.number as i64)),
                starts::due_at.eq(first.map(|first| first.due.as_microsecond())),
            );
            query!(self, |connection| insert_into(starts::table).values(row).execute(connection))?;
        }
        Ok(())
    }

    /// Hands a process's start events to its new version as they are, so that no timer begins anew.
    pub(crate) async fn carry_starts_over(&self, version: &ProcessVersion) -> Result<()> {
        let events = starts::table.filter(starts::tenant.eq(self.tenant)).filter(starts::process.eq(&version.key));
        query!(self, |connection| update(events).set(starts::definition.eq(version.id)).execute(connection))?;
        Ok(())
    }
}
