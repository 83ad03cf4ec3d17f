//! Recognises puzzles in which each place is a dial, and each move turns some dials by fixed amounts.

use itertools::Itertools;
use num_integer::{gcd, lcm};

use super::diagonal::Vector;
use crate::ir::{ExprId, MoveId, PlaceId, Relabelling, Rules};
use crate::search::path::permutation::writes;

/// Elimination is cubic in these.
const MOST_DIALS: usize = 2048;
const MOST_PRESSES: usize = 2048;
const GREATEST_MODULUS: u32 = 1 << 12;

pub struct Dials {
    /// A whole turn. Every dial's size divides it.
    pub modulus: u32,
    pub dials: Vec<Dial>,
    pub presses: Vec<Press>,
}

pub struct Dial {
    pub place: PlaceId,
    /// Its positions, in the order in which it turns through them.
    round: Vec<u16>,
}

/// A move together with all the moves that are multiples of it.
pub struct Press {
    /// How far it turns each dial.
    pub effect: Vector,
    /// For each multiple up to its order: the least cost, and the last move of a way to pay that with its own multiple.
    pub ways: Vec<(u64, MoveId, u32)>,
}

impl Dials {
    pub fn of(rules: &Rules) -> Option<Self> {
        let plain = rules.never == ExprId::FALSE && rules.broken == ExprId::FALSE;
        if !plain || rules.places.len() > MOST_DIALS || rules.moves.len() > 16 * MOST_PRESSES {
            return None;
        }
        let identity = Relabelling::identity(rules.places.iter().map(|place| place.domain.len()));
        let in_place = |body| {
            identity.clone().with(&rules.exprs, writes(rules, body, |_| None)?).filter(|all| all.source.is_sorted())
        };
        let moves: Vec<Relabelling> = rules.moves.iter().map(|action| in_place(action.body)).collect::<Option<_>>()?;
        let mut dials = Vec::new();
        for place in 0..rules.places.len() {
            let tables = moves.iter().map(|action| &*action.table[place]).filter(|table| !table.is_sorted());
            let tables = tables.unique().collect_vec();
            if !tables.is_empty() {
                dials.push(Dial::of(place as PlaceId, &tables)?);
            }
        }
        let mut sizes = dials.iter().map(|dial| dial.round.len() as u32);
        let modulus = sizes.try_fold(1, |all, size| Some(lcm(all, size)).filter(|&all| all <= GREATEST_MODULUS))?;
        let effect = |action: &Relabelling| -> Vector {
            dials.iter().map(|dial| dial.angle(action.table[dial.place as usize][0], modulus)).collect()
        };
        let presses = presses(rules, &moves.iter().map(effect).collect_vec(), modulus)?;
        (!dials.is_empty()).then_some(Self { modulus, dials, presses })
    }
}

impl Dial {
    /// The angle from one position to the next.
    pub fn step(&self, modulus: u32) -> u32 {
        modulus / self.round.len() as u32
    }

    pub fn angle(&self, position: u16, modulus: u32) -> u32 {
        self.round.iter().position(|&other| other == position).unwrap_or(0) as u32 * self.step(modulus)
    }

    pub fn position(&self, angle: u32, modulus: u32) -> u16 {
        self.round[(angle / self.step(modulus)) as usize]
    }

    /// Every table must step round one order of the positions: their own, or that of one of the tables.
    fn of(place: PlaceId, tables: &[&[u16]]) -> Option<Self> {
        let size = tables[0].len();
        let walk =
            |table: &&[u16]| std::iter::successors(Some(0), |&at| Some(table[at as usize])).take(size).collect_vec();
        let steps_round = |round: &[u16], table: &[u16]| {
            let by = round.iter().position(|&position| position == table[0]).unwrap_or(0);
            (0..size).all(|at| table[round[at] as usize] == round[(at + by) % size])
        };
        let mut rounds =
            [(0..size).map(|position| position as u16).collect()].into_iter().chain(tables.iter().map(walk));
        let round =
            rounds.find(|round| round.iter().all_unique() && tables.iter().all(|table| steps_round(round, table)))?;
        Some(Self { place, round })
    }
}

impl Press {
    pub fn order(&self) -> u32 {
        self.ways.len() as u32
    }

    pub fn moves(&self, mut multiple: u32) -> impl Iterator<Item = MoveId> {
        std::iter::from_fn(move || {
            let (_, action, by) = *self.ways.get(multiple as usize).filter(|_| multiple != 0)?;
            multiple = (multiple + self.order() - by) % self.order();
            Some(action)
        })
    }
}

fn presses(rules: &Rules, effects: &[Vector], modulus: u32) -> Option<Vec<Press>> {
    let order = |effect: &Vector| modulus / effect.iter().fold(modulus, |common, &angle| gcd(common, angle));
    let mut waiting = (0..effects.len()).filter(|&action| order(&effects[action]) > 1).collect_vec();
    waiting.sort_by_key(|&action| std::cmp::Reverse(order(&effects[action])));
    let mut presses = Vec::new();
    while let Some(&first) = waiting.first() {
        let (effect, order) = (effects[first].clone(), order(&effects[first]));
        let is_multiple =
            |other: &Vector, by: u32| effect.iter().zip(other).all(|(&angle, &other)| angle * by % modulus == other);
        let mut multiples = Vec::new();
        waiting.retain(|&action| {
            (1..order).find(|&by| is_multiple(&effects[action], by)).map(|by| multiples.push((action, by))).is_none()
        });
        let mut ways = vec![(u64::MAX, 0, 0); order as usize];
        ways[0].0 = 0;
        let mut changed = vec![0];
        while let Some(from) = changed.pop() {
            for &(action, by) in &multiples {
                let (to, cost) = ((from + by) % order, ways[from as usize].0.saturating_add(rules.moves[action].cost));
                if cost < ways[to as usize].0 {
                    ways[to as usize] = (cost, action as MoveId, by);
                    changed.insert(0, to);
                }
            }
        }
        // Costs too large to add up are left to the general search.
        if ways.iter().any(|way| way.0 > u64::MAX >> 16) || presses.len() == MOST_PRESSES {
            return None;
        }
        presses.push(Press { effect, ways });
    }
    Some(presses)
}
