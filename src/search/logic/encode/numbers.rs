//! A number as literals for "is v" and for "is at least v". Each is defined when it is first wanted, from those of the
//! operands, so a condition pays only for the form that it uses.

use std::rc::Rc;

use itertools::Itertools;

use super::Encoder;
use crate::ir::{Binary, Expr, ExprId, Nary, PlaceId, Range};
use crate::search::logic::clauses::{Lit, Lits};

/// A number with more values is kept in bits.
const MOST_VALUES: usize = 1 << 10;
/// An operation on more pairs of values is a circuit.
const MOST_PAIRS: usize = 1 << 13;
/// With more values, a place has its thresholds at once, as they also keep it to one value.
const MOST_WITHOUT_THRESHOLDS: usize = 32;

/// A number that has variables of its own, one for each value.
pub struct Direct {
    is: Vec<Lit>,
    /// Empty until one is wanted.
    at_least: Vec<Lit>,
}

type Values = Rc<[i64]>;
type Test<'t> = &'t dyn Fn(i64) -> bool;

impl Encoder<'_> {
    /// In order, all that it may be and perhaps more; unless those are too many.
    pub(super) fn values(&mut self, number: ExprId) -> Option<Rc<[i64]>> {
        if let Some(known) = self.values.get(&number) {
            return known.clone();
        }
        let exprs = self.exprs;
        let range = exprs.range(number);
        let values: Option<Vec<i64>> = match &exprs[number] {
            &Expr::Place(place) => {
                self.sole_position(place).map(|only| vec![only]).or_else(|| self.narrowed.get(&place).cloned())
            }
            &Expr::Table(base, _) => Some(self.candidates(base).iter().map(|&value| exprs.at(number, value)).collect()),
            Expr::Select(index, options) => {
                let low = exprs.range(*index).low;
                let cases = self.candidates(*index);
                self.union(cases.iter().map(|at| options[(at - low) as usize]))
            }
            Expr::Nary(Nary::Min | Nary::Max, operands) => self.union(operands.iter().copied()),
            Expr::Nary(Nary::Sum, terms) => self.sums_of(terms),
            &Expr::Binary(operator @ (Binary::Multiply | Binary::Divide | Binary::Remainder), a, b) => self
                .pairs(a, b)
                .map(|(xs, ys)| xs.iter().cartesian_product(&*ys).map(|(&x, &y)| operator.apply(x, y)).collect()),
            _ => None,
        };
        let values = values.or_else(|| (range.size() <= MOST_VALUES as u64).then(|| range.values().collect()));
        let values = values.map(|values| {
            values
                .into_iter()
                .filter(|value| range.values().contains(value))
                .sorted_unstable()
                .dedup()
                .collect::<Rc<_>>()
        });
        let values = values.filter(|values| values.len() <= MOST_VALUES);
        self.values.insert(number, values.clone());
        values
    }

    /// For the operand of a table or the index of a select, whose range is never longer than those are.
    pub(super) fn candidates(&mut self, number: ExprId) -> Rc<[i64]> {
        self.values(number).unwrap_or_else(|| self.exprs.range(number).values().collect())
    }

    fn union(&mut self, numbers: impl Iterator<Item = ExprId>) -> Option<Vec<i64>> {
        numbers
            .unique()
            .map(|number| self.values(number).map(|values| values.to_vec()))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.concat())
    }

    fn sums_of(&mut self, terms: &[ExprId]) -> Option<Vec<i64>> {
        let bounds = terms.iter().map(|&term| self.bounds(term)).collect_vec();
        let low: i128 = bounds.iter().map(|bounds| i128::from(bounds.low)).sum();
        let high: i128 = bounds.iter().map(|bounds| i128::from(bounds.high)).sum();
        if high - low < MOST_VALUES as i128 && high - low <= 2 * terms.len() as i128 {
            return Some((low..=high).map(|sum| sum as i64).collect());
        }
        terms.iter().try_fold(vec![0i64], |sums, &term| {
            let values = self.values(term).filter(|values| values.len() * sums.len() <= MOST_PAIRS)?;
            let sums = sums.iter().cartesian_product(&*values).map(|(sum, value)| sum.wrapping_add(*value));
            Some(sums.sorted_unstable().dedup().collect())
        })
    }

    fn pairs(&mut self, a: ExprId, b: ExprId) -> Option<(Values, Values)> {
        self.values(a).zip(self.values(b)).filter(|(xs, ys)| xs.len() * ys.len() <= MOST_PAIRS)
    }

    pub fn bounds(&mut self, number: ExprId) -> Range {
        self.values(number)
            .map_or(self.exprs.range(number), |values| Range { low: values[0], high: values[values.len() - 1] })
    }

    /// Whether it has a variable for each value, or else a circuit. Any other number is defined by its operands' literals.
    pub(super) fn is_direct(&mut self, number: ExprId) -> Option<bool> {
        match self.exprs[number] {
            Expr::Place(_) => Some(self.values(number).is_some()),
            Expr::Binary(Binary::Multiply | Binary::Divide | Binary::Remainder, a, b) if !self.is_linear(number) => {
                Some(self.pairs(a, b).is_some() && self.values(number).is_some())
            }
            _ => None,
        }
    }

    /// Lists of literals, of each of which just one is true. Together they give what the place holds.
    pub fn alternatives(&mut self, place: PlaceId) -> Vec<Vec<Lit>> {
        let number = self.exprs.place(place);
        match self.values(number) {
            Some(values) => vec![self.direct(number, &values).is.clone()],
            None => self.bits(number).iter().rev().map(|&bit| vec![!bit, bit]).collect(),
        }
    }

    /// The place must have had its [`Self::alternatives`] made before the solution was found.
    pub fn position(&self, place: PlaceId, holds: impl Fn(Lit) -> bool) -> u16 {
        let number = self.exprs.place(place);
        match &self.values[&number] {
            Some(values) => {
                values[self.directs[&number].is.iter().position(|&is| holds(is)).expect("it has a value")] as u16
            }
            None => self.bits[&number].iter().rev().fold(0, |position, &bit| 2 * position + u16::from(holds(bit))),
        }
    }

    pub fn holds_position(&mut self, place: PlaceId, position: u16) -> Lit {
        self.is(self.exprs.place(place), position.into())
    }

    pub fn is(&mut self, number: ExprId, value: i64) -> Lit {
        let exprs = self.exprs;
        let values = self.values(number);
        match values.as_ref().map(|values| (values.binary_search(&value), values)) {
            Some((Err(_), _)) => return Lit::FALSE,
            Some((_, values)) if values.len() == 1 => return Lit::TRUE,
            Some((Ok(at), values)) if self.is_direct(number) == Some(true) => {
                return self.direct(number, values).is[at];
            }
            _ if self.has_stopped() || !exprs.range(number).values().contains(&value) => return Lit::FALSE,
            _ => {}
        }
        if let Some(&known) = self.equalities.get(&(number, value)) {
            return known;
        }
        let is = match &exprs[number] {
            &Expr::Table(base, _) => self.among(base, &|case| exprs.at(number, case) == value),
            Expr::Select(index, options) => self.select(*index, options, &|this, option| this.is(option, value)),
            _ if self.is_direct(number) == Some(false) => self.bits_are(number, value),
            _ => self.between(number, value, value),
        };
        self.equalities.insert((number, value), is);
        is
    }

    pub fn at_least(&mut self, number: ExprId, least: i64) -> Lit {
        let exprs = self.exprs;
        let bounds = self.bounds(number);
        if least <= bounds.low || least > bounds.high || self.has_stopped() {
            return Lit::constant(least <= bounds.low);
        }
        let values = self.values(number).map(|values| (values.partition_point(|&value| value < least), values));
        let least = values.as_ref().map_or(least, |(at, values)| values[*at]);
        if let Some(&known) = self.thresholds.get(&(number, least)) {
            return known;
        }
        let reaches = match (&exprs[number], self.is_direct(number), values) {
            (&Expr::Binary(Binary::Divide, a, b), ..) if let Some(divisor @ 1..) = exprs.as_constant(b) => {
                self.at_least(a, least.saturating_mul(divisor))
            }
            (_, Some(true), Some((at, values))) => self.threshold(number, &values, at),
            (_, Some(_), _) => self.bits_reach(number, least),
            (&Expr::Table(base, _), ..) => self.among(base, &|case| exprs.at(number, case) >= least),
            (Expr::Select(index, options), ..) => {
                self.select(*index, options, &|this, option| this.at_least(option, least))
            }
            (Expr::Nary(operator @ (Nary::Min | Nary::Max), operands), ..) => {
                let lits: Lits = operands.iter().map(|&operand| self.at_least(operand, least)).collect();
                if *operator == Nary::Min { self.clauses.and(lits) } else { self.clauses.or(lits) }
            }
            (Expr::Nary(Nary::First, conditions), ..) => {
                let lits = [self.at_least(number, least - 1), !self.literal(conditions[least as usize - 1])];
                self.clauses.and(lits)
            }
            _ if self.is_linear(number) => !self.difference_at_most(number, ExprId::FALSE, i128::from(least) - 1),
            _ => self.literal(number),
        };
        self.thresholds.insert((number, least), reaches);
        reaches
    }

    pub fn at_most(&mut self, number: ExprId, most: i64) -> Lit {
        most.checked_add(1).map_or(Lit::TRUE, |more| !self.at_least(number, more))
    }

    fn between(&mut self, number: ExprId, least: i64, most: i64) -> Lit {
        let lits = [self.at_least(number, least), self.at_most(number, most)];
        self.clauses.and(lits)
    }

    /// Whether its value passes the test.
    pub(super) fn among(&mut self, number: ExprId, test: Test) -> Lit {
        let values = self.candidates(number);
        let (inside, outside): (Vec<i64>, Vec<i64>) = values.iter().partition(|&&value| test(value));
        let stretches = values.chunk_by(|&a, &b| test(a) == test(b)).collect_vec();
        match (&inside[..], &outside[..]) {
            ([], _) | (_, []) => Lit::constant(outside.is_empty()),
            (&[only], _) => self.is(number, only),
            (_, &[only]) => !self.is(number, only),
            _ if stretches.len() > 2 && self.has_cheap_values(number) => {
                let [inside, outside] =
                    [inside, outside].map(|side| side.into_iter().map(|value| self.is(number, value)).collect_vec());
                let passes = self.clauses.or(inside);
                outside.iter().for_each(|&is| self.clauses.add([!is, !passes]));
                self.clauses.add(outside.into_iter().chain([passes]));
                passes
            }
            _ => {
                let stretches = stretches.into_iter().filter(|stretch| test(stretch[0]));
                let lits: Lits =
                    stretches.map(|stretch| self.between(number, stretch[0], stretch[stretch.len() - 1])).collect();
                self.clauses.or(lits)
            }
        }
    }

    pub(super) fn require_among(&mut self, number: ExprId, test: Test, when: Lit) {
        let values = self.candidates(number);
        for stretch in values.chunk_by(|&a, &b| test(a) == test(b)).filter(|stretch| !test(stretch[0])) {
            if self.has_cheap_values(number) {
                for &value in stretch {
                    let is = self.is(number, value);
                    self.clauses.add([!when, !is]);
                }
            } else {
                let inside = [self.at_least(number, stretch[0]), self.at_most(number, stretch[stretch.len() - 1])];
                self.clauses.add([!when, !inside[0], !inside[1]]);
            }
        }
    }

    fn has_cheap_values(&mut self, number: ExprId) -> bool {
        self.is_direct(number) == Some(true)
            || matches!(self.exprs[number], Expr::Select(..)) && self.values(number).is_some()
    }

    /// The literal of the option that the index picks.
    fn select(&mut self, index: ExprId, options: &[ExprId], literal: &dyn Fn(&mut Self, ExprId) -> Lit) -> Lit {
        let low = self.exprs.range(index).low;
        let values = self.candidates(index);
        let cases =
            values.iter().map(|&at| (self.is(index, at), literal(self, options[(at - low) as usize]))).collect_vec();
        match cases[..] {
            [(_, otherwise), (condition, then)] => self.clauses.choice(condition, then, otherwise),
            _ if cases.iter().map(|case| case.1).all_equal() => cases[0].1,
            _ => {
                let chosen = self.clauses.fresh();
                for &(is_taken, option) in &cases {
                    self.clauses.add([!is_taken, !option, chosen]);
                    self.clauses.add([!is_taken, option, !chosen]);
                }
                for (outcome, other) in [(chosen, Lit::FALSE), (!chosen, Lit::TRUE)] {
                    self.clauses.add(cases.iter().filter(|case| case.1 != other).map(|case| case.0).chain([!outcome]));
                }
                chosen
            }
        }
    }

    pub(super) fn equal(&mut self, a: ExprId, b: ExprId) -> Lit {
        let are_plain = !self.is_linear(a) && !self.is_linear(b);
        match (self.values(a), self.values(b)) {
            (Some(only), _) if only.len() == 1 => self.is(b, only[0]),
            (_, Some(only)) if only.len() == 1 => self.is(a, only[0]),
            (Some(xs), Some(ys)) if are_plain => {
                let equal = self.clauses.fresh();
                for &value in xs.iter().merge(&*ys).dedup() {
                    let [x, y] = [a, b].map(|number| self.is(number, value));
                    self.clauses.add([!x, !y, equal]);
                    self.clauses.add([!equal, !x, y]);
                    self.clauses.add([!equal, x, !y]);
                }
                equal
            }
            _ => {
                let lits = [self.difference_at_most(a, b, 0), !self.difference_at_most(a, b, -1)];
                self.clauses.and(lits)
            }
        }
    }

    fn direct(&mut self, number: ExprId, values: &[i64]) -> &Direct {
        if !self.directs.contains_key(&number) {
            let direct = self.variables(values.len());
            self.directs.insert(number, direct);
            if let Expr::Binary(operator, a, b) = self.exprs[number] {
                self.define_by_pairs(number, operator, a, b);
            }
        }
        &self.directs[&number]
    }

    fn variables(&mut self, count: usize) -> Direct {
        if count <= 2 {
            let is_second = if count == 2 { self.clauses.fresh() } else { Lit::FALSE };
            return Direct { is: [!is_second, is_second][..count].into(), at_least: vec![Lit::TRUE, is_second] };
        }
        let is = (0..count).map(|_| self.clauses.fresh()).collect_vec();
        self.clauses.add(is.iter().copied());
        if count > MOST_WITHOUT_THRESHOLDS {
            return Direct { at_least: self.thresholds_of(&is), is };
        }
        for [&a, &b] in is.iter().array_combinations() {
            self.clauses.add([!a, !b]);
        }
        Direct { is, at_least: Vec::new() }
    }

    fn threshold(&mut self, number: ExprId, values: &[i64], at: usize) -> Lit {
        if self.direct(number, values).at_least.is_empty() {
            let is = self.directs[&number].is.clone();
            let at_least = self.thresholds_of(&is);
            self.directs.insert(number, Direct { is, at_least });
        }
        self.directs[&number].at_least[at]
    }

    fn thresholds_of(&mut self, is: &[Lit]) -> Vec<Lit> {
        let inner = (2..is.len() - 1).map(|_| self.clauses.fresh());
        let at_least = [Lit::TRUE, !is[0]].into_iter().chain(inner).chain([is[is.len() - 1], Lit::FALSE]).collect_vec();
        for (&is, [&reaches, &passes]) in is.iter().zip(at_least.iter().array_windows()) {
            for clause in [&[!passes, reaches][..], &[!is, reaches], &[!is, !passes], &[!reaches, passes, is]] {
                // The first and the last threshold are values too, which makes some of these hold anyway.
                if !clause.iter().any(|&lit| clause.contains(&!lit)) {
                    self.clauses.add(clause.iter().copied());
                }
            }
        }
        at_least
    }

    fn define_by_pairs(&mut self, result: ExprId, operator: Binary, a: ExprId, b: ExprId) {
        let (xs, ys) = self.pairs(a, b).expect("it is direct");
        let mut ways = Vec::new();
        for (&x, &y) in xs.iter().cartesian_product(&*ys) {
            let value = operator.apply(x, y);
            let [is_x, is_y, is_result] =
                [(a, x), (b, y), (result, value)].map(|(number, value)| self.is(number, value));
            self.clauses.add([!is_x, !is_y, is_result]);
            ways.extend([((is_result, 0), is_x), ((is_result, 1), is_y)]);
        }
        for ((is_result, _), supports) in &ways.into_iter().sorted_unstable().dedup().chunk_by(|way| way.0) {
            self.clauses.add(supports.map(|way| way.1).chain([!is_result]));
        }
    }
}
