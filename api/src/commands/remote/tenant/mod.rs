//! `stepwell tenant`: what the operator does with a whole tenant.

mod transfer;

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::Outcome;
use super::client::Client;

const DELETE: &str = "mutation($slug: String!, $confirmation: String!) {
    deleteTenant(slug: $slug, confirmation: $confirmation) { rows rowsDeleted } }";
const DELETION: &str = "query($slug: String!) { tenantDeletion(slug: $slug) { rows rowsDeleted } }";
const RESUME: &str = "mutation($slug: String!) { resumeTenant(slug: $slug) { slug status } }";
const POLL_INTERVAL: Duration = Duration::from_millis(200);

const SECRETS_HELP: &str = "Environment only:
  STEPWELL_OPERATOR_PASSWORD  Signs in as the operator. Without it, STEPWELL_API_KEY must hold an access token
  STEPWELL_PASSPHRASE         Seals an archive's secrets and passwords, and signs it: 12 characters or more";

#[derive(clap::Args)]
#[command(after_help = SECRETS_HELP)]
pub struct Tenant {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Suspends a tenant, and writes all of it to an archive, running instances included
    #[command(after_help = SECRETS_HELP)]
    Export(transfer::Export),
    /// Makes a new tenant of an archive. It is suspended until it is resumed
    #[command(after_help = SECRETS_HELP)]
    Import(transfer::Import),
    /// Lets a suspended tenant work again
    Resume {
        /// The tenant
        slug: String,
    },
    /// Deletes a tenant with all of its data. It cannot be undone
    Delete {
        /// The tenant
        slug: String,
        /// The slug again
        #[arg(long, value_name = "SLUG")]
        confirm: String,
    },
}

impl Tenant {
    pub(super) async fn run(self, client: &Client) -> anyhow::Result<Outcome> {
        match self.action {
            Action::Export(export) => export.run(client).await,
            Action::Import(import) => import.run(client).await,
            Action::Resume { slug } => {
                let json = client.ask(RESUME, json!({ "slug": slug })).await?;
                Ok(Outcome { text: format!("`{slug}` is running.\n"), json, is_success: true })
            }
            Action::Delete { slug, confirm } => delete(client, &slug, &confirm).await,
        }
    }
}

async fn delete(client: &Client, slug: &str, confirmation: &str) -> anyhow::Result<Outcome> {
    let mut deletion = client.ask(DELETE, json!({ "slug": slug, "confirmation": confirmation })).await?;
    eprintln!("Deleting `{slug}`. That goes on if you leave, and the same command follows it again.");
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} rows  {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    while !deletion.is_null() {
        let [rows, deleted] = ["rows", "rowsDeleted"].map(|field| deletion[field].as_f64().unwrap_or_default() as u64);
        bar.set_length(rows.max(1));
        bar.set_position(deleted);
        tokio::time::sleep(POLL_INTERVAL).await;
        deletion = client.ask(DELETION, json!({ "slug": slug })).await?;
    }
    bar.finish_and_clear();
    Ok(Outcome { text: format!("`{slug}` is deleted.\n"), json: json!({ "deleted": slug }), is_success: true })
}
