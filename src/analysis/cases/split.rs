//! Splits one way through a move into plain cases, by substituting values and simplifying.
//!
//! `require a == 0 or b == 0` splits on `a` into two cases: "a is 0", and "a is not 0 and b is 0". Comparing `a` with `b`
//! would take a case for each value. Once it is clear that the cases would be too many, the way is left as code.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Guard, Source};
use crate::ir::{Expr, ExprId, Exprs, Nary, PlaceId, Rules};
use crate::limits::{Limits, Stop};

/// Expressions that may be rebuilt for all the moves together, and for one attempt at one of them.
const TOTAL_WORK: usize = 4_000_000;
const ATTEMPT_WORK: usize = 600_000;
/// After this much work on an attempt, its work in all is forecast too.
const SAMPLE_WORK: usize = 30_000;

/// After this many pieces, their number in all is forecast, and the attempt ends if that is so many times too many.
const SAMPLE_PIECES: usize = 48;
const FORECAST_MARGIN: f64 = 4.0;
/// The ways of one declaration are much alike, so after this many failures the rest are not tried.
const MOST_FAILURES: usize = 2;
const FEW_VALUES: usize = 8;
/// Building this many bytes of tables is as much work as rebuilding an expression.
const BYTES_FOR_WORK: usize = 256;

pub type Piece = (Guard, Vec<(PlaceId, Source)>);

pub struct Splitter<'a> {
    pub exprs: Exprs,
    rules: &'a Rules,
    limits: &'a Limits,
    work: usize,
    /// For each declaration.
    failures: FxHashMap<(u32, Depth), usize>,
}

/// A piece that is being split.
struct Fork {
    piece: Piece,
    subject: ExprId,
    /// The tables of the subject, if nothing else reads it.
    tables: Vec<ExprId>,
    /// The sets of its values that are still to be tried, last first.
    branches: Vec<Vec<i64>>,
    /// Each branch's part of the whole way.
    share: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Depth {
    Everything,
    Indices,
}

impl<'a> Splitter<'a> {
    pub fn new(rules: &'a Rules, exprs: Exprs, limits: &'a Limits) -> Self {
        Self { exprs, rules, limits, work: 0, failures: FxHashMap::default() }
    }

    /// At most `most` pieces, which exclude each other and together say the same as the condition and writes.
    pub fn split(
        &mut self,
        declaration: u32,
        condition: ExprId,
        writes: &[(PlaceId, ExprId)],
        most: usize,
    ) -> Result<Vec<Piece>, Stop> {
        let Some(whole) = self.simplify(condition, writes.to_vec()) else { return Ok(Vec::new()) };
        for depth in [Depth::Everything, Depth::Indices] {
            if self.work > TOTAL_WORK || self.failures.get(&(declaration, depth)) >= Some(&MOST_FAILURES) {
                continue;
            }
            match self.attempt(whole.clone(), depth, most)? {
                Some(pieces) => return Ok(self.without_narrow_copies(pieces, most)),
                None => *self.failures.entry((declaration, depth)).or_default() += 1,
            }
        }
        Ok(vec![whole])
    }

    /// A copy of a place that the guard keeps to a few of its many values becomes a constant for each, if there is room. A
    /// thing that changes places with a neighbour then has a known way to go.
    fn without_narrow_copies(&mut self, pieces: Vec<Piece>, most: usize) -> Vec<Piece> {
        let narrow = |(guard, writes): &Piece| {
            writes.iter().filter_map(|(_, source)| source.place()).find_map(|place| {
                let allowed = guard.test(place)?;
                let values = allowed.iter().positions(|&allowed| allowed).collect_vec();
                (values.len() <= FEW_VALUES && 2 * values.len() < allowed.len()).then_some((place, values))
            })
        };
        let forks = pieces.iter().map(narrow).collect_vec();
        if forks.iter().map(|fork| fork.as_ref().map_or(1, |(_, values)| values.len())).sum::<usize>() > most {
            return pieces;
        }
        let refine = |(piece, fork): (Piece, Option<(PlaceId, Vec<usize>)>)| match fork {
            Some((place, values)) => values
                .into_iter()
                .filter_map(|value| self.restrict(&piece, self.exprs.place(place), value as i64))
                .collect(),
            None => vec![piece],
        };
        pieces.into_iter().zip(forks).flat_map(refine).collect()
    }

    /// The part of a piece in which a place, or a `find`, has this value.
    pub fn restrict(&mut self, piece: &Piece, subject: ExprId, value: i64) -> Option<Piece> {
        let exprs = &mut self.exprs;
        let holds = match exprs[subject].clone() {
            Expr::Nary(Nary::First, conditions) => {
                let (before, after) = conditions.split_at(value as usize);
                let parts = before.iter().map(|&earlier| exprs.not(earlier)).chain(after.first().copied());
                let parts = parts.collect_vec();
                exprs.and(parts)
            }
            _ => exprs.is(subject, value),
        };
        let replaced = FxHashMap::from_iter([(subject, exprs.constant(value))]);
        self.assuming(piece, holds, replaced)
    }

    /// The part of a piece in which a place has one of these values, which its tables do not tell apart.
    fn restrict_to_class(&mut self, fork: &Fork, values: &[i64]) -> Option<Piece> {
        let exprs = &mut self.exprs;
        let holds = exprs.map(fork.subject, |value| values.binary_search(&value).is_ok().into());
        let replaced = fork.tables.iter().map(|&table| (table, exprs.constant(exprs.at(table, values[0])))).collect();
        self.assuming(&fork.piece, holds, replaced)
    }

    fn assuming(
        &mut self,
        (guard, writes): &Piece,
        holds: ExprId,
        mut replaced: FxHashMap<ExprId, ExprId>,
    ) -> Option<Piece> {
        let exprs = &mut self.exprs;
        let bytes_before = exprs.bytes();
        let tests = Guard { tests: guard.tests.clone(), rest: holds }.condition(exprs);
        if tests == ExprId::FALSE {
            return None;
        }
        let rest = exprs.substitute(guard.rest, &mut replaced);
        let condition = exprs.and([tests, rest]);
        let mut rewrite = |source: &Source| {
            let value = source.expr(exprs);
            exprs.substitute(value, &mut replaced)
        };
        let writes = writes.iter().filter(|_| condition != ExprId::FALSE);
        let writes = writes.map(|(place, source)| (*place, rewrite(source))).collect();
        self.work += replaced.len() + guard.tests.len() + (exprs.bytes() - bytes_before) / BYTES_FOR_WORK;
        self.simplify(condition, writes)
    }

    fn attempt(&mut self, whole: Piece, depth: Depth, most: usize) -> Result<Option<Vec<Piece>>, Stop> {
        let first_work = self.work;
        let allowance = TOTAL_WORK.saturating_sub(first_work).min(ATTEMPT_WORK);
        let mut pieces = Vec::new();
        let mut forks: Vec<Fork> = Vec::new();
        let mut done = 0.0;
        let mut next = Some(whole);
        let mut share = 1.0;
        loop {
            self.limits.check()?;
            match next.map(|piece| (self.subject(&piece, depth), piece)) {
                Some((Some(subject), piece)) => forks.push(self.fork(piece, subject, share)),
                finished => {
                    pieces.extend(finished.map(|(_, piece)| piece));
                    done += share;
                }
            }
            while forks.pop_if(|fork| fork.branches.is_empty()).is_some() {}
            let will_pass = |so_far: usize, sample: usize, most: usize| {
                so_far > most || so_far >= sample && so_far as f64 > done * FORECAST_MARGIN * most as f64
            };
            let is_hopeless = will_pass(pieces.len(), SAMPLE_PIECES, most)
                || will_pass(self.work - first_work, SAMPLE_WORK, allowance);
            let Some(fork) = forks.last_mut() else { return Ok(Some(pieces).filter(|pieces| pieces.len() <= most)) };
            if is_hopeless {
                return Ok(None);
            }
            share = fork.share;
            next = match fork.branches.pop().as_deref() {
                Some(&[value]) => self.restrict(&fork.piece, fork.subject, value),
                values => values.and_then(|values| self.restrict_to_class(fork, values)),
            };
        }
    }

    fn fork(&self, piece: Piece, subject: ExprId, share: f64) -> Fork {
        let exprs = &self.exprs;
        let hard = self.hard_parts(&piece);
        let readers =
            exprs.reachable(hard.iter().copied()).into_iter().filter(|&id| exprs.operands(id).contains(&subject));
        let mut tables = readers.collect_vec();
        let place = if let Expr::Place(place) = exprs[subject] { Some(place) } else { None };
        if place.is_none() || hard.contains(&subject) || tables.iter().any(|&id| !matches!(exprs[id], Expr::Table(..)))
        {
            tables.clear();
        }
        let is_allowed = |&value: &i64| place.is_none_or(|place| piece.0.allows(place, value as usize));
        let look = |&value: &i64| match &tables[..] {
            [] => vec![value],
            tables => tables.iter().map(|&table| exprs.at(table, value)).collect(),
        };
        let classes = exprs.range(subject).values().filter(is_allowed).into_group_map_by(look);
        let branches = classes.into_values().sorted().rev().collect_vec();
        Fork { share: share / branches.len().max(1) as f64, piece, subject, tables, branches }
    }

    fn hard_parts(&self, (guard, writes): &Piece) -> Vec<ExprId> {
        self.exprs
            .conjuncts(guard.rest)
            .into_iter()
            .chain(writes.iter().filter_map(|(_, source)| source.computed()))
            .collect()
    }

    /// What to split on next: a `find`, a place in a dynamic index, or the place that most of the hard parts read.
    fn subject(&self, piece: &Piece, depth: Depth) -> Option<ExprId> {
        let exprs = &self.exprs;
        let writes = &piece.1;
        let hard = self.hard_parts(piece);
        let nodes = exprs.reachable(hard.iter().copied());
        let find = nodes.iter().find(|&&id| matches!(exprs[id], Expr::Nary(Nary::First, _)));
        if let Some(&find) = find {
            return Some(find);
        }
        let index = |&id: &ExprId| if let Expr::Select(index, _) = exprs[id] { Some(index) } else { None };
        let indices = nodes.iter().filter_map(index).map(|index| exprs.base(index)).collect_vec();
        let on_places = indices.iter().copied().filter(|&index| matches!(exprs[index], Expr::Place(_))).collect_vec();
        let parts = match depth {
            _ if !on_places.is_empty() => on_places,
            Depth::Indices => return None,
            Depth::Everything if indices.is_empty() => hard,
            Depth::Everything => indices,
        };
        let readers = parts.into_iter().take(64).flat_map(|part| exprs.support([part])).counts();
        let is_written = |place| writes.iter().any(|(written, _)| *written == place);
        let splits = |place| exprs.is_small(exprs.place(place)) && self.rules.domain_size(place) > 1;
        let best = readers.into_iter().filter(|&(place, _)| splits(place));
        best.max_by_key(|&(place, count)| (count, is_written(place), place)).map(|(place, _)| exprs.place(place))
    }

    /// Puts the positions that the condition fixes in place of their places. `None` if the condition cannot hold.
    pub fn simplify(&mut self, mut condition: ExprId, mut writes: Vec<(PlaceId, ExprId)>) -> Option<Piece> {
        let exprs = &mut self.exprs;
        let guard = loop {
            if condition == ExprId::FALSE {
                return None;
            }
            let mut guard = Guard::of(exprs, condition);
            let fixed = guard.tests.iter().filter_map(|&(place, _)| Some((place, guard.fixed(place)?)));
            let mut replaced: FxHashMap<_, _> =
                fixed.map(|(place, position)| (exprs.place(place), exprs.constant(position.into()))).collect();
            if replaced.is_empty() {
                break guard;
            }
            writes.iter_mut().for_each(|(_, value)| *value = exprs.substitute(*value, &mut replaced));
            let rest = exprs.substitute(guard.rest, &mut replaced);
            self.work += replaced.len();
            if std::mem::replace(&mut guard.rest, rest) == rest {
                break guard;
            }
            condition = guard.condition(exprs);
        };
        let mut sources = Vec::new();
        for (place, value) in writes {
            // A write outside the domain lies behind a test that fails, so no state takes it.
            let size = self.rules.domain_size(place) as i64;
            let source = if let Some(position) = exprs.as_constant(value) {
                Source::Constant((0..size).contains(&position).then_some(position as u16)?)
            } else if let Expr::Place(from) = exprs[value] {
                Source::Copy(from)
            } else if let Some((from, table)) = small_table(exprs, value) {
                Source::Mapped(from, table.iter().map(|&x| x.clamp(0, size - 1) as u16).collect())
            } else {
                Source::Computed(value)
            };
            if source != Source::Copy(place) && Some(&source) != guard.fixed(place).map(Source::Constant).as_ref() {
                sources.push((place, source));
            }
        }
        Some((guard, sources))
    }
}

/// The values of an expression that is a table of one place with a small domain.
pub fn small_table(exprs: &Exprs, id: ExprId) -> Option<(PlaceId, Vec<i64>)> {
    (matches!(exprs[exprs.base(id)], Expr::Place(_)) && exprs.is_small(id)).then(|| exprs.as_place_table(id))?
}
