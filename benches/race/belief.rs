//! Cases for the `belief` backend. The peer is its own plain breadth-first search over beliefs, where that ends.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Case, Fault, output_of};

const GLASSES: &str = "puzzles/classics/glasses.puz";
const COINS: &str = "puzzles/classics/coins.puz";
const MASTERMIND: &str = "puzzles/gallery/mastermind.puz";
const COUNTERFEIT: &str = "puzzles/gallery/counterfeit.puz";
const EGGS: &str = "puzzles/gallery/egg-drop.puz";
const CERNY: &str = "puzzles/gallery/cerny.puz";
const SORTING: &str = "puzzles/gallery/sorting.puz";

pub fn cases() -> Vec<Case> {
    let explore = |name, sets, beliefs: u64| {
        Case::new(name, &arguments(&["explore", GLASSES], sets), json!({"beliefs": beliefs}))
    };
    vec![
        explore("glasses-7-3-beliefs", "wells=7 hands=3", 66451),
        explore("glasses-9-6-beliefs", "wells=9 hands=6", 78802),
        beside_listing("glasses-8-5", GLASSES, "wells=8 hands=5", 8),
        best("glasses-12-8", GLASSES, "wells=12 hands=8", 7),
        beside_listing("coins-8", COINS, "coins=8", 255),
        best("coins-16", COINS, "coins=16", 65535),
        beside_listing("mastermind-3x4", MASTERMIND, "pegs=3 colours=4", 4),
        best("mastermind-4x8", MASTERMIND, "colours=8", 6),
        best("mastermind-5x5", MASTERMIND, "pegs=5 colours=5", 5),
        beside_listing("counterfeit-8", COUNTERFEIT, "n=8", 3),
        best("counterfeit-120", COUNTERFEIT, "n=120", 5),
        beside_listing("cerny-20", CERNY, "n=20", 361),
        best("cerny-64", CERNY, "n=64", 3969),
        beside_listing("eggs-100", EGGS, "floors=100", 14),
        best("eggs-1000", EGGS, "floors=1000", 45),
        beside_listing("sorting-6", SORTING, "n=6", 10),
        best("sorting-7", SORTING, "n=7", 13),
        best("bulls-and-cows", "puzzles/gallery/bulls-and-cows.puz", "digits=10 length=4", 7),
        average("mastermind-average", MASTERMIND, "colours=6", "625/144"),
        average("eggs-average", EGGS, "floors=100", "1045/101"),
        Case::new("pig-100", &["solve", "puzzles/gallery/pig.puz", "--average", "--optimal"], json!({"optimal": true})),
        beside_listing("fox-17", "puzzles/gallery/fox-in-holes.puz", "holes=17", 30),
    ]
}

fn arguments(first: &[&'static str], sets: &'static str) -> Vec<&'static str> {
    first.iter().copied().chain(sets.split(' ').flat_map(|set| ["--set", set])).collect()
}

fn best(name: &'static str, file: &'static str, sets: &'static str, cost: u64) -> Case {
    Case::new(name, &arguments(&["solve", file, "--optimal"], sets), json!({"cost": cost, "optimal": true}))
}

fn average(name: &'static str, file: &'static str, sets: &'static str, fraction: &str) -> Case {
    let answer = json!({"average_fraction": fraction, "optimal": true});
    Case::new(name, &arguments(&["solve", file, "--optimal", "--average"], sets), answer)
}

fn beside_listing(name: &'static str, file: &'static str, sets: &'static str, cost: u64) -> Case {
    best(name, file, sets, cost).against("listing", move || {
        let arguments = arguments(&["solve", file, "--format", "json", "--threads", "1"], sets);
        let output = output_of(Command::new(env!("CARGO_BIN_EXE_puzc")).args(arguments).env("PUZC_BELIEF", "listing"))?;
        let is_right = serde_json::from_str(&output).is_ok_and(|answer: Value| answer["cost"] == cost);
        if is_right { Ok(()) } else { Err(Fault::Wrong(output)) }
    })
}
