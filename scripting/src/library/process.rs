//! Functions that reach the process: its variables, its events, and the ways to stop.

use std::collections::BTreeSet;

use super::{Arguments, Function, function};
use crate::run::{Outcome, Run, fault};
use crate::value::excerpt_of;
use crate::{Context, Fields, Reach, ScriptError, Value};

const MAX_MESSAGE_CHARS: usize = 2_000;
/// Each decision also leaves an entry in the history.
const DECISION_OPERATIONS: usize = 200;

/// Each takes a variable's name first.
pub(crate) const VARIABLE_FUNCTIONS: &[Function] = &[
    function("has", 1..=1, |run, args| Ok(run.variable(args.text(0)?)?.is_some().into())),
    function("has_local", 1..=1, |run, args| Ok(run.local(args.text(0)?)?.is_some().into())),
    function("get_var", 1..=2, |run, args| Ok(or_default(run.variable(args.text(0)?)?, args))),
    function("get_local", 1..=2, |run, args| Ok(or_default(run.local(args.text(0)?)?, args))),
    function("set_var", 2..=2, |run, args| set(run, args, Reach::Nearest)),
    function("set_local", 2..=2, |run, args| set(run, args, Reach::Local)),
    function("set_outer", 2..=2, |run, args| set(run, args, Reach::Outer)),
    function("set_global", 2..=2, |run, args| set(run, args, Reach::Instance)),
];

pub(super) const FUNCTIONS: &[Function] = &[
    function("instance_id", 0..=0, |run, _| Ok(run.host.context(Context::InstanceId))),
    function("business_key", 0..=0, |run, _| Ok(run.host.context(Context::BusinessKey))),
    function("element_id", 0..=0, |run, _| Ok(run.host.context(Context::ElementId))),
    function("process_key", 0..=0, |run, _| Ok(run.host.context(Context::ProcessKey))),
    function("emit", 1..=2, |run, args| run.ledger.emit(args.text(0)?.clone(), args.or_null(1)).map(|()| Value::Null)),
    function("fail", 1..=1, |_, args| Err(ScriptError::Failed(message(&args.values[0])))),
    function("throw_error", 1..=2, |_, args| {
        Err(ScriptError::Thrown { code: message(&args.values[0]).into(), message: args.values.get(1).map(message) })
    }),
    function("decide", 1..=2, decide),
    function("nothing_left_open", 0..=0, nothing_left_open),
];

fn or_default(found: Option<Value>, args: &Arguments) -> Value {
    found.filter(|value| *value != Value::Null).unwrap_or_else(|| args.or_null(1))
}

fn set(run: &mut Run, args: &Arguments, reach: Reach) -> Outcome {
    run.ledger.write(args.text(0)?.clone(), args.or_null(1), reach).map(|()| Value::Null)
}

/// What is given hides the variables of the same names.
fn decide(run: &mut Run, args: &Arguments) -> Outcome {
    let key = args.text(0)?;
    let mut variables = if args.values.len() > 1 { args.map(1)?.clone() } else { Fields::new() };
    for name in run.host.decision_inputs(key)? {
        if !variables.contains_key(&name) {
            variables.extend(run.variable(&name)?.map(|value| (name, value)));
        }
    }
    let (value, cost) = run.host.decide(key, variables)?;
    run.ledger.charge(DECISION_OPERATIONS.saturating_add(cost as usize)).map(|()| value)
}

fn message(value: &Value) -> String {
    excerpt_of(&value.to_string(), MAX_MESSAGE_CHARS)
}

fn nothing_left_open(run: &mut Run, _: &Arguments) -> Outcome {
    let mut found = Vec::new();
    for (variable, what) in [("open_tasks", "open tasks"), ("timers", "live timers"), ("joins", "half-filled joins")] {
        let Some(Value::List(elements)) = run.host.variable(variable)? else {
            return fault("`nothing_left_open` works only in a health check");
        };
        if !elements.is_empty() {
            let elements: BTreeSet<String> = elements.iter().map(Value::to_string).collect();
            found.push(format!("{what}: {}", Vec::from_iter(elements).join(", ")));
        }
    }
    if found.is_empty() {
        return Ok(true.into());
    }
    Err(ScriptError::Failed(message(&format!("work is left over ({})", found.join("; ")).into())))
}
