//! Words one piece of news for each of its recipients, in their language, unless they have muted its kind.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use stepwell_kernel::{Person, UserId};

use super::letter::one_line;
use super::templates::{Press, set_apart};
use super::{Body, Content, Language, Letter, Mail, MailId, MailKind, MailText, Particulars, Preferences, built_in};
use crate::{Error, Result, Tenant};

pub(crate) struct Addressee {
    pub person: Arc<Person>,
    /// Whom they get it for, as a stand-in.
    pub covering: Option<Arc<Person>>,
}

pub(crate) struct Composer {
    tenant: Tenant,
    kind: MailKind,
    default_language: Language,
    has_server: bool,
    preferences: HashMap<UserId, Preferences>,
    own_templates: BTreeMap<Language, MailText>,
}

impl Composer {
    pub async fn load(tenant: &Tenant, kind: MailKind, addressees: &[Addressee]) -> Result<Self> {
        let (db, mut own_templates) = (tenant.read().await?, BTreeMap::new());
        for language in Language::ALL {
            own_templates.extend(db.mail_template(kind, language).await?.map(|template| (language, template)));
        }
        let settings = db.mail_settings().await?;
        let users = addressees.iter().map(|addressee| addressee.person.id).collect();
        Ok(Self {
            tenant: tenant.clone(),
            kind,
            default_language: settings.language,
            has_server: settings.server.is_some() || tenant.engine().has_platform_mail(),
            preferences: db.preferences(users).await?,
            own_templates,
        })
    }

    /// Their ids begin with `cause`.
    pub async fn compose(self, cause: i64, particulars: Particulars, addressees: Vec<Addressee>) -> Result<Vec<Mail>> {
        set_apart(move || {
            let (mut presses, mut mails) = (BTreeMap::new(), Vec::new());
            for addressee in &addressees {
                let chosen = self.preferences.get(&addressee.person.id).cloned().unwrap_or_default();
                let Some(address) = addressee.person.email.as_deref() else { continue };
                if chosen.muted.contains(&self.kind) {
                    continue;
                }
                let language = chosen.language.unwrap_or(self.default_language);
                let presses = presses.entry(language).or_insert_with(|| self.presses(language));
                let particulars = self.personal(&particulars, addressee);
                let text = presses.iter().find_map(|press| press.print(&particulars).inspect_err(complain).ok());
                let text = text.ok_or_else(|| Error::internal("a built-in mail template failed"))?;
                mails.push(self.mail(MailId(cause, addressee.person.id.0), address, text)?);
            }
            Ok(mails)
        })
        .await
    }

    /// The built-in template steps in where the tenant's own fails, so that the news still arrives.
    fn presses(&self, language: Language) -> Vec<Press> {
        let templates = self.own_templates.get(&language).cloned().into_iter().chain(built_in(self.kind, language));
        templates.filter_map(|template| Press::new(template).inspect_err(complain).ok()).collect()
    }

    fn personal(&self, particulars: &Particulars, addressee: &Addressee) -> Particulars {
        // Anyone may have typed these, and must not be able to add a line that passes for Stepwell's own.
        let flat = |text: &str| one_line(text, usize::MAX);
        Particulars {
            process: flat(&particulars.process),
            title: flat(&particulars.title),
            number: flat(&particulars.number),
            requester: flat(&particulars.requester),
            by: flat(&particulars.by),
            task: flat(&particulars.task),
            outcome: flat(&particulars.outcome),
            message: flat(&particulars.message),
            tenant: self.tenant.row().name.clone(),
            recipient: display_name(&addressee.person),
            username: addressee.person.username.to_string(),
            covering: addressee.covering.as_deref().map(display_name).unwrap_or_default(),
            ..particulars.clone()
        }
    }

    fn mail(&self, id: MailId, address: &str, MailText { subject, text, html }: MailText) -> Result<Mail> {
        let content = Content { text: Some(text), html: Some(html).filter(|html| !html.trim().is_empty()) };
        let body = if self.kind.is_secret() { Body::sealed(&self.tenant, &content)? } else { Body::Open(content) };
        let letter = Letter::new(self.kind, self.tenant.message_id(id), address, &subject, body);
        let letter = Letter { user: Some(UserId(id.1)), ..letter };
        Ok(Mail::new(id, letter, self.tenant.engine().now(), self.has_server))
    }
}

fn complain(error: &Error) {
    tracing::warn!(%error, "a mail template failed");
}

pub(crate) fn display_name(person: &Person) -> String {
    person.name.as_ref().unwrap_or(&person.username).to_string()
}

impl Tenant {
    /// Unique in the world, and the same at every attempt.
    pub(crate) fn message_id(&self, id: MailId) -> String {
        format!("<{id}.{}@{}>", self.id().0, self.engine().public_url().host())
    }

    /// As a mail gives a time.
    pub(crate) fn local_time(&self, at: Timestamp) -> String {
        let time = self.zone().to_datetime(at);
        format!("{} {:02}:{:02} ({})", time.date(), time.hour(), time.minute(), self.row().time_zone)
    }
}

impl crate::Engine {
    pub fn has_platform_mail(&self) -> bool {
        self.0.platform_mail.is_some()
    }
}
