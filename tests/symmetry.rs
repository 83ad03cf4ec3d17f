//! Claims are proved, refuted with a counter-example, or left unused with a warning.

use crate::common::{self, puzc, puzc_on};

/// Too many states to try, so that only structure can prove anything.
const BALLAST: &str = "state ballast[0..<20]: bool = false\nmove stir(i in 0..<20) { flip(ballast[i]) }\n";

#[track_caller]
fn codes(source: &str) -> Vec<String> {
    let report = puzc_on("check", source).json();
    let diagnostics = report["diagnostics"].as_array().cloned().unwrap_or_default();
    let codes = diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap().to_owned());
    codes.filter(|code| code.starts_with('E') || code == "W0008").collect()
}

#[track_caller]
fn assert_proved_by_structure(source: &str) {
    assert_eq!(codes(&format!("{BALLAST}{source}")), [""; 0], "{source}");
}

#[test]
fn the_shipped_claims_are_proved_at_sizes_past_exhaustion() {
    for (file, sets) in [
        ("classics/barrel", &["metric=turn"][..]),
        ("classics/top-spin", &[]),
        ("gallery/counterfeit", &["n=120"]),
        ("gallery/hanoi", &["pegs=5", "discs=20"]),
        ("gallery/langford", &["n=16"]),
        ("gallery/lights-out", &["n=9"]),
        ("gallery/macmahon", &[]),
        ("gallery/mastermind", &["colours=8"]),
        ("gallery/queens", &["n=20"]),
        ("gallery/rubiks-cube", &[]),
    ] {
        let run =
            puzc(["check", &format!("puzzles/{file}.puz")]).args(sets.iter().flat_map(|set| ["--set", set])).run();
        assert!(!run.exits(0).stderr.contains("W0008"), "{file}");
    }
}

#[test]
fn structure_sees_through_the_way_a_rule_is_written() {
    for source in [
        // Writes that only make sense behind their guards.
        "state x: 0..<50 = 9\nmove up { require x < 49; x += 1 }\nmove down { require x > 0; x -= 1 }\n\
         symmetry mirror { x = 49 - x }\ngoal x == 0 or x == 49",
        // A count, and the count of the rest.
        "state a[0..<40]: bool = false\nmove toggle(i in 0..<40) { flip(a[i]) }\nsymmetry invert { flip(a) }\n\
         goal count(a) == 20",
        // Arithmetic on two places.
        "state q[0..<12]: 0..<12 = 0\nmove put(i in 0..<12, v in 0..<12) { q[i] = v }\n\
         symmetry mirror { q = [11 - v for v in q] }\nsymmetry upend { reverse(q) }\n\
         goal all(q[i] != q[j] and abs(q[i] - q[j]) != j - i for i in 0..<12 for j in i + 1..<12)",
        // A dynamic index.
        "state a[0..<30]: bool = true\nstate p: 0..<30 = 0\nmove step(d in [1, -1]) { p = (p + d) % 30; flip(a[p]) }\n\
         symmetry spin { rotate(a); p = (p + 1) % 30 }\nsymmetry mirror { reverse(a); p = 29 - p }\ngoal not any(a)",
        // Not a relabelling.
        "state x: 0..<5 = 1\nstate y: 0..<5 = 0\nmove next { x = (x + 1) % 5; y = (y + 1) % 5 }\n\
         symmetry shear { x = (2 * y - x) % 5 }\ngoal x == y",
        // Observations in another order, and under other names.
        "state a[0..<4]: bool = secret\nmove peek(i in 0..<4, j in 0..<i) { observe a[i]; observe not a[j] }\n\
         symmetry mirror { reverse(a) }\nsymmetry invert { flip(a) }\ngoal known a",
    ] {
        assert_proved_by_structure(source);
    }
}

#[test]
fn a_claim_may_hold_only_up_to_the_secret_that_begins_every_move() {
    let source = "state a[0..<24]: bool = [true] ++ [false] * 23\nsymmetry spin { rotate(a) }\n\
                  symmetry mirror { reverse(a) }\nmove one { secret spin; flip(a[0]) }\ngoal not any(a)";
    assert_eq!(codes(source), [""; 0]);
}

#[test]
fn values_from_two_statements_are_not_renamed_apart() {
    // `left` shows the same whatever `side` is just when `a` is true; its mirror image would need `b` to be false.
    let source = "state side: bool = secret\nstate a: bool = secret\nstate b: bool = secret\n\
                  move left { if side { observe a } else { observe true } }\n\
                  move right { if side { observe not b } else { observe true } }\n\
                  symmetry exchange { swap(a, b) }\ngoal known side";
    assert_eq!(codes(source), ["E0501"]);
}

const JAMMED: &str = "state a: bool = false\nstate b: bool = false\nstate jammed: bool = false\n\
                      move left { require not jammed; a = true }\nmove right { b = true }\n\
                      symmetry exchange { swap(a, b) }\ngoal a and b\n";

#[test]
fn an_undecided_claim_is_a_warning_that_costs_only_distinct() {
    let source = format!("{JAMMED}{BALLAST}");
    insta::assert_snapshot!(puzc_on("check", &source).run().exits(0).stderr);
    assert_eq!(puzc_on("solve", &source).json()["cost"], 2);
    puzc_on("solve", &source).args(["--all", "--distinct"]).run().exits(2);
}

#[test]
fn a_claim_is_decided_up_to_a_hundred_thousand_states() {
    let counter = "state n: 0..<25000 = 0\nmove tick { n = (n + 1) % 25000 }\n";
    assert_eq!(codes(&format!("{JAMMED}{counter}")), [""; 0]);
    let late_jam = "move jam { require n == 9999; jammed = true; n = 0 }\n";
    assert_eq!(codes(&format!("{JAMMED}{}{late_jam}", counter.replace("25000", "10000"))), ["E0501"]);
}

#[test]
fn random_plays_refute_what_is_far_from_the_start() {
    let slow_jam = "state n: 0..=12 = 0\nmove tick { n = min(n + 1, 12); jammed = n == 12 }\n";
    assert_eq!(codes(&format!("{JAMMED}{BALLAST}{slow_jam}")), ["E0501"]);
}

#[test]
fn without_symmetry_only_the_claims_that_secret_names_are_checked() {
    let lamps = "state lamp[0..<2]: bool = false\nsymmetry exchange { reverse(lamp) }\ngoal lamp[0]\n";
    let solve = |moves: &str| puzc_on("solve", &format!("{lamps}{moves}")).args(["--no-symmetry"]).run();
    solve("move on { lamp[0] = true }").exits(0);
    assert!(solve("move on { secret exchange; lamp[0] = true }").exits(2).stderr.contains("E0501"));
}

#[test]
fn a_move_too_large_to_list_needs_its_items_permuted_freely() {
    let puzzle = |claim: &str| {
        format!(
            "state x: 0..<40 = secret\nmove ask(some in subsets(0..<40)) {{ observe x in some }}\ngoal known x\n{claim}"
        )
    };
    assert_eq!(codes(&puzzle("symmetry exchange(i in 1..<40) { relabel(x, [i - 1, i]) }")), [""; 0]);
    assert_eq!(codes(&puzzle("symmetry spin { x = (x + 1) % 40 }\nsymmetry first { relabel(x, [0, 1]) }")), [""; 0]);
    assert_eq!(codes(&puzzle("symmetry spin { x = (x + 1) % 40 }")), ["E0601"]);
}

#[test]
fn distinct_follows_choices_and_claims_that_are_not_relabellings() {
    let distinct = |source: &str| {
        let report = puzc_on("solve", source).args(["--count"]).json();
        [report["solutions"].clone(), report["distinct"].clone()]
    };
    // Three lamps in any order: the mirror pairs the six orders.
    let lamps = "state lit[0..<3]: bool = false\nmove light { choose i in 0..<3; lit[i] = true }\n\
                 symmetry mirror { reverse(lit) }\ngoal all(lit)";
    assert_eq!(distinct(lamps), ["6", "3"]);
    // The gap closes by two steps up or two down, and the shear exchanges those.
    let gap = "state x: 0..<4 = 2\nstate y: 0..<4 = 0\nmove step(d in [1, -1]) { x = (x + d) % 4 }\n\
               symmetry shear { x = (2 * y - x) % 4 }\ngoal x == y";
    assert_eq!(distinct(gap), ["2", "1"]);
}

#[test]
fn each_kind_of_false_claim_has_its_counter_example() {
    let mut messages = String::new();
    for path in common::files_in("tests/conformance/bad", "puz") {
        if path.file_name().unwrap().to_string_lossy().starts_with("symmetry-") {
            messages +=
                &puzc_on("check", &std::fs::read_to_string(common::root().join(path)).unwrap()).run().exits(2).stderr;
        }
    }
    for source in [
        "state x: 0..<4 = secret\nmove ask(k in 1..<4) { observe x < k }\nsymmetry mirror { x = 3 - x }\ngoal known x == 0",
        "state x: 0..<3 = 0\nmove next { x = (x + 1) % 3 }\nsymmetry only { require x < 2 }\ngoal x == 1",
        &format!("{JAMMED}move jam {{ jammed = true }}"),
    ] {
        messages += &puzc_on("check", source).run().exits(2).stderr;
    }
    insta::assert_snapshot!(messages);
}

/// The glasses, with `body` after the spin.
fn glasses(wells: usize, hands: usize, body: &str) -> String {
    format!(
        "state glass[0..<{wells}]: bool = secret\nsymmetry spin {{ rotate(glass) }}\nsymmetry mirror {{ reverse(glass) }}
        symmetry invert {{ flip(glass) }}\ngoal same(glass)
        move reach(felt in subsets(0..<{wells}, {hands})) {{ secret spin; {body} }}"
    )
}

#[test]
fn the_order_of_chooses_does_not_count() {
    let in_turn = "observe glass[felt]; for w in felt { choose turn in bool; if turn { flip(glass[w]) } }";
    // With a look between the choices that shows nothing new, the form of the rules is not enough.
    let looking_again = "let was = glass; observe glass[felt]
        for w in felt { observe was[w]; choose turn in bool; if turn { flip(glass[w]) } }";
    for body in [in_turn, looking_again] {
        assert_eq!(codes(&glasses(6, 4, body)), [""; 0], "{body}");
        // As in `glasses.puz`, where the glasses to turn are chosen at once.
        assert_eq!(puzc_on("solve", &glasses(6, 4, body)).json()["cost"], 5, "{body}");
    }
    assert_eq!(codes(&glasses(9, 6, in_turn)), [""; 0]);
    for pick in ["choose", "secret"] {
        assert_proved_by_structure(&format!(
            "state a[0..<6]: bool = secret\nsymmetry mirror {{ reverse(a) }}\ngoal all(a)
            move set(some in subsets(0..<6, 3)) {{ for i in some {{ {pick} value in bool; a[i] = value }} }}"
        ));
    }
}

#[test]
fn choices_in_another_order_are_counted_alike() {
    // Each outer lamp is lit by a move of its own, in either order. The mirror exchanges the two solutions.
    let source = "state lit[0..<3]: bool = false\nsymmetry mirror { reverse(lit) }\ngoal lit == [true, false, true]
        move set(i in 0..<2) { for j in [i, i + 1] { choose on in bool; lit[j] = on } }";
    let report = puzc_on("solve", source).args(["--count"]).json();
    // The first move may leave the middle lamp either way, since the second sets it again.
    assert_eq!([&report["solutions"], &report["distinct"]], ["4", "2"]);
}

#[test]
fn choosing_before_a_look_is_not_choosing_after_it() {
    let source =
        "state x[0..<2]: bool = secret\nstate y[0..<2]: bool = false\nsymmetry exchange { reverse(x); reverse(y) }
        move early { choose k in bool; observe x[0]; y[0] = k }\nmove late { observe x[1]; choose k in bool; y[1] = k }
        goal certain x == y";
    let refusal = puzc_on("check", source).run().exits(2).stderr;
    assert!(refusal.contains("E0501") && refusal.contains("knows something else when choosing"), "{refusal}");
}

#[test]
fn a_true_claim_is_never_refused_for_the_way_a_move_is_written() {
    let pair = |left: &str, right: &str| {
        format!(
            "state x[0..<2]: bool = secret\nsymmetry exchange {{ reverse(x) }}\ngoal certain all(x)
            move left {{ {left} }}\nmove right {{ {right} }}"
        )
    };
    let ring = "state at: 0..<4 = 0\nsymmetry mirror { at = (4 - at) % 4 }\ngoal at == 2
        move step { choose k in 0..<2; at = [[1, 3], [0, 2], [1, 3], [0, 2]][at][k] }";
    for (source, cost) in [
        // A choice that is none, a choice offered twice, and a coin that is tossed for nothing.
        (&*pair("x[0] = true", "choose k in [true]; x[1] = k"), 2),
        (&pair("choose k in bool; x[0] = k", "choose k in 0..<3; x[1] = k > 0"), 2),
        (&pair("x[0] = true", "secret coin in bool; observe coin; x[1] = true"), 2),
        // Which `k` mirrors which depends on the state, but the player knows it.
        (ring, 2),
    ] {
        assert_eq!(codes(source), ["W0008"], "{source}");
        assert_eq!(puzc_on("solve", source).json()["cost"], cost, "{source}");
    }
}

#[test]
fn a_counter_example_is_short_however_much_a_move_can_do() {
    let body =
        "observe glass[felt]; for w in felt { choose turn in bool; if turn and w != felt[1] { flip(glass[w]) } }";
    let report = puzc_on(
        "check",
        &glasses(6, 5, body).replace("symmetry spin { rotate(glass) }", "").replace("secret spin;", ""),
    )
    .json();
    let refusal = &report["diagnostics"][0];
    assert_eq!(refusal["code"], "E0501");
    let notes = refusal["notes"].as_array().unwrap();
    assert!(notes.len() > 2 && notes.iter().all(|note| note.as_str().unwrap().len() < 500), "{refusal}");
}

#[test]
fn turns_that_always_do_the_same_keep_their_own_images() {
    // `a` and `b` never differ, so the two moves are twins, and the exchange leaves each where it is.
    let source = "state a: bool = true\nstate b: bool = true\nstate x: bool = false\nmove left { x = a }
        move right { x = b }\nsymmetry exchange { swap(a, b) }\ngoal x";
    let report = puzc_on("solve", source).args(["--count"]).json();
    assert_eq!([&report["solutions"], &report["distinct"]], ["2", "2"]);
}

fn queens_without_claims() -> String {
    let text = std::fs::read_to_string(common::root().join("puzzles/gallery/queens.puz")).unwrap();
    text.lines()
        .filter(|line| !line.starts_with("symmetry") && !line.starts_with("expect"))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn symmetries_that_are_found_can_be_pasted_in() {
    let glasses = "state up[0..<5]: bool = secret
        move turn(i in 0..<5) { observe up[i]; flip(up[(i + 1) % 5], up[(i + 4) % 5], up[i]) }\ngoal all(up)";
    let mixed = r#"state a: ["x", "y"] = "x"
state b: [3, 4] = 3
        move left { require a == "x"; a = "y" }
move right { require b == 3; b = 4 }
goal a == "y" and b == 4"#;
    let colours = "state c[0..<3]: 0..<3 = 0\nmove paint(i in 0..<3, k in 0..<3) { c[i] = k }\ngoal distinct(c)";
    // The square's group, and each corner's exchange with the diagonal that has only that square; the pentagon's group; one
    // exchange; and any order of three places and of three colours.
    for (source, order) in [(&*queens_without_claims(), "128"), (glasses, "10"), (mixed, "2"), (colours, "36")] {
        let before = puzc_on("explain", source).json();
        assert_eq!((before["symmetries"].as_array().unwrap().len(), before["symmetry_order"].as_str()), (0, Some("1")));
        let lines: Vec<&str> =
            before["found_symmetries"].as_array().unwrap().iter().filter_map(|line| line.as_str()).collect();
        let pasted = format!("{source}\n{}", lines.join("\n"));
        assert!(codes(&pasted).is_empty(), "{pasted}");
        let after = puzc_on("explain", &pasted).json();
        assert_eq!(
            (after["symmetry_order"].as_str(), after["found_symmetries"].as_array().map(Vec::len)),
            (Some(order), Some(0)),
            "{pasted}"
        );
        assert_eq!(
            puzc_on("explain", source).args(["--no-symmetry"]).json()["found_symmetries"],
            serde_json::json!([])
        );
    }
}

#[test]
fn found_symmetries_shorten_a_count_but_make_no_classes() {
    let count = |options: &[&str]| {
        puzc_on("solve", &queens_without_claims()).args(["--count", "--set=n=13"]).args(options).json()
    };
    let (with, without) = (count(&[]), count(&["--no-symmetry"]));
    // The classical count.
    for result in [&with, &without] {
        assert_eq!((result["solutions"].as_str(), result["distinct"].as_str()), (Some("73712"), Some("73712")));
    }
    let nodes = |result: &serde_json::Value| result["stats"]["nodes"].as_u64().unwrap();
    assert!(2 * nodes(&with) < nodes(&without), "{with} {without}");
}
