//! `--average`, `--chance` and `--opening`, from the command line. Random games are in `src/crosscheck`.

use serde_json::{Value, json};

use crate::common::{Puzc, puzc, puzc_on};

const PIG: &str = "puzzles/gallery/pig.puz";
const MONTY_HALL: &str = "puzzles/gallery/monty-hall.puz";
const MASTERMIND: &str = "puzzles/gallery/mastermind.puz";
const WORDLE: &str = "puzzles/gallery/wordle.puz";
const GLASSES: &str = "puzzles/classics/glasses.puz";
const JUGS: &str = "puzzles/gallery/jugs.puz";
/// With the winning guess, the best strategy is a balanced tree: (1 + 2 * 2 + 4 * 3) / 7.
const HIGHER_OR_LOWER: &str = "state n: 1..=7 = secret\nmove guess(k in 1..=7) { if n == k { win }; observe n > k }";

fn solve(file: &str, options: &str) -> Puzc {
    puzc(["solve", file]).args(options.split_whitespace())
}

fn verify(file: &str, options: &str, solution: &str) -> Puzc {
    puzc(["verify", file, "-"]).args(options.split_whitespace()).stdin(solution)
}

fn refusal(puzc: Puzc) -> String {
    puzc.run().exits(2).stderr
}

#[test]
fn an_average_is_exact_and_comes_with_its_worst_case() {
    let answer = puzc_on("solve", HIGHER_OR_LOWER).args(["--average"]).json();
    assert_eq!(
        (&answer["average_fraction"], &answer["optimal"], &answer["cost"]),
        (&json!("17/7"), &json!(true), &json!(3))
    );
    assert!((answer["average"].as_f64().unwrap() - 17.0 / 7.0).abs() < 1e-9);
    assert_eq!(answer["bound"], answer["average"]);
    assert_eq!(answer["format_version"], 1);
}

#[test]
fn a_strategy_that_loops_has_no_worst_case() {
    let answer = solve(PIG, "--average --set target=6").json();
    assert_eq!((&answer["average_fraction"], &answer["cost"]), (&json!("24/17"), &Value::Null));
    assert_eq!(answer["format_version"], 2);
    insta::assert_snapshot!(solve(PIG, "--average --set target=6").run().exits(0).stdout);
}

#[test]
fn stored_solutions_of_format_2_stay_valid() {
    for text in [include_str!("fixtures/pig-2.txt"), include_str!("fixtures/pig-2.json")] {
        assert_eq!(verify(PIG, "--average --set target=6", text).json()["average_fraction"], "24/17");
        assert!(refusal(verify(PIG, "--set target=6", text)).contains("`--average`"));
    }
    for text in [include_str!("fixtures/monty-hall-2.txt"), include_str!("fixtures/monty-hall-2.json")] {
        assert_eq!(verify(MONTY_HALL, "--chance", text).json()["chance_fraction"], "2/3");
        verify(MONTY_HALL, "--average", text).run().exits(1);
    }
}

#[test]
fn verify_weighs_a_strategy_that_is_not_the_best() {
    let stays = "1. point(1): choose 1; give up\n";
    assert_eq!(verify(MONTY_HALL, "--chance", stays).json()["chance_fraction"], "1/3");
}

#[test]
fn an_item_that_comes_twice_is_twice_as_likely() {
    let source = "state done: bool = false\nmove toss { require not done; done = true; secret x in [0, 1, 1]; if x == 1 { win } }";
    assert_eq!(puzc_on("solve", source).args(["--chance"]).json()["chance_fraction"], "2/3");
}

#[test]
fn a_chance_of_nothing_is_unsolvable() {
    let run = puzc_on("solve", HIGHER_OR_LOWER).args(["--chance", "--within", "0", "--format", "json"]).run().exits(1);
    assert_eq!(run.json()["status"], "unsolvable");
}

#[test]
fn an_opening_is_paid_for() {
    // After a guess of 1, six numbers are left: (1 + 2 + 2 * 3 + 3 * 4) / 7.
    let answer = puzc_on("solve", HIGHER_OR_LOWER).args(["--average", "--opening", "guess(1)"]).json();
    assert_eq!(answer["average_fraction"], "3");
    assert_eq!(puzc_on("solve", HIGHER_OR_LOWER).args(["--opening", "guess(1)"]).json()["cost"], 4);
    let path = solve(JUGS, "--opening pour(0,2)").json();
    assert_eq!((&path["moves"][0], &path["cost"]), (&json!("pour(0, 2)"), &json!(8)));
}

#[test]
fn an_impossible_request_says_why() {
    let never_sure = solve(MONTY_HALL, "--average").run().exits(1).stdout;
    assert!(never_sure.contains("No strategy wins with probability 1"), "{never_sure}");
    assert!(refusal(solve(MONTY_HALL, "--chance --within -1")).contains("never less than 0"));
    assert!(refusal(solve(PIG, "--average --within 3")).contains("`--chance --within`"));
    assert!(refusal(solve(PIG, "--average --opening roll")).contains("`require in_turn"));
    assert!(refusal(solve(WORDLE, "--opening xyzzy")).contains("unknown move `xyzzy`"));
}

#[test]
fn wordle_takes_other_lists() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("answers"), "\u{feff}batch\r\ncatch \r\n\r\nhatch\r\nlatch\r\n").unwrap();
    std::fs::write(folder.path().join("guesses"), "clubs").unwrap();
    let average = |lists: &[&str]| {
        let sets = lists.iter().map(|list| format!("--set-file={list}={}", folder.path().join(list).display()));
        solve(WORDLE, "--average").args(sets).json()["average_fraction"].clone()
    };
    // One at a time; or all told apart by one word that is none of them.
    assert_eq!(average(&["answers"]), "5/2");
    assert_eq!(average(&["answers", "guesses"]), "2");
}

#[test]
fn a_quick_search_gives_a_strategy_and_a_bound() {
    let answer = solve(MASTERMIND, "--average --quick").json();
    let best = 5625.0 / 1296.0;
    assert!(answer["bound"].as_f64().unwrap() <= best + 1e-9 && best <= answer["average"].as_f64().unwrap() + 1e-9);
}

#[test]
fn threads_do_not_change_the_strategy() {
    let strategy = |threads| {
        solve(MASTERMIND, "--average --optimal --set colours=5 --threads").args([threads]).json()["strategy"].clone()
    };
    assert!(strategy("1").is_object());
    assert_eq!(strategy("1"), strategy("3"));
}

#[test]
fn the_coach_and_the_pictures_follow_the_question() {
    let coached = puzc(["play", MONTY_HALL, "--chance", "--coach"]).stdin("2\n").run().exits(0).stdout;
    assert!(coached.contains("Point at door 1.") && coached.contains("Open door 3."), "{coached}");
    let played = puzc(["play", PIG, "--average", "--set", "target=10"]).stdin("solve\n").run().exits(0).stdout;
    assert!(played.contains("Won"), "{played}");
    assert!(solve(MONTY_HALL, "--chance --format dot").run().exits(0).stdout.contains("give up"));
    assert!(solve(GLASSES, "--average --format svg").run().exits(0).stdout.contains("</svg>"));
}
