//! Assignment and the built-in statements. A target that depends on the state writes each place that it may be, under
//! the condition that it is that place.

use itertools::Itertools;

use super::cases::NOTHING;
use super::symbol::{Coding, Symbol};
use super::tabulate::Operation;
use super::{Lowered, Lowerer};
use crate::ir::{Binary, ExprId, Nary, PlaceId, Range, StepId};
use crate::meaning::Value;
use crate::meaning::tree::Operator;
use crate::meaning::values::{Action, functions, targets};

/// A tuple that can be known in no more ways is looked for in its domain for each.
const FEW_TUPLES: u64 = 64;

/// A place that is written where the condition holds.
type Target = (ExprId, PlaceId);

type Shares = Vec<(Target, Value)>;

/// One write of a parallel assignment. Two of one `group` may be to the same place, as in `swap(a, a)`.
struct Write {
    place: PlaceId,
    group: usize,
    condition: ExprId,
    position: ExprId,
}

impl<'p> Lowerer<'p> {
    pub(super) fn assign(&mut self, target: &Value, operator: Option<Operator>, value: &Value) -> Lowered<()> {
        self.share_out(target, value, &mut |this, shares| {
            let mut writes = Vec::new();
            for (group, (target, share)) in shares.into_iter().enumerate() {
                this.prepare(target, group, &mut writes, |this, place| match operator {
                    Some(operator) => this.operate(operator, Value::Place(place), share.clone()),
                    None => Ok(share.clone()),
                })?;
            }
            this.commit(writes)
        })
    }

    /// Gives `run` each place of the target with its share of the value, for each shape that they may have.
    fn share_out(
        &mut self,
        target: &Value,
        value: &Value,
        run: &mut dyn FnMut(&mut Self, Shares) -> Lowered<()>,
    ) -> Lowered<()> {
        let is_spread = |value: &Value| match value {
            Value::Tuple(_) => matches!(target, Value::Tuple(_)),
            _ => value.contents().is_some(),
        };
        if !self.may_be(target, &|it| it.contents().is_some()) || !self.may_be(value, &is_spread) {
            let targets = self.targets(std::slice::from_ref(target))?;
            return run(self, targets.into_iter().map(|target| (target, value.clone())).collect());
        }
        let layout = &self.program.layout;
        let mut with_shapes = |this: &mut Self, target: Value, leaves: Vec<Value>| {
            let each: Vec<Vec<Target>> =
                leaves.iter().map(|leaf| this.targets(std::slice::from_ref(leaf))).try_collect()?;
            let holds_lists = each.iter().flatten().next().is_some_and(|&(_, place)| layout.holds_lists(place));
            this.flattened(value.clone(), holds_lists, &mut |this, value| {
                let shares = match target {
                    Value::Place(_) => vec![value],
                    _ => targets::spread(&target, leaves.len(), &value, holds_lists)?,
                };
                let pairs = each
                    .iter()
                    .zip(shares)
                    .flat_map(|(targets, share)| targets.iter().map(move |it| (*it, share.clone())));
                run(this, pairs.collect()).map(|()| NOTHING)
            })
        };
        self.shaped(target.clone(), &mut |this, target| {
            this.with_leaves(std::slice::from_ref(&target), &mut |this, leaves| {
                with_shapes(this, target.clone(), leaves)
            })
        })
        .map(drop)
    }

    /// Whether the value, or some case of it, passes a test that every list passes.
    fn may_be(&self, value: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
        match self.symbol(value) {
            Some(Symbol::Coded(_, table)) => table.iter().any(|item| self.may_be(item, test)),
            symbol => matches!(symbol, Some(Symbol::Guarded(_))) || test(value),
        }
    }

    /// Runs `run` on each shape of the value, such that no list is hidden in its items unless they are to stay whole.
    fn flattened(
        &mut self,
        value: Value,
        stays_whole: bool,
        run: &mut dyn FnMut(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        self.shaped(value, &mut |this, value| {
            let hides_list = |item: &Value| item.has_opaque() && this.may_be(item, &|it| matches!(it, Value::List(_)));
            let (Value::List(items), false) = (&value, stays_whole) else { return run(this, value) };
            let Some(at) = items.iter().position(hides_list) else { return run(this, value) };
            this.shaped(items[at].clone(), &mut |this, item| {
                let inner = if let Value::List(inner) = &item { &inner[..] } else { std::slice::from_ref(&item) };
                this.flattened(Value::list([&items[..at], inner, &items[at + 1..]].concat()), false, run)
            })
        })
    }

    /// Runs `run` on each way in which these targets can be a row of single places.
    fn with_leaves(
        &mut self,
        targets: &[Value],
        run: &mut dyn FnMut(&mut Self, Vec<Value>) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let leaves = targets::leaves(targets);
        let Some(at) = leaves.iter().position(|leaf| self.may_be(leaf, &|it| it.contents().is_some())) else {
            return run(self, leaves);
        };
        self.shaped(leaves[at].clone(), &mut |this, inner| {
            this.with_leaves(&[&leaves[..at], &[inner], &leaves[at + 1..]].concat(), run)
        })
    }

    fn targets(&mut self, values: &[Value]) -> Lowered<Vec<Target>> {
        let mut found = Vec::new();
        values.iter().try_for_each(|value| self.gather_targets(value, ExprId::TRUE, &mut found))?;
        self.budget.spend(found.len() / 2)?;
        Ok(found)
    }

    fn gather_targets(&mut self, value: &Value, condition: ExprId, found: &mut Vec<Target>) -> Lowered<()> {
        let entries = match (value, self.symbol(value)) {
            (Value::Place(place), _) => {
                found.push((condition, *place));
                return Ok(());
            }
            (Value::List(items) | Value::Tuple(items), _) => {
                return items.iter().try_for_each(|item| self.gather_targets(item, condition, found));
            }
            (_, Some(Symbol::Guarded(entries))) => entries.to_vec(),
            (_, Some(Symbol::Coded(code, table))) if value.has_places() => {
                self.budget.spend(table.len() * table.len() / 16)?;
                self.exprs
                    .values(code)
                    .to_vec()
                    .into_iter()
                    .map(|at| (self.exprs.is(code, at), table[at as usize].clone()))
                    .collect()
            }
            _ => return self.under(condition, |_| Err::<(), _>(targets::not_a_place(value).into())).map(drop),
        };
        for (present, item) in entries {
            let both = self.exprs.and([condition, present]);
            if both != ExprId::FALSE {
                self.gather_targets(&item, both, found)?;
            }
        }
        Ok(())
    }

    fn prepare(
        &mut self,
        (condition, place): Target,
        group: usize,
        writes: &mut Vec<Write>,
        value: impl FnOnce(&mut Self, PlaceId) -> Lowered<Value>,
    ) -> Lowered<()> {
        let position =
            self.under(condition, |this| value(this, place).and_then(|value| this.position(place, value)))?;
        writes.extend(position.map(|position| Write { place, group, condition, position }));
        Ok(())
    }

    fn commit(&mut self, mut writes: Vec<Write>) -> Lowered<()> {
        self.budget.spend(2 * writes.len())?;
        writes.sort_by_key(|write| write.place);
        for same_place in writes.chunk_by(|a, b| a.place == b.place) {
            for [a, b] in same_place.iter().array_combinations().filter(|[a, b]| a.group != b.group) {
                let both = self.exprs.and([a.condition, b.condition]);
                self.under(both, |this| Err::<(), _>(this.program.layout.listed_twice(a.place).into()))?;
            }
        }
        writes.iter().for_each(|write| self.write_if(write.condition, write.place, write.position));
        Ok(())
    }

    fn write_if(&mut self, condition: ExprId, place: PlaceId, position: ExprId) {
        let position = self.exprs.choose(condition, position, self.trace.current[place as usize]);
        self.trace.write(place, position);
    }

    /// Where a value stands in a place's domain. Outside it is a trap.
    fn position(&mut self, place: PlaceId, value: Value) -> Lowered<ExprId> {
        let layout = &self.program.layout;
        let (number, coding, domain) = self.symbols.domain(place);
        let last = domain.len() as i64 - 1;
        match (self.symbol(&value), coding) {
            _ if !value.has_opaque() => return Ok(self.exprs.constant(layout.position(place, &value)?.into())),
            (Some(Symbol::Bool(truth)), Coding::Bool) => return Ok(truth),
            (Some(Symbol::Coded(code, table)), _) if std::sync::Arc::ptr_eq(&table, domain) => return Ok(code),
            (Some(Symbol::Int(expr)), _) if self.symbols.encoded.contains_key(&(number, expr)) => {
                return Ok(self.symbols.encoded[&(number, expr)]);
            }
            (Some(Symbol::Int(expr)), Coding::Range(low)) => {
                let range = self.exprs.range(expr);
                let is_inside = low <= range.low && range.high <= low + last;
                if is_inside || (!self.exprs.is_small(expr) && low <= range.high && range.low <= low + last) {
                    return self.offset_within(expr, Range { low, high: low + last });
                }
            }
            _ => {}
        }
        if let Some(position) = self.position_in_box(number, &value)? {
            return Ok(position);
        }
        let find = |value: &Value| layout.domain(place).position(value).map_or(-1, |at| at as i64);
        let tabulated =
            self.tabulated(Operation::Position { domain: number }, std::slice::from_ref(&value), &|known, _| {
                Ok(find(&known[0]).into())
            })?;
        let (code, positions) = match tabulated
            .and_then(|position| self.as_int(&position))
            .filter(|&position| self.exprs.range(position).high >= 0)
        {
            Some(position) => (self.plus(position, 1), (-1..=last).collect_vec()),
            None => {
                let (code, table) = self.code(value)?;
                self.budget.spend(table.len())?;
                let positions = table.iter().map(find).collect_vec();
                if self.exprs.values(code).to_vec().into_iter().all(|at| positions[at as usize] < 0) {
                    layout.position(place, &table[self.exprs.range(code).low as usize])?;
                }
                (code, positions)
            }
        };
        let outside = self.exprs.map(code, |at| (positions[at as usize] < 0).into());

        self.exit(outside, StepId::TRAP)?;
        // Where it traps any position will do, and the one that the place had is the most even-handed.
        let base = self.exprs.base(code);
        let is_own = base == self.exprs.place(place);
        let position = |at: i64| match positions[self.exprs.at(code, at) as usize] {
            -1 if is_own => at,
            position => position.max(0),
        };
        let table = self.exprs.range(base).values().map(position).collect_vec();
        Ok(self.exprs.table(base, &table))
    }

    /// For a tuple of numbers that depend on the state in too many ways to try, and a domain that is a whole box of them.
    fn position_in_box(&mut self, domain: u32, value: &Value) -> Lowered<Option<ExprId>> {
        let (Value::Tuple(parts), Some(ranges)) = (value, self.symbols.as_box(domain)) else { return Ok(None) };
        let numbers: Option<Vec<ExprId>> = parts.iter().map(|part| self.as_int(part)).collect();
        let is_large = self.combinations(&self.axes(std::slice::from_ref(value))) > FEW_TUPLES;
        let Some(numbers) = numbers.filter(|numbers| numbers.len() == ranges.len() && is_large) else {
            return Ok(None);
        };
        let overlaps = |(&number, range): (&ExprId, &Range)| {
            self.exprs.range(number).low <= range.high && range.low <= self.exprs.range(number).high
        };
        if !numbers.iter().zip(&*ranges).all(overlaps) {
            return Ok(None);
        }
        let mut position = ExprId::FALSE;
        for (number, range) in numbers.into_iter().zip(&*ranges) {
            let offset = self.offset_within(number, *range)?;
            let size = self.exprs.constant(range.size() as i64);
            let earlier = self.exprs.binary(Binary::Multiply, position, size);
            position = self.exprs.nary(Nary::Sum, [earlier, offset]);
        }
        Ok(Some(position))
    }

    /// How far into the range a number is. Outside it is a trap.
    fn offset_within(&mut self, number: ExprId, Range { low, high }: Range) -> Lowered<ExprId> {
        let from = self.exprs.constant(low);
        let to = self.exprs.constant(high);
        let inside = self.is_between(from, number, to, true);
        let outside = self.exprs.not(inside);
        self.exit(outside, StepId::TRAP)?;
        let clamped = self.clamp(number, low, high);
        Ok(self.plus(clamped, -low))
    }

    pub(super) fn act(&mut self, action: Action, arguments: &[Value]) -> Lowered<()> {
        let second = arguments.get(1).filter(|_| matches!(action, Action::Rotate | Action::Relabel | Action::Agree));
        let second = second.map(|value| self.read(value.clone())).transpose()?;
        let first = &arguments[..1];
        match action {
            Action::Take => return self.targets(arguments)?.into_iter().try_for_each(|target| self.take(target)),
            Action::Flip => return self.flip(arguments),
            Action::Agree => {
                let value = second.unwrap_or(NOTHING);
                return self.share_out(&arguments[0], &value, &mut |this, shares| {
                    shares.into_iter().try_for_each(|(target, value)| this.agree(target, value))
                });
            }
            Action::Relabel => {
                self.lift(second.as_slice(), &mut |this, cycle| this.relabel(first, &targets::renaming(&cycle[0])?))
            }
            Action::Swap => self.with_leaves(first, &mut |this, left| {
                this.with_leaves(&arguments[1..], &mut |this, right| {
                    if left.len() != right.len() {
                        return Err(targets::unequal_swap(left.len(), right.len()).into());
                    }
                    let pairs = left.iter().zip(&right).enumerate();
                    this.carry(pairs.flat_map(|(group, (a, b))| [(group, a, b), (group, b, a)]))
                })
            }),
            Action::Rotate | Action::Reverse => self.with_leaves(first, &mut |this, places| {
                this.lift(second.as_slice(), &mut |this, by| {
                    let mut sources = places.iter().collect_vec();
                    match action {
                        Action::Reverse => sources.reverse(),
                        _ => functions::rotate(&mut sources, by.first().map_or(Ok(1), Value::int)?),
                    }
                    this.carry(places.iter().zip(sources).enumerate().map(|(group, (to, from))| (group, to, from)))
                })
            }),
        }
        .map(drop)
    }

    /// Moves contents, all at once. Each item is a group, a destination and a source.
    fn carry<'v>(&mut self, moves: impl Iterator<Item = (usize, &'v Value, &'v Value)>) -> Lowered<Value> {
        let mut writes = Vec::new();
        for (group, to, from) in moves {
            let content = self.read(from.clone())?;
            for target in self.targets(std::slice::from_ref(to))? {
                self.prepare(target, group, &mut writes, |_, _| Ok(content.clone()))?;
            }
        }
        self.commit(writes).map(|()| NOTHING)
    }

    fn flip(&mut self, arguments: &[Value]) -> Lowered<()> {
        let mut writes = Vec::new();
        for (group, (condition, place)) in self.targets(arguments)?.into_iter().enumerate() {
            if self.under(condition, |this| Ok(this.program.layout.check_two_valued(place)?))?.is_some() {
                writes.push(Write {
                    place,
                    group,
                    condition,
                    position: self.exprs.not(self.trace.current[place as usize]),
                });
            }
        }
        self.commit(writes)
    }

    fn relabel(&mut self, places: &[Value], renaming: &Value) -> Lowered<Value> {
        let mut writes = Vec::new();
        for (group, target) in self.targets(places)?.into_iter().enumerate() {
            self.prepare(target, group, &mut writes, |this, place| {
                let content = this.read_place(place);
                this.lift(&[content], &mut |_, known| Ok(targets::renamed(renaming, &known[0])))
            })?;
        }
        self.commit(writes).map(|()| NOTHING)
    }

    /// Makes the move illegal where the condition holds. Even if that is everywhere, what it demands is still wanted.
    fn refuse(&mut self, condition: ExprId, also: ExprId) -> Lowered<()> {
        let both = if condition == ExprId::TRUE { also } else { self.exprs.and([condition, also]) };
        match self.exit(both, StepId::ILLEGAL) {
            Err(super::Exit::Left) => Ok(()),
            result => result,
        }
    }

    fn take(&mut self, (condition, place): Target) -> Lowered<()> {
        let position = self.trace.current[place as usize];
        let last = self.program.layout.domain(place).len() as i64 - 1;
        let (is_full, next) = match last {
            1 => (position, ExprId::TRUE),
            _ => {
                let next = self.plus(position, 1);
                (self.exprs.is(position, last), self.clamp(next, 0, last))
            }
        };
        self.trace.demanded.takes.push(place);
        self.refuse(condition, is_full)?;
        self.write_if(condition, place, next);
        Ok(())
    }

    fn agree(&mut self, (condition, place): Target, value: Value) -> Lowered<()> {
        let layout = &self.program.layout;
        let wanted = |this: &mut Self| {
            this.lift(&[value], &mut |_, known| Ok(usize::from(layout.agreed_position(place, &known[0])?).into()))
        };
        let Some(wanted) = self.under(condition, wanted)?.and_then(|wanted| self.as_int(&wanted)) else {
            return Ok(());
        };
        self.trace.demanded.agrees.extend(self.exprs.as_constant(wanted).map(|wanted| (place, wanted as u16)));
        let position = self.trace.current[place as usize];
        let fits = [self.exprs.is(position, 0), self.exprs.equal(position, wanted)];
        let fits = self.exprs.or(fits);
        let clashes = self.exprs.not(fits);
        self.refuse(condition, clashes)?;
        self.write_if(condition, place, wanted);
        Ok(())
    }
}
