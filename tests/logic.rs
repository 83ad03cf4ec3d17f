//! Puzzles with no moves, as a user meets them. `src/crosscheck/logic.rs` holds the solver to brute force.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::common::{puzc, puzc_on};

const LATIN: &str = r#"param n = 3
unknown entry[box(n, n)]: 1..=n
rule distinct(entry[r, *]) for r in 0..<n with says = "row " ++ text(r)
rule distinct(entry[*, c]) for c in 0..<n with says = "column " ++ text(c)
clue given[p in box(n, n)] = entry[p]
"#;
const SUDOKU: &str = "puzzles/gallery/number-place.puz";

fn texts(reasons: &Value) -> Vec<&str> {
    reasons.as_array().unwrap().iter().map(|reason| reason["text"].as_str().unwrap()).collect()
}

fn saved(source: &str) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().suffix(".puz").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    file
}

#[test]
fn a_solution_is_the_only_one_or_a_second_is_named() {
    let solved = |clues: &str| puzc_on("solve", LATIN).args(["--state", clues]).json();
    let only = solved("given = [(0, 0): 1, (1, 1): 3]");
    assert_eq!(only["final"], "entry = [1, 2, 3, 2, 3, 1, 3, 1, 2]");
    assert_eq!((&only["backend"], &only["unique"]), (&json!("logic"), &json!(true)));
    assert!(only.get("cost").is_none() && only.get("moves").is_none());
    let loose = solved("given[0, 0] = 1");
    assert!(loose["unique"] == false && loose["second"] != loose["final"]);
}

#[test]
fn a_contradiction_is_reported_at_its_lines() {
    let source = format!("{LATIN}start {{\n    given[0, 0] = 1\n    given[1, 1] = 2\n    given[0, 2] = 1\n}}\n");
    let run = puzc_on("solve", &source).run().exits(1);
    insta::assert_snapshot!(run.stdout + &run.stderr);
    let conflict = &puzc_on("solve", &source).json()["conflict"];
    assert_eq!(conflict.as_array().unwrap().iter().map(|reason| &reason["line"]).collect_vec(), [3, 7, 9]);
}

#[test]
fn steps_name_the_fewest_reasons() {
    let result = puzc_on("solve", LATIN).args(["--steps", "--state", "given = [(0, 0): 1, (1, 1): 3]"]).json();
    let steps = result["deductions"].as_array().unwrap();
    assert_eq!((steps.len(), &result["difficulty"]), (9, &json!(2)));
    assert_eq!(texts(&steps[0]["because"]), ["given[0, 0] = 1"]);
    assert_eq!((&steps[2]["place"], &steps[2]["value"]), (&json!("entry[0, 1]"), &json!("2")));
    assert_eq!(texts(&steps[2]["because"]), ["row 0", "column 1"]);
}

#[test]
fn all_that_solve_prints_can_be_verified() {
    for name in ["number-place", "zebra", "slitherlink", "most-knights", "bridges"] {
        let file = format!("puzzles/gallery/{name}.puz");
        for format in ["text", "json"] {
            let printed = puzc(["solve", &file, "--format", format]).run().exits(0).stdout;
            let typed = format!("\u{feff}{}", printed.replace('\n', " \r\n"));
            assert!(puzc(["verify", &file, "-"]).stdin(typed).run().exits(0).stdout.starts_with("Valid"));
        }
    }
}

#[test]
fn stored_solutions_are_read() {
    for fixture in ["tests/fixtures/zebra-1.txt", "tests/fixtures/zebra-1.json"] {
        puzc(["verify", "puzzles/gallery/zebra.puz", fixture]).run().exits(0);
    }
}

#[test]
fn verify_names_what_is_broken_or_missing() {
    let file = saved(LATIN);
    let verified = |text: &str| puzc(["verify"]).args([file.path()]).args(["-"]).stdin(text);
    let wrong = verified("entry = [[1, 2, 3], [2, 3, 1], [3, 1, 1]]").json();
    assert_eq!((&wrong["valid"], texts(&wrong["broken"])), (&json!(false), vec!["row 2", "column 2"]));
    assert!(
        verified("entry[0, *] = [1, 2, 3]")
            .run()
            .exits(2)
            .stderr
            .contains("no value for `entry[1, 0]`, nor for 5 more")
    );
    assert!(verified("entry[0, 0] = 4").run().exits(2).stderr.contains("outside"));
    let short = puzc(["verify", "puzzles/gallery/most-knights.puz", "-", "--set", "n=2"])
        .stdin("occupied = [true, true, true, false]");
    assert!(short.run().exits(1).stdout.contains("its value is 3, and the best is 4"));
}

#[test]
fn helpers_tell_no_solutions_apart() {
    let source = "unknown n: 1..=12\nunknown factor: 2..=6 with helper\nrule n % factor == 0 and n > factor\n";
    let listed = puzc_on("solve", source).args(["--all", "--format", "json"]).run().exits(0).json_lines();
    let composites =
        listed.iter().map(|it| it["final"].as_str().unwrap()[4..].parse::<u32>().unwrap()).sorted().collect_vec();
    assert_eq!(composites, [4, 6, 8, 9, 10, 12]);
    let file = saved(source);
    for (text, status) in [("n = 9", 0), ("n = 7", 1)] {
        puzc(["verify"]).args([file.path()]).args(["-"]).stdin(text).run().exits(status);
    }
}

#[test]
fn a_generated_puzzle_has_one_solution_and_no_spare_clue() {
    let small = ["--set", "box_rows=2", "--set", "box_columns=3"];
    let generated = |seed: &str| {
        puzc(["generate", SUDOKU, "--seed", seed]).args(small).json()["start"].as_str().unwrap().to_owned()
    };
    let start = generated("5");
    assert!(start == generated("5") && start != generated("6"));
    let count =
        |state: &str| puzc(["solve", SUDOKU, "--count", "--state", state]).args(small).json()["solutions"].clone();
    assert_eq!(count(&start), "1");
    let clues = start["given = [(".len()..start.len() - 1].split(", (").collect_vec();
    for rest in clues.iter().combinations(clues.len() - 1) {
        assert_ne!(count(&format!("given = [({}]", rest.iter().join(", ("))), "1");
    }
}

#[test]
fn generated_text_goes_into_the_file_and_meets_the_wishes() {
    let wishes = ["--seed", "1", "--count", "2", "--layout", "half-turn", "--difficulty", "2..=3", "--set", "n=4"];
    let text = puzc_on("generate", LATIN).args(wishes).run().exits(0).stdout;
    for start in ["seed_1", "seed_2"] {
        let result =
            puzc_on("solve", &format!("{LATIN}{text}")).args(["--set", "n=4", "--start", start, "--steps"]).json();
        assert!(result["unique"] == true && [json!(2), json!(3)].contains(&result["difficulty"]));
        let given = result["deductions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|step| texts(&step["because"])[0].starts_with("given"));
        let cells = given
            .map(|step| {
                step["place"].as_str().unwrap().bytes().filter(u8::is_ascii_digit).map(|it| it - b'0').collect_vec()
            })
            .collect_vec();
        assert!(
            !cells.is_empty() && cells.iter().all(|cell| cells.contains(&vec![3 - cell[0], 3 - cell[1]])),
            "{cells:?}"
        );
    }
}

#[test]
fn generate_gives_up_where_no_clues_suffice() {
    let source = "unknown a[0..<2]: 0..=1\nrule a[0] != a[1]\nclue total = sum(a)\n";
    assert!(puzc_on("generate", source).args(["--seed", "0"]).run().exits(3).stderr.contains("never fixed one"));
}

/// The clauses are solved here by trying every case, so that nothing of puzc's is relied on.
#[test]
fn exported_clauses_have_the_same_solutions() {
    let source = "unknown on[box(1, 3)]: bool\nrule connected(p for p in box(1, 3) if on[p])\nrule on[0, 0]\n";
    let text = puzc_on("export", source).args(["--to", "dimacs"]).run().exits(0).stdout;
    let numbers = |line: &str| line.split(' ').filter_map(|word| word.parse::<i64>().ok()).collect_vec();
    let clauses = text.lines().filter(|line| !line.starts_with(['c', 'p'])).map(numbers).collect_vec();
    let literal =
        |cell: usize| numbers(text.lines().find(|line| line.ends_with(&format!("on[0, {cell}] = true"))).unwrap())[0];
    fn can_hold(clauses: &[Vec<i64>], literal: i64) -> bool {
        let open = clauses.iter().filter(|clause| !clause.contains(&literal));
        let rest = open
            .map(|clause| clause.iter().copied().filter(|&it| it != -literal && it != 0).collect_vec())
            .collect_vec();
        rest.iter()
            .min_by_key(|clause| clause.len())
            .is_none_or(|clause| clause.iter().any(|&next| can_hold(&rest, next)))
    }
    let holds = |signs: [i64; 2]| {
        can_hold(&[clauses.clone(), vec![vec![signs[0] * literal(1)]]].concat(), signs[1] * literal(2))
    };
    assert_eq!([[-1, -1], [1, -1], [1, 1], [-1, 1]].map(holds), [true, true, true, false]);
}

#[test]
fn the_new_builtins_work_in_a_puzzle_with_moves() {
    let source = "state on[box(1, 5)]: bool = [true, false, false, false, true]
move toggle(p in box(1, 5)) { flip(on[p]) }
goal connected(p for p in box(1, 5) if on[p]) and product(runs(on)) == 3";
    assert_eq!(puzc_on("solve", source).json()["cost"], 3);
}

#[test]
fn what_needs_moves_is_refused() {
    for words in [
        "solve --scramble a",
        "solve --within 3",
        "solve --average",
        "solve --backend path",
        "explore",
        "export --to dlx",
    ] {
        let words = words.split(' ').collect_vec();
        assert!(puzc_on(words[0], LATIN).args(&words[1..]).run().exits(2).stderr.contains("logic puzzle"), "{words:?}");
    }
    let newcomer = puzc_on("solve", "state a: 0..=3 = 0\ngoal a == 2").run().exits(1).stderr;
    assert!(newcomer.contains("W0013") && newcomer.contains("`unknown`"));
}

#[test]
fn a_limit_leaves_no_claim() {
    let run =
        puzc(["solve", "puzzles/gallery/magic-square.puz", "--set=n=6", "--count", "--time-limit=1s", "--format=json"])
            .run()
            .exits(3);
    assert!(run.json().get("solutions").is_none() && run.json().get("unique").is_none());
}

#[test]
fn sheets_are_drawn_blank_and_solved() {
    let drawn = |name: &str, more: &[&str]| {
        let text = puzc(["solve", &format!("puzzles/gallery/{name}.puz")]).args(more).run().exits(0).stdout;
        text.split("\nSolution:").next().unwrap().to_owned()
    };
    let names = ["killer-sudoku", "skyscrapers", "nonogram", "slitherlink", "masyu", "bridges"];
    insta::assert_snapshot!(names.map(|name| drawn(name, &["--blank"]) + &drawn(name, &[])).join("\n"));
    let digits = |svg: String| svg.matches(r#"text-anchor="middle""#).count();
    let given = puzc(["solve", SUDOKU, "--steps"]).json()["deductions"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| texts(&it["because"])[0].starts_with("given"))
        .count();
    assert_eq!(
        [&["--format=svg", "--blank"][..], &["--format=svg"]].map(|more| digits(drawn("number-place", more))),
        [given, 81]
    );
}
