//! Builds declarations from the grammar's pairs.

use super::ast::{Binder, Clause, Declaration, DeclarationKind, Expr, Family, GoalKind, Index, Pattern, Setting};
use super::parser::{Pair, Parser, Parts, Rule};

impl Parser<'_> {
    pub fn declarations(&mut self, parts: Parts) -> Vec<Declaration> {
        let mut declarations: Vec<Declaration> = Vec::new();
        for pair in parts {
            let span = self.span(&pair);
            let kind = match pair.as_rule() {
                Rule::broken => self.broken_declaration(span),
                _ => self.declaration(pair),
            };
            let is_rest = matches!(kind, DeclarationKind::Broken { .. }) && self.continues_above(span);
            if let Some(above) = declarations.last_mut().filter(|_| is_rest) {
                above.kind = self.hollow_declaration(above.span);
            }
            declarations.push(Declaration { span, kind });
        }
        declarations
    }

    pub fn binder(&mut self, pair: Pair) -> Binder {
        let mut parts = Parts::of(pair);
        Binder { pattern: self.pattern(parts.pop()), items: self.expression(parts.pop()) }
    }

    pub fn pattern(&self, pair: Pair) -> Pattern {
        if pair.as_rule() == Rule::name {
            return Pattern::Name(self.name(pair));
        }
        let span = self.span(&pair);
        let has_comma = pair.clone().into_inner().any(|part| part.as_rule() == Rule::comma);
        let mut items: Vec<_> = Parts::of(pair).map(|part| self.pattern(part)).collect();
        if items.len() == 1 && !has_comma { items.remove(0) } else { Pattern::Tuple(items, span) }
    }

    pub fn optional_expression(&mut self, parts: &mut Parts) -> Option<Expr> {
        parts.accept(Rule::expression).map(|pair| self.expression(pair))
    }

    fn declaration(&mut self, pair: Pair) -> DeclarationKind {
        use super::parser::Rule;
        use DeclarationKind::*;
        let rule = pair.as_rule();
        let parts = &mut Parts::of(pair);
        let word = parts.pop().as_rule();
        match rule {
            Rule::title => Title(self.string(parts.pop())),
            Rule::import => Use { path: self.string(parts.pop()), with: self.settings(parts) },
            Rule::param => {
                let name = self.name(parts.pop());
                let first = self.expression(parts.pop());
                match self.optional_expression(parts) {
                    Some(default) => Param { name, allowed: Some(first), default },
                    None => Param { name, allowed: None, default: first },
                }
            }
            Rule::constant => Const { name: self.name(parts.pop()), value: self.expression(parts.pop()) },
            Rule::enumeration => {
                Enum { name: self.name(parts.pop()), members: parts.map(|part| self.name(part)).collect() }
            }
            Rule::definition => {
                let name = self.name(parts.pop());
                let parameters = Parts::of(parts.pop()).map(|part| self.pattern(part)).collect();
                match self.optional_expression(parts) {
                    Some(body) => Function { name, parameters, body },
                    None => Procedure { name, parameters, body: self.block(parts.pop()) },
                }
            }
            Rule::state => State {
                name: self.name(parts.pop()),
                indices: self.indices(parts),
                domain: self.expression(parts.pop()),
                initial: self.optional_expression(parts),
            },
            Rule::start => Start {
                name: parts.accept(Rule::name).map(|part| self.name(part)),
                with: self.settings(parts),
                body: self.block(parts.pop()),
            },
            Rule::action => {
                Move { family: self.family(parts.pop()), options: self.settings(parts), body: self.block(parts.pop()) }
            }
            Rule::never => Never { condition: self.expression(parts.pop()), options: self.settings(parts) },
            Rule::unknown => Unknown {
                name: self.name(parts.pop()),
                indices: self.indices(parts),
                domain: self.expression(parts.pop()),
                options: self.settings(parts),
            },
            Rule::constraint => DeclarationKind::Rule {
                condition: self.expression(parts.pop()),
                clauses: std::iter::from_fn(|| self.clause(parts)).collect(),
                options: self.settings(parts),
            },
            Rule::clue => Clue {
                name: self.name(parts.pop()),
                indices: self.indices(parts),
                value: self.expression(parts.pop()),
                condition: self.optional_expression(parts),
                options: self.settings(parts),
            },
            Rule::objective => {
                Objective { is_maximum: word == Rule::maximise_word, value: self.expression(parts.pop()) }
            }
            Rule::goal => {
                let certain = parts.accept(Rule::certain_word).map(|_| GoalKind::Certain);
                let known = parts.accept(Rule::known_word).map(|_| GoalKind::Known);
                Goal { kind: certain.or(known).unwrap_or(GoalKind::Bell), value: self.expression(parts.pop()) }
            }
            Rule::symmetry => Symmetry { family: self.family(parts.pop()), body: self.block(parts.pop()) },
            Rule::board => Board { cells: self.expression(parts.pop()), options: self.settings(parts) },
            Rule::piece => Piece {
                family: self.family(parts.pop()),
                shape: self.expression(parts.pop()),
                options: self.settings(parts),
            },
            Rule::show => Show { value: self.expression(parts.pop()), options: self.settings(parts) },
            Rule::expect => Expect {
                slow: parts.accept(Rule::slow_word).is_some(),
                condition: self.expression(parts.pop()),
                with: self.settings(parts),
                from: parts.next().map(|part| self.name(part)),
            },
            _ => unreachable!("{rule:?} is not a declaration"),
        }
    }

    fn family(&mut self, pair: Pair) -> Family {
        let parts = &mut Parts::of(pair);
        Family {
            name: self.name(parts.pop()),
            parameters: std::iter::from_fn(|| parts.accept(Rule::binder)).map(|part| self.binder(part)).collect(),
            condition: self.optional_expression(parts),
        }
    }

    fn clause(&mut self, parts: &mut Parts) -> Option<Clause> {
        let binder = parts.accept(Rule::binder).map(|part| Clause::For(self.binder(part)));
        binder.or_else(|| self.optional_expression(parts).map(Clause::If))
    }

    fn indices(&mut self, parts: &mut Parts) -> Vec<Index> {
        parts.accept(Rule::indices).into_iter().flat_map(Parts::of).map(|part| self.index(part)).collect()
    }

    fn index(&mut self, pair: Pair) -> Index {
        let parts = &mut Parts::of(pair);
        let pattern = parts.accept(Rule::name).or_else(|| parts.accept(Rule::patterns));
        Index { pattern: pattern.map(|part| self.pattern(part)), items: self.expression(parts.pop()) }
    }

    pub fn settings(&mut self, parts: &mut Parts) -> Vec<Setting> {
        let settings = parts.accept(Rule::settings).into_iter().flat_map(Parts::of).map(Parts::of);
        settings
            .map(|mut parts| Setting { name: self.name(parts.pop()), value: self.optional_expression(&mut parts) })
            .collect()
    }
}
