//! Reads the files of one deployment together, and checks what they hold.

use std::collections::{BTreeMap, BTreeSet};

use stepwell_scripting::{Name, SharedRule, SharedRules};

use crate::decisions::{self, Decision};
use crate::definition::Definition;
use crate::finding::{Code, Finding};
use crate::formats::{self, Content, Draft, Resource};
use crate::forms::Form;
use crate::process::{Kind, Node, Process};
use crate::tables::Table;
use crate::{generated_forms, rules, sharing, soundness, warnings};

/// What a tenant already has. The default is a check with no server, which knows nothing of that.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// The latest version of each form that was deployed earlier, by id.
    pub forms: BTreeMap<String, Form>,
    /// The roles that somebody holds.
    pub held_roles: Option<BTreeSet<Name>>,
    /// The keys of the deployed processes. When they are given, this is a deployment, and a missing form is an error.
    pub processes: Option<BTreeSet<Name>>,
    /// The keys of the deployed decisions.
    pub decisions: BTreeSet<Name>,
    /// The deployed tables, by key.
    pub tables: BTreeMap<Name, Table>,
    /// The latest version of each shared rule.
    pub rules: SharedRules,
}

/// What some files hold. Its processes may run only if no finding [blocks](Finding::blocks) them.
#[derive(Debug, Default)]
pub struct Bundle {
    /// Each process, with the position of its file. It carries its own copy of every form that it names.
    pub processes: Vec<(usize, Definition)>,
    /// The forms that came as files of their own, by id.
    pub forms: BTreeMap<String, Form>,
    /// Each decision, with the position of its file.
    pub decisions: Vec<(usize, Decision)>,
    /// Each table, with the position of its file.
    pub tables: Vec<(usize, Table)>,
    /// The shared rules that came as files of their own.
    pub rules: SharedRules,
    /// In the order of their files and lines.
    pub findings: Vec<Finding>,
}

impl Bundle {
    /// Whether a finding stops this bundle from being deployed.
    pub fn is_blocked(&self, force: bool) -> bool {
        self.findings.iter().any(|finding| finding.blocks(force))
    }

    fn report(&mut self, resource: usize, process: Option<&Name>, findings: impl IntoIterator<Item = Finding>) {
        let placed = |finding| Finding { resource, process: process.cloned(), ..finding };
        self.findings.extend(findings.into_iter().map(placed));
    }

    fn add_form(&mut self, resource: usize, id: String, form: Form) {
        if self.forms.get(&id).is_some_and(|other| *other != form) {
            let finding = Finding::new(Code::Invalid, format!("two different forms have the id `{id}`"));
            self.report(resource, None, [finding.with_help("give each form an id of its own")]);
        }
        self.forms.insert(id, form);
    }

    fn add_table(&mut self, resource: usize, table: Table) {
        match self.tables.iter().find(|(_, other)| other.key == table.key).map(|(_, other)| *other == table) {
            None => self.tables.push((resource, table)),
            Some(true) => {}
            Some(false) => {
                let message = format!("two different tables have the key `{}`", table.key);
                self.report(resource, None, [Finding::new(Code::Invalid, message)]);
            }
        }
    }

    fn add_rules(&mut self, files: Vec<(usize, (String, SharedRule))>, surroundings: &Surroundings) {
        self.rules = files.iter().map(|(_, rule)| rule.clone()).collect();
        let all: SharedRules = surroundings.rules.clone().into_iter().chain(self.rules.clone()).collect();
        for (resource, (name, rule)) in files {
            let twice = (self.rules[&name] != rule)
                .then(|| Finding::new(Code::Invalid, format!("two different shared rules have the name `{name}`")));
            self.report(resource, None, twice.or_else(|| sharing::check_rule(&name, &rule, &all)));
        }
    }

    /// Holds forms and scripts against the tables as they will be. Only a deployment knows which there are.
    fn check_tables(&mut self, form_files: &[(usize, String)], surroundings: &Surroundings) {
        let mut tables = surroundings.tables.clone();
        tables.extend(self.tables.iter().map(|(_, table)| (table.key.clone(), table.clone())));
        let mut found = Vec::new();
        for (resource, id) in form_files {
            found.push((*resource, None, sharing::check_pickers(id, &self.forms[id], &tables)));
        }
        for (resource, definition) in &self.processes {
            let process = definition.process();
            let others = process.forms.iter().filter(|(id, _)| !self.forms.contains_key(*id));
            let mut findings: Vec<_> =
                others.flat_map(|(id, form)| sharing::check_pickers(id, form, &tables)).collect();
            if surroundings.processes.is_some() {
                findings.extend(sharing::unknown_tables(process, &tables));
            }
            found.push((*resource, Some(process.key.clone()), findings));
        }
        found.into_iter().for_each(|(resource, process, findings)| self.report(resource, process.as_ref(), findings));
    }

    fn add_decisions(&mut self, resource: usize, all: Vec<Decision>, surroundings: &Surroundings) {
        self.report(resource, None, decisions::examine(&all));
        for decision in all {
            let key = decision.key();
            if surroundings.processes.is_some() && self.decisions.iter().any(|(_, other)| other.key() == key) {
                let finding = Finding::new(Code::Invalid, format!("two decisions have the key `{key}`"));
                self.report(resource, None, [finding.at(key, decision.part().line)]);
            }
            self.decisions.push((resource, decision));
        }
    }

    /// Only a deployment knows which decisions there are.
    fn missing_decisions(&self, process: &Process, surroundings: &Surroundings) -> Vec<Finding> {
        let missing = |node: &Node| {
            let Kind::DecisionTask(task) = &node.kind else { return None };
            let key = Name::from(task.decision.constant()?.to_string());
            let is_known =
                surroundings.decisions.contains(&key) || self.decisions.iter().any(|(_, it)| *it.key() == key);
            let message = format!("`{}` makes the decision `{key}`, which is not deployed", node.id);
            let help = "deploy its .dmn file before an instance gets there";
            (!is_known).then(|| Finding::new(Code::UnknownDecision, message).at_node(node).with_help(help))
        };
        process.nodes.iter().filter(|_| surroundings.processes.is_some()).filter_map(missing).collect()
    }

    /// A process keeps the forms that it was deployed with, so that both are versioned together. A form file
    /// beside the model comes first, then a form inside the model, then one that was deployed earlier.
    fn attach_forms(&self, process: &mut Process, surroundings: &Surroundings) {
        for id in process.nodes.iter().filter_map(|node| node.kind.form()) {
            if let Some(form) = self.forms.get(id).or(process.forms.get(id)).or(surroundings.forms.get(id)) {
                process.forms.insert(id.to_owned(), form.clone());
            }
        }
    }

    fn add_process(&mut self, resource: usize, draft: Draft, keys: &BTreeSet<Name>, surroundings: &Surroundings) {
        let Draft { mut process, mut findings, generated } = draft;
        findings.extend(rules::check_embedded_forms(&process));
        self.attach_forms(&mut process, surroundings);
        process.attach_rules(&self.rules, &surroundings.rules);
        generated_forms::lock_earlier_values(&mut process, &generated, &mut findings);
        let definition = Definition::new(process);
        let mut findings = rules::check(&definition, findings);
        findings.extend(missing_references(&definition, keys, surroundings));
        findings.extend(warnings::misspelt_decision_inputs(&definition, &self.decisions));
        findings.extend(self.missing_decisions(definition.process(), surroundings));
        self.report(resource, Some(&definition.process().key), findings);
        self.processes.push((resource, definition));
    }

    /// Proves the processes that can run at all, and looks for traps in them.
    fn examine(&mut self, surroundings: &Surroundings) {
        let invalid = self.findings.iter().filter(|finding| finding.code == Code::Invalid);
        let invalid: BTreeSet<_> = invalid.map(|finding| (finding.resource, finding.process.clone())).collect();
        let processes = std::mem::take(&mut self.processes);
        let (resources, definitions): (Vec<usize>, Vec<&Definition>) = (processes.iter())
            .filter(|(resource, definition)| !invalid.contains(&(*resource, Some(definition.process().key.clone()))))
            .map(|(resource, definition)| (*resource, definition))
            .unzip();
        let found = soundness::check(&definitions).into_iter().zip(warnings::check(&definitions, surroundings));
        for ((resource, definition), (faults, traps)) in resources.into_iter().zip(&definitions).zip(found) {
            self.report(resource, Some(&definition.process().key), faults.into_iter().chain(traps));
        }
        self.processes = processes;
    }
}

/// Reads models and forms, and reports all that is wrong with them at once.
pub fn read(resources: &[Resource], surroundings: &Surroundings) -> Bundle {
    let mut bundle = Bundle::default();
    let (mut drafts, mut rule_files, mut form_files) = (Vec::new(), Vec::new(), Vec::new());
    for (resource, file) in resources.iter().enumerate() {
        let Content { processes, form, decisions, table, rule, findings } = formats::read(file);
        bundle.report(resource, None, findings);
        bundle.add_decisions(resource, decisions, surroundings);
        drafts.extend(processes.into_iter().map(|draft| (resource, draft)));
        rule_files.extend(rule.map(|rule| (resource, rule)));
        table.into_iter().for_each(|table| bundle.add_table(resource, table));
        if let Some((id, form)) = form {
            form_files.push((resource, id.clone()));
            bundle.report(resource, None, rules::check_form(&id, &form));
            bundle.add_form(resource, id, form);
        }
    }
    bundle.add_rules(rule_files, surroundings);
    let mut keys = BTreeMap::new();
    for (resource, Draft { process, .. }) in &drafts {
        // Files that are only checked together, such as two drafts of one model, need not be deployed together.
        let earlier = keys.insert(process.key.clone(), *resource);
        if earlier.is_some_and(|earlier| earlier == *resource || surroundings.processes.is_some()) {
            let finding = Finding::new(Code::Invalid, format!("two processes have the key `{}`", process.key))
                .at(&process.key, process.line)
                .with_help("give each process a key of its own, or deploy them one after the other");
            bundle.report(*resource, Some(&process.key), [finding]);
        }
    }
    let keys = keys.into_keys().collect();
    for (resource, draft) in drafts {
        bundle.add_process(resource, draft, &keys, surroundings);
    }
    bundle.check_tables(&form_files, surroundings);
    bundle.examine(surroundings);
    bundle.findings.sort_by_key(|finding| (finding.resource, finding.line));
    bundle
}

/// Forms and called processes that are neither in the bundle nor deployed.
fn missing_references(definition: &Definition, keys: &BTreeSet<Name>, surroundings: &Surroundings) -> Vec<Finding> {
    let process = definition.process();
    let mut findings = Vec::new();
    for node in &process.nodes {
        if let Some(form) = node.kind.form().filter(|&id| !process.forms.contains_key(id)) {
            let (code, whereabouts) = match surroundings.processes {
                Some(_) => (Code::Invalid, "which is neither in this deployment nor deployed"),
                None => (Code::UnknownForm, "which is not among these files"),
            };
            let finding = Finding::new(code, format!("`{}` shows the form `{form}`, {whereabouts}", node.id));
            findings.push(finding.at_node(node).with_help(format!("add the .form file whose `id` is `{form}`")));
        }
        if let (Kind::CallActivity(call), Some(deployed)) = (&node.kind, &surroundings.processes)
            && let Some(stepwell_scripting::Value::Text(key)) = call.process.constant()
            && !keys.contains(&key)
            && !deployed.contains(&key)
        {
            let message = format!("`{}` calls the process `{key}`, which is not deployed", node.id);
            let help = "deploy it before an instance gets this far, or the call raises an incident";
            findings.push(Finding::new(Code::UnknownProcess, message).at_node(node).with_help(help));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODEL: &str = r#"{"key": "p", "flows": [{"from": "ask", "to": "call"}], "nodes": [
        {"id": "ask", "type": "userTask", "form": "f"}, {"id": "call", "type": "callActivity", "process": "q"}]}"#;

    fn form(label: &str) -> String {
        format!(r#"{{"id": "f", "components": [{{"type": "textfield", "key": "k", "label": "{label}"}}]}}"#)
    }

    fn codes(files: &[&str], surroundings: &Surroundings) -> Vec<(usize, Code)> {
        let files: Vec<_> = files.iter().map(|&content| Resource::new("file", content)).collect();
        read(&files, surroundings).findings.iter().map(|finding| (finding.resource, finding.code)).collect()
    }

    fn deploying() -> Surroundings {
        Surroundings { processes: Some(BTreeSet::new()), ..Surroundings::default() }
    }

    #[test]
    fn only_a_deployment_knows_what_is_missing() {
        assert_eq!(codes(&[MODEL], &Surroundings::default()), [(0, Code::UnknownForm)]);
        assert_eq!(codes(&[MODEL], &deploying()), [(0, Code::Invalid), (0, Code::UnknownProcess)]);
        let called = r#"{"key": "q", "nodes": [{"id": "a", "type": "task"}]}"#;
        assert_eq!(codes(&[MODEL, &form("a"), called], &deploying()), []);
        assert_eq!(codes(&[called, called], &Surroundings::default()), []);
        assert_eq!(codes(&[called, called], &deploying()), [(1, Code::Invalid)]);
        assert_eq!(codes(&[&form("a"), &form("b")], &deploying()), [(1, Code::Invalid)]);
    }

    #[test]
    fn a_process_carries_the_newest_form() {
        let parsed = |label| serde_json::from_str::<Form>(&form(label)).unwrap();
        let surroundings = Surroundings { forms: [("f".to_owned(), parsed("old"))].into(), ..deploying() };
        let carried = |files: &[Resource]| read(files, &surroundings).processes[0].1.process().forms["f"].clone();
        let model = Resource::new("p.json", MODEL);
        assert_eq!(carried(std::slice::from_ref(&model)), parsed("old"));
        assert_eq!(carried(&[model, Resource::new("f.form", form("new"))]), parsed("new"));
    }
}
