//! Signing in and out, refreshing a session, and changing one's own password.

use std::net::IpAddr;

use jiff::Timestamp;
use stepwell_kernel::UserId;

use super::names;
use super::policy::{Action, permit};
use crate::directory::could_be_username;
use crate::identity::{Attempt, Claims, TokenKind, random_bytes};
use crate::store::{Act, Revised, Session, TenantDb};
use crate::{Caller, Engine, Error, Result, TenantId};

/// What someone types to sign in.
pub struct SignIn {
    /// A tenant's slug. The operator gives none.
    pub tenant: Option<String>,
    pub username: String,
    pub password: String,
}

/// The tokens of a session.
pub struct Credentials {
    pub access_token: String,
    pub expires_at: Timestamp,
    /// Good for one use.
    pub refresh_token: String,
}

/// Opens a session. A wrong tenant, username or password, and a disabled user, all look the same.
pub async fn sign_in(engine: &Engine, input: SignIn, address: Option<IpAddr>) -> Result<Credentials> {
    let wrong = || Error::Unauthenticated("The tenant, username or password is wrong.".into());
    let slug = names::optional("tenant", input.tenant, names::slug).map_err(|_| wrong())?;
    if !could_be_username(&input.username) {
        return Err(wrong());
    }
    let attempt = Attempt::new(slug.as_deref().unwrap_or_default(), &input.username, address, engine.now());
    let found = find_password(engine, slug.as_deref(), &input.username).await?;
    let stored = found.as_ref().map(|(_, _, hash)| hash.clone());
    let is_right = engine.0.identity.passwords.verify(attempt, input.password, stored).await?;
    let (tenant, user, hash) = found.filter(|_| is_right).ok_or_else(wrong)?;

    let now = engine.now();
    let tenant = engine.tenant(tenant).await?;
    tenant.require_active()?;
    let opening = tenant.write(async move |db| {
        if !db.note_sign_in(user, &hash, now).await? {
            return Err(wrong());
        }
        open(&db, user, now).await
    });
    issue(engine, tenant.id(), opening.await?, 0, now)
}

async fn open(db: &TenantDb, user: UserId, now: Timestamp) -> Result<Session> {
    let session = Session { user, id: i64::from_le_bytes(random_bytes()?) & i64::MAX };
    db.insert_session(session, now, TokenKind::Refresh.expiry(now)).await.map(|()| session)
}

/// Opens a session for someone whom a link or a provider has vouched for.
pub(super) async fn open_vouched(db: &TenantDb, user: UserId, now: Timestamp) -> Result<Session> {
    if !db.note_vouched_sign_in(user, now).await? {
        return Err(Error::Unauthenticated("Your account is disabled. Ask an administrator to enable it.".into()));
    }
    open(db, user, now).await
}

async fn find_password(
    engine: &Engine,
    slug: Option<&str>,
    username: &str,
) -> Result<Option<(TenantId, UserId, String)>> {
    let db = engine.store().read().await?;
    let tenant = match slug {
        Some(slug) => db.tenant_by_slug(slug).await?,
        None => Some(TenantId::PLATFORM),
    };
    let Some(tenant) = tenant else { return Ok(None) };
    let db = db.tenant(tenant);
    let Some(user) = db.user_id(username).await? else { return Ok(None) };
    Ok(db.password_hash(user).await?.map(|hash| (tenant, user, hash)))
}

/// Trades a refresh token for new tokens. One that comes a second time has been copied, so its session is ended.
pub async fn refresh(engine: &Engine, refresh_token: &str) -> Result<Credentials> {
    let now = engine.now();
    let ended = || Error::Unauthenticated("This refresh token is no longer good. Sign in again.".into());
    let claims = engine.0.identity.tokens.verify(refresh_token.trim(), TokenKind::Refresh);
    let claims = claims.filter(|claims| !claims.has_expired(now)).ok_or_else(ended)?;
    let (tenant, session) = (engine.tenant(claims.tenant()).await?, claims.session());
    tenant.require_active()?;
    let expires_at = TokenKind::Refresh.expiry(now);
    if tenant.write(async move |db| db.renew_session(session, claims.generation, expires_at).await).await? {
        return issue(engine, tenant.id(), session, claims.generation + 1, now);
    }
    if tenant.read().await?.session_exists(session).await? {
        let ending = tenant.revise(Revised::People, async move |db| {
            db.delete_session(session).await?;
            db.record(Act::new(None, "user.refresh_token_reused", session.user.0), now).await
        });
        ending.await?;
    }
    Err(ended())
}

/// Ends the caller's session, or all of their sessions.
pub async fn sign_out(caller: &Caller, everywhere: bool) -> Result<()> {
    let account = permit(caller, Action::UseOwnSession)?;
    let session = account.session;
    let ending = account.tenant.revise(Revised::People, async move |db| {
        if everywhere { db.delete_sessions(session.user, None).await } else { db.delete_session(session).await }
    });
    ending.await
}

/// Changes the caller's password, and ends their other sessions. A wrong `current` counts as a failed sign-in.
pub async fn change_password(caller: &Caller, current: String, new: String, address: Option<IpAddr>) -> Result<()> {
    let account = permit(caller, Action::UseOwnSession)?;
    let (tenant, session) = (&account.tenant, account.session);
    let (passwords, now) = (&tenant.engine().0.identity.passwords, tenant.engine().now());
    let attempt = Attempt::new(&tenant.row().slug, &account.person().username, address, now);
    let stored = tenant.read().await?.password_hash(session.user).await?;
    if !passwords.verify(attempt, current, stored).await? {
        return Err(Error::invalid("currentPassword", "this is not your password"));
    }
    let hash = passwords.hash("newPassword", new).await?;
    let changing = tenant.revise(Revised::People, async move |db| {
        // An administrator who reset the password meanwhile must not be undone.
        if !db.session_exists(session).await? {
            return Err(Error::Unauthenticated("This session has ended. Sign in again.".into()));
        }
        db.set_password_hash(session.user, &hash).await?;
        db.delete_sessions(session.user, Some(session)).await?;
        db.record(Act::new(session.user, "user.password_changed", session.user.0), now).await
    });
    changing.await
}

pub(super) fn issue(
    engine: &Engine,
    tenant: TenantId,
    session: Session,
    generation: i64,
    now: Timestamp,
) -> Result<Credentials> {
    let sign = |kind| engine.0.identity.tokens.sign(&Claims::new(kind, tenant, session, generation, now));
    Ok(Credentials {
        access_token: sign(TokenKind::Access)?,
        expires_at: TokenKind::Access.expiry(now),
        refresh_token: sign(TokenKind::Refresh)?,
    })
}
