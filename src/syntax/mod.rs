//! Text to syntax tree. Knows nothing of what names mean.
//!
//! `token` cuts the text into tokens. `prepare` refuses bad tokens and brackets and decides which line ends run on.
//! `grammar/puz.pest` parses what is left, skipping each declaration or statement that it cannot read. `declarations`,
//! `statements` and `expressions` build the tree, and `recover` deals with the parts that were skipped: `stuck` finds
//! the place of the mistake, and `habits` its cause.

pub mod ast;
mod brackets;
mod declarations;
mod expressions;
mod foreign;
mod format;
mod habits;
mod parser;
mod prepare;
mod recover;
pub mod roles;
mod statements;
mod strings;
mod stuck;
#[cfg(test)]
mod tests;
pub mod token;

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Source};
pub use format::format;
use parser::{Parser, Rule};
pub use stuck::form;

/// How deep brackets, and what nests like them, may go.
pub const MAX_NESTING: usize = 100;

/// Every declaration, with a `Broken` node wherever one of the errors was found.
pub fn parse_file(source: &Source) -> (Vec<ast::Declaration>, Vec<Diagnostic>) {
    let (declarations, errors) =
        Parser::run(source, 0..source.text.len(), Rule::file, |parser, parts| parser.declarations(parts));
    (declarations.unwrap_or_default(), errors)
}

/// The one expression in this range of the source.
pub fn parse_expression(source: &Source, range: Range<usize>) -> Result<ast::Expr, Vec<Diagnostic>> {
    faultless(Parser::run(source, range, Rule::whole_expression, |parser, mut parts| parser.expression(parts.pop())))
}

/// A source that is the inside of a block, as `--state` is.
pub fn parse_statements(source: &Source) -> Result<ast::Block, Vec<Diagnostic>> {
    parse_statements_in(source, source.whole().range())
}

pub fn parse_statements_in(source: &Source, range: Range<usize>) -> Result<ast::Block, Vec<Diagnostic>> {
    faultless(Parser::run(source, range, Rule::statements, |parser, parts| parser.statements(parts)))
}

/// The one move in this range of the source, written as after `do`.
pub fn parse_move(source: &Source, range: Range<usize>) -> Result<ast::MoveCall, Vec<Diagnostic>> {
    faultless(Parser::run(source, range, Rule::whole_move, |parser, mut parts| parser.move_call(parts.pop())))
}

fn faultless<T>((tree, errors): (Option<T>, Vec<Diagnostic>)) -> Result<T, Vec<Diagnostic>> {
    tree.filter(|_| errors.is_empty()).ok_or(errors)
}
