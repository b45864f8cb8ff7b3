//! Migrations and repairs at every wait of random models.

use fastrand::Rng;
use stepwell_model::soundness::prove;

use super::NoteKind;
use crate::fixture::random::commands::{any_command, moving_tokens};
use crate::fixture::random::edits::{Editor, edited, plan_for, to_model};
use crate::fixture::random::{models, seeds_or};
use crate::fixture::*;

const COMMANDS_PER_RUN: usize = 25;
const MAX_WAITS_TRIED: usize = 5;
const REPAIRS_PER_WAIT: usize = 3;
const MAX_COMMANDS_TO_FINISH: usize = 2_000;

fn seeds() -> std::ops::Range<u64> {
    seeds_or("0..20")
}

fn with_seed<T>(seed: u64, run: impl FnOnce(&mut Rng) -> T) -> T {
    let run = std::panic::AssertUnwindSafe(|| run(&mut Rng::with_seed(seed)));
    std::panic::catch_unwind(run).unwrap_or_else(|_| panic!("seed {seed} failed"))
}

/// All that can be seen of a root, apart from its versions and the migrations themselves.
fn behaviour(case: &Case) -> impl PartialEq + std::fmt::Debug + use<> {
    let waits = case.bench.waits().into_iter().map(|wait| {
        let what = match &wait.what {
            Waiting::Incident(incident) => incident.message.clone(),
            what => format!("{what:?}"),
        };
        (wait.key, wait.element, what, case.bench.state.return_targets(wait.key))
    });
    let is_own = |event: &&Event| !matches!(event.kind, EventKind::InstanceMigrated | EventKind::ProofOverridden);
    let history: Vec<_> = case.bench.history.iter().filter(is_own).cloned().collect();
    (waits.collect::<Vec<_>>(), history, case.bench.variables(), case.bench.effects.clone())
}

fn is_at_a_limit(case: &Case) -> bool {
    let is_limit =
        |wait: &Wait| matches!(&wait.what, Waiting::Incident(it) if matches!(it.cause, Cause::Limit | Cause::Stuck));
    case.incidents().iter().any(is_limit)
}

/// Twins get the same commands, and before each, one of them migrates to a copy of its models. Half the commands are
/// cut short by a suspension, so that the migration meets a saved agenda.
#[test]
fn migrating_to_an_identical_version_changes_no_behaviour() {
    let run = |random: &mut Rng| {
        let models = models::generate(random);
        let mut stayer = deploy([models.clone(), models].concat());
        stayer.bench.budget.work_between_rests = 2_000;
        stayer.start(json!({"x": random.bool(), "n": 1, "large": "x".repeat(2_100)}));
        let called = [(1, 2), (2, 1)].map(|(from, to)| json!({"process": "child", "from": from, "to": to}));
        let plan = |(from, to)| json!({"from": from, "to": to, "called": called, "force": true});
        let (migrations, mut mover) = ([(1, 2), (2, 1)].map(|way| stayer.migrating(plan(way))), stayer.clone());
        let is_sound = [1, 2].into_iter().all(|id| {
            let findings = prove(&stayer.bench.world.definition(DefinitionId(id)).unwrap());
            findings.iter().all(|found| !found.finding.is_error())
        });
        let mut moves = 0;
        while moves < COMMANDS_PER_RUN && !stayer.bench.state.head().status().has_ended() && !is_at_a_limit(&stayer) {
            let report = mover.step(&migrations[moves % 2]).unwrap().report.unwrap();
            assert!(report.notes.iter().all(|note| note.kind == NoteKind::Forced && !is_sound), "{report:?}");
            moves += 1;
            let (command, work) =
                (any_command(&stayer, random), if random.bool() { random.u64(1..12) } else { 10_000 });
            for twin in [&mut stayer, &mut mover] {
                _ = twin.step(&Command::Resume);
                twin.bench.budget.work_per_step = work;
                _ = twin.step(&command);
                twin.bench.budget.work_per_step = 10_000;
                if twin.bench.state.head().must_continue() {
                    twin.step(&Command::Suspend).unwrap();
                }
            }
            if !is_at_a_limit(&stayer) {
                assert_eq!(behaviour(&mover), behaviour(&stayer));
            }
        }
        moves
    };
    let moves: usize = seeds().map(|seed| with_seed(seed, run)).sum();
    assert!(moves > seeds().count() * 3, "only {moves} migrations were tried");
}

/// Answers some wait. Now and then it returns a task instead, which a new join may not allow.
fn advance(case: &mut Case, random: &mut Rng) {
    if case.bench.state.head().status().has_ended() {
        return;
    }
    assert!(case.incidents().is_empty(), "{:?}", case.incidents());
    let mut waits = case.bench.waits();
    waits.retain(|wait| wait.what.kind() != WaitKind::Join);
    let wait = random.choice(waits).expect("a running instance waits for something");
    match random.choice(case.bench.state.return_targets(wait.key).unwrap()).filter(|_| random.u32(..12) == 0) {
        Some(to) => _ = case.step(&Command::ReturnTask { task: wait.key, to, comment: None }),
        None => _ = case.run(answering(&wait, json!({}))),
    }
}

/// Previews a command and then gives it. If it was not blocked, runs the instance to its end.
fn try_out(mut case: Case, command: &Command, again: &Command, random: &mut Rng) -> bool {
    let (bench, actor) = (&case.bench, case.bench.world.person_named("boss").map(|boss| &**boss));
    let occasion = Occasion { actor, on_behalf_of: None, now: bench.now, budget: bench.budget };
    let preview = step(&bench.world, &bench.state, command, occasion);
    match (preview, case.step(again)) {
        (Ok(preview), Ok(result)) => assert_eq!(format!("{preview:?}"), format!("{result:?}")),
        (Err(Stop::Rejected(Rejection::Blocked(preview))), Err(Rejection::Blocked(result))) => {
            assert_eq!(preview, result);
            return false;
        }
        other => panic!("{other:?}"),
    }
    (0..MAX_COMMANDS_TO_FINISH).for_each(|_| advance(&mut case, random));
    case.completed();
    true
}

/// The preview shares one plan, and so its remembered proofs, among all waits; the result gets a fresh one each time.
#[test]
fn across_random_edits_the_preview_equals_the_result_and_every_migrated_instance_finishes() {
    let run = |random: &mut Rng| {
        let (versions, wishes) = edited(random);
        let mut case = deploy(versions);
        let plan = plan_for(&case, &wishes, random);
        let (shared, back) = (case.migrating(plan.clone()), json!(case.check(plan.clone()).unwrap().reverse()));
        let mut verdicts = Vec::new();
        case.start(json!({"x": random.bool()}));
        while !case.bench.state.head().status().has_ended() && verdicts.len() < MAX_WAITS_TRIED {
            verdicts.push(try_out(case.clone(), &shared, &case.migrating(plan.clone()), random));
            let mut moved = case.clone();
            if moved.step(&shared).is_ok() && !moved.bench.state.head().status().has_ended() {
                advance(&mut moved, random);
                let back = moved.migrating(back.clone());
                try_out(moved, &back, &back, random);
            }
            for _ in 0..random.usize(1..4) {
                advance(&mut case, random);
            }
        }
        verdicts
    };
    let verdicts: Vec<_> = seeds().flat_map(|seed| with_seed(seed, run)).collect();
    let moved = verdicts.iter().filter(|&&moved| moved).count();
    assert!(moved * 2 > verdicts.len() && moved < verdicts.len(), "{moved} of {} moved", verdicts.len());
}

#[test]
fn every_instance_whose_tokens_were_repaired_finishes() {
    let run = |random: &mut Rng| {
        let mut case = start(to_model(&Editor::new(random).sequence(2)), json!({"x": random.bool()}));
        let mut repaired = 0;
        while !case.bench.state.head().status().has_ended() {
            // Most random repairs would strand a token, or run a step twice.
            for _ in 0..REPAIRS_PER_WAIT {
                let repair = repairing(moving_tokens(&case, random));
                repaired += usize::from(try_out(case.clone(), &repair, &repair, random));
            }
            advance(&mut case, random);
        }
        repaired
    };
    assert!(seeds().map(|seed| with_seed(seed, run)).sum::<usize>() > seeds().count());
}
