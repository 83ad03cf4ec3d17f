//! When the warnings are given: each case has a twin that must stay quiet. `diagnostics.rs` has their wording.

use crate::common::{files_in, puzc, puzc_on};

/// `mend` is an edit after which there is nothing to say.
#[track_caller]
fn assert_warns(code: &str, subcommand: &str, source: &str, mend: (&str, &str)) {
    assert_eq!(puzc_on(subcommand, &source.replace(mend.0, mend.1)).run().stderr, "");
    let run = puzc_on(subcommand, source).run().exits(if subcommand == "check" { 0 } else { 1 });
    assert!(run.stderr.starts_with(&format!("warning[{code}]")), "{}", run.stderr);
}

#[test]
fn a_require_on_a_secret() {
    let source =
        "state key: bool = secret\nmove look { }\nmove open { require key; win }\nmove force with cost = 9 { win }";
    assert_warns("W0002", "check", source, ("look { }", "look { observe key }"));
}

#[test]
fn a_secret_that_the_bell_gives_away_is_known() {
    let source = "state x: 0..=1 = secret\nmove down { require x > 0; x -= 1 }\ngoal x == 0";
    assert_eq!(puzc_on("check", source).run().exits(0).stderr, "");
}

#[test]
fn one_require_among_takes() {
    let source = "state used[0..<4]: bool = false\nmove lay(i in 0..<3) { require not used[i]; take(used[[i, i + 1]]) }\ngoal all(used)";
    assert_warns("W0003", "check", source, ("require not used[i];", ""));
}

#[test]
fn one_assignment_among_takes() {
    let source =
        "state used[0..<4]: bool = false\nmove lay(i in 0..<3) { take(used[i]); used[i + 1] = true }\ngoal all(used)";
    assert_warns("W0003", "check", source, ("used[i + 1] = true", "take(used[i + 1])"));
}

#[test]
fn a_goal_that_cannot_guide_a_long_search() {
    let source = "param n = 60\nstate used[0..<n]: bool = false\nmove lay(i in 1..<n) { take(used[[i - 1, i]]) }
        goal count(used) % 7 == 6";
    for mend in [("count(used) % 7 == 6", "all(used)"), ("% 7 == 6", "== 40"), ("n = 60", "n = 12")] {
        assert_warns("W0004", "check", source, mend);
    }
}

#[test]
fn a_move_that_doubles_the_count() {
    let source = "state a: bool = false\nstate b: bool = false\nmove work { take(a) }\nmove wave { take(b) }\ngoal a";
    assert_warns("W0005", "check", source, ("goal a", "goal a and b"));
}

#[test]
fn a_secret_that_is_never_observed() {
    let source = "state ball: 0..<3 = secret\nstate last: 0..<3 = 0\nmove lift(cup in 0..<3) { last = cup; observe last }\ngoal known ball";
    assert_warns("W0006", "solve", source, ("observe last", "observe ball == 0"));
}

#[test]
fn a_start_that_is_already_a_goal() {
    let source = "state x: 0..<3 = 0\nmove turn { x = (x + 1) % 3 }\ngoal x == 0";
    assert_warns("W0007", "check", source, ("goal", "start { do turn }\ngoal"));
}

#[test]
fn no_shipped_puzzle_is_warned_about() {
    let puzzles = ["puzzles/classics", "puzzles/gallery"].map(|folder| files_in(folder, "puz")).concat();
    assert_eq!(puzc(["check"]).args(puzzles).run().exits(0).stderr, "");
}

#[test]
fn a_start_that_is_a_goal_is_not_told_to_declare_what_it_has() {
    let warning = |source: &str| puzc_on("check", source).run().exits(0).stderr;
    let riddle = "state knight[0..<3]: bool = secret\ngoal known knight
        start { assume knight[0] == (count(knight) == 0); assume knight[1] == (count(knight) == 1) }";
    assert!(!warning(riddle).contains("W0007") && warning(riddle).contains("write each `assume` as a `rule`"));
    let with_move = warning(&format!("{riddle}\nmove ask {{ observe knight[0] }}"));
    assert!(with_move.contains("W0007") && !with_move.contains("`= secret`"), "{with_move}");
    assert!(
        warning("state x: bool = secret\nstate y: bool = true\nmove ask { observe x }\ngoal known y")
            .contains("`= secret`")
    );
    let undone = warning("state x: bool = true\nmove turn { flip(x) }\nstart { do turn turn }\ngoal x");
    assert!(undone.contains("W0007") && !undone.contains("add a `start`"), "{undone}");
}
