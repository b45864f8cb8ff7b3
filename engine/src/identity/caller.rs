//! From a bearer token to the caller, with their roles as they are now.

use std::sync::Arc;

use quick_cache::sync::Cache;
use stepwell_kernel::Person;

use super::{ApiKey, Claims, TokenKind, key_secrets};
use crate::store::{Revised, Session};
use crate::{Engine, Grants, Result, Tenant, User};

const MAX_CACHED_TOKENS: usize = 10_000;

/// Who is making a request. [`crate::service::policy`] says what they may do.
#[derive(Clone)]
pub enum Caller {
    /// Nobody known, for this reason.
    Anonymous(&'static str),
    /// The platform's operator.
    Operator(Account),
    /// One of a tenant's users or API keys.
    Member(Account),
}

/// A signed-in user, and their tenant.
#[derive(Clone)]
pub struct Account {
    pub tenant: Tenant,
    pub user: User,
    pub(crate) session: Session,
    /// Those of the whole tenant.
    pub(crate) grants: Arc<Grants>,
    /// The key that the request came with. `user` is that key itself, or the user for whom it acts.
    pub(crate) key: Option<Arc<ApiKey>>,
}

impl Account {
    pub fn person(&self) -> &Arc<Person> {
        &self.user.person
    }
}

/// Tokens whose signature has been checked.
pub(super) struct KnownTokens(Cache<Box<str>, KnownToken>);

#[derive(Clone)]
struct KnownToken {
    claims: Claims,
    /// The revision of the tenant's people at which the session and the user were looked up.
    revision: i64,
    /// Nobody, if the session has ended or the user is disabled.
    user: Option<User>,
    grants: Arc<Grants>,
}

impl KnownTokens {
    pub(super) fn new() -> Self {
        Self(Cache::new(MAX_CACHED_TOKENS))
    }

    pub(super) fn forget(&self, tenant: crate::TenantId) {
        self.0.retain(|_, known| known.claims.tenant() != tenant);
    }
}

impl Engine {
    /// A bad token makes an anonymous caller, who can still sign in. Only a failing database, or a tenant that is
    /// not active, is an error.
    pub async fn authenticate(&self, token: Option<&str>) -> Result<Caller> {
        let Some(token) = token else {
            return Ok(Caller::Anonymous("Sign in, and send the access token as `Authorization: Bearer TOKEN`."));
        };
        if token.starts_with(key_secrets::PREFIX) {
            return Box::pin(self.authenticate_key(token)).await;
        }
        let identity = &self.0.identity;
        let known = identity.known_tokens.0.get(token);
        let claims = known.as_ref().map(|known| known.claims);
        let Some(claims) = claims.or_else(|| identity.tokens.verify(token, TokenKind::Access)) else {
            return Ok(Caller::Anonymous("This is not an access token of this server. Sign in again."));
        };
        if claims.has_expired(self.now()) {
            return Ok(Caller::Anonymous("The access token has expired. Refresh the session, or sign in again."));
        }
        let tenant = self.tenant(claims.tenant()).await?;
        tenant.require_active()?;
        let (session, revision) = (claims.session(), tenant.revision(Revised::People));
        let (user, grants) = match known {
            Some(known) if known.revision == revision => (known.user, known.grants),
            _ => {
                let (user, grants) =
                    (Box::pin(signed_in_user(&tenant, session)).await?, Box::pin(tenant.grants()).await?);
                let known = KnownToken { claims, revision, user: user.clone(), grants: grants.clone() };
                identity.known_tokens.0.insert(token.into(), known);
                (user, grants)
            }
        };
        Ok(match user {
            None => Caller::Anonymous("This session has ended. Sign in again."),
            Some(user) if tenant.id() == crate::TenantId::PLATFORM => {
                Caller::Operator(Account { tenant, user, session, grants, key: None })
            }
            Some(user) => Caller::Member(Account { tenant, user, session, grants, key: None }),
        })
    }
}

/// Not from the directory: the session may be newer than this node's revision, and so may its user.
async fn signed_in_user(tenant: &Tenant, session: Session) -> Result<Option<User>> {
    let db = tenant.read().await?;
    let (is_open, user) = futures_util::try_join!(db.session_exists(session), db.user(session.user))?;
    Ok(user.filter(|user| is_open && user.enabled))
}
