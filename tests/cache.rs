//! `--cache` and `puzc cache`. The scramble is the first 13 moves of one that twsearch proves to need 14.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::tempdir;

use crate::common::{Puzc, puzc, root};

const CUBE: &[&str] =
    &["solve", "puzzles/gallery/rubiks-cube.puz", "--optimal", "--scramble", "U' F2 B' R U2 B' F2 D' L' D' B' R L'"];
const TILES: &[&str] = &[
    "solve",
    "puzzles/gallery/sliding-tiles.puz",
    "--optimal",
    "--set",
    "rows=4",
    "--set",
    "cols=4",
    "--state",
    "tile = [14, 7, 8, 2, 13, 11, 10, 4, 9, 12, 5, 0, 3, 6, 1, 15]",
];

fn cached(arguments: &[&str], folder: &Path) -> Puzc {
    puzc(arguments).args(["--cache"]).args([folder])
}

/// All but the figures that measure the run.
fn answer(mut result: Value) -> Value {
    result["stats"] = result["stats"]["methods"].take();
    result
}

fn listing(folder: &Path) -> Vec<Value> {
    puzc(["cache"]).args([folder]).json()["tables"].as_array().unwrap().clone()
}

fn states(folder: &Path) -> Vec<String> {
    listing(folder).iter().map(|table| table["state"].as_str().unwrap().to_owned()).collect()
}

fn largest(folder: &Path) -> PathBuf {
    folder.join(listing(folder)[0]["file"].as_str().unwrap())
}

#[test]
fn a_cache_changes_no_answer_and_is_not_written_again() {
    for arguments in [CUBE, TILES] {
        let folder = tempdir().unwrap();
        let folder = folder.path().join("not/yet/there");
        let plain = answer(puzc(arguments).json());
        assert_eq!(answer(cached(arguments, &folder).json()), plain);
        let written = || fs::metadata(largest(&folder)).unwrap().modified().unwrap();
        let first = written();
        assert_eq!(answer(cached(arguments, &folder).args(["--threads", "1"]).json()), plain);
        assert_eq!(written(), first);
        assert!(states(&folder).iter().all(|state| state == "whole"));
    }
}

#[test]
fn a_deeper_table_than_was_earned_saves_only_time() {
    let folder = tempdir().unwrap();
    assert_eq!(cached(CUBE, folder.path()).json()["cost"], 13);
    let easier = [&CUBE[..4], &["U' F2 B' R U2 B' F2 D' L' D' B' R"]].concat();
    let [cold, warm] = [puzc(&easier), cached(&easier, folder.path())].map(Puzc::json);
    assert!(warm["stats"]["nodes"].as_u64() < cold["stats"]["nodes"].as_u64(), "{warm} {cold}");
    assert_eq!(answer(warm), answer(cold));
}

#[test]
fn a_damaged_cut_or_foreign_table_is_built_again() {
    let folder = tempdir().unwrap();
    let other = tempdir().unwrap();
    let expected = answer(cached(CUBE, folder.path()).json());
    cached(TILES, other.path()).run().exits(0);
    let path = largest(folder.path());
    let whole = fs::read(&path).unwrap();
    let header = whole.iter().position(|&byte| byte == b'\n').unwrap() + 1;
    // An empty table would rule out every solution.
    let emptied = [&whole[..header], &vec![0; whole.len() - header]].concat();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for bytes in
        [emptied, flipped, whole[..whole.len() / 2].to_vec(), fs::read(largest(other.path())).unwrap(), Vec::new()]
    {
        fs::write(&path, bytes).unwrap();
        assert!(states(folder.path()).contains(&"damaged".into()));
        assert_eq!(answer(cached(CUBE, folder.path()).json()), expected);
        assert!(!states(folder.path()).contains(&"damaged".into()));
    }
}

#[test]
fn processes_share_a_folder_and_clear_away_drafts_that_are_abandoned() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("old.puzc-draft"), "part of a table").unwrap();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    assert_eq!(states(folder.path()), ["unfinished"]);
    let start =
        |()| cached(CUBE, folder.path()).command.args(["--format", "json"]).stdout(Stdio::piped()).spawn().unwrap();
    for child in [(); 3].map(start) {
        let result: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(
            (&result["cost"], &result["optimal"], &result["diagnostics"][0]),
            (&13.into(), &true.into(), &Value::Null)
        );
    }
    let states = states(folder.path());
    assert!(!states.is_empty() && states.iter().all(|state| state == "whole"), "{states:?}");
    assert!(folder.path().join("notes.txt").exists());
}

#[cfg(unix)]
#[test]
fn a_table_that_cannot_be_written_is_a_warning() {
    let folder = tempdir().unwrap();
    let mut limited = Command::new("sh");
    limited.current_dir(root()).args(["-c", "ulimit -f 64; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_puzc")]);
    let output = limited.args(CUBE).args(["--format", "json", "--cache"]).arg(folder.path()).output().unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &result["cost"], &result["diagnostics"][0]["code"]),
        (Some(0), &13.into(), &"W0012".into())
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_folder_that_is_not_there_cannot_be_listed() {
    assert!(puzc(["cache", "no-such-folder"]).run().exits(2).stderr.contains("cannot list `no-such-folder`"));
}
