//! Interval arithmetic: bounds on an expression, from bounds on its operands.
//!
//! If `a` is in 0..=2 and `b` in 3..=5, then `a + b` is in 3..=7, `a < b` is 1 and `a == b` is 0.

use crate::ir::{Binary, Expr, ExprId, Exprs, Nary, Range};

pub fn exactly(value: i64) -> Range {
    Range { low: value, high: value }
}

/// Bounds on an expression other than a place. They are exact if those that `of` gives for its operands are.
#[inline]
pub fn narrowed(exprs: &Exprs, id: ExprId, of: impl Fn(ExprId) -> Range) -> Range {
    if exprs.operands(id).all(|operand| of(operand).size() == 1) {
        return exactly(exprs.apply(id, |_| 0, |operand| of(operand).low));
    }
    let indices = |index: ExprId| {
        let first = exprs.range(index).low;
        (of(index).low - first) as usize..=(of(index).high - first) as usize
    };
    let found = match &exprs[id] {
        Expr::Table(index, table) => table[indices(*index)].iter().copied().map(exactly).reduce(hull),
        Expr::Select(index, options) => options[indices(*index)].iter().copied().map(&of).reduce(hull),
        &Expr::Binary(Binary::Equal, a, b) => (of(a).high < of(b).low || of(b).high < of(a).low).then(|| exactly(0)),
        &Expr::Binary(Binary::Less, a, b) => {
            Some(Range { low: (of(a).high < of(b).low).into(), high: (of(a).low < of(b).high).into() })
        }
        // Sums wrap, so one that may overflow may be anything.
        Expr::Nary(Nary::Sum, terms) => terms.iter().try_fold(exactly(0), |sum, &term| {
            Some(Range { low: sum.low.checked_add(of(term).low)?, high: sum.high.checked_add(of(term).high)? })
        }),
        // The others are monotonic: `First` falls as its operands rise, and the rest rise.
        Expr::Nary(operator, operands) => {
            let at_lows = operator.apply(operands.iter().map(|&operand| of(operand).low));
            let at_highs = operator.apply(operands.iter().map(|&operand| of(operand).high));
            Some(hull(exactly(at_lows), exactly(at_highs)))
        }
        Expr::Binary(..) | Expr::Const(_) | Expr::Place(_) | Expr::Member { .. } | Expr::Relation(..) => None,
    };
    let whole = exprs.range(id);
    found.map_or(whole, |found| Range { low: found.low.max(whole.low), high: found.high.min(whole.high) })
}

fn hull(a: Range, b: Range) -> Range {
    Range { low: a.low.min(b.low), high: a.high.max(b.high) }
}
