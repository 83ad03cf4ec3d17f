//! Brings positions near the end of a phase that is too large to meet in the middle.
//!
//! It is a beam search for the most marks at home. One move can take many of them away and the next bring them back, so a
//! position is scored by its likeness to the best of the positions that are nearest the end. Each of those has a *lane*.

use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::super::sequences::{Edge, Sequences, Word};
use super::super::tokens::Spot;
use super::table::Table;
use super::view::View;
use crate::search::engine::{End, Meter};
use crate::search::path::beam::Beam;
use crate::search::path::space::{Guide, Space};

const LANES: usize = 64;
/// It gives up after so many moves without a better score.
const PATIENCE: usize = 16;
/// So many of its best positions are handed on.
const SUMMITS: usize = 64;
const MARKS_FOR_A_UNIT_OF_WORK: u64 = 8;

pub struct Climb<'c> {
    view: &'c View,
    sequences: &'c Sequences,
    /// Those of the starts, end to end.
    starts: &'c [Spot],
    /// For each spot, and each lane: 1 if that lane's position has a mark there.
    rows: Vec<[u8; LANES]>,
}

/// Before its first step it has no spots.
#[derive(Clone)]
pub struct Climber {
    spots: Vec<Spot>,
    context: u32,
}

#[derive(Clone, Copy)]
pub enum Step {
    Start(u32),
    Move(Edge),
}

impl<'c> Climb<'c> {
    pub fn new(view: &'c View, sequences: &'c Sequences, home: Vec<Spot>, starts: &'c [Spot]) -> Self {
        let mut seen = FxHashSet::from_iter([view.fingerprint(&home)]);
        let mut nearest = vec![home];
        for next in 0..LANES {
            let Some(spots) = nearest.get(next).cloned() else { break };
            let before = (0..view.backward.len()).map(|action| view.backward.apply(action, &spots).collect_vec());
            nearest.extend(before.filter(|spots| seen.insert(view.fingerprint(spots))));
        }
        let mut rows = vec![[0; LANES]; view.spot_count()];
        for (lane, spots) in nearest.iter().take(LANES).enumerate() {
            spots.iter().for_each(|&spot| rows[spot as usize][lane] = 1);
        }
        Self { view, sequences, starts, rows }
    }

    /// The best that it came to: the number of a start, and the moves from there. It stops once the table holds one.
    pub fn run(&self, table: &Table, width: usize, meter: &mut Meter<'_>) -> Result<Vec<(usize, Word)>, End> {
        let mut beam = Beam::new(Climber { spots: Vec::new(), context: 0 }, width, meter.limits);
        let mut summits = Vec::new();
        let mut best = u32::MAX;
        while let ControlFlow::Continue(()) = beam.advance(self, meter)? {
            let is_near = |climber: &Climber| table.is_within(self.view.fingerprint(&climber.spots), usize::MAX);
            let near = beam.layer().iter().positions(is_near).take(SUMMITS).collect_vec();
            if !near.is_empty() {
                return Ok(near.into_iter().map(|number| start_and_word(&beam.route(number))).collect());
            }
            let score = self.unlikeness(beam.layer()[0].spots.iter().copied());
            if score < best {
                best = score;
                summits =
                    (0..beam.layer().len().min(SUMMITS)).map(|number| start_and_word(&beam.route(number))).collect();
            }
        }
        Ok(summits)
    }

    fn start(&self, number: u32) -> &[Spot] {
        &self.starts[number as usize * self.view.len()..][..self.view.len()]
    }

    #[inline]
    fn unlikeness(&self, spots: impl Iterator<Item = Spot>) -> u32 {
        let mut likeness = [0u8; LANES];
        for spot in spots {
            likeness.iter_mut().zip(&self.rows[spot as usize]).for_each(|(sum, &part)| *sum = sum.saturating_add(part));
        }
        self.view.len() as u32 - u32::from(likeness.into_iter().fold(0, u8::max))
    }
}

impl Space for Climb<'_> {
    type State = Climber;
    type Step = Step;
    type Undo = ();
    type Scratch = ();

    fn step_work(&self) -> u64 {
        1 + self.view.len() as u64 / MARKS_FOR_A_UNIT_OF_WORK
    }

    fn steps(&self, climber: &Climber, (): &mut (), visit: impl FnMut(Step)) {
        if climber.spots.is_empty() {
            (0..(self.starts.len() / self.view.len()) as u32).map(Step::Start).for_each(visit);
        } else {
            self.sequences.edges[climber.context as usize].iter().copied().map(Step::Move).for_each(visit);
        }
    }

    fn take(&self, climber: &mut Climber, step: &Step) {
        *climber = match *step {
            Step::Start(number) => Climber { spots: self.start(number).to_vec(), context: 0 },
            Step::Move(Edge { action, context }) => {
                Climber { spots: self.view.forward.apply(action.into(), &climber.spots).collect(), context }
            }
        };
    }
}

impl Guide for Climb<'_> {
    const MEMORY: usize = 4;

    fn score(&self, climber: &Climber, step: &Step, (): &mut ()) -> u32 {
        match *step {
            Step::Start(number) => self.unlikeness(self.start(number).iter().copied()),
            Step::Move(edge) => self.unlikeness(self.view.forward.apply(edge.action.into(), &climber.spots)),
        }
    }

    fn fingerprint(&self, climber: &Climber, step: &Step) -> u64 {
        match *step {
            Step::Start(number) => self.view.fingerprint(self.start(number)),
            Step::Move(edge) => self.view.fingerprint_of(self.view.forward.apply(edge.action.into(), &climber.spots)),
        }
    }

    fn finish(&self, _: &Climber, _: u64, (): &mut ()) -> Option<Vec<Step>> {
        None
    }

    fn patience(&self, _: usize) -> usize {
        PATIENCE
    }

    fn state_bytes(&self) -> usize {
        size_of::<Climber>() + self.view.len() * size_of::<Spot>()
    }
}

fn start_and_word(route: &[Step]) -> (usize, Word) {
    let mut found = (0, Word::new());
    for &step in route {
        match step {
            Step::Start(number) => found.0 = number as usize,
            Step::Move(edge) => found.1.push(edge.action),
        }
    }
    found
}
