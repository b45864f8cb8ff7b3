//! What became of a tenant's mail, trying again, and the test mail.

use crate::identity::Ration;
use crate::mail::{Body, Content, Letter, Mail, MailId, MailKind, MailStatus};
use crate::service::names;
use crate::service::policy::{Action, permit};
use crate::store::{Act, Rows};
use crate::{Caller, Error, Page, PageRequest, Result};

/// A page ends early at this much text.
const MAX_PAGE_BYTES: usize = 4 << 20;
const MAILS_PER_READ: usize = 16;

/// Newest first. The text of an invitation or a reset stays sealed: with it, a reader could pass for its recipient.
pub async fn list(caller: &Caller, status: Option<MailStatus>, request: &PageRequest<MailId>) -> Result<Page<Mail>> {
    let db = permit(caller, Action::ConfigureTenant)?.tenant.read().await?;
    let (mut items, mut bytes) = (Vec::<Mail>::new(), 0);
    loop {
        let after = items.last().map(|mail| mail.id).or(request.after);
        let read =
            db.mails(status, &PageRequest { first: MAILS_PER_READ.min(request.first - items.len()), after }).await?;
        for mail in read.items {
            bytes += mail.letter.bytes();
            if bytes > MAX_PAGE_BYTES && !items.is_empty() {
                return Ok(Page { items, has_more: true });
            }
            items.push(mail);
        }
        if !read.has_more || items.len() == request.first {
            return Ok(Page { items, has_more: read.has_more });
        }
    }
}

/// Queues a mail for now, under the same Message-ID and with all its attempts before it.
pub async fn retry(caller: &Caller, id: &str) -> Result<Mail> {
    let account = permit(caller, Action::ConfigureTenant)?;
    let unknown = || Error::NotFound("There is no mail with this id.".into());
    let (id, admin, now) = (MailId::parse(id).ok_or_else(unknown)?, account.person().id, account.tenant.engine().now());
    let retrying = account.tenant.write(async move |db| {
        let old = db.mail(id).await?.ok_or_else(unknown)?;
        let conflict = |reason: &str| Err(Error::Conflict(reason.into()));
        match (old.status, &old.letter.body) {
            (MailStatus::Sent, _) => return conflict("This mail has been sent."),
            (MailStatus::Queued, _) if old.error.is_none() => return conflict("This mail is on its way."),
            (_, Body::Erased) => return conflict("The text of this mail was not kept. Have a new one made."),
            _ => {}
        }
        let new = Mail { status: MailStatus::Queued, due_at: Some(now), attempts: 0, error: None, ..old.clone() };
        if !db.swap_mail(&old, &new).await? {
            return conflict("This mail is being sent just now.");
        }
        db.record(Act::new(admin, "mail.retried", id), now).await.map(|()| new)
    });
    retrying.await
}

/// Makes one attempt, and gives its result.
pub async fn send_test(caller: &Caller, to: &str) -> Result<Mail> {
    let account = permit(caller, Action::ConfigureTenant)?;
    let (tenant, engine, to) = (&account.tenant, account.tenant.engine(), names::email("to", to)?);
    engine.0.identity.rationing.take(Ration::TestMails(tenant.id()))?;
    let id = MailId(engine.next_id(), 0);
    let text = "Mail from Stepwell reaches you.\n\n您可以收到 Stepwell 的邮件。";
    let body = Body::Open(Content { text: Some(text.into()), html: None });
    let letter = Letter::new(MailKind::Test, tenant.message_id(id), &to, "Test mail from Stepwell", body);
    let mail = tenant.send_at_once(Mail::new(id, letter, engine.now(), true)).await?;
    let mut rows = Rows::new(tenant.id());
    rows.add_mail(&mail);
    rows.record(Act::new(account.person().id, "mail.tested", id), engine.now());
    tenant.store(rows).await.map(|_| mail)
}
