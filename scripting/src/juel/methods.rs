//! The Java methods and Flowable functions that models commonly use, on Stepwell's values.

use std::ops::RangeInclusive;

use jiff::Unit;

use super::evaluate::{binary, index, is_empty, to_bool, to_text};
use crate::Value;
use crate::library::{self, Arguments, Function, dates, function};
use crate::operator::{Operator, order, same};
use crate::run::{Outcome, Run, fault};

/// Methods that are a library function under another name, with their number of arguments.
const ALIASES: &[(&[&str], &str, usize)] = &[
    (&["toString"], "to_string", 0),
    (&["length", "size"], "len", 0),
    (&["isEmpty"], "is_empty", 0),
    (&["contains", "containsKey", "hasProp", "has"], "contains", 1),
    (&["indexOf"], "index_of", 1),
    (&["getOrDefault"], "get", 2),
    (&["keySet"], "keys", 0),
    (&["values"], "values", 0),
    (&["collectEntries"], "pluck", 1),
    (&["toUpperCase"], "to_upper", 0),
    (&["toLowerCase"], "to_lower", 0),
    (&["trim", "strip"], "trim", 0),
    (&["startsWith"], "starts_with", 1),
    (&["endsWith"], "ends_with", 1),
    (&["replace"], "replace", 2),
    (&["intValue", "longValue", "asInt", "asLong"], "to_int", 0),
    (&["doubleValue", "numberValue", "asDouble"], "to_number", 0),
    (&["toDate", "toInstant"], "instant", 0),
    (&["toLocalDate"], "date", 0),
    (&["getYear"], "year", 0),
    (&["getMonthOfYear", "getMonthValue"], "month", 0),
    (&["getDayOfMonth"], "day", 0),
    (&["getDayOfWeek"], "weekday", 0),
    (&["getHourOfDay", "getHour"], "hour", 0),
];

const METHODS: &[Function] = &[
    function("equals", 2..=2, |_, args| same(&args.values[0], &args.values[1]).map(Value::from)),
    function("equalsIgnoreCase", 2..=2, |_, args| {
        Ok((Some(args.text(0)?.to_lowercase()) == args.values[1].text_or_username().map(|text| text.to_lowercase()))
            .into())
    }),
    function("compareTo", 2..=2, |run, args| Ok((order(run, &args.values[0], &args.values[1])? as i64).into())),
    function("concat", 2..=2, |_, args| Ok(format!("{}{}", args.text(0)?, to_text(&args.values[1])).into())),
    function("isBlank", 1..=1, |_, args| Ok(args.text(0)?.trim().is_empty().into())),
    function("substring", 2..=3, |_, args| substring(args, args.count(2, args.text(0)?.chars().count())?)),
    function("charAt", 2..=2, |_, args| substring(args, args.count(1, 0)? + 1)),
    function("lastIndexOf", 2..=2, |_, args| {
        let text = args.text(0)?;
        Ok(text.rfind(args.text(1)?.as_str()).map_or((-1).into(), |offset| text[..offset].chars().count().into()))
    }),
    function("split", 2..=2, split),
    function("get", 2..=2, |_, args| index(&args.values[0], &args.values[1])),
    function("prop", 2..=2, |_, args| index(&args.values[0], &args.values[1])),
    function("path", 2..=2, |_, args| index(&args.values[0], &args.values[1])),
    function("containsValue", 2..=2, |_, args| {
        let (sought, name) = (&args.values[1], args.values[1].text_or_username());
        Ok(args
            .map(0)?
            .values()
            .any(|value| value == sought || name.is_some() && value.text_or_username() == name)
            .into())
    }),
    // Those of a decision's results, which are a list of maps.
    function("getResultList", 1..=1, |_, args| Ok(args.or_null(0))),
    function("getFirstResult", 1..=1, |_, args| Ok(first(&args.values[0]))),
    function("getSingleResult", 1..=1, |_, args| only(&args.values[0])),
    function("getEntry", 2..=2, |_, args| index(&args.values[0], &args.values[1])),
    function("getFirstEntry", 1..=1, |_, args| Ok(first(&args.values[0]))),
    function("getSingleEntry", 1..=1, |_, args| match &args.values[0] {
        results @ Value::List(_) => only(&only(results)?),
        outputs => only(outputs),
    }),
    function("value", 1..=1, |_, args| Ok(args.or_null(0))),
    function("elements", 1..=1, |_, args| args.list(0).map(|_| args.or_null(0))),
    function("stringValue", 1..=1, |_, args| Ok(args.text(0)?.clone().into())),
    function("asText", 1..=1, |_, args| Ok(to_text(&args.values[0]).into())),
    function("boolValue", 1..=1, |_, args| to_bool(&args.values[0]).map(Value::from)),
    function("booleanValue", 1..=1, |_, args| to_bool(&args.values[0]).map(Value::from)),
    function("asBoolean", 1..=1, |_, args| to_bool(&args.values[0]).map(Value::from)),
    function("getTime", 1..=1, |run, args| Ok(dates::moment(run, args, 0)?.instant.as_millisecond().into())),
    function("before", 2..=2, |run, args| is_before(run, args, 0, 1)),
    function("isBefore", 2..=2, |run, args| is_before(run, args, 0, 1)),
    function("after", 2..=2, |run, args| is_before(run, args, 1, 0)),
    function("isAfter", 2..=2, |run, args| is_before(run, args, 1, 0)),
    function("plusYears", 2..=2, |run, args| shift(run, args, Unit::Year, false)),
    function("plusMonths", 2..=2, |run, args| shift(run, args, Unit::Month, false)),
    function("plusWeeks", 2..=2, |run, args| shift(run, args, Unit::Week, false)),
    function("plusDays", 2..=2, |run, args| shift(run, args, Unit::Day, false)),
    function("plusHours", 2..=2, |run, args| shift(run, args, Unit::Hour, false)),
    function("plusMinutes", 2..=2, |run, args| shift(run, args, Unit::Minute, false)),
    function("plusSeconds", 2..=2, |run, args| shift(run, args, Unit::Second, false)),
    function("minusYears", 2..=2, |run, args| shift(run, args, Unit::Year, true)),
    function("minusMonths", 2..=2, |run, args| shift(run, args, Unit::Month, true)),
    function("minusWeeks", 2..=2, |run, args| shift(run, args, Unit::Week, true)),
    function("minusDays", 2..=2, |run, args| shift(run, args, Unit::Day, true)),
    function("minusHours", 2..=2, |run, args| shift(run, args, Unit::Hour, true)),
    function("minusMinutes", 2..=2, |run, args| shift(run, args, Unit::Minute, true)),
    function("minusSeconds", 2..=2, |run, args| shift(run, args, Unit::Second, true)),
];

/// Camunda Spin's `S(…)` and `JSON(…)`.
pub(super) static SPIN: Function = function("JSON", 1..=1, |run, args| match args.values[0] {
    Value::Text(_) => call("parse_json", run, args.values),
    _ => Ok(args.or_null(0)),
});

/// Each is given the variable's value first, or null.
const PREFIXED: &[Function] = &[
    function("get", 1..=1, |_, args| Ok(args.or_null(0))),
    function("getOrDefault", 2..=2, |_, args| Ok(args.or_null(usize::from(args.values[0] == Value::Null)))),
    function("exists", 1..=1, |_, args| Ok((args.values[0] != Value::Null).into())),
    function("isEmpty", 1..=1, |_, args| Ok(is_empty(&args.values[0]).into())),
    function("isNotEmpty", 1..=1, |_, args| Ok((!is_empty(&args.values[0])).into())),
    function("equals", 2..=2, |_, args| {
        Ok((args.values[0] != Value::Null && same(&args.values[0], &args.values[1])?).into())
    }),
    function("notEquals", 2..=2, |_, args| Ok((!same(&args.values[0], &args.values[1])?).into())),
    function("lowerThan", 2..=2, |run, args| compare(run, args, Operator::Less)),
    function("lowerThanOrEquals", 2..=2, |run, args| compare(run, args, Operator::AtMost)),
    function("greaterThan", 2..=2, |run, args| compare(run, args, Operator::Greater)),
    function("greaterThanOrEquals", 2..=2, |run, args| compare(run, args, Operator::AtLeast)),
    function("contains", 2..=100, |run, args| Ok((contained(run, args)? == args.values.len() - 1).into())),
    function("containsAny", 2..=100, |run, args| Ok((contained(run, args)? > 0).into())),
];

/// A method and its arity, the receiver included.
pub(super) fn find(name: &str) -> Option<(RangeInclusive<usize>, &'static Function)> {
    match ALIASES.iter().find(|(names, ..)| names.contains(&name)) {
        Some((_, function, count)) => Some((count + 1..=count + 1, library::find(function)?)),
        None => METHODS.iter().find(|method| method.name == name).map(|method| (method.arity.clone(), method)),
    }
}

pub(super) fn find_prefixed(name: &str) -> Option<&'static Function> {
    let name = match name {
        "exist" => "exists",
        "empty" => "isEmpty",
        "notEmpty" => "isNotEmpty",
        "eq" => "equals",
        "ne" => "notEquals",
        "lt" | "lessThan" => "lowerThan",
        "lte" | "lessThanOrEquals" => "lowerThanOrEquals",
        "gt" => "greaterThan",
        "gte" => "greaterThanOrEquals",
        "containsAll" => "contains",
        _ => name,
    };
    PREFIXED.iter().find(|function| function.name == name)
}

fn call(name: &str, run: &mut Run, values: &[Value]) -> Outcome {
    library::find(name).expect("JUEL names only functions of the library").call(run, values)
}

fn first(all: &Value) -> Value {
    match all {
        Value::List(items) => items.first().cloned().unwrap_or_default(),
        Value::Map(fields) => fields.values().next().cloned().unwrap_or_default(),
        _ => Value::Null,
    }
}

fn only(all: &Value) -> Outcome {
    match all {
        Value::List(items) if items.len() > 1 => fault(format!("expected one result, found {}", items.len())),
        Value::Map(fields) if fields.len() > 1 => fault(format!("expected one output, found {}", fields.len())),
        _ => Ok(first(all)),
    }
}

fn substring(args: &Arguments, end: usize) -> Outcome {
    let (text, start) = (args.text(0)?, args.count(1, 0)?);
    if start > end || end > text.chars().count() {
        return fault(format!("{} has no characters from {start} to {end}", args.values[0].describe()));
    }
    Ok(text.chars().take(end).skip(start).collect::<String>().into())
}

/// Java splits at a regular expression. One that only escapes a sign is understood; any other is refused.
fn split(run: &mut Run, args: &Arguments) -> Outcome {
    let separator = match args.text(1)?.as_bytes() {
        [b'\\', sign] if sign.is_ascii_punctuation() => char::from(*sign).to_string(),
        pattern if !pattern.iter().any(|byte| br"\.[]{}()*+?^$|".contains(byte)) => args.text(1)?.to_string(),
        _ => return args.expected("a plain separator, not a regular expression", &args.values[1]),
    };
    let Value::List(parts) = call("split", run, &[args.or_null(0), separator.into()])? else { return Ok(Value::Null) };
    // Java drops empty parts at the end.
    let kept = parts.iter().rposition(|part| !is_empty(part)).map_or(usize::from(parts.len() == 1), |last| last + 1);
    Ok(parts[..kept].to_vec().into())
}

fn is_before(run: &mut Run, args: &Arguments, first: usize, second: usize) -> Outcome {
    Ok((dates::moment(run, args, first)?.instant < dates::moment(run, args, second)?.instant).into())
}

fn shift(run: &mut Run, args: &Arguments, unit: Unit, backwards: bool) -> Outcome {
    dates::shift(run, &args.values[0], &dates::duration(args, 1, unit)?, backwards)
}

fn compare(run: &mut Run, args: &Arguments, operator: Operator) -> Outcome {
    binary(run, operator, &args.values[0], &args.values[1])
}

/// How many of the further arguments the first one contains.
fn contained(run: &mut Run, args: &Arguments) -> Outcome<usize> {
    let mut found = 0;
    for sought in args.values[1..].iter().filter(|_| args.values[0] != Value::Null) {
        run.ledger.weigh(&args.values[0])?;
        found += usize::from(call("contains", run, &[args.or_null(0), sought.clone()])? == true.into());
    }
    Ok(found)
}
