//! Other tools' files, read and written. Each answer is worked out by hand in the comment beside it.

use std::io::Write;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{Puzc, Run, puzc};

/// Two 3-cycles that share a bead give the 60 even orders of five. `x` exchanges the wheels.
const WHEELS: &str = include_str!("fixtures/foreign/wheels.tws");

/// `A` carries slot 1 to 2 and twists what leaves slot 1; `B` is the same move in the newer form.
const TWISTS: &str = include_str!("fixtures/foreign/twists.def");

const KPUZZLE: &str = include_str!("fixtures/foreign/dials.json");

/// `A` carries three pieces round, and twists the one that it brings to the first slot.
const CYCLE: &str = include_str!("fixtures/foreign/cycle.json");

/// Two steps and a push.
const CORRIDOR: &str = "#######\n#@  $.#\n#######\n";

const LEVELS: &str = include_str!("fixtures/foreign/levels.sok");

/// Two dominoes fill a square in two ways, which a quarter turn exchanges. The second problem has no result.
const BURR: &str = include_str!("fixtures/foreign/burr.xmpuzzle");

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn puzc(&self, line: &str) -> Puzc {
        puzc(line.split(' ')).in_folder(self.0.path())
    }

    /// Runs a command on a file and on its import, which must agree on these fields.
    fn both(&self, command: &str, file: &str, fields: &[&str]) -> Value {
        self.write("imported.puz", self.puzc(&format!("import {file}")).run().exits(0).stdout);
        let answer = |file| pick(&self.puzc(&format!("{command} {file}")).json(), fields);
        assert_eq!(answer(file), answer("imported.puz"));
        answer(file)
    }
}

fn pick(object: &Value, fields: &[&str]) -> Value {
    fields.iter().map(|&field| object[field].clone()).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_twsearch_file_keeps_its_names_and_its_rotation() {
    let folder = Folder::with(&[("wheels.tws", WHEELS), ("scrambles.txt", "ScrambleAlg one\nBoth\nEnd\n")]);
    assert_eq!(folder.both("explore", "wheels.tws", &["states"]), json!(["60"]));
    let solved = |scramble| folder.puzc("solve wheels.tws --scramble").args([scramble]).json()["moves"].take();
    assert_eq!(solved("1L"), json!(["1L'"]));
    assert_eq!(solved("x 1L x"), json!(["R'"]));
    assert_eq!(solved("Both"), json!(["R'", "1L'"]));
    insta::assert_snapshot!(folder.puzc("import wheels.tws scrambles.txt").run().exits(0).stdout);
}

#[test]
fn twists_belong_to_the_slot_left_in_ksolve_and_to_the_slot_reached_in_the_newer_form() {
    let scrambles =
        "Scramble old\nC\n2 1\n0 1\nEnd\nScrambleState new\nC\n1 0\n0 1\nEnd\nScrambleAlg both\nA\nB'\nEnd\n";
    let folder = Folder::with(&[("twists.def", TWISTS), ("twists.scr", scrambles)]);
    folder.write("imported.puz", folder.puzc("import twists.def").run().exits(0).stdout);
    for file in ["twists.def", "imported.puz"] {
        let lines =
            folder.puzc(&format!("solve {file} --scrambles twists.scr --moves A --format json")).run().json_lines();
        assert_eq!(lines.iter().map(|line| line["moves"].clone()).collect::<Value>(), json!([["A'"], ["A'"], []]));
    }
    // The move has order 6, so the far side is one turn away, or three.
    assert_eq!(folder.both("explore", "twists.def", &["layers"]), json!([[1, 5]]));
    assert_eq!(folder.both("explore --set half_turns=false", "twists.def", &["layers"]), json!([[1, 2, 2, 1]]));
}

#[test]
fn unknown_twists_and_illegal_states_shrink_the_space() {
    // Only the first piece's twist is seen: 2 orders and 3 twists. Banning piece 2 from slot 1 leaves the even powers.
    let unknown = TWISTS.replacen("1 2\n", "1 2\n0 ?\n", 1) + "Move T\nC\n1 2\n1 0\nEnd\n";
    let folder = Folder::with(&[("unknown.tws", &unknown), ("illegal.tws", &format!("{TWISTS}Illegal C 1 2\n"))]);
    assert_eq!(folder.both("explore", "unknown.tws", &["states"]), json!(["6"]));
    assert_eq!(folder.both("explore", "illegal.tws", &["layers"]), json!([[1, 2]]));
}

#[test]
fn a_kpuzzle_derives_its_moves_and_reads_a_pattern() {
    let pattern = r#"{"D": {"pieces": [0, 1], "orientation": [2, 3]}}"#;
    let folder = Folder::with(&[("dials.json", KPUZZLE), ("pattern.json", pattern)]);
    // One dial shows 4 positions and the other 2.
    assert_eq!(folder.both("explore", "dials.json", &["states"]), json!(["8"]));
    assert_eq!(folder.puzc("solve dials.json --scrambles pattern.json").json()["cost"], 2);
}

#[test]
fn dlx_options_are_used_once_and_equal_ones_count_apart() {
    let count = |text| Folder::with(&[("a.txt", text)]).both("solve --count", "a.txt", &["solutions", "cost"]);
    // `a b`, twice over; the option with no primary item is dropped.
    assert_eq!(count("| note\n a b | x\na b\na b\nx\n"), json!(["2", 1]));
    // The two reds; or `a` alone with either `b`. The plain `x` shares with nothing.
    assert_eq!(count("a b | x\na x:red\na\nb x:red\nb x\n"), json!(["3", 2]));
    // Any two or all of three options.
    assert_eq!(count("2:3|a\na\na\na\n"), json!(["4", 2]));
    assert_eq!(count("a b\na b |7\na |2\nb\n"), json!(["2", 2]));
}

#[test]
fn a_collection_keeps_its_levels_and_its_words() {
    let folder = Folder::with(&[("levels.sok", LEVELS)]);
    assert_eq!(folder.both("solve", "levels.sok", &["moves"]), json!([["R"]]));
    assert_eq!(folder.both("solve --set problem=2", "levels.sok", &["moves"]), json!([["r", "R"]]));
    insta::assert_snapshot!(folder.puzc("import levels.sok").run().exits(0).stdout);
}

#[test]
fn burrtools_problems_are_counted_with_a_caveat() {
    let folder = Folder::with(&[]);
    folder.write("burr.xmpuzzle", gzip(BURR.as_bytes()));
    assert_eq!(folder.both("solve --count", "burr.xmpuzzle", &["solutions", "distinct"]), json!(["2", "1"]));
    // The coloured end fits the first cell and the spare one, and only from the first are both needed cells covered.
    assert_eq!(folder.both("solve --count --set problem=3", "burr.xmpuzzle", &["solutions"]), json!(["1"]));
    let Run { stdout, stderr, .. } = folder.puzc("import burr.xmpuzzle").run().exits(0);
    insta::assert_snapshot!(stdout + &stderr);
}

#[test]
fn a_scramble_may_put_rotations_in_brackets() {
    let scrambles = "// x exchanges the wheels\n[x: 1L]\n(Both)’ // undone\n(x 1L)2\n";
    let folder = Folder::with(&[("wheels.tws", WHEELS), ("scrambles.txt", scrambles)]);
    let lines = folder.puzc("solve wheels.tws --scrambles scrambles.txt --format json").run().exits(0).json_lines();
    let moves: Value = lines.iter().map(|line| line["moves"].clone()).collect();
    assert_eq!(moves, json!([["R'"], ["1L", "R"], ["1L'", "R'"]]));
    folder.write("imported.puz", folder.puzc("import wheels.tws scrambles.txt").run().exits(0).stdout);
    assert_eq!(folder.puzc("solve imported.puz --start scramble_2").json()["moves"], json!(["1L", "R"]));
}

#[test]
fn only_a_searched_move_in_half_turns_has_a_highest_order() {
    // Cycles of 7, 11 and 15 slots have order 1,155.
    let cycles = [1..=7, 8..=18, 19..=33].map(|cycle| cycle.clone().skip(1).chain(cycle.take(1)));
    let slots: Vec<String> = cycles.into_iter().flatten().map(|slot| slot.to_string()).collect();
    let text = format!("Set P 33 1\nSolved\nEnd\nMove A\nP\n{}\nEnd\nMoveAlias Twice A A\n", slots.join(" "));
    let folder = Folder::with(&[("high.tws", &text)]);
    let refusal = folder.puzc("solve high.tws --scramble A").run().exits(2).stderr;
    assert!(refusal.contains("order 1,024") && refusal.contains("--set half_turns=false"), "{refusal}");
    for (scramble, moves) in [("A", json!(["A'"])), ("Twice", json!(["A'", "A'"])), ("Twice'", json!(["A", "A"]))] {
        assert_eq!(
            folder.puzc("solve high.tws --set half_turns=false --scramble").args([scramble]).json()["moves"],
            moves
        );
    }
}

#[test]
fn a_pattern_hides_twists_from_the_goal() {
    // `A3` twists each piece once, which solves the pattern only because the twist of piece 0 does not matter.
    let pattern = r#"{"P": {"pieces": [0, 1, 2], "orientation": [0, 1, 1], "orientationMod": [1, 0, 0]}}"#;
    let seen = pattern.replace("[1, 0, 0]", "[0, 2, 0]");
    let folder = Folder::with(&[("cycle.json", CYCLE), ("hidden.json", pattern), ("seen.json", &seen)]);
    assert_eq!(folder.puzc("solve cycle.json --scrambles hidden.json").json()["moves"], json!(["A3"]));
    assert_eq!(folder.puzc("solve cycle.json --scrambles seen.json").json()["status"], "unsolvable");
    folder.puzc("verify cycle.json - --scramble").args([pattern]).stdin("A3").run().exits(0);
    folder.write("both.puz", folder.puzc("import cycle.json hidden.json").run().exits(0).stdout);
    assert_eq!(folder.puzc("solve both.puz --start pattern").json()["moves"], json!(["A3"]));
    folder.write("alone.puz", folder.puzc("import cycle.json").run().exits(0).stdout);
    let refusal = folder.puzc("solve alone.puz --scrambles hidden.json").run().exits(2).stderr;
    assert!(refusal.contains("orientationMod"), "{refusal}");
}

#[test]
fn an_orbit_that_is_not_declared_is_ignored_unless_it_may_be_misspelt() {
    let extra = CYCLE.replace(r#"{"P":"#, r#"{"GONE": {"permutation": [0]}, "P":"#);
    // To JavaScript these are the same numbers.
    let extra = extra.replace("[1, 2, 0]", "[1.0, 2.0, 0.0]");
    let misspelt = CYCLE.replace(r#""A": {"P""#, r#""A": {"Q""#);
    let pattern = r#"{"GONE": 1, "P": {"pieces": [0, 1, 2], "orientation": [1, 1, 1]}}"#;
    let folder = Folder::with(&[("extra.json", &extra), ("misspelt.json", &misspelt), ("pattern.json", pattern)]);
    assert_eq!(folder.both("explore", "extra.json", &["states"]), json!(["6"]));
    assert_eq!(folder.puzc("solve extra.json --scrambles pattern.json").json()["moves"], json!(["A3"]));
    assert!(folder.puzc("check misspelt.json").run().exits(2).stderr.contains("unknown orbit `Q`"));
}

#[test]
fn a_move_beats_a_derived_move_of_the_same_name() {
    let both = CYCLE.replace(r#""moves""#, r#""derivedMoves": {"A": "_"}, "moves""#);
    assert_eq!(Folder::with(&[("both.json", &both)]).both("explore", "both.json", &["states"]), json!(["6"]));
}

#[test]
fn dlx_names_are_whatever_knuth_allows() {
    let cases = [
        // `//` is an item: the first two options together, or the third.
        ("a // b\n// a\nb\na b //\n", "2"),
        ("// a\n// a\n//\na\n", "2"),
        // Here it begins comments, though the first would pass for a line of items.
        ("// items a b\na b\n// a\na\nb\n", "1"),
        ("a b |x y\na x\nb y\nb x\n", "1"),
        // Names that look alike stay apart.
        ("a\" a″ \"\"\" é e\u{301} \u{1}\na\" é\na″ e\u{301}\n\"\"\" \u{1}\n", "1"),
        // Any character is a colour. Each of three for `a` agrees with one for `b`.
        ("a b | x\na x::\na x:|\na x:\"\nb x::\nb x:|\nb x:\"\nb x:¦\n", "3"),
    ];
    for (text, count) in cases {
        assert_eq!(
            Folder::with(&[("a.dlx", text)]).both("solve --count", "a.dlx", &["solutions"]),
            json!([count]),
            "{text}"
        );
    }
}

#[test]
fn burrtools_figure_is_claimed_only_where_its_mirrors_are_ours() {
    let claims = |parts: &str| {
        // A cube of side 2, the two screws of four cells, and one cell.
        let shapes = ["########", "##_#___#", "###___#_", "#_______"];
        let shapes = shapes.map(|cells| format!(r#"<voxel x="2" y="2" z="2">{cells}</voxel>"#)).concat();
        let problem = format!(r#"<problem><shapes>{parts}</shapes><result id="0"/></problem>"#);
        let text = format!("<puzzle><shapes>{shapes}</shapes><problems>{problem}</problems></puzzle>");
        let warning = Folder::with(&[("a.xmpuzzle", &text)]).puzc("import a.xmpuzzle").run().exits(0).stderr;
        assert_ne!(warning.contains("own number"), warning.contains("may give fewer"), "{warning}");
        warning.contains("own number")
    };
    assert!(claims(r#"<shape id="1"/><shape id="3" count="4"/>"#));
    assert!(claims(r#"<shape id="3" min="0" max="8"/>"#));
    assert!(claims(r#"<shape id="1" min="0" max="2"/><shape id="2" min="0" max="2"/>"#));
    assert!(!claims(r#"<shape id="1" min="0" max="1"/><shape id="3" count="8"/>"#));
    assert!(!claims(r#"<shape id="1" min="0" max="2"/><shape id="2" min="0" max="1"/>"#));
    assert!(!claims(r#"<shape id="1" count="2"/><shape id="2"/><shape id="2"/>"#));
}

#[test]
fn banners_rules_and_empty_rows_do_not_hide_a_level() {
    let surroundings = [
        ("*********\nMy levels\n*********\n\n", ""),
        ("#############\n# My levels #\n#############\n\n", ""),
        ("# By me@example.org #\n", "\n#####\n"),
        ("_#_#_\n_____\n", ""),
        ("-#-#|5-\n4-\n", "-----\n"),
        ("# 1.\n", "Solution\nR\n"),
    ];
    for (before, after) in surroundings {
        let folder = Folder::with(&[("a.sok", &format!("{before}#####\n#@$.#\n#####\n{after}"))]);
        assert_eq!(folder.both("solve --set problem=1", "a.sok", &["moves"]), json!([["R"]]), "{before}");
        assert_eq!(folder.puzc("import a.sok").run().stderr, "", "{before}");
    }
    let folder = Folder::with(&[("a.xsb", &format!("#####\n#@$.#\n#####\n-----\n{CORRIDOR}").replace(' ', "\u{a0}"))]);
    assert_eq!(folder.both("solve --set problem=2", "a.xsb", &["cost"]), json!([3]));
}

#[test]
fn a_bad_level_is_left_out_and_the_rest_keep_their_numbers() {
    let cases = [
        ("#@$..#", "1 boxes but 2 goals"),
        ("# $. #", "0 players"),
        ("#@$.  ", "not walled in"),
        ("#@$.x#", "`x` is not a square"),
        ("#@$. # ; note", "`;` is not a square"),
        ("#@$.\t#", "a tab"),
    ];
    for (row, message) in cases {
        let folder = Folder::with(&[("a.xsb", &format!("# One\n######\n{row}\n######\n\n; two\n{CORRIDOR}"))]);
        assert_eq!(folder.both("solve --set problem=2", "a.xsb", &["cost"]), json!([3]));
        let warning = folder.puzc("solve a.xsb").run().exits(0).stderr;
        assert!(warning.contains("problem 1 is left out") && warning.contains(message), "{warning}");
        folder.puzc("solve a.xsb --set problem=1").run().exits(2);
    }
}

#[test]
fn lurd_is_read_and_printed() {
    let folder = Folder::with(&[("a.xsb", CORRIDOR)]);
    let verify = |solution: &str| folder.puzc("verify a.xsb - --format json").stdin(solution).run();
    let printed = folder.puzc("solve a.xsb").run().exits(0).stdout;
    assert!(printed.lines().any(|line| line == "rrR"), "{printed}");
    assert_eq!(folder.puzc("solve a.xsb").json()["moves"], json!(["r", "r", "R"]));
    let solutions = [
        ("rrR", 3),
        ("2rR", 3),
        ("r r R", 3),
        ("r\r\nrR\r\n", 3),
        ("walk((0, 1)) rR", 3),
        (&printed, 3),
        ("2(3(rl)rl)2rR", 19),
        ("r10(lr)rR", 23),
        ("r(rl)l2\nrR", 7),
    ];
    for (solution, cost) in solutions {
        assert_eq!(verify(solution).exits(0).json()["cost"], cost, "{solution}");
    }
    // The third step is a push.
    verify("rrr").exits(1);
    assert!(verify("rrxR").exits(2).stderr.contains("unknown move `x`"));
    assert!(verify("rr2").exits(2).stderr.contains("repeats nothing"));
    for scramble in ["rr", "2r", "r2"] {
        assert_eq!(folder.puzc("solve a.xsb --scramble").args([scramble]).json()["moves"], json!(["R"]));
    }
}

#[test]
fn line_ends_and_old_encodings_change_nothing() {
    for (name, text) in [("a.tws", WHEELS), ("a.json", KPUZZLE), ("a.dlx", "a b\na\nb\n"), ("a.xsb", LEVELS)] {
        let folder = Folder::with(&[(name, text)]);
        let clean = folder.puzc(&format!("import {name}")).run().exits(0).stdout;
        for end in ["\r\n", "\r", " \t\n"] {
            folder.write(name, format!("\u{feff}{}", text.replace('\n', end).trim_end()));
            assert_eq!(folder.puzc(&format!("import {name}")).run().exits(0).stdout, clean, "{name} {end:?}");
        }
    }
    let folder = Folder::with(&[]);
    folder.write("old.def", [b"# K\xe5re\n", WHEELS.as_bytes()].concat());
    assert_eq!(folder.both("explore", "old.def", &["states"]), json!(["60"]));
}

#[test]
fn a_move_takes_all_of_a_block_or_none() {
    // `A` turns pieces 1 to 3 about the hub, and `B` exchanges the slots 3 and 4.
    let loose = "Set P 4 1\nSet HUB 1 1\nSolved\nEnd\nMove A\nP\n2 3 1 4\nHUB\n1\n1\nEnd\nMove B\nP\n1 2 4 3\nEnd\n";
    let states = |more: &str| {
        Folder::with(&[("joined.def", &format!("{loose}{more}"))]).both("explore", "joined.def", &["states"])
    };
    let folder = Folder::with(&[("joined.def", &format!("{loose}Block\nP\n1 2\nEnd\n"))]);
    assert_eq!(folder.both("solve --scramble A --moves A", "joined.def", &["moves"]), json!([["A'"]]));
    for wrong in ["Block P 1 2\nEnd\n", "Block\nP\n1 2\nEnd\nMoveAlias C A B\n"] {
        folder.write("wrong.def", format!("{loose}{wrong}"));
        folder.puzc("check wrong.def").run().exits(2);
    }
    assert_eq!(states("Ignore\nP\n1 0 0 0\nEnd\n"), json!(["24"]));
    // Pieces 1 and 2 go round together in 3 ways. `B` is free in one, so either of the others may be beside them.
    assert_eq!(states("Block\nP\n1 2\nEnd\n"), json!(["6"]));
    // `B` cannot take piece 1 from the hub, so that has 3 slots, and the others lie in any of 6 ways.
    assert_eq!(states("Block\nP\n1\nHUB\n1\nEnd\n"), json!(["18"]));
    // Two blocks that share a piece are one, and the whole wheel is then joined.
    assert_eq!(states("Block\nP\n1 2\nEnd\nBlock\nP\n2 3\nEnd\n"), json!(["3"]));
}

#[test]
fn what_cannot_be_read_or_said_is_refused_by_name_and_line() {
    let cases = [
        ("pairs.def", format!("{TWISTS}ForbiddenPairs\nA B\nEnd\n")),
        ("block.def", format!("{TWISTS}Block\nC\n1 3\nEnd\n")),
        ("short.tws", WHEELS[..WHEELS.len() - 4].into()),
        ("twice.tws", WHEELS.replace("3 1 2", "3 1 1")),
        ("circle.tws", format!("{WHEELS}MoveSequence P Q\nMoveSequence Q P\n")),
        ("short.json", KPUZZLE[..60].into()),
        ("unknown.dlx", "alpha beta\nalpha bta\n".into()),
        ("open.xsb", "#####\n#@$. \n#####\n".into()),
        ("huge.sok", "#@$.999999#\n".into()),
        ("prisms.xmpuzzle", BURR.replace("type=\"0\"", "type=\"1\"")),
        ("wide.dlx", "a\0 \0b\0".into()),
    ];
    let folder = Folder::with(&[]);
    let mut messages = String::new();
    for (name, text) in cases {
        folder.write(name, text);
        messages += &folder.puzc(&format!("solve {name}")).run().exits(2).stderr;
    }
    folder.write("cut.xmpuzzle", &gzip(BURR.as_bytes())[..100]);
    folder.write("bomb.xmpuzzle", gzip(&vec![b' '; 65 << 20]));
    for name in ["cut.xmpuzzle", "bomb.xmpuzzle"] {
        messages += &folder.puzc(&format!("import {name}")).run().exits(2).stderr;
    }
    for (name, format) in [("gallery/jugs", "dlx"), ("gallery/jugs", "tws"), ("classics/top-spin", "tws")] {
        messages += &puzc(["export", &format!("puzzles/{name}.puz"), "--to", format]).run().exits(2).stderr;
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn a_round_trip_keeps_the_answers() {
    let cases = [
        ("gallery/queens.puz --set n=6", "dlx", "solve --count"),
        ("gallery/langford.puz", "dlx", "solve --count"),
        ("gallery/macmahon.puz --set rows=2 --set columns=2", "dlx", "solve --count"),
        ("../tests/conformance/board-optional.puz", "dlx", "solve --count"),
        ("../tests/conformance/cover-agree.puz", "dlx", "solve --count"),
        ("gallery/lights-out.puz --set n=3", "tws", "solve --count"),
        ("gallery/pocket-cube.puz --start easy", "tws", "solve --count"),
        ("gallery/pocket-cube.puz --start easy --set half_turns=false", "tws", "explore --depth 3"),
    ];
    let folder = Folder::with(&[]);
    for (puzzle, format, command) in cases {
        let on_original = |command: &str| puzc(format!("{command} puzzles/{puzzle}").split(' '));
        folder.write(&format!("out.{format}"), on_original(&format!("export --to {format}")).run().exits(0).stdout);
        let fields = ["solutions", "cost", "layers"];
        let wanted = pick(&on_original(command).json(), &fields);
        assert_ne!(wanted, json!([null, null, null]));
        assert_eq!(folder.both(command, &format!("out.{format}"), &fields), wanted, "{puzzle}");
    }
    for text in [TWISTS.replacen("1 2\n", "1 2\n0 ?\n", 1), format!("{TWISTS}Illegal C 1 2\n")] {
        folder.write("in.tws", text);
        folder.write("out.tws", folder.puzc("export in.tws --to tws").run().exits(0).stdout);
        assert_eq!(folder.both("explore", "out.tws", &["layers"]), folder.both("explore", "in.tws", &["layers"]));
    }
}
