//! Evaluates expressions in one known state, or in none.

use smallvec::SmallVec;

use super::tree::{Clause, Comparison, Comprehension, Expr, ExprKind, GlobalId, GlobalKind, Operator, Pattern, Suffix};
use super::values::{Builtin, functions, index, operators};
use super::{Budget, Fallible, Fault, ITEMS_PER_STEP, MOST_ITEMS, Value, World, subsets_arguments};
use crate::diagnostic::{Code, Span};

/// A result that an `expect` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Solvable,
    Cost,
    Solutions,
    Distinct,
    States,
    Diameter,
    /// With a depth, no later layer will be looked at.
    Layers(Option<usize>),
    Beliefs,
    Average,
    /// With the most that a play may cost.
    Chance(Option<u64>),
    Best,
    Apart,
    Level,
}

impl Measure {
    pub const NAMES: &[(&str, Self)] = &[
        ("solvable", Self::Solvable),
        ("cost", Self::Cost),
        ("solutions", Self::Solutions),
        ("distinct", Self::Distinct),
        ("states", Self::States),
        ("diameter", Self::Diameter),
        ("layers", Self::Layers(None)),
        ("beliefs", Self::Beliefs),
        ("average", Self::Average),
        ("chance", Self::Chance(None)),
        ("best", Self::Best),
        ("apart", Self::Apart),
        ("level", Self::Level),
    ];

    /// Whether a name that the file declares hides it.
    pub fn gives_way(self) -> bool {
        matches!(self, Self::Average | Self::Chance(_) | Self::Best | Self::Apart | Self::Level)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|(_, measure)| *measure)
    }
}

/// The frames of the calls in progress.
#[derive(Clone, Debug, Default)]
pub struct Locals {
    slots: Vec<Value>,
    base: usize,
}

impl Locals {
    pub fn get(&self, slot: usize) -> &Value {
        &self.slots[self.base + slot]
    }

    pub fn set(&mut self, slot: usize, value: Value) {
        let at = self.base + slot;
        if at >= self.slots.len() {
            self.slots.resize(at + 1, Value::Endless);
        }
        self.slots[at] = value;
    }

    /// Opens a frame, and gives what [`Self::leave`] needs to close it.
    pub fn enter(&mut self) -> usize {
        std::mem::replace(&mut self.base, self.slots.len())
    }

    pub fn leave(&mut self, outer: usize) {
        self.slots.truncate(std::mem::replace(&mut self.base, outer));
    }

    /// The slots of every frame.
    pub fn slots_mut(&mut self) -> &mut [Value] {
        &mut self.slots
    }

    /// Whether the open frame is the first.
    pub fn is_outermost(&self) -> bool {
        self.base == 0
    }
}

impl Pattern {
    /// The items of a value that this tuple of patterns takes apart.
    pub fn take_apart<'v>(&self, count: usize, value: &'v Value) -> Fallible<&'v [Value]> {
        match value {
            Value::Tuple(items) | Value::List(items) if items.len() == count => Ok(items),
            _ => Err(Fault::new(Code::WrongLength, format!("cannot take {} apart into {count}", value.kind()))
                .label(format!("given `{}`", value.brief()))
                .at(self.span())),
        }
    }
}

pub struct Evaluator<'a> {
    pub world: &'a World,
    pub budget: &'a mut Budget,
    pub locals: &'a mut Locals,
    /// Without a state, reading a place is a mistake.
    pub state: Option<&'a [u16]>,
    /// Works out the results that an `expect` names.
    pub measure: Option<&'a mut dyn FnMut(Measure) -> Fallible<Value>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(world: &'a World, budget: &'a mut Budget, locals: &'a mut Locals, state: Option<&'a [u16]>) -> Self {
        Self { world, budget, locals, state, measure: None }
    }

    /// The expression's value, with its places read.
    #[inline(always)]
    pub fn value(&mut self, expr: &Expr) -> Fallible<Value> {
        match (self.eval(expr)?, self.state) {
            (Value::Place(place), Some(state)) => Ok(self.world.layout.value(state, place)),
            (value, _) if !value.has_places() => Ok(value),
            (value, _) => self.read(value).map_err(|fault| fault.at(expr.span)),
        }
    }

    /// `role` names what needs it: "a goal".
    pub fn truth(&mut self, expr: &Expr, role: &str) -> Fallible<bool> {
        let value = self.value(expr)?;
        self.world.truth(&value, expr, role)
    }

    /// The value, put through a check that is blamed on the expression.
    pub fn checked<T>(&mut self, expr: &Expr, check: impl FnOnce(&Value) -> Fallible<T>) -> Fallible<T> {
        check(&self.value(expr)?).map_err(|fault| fault.at(expr.span))
    }

    /// What a `for` over this expression sees. Places stay places.
    pub fn items(&mut self, expr: &Expr) -> Fallible<std::sync::Arc<super::values::Sequence>> {
        let value = self.eval(expr)?;
        self.open(value).and_then(|value| value.items()).map_err(|fault| fault.at(expr.span))
    }

    pub fn read(&mut self, value: Value) -> Fallible<Value> {
        if !value.has_places() {
            return Ok(value);
        }
        self.budget.spend(value.weight() as usize / ITEMS_PER_STEP)?;
        match self.state {
            Some(state) => Ok(self.world.layout.read(&value, state)),
            None if self.world.project.first_unknown.is_some() => {
                Err(Fault::new(Code::ReadsState, "this must be known before solving, so it cannot read an unknown")
                    .label("this is yet to be found")
                    .help("to work it out from the unknowns, use a `def`"))
            }
            None => Err(Fault::new(Code::ReadsState, "this must be known before play, so it cannot read state")
                .label("changes during play")
                .help("to work it out during play, use a `def`")),
        }
    }

    /// Reads one place, so that what it holds can be taken apart, but leaves a list of places as it is.
    fn open(&mut self, value: Value) -> Fallible<Value> {
        if let Value::Place(_) = value { self.read(value) } else { Ok(value) }
    }

    #[inline]
    pub fn bind(&mut self, pattern: &Pattern, value: Value) -> Fallible<()> {
        match pattern {
            Pattern::Slot(slot, _) => self.locals.set(*slot, value),
            Pattern::Tuple(parts, span) => {
                let value = self.open(value).map_err(|fault| fault.at(*span))?;
                for (part, item) in parts.iter().zip(pattern.take_apart(parts.len(), &value)?) {
                    self.bind(part, item.clone())?;
                }
            }
        }
        Ok(())
    }

    /// The item of the list `items` that equals `wanted`. A list of subsets is not built for this.
    pub fn find_among(&mut self, items: &Expr, wanted: &Value, keep_places: bool) -> Fallible<Option<Value>> {
        let mut list = |expr| if keep_places { self.items(expr) } else { self.checked(expr, Value::items) };
        let Some((pool, size)) = subsets_arguments(items) else {
            let items = list(items)?;
            return Ok(items.position(wanted).map(|at| items[at].clone()));
        };
        let pool = list(pool)?;
        let size = size.map(|size| self.checked(size, Value::size)).transpose()?;
        let (Value::List(wanted) | Value::Tuple(wanted)) = wanted else { return Ok(None) };
        let mut rest = pool.iter();
        let found: Option<Vec<Value>> = wanted.iter().map(|item| rest.find(|it| *it == item).cloned()).collect();
        Ok(found.filter(|found| size.is_none_or(|size| size == found.len())).map(Value::list))
    }

    /// The expression's value, in which places stay places.
    #[inline(always)]
    pub fn eval(&mut self, expr: &Expr) -> Fallible<Value> {
        self.budget.spend(1)?;
        match &expr.kind {
            ExprKind::Value(value) => Ok(value.clone()),
            ExprKind::Local(slot) => Ok(self.locals.get(*slot).clone()),
            ExprKind::Global(id) => self.world.value(*id).cloned(),
            _ => self.nested(expr),
        }
    }

    /// The commonest kinds are kept out of [`Self::compound`], whose frame is large.
    #[inline(never)]
    fn nested(&mut self, expr: &Expr) -> Fallible<Value> {
        let value = match &expr.kind {
            ExprKind::Compare(first, rest) => self.comparisons(first, rest),
            ExprKind::Access(base, suffixes) => self.access(base, suffixes),
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, expr.span),
            ExprKind::Call(id, arguments) => self.call(*id, arguments, expr.span),
            _ => self.compound(expr),
        };
        value.map_err(|fault| fault.at(expr.span))
    }

    #[inline]
    fn comparisons(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Fallible<Value> {
        let mut left = self.value(first)?;
        let mut from = first.span;
        for (comparison, operand) in rest {
            let right = self.value(operand)?;
            self.budget.spend(left.weight().min(right.weight()) as usize / ITEMS_PER_STEP)?;
            if !operators::compare(*comparison, &left, &right).map_err(|fault| fault.at(from.to(operand.span)))? {
                return Ok(false.into());
            }
            (left, from) = (right, operand.span);
        }
        Ok(true.into())
    }

    pub fn eval_all(&mut self, exprs: &[Expr]) -> Fallible<SmallVec<[Value; 4]>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    #[inline(never)]
    fn compound(&mut self, expr: &Expr) -> Fallible<Value> {
        Ok(match &expr.kind {
            ExprKind::Value(_)
            | ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Compare(..)
            | ExprKind::Access(..)
            | ExprKind::Builtin(..)
            | ExprKind::Call(..) => self.eval(expr)?,
            ExprKind::Measure(measure) => self.measure.as_mut().ok_or(Fault::Echo)?(*measure)?,
            ExprKind::ChanceWithin(most) => {
                let most = self.checked(most, Value::size)? as u64;
                self.measure.as_mut().ok_or(Fault::Echo)?(Measure::Chance(Some(most)))?
            }
            ExprKind::Ratio(parts) => operators::ratio(&self.value(&parts[0])?, &self.value(&parts[1])?)?,
            ExprKind::Tuple(items) => Value::tuple(self.eval_all(items)?.into_vec()).affordable()?,
            ExprKind::List(items) => Value::list(self.eval_all(items)?.into_vec()).affordable()?,
            ExprKind::Map(entries) => {
                let entry = |(key, value): &(Expr, Expr)| Ok((self.value(key)?, self.eval(value)?));
                let (keys, values) = entries.iter().map(entry).collect::<Fallible<_>>()?;
                Value::map(keys, values)?.affordable()?
            }
            ExprKind::Comprehension(comprehension) => {
                let mut keys = Vec::new();
                let mut values = Vec::new();
                self.gather(comprehension, &comprehension.clauses, &mut keys, &mut values)?;
                if comprehension.key.is_some() { Value::map(keys, values)? } else { Value::list(values) }
                    .affordable()?
            }
            ExprKind::If { branches, otherwise } => {
                for (condition, value) in branches {
                    if self.truth(condition, "a condition")? {
                        return self.eval(value);
                    }
                }
                self.eval(otherwise)?
            }

            ExprKind::Negate(operand) => operators::negate(&self.value(operand)?)?,
            ExprKind::Not(operand) => (!self.truth(operand, "what follows `not`")?).into(),
            ExprKind::Junction { all, operands } => {
                for operand in operands {
                    if self.truth(operand, if *all { "each side of `and`" } else { "each side of `or`" })? != *all {
                        return Ok((!*all).into());
                    }
                }
                (*all).into()
            }
            ExprKind::Chain(first, rest) => {
                let mut result = self.eval(first)?;
                for (operator, operand) in rest {
                    let right = self.eval(operand)?;
                    let span = first.span.to(operand.span);
                    result = self.operate(*operator, result, right).map_err(|fault| fault.at(span))?;
                }
                result
            }
            ExprKind::Power(operands) => {
                let values: Vec<Value> = operands.iter().map(|operand| self.value(operand)).collect::<Fallible<_>>()?;
                let (last, bases) = values.split_last().ok_or(Fault::Echo)?;
                bases.iter().try_rfold(last.clone(), |exponent, base| operators::power(base, &exponent))?
            }
            ExprKind::In { item, items, negated } => {
                let item = self.value(item)?;
                (self.contains(items, &item)? != *negated).into()
            }
            ExprKind::Range { from, to, inclusive } => {
                operators::range(&self.value(from)?, &self.value(to)?, *inclusive, self.budget)?
            }
            ExprKind::Broken => return Err(Fault::Echo),
        })
    }

    /// A range is not built for this, so it may be of any length.
    pub fn contains(&mut self, items: &Expr, item: &Value) -> Fallible<bool> {
        if let (ExprKind::Range { from, to, inclusive }, Value::Int(item, _)) = (&items.kind, item) {
            let (low, high) = operators::bounds(&self.value(from)?, &self.value(to)?, *inclusive)?;
            return Ok((low..=high).contains(&i128::from(*item)));
        }
        self.budget.spend(item.weight() as usize / ITEMS_PER_STEP)?;
        operators::contains(&*self.checked(items, Value::items)?, item)
    }

    pub fn operate(&mut self, operator: Operator, left: Value, right: Value) -> Fallible<Value> {
        let (left, right) = match operator {
            Operator::Join => (self.open(left)?, self.open(right)?),
            _ => (self.read(left)?, self.read(right)?),
        };
        operators::operate(operator, &left, &right, self.budget)?.affordable()
    }

    /// Whether a condition holds for every way through these clauses.
    pub fn holds_for_all(&mut self, condition: &Expr, clauses: &[Clause]) -> Fallible<bool> {
        match clauses.split_first() {
            None => self.truth(condition, "a rule"),
            Some((Clause::If(filter), rest)) => {
                Ok(!self.truth(filter, "a condition")? || self.holds_for_all(condition, rest)?)
            }
            Some((Clause::For(binder), rest)) => self.items(&binder.items)?.iter().try_fold(true, |all, item| {
                self.bind(&binder.pattern, item.clone())?;
                Ok(self.holds_for_all(condition, rest)? && all)
            }),
        }
    }

    fn gather(
        &mut self,
        whole: &Comprehension,
        clauses: &[Clause],
        keys: &mut Vec<Value>,
        values: &mut Vec<Value>,
    ) -> Fallible<()> {
        match clauses.split_first() {
            None if values.len() == MOST_ITEMS => return Err(Fault::too_long("more")),
            None => {
                keys.extend(whole.key.as_ref().map(|key| self.value(key)).transpose()?);
                values.push(self.eval(&whole.value)?);
            }
            Some((Clause::If(condition), rest)) => {
                if self.truth(condition, "a condition")? {
                    self.gather(whole, rest, keys, values)?;
                }
            }
            Some((Clause::For(binder), rest)) => {
                for item in self.items(&binder.items)?.iter() {
                    self.bind(&binder.pattern, item.clone())?;
                    self.gather(whole, rest, keys, values)?;
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn builtin(&mut self, builtin: Builtin, arguments: &[Expr], span: Span) -> Fallible<Value> {
        let mut values = SmallVec::<[Value; 4]>::new();
        for argument in arguments {
            let value = self.eval(argument)?;
            let value = match builtin {
                Builtin::Initial => return self.world.layout.initial(&value),
                _ if builtin.keeps_places() => self.open(value),
                _ => self.read(value),
            };
            values.push(value.map_err(|fault| fault.at(argument.span))?);
        }
        match builtin {
            Builtin::Read => self.world.read_file(&values[0], span, self.budget),
            _ => functions::call(builtin, &values, self.budget),
        }
    }

    #[inline(never)]
    fn call(&mut self, id: GlobalId, arguments: &[Expr], span: Span) -> Fallible<Value> {
        let global = &self.world.project.globals[id];
        let GlobalKind::Function { parameters, body } = &global.kind else { return Err(Fault::Echo) };
        let arguments = self.eval_all(arguments)?;
        let outer = self.locals.enter();
        let bound = parameters.iter().zip(arguments).try_for_each(|(pattern, value)| self.bind(pattern, value));
        let result = bound.and_then(|()| self.eval(body));
        self.locals.leave(outer);
        result.map_err(|fault| fault.also(span, format!("in this call of `{}`", global.name.text)))
    }

    #[inline(never)]
    fn access(&mut self, base: &Expr, suffixes: &[Suffix]) -> Fallible<Value> {
        let mut value = match (&base.kind, suffixes) {
            (ExprKind::Measure(Measure::Layers(_)), [Suffix::Index(indices, _), ..]) => {
                let wanted = indices[0].as_ref().map(|index| self.value(index)).transpose()?;
                let wanted = wanted.map(|wanted| super::values::targets::leaves(&[wanted]));
                let depth = wanted.map(|wanted| wanted.iter().filter_map(|depth| depth.size().ok()).max().unwrap_or(0));
                self.measure.as_mut().ok_or(Fault::Echo)?(Measure::Layers(depth))?
            }
            _ => self.eval(base)?,
        };
        for suffix in suffixes {
            let opened = self.open(value)?;
            value = match suffix {
                Suffix::Field(field, span) => {
                    index::field(&opened, *field).map_err(|fault| fault.at(base.span.to(*span)))?
                }
                Suffix::Index(exprs, span) => {
                    let index = |index: &Option<Expr>| index.as_ref().map(|index| self.value(index)).transpose();
                    let indices: SmallVec<[_; 3]> = exprs.iter().map(index).collect::<Fallible<_>>()?;
                    index::index(&opened, &indices, self.budget)
                        .map_err(|fault| self.world.blame_index(fault, &opened, exprs, base.span.to(*span)))?
                }
            };
        }
        Ok(value)
    }
}
