//! `fetchAndLock`.

use std::time::Duration;

use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use stepwell_engine::service::jobs::{self, LeaseJobs, MAX_LEASED_JOBS, Output, Selection, Wish};
use stepwell_engine::service::policy::{Action, Extent, permit};
use stepwell_engine::service::waits::Work;
use stepwell_engine::{Caller, Result};
use stepwell_kernel::{Address, DefinitionId};

use super::variables;

/// The key has already chosen the tenant, and jobs always come by priority and then by age, so the settings for those
/// are passed over.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Fetch {
    worker_id: String,
    max_tasks: usize,
    async_response_timeout: Option<u64>,
    topics: Option<Vec<FetchTopic>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FetchTopic {
    topic_name: String,
    lock_duration: i64,
    variables: Option<Vec<String>>,
    local_variables: Option<bool>,
    include_extension_properties: Option<bool>,
    business_key: Option<String>,
    process_definition_id: Option<String>,
    process_definition_id_in: Option<Vec<String>>,
    process_definition_key: Option<String>,
    process_definition_key_in: Option<Vec<String>>,
    process_definition_version_tag: Option<String>,
    process_variables: Option<Json>,
}

impl FetchTopic {
    fn wish(&self) -> Result<Wish> {
        // An id is `key:version:number`. One of another engine's names no version here.
        let numbers = |ids: Vec<String>| -> Vec<DefinitionId> {
            ids.iter().filter_map(|id| id.rsplit(':').next()?.parse().ok()).map(DefinitionId).collect()
        };
        Ok(Wish {
            topic: self.topic_name.clone(),
            duration: SignedDuration::from_millis(self.lock_duration),
            processes: allowed(&self.process_definition_key, &self.process_definition_key_in),
            definitions: allowed(&self.process_definition_id, &self.process_definition_id_in).map(numbers),
            version_tag: self.process_definition_version_tag.clone(),
            business_key: self.business_key.clone(),
            variables: Output::from_json(self.process_variables.as_ref())?.variables,
        })
    }
}

/// What passes both a filter for one value and its twin for a list.
fn allowed(one: &Option<String>, list: &Option<Vec<String>>) -> Option<Vec<String>> {
    let list = list.clone().filter(|list| !list.is_empty());
    match one {
        Some(one) => Some(Vec::from_iter(list.is_none_or(|list| list.contains(one)).then(|| one.clone()))),
        None => list,
    }
}

pub(super) async fn fetch_and_lock(caller: &Caller, fetch: Fetch) -> Result<Vec<Json>> {
    let topics = fetch.topics.unwrap_or_default();
    let request = LeaseJobs {
        worker: fetch.worker_id,
        wishes: topics.iter().map(FetchTopic::wish).collect::<Result<_>>()?,
        limit: fetch.max_tasks.min(MAX_LEASED_JOBS),
        wait: Duration::from_millis(fetch.async_response_timeout.unwrap_or_default()),
    };
    let mut tasks = Vec::new();
    for (position, work) in jobs::lease(caller, &request).await? {
        tasks.push(locked_task(caller, &work, &topics[position]).await?);
    }
    Ok(tasks)
}

async fn locked_task(caller: &Caller, work: &Work, topic: &FetchTopic) -> Result<Json> {
    let tenant = &permit(caller, Action::Work(Extent::SomeProcess))?.tenant;
    let (job, business_key) = (jobs::details(&work.wait), work.business_key(caller).await?);
    let (deployed, id) = (tenant.definition(work.wait.definition).await?, work.address().to_string());
    let selection = Selection { names: topic.variables.as_deref(), only_locals: topic.local_variables == Some(true) };
    let seen = jobs::variables(caller, work, selection).await?;
    let fields = job.fields.iter().filter(|_| topic.include_extension_properties == Some(true));
    let properties: Map<_, _> = fields.map(|(name, value)| (name.to_string(), Json::from(value.to_string()))).collect();
    let (lease, failure) = (job.attempts.lease.as_ref(), job.attempts.last_failure.as_ref());
    Ok(json!({
        "id": id,
        "topicName": job.topic.as_str(),
        "workerId": lease.map(|lease| lease.worker.as_str()),
        "lockExpirationTime": lease.map(|lease| variables::date(lease.until)),
        "createTime": variables::date(work.wait.since),
        "activityId": work.wait.element.as_str(),
        "activityInstanceId": format!("{}:{id}", work.wait.element),
        "executionId": id,
        "processInstanceId": (Address { root: work.root, key: work.wait.instance }).to_string(),
        "processDefinitionId": format!("{}:{}:{}", deployed.header.key, deployed.header.version, work.wait.definition.0),
        "processDefinitionKey": deployed.header.key,
        "processDefinitionVersionTag": deployed.definition.process().version_tag,
        "businessKey": business_key,
        "tenantId": tenant.row().slug,
        "priority": job.priority.unwrap_or_default(),
        "retries": job.attempts.left,
        "errorMessage": failure.map(|failure| &failure.message),
        "errorDetails": failure.and_then(|failure| failure.details.as_ref()),
        "suspended": false,
        "variables": variables::write(&seen),
        "extensionProperties": properties,
    }))
}
