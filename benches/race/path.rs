//! Cases for the `path` backend.

use serde_json::json;

use crate::Case;

pub fn cases() -> Vec<Case> {
    vec![Case::new(
        "top-spin",
        &["solve", "puzzles/classics/top-spin.puz", "--optimal"],
        json!({"cost": 44, "optimal": true}),
    )]
}
