//! The words and signs of a JUEL expression.

use crate::{Value, parse_number};

/// Flowable's functions are written `variables:get(name)`.
const FUNCTION_PREFIXES: [&str; 5] = ["variables:", "vars:", "var:", "collection:", "date:"];
/// Longer signs come before those that they start with.
const SIGNS: [&str; 23] = [
    "&&", "||", "==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%", "!", "?", ":", ".", ",", "(", ")", "[", "]",
    "}",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Literal(Value),
    Word(&'a str),
    /// The name after `variables:`.
    Prefixed(&'a str),
    Sign(&'static str),
}

impl Token<'_> {
    /// The operator that the token stands for, whichever way it is spelt.
    pub(super) fn sign(&self) -> Option<&'static str> {
        Some(match self {
            Token::Sign(sign) => sign,
            Token::Word("and") => "&&",
            Token::Word("or") => "||",
            Token::Word("not") => "!",
            Token::Word("eq") => "==",
            Token::Word("ne") => "!=",
            Token::Word("lt") => "<",
            Token::Word("le") => "<=",
            Token::Word("gt") => ">",
            Token::Word("ge") => ">=",
            Token::Word("div") => "/",
            Token::Word("mod") => "%",
            Token::Word("empty") => "empty",
            _ => return None,
        })
    }
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

pub(super) fn starts_with_function_prefix(text: &str) -> bool {
    FUNCTION_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
}

/// The token at the start of `text`, and its length in bytes.
pub(super) fn read(text: &str) -> Result<(Token<'_>, usize), String> {
    let Some(first) = text.chars().next() else { return Err("the expression has no closing `}`".into()) };
    if text.strip_prefix('.').unwrap_or(text).starts_with(|character: char| character.is_ascii_digit()) {
        return number(text);
    }
    if let Some(sign) = SIGNS.iter().find(|sign| text.starts_with(**sign)) {
        return Ok((Token::Sign(sign), sign.len()));
    }
    match first {
        '\'' | '"' => quoted(text, first),
        '=' => Err("found `=`; compare with `==`, and set with execution.setVariable('name', value)".into()),
        _ if is_name_character(first) => Ok(word(text)),
        _ => Err(crate::error::wide_punctuation(first).unwrap_or_else(|| format!("`{first}` has no meaning in JUEL"))),
    }
}

fn name(text: &str) -> &str {
    &text[..text.find(|character| !is_name_character(character)).unwrap_or(text.len())]
}

fn word(text: &str) -> (Token<'_>, usize) {
    let word = name(text);
    if starts_with_function_prefix(text) {
        let function = name(&text[word.len() + 1..]);
        let length = word.len() + 1 + function.len();
        if !function.is_empty() && text[length..].starts_with('(') {
            return (Token::Prefixed(&text[..length]), length);
        }
    }
    (Token::Word(word), word.len())
}

fn number(text: &str) -> Result<(Token<'_>, usize), String> {
    let bytes = text.as_bytes();
    let digits_from = |start: usize| start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_from(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits_from(end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        end = Some(digits_from(exponent)).filter(|last| *last > exponent).unwrap_or(end);
    }
    Ok((Token::Literal(parse_number(&text[..end]).map_err(|error| error.to_string())?.into()), end))
}

fn quoted(text: &str, quote: char) -> Result<(Token<'_>, usize), String> {
    let mut content = String::new();
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((offset, character)) = characters.next() {
        if character == quote {
            return Ok((Token::Literal(content.into()), offset + 1));
        }
        let escaped = characters.next_if(|(_, next)| character == '\\' && matches!(next, '\\' | '\'' | '"'));
        content.push(escaped.map_or(character, |(_, escaped)| escaped));
    }
    Err(format!("a text has no closing {quote}"))
}
