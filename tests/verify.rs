//! `puzc verify`: what it accepts, what it refuses, and the play that it shows.

use serde_json::{Value, json};

use crate::common::{Run, puzc, root};

const GLASSES: &str = "puzzles/classics/glasses.puz";
const COINS: &str = "puzzles/classics/coins.puz";
const CUBE: &str = "puzzles/gallery/pocket-cube.puz";
const RIVER: &str = "puzzles/gallery/river.puz";

fn fixture(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/fixtures").join(name)).unwrap()
}

fn verify(puzzle: &str, solution: &str) -> Run {
    puzc(["verify", puzzle, "-", "--format", "json"]).stdin(solution).run()
}

fn verify_source(source: &str, solution: &str) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    verify(file.path().to_str().unwrap(), solution)
}

#[track_caller]
fn cost(run: Run) -> u64 {
    run.exits(0).json()["cost"].as_u64().unwrap()
}

#[track_caller]
fn defeat(run: Run, fault: &str) -> Value {
    let result = run.exits(1).json();
    assert_eq!(result["valid"], false);
    assert!(result["play"]["fault"].as_str().unwrap().contains(fault), "{result}");
    result["play"].clone()
}

#[test]
fn stored_solutions_of_format_1_stay_valid() {
    assert_eq!(cost(verify(GLASSES, &fixture("glasses-1.txt"))), 5);
    assert_eq!(cost(verify(GLASSES, &fixture("glasses-1.json"))), 5);
    assert_eq!(cost(verify(RIVER, &fixture("river-1.json"))), 7);
}

#[test]
fn a_later_format_is_refused() {
    let run =
        verify(RIVER, &fixture("river-1.json").replace("\"format_version\": 1", "\"format_version\": 3")).exits(2);
    assert!(run.stderr.contains("in format 3"), "{}", run.stderr);
}

#[test]
fn what_solve_prints_is_valid() {
    let puzzles = ["glasses", "coins", "checker-cube"].map(|name| format!("puzzles/classics/{name}.puz"));
    let others =
        ["counterfeit", "egg-drop", "cerny", "nim", "jugs", "queens"].map(|name| format!("puzzles/gallery/{name}.puz"));
    for puzzle in puzzles.iter().chain(&others) {
        let object = puzc(["solve", puzzle]).json();
        let text = puzc(["solve", puzzle, "--steps"]).run().exits(0).stdout;
        for solution in [text, object.to_string()] {
            assert_eq!(cost(verify(puzzle, &solution)), object["cost"], "{puzzle}");
        }
    }
}

#[test]
fn a_strategy_may_be_typed_loosely() {
    let text = fixture("glasses-1.txt");
    let variants = [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace("     ", "\t"),
        text.replace(", ", ","),
        text.replace('[', "[ ").replace('\n', "  # a note\n\n"),
        text.replace("up", "Glass.up").replace("reach([0, 1])", "reach(0..<2)"),
        text.replace("see [down, down]", "see else"),
        text.replace("4. ", "40. ").replace("5. ", "50. "),
    ];
    for variant in variants {
        assert_eq!(cost(verify(GLASSES, &variant)), 5, "{variant}");
    }
}

#[test]
fn each_kind_of_flaw_is_found() {
    let text = fixture("glasses-1.txt");
    for (right, wrong, fault) in [
        ("     see [down, down]: choose [0, 2]\n", "", "no branch for seeing `[down, down]`"),
        ("4. reach([0, 1]): choose [0, 1]", "4. reach([0, 1])", "no answer"),
        ("4. reach([0, 1]): choose [0, 1]", "4. reach([0, 1]): choose [3]", "not on offer"),
        ("4. reach([0, 1]): choose [0, 1]", "4. reach([0, 1]): choose [0, 1]; choose []", "nothing asks"),
        ("4. reach([0, 1]): choose [0, 1]", "4. reach([0, 1]): choose [0, 1]; done", "not won"),
        ("4. reach([0, 1]): choose [0, 1]", "4. reach([0, 1]): choose [0]", "not won"),
    ] {
        defeat(verify(GLASSES, &text.replace(right, wrong)), fault);
    }
}

#[test]
fn the_defeating_play_can_be_followed_by_hand() {
    let play = defeat(verify(COINS, "turn([0, 1, 2, 3]) turn([0, 2]) turn([0, 1, 2, 3])"), "not won");
    let tails = |state: &Value| -> Vec<bool> {
        state.as_str().unwrap().split(',').map(|coin| coin.contains("tails")).collect()
    };
    let mut coins = tails(&play["state"]);
    for (step, turned) in play["steps"].as_array().unwrap().iter().zip([&[0, 1, 2, 3][..], &[0, 2], &[0, 1, 2, 3]]) {
        let after = tails(&step["state"]);
        let spun: Vec<bool> = (0..4).map(|coin| after[coin] != turned.contains(&coin)).collect();
        assert!((0..4).any(|turn| (0..4).all(|coin| spun[coin] == coins[(coin + turn) % 4])), "{play}");
        assert!(after.contains(&true));
        coins = after;
    }
    assert_eq!(play["steps"].as_array().unwrap().len(), 3);
}

/// The known solution: move `k` turns the coins of a row of Pascal's triangle, modulo 2, chosen by the ruler sequence.
fn ruler_sequence(coins: u32) -> Vec<String> {
    let row = |k: u32| coins - 1 - k.trailing_zeros();
    (1..1 << coins)
        .map(|k| format!("turn({:?})", (0..coins).filter(|coin| coin & row(k) == *coin).collect::<Vec<_>>()))
        .collect()
}

#[test]
fn a_long_strategy_is_checked_to_its_last_move() {
    let run =
        |moves: &[String]| puzc(["verify", COINS, "-", "--set=coins=8", "--format=json"]).stdin(moves.join(" ")).run();
    let mut moves = ruler_sequence(8);
    assert_eq!(cost(run(&moves)), 255);
    defeat(run(&moves[..254]), "not won");
    moves.swap(100, 101);
    defeat(run(&moves), "not won");
}

#[test]
fn sixteen_coins_take_65_535_moves() {
    // Only the 16 moves that are played are declared, since compiling all 65,535 takes longer than verifying.
    let moves = ruler_sequence(16);
    let played: Vec<&str> = (0..16).map(|bit| &moves[(1 << bit) - 1]["turn".len()..]).collect();
    let source = std::fs::read_to_string(root().join(COINS)).unwrap().replace("2..=16 = 4", "2..=16 = 16");
    let source = source.replace("subsets(0..<coins)", &format!("[{}]", played.join(", ")));
    assert_eq!(cost(verify_source(&source, &moves.join("\n"))), 65_535);
}

#[test]
fn a_sequence_stops_at_its_first_goal_and_a_cover_is_judged_by_its_end() {
    assert_eq!(cost(verify_source("state x: 0..=3 = 0\nmove up { x += 1 }\ngoal x == 2", "up up up")), 2);
    let cover = "state x: 0..=3 = 0\nmove up { take(x) }\ngoal x == 2";
    assert_eq!(cost(verify_source(cover, "up up")), 2);
    defeat(verify_source(cover, "up up up"), "not won");
    defeat(verify_source(cover, "up up up up"), "illegal");
}

#[test]
fn an_illegal_move_ends_the_play() {
    let play = defeat(verify(RIVER, "row(goat), row_alone, row(goat)"), "illegal");
    assert_eq!(play["steps"][2]["id"], 3);
    defeat(verify(RIVER, "row(wolf)"), "`never`");
    defeat(verify(RIVER, ""), "not won");
}

#[test]
fn the_cost_is_that_of_the_dearest_real_play() {
    let source = "state x: 0..=1 = secret
        move look { observe x }
        move pay with cost = 10 { }
        move try(k in 0..=1) { if x == k { win } }";
    // Step 3 is reached at a cost of 11 only by the secret that it wins against.
    let strategy = "1. look\n  see 0: go 2\n  see 1: go 3\n2. pay\n3. try(0)\n4. try(1): done";
    assert_eq!(cost(verify_source(source, strategy)), 12);
}

#[test]
fn an_answer_must_be_given_and_be_right() {
    let source =
        "state x: 0..=2 = secret\nstart { observe x == 0 }\nmove ask(k in 0..=2) { observe x == k }\ngoal known x";
    let strategy = "start\n  see true: done 0\n  see false: go 1\n1. ask(1)\n  see true: done 1\n  see false: done 2";
    assert_eq!(cost(verify_source(source, strategy)), 1);
    assert_eq!(
        defeat(verify_source(source, &strategy.replace("done 2", "done 1")), "answer")["steps"][0]["saw"],
        json!(["false"])
    );
    defeat(verify_source(source, &strategy.replace("done 2", "done")), "answer");
    assert_eq!(cost(verify_source(source, "ask(2)")), 1);
    defeat(verify_source(source, "ask(0)"), "answer");
}

#[test]
fn silence_and_being_asked_are_observations() {
    let source = "state x: 0..=2 = secret
        move peek { if x == 1 { observe 7 } else if x == 2 { choose c in [0] } }
        goal known x";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let solved = puzc(["solve"]).args([file.path()]).run().exits(0).stdout;
    assert_eq!(cost(verify_source(source, &solved)), 1);
    defeat(verify_source(source, "1. peek\n see 7: done 1\n see nothing: done 0"), "no answer");
}

#[test]
fn moves_are_read_by_their_given_names_with_powers_and_choices() {
    let source = "state x: 0..<20 = 0
        move add(k in [1, 2]) with name = \"#(\" ++ text(k), powers { x = (x + k) % 20 }
        move A with name = \"A:\" { x = (x + 5) % 20 }
        move pick { choose k in [3, 4]; x = (x + k) % 20 }
        goal x == 19";
    assert_eq!(cost(verify_source(source, "#(1'")), 1);
    assert_eq!(cost(verify_source(source, "#(23 pick[ 1 + 2 ] A: A:")), 4);
    verify_source(source, "A:'").exits(2);
}

/// Each pair is written out by hand, from the definitions of a commutator and a conjugate.
#[test]
fn a_cubers_shorthand_is_written_out() {
    let cases = [
        ("(R U)2", "R U R U"),
        ("2(R U) F", "R U R U F"),
        ("(R U2 F')'", "F U2 R'"),
        ("(R, U)2’", "U' R' U' R'"),
        ("[R, U]", "R U R' U'"),
        ("[R U: F]2", "R U F2 U' R'"),
        ("[F: [R,U']]'", "F U' R U R' F'"),
        ("F(R U R' U')F'", "F R U R' U' F'"),
        ("F’ R′ . U‘ (R)0 ()4000000000", "F' R' U'"),
        ("R// first\n(U // second\n F) # third", "R U F"),
    ];
    let scrambled = |scramble| puzc(["solve", CUBE, "--scramble", scramble]).json()["start"].take();
    for (short, long) in cases {
        assert!(scrambled(long).is_string());
        assert_eq!(scrambled(short), scrambled(long), "{short}");
    }
    let undone = puzc(["verify", CUBE, "-", "--scramble", "R U R' U'"]).stdin("[U, R] // the inverse").json();
    assert_eq!(undone["cost"], 4);
}

#[test]
fn brackets_that_touch_a_move_stay_its_own() {
    let source = "state x: 0..<100 = 0
        move pick(k in [0, 1]) { choose n in [2, 3]; x += k + n }
        move add(k in [1, 5]) with inverse { x = (x + k) % 100 }
        goal x == 13";
    assert_eq!(cost(verify_source(source, "(pick(0)[2] pick(1)[2])2 [add(5): pick(0)[3]]")), 7);
    assert_eq!(cost(verify_source(source, "(add(5))3 (add(1)’)2")), 5);
    let mistakes = [
        ("(pick(0)[2])'", "has no inverse"),
        ("pick(0) [2]", "remove the space"),
        ("(add(1)", "unclosed `(`"),
        ("[add(1), add(5), add(1)]", "more than two parts"),
        ("(add(1))x2", "not a power"),
        ("((add(1))2000)2000", "the limit is 1,000,000"),
        ("(add(1) ad(5))'", "<stdin>:1:9"),
        (&"(".repeat(10_000), "nest more than 100"),
    ];
    for (solution, message) in mistakes {
        let run = verify_source(source, solution).exits(2);
        assert!(run.stderr.contains(message), "{}", run.stderr);
    }
}

#[test]
fn mistakes_in_a_solution_are_pointed_at() {
    let cases = [
        (RIVER, "row(goat)\nrow_alon"),
        (RIVER, "row(goat) row(gaot)"),
        (RIVER, "row(goat) row(farmer)"),
        (RIVER, "row(goat row_alone"),
        (RIVER, "row(goat)'"),
        (RIVER, "{\"moves\": [\"row(goat)\", \"rwo(wolf)\"]}"),
        (RIVER, "{\"moves\": [\"row(goat)\","),
        (RIVER, "{\"status\": \"unsolvable\"}"),
        (GLASSES, "1. reach([0, 1])\n     see [up, up]: choose []; go 1"),
        (GLASSES, "1. reach([0, 1])\n     see [up, up]: go 3"),
        (GLASSES, "1. reach([0, 1])\n     see [up, up]: done\n     see [up,up]: done"),
        (GLASSES, "1. reach([0, 1])\n     see [up, dwon]: done"),
        (GLASSES, "1. reach([0, 1])\n     if [up, up]: done"),
        (GLASSES, "2. reach([0, 1])\n1. reach([0, 1])"),
    ];
    let report = cases.map(|(puzzle, solution)| verify(puzzle, solution).exits(2).stderr).concat();
    insta::assert_snapshot!(report);
}

/// `PUZC_FUZZ_ROUNDS` makes it run for longer.
#[test]
fn damaged_solutions_never_crash_it() {
    let rounds = std::env::var("PUZC_FUZZ_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    let source = std::fs::read_to_string(root().join(GLASSES)).unwrap();
    let samples =
        [fixture("glasses-1.txt"), fixture("glasses-1.json"), "Moves:\nreach([0, 1])[[0]], reach([0, 2])[[]]".into()];
    let words = "( ) [ ] { } \" \"\"\" \\ : ; , # // ’ ' . 0 9 99999999999999999999 é \u{a0} start see or else nothing asked choose go done";
    let words: Vec<&str> = words.split(' ').chain([" ", "\n", "\r", "\t", ""]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut verdicts = [0; 3];
    for _ in 0..rounds / 100 {
        // A puzzle keeps every text that it has been given.
        let puzzle = puzc::compile(&source, &[]).unwrap();
        for _ in 0..100 {
            let mut letters: Vec<char> = random.choice(&samples).unwrap().chars().collect();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..=letters.len());
                let end = letters.len().min(at + random.choice([0, 1, 1, 5, 40]).unwrap());
                letters.splice(at..end, random.choice(&words).unwrap().chars());
            }
            verdicts[match puzzle.verify(&String::from_iter(letters)) {
                Ok(puzc::Verdict::Valid(cost)) => {
                    assert!(cost >= 5, "no strategy beats five moves");
                    0
                }
                Ok(puzc::Verdict::Invalid(_)) => 1,
                Err(_) => 2,
            }] += 1;
        }
    }
    assert!(!verdicts.contains(&0), "{verdicts:?}");
}
