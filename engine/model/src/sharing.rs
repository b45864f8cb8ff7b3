//! What a model takes from outside itself by name: shared rules, which it then carries, and tables.

use std::collections::{BTreeMap, BTreeSet};

use stepwell_scripting::{Name, Script, SharedRule, SharedRules};

use crate::finding::{Code, Finding};
use crate::forms::Form;
use crate::process::Process;
use crate::spelling::{closest, suggest};
use crate::tables::Table;

impl Process {
    fn all_scripts(&self) -> impl Iterator<Item = &Script> {
        let own = self.own_scripts().into_iter();
        let (nodes, flows) = (self.nodes.iter(), self.flows.iter());
        let all = own.chain(nodes.flat_map(|node| node.scripts())).chain(flows.flat_map(|flow| flow.scripts()));
        all.map(|(_, script)| script)
    }

    /// The keys of every table that its scripts, rules and forms can reach.
    pub fn tables(&self) -> BTreeSet<Name> {
        let scripted =
            self.all_scripts().flat_map(Script::tables).chain(self.rules.values().flat_map(SharedRule::tables));
        scripted.cloned().chain(self.forms.values().flat_map(Form::tables)).collect()
    }

    /// Keeps a copy of each rule that it calls, directly or not. One inside the model comes first, so that a bundle can
    /// carry an earlier version. Then comes a file `beside` the model, and then one that was `deployed` earlier.
    pub(crate) fn attach_rules(&mut self, beside: &SharedRules, deployed: &SharedRules) {
        let (own, mut has_slip) = (std::mem::take(&mut self.rules), false);
        let mut wanted: Vec<Name> = self.all_scripts().flat_map(|script| script.called_rules()).cloned().collect();
        while let Some(name) = wanted.pop() {
            let found = [&own, beside, deployed].into_iter().find_map(|rules| rules.get(name.as_str()));
            if let Some(rule) = found
                && self.rules.insert(name.to_string(), rule.clone()).is_none()
            {
                wanted.extend(rule.called_rules().cloned());
            }
            if found.is_none() && !std::mem::replace(&mut has_slip, true) {
                // The model will be refused. With the rule that was probably meant, the finding can name it.
                let known = beside.keys().chain(deployed.keys()).map(String::as_str);
                wanted.extend(closest(&name, known).map(Name::from));
            }
        }
    }
}

pub(crate) fn check_rule(name: &str, rule: &SharedRule, others: &SharedRules) -> Option<Finding> {
    let error = rule.error_among(name, others)?;
    let place = if error.line > 1 { format!(" at its line {}", error.line) } else { String::new() };
    let finding = Finding::new(Code::Invalid, format!("the shared rule `{name}` cannot run{place}: {error}"));
    Some(Finding { line: Some(error.line), ..finding })
}

pub(crate) fn unknown_tables(process: &Process, tables: &BTreeMap<Name, Table>) -> Vec<Finding> {
    let unknown = |key: Name| {
        let message = format!("`{}` uses the table `{key}`, which is not deployed", process.key);
        let help = suggest(&key, tables.keys().map(Name::as_str), "deploy its .table.json file before it is needed");
        Finding::new(Code::UnknownTable, message).at(&process.key, process.line).with_help(help)
    };
    process.tables().into_iter().filter(|key| !tables.contains_key(key)).map(unknown).collect()
}

/// The form asks only for columns that its tables have.
pub(crate) fn check_pickers(id: &str, form: &Form, tables: &BTreeMap<Name, Table>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (path, picker) in form.pickers() {
        if let Some(Err(error)) = tables.get(&picker.table).map(|table| picker.fit(table)) {
            let message = format!("in the form `{id}`, `{path}` cannot take its options from its table: {error}");
            findings.push(Finding::new(Code::Invalid, message));
        }
    }
    findings
}
