//! Expressions over a state, as a hash-consed graph. All are total functions to integers; false is 0 and true is 1.
//!
//! The constructors in `build.rs` keep a normal form, so that meaning can be read off the shape:
//! - whatever depends on just one operand of small range is one `Table` of it, and no table is the identity;
//! - negation is pushed through `And` and `Or`, whose operands are flat, sorted and on different bases;
//! - operands of commutative nodes are sorted.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::foldings::Foldings;
use super::{PlaceId, Relation};

/// Operands always have smaller ids than the expressions that use them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(pub u32);

impl ExprId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Const(i64),
    /// The position that this place holds.
    Place(PlaceId),
    /// Only in a `Family`: whether this item is in this subset.
    Member {
        subset: u32,
        item: u32,
    },
    /// `table[operand - range(operand).low]`. The operand is never a `Table`.
    Table(ExprId, Arc<[i64]>),
    /// `options[index - range(index).low]`; with a condition for an index, `[otherwise, then]`.
    Select(ExprId, Arc<[ExprId]>),
    Binary(Binary, ExprId, ExprId),
    Nary(Nary, Arc<[ExprId]>),
    /// Only in the logic class.
    Relation(Arc<Relation>, Arc<[ExprId]>),
}

/// What a node counts for besides its operands. It is less than its size, so that 2,000,000 small moves compile.
pub(super) const NODE_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Equal,
    Less,
    Multiply,
    /// Rounds down; 0 unless the divisor is positive.
    Divide,
    /// Never negative; 0 unless the divisor is positive.
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nary {
    And,
    Or,
    Sum,
    Min,
    Max,
    /// The index of the first true operand, or their number if none is true. `find` becomes this.
    First,
}

impl Binary {
    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Equal => (a == b).into(),
            Self::Less => (a < b).into(),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide if b > 0 => a.div_euclid(b),
            Self::Remainder if b > 0 => a.rem_euclid(b),
            Self::Divide | Self::Remainder => 0,
        }
    }
}

impl Nary {
    pub fn apply(self, mut operands: impl ExactSizeIterator<Item = i64>) -> i64 {
        let count = operands.len();
        match self {
            Self::And => operands.all(|x| x != 0).into(),
            Self::Or => operands.any(|x| x != 0).into(),
            Self::Sum => operands.fold(0, i64::wrapping_add),
            Self::Min => operands.min().unwrap_or(0),
            Self::Max => operands.max().unwrap_or(0),
            Self::First => operands.position(|x| x != 0).unwrap_or(count) as i64,
        }
    }
}

/// Bounds, both included, that hold in every state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub fn size(self) -> u64 {
        self.high.abs_diff(self.low).saturating_add(1)
    }

    pub fn values(self) -> std::ops::RangeInclusive<i64> {
        self.low..=self.high
    }
}

/// An analysis that builds expressions of its own works on a clone; the ids of the original stay valid in it.
#[derive(Clone, Debug)]
pub struct Exprs {
    nodes: Vec<Expr>,
    ranges: Vec<Range>,
    index: HashTable<u32>,
    pub(super) negations: FxHashMap<ExprId, ExprId>,
    pub(super) foldings: Foldings,
    /// The bytes in the nodes, and a little for each table that was worked out, kept or not.
    pub(super) bytes: usize,
}

impl PartialEq for Exprs {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes && self.ranges == other.ranges
    }
}

impl std::ops::Index<ExprId> for Exprs {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.nodes[id.0 as usize]
    }
}

impl Exprs {
    pub fn new(domain_sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut exprs = Self {
            nodes: Default::default(),
            ranges: Default::default(),
            index: Default::default(),
            negations: Default::default(),
            foldings: Default::default(),
            bytes: 0,
        };
        exprs.constant(0);
        exprs.constant(1);
        for (place, size) in domain_sizes.into_iter().enumerate() {
            exprs.intern(Expr::Place(place as PlaceId), Range { low: 0, high: size as i64 - 1 });
        }
        exprs
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn place(&self, place: PlaceId) -> ExprId {
        ExprId(place + 2)
    }

    pub fn range(&self, id: ExprId) -> Range {
        self.ranges[id.0 as usize]
    }

    pub fn as_constant(&self, id: ExprId) -> Option<i64> {
        let range = self.range(id);
        (range.low == range.high).then_some(range.low)
    }

    /// The operand of a table, or else the expression itself.
    pub fn base(&self, id: ExprId) -> ExprId {
        match self[id] {
            Expr::Table(operand, _) => operand,
            _ => id,
        }
    }

    /// The value of `id` when `self.base(id)` has this value.
    pub fn at(&self, id: ExprId, base: i64) -> i64 {
        match &self[id] {
            Expr::Table(operand, table) => table[(base - self.range(*operand).low) as usize],
            Expr::Const(value) => *value,
            _ => base,
        }
    }

    /// The one place that `id` reads, and the value of `id` for each of its positions.
    pub fn as_place_table(&self, id: ExprId) -> Option<(PlaceId, Vec<i64>)> {
        let base = self.base(id);
        if let Expr::Place(place) = self[base] {
            return Some((place, self.range(base).values().map(|position| self.at(id, position)).collect()));
        }
        // Arithmetic on a place with a large domain is not tabulated as it is built.
        let [place] = self.support([id])[..] else { return None };
        let order = self.reachable([id]);
        if order.iter().any(|&id| matches!(self[id], Expr::Member { .. })) {
            return None;
        }
        let mut values = FxHashMap::default();
        let table = self.range(self.place(place)).values().map(|position| {
            for &node in &order {
                let value = self.apply(node, |_| position, |operand| values[&operand]);
                values.insert(node, value);
            }
            values[&id]
        });
        Some((place, table.collect()))
    }

    pub fn operands(&self, id: ExprId) -> impl Iterator<Item = ExprId> + '_ {
        let (head, tail): ([Option<ExprId>; 2], &[ExprId]) = match &self[id] {
            Expr::Const(_) | Expr::Place(_) | Expr::Member { .. } => ([None, None], &[]),
            Expr::Table(operand, _) => ([Some(*operand), None], &[]),
            Expr::Select(index, options) => ([Some(*index), None], options),
            Expr::Binary(_, a, b) => ([Some(*a), Some(*b)], &[]),
            Expr::Nary(_, operands) | Expr::Relation(_, operands) => ([None, None], operands),
        };
        head.into_iter().flatten().chain(tail.iter().copied())
    }

    /// One node's value, given those of places and of its operands. A `Member` is false.
    pub fn apply(&self, id: ExprId, place: impl Fn(PlaceId) -> i64, mut value: impl FnMut(ExprId) -> i64) -> i64 {
        match &self[id] {
            Expr::Const(constant) => *constant,
            Expr::Place(which) => place(*which),
            Expr::Member { .. } => 0,
            Expr::Table(operand, table) => table[(value(*operand) - self.range(*operand).low) as usize],
            Expr::Select(index, options) => {
                let chosen = options[(value(*index) - self.range(*index).low) as usize];
                value(chosen)
            }
            Expr::Binary(operator, a, b) => operator.apply(value(*a), value(*b)),
            Expr::Nary(operator, operands) => operator.apply(operands.iter().map(|&operand| value(operand))),
            Expr::Relation(relation, operands) => {
                relation.holds(&operands.iter().map(|&operand| value(operand) != 0).collect::<Vec<_>>()).into()
            }
        }
    }

    /// The roots and all that they use, operands first.
    pub fn reachable(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<ExprId> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<ExprId> = roots.into_iter().filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.operands(id).filter(|&operand| seen.insert(operand)));
            next += 1;
        }
        found.sort_unstable();
        found
    }

    /// The places that the roots read, sorted.
    pub fn support(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<PlaceId> {
        let place = |id| if let Expr::Place(place) = self[id] { Some(place) } else { None };
        self.reachable(roots).into_iter().filter_map(place).collect()
    }

    /// The operands of an `And`; nothing for true; otherwise the condition itself.
    pub fn conjuncts(&self, condition: ExprId) -> Vec<ExprId> {
        match &self[condition] {
            Expr::Nary(Nary::And, operands) => operands.to_vec(),
            _ if condition == ExprId::TRUE => Vec::new(),
            _ => vec![condition],
        }
    }

    pub fn constant(&mut self, value: i64) -> ExprId {
        self.intern(Expr::Const(value), Range { low: value, high: value })
    }

    pub(super) fn intern(&mut self, node: Expr, range: Range) -> ExprId {
        let hash = FxBuildHasher.hash_one(&node);
        if let Some(&id) = self.index.find(hash, |&id| self.nodes[id as usize] == node) {
            return ExprId(id);
        }
        let id = self.nodes.len() as u32;
        self.bytes += NODE_BYTES
            + match &node {
                Expr::Table(_, table) => size_of_val(&**table),
                Expr::Select(_, operands) | Expr::Nary(_, operands) => size_of_val(&**operands),
                _ => 0,
            };
        self.nodes.push(node);
        self.ranges.push(range);
        self.index.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(&self.nodes[id as usize]));
        ExprId(id)
    }
}
