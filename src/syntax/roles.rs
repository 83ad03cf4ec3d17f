//! What only the grammar can tell about a token: most keywords are keywords only in their own spot.

use hashbrown::HashMap;

use super::parser::{Parser, Rule};
use super::token::{self, DECLARATION_WORDS, Kind, Token};
use crate::diagnostic::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// The first token of a declaration or statement that does not begin with a keyword.
    Head,
    /// The keyword that begins a declaration or statement.
    HeadKeyword,
    Keyword,
    /// The `{` of a block of statements.
    Block,
}

/// Every token of the source, which may be broken, with its role.
pub fn roles(source: &Source) -> impl Iterator<Item = (Token<'_>, Role)> {
    let whole = 0..source.text.len();
    let (roles, _) = Parser::run(source, whole.clone(), Rule::file, |_, declarations| {
        let mut roles = HashMap::new();
        for declaration in declarations {
            roles.insert(declaration.as_span().start(), Role::HeadKeyword);
            for pair in declaration.into_inner().flatten() {
                let start = pair.as_span().start();
                match pair.as_rule() {
                    Rule::block => {
                        let statements = pair
                            .into_inner()
                            .filter(|part| !matches!(part.as_rule(), Rule::open_brace | Rule::close_brace));
                        roles.extend(statements.map(|statement| (statement.as_span().start(), Role::Head)));
                        roles.insert(start, Role::Block);
                    }
                    Rule::certain_word | Rule::known_word | Rule::slow_word | Rule::from_word => {
                        roles.insert(start, Role::Keyword);
                    }
                    _ => {}
                }
            }
        }
        roles
    });
    let roles = roles.unwrap_or_default();
    token::tokens(&source.text, whole).map(move |token| {
        let role = match (roles.get(&token.start), token.kind) {
            (Some(Role::HeadKeyword), _) if !DECLARATION_WORDS.contains(&token.text) => Role::Head,
            (Some(Role::Head), Kind::Reserved) => Role::HeadKeyword,
            (Some(&role), _) => role,
            (None, Kind::Reserved) => Role::Keyword,
            (None, _) => Role::Plain,
        };
        (token, role)
    })
}

impl Role {
    pub fn is_keyword(self) -> bool {
        matches!(self, Role::Keyword | Role::HeadKeyword)
    }

    pub fn is_head(self) -> bool {
        matches!(self, Role::Head | Role::HeadKeyword)
    }
}
