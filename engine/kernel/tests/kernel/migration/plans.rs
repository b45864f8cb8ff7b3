//! Reading and checking plans, variables, called processes, and what a migration reports.

use super::*;

#[test]
fn a_wrong_plan_says_what_is_wrong_and_what_was_meant() {
    let second = "start -> approve -> fork -> job -> join -> end; fork -> b -> join";
    let case = versions(model("start -> review -> end", json!({"review": {"name": "Look at it"}})), plain(second));
    for (plan, words) in [
        (json!({"resetTimer": []}), "did you mean `resetTimers`?"),
        (json!({"pastNewSteps": "send_through"}), "did you mean `sendThrough`?"),
        (json!({"to": 3}), "to: the process `main` has no version 3"),
        (json!({"to": 1}), "the two versions are the same"),
        (
            json!({"map": {"reveiw": "approve"}}),
            "map.reveiw: version 1 has no element `reveiw`; did you mean `review`?",
        ),
        (json!({"map": {"Look at it": "approve"}}), "that is the name of `review`"),
        (json!({"map": {"review": "job"}}), "put them in `move`"),
        (json!({"move": {"review": "join"}}), "`job_to_join`"),
        (json!({"move": {"review": "b"}, "cancel": ["review"]}), "name it once"),
        (json!({"start": ["approve"]}), "no parallel branch"),
        (json!({"start": ["b"], "done": ["b"]}), "same branch"),
        (json!({"reassign": ["job"]}), "reassign.0: `job` is no user task"),
        (json!({"script": "total = "}), "script: line 1"),
        (json!({"called": [{"process": "main", "from": 1, "to": 2}]}), "called.0.from: version 1 of `main` has a plan"),
    ] {
        let error = case.check(plan).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_block_suggests_a_rename_and_names_a_change_of_kind() {
    paths("start -> a -> end", "start -> b -> end").stays(json!({}), Reason::Unmapped, "now called `b`");
    let mut case =
        versions(plain("start -> a -> end"), model("start -> a -> end", json!({"a": {"type": "serviceTask"}})));
    case.stays(json!({}), Reason::KindChanged, "`a`").migrate(json!({"move": {"a": "a"}}), "Moved a, Started a");
    assert_eq!(case.wait("a").what.kind(), WaitKind::Job);
}

#[test]
fn variables_are_transformed_before_anything_of_the_target_reads_them() {
    let settings = json!({
        "late": on("a", timer("duration", "${patience}")),
        "process": {"title": "${cents} ${currency}", "variables": [{"name": "currency", "value": "\"EUR\""}]},
    });
    let mut case = versions(plain("start -> a -> end"), model("start -> a -> end; late -> end", settings));
    case.stays(json!({}), Reason::ScriptFailed, "patience").stays(
        json!({"script": "amount / 0"}),
        Reason::ScriptFailed,
        "",
    );
    case.migrate(json!({"script": "cents = amount * 100; patience = \"P1D\"", "unset": ["amount"]}), "Armed late");
    case.has(json!({"cents": 50_000, "amount": "unset"}));
    assert_eq!(case.bench.root().unwrap().title.as_deref(), Some("50000 EUR"));
}

#[test]
fn a_root_and_what_it_has_called_move_together_or_not_at_all() {
    let main = model("start -> call -> end", json!({"call": {"process": "child", "multiInstance": {"count": "2"}}}));
    let mut case = deploy([main.clone(), main, named("child", plain("start -> a -> end"))]);
    case.start(json!({})).deploy(named("child", plain("start -> b -> end")));
    let child = json!({"process": "child", "from": 1, "to": 2});
    case.stays(json!({"called": [child]}), Reason::Unmapped, "`a`");
    let child = merged(child, &json!({"map": {"a": "b"}}));
    assert_eq!(
        case.clone().migrate(child.clone(), "").waits_at("b b").bench.root().unwrap().definition,
        DefinitionId(1)
    );
    let changes = case.step(&case.migrating(json!({"called": [child]}))).unwrap();
    let versions: Vec<_> = changes.instances.iter().map(|change| change.instance.definition.0).collect();
    assert_eq!((versions, changes.waits.len()), (vec![2, 4, 4], 2));
    assert_eq!(changes.report.unwrap().waits_at, ["b"]);
    case.resolve("b").resolve("b").completed();
}

#[test]
fn the_history_shows_the_move_and_only_an_instance_of_the_source_moves() {
    let mut case = paths("start -> a -> end", "start -> a -> end");
    case.deploy(plain("start -> a -> end"));
    case.stays(json!({"from": 2, "to": 3}), Reason::OtherVersion, "version 2").migrate(json!({}), "");
    assert_eq!(case.events(EventKind::InstanceMigrated)[0].detail.as_deref(), Some("1 → 2"));
    case.stays(json!({}), Reason::AlreadyMigrated, "version 2").migrate(json!({"from": 2, "to": 1}), "");
    case.resolve("a").stays(json!({}), Reason::Ended, "ended");
}
