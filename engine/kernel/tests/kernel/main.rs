//! The kernel's behaviour, on short models. Every step of every test also checks the invariants.

mod approvals;
mod assignment;
mod calls;
mod compensation;
mod ending;
mod events;
mod fixture;
mod gateways;
mod incidents;
mod integrations;
mod limits;
mod listeners;
mod loops;
mod migration;
mod proportion;
mod scopes;
mod simulation;
mod state_machines;
mod timers;
mod variables;
