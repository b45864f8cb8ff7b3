//! A tenant's webhooks and feeds, and the removal of their old rows.

use diesel::sql_query;
use diesel::sql_types::{BigInt, Integer};
use jiff::Timestamp;

use super::codec::{decode, encode};
use super::prelude::*;
use super::schema::integrations;
use crate::TenantId;
use crate::clock::instant;
use crate::events::{Integration, Integrations};

const ROWS_PER_REMOVAL: usize = 1000;
const OWNED_TABLES: [&str; 3] = ["deliveries", "feed_events", "arrivals"];

impl TenantDb {
    pub(crate) async fn integrations(&self) -> Result<Integrations> {
        let rows = (integrations::table.filter(integrations::tenant.eq(self.tenant)))
            .filter(integrations::deleted_at.is_null())
            .order(integrations::id)
            .select(integrations::data);
        let rows = query!(self, |connection| rows.load::<Vec<u8>>(connection))?;
        // One that cannot be read has been logged. Workers load every tenant, so it must not keep its own from loading.
        Ok(rows.iter().filter_map(|data| decode::<Integration>(data).ok()).collect())
    }

    pub(crate) async fn save_integration(&self, integration: &Integration) -> Result<()> {
        let is_sending = matches!(integration, Integration::Webhook(webhook) if webhook.disabled.is_none());
        let changes = (integrations::is_sending.eq(is_sending), integrations::data.eq(encode(integration)));
        let row = (
            integrations::tenant.eq(self.tenant),
            integrations::id.eq(integration.id()),
            integrations::last_position.eq(0_i64),
            changes.clone(),
        );
        let key = (integrations::tenant, integrations::id);
        let saving = insert_into(integrations::table).values(row).on_conflict(key).do_update().set(changes);
        query!(self, |connection| saving.execute(connection))?;
        Ok(())
    }

    /// Its secrets go at once, and its log with a later sweep.
    pub(crate) async fn delete_integration(&self, id: i64, now: Timestamp) -> Result<()> {
        let changes = (
            integrations::is_sending.eq(false),
            integrations::deleted_at.eq(now.as_microsecond()),
            integrations::data.eq(Vec::<u8>::new()),
        );
        query!(self, |connection| update(integrations::table.find((self.tenant, id)))
            .set(changes)
            .execute(connection))?;
        Ok(())
    }

    /// Removes some of an integration's rows whose ids lie below `before`, and says whether more may be left.
    pub(crate) async fn forget_rows_of(&self, integration: i64, before: i64) -> Result<bool> {
        let mut has_more = false;
        for table in OWNED_TABLES {
            let rows = format!("{table} WHERE tenant = $1 AND integration = $2");
            let oldest = format!("SELECT id FROM {rows} AND id < $3 ORDER BY id LIMIT {ROWS_PER_REMOVAL}");
            let statement =
                sql_query(format!("DELETE FROM {rows} AND id <= (SELECT max(id) FROM ({oldest}) AS oldest)"))
                    .bind::<Integer, _>(self.tenant)
                    .bind::<BigInt, _>(integration)
                    .bind::<BigInt, _>(before);
            has_more |= query!(self, |connection| statement.execute(connection))? >= ROWS_PER_REMOVAL;
        }
        Ok(has_more)
    }

    pub(crate) async fn forget_integration(&self, id: i64) -> Result<()> {
        query!(self, |connection| delete(integrations::table.find((self.tenant, id))).execute(connection))?;
        Ok(())
    }
}

impl Db {
    /// Those of all tenants, each with the time of its deletion.
    pub(crate) async fn all_integrations(&self) -> Result<Vec<(TenantId, i64, Option<Timestamp>)>> {
        let rows = integrations::table.select((integrations::tenant, integrations::id, integrations::deleted_at));
        let rows = query!(self, |connection| rows.load::<(i32, i64, Option<i64>)>(connection))?;
        Ok(rows.into_iter().map(|(tenant, id, deleted_at)| (TenantId(tenant), id, deleted_at.map(instant))).collect())
    }
}
