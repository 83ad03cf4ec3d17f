//! The shapes of pieces as they lie, and how far one can slide before it meets another.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{MoveId, Rules, Solid};

/// Along layers, rows and columns.
pub type Point = [i16; 3];
/// For each axis, the empty cells before one piece meets another, going forwards and going backwards.
pub type Gaps = [[u16; 2]; 3];

/// The gap if they never meet.
pub const CLEAR: u16 = u16::MAX;
/// The gaps are forgotten when this many are known.
const MOST_KNOWN: usize = 100_000;
/// More than two pieces that share a line can span, so that lines keep their order when one is shifted.
const ROW: i32 = 4 * Solid::WIDEST as i32;

/// A piece of a packing, wherever it has slid to.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// Its position among the moves.
    pub number: usize,
    /// The least corner of the box around it.
    pub corner: Point,
    pub size: Point,
    pub group: Option<u32>,
    pub is_frame: bool,
    form: u32,
}

/// Cells that follow each other on a line along one axis.
#[derive(Clone, Copy)]
struct Run {
    line: i32,
    first: i16,
    last: i16,
}

#[derive(Default)]
pub struct Forms {
    /// For each shape and axis, its sorted runs.
    runs: IndexMap<Vec<Point>, [Vec<Run>; 3], FxBuildHasher>,
    laid: FxHashMap<MoveId, Piece>,
    known: FxHashMap<(u32, u32, Point), Gaps>,
    /// Done since it was last taken.
    pub work: u64,
}

impl Forms {
    /// The frame is the largest fixed piece if some others may turn, or else one with twice the cells of any other.
    pub fn pieces(&mut self, rules: &Rules, solid: &Solid, moves: &[MoveId]) -> Vec<Piece> {
        let piece = |(number, &action)| Piece { number, ..self.piece(rules, solid, action) };
        let mut pieces = moves.iter().enumerate().map(piece).collect_vec();
        let volume = |at: usize| self.runs.get_index(pieces[at].form as usize).map_or(0, |(cells, _)| cells.len());
        let rank = |&at: &usize| (solid.bodies[moves[at] as usize].is_fixed, volume(at));
        if let Some(frame) = (0..moves.len()).max_by_key(rank) {
            let (is_fixed, cells) = rank(&frame);
            let mut others = (0..moves.len()).filter(|&at| at != frame).map(|at| rank(&at));
            pieces[frame].is_frame = is_fixed && others.clone().any(|(is_fixed, _)| !is_fixed)
                || others.all(|(_, other)| 2 * other <= cells);
        }
        pieces
    }

    fn piece(&mut self, rules: &Rules, solid: &Solid, action: MoveId) -> Piece {
        *self.laid.entry(action).or_insert_with(|| {
            let takes = rules.moves[action as usize].demands.iter().flat_map(|demands| &demands.takes);
            let cells = takes.filter_map(|&place| solid.cells.get(place as usize)).collect_vec();
            let corner = [0, 1, 2].map(|axis| cells.iter().map(|cell| cell[axis]).min().unwrap_or(0));
            let cells = cells.iter().map(|&&cell| way(corner, cell)).collect_vec();
            let size = [0, 1, 2].map(|axis| cells.iter().map(|cell| cell[axis] + 1).max().unwrap_or(0));
            let entry = self.runs.entry(cells);
            let form = entry.index() as u32;
            entry.or_insert_with_key(|cells| [0, 1, 2].map(|axis| runs(cells, axis)));
            Piece { number: 0, corner, size, group: solid.bodies[action as usize].group, is_frame: false, form }
        })
    }

    /// How far `slider` can go, if the corner of `other` is `apart` from its own.
    #[inline]
    pub fn gaps(&mut self, slider: &Piece, other: &Piece, apart: Point) -> Gaps {
        let overlaps = [0, 1, 2].map(|axis| apart[axis] < slider.size[axis] && -apart[axis] < other.size[axis]);
        if overlaps.iter().filter(|&&overlaps| overlaps).count() < 2 {
            return [[CLEAR; 2]; 3];
        }
        let key = (slider.form, other.form, apart);
        self.known.get(&key).copied().unwrap_or_else(|| self.learn(key, overlaps))
    }

    fn learn(&mut self, key @ (slider, other, apart): (u32, u32, Point), overlaps: [bool; 3]) -> Gaps {
        let mut gaps = [[CLEAR; 2]; 3];
        for axis in (0..3).filter(|axis| overlaps[(axis + 1) % 3] && overlaps[(axis + 2) % 3]) {
            let [own, others] = [slider, other].map(|form| &self.runs[form as usize][axis]);
            self.work += (own.len() + others.len()) as u64;
            gaps[axis] = gaps_between(own, others, line(apart, axis), apart[axis]);
        }
        if self.known.len() >= MOST_KNOWN {
            self.known.clear();
        }
        self.known.insert(key, gaps);
        gaps
    }
}

pub fn way(from: Point, to: Point) -> Point {
    [0, 1, 2].map(|axis| to[axis] - from[axis])
}

fn line(cell: Point, axis: usize) -> i32 {
    ROW * i32::from(cell[(axis + 1) % 3]) + i32::from(cell[(axis + 2) % 3])
}

fn runs(cells: &[Point], axis: usize) -> Vec<Run> {
    let spots = cells.iter().map(|&cell| (line(cell, axis), cell[axis])).sorted_unstable();
    let join = |run: Run, next: Run| {
        let follows = (run.line, run.last + 1) == (next.line, next.first);
        if follows { Ok(Run { last: next.last, ..run }) } else { Err((run, next)) }
    };
    spots.map(|(line, at)| Run { line, first: at, last: at }).coalesce(join).collect()
}

/// `others` lie `across` more lines and `along` more cells than they say.
fn gaps_between(own: &[Run], mut others: &[Run], across: i32, along: i16) -> [u16; 2] {
    let [mut forwards, mut backwards] = [CLEAR; 2];
    for run in own {
        others = &others[others.iter().take_while(|other| other.line + across < run.line).count()..];
        for other in others.iter().take_while(|other| other.line + across == run.line) {
            match other.first + along - run.last - 1 {
                ahead @ 0.. => forwards = forwards.min(ahead as u16),
                _ => backwards = backwards.min((run.first - other.last - along - 1) as u16),
            }
        }
    }
    [forwards, backwards]
}
