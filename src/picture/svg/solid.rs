//! Draws cubes in perspective, from back to front. Layer 0 is at the bottom, so a layer's own picture is its view from
//! above. Lines are left out where a face goes on in the same block, and so a half block looks like one.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Figure, Point, bounds, boxed, through};
use crate::meaning::values::picture::Cell;
use crate::picture::{Colour, Item, Panel};

const BLOCK: f64 = 40.0;
/// Where a step along each axis goes on the page.
const AXES: [Point; 3] = [(0.0, -0.92), (-0.56, 0.46), (0.9, 0.28)];
/// How much darker the face across each axis is.
const SHADES: [f64; 3] = [0.0, 0.14, 0.3];

pub(super) struct Cube<'a> {
    pub item: &'a Item,
    pub is_moving: bool,
}

/// Cubes, by the cells that they have come to.
pub(super) struct Scene<'a> {
    pub cubes: FxHashMap<Cell, Cube<'a>>,
    pub block: i64,
}

pub(super) fn draw(panel: &Panel) -> Figure {
    let block = panel.block.unwrap_or(1);
    let laid = panel.items.iter().filter(|item| item.piece.is_some());
    let scene = Scene { cubes: laid.map(|item| (item.cell, Cube { item, is_moving: false })).collect(), block };
    let mut body = String::new();
    for item in panel.items.iter().filter(|item| item.cell[0] == 0 && item.piece.is_none()) {
        let floor = through(face(item.cell, 1, 2).map(|corner| project(corner, block)));
        body += &format!(r##"<path class="hole" d="{floor}Z" fill="#eeebe4" stroke="#cfcabf"/>"##);
    }
    body += &scene.draw(2, "");
    boxed(body, bounds(panel.items.iter().flat_map(|item| corners(item.cell, block))), 3.0)
}

pub(super) fn project(cell: Cell, block: i64) -> Point {
    let add = |(x, y): Point, axis: usize| {
        let distance = cell[axis] as f64 * BLOCK / block as f64;
        (x + distance * AXES[axis].0, y + distance * AXES[axis].1)
    };
    (0..3).fold((0.0, 0.0), add)
}

fn corners(cell: Cell, block: i64) -> impl Iterator<Item = Point> {
    [cell, moved(cell, 0, 1)].into_iter().flat_map(|cell| face(cell, 1, 2)).map(move |corner| project(corner, block))
}

impl Scene<'_> {
    /// The cubes that move are in groups of this class. They are drawn line by line along the axis of their slide:
    /// cubes on one line never pass each other, so that order holds all the way.
    pub fn draw(&self, axis: usize, class: &str) -> String {
        let depth = |cell: &Cell| [1, 2, 0].map(|turn| cell[(axis + turn) % 3]);
        let ordered = self.cubes.iter().sorted_by_key(|(cell, _)| depth(cell));
        let mut body = String::new();
        for (is_moving, cubes) in &ordered.chunk_by(|(_, cube)| cube.is_moving) {
            let shapes: String = cubes.map(|(&cell, cube)| self.faces(cell, cube)).collect();
            let is_grouped = is_moving && !shapes.is_empty();
            body += &if is_grouped { format!(r#"<g class="{class}">{shapes}</g>"#) } else { shapes };
        }
        body
    }

    pub fn reach(&self) -> impl Iterator<Item = Point> {
        self.cubes.keys().flat_map(|&cell| corners(cell, self.block))
    }

    fn faces(&self, cell: Cell, &Cube { item, is_moving }: &Cube<'_>) -> String {
        let neighbour = |cell| self.cubes.get(&cell).filter(|other| other.is_moving == is_moving);
        let mut body = String::new();
        for axis in (0..3).filter(|&axis| neighbour(moved(cell, axis, 1)).is_none()) {
            let u = (axis + 1) % 3;
            let v = (axis + 2) % 3;
            let corners = face(moved(cell, axis, 1), u, v).map(|corner| project(corner, self.block));
            let colour = item.colour.unwrap_or(Colour::WHITE).mixed(Colour::BLACK, SHADES[axis]);
            body +=
                &format!(r#"<path d="{}Z" fill="{colour}" stroke="{colour}" stroke-width=".5"/>"#, through(corners));
            let mut outline = String::new();
            let mut joints = String::new();
            for (side, (along, by)) in [(v, -1), (u, 1), (v, 1), (u, -1)].into_iter().enumerate() {
                let next = moved(cell, along, by);
                let edge = through([corners[side], corners[(side + 1) % 4]]);
                let goes_on = neighbour(next).is_some_and(|other| other.item.piece == item.piece);
                if !goes_on || neighbour(moved(next, axis, 1)).is_some() {
                    outline += &edge;
                } else if (item.cell[along] + by) / self.block != item.cell[along] / self.block {
                    joints += &edge;
                }
            }
            for (edges, style) in [(joints, r#"opacity=".2""#), (outline, r#"stroke-width="1.6""#)] {
                if !edges.is_empty() {
                    body += &format!(r#"<path d="{edges}" stroke="{}" {style}/>"#, Colour::BLACK);
                }
            }
        }
        body
    }
}

fn moved(mut cell: Cell, axis: usize, by: i64) -> Cell {
    cell[axis] += by;
    cell
}

fn face(corner: Cell, u: usize, v: usize) -> [Cell; 4] {
    [corner, moved(corner, u, 1), moved(moved(corner, u, 1), v, 1), moved(corner, v, 1)]
}
