//! A tenant's language and SMTP server.

use serde_json::json;

use crate::mail::{Language, MailSettings, Security, SmtpServer, check_certificate, mailbox};
use crate::service::names;
use crate::service::policy::{Action, permit};
use crate::store::{Act, Revised};
use crate::{Account, Caller, Error, Result};

const MAX_HOST_CHARS: usize = 253;
const MAX_PASSWORD_BYTES: usize = 4000;
const MAX_CERTIFICATE_BYTES: usize = 20_000;

pub struct SetSmtpServer {
    pub host: String,
    pub port: Option<i32>,
    pub security: Security,
    pub username: Option<String>,
    /// If left out, the stored one is kept.
    pub password: Option<String>,
    pub from: String,
    pub certificate: Option<String>,
}

pub async fn get(caller: &Caller) -> Result<MailSettings> {
    permit(caller, Action::ConfigureTenant)?.tenant.read().await?.mail_settings().await
}

pub async fn set_language(caller: &Caller, language: Language) -> Result<MailSettings> {
    let (account, detail) = (permit(caller, Action::ConfigureTenant)?, json!({ "language": language }));
    change(account, "mail.language_set", detail, move |old| Ok(MailSettings { language, ..old })).await
}

pub async fn set_server(caller: &Caller, input: SetSmtpServer) -> Result<MailSettings> {
    let account = permit(caller, Action::ManageSignIn)?;
    let mut server = checked(account, input)?;
    let vetting = account.tenant.engine().outbound().vet_host(&server.host);
    vetting.await.map_err(|refusal| Error::invalid("host", refusal.to_string()))?;
    let detail = json!({ "host": server.host, "port": server.port, "security": server.security });
    change(account, "mail.server_set", detail, move |old| {
        if server.username.is_some() && server.password.is_none() {
            // Otherwise it could be read by naming a server of one's own.
            let same = old
                .server
                .filter(|old| (&old.host, old.port, &old.username) == (&server.host, server.port, &server.username));
            let missing = || {
                Error::invalid(
                    "password",
                    "give the password: a stored one is kept only for the same host, port and username",
                )
            };
            server.password = Some(same.and_then(|old| old.password).ok_or_else(missing)?);
        }
        Ok(MailSettings { language: old.language, server: Some(server) })
    })
    .await
}

pub async fn remove_server(caller: &Caller) -> Result<MailSettings> {
    let account = permit(caller, Action::ManageSignIn)?;
    change(account, "mail.server_removed", json!({}), |old| Ok(MailSettings { server: None, ..old })).await
}

fn checked(account: &Account, input: SetSmtpServer) -> Result<SmtpServer> {
    let SetSmtpServer { host, port, security, username, password, from, certificate } = input;
    let port = port.map_or(Some(security.usual_port()), |port| u16::try_from(port).ok().filter(|port| *port > 0));
    let username = names::optional("username", username, names::display_name)?;
    let password = password.filter(|password| !password.is_empty());
    match (&username, &password) {
        (Some(_), _) if security == Security::None => {
            return Err(Error::invalid("security", "a password is never sent in plain text; choose STARTTLS or TLS"));
        }
        (None, Some(_)) => return Err(Error::invalid("username", "give the username that goes with the password")),
        (_, Some(password)) if password.len() > MAX_PASSWORD_BYTES => {
            return Err(Error::invalid("password", format!("expected at most {MAX_PASSWORD_BYTES} bytes")));
        }
        _ => {}
    }
    mailbox(from.trim()).map_err(|fault| Error::invalid("from", fault))?;
    let certificate = certificate.filter(|pem| !pem.trim().is_empty());
    if certificate.as_ref().is_some_and(|pem| pem.len() > MAX_CERTIFICATE_BYTES || !check_certificate(pem)) {
        let expected =
            format!("expected -----BEGIN CERTIFICATE----- and what follows, in at most {MAX_CERTIFICATE_BYTES} bytes");
        return Err(Error::invalid("certificate", expected));
    }
    Ok(SmtpServer {
        host: host_name(&host)?,
        port: port.ok_or_else(|| Error::invalid("port", "expected a port from 1 to 65535"))?,
        security,
        username,
        password: password.map(|password| SmtpServer::seal_password(&account.tenant, &password)).transpose()?,
        from: from.trim().into(),
        certificate,
    })
}

fn host_name(text: &str) -> Result<String> {
    let text = names::line("host", text, MAX_HOST_CHARS)?;
    let host = url::Host::parse(&text).or_else(|_| url::Host::parse(&format!("[{text}]"))).map_err(|_| {
        Error::invalid(
            "host",
            format!("expected a name such as smtp.example.com, with no scheme or port; found `{text}`"),
        )
    })?;
    Ok(host.to_string().trim_matches(['[', ']']).into())
}

async fn change(
    account: &Account,
    action: &str,
    detail: serde_json::Value,
    edit: impl FnOnce(MailSettings) -> Result<MailSettings> + Send + 'static,
) -> Result<MailSettings> {
    let tenant = &account.tenant;
    let (act, now) = (Act::new(account.person().id, action, &tenant.row().slug).with(detail), tenant.engine().now());
    let changing = tenant.revise(Revised::People, async move |db| {
        let settings = edit(db.mail_settings().await?)?;
        db.set_mail_settings(&settings).await?;
        db.record(act, now).await?;
        Ok(settings)
    });
    changing.await
}
