//! A tenant's OpenID Connect provider, and the users whom it has vouched for.

use jiff::Timestamp;
use stepwell_kernel::UserId;

use super::codec::{decode, encode, indexed};
use super::prelude::*;
use super::schema::{oidc_providers, oidc_subjects, users};
use crate::service::oidc::OidcSettings;

impl TenantDb {
    pub(crate) async fn oidc_settings(&self) -> Result<Option<OidcSettings>> {
        let row = oidc_providers::table.find(self.tenant).select(oidc_providers::settings);
        query!(self, |connection| row.first::<Vec<u8>>(connection))
            .optional()?
            .map(|stored| decode(&stored))
            .transpose()
    }

    pub(crate) async fn set_oidc_settings(&self, new: Option<&OidcSettings>) -> Result<()> {
        use oidc_providers::{settings, table, tenant};
        query!(self, |connection| delete(table.find(self.tenant)).execute(connection))?;
        if let Some(new) = new {
            let row = (tenant.eq(self.tenant), settings.eq(encode(new)));
            query!(self, |connection| insert_into(table).values(row).execute(connection))?;
        }
        Ok(())
    }

    pub(crate) async fn linked_user(&self, issuer: &str, subject: &str) -> Result<Option<UserId>> {
        let key = (self.tenant, indexed(issuer).into_owned(), indexed(subject).into_owned());
        let row = oidc_subjects::table.find(key).select(oidc_subjects::user_id);
        Ok(query!(self, |connection| row.first::<i64>(connection)).optional()?.map(UserId))
    }

    pub(crate) async fn is_linked(&self, user: UserId, issuer: &str) -> Result<bool> {
        let row = (oidc_subjects::table.filter(oidc_subjects::tenant.eq(self.tenant)))
            .filter(oidc_subjects::user_id.eq(user.0))
            .filter(oidc_subjects::issuer.eq(indexed(issuer).into_owned()))
            .select(oidc_subjects::user_id);
        Ok(query!(self, |connection| row.first::<i64>(connection)).optional()?.is_some())
    }

    pub(crate) async fn link_user(&self, user: UserId, issuer: &str, subject: &str) -> Result<()> {
        let row = (
            oidc_subjects::tenant.eq(self.tenant),
            oidc_subjects::issuer.eq(indexed(issuer).into_owned()),
            oidc_subjects::subject.eq(indexed(subject).into_owned()),
            oidc_subjects::user_id.eq(user.0),
        );
        query!(self, |connection| insert_into(oidc_subjects::table).values(row).execute(connection))?;
        Ok(())
    }

    /// Notes a sign-in for which no password was checked, unless the user is disabled.
    pub(crate) async fn note_vouched_sign_in(&self, id: UserId, now: Timestamp) -> Result<bool> {
        let user = users::table.find((self.tenant, id.0)).filter(users::enabled);
        let signed_in = users::signed_in_at.eq(now.as_microsecond());
        Ok(query!(self, |connection| update(user).set(signed_in).execute(connection))? == 1)
    }
}
