//! The cells of a decision table's inputs, which are also what may follow `in`.

use super::{COMPARISON, LEVELS, Parsed, Parser, SUM};
use crate::feel::syntax::{Node, Operator, Test};
use crate::feel::tokens::Token;

impl Parser<'_> {
    /// A whole cell.
    pub(super) fn cell(&mut self) -> Parsed {
        if matches!(self.rest, [] | [Token::Sign("-")]) {
            self.rest = &[];
            return Ok(Node::Literal(true.into()));
        }
        let is_negated = match self.rest {
            [Token::Word("not"), group @ ..] if group_length(group) == Some(group.len()) => self.take("not"),
            _ => false,
        };
        let tests = if is_negated { self.bracketed_tests()? } else { self.tests()? };
        Ok(Node::Passes { value: Node::Input.into(), tests, is_negated })
    }

    pub(super) fn tests_after_in(&mut self, value: Node) -> Parsed {
        let is_bracketed = self.rest.first() == Some(&Token::Sign("(")) && !self.is_at_range();
        let tests = if is_bracketed { self.bracketed_tests()? } else { vec![self.test(|it| it.binary(SUM))?] };
        Ok(Node::Passes { value: value.into(), tests, is_negated: false })
    }

    fn bracketed_tests(&mut self) -> Parsed<Vec<Test>> {
        self.require("(")?;
        self.tests().and_then(|tests| self.require(")").map(|()| tests))
    }

    fn tests(&mut self) -> Parsed<Vec<Test>> {
        let mut tests = vec![self.test(Self::expression)?];
        while self.take(",") {
            tests.push(self.test(Self::expression)?);
        }
        Ok(tests)
    }

    fn test(&mut self, operand: fn(&mut Self) -> Parsed) -> Parsed<Test> {
        if let Some(&(_, operator)) = LEVELS[COMPARISON].iter().find(|(sign, _)| self.take(sign)) {
            return Ok(Test::Bounds(vec![(operator, self.binary(SUM)?)]));
        }
        if self.is_at_range() {
            let lower = if self.take("[") { Operator::AtLeast } else { Operator::Greater };
            _ = lower == Operator::Greater && (self.take("(") || self.take("]"));
            let low = self.binary(SUM)?;
            self.require("..")?;
            let high = self.binary(SUM)?;
            let is_open = self.take(")") || self.take("[");
            let upper = if is_open { Operator::Less } else { self.require("]").map(|()| Operator::AtMost)? };
            return Ok(Test::Bounds(vec![(lower, low), (upper, high)]));
        }
        let mentions = self.input_mentions;
        let node = operand(self)?;
        Ok(if self.input_mentions > mentions { Test::Condition(node) } else { Test::Value(node) })
    }

    fn is_at_range(&self) -> bool {
        let [Token::Sign("[" | "(" | "]"), inside @ ..] = self.rest else { return false };
        let mut depth = 0;
        for token in inside {
            match token {
                Token::Sign("..") if depth == 0 => return true,
                Token::Sign("(" | "[" | "{") => depth += 1,
                Token::Sign(")" | "]" | "}" | ",") | Token::Word("in") if depth == 0 => return false,
                Token::Sign(")" | "]" | "}") => depth -= 1,
                _ => {}
            }
        }
        false
    }
}

/// How many tokens a `not(…)` has after its name. The brackets of ranges need not pair up, so a cell with one is taken
/// to be a single group if it ends like one.
fn group_length(tokens: &[Token]) -> Option<usize> {
    let [Token::Sign("("), .., Token::Sign(")")] = tokens else { return None };
    if tokens.contains(&Token::Sign("..")) {
        return Some(tokens.len());
    }
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(*token == Token::Sign("(")) - i32::from(*token == Token::Sign(")"));
        depth == 0
    };
    tokens.iter().position(closes).map(|last| last + 1)
}
