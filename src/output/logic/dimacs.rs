//! The clauses of a logic puzzle, in the form that every SAT solver reads.

use itertools::Itertools;

use super::entry;
use crate::driver::Puzzle;
use crate::search::logic::Export;

/// A comment for each value of each place gives its literal.
pub fn text(puzzle: &Puzzle, export: &Export) -> String {
    let comment = |words: &str| format!("c {}\n", words.replace(char::is_control, " "));
    let mut text = comment(puzzle.title());
    if puzzle.rules.logic.objective.is_some() {
        text += &comment("The objective is left out.");
    }
    for (place, literals) in &export.places {
        text.extend(
            literals
                .iter()
                .map(|&(position, literal)| comment(&format!("{literal} {}", entry(puzzle, *place, position)))),
        );
    }
    text += &format!("p cnf {} {}\n", export.variables, export.clauses.len());
    text.extend(export.clauses.iter().map(|clause| clause.iter().chain([&0]).join(" ") + "\n"));
    text
}
