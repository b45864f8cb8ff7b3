//! What a commit leaves to be done about mail, so that no command waits for recipients to be found.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_kernel::RootId;

use super::{Announcement, StepMail};
use crate::store::{Chore, Rows};
use crate::{Result, Tenant};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Errand {
    /// The ids of its mails begin with this.
    pub id: i64,
    pub purpose: Purpose,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Purpose {
    Announce(Announcement),
    SendStep(StepMail),
    Incident {
        root: RootId,
        #[serde(with = "jiff::fmt::serde::timestamp::microsecond::required")]
        raised_at: Timestamp,
    },
    /// What someone typed who has forgotten their password. Neither name need exist.
    PasswordReset {
        slug: String,
        name: String,
    },
}

impl Rows {
    pub(crate) fn add_errand(&mut self, id: i64, purpose: Purpose, due_at: Timestamp) {
        self.schedule(&Chore::Mail(Box::new(Errand { id, purpose })), due_at);
    }
}

impl Tenant {
    /// Whether it is finished. If not, `rows` renews it.
    pub(crate) async fn run_errand(&self, Errand { id, purpose }: &Errand, rows: &mut Rows) -> Result<bool> {
        let rest = match purpose {
            Purpose::Announce(announcement) => self
                .queue_news(*id, announcement, rows)
                .await?
                .map(|rest| (Purpose::Announce(rest), self.engine().now())),
            Purpose::SendStep(mail) => self.queue_step_mail(*id, mail, rows).await.map(|()| None)?,
            Purpose::Incident { root, raised_at } => {
                self.tell_of_incidents(*root, *raised_at).await?.map(|later| (purpose.clone(), later))
            }
            Purpose::PasswordReset { slug, name } => {
                crate::service::password_links::mail_reset_links(self.engine(), slug, name).await.map(|()| None)?
            }
        };
        let Some((rest, due_at)) = rest else { return Ok(true) };
        rows.add_errand(*id, rest, due_at);
        Ok(false)
    }
}
