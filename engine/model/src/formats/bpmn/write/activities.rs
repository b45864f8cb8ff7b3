//! Writes tasks, calls and loops.

use stepwell_scripting::{Source, Template};

use super::scripts;
use super::tag::Tag;
use crate::formats::bpmn::dialect::{Dialect, split_list, starts_with_expression};
use crate::process::*;

pub(super) fn user_task(task: &UserTask) -> Tag {
    let tag = with_form(Tag::new("bpmn:userTask"), &task.form)
        .template("camunda:assignee", &task.assignee)
        .template("camunda:dueDate", &task.due_date)
        .template("camunda:followUpDate", &task.follow_up_date)
        .template("camunda:priority", &task.priority)
        .optional("stepwell:outcomeVariable", task.outcome_variable.as_ref())
        .extensions(task.outcomes.iter().map(|outcome| Tag::new("stepwell:outcome").set("name", outcome)));
    let tag = with_approval(tag, &task.approval);
    let tag = with_candidates(tag, "camunda:candidateUsers", "stepwell:candidateUser", &task.candidate_users);
    with_candidates(tag, "camunda:candidateGroups", "stepwell:candidateGroup", &task.candidate_groups)
}

fn with_approval(tag: Tag, rules: &Approval) -> Tag {
    let tag = tag
        .optional("stepwell:managerLevel", rules.manager_level)
        .template("stepwell:managerOf", &rules.manager_of)
        .flag("stepwell:excludeInitiator", rules.exclude_initiator)
        .extensions(rules.exclude_steps.iter().map(|step| Tag::new("stepwell:excludeStep").text(step.to_string())))
        .flag("stepwell:skipRepeatApprover", rules.skip_repeat_approver)
        .optional("stepwell:vote", rules.vote.as_ref())
        .flag("stepwell:inTurn", rules.in_turn)
        .optional("stepwell:approvingOutcome", rules.approving_outcome.as_ref())
        .extensions(rules.reminders.iter().map(|time| Tag::new("stepwell:reminder").text(Dialect::Text.encode(time))))
        .template("stepwell:escalateAfter", &rules.escalate_after)
        .template("stepwell:timeoutAfter", &rules.timeout_after)
        .optional("stepwell:timeoutOutcome", rules.timeout_outcome.as_ref())
        .flag("stepwell:straightBack", rules.straight_back)
        .flag("stepwell:copyOnly", rules.copy_only);
    let tag = with_candidates(tag, "stepwell:copyUsers", "stepwell:copyUser", &rules.copy_users);
    let tag = with_candidates(tag, "stepwell:copyGroups", "stepwell:copyGroup", &rules.copy_groups);
    let tag = with_candidates(tag, "stepwell:escalateUsers", "stepwell:escalateUser", &rules.escalate_users);
    with_candidates(tag, "stepwell:escalateGroups", "stepwell:escalateGroup", &rules.escalate_groups)
}

pub(super) fn with_form(tag: Tag, form: &Option<String>) -> Tag {
    tag.optional("camunda:formRef", form.as_ref())
        .optional("camunda:formRefBinding", form.as_ref().map(|_| "deployment"))
}

/// One attribute if its commas would split it into the same candidates again, else an element for each.
fn with_candidates(tag: Tag, list: &'static str, single: &'static str, candidates: &[Template]) -> Tag {
    let each: Vec<String> = candidates.iter().map(|candidate| Dialect::Text.encode(candidate)).collect();
    let joined = each.join(",");
    if !each.is_empty() && split_list(&joined) == each {
        return tag.set(list, joined);
    }
    tag.extensions(each.iter().map(|candidate| Tag::new(single).text(candidate)))
}

pub(super) fn script_task(task: &ScriptTask) -> Tag {
    let (format, text) = scripts::formatted(&task.script);
    Tag::new("bpmn:scriptTask")
        .set("scriptFormat", format)
        .optional("camunda:resultVariable", task.result_variable.as_ref())
        .children([Tag::new("bpmn:script").text(text)])
}

pub(super) fn job(tag: &'static str, job: &Job) -> Tag {
    let field = |field: &Mapping| {
        let value = Tag::new("camunda:expression").text(Dialect::Text.encode(&field.value));
        Tag::new("camunda:field").set("name", &field.name).children([value])
    };
    let retries = |cycle: &Template| Tag::new("camunda:failedJobRetryTimeCycle").text(Dialect::Text.encode(cycle));
    Tag::new(tag)
        .set("camunda:type", "external")
        .template("camunda:topic", &job.topic)
        .template("camunda:taskPriority", &job.priority)
        .optional("stepwell:method", job.method.as_ref())
        .optional("stepwell:resultVariable", job.result_variable.as_ref())
        .extensions(
            job.arguments.iter().map(|argument| Tag::new("stepwell:argument").text(Dialect::Code.encode(argument))),
        )
        .extensions(job.fields.iter().map(field))
        .extensions(job.retries.iter().map(retries))
}

pub(super) fn call(call: &Call) -> Tag {
    let tag = Tag::new("bpmn:callActivity")
        .set("calledElement", Dialect::Text.encode(&call.process))
        .optional("stepwell:resultVariable", call.result_variable.as_ref())
        .extensions(
            call.business_key.is_some().then(|| Tag::new("camunda:in").template("businessKey", &call.business_key)),
        )
        .extensions(call.send.iter().map(|transfer| scripts::transfer("camunda:in", transfer)))
        .extensions(call.receive.iter().map(|transfer| scripts::transfer("camunda:out", transfer)));
    bound(tag, &call.binding, ["camunda:calledElementBinding", "camunda:calledElementVersion"])
}

pub(super) fn decision(task: &DecisionTask) -> Tag {
    let result = DecisionResult::NAMES.into_iter().find(|(result, _)| *result == task.result).map(|(_, name)| name);
    let is_own = task.result == DecisionResult::Value;
    let tag = Tag::new("bpmn:businessRuleTask")
        .set("camunda:decisionRef", Dialect::Text.encode(&task.decision))
        .optional("camunda:resultVariable", task.result_variable.as_ref())
        .optional(if is_own { "stepwell:mapDecisionResult" } else { "camunda:mapDecisionResult" }, result)
        .flag("stepwell:mustMatch", task.must_match);
    bound(tag, &task.binding, ["camunda:decisionRefBinding", "camunda:decisionRefVersion"])
}

fn bound(tag: Tag, binding: &Binding, [how, which]: [&'static str; 2]) -> Tag {
    match binding {
        Binding::Latest => tag,
        Binding::Deployment => tag.set(how, "deployment"),
        Binding::Version(version) => tag.set(how, "version").set(which, Dialect::Text.encode(version)),
    }
}

pub(super) fn multi_instance(settings: &MultiInstance) -> Tag {
    let is_juel =
        |source: &Source| matches!(source, Source::Code(code) if starts_with_expression(code) && code.trim() == code);
    let is_for_camunda = settings.collection.as_ref().is_some_and(|list| is_juel(list.source()));
    Tag::new("bpmn:multiInstanceLoopCharacteristics")
        .flag("isSequential", settings.sequential)
        .code(if is_for_camunda { "camunda:collection" } else { "stepwell:collection" }, &settings.collection)
        .optional("camunda:elementVariable", settings.element_variable.as_ref())
        .optional("stepwell:elementIndexVariable", settings.index_variable.as_ref())
        .optional("stepwell:outputElement", settings.output_element.as_ref())
        .optional("stepwell:outputCollection", settings.output_collection.as_ref())
        .children(settings.count.iter().map(|count| scripts::expression("bpmn:loopCardinality", count)))
        .children(settings.completion_condition.iter().map(|it| scripts::expression("bpmn:completionCondition", it)))
}

pub(super) fn repeat(repeat: &Repeat) -> Tag {
    Tag::new("bpmn:standardLoopCharacteristics")
        .flag("testBefore", repeat.test_before)
        .optional("loopMaximum", repeat.maximum)
        .children(repeat.condition.iter().map(|condition| scripts::expression("bpmn:loopCondition", condition)))
}
