//! The use cases. Each begins by asking [`policy`] whether its caller may.

mod access;
pub mod api_keys;
pub mod audit;
pub mod batches;
pub mod calendar;
pub mod choices;
pub mod departments;
pub mod deploy;
pub mod designing;
pub mod doctor;
pub mod drafts;
pub mod events;
pub mod explanation;
pub mod feeds;
pub mod figures;
pub mod files;
pub mod history;
pub mod inbound;
pub mod incidents;
mod input;
pub mod instances;
pub mod integrations;
pub mod jobs;
pub mod live;
pub mod migrations;
pub mod model_drafts;
mod names;
pub mod notifications;
pub mod policy;
pub mod processes;
pub mod rehearsal;
pub mod repairs;
pub mod requests;
pub mod roles;
pub mod search;
pub mod sessions;
pub mod stand_ins;
pub mod tasks;
pub mod tenants;
pub mod user_import;
pub mod users;
pub mod versions;
pub mod waits;
pub mod webhooks;

#[cfg(test)]
mod tests;
