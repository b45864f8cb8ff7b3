//! A tenant's secrets, which HTTP steps send and nobody reads.

use jiff::Timestamp;
use stepwell_kernel::UserId;

use super::prelude::*;
use super::schema::secrets;
use crate::clock::instant;
use crate::{Page, PageRequest};

#[derive(Clone)]
pub struct Secret {
    pub name: String,
    /// The origins to which it may be sent.
    pub hosts: Vec<String>,
    pub updated_at: Timestamp,
    pub updated_by: UserId,
    pub(crate) sealed: Vec<u8>,
}

type Row = (i32, i64, i64, String, String, Vec<u8>);

impl Secret {
    /// What its value is sealed for.
    pub(crate) fn purpose(name: &str) -> String {
        format!("secret {name}")
    }

    fn from_row((_, updated_at, updated_by, name, hosts, sealed): Row) -> Self {
        let hosts = hosts.split(' ').map(String::from).collect();
        Secret { name, hosts, updated_at: instant(updated_at), updated_by: UserId(updated_by), sealed }
    }
}

impl TenantDb {
    pub(crate) async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        let row = secrets::table.find((self.tenant, name));
        Ok(query!(self, |connection| row.get_result::<Row>(connection)).optional()?.map(Secret::from_row))
    }

    pub(crate) async fn secrets(&self, request: &PageRequest<String>) -> Result<Page<Secret>> {
        let rows = (secrets::table.filter(secrets::tenant.eq(self.tenant)))
            .filter(secrets::name.gt(request.after.as_deref().unwrap_or_default()))
            .order(secrets::name)
            .limit(request.limit());
        Ok(request.page(query!(self, |connection| rows.load::<Row>(connection))?).map(Secret::from_row))
    }

    pub(crate) async fn count_secrets(&self) -> Result<i64> {
        let rows = secrets::table.filter(secrets::tenant.eq(self.tenant)).count();
        Ok(query!(self, |connection| rows.get_result(connection))?)
    }

    pub(crate) async fn save_secret(&self, secret: &Secret) -> Result<()> {
        let hosts = secret.hosts.join(" ");
        let values = (
            secrets::updated_at.eq(secret.updated_at.as_microsecond()),
            secrets::updated_by.eq(secret.updated_by.0),
            secrets::hosts.eq(hosts.as_str()),
            secrets::sealed.eq(secret.sealed.as_slice()),
        );
        let row = (secrets::tenant.eq(self.tenant), secrets::name.eq(secret.name.as_str()), values);
        let key = (secrets::tenant, secrets::name);
        let saving = insert_into(secrets::table).values(row).on_conflict(key).do_update().set(values);
        query!(self, |connection| saving.execute(connection))?;
        Ok(())
    }

    pub(crate) async fn delete_secret(&self, name: &str) -> Result<()> {
        query!(self, |connection| delete(secrets::table.find((self.tenant, name))).execute(connection))?;
        Ok(())
    }
}
