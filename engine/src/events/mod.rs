//! Events: what Stepwell tells other systems, through webhooks and feeds.
//!
//! An event is written in the commit that causes it, once for each webhook and feed that wants it. So a tenant with
//! neither writes none, and each receiver has a queue of its own.

mod catalogue;
mod integrations;
mod interest;
mod of_step;
mod raising;
pub(crate) mod signature;

pub use catalogue::EventType;
pub(crate) use catalogue::PING;
pub use integrations::{Feed, InboundAction, InboundWebhook, Scheme, Webhook};
pub(crate) use integrations::{Integration, Integrations};
pub use interest::Interest;
pub(crate) use of_step::raise_events_of_step;
pub(crate) use raising::Event;
pub use raising::EventId;
pub use signature::Secrets;
