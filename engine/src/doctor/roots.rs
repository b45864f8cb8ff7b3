//! Examines live roots one at a time: whether each instance can finish, and what has waited too long.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use quick_cache::unsync::Cache;
use stepwell_kernel::{Address, DefinitionId, InstanceView, Key, RootId, State, Status, Wait, Waiting};
use stepwell_model::soundness::{Outlook, Token, can_finish};
use stepwell_model::{Definition, from_stored};
use stepwell_scripting::Name;

use super::{Diagnosis, MAX_DELAY, Problem, ProblemKind};
use crate::store::{Root, TenantDb, Wanted};
use crate::{Error, Result};

const ROOTS_PER_PAGE: i64 = 64;
const MAX_JOB_AGE: SignedDuration = SignedDuration::from_hours(1);
/// Topics can be computed, so there may be as many as there are jobs. The rest are counted together.
const MAX_TOPICS: usize = 99;
const MAX_CACHED_DEFINITIONS: usize = 32;
const MAX_CACHED_OUTLOOKS: usize = 2_000;
const MAX_CACHED_MARKING_TOKENS: usize = 256;

pub(super) struct Examiner<'a> {
    db: &'a TenantDb,
    now: Timestamp,
    diagnosis: Diagnosis,
    /// By topic.
    untaken_jobs: BTreeMap<Option<Name>, Problem>,
    definitions: Cache<DefinitionId, Arc<Definition>>,
    /// The instances of a process stand in few different ways, so few searches serve them all.
    outlooks: Cache<(DefinitionId, Vec<Token>), Outlook>,
}

impl<'a> Examiner<'a> {
    pub fn new(db: &'a TenantDb, now: Timestamp) -> Self {
        let (definitions, outlooks) = (Cache::new(MAX_CACHED_DEFINITIONS), Cache::new(MAX_CACHED_OUTLOOKS));
        Examiner { db, now, diagnosis: Diagnosis::default(), untaken_jobs: BTreeMap::new(), definitions, outlooks }
    }

    pub async fn examine_all(mut self) -> Result<Diagnosis> {
        for status in [Status::Running, Status::Suspended] {
            let mut after = RootId(0);
            while let page = self.db.roots_with(status, after, ROOTS_PER_PAGE).await?
                && let Some(&(last, _)) = page.last()
            {
                for (id, root) in page {
                    self.examine_or_report(id, root).await?;
                }
                after = last;
                // SQLite never makes a task wait, and a scan that nobody wants any more must be able to stop.
                tokio::task::yield_now().await;
            }
        }
        let mut jobs = Vec::from_iter(self.untaken_jobs.into_values());
        jobs.sort_by_key(|topic| topic.since);
        jobs.into_iter().for_each(|topic| self.diagnosis.add(ProblemKind::UntakenJob, topic));
        Ok(self.diagnosis)
    }

    async fn examine_or_report(&mut self, id: RootId, root: Result<Root>) -> Result<()> {
        self.diagnosis.instances_examined += 1;
        let examined = async { self.examine(&root?).await }.await;
        let Err(Error::Internal(cause)) = examined else { return examined };
        let instance_id = Some(Address { root: id, key: Key::ROOT }.to_string());
        self.diagnosis.add(ProblemKind::Damaged, Problem { instance_id, ..Problem::new(cause) });
        Ok(())
    }

    async fn examine(&mut self, root: &Root) -> Result<()> {
        let mut state = root.state();
        if let Some(fault) = &root.quarantine {
            let problem = about(root.id, &contained(|| Ok(root.view()))?, fault.as_str());
            self.diagnosis.add(ProblemKind::Quarantined, problem);
            return Ok(());
        }
        if root.head.has_spilled() {
            // One that has changed since its head was read is alive, and the next scan will see it.
            let Some(spilled) = self.db.spilled(root, Wanted::ALL_PARTS).await? else { return Ok(()) };
            state.add_all_parts(spilled.parts);
        }
        let (instances, waits) = contained(|| Ok((state.all_instances()?, state.all_waits()?)))?;
        let instances: BTreeMap<Key, InstanceView> = instances.into_iter().map(|view| (view.key, view)).collect();
        for wait in &waits {
            let instance = instances.get(&wait.instance).ok_or_else(|| Error::internal("a wait has no instance"))?;
            self.examine_wait(root, instance, wait);
            if matches!(&wait.what, Waiting::Task(task) if task.assignee.is_some()) {
                let definition = self.definition(wait.definition).await?;
                if contained(|| state.bars_holder(wait, &definition))? {
                    let problem = about(root.id, instance, "the four-eyes rule bars the person who has the task");
                    let (element_id, since) = (Some(wait.element.to_string()), Some(wait.since));
                    self.diagnosis.add(ProblemKind::BarredTask, Problem { element_id, since, ..problem });
                }
            }
        }
        for instance in instances.values().filter(|instance| instance.ending.is_none()) {
            let (kind, finding) = match self.outlook(&state, instance).await? {
                Outlook::Yes => continue,
                Outlook::No(finding) => (ProblemKind::CannotFinish, Some(finding)),
                Outlook::Unproven => (ProblemKind::Unproven, None),
            };
            let message = finding.as_ref().map_or("the search ran out of its budget", |finding| &finding.message);
            let element_id = finding.as_ref().and_then(|finding| finding.element_id.as_deref()).map(Into::into);
            self.diagnosis.add(kind, Problem { element_id, ..about(root.id, instance, message) });
        }
        Ok(())
    }

    fn examine_wait(&mut self, root: &Root, instance: &InstanceView, wait: &Wait) {
        let problem = |message: &str, since| Problem {
            element_id: Some(wait.element.to_string()),
            since: Some(since),
            ..about(root.id, instance, message)
        };
        match &wait.what {
            Waiting::Incident(incident) => {
                self.diagnosis.add(ProblemKind::Incident, problem(&incident.message, wait.since));
            }
            // The timers and jobs of a suspended instance are meant to wait.
            _ if !root.is_active() => {}
            Waiting::Timer(timer) if self.now.duration_since(timer.next.due.max(wait.since)) > MAX_DELAY => {
                self.diagnosis
                    .add(ProblemKind::OverdueTimer, problem("the timer is due, and has not fired", timer.next.due));
            }
            // One that is being tried will end by itself, well or in an incident.
            Waiting::Job(job) if job.request.is_some() || job.attempts.due_at().is_some() => {}
            Waiting::Job(job) if self.now.duration_since(wait.since) > MAX_JOB_AGE => {
                let topic = Some(job.topic.clone());
                let has_room = self.untaken_jobs.len() < MAX_TOPICS || self.untaken_jobs.contains_key(&topic);
                let which = if has_room { format!("the topic `{}`", job.topic) } else { "other topics".into() };
                let this = problem(&format!("no worker has answered the jobs of {which}"), wait.since);
                let known = self.untaken_jobs.entry(topic.filter(|_| has_room)).or_default();
                let count = known.count + 1;
                if known.since.is_none_or(|oldest| wait.since < oldest) {
                    *known = this;
                }
                known.count = count;
            }
            _ => {}
        }
    }

    async fn outlook(&mut self, state: &State, instance: &InstanceView) -> Result<Outlook> {
        let definition = self.definition(instance.definition).await?;
        let key = (instance.definition, contained(|| state.marking(instance.key, &definition))?);
        if let Some(known) = self.outlooks.get(&key) {
            return Ok(known.clone());
        }
        let outlook = can_finish(&definition, &key.1);
        if size(&key.1) <= MAX_CACHED_MARKING_TOKENS {
            self.outlooks.insert(key, outlook.clone());
        }
        Ok(outlook)
    }

    /// Not from the server's catalog: the command line has none, and a scan would push out what is in use.
    async fn definition(&mut self, id: DefinitionId) -> Result<Arc<Definition>> {
        if let Some(known) = self.definitions.get(&id) {
            return Ok(known.clone());
        }
        let (_, model) = self.db.definition(id).await?.ok_or_else(|| Error::internal(format!("{id:?} is missing")))?;
        let definition = Arc::new(Definition::new(from_stored(&model).map_err(Error::internal)?));
        self.definitions.insert(id, definition.clone());
        Ok(definition)
    }
}

fn about(root: RootId, instance: &InstanceView, message: &str) -> Problem {
    let instance_id = Some(Address { root, key: instance.key }.to_string());
    Problem { instance_id, process: Some(instance.process.to_string()), ..Problem::new(message) }
}

/// The kernel panics on a tree that has lost a token.
fn contained<T>(read: impl FnOnce() -> Result<T, stepwell_kernel::Need>) -> Result<T> {
    let read = catch_unwind(AssertUnwindSafe(read)).map_err(|_| Error::internal("the instance has lost a token"))?;
    read.map_err(|need| Error::internal(format!("the instance lacks {need:?}")))
}

fn size(marking: &[Token]) -> usize {
    let inside = |token: &Token| match token {
        Token::Inside { runs, .. } => runs.iter().map(|run| 1 + size(run)).sum::<usize>(),
        Token::At(_) | Token::On(_) => 1,
    };
    marking.iter().map(inside).sum()
}
