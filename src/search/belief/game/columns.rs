//! Evaluates expressions in many states at once, so that each node is one short loop that the compiler vectorises.

use super::states::States;
use crate::ir::{Binary, Expr, ExprId, Exprs, Nary};

/// The values of one expression in each loaded state.
#[derive(Clone, Copy)]
pub enum Column<'a> {
    Narrow(&'a [i16]),
    Wide(&'a [i64]),
    Same(i64),
}

impl Column<'_> {
    #[inline]
    pub fn at(self, row: usize) -> i64 {
        match self {
            Self::Narrow(values) => values[row].into(),
            Self::Wide(values) => values[row],
            Self::Same(value) => value,
        }
    }
}

pub struct Columns<'a> {
    exprs: &'a Exprs,
    rows: Vec<u32>,
    roles: Vec<u32>,
    reads_state: Vec<bool>,
    reads_roles: Vec<bool>,
    /// For each expression, its index in `held`, or `ABSENT`.
    slots: Vec<u32>,
    held: Vec<Held>,
    spare: Vec<Vec<i16>>,
    round: u64,
}

struct Held {
    id: ExprId,
    values: Values,
    made: u64,
    reused: bool,
}

enum Values {
    Narrow(Vec<i16>),
    Wide(Vec<i64>),
    Same(i64),
}

const ABSENT: u32 = u32::MAX;
/// Columns are kept from move to move until they pass this many values, or `FEW_COLUMNS` if that is more.
const KEPT_VALUES: usize = 1 << 19;
const FEW_COLUMNS: usize = 384;
/// A table that is no longer is quicker to compare with than to index.
const SHORT_TABLE: usize = 6;
/// A shorter column counts as this long.
const LEAST_ROWS: usize = 64;

impl<'a> Columns<'a> {
    pub fn new(exprs: &'a Exprs) -> Self {
        let mut reads_state = Vec::<bool>::new();
        let mut reads_roles = Vec::<bool>::new();
        for id in (0..exprs.len() as u32).map(ExprId) {
            let any = |flags: &[bool]| exprs.operands(id).any(|operand| flags[operand.0 as usize]);
            reads_state.push(matches!(exprs[id], Expr::Place(_)) || any(&reads_state));
            reads_roles.push(matches!(exprs[id], Expr::Member { .. }) || any(&reads_roles));
        }
        let slots = vec![ABSENT; exprs.len()];
        Self {
            exprs,
            rows: vec![],
            roles: vec![],
            reads_state,
            reads_roles,
            slots,
            held: vec![],
            spare: vec![],
            round: 0,
        }
    }

    /// Begins a move in these states. What earlier moves worked out for the same states is used again.
    pub fn load(&mut self, rows: &[u32], roles: &[u32]) {
        self.round += 1;
        if self.rows != rows {
            rows.clone_into(&mut self.rows);
            self.keep(|_, _| false);
        }
        if self.roles != roles {
            roles.clone_into(&mut self.roles);
            self.keep(|reads_roles, _| !reads_roles);
        }
        if self.held.len() > FEW_COLUMNS.max(KEPT_VALUES / rows.len().max(LEAST_ROWS)) {
            self.keep(|_, held| std::mem::take(&mut held.reused));
        }
    }

    pub fn bytes(&self) -> usize {
        (self.held.len() + self.spare.len()) * self.rows.len() * size_of::<i16>()
    }

    pub fn column(&mut self, states: &States, id: ExprId) -> Column<'_> {
        self.prepare(states, id);
        self.ready(id)
    }

    fn keep(&mut self, mut wanted: impl FnMut(bool, &mut Held) -> bool) {
        let mut kept = 0;
        self.held.retain_mut(|held| {
            let keep = wanted(self.reads_roles[held.id.0 as usize], held);
            self.slots[held.id.0 as usize] = if keep { kept } else { ABSENT };
            kept += u32::from(keep);
            if !keep && let Values::Narrow(values) = &mut held.values {
                self.spare.push(std::mem::take(values));
            }
            keep
        });
    }

    #[inline]
    fn ready(&self, id: ExprId) -> Column<'_> {
        match self.exprs[id] {
            Expr::Const(value) => Column::Same(value),
            Expr::Member { subset, item } => Column::Same((self.roles[item as usize] >> subset & 1).into()),
            _ => match &self.held[self.slots[id.0 as usize] as usize].values {
                Values::Narrow(values) => Column::Narrow(values),
                Values::Wide(values) => Column::Wide(values),
                Values::Same(value) => Column::Same(*value),
            },
        }
    }

    #[inline]
    fn prepare(&mut self, states: &States, id: ExprId) {
        if let Some(held) = self.held.get_mut(self.slots[id.0 as usize] as usize) {
            held.reused |= held.made != self.round;
        } else if !matches!(self.exprs[id], Expr::Const(_) | Expr::Member { .. }) {
            self.compute(states, id);
        }
    }

    fn compute(&mut self, states: &States, id: ExprId) {
        let exprs = self.exprs;
        exprs.operands(id).for_each(|operand| self.prepare(states, operand));
        let range = exprs.range(id);
        let mut out = self.spare.pop().unwrap_or_default();
        let at = |row: usize| {
            exprs.apply(
                id,
                |place| states.position(self.rows[row], place).into(),
                |operand| self.ready(operand).at(row),
            )
        };
        let values = if !self.reads_state[id.0 as usize] {
            Values::Same(at(0))
        } else if i16::try_from(range.low).is_err() || i16::try_from(range.high).is_err() {
            Values::Wide((0..self.rows.len()).map(at).collect())
        } else {
            out.clear();
            if self.by_kernel(states, id, &mut out).is_none() {
                out.clear();
                out.extend((0..self.rows.len()).map(|row| at(row) as i16));
            }
            Values::Narrow(std::mem::take(&mut out))
        };
        if out.capacity() > 0 {
            self.spare.push(out);
        }
        self.slots[id.0 as usize] = self.held.len() as u32;
        self.held.push(Held { id, values, made: self.round, reused: false });
    }

    /// The common nodes, where their operands are narrow too.
    fn by_kernel(&self, states: &States, id: ExprId, out: &mut Vec<i16>) -> Option<()> {
        match &self.exprs[id] {
            Expr::Place(place) => out.extend(self.rows.iter().map(|&state| states.position(state, *place) as i16)),
            Expr::Table(operand, table) => {
                let (Column::Narrow(values), low) = (self.ready(*operand), self.exprs.range(*operand).low) else {
                    return None;
                };
                if table.len() <= SHORT_TABLE {
                    out.resize(values.len(), 0);
                    for (case, &entry) in (low..).zip(table.iter()).filter(|(_, entry)| **entry != 0) {
                        out.iter_mut()
                            .zip(values)
                            .for_each(|(x, &value)| *x |= -i16::from(value == case as i16) & entry as i16);
                    }
                } else {
                    out.extend(values.iter().map(|&value| table[(i64::from(value) - low) as usize] as i16));
                }
            }
            Expr::Select(index, options) => {
                let low = self.exprs.range(*index).low;
                let Column::Narrow(indices) = self.ready(*index) else { return None };
                let chosen = indices.iter().map(|&index| (i64::from(index) - low) as usize).enumerate();
                if let [otherwise, then] = options[..]
                    && self.blend(out, indices, low as i16, [otherwise, then]).is_some()
                {
                    return Some(());
                }
                out.clear();
                if let [otherwise, then] = options[..] {
                    let columns = [self.ready(otherwise), self.ready(then)];
                    out.extend(chosen.map(|(row, index)| columns[index].at(row) as i16));
                } else {
                    out.extend(chosen.map(|(row, index)| self.ready(options[index]).at(row) as i16));
                }
            }
            Expr::Binary(Binary::Equal, a, b) => {
                self.fold(out, 0, &[*a], |_, x| x).and(self.join(out, *b, |x, y| (x == y).into()))?
            }
            Expr::Binary(Binary::Less, a, b) => {
                self.fold(out, 0, &[*a], |_, x| x).and(self.join(out, *b, |x, y| (x < y).into()))?
            }
            Expr::Binary(Binary::Multiply, a, b) => self.fold(out, 1, &[*a, *b], i16::wrapping_mul)?,
            Expr::Nary(Nary::And, operands) => self.fold(out, 1, operands, |x, y| x & i16::from(y != 0))?,
            Expr::Nary(Nary::Or, operands) => self.fold(out, 0, operands, |x, y| x | i16::from(y != 0))?,
            Expr::Nary(Nary::Sum, operands) => self.fold(out, 0, operands, i16::wrapping_add)?,
            Expr::Nary(Nary::Min, operands) => self.fold(out, i16::MAX, operands, i16::min)?,
            Expr::Nary(Nary::Max, operands) => self.fold(out, i16::MIN, operands, i16::max)?,
            _ => return None,
        }
        Some(())
    }

    /// A choice between two, as the first and a masked difference, so that no loop has a branch.
    fn blend(&self, out: &mut Vec<i16>, indices: &[i16], low: i16, [otherwise, then]: [ExprId; 2]) -> Option<()> {
        self.fold(out, 0, &[otherwise, then], |x, y| x ^ y)?;
        out.iter_mut().zip(indices).for_each(|(x, &index)| *x &= -i16::from(index != low));
        self.join(out, otherwise, |x, y| x ^ y)
    }

    fn fold(&self, out: &mut Vec<i16>, first: i16, operands: &[ExprId], f: impl Fn(i16, i16) -> i16) -> Option<()> {
        out.resize(self.rows.len(), first);
        operands.iter().try_for_each(|&operand| self.join(out, operand, &f))
    }

    fn join(&self, out: &mut [i16], operand: ExprId, f: impl Fn(i16, i16) -> i16) -> Option<()> {
        match self.ready(operand) {
            Column::Narrow(values) => out.iter_mut().zip(values).for_each(|(x, &y)| *x = f(*x, y)),
            Column::Same(value) => {
                let y = i16::try_from(value).ok()?;
                out.iter_mut().for_each(|x| *x = f(*x, y));
            }
            Column::Wide(_) => return None,
        }
        Some(())
    }
}
