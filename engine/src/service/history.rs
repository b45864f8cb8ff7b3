//! An instance's history, with only those values that its reader may see.

use std::collections::BTreeSet;

use jiff::Timestamp;
use stepwell_kernel::{Address, Event, EventKind, Key, UserId};
use stepwell_scripting::{Fields, Name, Value};

use super::access::member;
use super::instances::{self, Instance};
use super::waits::{HIDDEN_NAME, computes_its_name};
use crate::{Account, ApiKeyId, Caller, Page, PageRequest, Result};

/// One command can leave thousands of events, so few are read at a time.
const CHAPTERS_PER_READ: usize = 16;
const EVENTS_PER_READ: usize = 10_000;

/// An event's place in history: the revision that its command made, and its position among that command's events.
pub type HistoryCursor = (i64, usize);

pub struct Entry {
    pub cursor: HistoryCursor,
    pub at: Timestamp,
    /// Who gave the command. Nobody, if the server itself did.
    pub actor: Option<UserId>,
    pub api_key: Option<ApiKeyId>,
    pub event: Event,
    /// In the version that its instance is on now.
    pub element_name: Option<String>,
}

/// Oldest first. A root's history includes that of the instances it called.
pub async fn of(caller: &Caller, instance: &Instance, request: &PageRequest<HistoryCursor>) -> Result<Page<Entry>> {
    let account = member(caller)?;
    let mut page = request.page(entries(account, instance, request).await?);
    if !account.views(instance.root()) {
        for Entry { event, .. } in &mut page.items {
            event.value = readable_value(account, instance, event).await?;
            if may_quote_variables(account, instance, event).await? {
                event.detail = Some(HIDDEN_NAME.into());
            }
        }
    }
    name_elements(account, instance, &mut page.items).await?;
    let people: Vec<_> = page
        .items
        .iter()
        .flat_map(|entry| [entry.actor, entry.event.user, entry.event.on_behalf_of])
        .flatten()
        .collect();
    account.tenant.preload_users(people).await?;
    Ok(page)
}

/// The ids of the elements that the instance itself has reached, and of the flows that it has taken.
pub async fn visited(caller: &Caller, instance: &Instance) -> Result<BTreeSet<Name>> {
    use EventKind::*;
    let (account, mut visited) = (member(caller)?, BTreeSet::new());
    let mut request = PageRequest { first: EVENTS_PER_READ, after: None };
    loop {
        let page = request.page(entries(account, instance, &request).await?);
        request.after = page.items.last().map(|entry| entry.cursor);
        for Entry { event, .. } in page.items {
            if event.instance == instance.address().key
                && matches!(event.kind, ElementEntered | ElementPassed | JoinReached)
            {
                visited.extend(event.element.into_iter().chain(event.detail));
            }
        }
        if !page.has_more {
            return Ok(visited);
        }
        tokio::task::yield_now().await;
    }
}

async fn name_elements(account: &Account, instance: &Instance, entries: &mut [Entry]) -> Result<()> {
    let own = instance.address();
    let address = |entry: &Entry| Address { key: entry.event.instance, ..own };
    let called: BTreeSet<_> = entries.iter().map(address).filter(|&address| address != own).collect();
    let called = instances::load(&account.tenant, &Vec::from_iter(called)).await?;
    for entry in entries {
        let Some(id) = &entry.event.element else { continue };
        let version = called.get(&address(entry)).unwrap_or(instance).view().definition;
        let definition = &account.tenant.definition(version).await?.definition;
        entry.element_name = definition.find_node(id).and_then(|node| definition.node(node).name.clone());
    }
    Ok(())
}

async fn entries(account: &Account, instance: &Instance, request: &PageRequest<HistoryCursor>) -> Result<Vec<Entry>> {
    let (db, address, ending) = (account.tenant.read().await?, instance.address(), &instance.view().ending);
    let (mut entries, mut revision) = (Vec::new(), request.after.map_or(instance.first_revision(), |after| after.0));
    loop {
        let chapters = db.chapters(address.root, revision, CHAPTERS_PER_READ).await?;
        let mut is_last = chapters.len() < CHAPTERS_PER_READ;
        for chapter in chapters {
            let chapter = chapter?;
            revision = chapter.revision + 1;
            is_last |= address.key != Key::ROOT && ending.is_some() && chapter.events.iter().any(ends(address.key));
            let (at, actor, api_key) = (chapter.at, chapter.actor, chapter.api_key);
            let all = chapter.events.into_iter().enumerate();
            let all = all.map(|(position, event)| Entry {
                cursor: (chapter.revision, position),
                at,
                actor,
                api_key,
                event,
                element_name: None,
            });
            let later = all.filter(|entry| Some(entry.cursor) > request.after);
            let own = later.filter(|entry| address.key == Key::ROOT || entry.event.instance == address.key);
            entries.extend(own.take((request.first + 1).saturating_sub(entries.len())));
            if entries.len() > request.first {
                return Ok(entries);
            }
        }
        if is_last {
            return Ok(entries);
        }
    }
}

fn ends(instance: Key) -> impl Fn(&Event) -> bool {
    use EventKind::*;
    move |event| {
        event.instance == instance && matches!(event.kind, InstanceCompleted | InstanceTerminated | InstanceCancelled)
    }
}

/// Only this instance's model is at hand, so in one that it called every such name is taken to be computed.
async fn may_quote_variables(account: &Account, instance: &Instance, event: &Event) -> Result<bool> {
    use EventKind::*;
    match (event.kind, &event.element) {
        (JobCreated | MessageReceived | MessageSent | SignalReceived | SignalThrown, Some(element)) => {
            let (is_own, definition) = (event.instance == instance.address().key, instance.view().definition);
            Ok(!is_own || computes_its_name(&account.tenant, definition, element).await?)
        }
        _ => Ok(false),
    }
}

/// People's comments and reasons are for all who are involved. What scripts say may quote any variable.
async fn readable_value(account: &Account, instance: &Instance, event: &Event) -> Result<Option<Value>> {
    use EventKind::*;
    Ok(match (event.kind, &event.detail, &event.value) {
        (VariableSet, Some(name), Some(value)) => {
            let forms = instance.forms(account, event.instance).await?;
            forms.shown(&Fields::from([(name.clone(), value.clone())])).remove(name)
        }
        (InstanceCancelled | InstanceTerminated, _, value) => value.clone(),
        // The approval actions, whose values are comments.
        (_, _, value) if event.round.is_some() => value.clone(),
        _ => None,
    })
}
