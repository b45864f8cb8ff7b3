//! A step's changes, laid over the state that it began from. A step that is refused simply drops its draft.

use std::collections::BTreeSet;
use std::collections::btree_map::Entry;

use stepwell_scripting::Name;

use super::*;
use crate::WaitChange;

/// A value of more than this is stored as a record of its own.
const MAX_INLINE_VALUE_BYTES: usize = 2048;

/// What setting a variable came to. A large value is not read to be compared, and so always counts as changed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    New,
    Changed,
    Same,
}

pub(crate) struct Draft<'a> {
    base: &'a State,
    pub header: Header,
    /// Copies of the parts that the step has touched.
    parts: BTreeMap<PartId, Part>,
    values: BTreeMap<ValueId, Option<Value>>,
}

impl Tree for Draft<'_> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn part(&self, id: PartId) -> Result<&Part, Need> {
        self.parts.get(&id).map_or_else(|| self.base.part(id), Ok)
    }

    fn value(&self, id: ValueId) -> Result<&Value, Need> {
        self.values.get(&id).and_then(Option::as_ref).map_or_else(|| self.base.value(id), Ok)
    }
}

impl<'a> Draft<'a> {
    pub fn new(base: &'a State) -> Self {
        Draft { base, header: base.head.header.clone(), parts: BTreeMap::new(), values: BTreeMap::new() }
    }

    pub fn root(&self) -> RootId {
        self.base.root
    }

    /// Sets aside `count` serials, and gives the first.
    pub fn reserve(&mut self, count: u64) -> u64 {
        self.header.next_serial += count;
        self.header.next_serial - count
    }

    /// The body's kind is counted in the header, so it may change only through `remove` and `insert`.
    pub fn token_mut(&mut self, key: Key) -> Result<&mut Token, Need> {
        let part = self.part_mut(key.part)?;
        let at = part.position(key).unwrap_or_else(|| panic!("the tree has lost {key:?}"));
        Ok(&mut part.0[at])
    }

    /// Adds a token under its owner. Its serial must be the newest in its part.
    pub fn insert(&mut self, token: Token) -> Result<(), Need> {
        self.count(&token, 1);
        match token.parent {
            Some(owner) if owner.part == token.key.part => self.token_mut(owner)?.children.push(token.key),
            _ => _ = self.parts.insert(token.key.part, Part::default()),
        }
        self.part_mut(token.key.part)?.0.push(token);
        Ok(())
    }

    /// Removes a token that owns nothing. An instance's variables outlive it.
    pub fn remove(&mut self, key: Key) -> Result<Token, Need> {
        let part = self.part_mut(key.part)?;
        let token = part.0.remove(part.position(key).unwrap_or_else(|| panic!("the tree has lost {key:?}")));
        debug_assert!(token.children.is_empty(), "{token:?} still owns something");
        if token.owner().part == key.part {
            self.token_mut(token.owner())?.children.retain(|&child| child != key);
        }
        self.count(&token, -1);
        if !token.is_instance() {
            token.variables.0.values().for_each(|slot| self.discard(slot));
        }
        if let Body::Loop(counters) = &token.body {
            counters.elements.iter().for_each(|slot| self.discard(slot));
        }
        Ok(token)
    }

    /// Gives a token to another owner in the same part.
    pub fn adopt(&mut self, owner: Key, key: Key) -> Result<(), Need> {
        if let Some(former) = self.token_mut(key)?.parent.replace(owner) {
            self.token_mut(former)?.children.retain(|&child| child != key);
        }
        let children = &mut self.token_mut(owner)?.children;
        children.insert(children.partition_point(|&older| older < key), key);
        Ok(())
    }

    /// Removes a variable from this very scope, and says whether it was there.
    pub fn unset(&mut self, scope: Key, name: &str) -> Result<bool, Need> {
        let old = self.token_mut(scope)?.variables.0.remove(name);
        Ok(old.inspect(|slot| self.discard(slot)).is_some())
    }

    /// Sets a variable in this very scope.
    pub fn set(&mut self, scope: Key, name: Name, value: Value) -> Result<Setting, Need> {
        let slot = self.store(value);
        let Some(old) = self.token_mut(scope)?.variables.0.insert(name, slot.clone()) else { return Ok(Setting::New) };
        self.discard(&old);
        Ok(if old == slot { Setting::Same } else { Setting::Changed })
    }

    pub fn store(&mut self, value: Value) -> Slot {
        if !value.exceeds_bytes(MAX_INLINE_VALUE_BYTES) {
            return Slot::Inline(value);
        }
        let id = ValueId(self.reserve(1));
        self.values.insert(id, Some(value));
        Slot::Spilled(id)
    }

    fn discard(&mut self, slot: &Slot) {
        if let Slot::Spilled(id) = *slot
            && self.values.remove(&id).is_none()
        {
            self.values.insert(id, None);
        }
    }

    fn part_mut(&mut self, id: PartId) -> Result<&mut Part, Need> {
        Ok(match self.parts.entry(id) {
            Entry::Occupied(copy) => copy.into_mut(),
            Entry::Vacant(place) => place.insert(self.base.part(id)?.clone()),
        })
    }

    fn count(&mut self, token: &Token, change: i64) {
        let outside_head = (token.key.part != PartId::HEAD).then_some(&mut self.header.outside_head);
        for tally in outside_head.into_iter().chain([&mut self.header.everywhere]) {
            tally.tokens += change;
            let Some(waiting) = token.waiting() else { continue };
            match waiting.kind() {
                WaitKind::Signal => tally.signals += change,
                WaitKind::Condition => tally.conditions += change,
                WaitKind::Join => tally.joins += change,
                _ => {}
            }
            if waiting.kind() != WaitKind::Join {
                tally.wakers += change;
            }
        }
    }

    /// The records to write, and the waits that differ from the base. The step adds what else it did.
    pub fn into_changes(mut self, fulfilled: &BTreeSet<Key>) -> Changes {
        let (mut parts, mut waits) = (Vec::new(), Vec::new());
        // Only a part that this step began can be missing from the base.
        let before = |id| self.base.part(id).unwrap_or(&NO_TOKENS);
        for (&id, part) in &self.parts {
            compare_waits(before(id), part, fulfilled, &mut waits);
        }
        let head_part = self.parts.remove(&PartId::HEAD).unwrap_or_else(|| self.base.head.part.clone());
        for (id, mut part) in self.parts {
            part.0.shrink_to_fit();
            if part != *before(id) {
                parts.push((id, (!part.0.is_empty()).then(|| Arc::new(part))));
            }
        }
        self.header.agenda.shrink_to_fit();
        Changes {
            head: Arc::new(Head { header: self.header, part: head_part }),
            parts,
            values: self.values.into_iter().collect(),
            instances: Vec::new(),
            waits,
            history: Vec::new(),
            effects: Vec::new(),
            rows: Default::default(),
            report: None,
        }
    }
}

fn compare_waits(before: &Part, after: &Part, fulfilled: &BTreeSet<Key>, changes: &mut Vec<WaitChange>) {
    for token in before.0.iter().filter(|token| after.get(token.key).is_none()) {
        let closed = if fulfilled.contains(&token.key) { WaitChange::Fulfilled } else { WaitChange::Withdrawn };
        changes.extend(token.to_wait().map(closed));
    }
    for token in &after.0 {
        match before.get(token.key) {
            None => changes.extend(token.to_wait().map(WaitChange::Opened)),
            Some(old) if old.waiting() != token.waiting() || old.definition != token.definition => {
                changes.extend(token.to_wait().map(WaitChange::Changed))
            }
            Some(_) => {}
        }
    }
}
