//! Builds statements from the grammar's pairs.

use super::ast::{Block, Expr, ExprKind, MoveCall, Operator, Statement, StatementKind};
use super::parser::{Pair, Parser, Parts, Rule};
use crate::diagnostic::{Code, Diagnostic};

impl Parser<'_> {
    pub fn block(&mut self, pair: Pair) -> Block {
        self.statements(Parts::of(pair))
    }

    pub fn statements(&mut self, parts: Parts) -> Block {
        let mut block: Block = Vec::new();
        for pair in parts {
            let span = self.span(&pair);
            let mut options = Vec::new();
            let kind = match pair.as_rule() {
                Rule::broken => self.broken_statement(span),
                Rule::effect => self.effect(Parts::of(pair)),
                Rule::branch => self.branch(Parts::of(pair)),
                Rule::repeat => {
                    let mut parts = Parts::of(pair);
                    StatementKind::For { binder: self.binder(parts.pop()), body: self.block(parts.pop()) }
                }
                rule => {
                    let parts = &mut Parts::of(pair);
                    let kind = self.command(rule, parts);
                    options = self.settings(parts);
                    kind
                }
            };
            let is_rest = matches!(kind, StatementKind::Broken { .. }) && self.continues_above(span);
            if let Some(above) = block.last_mut().filter(|_| is_rest) {
                above.kind = self.hollow_statement(above.span);
            }
            block.push(Statement { span, kind, options });
        }
        block
    }

    pub fn move_call(&mut self, pair: Pair) -> MoveCall {
        let span = self.span(&pair);
        let parts = &mut Parts::of(pair);
        MoveCall {
            span,
            name: self.name(parts.pop()),
            arguments: parts.accept(Rule::move_arguments).map_or(Vec::new(), |part| self.expressions(Parts::of(part))),
            power: parts.accept(Rule::integer).and_then(|part| self.power(&part)),
            inverse: parts.accept(Rule::prime).is_some(),
            choices: parts.next().map_or(Vec::new(), |part| self.expressions(Parts::of(part))),
        }
    }

    fn power(&mut self, pair: &Pair) -> Option<u32> {
        let power = pair.as_str().replace('_', "").parse().ok();
        if power.is_none() {
            let error = Diagnostic::new(Code::WrongNumber, "this power is too large");
            self.report(error.label(self.span(pair), "a move may be repeated at most 4,294,967,295 times"));
        }
        power
    }

    /// A statement that begins with a word of its own and has no block.
    fn command(&mut self, rule: Rule, parts: &mut Parts) -> StatementKind {
        use StatementKind::*;
        parts.pop();
        match rule {
            Rule::binding => Let { pattern: self.pattern(parts.pop()), value: self.expression(parts.pop()) },
            Rule::require => Require(self.expression(parts.pop())),
            Rule::assume => Assume(self.expression(parts.pop())),
            Rule::observe => Observe(std::iter::from_fn(|| self.optional_expression(parts)).collect()),
            Rule::choose => Choose { binder: self.binder(parts.pop()), condition: self.optional_expression(parts) },
            Rule::hide => match parts.accept(Rule::name) {
                Some(name) => SecretSymmetry(self.name(name)),
                None => Secret { binder: self.binder(parts.pop()), condition: self.optional_expression(parts) },
            },
            Rule::win => Win,
            Rule::perform => Do(parts.map(|part| self.move_call(part)).collect()),
            _ => unreachable!("{rule:?} is not a statement"),
        }
    }

    fn branch(&mut self, mut parts: Parts) -> StatementKind {
        let mut branches = Vec::new();
        while let Some(condition) = self.optional_expression(&mut parts) {
            branches.push((condition, self.block(parts.pop())));
        }
        StatementKind::If { branches, otherwise: parts.next().map(|part| self.block(part)) }
    }

    /// An assignment or a call.
    fn effect(&mut self, mut parts: Parts) -> StatementKind {
        let target = self.expression(parts.pop());
        let adds = parts.accept(Rule::add_assign).map(|_| Operator::Add);
        let operator = adds.or(parts.accept(Rule::subtract_assign).map(|_| Operator::Subtract));
        match (self.optional_expression(&mut parts), target.kind) {
            (Some(value), kind) => StatementKind::Assign { target: Expr { kind, ..target }, operator, value },
            (None, ExprKind::Call { name, arguments }) => StatementKind::Call { name, arguments },
            (None, ExprKind::Broken) => StatementKind::Broken { names: Vec::new() },
            (None, _) => self.unused_value(target.span),
        }
    }
}
