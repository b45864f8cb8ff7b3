//! The links by which users choose a password: invitations and resets.

use jiff::Timestamp;
use stepwell_kernel::UserId;

use super::prelude::*;
use super::schema::password_links::{created_at, digest, purpose, table, tenant, user_id};
use crate::clock::instant;
use crate::service::password_links::LinkPurpose;

impl TenantDb {
    /// The digest of the user's latest link for this purpose, and when that was made.
    pub(crate) async fn password_link(&self, user: UserId, of: LinkPurpose) -> Result<Option<(Vec<u8>, Timestamp)>> {
        let row = table.find((self.tenant, user.0, of as i16)).select((digest, created_at));
        let found = query!(self, |connection| row.first::<(Vec<u8>, i64)>(connection)).optional()?;
        Ok(found.map(|(stored, at)| (stored, instant(at))))
    }

    pub(crate) async fn set_password_link(
        &self,
        user: UserId,
        of: LinkPurpose,
        new: &[u8],
        now: Timestamp,
    ) -> Result<()> {
        let link = (digest.eq(new), created_at.eq(now.as_microsecond()));
        let row = (tenant.eq(self.tenant), user_id.eq(user.0), purpose.eq(of as i16), link);
        let upsert = insert_into(table).values(row).on_conflict((tenant, user_id, purpose)).do_update().set(link);
        query!(self, |connection| upsert.execute(connection))?;
        Ok(())
    }

    pub(crate) async fn delete_password_links(&self, user: UserId) -> Result<()> {
        let rows = table.filter(tenant.eq(self.tenant)).filter(user_id.eq(user.0));
        query!(self, |connection| delete(rows).execute(connection))?;
        Ok(())
    }
}
