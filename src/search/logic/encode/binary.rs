//! Numbers with too many values to list. Each is the bits of its excess over the least value of its range.
//!
//! Sums, products and choices are all first written as literals with weights, which one tree of adders adds up.

use std::collections::VecDeque;
use std::rc::Rc;

use itertools::Itertools;

use super::{Encoder, Encoding};
use crate::ir::{Binary, Expr, ExprId, Nary, Range};
use crate::limits::Stop;
use crate::search::logic::clauses::Lit;

/// Two numbers with more bits between them cannot be multiplied here.
const MOST_BITS: usize = 120;

/// The sum of the weights of the literals that are true.
type Weighted = Vec<(i128, Lit)>;

impl Encoder<'_> {
    /// The lowest first.
    pub(super) fn bits(&mut self, number: ExprId) -> Rc<[Lit]> {
        if let Some(known) = self.bits.get(&number) {
            return known.clone();
        }
        self.note(Encoding::Binary);
        let exprs = self.exprs;
        let range = exprs.range(number);
        let is_listed = self.values(number).is_some() && self.is_direct(number) != Some(false);
        let bits: Rc<[Lit]> = match exprs[number] {
            _ if self.has_stopped() => vec![Lit::FALSE; width(range)].into(),
            _ if self.is_linear(number) => {
                let linear = self.linear(&[(number, 1)]);
                let mut sum = self.weighted_sum(&linear.terms.into_iter().collect_vec());
                sum.push((linear.constant, Lit::TRUE));
                self.add_up(sum, range.low.into(), width(range)).into()
            }
            Expr::Table(base, _) => {
                let bit = |at| self.among(base, &|case| exprs.at(number, case).abs_diff(range.low) >> at & 1 == 1);
                (0..width(range)).map(bit).collect()
            }
            _ if is_listed => (0..width(range))
                .map(|at| self.among(number, &|value| value.abs_diff(range.low) >> at & 1 == 1))
                .collect(),
            Expr::Binary(Binary::Multiply, a, b) => {
                let [a, b] = [a, b].map(|factor| self.weighted(factor));
                let product = self.product(&a, &b);
                self.add_up(product, range.low.into(), width(range)).into()
            }
            Expr::Binary(operator, a, b) => self.division(operator, a, b, range),
            Expr::Select(index, ref options) => {
                let mut sum = Weighted::new();
                for &at in self.candidates(index).iter() {
                    let is_taken = [(1, self.is(index, at))];
                    let option = self.weighted(options[(at - exprs.range(index).low) as usize]);
                    sum.extend(self.product(&is_taken, &option));
                }
                self.add_up(sum, range.low.into(), width(range)).into()
            }
            Expr::Nary(Nary::First, ref conditions) => {
                let passed = (1..=conditions.len() as i64).map(|count| (1, self.at_least(number, count))).collect();
                self.add_up(passed, range.low.into(), width(range)).into()
            }
            Expr::Nary(operator, ref operands) => self.extreme(operator, operands, range),
            _ => self.unknown_bits(range),
        };
        self.bits.insert(number, bits.clone());
        bits
    }

    pub(super) fn bits_are(&mut self, number: ExprId, value: i64) -> Lit {
        let excess = value.abs_diff(self.exprs.range(number).low);
        let bits = self.bits(number);
        self.clauses.and(bits.iter().enumerate().map(|(at, &bit)| if excess >> at & 1 == 1 { bit } else { !bit }))
    }

    pub(super) fn bits_reach(&mut self, number: ExprId, least: i64) -> Lit {
        let bits = self.bits(number);
        self.reaches(&bits, least.abs_diff(self.exprs.range(number).low).into())
    }

    pub(super) fn circuit_at_most(&mut self, terms: &[(ExprId, i128)], most: i128) -> Lit {
        let sum = self.weighted_sum(terms);
        self.weighs_at_most(sum, most)
    }

    /// Whether the first number is less than the second. They are of one width.
    pub(super) fn is_less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(Lit::FALSE, |is_less, (&a, &b)| {
            let [if_low, if_high] = [self.clauses.or([b, is_less]), self.clauses.and([b, is_less])];
            self.clauses.choice(a, if_high, if_low)
        })
    }

    fn unknown_bits(&mut self, range: Range) -> Rc<[Lit]> {
        let bits: Rc<[Lit]> = (0..width(range)).map(|_| self.clauses.fresh()).collect();
        let is_beyond = self.reaches(&bits, u128::from(range.high.abs_diff(range.low)) + 1);
        self.clauses.add([!is_beyond]);
        bits
    }

    /// New numbers for the quotient and the remainder, which are tied to the operands.
    fn division(&mut self, operator: Binary, a: ExprId, b: ExprId, own: Range) -> Rc<[Lit]> {
        self.is_decided_by_places = false;
        let [dividend, divisor] = [a, b].map(|number| self.exprs.range(number));
        let ranges = match operator {
            Binary::Divide => [own, Range { low: 0, high: divisor.high.max(1) - 1 }],
            _ => [Range { low: dividend.low.min(0), high: dividend.high.max(0) }, own],
        };
        let bits = ranges.map(|range| self.unknown_bits(range));
        let [quotient, remainder] = [0, 1].map(|at| weighted(&bits[at], ranges[at]));
        let is_defined = self.at_least(b, 1);
        let [a, b] = [a, b].map(|number| self.weighted(number));
        let whole = [self.product(&quotient, &b), remainder.clone(), scaled(&a, -1)].concat();
        let is_small = self.weighs_at_most([remainder.clone(), scaled(&b, -1)].concat(), -1);
        let is_exact = self.weighs_nothing(whole);
        self.clauses.add([!is_defined, is_small]);
        self.clauses.add([!is_defined, is_exact]);
        for result in [quotient, remainder] {
            let is_zero = self.weighs_nothing(result);
            self.clauses.add([is_defined, is_zero]);
        }
        bits[usize::from(operator == Binary::Remainder)].clone()
    }

    /// A new number that no operand is beyond, and that some operand is not short of.
    fn extreme(&mut self, operator: Nary, operands: &[ExprId], range: Range) -> Rc<[Lit]> {
        self.is_decided_by_places = false;
        let sign = if operator == Nary::Max { 1 } else { -1 };
        let bits = self.unknown_bits(range);
        let mut ties = Vec::new();
        for &operand in operands {
            let lead = [scaled(&self.weighted(operand), sign), scaled(&weighted(&bits, range), -sign)].concat();
            let is_within = self.weighs_at_most(lead.clone(), 0);
            self.clauses.add([is_within]);
            ties.push(!self.weighs_at_most(lead, -1));
        }
        self.clauses.add(ties);
        bits
    }

    fn weighted(&mut self, number: ExprId) -> Weighted {
        weighted(&self.bits(number), self.exprs.range(number))
    }

    fn weighted_sum(&mut self, terms: &[(ExprId, i128)]) -> Weighted {
        terms.iter().flat_map(|&(number, factor)| scaled(&self.weighted(number), factor)).collect()
    }

    fn product(&mut self, a: &[(i128, Lit)], b: &[(i128, Lit)]) -> Weighted {
        let size = |number: &[(i128, Lit)]| {
            number.iter().map(|term| term.0.unsigned_abs()).sum::<u128>().max(1).ilog2() as usize
        };
        if size(a) + size(b) > MOST_BITS {
            self.stopped = Some(Stop::Memory);
            return Weighted::new();
        }
        a.iter().cartesian_product(b).map(|(a, b)| (a.0 * b.0, self.clauses.and([a.1, b.1]))).collect()
    }

    fn weighs_nothing(&mut self, sum: Weighted) -> Lit {
        let lits = [self.weighs_at_most(sum.clone(), 0), !self.weighs_at_most(sum, -1)];
        self.clauses.and(lits)
    }

    fn weighs_at_most(&mut self, sum: Weighted, most: i128) -> Lit {
        let (constants, open): (Weighted, Weighted) =
            sum.into_iter().filter(|term| term.1 != Lit::FALSE).partition(|term| term.1 == Lit::TRUE);
        let most = most - constants.iter().map(|term| term.0).sum::<i128>();
        let low: i128 = open.iter().map(|term| term.0.min(0)).sum();
        let high: i128 = open.iter().map(|term| term.0.max(0)).sum();
        if !(low..high).contains(&most) {
            return Lit::constant(most >= high);
        }
        let bits = self.add_up(open, low, (high - low).ilog2() as usize + 1);
        !self.reaches(&bits, (most - low + 1) as u128)
    }

    /// The lowest bits of the excess of a sum over `low`.
    fn add_up(&mut self, sum: Weighted, low: i128, width: usize) -> Vec<Lit> {
        let mut columns = vec![VecDeque::new(); width + 1];
        let mut constant = -low;
        let mut enter =
            |weight: i128, lit| (0..width).filter(|at| weight >> at & 1 == 1).for_each(|at| columns[at].push_back(lit));
        for (weight, lit) in sum {
            match lit {
                Lit::TRUE => constant += weight,
                Lit::FALSE => {}
                _ if weight < 0 => {
                    constant += weight;
                    enter(-weight, !lit);
                }
                _ => enter(weight, lit),
            }
        }
        enter(constant, Lit::TRUE);
        let bit = |at: usize| {
            while columns[at].len() > 1 && !self.has_stopped() {
                let inputs = [(); 3].map(|()| columns[at].pop_front().unwrap_or(Lit::FALSE));
                let (sum, carry) = self.clauses.full_adder(inputs);
                columns[at].push_back(sum);
                columns[at + 1].push_back(carry);
            }
            columns[at].pop_front().unwrap_or(Lit::FALSE)
        };
        (0..width).map(bit).collect()
    }

    fn reaches(&mut self, bits: &[Lit], least: u128) -> Lit {
        if least >> bits.len() != 0 {
            return Lit::FALSE;
        }
        bits.iter().enumerate().fold(Lit::TRUE, |rest, (at, &bit)| {
            if least >> at & 1 == 1 { self.clauses.and([bit, rest]) } else { self.clauses.or([bit, rest]) }
        })
    }
}

fn width(range: Range) -> usize {
    (u64::BITS - range.high.abs_diff(range.low).leading_zeros()) as usize
}

fn weighted(bits: &[Lit], range: Range) -> Weighted {
    bits.iter().enumerate().map(|(at, &bit)| (1 << at, bit)).chain([(range.low.into(), Lit::TRUE)]).collect()
}

fn scaled(sum: &[(i128, Lit)], factor: i128) -> Weighted {
    sum.iter().map(|&(weight, lit)| (weight * factor, lit)).collect()
}
