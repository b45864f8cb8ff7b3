//! Invitations and password resets.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::password_links::{self, Link, LinkPurpose};

use super::scalars::DateTime;
use super::sessions::Credentials;
use super::users::user_id;
use super::{caller, visit};

/// Whom an invitation is for.
#[derive(SimpleObject)]
struct Invitation {
    /// Their tenant's slug.
    tenant: String,
    /// Their tenant's name.
    tenant_name: String,
    /// What they will sign in with.
    username: String,
    /// Their name.
    name: Option<String>,
}

/// A link with which a user chooses their password, once.
#[derive(SimpleObject)]
struct InvitationLink {
    /// It cannot be had again.
    url: String,
    /// Seven days from now.
    expires_at: DateTime,
    /// Whether it is on its way by mail. If not, pass it on yourself.
    mailed: bool,
}

/// Whom to invite.
#[derive(InputObject)]
struct InviteUserInput {
    /// An enabled user's id.
    id: ID,
    /// Whether to mail the link, if the user has an address.
    #[graphql(default = true)]
    send_mail: bool,
}

/// An invitation, and the password chosen with it.
#[derive(InputObject)]
struct AcceptInvitationInput {
    /// What follows the `#` in the link.
    #[graphql(secret)]
    token: String,
    /// At least 8 characters.
    #[graphql(secret)]
    password: String,
}

/// Who has forgotten their password.
#[derive(InputObject)]
struct RequestPasswordResetInput {
    /// A tenant's slug.
    tenant: String,
    /// A username or an email address, in any letter case.
    username: String,
}

/// A reset link, and the password chosen with it.
#[derive(InputObject)]
struct ResetPasswordInput {
    /// What follows the `#` in the link.
    #[graphql(secret)]
    token: String,
    /// At least 8 characters.
    #[graphql(secret)]
    password: String,
}

#[derive(Default)]
pub(super) struct PasswordLinkQueries;

#[Object]
impl PasswordLinkQueries {
    /// Null if the invitation has been used, has expired or never was. It needs no sign-in.
    async fn invitation(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "What follows the `#` in the link.", secret)] token: String,
    ) -> Result<Option<Invitation>> {
        let holder = password_links::holder(&visit(context).engine, LinkPurpose::Invitation, &token).await?;
        Ok(holder.map(|(tenant, user)| Invitation {
            tenant: tenant.row().slug.clone(),
            tenant_name: tenant.row().name.clone(),
            username: user.person.username.to_string(),
            name: user.person.name.as_deref().map(Into::into),
        }))
    }
}

#[derive(Default)]
pub(super) struct PasswordLinkMutations;

#[Object]
impl PasswordLinkMutations {
    /// Makes a link with which a user chooses a password, in place of any earlier one. Administrators only.
    async fn invite_user(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Whom to invite.")] input: InviteUserInput,
    ) -> Result<InvitationLink> {
        let Link { url, expires_at, is_mailed } =
            password_links::invite(caller(context), user_id(&input.id), input.send_mail).await?;
        Ok(InvitationLink { url, expires_at: DateTime(expires_at), mailed: is_mailed })
    }

    /// Sets an invited user's password, and signs them in.
    async fn accept_invitation(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The invitation and the password.")] input: AcceptInvitationInput,
    ) -> Result<Credentials> {
        let engine = &visit(context).engine;
        Ok(password_links::redeem(engine, LinkPurpose::Invitation, input.token, input.password).await?.into())
    }

    /// Mails a link that is good for an hour, if there is such an account. True in either case. It is rate-limited.
    async fn request_password_reset(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Who has forgotten their password.")] input: RequestPasswordResetInput,
    ) -> Result<bool> {
        let visit = visit(context);
        password_links::request_reset(&visit.engine, &input.tenant, &input.username, visit.address).await.map(|()| true)
    }

    /// Sets a new password, ends the user's sessions, and signs them in.
    async fn reset_password(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The link's token and the password.")] input: ResetPasswordInput,
    ) -> Result<Credentials> {
        let engine = &visit(context).engine;
        Ok(password_links::redeem(engine, LinkPurpose::Reset, input.token, input.password).await?.into())
    }
}
