//! Comparing and calculating, with no value ever read as one of another kind.

use std::cmp::Ordering;

use jiff::tz::TimeZone;
use rust_decimal::MathematicalOps;

use super::temporal::Temporal;
use crate::feel::operators::{self, or_null};
use crate::feel::syntax::Operator;
use crate::{Decimal, Value};

fn order(left: &Value, right: &Value, zone: &TimeZone) -> Option<Ordering> {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => Some(left.cmp(right)),
        (Value::Text(left), Value::Text(right)) => Some(left.cmp(right)),
        _ => {
            let (left, right) = Temporal::of(left)?.alike(Temporal::of(right)?, zone)?;
            left.partial_cmp(&right)
        }
    }
}

pub(in crate::feel) fn equal(left: &Value, right: &Value, zone: &TimeZone) -> Option<bool> {
    match (left, right) {
        (Value::Null, _) | (_, Value::Null) => Some(left == right),
        (Value::Date(_), Value::Instant(_)) | (Value::Instant(_), Value::Date(_)) => {
            order(left, right, zone).map(Ordering::is_eq)
        }
        _ => (std::mem::discriminant(left) == std::mem::discriminant(right)).then(|| left == right),
    }
}

/// For an operator that compares.
pub(in crate::feel) fn compare(operator: Operator, left: &Value, right: &Value, zone: &TimeZone) -> Option<bool> {
    let holds = match operator {
        Operator::Equal => return equal(left, right, zone),
        Operator::NotEqual => return equal(left, right, zone).map(|is_equal| !is_equal),
        Operator::Less => Ordering::is_lt,
        Operator::AtMost => Ordering::is_le,
        Operator::Greater => Ordering::is_gt,
        _ => Ordering::is_ge,
    };
    order(left, right, zone).map(holds)
}

pub(in crate::feel) fn apply(operator: Operator, left: &Value, right: &Value, zone: &TimeZone) -> Value {
    use Operator::*;
    match (operator, (Temporal::of(left), Temporal::of(right)), (left, right)) {
        (Equal | NotEqual | Less | AtMost | Greater | AtLeast, ..) => or_null(compare(operator, left, right, zone)),
        (Add, (Some(left), Some(right)), _) => or_null(left.add(right, zone)),
        (Subtract, (Some(left), Some(right)), _) => or_null(left.subtract(right, zone)),
        // The parser writes a minus sign as a subtraction from zero.
        (Subtract, (None, Some(duration)), (Value::Number(zero), _)) if zero.is_zero() => {
            or_null(duration.scale(Decimal::NEGATIVE_ONE))
        }
        (Multiply, (Some(duration), None), (_, Value::Number(factor)))
        | (Multiply, (None, Some(duration)), (Value::Number(factor), _)) => or_null(duration.scale(*factor)),
        (Divide, (Some(duration), None), (_, Value::Number(divisor))) => {
            or_null(Decimal::ONE.checked_div(*divisor).and_then(|factor| duration.scale(factor)))
        }
        (Divide, (Some(left), Some(right)), _) if left.alike(right, zone).is_some() => {
            operators::apply(Divide, &or_null(left.length()), &or_null(right.length()))
        }
        (Power, _, (Value::Number(base), Value::Number(exponent))) if !exponent.is_integer() => {
            or_null(base.checked_powd(*exponent).filter(|_| base.is_sign_positive()))
        }
        _ => operators::apply(operator, left, right),
    }
}
