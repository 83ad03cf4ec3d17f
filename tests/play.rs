//! `puzc play` through a pipe, and its server as a page would ask it. `tests/browser` plays the page itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::common::puzc;

fn played(words: &str, input: &str) -> String {
    puzc(["play"]).args(words.split(' ')).stdin(input).run().exits(0).stdout
}

fn played_source(source: &str, input: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    puzc(["play"]).args([file.path()]).stdin(input).run().exits(0).stdout
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in\n{text}")).1);
}

#[test]
fn moves_are_judged_undone_and_hinted() {
    let input =
        "\u{feff}row_alone\r\nrwo(goat)\r\n\r\n 1 \r\nundo\r\nundo\r\nrow(goat) row_alone\r\nreset\r\nhint\r\nsolve";
    let parts = [
        "Moves:   1) row the goat across\n",
        "You cannot row across alone. The wolf would eat the goat.",
        "A similar name is `row`",
        "1. row the goat across",
        "0 moves so far",
        "nothing to undo",
        "2 moves so far",
        "0 moves so far",
        "Hint: row the goat across (7 moves to go)",
        "Won in 7 moves!",
    ];
    assert_in_order(&played("puzzles/gallery/river.puz", input), &parts);
}

#[test]
fn a_scramble_is_repeatable_and_solved_from_where_it_stands() {
    let play = |seed| {
        played(
            "puzzles/gallery/sliding-tiles.puz --set rows=2 --start initial",
            &format!("scramble {seed}\n1\nsolve\n"),
        )
    };
    assert_in_order(&play(7), &["Scrambled.", "1 move so far", "Won in"]);
    assert_eq!(play(7), play(7));
    assert_ne!(play(7).replace("scramble 7", ""), play(8).replace("scramble 8", ""));
}

#[test]
fn a_packing_is_finished_or_found_hopeless() {
    let source = "board box(1, 3)\npiece I = \"##\"\npiece O = \"#\"";
    let text = played_source(source, "O([(0, 1)])\nhint\nI([(0, 0), (0, 1)])\nundo\nO([(0, 2)])\nsolve");
    assert_in_order(
        &text,
        &["· O ·", "no solution from here", "Another piece is in the way", "I I O", "Solved, with 2 pieces!"],
    );
}

#[test]
fn the_adversary_holds_the_best_player_to_the_worst_case() {
    let cases = [
        ("puzzles/classics/glasses.puz", "Won in 5 moves!"),
        ("puzzles/classics/coins.puz", "Won in 15 moves!"),
        ("puzzles/gallery/cerny.puz", "Won in 9 moves! The answer is"),
        ("puzzles/gallery/counterfeit.puz", "Won in 3 moves! The answer is"),
        ("puzzles/gallery/fox-in-holes.puz", "Won in 6 moves!"),
        ("puzzles/gallery/mastermind.puz --set pegs=2 --set colours=3", "Won in 3 moves!"),
    ];
    for (words, end) in cases {
        assert_in_order(&played(words, "solve"), &[end]);
    }
}

#[test]
fn the_worst_answer_is_the_dearest_and_not_the_likeliest() {
    let source = "state n: 0..<4 = secret\nmove ask { observe n == 0 }
        move cheap { require n > 0; win }\nmove dear with cost = 9 { require n == 0; win }";
    let text = played_source(source, "cheap\nask\npossible");
    assert_in_order(
        &text,
        &["n: ?", "Moves:   1) ask\n", "you do not know n", "saw true", "1 state possible:\n  n = 0"],
    );
}

#[test]
fn only_what_all_secrets_offer_can_be_chosen() {
    let source = "state n: 1..=2 = secret\nmove pick { choose k in 0..=3 where k <= n; require k > 0; win }";
    assert_in_order(&played_source(source, "pick\n2\nhint\n1"), &["Choices:   1\n", "not on offer", "Hint: 1", "Won"]);
}

#[test]
fn a_command_gives_way_to_a_move_of_its_name() {
    let source = "state n: 0..=2 = 0\nmove undo { n += 1 }\ngoal n == 2";
    assert_in_order(&played_source(source, "undo\n:undo"), &["1 move so far", "0 moves so far"]);
}

#[test]
fn the_coach_finds_any_code() {
    for code in [[1, 1], [1, 2], [2, 1], [2, 3], [3, 3]] {
        let mut answers = String::new();
        loop {
            let text = played("puzzles/gallery/mastermind.puz --set pegs=2 --set colours=3 --coach", &answers);
            let (_, rest) = text.rsplit_once("Guess (").unwrap();
            let guess = [0, 3].map(|at| rest.as_bytes()[at] - b'0');
            if answers.ends_with("won\n") {
                assert!(guess == code && text.contains("Won in"), "{text}");
                break;
            }
            let black = (0..2).filter(|&at| guess[at] == code[at]).count();
            let white = (0..2).filter(|&at| black == 0 && guess[at] == code[1 - at]).count();
            answers += &if black == 2 { "won\n".into() } else { format!("{black} {white}\n") };
            assert!(answers.lines().count() <= 3, "{text}");
        }
    }
}

#[test]
fn the_coach_names_the_answer_that_is_contradicted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let source = "state x: 0..<4 = secret\nstate y: bool = secret\nstate turn: 0..=3 = 0
        move ask { require turn < 3; observe if turn == 0 { x / 2 } else if turn == 1 { count([y]) } else { x }; turn += 1 }
        goal known (x, y)";
    std::fs::write(&file, source).unwrap();
    let text = puzc(["play", "--coach"]).args([file.path()]).stdin("0\n1\n3\n9\n1").run().exits(0).stdout;
    let parts = ["`3` contradicts move 1 (ask: saw 0): no secret", "`9` cannot happen", "The answer is (1, true)."];
    assert_in_order(&text, &parts);
}

#[test]
fn the_coach_says_each_move_and_choice_and_waits_to_hear_of_the_win() {
    let text = played("puzzles/classics/glasses.puz --coach --set wells=3", "nothing\nup up\nnothing\nwon");
    let parts =
        ["at the start?", "Reach into wells [", "Turn over [", "Answers:   won\n", "cannot happen", "Won in 1 move!"];
    assert_in_order(&text, &parts);
}

#[test]
fn the_coach_takes_the_winning_marks_and_tells_nonsense_from_the_impossible() {
    let text = played("puzzles/gallery/mastermind.puz --set pegs=2 --set colours=3 --coach", "two black\n1 1\n2 0");
    assert_in_order(&text, &["`two black` could not be read", "`1 1` cannot happen", "Won in 1 move!"]);
}

#[test]
fn a_refusal_without_words_names_the_places() {
    let source = "state a: 0..=2 = 0\nstate b: bool = false\nmove go { require a == 0 and b; a = 2 }\nmove set { b = true }\ngoal a == 2";
    let text = played_source(source, "go\nset go set\nset");
    assert_in_order(&text, &["You cannot go. Here b is false.", "Won in 2 moves!", "The game is over"]);
}

#[test]
fn a_scramble_is_unsolved_and_solvable_and_can_be_left() {
    for name in ["sokoban", "pegs", "jugs"] {
        for seed in 0..3 {
            let text = played(&format!("puzzles/gallery/{name}.puz"), &format!("scramble {seed}\nsolve"));
            assert_in_order(&text, &["Scrambled.", "> solve", "Won in"]);
        }
    }
    let text =
        played("puzzles/gallery/jugs.puz", "pour(0, 1)\nscramble 1\nundo\nreset\nundo\nscramble 1\noriginal\nhint");
    assert_in_order(&text, &["> undo", "1 move so far", "> undo", "1 move so far", "> original", "(7 moves to go)"]);
}

#[test]
fn a_subset_is_taken_in_any_order() {
    assert_in_order(
        &played("puzzles/gallery/counterfeit.puz", "weigh(2, [4, 1], [7, 2])"),
        &["1. weigh [1, 4] against [2, 7]: "],
    );
}

#[test]
fn a_sheet_is_filled_in_with_hints_that_give_reasons() {
    let source = "unknown n[0..<3]: 1..=3\nrule distinct(n) with says = \"all differ\"\nrule n[0] < n[1] with says = \"it rises\"
clue given[i in 0..<3] = n[i]\nstart { given[2] = 2 }";
    let text = played_source(source, "2 1\nn[0] = 2\ncheck\nhint\nclear 0\nhint\n0 1\nnext");
    let parts = [
        "is given",
        "goes against: all differ.",
        "No, this cannot",
        "n[0] = 2 is wrong",
        "n[0] = 1, as all differ; it rises",
        "Solved!",
    ];
    assert_in_order(&text, &parts);
}

#[test]
fn what_cannot_be_played_is_refused() {
    for (words, cause) in [
        ("-", "in a file"),
        ("puzzles/gallery/river.puz --coach", "hides nothing"),
        ("puzzles/gallery/hanoi.puz --set discs=2..=3", "cannot sweep"),
    ] {
        assert_in_order(&puzc(["play"]).args(words.split(' ')).run().exits(2).stderr, &[cause]);
    }
}

struct Server {
    child: Child,
    host: String,
}

impl Server {
    fn start(words: &str) -> Self {
        let mut child = puzc(["play", "--web"]).args(words.split(' ')).command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { child, host: line.split('/').nth(2).unwrap().into() }
    }

    /// `HOST` stands for the server's own.
    fn ask(&self, request: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let mut response = String::new();
        stream.write_all(request.replace("HOST", &self.host).as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn act(&self, action: Value) -> Value {
        let head = "POST /act HTTP/1.1\r\nHost: HOST\r\nOrigin: http://HOST\r\nContent-Length";
        let response = self.ask(&format!("{head}: {}\r\n\r\n{action}", action.to_string().len()));
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn the_server_answers_only_its_own_page() {
    let server = Server::start("puzzles/gallery/river.puz");
    assert!(server.host.starts_with("127.0.0.1:"));
    let long = format!("GET / HTTP/1.1\r\nHost: HOST\r\nCookie: {}", "a".repeat(300_000));
    let cases = [
        ("GET / HTTP/1.1\r\nHost: HOST", "200"),
        ("GET / HTTP/1.1", "403"),
        ("GET / HTTP/1.1\r\nHost: elsewhere.invalid", "403"),
        ("GET /loads HTTP/1.1\r\nHost: HOST\r\nOrigin: http://elsewhere.invalid", "403"),
        ("POST /cancel HTTP/1.1\r\nHost: HOST", "403"),
        ("POST /cancel HTTP/1.1\r\nHost: HOST\r\nOrigin: null", "403"),
        ("POST /cancel HTTP/1.1\r\nHost: HOST\r\nOrigin: http://HOST", "200"),
        ("POST /act HTTP/1.1\r\nHost: HOST\r\nOrigin: http://HOST", "400"),
        ("POST /act HTTP/1.1\r\nHost: HOST\r\nOrigin: http://HOST\r\nContent-Length: 99999999999999", "413"),
        ("GET /Cargo.toml HTTP/1.1\r\nHost: HOST", "404"),
        ("GET /../Cargo.toml HTTP/1.1\r\nHost: HOST", "404"),
        ("nonsense", "400"),
        (&long, "413"),
    ];
    for (request, status) in cases {
        assert_eq!(&server.ask(&format!("{request}\r\n\r\n"))[9..12], status, "{request:.80}");
    }
}

#[test]
fn the_page_cannot_read_other_files() {
    let server = Server::start("puzzles/gallery/hanoi.puz");
    let read = "read(\"Cargo.toml\")";
    let set = json!({"action": "set", "name": "discs", "value": read});
    for action in [set, json!({"action": "enter", "text": format!("carry({read}, 1)")})] {
        let view = server.act(action).to_string();
        assert!(view.contains("annot read") && !view.contains("[package]"), "{view}");
    }
}

#[test]
fn a_position_is_restored_with_what_was_seen() {
    let words = "puzzles/classics/glasses.puz";
    let server = Server::start(words);
    let [.., played] = [(); 3].map(|()| server.act(json!({"action": "next"})));
    let restored = Server::start(words).act(json!({"action": "restore", "position": played["position"]}));
    for field in ["timeline", "status", "possible"] {
        assert_eq!(restored["game"][field], played["game"][field]);
    }
}

#[test]
fn every_colour_of_a_long_guess_is_offered() {
    let view =
        Server::start("puzzles/gallery/mastermind.puz --set pegs=5 --set colours=8").act(json!({"action": "look"}));
    let fields = view["game"]["forms"][0]["fields"].as_array().unwrap();
    assert!(fields.len() == 5 && fields.iter().all(|field| field["options"].as_array().unwrap().len() == 8));
}

#[test]
fn balls_of_one_colour_travel_as_the_move_carries_them() {
    let server = Server::start("puzzles/classics/barrel.puz --start initial --set metric=click");
    server.act(json!({"action": "look"}));
    let journeys = |action| server.act(action)["game"]["journeys"].as_array().unwrap().clone();
    let down = journeys(json!({"action": "enter", "text": "plunge"}));
    assert_eq!(down.len(), 15);
    assert!(down.contains(&json!([5, 0])) && down.contains(&json!([0, 20])), "{down:?}");
    assert!(journeys(json!({"action": "undo"})).contains(&json!([0, 5])));
}
