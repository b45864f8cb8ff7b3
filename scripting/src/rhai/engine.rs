//! The one Rhai engine: raw, with nothing in it but Stepwell's operators and functions.

use std::any::TypeId;
use std::sync::LazyLock;

use rhai::{Dynamic, Engine, ImmutableString, OptimizationLevel, Token};

use super::collections;
use super::convert::{self, LongText, MAX_SHORT_TEXT_BYTES, from_rhai, to_rhai};
use super::session::{RhaiResult, on_variable, with_ledger, with_run};
use crate::library::{self, Function};
use crate::operator::Operator;
use crate::run::{Outcome, Run, fault};
use crate::{Decimal, Value, shared_rule};

pub(super) const MAX_SYNTAX_DEPTH: usize = 160;
pub(super) const MAX_CALL_DEPTH: usize = 24;
pub(super) const MAX_VARIABLES: usize = 256;
/// What calling a function costs beyond its arguments and result.
const CALL_OPERATIONS: usize = 2;

/// Other names by which Rhai's own library knows a function.
const SYNONYMS: [(&str, &str); 5] = [
    ("parse_int", "to_int"),
    ("parse_decimal", "to_number"),
    ("parse_float", "to_number"),
    ("to_decimal", "to_number"),
    ("to_float", "to_number"),
];
/// Functions that may be written without their brackets: `items.len`.
const PROPERTIES: [&str; 8] = ["len", "is_empty", "year", "month", "day", "hour", "minute", "weekday"];
/// Functions on text that, as a statement of their own, change the text in place, as they do in plain Rhai.
pub(super) const TEXT_EDITS: [&str; 3] = ["trim", "replace", "pad"];

pub(super) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new_raw();
    configure(&mut engine);
    register_hooks(&mut engine);
    register_operators(&mut engine);
    register_library(&mut engine);
    collections::register(&mut engine);
    engine
});

/// The library's functions under every name that Rhai scripts can use.
pub(super) fn functions() -> impl Iterator<Item = (&'static str, &'static Function)> {
    let synonyms = SYNONYMS.into_iter().filter_map(|(synonym, name)| Some((synonym, library::find(name)?)));
    library::all().map(|function| (function.name, function)).chain(synonyms)
}

#[allow(deprecated, reason = "Rhai marks its hooks as volatile this way")]
fn configure(engine: &mut Engine) {
    engine
        .set_optimization_level(OptimizationLevel::None)
        .set_fast_operators(false)
        .set_fail_on_invalid_map_property(true)
        .set_max_expr_depths(MAX_SYNTAX_DEPTH, MAX_SYNTAX_DEPTH / 2)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_variables(2 * MAX_VARIABLES)
        // The interner is behind a lock that every thread would share.
        .set_max_strings_interned(0)
        .on_progress(|_| with_ledger(|ledger| ledger.charge(1)).err().map(|_| Dynamic::UNIT))
        .on_var(|name, _, mut context| on_variable(name, context.scope_mut()))
        .on_parse_token(|token, _, _| match token {
            Token::CharConstant(character) => Token::StringConstant(Box::new(character.to_string().into())),
            other => other,
        })
        .register_type_with_name::<LongText>("string")
        .register_type_with_name::<jiff::civil::Date>("date")
        .register_type_with_name::<jiff::Timestamp>("instant");
}

/// Registers a function for arguments of any type, so that Rhai's built-in ones are never reached.
fn register(
    engine: &mut Engine,
    name: &str,
    arity: usize,
    body: impl Fn(&mut Run, &mut [&mut Dynamic]) -> Outcome<Dynamic> + Send + Sync + 'static,
) {
    let types = vec![TypeId::of::<Dynamic>(); arity];
    engine.register_raw_fn(name, types, move |_, arguments| with_run(|run| body(run, arguments)));
}

/// Calls `body` with the arguments as values.
fn on_values(
    run: &mut Run,
    arguments: &[&mut Dynamic],
    body: impl Fn(&mut Run, &[Value]) -> Outcome,
) -> Outcome<Dynamic> {
    run.ledger.charge(CALL_OPERATIONS)?;
    let values = arguments.iter().map(|argument| from_rhai(argument, run.ledger)).collect::<Outcome<Vec<_>>>()?;
    to_rhai(&body(run, &values)?, run.ledger)
}

/// What the rewritten script calls.
fn register_hooks(engine: &mut Engine) {
    engine.register_fn("hook_weigh", |value: Dynamic| -> RhaiResult {
        with_ledger(|ledger| convert::weigh(&value, ledger))?;
        let long = value.read_lock::<ImmutableString>().filter(|text| text.len() > MAX_SHORT_TEXT_BYTES);
        let changed = long.map(|text| convert::text(&text)).or(value.as_char().ok().map(|one| one.to_string().into()));
        Ok(changed.unwrap_or(value))
    });
    register(engine, "hook_text", 1, |run, arguments| {
        let value = from_rhai(arguments[0], run.ledger)?;
        Ok(if value == Value::Null { String::new() } else { value.to_string() }.into())
    });
    // Rhai matches the cases of a `switch` by hash, and not with `==`.
    engine.register_fn("hook_subject", |value: Dynamic| -> RhaiResult {
        if !value.is_map() {
            return Ok(value);
        }
        let map = with_ledger(|ledger| from_rhai(&value, ledger))?;
        Ok(map.username().map_or(value, |username| convert::text(username)))
    });
    register(engine, "hook_rule", 1, |run, call| {
        on_values(run, call, |run, call| match &call[0] {
            Value::List(parts) if !parts.is_empty() => shared_rule::call(run, &parts[0].to_string(), &parts[1..]),
            other => fault(format!("expected a rule's name and arguments, found {}", other.describe())),
        })
    });
    engine.register_fn("hook_first", |first: Dynamic, _: Dynamic| first);
}

fn register_operators(engine: &mut Engine) {
    for operator in Operator::ALL {
        let apply = move |run: &mut Run, pair: &[Value]| operator.apply(run, &pair[0], &pair[1]);
        register(engine, operator.symbol(), 2, move |run, pair| on_values(run, pair, apply));
        if operator.is_arithmetic() {
            register(engine, &format!("{}=", operator.symbol()), 2, move |run, pair| {
                *pair[0] = on_values(run, pair, apply)?;
                Ok(Dynamic::UNIT)
            });
        }
    }
    for (symbol, factor) in [("-", Decimal::NEGATIVE_ONE), ("+", Decimal::ONE)] {
        register(engine, symbol, 1, move |run, operand| {
            on_values(run, operand, |_, operand| match &operand[0] {
                Value::Number(number) => Ok((number * factor).into()),
                other => fault(format!("`{symbol}` expected a number, found {}", other.describe())),
            })
        });
    }
    register(engine, "!", 1, |run, operand| match operand[0].as_bool() {
        Ok(flag) => Ok((!flag).into()),
        Err(_) => fault(format!("`!` expected true or false, found {}", from_rhai(operand[0], run.ledger)?.describe())),
    });
}

fn register_library(engine: &mut Engine) {
    for (name, function) in functions() {
        let call = move |run: &mut Run, arguments: &mut [&mut Dynamic]| {
            on_values(run, arguments, |run, values| function.call(run, values))
        };
        for arity in function.arity.clone() {
            register(engine, name, arity, call);
        }
        if PROPERTIES.contains(&name) {
            register(engine, &format!("get${name}"), 1, call);
        }
        if TEXT_EDITS.contains(&name) {
            register(engine, &format!("hook_{name}"), *function.arity.start(), move |run, arguments| {
                *arguments[0] = call(run, arguments)?;
                Ok(Dynamic::UNIT)
            });
        }
    }
}
