//! `--optimal --checkpoint`. twsearch proves the cube's 14 moves, and the 59 of the tiles are Korf's figure.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use tempfile::tempdir;

use crate::common::{Puzc, puzc, root};

const CUBE: &[&str] = &["puzzles/gallery/rubiks-cube.puz", "--scramble", "U' F2 B' R U2 B' F2 D' L' D' B' R L' D"];
const TILES: &[&str] = &[
    "puzzles/gallery/sliding-tiles.puz",
    "--set",
    "rows=4",
    "--set",
    "cols=4",
    "--state",
    "tile = [14, 7, 8, 2, 13, 11, 10, 4, 9, 12, 5, 0, 3, 6, 1, 15]",
];
const FIXTURES: &str = "tests/fixtures/long-runs";

fn proving(case: &[&str], checkpoint: &Path) -> Puzc {
    puzc(["solve", "--optimal"]).args(case).args(["--checkpoint"]).args([checkpoint])
}

/// The lower bound, and the tasks of its pass that are done.
fn progress(checkpoint: &Path) -> (u64, u64) {
    let Ok(text) = fs::read_to_string(checkpoint) else { return (0, 0) };
    let stored: Value = serde_json::from_str(&text).expect("a checkpoint is never seen half written");
    let record = &stored["optimal"];
    (record["lower_bound"].as_str().unwrap().parse().unwrap(), record["pass"]["done"].as_u64().unwrap_or(0))
}

#[test]
fn kills_lose_no_bound_and_no_solution() {
    for (case, cost) in [(CUBE, 14), (TILES, 59)] {
        let folder = tempdir().unwrap();
        let checkpoint = folder.path().join("proof");
        for threads in ["1", "2", "1", "2"] {
            let before = progress(&checkpoint);
            let mut child =
                proving(case, &checkpoint).command.args(["--threads", threads]).stdout(Stdio::null()).spawn().unwrap();
            while progress(&checkpoint) <= before.max((cost - 2, 0)) && child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(1));
            }
            child.kill().unwrap();
            child.wait().unwrap();
            assert!(progress(&checkpoint).0 >= before.0);
        }
        let answer = proving(case, &checkpoint).json();
        assert_eq!((&answer["cost"], &answer["optimal"]), (&cost.into(), &true.into()));
        let again = proving(case, &checkpoint).json();
        assert_eq!(
            (&again["moves"], &again["optimal"], &again["stats"]["nodes"]),
            (&answer["moves"], &true.into(), &0.into())
        );
    }
}

#[test]
fn version_1_resumes_in_the_middle_of_a_pass() {
    let folder = tempdir().unwrap();
    let [early, late] = ["optimal-v1-early.json", "optimal-v1-late.json"].map(|name| {
        let checkpoint = folder.path().join(name);
        fs::copy(root().join(FIXTURES).join(name), &checkpoint).unwrap();
        assert_eq!(progress(&checkpoint).0, 14);
        let answer = proving(CUBE, &checkpoint).json();
        assert_eq!((&answer["cost"], &answer["optimal"]), (&14.into(), &true.into()));
        let methods = answer["stats"]["methods"].as_array().unwrap();
        methods.iter().find(|method| method["name"] == "group").unwrap()["work"].as_u64().unwrap()
    });
    assert!(late < early, "{late} and {early}");
}

#[test]
fn a_checkpoint_of_anything_else_is_refused_and_left_alone() {
    let folder = tempdir().unwrap();
    let checkpoint = folder.path().join("proof");
    let jugs = ["puzzles/gallery/jugs.puz"];
    assert_eq!(proving(&jugs, &checkpoint).json()["cost"], 7);
    let whole = fs::read_to_string(&checkpoint).unwrap();
    let count = fs::read_to_string(root().join(FIXTURES).join("checkpoint-v1.json")).unwrap();
    for (text, options, words) in [
        (&whole, &["--goal", "water[1] == 2"][..], "another puzzle"),
        (&whole, &["--state", "water = [1, 4, 3]"], "another start"),
        (&whole, &["--moves", "pour(0, 1)"], "other moves"),
        (&whole.replace("\"lower_bound\":\"7\"", "\"lower_bound\":\"8\""), &[], "checksum"),
        (&whole.replace("\"version\":1", "\"version\":2"), &[], "version 2"),
        (&count, &[], "`--count`"),
    ] {
        fs::write(&checkpoint, text).unwrap();
        let message = proving(&jugs, &checkpoint).args(options).run().exits(2).stderr;
        assert!(message.contains("E0901") && message.contains(words), "{message}");
        assert_eq!(&fs::read_to_string(&checkpoint).unwrap(), text);
    }
    let elsewhere = folder.path().join("other");
    assert!(proving(&["puzzles/classics/glasses.puz"], &elsewhere).run().exits(2).stderr.contains("`path` backend"));
}
