//! The news that a step makes. Each piece is one row, and a tenant whose users have no addresses gets no mail's row.

use serde_json::json;
use stepwell_kernel::{
    self as kernel, Address, Effect, Key, NoticeKind, Status, Task, UserId, Wait, WaitChange, Waiting,
};
use stepwell_scripting::Name;

use super::projection::Projection;
use crate::mail::{Announcement, GATHERING_TIME, MailKind, Purpose};
use crate::store::{Audience, Notice};

impl Projection<'_> {
    pub(super) fn make_news(&mut self) -> Result<(), kernel::Need> {
        let changes = self.changes;
        let is_incident =
            |change: &WaitChange| matches!(change, WaitChange::Opened(Wait { what: Waiting::Incident(_), .. }));
        if changes.waits.iter().any(is_incident) {
            let (root, raised_at) = (self.after.id, self.occasion.now);
            self.rows.add_errand(self.new_id(), Purpose::Incident { root, raised_at }, raised_at + GATHERING_TIME);
        }
        if !self.turn.tenant().has_addresses() {
            return Ok(());
        }
        for change in &changes.waits {
            self.announce_task(change)?;
        }
        for kernel::Notice { kind, task, users, roles, .. } in notices(&changes.effects).cloned() {
            self.add_news(Announcement { task, users, roles, ..self.news(kind.into()) });
        }
        self.announce_result();
        Ok(())
    }

    /// To those whose inboxes it has just entered, unless a return or an escalation tells them.
    fn announce_task(&mut self, change: &WaitChange) -> Result<(), kernel::Need> {
        let (WaitChange::Opened(wait) | WaitChange::Changed(wait)) = change else { return Ok(()) };
        let Waiting::Task(task) = &wait.what else { return Ok(()) };
        let effects = &self.changes.effects;
        let (mut users, mut roles) = holders(task);
        let returns = notices(effects).filter(|notice| notice.kind == NoticeKind::Return);
        let mut informed: Vec<_> = returns.flat_map(|notice| notice.users.iter().copied()).collect();
        if matches!(change, WaitChange::Changed(_))
            && let Some(Wait { what: Waiting::Task(old), .. }) = self.turn.state().wait(wait.key)?
        {
            if notices(effects).any(|notice| notice.kind == NoticeKind::Escalation && notice.task == Some(wait.key)) {
                return Ok(());
            }
            let (old_users, old_roles) = holders(&old);
            let (actor, is_assigned) = (self.acting_user(), task.assignee.is_some());
            users.retain(|user| {
                Some(*user) != actor && (!old_users.contains(user) || is_assigned && old.assignee.is_none())
            });
            roles.retain(|role| !old_roles.contains(role));
            informed.extend(actor);
        }
        if !users.is_empty() || !roles.is_empty() {
            self.add_news(Announcement {
                task: Some(wait.key),
                users,
                roles,
                informed,
                ..self.news(MailKind::NewTask)
            });
        }
        Ok(())
    }

    /// Whoever starts a request that ends at once, or cancels their own, has the result before them.
    fn announce_result(&mut self) {
        let changes = self.changes;
        let Some(change) = changes.instances.iter().find(|change| change.instance.key == Key::ROOT) else { return };
        let (Some(ending), Some(requester)) = (&change.instance.ending, change.instance.initiator) else { return };
        let is_known = self.acting_user() == Some(requester) && (change.is_new || ending.status == Status::Cancelled);
        // An API key goes by a negative id, and reads no news.
        if is_known || requester.0 < 0 || self.turn.root().revision > 0 && self.turn.root().head.status().has_ended() {
            return;
        }
        let notice = Notice {
            id: self.new_id(),
            at: self.occasion.now,
            kind: "request.ended".into(),
            instance: Some(Address { root: self.after.id, key: Key::ROOT }),
            task: None,
            parameters: json!({ "status": ending.status.name(), "outcome": ending.outcome.as_deref() }),
        };
        self.rows.notify(Audience::user(requester), &notice);
        self.add_news(Announcement { users: vec![requester], ..self.news(MailKind::Result) });
    }

    fn news(&self, kind: MailKind) -> Announcement {
        Announcement::new(kind, self.after.id, self.acting_user())
    }

    fn add_news(&mut self, news: Announcement) {
        self.rows.add_errand(self.new_id(), Purpose::Announce(news), self.occasion.now);
    }

    fn acting_user(&self) -> Option<UserId> {
        self.occasion.actor.map(|actor| actor.id)
    }

    fn new_id(&self) -> i64 {
        self.turn.tenant().engine().next_id()
    }
}

fn notices(effects: &[Effect]) -> impl Iterator<Item = &kernel::Notice> {
    effects.iter().filter_map(|effect| if let Effect::Notice(notice) = effect { Some(notice) } else { None })
}

fn holders(task: &Task) -> (Vec<UserId>, Vec<Name>) {
    match task.assignee {
        Some(assignee) => (vec![assignee], Vec::new()),
        None => (task.candidate_users.clone(), task.candidate_roles.clone()),
    }
}
