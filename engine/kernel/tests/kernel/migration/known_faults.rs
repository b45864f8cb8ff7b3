//! What other engines have got wrong in a migration.

use super::*;

#[test]
fn a_one_shot_event_subprocess_timer_that_has_fired_stays_spent() {
    let settings = json!({"handler.start": {"trigger": timer("duration", "PT1H"), "interrupting": false}});
    let model = model("start -> a -> end; handler; handler.start -> handler.pass", settings);
    let mut case = versions(model.clone(), model);
    case.at("2027-01-04T10:00:00Z").migrate(json!({}), "").waits_at("a");
    case.at("2027-01-05T10:00:00Z").entered("handler.pass", 1);
}

#[test]
fn a_boundary_event_that_is_added_to_a_running_call_is_armed() {
    let call = json!({"call": {"process": "child"}});
    let guarded = merged(json!({"stop": on("call", message("stop"))}), &call);
    let mut case = deploy([
        model("start -> call -> end", call),
        model("start -> call -> end; stop -> tidy -> end", guarded),
        named("child", plain("start -> work -> end")),
    ]);
    case.start(json!({})).migrate(json!({}), "Armed stop").waits_at("stop work").resolve("stop").waits_at("tidy");
    assert_eq!(case.called()[0].status, Status::Cancelled);
}

#[test]
fn nothing_that_is_added_to_a_suspended_instance_fires_until_it_is_resumed() {
    let events = json!({"tick": beside("a", timer("cycle", "R/PT1H")), "large": beside("a", condition("amount > 5"))});
    let mut case =
        versions(plain("start -> a -> end"), model("start -> a -> end; tick -> pass1; large -> pass2", events));
    case.run(Command::Suspend).migrate(json!({}), "Armed large, Armed tick").entered("pass2", 0);
    assert_eq!(case.bench.state.head().status(), Status::Suspended);
    case.bench.now = "2027-01-04T15:00:00Z".parse().unwrap();
    case.refuses(Command::FireTimer { timer: case.wait("tick").key, early: false }, "suspended");
    case.run(Command::Resume).at("2027-01-04T15:00:00Z").entered("pass1", 1).entered("pass2", 1);
}

#[test]
fn the_boundary_timer_of_a_multi_instance_subprocess_stays_on_the_whole_loop() {
    for count in [3, 20] {
        let settings = json!({"part": {"multiInstance": {"count": count.to_string()}}, "late": on("part", timer("duration", "P1D"))});
        let model = model("start -> part -> end; part.a; late -> tidy -> end", settings);
        let mut case = versions(model.clone(), model);
        let timer = case.resolve("part.a").at("2027-01-04T12:00:00Z").wait("late");
        case.migrate(json!({}), "");
        assert_eq!(case.all("late"), [Wait { definition: DefinitionId(2), ..timer }]);
        assert_eq!(case.all("part.a").len(), count - 1);
        case.at("2027-01-05T08:10:00Z").waits_at("tidy");
    }
}

#[test]
fn an_open_task_takes_its_name_form_and_validation_from_the_target() {
    let asking = |name: &str, key: &str| {
        let field = json!({"type": "textfield", "key": key, "validate": {"required": true}});
        json!({"name": name, "form": {"id": "form", "type": "default", "components": [field]}})
    };
    for (id, plan) in [("a", json!({})), ("b", json!({"map": {"a": "b"}}))] {
        let second = model(&format!("start -> {id} -> end"), json!({id: asking("Check ${amount}", "reason")}));
        let mut case = versions(model("start -> a -> end", json!({"a": asking("Look", "note")})), second);
        let task = case.wait("a").key;
        assert_eq!(case.migrate(plan, "").task(id).name.as_deref(), Some("Check 500"));
        case.refuses(completion(task, None, json!({"note": "fine"})), "variables.reason");
        case.run(completion(task, None, json!({"reason": "fine"}))).completed();
    }
}

#[test]
fn neither_of_two_parallel_tasks_in_a_subprocess_vanishes() {
    let inner = "part.start -> part.fork -> part.a -> part.join -> part.end; part.fork -> part.b -> part.join";
    let mut case = paths(&format!("start -> part -> end; {inner}"), &format!("start -> part -> c -> end; {inner}"));
    case.migrate(json!({}), "").waits_at("part.a part.b").resolve("part.a").resolve("part.b").waits_at("c");
}
