//! Random commands on random models. The fixture checks the invariants after each step.
//!
//! `STEPWELL_SEEDS=500..600` tries other seeds.

mod edits;
mod migration;
mod models;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use crate::fixture::*;

const COMMANDS_PER_RUN: usize = 60;

fn seeds_or(usual: &str) -> std::ops::Range<u64> {
    let seeds = std::env::var("STEPWELL_SEEDS").unwrap_or(usual.into());
    let (first, last) = seeds.split_once("..").expect("a range of seeds, such as 0..100");
    first.parse().unwrap()..last.parse().unwrap()
}

/// Runs each seed's models, and says how many runs had ended by themselves, out of how many.
fn for_each_seed(seeds: std::ops::Range<u64>, next: impl Fn(&mut Case, &mut Rng)) -> (usize, usize) {
    let ended = |seed| {
        let mut random = Rng::with_seed(seed);
        let models = models::generate(&mut random);
        let run = AssertUnwindSafe(|| {
            let mut case = deploy(models.clone());
            case.bench.budget.work_between_rests = 1_000;
            case.bench.budget.work_per_step = random.choice([1, 2, 5, 20, 10_000]).unwrap();
            case.step(&case.starting(json!({"x": random.bool(), "n": 1, "large": "x".repeat(2_100)}))).unwrap();
            (0..COMMANDS_PER_RUN).for_each(|_| next(&mut case, &mut random));
            let status = case.bench.state.head().status();
            if !status.has_ended() {
                case.cancel();
            }
            matches!(status, Status::Completed | Status::Terminated)
        });
        catch_unwind(run).unwrap_or_else(|_| panic!("seed {seed} failed on {}", json!(models)))
    };
    let runs: Vec<_> = seeds.map(ended).collect();
    (runs.iter().filter(|&&ended| ended).count(), runs.len())
}

/// Mostly what some wait asks for. It may be refused, as when the instance is suspended or has ended.
fn any_command(case: &Case, random: &mut Rng) -> Command {
    let data = match random.u32(..8) {
        0 | 1 => json!({"x": random.bool(), "n": random.choice([0, 1, 1, 2])}),
        2 => json!({"result": "y".repeat(2_100)}),
        _ => json!({}),
    };
    let Some(wait) = random.choice(case.bench.waits()) else { return Command::Continue };
    match (random.u32(..30), wait.what.kind()) {
        (..15, _) if case.bench.state.head().status() == Status::Suspended => Command::Resume,
        (0, _) => Command::Suspend,
        (1, _) if wait.instance != Key::ROOT => Command::Cancel { instance: wait.instance, reason: None },
        (2 | 3, _) => Command::SetVariables { at: wait.key, variables: fields(data) },
        (..8, WaitKind::Task) => Command::ClaimTask { task: wait.key },
        (..10, WaitKind::Job) => Command::ThrowJobError { job: wait.key, code: "E".into(), message: None },
        (..10, WaitKind::Incident) => Command::WaiveIncident { incident: wait.key, reason: "known".into() },
        (_, WaitKind::Incident | WaitKind::Condition) => {
            answering(&wait, json!({"x": random.bool(), "n": random.u32(1..3)}))
        }
        _ => answering(&wait, data),
    }
}

#[test]
fn the_invariants_hold_when_commands_come_between_the_slices_of_an_agenda() {
    let (ended, runs) = for_each_seed(seeds_or("0..60"), |case, random| {
        while case.bench.state.head().must_continue() && random.u32(..6) > 0 {
            case.step(&Command::Continue).unwrap();
        }
        _ = case.step(&any_command(case, random));
    });
    assert!(ended * 3 > runs, "only {ended} of {runs} runs came to an end");
}
