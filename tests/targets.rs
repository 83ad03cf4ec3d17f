//! `--goal`, `--target`, `--within`, and what `explain` says of a scramble.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::common::{Puzc, puzc, puzc_on};

const CUBE: &str = "puzzles/gallery/rubiks-cube.puz";
const JUGS: &str = "puzzles/gallery/jugs.puz";

fn cube(command: &str, scramble: &str) -> Puzc {
    puzc([command, CUBE, "--scramble", scramble])
}

fn listed(run: Puzc) -> Vec<(u64, String)> {
    let lines = run.args(["--all", "--format", "json"]).run().json_lines();
    let words = |moves: &Value| moves.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).join(" ");
    let solved = lines.iter().filter(|line| line["status"] == "solved");
    solved.map(|line| (line["cost"].as_u64().unwrap(), words(&line["moves"]))).collect()
}

#[test]
fn another_goal_replaces_the_files() {
    let found = puzc(["solve", JUGS, "--goal", "water[1] == 2"]).json();
    assert_eq!(found["moves"], json!(["pour(0, 1)", "pour(1, 2)"]));
    puzc(["verify", JUGS, "-", "--goal", "water[1] == 2"]).stdin(found.to_string()).run().exits(0);
    puzc(["verify", JUGS, "-"]).stdin(found.to_string()).run().exits(1);
    let no_goal = "state x: 0..=9 = 0\nmove up { require x < 9; x = x + 1 }";
    assert_eq!(puzc_on("solve", no_goal).args(["--goal", "x == 4"]).json()["cost"], 4);
    assert_eq!(puzc_on("solve", no_goal).args(["--target", "up up"]).json()["cost"], 2);
}

#[test]
fn another_goal_drops_just_the_symmetries_that_it_breaks() {
    let lamps = "state lit[0..<4]: bool = false
        move press(i in 0..<4) { flip(lit[i]) }
        symmetry turn { rotate(lit) }
        symmetry mirror { reverse(lit) }
        goal all(lit)";
    let ends = ["--goal", "lit == [true, false, false, true]"];
    assert_eq!(puzc_on("explain", lamps).args(ends).json()["symmetries"], json!(["mirror"]));
    let counted = puzc_on("solve", lamps).args(ends).args(["--count"]).json();
    assert_eq!((&counted["solutions"], &counted["distinct"]), (&json!("2"), &json!("1")));
}

#[test]
fn a_target_is_played_from_the_initial_values() {
    assert_eq!(cube("solve", "R U").args(["--target", "R F2"]).json()["moves"], json!(["U'", "F2"]));
    let from_start = puzc(["solve", CUBE, "--start", "easy", "--target", "R"]).json();
    assert_eq!(from_start["moves"], json!(["B2", "U"]));
}

#[test]
fn a_target_may_be_another_tools_pattern() {
    let folder = tempfile::tempdir().unwrap();
    let puzzle = "Set a 3 1\nSolved\na\n1 2 3\nEnd\nMove X\na\n2 3 1\nEnd\n";
    std::fs::write(folder.path().join("three.tws"), puzzle).unwrap();
    std::fs::write(folder.path().join("wanted.scr"), "Scramble wanted\r\na\r\n2 3 1\r\nEnd\r\n").unwrap();
    let found = puzc(["solve", "three.tws", "--target", "wanted.scr"]).in_folder(folder.path()).json();
    assert_eq!(found["moves"], json!(["X"]));
}

#[test]
fn a_goal_that_cannot_be_replaced_is_refused_with_the_reason() {
    let wins = "state x: bool = false\nmove finish { win }";
    for (run, words) in [
        (puzc(["solve", JUGS, "--goal", "watr[0] == 1"]), "water"),
        (puzc(["solve", JUGS, "--goal", "water[0] + 1"]), "--goal"),
        (puzc(["solve", CUBE, "--target", "R Q"]), "unknown move"),
        (puzc(["solve", CUBE, "--target", "missing.json"]), "no such file"),
        (puzc(["solve", "puzzles/classics/glasses.puz", "--target", ""]), "without secrets"),
        (puzc(["solve", "puzzles/gallery/soma.puz", "--goal", "true"]), "goal of a board"),
        (puzc_on("solve", wins).args(["--goal", "x"]), "`win`"),
        (puzc(["solve", JUGS, "--within", "-1"]), "never less than 0"),
    ] {
        let run = run.run().exits(2);
        assert!(run.stderr.contains(words), "{}", run.stderr);
    }
}

#[test]
fn every_backend_says_when_there_is_none_within() {
    for (file, least) in [(JUGS, 7), ("puzzles/classics/glasses.puz", 5), ("puzzles/gallery/queens.puz", 8)] {
        let within = |most: u64| puzc(["solve", file, "--quick", "--within", &most.to_string()]);
        assert_eq!(within(least).json()["cost"], least);
        assert!(within(least - 1).run().exits(1).stdout.contains(&format!("none within {}", least - 1)));
        let none = within(least - 1).json();
        assert_eq!((&none["status"], &none["within"]), (&json!("unsolvable"), &json!(least - 1)));
    }
    let queens = |most| puzc(["solve", "puzzles/gallery/queens.puz", "--count", "--within", most]).json();
    assert_eq!((&queens("8")["solutions"], &queens("8")["distinct"]), (&json!("92"), &json!("12")));
    assert_eq!(queens("7")["solutions"], "0");
}

#[test]
fn a_scramble_far_out_of_reach_is_soon_refused() {
    puzc(["solve", CUBE, "--random", "1", "--within", "6"]).run().exits(1);
}

#[test]
fn no_listed_solution_spells_a_move_with_two() {
    assert_eq!(listed(cube("solve", "R2 U").args(["--within", "3"])), [(2, "U' R2".to_owned())]);
}

/// Each is a random graph, with costs on its edges.
#[test]
fn all_within_are_the_paths_that_visit_no_state_twice() {
    fn paths(edges: &[[usize; 3]], costs: [u64; 3], trail: &mut Vec<usize>, left: u64) -> Vec<(u64, Vec<usize>)> {
        let here = trail[trail.len() - 1];
        if here == edges.len() - 1 {
            return vec![(0, Vec::new())];
        }
        let mut found = Vec::new();
        for way in 0..3 {
            if costs[way] <= left && !trail.contains(&edges[here][way]) {
                trail.push(edges[here][way]);
                let onward = paths(edges, costs, trail, left - costs[way]).into_iter();
                found.extend(onward.map(|(cost, ways)| (cost + costs[way], [vec![way], ways].concat())));
                trail.pop();
            }
        }
        found
    }
    let mut total = 0;
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let size = rng.usize(4..24);
        let edges = (0..size).map(|_| [(); 3].map(|()| rng.usize(..size))).collect_vec();
        let costs = if seed % 2 == 0 { [1; 3] } else { [(); 3].map(|()| rng.u64(..4)) };
        let most = rng.u64(2..10);
        let source = format!(
            "state x: 0..<{size} = 0
            move go(way in 0..<3) with cost = {costs:?}[way] {{ x = {edges:?}[x][way] }}
            goal x == {size} - 1"
        );
        let spelt = |(cost, ways): (u64, Vec<usize>)| (cost, ways.iter().map(|way| format!("go({way})")).join(" "));
        let expected = paths(&edges, costs, &mut vec![0], most).into_iter().map(spelt).sorted().collect_vec();
        let solve = || puzc_on("solve", &source).args(["--within", &most.to_string()]);
        assert_eq!(listed(solve()), expected, "{source}");
        assert_eq!(solve().args(["--count"]).json()["solutions"], expected.len().to_string());
        total += expected.len();
    }
    assert!(total > 500, "{total}");
}

#[test]
fn distinct_solutions_within_are_counted_by_class() {
    // From one corner of a cube to the opposite one: 6 paths of 3 edges, 6 of 5 and 6 of 7.
    let source = "state lit[0..<3]: bool = false
        move press(i in 0..<3) { flip(lit[i]) }
        symmetry turn { rotate(lit) }
        symmetry mirror { reverse(lit) }
        goal all(lit)";
    let counted = puzc_on("solve", source).args(["--count", "--within", "100"]).json();
    assert_eq!((&counted["solutions"], &counted["distinct"]), (&json!("18"), &json!("3")));
}

/// The interpreter confirms that each order brings the cube back.
#[test]
fn explain_gives_the_cycles_and_order_of_a_scramble() {
    for (scramble, order) in [("R U", 105), ("R U R' U'", 6), ("R U2 D' B D'", 1260), ("R R'", 1)] {
        assert_eq!(cube("explain", scramble).json()["order"], order.to_string());
        let repeated = vec![scramble; order].join(" ");
        assert_eq!(cube("solve", &repeated).json()["cost"], 0);
    }
    let cycles = cube("explain", "R U R' U'").json()["cycles"].clone();
    let shape = |cycle: &Value| (cycle["pieces"].as_array().unwrap().len(), cycle["laps"].as_u64().unwrap());
    assert_eq!(cycles.as_array().unwrap().iter().map(shape).sorted().collect_vec(), [(2, 3), (2, 3), (3, 1)]);
    let beads =
        "state bead[0..<6]: bool = [true, false, true, false, true, false]\nmove turn { rotate(bead) }\ngoal bead[1]";
    let alike = puzc_on("explain", beads).args(["--scramble", "turn"]).json();
    assert_eq!((&alike["order"], &alike["period"]), (&json!("6"), &json!("2")));
    assert_eq!(puzc(["explain", JUGS, "--scramble", "pour(0, 1)"]).json().get("order"), None);
}
