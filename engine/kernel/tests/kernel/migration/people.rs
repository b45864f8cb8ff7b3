//! Tasks that change hands in a migration.

use super::*;

/// `ann` has done `a`. The next version bars her from `b`.
fn barring(people: Json) -> Case {
    let version = |b| model("start -> a -> b -> end", json!({"a": {"assignee": "ann"}, "b": b}));
    let mut case = versions(version(people.clone()), version(merged(people, &json!({"excludeSteps": ["a"]}))));
    case.by("ann").resolve("a");
    case
}

fn involve(case: &mut Case, username: &str, role: Involvement) {
    case.run(Command::Involve { task: case.wait("b").key, user: case.user(username), role, comment: None });
}

#[test]
fn a_task_whose_holder_a_new_rule_bars_is_offered_anew() {
    for people in [json!({"assignee": "ann"}), json!({"candidateUsers": "ann"})] {
        let mut case = barring(people);
        let task = case.by("boss").migrate(json!({}), "OfferedAnew b").task("b");
        assert!(task.assignee.is_none() && task.found_nobody, "{task:?}");
        case.resolve("b").completed();
    }
    let mut case = barring(json!({"candidateGroups": "sales"}));
    case.run(Command::ClaimTask { task: case.wait("b").key });
    let task = case.by("boss").migrate(json!({}), "OfferedAnew b").task("b");
    assert!(task.assignee.is_none() && !task.found_nobody, "{task:?}");
    case.by("bob").resolve("b").completed();
}

#[test]
fn a_task_does_not_come_back_to_someone_who_is_now_barred() {
    let mut case = barring(json!({"assignee": "ann"}));
    involve(&mut case, "cy", Involvement::Opinion);
    let task = case.by("boss").migrate(json!({}), "OfferedAnew b").task("b");
    assert!(task.handed_on.is_empty() && task.found_nobody, "{task:?}");
}

#[test]
fn a_holder_who_is_barred_by_their_work_in_another_branch_can_be_found() {
    let people = json!({"a": {"assignee": "ann"}, "b": {"assignee": "ann", "excludeSteps": ["a"]}});
    let mut case = start(model("start -> fork -> a -> join -> end; fork -> b -> join", people), json!({}));
    let definition = case.bench.world.definition(DefinitionId(1)).unwrap();
    let is_barred = |case: &Case| case.bench.state.bars_holder(&case.wait("b"), &definition).unwrap();
    assert!(!is_barred(&case));
    assert!(is_barred(case.by("ann").resolve("a")));
}

#[test]
fn reassigning_says_when_it_drops_a_delegate_or_a_signer() {
    let version = |assignee| model("start -> b -> end", json!({"b": {"assignee": assignee}}));
    let mut case = versions(version("ann"), version("bob"));
    let (plan, noted) = (json!({"reassign": ["b"]}), "Reassigned b, HandoverDropped b");
    case.by("ann").clone().migrate(plan.clone(), "Reassigned b");
    for role in [Involvement::Opinion, Involvement::SignsBefore, Involvement::SignsAlongside] {
        let mut case = case.clone();
        involve(&mut case, "cy", role);
        case.migrate(plan.clone(), noted).by("bob").resolve("b").completed();
    }
    let (task, then_ask) = (case.wait("b").key, Some(case.user("cy")));
    case.run(Command::CompleteTask(Submission { task, then_ask, ..Submission::default() })).migrate(plan, noted);
}
