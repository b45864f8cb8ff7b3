//! Sign-ins that have not ended.

use jiff::Timestamp;
use stepwell_kernel::UserId;

use super::prelude::*;
use super::schema::sessions;

/// One sign-in of one user.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Session {
    pub user: UserId,
    pub id: i64,
}

impl Session {
    /// For a caller who has not signed in, but has an API key. No session has its id.
    pub fn none(user: UserId) -> Self {
        Session { user, id: -1 }
    }
}

impl TenantDb {
    fn session_key(&self, session: Session) -> (i32, i64, i64) {
        (self.tenant, session.user.0, session.id)
    }

    /// Opens a session at generation 0, and clears away the user's expired ones.
    pub(crate) async fn insert_session(&self, session: Session, now: Timestamp, expires_at: Timestamp) -> Result<()> {
        let expired = (sessions::table.filter(sessions::tenant.eq(self.tenant)))
            .filter(sessions::user_id.eq(session.user.0))
            .filter(sessions::expires_at.lt(now.as_microsecond()));
        query!(self, |connection| delete(expired).execute(connection))?;
        let row = (
            sessions::tenant.eq(self.tenant),
            sessions::user_id.eq(session.user.0),
            sessions::id.eq(session.id),
            sessions::generation.eq(0),
            sessions::expires_at.eq(expires_at.as_microsecond()),
        );
        query!(self, |connection| insert_into(sessions::table).values(row).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn session_exists(&self, session: Session) -> Result<bool> {
        let found = sessions::table.find(self.session_key(session)).select(sessions::id);
        Ok(query!(self, |connection| found.first::<i64>(connection)).optional()?.is_some())
    }

    /// Moves a session on to its next generation, if it is at this one.
    pub(crate) async fn renew_session(&self, session: Session, generation: i64, expires_at: Timestamp) -> Result<bool> {
        let current = sessions::table.find(self.session_key(session)).filter(sessions::generation.eq(generation));
        let next = (sessions::generation.eq(generation + 1), sessions::expires_at.eq(expires_at.as_microsecond()));
        Ok(query!(self, |connection| update(current).set(next).execute(connection))? == 1)
    }

    pub(crate) async fn delete_session(&self, session: Session) -> Result<()> {
        query!(self, |connection| delete(sessions::table.find(self.session_key(session))).execute(connection))?;
        Ok(())
    }

    /// Ends all of a user's sessions but `kept`.
    pub(crate) async fn delete_sessions(&self, user: UserId, kept: Option<Session>) -> Result<()> {
        let others = (sessions::table.filter(sessions::tenant.eq(self.tenant)))
            .filter(sessions::user_id.eq(user.0))
            .filter(sessions::id.ne(kept.map_or(-1, |session| session.id)));
        query!(self, |connection| delete(others).execute(connection))?;
        Ok(())
    }
}
