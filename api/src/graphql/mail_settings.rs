//! A tenant's language and SMTP server.

use async_graphql::{Context, Enum, InputObject, Object, SimpleObject};
use stepwell_engine::service::mail::settings::{self, SetSmtpServer};
use stepwell_engine::{Result, mail};

use super::preferences::Language;
use super::{caller, visit};

/// How the connection to an SMTP server is encrypted.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "mail::Security")]
enum SmtpSecurity {
    /// After the greeting, usually on port 587. Nothing is sent to a server that does not offer it.
    Starttls,
    /// From the first byte, usually on port 465.
    Tls,
    /// Not at all, usually on port 25. No password can be used.
    None,
}

/// A tenant's own SMTP server.
#[derive(SimpleObject)]
struct SmtpServer {
    /// Its name or address.
    host: String,
    /// Its port.
    port: i32,
    /// How the connection is encrypted.
    security: SmtpSecurity,
    /// Null if it needs no sign-in.
    username: Option<String>,
    /// The password itself cannot be read.
    has_password: bool,
    /// The sender of all mail.
    from: String,
    /// An authority that is trusted beside the system's, in PEM.
    certificate: Option<String>,
}

impl From<mail::SmtpServer> for SmtpServer {
    fn from(server: mail::SmtpServer) -> Self {
        let has_password = server.has_password();
        let mail::SmtpServer { host, port, security, username, from, certificate, .. } = server;
        Self { host, port: port.into(), security: security.into(), username, has_password, from, certificate }
    }
}

/// How a tenant's mail is written and sent.
#[derive(SimpleObject)]
struct MailSettings {
    /// For users who have chosen none.
    language: Language,
    /// Null if the tenant has none of its own.
    smtp_server: Option<SmtpServer>,
    /// Whether the operator's server takes the mail of tenants that have none. With neither, mail is only logged.
    has_platform_server: bool,
}

impl MailSettings {
    fn new(context: &Context<'_>, mail::MailSettings { language, server }: mail::MailSettings) -> Self {
        let has_platform_server = visit(context).engine.has_platform_mail();
        Self { language: language.into(), smtp_server: server.map(Into::into), has_platform_server }
    }
}

/// A tenant's language.
#[derive(InputObject)]
struct SetMailLanguageInput {
    /// For users who have chosen none.
    language: Language,
}

/// A tenant's own SMTP server.
#[derive(InputObject)]
struct SetSmtpServerInput {
    /// A public name or address, unless the operator allows its range.
    host: String,
    /// The usual one for `security`, if left out.
    port: Option<i32>,
    /// How the connection is encrypted.
    #[graphql(default_with = "SmtpSecurity::Starttls")]
    security: SmtpSecurity,
    /// Leave it out if the server needs no sign-in.
    username: Option<String>,
    /// If left out, the stored one is kept, provided that host, port and username stay the same.
    #[graphql(secret)]
    password: Option<String>,
    /// The sender, such as `Approvals <flows@example.com>`.
    from: String,
    /// A private authority to trust beside the system's, in PEM.
    certificate: Option<String>,
}

#[derive(Default)]
pub(super) struct MailSettingQueries;

#[Object]
impl MailSettingQueries {
    /// How the tenant's mail is written and sent. Administrators only.
    async fn mail_settings(&self, context: &Context<'_>) -> Result<MailSettings> {
        Ok(MailSettings::new(context, settings::get(caller(context)).await?))
    }
}

#[derive(Default)]
pub(super) struct MailSettingMutations;

#[Object]
impl MailSettingMutations {
    /// Sets the tenant's language. Administrators only.
    async fn set_mail_language(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The language.")] input: SetMailLanguageInput,
    ) -> Result<MailSettings> {
        Ok(MailSettings::new(context, settings::set_language(caller(context), input.language.into()).await?))
    }

    /// Sends the tenant's mail through its own server, queued mail too. Administrators only.
    async fn set_smtp_server(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The server.")] input: SetSmtpServerInput,
    ) -> Result<MailSettings> {
        let SetSmtpServerInput { host, port, security, username, password, from, certificate } = input;
        let server = SetSmtpServer { host, port, security: security.into(), username, password, from, certificate };
        Ok(MailSettings::new(context, settings::set_server(caller(context), server).await?))
    }

    /// Forgets the tenant's own server and its password. Administrators only.
    async fn remove_smtp_server(&self, context: &Context<'_>) -> Result<MailSettings> {
        Ok(MailSettings::new(context, settings::remove_server(caller(context)).await?))
    }
}
