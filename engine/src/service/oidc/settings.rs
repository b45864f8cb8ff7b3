//! Administrators name their tenant's provider, and say what its claims mean.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::identity::provider::Provider;
use crate::service::names;
use crate::service::policy::{Action, permit};
use crate::store::{Act, Revised};
use crate::{Caller, Error, Result, Tenant};

const SEALED_SECRET: &str = "OpenID Connect client secret";
const MAX_TEXT_CHARS: usize = 1000;
const MAX_SCOPES: usize = 50;
const MAX_ROLE_MAPPINGS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub struct OidcSettings {
    /// For the sign-in button.
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    sealed_secret: Option<Vec<u8>>,
    pub scopes: Vec<String>,
    pub username_claim: String,
    pub roles_claim: Option<String>,
    /// From a value of that claim to a role.
    pub role_mappings: Vec<(String, String)>,
    /// Whether a verified address leads to the existing user who has it.
    pub link_by_email: bool,
}

pub struct SetOidcSettings {
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    /// If left out, the stored one is kept for the same issuer and client. An empty one is none.
    pub client_secret: Option<String>,
    pub scopes: Option<Vec<String>>,
    pub username_claim: Option<String>,
    pub roles_claim: Option<String>,
    pub role_mappings: Vec<(String, String)>,
    pub link_by_email: bool,
}

impl OidcSettings {
    pub fn has_client_secret(&self) -> bool {
        self.sealed_secret.is_some()
    }

    pub(super) fn client_secret(&self, tenant: &Tenant) -> Result<Option<String>> {
        let secret = self.sealed_secret.as_ref().map(|sealed| tenant.unseal(SEALED_SECRET, sealed)).transpose()?;
        Ok(secret.map(|secret| String::from_utf8_lossy(&secret).into_owned()))
    }
}

/// With the redirect URI that the provider must know.
pub async fn get(caller: &Caller) -> Result<Option<(OidcSettings, String)>> {
    let tenant = &permit(caller, Action::ManagePeople)?.tenant;
    Ok(tenant.read().await?.oidc_settings().await?.map(|settings| (settings, super::redirect_uri(tenant))))
}

/// The provider must answer, so that a wrong issuer is found out here and not at a sign-in.
pub async fn set(caller: &Caller, input: SetOidcSettings) -> Result<(OidcSettings, String)> {
    let account = permit(caller, Action::ManageSignIn)?;
    let (tenant, keeps_secret) = (&account.tenant, input.client_secret.is_none());
    let mut settings = checked(tenant, input)?;
    let provider = Provider::discover(tenant.engine().outbound(), &settings.issuer).await;
    settings.issuer = provider.map_err(|cause| Error::invalid("issuer", cause))?.issuer().into();
    let OidcSettings { issuer, client_id, role_mappings, link_by_email, .. } = &settings;
    let detail =
        json!({ "issuer": issuer, "clientId": client_id, "roleMappings": role_mappings, "linkByEmail": link_by_email });
    let (act, now) =
        (Act::new(account.person().id, "oidc.set", &tenant.row().slug).with(detail), tenant.engine().now());
    let setting = tenant.revise(Revised::People, async move |db| {
        if let Some(old) = db.oidc_settings().await?
            && keeps_secret
            && (&old.issuer, &old.client_id) == (&settings.issuer, &settings.client_id)
        {
            settings.sealed_secret = old.sealed_secret;
        }
        db.set_oidc_settings(Some(&settings)).await?;
        db.record(act, now).await.map(|()| settings)
    });
    Ok((setting.await?, super::redirect_uri(tenant)))
}

/// Users stay, and are the same users again if the same provider comes back.
pub async fn remove(caller: &Caller) -> Result<()> {
    let account = permit(caller, Action::ManageSignIn)?;
    let tenant = &account.tenant;
    let (act, now) = (Act::new(account.person().id, "oidc.removed", &tenant.row().slug), tenant.engine().now());
    let removing = tenant.revise(Revised::People, async move |db| {
        db.set_oidc_settings(None).await?;
        db.record(act, now).await
    });
    removing.await
}

fn text(path: &str, text: &str) -> Result<String> {
    names::line(path, text, MAX_TEXT_CHARS)
}

fn checked(tenant: &Tenant, input: SetOidcSettings) -> Result<OidcSettings> {
    let secret = names::optional("clientSecret", input.client_secret, text)?;
    let roles_claim = names::optional("rolesClaim", input.roles_claim, text)?;
    if roles_claim.is_none() && !input.role_mappings.is_empty() {
        return Err(Error::invalid("rolesClaim", "name the claim whose values are mapped to roles, such as `groups`"));
    }
    if input.role_mappings.len() > MAX_ROLE_MAPPINGS {
        return Err(Error::invalid("roleMappings", format!("expected at most {MAX_ROLE_MAPPINGS}")));
    }
    let mapping = |(at, (value, role)): (usize, &(String, String))| {
        Ok((text(&format!("roleMappings.{at}.value"), value)?, names::role(&format!("roleMappings.{at}.role"), role)?))
    };
    Ok(OidcSettings {
        name: names::display_name("name", &input.name)?,
        issuer: text("issuer", input.issuer.trim().trim_end_matches("/.well-known/openid-configuration"))?,
        client_id: text("clientId", &input.client_id)?,
        sealed_secret: secret.map(|secret| tenant.seal(SEALED_SECRET, secret.as_bytes())).transpose()?,
        scopes: scopes(input.scopes.unwrap_or_else(|| vec!["profile email".into()]))?,
        username_claim: names::optional("usernameClaim", input.username_claim, text)?
            .unwrap_or("preferred_username".into()),
        roles_claim,
        role_mappings: input.role_mappings.iter().enumerate().map(mapping).collect::<Result<_>>()?,
        link_by_email: input.link_by_email,
    })
}

/// `openid` comes first, whether or not it was given.
fn scopes(given: Vec<String>) -> Result<Vec<String>> {
    let others = given.iter().flat_map(|entry| entry.split_whitespace()).filter(|scope| *scope != "openid");
    let scopes: Vec<_> = ["openid"].into_iter().chain(others).take(MAX_SCOPES + 1).collect();
    if scopes.len() > MAX_SCOPES {
        return Err(Error::invalid("scopes", format!("expected at most {MAX_SCOPES}")));
    }
    scopes.into_iter().map(|scope| text("scopes", scope)).collect()
}
