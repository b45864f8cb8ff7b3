//! The log of an inbound webhook.

use async_graphql::{Enum, ID, SimpleObject};
use stepwell_engine::made_at;
use stepwell_engine::store::{self, Arrival};
use stepwell_kernel::Address;

use super::scalars::DateTime;

/// What came of a request to an inbound webhook.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "store::ArrivalOutcome")]
enum InboundOutcome {
    /// It started its process, or published its message.
    Accepted,
    /// A delivery with the same id had been accepted, so this one did nothing.
    Duplicate,
    /// The mapping gave nothing.
    Ignored,
    /// It did nothing, and its sender was answered with an error.
    Refused,
}

/// One request to an inbound webhook.
#[derive(SimpleObject)]
pub(super) struct InboundDelivery {
    /// The entry's id.
    id: ID,
    /// When it arrived.
    at: DateTime,
    /// The id that its sender gave it.
    delivery_id: Option<String>,
    /// What came of it.
    outcome: InboundOutcome,
    /// Why it was refused or ignored.
    reason: Option<String>,
    /// The instance that it started, or that took its message at once.
    instance_id: Option<ID>,
    /// The first 2,000 bytes of its body, if it was rightly signed and yet refused or ignored.
    excerpt: Option<String>,
}

impl From<Arrival> for InboundDelivery {
    fn from(Arrival { id, delivery_id, outcome, reason, instance, excerpt }: Arrival) -> Self {
        let instance_id = instance.map(|(root, key)| Address { root, key }.into());
        Self {
            id: id.into(),
            at: DateTime(made_at(id)),
            delivery_id,
            outcome: outcome.into(),
            reason,
            instance_id,
            excerpt,
        }
    }
}
