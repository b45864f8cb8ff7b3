//! What an instance keeps by default, and the choices that give it up.

use super::*;

#[test]
fn a_claimed_task_keeps_its_id_its_holder_and_its_times_unless_the_plan_says_otherwise() {
    let task = |role: &str, due: &str| json!({"a": {"candidateGroups": role, "dueDate": due, "reminders": [due]}});
    let mut case =
        versions(model("start -> a -> end", task("sales", "P1D")), model("start -> a -> end", task("support", "P3D")));
    let key = case.wait("a").key;
    let before = case.by("ann").run(Command::ClaimTask { task: key }).at("2027-01-04T12:00:00Z").task("a");
    case.by("boss");
    assert_eq!(case.clone().migrate(json!({}), "TimerKept a, AssignmentKept a").task("a"), before);
    case.migrate(json!({"reassign": ["a"], "resetTimers": ["a"]}), "TimerReset a, Reassigned a");
    assert_eq!((case.wait("a").key, case.task("a").assignee), (key, None));
    assert_eq!(case.task("a").candidate_roles, ["support"]);
    let times: Vec<_> = case.all("a").iter().map(|wait| wait.what.due_at().unwrap().to_string()).collect();
    assert_eq!(times, ["2027-01-07T12:00:00Z"; 2]);
}

#[test]
fn a_timeout_that_the_target_adds_is_armed_and_one_that_it_drops_is_not_kept() {
    let timed =
        model("start -> a -> end", json!({"a": {"outcomes": ["ok"], "timeoutAfter": "P1D", "timeoutOutcome": "ok"}}));
    let untimed = model("start -> a -> end", json!({"a": {"outcomes": ["ok"]}}));
    versions(untimed.clone(), timed.clone()).migrate(json!({}), "").at("2027-01-06T00:00:00Z").completed();
    versions(timed, untimed).migrate(json!({}), "").at("2027-01-06T00:00:00Z").waits_at("a");
}

fn vote(voters: &str, needed: &str, outcomes: [&str; 2]) -> Json {
    model("start -> a -> end", json!({"a": {"candidateUsers": voters, "vote": needed, "outcomes": outcomes}}))
}

fn cast(case: &mut Case, username: &'static str, outcome: &str) {
    let voter = Some(case.user(username));
    let seat = case.all("a").into_iter().find(|wait| matches!(&wait.what, Waiting::Task(it) if it.assignee == voter));
    case.by(username).run(completion(seat.unwrap().key, Some(outcome), json!({}))).by("boss");
}

#[test]
fn votes_stand_even_where_a_yes_has_another_name() {
    let mut case = versions(vote("ann,bob,cy", "all", ["approved", "no"]), vote("ann,bob,cy", "all", ["accept", "no"]));
    cast(&mut case, "ann", "approved");
    cast(case.migrate(json!({}), ""), "bob", "accept");
    cast(case.waits_at("a"), "cy", "accept");
    case.completed();
}

#[test]
fn a_vote_is_counted_again_under_the_new_rule_and_an_answer_that_is_gone_blocks() {
    let mut case = versions(vote("ann,bob,cy", "2", ["yes", "no"]), vote("ann,bob,cy", "1", ["yes", "never"]));
    let mut against = case.clone();
    cast(&mut against, "ann", "no");
    against.stays(json!({}), Reason::OutcomeGone, "`no`");
    cast(&mut case, "ann", "yes");
    case.migrate(json!({}), "AssignmentKept a, Ends -").completed();
}

#[test]
fn a_vote_that_is_reassigned_keeps_its_answers_and_the_seats_of_those_who_stay() {
    let mut case = versions(vote("ann,bob,cy", "all", ["yes", "no"]), vote("ann,bob,boss", "all", ["yes", "no"]));
    cast(&mut case, "ann", "yes");
    let bobs = case.wait("a").key;
    assert_eq!(case.migrate(json!({"reassign": ["a"]}), "Reassigned a").waits_at("a a").wait("a").key, bobs);
    cast(&mut case, "bob", "yes");
    cast(&mut case, "boss", "yes");
    case.completed();
}

#[test]
fn a_four_eyes_rule_that_the_target_adds_knows_who_did_the_earlier_step() {
    let sales = json!({"candidateGroups": "sales"});
    let strict = merged(sales.clone(), &json!({"excludeSteps": ["first"]}));
    let mut case = versions(
        model("start -> a -> b -> end", json!({"a": sales, "b": sales})),
        model("start -> first -> b -> end", json!({"first": sales, "b": strict})),
    );
    case.by("ann").resolve("a").by("boss").migrate(json!({"map": {"a": "first"}}), "AssignmentKept b");
    let task = case.wait("b").key;
    case.by("ann").refuses(completion(task, None, json!({})), "four-eyes").by("bob").resolve("b").completed();
}

#[test]
fn a_timer_keeps_its_due_time_unless_it_is_reset() {
    let pause = |time| model("start -> pause -> end", json!({"pause": {"trigger": timer("duration", time)}}));
    let mut case = versions(pause("P1D"), pause("P2D"));
    case.at("2027-01-04T12:00:00Z");
    assert_eq!(case.clone().migrate(json!({}), "TimerKept pause").due("pause"), "2027-01-05T08:10:00Z");
    assert_eq!(
        case.migrate(json!({"resetTimers": ["pause"]}), "TimerReset pause").due("pause"),
        "2027-01-06T12:00:00Z"
    );
}

#[test]
fn a_message_wait_takes_the_targets_name_and_a_removed_event_is_no_longer_heard() {
    let first = json!({"reply": {"trigger": message("old")}, "handler.start": {"trigger": signal("stop")}});
    let first = model("start -> reply -> end; handler; handler.start -> handler.end", first);
    let mut case = versions(first, model("start -> reply -> end", json!({"reply": {"trigger": message("new")}})));
    let key = case.wait("reply").key;
    let wait = case.migrate(json!({}), "Disarmed handler.start").waits_at("reply").wait("reply");
    assert_eq!((wait.key, wait.what.name().unwrap().as_str()), (key, "new"));
}

#[test]
fn a_job_is_left_exactly_as_it_is_with_its_lease() {
    let mut case = paths("start -> job1 -> end", "start -> job2 -> a -> end");
    let lease = |id| JobAction::Lease(Lease { id, worker: "w".into(), until: "2027-01-04T09:00:00Z".parse().unwrap() });
    let job = case.run(lease(1).on(case.wait("job1").key)).wait("job1");
    let kept = case.migrate(json!({"map": {"job1": "job2"}}), "").wait("job2");
    assert_eq!((kept.key, kept.since, &kept.what), (job.key, job.since, &job.what));
    case.refuses(lease(2).on(job.key), "leased to `w`").resolve("job2").waits_at("a");
}

#[test]
fn a_large_loop_keeps_its_progress_and_its_results() {
    let each = json!({"multiInstance": {"count": "20", "outputElement": "result", "outputCollection": "results"}});
    let mut case =
        versions(model("start -> a -> end", json!({"a": each})), model("start -> b -> end", json!({"b": each})));
    (0..12).for_each(|result| _ = case.answer("a", json!({"result": result})));
    case.migrate(json!({"map": {"a": "b"}}), "");
    (12..20).for_each(|result| _ = case.answer("b", json!({"result": result})));
    case.completed().has(json!({"results": Json::from_iter(0..20)}));
}

#[test]
fn a_token_at_a_join_follows_its_branch_when_the_branchs_last_step_changes() {
    let first = "start -> fork -> a -> b -> join -> end; fork -> c -> join";
    for (branch, noted) in [("a", ""), ("a -> b -> d", "SkipsNewStep d"), ("a -> d", "SkipsNewStep d")] {
        let mut case = paths(first, &format!("start -> fork -> {branch} -> join -> end; fork -> c -> join"));
        case.resolve("a").resolve("b").migrate(json!({}), noted).waits_at("c join").resolve("c").completed();
    }
}

#[test]
fn a_request_can_be_returned_to_a_renamed_step_and_past_a_removed_one() {
    let mut case = paths("start -> a -> b -> c -> end", "start -> first -> c -> end");
    case.resolve("a").resolve("b").migrate(json!({"map": {"a": "first"}}), "");
    case.can_return("c", "first").go_back("c", "first").resolve("first").resolve("c").completed();
}

#[test]
fn a_return_into_a_branch_still_works_once_the_join_has_gained_an_input() {
    let first = "start -> a -> fork -> b -> join -> e -> end; fork -> c -> join";
    let mut case = paths(first, &format!("{first}; fork -> d -> join"));
    case.resolve("a").resolve("b").resolve("c").migrate(json!({}), "SkipsNewStep d");
    case.clone().go_back("e", "a").resolve("a").waits_at("b c d");
    case.go_back("e", "b").waits_at("b join join").resolve("b").waits_at("e");
}

#[test]
fn finished_work_is_compensated_by_the_targets_handler() {
    let booking = |paths: &str, step: &str, handler: &str| {
        model(
            paths,
            json!({"booked": undone_by(step, handler), handler: {}, "regret": {"throw": {"type": "compensation"}}}),
        )
    };
    let mut case = versions(
        booking("start -> a -> b -> regret -> end", "a", "undo1"),
        booking("start -> book -> b -> regret -> end", "book", "undo2"),
    );
    case.resolve("a");
    case.clone().migrate(json!({}), "SkipsNewStep book, NotCompensated a").resolve("b").completed();
    case.migrate(json!({"map": {"a": "book"}}), "").resolve("b").waits_at("undo2").resolve("undo2").completed();
}

#[test]
fn an_incident_is_kept_and_its_retry_runs_the_mended_script() {
    let computing = |script| model("start -> a -> end", json!({"a": {"script": script}}));
    let mut case = versions(computing("share = amount / 0"), computing("share = amount / 2"));
    case.migrate(json!({}), "").waits_at("a!").retry(json!({})).completed().has(json!({"share": 250}));
}

#[test]
fn a_held_listener_is_found_again_among_the_targets() {
    let listening = |listeners| model("start -> a -> end", json!({"a": {"listeners": listeners}}));
    let second = json!([{"on": "end", "script": "ended = true"}, {"on": "start", "script": "began = true"}]);
    let mut case = versions(listening(json!([{"on": "start", "script": "amount / 0"}])), listening(second));
    case.migrate(json!({}), "").retry(json!({})).waits_at("a").has(json!({"began": true, "ended": "unset"}));
}
