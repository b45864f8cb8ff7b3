//! Stepwell's process model: formats in, one checked model out.
//!
//! A [`Process`] is plain data, the same whichever format it came from. A [`Definition`] is a process with its
//! references resolved, which is what the kernel runs. [`read`] turns files into checked definitions.

mod bundle;
mod comparison;
pub mod decisions;
mod definition;
mod finding;
mod formats;
pub mod forms;
mod generated_forms;
mod numbering;
mod process;
mod rules;
pub mod schedule;
mod sharing;
#[cfg(test)]
#[path = "../tests/soundness/sketch.rs"]
mod sketch;
pub mod soundness;
mod spelling;
pub mod tables;
mod warnings;
mod wording;

// Lets the unit tests share the notation for processes with the tests outside the crate.
#[cfg(test)]
extern crate self as stepwell_model;

pub use bundle::{Bundle, Surroundings, read};
pub use comparison::{Comparison, Difference, Edit, Rename, Subject, compare};
pub use definition::*;
pub use finding::{Code, Finding, Severity};
pub use formats::{MAX_RESOURCE_BYTES, Resource, from_stored, json_schema, outline, to_bpmn, to_json};
pub use numbering::Numbering;
pub use process::*;
pub use spelling::suggest;
