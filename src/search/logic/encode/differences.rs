//! Numbers that must differ in pairs are gathered into cliques, so that `distinct` and a rule for each pair come to the same.
//!
//! In a clique each value is taken once at most. If it has just as many values as numbers, each is also taken at least
//! once, which a solver would be slow to find out from the pairs.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Encoder, Encoding};
use crate::ir::{Binary, Expr, ExprId};
use crate::search::logic::clauses::Lit;

impl Encoder<'_> {
    /// The two numbers, if the condition is that they differ.
    pub(super) fn differing(&self, condition: ExprId) -> Option<[ExprId; 2]> {
        let exprs = self.exprs;
        let Expr::Binary(Binary::Equal, a, b) = exprs[exprs.base(condition)] else { return None };
        (exprs.at(condition, 1) == 0).then_some([a, b])
    }

    /// The values of all must be listed.
    pub(super) fn require_differences(&mut self, pairs: &[[ExprId; 2]], when: Lit) {
        let numbers = pairs.iter().flatten().copied().sorted_unstable().dedup().collect_vec();
        let node = |number: ExprId| numbers.partition_point(|&other| other < number);
        let mut neighbours = vec![Vec::new(); numbers.len()];
        for [a, b] in pairs.iter().map(|pair| pair.map(node)) {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        for around in &mut neighbours {
            around.sort_unstable();
            around.dedup();
        }
        if neighbours.iter().all(|around| around.len() + 1 == numbers.len()) {
            return self.require_clique(&numbers, when);
        }
        let mut uncovered: BTreeSet<[usize; 2]> =
            pairs.iter().map(|&[a, b]| [node(a.min(b)), node(a.max(b))]).collect();
        while let Some([a, b]) = uncovered.pop_first() {
            let mut clique = vec![a, b];
            for &other in &neighbours[a] {
                if clique[1..].iter().all(|member| neighbours[other].binary_search(member).is_ok()) {
                    clique.push(other);
                }
            }
            clique.sort_unstable();
            clique.iter().copied().array_combinations().for_each(|pair| _ = uncovered.remove(&pair));
            self.require_clique(&clique.into_iter().map(|node| numbers[node]).collect_vec(), when);
        }
    }

    fn require_clique(&mut self, numbers: &[ExprId], when: Lit) {
        if numbers.len() > 2 {
            self.note(Encoding::AllDifferent);
        }
        let mut takers = Vec::new();
        for &number in numbers {
            takers.extend(self.candidates(number).iter().map(|&value| (value, self.is(number, value))));
        }
        takers.sort_unstable();
        let by_value = takers
            .chunk_by(|a, b| a.0 == b.0)
            .map(|takers| takers.iter().map(|taker| taker.1).collect_vec())
            .collect_vec();
        if by_value.len() < numbers.len() {
            return self.clauses.add([!when]);
        }
        for takers in &by_value {
            if self.has_stopped() {
                return;
            }
            self.clauses.at_most_one(takers, when);
            if by_value.len() == numbers.len() {
                self.clauses.add(takers.iter().copied().chain([!when]));
            }
        }
    }
}
