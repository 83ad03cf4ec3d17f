//! Reads the cells of a board or a piece from a picture, a list or a map.

use itertools::Itertools;

use super::grid::{Grid, parity};
use crate::diagnostic::Code;
use crate::meaning::values::picture::{Cell, Picture, is_blank};
use crate::meaning::{Fallible, Fault, Value};

/// A cell with no colour.
pub const PLAIN: char = '#';
/// A board cell that may stay empty.
pub const OPTIONAL: char = '?';

/// Keeps every turn and shift of a cell far from overflow.
const FARTHEST: i64 = 1 << 32;

#[derive(Clone, Debug)]
pub struct Shape {
    /// Sorted, each with its mark: `PLAIN`, `OPTIONAL` or a colour.
    pub cells: Vec<(Cell, char)>,
    /// Whether it was written with three coordinates.
    pub is_solid: bool,
}

impl Shape {
    pub fn read(value: &Value) -> Fallible<Self> {
        let mut shape = match value {
            Value::Text(_) => {
                let Picture { letters, is_solid } = Picture::read(&value.string()?)?;
                Self { cells: letters, is_solid }
            }
            Value::List(_) | Value::Map(_) => {
                let keys = value.items()?;
                let marks: Vec<char> = match value {
                    Value::Map(marks) => marks.iter().map(mark).try_collect()?,
                    _ => vec![PLAIN; keys.len()],
                };
                let width = keys.first().and_then(Value::contents).map_or(2, |first| first.len());
                let cells: Vec<Cell> = keys.iter().map(|key| cell(key, width)).try_collect()?;
                if let Some(again) = keys.repeated() {
                    return Err(Fault::new(Code::ListedTwice, format!("the cell {again} is listed twice")));
                }
                Self { cells: cells.into_iter().zip(marks).collect(), is_solid: width == 3 }
            }
            _ => return Err(value.is_not("a picture, or a list or map of cells")),
        };
        shape.cells.retain(|&(_, mark)| !is_blank(mark));
        shape.cells.sort_unstable();
        Ok(shape)
    }

    /// Checks it against the grid that it is to lie on, and reads `^` and `v`.
    pub fn on(mut self, grid: Grid) -> Fallible<Self> {
        let wrong = |message: String| Fault::new(Code::WrongPicture, message);
        if !grid.is_solid()
            && (self.cells.iter().any(|(cell, _)| cell[0] != 0) || (self.is_solid && grid != Grid::Square))
        {
            return Err(wrong("this has layers, but the board is flat".into())
                .label("a blank line or `|` starts a layer")
                .help("draw it in one layer, or give the board `grid = cubic`"));
        }
        let first = self.cells.first().map_or([0; 3], |(cell, _)| *cell);
        for (cell, mark) in &mut self.cells {
            let place = format!("({}, {})", cell[1], cell[2]);
            let points_up = parity(*cell) == 0;
            match (grid, *mark) {
                (Grid::Hex, _) if parity(*cell) != parity(first) => {
                    return Err(wrong(format!("the hexagon at {place} overlaps its neighbours"))
                        .label("row + column must be all even or all odd")
                        .help("leave a space between hexagons, and indent every second row by one"));
                }
                (Grid::Spheres, _) if (parity(*cell) + cell[0] - parity(first) - first[0]) % 2 != 0 => {
                    return Err(wrong(format!("the sphere at {place} in layer {} overlaps its neighbours", cell[0]))
                        .label("layer + row + column must be all even or all odd")
                        .help("draw each layer as a chessboard, with its spheres over the gaps of the one below"));
                }
                (Grid::Triangle, '^' | 'v') if (*mark == '^') != points_up => {
                    let way = if points_up { "up" } else { "down" };
                    return Err(wrong(format!("the triangle at {place} points {way}, so it cannot be `{mark}`"))
                        .label("a triangle points up where row + column is even")
                        .help("begin each row with `.`"));
                }
                (Grid::Triangle, '^' | 'v') => *mark = PLAIN,
                _ => {}
            }
        }
        Ok(self)
    }
}

fn mark(value: &Value) -> Fallible<char> {
    value.string()?.chars().exactly_one().map_err(|_| value.is_not("a string of one letter"))
}

fn cell(value: &Value, width: usize) -> Fallible<Cell> {
    let wrong = || value.is_not(if width == 3 { "a cell `(layer, row, column)`" } else { "a cell `(row, column)`" });
    let parts = value.contents().filter(|parts| parts.len() == width && (2..=3).contains(&width)).ok_or_else(wrong)?;
    let mut cell = [0; 3];
    for (coordinate, part) in cell[3 - width..].iter_mut().zip(parts.iter()) {
        *coordinate = part.int().ok().filter(|part| (-FARTHEST..FARTHEST).contains(part)).ok_or_else(wrong)?;
    }
    Ok(cell)
}
