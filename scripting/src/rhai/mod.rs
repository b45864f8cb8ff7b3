//! Rhai, in a sandbox.
//!
//! Rhai's own limits do not protect the process, so safety rests on three rules instead:
//!
//! 1. The engine has no function but ours, and each of ours charges for the data that it handles (`engine`).
//! 2. Every script is rewritten so that each copy which Rhai makes of a value is charged, and its depth checked
//!    (`rewrite`). One budget of operations thereby bounds time, memory and nesting, the same way on every run.
//! 3. The stack that a script can need follows from its shape, and is set aside before it runs.

mod advice;
mod collections;
mod convert;
mod engine;
mod rewrite;
mod session;
mod shortcut;

use rhai::AST;

use crate::run::{Outcome, Run};
use crate::usage::Usage;
use crate::{Name, SyntaxError, Value};

pub(crate) use advice::unknown_function;
use engine::{ENGINE, MAX_SYNTAX_DEPTH};
pub(crate) use rewrite::is_built_in;
use shortcut::Shortcut;

/// Stack for one level of a syntax tree, when parsing or evaluating it. Unoptimised frames are far larger.
const LEVEL_STACK_BYTES: usize = if cfg!(debug_assertions) { 96 << 10 } else { 32 << 10 };
/// Levels' worth of stack for the functions at the leaves, which walk values of bounded depth.
const LEAF_LEVELS: usize = 6;

pub(crate) enum Program {
    Shortcut(Shortcut),
    Tree(Tree),
}

pub(crate) struct Tree {
    ast: AST,
    variables: Vec<ProcessVariable>,
    /// How deep evaluation can go, calls included.
    levels: usize,
    has_several_lines: bool,
}

/// A name that the script uses without declaring it.
#[derive(Clone)]
struct ProcessVariable {
    name: Name,
    /// Its name in Rhai's scope, which no `let` can shadow.
    alias: rhai::ImmutableString,
    changed_in_place: bool,
}

pub(crate) fn compile(code: &str, usage: &mut Usage) -> Result<Program, SyntaxError> {
    with_stack(code.len().min(MAX_SYNTAX_DEPTH), || {
        let ast = ENGINE.compile(code).map_err(|error| advice::syntax_error(code, &error))?;
        let tree = rewrite::rewrite(&ast, code, usage)?;
        Ok(Shortcut::find(&ast).map_or(Program::Tree(tree), Program::Shortcut))
    })
}

/// Code that defines functions, and does nothing else.
pub(crate) fn compile_functions(code: &str, usage: &mut Usage) -> Result<Tree, SyntaxError> {
    with_stack(code.len().min(MAX_SYNTAX_DEPTH), || {
        let ast = ENGINE.compile(code).map_err(|error| advice::syntax_error(code, &error))?;
        match ast.statements().iter().find(|statement| !statement.is_noop()) {
            Some(stray) => {
                let message = "a rule holds only functions; move this into one";
                Err(SyntaxError::invalid(advice::line(stray.position()), message))
            }
            None => rewrite::rewrite(&ast, code, usage),
        }
    })
}

impl Tree {
    /// The parameters of each of its functions that has this name.
    pub fn signatures(&self, name: &str) -> Vec<Vec<String>> {
        let named = self.ast.iter_fn_def().filter(|function| function.name.as_str() == name);
        named.map(|function| function.params.iter().map(ToString::to_string).collect()).collect()
    }

    pub fn call(&self, run: &mut Run, name: &str, arguments: &[Value]) -> Outcome {
        let arguments = arguments.iter().map(|value| convert::to_rhai(value, run.ledger));
        let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
        with_stack(self.levels, || session::run(self, run, |scope| ENGINE.call_fn(scope, &self.ast, name, arguments)))
    }
}

impl Program {
    pub fn run(&self, run: &mut Run) -> Outcome {
        match self {
            Program::Shortcut(shortcut) => shortcut.run(run),
            Program::Tree(tree) => with_stack(tree.levels, || {
                session::run(tree, run, |scope| ENGINE.eval_ast_with_scope(scope, &tree.ast))
            }),
        }
    }
}

/// Stays on the thread's own stack where that has room, as it has for most scripts.
fn with_stack<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    let bytes = (levels + LEAF_LEVELS) * LEVEL_STACK_BYTES;
    stacker::maybe_grow(bytes, bytes, work)
}
