//! The variables of one scope.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stepwell_scripting::{Name, Value};

use crate::ValueId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variables(pub(crate) BTreeMap<Name, Slot>);

/// A large value is a record of its own, so that a step which leaves it alone neither reads nor writes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Slot {
    #[serde(rename = "i")]
    Inline(Value),
    #[serde(rename = "s")]
    Spilled(ValueId),
}

impl Slot {
    pub(crate) fn spilled(&self) -> Option<ValueId> {
        if let Slot::Spilled(id) = self { Some(*id) } else { None }
    }
}

impl Variables {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }

    /// Those whose values are records of their own.
    pub fn spilled(&self) -> impl Iterator<Item = (&Name, ValueId)> {
        self.0.iter().filter_map(|(name, slot)| Some((name, slot.spilled()?)))
    }
}
