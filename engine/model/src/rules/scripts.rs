//! Every script parses, and asks for nothing that Stepwell cannot do.

use stepwell_scripting::{Name, Script, SharedRules, Source};

use super::Findings;
use crate::definition::Definition;
use crate::finding::{Code, Finding};
use crate::process::{Kind, Line, Trigger};

pub(super) fn check(definition: &Definition, findings: &mut Findings) {
    let process = definition.process();
    let mut check_all = |scripts: Vec<(&str, &Script)>, id: &Name, line: Line| {
        for finding in scripts.into_iter().filter_map(|(role, script)| syntax_finding(role, script, id, &process.rules))
        {
            findings.push(finding.at(id, line));
        }
    };
    check_all(process.own_scripts(), &process.key, process.line);
    process.nodes.iter().for_each(|node| check_all(node.scripts(), &node.id, node.line));
    process.flows.iter().for_each(|flow| check_all(flow.scripts(), &flow.id, flow.line));
    let broken = process.rules.iter().filter_map(|(name, rule)| crate::sharing::check_rule(name, rule, &process.rules));
    broken.for_each(|finding| findings.push(finding.at(&process.key, process.line)));
    for node in &process.nodes {
        let (role, script) = match (&node.kind, node.kind.trigger()) {
            (Kind::ScriptTask(task), _) => ("script", &task.script),
            (_, Some(Trigger::Condition(wait))) => ("condition", &wait.condition),
            _ => continue,
        };
        if matches!(script.source(), Source::Code(code) if code.trim().is_empty()) {
            findings.invalid(node, format!("has an empty {role}"), "write it in Rhai, or in JUEL as `${…}`");
        }
    }
}

fn syntax_finding(role: &str, script: &Script, id: &Name, rules: &SharedRules) -> Option<Finding> {
    if (role.ends_with("condition") || role == "guard") && script.joins_text() {
        let message = format!("the {role} of `{id}` has something outside its `${{…}}`, and so always gives text");
        return Some(Finding::new(Code::Invalid, message).with_help("put all of it in one, as in `${a && b}`"));
    }
    let error = script.error_among(rules)?;
    let (code, fault) =
        if error.unsupported { (Code::Unsupported, "cannot run") } else { (Code::Invalid, "does not parse") };
    let place = if error.line > 1 { format!(" at its line {}", error.line) } else { String::new() };
    Some(Finding::new(code, format!("the {role} of `{id}` {fault}{place}: {error}")))
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::check;

    #[test]
    fn scripts_parse_wherever_they_stand() {
        check(
            &[r#"a scriptTask "script": "x = 1;\ny = (""#],
            &[],
            &["INVALID a script of `a` does not parse at its line 2"],
        );
        check(&[r#"a userTask "assignee": "${a +}""#], &[], &["INVALID a assignee of `a`"]);
        check(&[r#"a task "outputs": {"x": "1 +"}"#], &[], &["INVALID a output mapping of `a`"]);
        check(&["a task", "b task"], &[r#"a>b "condition": "x >""#], &["INVALID a_to_b condition of `a_to_b`"]);
    }

    #[test]
    fn a_condition_is_one_expression() {
        check(&["a task", "b task"], &[r#"a>b "condition": "${x} && ${y}""#], &["INVALID a_to_b always gives text"]);
        check(&["a task", "b task"], &[r#"a>b "condition": " ${x && y} ""#], &[]);
    }

    #[test]
    fn a_script_is_not_empty() {
        check(&[r#"a scriptTask "script": " ""#], &[], &["INVALID a empty script"]);
    }
}
