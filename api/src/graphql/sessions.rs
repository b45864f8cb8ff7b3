//! Signing in and out.

use async_graphql::{Context, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::sessions;

use super::scalars::DateTime;
use super::{caller, visit};

/// The tokens of a session.
#[derive(SimpleObject)]
pub(super) struct Credentials {
    /// Send this as `Authorization: Bearer TOKEN`. It lasts an hour.
    access_token: String,
    /// When the access token expires.
    expires_at: DateTime,
    /// Gives new tokens through `refreshSession`, once, within 30 days.
    refresh_token: String,
}

impl From<sessions::Credentials> for Credentials {
    fn from(sessions::Credentials { access_token, expires_at, refresh_token }: sessions::Credentials) -> Self {
        Self { access_token, expires_at: DateTime(expires_at), refresh_token }
    }
}

/// Who is signing in.
#[derive(InputObject)]
struct SignInInput {
    /// A tenant's slug. The platform operator, whose username is `operator`, gives none.
    tenant: Option<String>,
    /// In any letter case.
    username: String,
    /// The user's password.
    #[graphql(secret)]
    password: String,
}

/// The session to refresh.
#[derive(InputObject)]
struct RefreshSessionInput {
    /// The session's latest refresh token.
    #[graphql(secret)]
    refresh_token: String,
}

/// The caller's old and new passwords.
#[derive(InputObject)]
struct ChangePasswordInput {
    /// A wrong one counts as a failed sign-in.
    #[graphql(secret)]
    current_password: String,
    /// At least 8 characters.
    #[graphql(secret)]
    new_password: String,
}

#[derive(Default)]
pub(super) struct SessionMutations;

#[Object]
impl SessionMutations {
    /// Opens a session. Failed attempts are rate-limited.
    async fn sign_in(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Who is signing in.")] input: SignInInput,
    ) -> Result<Credentials> {
        let (SignInInput { tenant, username, password }, visit) = (input, visit(context));
        Ok(sessions::sign_in(&visit.engine, sessions::SignIn { tenant, username, password }, visit.address)
            .await?
            .into())
    }

    /// Trades a refresh token for new tokens. Using one a second time ends its session.
    async fn refresh_session(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The session to refresh.")] input: RefreshSessionInput,
    ) -> Result<Credentials> {
        Ok(sessions::refresh(&visit(context).engine, &input.refresh_token).await?.into())
    }

    /// Ends the caller's session, so that none of its tokens works any more. Always true.
    async fn sign_out(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "End the caller's other sessions too.")] everywhere: Option<bool>,
    ) -> Result<bool> {
        sessions::sign_out(caller(context), everywhere.unwrap_or_default()).await.map(|()| true)
    }

    /// Changes the caller's password, and ends their other sessions. Always true.
    async fn change_password(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The old and new passwords.")] input: ChangePasswordInput,
    ) -> Result<bool> {
        let visit = visit(context);
        sessions::change_password(&visit.caller, input.current_password, input.new_password, visit.address).await?;
        Ok(true)
    }
}
