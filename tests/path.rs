//! The general methods of the `path` backend and those for sliding puzzles, through the program.

use serde_json::{Value, json};

use crate::common::{puzc, puzc_on};

const BARREL: &str = "puzzles/classics/barrel.puz";
const HANOI: &str = "puzzles/gallery/hanoi.puz";
const LIGHTS_OUT: &str = "puzzles/gallery/lights-out.puz";
const TILES: &str = "puzzles/gallery/sliding-tiles.puz";
const TOP_SPIN: &str = "puzzles/classics/top-spin.puz";

fn without_stats(mut result: Value) -> Value {
    result.as_object_mut().unwrap().remove("stats");
    result
}

fn ran(result: &Value, method: &str) -> bool {
    result["stats"]["methods"].as_array().unwrap().iter().any(|run| run["name"] == method)
}

#[test]
fn threads_and_kernels_give_the_same_moves() {
    for arguments in [
        &[BARREL, "--start", "two_swapped"][..],
        &[TOP_SPIN, "--set", "endgame=9"],
        &[HANOI, "--set", "pegs=4", "--set", "discs=10"],
        &[TILES, "--start", "korf42"],
    ] {
        let solve = |threads| puzc(["solve", "--optimal", "--threads", threads]).args(arguments);
        let mut portable = solve("3");
        portable.command.env("PUZC_KERNEL", "portable");
        let expected = without_stats(solve("1").json());
        assert_eq!(expected["optimal"], true);
        assert_eq!(without_stats(portable.json()), expected);
    }
}

#[test]
fn a_search_that_runs_out_of_room_changes_method() {
    // The guard keeps the moves from forming a group. It takes `begin`, and ten moves to pass the light along, of which the
    // bounds see only the first and the last.
    let source = "state lamp[0..<41]: bool = false
        state started: bool = false
        move begin { started = true }
        move light(i in 0..<40) { require started; flip(lamp[i], lamp[i + 1]) }
        goal started and all(lamp[i] == (i in [0, 10]) for i in 0..<41)";
    let result =
        puzc_on("solve", source).args(["--optimal", "--memory-limit=44M", "--threads=1", "--no-symmetry"]).json();
    assert_eq!((&result["cost"], &result["optimal"]), (&json!(11), &json!(true)));
    let methods = result["stats"]["methods"].as_array().unwrap();
    assert!(methods.iter().any(|run| run["name"] == "breadth-first" && run["out_of_room"] == true), "{methods:?}");
    assert!(ran(&result, "frontier"), "{methods:?}");
}

#[test]
fn tiles_that_can_hardly_pass_each_other_are_left_to_breadth_first_search() {
    let source = "param n = 24
        const E = [(i, (i + 1) % n) for i in 0..<n] ++ [(0, 4)]
        state t[0..<n]: 0..<n = 0..<n
        start { swap(t[7], t[8]) }
        move s(e in E ++ [(b, a) for (a, b) in E]) { require t[e.0] == 0; swap(t[e.0], t[e.1]) }
        goal t == 0..<n";
    // The costs are from a plain breadth-first search in another program.
    for (size, cost) in [("n=16", 151), ("n=24", 231)] {
        let result = puzc_on("solve", source).args(["--set", size]).json();
        assert_eq!((&result["cost"], &result["optimal"]), (&json!(cost), &json!(true)));
        assert!(ran(&result, "breadth-first"));
    }
}

#[test]
fn algebra_counts_solutions_without_a_search() {
    // Trying all 64 first rows finds one set of presses. It has 28, which can be made in any order.
    let orders: u128 = (1..=28).product();
    let result = puzc(["solve", LIGHTS_OUT, "--set", "n=6", "--count", "--time-limit", "60s"]).json();
    assert_eq!((&result["cost"], &result["solutions"]), (&json!(28), &json!(orders.to_string())));
    assert!(ran(&result, "algebra"));
}

#[test]
fn algebra_finds_a_way_to_a_loose_goal() {
    let source = r#"use "std/grid"
        const grid = box(9, 9)
        state lit[grid]: bool = true
        move press(r in 0..<9, c in 0..<9) { flip(lit[r, c], lit[neighbours((r, c), grid)]) }
        goal count(lit) <= 2"#;
    let result = puzc_on("solve", source).args(["--quick", "--time-limit", "60s"]).json();
    // All the lights can be put out in 25.
    assert!(result["cost"].as_u64().unwrap() <= 25);
    assert!(ran(&result, "algebra"));
}

#[test]
fn solve_runs_only_the_methods_that_explain_lists() {
    for file in [BARREL, HANOI, LIGHTS_OUT, TILES] {
        let explained = puzc(["explain", file]).json();
        let planned: Vec<&Value> = explained["plan"].as_array().unwrap().iter().map(|entry| &entry["name"]).collect();
        let solved = puzc(["solve", file]).json();
        let runs = solved["stats"]["methods"].as_array().unwrap();
        assert!(!runs.is_empty() && runs.iter().all(|run| planned.contains(&&run["name"])), "{file}: {runs:?}");
    }
}

#[test]
fn a_quick_solution_of_a_huge_guarded_puzzle_is_labelled() {
    // No bound sees into the count, and no invariant holds, as lighting a lamp puts out the next.
    let source = "state lamp[0..<60]: bool = false
        move light(i in 0..<60) { require not lamp[i]; lamp[i] = true; lamp[(i + 1) % 60] = false }
        goal count(lamp) >= 58";
    let result = puzc_on("solve", source).args(["--quick"]).json();
    assert!(result["cost"].as_u64().unwrap() >= 58 && result["optimal"] == false, "{result}");
    assert!((1..58).contains(&result["lower_bound"].as_u64().unwrap()));
}

#[test]
fn moves_that_cannot_be_undone_do_not_trap_a_quick_search() {
    let tour = r#"use "std/grid"
        state at: box(8, 8) = (0, 0)
        state seen[p in box(8, 8)]: bool = p == (0, 0)
        move leap(d in knight) { require at + d in box(8, 8) and not seen[at + d]; at += d; seen[at] = true }
        goal all(seen)"#;
    let pegs = r#"use "std/grid"
        const holes = cells("..###/..###/#######/#######/#######/..###/..###")
        state peg[p in holes]: bool = p != (3, 3)
        move jump(p in holes, d in orthogonal) where p + 2 * d in holes {
            require peg[p] and peg[p + d] and not peg[p + 2 * d]
            flip(peg[p], peg[p + d], peg[p + 2 * d])
        }
        goal count(peg) == 1 and peg[3, 3]"#;
    for (source, moves) in [(tour, 63), (pegs, 31)] {
        assert_eq!(puzc_on("solve", source).args(["--quick"]).json()["cost"], moves);
    }
}

#[test]
fn a_fault_is_reported_though_the_goal_is_out_of_reach() {
    let source = "state x: 0..=9 = 0\nmove up { x += 2 }\ngoal x == 1";
    let run = puzc_on("solve", source).run().exits(2);
    assert!(run.stderr.contains("up up up up up"), "{}", run.stderr);
}

#[test]
fn two_swapped_tiles_are_refused_by_parity() {
    let run = puzc(["solve", TILES, "--set", "rows=4", "--set", "cols=4", "--start", "swapped"]).run().exits(1);
    assert!(run.stdout.contains("parity"), "{}", run.stdout);
}

#[test]
fn a_random_24_puzzle_is_solved_quickly() {
    let result = puzc(["solve", TILES, "--set", "rows=5", "--set", "cols=5", "--random", "1", "--quick"]).json();
    let [cost, bound] = ["cost", "lower_bound"].map(|field| result[field].as_u64().unwrap());
    assert!(bound <= cost && cost <= 200, "{result}");
}

#[test]
fn distances_to_the_goal_cover_only_the_reachable_states() {
    // Play reaches 0, 2, 4 and 6. The odd numbers from 5 are goals too, but do not count.
    let source = "state x: 0..=9 = 0\nmove up { require x < 6; x += 2 }\ngoal x >= 4";
    assert_eq!(puzc_on("explore", source).args(["--to-goal"]).json()["layers"], json!([2, 1, 1]));
}

#[test]
fn a_space_too_large_for_the_table_is_explored_by_rank() {
    let arguments = ["explore", HANOI, "--set", "pegs=4", "--set", "discs=10", "--threads", "1"];
    let roomy = puzc(arguments).json();
    let tight = puzc(arguments).args(["--memory-limit", "32M"]).json();
    assert_eq!(tight["states"], 4u64.pow(10).to_string());
    assert_eq!(tight["layers"], roomy["layers"]);
}

#[test]
fn sliding_tiles_get_their_tables_however_they_are_written() {
    // The twelfth of Korf's positions takes 45 moves.
    let common = "use \"std/grid\"\nconst grid = box(4, 4)\nconst first = [14, 1, 9, 6, 4, 8, 12, 5, 7, 2, 3, 0, 10, 11, 13, 15]";
    for rules in [
        "state tile[grid]: 0..<16 = first
        move slide(p in grid, d in [(0, 1), (1, 0)]) where p + d in grid { require 0 in tile[[p, p + d]]; swap(tile[p], tile[p + d]) }
        goal tile == 0..<16",
        "state tile[grid]: 0..<16 = first\nstate gap: grid = (2, 3)
        move slide(d in orthogonal) { require gap + d in grid; swap(tile[gap], tile[gap + d]); gap += d }
        goal tile == 0..<16",
        "state at[t in 0..<16]: grid = grid[index_of(first, t)]
        move slide(t in 1..<16) { require at[t] - at[0] in orthogonal; swap(at[t], at[0]) }
        goal at == grid",
    ] {
        let result = puzc_on("solve", &format!("{common}\n{rules}")).args(["--optimal"]).json();
        assert_eq!((&result["cost"], &result["optimal"]), (&json!(45), &json!(true)));
        assert!(ran(&result, "patterns"), "{rules}");
    }
}

#[test]
fn thirty_pancakes_are_sorted_by_counting_wrong_neighbours() {
    // Iterative deepening with the gap heuristic, in another program, gives the cost.
    let source = "state stack[0..<30]: 1..=30 = [
            22, 29, 3, 2, 12, 27, 20, 7, 8, 13, 5, 19, 30, 16, 9, 26, 17, 11, 23, 28, 24, 6, 4, 21, 18, 14, 1, 10, 15, 25]
        move turn(k in 2..=30) { reverse(stack[0..<k]) }
        goal stack == 1..=30";
    let result = puzc_on("solve", source).args(["--optimal"]).json();
    assert_eq!((&result["cost"], &result["optimal"]), (&json!(29), &json!(true)));
    assert!(ran(&result, "adjacency"));
}

#[test]
fn errands_that_cannot_be_shared_are_counted_by_landmarks() {
    // Each of 20 locks needs its own key cut first, or else the dearer pick: 20 times 2 + 1.
    let source = "state key[0..<20]: bool = false\nstate open[0..<20]: bool = false
        move cut(i in 0..<20) with cost = 2 { key[i] = true }
        move unlock(i in 0..<20) { require key[i]; open[i] = true }
        move pick(i in 0..<20) with cost = 4 + i { open[i] = true }
        goal all(open)";
    let result = puzc_on("solve", source).args(["--optimal"]).json();
    assert_eq!((&result["cost"], &result["optimal"]), (&json!(60), &json!(true)));
    assert!(ran(&result, "landmarks"));
}

#[test]
fn an_invariant_refutes_the_french_board_with_its_reason() {
    // Colouring the diagonals in threes shows that the game from the centre cannot end with one peg.
    let source = r#"use "std/grid"
        const holes = cells("..###../.#####./#######/#######/#######/.#####./..###..")
        state peg[p in holes]: bool = p != (3, 3)
        move jump(p in holes, d in orthogonal) where p + d in holes and p + 2 * d in holes {
            require peg[p] and peg[p + d] and not peg[p + 2 * d]
            flip(peg[p], peg[p + d], peg[p + 2 * d])
        }
        goal count(peg) == 1"#;
    let run = puzc_on("solve", source).run().exits(1);
    assert!(run.stdout.contains("parity"), "{}", run.stdout);
}

#[test]
fn a_large_warehouse_is_searched_by_pushes() {
    // Each of the six crates is seven pushes from the column of targets, and nothing is in its way.
    let rows = ["#@ $      .#"].into_iter().chain(["#  $      .#"; 5]).collect::<Vec<_>>().join("/");
    let source = format!("use \"std/sokoban\" with walk_cost = 0, level = \"############/{rows}/############\"");
    let result = puzc_on("solve", &source).args(["--optimal"]).json();
    assert_eq!((&result["cost"], &result["optimal"]), (&json!(42), &json!(true)));
    assert!(ran(&result, "pushing"));
}

#[test]
fn a_win_is_no_dead_end_for_landmarks() {
    // 22 jobs and `finish`. Switching off first would lose.
    let source = "state lamp: bool = true\nstate done[0..<22]: bool = false
        move work(i in 0..<22) { require lamp and not done[i]; done[i] = true }
        move off { require lamp; lamp = false }\nmove finish { require all(done); win }";
    let result = puzc_on("solve", source).args(["--optimal", "--no-symmetry"]).json();
    assert_eq!((&result["cost"], &result["optimal"]), (&json!(23), &json!(true)));
    assert!(ran(&result, "landmarks"));
}

#[test]
fn a_fault_beyond_a_goal_is_never_met() {
    // 27 steps and the jump. The dearer way comes to the goal first, and a step from there would be a fault.
    let source = "state x: 0..=30 = 0\nstate junk[0..<24]: bool = false
        move step with cost = 2 { x += 1 }
        move jump with cost = 4 { require x == 27; x = 30 }
        move leap with cost = 9 { require x == 26; x = 30 }
        move fiddle(i in 0..<24) with cost = 3 + i { require not junk[i]; junk[i] = true }
        goal x == 30";
    let result = puzc_on("solve", source).args(["--optimal"]).json();
    assert_eq!((&result["cost"], &result["optimal"]), (&json!(58), &json!(true)));
    assert!(ran(&result, "a-star"));
}

#[test]
fn a_move_for_each_square_of_a_large_map_is_found_by_its_square() {
    // The cheapest way runs along the top row and down the last column, where each of 78 steps costs 1.
    for guard in ["at + d == p", "at == p - d"] {
        let source = format!(
            "use \"std/grid\"\nconst map = box(40, 40)\nstate at: map = (0, 0)
            move enter(p in map, d in orthogonal) where p - d in map with cost = if p.0 == 0 or p.1 == 39 {{ 1 }} else {{ 2 }} {{
                require {guard}\nat = p }}\ngoal at == (39, 39)"
        );
        assert_eq!(puzc_on("solve", &source).args(["--optimal"]).json()["cost"], 78);
    }
}

#[test]
fn a_ladder_over_thousands_of_words_compiles() {
    // Every word of four of these letters is allowed, so each letter changes once.
    let source = r#"const letters = "abcdefgh"
        const words = [a ++ b ++ c ++ d for a in letters for b in letters for c in letters for d in letters]
        state word: words = "abcd"
        move change(i in 0..<4, letter in letters) { word = word[0..<i] ++ letter ++ word[i + 1..<4] }
        goal word == "hgfe""#;
    assert_eq!(puzc_on("solve", source).json()["cost"], 4);
}
