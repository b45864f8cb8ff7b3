//! Plays one story on one database, and holds each answer against what the root in memory would have done.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use stepwell_kernel::migration::{CheckedRepair, Repair};
use stepwell_kernel::{Address, Command, Event, Person, RootId, State, Status};

use super::Cluster;
use super::fixture::random::{PEOPLE, Request, SYSTEM, Step, Story};
use super::levers::Attempt;
use super::post::Post;
use super::snapshot::{Fingerprint, assert_tallies};
use crate::doctor::ProblemKind;
use crate::runtime::{Halt, Lineage, Order, Pass};
use crate::store::{Commit, Lane, Root};
use crate::workers::lanes::{CLAIM, round};
use crate::{Tenant, TenantId};

const STEPS_BETWEEN_CHECKUPS: usize = 10;

pub(super) struct Player<'a> {
    cluster: &'a mut Cluster,
    story: Story,
    tenant: TenantId,
    /// The present root, and how many commands have changed it.
    root: RootId,
    revision: i64,
    /// The root that each request to start has made.
    starts: BTreeMap<usize, RootId>,
    post: Post,
    /// Until when the rounds that crashed have claimed their chores.
    claims: Vec<Timestamp>,
    last_writer: usize,
    fingerprint: Fingerprint,
}

impl<'a> Player<'a> {
    pub async fn new(seed: u64, cluster: &'a mut Cluster) -> Self {
        let story = Story::new(seed);
        cluster.set_time(story.case.bench.now);
        cluster.restart().await;
        let tenant = cluster.found(seed, &story.case.bench.world, &story.plot.models).await;
        let fingerprint = cluster.snapshot(tenant).await.fingerprint();
        let (starts, post, claims) = Default::default();
        Player {
            cluster,
            story,
            tenant,
            root: RootId(0),
            revision: 0,
            starts,
            post,
            claims,
            last_writer: 0,
            fingerprint,
        }
    }

    /// Gives what must be the same on every database: whether the step was acknowledged, and the rows after it.
    pub async fn play_step(&mut self) -> (bool, Fingerprint) {
        let step = self.story.next_step();
        let (now, waits, was_running) = (self.story.case.bench.now, self.story.case.bench.waits(), self.is_running());
        let was_due = !self.story.due().is_empty();
        let is_to_be_stored = step.request.as_ref().and_then(|request| self.expectation(request));
        self.post.note(&waits);
        self.cluster.set_time(now);

        let (is_acknowledged, has_crashed, stored) = Box::pin(self.run(&step)).await;
        if let Some(is_to_be_stored) = is_to_be_stored {
            let is_lost = step.crash.is_some_and(|crash| !crash.is_stored);
            assert_eq!(stored, usize::from(is_to_be_stored && !is_lost), "commands stored");
            assert_eq!(is_acknowledged, is_to_be_stored && !has_crashed, "acknowledged");
        } else {
            assert_eq!(is_acknowledged, !has_crashed, "acknowledged");
        }
        if step.request.is_none() && has_crashed {
            self.claims.push(now + CLAIM);
        } else if step.request.is_none() && now == self.story.latest && self.claims.iter().all(|until| *until <= now) {
            assert!(stored > 0 || !was_due, "the workers have left undone what was due");
            let mut still_open = self.story.case.bench.waits();
            still_open.retain(|wait| was_running && self.is_running() && waits.contains(wait));
            self.post.assert_nothing_is_owed(&still_open);
        }

        let snapshot = self.cluster.snapshot(self.tenant).await;
        if self.story.has_started() {
            snapshot.assert_implied_by(&self.story.case, (self.root, self.revision), &self.claims);
        }
        let before = std::mem::replace(&mut self.fingerprint, snapshot.fingerprint());
        if is_to_be_stored.is_some() && stored == 0 {
            assert_eq!(before, self.fingerprint, "a command that was not stored has changed rows");
        }
        if self.story.steps.is_multiple_of(STEPS_BETWEEN_CHECKUPS) {
            Box::pin(self.check_up()).await;
        }
        (is_acknowledged, self.fingerprint.clone())
    }

    pub async fn leave(self) {
        if let Some((neighbour, left)) = self.cluster.neighbour.replace((self.tenant, self.fingerprint.clone())) {
            assert_eq!(
                self.cluster.snapshot(neighbour).await.fingerprint(),
                left,
                "another tenant's rows have changed"
            );
        }
    }

    fn is_running(&self) -> bool {
        self.story.status() == Status::Running
    }

    /// Whether a request must be obeyed. Nothing, for one that is always acknowledged but may not change the root.
    fn expectation(&self, request: &Request) -> Option<bool> {
        match request.command {
            Command::DeliverMessage { .. } | Command::DeliverSignal { .. } => None,
            Command::Start { .. } if self.starts.contains_key(&request.id) => None,
            _ => Some(self.story.would_accept(request)),
        }
    }

    /// Says whether the step was acknowledged, whether the server crashed at a commit, and how many commands it stored.
    async fn run(&mut self, step: &Step) -> (bool, bool, usize) {
        // A stale cache costs a commit that is lost, and the crash would then fall elsewhere than on SQLite.
        let node = if step.crash.is_some() { self.last_writer } else { step.node };
        let tenant = self.cluster.tenant(node, self.tenant).await;
        if step.crash.is_some() {
            // Or a node's first start would do this, and crash there.
            tenant.count_running().await.unwrap();
        }
        tenant.engine().store().levers.set(self.story.case.bench.budget, step.crash);
        let is_acknowledged = match &step.request {
            Some(request) => Box::pin(self.send(&tenant, request)).await,
            None => Box::pin(work(&tenant)).await,
        };
        let run = tenant.engine().store().levers.release();
        drop(tenant);
        if step.crash.is_some() {
            self.cluster.restart().await;
        }
        let stored = self.follow(run.attempts, step.request.as_ref()).await;
        if stored > 0 {
            self.last_writer = node;
        }
        (is_acknowledged, run.has_crashed, stored)
    }

    async fn send(&mut self, tenant: &Tenant, request: &Request) -> bool {
        let (actor, step) = (self.story.case.bench.world.person_named(request.actor).cloned(), self.story.steps);
        match &request.command {
            start @ Command::Start { .. } => {
                let (key, lineage) = (request.id.to_string(), Lineage::default());
                let Ok(root) = Box::pin(tenant.start(actor.as_ref(), start, Some(&key), &lineage)).await else {
                    return false;
                };
                assert!(self.starts.get(&request.id).is_none_or(|first| *first == root.id), "started twice");
                true
            }
            Command::DeliverMessage { wait, variables } => {
                self.post.publish(tenant, [step, request.id], *wait, variables).await.is_ok()
            }
            Command::DeliverSignal { waits, variables } => {
                self.post.throw(tenant, step, waits[0], variables).await.is_ok()
            }
            Command::Migrate(migration) => {
                let migration = Arc::new(Box::pin(tenant.migration(migration.plan())).await.unwrap());
                Box::pin(as_a_batch(tenant, self.root, &actor.unwrap(), Command::Migrate(migration))).await
            }
            Command::Repair(repair) => {
                Box::pin(as_a_batch(tenant, self.root, &actor.unwrap(), addressed(repair, self.root))).await
            }
            command => {
                let decide = |_: &Root, _: &State| -> Result<Order, Halt> {
                    Ok(Order { on_behalf_of: request.on_behalf_of, ..command.clone().into() })
                };
                Box::pin(tenant.run(self.root, actor.as_ref(), &decide)).await.is_ok()
            }
        }
    }

    /// Gives the root in memory each command that was stored: of those that began from one revision, the last.
    async fn follow(&mut self, attempts: Vec<Attempt>, request: Option<&Request>) -> usize {
        let db = self.cluster.tenant(0, self.tenant).await.read().await.unwrap();
        let Some(id) = attempts.last().map(|attempt| attempt.root) else { return 0 };
        let Some((stored, _)) = db.root(id).await.unwrap() else { return 0 };
        if id != self.root {
            self.starts.insert(request.expect("only a request starts a root").id, id);
            (self.root, self.revision) = (id, 0);
        }
        let (first, told) = (self.revision, if self.revision == 0 { 0 } else { self.story.case.bench.history.len() });
        for revision in first..stored.revision {
            let attempt = attempts.iter().rfind(|attempt| attempt.revision == revision).expect("a revision's command");
            let actor = attempt.actor.map_or(SYSTEM, |user| PEOPLE[user.0 as usize - 1]);
            let command = match &attempt.command {
                Command::Repair(repair) => addressed(repair, self.story.case.bench.state.root()),
                command => command.clone(),
            };
            self.post.note_arrival(id, &command);
            let request = Request { on_behalf_of: attempt.on_behalf_of, ..self.story.request(actor, command) };
            assert!(self.story.apply(&request), "the database has what the kernel refuses");
            self.revision += 1;
        }
        let chapters = db.chapters(id, first + 1, usize::from(u16::MAX)).await.unwrap();
        let history: Vec<Event> = chapters.flat_map(|chapter| chapter.unwrap().events).collect();
        assert_eq!(history, self.story.case.bench.history[told..], "the stored history");
        (self.revision - first) as usize
    }

    async fn check_up(&self) {
        let tenant = self.cluster.tenant(0, self.tenant).await;
        tenant.fold_tallies().await.unwrap();
        assert_tallies(&tenant.read().await.unwrap(), &self.story.case).await;
        for symptom in tenant.engine().examine(self.tenant).await.unwrap().symptoms {
            let is_a_fault = match symptom.kind {
                ProblemKind::Damaged | ProblemKind::Quarantined | ProblemKind::Leftover => true,
                ProblemKind::CannotFinish => self.story.plot.is_sound(),
                _ => false,
            };
            assert!(!is_a_fault, "the doctor finds {symptom:?}");
        }
    }
}

/// Each lane's due chores. An agenda or a timer may never run out, so those get only so many rounds.
async fn work(tenant: &Tenant) -> bool {
    let soon = tenant.engine().now() + SignedDuration::from_micros(1);
    for lane in Lane::ALL {
        for _ in 0..if matches!(lane, Lane::Agendas | Lane::Timers) { 4 } else { 100 } {
            if tenant.read().await.unwrap().overdue_chores(lane, soon).await.unwrap().is_none() {
                break;
            }
            if Box::pin(round(tenant, lane)).await.is_err() {
                return false;
            }
        }
    }
    // A round only logs that a chore has failed.
    tenant.engine().store().levers.is_alive()
}

/// The way of every migration and repair: past the cache.
async fn as_a_batch(tenant: &Tenant, root: RootId, actor: &Person, command: Command) -> bool {
    let decide = |_: &Root, _: &State| -> Result<Order, Halt> { Ok(command.clone().into()) };
    let mut pass = Pass::new(tenant);
    let outcomes = pass.step_each(&[root], actor, &decide).await.unwrap();
    outcomes[0].1.is_ok() && matches!(pass.commit().await, Ok(Commit::Stored))
}

/// The same repair, for the same wait of this root.
fn addressed(repair: &CheckedRepair, root: RootId) -> Command {
    let only = repair.repair().only.as_ref().map(|id| Address { root, ..id.parse().unwrap() }.to_string());
    Command::Repair(Arc::new(CheckedRepair::new(Repair { only, ..repair.repair().clone() }).unwrap()))
}
