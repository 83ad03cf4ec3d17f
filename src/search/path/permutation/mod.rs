//! The methods for puzzles whose moves form a group. `docs/permutations.md` describes them.
//!
//! The searches hold a position as `tokens`. `deepening` and `bounded` find the best solution, by `pruning` and `patterns`; `phases`,
//! `beam` and `minkwitz` find a good one; and `cosets` explores.

mod beam;
mod bounded;

mod cosets;
mod deepening;
mod endings;
mod filter;
mod fingerprint;
mod minkwitz;
mod openings;
mod patterns;
mod phases;
mod probing;
mod projection;
mod pruning;
mod sequences;
pub(super) mod shapes;
mod slots;
#[cfg(test)]
pub(super) mod tests;
mod tokens;
mod walk;

use std::cell::OnceCell;

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub use beam::GroupBeam;
pub use bounded::PatternDeepening;
pub use deepening::GroupDeepening;
pub use minkwitz::PieceByPiece;
pub use phases::InPhases;

use super::{Best, Tables};
use crate::analysis::group::Permutation;
use crate::analysis::pieces::{Colouring, PermutationPuzzle, Reach, Target};
use crate::analysis::{Licence, Obstacle, cached};
use crate::ir::{MoveId, Relabelling, State, Turn};
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::{Problem, Scope, StateLayers};
use bounded::Bounds;
use cosets::Cosets;
use minkwitz::Minkwitz;
use patterns::Patterns;
use phases::Relay;
use pruning::PruningTable;
use sequences::{Action, Sequences, Word};
use tokens::{Spot, Tokens};

/// Smaller spaces are left to breadth-first search, which needs no tables.
const SMALL_SPACE: f64 = 1e9;
/// Listing every state of a smaller space is sure to be quick. Asking the group about like pieces is not.
const TINY_SPACE: f64 = 1e5;
/// With more points, working out the group takes long enough that an easy position should not wait for it.
const MANY_POINTS: usize = 128;
/// The nodes after which a search from both ends would meet, in a space that is within its reach.
const WITHIN_REACH: f64 = 1e7;
/// No search from both ends has a chance on a random position of a larger space.
const VAST_SPACE: f64 = 1e18;
/// Exploring by cosets pays if the space is no smaller, and if at least one part in so many of it is wanted.
const LEAST_FOR_COSETS: f64 = 4096.0;
const LEAST_SHARE_EXPLORED: f64 = 16.0;

/// What is kept from one start to the next.
pub struct GroupTables<'a> {
    pub problem: Problem<'a>,
    pub puzzle: PermutationPuzzle<'a>,
    costs: Vec<u64>,
    symmetries: Vec<Relabelling>,
    sequences: OnceCell<Sequences>,
    minkwitz: Option<Minkwitz>,
    /// These serve the starts that have the same pieces.
    tokens: OnceCell<Licence<Tokens>>,
    pruning: Option<PruningTable>,
    patterns: Option<Patterns>,
    /// `Some(None)` if they are of no use.
    bounds: Option<Option<Bounds>>,
    /// `Some(None)` if there are no phases.
    relay: Option<Option<Relay>>,
}

/// What a search on tokens works with.
struct Parts<'p> {
    tokens: &'p Tokens,
    sequences: &'p Sequences,
    pruning: &'p mut PruningTable,
    patterns: &'p mut Option<Patterns>,
    bounds: &'p mut Option<Option<Bounds>>,
    start: Vec<Spot>,
}

pub struct MembershipTest;

impl<'a> GroupTables<'a> {
    pub fn recognise(problem: Problem<'a>, start: &[u16]) -> Result<Licence<Self>, Stop> {
        let Problem { rules, limits, .. } = problem;
        if rules.moves.len() >= Action::MAX.into() {
            return Ok(Err(Obstacle::new(format!("There are {} moves or more.", Action::MAX), None)));
        }
        Ok(PermutationPuzzle::recognise(rules, start, limits)?.map(|puzzle| Self {
            problem,
            puzzle,
            costs: rules.moves.iter().map(|action| action.cost).collect(),
            symmetries: problem
                .symmetries
                .generators
                .iter()
                .flat_map(|generator| generator.relabelling.clone())
                .collect(),
            sequences: OnceCell::new(),
            minkwitz: None,
            tokens: OnceCell::new(),
            pruning: None,
            patterns: None,
            bounds: None,
            relay: None,
        }))
    }

    pub fn begin(&mut self, start: &[u16]) {
        if !self.puzzle.begin(start) {
            self.tokens.take();
            self.pruning = None;
            self.patterns = None;
            self.bounds = None;
            self.relay = None;
        }
    }

    /// Takes up further symmetries, and begins its tables again if they make those smaller.
    pub fn adopt(&mut self, symmetries: &[Relabelling]) -> Result<(), Stop> {
        if symmetries.is_empty() {
            return Ok(());
        }
        self.symmetries.extend_from_slice(symmetries);
        let order = |tokens: &Licence<Tokens>| tokens.as_ref().map_or(1, |tokens| tokens.symmetries.len());
        let old = self.tokens.take();
        match old {
            Some(old) if order(&old) >= order(self.tokens()?) => self.tokens = old.into(),
            _ => self.pruning = None,
        }
        Ok(())
    }

    pub fn is_large(&self) -> bool {
        self.puzzle.pieces.points > MANY_POINTS
    }

    pub fn deepening_licence(&self) -> Result<Licence<()>, Stop> {
        let uneven = || Obstacle::new("It needs moves that are not free, with costs of like size.", None);
        let tokens = self.tokens()?.as_ref().map_err(Clone::clone);
        Ok(pruning::unit(&self.costs).ok_or_else(uneven).and(tokens).map(drop))
    }

    pub fn beam_licence(&self) -> Result<Licence<()>, Stop> {
        let has_few_goals =
            self.tokens()?.as_ref().is_ok_and(|tokens| (1..=patterns::MOST_GOALS).contains(&tokens.goals.len()));
        let message = "The goals are so many that nearly every small group of pieces looks solved.";
        let too_many = || Obstacle::new(message, self.problem.rules.origins.goal);
        Ok(self.deepening_licence()?.and_then(|()| has_few_goals.then_some(()).ok_or_else(too_many)))
    }

    pub fn patterns_licence(&self) -> Result<Licence<()>, Stop> {
        let are_distinct = self.tokens()?.as_ref().is_ok_and(|tokens| tokens.kinds.len() == tokens.count);
        let suits = are_distinct && self.costs.iter().all_equal();
        let obstacle = || Obstacle::new("It needs pieces that all differ, and moves of one cost.", None);
        Ok(self.beam_licence()?.and_then(|()| suits.then_some(()).ok_or_else(obstacle)))
    }

    /// Whether deepening applies, and is likely to beat bidirectional breadth-first search.
    pub fn prefers_deepening(&self) -> Result<bool, Stop> {
        let (Ok(tokens), Ok(())) = (self.tokens()?, self.deepening_licence()?) else { return Ok(false) };
        // Like pieces make many sequences meet, which only breadth-first search sees; but it must carry every sticker.
        let are_distinct = tokens.kinds.len() == tokens.count;
        let are_compact = 3 * tokens.count <= 2 * self.problem.rules.places.len();
        let suits = (are_distinct || are_compact) && self.puzzle.pieces.cells.control.is_none();
        Ok(suits && self.puzzle.has_no_never() && (self.is_large() || self.size()? >= Some(SMALL_SPACE)))
    }

    /// Whether a short search has a fair chance to settle a random position.
    pub fn is_within_reach(&self) -> Result<bool, Stop> {
        let symmetries = self.tokens()?.as_ref().map_or(1, |tokens| tokens.symmetries.len());
        Ok(!self.is_large() && self.size()?.is_some_and(|size| (size / symmetries as f64).sqrt() <= WITHIN_REACH))
    }

    /// Where some states are forbidden, it goes by the whole group.
    pub fn is_vast(&self) -> Result<bool, Stop> {
        Ok(self.size()?.or(self.puzzle.group()?.order().to_f64()) >= Some(VAST_SPACE))
    }

    /// The goals that can be reached, where asking the group is the quick way to find them.
    pub fn reachable_goals(&self) -> Result<Option<Vec<State>>, Stop> {
        let is_forced = self.problem.limits.switches.forces("group");
        if is_forced || self.size()? >= Some(TINY_SPACE) { self.puzzle.reachable_goals() } else { Ok(None) }
    }

    /// `None` if plain breadth-first search should do it.
    pub fn explore(&self, scope: Scope) -> Result<Option<StateLayers>, Stop> {
        let Self { puzzle, problem: Problem { limits, .. }, .. } = self;
        let pieces = &puzzle.pieces;
        if scope.all || self.is_large() {
            return Ok(None);
        }
        let Some(total) = self.size()?.filter(|&total| total >= LEAST_FOR_COSETS) else { return Ok(None) };
        if scope
            .depth
            .is_some_and(|depth| (pieces.moves.len() as f64).powf(depth as f64) < total / LEAST_SHARE_EXPLORED)
        {
            return Ok(None);
        }
        let (moves, roots) = if scope.to_goal {
            let Some(goals) = puzzle.goals()? else { return Ok(None) };
            (pieces.moves.iter().map(Permutation::inverse).collect(), goals)
        } else {
            (pieces.moves.clone(), vec![puzzle.start.clone()])
        };
        let Some(cosets) = Cosets::new(pieces, &moves, &puzzle.start, total, limits)? else { return Ok(None) };
        let layers = cosets.layers(&roots, scope.depth, limits)?;
        Ok((layers.sizes[0] > 0).then(|| StateLayers {
            nodes: layers.sizes.iter().sum(),
            farthest: layers.farthest.iter().map(|colouring| puzzle.state(colouring)).sorted().collect(),
            layers: layers.sizes,
            complete: layers.complete,
            stopped: layers.stopped,
            ..StateLayers::default()
        }))
    }

    /// The number of reachable states, roughly.
    fn size(&self) -> Result<Option<f64>, Stop> {
        Ok(self.puzzle.states()?.map(|states: BigUint| states.to_f64().unwrap_or(f64::INFINITY)))
    }

    fn sequences(&self) -> &Sequences {
        let learn = || Sequences::learn(&self.puzzle.pieces.moves, &self.costs, !self.puzzle.has_no_never());
        self.sequences.get_or_init(learn)
    }

    fn tokens(&self) -> Result<&Licence<Tokens>, Stop> {
        cached(&self.tokens, || {
            let target = self.puzzle.target()?.as_ref().map_err(Clone::clone);
            Ok(target.and_then(|target| Tokens::new(&self.puzzle, target, &self.symmetries, &self.costs)))
        })
    }

    /// The goals, and the start in their colours.
    fn target(&self) -> Result<(&Target, Colouring), Stop> {
        let target = self.puzzle.target()?.as_ref().expect("no method is admitted without a target");
        Ok((target, target.merge(&self.puzzle.start)))
    }

    /// Deepening must be licensed.
    fn parts(&mut self) -> Result<Parts<'_>, End> {
        let (_, start) = self.target()?;
        self.sequences();
        let Self { problem, puzzle, costs, sequences, tokens, pruning, patterns, bounds, .. } = self;
        let tokens = tokens.get().and_then(|tokens| tokens.as_ref().ok()).expect("the licence needed them");
        let sequences = sequences.get().expect("they were just learnt");
        let pruning = match pruning {
            Some(table) => table,
            none => none.insert(PruningTable::new(&puzzle.pieces, tokens, costs, sequences, problem.limits)?),
        };
        Ok(Parts { tokens, sequences, pruning, patterns, bounds, start: tokens.position(&start) })
    }

    /// Takes the detours out of a word that reaches a goal, and offers it.
    fn offer(&self, mut word: Word, best: &mut Best) -> Result<(), Stop> {
        let (target, start) = self.target()?;
        let moves = &self.puzzle.pieces.moves;
        loop {
            let mut shorter = sequences::without_detours(moves, &start, &target.goals, &word);
            if self.puzzle.has_no_never() {
                shorter = self.sequences().shorten(moves, &self.costs, &shorter);
            }
            if shorter == word {
                best.offer(turns(&word), sequences::cost(&self.costs, &word));
                return Ok(());
            }
            word = shorter;
        }
    }
}

impl Method<Tables<'_>, Vec<Turn>> for MembershipTest {
    fn turn(&mut self, tables: &mut Tables<'_>, _: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let group = tables.group();
        if let Reach::Nowhere(reason) = group.puzzle.reach(group.target()?.0)? {
            best.refute(reason);
        }
        Ok(())
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        Ok(Account::new("a test of membership in the group", tables.group().puzzle.description()))
    }
}

fn turns(word: &[Action]) -> Vec<Turn> {
    word.iter().map(|&action| MoveId::from(action).into()).collect()
}
