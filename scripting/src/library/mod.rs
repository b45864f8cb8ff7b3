//! The functions that scripts can call. Nothing else is within their reach.
//!
//! The caller charges for the size of arguments and results. A function charges, beforehand, for whatever can be
//! larger than its arguments.

pub(crate) mod dates;
mod lists;
mod numbers;
mod process;
mod tables;
mod texts;

use std::ops::RangeInclusive;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use crate::run::{Outcome, Run, fault};
use crate::{Fields, Name, Value};

pub(crate) use lists::sorted;
pub(crate) use process::VARIABLE_FUNCTIONS;
pub(crate) use tables::{reaches_a_table, unnamed_table};

pub(crate) struct Function {
    pub name: &'static str,
    /// A method's receiver counts as its first argument.
    pub arity: RangeInclusive<usize>,
    body: Body,
}

type Body = fn(&mut Run, &Arguments) -> Outcome;

pub(crate) const fn function(name: &'static str, arity: RangeInclusive<usize>, body: Body) -> Function {
    Function { name, arity, body }
}

pub(crate) fn all() -> impl Iterator<Item = &'static Function> {
    [VARIABLE_FUNCTIONS, process::FUNCTIONS, numbers::FUNCTIONS, texts::FUNCTIONS, lists::FUNCTIONS, dates::FUNCTIONS]
        .into_iter()
        .flatten()
        .chain(tables::FUNCTIONS)
}

pub(crate) fn find(name: &str) -> Option<&'static Function> {
    all().find(|function| function.name == name)
}

impl Function {
    /// The number of `values` must be within the function's arity.
    pub fn call(&self, run: &mut Run, values: &[Value]) -> Outcome {
        (self.body)(run, &Arguments { function: self.name, values })
    }
}

/// What to say about a call with the wrong number of arguments, if it is one.
pub(crate) fn wrong_count(name: &str, arity: &RangeInclusive<usize>, given: usize, is_method: bool) -> Option<String> {
    let [least, most, shown] =
        [*arity.start(), *arity.end(), given].map(|count| count.saturating_sub(is_method.into()));
    let expected = if least == most { least.to_string() } else { format!("{least} to {most}") };
    (!arity.contains(&given)).then(|| format!("`{name}` takes {expected} argument(s), and is given {shown}"))
}

pub(crate) struct Arguments<'a> {
    function: &'static str,
    pub values: &'a [Value],
}

impl Arguments<'_> {
    pub fn expected<T>(&self, what: &str, found: &Value) -> Outcome<T> {
        fault(format!("`{}` expected {what}, found {}", self.function, found.describe()))
    }

    /// An optional argument, or null.
    pub fn or_null(&self, index: usize) -> Value {
        self.values.get(index).cloned().unwrap_or_default()
    }

    pub fn text(&self, index: usize) -> Outcome<&Name> {
        let value = &self.values[index];
        value.text_or_username().map_or_else(|| self.expected("text", value), Ok)
    }

    pub fn number(&self, index: usize) -> Outcome<Decimal> {
        match &self.values[index] {
            Value::Number(number) => Ok(*number),
            other => self.expected("a number", other),
        }
    }

    pub fn whole(&self, index: usize) -> Outcome<i64> {
        let whole = Some(self.number(index)?).filter(Decimal::is_integer).and_then(|number| number.to_i64());
        whole.map_or_else(|| self.expected("a whole number", &self.values[index]), Ok)
    }

    /// An optional whole number that is not negative.
    pub fn count(&self, index: usize, default: usize) -> Outcome<usize> {
        let Some(value) = self.values.get(index) else { return Ok(default) };
        usize::try_from(self.whole(index)?).or_else(|_| self.expected("a number that is not negative", value))
    }

    /// A position among `length` things, from the end if negative, and kept within them.
    pub fn position(&self, index: usize, length: usize) -> Outcome<usize> {
        let position = self.whole(index)?;
        let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX).min(length);
        Ok(if position < 0 { length - distance } else { distance })
    }

    pub fn list(&self, index: usize) -> Outcome<&[Value]> {
        match &self.values[index] {
            Value::List(items) => Ok(items),
            other => self.expected("a list", other),
        }
    }

    pub fn map(&self, index: usize) -> Outcome<&Fields> {
        match &self.values[index] {
            Value::Map(fields) => Ok(fields),
            other => self.expected("a map", other),
        }
    }
}

fn list_of<T: Into<Value>>(items: impl Iterator<Item = T>) -> Outcome {
    Ok(items.map(Into::into).collect::<Vec<Value>>().into())
}
