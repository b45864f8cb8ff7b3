//! What the use cases of webhooks and feeds share: checking their settings, and changing them on every node.

use std::time::Duration;

use super::names;
use super::policy::{Action, permit};
use crate::events::{EventType, Feed, InboundWebhook, Integration, Integrations, Interest, Webhook};
use crate::store::{Act, Revised};
use crate::{Account, Caller, Error, Page, PageRequest, Result};

const MAX_NAMES_PER_LIST: usize = 200;
const DEFAULT_OVERLAP_SECONDS: i32 = 24 * 60 * 60;
const MAX_OVERLAP_SECONDS: i32 = 30 * DEFAULT_OVERLAP_SECONDS;

/// One kind of [`Integration`].
pub(super) trait Kind: Clone + Send + Sync + 'static {
    /// As the audit log spells it.
    const NOUN: &str;
    const MAX_PER_TENANT: usize;
    fn id(&self) -> i64;
    fn among(all: &Integrations) -> &[Self];
    fn stored(self) -> Integration;
}

macro_rules! kind {
    ($kind:ident, $variant:ident, $list:ident, $noun:literal, $max:literal) => {
        impl Kind for $kind {
            const NOUN: &str = $noun;
            const MAX_PER_TENANT: usize = $max;

            fn id(&self) -> i64 {
                self.id
            }

            fn among(all: &Integrations) -> &[Self] {
                &all.$list
            }

            fn stored(self) -> Integration {
                Integration::$variant(self)
            }
        }
    };
}

kind!(Webhook, Webhook, webhooks, "webhook", 50);
kind!(Feed, Feed, feeds, "event_feed", 20);
kind!(InboundWebhook, Inbound, inbound, "inbound_webhook", 200);

pub(super) fn administrator(caller: &Caller) -> Result<&Account> {
    permit(caller, Action::ManageWebhooks)
}

pub fn event_types(caller: &Caller) -> Result<&'static [EventType]> {
    administrator(caller).map(|_| EventType::ALL)
}

pub(super) fn list<K: Kind>(caller: &Caller, request: &PageRequest<i64>) -> Result<Page<K>> {
    let all = administrator(caller)?.tenant.integrations();
    Ok(request.page(K::among(&all).iter().filter(|one| Some(one.id()) > request.after).cloned().collect()))
}

pub(super) fn get<K: Kind>(caller: &Caller, id: &str) -> Result<Option<K>> {
    Ok(find(&administrator(caller)?.tenant.integrations(), id).ok())
}

pub(super) fn find<K: Kind>(all: &Integrations, id: &str) -> Result<K> {
    let id = id.trim().parse().ok();
    let found = K::among(all).iter().find(|one| Some(one.id()) == id).cloned();
    found.ok_or_else(|| Error::NotFound(format!("There is no {} with this id.", K::NOUN.replace('_', " "))))
}

/// `check` sees the others of its kind.
pub(super) async fn create<K: Kind>(account: &Account, new: K, check: fn(&K, &[K]) -> Result<()>) -> Result<K> {
    let make = move |all: &Integrations| {
        if K::among(all).len() >= K::MAX_PER_TENANT {
            let (limit, noun) = (K::MAX_PER_TENANT, K::NOUN.replace('_', " "));
            return Err(Error::LimitExceeded(format!("A tenant has at most {limit} {noun}s. Delete one first.")));
        }
        check(&new, K::among(all)).map(|()| new)
    };
    commit(account, Deed::Save("created"), make).await
}

/// `deed` is a participle for the audit log.
pub(super) async fn change<K: Kind>(
    account: &Account,
    id: &str,
    deed: &'static str,
    edit: impl FnOnce(K) -> Result<K> + Send + 'static,
) -> Result<K> {
    let id = id.to_owned();
    commit(account, Deed::Save(deed), move |all: &Integrations| edit(find(all, &id)?)).await
}

pub(super) async fn delete<K: Kind>(caller: &Caller, id: &str) -> Result<i64> {
    let id = id.to_owned();
    let deleted = commit(administrator(caller)?, Deed::Delete, move |all: &Integrations| find::<K>(all, &id)).await?;
    Ok(deleted.id())
}

enum Deed {
    Save(&'static str),
    Delete,
}

/// Answers once every node goes by the change, so that no event after the answer is missed.
async fn commit<K: Kind>(
    account: &Account,
    deed: Deed,
    choose: impl FnOnce(&Integrations) -> Result<K> + Send + 'static,
) -> Result<K> {
    let (tenant, actor, now) = (&account.tenant, account.person().id, account.tenant.engine().now());
    let changing = tenant.revise(Revised::Integrations, async move |db| {
        let chosen = choose(&db.integrations().await?)?;
        let stored = chosen.clone().stored();
        let participle = match deed {
            Deed::Save(participle) => db.save_integration(&stored).await.map(|()| participle)?,
            Deed::Delete => db.delete_integration(stored.id(), now).await.map(|()| "deleted")?,
        };
        let act = Act::new(actor, &format!("{}.{participle}", K::NOUN), stored.id());
        db.record(act.with(stored.summary()), now).await.map(|()| chosen)
    });
    let chosen = changing.await?;
    tenant.reload_integrations().await?;
    tenant.outwait_other_nodes().await;
    Ok(chosen)
}

/// The parts of an [`Interest`] that a caller has given.
pub struct InterestInput {
    pub events: Option<Vec<String>>,
    pub processes: Option<Vec<String>>,
    pub variables: Option<Vec<String>>,
}

impl InterestInput {
    pub(super) fn over(self, old: Interest) -> Result<Interest> {
        let interest = Interest {
            events: checked_list("events", self.events, event_pattern)?.unwrap_or(old.events),
            processes: processes(self.processes)?.unwrap_or(old.processes),
            variables: checked_list("variables", self.variables, variable)?.unwrap_or(old.variables),
        };
        if interest.events.is_empty() {
            return Err(Error::invalid("events", "name at least one type of event, such as `instance.ended`"));
        }
        Ok(interest)
    }
}

/// All of them are stored as none, but must be asked for: a list that came out empty by mistake widens nothing.
fn processes(keys: Option<Vec<String>>) -> Result<Option<Vec<String>>> {
    match checked_list("processes", keys, names::file_name)? {
        Some(keys) if keys.is_empty() => Err(Error::invalid("processes", "name at least one process, or `*` for all")),
        Some(keys) if keys.iter().any(|key| key == "*") => Ok(Some(Vec::new())),
        keys => Ok(keys),
    }
}

/// In the order given, and each only once.
fn checked_list(
    path: &str,
    texts: Option<Vec<String>>,
    check: fn(&str, &str) -> Result<String>,
) -> Result<Option<Vec<String>>> {
    let Some(texts) = texts else { return Ok(None) };
    if texts.len() > MAX_NAMES_PER_LIST {
        return Err(Error::LimitExceeded(format!("`{path}` lists at most {MAX_NAMES_PER_LIST} names.")));
    }
    let mut list = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let name = check(&format!("{path}.{index}"), text)?;
        if !list.contains(&name) {
            list.push(name);
        }
    }
    Ok(Some(list))
}

fn event_pattern(path: &str, text: &str) -> Result<String> {
    let text = names::display_name(path, text)?;
    Interest::pattern(&text).ok_or_else(|| {
        let known = EventType::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ");
        Error::invalid(
            path,
            format!("no event has the type `{text}`; expected `*`, a family such as `task.*`, or one of {known}"),
        )
    })
}

fn variable(path: &str, text: &str) -> Result<String> {
    match names::display_name(path, text)? {
        name if name == "*" => Err(Error::invalid(path, "name each variable; there is no way to send all of them")),
        name => match name.split_once(['.', '[']) {
            Some((whole, _)) => Err(Error::invalid(
                path,
                format!("`{name}` is a part of a variable; name all of `{whole}`, or set one for it"),
            )),
            None => Ok(name),
        },
    }
}

pub(super) fn description(text: Option<String>) -> Result<Option<String>> {
    names::optional("description", text, names::file_name)
}

/// How long a secret outlasts its rotation.
pub(super) fn overlap(seconds: Option<i32>) -> Result<Duration> {
    match seconds.unwrap_or(DEFAULT_OVERLAP_SECONDS) {
        seconds @ 0..=MAX_OVERLAP_SECONDS => Ok(Duration::from_secs(seconds.unsigned_abs().into())),
        _ => Err(Error::invalid("overlapSeconds", format!("expected 0 to {MAX_OVERLAP_SECONDS}"))),
    }
}
