//! Walks expressions.

use itertools::Itertools;
use smallvec::SmallVec;

use super::symbol::Symbol;
use super::{Exit, Lowered, Lowerer};
use crate::diagnostic::Span;
use crate::ir::{ExprId, Nary};
use crate::meaning::tree::{Clause, Comprehension, Expr, ExprKind, GlobalId, GlobalKind, Pattern, Suffix};
use crate::meaning::values::{Builtin, index, operators};
use crate::meaning::{Fault, MOST_ITEMS, Value};

/// A longer chain of `else if`s is one choice among many, and not a choice within a choice.
const SHORT_CHAIN: usize = 8;

impl<'p> Lowerer<'p> {
    /// The expression's value, with its places read.
    pub fn value(&mut self, expr: &'p Expr) -> Lowered<Value> {
        let value = self.eval(expr)?;
        if value.has_places() { self.read(value).map_err(|exit| exit.at(expr.span)) } else { Ok(value) }
    }

    /// `role` names what needs it: "a goal".
    pub fn truth(&mut self, expr: &'p Expr, role: &str) -> Lowered<ExprId> {
        let value = self.value(expr)?;
        if let Some(truth) = self.as_bool(&value) {
            return Ok(truth);
        }
        let program = self.program;
        match (&value, self.symbol(&value)) {
            (_, Some(Symbol::Coded(..))) => self.lift_test(&[value], &|known| program.truth(&known[0], expr, role)),
            (_, Some(Symbol::Guarded(_))) => {
                Ok(program.truth(&Value::list(vec![false.into()]), expr, role).map(|_| ExprId::TRUE)?)
            }
            (_, _) => {
                let items = value.contents().map(|items| items.iter().map(|item| self.example(item)).collect());
                let example = items.map_or_else(|| self.example(&value), |items| value.refilled(items));
                Ok(program.truth(&example, expr, role).map(|_| ExprId::TRUE)?)
            }
        }
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Value) -> Lowered<()> {
        match pattern {
            Pattern::Slot(slot, _) => self.locals.set(*slot, value),
            Pattern::Tuple(parts, _) => {
                let mut value = self.open(value)?;
                if let Value::Opaque(_) = value {
                    let apart = &mut |_: &mut Self, value: Value| {
                        Ok(Value::tuple(pattern.take_apart(parts.len(), &value)?.to_vec()))
                    };
                    value = self.shaped(value, apart)?;
                    value = self.spread(&value)?;
                }
                for (part, item) in parts.iter().zip(pattern.take_apart(parts.len(), &value)?) {
                    self.bind(part, item.clone())?;
                }
            }
        }
        Ok(())
    }

    /// The expression's value, in which places stay places.
    #[inline(always)]
    pub fn eval(&mut self, expr: &'p Expr) -> Lowered<Value> {
        self.budget.spend(1)?;
        match &expr.kind {
            ExprKind::Value(value) => Ok(value.clone()),
            ExprKind::Local(slot) => {
                if self.locals.is_outermost() {
                    self.trace.lowest_slot = self.trace.lowest_slot.min(*slot);
                }
                Ok(self.locals.get(*slot).clone())
            }
            ExprKind::Global(id) => Ok(self.program.value(*id)?.clone()),
            _ => self.compound(expr).map_err(|exit| exit.at(expr.span)),
        }
    }

    pub(super) fn eval_all(&mut self, exprs: &'p [Expr]) -> Lowered<SmallVec<[Value; 4]>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    #[inline(never)]
    fn compound(&mut self, expr: &'p Expr) -> Lowered<Value> {
        Ok(match &expr.kind {
            ExprKind::Value(_) | ExprKind::Local(_) | ExprKind::Global(_) => self.eval(expr)?,
            ExprKind::Measure(measure) => self.measures.get(measure).cloned().ok_or(Fault::Echo)?,
            ExprKind::ChanceWithin(_) | ExprKind::Ratio(_) | ExprKind::Broken => {
                return Err(Fault::Echo.into());
            }
            ExprKind::Tuple(items) => Value::tuple(self.eval_all(items)?.into_vec()).affordable()?,
            ExprKind::List(items) => {
                let items = self.eval_all(items)?.into_vec();
                self.list(items).affordable()?
            }
            ExprKind::Map(entries) => {
                let entry = |(key, value): &'p (Expr, Expr)| {
                    Ok((ExprId::TRUE, Value::tuple(vec![self.value(key)?, self.eval(value)?])))
                };
                let entries = entries.iter().map(entry).collect::<Lowered<_>>()?;
                self.map(entries)?
            }
            ExprKind::Comprehension(comprehension) => {
                let mut entries = Vec::new();
                self.gather(comprehension, &comprehension.clauses, ExprId::TRUE, &mut entries)?;
                if comprehension.key.is_some() { self.map(entries)? } else { self.guarded(entries).affordable()? }
            }
            ExprKind::If { branches, otherwise } => {
                let conditions = self.conditions(branches.iter().map(|(condition, _)| condition))?;
                self.first_of(&conditions, 0, &mut |this, at| {
                    this.eval(branches.get(at).map_or(otherwise, |(_, value)| value))
                })?
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, expr.span)?,
            ExprKind::Call(id, arguments) => self.call(*id, arguments, expr.span)?,
            ExprKind::Access(base, suffixes) => self.access(base, suffixes)?,
            ExprKind::Negate(operand) => {
                let operand = self.value(operand)?;
                self.negate(operand)?
            }
            ExprKind::Not(operand) => {
                let operand = self.truth(operand, "what follows `not`")?;
                let negation = self.exprs.not(operand);
                self.bool(negation)
            }
            ExprKind::Junction { all, operands } => {
                let role = if *all { "each side of `and`" } else { "each side of `or`" };
                let truths = self.until(!*all, operands.len(), &mut |this, at| this.truth(&operands[at], role))?;
                let junction = self.exprs.nary(if *all { Nary::And } else { Nary::Or }, truths);
                self.bool(junction)
            }
            ExprKind::Chain(first, rest) => {
                let mut result = self.eval(first)?;
                for (operator, operand) in rest {
                    let right = self.eval(operand)?;
                    result =
                        self.operate(*operator, result, right).map_err(|exit| exit.at(first.span.to(operand.span)))?;
                }
                result
            }
            ExprKind::Power(operands) => {
                let values: Vec<Value> = operands.iter().map(|operand| self.value(operand)).try_collect()?;
                let (last, bases) = values.split_last().ok_or(Fault::Echo)?;
                bases.iter().try_rfold(last.clone(), |exponent, base| {
                    self.lift(&[base.clone(), exponent], &mut |_, known| Ok(operators::power(&known[0], &known[1])?))
                })?
            }
            ExprKind::Compare(first, rest) => {
                let mut left = self.value(first)?;
                let mut from = first.span;
                let truths = self.until(false, rest.len(), &mut |this, at| {
                    let (comparison, operand) = &rest[at];
                    let right = this.value(operand)?;
                    let holds = this.compare(*comparison, &left, &right).map_err(|exit| exit.at(from.to(operand.span)));
                    (left, from) = (right, operand.span);
                    holds
                })?;
                let all = if let [only] = truths[..] { only } else { self.exprs.and(truths) };
                self.bool(all)
            }
            ExprKind::In { item, items, negated } => {
                let holds = self.membership(item, items)?;
                let holds = if *negated { self.exprs.not(holds) } else { holds };
                self.bool(holds)
            }
            ExprKind::Range { from, to, inclusive } => {
                let from = self.value(from)?;
                let to = self.value(to)?;
                self.range(from, to, *inclusive)?
            }
        })
    }

    /// Works out up to `count` conditions, each for the states in which none before it came out as `decisive`.
    /// One that faults there stands as decisive, since those states go no further.
    fn until(
        &mut self,
        decisive: bool,
        count: usize,
        condition: &mut dyn FnMut(&mut Self, usize) -> Lowered<ExprId>,
    ) -> Lowered<SmallVec<[ExprId; 4]>> {
        let depth = self.trace.guards.len();
        let stop = if decisive { ExprId::TRUE } else { ExprId::FALSE };
        let mut truths = SmallVec::new();
        let mut failure = None;
        while truths.len() < count && truths.last() != Some(&stop) && failure.is_none() {
            let truth = condition(self, truths.len()).unwrap_or_else(|exit| {
                failure = Some(exit);
                stop
            });
            self.trace.guards.extend(self.exprs.as_constant(truth).is_none().then_some((truth, (!decisive).into())));
            truths.push(truth);
        }
        let result = match failure {
            Some(exit) if self.trace.guards.len() == depth => Err(exit),
            Some(Exit::Fault(fault)) if !self.is_trapped(&fault) => Err(fault.into()),
            Some(Exit::Fault(_)) => match self.exit(ExprId::TRUE, crate::ir::StepId::TRAP) {
                Err(Exit::Fault(limit)) => Err(limit.into()),
                _ => Ok(truths),
            },
            Some(Exit::Left) | None => Ok(truths),
        };
        self.trace.guards.truncate(depth);
        result
    }

    /// The conditions of an `if` and its `else if`s, up to the first that always holds.
    pub(super) fn conditions(
        &mut self,
        mut exprs: impl ExactSizeIterator<Item = &'p Expr>,
    ) -> Lowered<SmallVec<[ExprId; 4]>> {
        self.until(true, exprs.len(), &mut |this, _| this.truth(exprs.next().ok_or(Exit::Left)?, "a condition"))
    }

    /// Runs the branch of the first condition from `from` on that holds, or else the one after the last.
    pub(super) fn first_of(
        &mut self,
        conditions: &[ExprId],
        from: usize,
        branch: &mut dyn FnMut(&mut Self, usize) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let mut open = (from..conditions.len()).filter(|&at| conditions[at] != ExprId::FALSE);
        let Some(at) = open.next() else { return branch(self, conditions.len()) };
        if open.nth(SHORT_CHAIN).is_some() {
            let first = self.exprs.nary(Nary::First, conditions[at..].iter().copied());
            return self.cases(first, &mut |this, offset| match at + offset as usize {
                never if conditions.get(never) == Some(&ExprId::FALSE) => Err(Exit::Left),
                chosen => branch(this, chosen),
            });
        }
        self.cases(conditions[at], &mut |this, holds| {
            if holds == 1 { branch(this, at) } else { this.first_of(conditions, at + 1, branch) }
        })
    }

    /// A range is not built for this, so it may be of any length.
    fn membership(&mut self, item: &'p Expr, items: &'p Expr) -> Lowered<ExprId> {
        let item = self.value(item)?;
        let ExprKind::Range { from, to, inclusive } = &items.kind else {
            let list = self.value(items)?;
            return self.contains(&list, &item);
        };
        let from = self.value(from)?;
        let to = self.value(to)?;
        if let (Some(from), Some(item), Some(to)) = (self.as_int(&from), self.as_int(&item), self.as_int(&to)) {
            return Ok(self.is_between(from, item, to, *inclusive));
        }
        let list = self.range(from, to, *inclusive).map_err(|exit| exit.at(items.span))?;
        self.contains(&list, &item)
    }

    /// Adds a comprehension's items. Those of a map are pairs.
    fn gather(
        &mut self,
        whole: &'p Comprehension,
        clauses: &'p [Clause],
        present: ExprId,
        entries: &mut Vec<(ExprId, Value)>,
    ) -> Lowered<()> {
        let both = |this: &mut Self, condition| {
            if condition == ExprId::TRUE { present } else { this.exprs.and([present, condition]) }
        };
        match clauses.split_first() {
            None if entries.len() == MOST_ITEMS => return Err(Fault::too_long("more").into()),
            None => {
                self.pay_for_growth()?;
                let key = whole.key.as_ref().map(|key| self.value(key)).transpose()?;
                let value = self.eval(&whole.value)?;
                entries.push((present, key.into_iter().fold(value, |value, key| Value::tuple(vec![key, value]))));
            }
            Some((Clause::If(condition), rest)) => {
                let condition = self.truth(condition, "a condition")?;
                self.under(condition, |this| {
                    let present = both(this, condition);
                    this.gather(whole, rest, present, entries)
                })?;
            }
            Some((Clause::For(binder), rest)) => {
                for (condition, item) in self.items(&binder.items)?.iter() {
                    self.under(*condition, |this| {
                        this.bind(&binder.pattern, item.clone())?;
                        let present = both(this, *condition);
                        this.gather(whole, rest, present, entries)
                    })?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn items(&mut self, expr: &'p Expr) -> Lowered<super::symbol::Entries> {
        let list = self.eval(expr)?;
        self.entries(&list).map_err(|exit| exit.at(expr.span))
    }

    /// A map's keys must be known, so it is built for each way in which they can fall.
    fn map(&mut self, pairs: Vec<(ExprId, Value)>) -> Lowered<Value> {
        let part = |pair: &Value, at| index::field(pair, at);
        let heads: Vec<Value> = pairs
            .iter()
            .map(|(present, pair)| part(pair, 0).map(|key| Value::tuple(vec![self.bool(*present), key])))
            .try_collect()?;
        self.lift(&heads, &mut |_, heads| {
            let mut keys = Vec::new();
            let mut values = Vec::new();
            for (head, (_, pair)) in heads.iter().zip(&pairs) {
                if part(head, 0)? == true.into() {
                    keys.push(part(head, 1)?);
                    values.push(part(pair, 1)?);
                }
            }
            Ok(Value::map(keys, values)?.affordable()?)
        })
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &'p [Expr], span: Span) -> Lowered<Value> {
        let program = self.program;
        let mut values = SmallVec::<[Value; 4]>::new();
        for argument in arguments {
            let value = self.eval(argument)?;
            values.push(match builtin {
                Builtin::Initial => value,
                _ if builtin.keeps_places() => self.open(value)?,
                _ => self.read(value)?,
            });
        }
        match builtin {
            Builtin::Initial => self.lift(&values, &mut |_, known| Ok(program.layout.initial(&known[0])?)),
            Builtin::Read => {
                self.lift(&values, &mut |this, known| Ok(program.read_file(&known[0], span, &mut this.budget)?))
            }
            _ => self.call_builtin(builtin, &values),
        }
    }

    fn call(&mut self, id: GlobalId, arguments: &'p [Expr], span: Span) -> Lowered<Value> {
        let global = &self.program.project.globals[id];
        let GlobalKind::Function { parameters, body } = &global.kind else { return Err(Fault::Echo.into()) };
        let arguments = self.eval_all(arguments)?;
        self.in_frame(&global.name.text, span, parameters.iter().zip(arguments), |this| this.eval(body))
    }

    /// Runs `inside` in a new frame that has these bindings.
    pub(super) fn in_frame<T>(
        &mut self,
        name: &str,
        span: Span,
        mut bindings: impl Iterator<Item = (&'p Pattern, Value)>,
        inside: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let outer = self.locals.enter();
        let faults = self.trace.certain_faults.len();
        let result = bindings.try_for_each(|(pattern, value)| self.bind(pattern, value)).and_then(|()| inside(self));
        self.locals.leave(outer);
        let trace = |fault: Fault| fault.also(span, format!("in this call of `{name}`"));
        if self.trace.certain_faults.len() > faults {
            let inner = self.trace.certain_faults.split_off(faults);
            self.trace.certain_faults.extend(inner.into_iter().map(trace));
        }
        result.map_err(|exit| exit.edit(trace))
    }

    fn access(&mut self, base: &'p Expr, suffixes: &'p [Suffix]) -> Lowered<Value> {
        let program = self.program;
        let mut value = self.eval(base)?;
        for suffix in suffixes {
            let opened = self.open(value)?;
            value = match suffix {
                Suffix::Field(field, span) => match self.field_by_table(&opened, *field)? {
                    Some(part) => part,
                    None => self
                        .shaped(opened, &mut |_, tuple| Ok(index::field(&tuple, *field)?))
                        .map_err(|exit| exit.at(base.span.to(*span)))?,
                },
                Suffix::Index(exprs, span) => {
                    let index = |index: &'p Option<Expr>| index.as_ref().map(|index| self.value(index)).transpose();
                    let indices: SmallVec<[_; 3]> = exprs.iter().map(index).try_collect()?;
                    if matches!(opened, Value::Opaque(_))
                        && let Some(item) = self.index_by_table(&opened, &indices)?
                    {
                        value = item;
                        continue;
                    }
                    self.shaped(opened, &mut |this, list| {
                        let blame = |fault| program.blame_index(fault, &list, exprs, base.span.to(*span));
                        this.index(&list, &indices).map_err(|exit| exit.edit(blame))
                    })?
                }
            };
        }
        Ok(value)
    }
}
