//! A condition on a few small places, encoded by trying every case. A value is then ruled out as soon as no case is left for it.

use std::rc::Rc;

use itertools::Itertools;

use super::{Encoder, Encoding};
use crate::ir::{Binary, Expr, ExprId, Nary};
use crate::search::logic::clauses::Lit;

const MOST_PLACES: usize = 6;
const MOST_NODES: usize = 64;
/// The most cases of two places, and of more.
const MOST_PAIRS: usize = 1 << 16;
const MOST_CASES: usize = 1 << 13;
/// With more places than two, each case that is listed costs a variable or a clause.
const MOST_LISTED: usize = 600;
/// A value that goes with all but this many is better described by those.
const FEW_CLASHES: usize = 2;

/// A place, with its values.
type Axis = (ExprId, Rc<[i64]>);

impl Encoder<'_> {
    /// Says whether that suited the condition.
    pub(super) fn require_by_table(&mut self, condition: ExprId, when: Lit) -> bool {
        let Some((nodes, axes)) = self.tabled(condition) else { return false };
        let holds = self.column(&nodes, &axes);
        let lits = axes
            .iter()
            .map(|(place, values)| values.iter().map(|&value| self.is(*place, value)).collect_vec())
            .collect_vec();
        let cases = |wanted: i64| {
            let all = lits.iter().map(|lits| 0..lits.len()).multi_cartesian_product();
            all.zip(&holds).filter(|(_, holds)| **holds == wanted).map(|(case, _)| case).collect_vec()
        };
        let passing = holds.iter().filter(|&&holds| holds == 1).count();
        if let [xs, ys] = &lits[..] {
            self.require_supports(xs, ys, &|x, y| holds[x * ys.len() + y] == 1, when);
            self.require_supports(ys, xs, &|y, x| holds[x * ys.len() + y] == 1, when);
        } else if holds.len() - passing <= MOST_LISTED.min(passing) {
            for case in cases(0) {
                self.clauses.add(case.iter().zip(&lits).map(|(&at, lits)| !lits[at]).chain([!when]));
            }
        } else if passing <= MOST_LISTED {
            self.require_some_case(&cases(1), &lits, when);
        } else {
            return false;
        }
        self.note(Encoding::Table);
        true
    }

    /// The nodes of the condition, operands first, and the places in it that are not known.
    fn tabled(&mut self, condition: ExprId) -> Option<(Vec<ExprId>, Vec<Axis>)> {
        let exprs = self.exprs;
        let is_plain = |id: ExprId| matches!(exprs[exprs.base(id)], Expr::Place(_));
        match exprs[exprs.base(condition)] {
            Expr::Place(_) | Expr::Relation(..) => return None,
            Expr::Binary(Binary::Less, a, b) if is_plain(a) && is_plain(b) => return None,
            Expr::Nary(Nary::Or, ref options) if options.iter().all(|&option| is_plain(option)) => return None,
            _ => {}
        }
        let mut nodes = vec![condition];
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            for operand in exprs.operands(node) {
                if nodes.len() > MOST_NODES {
                    return None;
                } else if !nodes.contains(&operand) {
                    nodes.push(operand);
                }
            }
            next += 1;
        }
        nodes.sort_unstable();
        let places = nodes.iter().filter(|&&node| matches!(exprs[node], Expr::Place(_)));
        let mut axes: Vec<Axis> = places.map(|&place| Some((place, self.values(place)?))).collect::<Option<_>>()?;
        axes.retain(|(_, values)| values.len() > 1);
        let cases = axes.iter().fold(1usize, |cases, (_, values)| cases.saturating_mul(values.len()));
        let is_small =
            (2..=MOST_PLACES).contains(&axes.len()) && cases <= if axes.len() == 2 { MOST_PAIRS } else { MOST_CASES };
        (is_small && axes.iter().any(|(_, values)| values.len() > 2)).then_some((nodes, axes))
    }

    /// The value of the last node in each case, the last place changing fastest.
    fn column(&mut self, nodes: &[ExprId], axes: &[Axis]) -> Vec<i64> {
        let exprs = self.exprs;
        let cases: usize = axes.iter().map(|(_, values)| values.len()).product();
        let mut columns: Vec<Vec<i64>> = Vec::with_capacity(nodes.len());
        for &node in nodes {
            let of = |operand: ExprId| &columns[nodes.partition_point(|&other| other < operand)];
            let column = match exprs[node] {
                Expr::Place(_) if let Some(axis) = axes.iter().position(|axis| axis.0 == node) => {
                    let repeats = axes[axis + 1..].iter().map(|(_, values)| values.len()).product();
                    axes[axis]
                        .1
                        .iter()
                        .flat_map(|&value| std::iter::repeat_n(value, repeats))
                        .cycle()
                        .take(cases)
                        .collect()
                }
                Expr::Place(_) | Expr::Const(_) => vec![self.bounds(node).low; cases],
                Expr::Table(base, ref table) => {
                    let low = exprs.range(base).low;
                    of(base).iter().map(|value| table[(value - low) as usize]).collect()
                }
                Expr::Binary(operator, a, b) => of(a).iter().zip(of(b)).map(|(&x, &y)| operator.apply(x, y)).collect(),
                Expr::Nary(operator, ref operands) => {
                    let operands = operands.iter().map(|&operand| of(operand)).collect_vec();
                    (0..cases).map(|case| operator.apply(operands.iter().map(|column| column[case]))).collect()
                }
                _ => (0..cases).map(|case| exprs.apply(node, |_| 0, |operand| of(operand)[case])).collect(),
            };
            columns.push(column);
        }
        columns.pop().expect("the condition is the last")
    }

    fn require_supports(&mut self, own: &[Lit], others: &[Lit], agree: &dyn Fn(usize, usize) -> bool, when: Lit) {
        for (x, &is) in own.iter().enumerate() {
            let clashes = (0..others.len()).filter(|&y| !agree(x, y)).take(FEW_CLASHES + 1).collect_vec();
            if clashes.len() > FEW_CLASHES || clashes.len() == others.len() {
                self.clauses.add((0..others.len()).filter(|&y| agree(x, y)).map(|y| others[y]).chain([!is, !when]));
            } else {
                clashes.into_iter().for_each(|y| self.clauses.add([!when, !is, !others[y]]));
            }
        }
    }

    fn require_some_case(&mut self, cases: &[Vec<usize>], lits: &[Vec<Lit>], when: Lit) {
        let chosen = cases.iter().map(|_| self.clauses.fresh()).collect_vec();
        for (axis, lits) in lits.iter().enumerate() {
            let mut supports = vec![Vec::new(); lits.len()];
            for (case, &is_chosen) in cases.iter().zip(&chosen) {
                self.clauses.add([!is_chosen, lits[case[axis]]]);
                supports[case[axis]].push(is_chosen);
            }
            for (supports, &is) in supports.into_iter().zip(lits) {
                self.clauses.add(supports.into_iter().chain([!is, !when]));
            }
        }
    }
}
