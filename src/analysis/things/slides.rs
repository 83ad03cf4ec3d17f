//! Different things on one board, of which a move slides at most one. Pattern databases for groups of them add up.

use itertools::Itertools;
use num_integer::gcd;

use super::{Fact, Hop, Kind, Motion, Part, Things};
use crate::analysis::automorphism::Graph;
use crate::analysis::facts::Facts;
use crate::analysis::{Licence, Obstacle};
use crate::ir::PlaceId;
use crate::limits::{Limits, Stop};

const MOST_CELLS: usize = 64;
const FEWEST_TOKENS: usize = 4;
/// The dearest slide may cost this many times the unit.
const MOST_STEPS: u64 = 8;

pub struct Slides {
    pub cells: usize,
    pub tokens: Vec<Token>,
    /// Sorted. Any token may make any of them.
    pub slides: Vec<Slide>,
    /// The set of cells where the runner may end, if one is tracked.
    pub runner_homes: Option<u64>,
    /// Where the runner can go in one move, whatever else that moves.
    pub runs: Vec<(u8, u8)>,
    /// The cost of one step.
    pub unit: u64,
    /// For each case of the moves: the place that tells which token it slides.
    pub movers: Vec<Mover>,
}

pub struct Token {
    /// For each cell, the fact that says it is there.
    pub spots: Vec<Fact>,
    /// The set of cells where it may end.
    pub homes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slide {
    pub from: u8,
    pub to: u8,
    /// From and to.
    pub run: (u8, u8),
    pub steps: u8,
}

#[derive(Default)]
pub struct Mover {
    pub place: PlaceId,
    /// The value of the place, the token that then slides, and its cells before and after.
    pub choices: Vec<(u16, usize, u8, u8)>,
}

/// Another way to lay the puzzle on its board, which changes no distance.
pub struct Reflection {
    pub cells: Vec<usize>,
    pub tokens: Vec<usize>,
}

impl Slides {
    pub fn of(things: &Things, facts: &Facts) -> Licence<Self> {
        let is_token = |kind: &Kind| kind.part == Part::Counted && kind.count == 1 && kind.spots.len() <= MOST_CELLS;
        let boards = things.kinds.iter().filter(|kind| is_token(kind)).filter_map(|kind| kind.board).counts();
        let board = boards
            .into_iter()
            .filter(|&(_, tokens)| tokens >= FEWEST_TOKENS)
            .max_by_key(|&(board, tokens)| (tokens, board));
        let message = format!(
            "There is no board of up to {MOST_CELLS} cells that has {FEWEST_TOKENS} or more different things with homes."
        );
        let (board, _) = board.ok_or_else(|| Obstacle::new(message, None))?;
        let kinds = things.kinds.iter().positions(|kind| is_token(kind) && kind.board == Some(board)).collect_vec();
        let is_runner = |kind: &Kind| kind.part == Part::Runner && kind.count == 1 && kind.board == Some(board);
        let run = |runner: usize, motion: &Motion| {
            let hop = motion.hops.iter().filter(|hop| hop.kind as usize == runner).exactly_one().ok()?;
            Some((hop.from as u8, hop.to as u8))
        };
        // A runner is tracked only if every move that slides a token is sure to take it along.
        let always_runs = |&runner: &usize| {
            things.motions.iter().zip(&facts.cases.list).all(|(motion, case)| {
                let is_sure = |(from, _): (u8, u8)| {
                    let (place, value) = things.kinds[runner].spots[from as usize];
                    case.guard.fixed(place) == Some(value)
                };
                things.counted_hops(motion).next().is_none() || run(runner, motion).is_some_and(is_sure)
            })
        };
        let runner = things.kinds.iter().positions(is_runner).find(always_runs);

        let mut movers = Vec::new();
        let mut costed = Vec::new();
        for (motion, case) in things.motions.iter().zip(&facts.cases.list) {
            let complain = |complaint| Obstacle::in_move(facts.rules, case.turn.action, complaint);
            let token = |hop: &Hop| Some((*hop, kinds.binary_search(&(hop.kind as usize)).ok()?));
            let hops = motion.hops.iter().filter_map(token).collect_vec();
            let origins = hops.iter().map(|&(hop, _)| things.origin(hop)).collect_vec();
            if !origins.iter().map(|origin| origin.0).all_equal() {
                return Err(complain("can move several things at once."));
            } else if !origins.iter().all_unique() {
                return Err(complain("takes a thing to a cell that depends on other places."));
            }
            let choices = hops
                .iter()
                .zip(&origins)
                .map(|(&(hop, token), origin)| (origin.1, token, hop.from as u8, hop.to as u8));
            let mover = Mover { place: origins.first().map_or(0, |origin| origin.0), choices: choices.collect() };
            let run = runner.and_then(|runner| run(runner, motion)).unwrap_or_default();
            let moving = mover.choices.iter().filter(|choice| choice.2 != choice.3);
            costed.extend(moving.map(|&(_, _, from, to)| (from, to, run, motion.cost)));
            movers.push(mover);
        }
        let unit = costed.iter().fold(0, |unit, slide| gcd(unit, slide.3));
        if unit == 0 || costed.iter().any(|slide| !(1..=MOST_STEPS).contains(&(slide.3 / unit))) {
            return Err(Obstacle::new("It needs moves that are not free, with costs of like size.", None));
        }
        let slides =
            costed.into_iter().map(|(from, to, run, cost)| Slide { from, to, run, steps: (cost / unit) as u8 });
        let homes = |kind: usize| {
            let cells = things.goals.iter().flat_map(|goal| match &goal[kind].required[..] {
                [] => goal[kind].allowed.iter().positions(|&allowed| allowed).collect_vec(),
                required => vec![required[0] as usize],
            });
            cells.fold(0, |set, cell| set | 1 << cell)
        };
        let runs =
            things.motions.iter().flat_map(|motion| &motion.hops).filter(|hop| Some(hop.kind as usize) == runner);
        Ok(Self {
            cells: things.kinds[kinds[0]].spots.len(),
            tokens: kinds
                .iter()
                .map(|&kind| Token { spots: things.kinds[kind].spots.clone(), homes: homes(kind) })
                .collect(),
            slides: slides.sorted().dedup().collect(),
            runner_homes: runner.map(homes),
            runs: runs.map(|hop| (hop.from as u8, hop.to as u8)).sorted().dedup().collect(),
            unit,
            movers,
        })
    }

    pub fn reflection(&self, limits: &Limits) -> Result<Option<Reflection>, Stop> {
        let mut graph = Graph::default();
        let is_runner_home = |cell: usize| self.runner_homes.is_some_and(|homes| homes >> cell & 1 == 1);
        (0..self.cells).for_each(|cell| _ = graph.vertex(("cell", is_runner_home(cell))));
        for token in &self.tokens {
            let vertex = graph.vertex("token");
            (0..self.cells as u32)
                .filter(|cell| token.homes >> cell & 1 == 1)
                .for_each(|cell| graph.edge(vertex, cell, 0));
        }
        self.slides.iter().for_each(|slide| graph.edge(slide.from.into(), slide.to.into(), slide.steps));
        let found = graph.automorphisms(self.cells + self.tokens.len(), limits)?.into_iter().map(|images| {
            let (cells, tokens) = images.split_at(self.cells);
            let tokens = tokens.iter().map(|&vertex| vertex as usize - self.cells).collect();
            Reflection { cells: cells.iter().map(|&cell| cell as usize).collect(), tokens }
        });
        let moved = |reflection: &Reflection| {
            reflection.cells.iter().enumerate().filter(|(cell, image)| cell != *image).count()
        };
        Ok(found.filter(|reflection| moved(reflection) > 0 && self.is_kept_by(reflection)).max_by_key(moved))
    }

    fn is_kept_by(&self, Reflection { cells, tokens }: &Reflection) -> bool {
        let cell = |cell: u8| cells[cell as usize] as u8;
        let set = |set: u64| {
            (0..self.cells).filter(|cell| set >> cell & 1 == 1).fold(0, |image, cell| image | 1 << cells[cell])
        };
        let run = |(from, to): (u8, u8)| if self.runner_homes.is_some() { (cell(from), cell(to)) } else { (from, to) };
        let slide = |slide: &Slide| Slide { from: cell(slide.from), to: cell(slide.to), run: run(slide.run), ..*slide };
        self.slides.iter().all(|own| self.slides.binary_search(&slide(own)).is_ok())
            && self.runs.iter().all(|&own| self.runs.binary_search(&run(own)).is_ok())
            && self.runner_homes.is_none_or(|homes| set(homes) == homes)
            && self.tokens.iter().zip(tokens).all(|(token, &image)| set(token.homes) == self.tokens[image].homes)
    }
}
