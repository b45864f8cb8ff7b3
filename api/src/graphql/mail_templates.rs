//! The wording of a tenant's mail.

use async_graphql::{Context, InputObject, Object, SimpleObject};
use stepwell_engine::service::mail::templates::{self, Template};
use stepwell_engine::{Result, mail};

use super::caller;
use super::preferences::{Language, MailKind};

/// What a template gives.
#[derive(SimpleObject)]
struct MailText {
    /// The subject.
    subject: String,
    /// The body as plain text.
    text: String,
    /// The body as HTML.
    html: String,
}

/// The wording of one kind of mail in one language, in Jinja's syntax.
#[derive(SimpleObject)]
struct MailTemplate {
    /// The kind of mail.
    kind: MailKind,
    /// The language.
    language: Language,
    /// The subject's template.
    subject: String,
    /// The plain text's template.
    text: String,
    /// The HTML's template.
    html: String,
    /// Whether it is the tenant's own, and not the built-in one.
    edited: bool,
}

impl From<Template> for MailTemplate {
    fn from(Template { kind, language, source, is_edited }: Template) -> Self {
        let mail::MailText { subject, text, html } = source;
        Self { kind: kind.into(), language: language.into(), subject, text, html, edited: is_edited }
    }
}

/// A tenant's own wording of one kind of mail in one language.
#[derive(InputObject)]
struct SetMailTemplateInput {
    /// The kind of mail.
    kind: MailKind,
    /// The language.
    language: Language,
    /// The subject's template.
    subject: String,
    /// The plain text's template.
    text: String,
    /// The HTML's template, in which values are escaped. Empty, to send plain text alone.
    html: String,
}

/// One of the templates.
#[derive(InputObject)]
struct ResetMailTemplateInput {
    /// The kind of mail.
    kind: MailKind,
    /// The language.
    language: Language,
}

#[derive(Default)]
pub(super) struct MailTemplateQueries;

#[Object]
impl MailTemplateQueries {
    /// The template in force for each kind and language. Administrators only.
    async fn mail_templates(&self, context: &Context<'_>) -> Result<Vec<MailTemplate>> {
        Ok(templates::list(caller(context)).await?.into_iter().map(Into::into).collect())
    }

    /// What a template makes of sample values. Administrators only.
    async fn preview_mail_template(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The template, which is not stored.")] input: SetMailTemplateInput,
    ) -> Result<MailText> {
        let SetMailTemplateInput { kind, language, subject, text, html } = input;
        let source = mail::MailText { subject, text, html };
        let mail::MailText { subject, text, html } =
            templates::preview(caller(context), kind.into(), language.into(), source).await?;
        Ok(MailText { subject, text, html })
    }
}

#[derive(Default)]
pub(super) struct MailTemplateMutations;

#[Object]
impl MailTemplateMutations {
    /// Replaces a template, unless its preview fails. Administrators only.
    async fn set_mail_template(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The template.")] input: SetMailTemplateInput,
    ) -> Result<MailTemplate> {
        let SetMailTemplateInput { kind, language, subject, text, html } = input;
        let source = Some(mail::MailText { subject, text, html });
        Ok(templates::set(caller(context), kind.into(), language.into(), source).await?.into())
    }

    /// Brings a built-in template back. Administrators only.
    async fn reset_mail_template(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Which template.")] input: ResetMailTemplateInput,
    ) -> Result<MailTemplate> {
        Ok(templates::set(caller(context), input.kind.into(), input.language.into(), None).await?.into())
    }
}
