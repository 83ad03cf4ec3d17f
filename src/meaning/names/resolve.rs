//! Resolves the names in expressions.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::scope::{Names, Symbol, Table, declared_twice, unknown};
use super::tree::{
    Binder, Clause, Comprehension, Expr, ExprKind, Family, GlobalId, Indices, Name, Options, Pattern, Snippet, Suffix,
};
use crate::diagnostic::{Code, Diagnostic, Span, did_you_mean};
use crate::meaning::values::{Action, Builtin};
use crate::meaning::{Measure, Value};
use crate::syntax::ast;

/// Suggestions compare a name with every other, so a file full of mistakes gets them only at first.
pub(super) const MOST_SUGGESTIONS: usize = 100;

/// The most names that a help offers to choose from.
pub(super) const MOST_OFFERED: usize = 20;

/// The kind of declaration being resolved, which decides what may be said in it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Setting {
    Plain,
    Expectation,
    Show,
    Start,
    Move(String),
    Procedure(String),
    Symmetry(String),
}

/// What resolving finds out, over the whole project.
#[derive(Default)]
pub(super) struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub references: Vec<(Span, Span)>,
    pub picks: u32,
    pub first_secret: Option<Span>,
    pub may_win: bool,
    pub sayings: FxHashMap<Span, Expr>,
}

pub(super) struct Resolver<'a> {
    pub names: &'a Names,
    pub findings: &'a mut Findings,
    pub setting: Setting,
    /// The library keeps the built-in names even where its user hides them.
    pub is_library: bool,
    pub uses: Vec<GlobalId>,
    pub measures: Vec<Measure>,
    /// The lowest slot that has been named since this was last reset.
    pub lowest_slot: usize,
    /// One for each slot in use.
    locals: Vec<Name>,
    slots: FxHashMap<String, Vec<usize>>,
}

impl<'a> Resolver<'a> {
    pub fn new(names: &'a Names, findings: &'a mut Findings, setting: Setting) -> Self {
        Self {
            names,
            findings,
            setting,
            is_library: false,
            uses: Default::default(),
            measures: Default::default(),
            lowest_slot: usize::MAX,
            locals: Default::default(),
            slots: Default::default(),
        }
    }

    pub fn snippet(&mut self, expr: &ast::Expr) -> Snippet {
        let before = self.uses.len();
        let expr = self.expr(expr);
        Snippet { expr, uses: self.uses[before..].to_vec() }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.findings.diagnostics.push(diagnostic);
    }

    /// Whether a mistake is early enough to be worth the search for what was meant.
    pub fn may_suggest(&self) -> bool {
        self.findings.diagnostics.len() < MOST_SUGGESTIONS
    }

    pub fn report_unknown(&mut self, what: &str, name: &Name, known: impl IntoIterator<Item = &'a str>) {
        if !self.names.is_incomplete {
            let most = if self.may_suggest() { usize::MAX } else { 0 };
            self.report(unknown(what, name, known.into_iter().take(most)));
        }
    }

    /// Looks a name up, and notes the reference.
    pub fn find(&mut self, table: &'a Table, name: &str, span: Span) -> Option<&'a Symbol> {
        let (symbol, declared) = table.get(name)?;
        self.findings.references.push((span, *declared));
        if let Symbol::Param(id)
        | Symbol::Const(id)
        | Symbol::State(id)
        | Symbol::Clue(id)
        | Symbol::Function(id, _)
        | Symbol::Procedure(id, _)
        | Symbol::Move(id, _)
        | Symbol::Symmetry(id) = symbol
        {
            self.uses.push(*id);
        }
        Some(symbol)
    }

    pub fn local(&self, name: &str) -> Option<(usize, Span)> {
        self.slots.get(name)?.last().map(|&slot| (slot, self.locals[slot].span))
    }

    pub fn slots_in_use(&self) -> usize {
        self.locals.len()
    }

    /// Forgets the locals that `inside` binds.
    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.locals.len();
        let result = inside(self);
        for name in self.locals.drain(before..) {
            self.slots.get_mut(&name.text).and_then(Vec::pop);
        }
        result
    }

    pub fn pattern(&mut self, pattern: &ast::Pattern) -> Pattern {
        self.pattern_since(pattern, self.locals.len())
    }

    /// No name may be bound again if its slot is `first` or later.
    pub fn pattern_since(&mut self, pattern: &ast::Pattern, first: usize) -> Pattern {
        match pattern {
            ast::Pattern::Name(name) => {
                if let Some((_, earlier)) =
                    self.local(&name.text).filter(|(slot, _)| *slot >= first && name.text != "_")
                {
                    self.report(declared_twice("", name, earlier));
                }
                self.slots.entry(name.text.clone()).or_default().push(self.locals.len());
                self.locals.push(name.clone());
                Pattern::Slot(self.locals.len() - 1, name.clone())
            }
            ast::Pattern::Tuple(parts, span) => {
                Pattern::Tuple(parts.iter().map(|part| self.pattern_since(part, first)).collect(), *span)
            }
        }
    }

    pub fn binder(&mut self, binder: &ast::Binder) -> Binder {
        let items = self.expr(&binder.items);
        Binder { pattern: self.pattern(&binder.pattern), items }
    }

    pub fn clauses(&mut self, clauses: &[ast::Clause]) -> Vec<Clause> {
        let clause = |clause: &ast::Clause| match clause {
            ast::Clause::For(binder) => Clause::For(self.binder(binder)),
            ast::Clause::If(condition) => Clause::If(self.expr(condition)),
        };
        clauses.iter().map(clause).collect()
    }

    pub fn indices(&mut self, indices: &[ast::Index]) -> Indices {
        let index = |index: &ast::Index| {
            let items = self.expr(&index.items);
            (index.pattern.as_ref().map(|pattern| self.pattern_since(pattern, 0)), items)
        };
        indices.iter().map(index).collect()
    }

    /// The wording of something that has no other option.
    pub fn says(&mut self, owner: &str, settings: &[ast::Setting]) -> Option<Expr> {
        self.options(owner, settings, &["says"], &[]).0.pop().map(|(_, says)| says)
    }

    pub fn family(&mut self, family: &ast::Family) -> Family {
        let mut parameter = |binder: &ast::Binder| {
            let items = self.expr(&binder.items);
            Binder { pattern: self.pattern_since(&binder.pattern, 0), items }
        };
        let parameters = family.parameters.iter().map(&mut parameter).collect();
        Family { parameters, condition: family.condition.as_ref().map(|condition| self.expr(condition)) }
    }

    /// `owner` is "a move" and so on. Only `flags` may stand without a value.
    pub fn options(&mut self, owner: &str, settings: &[ast::Setting], known: &[&str], flags: &[&str]) -> Options {
        let mut options = Options::default();
        for ast::Setting { name, value } in settings {
            let resolved = value.as_ref().map(|value| self.expr(value));
            let wrong = |message: String, label| Diagnostic::new(Code::WrongOption, message).label(name.span, label);
            if !known.contains(&name.text.as_str()) {
                let error = wrong(format!("{owner} has no option `{}`", name.text), "not an option");
                self.report(match did_you_mean(&name.text, known.iter().copied()) {
                    Some(similar) => error.help(format!("a similar name is `{similar}`")).fix(name.span, similar),
                    None => error.help(format!("it takes `{}`", known.join("`, `"))),
                });
            } else if let Some((first, _)) = options.0.iter().find(|(first, _)| first.text == name.text) {
                let error = wrong(format!("the option `{}` is given twice", name.text), "again here");
                self.report(error.label(first.span, "first here").help("keep one"));
            } else if resolved.is_none() && !flags.contains(&name.text.as_str()) {
                let error = wrong(format!("the option `{}` needs a value", name.text), "no value");
                self.report(error.help(format!("write `{} = ...`", name.text)));
            } else {
                let flag = Expr { span: name.span, kind: ExprKind::Value(true.into()) };
                options.0.push((name.clone(), resolved.unwrap_or(flag)));
            }
        }
        options
    }

    pub fn exprs(&mut self, exprs: &[ast::Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn boxed(&mut self, expr: &ast::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn pairs(&mut self, pairs: &[(ast::Expr, ast::Expr)]) -> Vec<(Expr, Expr)> {
        pairs.iter().map(|(a, b)| (self.expr(a), self.expr(b))).collect()
    }

    fn links<T: Copy>(&mut self, links: &[(T, ast::Expr)]) -> Vec<(T, Expr)> {
        links.iter().map(|(operator, operand)| (*operator, self.expr(operand))).collect()
    }

    pub fn expr(&mut self, expr: &ast::Expr) -> Expr {
        use ast::ExprKind as Ast;
        let kind = match &expr.kind {
            Ast::Integer(value) => ExprKind::Value((*value).into()),
            Ast::Bool(value) => ExprKind::Value((*value).into()),
            Ast::Text(text) => ExprKind::Value(text.as_str().into()),
            Ast::Name(name) => self.value_named(name),
            Ast::Tuple(items) => ExprKind::Tuple(self.exprs(items)),
            Ast::List(items) => ExprKind::List(self.exprs(items)),
            Ast::Map(entries) => ExprKind::Map(self.pairs(entries)),
            Ast::Comprehension { key, value, clauses } => self.scoped(|this| {
                let clauses = this.clauses(clauses);
                let key = key.as_ref().map(|key| this.expr(key));
                ExprKind::Comprehension(Box::new(Comprehension { key, value: this.expr(value), clauses }))
            }),
            Ast::If { branches, otherwise } => {
                ExprKind::If { branches: self.pairs(branches), otherwise: self.boxed(otherwise) }
            }
            Ast::Call { name, arguments } => self.function_call(name, arguments, expr.span),
            Ast::Access { base, suffixes } => self.access(base, suffixes),
            Ast::Negate(operand) => ExprKind::Negate(self.boxed(operand)),
            Ast::Not(operand) => ExprKind::Not(self.boxed(operand)),
            Ast::And(operands) => ExprKind::Junction { all: true, operands: self.exprs(operands) },
            Ast::Or(operands) => ExprKind::Junction { all: false, operands: self.exprs(operands) },
            Ast::Chain { first, rest } => ExprKind::Chain(self.boxed(first), self.links(rest)),
            Ast::Power(operands) => ExprKind::Power(self.exprs(operands)),
            Ast::Compare { first, rest } => ExprKind::Compare(self.boxed(first), self.links(rest)),
            Ast::In { item, items, negated } => {
                ExprKind::In { item: self.boxed(item), items: self.boxed(items), negated: *negated }
            }
            Ast::Range { from, to, inclusive } => {
                ExprKind::Range { from: self.boxed(from), to: self.boxed(to), inclusive: *inclusive }
            }
            Ast::Broken => ExprKind::Broken,
        };
        Expr { span: expr.span, kind }
    }

    fn value_named(&mut self, name: &Name) -> ExprKind {
        let names = self.names;
        if let Some((slot, declared)) = self.local(&name.text) {
            self.findings.references.push((name.span, declared));
            self.lowest_slot = self.lowest_slot.min(slot);
            return ExprKind::Local(slot);
        }
        let is_hidden = |measure: &Measure| measure.gives_way() && names.values.contains_key(&name.text);
        let measure = Measure::named(&name.text).filter(|measure| !is_hidden(measure));
        if let Some(measure) = measure.filter(|_| self.setting == Setting::Expectation) {
            self.measures.push(measure);
            return ExprKind::Measure(measure);
        }
        match self.find(&names.values, &name.text, name.span) {
            Some(Symbol::Param(id) | Symbol::Const(id) | Symbol::State(id)) => return ExprKind::Global(*id),
            Some(Symbol::Clue(id)) if self.setting == Setting::Show => return ExprKind::Global(*id),
            Some(Symbol::Clue(_)) => self.report(
                Diagnostic::new(Code::Misplaced, format!("the clue `{}` cannot be read here", name.text))
                    .label(name.span, "only a `show` reads a clue, and only a `start` gives it")
                    .help("data that the rules need is a `param` or a `const`"),
            ),
            Some(Symbol::Enum(members)) => return ExprKind::Value(members.clone()),
            Some(Symbol::Members(members)) if members.len() == 1 => return ExprKind::Value(members[0].clone()),
            Some(Symbol::Members(members)) => self.report(
                Diagnostic::new(Code::UnknownName, format!("`{}` is a member of several enums", name.text))
                    .label(name.span, "which one?")
                    .help(format!("write `{}`", members.iter().take(MOST_OFFERED).join("` or `"))),
            ),
            Some(_) => {}
            None => match (names.built_in.get(&name.text), names.board.get(&name.text)) {
                (Some(value), _) => return ExprKind::Value(value.clone()),
                (_, Some(id)) => return ExprKind::Global(*id),
                _ => self.unknown_value(name),
            },
        }
        ExprKind::Broken
    }

    fn unknown_value(&mut self, name: &Name) {
        let names = self.names;
        let misplaced = |label, help: String| {
            Diagnostic::new(Code::UnknownName, format!("`{}` is not a value", name.text))
                .label(name.span, label)
                .help(help)
        };
        if names.calls.contains_key(&name.text) || Builtin::named(&name.text).is_some() {
            self.report(misplaced("this is a function", format!("call it: `{}(...)`", name.text)));
        } else if !names.is_incomplete {
            let most = if self.may_suggest() { usize::MAX } else { 0 };
            let results = Measure::NAMES.iter().map(|(name, _)| *name).filter(|_| self.setting == Setting::Expectation);
            let declared = names.values.keys().chain(names.built_in.keys()).map(String::as_str);
            let locals = self.locals.iter().map(|local| local.text.as_str());
            let error =
                unknown("name", name, locals.chain(results).chain(declared).chain(["true", "false"]).take(most));
            self.report(error);
        }
    }

    fn access(&mut self, base: &ast::Expr, mut suffixes: &[ast::Suffix]) -> ExprKind {
        let mut base = self.expr(base);
        if let (ExprKind::Value(Value::List(members)), [ast::Suffix::Member(name), rest @ ..]) = (&base.kind, suffixes)
        {
            let Some(member) = self.member_of(members, &name.text) else {
                let most = if self.may_suggest() { usize::MAX } else { 0 };
                self.report(unknown("member", name, members.iter().map(member_name).take(most)));
                return ExprKind::Broken;
            };
            base = Expr { span: base.span.to(name.span), kind: ExprKind::Value(member) };
            suffixes = rest;
        }
        self.suffixed(base, suffixes)
    }

    pub fn suffixed(&mut self, base: Expr, suffixes: &[ast::Suffix]) -> ExprKind {
        let mut resolved = Vec::new();
        for suffix in suffixes {
            resolved.push(match suffix {
                ast::Suffix::Index(indices, span) => Suffix::Index(
                    indices.iter().map(|index| index.as_ref().map(|index| self.expr(index))).collect(),
                    *span,
                ),
                ast::Suffix::Field(field, span) => Suffix::Field(*field, *span),
                ast::Suffix::Member(_) if matches!(base.kind, ExprKind::Broken) => return ExprKind::Broken,
                ast::Suffix::Member(name) => {
                    let help = match Builtin::named(&name.text) {
                        Some(builtin) => format!("write `{}`", builtin.usage()),
                        None => "the fields of a tuple are `.0`, `.1` and so on".into(),
                    };
                    let error = Diagnostic::new(Code::UnknownName, format!("there is no field `{}`", name.text));
                    self.report(error.label(name.span, "only an enum has named members").help(help));
                    return ExprKind::Broken;
                }
            });
        }
        if resolved.is_empty() { base.kind } else { ExprKind::Access(Box::new(base), resolved) }
    }

    /// Every member is declared by its own name too, which saves going through a long enum.
    fn member_of(&self, members: &[Value], name: &str) -> Option<Value> {
        match &self.names.values.get(name)?.0 {
            Symbol::Members(named) if named.len() == 1 => {
                members.first().filter(|first| first.kind() == named[0].kind()).map(|_| named[0].clone())
            }
            _ => members.iter().find(|member| member_name(member) == name).cloned(),
        }
    }

    /// The user's own `def` of this name, unless a built-in comes first here.
    pub fn definition(&mut self, name: &Name, is_built_in: bool) -> Option<&'a Symbol> {
        if self.is_library && is_built_in { None } else { self.find(&self.names.calls, &name.text, name.span) }
    }

    fn function_call(&mut self, name: &Name, arguments: &[ast::Expr], span: Span) -> ExprKind {
        let mut arguments = self.exprs(arguments);
        let builtin = Builtin::named(&name.text);
        let is_expected = |own: &str| name.text == own && self.setting == Setting::Expectation;
        let (is_chance, is_ratio) = (is_expected("chance"), is_expected("ratio"));
        match (self.definition(name, builtin.is_some()), builtin) {
            (Some(&Symbol::Function(id, arity)), _) => {
                if self.has_arity(name, arity..=arity, arguments.len(), None, span) {
                    return ExprKind::Call(id, arguments);
                }
            }
            (Some(Symbol::Broken), _) => {}
            (_, Some(builtin)) => {
                if self.has_arity(name, builtin.arity(), arguments.len(), Some(builtin.usage()), span) {
                    return ExprKind::Builtin(builtin, arguments);
                }
            }
            (None, None) if is_chance => {
                if self.has_arity(name, 1..=1, arguments.len(), Some("chance(COST)"), span) {
                    return ExprKind::ChanceWithin(Box::new(arguments.remove(0)));
                }
            }
            (None, None) if is_ratio => {
                if self.has_arity(name, 2..=2, arguments.len(), Some("ratio(a, b)"), span) {
                    return ExprKind::Ratio(arguments);
                }
            }
            (declared, None) if declared.is_some() || Action::named(&name.text).is_some() => self.report(
                Diagnostic::new(Code::Misplaced, format!("`{}` has no value", name.text))
                    .label(span, "this changes the state")
                    .help(match name.text.as_str() {
                        "rotate" => "for a turned copy, use `rotated`",
                        "reverse" => "for a reversed copy, use `reversed`",
                        _ => "call it on a line of its own",
                    }),
            ),
            _ if self.names.values.contains_key(&name.text) || self.local(&name.text).is_some() => self.report(
                Diagnostic::new(Code::UnknownName, format!("`{}` is not a function", name.text))
                    .label(name.span, "this is a value")
                    .help(format!("to index it, write `{}[...]`", name.text)),
            ),
            _ => {
                let known = self.names.calls.keys().map(String::as_str);
                self.report_unknown("function", name, known.chain(Builtin::ALL.iter().map(|builtin| builtin.name())));
            }
        }
        ExprKind::Broken
    }

    pub fn has_arity(
        &mut self,
        name: &Name,
        arity: RangeInclusive<usize>,
        given: usize,
        usage: Option<&str>,
        span: Span,
    ) -> bool {
        if arity.contains(&given) {
            return true;
        }
        let wanted = match (*arity.start(), *arity.end()) {
            (1, 1) => "1 argument".into(),
            (least, most) if least == most => format!("{least} arguments"),
            (least, usize::MAX) => format!("{least} or more arguments"),
            (least, most) => format!("{least} or {most} arguments"),
        };
        let error = Diagnostic::new(Code::WrongArguments, format!("`{}` takes {wanted}", name.text))
            .label(span, format!("{given} given"));
        // What is built in has no reference to find.
        let references = self.findings.references.iter().rev().take_while(|_| usage.is_none());
        let declared = references.filter(|(used, _)| *used == name.span).map(|(_, at)| *at).next();
        self.report(match (usage, declared) {
            (Some(usage), _) => error.help(format!("write `{usage}`")),
            (None, Some(declared)) => error.label(declared, "declared here"),
            (None, None) => error,
        });
        false
    }
}

fn member_name(member: &Value) -> &str {
    if let Value::Member(member, _) = member { &member.name } else { "" }
}
