//! Random whole programs, on which every backend must agree with brute force on the plain interpreter.
//!
//! `PUZC_PROGRAMS` sets how many are tried, and `PUZC_SEED` the seed of the first.

mod brute;
mod compare;
mod generate;
mod logic;
mod lowering;
mod odds;
mod table;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::FxBuildHasher;

use crate::limits::{Instructions, Switches};
use generate::Program;

/// How often each kind of comparison was made, and each method ran.
type Tally = BTreeMap<&'static str, u64>;

const PROGRAMS: u64 = 200;
const MOST_EXTRA_PROGRAMS: u64 = 300;
const LEAST_RUNS: u64 = 20;
const FAILURES_SHOWN: usize = 12;
/// Small puzzles never need most methods, so each is forced in turn.
const FORCED: &[&str] = &[
    "group",
    "group-beam",
    "minkwitz",
    "phases",
    "group-patterns",
    "shapes",
    "a-star",
    "landmarks",
    "relaxed",
    "invariants",
    "best-first",
    "beam",
    "listing",
    "deepening",
    "backward",
    "greedy",
    "levels",
    "narrowing",
    "narrowing-bound",
    "narrowing-greedy",
    "policy-iteration",
];

#[test]
fn backends_agree_with_brute_force() {
    let count = setting("PUZC_PROGRAMS", PROGRAMS);
    let tally = check_programs(count, Switches::default(), |_| true);
    // A generator that wrote only broken or trivial programs would otherwise pass.
    for kind in [
        "path solved",
        "cover solved",
        "belief solved",
        "unsolvable",
        "fewer distinct",
        "claim refuted",
        "average",
        "chance",
        "chance within",
    ] {
        assert!(tally.get(kind).copied().unwrap_or(0) >= count / 100, "too few cases of: {kind}");
    }
}

#[test]
fn every_kernel_agrees_too() {
    let count = setting("PUZC_PROGRAMS", PROGRAMS) / 4;
    for instructions in [Instructions::Portable, Instructions::Avx2] {
        check_programs(count, Switches { instructions, ..Switches::default() }, |_| true);
    }
    check_programs(count, Switches { most_listed: 2, ..Switches::default() }, |_| true);
}

/// Only large games have cores, or beliefs whose loss must be estimated.
#[test]
fn what_large_games_of_chance_need_agrees_too() {
    for forced in [vec!["cores"], vec!["policy-iteration", "estimates"]] {
        check_programs(setting("PUZC_PROGRAMS", PROGRAMS) / 3, Switches { forced, ..Switches::default() }, |_| true);
    }
}

#[test]
fn every_method_agrees_too() {
    let count = setting("PUZC_PROGRAMS", PROGRAMS) / 8;
    for &method in FORCED {
        let switches = Switches { forced: vec![method], ..Switches::default() };
        let has_run = |tally: &Tally| tally.get(method).is_some_and(|&runs| runs >= LEAST_RUNS);
        assert!(has_run(&check_programs(count, switches, has_run)), "`{method}` was forced, but seldom ran");
    }
}

#[test]
fn symmetries_that_are_found_hold() {
    let switches = Switches { forced: vec!["symmetry"], ..Switches::default() };
    let has_found = |tally: &Tally| {
        ["found for path", "found for cover", "found for belief"].iter().all(|kind| tally.get(kind) >= Some(&3))
    };
    assert!(has_found(&check_programs(setting("PUZC_PROGRAMS", PROGRAMS) / 3, switches, has_found)));
}

/// Checks `count` programs, and then a bounded number more until it has seen enough. Each set of switches has its own.
fn check_programs(count: u64, switches: Switches, is_enough: impl Fn(&Tally) -> bool + Send) -> Tally {
    let stream = if switches == Switches::default() { 0 } else { FxBuildHasher.hash_one(&switches) << 32 };
    let first = setting("PUZC_SEED", 0) ^ stream;
    let switches = &switches;
    let run = move || {
        let mut tally = Tally::new();
        let mut failures = 0;
        for seed in first..first + count + MOST_EXTRA_PROGRAMS {
            if seed >= first + count && is_enough(&tally) {
                break;
            }
            let program = generate::program(seed);
            let program = if switches.forces("symmetry") { program.unclaimed() } else { program };
            if let Err(fault) = check(&program, seed, switches, &mut tally) {
                failures += 1;
                if failures <= FAILURES_SHOWN {
                    let (program, fault) = shrink(program, fault, seed, switches);
                    eprintln!("PUZC_SEED={} with {switches:?}: {fault}\n{}", seed ^ stream, program.text());
                }
            }
        }
        (tally, failures)
    };
    let (tally, failures) = crate::host::on_deep_stack(&crate::host::System, run);
    eprintln!("{tally:#?}");
    assert_eq!(failures, 0, "of {count} programs");
    tally
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

fn check(program: &Program, seed: u64, switches: &Switches, tally: &mut Tally) -> Result<(), String> {
    let checked = catch_unwind(AssertUnwindSafe(|| compare::check(program, seed, switches, tally)));
    checked.unwrap_or_else(|panic| Err(format!("panic: {}", panic.downcast_ref::<String>().map_or("", |text| text))))
}

/// Drops each declaration without which the same comparison still fails.
fn shrink(mut program: Program, mut fault: String, seed: u64, switches: &Switches) -> (Program, String) {
    for index in (0..program.declarations.len() + program.guesses.len()).rev() {
        let mut smaller = program.clone();
        match index.checked_sub(program.declarations.len()) {
            Some(guess) => smaller.guesses.remove(guess),
            None => smaller.declarations.remove(index),
        };
        match check(&smaller, seed, switches, &mut Tally::new()) {
            Err(other) if other.split(':').next() == fault.split(':').next() => (program, fault) = (smaller, other),
            _ => {}
        }
    }
    (program, fault)
}
