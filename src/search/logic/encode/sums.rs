//! Whether a weighted sum is at most a bound, as a decision diagram.
//!
//! A node says that the terms from some term on add up to no more than some bound. Nodes are made only for the bounds
//! that can be met on the way, and equal ones are one. For a count of conditions this is the sequential counter.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Encoder, Encoding};
use crate::ir::{Binary, Expr, ExprId, Nary};
use crate::search::logic::clauses::{Clauses, Lit};

/// A diagram with more edges gives way to a circuit.
const MOST_EDGES: usize = 1 << 19;

/// Numbers, each with its factor, and a constant.
#[derive(Default)]
pub struct Linear {
    pub terms: BTreeMap<ExprId, i128>,
    pub constant: i128,
}

/// What a term may add, in rising order, each with the literal for "at least this much".
pub type Ladder = Vec<(i128, Lit)>;

#[derive(Default)]
pub struct Sums {
    numbers: FxHashMap<Vec<(ExprId, i128)>, Option<usize>>,
    diagrams: Vec<Diagram>,
}

struct Diagram {
    ladders: Vec<Ladder>,
    /// The least and the most that the terms from each on can add.
    reach: Vec<(i128, i128)>,
    /// For each term, by bound.
    nodes: Vec<FxHashMap<i128, Lit>>,
    /// By term and children.
    shared: FxHashMap<(usize, Rc<[Lit]>), Lit>,
    edges: usize,
}

impl Encoder<'_> {
    /// Whether it is a sum or a multiple, perhaps shifted and scaled.
    pub(super) fn is_linear(&self, number: ExprId) -> bool {
        let exprs = self.exprs;
        match exprs[number] {
            Expr::Nary(Nary::Sum, _) => true,
            Expr::Binary(Binary::Multiply, a, b) => exprs.as_constant(a).or(exprs.as_constant(b)).is_some(),
            Expr::Table(base, ref table) => self.is_linear(base) && slope(table).is_some(),
            _ => false,
        }
    }

    pub(super) fn linear(&mut self, parts: &[(ExprId, i128)]) -> Linear {
        let exprs = self.exprs;
        let mut linear = Linear::default();
        let mut waiting = parts.iter().copied().into_grouping_map().sum().into_iter().collect::<BTreeMap<_, _>>();
        // An operand has a lesser id, so each number is taken apart once, with all its factors added up.
        while let Some((number, factor)) = waiting.pop_last() {
            let mut add = |operand, times: i128| *waiting.entry(operand).or_default() += factor * times;
            match exprs[number] {
                _ if factor == 0 => {}
                Expr::Nary(Nary::Sum, ref terms) => terms.iter().for_each(|&term| add(term, 1)),
                Expr::Binary(Binary::Multiply, a, b) if let Some(times) = exprs.as_constant(a) => add(b, times.into()),
                Expr::Binary(Binary::Multiply, a, b) if let Some(times) = exprs.as_constant(b) => add(a, times.into()),
                Expr::Table(base, ref table) if let Some(slope) = slope(table) => {
                    add(base, slope);
                    linear.constant += factor * (i128::from(table[0]) - slope * i128::from(exprs.range(base).low));
                }
                _ => match self.bounds(number) {
                    only if only.size() == 1 => linear.constant += factor * i128::from(only.low),
                    _ => drop(linear.terms.insert(number, factor)),
                },
            }
        }
        linear
    }

    /// Whether `a - b <= most`.
    pub(super) fn difference_at_most(&mut self, a: ExprId, b: ExprId, most: i128) -> Lit {
        let Linear { terms, constant } = self.linear(&[(a, 1), (b, -1)]);
        let most = most - constant;
        let Some(&first) = terms.values().next() else { return Lit::constant(most >= 0) };
        let divisor = terms.values().fold(0, |divisor, &factor| num_integer::gcd(divisor, factor));
        let terms = terms.into_iter().map(|(number, factor)| (number, factor / divisor * first.signum())).collect_vec();
        let most = most.div_euclid(divisor);
        if first > 0 { self.terms_at_most(terms, most) } else { !self.terms_at_most(terms, -most - 1) }
    }

    /// The factors have no common divisor, and the first is positive.
    fn terms_at_most(&mut self, terms: Vec<(ExprId, i128)>, most: i128) -> Lit {
        if let [(only, _)] = terms[..] {
            return i64::try_from(most).map_or(Lit::constant(most > 0), |most| self.at_most(only, most));
        }
        let diagram = match self.sums.numbers.get(&terms) {
            Some(&known) => known,
            None => {
                let diagram = self.ladders_of(&terms).map(|ladders| self.diagram(ladders));
                *self.sums.numbers.entry(terms.clone()).or_insert(diagram)
            }
        };
        match diagram.and_then(|diagram| self.sums.diagrams[diagram].at_most(most, MOST_EDGES, &mut self.clauses)) {
            Some(holds) => {
                if terms.len() > 2 {
                    self.note(Encoding::Sum);
                }
                holds
            }
            None => self.circuit_at_most(&terms, most),
        }
    }

    /// A multiple of a number, as a constant and ladders; unless a term has too many values.
    pub fn ladders(&mut self, number: ExprId, factor: i128) -> Option<(i128, Vec<Ladder>)> {
        let Linear { terms, constant } = self.linear(&[(number, factor)]);
        Some((constant, self.ladders_of(&terms.into_iter().collect_vec())?))
    }

    fn ladders_of(&mut self, terms: &[(ExprId, i128)]) -> Option<Vec<Ladder>> {
        let values: Vec<_> = terms.iter().map(|&(number, _)| self.values(number)).collect::<Option<_>>()?;
        let ladder = |(&(number, factor), values): (&(ExprId, i128), Rc<[i64]>)| {
            let rung = |&value: &i64| {
                (
                    factor * i128::from(value),
                    if factor > 0 { self.at_least(number, value) } else { self.at_most(number, value) },
                )
            };
            values.iter().map(rung).sorted_unstable().collect()
        };
        Some(terms.iter().zip(values).map(ladder).collect())
    }

    /// Gives its number, for [`Self::counts_at_most`].
    pub fn diagram(&mut self, mut ladders: Vec<Ladder>) -> usize {
        ladders.sort_by_key(|ladder| ladder[0].0 - ladder[ladder.len() - 1].0);
        let mut reach = vec![(0, 0); ladders.len() + 1];
        for (at, ladder) in ladders.iter().enumerate().rev() {
            reach[at] = (reach[at + 1].0 + ladder[0].0, reach[at + 1].1 + ladder[ladder.len() - 1].0);
        }
        let nodes = vec![FxHashMap::default(); ladders.len()];
        self.sums.diagrams.push(Diagram { ladders, reach, nodes, shared: FxHashMap::default(), edges: 0 });
        self.sums.diagrams.len() - 1
    }

    pub fn counts_at_most(&mut self, diagram: usize, most: i128) -> Lit {
        self.sums.diagrams[diagram].at_most(most, usize::MAX, &mut self.clauses).expect("it has no limit")
    }
}

/// The step from each entry to the next, if that is always the same.
fn slope(table: &[i64]) -> Option<i128> {
    table.windows(2).map(|pair| i128::from(pair[1]) - i128::from(pair[0])).all_equal_value().ok()
}

impl Diagram {
    /// Nothing if it would have too many edges.
    fn at_most(&mut self, most: i128, most_edges: usize, clauses: &mut Clauses) -> Option<Lit> {
        let mut wanted = vec![Vec::from_iter(self.node(0, most).is_none().then_some(most))];
        let mut edges = self.edges;
        for (term, ladder) in self.ladders.iter().enumerate() {
            edges += wanted[term].len() * ladder.len();
            if edges > most_edges {
                return None;
            }
            let bounds = wanted[term].iter().cartesian_product(ladder).map(|(bound, rung)| bound - rung.0);
            wanted
                .push(bounds.filter(|&bound| self.node(term + 1, bound).is_none()).sorted_unstable().dedup().collect());
        }
        self.edges = edges;
        for (term, bounds) in wanted.into_iter().enumerate().rev() {
            for bound in bounds {
                let node = self.define(term, bound, clauses);
                self.nodes[term].insert(bound, node);
            }
        }
        self.node(0, most)
    }

    fn node(&self, term: usize, bound: i128) -> Option<Lit> {
        let (least, most) = self.reach[term];
        if (least..most).contains(&bound) {
            self.nodes[term].get(&bound).copied()
        } else {
            Some(Lit::constant(bound >= most))
        }
    }

    fn define(&mut self, term: usize, bound: i128, clauses: &mut Clauses) -> Lit {
        let ladder = &self.ladders[term];
        let children: Rc<[Lit]> =
            ladder.iter().map(|rung| self.node(term + 1, bound - rung.0).expect("children come first")).collect();
        // Where the child changes, with the literal for being at least there.
        let steps =
            ladder.iter().map(|rung| rung.1).zip(children.iter().copied()).dedup_by(|a, b| a.1 == b.1).collect_vec();
        match steps[..] {
            [(_, only)] => return only,
            [(_, Lit::TRUE), (is_higher, Lit::FALSE)] => return !is_higher,
            _ => {}
        }
        *self.shared.entry((term, children)).or_insert_with(|| {
            let node = clauses.fresh();
            for (at, &(reaches, child)) in steps.iter().enumerate() {
                clauses.add([!node, !reaches, child]);
                clauses.add([node, steps.get(at + 1).map_or(Lit::FALSE, |next| next.0), !child]);
            }
            node
        })
    }
}
