//! The tests of the `puzc` program, as one program, which builds in a fraction of the time that one for each file
//! takes. `cargo test --test suite cover::` runs those of one file.

mod apart;
mod averages;
mod belief;
mod belief_methods;
mod cache;
mod classics;
mod cli;
mod common;
mod compiling;
mod conformance;
mod cover;
mod diagnostics;
mod docs;
mod fmt;
mod formats;
mod fuzz;
mod layers;
mod library;
mod limits;
mod logic;
mod long_runs;
mod lsp;
mod path;
mod permutations;
mod pictures;
mod play;
mod proofs;
mod puzzles;
mod symmetry;
mod targets;
mod terminal;
mod verify;
mod warnings;

#[test]
fn every_file_of_tests_is_listed_above() {
    let listed = include_str!("suite.rs");
    for path in common::files_in("tests", "rs") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(name == "suite" || listed.contains(&format!("mod {name};")), "add `mod {name};` to tests/suite.rs");
    }
}
