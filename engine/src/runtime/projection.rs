//! Turns a step's changes into rows: the state itself, and all that lists and workers search in its place.

use std::collections::BTreeSet;

use serde_json::json;
use stepwell_kernel::{
    self as kernel, Address, Changes, Effect, EventKind, InstanceView, Key, Need, Occasion, Task, Wait, WaitChange,
    Waiting,
};

use super::Lineage;
use super::messages::DEFAULT_MESSAGE_LIFE;
use super::turn::{Sizes, Turn};
use crate::mail::{Purpose, StepMail};
use crate::store::{Audience, Chore, Closing, EmittedEvent, Message, Notice, Root, Rows, Signal};

pub(super) struct Projection<'a> {
    /// Holds the state from before the step.
    pub turn: &'a Turn,
    pub after: &'a Root,
    pub changes: &'a Changes,
    pub occasion: Occasion<'a>,
    pub lineage: &'a Lineage,
    pub rows: Rows,
}

impl Projection<'_> {
    pub fn finish(mut self, idempotency_key: Option<&str>) -> Result<(Rows, Sizes), Need> {
        let sizes = self.state(idempotency_key);
        let Projection { turn, after, changes, occasion, .. } = self;
        self.rows.add_history(after, occasion.now, occasion.actor.map(|actor| actor.id), &changes.history);
        for change in &changes.instances {
            self.instance(&change.instance, change.is_new);
        }
        let mut changed = BTreeSet::new();
        for change in &changes.waits {
            changed.insert(self.wait_change(change)?);
        }
        if turn.root().revision > 0 && !after.head.status().has_ended() {
            self.pause_or_wake(&changed)?;
        }
        if changes.history.iter().any(|event| event.kind == EventKind::InstanceRestarted) {
            self.rows.note_restart(after);
        }
        self.readers()?;
        self.onlookers()?;
        let today = turn.tenant().zone().to_datetime(occasion.now).date().into();
        self.rows.tally(after, &super::tallies::additions(turn.state(), changes, occasion.now, today)?);
        self.rows.write_tables(&changes.rows);
        self.agenda();
        self.effects();
        self.make_news()?;
        Ok((self.rows, sizes))
    }

    fn state(&mut self, idempotency_key: Option<&str>) -> Sizes {
        let before = self.rows.bytes();
        self.rows.swap_root(self.after, idempotency_key);
        let with_head = self.rows.bytes();
        for (id, part) in &self.changes.parts {
            self.rows.set_part(self.after.id, *id, part.as_deref());
        }
        for (id, value) in &self.changes.values {
            self.rows.set_value(self.after.id, *id, value.as_ref());
        }
        Sizes { head_bytes: with_head - before, spilled_bytes: self.rows.bytes() - with_head }
    }

    fn instance(&mut self, view: &InstanceView, is_new: bool) {
        if view.key != Key::ROOT {
            self.rows.put_called_instance(self.after, view);
        } else if is_new && let Some(initiator) = view.initiator {
            self.rows.add_reader(Audience::initiator(initiator), self.after.id, Key::ROOT, (view.definition, ""));
        }
    }

    /// Suspension is one flag in the state, but here it is spelt out, so that no list or worker has to skip anything.
    fn pause_or_wake(&mut self, changed_waits: &BTreeSet<Key>) -> Result<(), Need> {
        let (before, status) = (self.turn.root(), self.after.head.status());
        if before.is_active() != self.after.is_active() {
            for wait in self.turn.state().all_waits()?.iter().filter(|wait| !changed_waits.contains(&wait.key)) {
                self.open_wait(wait, Some(wait));
            }
        }
        if before.head.status() != status {
            let changed: BTreeSet<Key> = self.changes.instances.iter().map(|change| change.instance.key).collect();
            for view in self.turn.state().all_instances()? {
                if view.ending.is_none() && !changed.contains(&view.key) {
                    self.instance(&InstanceView { status, ..view }, false);
                }
            }
        }
        Ok(())
    }

    fn wait_change(&mut self, change: &WaitChange) -> Result<Key, Need> {
        match change {
            WaitChange::Opened(wait) => self.open_wait(wait, None),
            WaitChange::Changed(wait) => self.open_wait(wait, self.turn.state().wait(wait.key)?.as_ref()),
            WaitChange::Fulfilled(_) | WaitChange::Withdrawn(_) => self.close_wait(change),
        }
        Ok(change.wait().key)
    }

    /// A wait that is open after the step. `old` is how it was before.
    fn open_wait(&mut self, wait: &Wait, old: Option<&Wait>) {
        let (root, is_active) = (self.after.id, self.after.is_active());
        self.rows.put_wait(root, wait, is_active);
        match &wait.what {
            Waiting::Task(_) => {
                self.rows.put_task(root, wait, None);
                let offered = old.map(|old| inboxes(old, self.turn.root())).unwrap_or_default();
                let to_offer = inboxes(wait, self.after);
                offered.difference(&to_offer).for_each(|from| self.rows.withdraw_task(from.clone(), root, wait));
                to_offer.difference(&offered).for_each(|to| self.rows.offer_task(to.clone(), root, wait));
            }
            Waiting::Job(_) => self.rows.move_job(old.map(|old| (self.turn.root(), old)), Some((self.after, wait))),
            Waiting::Timer(timer) if is_active => self.rows.schedule(&Chore::FireTimer(root, wait.key), timer.next.due),
            Waiting::Timer(_) => self.rows.unschedule(&Chore::FireTimer(root, wait.key)),
            Waiting::Message { .. } if is_active => {
                self.rows.schedule(&Chore::MatchWait(root, wait.key), self.occasion.now);
            }
            _ => {}
        }
    }

    /// The change holds the wait as it was before the step.
    fn close_wait(&mut self, change: &WaitChange) {
        let (root, wait) = (self.after.id, change.wait());
        self.rows.drop_wait(root, wait);
        match &wait.what {
            Waiting::Task(_) => {
                inboxes(wait, self.turn.root()).into_iter().for_each(|from| self.rows.withdraw_task(from, root, wait));
                let closing =
                    Closing::of(change, self.changes, self.occasion.actor.map(|actor| actor.id), self.occasion.now);
                self.rows.put_task(root, wait, closing.as_ref());
            }
            Waiting::Job(_) => self.rows.move_job(Some((self.turn.root(), wait)), None),
            Waiting::Timer(_) => self.rows.unschedule(&Chore::FireTimer(root, wait.key)),
            _ => {}
        }
    }

    /// Whoever is offered a task, or completes one, may read its root from then on.
    fn readers(&mut self) -> Result<(), Need> {
        let (mut readers, mut new_forms) = (BTreeSet::new(), BTreeSet::new());
        for change in &self.changes.waits {
            let wait = change.wait();
            let Waiting::Task(task) = &wait.what else { continue };
            if matches!(change, WaitChange::Changed(_)) && self.has_new_form(wait)? {
                new_forms.insert((wait.instance, &wait.element));
            }
            let mut add = |audience| _ = readers.insert((audience, wait.instance, wait.definition, &wait.element));
            match change {
                WaitChange::Opened(_) | WaitChange::Changed(_) => {
                    let barred = task.excluded.iter().copied().map(Audience::barred);
                    candidates(task).chain(task.assignee.map(Audience::user)).chain(barred).for_each(add);
                }
                WaitChange::Fulfilled(_) => self.occasion.actor.iter().for_each(|actor| add(Audience::user(actor.id))),
                WaitChange::Withdrawn(_) => {}
            }
        }
        for (audience, instance, definition, element) in readers {
            let write = if new_forms.contains(&(instance, element)) { Rows::move_reader } else { Rows::add_reader };
            write(&mut self.rows, audience, self.after.id, instance, (definition, element));
        }
        Ok(())
    }

    /// Whether a task has moved to a version that may show another form at its element.
    fn has_new_form(&self, task: &Wait) -> Result<bool, Need> {
        if self.changes.report.is_none() {
            return Ok(false);
        }
        let form_in = |version| {
            let definition = &self.turn.tenant().cached_definition(version)?.definition;
            Some(definition.find_node(&task.element).and_then(|node| definition.form(node)).cloned())
        };
        let old = self.turn.state().wait(task.key)?.filter(|old| old.definition != task.definition);
        Ok(old.is_some_and(|old| form_in(old.definition).is_none_or(|form| Some(form) != form_in(task.definition))))
    }

    /// So may whoever gets a copy, and a stand-in who acts on a task without closing it.
    fn onlookers(&mut self) -> Result<(), Need> {
        let mut readers = BTreeSet::new();
        for event in &self.changes.history {
            let stand_in = event.on_behalf_of.and(self.occasion.actor).map(|actor| Audience::user(actor.id));
            let copied = event.user.filter(|_| event.kind == EventKind::CopySent).map(Audience::copied);
            let users = stand_in.into_iter().chain(copied);
            readers.extend(users.filter_map(|user| Some((user, event.instance, event.element.as_ref()?))));
        }
        for (user, instance, element) in readers {
            let changed = self.changes.instances.iter().find(|change| change.instance.key == instance);
            let definition = match changed {
                Some(change) => Some(change.instance.definition),
                None => self.turn.state().instance(instance)?.map(|view| view.definition),
            };
            if let Some(definition) = definition {
                self.rows.add_reader(user, self.after.id, instance, (definition, element));
            }
        }
        Ok(())
    }

    fn agenda(&mut self) {
        let chore = || Chore::Continue(self.after.id, self.lineage.clone());
        if self.after.is_active() && self.after.head.must_continue() {
            self.rows.schedule(&chore(), self.occasion.now);
        } else if self.turn.root().head.must_continue() {
            self.rows.unschedule(&chore());
        }
    }

    fn notify(&mut self, id: i64, kernel::Notice { kind, instance, task, users, roles }: kernel::Notice) {
        let address = |key| Address { root: self.after.id, key };
        let notice = Notice {
            id,
            at: self.occasion.now,
            kind: kind.name().into(),
            instance: Some(address(instance)),
            task: task.map(address),
            parameters: json!({ "by": self.occasion.actor.map(|actor| actor.id.0.to_string()) }),
        };
        let roles = roles.iter().map(|role| Audience::role(role));
        for audience in users.into_iter().map(Audience::user).chain(roles).collect::<BTreeSet<_>>() {
            self.rows.notify(audience, &notice);
        }
    }

    fn effects(&mut self) {
        let (root, now) = (self.after.id, self.occasion.now);
        for effect in self.changes.effects.iter().cloned() {
            let (id, lineage) =
                (self.turn.tenant().engine().next_id(), self.lineage.shared(self.changes.effects.len()));
            match effect {
                Effect::Signal { name, variables } => {
                    let (thrower, sender, reached) = (Some(root), None, None);
                    let signal = Signal {
                        id,
                        name,
                        variables,
                        thrown_at: now,
                        thrower,
                        sender,
                        lineage,
                        reached,
                        has_held_start: false,
                    };
                    self.rows.schedule(&Chore::DeliverSignal(Box::new(signal)), now);
                }
                Effect::Message { name, correlation_key, variables } => {
                    let message = Message::new(id, name, variables, now + DEFAULT_MESSAGE_LIFE);
                    self.rows.put_message(&Message { correlation_key: Some(correlation_key), lineage, ..message });
                    self.rows.schedule(&Chore::MatchMessage(id), now);
                }
                Effect::Notice(notice) => self.notify(id, notice),
                Effect::Mail(mail) => self.rows.add_errand(id, Purpose::SendStep(StepMail::new(root, *mail)), now),
                Effect::Attached { file, uploader } => self.rows.attach(root, &file, uploader),
                Effect::Emitted { instance, element, name, payload } => {
                    self.rows.add_event(&EmittedEvent { id, at: now, root, instance, element, name, payload });
                }
            }
        }
    }
}

fn candidates(task: &Task) -> impl Iterator<Item = Audience> {
    let roles = task.candidate_roles.iter().map(|role| Audience::role(role));
    roles.chain(task.candidate_users.iter().copied().map(Audience::user))
}

/// Those whom [`Task::admits`].
fn inboxes(wait: &Wait, root: &Root) -> BTreeSet<Audience> {
    match &wait.what {
        Waiting::Task(task) if root.is_active() => match task.assignee {
            Some(assignee) => BTreeSet::from([Audience::user(assignee)]),
            None => candidates(task).collect(),
        },
        _ => BTreeSet::new(),
    }
}
