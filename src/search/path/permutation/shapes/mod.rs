//! A good solution where the puzzle's shape decides which moves are legal, as on Square-1 or a bandaged cube.
//!
//! Two states have one *shape* if the same sequences are legal from both. The `referee` tells that by where the `blocks` of
//! joined pieces lie, and by playing. The shapes are few enough for a `graph`. Its `loops` at the goal's shape are the moves of
//! an ordinary permutation puzzle, which is solved in phases from the best of many `entries` into that shape. Nothing here
//! proves anything, and each answer is played through.

mod blocks;
mod entries;
mod graph;
mod loops;
mod referee;

use itertools::Itertools;

use super::phases::{Relay, Request};
use super::sequences::{self, Sequences, Word};
use super::turns;
use crate::analysis::group::Group;
use crate::analysis::pieces::{Cells, Colouring, PermutationPuzzle, moved};
use crate::analysis::{Licence, Obstacle};
use crate::diagnostic::grouped;
use crate::ir::{Rules, Turn};
use crate::limits::Stop;
use crate::search::Problem;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::{Best, Tables};
use entries::Entries;
use graph::Graph;
use loops::{Loop, Loops};
use referee::{Position, Referee};

const MOST_MOVES: usize = 256;
const GOALS_TRIED: usize = 4;
/// So many solutions are compared, once their moves are merged where the loops meet.
const SOLUTIONS: usize = 512;
const WORK_FOR_A_PHASE: u64 = 1 << 22;
/// While listing the shapes takes no more than this, they are listed again with longer walks, up to so many steps.
const TRIFLING_WORK: u64 = 1_000_000;
const MOST_STEPS: usize = 1 << 12;
const ATTEMPTS: [Attempt; 3] =
    [Attempt { steps: 0, index: 8 }, Attempt { steps: 16, index: 8 }, Attempt { steps: 64, index: 1 }];

#[derive(Clone, Copy)]
struct Attempt {
    /// Of the walks that tell shapes apart.
    steps: usize,
    /// The loops may leave all but one part in so many of their group to the entries. A parity often takes a long one.
    index: u32,
}

pub struct ByShape;

/// What is kept from one start to the next.
pub struct Shapes<'a> {
    puzzle: PermutationPuzzle<'a>,
    referee: Referee<'a>,
    costs: Vec<u64>,
    sequences: Sequences,
    route: Option<Route>,
}

/// All that leads to one goal.
struct Route {
    goal: Colouring,
    graph: Graph,
    /// Of all the loops.
    whole: Group,
    loops: Vec<Loop>,
    /// Of those loops, and of the exchanges of like pieces.
    group: Group,
    relay: Option<Relay>,
}

pub fn licence(rules: &Rules) -> Licence<Cells> {
    if rules.moves.len() > MOST_MOVES {
        return Err(Obstacle::new(format!("There are more than {MOST_MOVES} moves."), None));
    }
    Cells::unguarded(rules)
}

impl<'a> Shapes<'a> {
    pub fn new(problem: Problem<'a>, start: &[u16]) -> Result<Licence<Self>, Stop> {
        let Problem { rules, limits, .. } = problem;
        let costs = rules.moves.iter().map(|action| action.cost).collect_vec();
        Ok(PermutationPuzzle::of_cells(rules, licence(rules), start, limits)?.map(|puzzle| Self {
            referee: Referee::new(&puzzle),
            sequences: Sequences::learn(&puzzle.pieces.moves, &costs, false),
            costs,
            puzzle,
            route: None,
        }))
    }

    fn begin(&mut self, start: &[u16]) {
        if !self.puzzle.begin(start) {
            self.route = None;
            self.referee = Referee::new(&self.puzzle);
        }
    }

    fn solve(&mut self, start: &[u16], meter: &mut Meter<'_>) -> Result<Option<Word>, End> {
        self.begin(start);
        let goals = self.puzzle.goals()?.unwrap_or_default();
        if let Some(word) = self.follow(&goals, meter)? {
            return Ok(Some(word));
        }
        for (attempt, goal) in ATTEMPTS.into_iter().cartesian_product(goals.iter().take(GOALS_TRIED)) {
            self.route = self.route_to(goal, attempt, meter)?;
            if self.route.is_none() && attempt.steps > 0 {
                break;
            } else if let Some(word) = self.follow(&goals, meter)? {
                return Ok(Some(word));
            }
        }
        Ok(None)
    }

    /// `None` if the shapes are too many.
    fn route_to(&mut self, goal: &Colouring, attempt: Attempt, meter: &mut Meter<'_>) -> Result<Option<Route>, End> {
        let Self { puzzle, referee, .. } = self;
        let (moves, limits) = (&puzzle.pieces.moves, meter.limits);
        let [solved, start] = [goal, &puzzle.start].map(|colouring| Position::new(puzzle, colouring));
        meter.report("listing the shapes", None);
        let mut steps = attempt.steps;
        let graph = loop {
            let work_before = meter.work;
            let Some(graph) = Graph::new(referee, [&solved, &start], steps, meter)? else {
                return Ok(None);
            };
            if meter.work - work_before > TRIFLING_WORK || steps >= MOST_STEPS {
                break graph;
            }
            steps = 4 * steps.max(1);
        };
        let (loops, generators) = Loops { graph: &graph, referee, goal: &solved, moves, limits }.find(attempt.index)?;
        let whole = Group::new(goal.len(), &generators, limits)?;
        let unseen = whole.fixing_colours(goal, limits)?;
        let effects = loops.iter().map(|next| next.effect.clone()).collect_vec();
        let group = Group::probable(goal.len(), &[&effects[..], unseen.generators()].concat(), limits)?;
        let relay = Relay::new(&effects, &puzzle.pieces.slots(), goal, &unseen, limits)?;
        Ok(Some(Route { goal: goal.clone(), graph, whole, loops, group, relay }))
    }

    fn follow(&mut self, goals: &[Colouring], meter: &mut Meter<'_>) -> Result<Option<Word>, End> {
        let Self { puzzle, referee, costs, sequences, route: Some(route) } = self else { return Ok(None) };
        let Route { goal, graph, whole, loops, group, relay } = route;
        let moves = &puzzle.pieces.moves;
        let [solved, start] = [&*goal, &puzzle.start].map(|colouring| Position::new(puzzle, colouring));
        let Some(shape) = graph.shape_of(referee, &start) else { return Ok(None) };
        let Some(way) = graph.way_home(shape) else { return Ok(None) };
        let effect = sequences::effect(moves, &way);
        let Some(rest) = whole.carrying(&moved(&puzzle.start, &effect), goal, meter.limits)? else { return Ok(None) };
        let entries =
            Entries { graph, moves, sequences, group, meter }.list(shape, &way, &effect.then(&rest).inverse())?;

        let mut words = Vec::from_iter(rest.is_identity().then_some(way));
        if let Some(relay) = relay {
            let starts = entries.iter().map(|(word, position)| (position, word.len())).collect_vec();
            let request = Request { starts: &starts, work: WORK_FOR_A_PHASE, to_beat: usize::MAX, wanted: SOLUTIONS };
            for (entry, word) in relay.solve(&request, meter)? {
                let rest = word.iter().flat_map(|&number| &loops[number as usize].word);
                words.push(entries[entry].0.iter().chain(rest).copied().collect());
            }
        }
        let merged = words.iter().map(|word| sequences.shorten(moves, costs, word)).collect_vec();

        let mut cheapest = merged.into_iter().chain(words).sorted_by_key(|word| sequences::cost(costs, word));
        let word = cheapest.find(|word| referee.play(&start, word).is_some_and(|end| end == solved));

        Ok(word.map(|word| sequences::without_detours(moves, &puzzle.start, goals, &word)))
    }
}

impl Method<Tables<'_>, Vec<Turn>> for ByShape {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        if let (Ok(shapes), start) = tables.shapes()?
            && let Some(word) = shapes.solve(start, meter)?
        {
            best.offer(turns(&word), sequences::cost(&shapes.costs, &word));
        }
        Ok(())
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        let title = "reaching the goal's shape, and then solving in phases by sequences that keep it";
        let mut meter = Meter::new(tables.problem.limits);
        let (shapes, start) = tables.shapes()?;
        let refused = |obstacle| Account { obstacles: vec![obstacle], ..Account::new(title, None::<String>) };
        let shapes = match shapes {
            Ok(shapes) => shapes,
            Err(obstacle) => return Ok(refused(obstacle.clone())),
        };
        shapes.begin(start);
        let goal = shapes.puzzle.goals()?.into_iter().flatten().next();
        let route = match goal.map(|goal| shapes.route_to(&goal, ATTEMPTS[0], &mut meter)).transpose() {
            Ok(route) => route.flatten(),
            Err(End::Halted(crate::search::Halt::Stopped(stop))) => return Err(stop),
            Err(_) => None,
        };
        let Some(Route { graph, loops, relay, .. }) = route else {
            return Ok(refused(Obstacle::new("The shapes or the goals are too many to list.", None)));
        };
        let shapes = format!("The moves that are legal tell about {} shapes apart.", grouped(graph.shapes.len()));
        let kept = format!("The later phases use short sequences that keep the goal's: {} in all.", loops.len());
        let phases = relay.iter().flat_map(|relay| &relay.phases).zip(2..);
        let phases = phases.map(|(phase, number)| format!("Phase {number} has {} cases.", grouped(&phase.size)));
        Ok(Account::new(title, [shapes, kept].into_iter().chain(phases)))
    }
}
