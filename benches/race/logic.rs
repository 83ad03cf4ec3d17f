//! Cases for logic puzzles.

use serde_json::json;

use crate::Case;

const SUDOKU: &str = "puzzles/gallery/number-place.puz";

pub fn cases() -> Vec<Case> {
    let magic = ["solve", "puzzles/gallery/magic-square.puz", "--set", "n=4", "--count"];
    let knights = ["solve", "puzzles/gallery/most-knights.puz", "--set", "n=20", "--optimal"];
    let generated = || json!({"status": "generated"});
    vec![
        Case::new("magic-squares", &magic, json!({"solutions": "7040", "distinct": "880"})),
        Case::new("most-knights-20", &knights, json!({"best": 200, "optimal": true})),
        Case::new("sudoku-steps", &["solve", SUDOKU, "--steps"], json!({"unique": true})),
        Case::new("sudoku-generate", &["generate", SUDOKU, "--seed", "1"], generated()),
        Case::new(
            "slitherlink-generate",
            &["generate", "puzzles/gallery/slitherlink.puz", "--seed", "1", "--set", "rows=10", "--set", "columns=10"],
            generated(),
        ),
    ]
}
