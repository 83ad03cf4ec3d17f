//! Puts solid packings in building order, and says which questions about taking them apart can be answered.

use itertools::Itertools;

use super::replay::wrong_answer;
use super::{GRACE, Puzzle, Solution, usage};
use crate::diagnostic::{Diagnostic, Failure};
use crate::ir::{Class, MoveId, Solid, Start};
use crate::limits::Limits;
use crate::meaning::board::{Board, Grid};
use crate::search::cover::apart::{Building, Disassembly, Workshop};
use crate::search::{Answer, Verdict, Witness};
use crate::solution::{BuildingStep, Slide, building_steps};

/// The work that is spent on the building order of a packing, unless it must come apart.
const SIDE_WORK: u64 = 30_000_000;

/// Moves as text, in building order, and the slides that take them apart.
type Arranged = (Vec<String>, Option<Building<Vec<Slide>>>);

/// Writes solutions out, those of a solid board in building order.
pub(super) struct Builder<'a> {
    puzzle: &'a Puzzle,
    /// Unless the order is of no interest.
    board: Option<&'a Board>,
    /// Only if the board is of cubes, and all its pieces are known.
    workshop: Option<Workshop<'a>>,
    must_come_apart: bool,
    limits: Limits,
}

impl<'a> Builder<'a> {
    pub fn new(puzzle: &'a Puzzle, starts: &[Start], must_come_apart: bool, limits: &Limits) -> Self {
        let board = puzzle.program.board.as_ref().filter(|board| board.grid.is_solid());
        let is_empty = |board: &Board| starts.iter().all(|start| is_empty(board, &start.state));
        let workshop = Workshop::new(&puzzle.rules).filter(|_| board.is_some_and(is_empty));
        // Work without a budget must hear an interruption.
        let limits = if must_come_apart { limits.clone() } else { limits.with_grace(GRACE / 4) };
        Self { puzzle, board, workshop, must_come_apart, limits }
    }

    /// Leaves the moves as they come.
    pub fn without_order(self) -> Self {
        Self { board: None, ..self }
    }

    pub fn write(&self, answer: Answer<Witness>) -> Result<Answer<Solution>, Failure> {
        let rules = &self.puzzle.rules;
        let (Verdict::Solved { solution: Witness::Turns(turns), .. }, Some(_)) = (&answer.verdict, self.board) else {
            return Ok(answer.map(|witness| Solution::of(witness, rules)));
        };
        match self.arrange(turns.iter().map(|turn| turn.action).collect()) {
            Ok((moves, building)) => Ok(answer.map(|_| Solution { building, ..Solution::of_moves(moves) })),
            Err(Failure::Stopped(stop)) => {
                Ok(Answer { verdict: Verdict::Unknown, stopped: Some(stop), ..answer.map(|_| Solution::default()) })
            }
            Err(failure) => Err(failure),
        }
    }

    fn arrange(&self, mut moves: Vec<MoveId>) -> Result<Arranged, Failure> {
        let action = |id: MoveId| &self.puzzle.rules.moves[id as usize];
        moves.sort_unstable();
        // Cells are numbered from the lowest layer, so in a full box each piece then lies on an earlier one.
        let by_height = || {
            let lowest_cell = |&&id: &&MoveId| action(id).demands.as_ref().map(|demands| demands.takes[0]);
            moves.iter().sorted_by_key(lowest_cell).map(|&id| action(id).name.clone()).collect()
        };
        let Some(workshop) = &self.workshop else {
            return Ok((by_height(), None));
        };
        let work = if self.must_come_apart { u64::MAX } else { SIDE_WORK };
        match workshop.plan(&moves, work, &self.limits) {
            Ok(Building::ComesApart(Disassembly { order, slides })) => {
                let texts = order.iter().map(|&at| action(moves[at]).name.clone()).collect_vec();
                Ok((texts, Some(Building::ComesApart(slides))))
            }
            Err(stop) if self.must_come_apart => Err(stop.into()),
            Ok(_) if self.must_come_apart => Err(wrong_answer("it does not come apart")),
            Ok(Building::Locked) => Ok((by_height(), Some(Building::Locked))),
            _ => Ok((by_height(), Some(Building::Unknown))),
        }
    }
}

impl Solution {
    /// The slides that take it apart, if they are known.
    pub fn disassembly(&self) -> Option<&[Slide]> {
        if let Some(Building::ComesApart(slides)) = &self.building { Some(slides) } else { None }
    }

    /// The steps that build a packing of cubes, if they are known. Pieces are positions in `moves`.
    pub fn building_steps(&self) -> Option<Vec<BuildingStep>> {
        Some(building_steps(self.disassembly()?, self.moves.as_ref()?.len()))
    }
}

impl Puzzle {
    /// The steps that build what these moves, in any order, lay on a board of cubes. Pieces are positions in `moves`.
    /// Nothing if it is locked, or if a short search does not take it apart.
    pub fn building_steps(&self, moves: &[String], limits: &Limits) -> Result<Option<Vec<BuildingStep>>, Failure> {
        let id = |text: &String| self.rules.moves.iter().position(|action| action.name == *text).map(|id| id as MoveId);
        let Some(ids) = moves.iter().map(id).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let (ordered, building) = Builder::new(self, &[], false, limits).arrange(ids)?;
        let Some(Building::ComesApart(slides)) = building else { return Ok(None) };
        if let Some(fault) = self.verifier(limits.clone()).fault_in_disassembly(&ordered, &slides)? {
            return Err(wrong_answer(&fault));
        }
        let positions = ordered.iter().filter_map(|text| moves.iter().position(|other| other == text)).collect_vec();
        let mut steps = building_steps(&slides, moves.len());
        for BuildingStep { before, pieces, .. } in &mut steps {
            before.iter_mut().map(|(piece, _)| piece).chain(pieces).for_each(|piece| *piece = positions[*piece]);
        }
        Ok(Some(steps))
    }

    /// What takes this puzzle's packings apart, or why nothing can.
    pub(super) fn workshop(&self) -> Result<Workshop<'_>, Diagnostic> {
        let Some(board) = self.program.board.as_ref().filter(|board| board.grid == Grid::Cubic) else {
            return Err(usage("only a packing of cubes can be taken apart")
                .maybe_label(self.program.board.as_ref().map(|board| board.span), "this board is not of cubes")
                .help("it needs a `board` with layers, or with `grid = cubic`"));
        };
        let too_large = |message: String| usage(message).label(board.span, "this board");
        if self.backend != Class::Cover {
            return Err(usage("only the `cover` backend takes packings apart").help("leave out `--backend`"));
        }
        if !is_empty(board, self.start()) {
            return Err(usage("a packing is taken apart only if the board starts empty")
                .note("a start says which cells are filled, but not by which pieces")
                .help("keep a piece in its place with `at`"));
        }
        if most_pieces(board) > Solid::MOST_PIECES {
            let limit = Solid::MOST_PIECES;
            return Err(too_large(format!("a packing may have too many pieces to take apart: the limit is {limit}")));
        }
        let too_wide = || format!("the board is too wide to take apart: the limit is {} cells", Solid::WIDEST);
        Workshop::new(&self.rules).ok_or_else(|| too_large(too_wide()))
    }
}

fn is_empty(board: &Board, state: &[u16]) -> bool {
    state[..board.shape.cells.len()].iter().all(|&filled| filled == 0)
}

/// No packing has more pieces than fit by volume, with the smallest first.
fn most_pieces(board: &Board) -> usize {
    let mut room = board.shape.cells.len();
    let mut count = 0;
    for piece in board.pieces.iter().sorted_by_key(|piece| piece.shape.cells.len()) {
        let volume = piece.shape.cells.len();
        let copies =
            piece.copies.as_ref().and_then(|copies| copies.last()).map_or(room, |&most| most).min(room / volume);
        room -= copies * volume;
        count += copies;
    }
    count
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::diagnostic::Sources;
    use crate::driver::puzzle::Options;
    use crate::driver::{Searcher, shipped};
    use crate::meaning::{Project, Settings};
    use crate::search::Effort;

    #[test]
    fn building_steps_bring_each_piece_home_whatever_the_order_of_the_moves() {
        let sources = Arc::new(Sources::default());
        let project = Project::load(&sources, sources.add("burr", None, shipped::find("six-piece-burr").unwrap().text));
        let limits = Limits::default();
        let puzzle = Puzzle::compile(&project, &Settings::new(&project), &Options::default(), &limits).unwrap();
        let mut searcher = Searcher::new(&puzzle, &limits);
        searcher.is_apart = true;
        let Verdict::Solved { solution, .. } = searcher.solve(&puzzle, Effort::Quick).unwrap().answer.verdict else {
            panic!("the burr has a solution")
        };
        let mut moves = solution.moves.unwrap();
        moves.reverse();
        let steps = puzzle.building_steps(&moves, &limits).unwrap().unwrap();
        assert_eq!(steps[0].before.iter().map(|&(piece, _)| piece).collect_vec(), [5, 4]);
        let last = steps.last().unwrap();
        assert_eq!(last.before.len(), 6);
        for (piece, away) in &last.before {
            assert_eq!(away.map(|distance| -distance), if last.pieces.contains(piece) { last.offset } else { [0; 3] });
        }
    }
}
