//! The canonical layout. It works on tokens, so every comment is kept. Where a line breaks inside a value, and whether
//! a block is on one line, is the author's choice, as in gofmt; everything else is decided here. `breaks` settles the
//! line ends, `tables` lines up lists that are written as grids, and `page` does the spaces and indentation.

mod breaks;
mod page;
mod tables;

use super::roles::Role;
use super::token::Token;
use crate::diagnostic::{Diagnostic, Source};

/// The source in the canonical layout, or its syntax errors.
pub fn format(source: &Source) -> Result<String, Vec<Diagnostic>> {
    let (_, errors) = super::parse_file(source);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut items = breaks::items(source);
    tables::align(&mut items);
    Ok(page::write(&items))
}

/// A token that will be written: anything but white space.
struct Item<'a> {
    token: Token<'a>,
    role: Role,
    /// The line ends before it: two leave a blank line.
    breaks: usize,
    /// Extra spaces before it, in a table.
    padding: usize,
}

impl<'a> std::ops::Deref for Item<'a> {
    type Target = Token<'a>;

    fn deref(&self) -> &Token<'a> {
        &self.token
    }
}
