//! The calls on one external task.

use jiff::SignedDuration;
use serde::Deserialize;
use stepwell_engine::service::jobs::{self, Claim, Output, Setback};
use stepwell_engine::{Caller, Error, Result};

use super::not_served;
use super::variables::{self, TypedValues};

/// The fields of all the calls. Clients send null for those that they do not set.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Answer {
    worker_id: Option<String>,
    variables: Option<TypedValues>,
    local_variables: Option<TypedValues>,
    error_code: Option<String>,
    error_message: Option<String>,
    error_details: Option<String>,
    retries: Option<u32>,
    retry_timeout: Option<i64>,
    #[serde(alias = "newDuration")]
    lock_duration: Option<i64>,
}

pub(super) async fn answer(caller: &Caller, id: &str, verb: &str, answer: Answer) -> Result<()> {
    let worker = || answer.worker_id.as_deref().ok_or_else(|| Error::invalid("workerId", "name the worker"));
    let duration = SignedDuration::from_millis(answer.lock_duration.unwrap_or_default());
    let output = async || -> Result<Output> {
        let variables = variables::read(caller, answer.variables.as_ref()).await?;
        Ok(Output { variables, locals: variables::read(caller, answer.local_variables.as_ref()).await? })
    };
    let outcome = match verb {
        "complete" => jobs::complete(caller, id, Claim::Worker(worker()?), output().await?).await,
        "failure" => {
            // As on Camunda, a worker that names no retries has none.
            let setback = Setback {
                message: answer.error_message.as_deref().unwrap_or_default(),
                details: answer.error_details.as_deref(),
                retry_in: Some(SignedDuration::from_millis(answer.retry_timeout.unwrap_or_default())),
                retries: Some(answer.retries.unwrap_or_default()),
            };
            jobs::fail(caller, id, Claim::Worker(worker()?), setback, output().await?).await
        }
        "bpmnError" => {
            let error = (answer.error_code.as_deref().unwrap_or_default(), answer.error_message.as_deref());
            jobs::throw_error(caller, id, Claim::Worker(worker()?), error, output().await?).await
        }
        "extendLock" => jobs::extend(caller, id, Claim::Worker(worker()?), duration).await,
        "lock" => jobs::take(caller, id, worker()?, duration).await,
        "unlock" => jobs::release(caller, id, Claim::None).await,
        _ => return Err(not_served()),
    };
    match outcome {
        // Camunda knows nothing of a task that is over, whoever asks.
        Err(Error::Conflict(reason)) if !jobs::is_open(caller, id).await? => Err(Error::NotFound(reason)),
        outcome => outcome.map(drop),
    }
}
