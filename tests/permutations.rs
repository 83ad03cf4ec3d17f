//! Permutation puzzles and Lights Out, through the program.

use serde_json::Value;

use crate::common::{self, puzc, puzc_on};

const CUBE: &str = "puzzles/gallery/rubiks-cube.puz";
const REVENGE: &str = "puzzles/gallery/rubiks-revenge.puz";
const TOP_SPIN: &str = "puzzles/classics/top-spin.puz";
const BARREL: &str = "puzzles/classics/barrel.puz";
const LIGHTS_OUT: &str = "puzzles/gallery/lights-out.puz";

#[track_caller]
fn assert_impossible(file: &str, options: &[&str], words: &str) {
    let output = puzc(["solve", file, "--start", "initial"]).args(options).run().exits(1).stdout;
    assert!(output.split_whitespace().collect::<Vec<_>>().join(" ").contains(words), "{output}");
}

fn number(answer: &Value, field: &str) -> u64 {
    answer[field].as_u64().unwrap_or_else(|| panic!("no {field} in {answer}"))
}

#[test]
fn the_group_counts_the_states() {
    for (file, states) in [
        (CUBE, "43252003274489856000"),
        // The published count, in each of 24 ways to hold the cube.
        (REVENGE, "177628724197557644876978255387965784064000000000"),
        // 20!
        (TOP_SPIN, "2432902008176640000"),
        // 23! / (4!^5 3!), with the plunger up or down.
        (BARREL, "1082223512370000"),
        // 2^23
        (LIGHTS_OUT, "8388608"),
    ] {
        assert_eq!(puzc(["explain", file]).json()["states"], states, "{file}");
    }
}

#[test]
fn an_impossible_position_is_explained() {
    let twisted = "rotate(sticker[[(2, 1, 1), (1, 2, 1), (1, 1, 2)]])";
    let flipped = "swap(sticker[0, 2, 1], sticker[0, 1, 2])";
    let swapped = "swap(sticker[[(0, 2, 1), (0, 1, 2)]], sticker[[(1, 2, 0), (2, 1, 0)]])";
    let restuck = "swap(sticker[2, 1, 1], sticker[1, 2, 1])";
    assert_impossible(CUBE, &["--state", twisted], "A piece is twisted");
    assert_impossible(CUBE, &["--state", flipped], "A piece is flipped");
    assert_impossible(CUBE, &["--state", swapped], "Two pieces are swapped");
    assert_impossible(CUBE, &["--state", restuck], "No goal is made of these pieces");
    assert_impossible(TOP_SPIN, &["--set", "beads=19", "--state", "swap(bead[0], bead[1])"], "Two pieces are swapped");
    assert_impossible(LIGHTS_OUT, &["--state", "lit = false; lit[0, 0] = true"], "an even number of these places");
}

#[test]
fn a_random_position_is_solved_quickly() {
    for (file, longest) in [(CUBE, 30), (TOP_SPIN, 76), (BARREL, 11)] {
        let answer = puzc(["solve", file, "--quick", "--random", "1"]).json();
        let cost = number(&answer, "cost");
        let bound = number(&answer, "lower_bound");
        assert!(cost <= longest && (cost / 2..=cost).contains(&bound), "{answer}");
        assert_eq!(answer["optimal"], cost == bound);
    }
}

#[test]
fn threads_and_memory_change_no_optimal_cost() {
    let solve = |options: [&str; 2]| puzc(["solve", CUBE, "--optimal", "--start", "scramble12"]).args(options).json();
    let one = solve(["--threads", "1"]);
    let two = solve(["--threads", "2"]);
    let cramped = solve(["--memory-limit", "48M"]);
    assert_eq!(one["moves"], two["moves"]);
    assert_eq!([&one, &cramped].map(|answer| (number(answer, "cost"), number(answer, "lower_bound"))), [(12, 12); 2]);
}

/// Each of the four edges must move, and a half turn of their face brings them all home.
#[test]
fn a_goal_may_fix_only_some_places() {
    let source = r#"
        use "std/cube"
        goal all(sticker[p] == home[p] for p in layer(D) if p.0 * p.2 == 0)
    "#;
    let answer = puzc_on("solve", source).args(["--no-symmetry", "--optimal", "--scramble", "D2 U"]).json();
    assert_eq!(answer["moves"], serde_json::json!(["D2"]));
    // It is well known that no cross needs more than eight moves.
    let answer = puzc_on("solve", source).args(["--no-symmetry", "--optimal", "--random", "1"]).json();
    assert!((1..=8).contains(&number(&answer, "cost")) && answer["optimal"] == true, "{answer}");
}

/// The layers are those of brute force on the interpreter. Asking the group about each goal here takes a minute.
#[test]
fn a_small_space_of_like_pieces_is_measured_from_its_goals() {
    let source = "
        state a[0..<4]: 0..=2 = [1, 0, 1, 0]
        state p: 0..<4 = 0
        move step { p = (p + 1) % 4; swap(a[min(p + 1, 3)], a[(p + 1) % 4]) }
        move turn { relabel(a[min(p + 1, 3)], 0..=2); swap(a[(p + 1) % 4], a[p]) }
        goal count(x == 2 for x in a) == 3
    ";
    let found = common::puzc_on("explore", source).args(["--to-goal"]).json();
    assert_eq!(found["layers"], serde_json::json!([32, 28, 40, 51, 63, 59, 37, 13, 1]));
}

/// The sizes are those of Kociemba's two phases: 2,187 x 2,048 x 495, and 8! x 8! x 4! / 2.
#[test]
fn the_cube_is_given_its_two_phases() {
    let text = puzc(["explain", "puzzles/gallery/rubiks-cube.puz"]).run().exits(0).stdout;
    assert!(
        text.contains("Phase 1 has 2,217,093,120 cases") && text.contains("Phase 2 has 19,508,428,800 cases"),
        "{text}"
    );
}

#[test]
fn phases_give_short_solutions_to_full_scrambles() {
    for (name, longest) in [("rubiks-cube", 24), ("megaminx", 85), ("rubiks-revenge", 60)] {
        let file = format!("puzzles/gallery/{name}.puz");
        let answer = puzc(["solve", &file, "--quick", "--random", "1"]).json();
        assert!(answer["cost"].as_u64().is_some_and(|cost| cost <= longest), "{answer}");
        assert_eq!(answer["optimal"], false);
    }
}

#[test]
fn phases_go_on_until_a_solution_is_within_the_cost_asked_for() {
    let answer =
        puzc(["solve", "puzzles/gallery/rubiks-cube.puz", "--quick", "--random", "1", "--within", "21"]).json();
    assert!(answer["cost"].as_u64().is_some_and(|cost| cost <= 21), "{answer}");
}

/// The answer of `--quick`, in which this method must have had a turn.
fn quick_by(method: &str, run: common::Puzc, seed: u32) -> Value {
    let answer = run.args(["--quick", "--start", "initial", "--random", &seed.to_string()]).json();
    assert!(answer["stats"]["methods"].as_array().unwrap().iter().any(|run| run["name"] == method), "{answer}");
    answer
}

#[test]
fn a_phase_too_large_to_meet_in_the_middle_is_climbed() {
    let answer = quick_by("phases", puzc(["solve", "tests/fixtures/rings.puz"]), 1);
    assert!(number(&answer, "cost") <= 40, "{answer}");
}

#[test]
fn square_1_is_solved_by_way_of_its_shape() {
    let answer = quick_by("shapes", puzc(["solve", "puzzles/gallery/square-1.puz"]), 3);
    assert!(number(&answer, "cost") <= 35, "{answer}");
}

#[test]
fn a_bandaged_cube_is_solved_whatever_says_that_it_is() {
    let cube = |guard: &str, never: &str| {
        format!(
            "const normal = [(0, 1, 0), (1, 0, 0), (0, 0, 1), (0, -1, 0), (-1, 0, 0), (0, 0, -1)]
             def dot(p, q) = p.0 * q.0 + p.1 * q.1 + p.2 * q.2
             def turned(p, n) = (p.1 * n.2 - p.2 * n.1, p.2 * n.0 - p.0 * n.2, p.0 * n.1 - p.1 * n.0) + dot(p, n) * n
             const spots = [c + n for n in normal for c in tuples([-2, 0, 2], 3) if dot(c, n) == 2]
             const joined = positions_of([(2, 3, 2), (0, 3, 2)])
             def positions_of(ps) = [i for i in 0..<54 if spots[i] in ps]
             state sticker[spots]: 0..<54 = 0..<54
             def layer(f) = [p for p in spots if dot(p, normal[f]) >= 2]
             move turn(f in 0..<6, k in 1..=3) {{
                 {guard}
                 for _ in 0..<k {{ sticker[[turned(p, normal[f]) for p in layer(f)]] = sticker[layer(f)] }}
             }}
             {never}
             goal sticker == initial(sticker)"
        )
    };
    let by_guard = cube("require count(s in joined for s in sticker[layer(f)]) != 1", "");
    let beside =
        "[(p, q) for p in spots for q in spots if dot(p - q, p - q) == 4 and dot(p, p) == 17 and dot(q, q) == 13]";
    let by_never =
        cube("", &format!("never not any(sticker[p] in joined and sticker[q] in joined for (p, q) in {beside})"));
    let answer = quick_by("shapes", puzc_on("solve", &by_guard), 1);
    assert!(number(&answer, "cost") <= 60, "{answer}");
    let answer = quick_by("shapes", puzc_on("solve", &by_never).args(["--no-symmetry"]), 1);
    assert!(number(&answer, "cost") <= 60, "{answer}");
}

#[test]
fn shapes_that_differ_only_far_along_a_ring_are_told_apart() {
    let source = "state bead[0..<18]: 0..<18 = 0..<18
                  move L { rotate(bead, -1) }
                  move R { rotate(bead) }
                  move F { require not (0 in bead[0..<4]); reverse(bead[0..<4]) }
                  goal bead == initial(bead)";
    let text = puzc_on("explain", source).run().exits(0).stdout;
    assert!(text.contains("about 18 shapes"), "{text}");
}

#[test]
fn square_1_may_be_written_in_other_ways() {
    let is_free = "slot[0] != slot[11] and slot[5] != slot[6] and slot[12] != slot[23] and slot[17] != slot[18]";
    let slice = format!("require {is_free}; swap(slot[6..<12], slot[12..<18])");
    let any_turn = format!(
        "move U with powers {{ rotate(slot[0..<12]) }}
         move D with powers {{ rotate(slot[12..<24]) }}
         move slice {{ {slice} }}"
    );
    let twists = format!(
        "move twist(a in 0..<12, b in 0..<12) {{ rotate(slot[0..<12], a); rotate(slot[12..<24], b); {slice} }}"
    );
    for (moves, longest) in [(any_turn, 35), (twists, 16)] {
        let source = format!(
            "state slot[0..<24]: 0..<16 = [0, 1, 1, 2, 3, 3, 4, 5, 5, 6, 7, 7, 9, 9, 8, 11, 11, 10, 13, 13, 12, 15, 15, 14]
             goal slot == initial(slot)
             {moves}"
        );
        let answer = quick_by("shapes", puzc_on("solve", &source), 2);
        assert!(number(&answer, "cost") <= longest, "{answer}");
    }
}
