//! The simulation in memory. The engine's tests play the same stories on real databases.

use std::collections::{BTreeMap, BTreeSet};

use crate::fixture::random::*;
use crate::fixture::*;

const STEPS_PER_SEED: usize = 100;
const MAX_CHORES_PER_STEP: usize = 20;

/// A run in which one of these never happens has lost its teeth.
const EXPECTED: &str = "crash before storing, crash after storing, duplicate, late, refused as late, clock back, \
    InstanceCompleted, InstanceMigrated, InstanceRepaired, InstanceRestarted, InstanceCalled, InstanceResumed, \
    TaskCompleted, TaskReturned, TaskDelegated, SignerAdded, TakenBack, Recalled, TaskEscalated, TaskTimedOut, \
    JobFailed, TimerFired, MessageReceived, SignalReceived, IncidentRetried";

struct Player {
    story: Story,
    /// The requests that have started a root, as a server knows them by their keys.
    starts: BTreeSet<usize>,
}

impl Player {
    fn play(&mut self, Step { request, crash, .. }: Step) {
        let mut commits =
            crash.map_or(MAX_CHORES_PER_STEP, |crash| crash.commits_before + usize::from(crash.is_stored));
        match request {
            Some(request) if commits > 0 => self.obey(&request),
            Some(request) => _ = self.story.would_accept(&request),
            None => {
                while let Some(chore) = self.story.due().into_iter().next().filter(|_| commits > 0) {
                    assert!(self.story.apply(&self.story.request(SYSTEM, chore)), "a chore that is due was refused");
                    commits -= 1;
                }
            }
        }
        if crash.is_some() {
            self.story.case.bench.state = self.story.case.store.load_all();
        }
    }

    fn obey(&mut self, request: &Request) {
        if !matches!(request.command, Command::Start { .. }) || self.starts.insert(request.id) {
            self.story.apply(request);
        }
    }
}

fn play(seed: u64) -> Story {
    let mut player = Player { story: Story::new(seed), starts: BTreeSet::new() };
    for _ in 0..STEPS_PER_SEED {
        let step = player.story.next_step();
        player.play(step);
    }
    player.story
}

#[test]
fn the_invariants_hold_after_every_step() {
    let (seeds, mut counts) = (seeds_or("0..100"), BTreeMap::<String, usize>::new());
    try_each(seeds.clone(), |seed| {
        let mut story = play(seed);
        story.counts.iter().for_each(|(what, count)| *counts.entry(what.clone()).or_default() += count);
        if story.plot.is_sound() {
            story.finish();
        }
    });
    println!("{} steps: {counts:#?}", seeds.clone().count() * STEPS_PER_SEED);
    if seeds.count() >= 100 {
        let missing = Vec::from_iter(EXPECTED.split(", ").filter(|what| !counts.contains_key(*what)));
        assert!(missing.is_empty(), "this never happened: {missing:?}");
    }
}

#[test]
fn a_seed_always_gives_the_same_history() {
    for seed in 0..4 {
        let [first, second] = [play(seed), play(seed)];
        assert_eq!((&first.counts, &first.case.bench.history), (&second.counts, &second.case.bench.history));
    }
}
