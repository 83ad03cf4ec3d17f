//! Random whole programs, on which every backend must agree with brute force on the plain interpreter.
//!
//! `PUZC_PROGRAMS` sets how many are tried, and `PUZC_SEED` the seed of the first.

mod brute;
mod compare;
mod generate;
mod lowering;
mod table;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use generate::Program;

/// How often each kind of comparison was made.
type Tally = BTreeMap<&'static str, u64>;

const PROGRAMS: u64 = 200;
const FAILURES_SHOWN: usize = 12;
const SWITCHES: &[(&str, &str)] = &[
    ("PUZC_KERNEL", "portable"),
    ("PUZC_KERNEL", "avx2"),
    ("PUZC_PATH", "group"),
    ("PUZC_MOST_LISTED", "2"),
    ("PUZC_BELIEF", "listing"),
    ("PUZC_BELIEF", "deepening"),
    ("PUZC_BELIEF", "backward"),
    ("PUZC_BELIEF", "greedy"),
];

#[test]
fn backends_agree_with_brute_force() {
    let (first, count) = (setting("PUZC_SEED", 0), setting("PUZC_PROGRAMS", PROGRAMS));
    let run = move || {
        let (mut tally, mut failures) = (Tally::new(), 0);
        for seed in first..first + count {
            let program = generate::program(seed);
            if let Err(fault) = check(&program, seed, &mut tally) {
                failures += 1;
                if failures <= FAILURES_SHOWN {
                    let (program, fault) = shrink(program, fault, seed);
                    eprintln!("PUZC_SEED={seed}: {fault}\n{}", program.text());
                }
            }
        }
        (tally, failures)
    };
    let thread = std::thread::Builder::new().stack_size(crate::driver::STACK_BYTES).spawn(run);
    let (tally, failures) = thread.unwrap().join().unwrap();
    eprintln!("{tally:#?}");
    assert_eq!(failures, 0, "of {count} programs");
    // A generator that wrote only broken or trivial programs would otherwise pass.
    for kind in ["path solved", "cover solved", "belief solved", "unsolvable", "fewer distinct", "claim refuted"] {
        assert!(tally.get(kind).copied().unwrap_or(0) >= count / 100, "too few cases of: {kind}");
    }
}

/// Small puzzles never need most methods, so each is forced in turn, in a process of its own.
#[test]
fn every_kernel_and_method_agrees_too() {
    for (number, (switch, value)) in (1..).zip(SWITCHES) {
        let mut test = std::process::Command::new(std::env::current_exe().unwrap());
        test.arg("backends_agree_with_brute_force").env(switch, value);
        test.env("PUZC_SEED", (setting("PUZC_SEED", 0) + (number << 32)).to_string());
        test.env("PUZC_PROGRAMS", (setting("PUZC_PROGRAMS", PROGRAMS) / 4).to_string());
        let report = String::from_utf8_lossy(&test.output().unwrap().stdout).into_owned();
        assert!(report.contains(" 1 passed"), "with {switch}={value}:\n{report}");
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

fn check(program: &Program, seed: u64, tally: &mut Tally) -> Result<(), String> {
    let checked = catch_unwind(AssertUnwindSafe(|| compare::check(program, seed, tally)));
    checked.unwrap_or_else(|panic| Err(format!("panic: {}", panic.downcast_ref::<String>().map_or("", |text| text))))
}

/// Drops each declaration without which the same comparison still fails.
fn shrink(mut program: Program, mut fault: String, seed: u64) -> (Program, String) {
    for index in (0..program.declarations.len() + program.guesses.len()).rev() {
        let mut smaller = program.clone();
        match index.checked_sub(program.declarations.len()) {
            Some(guess) => smaller.guesses.remove(guess),
            None => smaller.declarations.remove(index),
        };
        match check(&smaller, seed, &mut Tally::new()) {
            Err(other) if other.split(':').next() == fault.split(':').next() => (program, fault) = (smaller, other),
            _ => {}
        }
    }
    (program, fault)
}
