//! Single sign-on through OpenID Connect.

use async_graphql::{Context, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::oidc::{self, Departure, SetOidcSettings};

use super::sessions::Credentials;
use super::{caller, visit};

/// The ways of signing in that a tenant offers beside passwords.
#[derive(SimpleObject)]
struct SignInOptions {
    /// Whether it has an OpenID Connect provider.
    oidc: bool,
    /// That provider's name, for a button.
    oidc_name: Option<String>,
}

/// A sign-in that has begun.
#[derive(SimpleObject)]
struct OidcSignIn {
    /// Send the browser here. It comes back to `/sign-in/callback#code=…`, or `#error=…`.
    url: String,
    /// Keep this secret in the browser's session storage, for `finishOidcSignIn`.
    binding: String,
}

/// Gives a role to those whose roles claim has a value.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "RoleMappingInput")]
struct RoleMapping {
    /// As the provider spells it.
    value: String,
    /// It is given and taken away at each sign-in.
    role: String,
}

/// A tenant's OpenID Connect provider.
#[derive(SimpleObject)]
struct OidcSettings {
    /// For the sign-in button.
    name: String,
    /// The provider's issuer URL.
    issuer: String,
    /// What the provider calls Stepwell.
    client_id: String,
    /// The secret itself cannot be read.
    has_client_secret: bool,
    /// The scopes that are asked for.
    scopes: Vec<String>,
    /// The claim that names a new user.
    username_claim: String,
    /// The claim whose values are mapped to roles.
    roles_claim: Option<String>,
    /// Which value gives which role.
    role_mappings: Vec<RoleMapping>,
    /// Whether a verified address leads to the existing user who has it.
    link_by_email: bool,
    /// Register this with the provider.
    redirect_uri: String,
}

impl From<(oidc::OidcSettings, String)> for OidcSettings {
    fn from((settings, redirect_uri): (oidc::OidcSettings, String)) -> Self {
        Self {
            has_client_secret: settings.has_client_secret(),
            name: settings.name,
            issuer: settings.issuer,
            client_id: settings.client_id,
            scopes: settings.scopes,
            username_claim: settings.username_claim,
            roles_claim: settings.roles_claim,
            role_mappings: settings
                .role_mappings
                .into_iter()
                .map(|(value, role)| RoleMapping { value, role })
                .collect(),
            link_by_email: settings.link_by_email,
            redirect_uri,
        }
    }
}

/// A tenant's OpenID Connect provider.
#[derive(InputObject)]
struct SetOidcSettingsInput {
    /// For the sign-in button.
    name: String,
    /// The provider's issuer URL, under which it publishes `/.well-known/openid-configuration`.
    issuer: String,
    /// What the provider calls Stepwell.
    client_id: String,
    /// If left out, the stored one is kept for the same issuer and client. Empty, for a public client.
    #[graphql(secret)]
    client_secret: Option<String>,
    /// `profile` and `email`, if left out. `openid` is always asked for.
    scopes: Option<Vec<String>>,
    /// The claim that names a new user: `preferred_username`, if left out.
    username_claim: Option<String>,
    /// The claim whose values are mapped to roles, such as `groups` or `realm_access.roles`.
    roles_claim: Option<String>,
    /// Which value gives which role.
    #[graphql(default)]
    role_mappings: Vec<RoleMapping>,
    /// Let an address that the provider has verified lead to the existing user who has it.
    #[graphql(default)]
    link_by_email: bool,
}

/// Where to sign in.
#[derive(InputObject)]
struct BeginOidcSignInInput {
    /// A tenant's slug.
    tenant: String,
}

/// What the browser has when it is back from the provider.
#[derive(InputObject)]
struct FinishOidcSignInInput {
    /// From the fragment of `/sign-in/callback`. It works once.
    #[graphql(secret)]
    code: String,
    /// From `beginOidcSignIn`.
    #[graphql(secret)]
    binding: String,
}

#[derive(Default)]
pub(super) struct OidcQueries;

#[Object]
impl OidcQueries {
    /// What a tenant's sign-in page offers. It needs no sign-in, and does not tell whether the tenant exists.
    async fn sign_in_options(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "A tenant's slug.")] tenant: String,
    ) -> Result<SignInOptions> {
        let oidc_name = oidc::provider_name(&visit(context).engine, &tenant).await?;
        Ok(SignInOptions { oidc: oidc_name.is_some(), oidc_name })
    }

    /// The tenant's provider, if it has one. Administrators only.
    async fn oidc_settings(&self, context: &Context<'_>) -> Result<Option<OidcSettings>> {
        Ok(oidc::get(caller(context)).await?.map(Into::into))
    }
}

#[derive(Default)]
pub(super) struct OidcMutations;

#[Object]
impl OidcMutations {
    /// Begins a sign-in at a tenant's provider.
    async fn begin_oidc_sign_in(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Where to sign in.")] input: BeginOidcSignInInput,
    ) -> Result<OidcSignIn> {
        let visit = visit(context);
        let Departure { url, binding } = oidc::begin(&visit.engine, &input.tenant, visit.address).await?;
        Ok(OidcSignIn { url, binding })
    }

    /// Opens a session for whomever the provider has vouched for, and creates their user if need be.
    async fn finish_oidc_sign_in(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "What the browser has.")] input: FinishOidcSignInInput,
    ) -> Result<Credentials> {
        let visit = visit(context);
        Ok(oidc::finish(&visit.engine, &input.code, &input.binding, visit.address).await?.into())
    }

    /// Sets the tenant's provider, which must answer. Administrators only.
    async fn set_oidc_settings(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The provider.")] input: SetOidcSettingsInput,
    ) -> Result<OidcSettings> {
        let settings = SetOidcSettings {
            name: input.name,
            issuer: input.issuer,
            client_id: input.client_id,
            client_secret: input.client_secret,
            scopes: input.scopes,
            username_claim: input.username_claim,
            roles_claim: input.roles_claim,
            role_mappings: input.role_mappings.into_iter().map(|RoleMapping { value, role }| (value, role)).collect(),
            link_by_email: input.link_by_email,
        };
        Ok(oidc::set(caller(context), settings).await?.into())
    }

    /// Turns single sign-on off. Its users and their sessions stay. Always true. Administrators only.
    async fn remove_oidc_settings(&self, context: &Context<'_>) -> Result<bool> {
        oidc::remove(caller(context)).await.map(|()| true)
    }
}
