//! Reads a plan file: a migration or a repair, and under `instances` those that it is for.

use std::path::Path;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use stepwell_engine::batches::BatchKind;
use stepwell_kernel::migration::{Plan, PlanError, Repair};

use crate::commands::remote::read_json;
use crate::graphql::{given, plan_as_input, repair_as_input};

/// What to ask a server for.
pub struct Request {
    pub kind: BatchKind,
    /// A `MigrationInput` or a `RepairInput`.
    pub input: Json,
}

/// A misspelt key must not widen the choice to every instance.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Instances {
    #[serde(rename(serialize = "instanceIds"))]
    ids: Option<Vec<String>>,
    steps: Option<Vec<String>>,
    filter: Option<Json>,
    changed_by: Option<String>,
}

pub fn read(path: &Path) -> anyhow::Result<Request> {
    let file = read_json(path)?;
    parse(file).with_context(|| format!("{} is no plan", path.display()))
}

fn parse(file: Json) -> anyhow::Result<Request> {
    let Json::Object(mut fields) = file else { bail!("expected a JSON object") };
    let instances = match fields.remove("instances") {
        None => Instances::default(),
        Some(choice @ Json::Object(_)) => serde_json::from_value(choice).context("instances")?,
        Some(_) => bail!(r#"instances: expected an object, such as {{"ids": ["…"]}} or {{"steps": ["review"]}}"#),
    };
    let keys = Vec::from_iter(fields.keys().cloned());
    let of_file = |error| with_instances(error, &keys);
    let (kind, mut input) = match fields.contains_key("actions") {
        true => (BatchKind::Repair, repair_as_input(&Repair::from_json(fields.into()).map_err(of_file)?)?),
        false => (BatchKind::Migration, plan_as_input(&Plan::from_json(fields.into()).map_err(of_file)?)),
    };
    if let (Json::Object(input), Json::Object(choice)) = (&mut input, given(serde_json::to_value(instances)?)) {
        input.extend(choice);
    }
    Ok(Request { kind, input })
}

/// A plan does not know the one key that only its file has.
fn with_instances(mut error: PlanError, keys: &[String]) -> PlanError {
    for field in &mut error.0 {
        if keys.iter().any(|key| field.message.starts_with(&format!("unknown field `{key}`"))) {
            field.message = field.message.replacen("expected one of ", "expected one of `instances`, ", 1);
        }
    }
    error
}
