//! Starting a root, at most once for each idempotency key.

use std::sync::Arc;

use serde_json::json;
use stepwell_kernel::{Command, Person, RootId};
use stepwell_scripting::{Fields, Name};

use super::command::{MAX_RACES, carry_out};
use super::turn::Turn;
use super::{Done, Failure, Lineage, Order, busy};
use crate::store::{Act, ProcessVersion, Root, Rows, Standing, Starter};
use crate::{Error, Result, Tenant};

impl Starter {
    pub(crate) fn command(&self, business_key: Option<Name>, variables: Fields) -> Command {
        let (definition, start_event) = (self.definition(), Some(self.element.as_str().into()));
        Command::Start { definition, start_event, business_key, variables }
    }
}

impl Tenant {
    /// The new root, or the one that was started before under the same key. Of two that race, one loses on that key.
    pub(crate) async fn start(
        &self,
        actor: Option<&Arc<Person>>,
        command: &Command,
        idempotency_key: Option<&str>,
        lineage: &Lineage,
    ) -> Result<Root> {
        let order = |_| Order {
            idempotency_key: idempotency_key.map(String::from),
            lineage: lineage.clone(),
            ..command.clone().into()
        };
        for _ in 0..MAX_RACES {
            if let Some(key) = idempotency_key
                && let Some(root) = Box::pin(self.started_under(key)).await?
            {
                return Ok(root);
            }
            if let Command::Start { definition, .. } = command
                && self.standing(*definition).await? != Standing::Active
            {
                return Err(retired(&self.definition(*definition).await?.header));
            }
            if let Some(done) = self.attempt_start(actor, &order).await? {
                return Ok(done.root);
            }
        }
        Err(busy())
    }

    /// Nothing, if another commit came first.
    pub(super) async fn attempt_start(
        &self,
        actor: Option<&Arc<Person>>,
        order: &(dyn Fn(RootId) -> Order + Sync),
    ) -> Result<Option<Done>> {
        let _admission = self.admit_start().await?;
        match Box::pin(carry_out(Turn::first(self).await?, actor, &|root, _| Ok(order(root.id)))).await {
            Ok(done) => Ok(Some(done)),
            Err(Failure::Raced) => Ok(None),
            Err(Failure::Error(error)) => Err(error),
            Err(other) => Err(Error::internal(format!("a start failed as {other:?}"))),
        }
    }

    async fn started_under(&self, idempotency_key: &str) -> Result<Option<Root>> {
        let db = self.read().await?;
        match db.root_with_key(idempotency_key).await? {
            Some(id) => Ok(db.root(id).await?.map(|(root, _)| root)),
            None => Ok(None),
        }
    }

    pub(crate) async fn note_failed_start(&self, starter: &Starter, error: Error) -> Result<()> {
        self.note_failure(Act::new(None, "start.failed", &starter.process), &starter.element, error).await
    }

    /// Where nobody waits for an answer and no instance can take an incident, the audit log says why an event was
    /// refused. A failure that may pass is handed back, so that the event is tried again.
    pub(super) async fn note_failure(&self, act: Act, event: &str, error: Error) -> Result<()> {
        if matches!(error, Error::Unavailable(_) | Error::ShareUsedUp(_)) {
            return Err(error);
        }
        let mut rows = Rows::new(self.id());
        rows.record(act.with(json!({ "event": event, "reason": error.to_string() })), self.engine().now());
        self.store(rows).await.map(drop)
    }
}

fn retired(ProcessVersion { key, version, .. }: &ProcessVersion) -> Error {
    Error::Conflict(format!("Version {version} of `{key}` has been retired. Start another, or have it reinstated."))
}

pub(super) fn cycle_error() -> Error {
    Error::LimitExceeded(
        "Processes are starting each other in a cycle of messages or signals, which has been stopped here. \
         Let the cycle end, or put a timer in it."
            .into(),
    )
}
