//! Results for a puzzle with no moves.

pub mod dimacs;
pub mod explain;
pub mod generate;
pub mod solve;
pub mod verify;

use serde_json::{Value, json};

use crate::driver::Puzzle;
use crate::ir::PlaceId;

/// As in `digit[0, 4] = 7`.
pub fn entry(puzzle: &Puzzle, place: PlaceId, position: u16) -> String {
    let place = &puzzle.rules.places[place as usize];
    format!("{} = {}", place.name, place.domain[position as usize])
}

/// A line for each of these conditions, with where it is written.
fn listed(puzzle: &Puzzle, conditions: &[usize]) -> String {
    let sources = &puzzle.program.project.sources;
    let lines = puzzle.reasons(conditions).into_iter().map(|reason| {
        format!("  {}:{}: {}\n", sources.get(reason.span.file).name, sources.position(reason.span).line, reason.text)
    });
    lines.collect()
}

fn reasons_json(puzzle: &Puzzle, conditions: &[usize]) -> Value {
    let sources = &puzzle.program.project.sources;
    let objects = puzzle.reasons(conditions).into_iter().map(|reason| {
        json!({"file": sources.get(reason.span.file).name, "line": sources.position(reason.span).line, "text": reason.text})
    });
    objects.collect()
}
