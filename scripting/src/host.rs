//! What a script asks of the engine, and what it hands back.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::{Fields, Name, ScriptError, SharedRule, Value};

/// A script's only view of the world.
pub trait Host {
    /// Looks outward through the scopes. Also serves `initiator` and `actor`, and a health check's `passed`,
    /// `open_tasks`, `timers` and `joins`.
    fn variable(&mut self, name: &str) -> Result<Option<Value>, Unavailable>;
    /// Looks in the script's own scope only.
    fn local(&mut self, _name: &str) -> Result<Option<Value>, Unavailable> {
        Ok(None)
    }
    /// What a read would still find after a write of this reach, because a nearer scope has the name.
    fn hiding(&mut self, name: &str, _reach: Reach) -> Result<Option<Value>, Unavailable> {
        self.local(name)
    }
    /// The visible names, for "did you mean".
    fn variable_names(&mut self) -> Vec<Name> {
        Vec::new()
    }
    fn context(&mut self, _what: Context) -> Value {
        Value::Null
    }
    /// The variables that a decision looks at.
    fn decision_inputs(&mut self, _key: &Name) -> Result<Vec<Name>, ScriptError> {
        Err(ScriptError::Fault("only a step's own scripts can make a decision".into()))
    }
    /// A decision's value, and what it cost in operations.
    fn decide(&mut self, key: &Name, _variables: Fields) -> Result<(Value, u64), ScriptError> {
        self.decision_inputs(key).map(|_| Default::default())
    }
    fn shared_rule(&mut self, _name: &str) -> Option<SharedRule> {
        None
    }
    /// The answer, and how many rows were looked at for it. The host keeps what is written until the run has succeeded.
    fn table(&mut self, _key: &Name, _request: TableRequest) -> Result<(Value, usize), ScriptError> {
        Err(ScriptError::Fault("only a step's own scripts can use a table".into()))
    }
    fn now(&self) -> Timestamp;
    fn zone(&self) -> TimeZone;
}

/// What a script wants of a table. A key is one value, a list of them, or a map that has the key's columns.
#[derive(Clone, Debug, PartialEq)]
pub enum TableRequest {
    Get { key: Value },
    Find { filter: Fields },
    Insert { values: Fields },
    Update { key: Value, values: Fields },
    Delete { key: Value },
}

/// The host must load something first. The run ends at once, and no script can catch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unavailable;

/// A fact about where the script runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    InstanceId,
    BusinessKey,
    ElementId,
    ProcessKey,
}

/// The result of a run, and the effects that the host should now apply, in order.
#[derive(Clone, Debug, PartialEq, Default)]
pub struct Finished {
    pub value: Value,
    pub writes: Vec<Write>,
    /// Named events with their payloads, from `emit`.
    pub events: Vec<(Name, Value)>,
    /// Operations spent, copying included.
    pub cost: u64,
    /// JUEL reads text as a boolean; Rhai does not.
    pub(crate) coerces: bool,
}

impl Finished {
    /// Whether a JUEL condition gave null, which for one that is waited on means "not yet".
    pub fn is_undecided(&self) -> bool {
        self.coerces && self.value == Value::Null
    }

    /// The value as a condition's answer.
    pub fn truth(&self) -> Result<bool, ScriptError> {
        match &self.value {
            Value::Bool(flag) => Ok(*flag),
            Value::Null if self.coerces => Err(ScriptError::Fault(
                "a condition must give true or false, but this one gave null; set the variable, or add `== true`"
                    .into(),
            )),
            Value::Text(text) if self.coerces && text.trim().eq_ignore_ascii_case("true") => Ok(true),
            Value::Text(text) if self.coerces && text.trim().eq_ignore_ascii_case("false") => Ok(false),
            other => Err(ScriptError::Fault(format!(
                "a condition must give true or false, but this one gave {}; compare it with something",
                other.describe()
            ))),
        }
    }
}

/// One change to a variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub name: Name,
    pub value: Value,
    pub reach: Reach,
}

/// Which scope a write goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// `x = 1`: the nearest scope that has the name, else the instance.
    Nearest,
    /// `set_local`: the script's own scope.
    Local,
    /// `set_outer`: like `Nearest`, but skips the script's own scope.
    Outer,
    /// `set_global`: the instance.
    Instance,
}
