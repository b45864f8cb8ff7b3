//! Messages and signals from outside. Each is marked, so that it shows if one arrives twice or never.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use stepwell_kernel::{Command, Key, RootId, Wait, Waiting};
use stepwell_scripting::{Fields, Name, Value};

use crate::runtime::Lineage;
use crate::store::{Chore, Message, Rows, Signal};
use crate::{Result, Tenant};

const MARK: &str = "postmark";
/// Longer than any story.
const MESSAGE_LIFE: SignedDuration = SignedDuration::from_hours(50 * 365 * 24);

#[derive(Default)]
pub(super) struct Post {
    /// Every wait for a message or signal so far, so that a late request still knows its name.
    waits: BTreeMap<Key, Wait>,
    /// Acknowledged messages by their marks, with their names.
    messages: BTreeMap<String, Name>,
    /// Acknowledged signals by their marks, each with a wait that it must reach.
    signals: BTreeMap<String, Wait>,
    /// A signal may reach each root once, and a message only one.
    arrived: BTreeSet<(String, Option<RootId>)>,
}

impl Post {
    pub fn note(&mut self, waits: &[Wait]) {
        let awaited = waits.iter().filter(|wait| matches!(wait.what, Waiting::Message { .. } | Waiting::Signal { .. }));
        self.waits.extend(awaited.map(|wait| (wait.key, wait.clone())));
    }

    /// `key` is the same for a duplicate.
    pub async fn publish(&mut self, tenant: &Tenant, [id, key]: [usize; 2], wait: Key, data: &Fields) -> Result<()> {
        let (name, expires_at) = (self.name_of(wait), tenant.engine().now() + MESSAGE_LIFE);
        let message = Message::new(id as i64, name.clone(), marked(data, key), expires_at);
        Box::pin(tenant.publish(Message { idempotency_key: Some(key.to_string()), ..message })).await?;
        self.messages.insert(key.to_string(), name);
        Ok(())
    }

    pub async fn throw(&mut self, tenant: &Tenant, id: usize, wait: Key, data: &Fields) -> Result<()> {
        let (mut rows, now) = (Rows::new(tenant.id()), tenant.engine().now());
        let signal = Signal {
            id: id as i64,
            name: self.name_of(wait),
            variables: marked(data, id),
            thrown_at: now,
            thrower: None,
            sender: None,
            lineage: Lineage::default(),
            reached: None,
            has_held_start: false,
        };
        rows.schedule(&Chore::DeliverSignal(Box::new(signal)), now);
        tenant.store(rows).await?;
        if self.waits[&wait].since <= now {
            self.signals.insert(id.to_string(), self.waits[&wait].clone());
        }
        Ok(())
    }

    /// For each command that has been stored.
    pub fn note_arrival(&mut self, root: RootId, command: &Command) {
        let (variables, root) = match command {
            Command::DeliverMessage { variables, .. } => (variables, None),
            Command::DeliverSignal { variables, .. } => (variables, Some(root)),
            _ => return,
        };
        let Some(mark) = variables.get(MARK).and_then(Value::as_text) else { return };
        self.signals.remove(mark);
        assert!(self.arrived.insert((mark.into(), root)), "what was sent at step {mark} has arrived twice");
    }

    /// For the waits that have stayed open through a whole round of the workers.
    pub fn assert_nothing_is_owed(&mut self, waits: &[Wait]) {
        for (mark, name) in &self.messages {
            let takes_it = |wait: &Wait| matches!(&wait.what, Waiting::Message { name: own, .. } if own == name);
            let has_arrived = self.arrived.contains(&(mark.clone(), None));
            assert!(has_arrived || !waits.iter().any(takes_it), "the message of step {mark} has not arrived");
        }
        for (mark, wait) in std::mem::take(&mut self.signals) {
            assert!(!waits.contains(&wait), "the signal of step {mark} has not arrived");
        }
    }

    fn name_of(&self, wait: Key) -> Name {
        self.waits[&wait].what.name().expect("messages and signals have names").clone()
    }
}

fn marked(data: &Fields, step: usize) -> Fields {
    let mut data = data.clone();
    data.insert(MARK.into(), step.to_string().into());
    data
}
