//! Feeds mutants of good files to every parser. None may panic, hang or run out of memory.
//!
//! `PUZC_FUZZ_SECONDS=600 cargo test fuzz::` runs each target for that long, in place of a few mutants.

use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::common::{files_in, puzc, root};

const FEW: u64 = 25;
const INSERTS: &[&str] = &[
    "0",
    "-1",
    "65536",
    "99999999999999999999",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    ":",
    "|",
    "?",
    "#",
    "\n",
    "\t",
    " ",
    "é",
    "End\n",
    "..=",
    "*",
    ",",
];

fn mutant(original: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let range = start..bytes.len().min(start + rng.usize(..12));
        let from = rng.usize(..original.len());
        match rng.usize(..12) {
            0 => bytes.truncate(start),
            1 => bytes.insert(start, rng.u8(..)),
            2..5 => drop(bytes.drain(range)),
            5..7 => drop(bytes.splice(start..start, original[from..].iter().copied().take(rng.usize(..40)))),
            7..9 => bytes[start..]
                .iter_mut()
                .filter(|byte| byte.is_ascii_digit())
                .take(1)
                .for_each(|byte| *byte = rng.u8(b'0'..=b'9')),
            _ => drop(bytes.splice(start..range.end.min(start + 1), rng.choice(INSERTS).unwrap().bytes())),
        }
    }
    bytes
}

/// Runs `command` with each mutant saved as `name`.
fn fuzz(command: &str, name: &str, originals: &[Vec<u8>]) {
    let seconds = std::env::var("PUZC_FUZZ_SECONDS").ok().map(|seconds| seconds.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let began = Instant::now();
    let path = folder.path().join(name);
    let goes_on = |seed: &u64| seconds.map_or(*seed < FEW, |seconds| began.elapsed() < Duration::from_secs(seconds));
    for seed in (0..).take_while(goes_on) {
        let mut rng = Rng::with_seed(seed);
        let bytes = mutant(&originals[rng.usize(..originals.len())], &mut rng);
        std::fs::write(&path, &bytes).unwrap();
        let limits = ["--threads", "1", "--time-limit", "60s", "--memory-limit", "1G"];
        let output = puzc(command.split(' ')).args([&path]).args(limits).command.output().unwrap();
        let input = String::from_utf8_lossy(&bytes);
        let errors = String::from_utf8_lossy(&output.stderr);
        let is_sound =
            matches!(output.status.code(), Some(0..=2)) && !errors.contains("panicked") && !errors.contains("E0999");
        assert!(is_sound, "seed {seed}, {}:\n{input}\n{errors}", output.status);
    }
}

fn foreign(name: &str) -> Vec<u8> {
    std::fs::read(root().join("tests/fixtures/foreign").join(name)).unwrap()
}

#[test]
fn source() {
    let files = files_in("tests/conformance", "puz").into_iter().map(|file| std::fs::read(root().join(file)).unwrap());
    fuzz("check", "mutant.puz", &files.collect::<Vec<_>>());
}

#[test]
fn moves() {
    fuzz("verify tests/conformance/move-notation.puz", "moves.txt", &["A2 A3 B(5)2 B(7)' pick[20] # a note\n".into()]);
}

#[test]
fn strategies() {
    let solve = |format| puzc(["solve", "puzzles/classics/glasses.puz", "--format", format]).run().stdout.into_bytes();
    fuzz("verify puzzles/classics/glasses.puz", "strategy.txt", &["text", "json"].map(solve));
}

#[test]
fn checkpoints() {
    for command in [
        "solve puzzles/gallery/queens.puz --count --set n=6 --checkpoint",
        "solve puzzles/gallery/jugs.puz --optimal --checkpoint",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("whole");
        puzc(command.split(' ')).args([&path]).run().exits(0);
        fuzz(command, "checkpoint", &[std::fs::read(path).unwrap()]);
    }
}

#[test]
fn twsearch() {
    fuzz("check", "mutant.tws", &["wheels.tws", "twists.def"].map(foreign));
}

#[test]
fn scramble_files() {
    let file = "Scramble one\nC\n2 1\n0 1\nEnd\nScrambleState two\nC\n1 0\nEnd\nScrambleAlg three\nA2 B'\nEnd\n";
    fuzz("import tests/fixtures/foreign/twists.def", "mutant.scr", &[file.into()]);
}

#[test]
fn kpuzzle() {
    fuzz("check", "mutant.json", &[foreign("dials.json")]);
}

#[test]
fn dlx() {
    fuzz("check", "mutant.dlx", &["| note\n1:2|a b | x y\na x:red |3\na b y\nb x\n".into()]);
}

#[test]
fn burrtools() {
    fuzz("check", "mutant.xmpuzzle", &[foreign("burr.xmpuzzle")]);
}

#[test]
fn sokoban() {
    fuzz("check", "mutant.sok", &[foreign("levels.sok")]);
}
