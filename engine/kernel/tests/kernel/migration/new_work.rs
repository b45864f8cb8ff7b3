//! New and removed steps and branches.

use super::*;

const SEQUENCE: &str = "start -> a -> b -> c -> end";
const BRANCHED: &str = "start -> a -> fork -> b -> join -> c -> end; fork -> check -> join";

fn sending() -> Json {
    json!({"pastNewSteps": "sendThrough"})
}

#[test]
fn an_instance_past_a_new_step_passes_stays_or_is_sent_through() {
    let mut case = paths(SEQUENCE, "start -> a -> boss -> b -> c -> end");
    case.clone().migrate(json!({"pastNewSteps": "stay"}), "").resolve("a").waits_at("boss");
    case.resolve("a").resolve("b");
    case.clone().migrate(json!({}), "SkipsNewStep boss").waits_at("c");
    case.stays(json!({"pastNewSteps": "stay"}), Reason::PastNewStep, "`boss`");
    case.migrate(sending(), "SentThrough boss, Repeats b, Cancelled c").waits_at("boss").can_return("boss", "a");
    case.resolve("boss").resolve("b").resolve("c").completed();
}

#[test]
fn only_an_instance_whose_data_lead_to_a_new_step_is_past_it() {
    let gated = |condition: &str, steps: &str| {
        let mut case = paths(
            SEQUENCE,
            &format!("start -> a -> xor -> [{condition}] {steps} -> b -> c -> end; xor -> [default] b"),
        );
        case.resolve("a");
        case
    };
    gated("amount > 100", "boss").migrate(sending(), "SentThrough boss, Cancelled b").waits_at("boss");
    for choice in ["pass", "stay", "sendThrough"] {
        let mut case = gated("amount > 1000", "boss -> board");
        let task = case.wait("b").key;
        assert_eq!(case.migrate(json!({"pastNewSteps": choice}), "").wait("b").key, task);
    }
    let mut case = gated("unknown > 100", "boss");
    case.stays(sending(), Reason::ScriptFailed, "`unknown`").clone().migrate(json!({}), "SkipsNewStep boss");
    case.migrate(merged(sending(), &json!({"script": "unknown = 5"})), "").waits_at("b");
}

#[test]
fn a_choice_that_was_made_stands_though_the_data_have_changed() {
    let first = "start -> xor -> [amount > 100] b -> end; xor -> [default] end";
    let mut case = paths(first, &first.replace("] b", "] boss -> b"));
    case.set(json!({"amount": 5})).migrate(json!({}), "SkipsNewStep boss");
}

#[test]
fn a_condition_after_a_new_step_is_not_asked_before_that_step_is_done() {
    let second = "start -> a -> rate -> xor -> [risk > 1] boss -> b -> c -> end; xor -> [default] b";
    let mut case = paths(SEQUENCE, second);
    case.resolve("a").migrate(sending(), "SentThrough boss, SentThrough rate, Cancelled b");
    case.answer("rate", json!({"risk": 2})).waits_at("boss");
}

#[test]
fn an_instance_is_not_moved_into_a_failing_expression() {
    let second = model(SEQUENCE, json!({"b": {"dueDate": "${never}"}}));
    versions(plain(SEQUENCE), second).stays(json!({"move": {"a": "b"}}), Reason::ScriptFailed, "never");
}

#[test]
fn a_new_step_on_a_way_that_was_not_taken_is_not_skipped() {
    let first = "start -> a -> [yes] b -> d -> end; a -> [no] c -> d; d -> [again] a";
    let first = first.replace("d -> end", "d -> [done] end");
    for (old, new) in
        [("[no] c -> d", "[no] c -> extra -> d"), ("[no] c", "[no] extra -> c"), ("[again] a", "[again] extra -> a")]
    {
        paths(&first, &first.replace(old, new)).choose("a", "yes").resolve("b").migrate(json!({}), "");
    }
    let escalating =
        model(&format!("{SEQUENCE}; late -> extra -> b"), json!({"late": on("a", timer("duration", "P1D"))}));
    versions(plain(SEQUENCE), escalating).resolve("a").migrate(json!({}), "");
}

#[test]
fn a_new_step_inside_a_finished_subprocess_is_named_too() {
    let mut case = paths("start -> part -> c -> end; part.a", "start -> part -> c -> end; part.a -> part.b");
    case.resolve("part.a").clone().migrate(json!({}), "SkipsNewStep part.b");
    case.migrate(sending(), "SentThrough part.b, Repeats part.a, Cancelled c").waits_at("part.a");
}

#[test]
fn sending_through_a_step_in_one_branch_puts_the_others_back_at_the_join() {
    let mut case = paths(BRANCHED, &BRANCHED.replace("b -> join", "b -> boss -> join"));
    case.resolve("a").resolve("b").resolve("check").migrate(sending(), "SentThrough boss, Cancelled c");
    case.waits_at("boss join").resolve("boss").resolve("c").completed();
}

#[test]
fn sending_through_does_not_repeat_a_job_unless_it_is_forced() {
    let mut case = paths("start -> a -> job -> c -> end", "start -> a -> boss -> job -> c -> end");
    case.resolve("a").resolve("job").stays(sending(), Reason::WouldRepeat, "`job`");
    let forced = merged(sending(), &json!({"force": true}));
    case.migrate(forced, "SentThrough boss, Repeats job, Cancelled c, Forced job").waits_at("boss");
}

#[test]
fn a_new_branch_blocks_until_it_is_started_or_counted_as_done() {
    let mut case = paths(SEQUENCE, BRANCHED);
    case.resolve("a").stays(json!({}), Reason::CannotFinish, "join");
    let mut done = case.clone();
    done.migrate(json!({"done": ["check"]}), "CountedAsDone check").resolve("b").waits_at("c");
    case.migrate(json!({"start": ["check"]}), "Started check").waits_at("b check");
    case.clone().go_back("b", "a").waits_at("a");
    case.resolve("b").resolve("check").resolve("c").completed();
}

#[test]
fn a_new_branch_starts_only_between_its_split_and_its_join() {
    let (mut case, plan) = (paths(SEQUENCE, BRANCHED), json!({"start": ["check"]}));
    case.clone().migrate(plan.clone(), "").waits_at("a");
    case.resolve("a").resolve("b").migrate(plan, "SkipsNewStep check").waits_at("c");
}

#[test]
fn a_way_out_by_rejection_does_not_excuse_being_stranded_on_approval() {
    let rejectable = |paths: &str| {
        let paths = format!("{}; b -> [no] end2", paths.replace("b -> ", "b -> [yes] "));
        model(&paths, json!({"end2": terminate()}))
    };
    let mut case = versions(rejectable(SEQUENCE), rejectable(BRANCHED));
    case.resolve("a").stays(json!({}), Reason::CannotFinish, "`start` a new branch");
    case.migrate(json!({"start": ["check"]}), "Started check").choose("b", "yes").resolve("check").waits_at("c");
}

#[test]
fn a_deadlock_that_the_model_was_deployed_with_blocks_only_those_who_cannot_avoid_it() {
    let flawed = "start -> a -> [no] end; a -> [yes] b -> join -> end; a -> [maybe] c -> join";
    let mut case = paths(flawed, flawed);
    case.clone().migrate(json!({}), "");
    case.choose("a", "yes").stays(json!({}), Reason::CannotFinish, "join");
}

#[test]
fn a_sequence_becomes_parallel() {
    let mut case = paths("start -> a -> b -> end", "start -> fork -> a -> join -> end; fork -> b -> join");
    let plan = json!({"start": ["b"], "done": ["a"]});
    case.clone().migrate(plan.clone(), "Started b").waits_at("a b");
    case.resolve("a").migrate(plan, "CountedAsDone a").resolve("b").completed();
}

#[test]
fn a_forced_instance_moves_and_says_later_why_it_is_stuck() {
    let mut case = paths(SEQUENCE, BRANCHED);
    case.resolve("a").migrate(json!({"force": true}), "Forced join").resolve("b").is_held(Cause::Stuck, "`check`");
    assert_eq!(case.events(EventKind::ProofOverridden).len(), 1);
}

#[test]
fn work_at_a_removed_step_blocks_until_it_is_moved_or_cancelled() {
    let mut case = paths(SEQUENCE, "start -> a -> c -> end");
    case.resolve("a").stays(json!({}), Reason::Unmapped, "`b`");
    case.stays(json!({"cancel": ["b"]}), Reason::NothingLeft, "no token");
    case.migrate(json!({"move": {"b": "c"}}), "Moved b, Started c").waits_at("c").can_return("c", "a");
}

#[test]
fn a_removed_branch_is_cancelled_and_no_longer_waited_for() {
    let (plan, more) = (json!({"cancel": ["d"]}), format!("{BRANCHED}; fork -> d -> join"));
    let mut case = paths(&more, BRANCHED);
    case.resolve("a").resolve("b");
    case.clone().resolve("d").migrate(json!({}), "").waits_at("check join");
    case.resolve("check").migrate(plan, "Cancelled d").waits_at("c");
}

#[test]
fn the_reverse_plan_brings_back_an_instance_from_wherever_it_has_got_to() {
    let second = "start -> first -> fork -> b -> join -> boss -> c -> end; fork -> check -> join";
    let mut case = paths(SEQUENCE, second);
    let plan = json!({"map": {"a": "first"}, "start": ["check"]});
    let back = json!(case.check(plan.clone()).unwrap().reverse());
    let expected = json!({"process": "main", "from": 2, "to": 1,
        "map": {"first": "a"}, "cancel": ["check"], "move": {"join": "c", "boss": "c"}});
    assert_eq!(back, expected);
    case.migrate(plan, "");
    for (steps, place) in [("", "a"), ("first", "b"), ("first b", "c"), ("first check", "b"), ("first b check", "c")] {
        let mut case = case.clone();
        steps.split_whitespace().for_each(|step| _ = case.resolve(step));
        case.run(case.migrating(back.clone())).waits_at(place);
    }
}

#[test]
fn the_reverse_of_cancelling_a_branch_starts_it_again() {
    let case = paths(&format!("{BRANCHED}; fork -> d -> join"), BRANCHED);
    assert_eq!(case.check(json!({"cancel": ["d"]})).unwrap().reverse().start, ["d"]);
}
