//! Cases for the `cover` backend. The peer is the `dlx` crate, an implementation of Knuth's dancing links. It has the
//! help that a careful user would give it: in a packing, one piece is kept to one placement of each class under turns.
//! For taking packings apart, the peer is `burrTxt`, of BurrTools.

use std::collections::BTreeSet;
use std::process::Command;

use dlx::choose::{mrv_chooser, no_tiebreak, prefer_any};
use dlx::{OptOrder, Solver};
use itertools::{Itertools, iproduct};
use serde_json::json;

use crate::{Case, Fault, output_of};

const PENTOMINOES: &str = include_str!("../../puzzles/std/pentominoes.puz");
const BEDLAM: &str = include_str!("../../puzzles/gallery/bedlam.puz");
const STICKS: &str = "benches/race/sticks.xmpuzzle";

pub fn cases() -> Vec<Case> {
    let case = |name, puzzle: &str, options: &[&str], answer| {
        Case::new(name, &[&["solve", &format!("puzzles/gallery/{puzzle}.puz")], options].concat(), answer)
    };
    let count = |name, puzzle, options: &[&str], solutions: u64, distinct: u64| {
        let answer = json!({"solutions": solutions.to_string(), "distinct": distinct.to_string()});
        case(name, puzzle, &[&["--count"], options].concat(), answer)
    };
    let first = |name, puzzle, options, cost: u64| case(name, puzzle, options, json!({"cost": cost, "optimal": true}));
    vec![
        count("pentominoes", "pentominoes", &[], 9356, 2339)
            .against("dlx", || packing(PENTOMINOES, [1, 6, 10], "X").has(2339)),
        count("solid-pentominoes", "solid-pentominoes", &[], 31520, 3940)
            .against("dlx", || packing(PENTOMINOES, [3, 4, 5], "V").has(7880)),
        count("bedlam", "bedlam", &[], 460_464, 19186).against("dlx", || packing(BEDLAM, [4, 4, 4], "A").has(19186)),
        count("queens-14", "queens", &["--set", "n=14"], 365_596, 45752).against("dlx", || queens(14).has(365_596)),
        count("langford-12", "langford", &["--set", "n=12"], 216_288, 108_144)
            .against("dlx", || langford(12).has(216_288)),
        count("macmahon", "macmahon", &[], 106_624, 13328),
        count("y-pentacubes", "y-pentacubes", &[], 60672, 1264),
        case("dominoes-12", "dominoes", &["--count", "--set", "n=12"], json!({"solutions": "53060477521960000"})),
        first("queens-32-first", "queens", &["--set", "n=32"], 32),
        first("langford-32-first", "langford", &["--set", "n=32"], 32),
        first("y-pentacubes-first", "y-pentacubes", &[], 25),
        first("sudoku", "sudoku", &[], 81),
        burrs("burrs-apart", STICKS, 29909, 1949),
    ]
}

/// The memory limit makes it a wrong answer to need more.
fn burrs(name: &'static str, file: &'static str, assemblies: u64, apart: u64) -> Case {
    let answer = json!({"distinct": assemblies.to_string(), "apart": apart.to_string()});
    Case::new(name, &["solve", file, "--count", "--apart", "--memory-limit", "500M"], answer).against(
        "burrTxt",
        move || {
            let output = output_of(Command::new("burrTxt").args(["-d", "-q", file]))?;
            let is_right = output.starts_with(&format!("{assemblies} assemblies and {apart} solutions"));
            if is_right { Ok(()) } else { Err(Fault::Wrong(output)) }
        },
    )
}

struct ExactCover {
    primary: usize,
    secondary: usize,
    options: Vec<Vec<usize>>,
}

impl ExactCover {
    fn has(&self, solutions: usize) -> Result<(), Fault> {
        let options = self.options.iter().map(|items| items.iter().map(|&item| item as u64).collect()).collect_vec();
        let mut problem = dlx::x::make_problem(self.primary as u64, self.secondary as u64, &options, OptOrder::Seq);
        let mut solver = Solver::new(&mut problem);
        let mut chooser = mrv_chooser(prefer_any(), no_tiebreak());
        let found = std::iter::from_fn(|| solver.next_solution(&mut chooser).then_some(())).count();
        if found == solutions { Ok(()) } else { Err(Fault::Wrong(format!("{found} solutions"))) }
    }
}

/// Ranks and files are numbered from the middle outwards, as Knuth advises.
fn queens(n: usize) -> ExactCover {
    let line = |index: usize| if 2 * index >= n { 2 * index - n } else { n - 1 - 2 * index };
    let queen = |(rank, file)| vec![2 * line(rank), 2 * line(file) + 1, 2 * n + rank + file, 5 * n + rank - file];
    ExactCover { primary: 2 * n, secondary: 4 * n, options: iproduct!(0..n, 0..n).map(queen).collect() }
}

fn langford(n: usize) -> ExactCover {
    let pairs = (1..=n).flat_map(|k| (0..2 * n - k - 1).map(move |slot| vec![slot, slot + k + 1, 2 * n + k - 1]));
    ExactCover { primary: 3 * n, secondary: 0, options: pairs.collect() }
}

type Cell = [i32; 3];

/// Packs the pieces of a `.puz` file into a box.
fn packing(source: &str, size: Cell, pinned: &str) -> ExactCover {
    let pieces = source.lines().filter_map(|line| line.strip_prefix("piece ")?.split_once(" = ")).collect_vec();
    let all: Vec<Cell> = iproduct!(0..size[0], 0..size[1], 0..size[2]).map(Cell::from).collect();
    let images = |cells: &[Cell]| turns().map(|turn| cells.iter().map(|&cell| turn(cell)).collect_vec()).collect_vec();
    let is_least = |cells: &Vec<Cell>| {
        let turned =
            images(cells).into_iter().zip(images(&all)).filter(|(_, whole)| moved(whole, whole, [0; 3]) == all);
        turned.into_iter().all(|(image, whole)| *cells <= moved(&image, &whole, [0; 3]))
    };
    let mut options = Vec::new();
    for (number, &(name, picture)) in pieces.iter().enumerate() {
        let shapes = images(&cells(picture.trim_matches('"')));
        let placements: BTreeSet<_> = iproduct!(&shapes, &all).map(|(shape, &to)| moved(shape, shape, to)).collect();
        for cells in placements.iter().filter(|&cells| name != pinned || is_least(cells)) {
            let items = cells.iter().map(|cell| all.binary_search(cell).ok());
            options.extend(items.chain([Some(all.len() + number)]).collect::<Option<Vec<usize>>>());
        }
    }
    ExactCover { primary: all.len() + pieces.len(), secondary: 0, options }
}

fn cells(picture: &str) -> Vec<Cell> {
    let rows =
        (0..).zip(picture.split('|')).flat_map(|(z, layer)| (0..).zip(layer.split('/')).map(move |row| (z, row)));
    rows.flat_map(|(z, (y, row))| row.match_indices('#').map(move |(x, _)| [z, y, x as i32])).collect()
}

/// The 24 rotations of space.
fn turns() -> impl Iterator<Item = impl Fn(Cell) -> Cell> {
    iproduct!((0..3usize).permutations(3), [1, -1], [1, -1]).map(|(axes, first, second)| {
        let handedness = if (axes[0] + 1) % 3 == axes[1] { 1 } else { -1 };
        move |cell: Cell| [first * cell[axes[0]], second * cell[axes[1]], handedness * first * second * cell[axes[2]]]
    })
}

/// The cells, sorted, after the shift that takes the least corner of `frame` to `corner`.
fn moved(cells: &[Cell], frame: &[Cell], corner: Cell) -> Vec<Cell> {
    let least = |axis: usize| frame.iter().map(|cell| cell[axis]).min().unwrap_or(0);
    let shift = [0, 1, 2].map(|axis| corner[axis] - least(axis));
    cells.iter().map(|cell| [0, 1, 2].map(|axis| cell[axis] + shift[axis])).sorted().collect()
}
