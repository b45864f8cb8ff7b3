//! Tells whoever waits that a commit has touched their topic, on this node and, through the relay, on the others.
//!
//! News is only a hint to look again. It carries no data, and several pieces of it may arrive as one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use stepwell_kernel::Person;
use tokio::sync::Notify;

use super::{Audience, Rows};
use crate::{Tenant, TenantId};

/// Past this, the other nodes are told that anything may have changed.
const MAX_UNSENT_TOPICS: usize = 10_000;

/// Something of one tenant's that can be waited for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Topic {
    Root(i64),
    /// The tasks and notifications of an audience.
    Inbox(String),
    Webhook(i64),
    Feed(i64),
    /// The jobs with this topic.
    Jobs(String),
    /// The requests of HTTP steps.
    Calls,
}

impl Topic {
    /// Those of a person and of their roles.
    pub(crate) fn inboxes(person: &Person) -> impl Iterator<Item = Topic> + use<> {
        Audience::including(person).into_iter().map(Topic::Inbox)
    }
}

impl From<Audience> for Topic {
    fn from(audience: Audience) -> Self {
        Topic::Inbox(audience.0)
    }
}

type Key = (i32, Topic);
/// By the address of each.
type Bells = HashMap<usize, Arc<Notify>>;

#[derive(Default)]
pub(crate) struct News {
    watchers: Mutex<HashMap<Key, Bells>>,
    /// One worker serves all webhooks, so it is told which.
    due_webhooks: Mutex<HashSet<(TenantId, i64)>>,
    webhook_bell: Notify,
    /// Likewise one worker makes the calls of all tenants.
    call_bell: Notify,
    pub(super) has_peers: AtomicBool,
    pub(super) unsent: Mutex<Unsent>,
    pub(super) unsent_bell: Notify,
}

/// What the other nodes have yet to be told.
#[derive(Default)]
pub(super) struct Unsent {
    pub topics: HashSet<Key>,
    /// By lane, when its earliest new chore falls due.
    pub alarms: BTreeMap<usize, i64>,
    pub is_everything: bool,
}

impl News {
    pub(super) fn publish(&self, rows: &Rows) {
        let has_peers = self.has_peers.load(Ordering::Relaxed);
        if !has_peers && !rows.has_announcements() && self.watchers.lock().is_empty() {
            return;
        }
        let keys: HashSet<Key> = rows.topics().map(|topic| (rows.tenant().0, topic)).collect();
        keys.iter().for_each(|key| self.wake(key));
        if has_peers {
            let mut unsent = self.unsent.lock();
            unsent.topics.extend(keys);
            if unsent.topics.len() > MAX_UNSENT_TOPICS {
                unsent.topics.clear();
                unsent.is_everything = true;
            }
            for (lane, due_at) in rows.alarms() {
                let earliest = unsent.alarms.entry(lane as usize).or_insert(due_at);
                *earliest = due_at.min(*earliest);
            }
            self.unsent_bell.notify_one();
        }
    }

    pub(super) fn wake(&self, key: &Key) {
        if let &(tenant, Topic::Webhook(id)) = key {
            self.due_webhooks.lock().insert((TenantId(tenant), id));
            self.webhook_bell.notify_one();
        } else if key.1 == Topic::Calls {
            self.call_bell.notify_one();
        } else if let Some(bells) = self.watchers.lock().get(key) {
            bells.values().for_each(|bell| bell.notify_one());
        }
    }

    /// For when news may have been lost.
    pub(super) fn wake_all(&self) {
        self.watchers.lock().values().flat_map(Bells::values).for_each(|bell| bell.notify_one());
    }

    /// Returns at once if an HTTP step has queued a call since the last time.
    pub(crate) async fn calls_queued(&self) {
        self.call_bell.notified().await;
    }

    /// Waits until some webhooks have new deliveries.
    pub(crate) async fn due_webhooks(&self) -> HashSet<(TenantId, i64)> {
        self.webhook_bell.notified().await;
        std::mem::take(&mut *self.due_webhooks.lock())
    }
}

/// Begin one before reading what it watches, so that no change falls between the two.
pub(crate) struct Watch {
    news: Arc<News>,
    keys: Vec<Key>,
    bell: Arc<Notify>,
}

impl Tenant {
    /// For what has been committed other than by the group commit.
    pub(crate) fn announce(&self, topic: Topic) {
        let mut rows = Rows::new(self.id());
        rows.announce(topic);
        self.engine().store().news().publish(&rows);
    }

    pub(crate) fn watch(&self, topics: impl IntoIterator<Item = Topic>) -> Watch {
        let keys = topics.into_iter().map(|topic| (self.id().0, topic)).collect();
        let watch = Watch { news: self.engine().store().news().clone(), keys, bell: Arc::default() };
        for key in &watch.keys {
            watch.news.watchers.lock().entry(key.clone()).or_default().insert(watch.address(), watch.bell.clone());
        }
        watch
    }
}

impl Watch {
    /// Returns at once if there has been news since the last call.
    pub(crate) async fn changed(&self) {
        self.bell.notified().await;
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.bell).addr()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watchers = self.news.watchers.lock();
        for key in &self.keys {
            let Some(bells) = watchers.get_mut(key) else { continue };
            bells.remove(&self.address());
            if bells.is_empty() {
                watchers.remove(key);
            }
        }
    }
}
