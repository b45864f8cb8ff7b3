//! The tree of an expression.

use jiff::Span;

use super::functions::Function;
use crate::{Name, Value};

#[derive(Debug)]
pub(super) enum Node {
    Literal(Value),
    Variable(Name),
    /// Over a list, it takes the field from each item.
    Field(Box<Node>, Name),
    /// `list[1]`
    Index(Box<Node>, Box<Node>),
    /// `list[price > 5]`
    Filter(Box<Node>, Box<Node>),
    List(Vec<Node>),
    Context(Vec<(Name, Node)>),
    Binary(Operator, Box<Node>, Box<Node>),
    In(Box<Node>, Box<Node>),
    /// Whether the first lies between the others, each of which comes with its comparison.
    Within(Box<Node>, Box<[(Operator, Node); 2]>),
    If(Box<[Node; 3]>),
    /// The name of each item, the list, and the body.
    Each(Quantifier, Name, Box<Node>, Box<Node>),
    /// With no function, one that only the viewer has.
    Call(Option<&'static Function>, Vec<Node>),
    /// A date plus a fixed duration.
    Shift(Box<Node>, Box<Span>),
    /// The time from the second date to the first, in units of so many seconds.
    Elapsed(Box<[Node; 2]>, i64),
    /// Has the same value in every row of a list, and so is worked out once.
    Shared(Box<Node>),
    /// The value that unary tests are put to.
    Input,
    /// Whether a value passes any of some unary tests.
    Passes {
        value: Box<Node>,
        tests: Vec<Test>,
        is_negated: bool,
    },
}

#[derive(Debug)]
pub(super) enum Test {
    /// `< 5`, or both ends of `[1..5]`.
    Bounds(Vec<(Operator, Node)>),
    /// `"gold"`, a list to be found in, or a condition on other variables.
    Value(Node),
    /// `starts with(?, "a")`
    Condition(Node),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Quantifier {
    For,
    Some,
    Every,
}

impl Node {
    pub fn unshared(&self) -> &Node {
        if let Node::Shared(inner) = self { inner } else { self }
    }

    pub fn into_unshared(self) -> Node {
        if let Node::Shared(inner) = self { *inner } else { self }
    }

    /// The arguments, if this calls one of these functions.
    pub fn call_of(&self, names: &[&str]) -> Option<&[Node]> {
        match self.unshared() {
            Node::Call(Some(function), arguments) if names.contains(&function.name) => Some(arguments),
            _ => None,
        }
    }

    /// Whether, in brackets, it picks items and not a position.
    pub fn is_test(&self) -> bool {
        use Operator::*;
        match self.unshared() {
            Node::Binary(operator, ..) => !matches!(operator, Add | Subtract | Multiply | Divide | Power),
            Node::In(..)
            | Node::Within(..)
            | Node::Passes { .. }
            | Node::Each(Quantifier::Some | Quantifier::Every, ..) => true,
            _ => false,
        }
    }
}
