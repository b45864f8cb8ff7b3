//! A task's approval rules make sense together, and name what exists.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Findings;
use crate::definition::{Definition, NodeIndex};
use crate::process::{Kind, Node, Quorum, UserTask};
use crate::schedule::Calendar;
use crate::spelling::suggest;

const MAX_MANAGER_LEVEL: u64 = 20;

pub(super) fn check(definition: &Definition, findings: &mut Findings) {
    for index in definition.node_indexes() {
        let node = definition.node(index);
        let Kind::UserTask(task) = &node.kind else { continue };
        check_people(definition, node, task, findings);
        check_outcomes(definition, index, task, findings);
        check_times(node, task, findings);
        if task.approval.copy_only {
            check_copy_step(definition, index, task, findings);
        }
    }
}

fn check_copy_step(definition: &Definition, index: NodeIndex, task: &UserTask, findings: &mut Findings) {
    let (node, rules) = (definition.node(index), &task.approval);
    if rules.copy_users.is_empty() && rules.copy_groups.is_empty() {
        findings.invalid(node, "only sends copies, but names nobody to get one", "add `copyUsers` or `copyGroups`");
    }
    if !task.names_no_one() || !definition.links(index).outcomes.is_empty() {
        findings.invalid(node, "only sends copies, but has people to ask or outcomes", "remove those, or `copyOnly`");
    }
}

fn check_people(definition: &Definition, node: &Node, task: &UserTask, findings: &mut Findings) {
    let rules = &task.approval;
    if rules.manager_level.is_some_and(|level| !(1..=MAX_MANAGER_LEVEL).contains(&level)) {
        findings.invalid(
            node,
            "asks a manager who cannot exist",
            format!("give a level from 1 to {MAX_MANAGER_LEVEL}"),
        );
    }
    if rules.asks_a_manager() && task.assignee.is_some() && rules.quorum().is_none() {
        findings.invalid(node, "has both an assignee and a manager to go to", "remove one, or make the step a vote");
    }
    if let Some(vote) = rules.vote.as_ref().filter(|_| rules.quorum().is_none()) {
        let help = "write `all`, `any`, a number of approvals such as `2`, or a share such as `60%`";
        findings.invalid(node, format!("has the vote `{vote}`, which cannot be read"), help);
    }
    let is_task = |node: &&Node| matches!(node.kind, Kind::UserTask(_));
    for step in &rules.exclude_steps {
        if definition.find_node(step).map(|step| definition.node(step)).filter(is_task).is_none() {
            let tasks = definition.process().nodes.iter().filter(is_task).map(|task| task.id.as_str());
            let help = suggest(step, tasks, "name a user task of this process");
            findings.invalid(node, format!("excludes those who did `{step}`, which is no user task"), help);
        }
    }
}

fn check_outcomes(definition: &Definition, index: NodeIndex, task: &UserTask, findings: &mut Findings) {
    let (node, rules, outcomes) = (definition.node(index), &task.approval, &definition.links(index).outcomes);
    for (role, outcome) in [("approving", &rules.approving_outcome), ("timeout", &rules.timeout_outcome)] {
        if let Some(outcome) = outcome.as_ref().filter(|outcome| !outcomes.contains(outcome)) {
            let help = suggest(outcome, outcomes.iter().map(|it| it.as_str()), "add it to the task's outcomes");
            findings.invalid(node, format!("has the {role} outcome `{outcome}`, which it does not offer"), help);
        }
    }
    let counts_approvals = rules.skip_repeat_approver || rules.quorum().is_some_and(|quorum| quorum != Quorum::Any);
    if counts_approvals && !outcomes.is_empty() && rules.approving(outcomes).is_none() {
        findings.invalid(
            node,
            "counts approvals, but does not say which of its outcomes is one",
            "add `approvingOutcome`",
        );
    }
    if rules.timeout_after.is_some() && rules.timeout_outcome.is_none() && !outcomes.is_empty() {
        findings.invalid(node, "times out without saying on which outcome", "add `timeoutOutcome`");
    }
    if rules.timeout_after.is_none() && rules.timeout_outcome.is_some() {
        findings.invalid(node, "has a timeout outcome but no time", "add `timeoutAfter`");
    }
    if rules.skip_repeat_approver && outcomes.len() < 2 {
        findings.invalid(
            node,
            "skips repeat approvers, but has no outcomes to tell yes from no",
            "give it two outcomes",
        );
    }
}

fn check_times(node: &Node, task: &UserTask, findings: &mut Findings) {
    let rules = &task.approval;
    if rules.escalate_after.is_none() && !(rules.escalate_users.is_empty() && rules.escalate_groups.is_empty()) {
        findings.invalid(node, "names people to escalate to, but no time", "add `escalateAfter`");
    }
    let times = [&task.due_date, &task.follow_up_date, &rules.escalate_after, &rules.timeout_after];
    for value in times.into_iter().flatten().chain(&rules.reminders).filter_map(|time| time.constant()) {
        let is_blank = value.as_text().is_some_and(|text| text.trim().is_empty());
        if !is_blank && let Err(error) = Calendar::default().schedule(&value, Timestamp::UNIX_EPOCH, &TimeZone::UTC) {
            let help = "write a duration such as PT48H, a date, or `2 working days`";
            findings.invalid(node, format!("has a time that cannot be read: {error}"), help);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::check;

    #[track_caller]
    fn task(settings: &str, expected: &[&str]) {
        check(&[&format!(r#"t userTask "outcomes": ["yes", "no"], {settings}"#)], &[], expected);
    }

    #[test]
    fn a_vote_is_readable() {
        for vote in [r#""all""#, r#""Any""#, "2", r#""60 %""#] {
            task(&format!(r#""vote": {vote}"#), &[]);
        }
        for vote in [r#""most""#, "0", r#""101%""#] {
            task(&format!(r#""vote": {vote}"#), &["INVALID t cannot be read"]);
        }
    }

    #[test]
    fn a_vote_knows_which_outcome_approves() {
        check(&[r#"t userTask "outcomes": ["stop", "go"], "vote": "all""#], &[], &["INVALID t which of its outcomes"]);
        check(&[r#"t userTask "outcomes": ["stop", "go"], "vote": "all", "approvingOutcome": "go""#], &[], &[]);
    }

    #[test]
    fn people_and_steps_exist() {
        task(r#""managerLevel": 2, "excludeSteps": "t""#, &[]);
        task(r#""managerLevel": 0"#, &["INVALID t cannot exist"]);
        task(r#""managerLevel": 1, "assignee": "ann""#, &["INVALID t both an assignee and a manager"]);
        task(r#""excludeSteps": "draft""#, &["INVALID t no user task"]);
    }

    #[test]
    fn outcomes_and_times_go_together() {
        task(r#""timeoutAfter": "2 working days", "timeoutOutcome": "no", "reminders": ["R/P1D"]"#, &[]);
        task(r#""timeoutAfter": "P1D""#, &["INVALID t on which outcome"]);
        task(r#""timeoutOutcome": "no""#, &["INVALID t no time"]);
        task(r#""approvingOutcome": "fine""#, &["INVALID t does not offer"]);
        task(r#""escalateGroups": "board""#, &["INVALID t no time"]);
        task(r#""dueDate": "soon""#, &["INVALID t cannot be read"]);
    }
}
