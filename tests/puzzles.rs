//! The shipped puzzles.

use crate::common::{self, files_in, puzc};

#[test]
fn the_expectations_of_the_classics_hold() {
    puzc(["test", "puzzles/classics"]).run().exits(0);
}

#[test]
fn the_expectations_of_the_gallery_hold() {
    puzc(["test", "puzzles/gallery"]).run().exits(0);
}

/// An `expect slow` is left out if its line has this comment.
const TOO_SLOW: &str = "# over half a minute";

#[test]
#[ignore = "takes minutes; .ci/run runs this"]
fn the_slow_expectations_that_take_under_half_a_minute_hold() {
    let folder = tempfile::tempdir().unwrap();
    for path in [files_in("puzzles/classics", "puz"), files_in("puzzles/gallery", "puz")].concat() {
        let text = std::fs::read_to_string(common::root().join(&path)).unwrap();
        if text.contains("expect slow") {
            let kept: Vec<&str> = text.lines().map(|line| if line.contains(TOO_SLOW) { "" } else { line }).collect();
            std::fs::write(folder.path().join(path.file_name().unwrap()), kept.join("\n")).unwrap();
        }
    }
    let printed = puzc(["test", "--slow", "--time-limit=20m", "."]).in_folder(&folder).run().exits(0).stdout;
    println!("{printed}");
}

#[test]
fn every_puzzle_can_be_explained() {
    for path in [files_in("puzzles/classics", "puz"), files_in("puzzles/gallery", "puz")].concat() {
        assert!(puzc(["explain"]).args([path]).run().exits(0).stdout.contains("The plan, in order:"));
    }
}

#[test]
fn the_standard_library_compiles() {
    puzc(["test", "puzzles/std"]).run().exits(0);
}

#[test]
fn examples_lists_and_prints_every_puzzle() {
    let folder = tempfile::tempdir().unwrap();
    let list = puzc(["examples"]).in_folder(&folder).run().exits(0).stdout;
    for path in ["classics", "gallery", "std"].iter().flat_map(|part| files_in(&format!("puzzles/{part}"), "puz")) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let name = if path.starts_with("puzzles/std") { format!("std/{stem}") } else { stem.into() };
        assert!(list.lines().any(|line| line.split(' ').next() == Some(&name)), "{name} is not listed");
        let printed = puzc(["examples", &name]).in_folder(&folder).run().exits(0).stdout;
        assert_eq!(printed, std::fs::read_to_string(common::root().join(&path)).unwrap());
    }
}
