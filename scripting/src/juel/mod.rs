//! JUEL, the expression language of Camunda 7 and Flowable, with its own coercions.

mod decision_functions;
mod evaluate;
mod methods;
mod parser;
mod resolve;
mod tokens;

use crate::usage::Usage;
use crate::{Piece, Script, Source, SyntaxError};

pub(crate) use evaluate::Expression;
use parser::{Call, Syntax};

/// Compiles text with any number of `${…}` and `#{…}`.
pub(crate) fn compile(text: &str, usage: &mut Usage) -> Result<Expression, SyntaxError> {
    resolve::resolve(parser::parse(text)?, usage)
}

/// Nothing, if the text does not parse.
pub(crate) fn pieces(text: &str) -> Option<Vec<Piece>> {
    let (parts, places) = parser::split(text).ok()?;
    let piece = |(position, part): (usize, Syntax)| match part {
        Syntax::Literal(words) if position % 2 == 0 => Piece::Literal(words.to_string()),
        _ => Piece::Computed(Script::text(&text[places[position / 2].clone()])),
    };
    let mut pieces: Vec<_> = parts.into_iter().enumerate().map(piece).collect();
    // As in `parse`, blanks around a lone expression do not count.
    let is_blank = |piece: &Piece| matches!(piece, Piece::Literal(words) if words.trim().is_empty());
    if matches!(&pieces[..], [before, _, after] if is_blank(before) && is_blank(after)) {
        return Some(vec![pieces.swap_remove(1)]);
    }
    pieces.retain(|piece| !matches!(piece, Piece::Literal(words) if words.is_empty()));
    Some(pieces)
}

/// Whether code is JUEL. `#{` also opens a Rhai map, which is empty or goes on with a name and a colon.
pub(crate) fn is_juel(code: &str) -> bool {
    let code = code.trim_start();
    let Some(inside) = code.strip_prefix("#{").map(str::trim_start) else { return code.starts_with("${") };
    let after_name = match inside.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').map_or("", |(_, rest)| rest),
        None => inside.trim_start_matches(tokens::is_name_character),
    };
    let is_map = after_name.trim_start().starts_with(':') || inside.starts_with(['}', '/']);
    !is_map || (tokens::starts_with_function_prefix(inside) && parser::parse(code).is_ok())
}

/// A call of a Java bean, which a service task turns into a job.
#[derive(Clone, Debug, PartialEq)]
pub struct BeanCall {
    pub bean: String,
    /// Nothing where the expression only names the bean.
    pub method: Option<String>,
    pub arguments: Vec<Source>,
}

/// Reads `${mailer.send(execution, to)}` or `${mailer}`, but no method of `execution`.
///
/// A bean looks just like a variable, so any name is taken for one, even in `${orders.get(id)}`.
pub fn bean_call(text: &str) -> Option<BeanCall> {
    match parser::parse(text).ok()? {
        Syntax::Name(bean, _) => Some(BeanCall { bean, method: None, arguments: Vec::new() }),
        Syntax::Call(Call { target: Some(target), name, arguments, .. }) => {
            let bean = bean_name(&target)?;
            let arguments = arguments.into_iter().map(|(argument, written)| match argument {
                Syntax::Name(name, _) if name == "execution" => Source::Text("${null}".into()),
                _ => Source::Text(format!("${{{}}}", text[written].trim())),
            });
            (bean.split('.').next() != Some("execution")).then(|| BeanCall {
                bean,
                method: Some(name),
                arguments: arguments.collect(),
            })
        }
        _ => None,
    }
}

fn bean_name(target: &Syntax) -> Option<String> {
    match target {
        Syntax::Name(name, _) => Some(name.clone()),
        Syntax::Property(owner, name) => Some(format!("{}.{name}", bean_name(owner)?)),
        _ => None,
    }
}
