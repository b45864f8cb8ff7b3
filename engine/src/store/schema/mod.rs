//! The tables as Diesel sees them on both databases, in a file for each migration.

mod batching;
mod connections;
mod deciding;
mod deployment;
mod designing;
mod events;
mod figures;
mod filling_in;
mod identity;
mod keys;
mod mailing;
mod notices;
mod organisation;
mod rehearsing;
mod reporting;
mod running;
mod sharing;
mod signing_in;

pub(crate) use batching::*;
pub(crate) use connections::*;
pub(crate) use deciding::*;
pub(crate) use deployment::*;
pub(crate) use designing::*;
pub(crate) use events::*;
pub(crate) use figures::*;
pub(crate) use filling_in::*;
pub(crate) use identity::*;
pub(crate) use keys::*;
pub(crate) use mailing::*;
pub(crate) use notices::*;
pub(crate) use organisation::*;
pub(crate) use rehearsing::*;
pub(crate) use reporting::*;
pub(crate) use running::*;
pub(crate) use sharing::*;
pub(crate) use signing_in::*;
