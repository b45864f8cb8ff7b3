//! Testing a value against the cell of a decision table.

use jiff::tz::TimeZone;

use super::{Evaluator, Outcome};
use crate::Value;
use crate::feel::Expression;
use crate::feel::operators::{or_null, truth};
use crate::feel::standard::operators::{compare, equal};
use crate::feel::syntax::{Node, Test};

impl Evaluator {
    /// For an expression from [`Expression::parse_tests`].
    pub fn passes(&mut self, tests: &Expression, input: &Value) -> Outcome<bool> {
        self.input = input.clone();
        Ok(self.value(&tests.root)? == Value::Bool(true))
    }

    /// The values that a cell compares its input with, if it does nothing else and they never change.
    pub fn bounds(&mut self, tests: &Expression) -> Option<Vec<Value>> {
        let mut nodes = Vec::new();
        if let Node::Passes { tests: all, .. } = &*tests.root {
            for test in all {
                match test {
                    Test::Bounds(bounds) => nodes.extend(bounds.iter().map(|(_, node)| node)),
                    Test::Value(node) => nodes.push(node),
                    Test::Condition(_) => return None,
                }
            }
        }
        let values = nodes.into_iter().map(|node| self.value(node).ok());
        tests.is_constant().then(|| values.collect::<Option<Vec<_>>>())?
    }

    /// Null, if no test holds and some test made no sense.
    pub(super) fn passes_any(&mut self, value: &Node, tests: &[Test], is_negated: bool) -> Outcome {
        let value = self.weighed(value)?;
        let (outer, mut result) = (std::mem::replace(&mut self.input, value), Some(false));
        for test in tests {
            match self.holds_for_input(test)? {
                Some(false) => {}
                None => result = None,
                Some(true) => {
                    result = Some(true);
                    break;
                }
            }
        }
        self.input = outer;
        Ok(or_null(result.map(|passes| passes != is_negated)))
    }

    fn holds_for_input(&mut self, test: &Test) -> Outcome<Option<bool>> {
        match test {
            Test::Condition(node) => Ok(truth(&self.value(node)?)),
            Test::Bounds(bounds) => {
                for (operator, node) in bounds {
                    let bound = self.weighed(node)?;
                    match compare(*operator, &self.input, &bound, self.zone()) {
                        Some(true) => {}
                        otherwise => return Ok(otherwise),
                    }
                }
                Ok(Some(true))
            }
            Test::Value(node) => {
                let value = self.weighed(node)?;
                let is_input = |value: &Value| equal(&self.input, value, self.zone());
                Ok(match (is_input(&value), &value) {
                    (Some(true), _) => Some(true),
                    (_, Value::List(items)) => Some(items.iter().any(|item| is_input(item) == Some(true))),
                    // A condition on other variables decides by itself.
                    (_, Value::Bool(flag)) if !matches!(node, Node::Literal(_)) => Some(*flag),
                    (is_equal, _) => is_equal,
                })
            }
        }
    }

    pub(super) fn zone(&self) -> &TimeZone {
        static UTC: TimeZone = TimeZone::UTC;
        self.now.as_ref().map_or(&UTC, |now| now.time_zone())
    }
}
