//! Following an inbox or an instance. Each look is authorized anew, and says whether there is anything to tell.

use std::time::Duration;

use super::access::{Target, member, not_found};
use super::instances::{self, Instance};
use crate::store::{Topic, Watch};
use crate::{Caller, Result, Tenant};

/// How long a change of roles, a revocation or lost news can go unnoticed.
const MAX_TIME_BETWEEN_LOOKS: Duration = Duration::from_secs(5);
/// Changes within this time are told as one.
const MIN_TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// What one subscription remembers between its looks.
#[derive(Default)]
pub struct Follower {
    topics: Vec<Topic>,
    watch: Option<Watch>,
    has_news: bool,
    told_revision: Option<i64>,
}

impl Follower {
    /// Returns when it is time for the next look.
    pub async fn wait(&mut self) {
        tokio::time::sleep(MIN_TIME_BETWEEN_LOOKS).await;
        match &self.watch {
            Some(watch) => self.has_news |= tokio::time::timeout(MAX_TIME_BETWEEN_LOOKS, watch.changed()).await.is_ok(),
            None => tokio::time::sleep(MAX_TIME_BETWEEN_LOOKS).await,
        }
    }

    fn follow(&mut self, tenant: &Tenant, topics: Vec<Topic>) {
        if topics != self.topics {
            self.watch = Some(tenant.watch(topics.iter().cloned()));
            (self.topics, self.has_news) = (topics, true);
        }
    }
}

/// Whether the caller's tasks or notifications may have changed since the last look. The first look says yes.
pub async fn inbox(caller: &Caller, follower: &mut Follower) -> Result<bool> {
    let account = member(caller)?;
    let covered = account.covered().await?;
    let topics = covered.iter().chain([account.person()]).flat_map(|person| Topic::inboxes(person)).collect();
    follower.follow(&account.tenant, topics);
    Ok(std::mem::take(&mut follower.has_news))
}

/// The instance, at the first look and whenever its root has changed since the last.
pub async fn instance(caller: &Caller, id: &str, follower: &mut Follower) -> Result<Option<Instance>> {
    let account = member(caller)?;
    follower.follow(&account.tenant, vec![Topic::Root(Target::instance(id)?.address.root.0)]);
    let instance = instances::get(caller, id).await?.ok_or_else(|| not_found(None))?;
    let revision = instance.root().revision;
    Ok((follower.told_revision.replace(revision) != Some(revision)).then_some(instance))
}
