//! Tells administrators of incidents: soon after the first, and then at most once in a while, however many follow.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use stepwell_kernel::{ADMIN_ROLE, Address, Key, RootId, WaitKind, Waiting};

use super::{Announcement, MailKind, Purpose};
use crate::store::{Audience, Notice, Reach, Rows};
use crate::{PageRequest, Result, Tenant};

/// Incidents that come together are told of together, and one that is mended at once not at all.
pub(crate) const GATHERING_TIME: SignedDuration = SignedDuration::from_secs(3);
const QUIET_TIME: SignedDuration = SignedDuration::from_mins(15);
const MAX_COUNTED_INCIDENTS: usize = 1000;

impl Tenant {
    /// Gives the time at which to come back, if it is too soon.
    pub(super) async fn tell_of_incidents(&self, root: RootId, raised_at: Timestamp) -> Result<Option<Timestamp>> {
        let (now, last) = (self.engine().now(), self.read().await?.incidents_told_at().await?);
        match last {
            Some(last) if last >= raised_at => return Ok(None),
            Some(last) if last + QUIET_TIME > now => return Ok(Some(last + QUIET_TIME)),
            _ => {}
        }
        let Some(message) = self.open_incident(root).await? else { return Ok(None) };
        let (id, has_addresses, mut rows) = (self.engine().next_id(), self.has_addresses(), Rows::new(self.id()));
        // Only whoever wins the claim counts, so a thousand incidents are counted once.
        let telling = self.write(async move |db| {
            if !db.claim_incident_alert(last, now).await? {
                return Ok(false);
            }
            let all = PageRequest { first: MAX_COUNTED_INCIDENTS, after: None };
            let open = all.page(db.work(WaitKind::Incident, None, None, &Reach::Everything, &all).await?);
            let (instance, parameters) = (Some(Address { root, key: Key::ROOT }), json!({ "count": open.items.len() }));
            let notice = Notice { id, at: now, kind: "incident.raised".into(), instance, task: None, parameters };
            let count = format!("{}{}", open.items.len(), if open.has_more { "+" } else { "" });
            let (roles, incidents) = (vec![ADMIN_ROLE.into()], Some((count, message)));
            let news = Announcement { roles, incidents, ..Announcement::new(MailKind::Incident, root, None) };
            rows.notify(Audience::role(ADMIN_ROLE), &notice);
            if has_addresses {
                rows.add_errand(id, Purpose::Announce(news), now);
            }
            db.add(&rows).await.map(|()| true)
        });
        if !telling.await? {
            return Ok(Some(now));
        }
        self.announce(Audience::role(ADMIN_ROLE).into());
        Ok(None)
    }

    /// What the root's first open incident says.
    async fn open_incident(&self, root: RootId) -> Result<Option<String>> {
        let (db, first) = (self.read().await?, PageRequest { first: 0, after: None });
        let found = db.work(WaitKind::Incident, None, Some(root), &Reach::Everything, &first).await?.pop();
        Ok(found.and_then(|(_, wait)| if let Waiting::Incident(it) = wait.what { Some(it.message) } else { None }))
    }
}
