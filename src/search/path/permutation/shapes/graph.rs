//! The shapes of a puzzle, and the moves between them.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::super::sequences::{Action, Word};
use super::referee::{Position, Referee};
use crate::limits::Reservation;
use crate::search::engine::{End, Meter};

/// It is given up after this much work, or if each of so many shapes has had only one state.
const MOST_WORK: u64 = 400_000_000;
const MOST_WITHOUT_A_LOOP: usize = 1000;
const SHAPE_BYTES: usize = 128;
/// With what the search for loops takes for it.
const EDGE_BYTES: usize = 40;
pub const FAR: u32 = u32::MAX;

/// The goal's shape is number 0.
pub struct Graph {
    /// Of the walks that tell its shapes apart.
    pub steps: usize,
    pub shapes: Vec<Shape>,
    numbers: FxHashMap<u64, u32>,
    _room: Reservation,
}

pub struct Shape {
    /// Each legal move, in order, and the shape that it leads to.
    pub edges: Vec<(Action, u32)>,
    /// The shape before it and the move from there, on a shortest way from the goal's.
    arrival: Option<(u32, Action)>,
    /// The fewest moves to the goal's shape.
    pub distance: u32,
}

impl Graph {
    /// All that can be reached from the goal or the start. `None` if there are too many.
    pub fn new(
        referee: &mut Referee<'_>,
        [goal, start]: [&Position; 2],
        steps: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Self>, End> {
        let deadline = meter.work + MOST_WORK;
        let mut graph =
            Self { steps, shapes: Vec::new(), numbers: FxHashMap::default(), _room: meter.limits.ledger.open() };
        let mut samples: Vec<Position> = Vec::new();
        let mut has_loop = false;
        let mut bytes = 0;
        for root in [goal, start] {
            let mut next = samples.len();
            graph.enter(referee, &mut samples, root.clone(), None);
            while next < samples.len() {
                for (action, position) in referee.neighbours(&samples[next]) {
                    let arrival = (root == goal).then_some((next as u32, action));
                    let (shape, is_another) = graph.enter(referee, &mut samples, position, arrival);
                    has_loop |= is_another;
                    graph.shapes[next].edges.push((action, shape));
                    meter.spend(1, referee.work(steps))?;
                }
                bytes += SHAPE_BYTES + goal.bytes() + graph.shapes[next].edges.len() * EDGE_BYTES;
                graph._room.resize(bytes)?;
                next += 1;
                if meter.work > deadline || !has_loop && samples.len() > MOST_WITHOUT_A_LOOP {
                    return Ok(None);
                }
            }
        }
        graph.measure();
        Ok(Some(graph))
    }

    pub fn shape_of(&self, referee: &mut Referee<'_>, position: &Position) -> Option<u32> {
        self.numbers.get(&referee.signature(position, self.steps)).copied()
    }

    /// A shortest way from the goal's shape, if there is any.
    pub fn way_out(&self, shape: u32) -> Option<Word> {
        let arrival = |shape: u32| self.shapes[shape as usize].arrival;
        let mut word: Word =
            std::iter::successors(arrival(shape), |&(before, _)| arrival(before)).map(|it| it.1).collect();
        word.reverse();
        (shape == 0 || !word.is_empty()).then_some(word)
    }

    /// A shortest way to the goal's shape, if there is any.
    pub fn way_home(&self, shape: u32) -> Option<Word> {
        let distance = |shape: u32| self.shapes[shape as usize].distance;
        let nearer =
            |shape: u32| self.shapes[shape as usize].edges.iter().find(|&&(_, next)| distance(next) < distance(shape));
        let edges = std::iter::successors(nearer(shape), |&&(_, next)| nearer(next));
        (distance(shape) != FAR).then(|| edges.map(|&(action, _)| action).collect())
    }

    /// Gives the position's shape, and whether another is known to have that.
    fn enter(
        &mut self,
        referee: &mut Referee<'_>,
        samples: &mut Vec<Position>,
        position: Position,
        arrival: Option<(u32, Action)>,
    ) -> (u32, bool) {
        let shape = *self.numbers.entry(referee.signature(&position, self.steps)).or_insert(samples.len() as u32);
        if let Some(sample) = samples.get(shape as usize) {
            return (shape, *sample != position);
        }
        samples.push(position);
        self.shapes.push(Shape { edges: Vec::new(), arrival, distance: FAR });
        (shape, false)
    }

    fn measure(&mut self) {
        let mut sources = vec![Vec::new(); self.shapes.len()];
        for (number, shape) in self.shapes.iter().enumerate() {
            shape.edges.iter().for_each(|&(_, next)| sources[next as usize].push(number));
        }
        self.shapes[0].distance = 0;
        let mut waiting = VecDeque::from([0]);
        while let Some(shape) = waiting.pop_front() {
            for &source in &sources[shape] {
                if self.shapes[source].distance == FAR {
                    self.shapes[source].distance = self.shapes[shape].distance + 1;
                    waiting.push_back(source);
                }
            }
        }
    }
}
