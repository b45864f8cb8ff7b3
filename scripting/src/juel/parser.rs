//! From text with `${…}` to a syntax tree of bounded depth.

use std::ops::Range;

use super::tokens::{self, Token};
use crate::{SyntaxError, Value};

/// Bounds the recursion of the parser, and of everything that walks its tree.
const MAX_DEPTH: usize = 100;
/// From the loosest binding to the tightest.
const PRECEDENCE: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

pub(super) enum Syntax {
    Literal(Value),
    /// With its line.
    Name(String, u32),
    Property(Box<Syntax>, String),
    Index(Box<[Syntax; 2]>),
    Call(Call),
    Unary(&'static str, Box<Syntax>),
    Binary(&'static str, Box<[Syntax; 2]>),
    Choice(Box<[Syntax; 3]>),
    List(Vec<Syntax>),
    /// Parts that are joined as text.
    Joined(Vec<Syntax>),
}

pub(super) struct Call {
    pub target: Option<Box<Syntax>>,
    /// Written with `variables:`.
    pub prefixed: bool,
    pub name: String,
    /// Each with its place in the text.
    pub arguments: Vec<(Syntax, Range<usize>)>,
    pub line: u32,
}

/// A tree, and its height.
type Parsed = Result<(Syntax, usize), SyntaxError>;

/// Literal text and expressions by turns, with the place of each `${…}`.
pub(super) fn split(text: &str) -> Result<(Vec<Syntax>, Vec<Range<usize>>), SyntaxError> {
    let mut parser = Parser { text, offset: 0, line: 1, depth: 0 };
    let (mut parts, mut places, mut literal) = (Vec::new(), Vec::new(), String::new());
    while let Some(character) = parser.rest().chars().next() {
        let opens = |text: &str| text.starts_with("${") || text.starts_with("#{");
        if character == '\\' && opens(&parser.rest()[1..]) {
            literal.push_str(&parser.rest()[1..3]);
            parser.advance(3);
        } else if opens(parser.rest()) {
            let start = parser.offset;
            parser.advance(2);
            parts.extend([Syntax::Literal(std::mem::take(&mut literal).into()), parser.expression()?.0]);
            parser.expect("}")?;
            places.push(start..parser.offset);
        } else {
            literal.push(character);
            parser.advance(character.len_utf8());
        }
    }
    parts.push(Syntax::Literal(literal.into()));
    Ok((parts, places))
}

pub(super) fn parse(text: &str) -> Result<Syntax, SyntaxError> {
    let (mut parts, _) = split(text)?;
    let is_blank = |part: &Syntax| matches!(part, Syntax::Literal(Value::Text(text)) if text.trim().is_empty());
    Ok(match parts.as_slice() {
        [_] => parts.swap_remove(0),
        // XML is often indented around a lone expression.
        [before, _, after] if is_blank(before) && is_blank(after) => parts.swap_remove(1),
        _ => Syntax::Joined(parts),
    })
}

struct Parser<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn advance(&mut self, bytes: usize) {
        self.line += self.rest()[..bytes].matches('\n').count() as u32;
        self.offset += bytes;
    }

    fn peek(&mut self) -> Result<(Token<'a>, usize), SyntaxError> {
        self.advance(self.rest().len() - self.rest().trim_start().len());
        tokens::read(self.rest()).map_err(|message| SyntaxError::invalid(self.line, message))
    }

    fn take_any(&mut self, signs: &[&str]) -> Result<Option<&'static str>, SyntaxError> {
        let (token, length) = self.peek()?;
        Ok(token.sign().filter(|sign| signs.contains(sign)).inspect(|_| self.advance(length)))
    }

    fn take(&mut self, sign: &str) -> Result<bool, SyntaxError> {
        Ok(self.take_any(&[sign])?.is_some())
    }

    fn expect(&mut self, sign: &str) -> Result<(), SyntaxError> {
        if self.take(sign)? { Ok(()) } else { self.unexpected(&format!("`{sign}`")) }
    }

    fn unexpected<T>(&mut self, expected: &str) -> Result<T, SyntaxError> {
        let length = self.peek()?.1;
        let found = crate::value::excerpt(&self.rest()[..length]);
        Err(SyntaxError::invalid(self.line, format!("expected {expected}, found `{found}`")))
    }

    fn within_depth(&self, depth: usize) -> Result<usize, SyntaxError> {
        if depth <= MAX_DEPTH {
            return Ok(depth);
        }
        let message =
            format!("an expression may chain or nest {MAX_DEPTH} operations, and this one has more; split it");
        Err(SyntaxError::invalid(self.line, message))
    }

    fn node(&self, syntax: Syntax, tallest_child: usize) -> Parsed {
        Ok((syntax, self.within_depth(tallest_child + 1)?))
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.depth = self.within_depth(self.depth + 1)?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn expression(&mut self) -> Parsed {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            if !parser.take("?")? {
                return Ok(condition);
            }
            let yes = parser.expression()?;
            parser.expect(":")?;
            let no = parser.expression()?;
            parser.node(Syntax::Choice(Box::new([condition.0, yes.0, no.0])), condition.1.max(yes.1).max(no.1))
        })
    }

    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.unary()?;
        loop {
            let (token, length) = self.peek()?;
            let Some(sign) = token.sign() else { return Ok(left) };
            let level = PRECEDENCE.iter().position(|signs| signs.contains(&sign));
            let Some(level) = level.filter(|level| *level >= loosest) else { return Ok(left) };
            self.advance(length);
            let right = self.nested(|parser| parser.binary(level + 1))?;
            left = self.node(Syntax::Binary(sign, Box::new([left.0, right.0])), left.1.max(right.1))?;
        }
    }

    fn unary(&mut self) -> Parsed {
        if let Some(sign) = self.take_any(&["!", "-", "empty"])? {
            let operand = self.nested(Self::unary)?;
            return self.node(Syntax::Unary(sign, Box::new(operand.0)), operand.1);
        }
        let mut value = self.primary()?;
        while let Some(sign) = self.take_any(&[".", "["])? {
            value = if sign == "." { self.member(value)? } else { self.index(value)? };
        }
        Ok(value)
    }

    fn index(&mut self, (owner, height): (Syntax, usize)) -> Parsed {
        let index = self.expression()?;
        self.expect("]")?;
        self.node(Syntax::Index(Box::new([owner, index.0])), height.max(index.1))
    }

    fn member(&mut self, (owner, height): (Syntax, usize)) -> Parsed {
        let (Token::Word(name), length) = self.peek()? else { return self.unexpected("a name after the dot") };
        self.advance(length);
        if self.take("(")? {
            return self.call(Some((owner, height)), name, false);
        }
        self.node(Syntax::Property(Box::new(owner), name.into()), height)
    }

    fn primary(&mut self) -> Parsed {
        let (token, length) = self.peek()?;
        if token.sign().is_some_and(|sign| sign != "(" && sign != "[") {
            return self.unexpected("a value");
        }
        self.advance(length);
        let leaf = match token {
            Token::Literal(value) => Syntax::Literal(value),
            Token::Word("null") => Syntax::Literal(Value::Null),
            Token::Word(word @ ("true" | "false")) => Syntax::Literal((word == "true").into()),
            Token::Word(name) | Token::Prefixed(name) => match self.take("(")? {
                true => return self.call(None, name, matches!(token, Token::Prefixed(_))),
                false => Syntax::Name(name.into(), self.line),
            },
            Token::Sign("(") => return self.expression().and_then(|inner| self.expect(")").map(|()| inner)),
            Token::Sign(_) => {
                let (items, height) = self.items("]")?;
                return self.node(Syntax::List(items.into_iter().map(|(item, _)| item).collect()), height);
            }
        };
        Ok((leaf, 1))
    }

    fn call(&mut self, target: Option<(Syntax, usize)>, name: &str, prefixed: bool) -> Parsed {
        let line = self.line;
        let (arguments, height) = self.items(")")?;
        let height = height.max(target.as_ref().map_or(0, |target| target.1));
        let target = target.map(|target| Box::new(target.0));
        self.node(Syntax::Call(Call { target, prefixed, name: name.into(), arguments, line }), height)
    }

    #[expect(clippy::type_complexity, reason = "the items with their places, and the tallest one's height")]
    fn items(&mut self, close: &str) -> Result<(Vec<(Syntax, Range<usize>)>, usize), SyntaxError> {
        let (mut items, mut tallest) = (Vec::new(), 0);
        while !self.take(close)? {
            if !items.is_empty() {
                self.expect(",")?;
            }
            let start = self.offset;
            let (item, height) = self.expression()?;
            items.push((item, start..self.offset));
            tallest = height.max(tallest);
        }
        Ok((items, tallest))
    }
}
