//! A variable that is read, and that nothing sets.
//!
//! A worker, a message or a start with no form can set any variable. After those, only a near miss is reported.

use fixedbitset::FixedBitSet;
use stepwell_scripting::{Name, Source};

use super::variables::results;
use super::variables::{Site, Variables};
use crate::decisions::Decision;
use crate::definition::{Definition, NodeIndex};
use crate::finding::{Code, Finding};
use crate::process::{Kind, Transfer, Trigger};
use crate::soundness::catchers::outward;
use crate::soundness::next_nodes;
use crate::spelling::{same_keyword, suggest};

/// Shorter names that differ by a letter are mostly different names.
const MIN_SLIP_LETTERS: usize = 5;
const MAX_SLIP_BYTES: usize = 64;

/// Each name that nothing sets is compared with each that something does, up to this many of either.
const MAX_COMPARED_NAMES: usize = 500;

pub(super) fn check(definition: &Definition, variables: &Variables, is_called: bool) -> impl Iterator<Item = Finding> {
    let (set, unset): (Vec<_>, Vec<_>) =
        variables.by_name.iter().partition(|(_, uses)| !uses.writes.is_empty() || !uses.declared_in.is_empty());
    let set: Vec<&str> = set.into_iter().map(|(name, _)| name.as_str()).take(MAX_COMPARED_NAMES).collect();
    let open = after_open_input(definition);
    let is_closed =
        move |site: &&Site| !is_called && site.node.is_some_and(|node| !open.contains(outermost(definition, node).0));
    unset.into_iter().take(MAX_COMPARED_NAMES).filter_map(move |(name, uses)| {
        if let Some(finding) = meant_as_text(definition, name) {
            return Some(finding);
        }
        if let Some(site) = uses.reads.iter().find(&is_closed) {
            let help = suggest(name, set.iter().copied(), "add it to a form, or set it in a script or a mapping");
            let finding = Finding::new(Code::UnsetVariable, format!("`{name}` is read here, but nothing sets it"));
            return Some(site.point_at(finding).with_help(help));
        }
        let meant = set.iter().find(|known| is_slip(name, known))?;
        let finding =
            Finding::new(Code::UnsetVariable, format!("`{name}` is read here, but nothing in the model sets it"));
        Some(uses.reads.first()?.point_at(finding).with_help(format!("did you mean `{meant}`?")))
    })
}

/// A decision reads a variable that is not set as null, so a slip there shows only as a wrong result.
pub(crate) fn misspelt_decision_inputs(definition: &Definition, decisions: &[(usize, Decision)]) -> Vec<Finding> {
    let (process, mut findings) = (definition.process(), Vec::new());
    let asked = process.forms.values().flat_map(|form| form.keys());
    let known: Vec<&Name> = asked.chain(process.nodes.iter().flat_map(|node| results(&node.kind))).collect();
    for node in &process.nodes {
        let Kind::DecisionTask(task) = &node.kind else { continue };
        let key = task.decision.constant();
        let made = decisions.iter().filter(|(_, it)| key.as_ref().and_then(|key| key.as_text()) == Some(it.key()));
        for name in made.flat_map(|(_, decision)| decision.inputs()).take(MAX_COMPARED_NAMES) {
            let meant = known.iter().take(MAX_COMPARED_NAMES).find(|known| is_slip(name, known));
            if let Some(meant) = meant.filter(|_| !known.contains(&name)) {
                let message = format!("the decision of `{}` reads `{name}`, which no form here sets", node.id);
                let finding = Finding::new(Code::UnsetVariable, message).at_node(node);
                findings.push(finding.with_help(format!("did you mean `{meant}`?")));
            }
        }
    }
    findings
}

/// In `"variables": {"status": "draft"}`, the value is code that reads a variable.
fn meant_as_text(definition: &Definition, word: &Name) -> Option<Finding> {
    let process = definition.process();
    let is_word = |source: &Source| matches!(source, Source::Code(code) if code == word.as_str());
    let name = &process.variables.iter().find(|variable| is_word(variable.value.source()))?.name;
    let message = format!("`{name}` starts as the value of the variable `{word}`, which nothing in the model sets");
    let help = format!(r#"for the text itself, write `{{"text": "{word}"}}`"#);
    Some(Finding::new(Code::UnsetVariable, message).at(&process.key, process.line).with_help(help))
}

/// `item` beside `items`, `step1` beside `step2` and `valueA` beside `valueB` are meant to differ.
fn is_slip(typed: &Name, known: &str) -> bool {
    let stem = |name: &str| {
        name.trim_end_matches(|last: char| last == 's' || last.is_ascii_digit() || last.is_uppercase()).to_owned()
    };
    let is_one_off = || {
        typed.len().abs_diff(known.len()) <= 4
            && typed.len() <= MAX_SLIP_BYTES
            && typed.chars().count() >= MIN_SLIP_LETTERS
            && strsim::osa_distance(typed, known) == 1
    };
    same_keyword(typed, known)
        || is_one_off() && stem(typed) != stem(known) && !typed.contains(|letter: char| letter.is_ascii_digit())
}

fn outermost(definition: &Definition, node: NodeIndex) -> NodeIndex {
    outward(definition, node).last().unwrap_or(node)
}

/// The outermost nodes at which a variable may have come from outside the model.
fn after_open_input(definition: &Definition) -> FixedBitSet {
    let mut open = FixedBitSet::with_capacity(definition.process().nodes.len());
    let inputs = definition.node_indexes().filter(|&node| takes_any_variable(definition, node));
    let mut pending: Vec<NodeIndex> = inputs.map(|node| outermost(definition, node)).collect();
    let handlers = definition.contents(None).handlers.iter().map(|&start| outermost(definition, start));
    // An event subprocess runs at any time, and a process with no start event has no start form.
    if definition.contents(None).start_events.is_empty()
        || pending.iter().any(|&node| definition.node(node).kind == Kind::EventSubProcess)
    {
        open.insert_range(..);
    } else if !pending.is_empty() {
        pending.extend(handlers);
    }
    while let Some(node) = pending.pop() {
        if !open.put(node.0) {
            pending.extend(next_nodes(definition, node).chain(definition.links(node).compensation_handler));
        }
    }
    open
}

fn takes_any_variable(definition: &Definition, index: NodeIndex) -> bool {
    let (kind, links) = (&definition.node(index).kind, definition.links(index));
    let has_no_form = definition.form(index).is_none();
    match (kind, kind.trigger()) {
        (_, Some(Trigger::Message(_) | Trigger::Signal { .. } | Trigger::Condition(_))) | (Kind::ReceiveTask(_), _) => {
            true
        }
        (Kind::StartEvent(_), None) => has_no_form && links.parent.is_none(),
        (Kind::DecisionTask(task), _) => task.result_variable.is_none(),
        // A task with outcomes and no form is a row of buttons.
        (Kind::UserTask(task), _) => has_no_form && (links.outcomes.is_empty() || task.form.is_some()),
        (Kind::CallActivity(call), _) => call.receive.iter().any(|transfer| matches!(transfer, Transfer::All { .. })),
        _ => kind.job().is_some(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sketch::Sketch;
    use crate::warnings::warned;

    fn found(sketch: &str, read: &str) -> Vec<String> {
        let sketch = Sketch::new(sketch).script("script1", "amount = 1; items = []; step1 = 1").script("script2", read);
        warned(Code::UnsetVariable, &[&sketch])
    }

    #[test]
    fn reports_every_unset_name_where_inputs_are_closed() {
        let closed = "timer > script1 > script2 > job > end";
        assert_eq!(found(closed, "amount + step1"), [""; 0]);
        assert!(found(closed, "colour")[0].starts_with("script2: `colour` is read here, but nothing sets it; add it"));
        assert!(found(closed, "amont")[0].ends_with("did you mean `amount`?"));
    }

    #[test]
    fn reports_only_slips_where_anything_can_come_in() {
        for open in ["start > script1 > script2 > end", "timer > script1 > job > script2 > end"] {
            assert_eq!(found(open, "colour + item + step2 + amounts"), [""; 0]);
            for slip in ["amuont", "Amount", "ammount"] {
                assert!(found(open, slip)[0].ends_with("did you mean `amount`?"));
            }
        }
    }

    #[test]
    fn a_first_value_that_is_a_bare_word_was_meant_as_text() {
        let model = r#"{"key": "p", "variables": {"status": "draft"}, "nodes": [{"id": "s", "type": "startEvent"},
            {"id": "e", "type": "endEvent"}], "flows": [{"from": "s", "to": "e"}]}"#;
        let bundle = crate::read(&[crate::Resource::new("p.json", model)], &crate::Surroundings::default());
        let found = bundle.findings.iter().find(|finding| finding.code == Code::UnsetVariable);
        assert!(found.and_then(|finding| finding.help.as_ref()).unwrap().contains(r#"{"text": "draft"}"#));
    }

    #[test]
    fn a_start_form_closes_the_start() {
        let form = serde_json::json!({"components": [{"type": "number", "key": "days"}]});
        let sketch = Sketch::new("start > script > end").script("script", "days + hours").start_form("start", &form);
        let found = warned(Code::UnsetVariable, &[&sketch]);
        assert!(matches!(&found[..], [only] if only.contains("`hours`")), "{found:?}");
    }
}
