//! Steps that change their order, or go from parallel to sequence and back.

use super::*;

const SEQUENCE: &str = "start -> a -> b -> c -> end";
const PARALLEL: &str = "start -> fork -> a -> join -> c -> end; fork -> b -> join";

fn after(case: &Case, steps: &str) -> Case {
    let mut case = case.clone();
    steps.split_whitespace().for_each(|step| _ = case.resolve(step));
    case
}

#[test]
fn parallel_steps_that_become_a_sequence_do_not_run_twice() {
    let mut case = paths(PARALLEL, SEQUENCE);
    case.stays(json!({}), Reason::RunsTwice, "tokens at `a` and `b`; `cancel`");
    case.clone().migrate(json!({"force": true}), "Forced b").waits_at("a b");
    case.migrate(json!({"cancel": ["b"]}), "Cancelled b").resolve("a").resolve("b").resolve("c").completed();
}

#[test]
fn a_repair_adds_no_second_token_to_a_sequence() {
    let adding = |at: &str| repairing(json!([{"type": "addToken", "at": at}]));
    let mut case = start(plain("start -> a -> part -> end; part.a -> part.b"), json!({}));
    case.is_blocked(adding("a"), Reason::RunsTwice, "`a`").resolve("a");
    case.is_blocked(adding("a"), Reason::RunsTwice, "`a` and `part`");
    case.is_blocked(adding("part.b"), Reason::RunsTwice, "`part.a` and `part.b`");
}

#[test]
fn what_the_model_itself_runs_twice_blocks_nothing() {
    let unjoined = "start -> fork -> a -> c -> end; fork -> b -> c";
    paths(unjoined, unjoined).resolve("a").migrate(json!({}), "");
    let ticking =
        |paths| model(&format!("{paths}; tick -> chase"), json!({"tick": beside("a", timer("cycle", "R/PT1H"))}));
    let mut case = versions(ticking(PARALLEL), ticking(SEQUENCE));
    case.resolve("tick").resolve("tick").stays(json!({}), Reason::RunsTwice, "`a` and `b`");
    case.migrate(json!({"cancel": ["b"]}), "Cancelled b").waits_at("a chase chase tick");
}

#[test]
fn the_reverse_of_making_steps_parallel_leads_back_from_everywhere() {
    let (mut case, plan) = (paths(SEQUENCE, PARALLEL), json!({"start": ["b"], "done": ["a"]}));
    let back = json!(case.check(plan.clone()).unwrap().reverse());
    case.migrate(plan, "Started b");
    after(&case, "").migrate(back.clone(), "Cancelled b").waits_at("a");
    after(&case, "b").migrate(back.clone(), "Repeats b, Cancelled join").waits_at("a");
    after(&case, "a b").migrate(back.clone(), "").waits_at("c");
    let task = case.resolve("a").wait("b").key;
    assert_eq!(case.migrate(back, "").waits_at("b").wait("b").key, task);
    case.resolve("b").resolve("c").completed();
}

#[test]
fn the_reverse_of_making_a_sequence_makes_it_parallel_again() {
    let (mut case, plan) = (paths(PARALLEL, SEQUENCE), json!({"cancel": ["b"], "move": {"a_to_join": "b"}}));
    let back = json!(case.check(plan.clone()).unwrap().reverse());
    case.migrate(plan, "Cancelled b");
    after(&case, "").migrate(back.clone(), "Started b").waits_at("a b");
    after(&case, "a").migrate(back, "CountedAsDone a").resolve("b").waits_at("c");
}

#[test]
fn the_reverse_cancels_an_added_branch_that_the_plan_did_not_name() {
    let mut case = paths(SEQUENCE, "start -> a -> fork -> b -> join -> c -> end; fork -> check -> join");
    let back = json!(case.check(json!({})).unwrap().reverse());
    case.migrate(json!({}), "").resolve("a").migrate(back, "Cancelled check").waits_at("b");
}

#[test]
fn a_step_that_has_moved_to_before_an_instance_counts_as_new() {
    let mut case = paths(SEQUENCE, "start -> b -> a -> c -> end");
    case.clone().migrate(json!({}), "SkipsNewStep b");
    after(&case, "a").migrate(json!({}), "Repeats a").waits_at("b");
    after(&case, "a b").migrate(json!({"pastNewSteps": "stay"}), "");
    case.stays(json!({"pastNewSteps": "stay"}), Reason::PastNewStep, "`b`");
    case.migrate(json!({"pastNewSteps": "sendThrough"}), "SentThrough b, Cancelled a");
    case.resolve("b").resolve("a").resolve("c").completed();
}

#[test]
fn a_job_that_has_moved_to_after_an_instance_is_not_repeated_unless_that_is_forced() {
    let mut case = paths("start -> job -> a -> end", "start -> a -> job -> end");
    case.resolve("job").stays(json!({}), Reason::WouldRepeat, "`job`");
    case.migrate(json!({"force": true}), "Repeats job, Forced job");
}
