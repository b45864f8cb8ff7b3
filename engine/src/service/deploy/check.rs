//! Reads a deployment's files against what the tenant already has, off the server's threads.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stepwell_model::decisions::Decision;
use stepwell_model::forms::Form;
use stepwell_model::tables::Table;
use stepwell_model::{Binding, Code, Finding, Kind, Process, Resource, Surroundings, read, to_json};
use stepwell_scripting::{Name, SharedRules};

use super::Findings;
use super::authority::{Contact, contacts};
use super::starts::Starts;
use crate::catalog::{MAX_KEY_BYTES, could_be_key};
use crate::store::{FormRow, RuleVersion, Start};
use crate::{Error, Result, Tenant};

/// Files that nothing blocks.
pub(super) struct Checked {
    /// Each with the position of its file, and its start events.
    pub models: Vec<(usize, Model, Vec<Start>)>,
    /// Each with the position of its file.
    pub decisions: Vec<(usize, Decision)>,
    /// The forms among the files that are new or differ.
    pub changed_forms: BTreeMap<String, Form>,
    /// The last deployment that changed any of the other forms among the files.
    pub last_form_deployment: i64,
    /// All of the tenant's forms, as they will be.
    pub forms: BTreeMap<String, Form>,
    /// Those among the files, changed or not.
    pub tables: Vec<(usize, Table)>,
    pub rules: SharedRules,
    pub findings: Findings,
}

/// A process as it is stored.
pub(super) struct Model {
    pub key: String,
    pub name: Option<String>,
    /// Holds no line numbers, so that equal text means an equal model.
    pub json: String,
    /// The tenant's forms of which it carries a copy. Its other forms are its own.
    pub shared_forms: Vec<String>,
    pub contacts: BTreeSet<Contact>,
    pub tables: BTreeSet<Name>,
    /// Whether a step takes its decision from the same deployment.
    pub binds_decisions: bool,
}

impl Model {
    pub(super) fn new(process: &Process, forms: &BTreeMap<String, Form>) -> Self {
        let shared = process.forms.iter().filter(|(id, form)| forms.get(*id) == Some(form));
        Self {
            key: process.key.to_string(),
            name: process.name.clone(),
            json: to_json(process),
            contacts: contacts(process),
            tables: process.tables(),
            binds_decisions: (process.nodes.iter())
                .any(|node| matches!(&node.kind, Kind::DecisionTask(task) if task.binding == Binding::Deployment)),
            shared_forms: shared.map(|(id, _)| id.clone()).collect(),
        }
    }
}

pub(super) async fn check(tenant: &Tenant, resources: Arc<[Resource]>, force: bool) -> Result<Checked> {
    let db = tenant.read().await?;
    let (stored_forms, keys, messages, roles) =
        futures_util::try_join!(db.forms(), db.process_keys(), db.start_messages(), tenant.held_roles())?;
    let decisions = db.latest_decisions().await?.into_iter().map(|decision| decision.key.into()).collect();
    let (tables, rules) = (db.tables().await?, db.latest_rules().await?);
    let starts = Starts::new(messages, tenant.engine().now(), tenant.zone().clone());
    let checking = tokio::task::spawn_blocking(move || {
        let surroundings = Surroundings {
            forms: stored_forms.iter().map(parse_form).collect::<Result<_>>()?,
            held_roles: Some(roles.iter().map(Into::into).collect()),
            processes: Some(keys.into_iter().map(Into::into).collect()),
            decisions,
            tables: tables.iter().map(|stored| (stored.table.key.clone(), stored.table.clone())).collect(),
            rules: RuleVersion::compile_all(&rules),
        };
        read_files(&resources, surroundings, &stored_forms, starts, force)
    });
    checking.await.map_err(Error::internal)?
}

pub(in crate::service) fn parse_form(row: &FormRow) -> Result<(String, Form)> {
    let schema = serde_json::from_str(&row.content).map_err(Error::internal)?;
    Ok((row.id.clone(), Form::parse(&schema).map_err(Error::internal)?))
}

fn read_files(
    resources: &[Resource],
    surroundings: Surroundings,
    stored_forms: &[FormRow],
    mut starts: Starts,
    force: bool,
) -> Result<Checked> {
    let mut bundle = read(resources, &surroundings);
    let mut start_events = Vec::new();
    // Faults of the start events themselves have been reported by now, and would only be repeated.
    if !bundle.is_blocked(true) {
        starts.release(bundle.processes.iter().map(|(_, definition)| definition.process()));
        for (resource, definition) in &bundle.processes {
            let (process, mut findings) = (definition.process(), Vec::new());
            start_events.push(starts.arm(definition, &mut findings));
            findings.extend(unfit_key("a process's key", &process.key).map(|finding| finding.at_line(process.line)));
            let placed = |finding| Finding { resource: *resource, process: Some(process.key.clone()), ..finding };
            bundle.findings.extend(findings.into_iter().map(placed));
        }
        bundle.findings.extend(bundle.rules.keys().filter_map(|name| unfit_key("a rule's name", name)));
        bundle.findings.extend(bundle.forms.keys().filter_map(|id| unfit_key("a form's id", id)));
        bundle.findings.extend(bundle.decisions.iter().filter_map(|(_, it)| unfit_key("a decision's id", it.key())));
    }
    // A file with nothing to run may stand beside others, but alone it would look deployed and not be.
    let shares_nothing = bundle.decisions.is_empty() && bundle.tables.is_empty() && bundle.rules.is_empty();
    if bundle.processes.is_empty() && bundle.forms.is_empty() && shares_nothing && !bundle.is_blocked(true) {
        bundle.findings.push(Finding::new(
            Code::Invalid,
            "these files hold no process that can run, and no form, decision, table or rule",
        ));
    }
    let is_blocked = bundle.is_blocked(force);
    let findings =
        Findings { list: bundle.findings, file_names: resources.iter().map(|file| file.name.clone()).collect() };
    if is_blocked {
        return Err(Error::InvalidModel(findings));
    }

    let mut forms = surroundings.forms;
    let redeployed = stored_forms.iter().filter(|row| bundle.forms.contains_key(&row.id));
    let last_form_deployment = redeployed.map(|row| row.deployment).max().unwrap_or_default();
    let mut changed_forms = bundle.forms;
    changed_forms.retain(|id, form| forms.get(id) != Some(form));
    forms.extend(changed_forms.clone());
    let models = (bundle.processes.iter().zip(start_events))
        .map(|((resource, definition), starts)| (*resource, Model::new(definition.process(), &forms), starts))
        .collect();
    Ok(Checked {
        models,
        decisions: bundle.decisions,
        changed_forms,
        last_form_deployment,
        forms,
        tables: bundle.tables,
        rules: bundle.rules,
        findings,
    })
}

/// Refuses text that cannot be a key in the database.
pub(super) fn unfit_key(what: &str, text: &str) -> Option<Finding> {
    let message = || format!("{what} must be 1 to {MAX_KEY_BYTES} bytes of text, and this one has {}", text.len());
    (!could_be_key(text)).then(|| Finding::new(Code::Invalid, message()))
}
