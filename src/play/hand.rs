//! The pieces beside a board: which one is held, and how each is turned.

use std::f64::consts::TAU;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::meaning::board::{Board, Grid, Placement};
use crate::meaning::values::picture::Cell;

type Form = Vec<(Cell, char)>;
/// Right, down the page, and up from it.
type Point = [f64; 3];

pub struct Hand {
    pub held: usize,
    /// For each piece, the ways round that it may lie. The first is how it lies now.
    forms: Vec<Vec<Form>>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Twist {
    Clockwise,
    Anticlockwise,
    /// From left to right.
    Flip,
    /// A solid's top comes towards the player.
    Tip,
}

impl Hand {
    pub fn new(board: &Board) -> Self {
        let mut hand = Self { held: 0, forms: board.pieces.iter().map(|piece| board.orientations(piece)).collect() };
        // Each begins a way round in which it fits somewhere.
        for placement in board.placements.iter().unique_by(|placement| placement.piece) {
            hand.take_up(board, placement);
        }
        Self { held: 0, ..hand }
    }

    /// How the piece lies now.
    pub fn form(&self, piece: usize) -> Option<&Form> {
        self.forms.get(piece)?.first()
    }

    /// Says whether the held piece may lie that way round.
    pub fn twist(&mut self, board: &Board, twist: Twist) -> bool {
        let twisted = self.twisted(board, twist);
        twisted.inspect(|&at| self.forms[self.held].swap(0, at)).is_some()
    }

    pub fn twists(&self, board: &Board) -> Vec<Twist> {
        let all =
            [Twist::Anticlockwise, Twist::Clockwise, if board.grid == Grid::Cubic { Twist::Tip } else { Twist::Flip }];
        let mirror = (board.grid == Grid::Cubic).then_some(Twist::Flip);
        all.into_iter().chain(mirror).filter(|&twist| self.twisted(board, twist).is_some()).collect()
    }

    fn twisted(&self, board: &Board, twist: Twist) -> Option<usize> {
        let angle = TAU / if [Grid::Hex, Grid::Triangle].contains(&board.grid) { 6.0 } else { 4.0 };
        let turned =
            |[x, y, z]: Point, angle: f64| [x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos(), z];
        let image = |point @ [x, y, z]: Point| match twist {
            Twist::Clockwise => turned(point, angle),
            Twist::Anticlockwise => turned(point, -angle),
            Twist::Flip => [-x, y, z],
            Twist::Tip => [x, z, -y],
        };
        let wanted = figure(board, self.form(self.held)?, &image);
        self.forms[self.held].iter().position(|form| figure(board, form, &|point| point) == wanted)
    }

    /// Picks up a placement's piece, and turns it to fit.
    pub fn take_up(&mut self, board: &Board, placement: &Placement) {
        self.held = placement.piece;
        let forms = &mut self.forms[self.held];
        let wanted = outline_of(board, placement);
        let turns = forms.iter().position(|form| outline(board, form) == wanted);
        turns.into_iter().for_each(|at| forms.swap(0, at));
    }

    /// Whether this is the held piece, as it is turned.
    pub fn fits(&self, board: &Board, placement: &Placement) -> bool {
        placement.piece == self.held
            && self.form(self.held).is_some_and(|held| outline(board, held) == outline_of(board, placement))
    }
}

fn outline_of(board: &Board, placement: &Placement) -> (Form, bool) {
    outline(board, &placement.cells.iter().map(|&(cell, mark)| (board.shape.cells[cell as usize].0, mark)).collect())
}

/// The same for forms that differ only by a shift.
fn outline(board: &Board, form: &Form) -> (Form, bool) {
    let first = form[0].0;
    let shifted = form.iter().map(|&(cell, mark)| ([0, 1, 2].map(|axis| cell[axis] - first[axis]), mark));
    (shifted.collect(), board.grid == Grid::Triangle && (first[1] + first[2]) % 2 == 0)
}

/// The middles of the cells as they are drawn, about their own centre, and rounded so that they can be compared.
fn figure(board: &Board, form: &Form, image: &dyn Fn(Point) -> Point) -> Vec<([i64; 3], char)> {
    let height = 0.75f64.sqrt();
    let middle = |[layer, row, column]: Cell| {
        let sunk = if board.grid == Grid::Triangle && (row + column) % 2 == 0 { 1.0 / 3.0 } else { 0.0 };
        match [Grid::Hex, Grid::Triangle].contains(&board.grid) {
            true => [column as f64 / 2.0, (row as f64 + sunk) * height, 0.0],
            false => [column as f64, row as f64, layer as f64],
        }
    };
    let points = form.iter().map(|&(cell, _)| image(middle(cell))).collect_vec();
    let centre = [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
    let rounded = |point: &Point| [0, 1, 2].map(|axis| (16.0 * (point[axis] - centre[axis]) + 0.123).round() as i64);
    points.iter().map(rounded).zip(form.iter().map(|cell| cell.1)).sorted().collect()
}
