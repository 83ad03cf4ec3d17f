//! Cases for the general methods of the `path` backend, and for sliding puzzles.

use serde_json::{Value, json};

use crate::Case;

const BARREL: &str = "puzzles/classics/barrel.puz";
const HANOI: &str = "puzzles/gallery/hanoi.puz";
const TILES: &str = "puzzles/gallery/sliding-tiles.puz";
const TOP_SPIN: &str = "puzzles/classics/top-spin.puz";

const ENDGAMES: [u64; 24] =
    [0, 39, 40, 18, 18, 35, 40, 17, 19, 34, 44, 19, 19, 43, 36, 17, 17, 39, 34, 19, 18, 39, 40, 5];
/// The third instance of Korf (1985).
const KORF_3: &str = "tile = [14, 7, 8, 2, 13, 11, 10, 4, 9, 12, 5, 0, 3, 6, 1, 15]";

pub fn cases() -> Vec<Case> {
    let best = |cost: u64| json!({"cost": cost, "optimal": true});
    let solve =
        |name, arguments: &[&str], answer| Case::new(name, &[&["solve", "--optimal"], arguments].concat(), answer);
    vec![
        solve("top-spin", &[TOP_SPIN], best(44)),
        solve("top-spin-endgames", &[TOP_SPIN, "--set", "endgame=0..<24"], Value::from_iter(ENDGAMES.map(best))),
        solve("barrel-step", &[BARREL, "--start", "random1"], best(10)),
        solve("barrel-turn", &[BARREL, "--start", "random3", "--set", "metric=turn"], best(26)),
        solve("hanoi", &[HANOI, "--set", "pegs=4", "--set", "discs=14"], best(113)),
        solve("fifteen", &[TILES, "--set", "rows=4", "--set", "cols=4", "--state", KORF_3], best(59)),
    ]
}
