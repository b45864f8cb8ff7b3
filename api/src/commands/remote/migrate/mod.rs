//! `stepwell migrate`: plan files, the batches that they start, and the versions that those move between.

mod following;
mod plan_file;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use following::BATCH;
use plan_file::Request;
use serde_json::{Value as Json, json};
use stepwell_engine::batches::BatchKind;

use super::client::{Client, items_of};
use super::lists::{Columns, Length};
use super::{Outcome, plain};

const COMPARE: &str = "query($process: String!, $from: Int!, $to: Int!) {
    compareVersions(process: $process, fromVersion: $from, toVersion: $to) {
        differences { kind subject id name property before after } renames { from to }
    }
}";
const BATCH_COLUMNS: &Columns = &[
    ("ID", "/id"),
    ("KIND", "/kind"),
    ("PROCESS", "/process"),
    ("FROM", "/fromVersion"),
    ("TO", "/toVersion"),
    ("STATUS", "/status"),
    ("TOTAL", "/total"),
    ("CHANGED", "/changed"),
    ("BLOCKED", "/blocked"),
    ("STARTED", "/startedAt"),
];
const RESULT_COLUMNS: &Columns =
    &[("INSTANCE", "/instanceId"), ("BLOCKED", "/result/reason"), ("RESULT", "/result/message")];

#[derive(clap::Args)]
#[command(subcommand_negates_reqs = true)]
pub struct Migrate {
    /// A JSON file with a migration or a repair
    #[arg(required = true)]
    plan: Option<PathBuf>,
    #[command(flatten)]
    manner: Manner,
    #[command(subcommand)]
    other: Option<Other>,
}

#[derive(clap::Args)]
struct Manner {
    /// Show what would become of the instances, and change nothing
    #[arg(long, visible_alias = "dry-run")]
    preview: bool,
    /// Change instances even where the proof fails. Audited
    #[arg(long)]
    force: bool,
    /// Print the batch's id, and do not wait for it
    #[arg(long, conflicts_with = "preview")]
    detach: bool,
}

#[derive(clap::Subcommand)]
enum Other {
    /// Shows what differs between two versions, and suggests renames
    Compare {
        /// The process's key
        process: String,
        /// The first version
        from: i32,
        /// The second version
        to: i32,
    },
    /// Lists migrations and repairs, newest first
    List(Length),
    /// Shows a batch's progress until it stops, and then its results by group
    Follow(Batch),
    /// Lists what became of each instance of a batch, the blocked ones first
    Results {
        #[command(flatten)]
        batch: Batch,
        #[command(flatten)]
        length: Length,
    },
    /// Pauses a batch
    Pause(Batch),
    /// Lets a paused batch go on
    Resume(Batch),
    /// Stops a batch for good; the instances that it has changed stay so
    Cancel(Batch),
    /// Moves back the instances that a migration has moved
    Back {
        #[command(flatten)]
        batch: Batch,
        #[command(flatten)]
        manner: Manner,
    },
    /// Stops a version from being started
    Retire(Version),
    /// Lets a retired version be started again
    Reinstate(Version),
    /// Deletes an old version on which no instance runs
    Delete(Version),
}

#[derive(clap::Args)]
struct Batch {
    /// The batch's id
    id: String,
}

#[derive(clap::Args)]
struct Version {
    /// The process's key
    process: String,
    /// The version's number
    number: i32,
}

impl Migrate {
    pub(super) async fn run(self, client: &Client) -> anyhow::Result<Outcome> {
        let Some(other) = self.other else {
            return self.manner.run(client, plan_file::read(&self.plan.context("expected a plan file")?)?).await;
        };
        // `migrate --preview back ID` must not move anything.
        let Manner { preview, force, detach } = self.manner;
        ensure!(self.plan.is_none(), "expected a plan file or a command, found both");
        ensure!(
            !(preview || force || detach),
            "--preview, --force and --detach go after `back ID`, or with a plan file"
        );
        other.run(client).await
    }
}

impl Manner {
    async fn run(self, client: &Client, mut request: Request) -> anyhow::Result<Outcome> {
        if self.force {
            request.input["force"] = true.into();
        }
        if self.preview {
            return following::preview(client, request).await;
        }
        let id = following::start(client, request).await?;
        if self.detach {
            return Ok(Outcome { text: format!("{id}\n"), json: json!({ "id": id }), is_success: true });
        }
        following::follow(client, &id).await
    }
}

impl Other {
    async fn run(self, client: &Client) -> anyhow::Result<Outcome> {
        const PAGE: &str = "pageInfo { hasNextPage endCursor }";
        match self {
            Self::Compare { process, from, to } => {
                let json = client.ask(COMPARE, json!({ "process": process, "from": from, "to": to })).await?;
                Ok(Outcome { text: comparison(&json), json, is_success: true })
            }
            Self::List(length) => {
                let list = format!("batches(first: $first, after: $after) {{ nodes {{ {BATCH} }} {PAGE} }}");
                length
                    .list(client, &format!("query($first: Int, $after: String) {{ {list} }}"), json!({}), BATCH_COLUMNS)
                    .await
            }
            Self::Results { batch: Batch { id }, length } => {
                following::look(client, &id, "id").await?;
                let nodes = "nodes { instanceId result { blocked reason elementId message waitsAt } }";
                let list =
                    format!("batch(id: $id) {{ list: results(first: $first, after: $after) {{ {nodes} {PAGE} }} }}");
                let query = format!("query($id: ID!, $first: Int, $after: String) {{ {list} }}");
                length.list(client, &query, json!({ "id": id }), RESULT_COLUMNS).await
            }
            Self::Follow(batch) => following::follow(client, &batch.id).await,
            Self::Pause(batch) => batch.steer(client, "pause").await,
            Self::Resume(batch) => batch.steer(client, "resume").await,
            Self::Cancel(batch) => batch.steer(client, "cancel").await,
            Self::Back { batch, manner } => {
                let input = following::look(client, &batch.id, "reversePlan").await?["reversePlan"].take();
                ensure!(input.is_object(), "only a migration that has finished, or been cancelled, can be moved back");
                manner.run(client, Request { kind: BatchKind::Migration, input }).await
            }
            Self::Retire(version) => version.set(client, "retire", "Retired").await,
            Self::Reinstate(version) => version.set(client, "reinstate", "Reinstated").await,
            Self::Delete(version) => version.set(client, "delete", "Deleted").await,
        }
    }
}

impl Batch {
    async fn steer(self, client: &Client, verb: &str) -> anyhow::Result<Outcome> {
        let query = format!("mutation($id: ID!) {{ {verb}Batch(id: $id) {{ {BATCH} }} }}");
        let json = client.ask(&query, json!({ "id": self.id })).await?;
        Ok(Outcome { text: following::summary(&json), json, is_success: true })
    }
}

impl Version {
    async fn set(self, client: &Client, verb: &str, done: &str) -> anyhow::Result<Outcome> {
        let query =
            format!("mutation($input: VersionInput!) {{ {verb}Version(input: $input) {{ key version retired }} }}");
        let json = client.ask(&query, json!({ "input": { "process": self.process, "version": self.number } })).await?;
        Ok(Outcome { text: format!("{done} {}, version {}.\n", self.process, self.number), json, is_success: true })
    }
}

fn comparison(comparison: &Json) -> String {
    let difference = |it: &Json| {
        let [kind, subject] = ["kind", "subject"].map(|field| plain(&it[field]).to_lowercase());
        let [before, after] = ["before", "after"].map(|field| plain(&it[field].to_string().into()));
        let change = it["property"].is_string().then(|| format!(", {}: {before} → {after}", plain(&it["property"])));
        format!("{kind:<8} {subject} {}{}\n", plain(&it["id"]), change.unwrap_or_default())
    };
    let mut text: String = items_of(&comparison["differences"]).iter().map(difference).collect();
    let renames = items_of(&comparison["renames"]).iter().map(|it| (plain(&it["from"]), it["to"].clone()));
    let renames = serde_json::Map::from_iter(renames);
    if !renames.is_empty() {
        text +=
            format!("These look like renames. To keep their work, add to the plan: \"map\": {}\n", Json::from(renames))
                .as_str();
    }
    if text.is_empty() { "Nothing differs.\n".into() } else { text }
}
