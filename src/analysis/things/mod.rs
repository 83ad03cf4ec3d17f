//! Finds the things that move, and what each move can do to one of them.
//!
//! A file may store a thing for each place (`tile[cell]`), or a position for each thing (`at[robot]`). Either way a *kind*
//! of thing is a list of *spots*, which are facts "this place holds this value", of which a fixed number hold in every
//! state: one for a tile or a robot, and more for crates that are alike. A move takes a thing from spot to spot by a *hop*.
//!
//! Hops forget what else a move needs, so a thing can make every hop that it really could, and more.

mod goal;
mod images;
mod pointer;
mod slides;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use goal::{Conjunction, conjunctions};
pub use pointer::Pointer;
pub use slides::{Slide, Slides};

use super::cases::{Case, Effect, Source};
use super::facts::Facts;
use super::{Licence, Obstacle};
use crate::ir::PlaceId;
use crate::limits::Stop;

/// In hops, and in operands that are read to find them.
const MOST_WORK: usize = 1 << 23;
const WORK_FOR_A_HOP: usize = 4;

pub type Fact = (PlaceId, u16);

/// What is taken for a thing where moves only rearrange the contents of some places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Each value is one, and the places are its spots.
    Contents,
    /// Each place is one, and the values are its spots. Other places are always seen so.
    Positions,
}

pub struct Things {
    pub kinds: Vec<Kind>,
    /// For each case of the moves.
    pub motions: Vec<Motion>,
    /// Every goal fits one of these. Each has the homes of each kind.
    pub goals: Vec<Vec<Homes>>,
}

pub struct Kind {
    pub spots: Vec<Fact>,
    pub count: usize,
    /// If kinds share this, no two of their things are ever on spots of the same number.
    pub board: Option<usize>,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The cost of a move is shared among the counted things that it moves.
    Counted,
    /// It goes along with whatever moves, as a gap does.
    Runner,
    /// The goal does not care where it is.
    Idle,
}

#[derive(Default)]
pub struct Motion {
    pub cost: u64,
    pub hops: Vec<Hop>,
}

/// It may be from a spot to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hop {
    pub kind: u32,
    pub from: u32,
    pub to: u32,
}

pub struct Homes {
    /// For each spot.
    pub allowed: Vec<bool>,
    /// The spots that must be filled.
    pub required: Vec<u32>,
}

/// Which kinds a place has to do with.
#[derive(Clone)]
enum Holder {
    /// It never changes.
    Fixed,
    Own(u32),
    /// Its number in its pool, and the kind of each value that is there.
    Pooled(u32, Vec<Option<u32>>),
}

impl Things {
    /// For every start that has the same contents as this one.
    pub fn of(facts: &Facts, start: &[u16], view: View, goals: &[Conjunction]) -> Result<Licence<Self>, Stop> {
        let (kinds, holders) = kinds(facts, start, view);
        let mut things = Self { kinds, motions: Vec::new(), goals: Vec::new() };
        things.goals = goals.iter().filter_map(|goal| things.homes(goal, &holders, start)).collect();
        for (number, kind) in things.kinds.iter_mut().enumerate() {
            let is_wanted =
                |homes: &Vec<Homes>| homes[number].allowed.contains(&false) || !homes[number].required.is_empty();
            kind.part = if things.goals.iter().any(is_wanted) { Part::Counted } else { Part::Idle };
        }
        let mut work = 0;
        for case in &facts.cases.list {
            facts.limits.check()?;
            let complaint = match case.effect {
                Effect::Win => "can `win` wherever things are.",
                Effect::Unlisted => "has too many ways through it.",
                _ => "",
            };
            if !complaint.is_empty() {
                return Ok(Err(Obstacle::in_move(facts.rules, case.turn.action, complaint)));
            }
            let Some(motion) = things.motion(facts, case, &holders, &mut work) else {
                return Ok(Err(Obstacle::in_move(facts.rules, case.turn.action, "can move things in too many ways.")));
            };

            things.motions.push(motion);
        }
        things.find_runners(facts);
        Ok(Ok(things))
    }

    /// The hops by which a case can really move a counted thing.
    pub fn counted_hops<'t>(&'t self, motion: &'t Motion) -> impl Iterator<Item = Hop> + 't {
        motion
            .hops
            .iter()
            .copied()
            .filter(|hop| hop.from != hop.to && self.kinds[hop.kind as usize].part == Part::Counted)
    }

    /// The most counted things that a case moves at once: each leaves a place of its own.
    pub fn movers(&self, motion: &Motion) -> usize {
        self.counted_hops(motion).map(|hop| self.origin(hop).0).sorted_unstable().dedup().count()
    }

    pub fn origin(&self, hop: Hop) -> Fact {
        self.kinds[hop.kind as usize].spots[hop.from as usize]
    }

    /// `None` if no state with these things fits the goal.
    fn homes(&self, goal: &Conjunction, holders: &[Holder], start: &[u16]) -> Option<Vec<Homes>> {
        let mut fixed = (0..start.len()).filter(|&place| matches!(holders[place], Holder::Fixed));
        if !fixed.all(|place| goal.allows(place as PlaceId, start[place].into())) {
            return None;
        }
        let needed: FxHashMap<PlaceId, u16> =
            goal.tests.iter().filter_map(|test| Some((test.0, goal.fixed(test.0)?))).collect();
        let homes = |kind: &Kind| {
            let required = kind.spots.iter().positions(|(place, value)| needed.get(place) == Some(value));
            let required = required.map(|spot| spot as u32).collect_vec();
            let allowed = kind.spots.iter().map(|&(place, value)| goal.allows(place, value.into())).collect_vec();
            (required.len() <= kind.count && allowed.contains(&true)).then_some(Homes { allowed, required })
        };
        self.kinds.iter().map(homes).collect()
    }

    /// `None` if that takes the work past its limit.
    fn motion(&self, facts: &Facts, case: &Case, holders: &[Holder], work: &mut usize) -> Option<Motion> {
        let rules = facts.rules;
        let allowed =
            |place: PlaceId| (0..rules.domain_size(place)).filter(move |&value| case.guard.allows(place, value));
        let pin = |(place, _): &(PlaceId, _)| {
            let Holder::Pooled(_, kinds) = &holders[*place as usize] else { return None };
            let kind = kinds[case.guard.fixed(*place)? as usize]?;
            (self.kinds[kind as usize].count == 1).then_some((kind, *place))
        };
        let pinned: FxHashMap<u32, PlaceId> = case.guard.tests.iter().filter_map(pin).collect();
        let mut hops = Vec::new();
        for (place, source) in case.writes() {
            match (&holders[*place as usize], source) {
                (Holder::Fixed, _) => {}
                (Holder::Pooled(to, kinds), _) => {
                    // Where the guard fixes what is moved, the copy has become a constant.
                    let is_origin = |&from: &PlaceId| match *source {
                        Source::Constant(value) => case.guard.fixed(from) == Some(value),
                        _ => source.place() == Some(from),
                    };
                    for origin in case.writes().iter().map(|(written, _)| *written).filter(is_origin) {
                        let Holder::Pooled(from, own_kinds) = &holders[origin as usize] else { continue };
                        let kinds = allowed(origin)
                            .filter_map(|value| kinds.get(value).copied().flatten().filter(|_| own_kinds == kinds));
                        // A thing that has no like is not here if the guard puts it elsewhere.
                        let kinds = kinds.filter(|&kind| pinned.get(&kind).is_none_or(|&place| place == origin));
                        hops.extend(kinds.map(|kind| Hop { kind, from: *from, to: *to }));
                    }
                }
                (&Holder::Own(kind), Source::Computed(_)) if self.kinds[kind as usize].part == Part::Idle => {}
                (&Holder::Own(kind), _) => {
                    let size = rules.domain_size(*place);
                    let mut images = images::Images::new(&facts.cases.exprs, *place, source, &case.guard, rules);
                    for from in allowed(*place) {
                        let ends = images.after(from as u16).into_iter().filter(|&to| usize::from(to) < size);
                        hops.extend(ends.map(|to| Hop { kind, from: from as u32, to: to.into() }));
                        if *work + images.work + WORK_FOR_A_HOP * hops.len() > MOST_WORK {
                            return None;
                        }
                    }
                    *work += images.work;
                }
            }
        }
        *work += WORK_FOR_A_HOP * hops.len();
        (*work <= MOST_WORK).then_some(Motion { cost: rules.moves[case.turn.action as usize].cost, hops })
    }

    /// A kind that most moves are sure to move, and none moves alone, would only halve the others' shares.
    fn find_runners(&mut self, facts: &Facts) {
        let mut sure_moves = vec![0; self.kinds.len()];
        for (motion, case) in self.motions.iter().zip(&facts.cases.list) {
            let is_sure =
                |&hop: &Hop| hop.from != hop.to && case.guard.fixed(self.origin(hop).0) == Some(self.origin(hop).1);
            motion
                .hops
                .iter()
                .copied()
                .filter(is_sure)
                .map(|hop| hop.kind)
                .unique()
                .for_each(|kind| sure_moves[kind as usize] += 1);
        }
        let moving = self.motions.iter().filter(|motion| !motion.hops.is_empty()).count();
        let candidates = (0..self.kinds.len()).filter(|&kind| 2 * sure_moves[kind] > moving);
        for kind in candidates.sorted_by_key(|&kind| std::cmp::Reverse((sure_moves[kind], self.kinds[kind].count))) {
            let moves_alone = |motion: &Motion| {
                self.counted_hops(motion).map(|hop| hop.kind).all_equal_value().ok() == Some(kind as u32)
            };
            if !self.motions.iter().any(moves_alone) {
                self.kinds[kind].part = Part::Runner;
            }
        }
    }
}

fn kinds(facts: &Facts, start: &[u16], view: View) -> (Vec<Kind>, Vec<Holder>) {
    let mut kinds = Vec::new();
    let mut holders = vec![None; start.len()];
    let mut boards = vec![None; start.len()];
    for (board, (pool, contents)) in facts.pools.iter().zip(facts.contents(start)).enumerate() {
        if let [place] = pool[..] {
            holders[place as usize] = Some(Holder::Fixed);
        } else if view == View::Contents {
            let mut kind_of = vec![None; facts.rules.domain_size(pool[0])];
            for (count, value) in contents.into_iter().dedup_with_count() {
                kind_of[value as usize] = Some(kinds.len() as u32);
                let spots = pool.iter().map(|&place| (place, value)).collect();
                kinds.push(Kind { spots, count, board: Some(board), part: Part::Idle });
            }
            pool.iter()
                .zip(0..)
                .for_each(|(&place, spot)| holders[place as usize] = Some(Holder::Pooled(spot, kind_of.clone())));
        } else if contents.iter().all_unique() {
            pool.iter().for_each(|&place| boards[place as usize] = Some(board));
        }
    }
    let holder = |(holder, place): (Option<Holder>, PlaceId)| {
        holder.unwrap_or_else(|| {
            let spots = (0..facts.rules.domain_size(place)).map(|value| (place, value as u16)).collect();
            kinds.push(Kind { spots, count: 1, board: boards[place as usize], part: Part::Idle });
            Holder::Own(kinds.len() as u32 - 1)
        })
    };
    let holders = holders.into_iter().zip(0..).map(holder).collect();
    (kinds, holders)
}
