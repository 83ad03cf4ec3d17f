//! The lines on a grid. One that runs just before a row or a column pushes the rest along.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::canvas::Canvas;
use crate::picture::sheet::Stroke;
use crate::picture::{Arrangement, Ink, Panel};

/// For each kind of line, those that meet at a point: 1 is up, 2 down, 4 left and 8 right.
const JUNCTIONS: [&str; 3] = [" │││─┘┐┤─└┌├─┴┬┼", " ┃┃┃━┛┓┫━┗┏┣━┻┳╋", " ║║║═╝╗╣═╚╔╠═╩╦╬"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Light,
    Heavy,
    Double,
    /// Where it is known that there is no line.
    Crossed,
}

/// Rows and columns.
type Ends = [[usize; 2]; 2];

#[derive(Default)]
pub struct Ruling {
    /// Between corners, and between the middles of cells.
    lines: Vec<(Ends, Kind)>,
    links: Vec<(Ends, Kind)>,
    /// The corners that are marked where no line passes.
    dots: Vec<[usize; 2]>,
    /// The rows, and the columns, that have room before them.
    edges: [Vec<usize>; 2],
    pitch: usize,
    has_links: bool,
}

impl Ruling {
    /// For one layer, with these items.
    pub fn new(panel: &Panel, spots: &[[usize; 3]], members: &[usize], pitch: usize) -> Self {
        let mut ruling = Self { pitch, ..Self::default() };
        if [Arrangement::Hexagons, Arrangement::Triangles].contains(&panel.arrangement) {
            return ruling;
        }
        let spot = |at: usize| [spots[at][1], spots[at][2]];
        let has_more =
            panel.marks.as_ref().is_some_and(|marks| !marks.cages.is_empty() || marks.strokes().next().is_some());
        let strong = if has_more { Kind::Heavy } else { Kind::Light };
        for frame in panel.frames.iter().filter(|frame| spots[frame[0]][0] == spots[members[0]][0]) {
            let bounds =
                [0, 1].map(|axis| frame.iter().map(|&at| spot(at)[axis]).minmax().into_option().unwrap_or_default());
            let [(top, bottom), (left, right)] = bounds.map(|(low, high)| (low, high + 1));
            let corners = [[top, left], [top, right], [bottom, right], [bottom, left]];
            ruling.lines.extend(corners.into_iter().circular_array_windows().map(|ends| (ends, strong)));
        }
        let mut edges: [BTreeSet<usize>; 2] = Default::default();
        if let Some(marks) = &panel.marks {
            for (groups, kind) in [(&marks.regions, strong), (&marks.cages, Kind::Light)] {
                let groups = members.iter().filter_map(|&at| Some((spot(at), (*groups.get(at)?)?))).collect();
                ruling.lines.extend(borders(&groups).map(|ends| (ends, kind)));
            }
            ruling.lines.extend(marks.lines.iter().filter_map(|(ends, stroke)| Some((*ends, kind(stroke)?))));
            ruling.dots.extend(marks.lines.iter().flat_map(|line| line.0));
            let links =
                marks.links.iter().filter(|(ends, _)| ends.iter().all(|&end| spots[end][0] == spots[members[0]][0]));
            ruling.links.extend(links.filter_map(|(ends, stroke)| Some((ends.map(spot), kind(stroke)?))));
            ruling.has_links = !marks.links.is_empty();
        }
        for (axis, edges) in edges.iter_mut().enumerate() {
            let along = ruling.lines.iter().filter(|([from, to], _)| from[axis] == to[axis]);
            edges.extend(along.map(|line| line.0[0][axis]).chain(ruling.dots.iter().map(|dot| dot[axis])));
            edges.extend(members.iter().map(|&at| spot(at)[axis]).filter(|&at| ruling.has_links && at > 0));
        }
        Self { edges: edges.map(Vec::from_iter), ..ruling }
    }

    pub fn has_links(&self) -> bool {
        self.has_links
    }

    pub fn line(&self, row: usize) -> usize {
        row + self.edges[0].partition_point(|&edge| edge <= row)
    }

    pub fn column(&self, column: usize) -> usize {
        column * self.pitch + 2 * self.edges[1].partition_point(|&edge| edge <= column)
    }

    pub fn draw(&self) -> Canvas {
        let before = |axis: usize, at: usize| usize::from(self.edges[axis].binary_search(&at).is_ok());
        let corner =
            |[row, column]: [usize; 2]| [self.line(row) - before(0, row), self.column(column) - 2 * before(1, column)];
        let middle = |[row, column]: [usize; 2]| [self.line(row), self.column(column) + self.pitch - 2];
        let mut canvas = Canvas::default();
        self.dots.iter().map(|&dot| corner(dot)).for_each(|[line, column]| canvas.put(line, column, "·".into(), None));
        let lines = self.lines.iter().map(|(ends, kind)| (ends.map(corner), *kind));
        let mut junctions = BTreeMap::<(Kind, [usize; 2]), usize>::new();
        for (ends, kind) in lines.chain(self.links.iter().map(|(ends, kind)| (ends.map(middle), *kind))) {
            let [from, to] = [ends[0].min(ends[1]), ends[0].max(ends[1])];
            let sign = match kind {
                Kind::Crossed => "×",
                _ if from[0] == to[0] || from[1] == to[1] => "",
                _ if from[1] < to[1] => "╲",
                _ => "╱",
            };
            if !sign.is_empty() {
                canvas.put(from[0].midpoint(to[0]), from[1].midpoint(to[1]), sign.into(), None);
                continue;
            }
            let (axis, [onward, back]) = if from[0] == to[0] { (1, [8, 4]) } else { (0, [2, 1]) };
            for at in from[axis]..to[axis] {
                for (at, way) in [(at, onward), (at + 1, back)] {
                    *junctions.entry((kind, if axis == 0 { [at, from[1]] } else { [from[0], at] })).or_default() |= way;
                }
            }
        }
        for ((kind, [line, column]), ways) in junctions {
            canvas.put(line, column, JUNCTIONS[kind as usize].chars().skip(ways).take(1).collect(), None);
        }
        canvas
    }
}

fn kind(stroke: &Stroke) -> Option<Kind> {
    match stroke.strands {
        0 => matches!(stroke.ink, Ink::Entered | Ink::Given).then_some(Kind::Crossed),
        1 => Some(Kind::Light),
        2 => Some(Kind::Double),
        _ => Some(Kind::Heavy),
    }
}

/// The sides of cells that have another group beyond them, or none.
fn borders(groups: &FxHashMap<[usize; 2], usize>) -> impl Iterator<Item = Ends> {
    groups.iter().flat_map(move |(&[row, column], group)| {
        let sides = [
            ([row.wrapping_sub(1), column], [[row, column], [row, column + 1]]),
            ([row + 1, column], [[row + 1, column], [row + 1, column + 1]]),
            ([row, column.wrapping_sub(1)], [[row, column], [row + 1, column]]),
            ([row, column + 1], [[row, column + 1], [row + 1, column + 1]]),
        ];
        sides.into_iter().filter(move |(beyond, _)| groups.get(beyond) != Some(group)).map(|(_, ends)| ends)
    })
}
