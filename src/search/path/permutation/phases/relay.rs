//! Takes positions through the phases. Each phase hands on many endings, the shortest first, and the next tries them all
//! together: a longer ending often leaves a much easier position.

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::super::sequences::{Action, Sequences, Word, undoing};
use super::super::tokens::Spot;
use super::chain::{self, Subgroup};
use super::climb::Climb;
use super::table::Table;
use super::view::View;
use super::walk::Walk;
use crate::analysis::group::{Group, Permutation};
use crate::analysis::pieces::{Colour, Colouring, moved};
use crate::limits::{Limits, Stop};
use crate::search::engine::{End, Meter};

/// A phase that has found no ending gives up at this length, and at its share of work times this and the square of the
/// number of phases. Where they are few, a beam does about as well.
const PATIENCE: u64 = 4;
const LONGEST: usize = 200;
/// A phase may spend this many times the square root of the largest size.
const WORK_FOR_THE_ROOT: u64 = 4;
const LEAST_WORK: u64 = 1 << 16;
const MOST_WORK: u64 = 1 << 22;
/// A climb has a table of this many times its work, and a position in each layer for each so much of it.
const TABLE_FOR_A_CLIMB: u64 = 4;
const WORK_FOR_A_CLIMBER: u64 = 500;
const MOST_MOVES: usize = 256;
const MOST_ENDINGS: usize = 1 << 16;
/// To check an ending takes a unit of work for so many points of so many permutations.
const POINTS_FOR_A_UNIT: usize = 16;

pub struct Relay {
    moves: Vec<Permutation>,
    pub goal: Colouring,
    /// For each pair of moves, whether one move or none does the same.
    merge: Vec<Vec<bool>>,
    /// For each move, the one that undoes it, if all have one and no pieces are alike.
    inverses: Option<Vec<Action>>,
    pub phases: Vec<Phase>,
}

pub struct Phase {
    pub moves: Vec<Action>,
    /// How many positions it tells apart.
    pub size: BigUint,
    next: Subgroup,
    view: View,
    sequences: Sequences,
    table: Option<Table>,
    /// On walks, for all starts. The table may take as much.
    work: u64,
}

/// A position on its way: where each point of the goal has gone, and the moves so far.
#[derive(Clone)]
struct Runner {
    position: Permutation,
    word: Word,
    /// The number of the start that it began at, and the moves that led there.
    start: usize,
    lead: usize,
    /// It began as the inverse of the position, so that its moves are to be undone.
    is_inverse: bool,
}

pub struct Request<'r> {
    /// Positions, any of which will do, each with the number of moves that led to it. The fewest come first.
    pub starts: &'r [(&'r Permutation, usize)],
    /// For each phase, roughly.
    pub work: u64,
    /// A solution must have fewer moves than this.
    pub to_beat: usize,
    /// How many solutions will do.
    pub wanted: usize,
}

impl Runner {
    fn len(&self) -> usize {
        self.lead + self.word.len()
    }

    fn after(&self, word: impl Iterator<Item = Action>, moves: &[Permutation]) -> Self {
        let mut runner = self.clone();
        for action in word {
            runner.position.follow_with(&moves[action as usize]);
            runner.word.push(action);
        }
        runner
    }
}

/// One phase of one solution.
struct Leg {
    number: usize,
    /// How many endings will do.
    wanted: usize,
    /// What its walks may take once there is an ending, and have taken.
    work: u64,
    spent: u64,
    endings: Vec<Runner>,
    /// Hashes of how the endings look.
    seen: FxHashSet<u64>,
}

impl Relay {
    /// `slots` gives the least point of each point's piece, and `unseen` leaves the goal looking the same. `None` if no
    /// chain of subgroups has small enough steps.
    pub fn new(
        moves: &[Permutation],
        slots: &[u32],
        goal: &[Colour],
        unseen: &Group,
        limits: &Limits,
    ) -> Result<Option<Self>, Stop> {
        if moves.is_empty() || moves.len() > MOST_MOVES {
            return Ok(None);
        }
        let Some(chain) = chain::find(moves, goal, unseen, limits)? else { return Ok(None) };
        let mut chain = chain.into_iter().rev();
        let Some(mut next) = chain.next() else { return Ok(None) };
        let mut phases = Vec::new();
        for subgroup in chain {
            let Some(view) = View::new(moves, slots, &subgroup, &next) else { return Ok(None) };
            let own = subgroup.moves.iter().map(|&action| moves[action as usize].clone()).collect_vec();
            phases.push(Phase {
                moves: subgroup.moves.clone(),
                size: subgroup.group.order() / next.group.order(),
                view,
                sequences: Sequences::learn(&own, &vec![1; own.len()], false),
                table: None,
                work: 0,
                next: std::mem::replace(&mut next, subgroup),
            });
        }
        phases.reverse();
        let singles: FxHashSet<&Permutation> = moves.iter().collect();
        let is_short = |both: Permutation| both.is_identity() || singles.contains(&both);
        let merge =
            moves.iter().map(|first| moves.iter().map(|second| is_short(first.then(second))).collect()).collect();
        let inverses =
            moves.iter().map(|action| undoing(moves, action)).collect::<Option<_>>().filter(|_| unseen.is_trivial());
        Ok(Some(Self { moves: moves.to_vec(), goal: goal.to_vec(), merge, inverses, phases }))
    }

    /// What each phase should be given for a solution that is good, and soon.
    pub fn usual_work(&self) -> u64 {
        let root = self.phases.iter().map(|phase| u64::try_from(phase.size.sqrt()).unwrap_or(u64::MAX)).max();
        root.unwrap_or(0).saturating_mul(WORK_FOR_THE_ROOT).clamp(LEAST_WORK, MOST_WORK)
    }

    /// Sequences that solve a start, each with its number, the shortest first.
    pub fn solve(&mut self, request: &Request<'_>, meter: &mut Meter<'_>) -> Result<Vec<(usize, Word)>, End> {
        let mut runners = Vec::new();
        for (start, &(position, lead)) in request.starts.iter().enumerate() {
            let runner = |position, is_inverse| Runner { position, word: Word::new(), start, lead, is_inverse };
            runners.push(runner(position.clone(), false));
            runners.extend(self.inverses.is_some().then(|| runner(position.inverse(), true)));
        }
        for number in 0..self.phases.len() {
            meter.report(&format!("phase {} of {}", number + 1, self.phases.len()), None);
            if self.phases[number].is_climbed() && !runners.is_empty() {
                runners = self.climb(number, &runners, request.work, meter)?;
            }
            runners = self.endings(number, &runners, request, meter)?;
        }
        let solution = |Runner { word, start, is_inverse, .. }| match &self.inverses {
            Some(inverses) if is_inverse => {
                (start, word.iter().rev().map(|&action| inverses[action as usize]).collect())
            }
            _ => (start, word),
        };
        Ok(runners.into_iter().map(solution).collect())
    }

    fn climb(
        &mut self,
        number: usize,
        runners: &[Runner],
        work: u64,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Runner>, End> {
        let phase = &mut self.phases[number];
        phase.grow_table(self.goal.len(), work * TABLE_FOR_A_CLIMB, meter)?;
        let Phase { view, sequences, table, moves: own, .. } = phase;
        let starts = runners.iter().flat_map(|runner| view.spots(&runner.position)).collect_vec();
        let home = view.spots(&Permutation::identity(self.goal.len())).collect();
        let width = (work / WORK_FOR_A_CLIMBER) as usize;
        let summits =
            Climb::new(view, sequences, home, &starts).run(table.as_ref().expect("it was just grown"), width, meter)?;
        let follow = |(runner, word): (usize, Word)| {
            runners[runner].after(word.iter().map(|&action| own[action as usize]), &self.moves)
        };
        Ok(summits.into_iter().map(follow).sorted_by_key(Runner::len).collect())
    }

    /// The runners are in order of length, and so are the endings.
    fn endings(
        &mut self,
        number: usize,
        runners: &[Runner],
        request: &Request<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Runner>, End> {
        let Request { work, to_beat, wanted, .. } = *request;
        let Some(shortest) = runners.first().map(Runner::len) else { return Ok(Vec::new()) };
        let mut leg = Leg {
            number,
            wanted: if number + 1 == self.phases.len() { wanted } else { MOST_ENDINGS },
            work,
            spent: 0,
            endings: Vec::new(),
            seen: FxHashSet::default(),
        };
        let view = &self.phases[number].view;
        let classes = runners.chunk_by(|one, other| one.len() == other.len());
        let classes = classes
            .map(|class| (class, class.iter().flat_map(|runner| view.spots(&runner.position)).collect_vec()))
            .collect_vec();
        let mut last_pass = 0;
        for total in shortest..to_beat.min(shortest + LONGEST) {
            let phase = &mut self.phases[number];
            let expected = last_pass * phase.moves.len() as u64 / 2;
            phase.grow_table(self.goal.len(), expected.min(work.max(leg.spent)), meter)?;
            let before = leg.spent;
            let mut flow = ControlFlow::Continue(());
            for (class, spots) in classes.iter().rev() {
                if let Some(length) = total.checked_sub(class[0].len())
                    && flow.is_continue()
                {
                    flow = self.extend(&mut leg, class, spots, length, meter)?;
                }
            }
            last_pass = leg.spent - before;
            self.phases[number].work += last_pass;
            if flow.is_break() {
                break;
            }
        }
        Ok(leg.endings)
    }

    /// Adds the endings that are so many moves from these runners, and says whether to look for more.
    fn extend(
        &self,
        leg: &mut Leg,
        runners: &[Runner],
        spots: &[Spot],
        length: usize,
        meter: &mut Meter<'_>,
    ) -> Result<ControlFlow<()>, End> {
        let Phase { view, table, sequences, next, moves: own, .. } = &self.phases[leg.number];
        let table = table.as_ref().expect("it was just grown");
        let begun = meter.work - leg.spent;
        let patience = if leg.endings.is_empty() { PATIENCE * self.phases.len().pow(2) as u64 } else { 1 };
        let deadline = begun + leg.work * patience;
        let check_work = ((next.group.levels().len() + length) * self.goal.len() / POINTS_FOR_A_UNIT) as u64;
        let is_last = leg.number + 1 == self.phases.len();
        let mut visit = |runner: usize, word: &[Action], meter: &mut Meter<'_>| {
            if word.is_empty() && !table.is_within(view.fingerprint(&spots[runner * view.len()..][..view.len()]), 0) {
                return ControlFlow::Continue(());
            }
            meter.record(1, check_work);
            let ending = runners[runner].after(word.iter().map(|&action| own[action as usize]), &self.moves);
            // The marks may miss a parity.
            if next.group.contains(&ending.position)
                && (is_last || leg.seen.insert(FxBuildHasher.hash_one(moved(&self.goal, &ending.position))))
            {
                leg.endings.push(ending);
            }
            let is_over = leg.endings.len() >= leg.wanted || !leg.endings.is_empty() && meter.work - begun > leg.work;
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let may_open = |runner: usize, action: Action| {
            runners[runner].word.last().is_none_or(|&last| !self.merge[last as usize][own[action as usize] as usize])
        };
        let is_kept = own.iter().map(|action| next.moves.contains(action)).collect_vec();
        let mut walk = Walk { view, table, sequences, is_kept: &is_kept, deadline, meter, visit: &mut visit };
        let flow = walk.run(spots, runners.len(), length, &may_open)?;
        leg.spent = meter.work - begun;
        Ok(flow)
    }
}

impl Phase {
    /// Whether it is too large to meet in the middle, and has marks to go by.
    pub fn is_climbed(&self) -> bool {
        self.view.len() > 0 && self.size > BigUint::from(10f64.powf(chain::LARGEST_PHASE) as u64)
    }

    /// Adds the layers that the walks so far, and one that is expected to take so much, would pay for.
    fn grow_table(&mut self, points: usize, expected: u64, meter: &mut Meter<'_>) -> Result<(), End> {
        let limits = meter.limits;
        let mut table = match self.table.take() {
            Some(table) => table,
            None => Table::new(&self.view, self.view.spots(&Permutation::identity(points)).collect(), limits)?,
        };
        while table.price(&self.view).is_some_and(|price| price <= self.work + expected) {
            table.grow(&self.view, meter)?;
        }
        self.table = Some(table);
        Ok(())
    }
}
