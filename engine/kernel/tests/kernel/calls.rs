//! Call activities.

use crate::fixture::*;

fn child() -> Json {
    named("child", model("start -> work -> [yes] end1; work -> [no] end2", json!({"end1": {"outcome": "granted"}})))
}

fn calling(call: Json, variables: Json) -> Case {
    let call = merged(json!({"process": "child"}), &call);
    let mut case = deploy([model("start -> call -> after -> end", json!({"call": call})), child()]);
    case.start(variables);
    case
}

#[test]
fn only_mapped_variables_go_in_and_come_back() {
    let send = json!([{"type": "variable", "source": "a", "target": "given"}]);
    let receive = json!([{"type": "value", "name": "taken", "value": "given + 1"}]);
    let mut case = calling(json!({"send": send, "receive": receive}), json!({"a": 1}));
    assert_eq!(["given", "a"].map(|name| case.seen_at(&case.wait("work"), name)), [json!(1), Json::Null]);
    case.choose("work", "yes").waits_at("after").has(json!({"taken": 2, "given": "unset"}));
}

#[test]
fn the_caller_learns_how_the_child_ended() {
    let mut case = calling(json!({"resultVariable": "result"}), json!({}));
    let result = |case: &mut Case| case.seen_at(&case.wait("after"), "result");
    let finished = result(case.clone().choose("work", "yes"));
    assert_eq!([&finished["status"], &finished["end"], &finished["outcome"]], ["COMPLETED", "end1", "granted"]);
    let instance = case.called()[0].key;
    assert_eq!(result(case.run(Command::Cancel { instance, reason: None }))["status"], "CANCELLED");
}

#[test]
fn a_caller_that_does_not_ask_is_held_when_its_child_is_cancelled() {
    let mut case = calling(json!({}), json!({}));
    let instance = case.called()[0].key;
    case.run(Command::Cancel { instance, reason: None })
        .is_held(Cause::Call, "cancelled")
        .retry(json!({}))
        .waits_at("work");
}

#[test]
fn a_call_runs_the_latest_version_or_a_fixed_one() {
    for (binding, place) in [(json!("latest"), "newer"), (json!({"version": "1"}), "work")] {
        let main = model("start -> call -> end", json!({"call": {"process": "child", "binding": binding}}));
        deploy([main, child(), named("child", model("start -> newer -> end", json!({})))])
            .start(json!({}))
            .waits_at(place);
    }
}

#[test]
fn a_call_to_a_missing_process_can_be_retried_once_that_is_deployed() {
    let mut case = start(model("start -> call -> end", json!({"call": {"process": "child"}})), json!({}));
    case.is_held(Cause::Call, "`child` is not deployed").deploy(child());
    case.retry(json!({})).waits_at("work");
}

#[test]
fn suspending_or_cancelling_a_root_reaches_what_it_called() {
    let mut case = calling(json!({}), json!({}));
    let work = case.run(Command::Suspend).wait("work");
    assert_eq!(case.bench.state.instance(work.instance).unwrap().unwrap().status, Status::Suspended);
    case.refuses(completion(work.key, Some("yes"), json!({})), "suspended").cancel();
    assert_eq!(case.called()[0].status, Status::Cancelled);
}

#[test]
fn of_two_boundaries_on_one_signal_the_outer_wins() {
    let caller = |process, boundary: &str, after| {
        let settings = json!({"call": {"process": process}, boundary: on("call", signal("stop"))});
        model(&format!("start -> call -> end; {boundary} -> {after} -> end"), settings)
    };
    let mut case = deploy([caller("middle", "outer", "a"), named("middle", caller("child", "inner", "b")), child()]);
    let waits = vec![case.start(json!({})).wait("inner").key, case.wait("outer").key];
    case.run(Command::DeliverSignal { waits, variables: fields(json!({})) }).waits_at("a").entered("b", 0);
    assert!(case.called().iter().all(|called| called.status == Status::Cancelled));
}

#[test]
fn a_child_that_ends_as_its_caller_is_interrupted_gives_exactly_one_exit() {
    let settings = json!({"call": {"process": "child"}, "late": on("call", timer("duration", "PT1H"))});
    let mut exits = std::collections::BTreeSet::new();
    // The timer comes after each possible number of operations.
    for work in 1..20 {
        let mut case = deploy([model("start -> call -> a -> end; late -> b -> end", settings.clone()), child()]);
        let late = case.start(json!({})).wait("late");
        case.bench.budget.work_per_step = work;
        case.step(&completion(case.wait("work").key, Some("yes"), json!({}))).unwrap();
        let exit = if case.step(&answering(&late, json!({}))).is_ok() { "b" } else { "a" };
        case.run(Command::Continue).waits_at(exit);
        exits.insert(exit);
    }
    assert_eq!(exits.len(), 2);
}

#[test]
fn an_error_travels_through_a_call_and_ends_the_child() {
    let settings = json!({"call": {"process": "child"}, "caught": on("call", error("E"))});
    let failing = named("child", model("start -> end", json!({"end": {"throw": error("E")}})));
    let mut case = deploy([model("start -> call -> end; caught -> fix -> end", settings), failing]);
    let ending = case.start(json!({})).waits_at("fix").called()[0].ending.clone().unwrap();
    assert_eq!((ending.status, ending.reason.as_str()), (Status::Terminated, "it ended with the error E"));
}

#[test]
fn cancelling_a_child_that_is_stuck_ends_the_incident_which_says_so() {
    let stuck = named("child", model("start -> xor -> join -> end; xor -> [default] pass -> join", json!({})));
    let mut case = deploy([model("start -> call -> end", json!({"call": {"process": "child"}})), stuck]);
    let instance = case.start(json!({})).is_held(Cause::Stuck, "join").called()[0].key;
    case.run(Command::Cancel { instance, reason: None }).waits_at("call!");
}
