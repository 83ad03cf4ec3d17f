//! What the belief backend tells a person: strategies, reasons, bounds and faults.

use serde_json::{Value, json};

use crate::common::{puzc, puzc_on};

fn gallery(name: &str, options: &[&str]) -> Value {
    puzc(["solve", &format!("puzzles/gallery/{name}.puz")]).args(options).json()
}

fn reason(source: &str) -> String {
    let printed = puzc_on("solve", source).run().exits(1).stdout;
    printed.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn glasses_are_solvable_just_when_the_rule_of_the_largest_prime_says() {
    let sweep = puzc(["solve", "puzzles/classics/glasses.puz", "--set=wells=3..=9", "--set=hands=1..=8"]);
    let lines = sweep.args(["--optimal", "--format=json"]).run().exits(0).json_lines();
    assert_eq!(lines.len(), (2..=8).sum::<usize>());
    for line in lines {
        let [wells, hands]: [u32; 2] =
            ["wells", "hands"].map(|name| line["params"][name].as_str().unwrap().parse().unwrap());
        let prime = [7, 5, 3, 2].into_iter().find(|&prime| wells.is_multiple_of(prime)).unwrap();
        let status = if hands * prime >= wells * (prime - 1) { "solved" } else { "unsolvable" };
        assert_eq!(line["status"], status, "{wells} wells, {hands} hands");
    }
}

#[test]
fn each_step_says_how_much_is_left() {
    let result = puzc(["solve", "puzzles/classics/glasses.puz"]).json();
    let steps = result["strategy"]["steps"].as_array().unwrap();
    assert_eq!(steps.iter().map(|step| step["left"].as_u64().unwrap()).collect::<Vec<_>>(), [5, 4, 3, 2, 1]);
}

#[test]
fn a_strategy_has_one_step_for_each_question_that_is_needed() {
    // A binary tree with a leaf for each of 101 floors.
    assert_eq!(gallery("egg-drop", &[])["strategy"]["steps"].as_array().unwrap().len(), 100);
}

#[test]
fn the_adversary_is_said_to_keep_three_coins_mixed() {
    let reason = reason(&include_str!("../puzzles/classics/coins.puz").replace("2..=16 = 4", "2..=16 = 3"));
    assert!(reason.contains("among these 2 states (up to `spin`)"), "{reason}");
    assert!(!reason.contains("[tails, tails, tails]"), "{reason}");
}

#[test]
fn two_secrets_that_no_move_tells_apart_are_named() {
    let reason =
        reason("state x: 0..<40 = secret\nmove ask(k in 0..<40) where k != 17 { observe x <= k }\ngoal known x");
    assert!(reason.contains("tells `x = 17` from `x = 18`"), "{reason}");
}

#[test]
fn a_fault_is_reported_with_the_moves_that_meet_it() {
    let source = "state x: 0..=3 = secret\nstart { assume x < 2 }\nmove up { x += 1 }\ngoal certain x == 0";
    let run = puzc_on("solve", source).run().exits(2);
    assert!(run.stderr.contains("up up up"), "{}", run.stderr);
}

#[test]
fn a_fault_that_no_belief_meets_is_harmless() {
    // Alone, 1 could go up to 2 and then out of range. But 0 is always possible too, and forbids going up.
    let source = "state x: 0..=2 = secret\nstart { assume x < 2 }\nmove up { require x > 0; x += 1 }\n\
                  move clear { x = 0 }\ngoal certain x == 0";
    assert_eq!(puzc_on("solve", source).json()["cost"], 1);
}

#[test]
fn states_that_are_too_many_to_list_are_met_one_by_one() {
    let source = "state x: 0..<3 = secret\nstate mark[0..<40]: bool = false\n\
                  move poke(i in 0..<40) { flip(mark[i]); observe mark[x] }\ngoal known x";
    let result = puzc_on("solve", source).json();
    assert_eq!([&result["cost"], &result["optimal"]], [&json!(2), &json!(true)]);
}

#[test]
fn a_quick_search_gives_a_strategy_and_a_true_bound() {
    let result = gallery("mastermind", &["--quick"]);
    assert!((5..=6).contains(&result["cost"].as_u64().unwrap()));
    assert!((4..=5).contains(&result["lower_bound"].as_u64().unwrap()));
}

#[test]
fn a_limit_gives_bounds_and_no_claim() {
    let result = gallery("mastermind", &["--set=pegs=5", "--set=colours=8", "--optimal", "--time-limit=300ms"]);
    assert!(result["status"] == "unknown" || result["status"] == "solved" && result["optimal"] == false, "{result}");
}

#[test]
fn strings_of_several_lines_can_be_seen_chosen_and_played() {
    let source = r#"
        const cards = [unlines(["a", "", " b"]), unlines([" c", " d "]), unlines(["e", "f"])]
        state x: 0..=2 = secret
        move turn(guess in cards) { observe cards[x]; choose card in cards; if card == guess == cards[x] { win } }
    "#;
    let answer = puzc_on("solve", source).json();
    assert_eq!((&answer["cost"], &answer["optimal"]), (&json!(2), &json!(true)));
}

#[test]
fn solve_runs_the_plan_that_explain_prints() {
    let file = "puzzles/gallery/fox-in-holes.puz";
    let names = |methods: &Value| -> Vec<Value> {
        methods.as_array().unwrap().iter().map(|method| method["name"].clone()).collect()
    };
    let planned = puzc(["explain", file, "--set=holes=17"]).json();
    let ran = names(&puzc(["solve", file, "--set=holes=17"]).json()["stats"]["methods"]);
    assert_eq!(ran, ["informed", "backward", "deepening", "small-listing", "greedy", "symmetry"]);
    assert_eq!(names(&planned["plan"]), [&ran[..5], &[json!("listing")], &ran[5..]].concat());
    assert_eq!(planned["method"], "deepening search over sets of possible states");
}

#[test]
fn a_method_that_does_not_apply_names_the_line_in_its_way() {
    let source = "state x: 0..<4 = secret\nmove step { x = (x + 1) % 4 }\nmove look with cost = 0 { observe x == 0 }\ngoal certain x == 0";
    let plan = puzc_on("explain", source).json();
    for (name, words) in [("backward", "`look` observes"), ("counting", "`look` can be free")] {
        let refusal = plan["refused"].as_array().unwrap().iter().find(|refusal| refusal["names"][0] == name).unwrap();
        assert!(refusal["obstacle"]["message"].as_str().unwrap().starts_with(words), "{refusal}");
        assert_eq!(refusal["obstacle"]["line"], 3);
    }
}
