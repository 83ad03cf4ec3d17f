//! Reads the moves as permutations of *cells*: the facts "this place holds this value".
//!
//! With two places `a` and `b` that hold 0 or 1, `swap(a, b)` exchanges the cells "a holds 0" and "b holds 0", and also
//! "a holds 1" and "b holds 1". `flip(a)` exchanges "a holds 0" and "a holds 1".
//!
//! Where one small place decides what a move does, as a plunger or a gear lever would, each fact is counted once for
//! every value of that control. The moves are then plain permutations again.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::group::{Pairs, Permutation, orbits};
use crate::analysis::{Licence, Obstacle};
use crate::ir::{Expr, ExprId, Exprs, MoveId, PlaceId, Relabelling, Rules, Step, StepId};

const MOST_MODES: usize = 16;
/// A limit on cells times moves.
const MOST_ENTRIES: usize = 1 << 25;

pub struct Cells {
    /// One for each of the puzzle's moves.
    pub moves: Vec<Permutation>,
    pub control: Option<PlaceId>,
    pairs: Pairs,
    modes: usize,
}

/// A guess at the control place goes by this many writes.
const SAMPLED_WRITES: usize = 8;

impl Cells {
    pub fn of(rules: &Rules) -> Licence<Self> {
        if rules.broken != ExprId::FALSE {
            return Err(Obstacle::new("Working out the goal or `never` can be a fault.", rules.origins.goal));
        }
        Self::plain(rules, relabelling)
            .or_else(|obstacle| control(rules).and_then(|place| Self::under(rules, place)).ok_or(obstacle))
    }

    /// Of the moves as they would be if they were always legal.
    pub fn unguarded(rules: &Rules) -> Licence<Self> {
        if rules.broken != ExprId::FALSE {
            return Err(Obstacle::new("Working out the goal or `never` can be a fault.", rules.origins.goal));
        }
        Self::plain(rules, unguarded_relabelling)
    }

    pub fn count(&self) -> usize {
        self.modes * self.pairs.degree()
    }

    /// For each cell, whether it is true of this state.
    pub fn truths(&self, state: &[u16]) -> Vec<bool> {
        let mode = self.control.map_or(0, |control| state[control as usize] as usize);
        let mut truths = vec![false; self.count()];
        for pair in self.pairs.points(state) {
            truths[mode * self.pairs.degree() + pair as usize] = true;
        }
        truths
    }

    pub fn meaning(&self, cell: u32) -> (PlaceId, u16) {
        self.pairs.pair(cell % self.pairs.degree() as u32)
    }

    /// What a symmetry does to the cells, unless it moves the control to another place.
    pub fn permutation(&self, relabelling: &Relabelling) -> Option<Permutation> {
        let modes: &[u16] = match self.control {
            Some(control) if relabelling.source[control as usize] != control => return None,
            Some(control) => &relabelling.table[control as usize],
            None => &[0],
        };
        let pairs = self.pairs.permutation(relabelling);
        Some(modes.iter().flat_map(|&mode| shifted(&pairs, mode)).collect())
    }

    /// The sets of places that only exchange their contents.
    pub fn pools(&self, places: usize) -> Vec<Vec<PlaceId>> {
        let mut movements = Vec::new();
        let mut is_renamed = vec![false; places];
        for action in &self.moves {
            for mode in action.iter().zip(0..).collect_vec().chunks(self.pairs.degree()) {
                let mut images = vec![0; places];
                for &(&image, cell) in mode {
                    let (from, before) = self.meaning(cell);
                    let (to, after) = self.meaning(image);
                    images[from as usize] = to;
                    is_renamed[from as usize] |= before != after;
                }
                movements.push(Permutation::from(images));
            }
        }
        let keeps_values = |pool: &Vec<PlaceId>| pool.iter().all(|&place| !is_renamed[place as usize]);
        orbits(places, &movements).into_iter().filter(keeps_values).collect()
    }

    fn plain(rules: &Rules, relabelling: fn(&Rules, MoveId, &Relabelling) -> Licence<Relabelling>) -> Licence<Self> {
        if !fits(rules, 1) {
            return Err(Obstacle::new("The moves and the places' values are too many to table.", None));
        }
        let pairs = Pairs::of(rules);
        let identity = identity(rules);
        let permutation = |action| Ok(pairs.permutation(&relabelling(rules, action, &identity)?));
        let moves = (0..rules.moves.len() as MoveId).map(permutation).collect::<Licence<_>>()?;
        Ok(Self { moves, control: None, pairs, modes: 1 })
    }

    fn under(rules: &Rules, control: PlaceId) -> Option<Self> {
        let modes = rules.domain_size(control);
        if !fits(rules, modes) {
            return None;
        }
        let pairs = Pairs::of(rules);
        let identity = identity(rules);
        let mut exprs = rules.exprs.clone();
        let mut moves = Vec::new();
        for action in &rules.moves {
            let cases = (0..modes).map(|mode| in_mode(rules, &mut exprs, action.body, control, mode, &identity));
            let cases: Vec<(u16, Relabelling)> = cases.collect::<Option<_>>()?;
            let next_modes: Vec<u16> = cases.iter().map(|case| case.0).collect();
            if !next_modes.iter().all_unique() || next_modes.iter().any(|&mode| mode as usize >= modes) {
                return None;
            }
            let mut images = Vec::new();
            for (next_mode, mut relabelling) in cases {
                relabelling.table[control as usize] = next_modes.as_slice().into();
                images.extend(shifted(&pairs.permutation(&relabelling), next_mode));
            }
            moves.push(images.into());
        }
        Some(Self { moves, control: Some(control), pairs, modes })
    }
}

/// What a move does, if it is always legal and only moves and renames values, one to one.
pub fn relabelling(rules: &Rules, action: MoveId, identity: &Relabelling) -> Licence<Relabelling> {
    let complain = |complaint| Obstacle::in_move(rules, action, complaint);
    let writes = writes(rules, rules.moves[action as usize].body, |_| None);
    let writes = writes.ok_or_else(|| complain("can be illegal, or can choose or win."))?;
    one_to_one(rules, action, identity, writes)
}

/// What a move does wherever it is legal, if that is always the same, and only moves and renames values.
fn unguarded_relabelling(rules: &Rules, action: MoveId, identity: &Relabelling) -> Licence<Relabelling> {
    let steps = rules.steps.reachable([rules.moves[action as usize].body]).into_iter().map(|step| &rules.steps[step]);
    let outcomes = steps.filter(|step| !matches!(step, Step::Test { .. } | Step::Observe { .. } | Step::Illegal));
    match outcomes.at_most_one() {
        Ok(Some(Step::End(writes))) => one_to_one(rules, action, identity, writes),
        Ok(None) => Ok(identity.clone()),
        _ => Err(Obstacle::in_move(rules, action, "does not always do the same where it is legal.")),
    }
}

fn one_to_one(
    rules: &Rules,
    action: MoveId,
    identity: &Relabelling,
    writes: &[(PlaceId, ExprId)],
) -> Licence<Relabelling> {
    let complaint = || Obstacle::in_move(rules, action, "does more than move and rename values, one to one.");
    identity.clone().with(&rules.exprs, writes).ok_or_else(complaint)
}

fn identity(rules: &Rules) -> Relabelling {
    Relabelling::identity(rules.places.iter().map(|place| place.domain.len()))
}

fn fits(rules: &Rules, modes: usize) -> bool {
    let cells = modes * rules.places.iter().map(|place| place.domain.len()).sum::<usize>();
    modes <= MOST_MODES && cells.saturating_mul(rules.moves.len()) <= MOST_ENTRIES
}

/// For each place, the values that it may hold, if the condition says nothing more than that.
pub fn allowed_values(rules: &Rules, exprs: &Exprs, condition: ExprId) -> Option<Vec<Vec<bool>>> {
    let mut allowed: Vec<Vec<bool>> = rules.places.iter().map(|place| vec![true; place.domain.len()]).collect();
    for conjunct in exprs.conjuncts(condition) {
        let (place, table) = exprs.as_place_table(conjunct)?;
        allowed[place as usize].iter_mut().zip(table).for_each(|(allowed, holds)| *allowed &= holds != 0);
    }
    Some(allowed)
}

/// The assignment that a move ends in, if `decide` settles every test on the way.
pub fn writes(
    rules: &Rules,
    mut step: StepId,
    mut decide: impl FnMut(ExprId) -> Option<i64>,
) -> Option<&[(PlaceId, ExprId)]> {
    loop {
        step = match &rules.steps[step] {
            Step::End(writes) => return Some(writes),
            Step::Observe { then, .. } => *then,
            Step::Test { condition, then, .. } if decide(*condition)? != 0 => *then,
            Step::Test { otherwise, .. } => *otherwise,
            _ => return None,
        };
    }
}

fn shifted(pairs: &Permutation, mode: u16) -> impl Iterator<Item = u32> {
    pairs.iter().map(move |&pair| u32::from(mode) * pairs.len() as u32 + pair)
}

/// The one place that the moves' tests and selections read.
fn control(rules: &Rules) -> Option<PlaceId> {
    let mut deciders = Vec::new();
    let mut values = Vec::new();
    for step in rules.steps.reachable(rules.moves.iter().map(|action| action.body)) {
        match &rules.steps[step] {
            Step::Test { condition, .. } => deciders.push(*condition),
            Step::End(writes) => values.extend(writes.iter().map(|write| write.1)),
            _ => {}
        }
    }
    for value in rules.exprs.reachable(values.iter().copied()) {
        if let Expr::Select(index, _) = rules.exprs[value] {
            deciders.push(index);
        }
    }
    if let Ok(place) = rules.exprs.support(deciders).into_iter().exactly_one() {
        return Some(place);
    }
    // Selections between truth values become `and` and `or`. The control is then what all mixed writes have in common.
    let mixed = values
        .iter()
        .map(|&value| rules.exprs.support([value]))
        .filter(|support| support.len() > 1)
        .take(SAMPLED_WRITES);
    let common = mixed.reduce(|common, support| common.into_iter().filter(|place| support.contains(place)).collect());
    common?.first().copied()
}

/// The control's next value, and what the move does to the other places.
fn in_mode(
    rules: &Rules,
    exprs: &mut Exprs,
    body: StepId,
    control: PlaceId,
    mode: usize,
    identity: &Relabelling,
) -> Option<(u16, Relabelling)> {
    let mut known = FxHashMap::from_iter([(exprs.place(control), exprs.constant(mode as i64))]);
    let writes = writes(rules, body, |condition| {
        let decided = exprs.substitute(condition, &mut known);
        exprs.as_constant(decided)
    })?;
    let mut next_mode = mode as u16;
    let mut others = Vec::new();
    for &(place, value) in writes {
        let value = exprs.substitute(value, &mut known);
        if place == control {
            next_mode = exprs.as_constant(value)? as u16;
        } else {
            others.push((place, value));
        }
    }
    Some((next_mode, identity.clone().with(exprs, &others)?))
}
