//! The log of inbound webhooks, which is also their memory of what they have accepted.

use serde::{Deserialize, Serialize};
use stepwell_kernel::{Key, RootId};

use super::Rows;
use super::codec::{decode, encode, indexed};
use super::commit::{Write, cells};
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::arrivals;
use crate::{Page, PageRequest};

/// One request to an inbound webhook.
#[derive(Clone, Serialize, Deserialize)]
pub struct Arrival {
    pub id: i64,
    /// The sender's.
    pub delivery_id: Option<String>,
    pub outcome: ArrivalOutcome,
    pub reason: Option<String>,
    /// The instance that it started, or that took its message at once.
    pub instance: Option<(RootId, Key)>,
    /// How a signed body that had no effect began.
    pub excerpt: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ArrivalOutcome {
    Accepted,
    Duplicate,
    Ignored,
    Refused,
}

impl Rows {
    /// The commit is lost if the same delivery has been accepted before.
    pub(crate) fn add_arrival(&mut self, webhook: i64, arrival: &Arrival) {
        let accepted_as = arrival.delivery_id.as_deref().filter(|_| arrival.outcome == ArrivalOutcome::Accepted);
        self.push(Write::Arrival, cells![webhook, arrival.id, accepted_as.map(indexed), encode(arrival)]);
    }
}

impl TenantDb {
    pub(crate) async fn accepted_arrival(&self, webhook: i64, delivery_id: &str) -> Result<Option<Arrival>> {
        let row = (arrivals::table.filter(arrivals::tenant.eq(self.tenant)).filter(arrivals::integration.eq(webhook)))
            .filter(arrivals::accepted_as.eq(indexed(delivery_id).into_owned()));
        let data = query!(self, |connection| row.select(arrivals::data).first::<Vec<u8>>(connection)).optional()?;
        data.map(|data| decode(&data)).transpose()
    }

    /// Newest first.
    pub(crate) async fn arrivals(&self, webhook: i64, request: &PageRequest<i64>) -> Result<Page<Arrival>> {
        let rows = look_up!(self, [parts![webhook, request.after.unwrap_or(i64::MAX)]] => Vec<u8>, SELECT arrivals::data,
            FROM arrivals WHERE "integration = $1 AND id < $2" ORDER BY "id DESC" LIMIT request.limit())?;
        Ok(request.page(rows.iter().map(|data| decode(data)).collect::<Result<_>>()?))
    }
}
