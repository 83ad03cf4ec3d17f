//! Cases for the `belief` backend.

use serde_json::json;

use crate::Case;

pub fn cases() -> Vec<Case> {
    vec![Case::new(
        "glasses-7-3-beliefs",
        &["explore", "puzzles/classics/glasses.puz", "--set", "wells=7", "--set", "hands=3"],
        json!({"beliefs": 66451}),
    )]
}
