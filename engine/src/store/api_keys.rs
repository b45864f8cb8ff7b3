//! API keys, by the digests of their secrets.

use diesel::dsl::max;
use jiff::Timestamp;
use stepwell_kernel::UserId;

use super::TenantStatus;
use super::lookup::{columns_of, look_up, parts};
use super::prelude::*;
use super::schema::api_keys;
use crate::clock::instant;
use crate::{ApiKey, ApiKeyId, Error, Page, PageRequest, TenantId};

#[derive(Clone, Queryable, Selectable)]
#[diesel(table_name = api_keys)]
struct KeyRow {
    id: i64,
    name: String,
    powers: String,
    created_by: i64,
    created_at: i64,
    expires_at: Option<i64>,
    revoked_at: Option<i64>,
    last_used_at: Option<i64>,
}

impl KeyRow {
    fn decode(self) -> Result<ApiKey> {
        Ok(ApiKey {
            id: ApiKeyId(self.id),
            name: self.name,
            powers: serde_json::from_str(&self.powers).map_err(Error::internal)?,
            created_by: UserId(self.created_by),
            created_at: instant(self.created_at),
            expires_at: self.expires_at.map(instant),
            revoked_at: self.revoked_at.map(instant),
            last_used_at: self.last_used_at.map(instant),
        })
    }
}

impl Db {
    /// A key names its tenant's number. That of an imported tenant has changed, and then every tenant is searched.
    pub(crate) async fn tenant_of_key(&self, named: TenantId, id: ApiKeyId, digest: &[u8]) -> Result<Option<TenantId>> {
        let key = api_keys::table.filter(api_keys::id.eq(id.0)).filter(api_keys::digest.eq(digest));
        let key = key.select(api_keys::tenant);
        let own = key.filter(api_keys::tenant.eq(named.0));
        let mut holders: Vec<i32> = query!(self, |connection| own.load(connection))?;
        if holders.is_empty() {
            holders = query!(self, |connection| key.load(connection))?;
        }
        for holder in holders.into_iter().map(TenantId) {
            if matches!(
                self.tenant(holder).tenant_row().await?.status(),
                TenantStatus::Active | TenantStatus::Suspended
            ) {
                return Ok(Some(holder));
            }
        }
        Ok(None)
    }
}

impl TenantDb {
    /// The transaction must hold the tenant's row, so that no other takes the same id.
    pub(crate) async fn next_key_id(&self) -> Result<ApiKeyId> {
        let last = api_keys::table.filter(api_keys::tenant.eq(self.tenant)).select(max(api_keys::id));
        let last: Option<i64> = query!(self, |connection| last.get_result(connection))?;
        Ok(ApiKeyId(last.unwrap_or_default() + 1))
    }

    pub(crate) async fn insert_key(&self, key: &ApiKey, digest: &[u8]) -> Result<()> {
        let row = (
            api_keys::tenant.eq(self.tenant),
            api_keys::id.eq(key.id.0),
            api_keys::name.eq(&key.name),
            api_keys::digest.eq(digest),
            api_keys::powers.eq(serde_json::to_string(&key.powers).map_err(Error::internal)?),
            api_keys::created_by.eq(key.created_by.0),
            api_keys::created_at.eq(key.created_at.as_microsecond()),
            api_keys::expires_at.eq(key.expires_at.map(Timestamp::as_microsecond)),
        );
        query!(self, |connection| insert_into(api_keys::table).values(row).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn api_key(&self, id: ApiKeyId) -> Result<Option<ApiKey>> {
        Ok(self.keys_by_id(vec![id.0]).await?.pop())
    }

    pub(super) async fn keys_by_id(&self, ids: Vec<i64>) -> Result<Vec<ApiKey>> {
        let rows = look_up!(self, ids.into_iter().map(|id| parts![id]) => KeyRow, SELECT columns_of::<KeyRow>(),
            FROM api_keys WHERE "id = $1")?;
        rows.into_iter().map(KeyRow::decode).collect()
    }

    /// Newest first.
    pub(crate) async fn api_keys(&self, request: &PageRequest<i64>) -> Result<Page<ApiKey>> {
        let older = (api_keys::table.filter(api_keys::tenant.eq(self.tenant)))
            .filter(api_keys::id.lt(request.after.unwrap_or(i64::MAX)))
            .order(api_keys::id.desc())
            .limit(request.limit());
        let rows: Vec<KeyRow> = query!(self, |connection| older.select(KeyRow::as_select()).load(connection))?;
        Ok(request.page(rows.into_iter().map(KeyRow::decode).collect::<Result<_>>()?))
    }

    pub(crate) async fn revoke_key(&self, id: ApiKeyId, now: Timestamp) -> Result<()> {
        let change =
            update(api_keys::table.find((self.tenant, id.0))).set(api_keys::revoked_at.eq(now.as_microsecond()));
        query!(self, |connection| change.execute(connection))?;
        Ok(())
    }

    pub(crate) async fn note_key_use(&self, id: ApiKeyId, now: Timestamp) -> Result<()> {
        let used = api_keys::last_used_at.eq(now.as_microsecond());
        query!(self, |connection| update(api_keys::table.find((self.tenant, id.0))).set(used).execute(connection))?;
        Ok(())
    }
}
