//! Administrators set up their tenant's mail, word it, and see what became of it.

pub mod log;
pub mod settings;
pub mod templates;
