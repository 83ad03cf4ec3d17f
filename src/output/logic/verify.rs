//! The result of `verify`.

use serde_json::{Value, json};

use super::{listed, reasons_json};
use crate::driver::Puzzle;
use crate::reference::verify::Marks;

pub fn text(puzzle: &Puzzle, marks: &Marks) -> String {
    match (&marks.broken[..], marks.objective, marks.best) {
        ([], Some(best), _) => format!("Valid: it meets every rule and clue, with the best value, {best}.\n"),
        ([], None, _) => "Valid: it meets every rule and clue.\n".into(),
        (_, Some(own), Some(best)) => {
            format!("Invalid. It meets every rule and clue, but its value is {own}, and the best is {best}.\n")
        }
        (broken, ..) => format!("Invalid. It breaks:\n{}", listed(puzzle, broken)),
    }
}

pub fn json(puzzle: &Puzzle, marks: &Marks) -> Value {
    let mut object = json!({"valid": marks.broken.is_empty(), "broken": reasons_json(puzzle, &marks.broken)});
    if let Some(own) = marks.objective {
        object["value"] = json!(own);
    }
    object
}
