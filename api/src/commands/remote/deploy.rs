//! `stepwell deploy`.

use std::path::PathBuf;

use serde_json::{Value as Json, json};
use stepwell_model::{Code, Finding, Resource, Severity};

use super::client::{Client, Refusal, items_of};
use super::{Outcome, plain};
use crate::commands::model_files::{read_resource, render_findings};
use crate::commands::paths::models_among;

const DEPLOY: &str = "mutation($input: DeployInput!) { deploy(input: $input) {
    id changed processes { key version name }
    findings { code severity message help resource process elementId line run forceable }
} }";

#[derive(clap::Args)]
pub struct Deploy {
    /// Models (BPMN or JSON), the forms that they name, or folders of them. They are deployed together or not at all
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Deploy in spite of DEAD_END, DEADLOCK and NO_WAY_OUT findings. Audited
    #[arg(long)]
    force: bool,
}

impl Deploy {
    pub(super) async fn run(self, client: &Client) -> anyhow::Result<Outcome> {
        let mut files = Vec::new();
        for path in models_among(&self.paths)? {
            match read_resource(&path)? {
                Ok(file) => files.push(file),
                Err(finding) => return refused(unreadable(&path.display().to_string(), &finding), &[]),
            }
        }
        let resources: Json = files.iter().map(|file| json!({ "name": file.name, "content": file.content })).collect();
        let json = match client.ask(DEPLOY, json!({ "input": { "resources": resources, "force": self.force } })).await {
            Ok(deployment) => deployment,
            Err(error) => return refused(error.downcast()?, &files),
        };
        let state = if json["changed"] == true { "Deployed" } else { "Nothing has changed in" };
        let line = |process: &Json| format!("{state} {}, version {}.\n", plain(&process["key"]), process["version"]);
        let mut text = rendered(&json["findings"], &files);
        match items_of(&json["processes"]) {
            [] => text += &format!("{state} the forms.\n"),
            processes => text.extend(processes.iter().map(line)),
        }
        Ok(Outcome { text, json, is_success: true })
    }
}

fn refused(refusal: Refusal, files: &[Resource]) -> anyhow::Result<Outcome> {
    let text = refusal.extensions.get("findings").map(|findings| rendered(findings, files));
    Outcome::refused(refusal, text.unwrap_or_default())
}

/// A file that is no text cannot be sent, so it is refused here as the server would refuse it.
fn unreadable(file: &str, Finding { code, severity, message, help, line, .. }: &Finding) -> Refusal {
    let (code, severity) = (code.as_str(), severity.as_str());
    let finding =
        json!({ "code": code, "severity": severity, "message": message, "help": help, "resource": file, "line": line });
    let extensions = [("code".into(), "INVALID_MODEL".into()), ("findings".into(), json!([finding]))];
    let message = format!("{file}: {message}; {}", help.as_deref().unwrap_or("nothing was deployed"));
    Refusal { message, extensions: extensions.into_iter().collect() }
}

/// As `stepwell check` shows them.
fn rendered(findings: &Json, files: &[Resource]) -> String {
    let read = |found: &Json| {
        let code = Code::ALL.iter().find(|code| found["code"] == code.as_str())?;
        Some(Finding {
            severity: if found["severity"] == "ERROR" { Severity::Error } else { Severity::Warning },
            resource: files.iter().position(|file| found["resource"] == file.name)?,
            line: found["line"].as_u64().and_then(|line| line.try_into().ok()),
            help: found["help"].as_str().map(Into::into),
            run: items_of(&found["run"]).iter().map(|node| plain(node).into()).collect(),
            ..Finding::new(*code, plain(&found["message"]))
        })
    };
    let mut known = Vec::new();
    let mut text = String::new();
    for found in items_of(findings) {
        // It may be of a newer server's, or lie in a process that was deployed before.
        match read(found) {
            Some(finding) => known.push(finding),
            None => text += &format!("{}: {}\n\n", plain(&found["code"]), plain(&found["message"])),
        }
    }
    render_findings(&known, files, &std::io::stdout()) + text.as_str()
}
