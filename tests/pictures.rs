//! Pictures: in the terminal, as SVG and as dot.

use crate::common::{files_in, puzc, puzc_on, root};

const LAMPS: &str = "state lamp[0..<3]: bool = false
move press(i in 0..<3) { flip(lamp[i]) }
goal lamp == [true, false, false]
";

/// The picture under a heading of `solve`'s text, without its margin.
fn drawn(text: &str, heading: &str) -> String {
    let (_, rest) = text.split_once(&format!("\n{heading}:\n")).unwrap_or_else(|| panic!("{text}"));
    let lines = rest.lines().take_while(|line| line.is_empty() || line.starts_with("  "));
    lines.map(|line| line.get(2..).unwrap_or_default()).collect::<Vec<_>>().join("\n").trim_end().into()
}

fn end_of(source: &str) -> String {
    let run = puzc_on("solve", source).run().exits(0);
    assert!(!run.stderr.contains("W0009"), "{}", run.stderr);
    // A packing leads with its picture.
    let has_end = run.stdout.contains("\nEnd:\n");
    drawn(&if has_end { run.stdout } else { run.stdout.replacen("\n\n", "\nEnd:\n", 1) }, "End")
}

fn words_in(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| Some(node.text()?.into()))
        .collect()
}

#[test]
fn shows_are_laid_out() {
    let cases = [
        ("", "lamp: ● · ·"),
        ("show lamp with labels = [true: \"on\"], caption = \"now\"", "now: on  ·  ·"),
        ("show lamp with numbered", "0 1 2\n● · ·"),
        ("show lamp with at = [(7, -1), (8, 0), (8, 1)]", "●\n  · ·"),
        ("show [[1, 2], [3, 4]]", "1 2\n3 4"),
        ("show [\"a\": 1, \"bee\": 2]", "  a bee\n  1   2"),
        ("show 1..=4 with at = ring", "    1\n4       2\n    3"),
        ("show 1..=8 with at = oval", "  1 2 3\n8       4\n  7 6 5"),
        ("show 1..=3 with frames = [[0, 1]]", "┌─────┐\n│ 1 2 │ 3\n└─────┘"),
        ("show chart(\"a b/ c\") with grid = hex", "a b\n c"),
        ("show chart(\"abc\") with grid = triangle", "/a\\b/c\\"),
        ("show chart(\"ab|cd\")", "a b    c d"),
        ("show [\"猫\", \"a\", \"b\", \"c\"] with at = box(2, 2)", "猫  a\n b  c"),
        ("show 1..=2 with at = [(0, 0), (9_000_000_000_000, 5)]", "1 2"),
        ("show []", ""),
    ];
    for (show, picture) in cases {
        let source = format!("{LAMPS}{show}");
        assert_eq!(end_of(&source), picture, "{show}");
        words_in(&puzc_on("solve", &source).args(["--format", "svg"]).run().exits(0).stdout);
    }
}

#[test]
fn packings_tell_their_pieces_apart_without_colour() {
    assert_eq!(end_of("board \"##/#.\"\npiece I = \"##\" with turn = fixed\npiece O = \"#\""), "I I\nO");
    assert_eq!(end_of("board box(1, 4)\npiece domino = \"##\" with copies = 2").matches('A').count(), 2);
    let named = end_of("board \"##/#.\"\npiece bar = \"##\" with turn = fixed\npiece dot = \"#\"");
    assert!(named.contains("= bar") && named.contains("= dot"), "{named}");
    assert_eq!(end_of("board \"^v^\" with grid = triangle\npiece T = \"^v^\""), "/T\\T/T\\");
    assert_eq!(end_of("board box(2, 1, 2)\npiece O = \"##/##\""), "O O    O O");
}

#[test]
fn steps_show_each_state() {
    let source = "state n: 0..=2 = 0\nmove up { require n < 2; n += 1 }\ngoal n == 2";
    let text = puzc_on("solve", source).args(["--steps"]).run().exits(0).stdout;
    assert_eq!(["Start", "After move 1, up", "After move 2, up"].map(|it| drawn(&text, it)), ["n: 0", "n: 1", "n: 2"]);
    let strip = words_in(&puzc_on("solve", source).args(["--format", "svg"]).run().exits(0).stdout);
    assert_eq!(strip[2..], ["Start", "n", "0", "1. up", "n", "1", "2. up", "n", "2"]);
}

#[test]
fn a_show_that_faults_costs_only_a_warning() {
    let shows = [
        "lamp[3 + count(lamp)]",
        "6 / (1 - count(lamp))",
        "lamp with at = [(0, 0)]",
        "lamp with at = [(0, 0), (0, 0), (1, 1)]",
        "lamp with colours = [true: \"red' onload='x\"]",
        "lamp with labels = 3",
        "lamp with frames = [[5]]",
        "lamp with round = 2",
        "0..<1_000_000",
    ];
    for show in shows {
        let run = puzc_on("solve", &format!("{LAMPS}show {show}")).run().exits(0);
        assert_eq!(run.stderr.matches("warning[W0009]").count(), 1, "{show}: {}", run.stderr);
        assert_eq!(drawn(&run.stdout, "End"), "lamp: ● · ·");
    }
}

#[test]
fn words_from_a_file_stay_text() {
    let words = "</text>&\\l\u{1b}[2J";
    let source = format!("puzzle \"\"\"\"{words} \"\"\"\n{LAMPS}show lamp with labels = [true: \"{words}\"]");
    let solve = |format| puzc_on("solve", &source).args(["--format", format]).run().exits(0).stdout;
    assert!(["text", "svg", "dot"].iter().all(|format| !solve(format).contains('\u{1b}')));
    assert!(words_in(&solve("svg")).contains(&"</text>&\\l␛[2J".into()));
    assert!(solve("dot").contains(r#"label="\"</text>&amp;\\l␛[2J"#), "{}", solve("dot"));
}

#[test]
fn every_shipped_puzzle_is_drawn_by_its_own_show() {
    for path in [files_in("puzzles/classics", "puz"), files_in("puzzles/gallery", "puz")].concat() {
        let text = std::fs::read_to_string(root().join(&path)).unwrap();
        assert!(
            ["\nshow ", "\nboard ", "use \"std/cube", "use \"std/sokoban", "\nunknown ", "use \"std/sudoku"]
                .iter()
                .any(|it| text.contains(it)),
            "{path:?}"
        );
        let run = puzc(["play"]).args([&path]).run().exits(0);
        assert!(!run.stdout.contains("W0009"), "{}", run.stdout);
    }
}

#[test]
fn diagrams_have_every_node_and_arrow() {
    let count = |dot: &str, arrows: bool| {
        dot.lines().filter(|line| line.contains(" [label=") && line.contains(" -> ") == arrows).count()
            - usize::from(!arrows)
    };
    // The corners and edges of a cube, each edge both ways.
    let cube = puzc_on("explore", LAMPS).args(["--format", "dot"]).run().exits(0).stdout;
    assert_eq!((count(&cube, false), count(&cube, true)), (8, 24));
    let coins = puzc(["explore", "puzzles/classics/coins.puz", "--format", "dot"]).run().exits(0).stdout;
    assert_eq!(count(&coins, false), 22);
    assert!(coins.contains("turn([0, 2])") && coins.contains("H T H T") | coins.contains("T H T H"), "{coins}");
    let halving = "state n: 1..=4 = secret\nmove ask(k in 1..=4) { observe n <= k }\ngoal known n";
    let tree = puzc_on("solve", halving).args(["--format", "dot"]).run().exits(0).stdout;
    assert_eq!((count(&tree, false), count(&tree, true)), (8, 7), "{tree}");
    let run = puzc(["explore", "puzzles/gallery/pocket-cube.puz", "--format", "dot"]).run().exits(2);
    assert!(run.stderr.contains("the limit is 1000"));
}

#[test]
fn a_histogram_has_every_layer() {
    let words = words_in(&puzc_on("explore", LAMPS).args(["--format", "svg"]).run().exits(0).stdout);
    assert_eq!(words[words.len() - 8..], ["0", "1", "1", "3", "2", "3", "3", "1"]);
}

/// `PUZC_REDRAW=1 cargo test pictures::` draws them again.
#[test]
fn the_pictures_in_the_docs_are_current() {
    let pictures = [
        ("glasses", "puzzles/classics/glasses.puz"),
        ("top-spin", "puzzles/classics/top-spin.puz --set endgame=23"),
        ("checker-cube", "puzzles/classics/checker-cube.puz"),
    ];
    for (name, words) in pictures {
        let svg = puzc(["solve", "--format", "svg"]).args(words.split(' ')).run().exits(0).stdout;
        let path = root().join(format!("docs/pictures/{name}.svg"));
        if std::env::var_os("PUZC_REDRAW").is_some() {
            std::fs::write(&path, &svg).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap().lines().eq(svg.lines()),
            "{name}.svg is stale: set PUZC_REDRAW=1"
        );
    }
}

#[test]
fn grey_may_be_spelt_either_way() {
    let drawn = |colour: &str| {
        let source = format!(
            "state x[0..<2]: bool = false\nmove go {{ x = true }}\ngoal x[0]\nshow x with colours = [true: \"{colour}\"]"
        );
        let run = puzc_on("solve", &source).args(["--format", "svg"]).run().exits(0);
        assert_eq!(run.stderr, "");
        run.stdout
    };
    assert_eq!(drawn("DarkGrey"), drawn("darkgray"));
    assert_ne!(drawn("grey"), drawn("darkgrey"));
}
