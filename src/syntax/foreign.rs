//! Tokens that are not in the language: other languages' signs, and what word processors put in place of ours.

use super::token::{Kind, Token};
use crate::diagnostic::{Code, Diagnostic, Source, Span};

pub fn is_mistake(token: &Token) -> bool {
    use Kind::*;
    matches!(token.kind, UnclosedString | ForeignString | ForeignNumber | ForeignComment | ForeignOperator | Unknown)
}

/// Whether the text around this mistake reads as meant once it is taken for white space.
pub fn is_blank(_source: &Source, _before: Option<Token>, token: Token) -> bool {
    token.kind == Kind::ForeignComment
}

pub fn explain(source: &Source, _before: Option<Token>, token: Token) -> Diagnostic {
    Diagnostic::new(Code::Syntax, format!("`{}` is not part of the language", token.text))
        .label(Span::new(source.id, token.range()), "not understood")
}
