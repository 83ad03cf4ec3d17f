//! Finds the guards that *pin* a place with a large domain to a few values, as `at + d == p` does on a large map.
//!
//! Such a domain is too large for a test to be a table. But a case that is pinned need only be looked at in the states that have
//! one of its values.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::ir::{Binary, Expr, ExprId, Exprs, PlaceId};

const MOST_VALUES: usize = 16;
/// In values of places, for all the expressions that are tabulated.
const MOST_ENTRIES: usize = 1 << 22;

/// A place, and for each value of some expression that reads only it, the positions that give that.
type Preimages = (PlaceId, FxHashMap<i64, Vec<u16>>);

#[derive(Default)]
pub struct Pins {
    preimages: FxHashMap<ExprId, Option<Preimages>>,
    entries: usize,
}

pub struct Pin {
    pub place: PlaceId,
    pub positions: Vec<u16>,
    /// The parts of the condition that it does not cover.
    pub rest: Vec<ExprId>,
}

impl Pins {
    pub fn pin(&mut self, exprs: &Exprs, condition: ExprId) -> Option<Pin> {
        let mut pin: Option<(PlaceId, Vec<u16>)> = None;
        let mut rest = Vec::new();
        for part in exprs.conjuncts(condition) {
            match (self.allowed(exprs, part), &mut pin) {
                (Some((place, allowed)), None) => pin = Some((place, allowed.to_vec())),
                (Some((place, allowed)), Some((pinned, positions))) if place == *pinned => {
                    positions.retain(|position| allowed.binary_search(position).is_ok());
                }
                _ => rest.push(part),
            }
        }
        pin.filter(|(_, positions)| positions.len() <= MOST_VALUES).map(|(place, positions)| Pin {
            place,
            positions,
            rest,
        })
    }

    /// For a condition that some function of one large place has one value.
    fn allowed(&mut self, exprs: &Exprs, condition: ExprId) -> Option<(PlaceId, &[u16])> {
        let (function, value) = match exprs[condition] {
            Expr::Binary(Binary::Equal, a, b) => {
                exprs.as_constant(a).map(|value| (b, value)).or(exprs.as_constant(b).map(|value| (a, value)))?
            }
            Expr::Table(operand, ref table) => (
                operand,
                exprs.range(operand).low + table.iter().positions(|&holds| holds != 0).exactly_one().ok()? as i64,
            ),
            _ => return None,
        };
        let (place, preimages) =
            self.preimages.entry(function).or_insert_with(|| preimages(exprs, function, &mut self.entries)).as_ref()?;
        Some((*place, preimages.get(&value).map_or(&[], Vec::as_slice)))
    }
}

fn preimages(exprs: &Exprs, function: ExprId, entries: &mut usize) -> Option<Preimages> {
    let cone = Some(function).filter(|_| *entries < MOST_ENTRIES).map(|function| exprs.reachable([function]))?;
    *entries += cone.len();
    let place = cone.iter().copied().filter(|&id| matches!(exprs[id], Expr::Place(_))).exactly_one().ok()?;
    if exprs.is_small(place) {
        return None;
    }
    *entries += cone.len() * exprs.range(place).size() as usize;
    let (place, values) = (*entries < MOST_ENTRIES).then(|| exprs.as_place_table(function))??;
    let mut preimages: FxHashMap<i64, Vec<u16>> = FxHashMap::default();
    values
        .into_iter()
        .zip(0..=u16::MAX)
        .for_each(|(value, position)| preimages.entry(value).or_default().push(position));
    Some((place, preimages))
}
