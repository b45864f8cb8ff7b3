//! A tenant's own wording of each kind of mail.

use serde_json::json;
use stepwell_kernel::UserId;

use crate::mail::{self, Language, MailKind, MailText, Particulars, built_in, display_name};
use crate::service::policy::{Action, permit};
use crate::store::{Act, Revised};
use crate::{Account, Caller, Error, Result};

pub struct Template {
    pub kind: MailKind,
    pub language: Language,
    pub source: MailText,
    pub is_edited: bool,
}

impl Template {
    fn new(kind: MailKind, language: Language, own: Option<MailText>) -> Result<Self> {
        let without = || Error::invalid("kind", "this kind of mail has no template");
        let usual = built_in(kind, language).ok_or_else(without)?;
        Ok(Self { kind, language, is_edited: own.is_some(), source: own.unwrap_or(usual) })
    }
}

/// One for each kind and language.
pub async fn list(caller: &Caller) -> Result<Vec<Template>> {
    let (db, mut templates) = (permit(caller, Action::ConfigureTenant)?.tenant.read().await?, Vec::new());
    for kind in MailKind::WITH_TEMPLATES {
        for language in Language::ALL {
            templates.push(Template::new(kind, language, db.mail_template(kind, language).await?)?);
        }
    }
    Ok(templates)
}

/// What a template makes of sample values.
pub async fn preview(caller: &Caller, kind: MailKind, language: Language, source: MailText) -> Result<MailText> {
    let account = permit(caller, Action::ConfigureTenant)?;
    mail::preview(Template::new(kind, language, Some(source))?.source, sample(account, kind, language)).await
}

/// One that fails its preview is refused. Nothing brings the built-in one back.
pub async fn set(caller: &Caller, kind: MailKind, language: Language, source: Option<MailText>) -> Result<Template> {
    let account = permit(caller, action(kind))?;
    let template = Template::new(kind, language, source.clone())?;
    if let Some(source) = source.clone() {
        check(account, kind, language, source).await?;
    }
    let act = act(account.person().id, kind, language, template.is_edited);
    let now = account.tenant.engine().now();
    let setting = account.tenant.revise(Revised::People, async move |db| {
        db.set_mail_template((kind, language), source.as_ref()).await?;
        db.record(act, now).await
    });
    setting.await.map(|()| template)
}

pub(in crate::service) async fn check(
    account: &Account,
    kind: MailKind,
    language: Language,
    source: MailText,
) -> Result<()> {
    let (source, sample) = (Template::new(kind, language, Some(source))?.source, sample(account, kind, language));
    let link = sample.link.clone();
    if !mail::preview(source, sample).await?.text.contains(&link) && kind.is_secret() {
        return Err(Error::invalid("text", "this mail is of no use without its link; add {{ link }}"));
    }
    Ok(())
}

/// What it takes to reword this kind of mail.
pub(in crate::service) fn action(kind: MailKind) -> Action<'static> {
    if kind.is_secret() { Action::ManageSignIn } else { Action::ConfigureTenant }
}

pub(in crate::service) fn act(by: UserId, kind: MailKind, language: Language, is_edited: bool) -> Act {
    let action = if is_edited { "mail.template_set" } else { "mail.template_reset" };
    Act::new(by, action, format!("{kind:?}")).with(json!({ "language": language }))
}

/// Fills in what a real mail of this kind would have.
fn sample(account: &Account, kind: MailKind, language: Language) -> Particulars {
    let (tenant, admin) = (&account.tenant, display_name(account.person()));
    let [process, title, task, message] = match language {
        Language::En => ["Expense claim", "Travel expenses of 1200", "Approve the claim", "`amount` is not set"],
        Language::Zh => ["费用报销", "差旅费 1200 元", "审批报销", "`amount` is not set"],
    };
    let only = |applies: bool, text: &str| if applies { text.to_owned() } else { String::new() };
    let has_task = matches!(kind, MailKind::NewTask | MailKind::Reminder | MailKind::Nudge | MailKind::Escalation);
    let (has_request, has_ended, now) =
        (!kind.is_secret(), kind == MailKind::Result, tenant.local_time(tenant.engine().now()));
    Particulars {
        tenant: tenant.row().name.clone(),
        recipient: admin.clone(),
        username: account.person().username.to_string(),
        covering: String::new(),
        process: only(has_request, process),
        title: only(has_request, title),
        number: only(has_request, "EXP-0042"),
        requester: only(has_request, &admin),
        by: only(!matches!(kind, MailKind::PasswordReset | MailKind::Incident), &admin),
        task: only(has_task, task),
        due: only(has_task, &now),
        status: only(has_request, if has_ended { "COMPLETED" } else { "RUNNING" }),
        outcome: only(has_ended, "approved"),
        count: only(kind == MailKind::Incident, "3"),
        message: only(kind == MailKind::Incident, message),
        expires: only(kind.is_secret(), &now),
        link: tenant.engine().public_url().page("/", &tenant.row().slug),
    }
}
