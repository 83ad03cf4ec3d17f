//! Packings that come apart, their building order, and the grid of spheres.

use std::collections::{BTreeSet, HashSet};

use itertools::{Itertools, iproduct};
use serde_json::{Value, json};

use crate::common::{Puzc, puzc, puzc_on, root};

type Cell = [i64; 3];
type Piece = Vec<Cell>;

const BURR: &str = "puzzles/gallery/six-piece-burr.puz";
const SOMA: &str = "puzzles/gallery/soma.puz";
const FIXTURES: &str = "tests/fixtures/long-runs";
/// A closed box, and a cube inside it.
const SEALED: &str = "board box(3, 3, 3)\npiece Shell = without(box(3, 3, 3), [(1, 1, 1)])\npiece Pip = \"#\"\n";

fn solve(file: &str, options: &str) -> Puzc {
    puzc(["solve", file]).args(options.split_whitespace())
}

fn fields<const N: usize>(result: &Value, names: [&str; N]) -> Value {
    names.iter().map(|&name| result[name].clone()).collect()
}

fn first_level(result: &Value) -> Option<usize> {
    result["level"].as_str()?.split('.').next()?.parse().ok()
}

fn pieces_of(result: &Value) -> Vec<Piece> {
    let cells = |text: &Value| {
        let numbers = text.as_str().unwrap().split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse::<i64>);
        numbers.tuples().map(|(z, y, x)| [z, y, x]).collect()
    };
    result["moves"].as_array().unwrap().iter().map(cells).collect()
}

fn moved(mut cell: Cell, axis: usize, by: i64) -> Cell {
    cell[axis] += by;
    cell
}

/// The fewest slides that free a part, and the two parts, by trying every set of pieces one cell at a time.
fn first_parting(pieces: &[Piece]) -> Option<(usize, [Vec<Piece>; 2])> {
    let mut seen = HashSet::from([pieces.to_vec()]);
    let mut layer = vec![pieces.to_vec()];
    for level in 1.. {
        let mut next = Vec::new();
        // The first piece stays where it is.
        for (position, going, axis, sign) in iproduct!(&layer, (1..pieces.len()).powerset().skip(1), 0..3, [-1, 1]) {
            let side = |goes| {
                position
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| going.contains(at) == goes)
                    .map(|it| it.1.clone())
                    .collect_vec()
            };
            let solid: HashSet<Cell> = side(false).concat().into_iter().collect();
            let far = position
                .iter()
                .flatten()
                .map(|cell| cell[axis])
                .minmax()
                .into_option()
                .map(|(low, high)| high - low)?;
            let mut slid = position.clone();
            for distance in 1.. {
                going.iter().for_each(|&at| slid[at].iter_mut().for_each(|cell| cell[axis] += sign));
                if going.iter().any(|&at| slid[at].iter().any(|cell| solid.contains(cell))) {
                    break;
                }
                if distance > far {
                    return Some((level, [side(true), side(false)]));
                }
                next.extend(seen.insert(slid.clone()).then(|| slid.clone()));
            }
        }
        if next.is_empty() {
            break;
        }
        layer = next;
    }
    None
}

fn brute_level(pieces: &[Piece]) -> Option<usize> {
    if pieces.len() < 2 {
        return Some(0);
    }
    let (level, parts) = first_parting(pieces)?;
    parts.iter().all(|part| brute_level(part).is_some()).then_some(level)
}

/// Winding pieces in a box, whittled at random but never so that one comes straight out. They may fall to bits.
fn tangle(seed: u64) -> Vec<Piece> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut free: BTreeSet<Cell> = iproduct!(0..4, 0..4, 0..3).map(Cell::from).collect();
    let starts = random.choose_multiple(free.iter().copied(), 3 + seed as usize % 2);
    free.retain(|cell| !starts.contains(cell));
    let mut pieces = starts.into_iter().map(|cell| vec![cell]).collect_vec();
    for _ in 0..random.usize(300..600) {
        let piece = random.choice(&mut pieces).unwrap();
        let from = piece[piece.len() - 1 - random.usize(..piece.len().min(3))];
        piece.extend(free.take(&moved(from, random.usize(..3), [-1, 1][random.usize(..2)])));
    }
    for _ in 0..random.usize(..40) {
        let mut thinner = pieces.clone();
        let piece = random.choice(&mut thinner).unwrap();
        piece.swap_remove(random.usize(..piece.len()));
        if !piece.is_empty() && first_parting(&thinner).is_none_or(|(level, _)| level > 1) {
            pieces = thinner;
        }
    }
    pieces
}

#[test]
fn levels_agree_with_brute_force_on_random_tangles() {
    let list = |cells: &Piece| format!("[{}]", cells.iter().map(|[z, y, x]| format!("({z}, {y}, {x})")).join(", "));
    let mut levels = BTreeSet::new();
    for seed in 0..150 {
        let pieces = tangle(seed);
        let piece = |(number, cells)| format!("piece P{number} = {0} with at = {0}\n", list(cells));
        let source = format!("board {}\n{}", list(&pieces.concat()), pieces.iter().enumerate().map(piece).join(""));
        let expected = brute_level(&pieces);
        let run = puzc_on("solve", &source).args(["--apart", "--format", "json"]).run();
        assert_eq!(first_level(&run.exits(expected.is_none().into()).json()), expected, "seed {seed}\n{source}");
        levels.insert(expected);
    }
    assert!([None, Some(1), Some(2), Some(3)].iter().all(|level| levels.contains(level)), "{levels:?}");
}

#[test]
fn the_burr_comes_apart_in_just_the_way_that_brute_force_finds() {
    let all = solve(BURR, "--all --distinct --format json").run().exits(0).json_lines();
    let levels = all.iter().filter_map(|result| brute_level(&pieces_of(result))).collect_vec();
    assert_eq!((all.len(), levels), (164, vec![5]));
    for options in ["--apart", "--apart --optimal", "--highest-level", "--apart --all --distinct"] {
        let result = solve(BURR, options).json();
        assert_eq!([first_level(&result), brute_level(&pieces_of(&result))], [Some(5); 2], "{options}");
        let moves = result["level"].as_str().unwrap().split('.').flat_map(str::parse::<usize>).sum::<usize>();
        assert_eq!(result["disassembly"].as_array().unwrap().len(), moves);
    }
    assert_eq!(fields(&solve(BURR, "--count --apart").json(), ["distinct", "apart"]), json!(["164", "1"]));
    // The burr has 12 rotations, and its solution has no symmetry.
    assert_eq!(solve(BURR, "--count --apart --no-symmetry").json()["apart"], "12");
    assert_eq!(solve(BURR, "--all --apart --format json").run().json_lines().len(), 12);
}

#[test]
fn what_is_printed_says_that_rotations_are_not_tried_and_can_be_verified() {
    let printed = solve(BURR, "--apart --steps").run().exits(0).stdout;
    assert!(
        ["level 5.", "Rotations are not tried.", "Taking it apart:", "Building it:"]
            .iter()
            .all(|words| printed.contains(words))
    );
    puzc(["verify", BURR, "-"]).stdin(printed).run().exits(0);
    let locked = puzc_on("solve", SEALED).args(["--apart"]).run().exits(1).stdout;
    assert!(locked.contains("no packing of them comes apart by sliding. Rotations are not tried."), "{locked}");
    assert!(puzc_on("solve", SEALED).args(["--steps"]).run().exits(0).stdout.contains("cannot be built"));
    let count = puzc_on("solve", SEALED).args(["--count", "--apart"]).json();
    assert_eq!(fields(&count, ["status", "distinct", "apart", "level"]), json!(["unsolvable", "1", "0", null]));
}

#[test]
fn each_piece_of_soma_goes_straight_in_and_rests_on_something() {
    let mut results = solve(SOMA, "--all --distinct --apart --format json").run().exits(0).json_lines();
    assert_eq!(results.len(), 240);
    results.push(solve(SOMA, "").json());
    for pieces in results.iter().map(pieces_of) {
        for (number, piece) in pieces.iter().enumerate() {
            let earlier = pieces[..number].concat();
            let meets = |axis, by| piece.iter().any(|&cell| earlier.contains(&moved(cell, axis, by)));
            assert!(piece.iter().any(|cell| cell[0] == 0) || meets(0, -1), "{pieces:?}");
            assert!(iproduct!(0..3, [-1, 1]).any(|(axis, sign)| !meets(axis, sign) && !meets(axis, 2 * sign)));
        }
    }
}

#[test]
fn a_frame_stays_still_and_a_group_may_stay_together() {
    let slotted = "board \"#####/#####/#####|#####/##?##/#####|#####/#####/#####\"
        piece Box = \"#####/#####/#####|#####/#...#/#####|#####/##.##/#####\" with turn = fixed
        piece Pip = \"#\" with copies = 3";
    let result = puzc_on("solve", slotted).args(["--apart"]).json();
    assert!(result["moves"][0].as_str().unwrap().starts_with("Box"));
    assert_eq!(first_level(&result), brute_level(&pieces_of(&result)));
    assert!(result["disassembly"].as_array().unwrap().iter().all(|slide| slide["pieces"][0] != 0));

    let grouped = |groups: [u32; 2]| {
        let source = SEALED.replace("])\n", &format!("]) with group = {}\n", groups[0]));
        puzc_on("solve", &format!("{} with group = {}", source.trim_end(), groups[1])).args(["--apart"]).run()
    };
    grouped([1, 1]).exits(0);
    grouped([1, 2]).exits(1);
}

#[test]
fn threads_shards_and_checkpoints_give_the_same_count_and_level() {
    let names = ["solutions", "distinct", "apart", "level"];
    for file in [BURR, SOMA] {
        let whole = solve(file, "--highest-level --threads 1").json();
        let shared = solve(file, "--count --apart --threads 3").json();
        assert_eq!(
            fields(&shared, ["apart", "moves", "disassembly"]),
            fields(&whole, ["apart", "moves", "disassembly"])
        );
        let shard =
            |index| solve(file, &format!("--highest-level --shard {index}/3 --format json")).run().exits(0).stdout;
        let merged = puzc(["merge", "-"]).stdin((1..=3).map(shard).join("")).json();
        assert_eq!(fields(&merged, names), fields(&whole, names));
    }
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("saved");
    let resume = |options| solve(BURR, options).args([std::path::Path::new("--checkpoint"), &saved]);
    assert_eq!(fields(&resume("--count --apart").json(), names), fields(&resume("--highest-level").json(), names));
    assert!(resume("--count").run().exits(2).stderr.contains("counted with `--apart`"));
}

#[test]
fn records_of_version_2_resume_and_merge() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("saved");
    std::fs::copy(root().join(FIXTURES).join("checkpoint-v2.json"), &saved).unwrap();
    let resumed = solve(&format!("{FIXTURES}/burr.puz"), "--count --apart --checkpoint").args([&saved]).json();
    let merged = puzc(["merge", &format!("{FIXTURES}/shards-v2.json")]).json();
    for result in [resumed, merged] {
        assert_eq!((fields(&result, ["distinct", "apart"]), first_level(&result)), (json!(["164", "1"]), Some(5)));
    }
}

#[test]
fn a_limit_makes_no_claim() {
    // Ten cubes rattle in a closed box, in more positions than there is time or room for.
    let rattle = "const inside = [(z + 1, y + 1, x + 1) for (z, y, x) in box(4, 4, 4)]
        board box(6, 6, 6) with optional = inside
        piece Shell = without(box(6, 6, 6), inside)
        piece Pip(i in 0..<10) = \"#\" with at = [inside[6 * i]]";
    for (limit, stop) in [("--time-limit=0.5s", "time"), ("--memory-limit=40M", "memory")] {
        let result =
            puzc_on("solve", rattle).args(["--count", "--apart", "--format=json", limit]).run().exits(3).json();
        assert_eq!(fields(&result, ["status", "stopped", "apart"]), json!(["unknown", stop, null]));
    }
}

#[test]
fn what_cannot_be_taken_apart_is_refused() {
    let cases = [
        (solve("puzzles/gallery/pentominoes.puz", ""), "only a packing of cubes"),
        (solve("puzzles/gallery/jugs.puz", "--count"), "only a packing of cubes"),
        (solve("puzzles/gallery/ball-pyramid.puz", "--all"), "only a packing of cubes"),
        (solve(SOMA, "--state filled[0,0,0]=true"), "starts empty"),
        (solve(SOMA, "--backend path"), "only the `cover` backend"),
        (solve(SOMA, "--optimal --checkpoint unused"), "only a count has a checkpoint"),
        (puzc_on("solve", "board box(6, 6, 6)\npiece Pip = \"#\" with copies = any"), "the limit is 128"),
        (puzc_on("solve", "board box(1, 1, 101)\npiece Rod = box(1, 1, 101)"), "the limit is 100 cells"),
    ];
    for (command, words) in cases {
        let said = command.args(["--apart"]).run().exits(2).stderr;
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_files_own_names_hide_level_and_apart() {
    puzc_on("test", &format!("{SEALED}expect apart == 0 and level == 0")).run().exits(0);
    puzc_on("test", &format!("{SEALED}expect level == 1")).run().exits(1);
    puzc_on("test", &format!("{SEALED}param level = 7\nconst apart = 8\nexpect level + apart == 15")).run().exits(0);
}

#[test]
fn the_picture_has_a_moving_scene_for_each_slide() {
    let slides = solve(BURR, "--apart").json()["disassembly"].as_array().unwrap().len();
    let svg = solve(BURR, "--apart --format svg").run().exits(0).stdout;
    let document = roxmltree::Document::parse(&svg).unwrap();
    let classes = document.descendants().filter_map(|node| node.attribute("class"));
    let moving = classes.filter(|class| class.starts_with("slide")).unique().collect_vec();
    assert_eq!(moving.len(), slides);
    assert!(moving.iter().all(|class| svg.contains(&format!("@keyframes {class}{{"))));
}

/// The sets of spheres in a tetrahedron that have the same distances as a flat piece are just its placements.
#[test]
fn a_flat_piece_of_spheres_lies_in_every_way_that_keeps_its_distances() {
    let board = iproduct!(0..4, 0..4, 0..4)
        .filter(|(i, j, k)| i + j + k < 4)
        .map(|(i, j, k)| [j + k, i + j, i + k])
        .collect_vec();
    let distances = |cells: &[&Cell]| {
        cells
            .iter()
            .array_combinations()
            .map(|[a, b]| (0..3).map(|at| (a[at] - b[at]).pow(2)).sum::<i64>())
            .collect_vec()
    };
    let list = |cells: &[Cell]| cells.iter().map(|[z, y, x]| format!("({z}, {y}, {x})")).join(", ");
    // The first lies in a hexagonal layer, and no turn of the cubes gives its mirror image.
    for piece in [[[0, 0, 0], [0, 1, 1], [0, 2, 2], [1, 1, 0]], [[0, 0, 0], [0, 1, 1], [0, 2, 2], [0, 3, 1]]] {
        let wanted = distances(&piece.iter().collect_vec());
        let is_placement =
            |set: &Vec<&Cell>| set.iter().copied().permutations(4).any(|order| distances(&order) == wanted);
        let expected = board.iter().combinations(4).filter(is_placement).count();
        let source =
            format!("board [{0}] with grid = spheres, optional = [{0}]\npiece P = [{1}]", list(&board), list(&piece));
        assert_eq!(puzc_on("solve", &source).args(["--count"]).json()["solutions"], expected.to_string());
    }
    let overlapping = puzc_on("check", "board \"##\" with grid = spheres\npiece P = \"#\"").run().exits(2);
    assert!(overlapping.stderr.contains("overlaps its neighbours"));
}

#[test]
fn burrtools_spheres_and_groups_are_read() {
    let file = |grid: u32, shapes: &str, parts: &str| {
        let problem = format!("<problem><shapes>{parts}</shapes><result id=\"0\"/></problem>");
        format!(
            "<?xml version=\"1.0\"?><puzzle><gridType type=\"{grid}\"/><shapes>{shapes}</shapes><problems>{problem}</problems></puzzle>"
        )
    };
    // Four spheres that all touch are two pairs in three ways.
    let shapes = r#"<voxel x="2" y="2" z="2">#__#_##_</voxel><voxel x="2" y="2" z="1">#__#</voxel>"#;
    let result = puzc_on("solve", &file(2, shapes, r#"<shape id="1" count="2"/>"#)).args(["--count"]).json();
    assert_eq!(fields(&result, ["solutions", "distinct"]), json!(["3", "1"]));

    let cube = |middle| format!(r#"<voxel x="3" y="3" z="3">{0}{middle}{0}</voxel>"#, "#".repeat(13));
    let shapes = cube('#') + &cube('_') + r#"<voxel x="1" y="1" z="1">#</voxel>"#;
    for (group, status) in [(1, 0), (0, 1)] {
        let parts = format!(r#"<shape id="1" group="1"/><shape id="2" group="{group}"/>"#);
        puzc_on("solve", &file(0, &shapes, &parts)).args(["--apart"]).run().exits(status);
    }
}
