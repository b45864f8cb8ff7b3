//! What a JUEL expression means: its coercions follow the Jakarta Expression Language.

use crate::library::Function;
use crate::operator::Operator;
use crate::run::{Outcome, Run, fault};
use crate::{Decimal, Name, Value, parse_number};

pub(crate) enum Expression {
    Literal(Value),
    Variable(Name),
    Index(Box<[Expression; 2]>),
    Function(&'static Function, Vec<Expression>),
    /// Like a function of its receiver, but null if that is.
    Method(&'static Function, Vec<Expression>),
    SharedRule(Name, Vec<Expression>),
    Not(Box<Expression>),
    Empty(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    Choice(Box<[Expression; 3]>),
    List(Vec<Expression>),
    Joined(Vec<Expression>),
}

impl Expression {
    pub fn evaluate(&self, run: &mut Run) -> Outcome {
        run.ledger.charge(1)?;
        match self {
            Expression::Literal(value) => Ok(value.clone()),
            Expression::Variable(name) => run.required(name),
            Expression::Index(pair) => index(&pair[0].evaluate(run)?, &pair[1].weighed(run)?),
            Expression::Function(function, arguments) | Expression::Method(function, arguments) => {
                let values = arguments.iter().map(|argument| argument.weighed(run)).collect::<Outcome<Vec<_>>>()?;
                match (self, values.first()) {
                    (Expression::Method(..), Some(Value::Null)) => Ok(Value::Null),
                    _ => function.call(run, &values),
                }
            }
            Expression::SharedRule(name, arguments) => {
                let values = arguments.iter().map(|argument| argument.weighed(run)).collect::<Outcome<Vec<_>>>()?;
                crate::shared_rule::call(run, name, &values)
            }
            Expression::Not(operand) => Ok((!operand.holds(run)?).into()),
            Expression::Empty(operand) => Ok(is_empty(&operand.evaluate(run)?).into()),
            Expression::Binary(operator, pair) => {
                let (left, right) = (pair[0].weighed(run)?, pair[1].weighed(run)?);
                binary(run, *operator, &left, &right)
            }
            Expression::And(pair) => Ok((pair[0].holds(run)? && pair[1].holds(run)?).into()),
            Expression::Or(pair) => Ok((pair[0].holds(run)? || pair[1].holds(run)?).into()),
            Expression::Choice(parts) => parts[if parts[0].holds(run)? { 1 } else { 2 }].evaluate(run),
            Expression::List(items) => {
                let list = items.iter().map(|item| item.evaluate(run)).collect::<Outcome<Vec<_>>>()?.into();
                run.ledger.weigh(&list).map(|()| list)
            }
            Expression::Joined(parts) => {
                let parts = parts.iter().map(|part| part.weighed(run).map(|value| to_text(&value)));
                parts.collect::<Outcome<String>>().map(Value::from)
            }
        }
    }

    /// For a value that is about to be gone over whole.
    fn weighed(&self, run: &mut Run) -> Outcome {
        let value = self.evaluate(run)?;
        run.ledger.weigh(&value)?;
        Ok(value)
    }

    fn holds(&self, run: &mut Run) -> Outcome<bool> {
        to_bool(&self.evaluate(run)?)
    }
}

/// Whatever is missing is null, as in a Java map.
pub(super) fn index(owner: &Value, key: &Value) -> Outcome {
    let found = match (owner, key) {
        (Value::Null, _) | (_, Value::Null) => None,
        (Value::Map(fields), Value::Text(name)) => fields.get(name),
        (Value::Map(fields), _) => fields.get(key.to_string().as_str()),
        (Value::List(items), _) if to_number(key).is_ok() => key.as_count().and_then(|at| items.get(at as usize)),
        _ => return fault(format!("{} has no part named by {}", owner.describe(), key.describe())),
    };
    Ok(found.cloned().unwrap_or_default())
}

pub(super) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Text(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(fields) => fields.is_empty(),
        _ => false,
    }
}

pub(super) fn binary(run: &mut Run, operator: Operator, left: &Value, right: &Value) -> Outcome {
    let either = |is_kind: fn(&Value) -> bool| is_kind(left) || is_kind(right);
    let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
    if !operator.is_arithmetic() && either(|value| matches!(value, Value::Null)) {
        return Ok(Value::Bool(match operator {
            Operator::Equal | Operator::AtMost | Operator::AtLeast => left == right,
            _ => operator == Operator::Unequal && left != right,
        }));
    }
    if operator.is_arithmetic() || either(|value| matches!(value, Value::Number(_))) {
        let (Ok(left), Ok(right)) = (to_number(left), to_number(right)) else {
            let advice = if operator == Operator::Add { "to join texts, write ${a}${b}" } else { "correct the data" };
            let (symbol, left, right) = (operator.symbol(), left.describe(), right.describe());
            return fault(format!("`{symbol}` expected two numbers, found {left} and {right}; {advice}"));
        };
        return operator.apply(run, &left.into(), &right.into());
    }
    if is_equality && either(|value| matches!(value, Value::Bool(_))) {
        return operator.apply(run, &to_bool(left)?.into(), &to_bool(right)?.into());
    }
    operator.apply(run, left, right)
}

fn to_number(value: &Value) -> Outcome<Decimal> {
    match value {
        Value::Number(number) => Ok(*number),
        Value::Null => Ok(Decimal::ZERO),
        Value::Text(text) if text.is_empty() => Ok(Decimal::ZERO),
        Value::Text(text) => parse_number(text.trim()).or_else(fault),
        _ => fault(format!("expected a number, found {}", value.describe())),
    }
}

pub(super) fn to_bool(value: &Value) -> Outcome<bool> {
    match value {
        Value::Bool(flag) => Ok(*flag),
        Value::Null => Ok(false),
        Value::Text(text) => Ok(text.eq_ignore_ascii_case("true")),
        _ => fault(format!("expected true or false, found {}", value.describe())),
    }
}

pub(super) fn to_text(value: &Value) -> String {
    if *value == Value::Null { String::new() } else { value.to_string() }
}
