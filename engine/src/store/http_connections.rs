//! A tenant's named connections: where HTTP steps call, and with which credentials.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_kernel::UserId;

use super::codec::{decode, encode};
use super::prelude::*;
use super::schema::http_connections as connections;
use crate::clock::instant;
use crate::{Page, PageRequest};

#[derive(Clone)]
pub struct HttpConnection {
    pub name: String,
    pub settings: ConnectionSettings,
    pub updated_at: Timestamp,
    pub updated_by: UserId,
    /// The password, token or client secret.
    pub(crate) sealed: Option<Vec<u8>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ConnectionSettings {
    pub base_url: String,
    pub authentication: Authentication,
    /// Or the client's id.
    pub username: Option<String>,
    pub token_url: Option<String>,
    pub scope: Option<String>,
    pub audience: Option<String>,
    /// For a token endpoint that does not take basic authentication.
    pub credentials_in_body: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Authentication {
    None,
    Basic,
    Bearer,
    /// The client credentials grant.
    Oauth2,
}

type Row = (i32, i64, i64, String, Vec<u8>, Option<Vec<u8>>);

impl HttpConnection {
    /// What its secret is sealed for.
    pub(crate) fn purpose(name: &str) -> String {
        format!("secret of the connection {name}")
    }

    fn from_row((_, updated_at, updated_by, name, settings, sealed): Row) -> Result<Self> {
        let (updated_at, updated_by) = (instant(updated_at), UserId(updated_by));
        Ok(HttpConnection { name, settings: decode(&settings)?, updated_at, updated_by, sealed })
    }
}

impl TenantDb {
    pub(crate) async fn http_connection(&self, name: &str) -> Result<Option<HttpConnection>> {
        let row = connections::table.find((self.tenant, name));
        query!(self, |connection| row.get_result::<Row>(connection))
            .optional()?
            .map(HttpConnection::from_row)
            .transpose()
    }

    pub(crate) async fn http_connections(&self, request: &PageRequest<String>) -> Result<Page<HttpConnection>> {
        let rows = (connections::table.filter(connections::tenant.eq(self.tenant)))
            .filter(connections::name.gt(request.after.as_deref().unwrap_or_default()))
            .order(connections::name)
            .limit(request.limit());
        let rows = query!(self, |connection| rows.load::<Row>(connection))?;
        Ok(request.page(rows.into_iter().map(HttpConnection::from_row).collect::<Result<_>>()?))
    }

    pub(crate) async fn count_http_connections(&self) -> Result<i64> {
        let rows = connections::table.filter(connections::tenant.eq(self.tenant)).count();
        Ok(query!(self, |connection| rows.get_result(connection))?)
    }

    pub(crate) async fn save_http_connection(&self, saved: &HttpConnection) -> Result<()> {
        let settings = encode(&saved.settings);
        let values = (
            connections::updated_at.eq(saved.updated_at.as_microsecond()),
            connections::updated_by.eq(saved.updated_by.0),
            connections::settings.eq(settings.as_slice()),
            connections::sealed.eq(saved.sealed.as_deref()),
        );
        let row = (connections::tenant.eq(self.tenant), connections::name.eq(saved.name.as_str()), values);
        let key = (connections::tenant, connections::name);
        let saving = insert_into(connections::table).values(row).on_conflict(key).do_update().set(values);
        query!(self, |connection| saving.execute(connection))?;
        Ok(())
    }

    pub(crate) async fn delete_http_connection(&self, name: &str) -> Result<()> {
        query!(self, |connection| delete(connections::table.find((self.tenant, name))).execute(connection))?;
        Ok(())
    }
}
