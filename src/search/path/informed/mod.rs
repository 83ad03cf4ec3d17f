//! The searches that a lower bound steers: A* by the distances of single things, and iterative deepening and a beam by
//! pattern databases or by adjacencies.

mod astar;
mod databases;
mod grouping;
mod stepper;

use std::cell::OnceCell;

pub use astar::AStar;

use super::beam::{Beam, Ending};
use super::deepening::{Deepening, DepthFirst};
use super::space::LowerBound;
use super::{Best, Tables, UNLICENSED};
use crate::analysis::Licence;
use crate::analysis::bounds::{Adjacency, Bounds};
use crate::analysis::facts::Facts;
use crate::ir::Turn;
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};
use databases::Databases;
use stepper::{Estimator, Node, Step, Stepper, Stepping};

/// The work that the first databases may take: for deepening, which will earn larger ones, and for a beam.
const FIRST_WORK: u64 = 1 << 20;
const BEAM_WORK: u64 = 1 << 24;
/// The next pass is likely to take this many times the work of the last, and larger databases to save most of it.
const GROWTH_OF_A_PASS: u64 = 4;
const WIDENING: usize = 4;

/// What is kept for every start that has the same contents.
pub struct Informed {
    pub bounds: Bounds,
    stepper: OnceCell<Licence<Stepper>>,
    databases: Option<Databases>,
    /// Spent on search with the present databases.
    work: u64,
}

/// Which bound a search goes by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum By {
    Patterns,
    Adjacency,
}

pub struct BoundedDeepening {
    by: By,
    deepening: Deepening,
    /// Larger databases would not pay within its budget.
    most_work: u64,
}

pub struct BoundedBeam {
    by: By,
    width: usize,
    /// By how much it grows whenever it gets nowhere. With none it gives up.
    widening: Option<usize>,
    /// With the size of the groups that its entries are for.
    by_patterns: (usize, Option<BeamBy<Databases>>),
    by_adjacency: Option<BeamBy<Adjacency>>,
}

type BeamBy<E> = Beam<Node<<E as Estimator>::Memo>, Step<<E as Estimator>::Change>>;

impl Informed {
    pub fn new(facts: &Facts, start: &[u16]) -> Result<Self, Stop> {
        Ok(Self { bounds: Bounds::of(facts, start)?, stepper: OnceCell::new(), databases: None, work: 0 })
    }

    pub fn licence(&self, by: By, facts: &Facts, start: &[u16]) -> Licence<()> {
        match by {
            By::Patterns => self.bounds.slides.as_ref().map(drop),
            By::Adjacency => self.bounds.adjacency.as_ref().map(drop),
        }
        .and_then(|()| self.stepper.get_or_init(|| Stepper::new(facts, start)).as_ref().map(drop))
        .map_err(Clone::clone)
    }

    fn stepper(&self) -> &Stepper {
        self.stepper.get().and_then(|stepper| stepper.as_ref().ok()).expect(UNLICENSED)
    }

    fn by_adjacency(&self) -> Stepping<'_, Adjacency> {
        Stepping { stepper: self.stepper(), estimator: self.bounds.adjacency.as_ref().expect(UNLICENSED) }
    }

    /// Builds the largest databases that this much work pays for, unless those in hand are as large.
    fn by_patterns(&mut self, work: u64, facts: &Facts, meter: &mut Meter<'_>) -> Result<Stepping<'_, Databases>, End> {
        let slides = self.bounds.slides.as_ref().expect(UNLICENSED);
        let size = Databases::affordable(slides, work, meter.limits).unwrap_or(databases::LEAST_GROUP);
        if self.databases.as_ref().is_none_or(|databases| databases.group_size < size) {
            self.databases = Some(Databases::new(slides, size, |place| facts.rules.domain_size(place), meter)?);
            self.work = 0;
        }
        Ok(Stepping { stepper: self.stepper(), estimator: self.databases.as_ref().expect("they were just built") })
    }
}

#[cfg(test)]
impl Informed {
    pub fn pattern_bounds<'s>(
        &mut self,
        work: u64,
        facts: &Facts,
        states: impl Iterator<Item = &'s [u16]>,
    ) -> Vec<u64> {
        let space = self.by_patterns(work, facts, &mut Meter::new(facts.limits)).unwrap();
        states.map(|state| space.lower_bound(&space.node(state))).collect()
    }
}

impl Estimator for Adjacency {
    type Memo = u32;
    type Change = u32;

    fn memo(&self, state: &[u16]) -> u32 {
        self.count(state)
    }

    fn bound(&self, &count: &u32) -> u64 {
        self.bound(count)
    }

    #[inline(always)]
    fn change(&self, &count: &u32, state: &[u16], case: usize, _: u64) -> u32 {
        self.count_after(count, state, case)
    }

    #[inline(always)]
    fn bound_after(&self, &count: &u32) -> u64 {
        self.bound(count)
    }

    fn score(&self, &count: &u32) -> u32 {
        count
    }

    fn apply(&self, count: &mut u32, after: u32) -> u32 {
        std::mem::replace(count, after)
    }
}

impl BoundedDeepening {
    pub fn new(by: By, budget: u64) -> Self {
        Self { by, deepening: Deepening::default(), most_work: budget / 2 }
    }

    fn pass<E: Estimator>(
        &mut self,
        space: &Stepping<'_, E>,
        start: &[u16],
        meter: &mut Meter<'_>,
        best: &mut Best,
    ) -> Result<(), End> {
        let start = space.node(start);
        best.raise(space.lower_bound(&start));
        if best.is_settled() {
            return Ok(());
        }
        let tree = DepthFirst {
            space,
            start,
            last_work: self.deepening.last_work,
            turns: &|steps| space.stepper.turns(steps),
        };
        self.deepening.pass(&tree, meter, best)
    }
}

impl Method<Tables<'_>, Vec<Turn>> for BoundedDeepening {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let (informed, facts, start) = tables.informed()?;
        while !best.is_settled() {
            let in_hand = self.deepening.version_in_hand(best);
            self.deepening.last_work = in_hand.map_or(self.deepening.last_work, |[_, last_work]| last_work);
            if self.by == By::Adjacency {
                self.pass(&informed.by_adjacency(), start, meter, best)?;
                continue;
            }
            let slides = informed.bounds.slides.as_ref().expect(UNLICENSED);
            let earned = match in_hand {
                Some([group_size, _]) => Databases::price(slides, group_size as usize),
                None => {
                    (informed.work + GROWTH_OF_A_PASS * self.deepening.last_work).min(self.most_work).max(FIRST_WORK)
                }
            };
            let space = informed.by_patterns(earned, facts, meter)?;
            let work_before = meter.work;
            let ended = self.pass(&space, start, meter, best);
            informed.work += meter.work - work_before;
            ended?;
        }
        Ok(())
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        let Bounds { slides, adjacency, .. } = &tables.informed()?.0.bounds;
        Ok(match self.by {
            By::Patterns => {
                let things = slides.as_ref().expect(UNLICENSED).tokens.len();
                let reasons = [
                    format!("A move slides at most one of {things} different things."),
                    "So the costs that separate groups of them need add up to a lower bound.".to_owned(),
                ];
                Account::new("iterative deepening with additive tables of distances", reasons)
            }
            By::Adjacency => {
                let links = adjacency.as_ref().expect(UNLICENSED).links();
                let reason =
                    format!("Of {links} pairs of neighbouring places a move parts only a few, so it mends only a few.");
                Account::new("iterative deepening that counts the wrong neighbours", [reason])
            }
        })
    }
}

impl BoundedBeam {
    pub fn new(by: By, width: usize) -> Self {
        Self { by, width, widening: Some(WIDENING), by_patterns: (0, None), by_adjacency: None }
    }

    /// For a puzzle that has surer ways to a solution.
    pub fn only_once(self) -> Self {
        Self { widening: None, ..self }
    }
}

impl Method<Tables<'_>, Vec<Turn>> for BoundedBeam {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let (informed, facts, start) = tables.informed()?;
        if self.by == By::Adjacency {
            return widen(
                &informed.by_adjacency(),
                start,
                &mut self.by_adjacency,
                (&mut self.width, self.widening),
                meter,
                best,
            );
        }
        let space = informed.by_patterns(BEAM_WORK, facts, meter)?;
        if self.by_patterns.0 != space.estimator.group_size {
            self.by_patterns = (space.estimator.group_size, None);
        }
        widen(&space, start, &mut self.by_patterns.1, (&mut self.width, self.widening), meter, best)
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        Ok(Account::new(
            "beam search by the same bound",
            self.widening.map(|_| "It grows wider whenever it gets nowhere."),
        ))
    }
}

/// Runs ever wider beams until one finds a solution.
fn widen<E: Estimator>(
    space: &Stepping<'_, E>,
    start: &[u16],
    beam: &mut Option<BeamBy<E>>,
    (width, widening): (&mut usize, Option<usize>),
    meter: &mut Meter<'_>,
    best: &mut Best,
) -> Result<(), End> {
    let start = space.node(start);
    let mut steps = Vec::new();
    while steps.is_empty() && !space.is_goal(&start) {
        match beam.get_or_insert_with(|| Beam::new(start.clone(), *width, meter.limits)).run(space, meter)? {
            Ending::Solved(route) => steps = route,
            Ending::Lost if let Some(widening) = widening => {
                *width = width.checked_mul(widening).ok_or(End::OutOfRoom)?
            }
            Ending::Lost | Ending::Exhausted => return Ok(()),
        }
        *beam = None;
    }
    best.offer(space.stepper.turns(&steps), steps.iter().map(|step| space.cost(step)).sum());
    Ok(())
}
