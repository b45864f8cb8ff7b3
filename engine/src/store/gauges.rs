//! What the metrics read of all tenants together. Each costs one look into an index for a tenant or webhook.

use diesel::dsl::sql;
use diesel::sql_types::{BigInt, Nullable};

use super::prelude::*;
use super::{Lane, Measure};

/// The work of any other waits on purpose.
const ACTIVE_TENANTS: &str = "tenants WHERE status = 0";

impl Db {
    /// How many are open now, as far as the totals have been folded.
    pub(crate) async fn open_everywhere(&self, measure: Measure) -> Result<i64> {
        let of_tenant = format!(
            "SELECT sum(amount) FROM tallies WHERE tenant = tenants.id AND measure = {} AND day = 0",
            measure as i16
        );
        Ok(self.figure(&format!("SELECT CAST(sum(({of_tenant})) AS BIGINT) FROM tenants")).await?.unwrap_or_default())
    }

    /// When the lane's first chore falls due, in microseconds, as do those below.
    pub(crate) async fn first_chore_at(&self, lane: Lane) -> Result<Option<i64>> {
        self.figure(&earliest("chores", &format!("lane = {} AND tenant = tenants.id", lane as i16), ACTIVE_TENANTS))
            .await
    }

    pub(crate) async fn first_mail_at(&self) -> Result<Option<i64>> {
        self.figure(&earliest("mails", "tenant = tenants.id", ACTIVE_TENANTS)).await
    }

    pub(crate) async fn first_start_timer_at(&self) -> Result<Option<i64>> {
        self.figure(&earliest("starts", "tenant = tenants.id", ACTIVE_TENANTS)).await
    }

    /// A disabled webhook's deliveries wait for its owner, and do not count.
    pub(crate) async fn first_delivery_at(&self) -> Result<Option<i64>> {
        let of_webhook = "tenant = integrations.tenant AND integration = integrations.id";
        let sending = "integrations JOIN tenants ON tenants.id = integrations.tenant WHERE is_sending AND status = 0";
        self.figure(&earliest("deliveries", of_webhook, sending)).await
    }

    async fn figure(&self, statement: &str) -> Result<Option<i64>> {
        let statement = diesel::select(sql::<Nullable<BigInt>>(&format!("({statement})")));
        Ok(query!(self, |connection| statement.get_result(connection))?)
    }
}

fn earliest(queue: &str, of_owner: &str, owners: &str) -> String {
    let first = format!("SELECT due_at FROM {queue} WHERE {of_owner} AND due_at IS NOT NULL ORDER BY due_at LIMIT 1");
    format!("SELECT min(({first})) FROM {owners}")
}
