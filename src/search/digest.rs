//! Hashes that tell whether what was stored belongs to this puzzle. They are stored too, so they use no library's hasher.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::goals;
use crate::ir::{Binary, Expr, ExprId, Exprs, Nary, Rules, Step, Turn};

/// FNV-1a on whole words, with a rotation that lets their high bits reach the low ones.
pub fn hash<T: Into<u64>>(words: impl IntoIterator<Item = T>) -> u64 {
    let mix = |hash: u64, word: T| (hash ^ word.into()).wrapping_mul(0x0100_0000_01b3).rotate_left(29);
    words.into_iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

pub fn of_turns(turns: &[Turn]) -> u64 {
    hash(turns.iter().map(|turn| hash(turn.choices.iter().copied().chain([turn.action]))))
}

/// Identifies a puzzle without secrets: its moves by name, cost and effect, `never`, the goal and the start.
pub fn of_puzzle(rules: &Rules, start: &[u16]) -> u64 {
    let steps = rules.steps.reachable(rules.moves.iter().map(|action| action.body));
    let conditions = [rules.never, rules.broken, goals::condition(rules).unwrap_or(ExprId::TRUE)];
    let exprs =
        of_expressions(&rules.exprs, steps.iter().flat_map(|&step| rules.steps[step].exprs()).chain(conditions));
    let mut known = FxHashMap::default();
    for id in steps.into_iter().sorted() {
        let step = &rules.steps[id];
        let own = match step {
            Step::End(writes) | Step::Orbit { writes, .. } => hash(writes.iter().map(|&(place, _)| place)),
            Step::Choose { alternatives, .. } | Step::Secret { alternatives } => {
                hash(alternatives.iter().map(|alternative| hash(rules.labels[alternative.label as usize].bytes())))
            }
            Step::Win | Step::Illegal | Step::Trap => id.0.into(),
            Step::Test { .. } | Step::Observe { .. } => u64::MAX,
        };
        let reads = hash(step.exprs().iter().map(|expr| exprs[expr]));
        known.insert(id, hash([own, reads, hash(step.successors().map(|next| known[&next]))]));
    }
    let moves = rules.moves.iter().map(|action| hash([hash(action.name.bytes()), action.cost, known[&action.body]]));
    hash([of_start(rules, start), hash(moves), hash(conditions.map(|condition| exprs[&condition]))])
}

pub fn of_start(rules: &Rules, start: &[u16]) -> u64 {
    hash(rules.places.iter().zip(start).map(|(place, &at)| hash([place.domain.len() as u64, at.into()])))
}

/// Does not depend on the ids of the expressions, nor on the order of operands that commute.
pub fn of_expressions(exprs: &Exprs, roots: impl IntoIterator<Item = ExprId>) -> FxHashMap<ExprId, u64> {
    let mut hashes: FxHashMap<ExprId, u64> = FxHashMap::default();
    for id in exprs.reachable(roots) {
        let mut operands: Vec<u64> = exprs.operands(id).map(|operand| hashes[&operand]).collect();
        let (own, commutes) = match &exprs[id] {
            Expr::Const(value) => ([0, *value as u64], false),
            Expr::Place(place) => ([1, u64::from(*place)], false),
            Expr::Table(_, table) => ([2, hash(table.iter().map(|&value| value as u64))], false),
            Expr::Relation(..) => unreachable!("only the logic class has relations"),
            Expr::Select(..) | Expr::Member { .. } => ([3, 0], false),
            Expr::Binary(operator, ..) => ([4, *operator as u64], matches!(operator, Binary::Equal | Binary::Multiply)),
            Expr::Nary(operator, _) => ([5, *operator as u64], *operator != Nary::First),
        };
        if commutes {
            operands.sort_unstable();
        }
        hashes.insert(id, hash(own.into_iter().chain(operands)));
    }
    hashes
}
