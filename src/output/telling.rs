//! What `solve` says to a person, beside the solution that `verify` reads.

use itertools::Itertools;

use super::{counted, grouped, odds};
use crate::driver::{Outcome, Puzzle, Solution};
use crate::reference::Notation;
use crate::solution::read_moves;

const MOST_TOLD: usize = 200;
/// A person is shown only this much of a longer strategy.
const LONGEST_STRATEGY: usize = 60;
const OPENING_LINES: usize = 24;

/// What each move `says`, if any says anything. Those that are named to be read as notation need no words.
pub fn sayings(puzzle: &Puzzle, solution: &Solution) -> Option<Vec<String>> {
    let program = &puzzle.program;
    let moves = solution.moves.as_ref().filter(|moves| moves.len() <= MOST_TOLD && !Notation::are_lettered(program))?;
    let source = program.project.sources.add("<solution>", None, moves.join(" "));
    let mut notation = Notation::new(program);
    let mut has_words = false;
    let mut sayings = Vec::new();
    for (at, typed) in read_moves(&source, source.whole().range(), &notation).ok()?.into_iter().enumerate() {
        let call =
            notation.call(&typed.action, None).ok().filter(|call| !call.action.powers && !call.action.inverse)?;
        let before = solution.states.get(at).filter(|_| solution.states.len() > moves.len());
        let said = program
            .move_saying(&call.action, call.power, before.map(Vec::as_slice))
            .filter(|_| typed.choices.is_empty());
        has_words |= said.is_some();
        sayings.push(said.unwrap_or_else(|| moves[at].clone()));
    }
    has_words.then_some(sayings)
}

pub fn numbered(sayings: &[String]) -> String {
    let width = sayings.len().to_string().len();
    (1..).zip(sayings).map(|(number, words)| format!("  {number:>width$}. {words}\n")).collect()
}

/// How a long strategy opens, and how its plays spread. Nothing if it is short enough to be shown whole.
pub fn abridged(puzzle: &Puzzle, outcome: &Outcome, solution: &Solution) -> Option<String> {
    let steps = solution.strategy.as_ref().filter(|_| solution.text.lines().count() > LONGEST_STRATEGY)?.steps.len();
    let opening = solution.text.lines().take(OPENING_LINES).join("\n");
    // An average or a chance has its spread above.
    let spread = outcome.odds.is_none().then(|| puzzle.spread(solution)).flatten();
    let spread =
        spread.map(|spread| format!("If every secret is as likely:\n{}\n", odds::spread(puzzle, &spread, 0.0)));
    let rest = "For all of it, send the output to a file with `>`. To be led through it, use `puzc play --coach`.";
    Some(format!(
        "\n{opening}\n...\n\n{}The strategy has {}. {rest}\n",
        spread.unwrap_or_default(),
        counted(steps, "step")
    ))
}

/// For a board whose pieces must all be used, so that there is no cost to speak of.
pub fn packed(puzzle: &Puzzle, pieces: u64) -> Option<String> {
    let board = puzzle.program.board.as_ref()?;
    let is_fixed = board.pieces.iter().all(|piece| piece.copies.as_ref().is_some_and(|copies| copies.len() == 1));
    let are_alike =
        board.pieces.iter().map(|piece| piece.shape.cells.len()).all_equal() && !board.is_optional.contains(&true);
    let fit = if pieces == 1 { "the piece fits".into() } else { format!("the {} pieces fit", grouped(pieces)) };
    (is_fixed || are_alike).then(|| format!("Solved: {fit}.\n"))
}
