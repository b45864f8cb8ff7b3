//! What a form may ask of the place where it is handed in.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use stepwell_scripting::{Name, Value};

/// The requester's profile, in expressions and rules.
pub const INITIATOR: &str = "initiator";
/// The profile of whoever submits, in rules.
pub const ACTOR: &str = "actor";

/// A desk that lacks a fact may answer anyhow, provided that it then discards the verdict.
pub trait Desk {
    fn now(&self) -> Timestamp;
    fn zone(&self) -> TimeZone;
    fn initiator(&mut self) -> Value;
    fn actor(&mut self) -> Value;
    /// The username, as it is stored, of the enabled user who is meant.
    fn user(&mut self, username: &Name) -> Option<Name>;
    /// The row that was chosen, if the picker offers it, and the value to store for it.
    fn option(&mut self, _picker: &super::Picker, _chosen: &Value) -> Option<(Value, crate::tables::Row)> {
        None
    }
    /// A file that whoever submits has uploaded. To give it is to attach it, if the submission is accepted.
    fn upload(&mut self, id: &Name) -> Option<super::Attachment>;
}
