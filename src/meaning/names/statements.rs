//! Resolves the names in statements, and checks that each stands where it may.

use super::resolve::{Resolver, Setting};
use super::scope::Symbol;
use super::tree::{Block, Expr, ExprKind, MoveCall, Name, Statement, StatementKind};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::meaning::values::{Action, Builtin};
use crate::syntax::ast;

impl Resolver<'_> {
    pub fn block(&mut self, block: &ast::Block) -> Block {
        self.scoped(|this| {
            let mut statements = Vec::with_capacity(block.len());
            for statement in block {
                let span = statement.span;
                let is_allowed = this.is_allowed(statement);
                if let ast::StatementKind::Do(calls) = &statement.kind {
                    statements
                        .extend(calls.iter().map(|call| Statement { span: call.span, kind: this.move_call(call) }));
                } else {
                    let kind = this.statement(statement);
                    let says = this.says("this statement", &statement.options);
                    this.findings.sayings.extend(says.map(|says| (span, says)));
                    statements.push(Statement { span, kind: if is_allowed { kind } else { StatementKind::Broken } });
                }
            }
            statements
        })
    }

    fn is_allowed(&mut self, statement: &ast::Statement) -> bool {
        use ast::StatementKind as Ast;
        let word = match statement.kind {
            Ast::Assume(_) => "assume",
            Ast::Choose { .. } => "choose",
            Ast::Win => "win",
            Ast::Observe(_) => "observe",
            Ast::Secret { .. } | Ast::SecretSymmetry(_) => "secret",
            _ => return true,
        };
        let inside = match &self.setting {
            Setting::Move(name) => format!("inside move `{name}`"),
            Setting::Procedure(name) => format!("inside `def {name}`"),
            Setting::Symmetry(name) => format!("inside symmetry `{name}`"),
            _ => "inside a start".into(),
        };
        let (message, help) = match (word, &self.setting) {
            ("assume", Setting::Start) => return true,
            ("assume", _) => ("`assume` belongs in `start`".into(), "to restrict a move, use `require`"),
            ("choose" | "win", Setting::Start) => (format!("a start cannot `{word}`"), "do that in a move"),
            (_, Setting::Symmetry(_)) => {
                (format!("a symmetry cannot use `{word}`"), "a symmetry only turns one state into another")
            }
            _ => return true,
        };
        let keyword = Span { end: statement.span.start + word.len() as u32, ..statement.span };
        let error = Diagnostic::new(Code::Misplaced, message).label(keyword, inside).help(help);
        self.report(if matches!(self.setting, Setting::Move(_)) { error.fix(keyword, "require") } else { error });
        false
    }

    fn statement(&mut self, statement: &ast::Statement) -> StatementKind {
        use ast::StatementKind as Ast;
        if matches!(statement.kind, Ast::Secret { .. } | Ast::SecretSymmetry(_)) && self.setting != Setting::Start {
            self.findings.first_secret.get_or_insert(statement.span);
        }
        match &statement.kind {
            Ast::Let { pattern, value } => {
                let value = self.expr(value);
                StatementKind::Let(self.pattern(pattern), value)
            }
            Ast::Assign { target, operator, value } if let Some(target) = self.given_clue(target) => {
                StatementKind::Assign { target, operator: *operator, value: self.expr(value) }
            }
            Ast::Assign { target, operator, value } => {
                let is_state = self.may_be_state(target);
                let kind =
                    StatementKind::Assign { target: self.expr(target), operator: *operator, value: self.expr(value) };
                if is_state { kind } else { StatementKind::Broken }
            }
            Ast::If { branches, otherwise } => StatementKind::If {
                branches: branches.iter().map(|(condition, block)| (self.expr(condition), self.block(block))).collect(),
                otherwise: otherwise.as_ref().map(|block| self.block(block)).unwrap_or_default(),
            },
            Ast::For { binder, body } => self.scoped(|this| StatementKind::For(this.binder(binder), this.block(body))),
            Ast::Require(condition) => StatementKind::Require(self.expr(condition)),
            Ast::Assume(condition) => StatementKind::Assume(self.expr(condition)),
            Ast::Observe(values) => StatementKind::Observe(self.exprs(values)),
            Ast::Choose { binder, condition } | Ast::Secret { binder, condition } => {
                self.findings.picks += 1;
                StatementKind::Pick {
                    secret: matches!(statement.kind, Ast::Secret { .. }),
                    site: self.findings.picks,
                    binder: self.binder(binder),
                    condition: condition.as_ref().map(|condition| self.expr(condition)),
                }
            }
            Ast::SecretSymmetry(name) => match self.find(&self.names.symmetries, &name.text, name.span) {
                Some(&Symbol::Symmetry(id)) => StatementKind::SecretSymmetry(id),
                Some(_) => StatementKind::Broken,
                None => {
                    self.report_unknown("symmetry", name, self.names.symmetries.keys().map(String::as_str));
                    StatementKind::Broken
                }
            },
            Ast::Win => {
                self.findings.may_win = true;
                StatementKind::Win
            }
            Ast::Do(_) => unreachable!("a block splits `do` into its moves"),
            Ast::Call { name, arguments } => self.procedure_call(name, arguments, statement.span),
            Ast::Broken { names } => {
                self.findings.may_win = true;
                for name in names {
                    self.pattern(&ast::Pattern::Name(name.clone()));
                }
                StatementKind::Broken
            }
        }
    }

    /// The target of an assignment in a start, if it is a clue, or some of one.
    fn given_clue(&mut self, target: &ast::Expr) -> Option<Expr> {
        let (base, suffixes) = match &target.kind {
            ast::ExprKind::Access { base, suffixes } => (&**base, &suffixes[..]),
            _ => (target, &[][..]),
        };
        let ast::ExprKind::Name(name) = &base.kind else { return None };
        let &(Symbol::Clue(id), _) = self.names.values.get(&name.text)? else { return None };
        if self.setting != Setting::Start || self.local(&name.text).is_some() {
            return None;
        }
        self.find(&self.names.values, &name.text, name.span);
        let clue = Expr { span: base.span, kind: ExprKind::Global(id) };
        Some(Expr { span: target.span, kind: self.suffixed(clue, suffixes) })
    }

    /// Reports an assignment to a name that can never be a place.
    fn may_be_state(&mut self, target: &ast::Expr) -> bool {
        let ast::ExprKind::Name(name) = &target.kind else { return true };
        let (declared, how) = match self.names.values.get(&name.text).filter(|_| self.local(&name.text).is_none()) {
            Some((Symbol::Param(_), declared)) => (declared, "declared as a `param`"),
            Some((Symbol::Enum(_) | Symbol::Members(_), declared)) => (declared, "declared in an `enum`"),
            _ => return true,
        };
        self.report(
            Diagnostic::new(Code::NotAPlace, format!("cannot assign to `{}`", name.text))
                .label(name.span, "this cannot change")
                .label(*declared, how)
                .help("declare it with `state`"),
        );
        false
    }

    fn procedure_call(&mut self, name: &Name, arguments: &[ast::Expr], span: Span) -> StatementKind {
        let arguments = self.exprs(arguments);
        let action = Action::named(&name.text);
        match (self.definition(name, action.is_some()), action) {
            (Some(&Symbol::Procedure(id, arity)), _) => {
                if self.has_arity(name, arity..=arity, arguments.len(), None, span) {
                    return StatementKind::Call(id, arguments);
                }
            }
            (Some(Symbol::Broken), _) => {}
            (_, Some(action)) => {
                if self.has_arity(name, action.arity(), arguments.len(), Some(action.usage()), span) {
                    return StatementKind::Act(action, arguments);
                }
            }
            (declared, None) if declared.is_some() || Builtin::named(&name.text).is_some() => self.report(
                Diagnostic::new(Code::Misplaced, format!("the value of `{}` is not used", name.text))
                    .label(span, "this changes nothing")
                    .help(match name.text.as_str() {
                        "rotated" => "to turn the places themselves, use `rotate`",
                        "reversed" => "to reverse the places themselves, use `reverse`",
                        _ => "assign it, or put `require` before it",
                    }),
            ),
            _ if self.names.moves.contains_key(&name.text) => self.report(
                Diagnostic::new(Code::UnknownName, format!("`{}` is a move, not a procedure", name.text))
                    .label(name.span, "called like a procedure")
                    .help("run a move with `do`"),
            ),
            _ => {
                let known = self.names.calls.keys().map(String::as_str);
                self.report_unknown("procedure", name, known.chain(Action::ALL.iter().map(|action| action.name())));
            }
        }
        StatementKind::Broken
    }

    fn move_call(&mut self, call: &ast::MoveCall) -> StatementKind {
        let arguments = self.exprs(&call.arguments);
        let choices = self.exprs(&call.choices);
        let moves = &self.names.moves;
        let text = call.name.text.as_str();
        // The longest declared name wins, and any digits after it are a power.
        let shortest = if arguments.is_empty() { text.trim_end_matches(|c: char| c.is_ascii_digit()) } else { text };
        let split = (shortest.len()..=text.len()).rev().find_map(|end| {
            let power = if end == text.len() { call.power.unwrap_or(1) } else { text[end..].parse().ok()? };
            moves.contains_key(&text[..end]).then_some((&text[..end], i64::from(power)))
        });
        let Some((name, power)) = split else {
            self.report_unknown("move", &call.name, moves.keys().map(String::as_str));
            return StatementKind::Broken;
        };
        match self.find(moves, name, call.name.span) {
            Some(&Symbol::Move(declaration, arity))
                if self.has_arity(&call.name, arity..=arity, arguments.len(), None, call.span) =>
            {
                let power = if call.inverse { -power } else { power };
                StatementKind::Do(MoveCall { declaration, arguments, power, choices })
            }
            _ => StatementKind::Broken,
        }
    }
}
