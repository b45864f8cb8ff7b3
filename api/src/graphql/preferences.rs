//! A user's language, and the kinds of mail that they have turned off.

use async_graphql::{Context, Enum, InputObject, MaybeUndefined, Object, SimpleObject};
use stepwell_engine::service::preferences;
use stepwell_engine::{Result, mail};

use super::caller;

/// A language that Stepwell writes.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "mail::Language")]
pub(super) enum Language {
    /// English.
    En,
    /// Simplified Chinese.
    Zh,
}

/// What a mail is about.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "mail::MailKind")]
pub(super) enum MailKind {
    /// A task has entered the recipient's inbox.
    NewTask,
    /// A task's reminder is due.
    Reminder,
    /// The requester asks for haste.
    Nudge,
    /// A task has been escalated to the recipient.
    Escalation,
    /// A request has been returned to the recipient.
    Return,
    /// The recipient has been sent a copy of a request.
    Copy,
    /// The recipient's request has ended.
    Result,
    /// For administrators: there are new incidents.
    Incident,
    /// A link for choosing a first password. It cannot be turned off.
    Invitation,
    /// A link for choosing a new password. It cannot be turned off.
    PasswordReset,
    /// From a model's mail step. It has no template, and cannot be turned off.
    Step,
    /// From `sendTestMail`. It has no template, and cannot be turned off.
    Test,
}

/// What a user has chosen for themselves.
#[derive(SimpleObject)]
struct Preferences {
    /// Null if they follow their tenant.
    language: Option<Language>,
    /// Their tenant's language.
    default_language: Language,
    /// The kinds of mail that they do not get.
    muted_mail: Vec<MailKind>,
}

impl From<(mail::Preferences, mail::Language)> for Preferences {
    fn from((own, default): (mail::Preferences, mail::Language)) -> Self {
        let muted_mail = own.muted.into_iter().map(Into::into).collect();
        Self { language: own.language.map(Into::into), default_language: default.into(), muted_mail }
    }
}

/// Changes to the caller's preferences. What is left out stays as it is.
#[derive(InputObject)]
struct UpdatePreferencesInput {
    /// Null to follow the tenant.
    language: MaybeUndefined<Language>,
    /// All the kinds of mail that the caller does not want.
    muted_mail: Option<Vec<MailKind>>,
}

#[derive(Default)]
pub(super) struct PreferenceQueries;

#[Object]
impl PreferenceQueries {
    /// The caller's own preferences.
    async fn preferences(&self, context: &Context<'_>) -> Result<Preferences> {
        Ok(preferences::get(caller(context)).await?.into())
    }
}

#[derive(Default)]
pub(super) struct PreferenceMutations;

#[Object]
impl PreferenceMutations {
    /// Changes the caller's own preferences.
    async fn update_preferences(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The changes.")] input: UpdatePreferencesInput,
    ) -> Result<Preferences> {
        let language = input.language.map_value(mail::Language::from).into();
        let muted = input.muted_mail.map(|kinds| kinds.into_iter().map(Into::into).collect());
        Ok(preferences::update(caller(context), language, muted).await?.into())
    }
}
