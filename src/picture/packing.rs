//! A board with pieces on it.

use itertools::{Itertools, iproduct};

use super::show::{printable, settled};
use super::{Arrangement, Colour, Item, Panel};
use crate::meaning::board::{Board, Grid, OPTIONAL, PLAIN};
use crate::meaning::values::picture::{Cell, cell_value};

const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
/// A longer name has a shape among its arguments, and says no more than the picture does.
pub const LONGEST_NAME: usize = 24;
const BARE: Colour = Colour([0xe6, 0xe0, 0xd4]);

/// `laid` indexes the board's placements. A cell that is filled but under none of them was so from the start.
pub(super) fn panel(board: &Board, state: &[u16], laid: &[usize]) -> Panel {
    let mut panel = bare(board, &board.shape.cells);
    for (at, item) in panel.items.iter_mut().enumerate() {
        item.place = Some(at as u32);
        if state[at] == 1 {
            (item.label, item.colour) = ("#".into(), None);
        }
    }
    let has_names = has_names(board);
    let marks = marks(board);
    let mut key = Vec::new();
    for (number, &placement) in laid.iter().enumerate() {
        let placement = &board.placements[placement];
        let is_alone = board.pieces[placement.piece].copies.as_ref().is_some_and(|copies| copies.last() <= Some(&1));
        let colour = Colour::numbered(if is_alone { placement.piece } else { board.pieces.len() + number });
        let label = match has_names {
            true => printable(&board.pieces[placement.piece].name),
            false => free_letter(board, &panel, &placement.cells, number).into(),
        };
        let name = &board.pieces[placement.piece].name;
        if !has_names && board.pieces.len() > 1 && laid.len() <= LETTERS.len() && name.len() <= LONGEST_NAME {
            key.push(format!("{label} = {}", printable(name)));
        }
        for &(cell, mark) in &placement.cells {
            let item = &mut panel.items[cell as usize];
            (item.label, item.colour, item.piece) = (label.clone(), Some(shaded(colour, mark, &marks)), Some(number));
        }
    }
    Panel { key: key.join(", "), ..panel }
}

/// A piece that is not on the board, with its cells turned so.
pub fn loose_piece(board: &Board, piece: usize, cells: &[(Cell, char)]) -> Panel {
    let mut panel = bare(board, cells);
    let marks = marks(board);
    for (item, &(_, mark)) in panel.items.iter_mut().zip(cells) {
        (item.colour, item.piece) = (Some(shaded(Colour::numbered(piece), mark, &marks)), Some(0));
        item.label.clear();
    }
    panel
}

fn bare(board: &Board, cells: &[(Cell, char)]) -> Panel {
    let marks = marks(board);
    let item = |&(cell, mark): &(Cell, char)| {
        let label = if mark == PLAIN || mark == OPTIONAL { "·".into() } else { printable(&mark.to_string()) };
        let colour = marks.contains(&mark).then(|| shaded(BARE, mark, &marks));
        Item { colour, ..Item::new(cell, cell_value(cell, board.shape.is_solid), label) }
    };
    let arrangement = match board.grid {
        Grid::Square | Grid::Cubic | Grid::Spheres => Arrangement::Squares,
        Grid::Hex => Arrangement::Hexagons,
        Grid::Triangle => Arrangement::Triangles,
    };
    let items = cells.iter().map(item).collect();
    let block = Some(board.step);
    let is_cubic = board.grid == Grid::Cubic;
    let is_round = board.grid == Grid::Spheres;
    settled(Panel { arrangement, items, block, is_cubic, is_round, ..Panel::default() })
}

/// Whether the pieces' own names are short, and tell them all apart.
fn has_names(board: &Board) -> bool {
    board.pieces.iter().all(|piece| {
        piece.name.chars().count() <= 2 && piece.copies.as_ref().is_some_and(|copies| copies.last() <= Some(&1))
    })
}

/// The next letter that no piece nearby has.
fn free_letter(board: &Board, panel: &Panel, cells: &[(u32, char)], number: usize) -> char {
    let all = &board.shape.cells;
    let near = iproduct!(cells, -1..=1, -1..=1, -2..=2).filter_map(|(&(at, _), layers, rows, columns)| {
        let ([layer, row, column], _) = all[at as usize];
        all.binary_search_by_key(&[layer + layers, row + rows, column + columns], |(cell, _)| *cell).ok()
    });
    let taken: String = near.map(|at| panel.items[at].label.as_str()).collect();
    let mut letters = LETTERS.chars().cycle().skip(number).take(LETTERS.len());
    letters.find(|&letter| !taken.contains(letter)).unwrap_or('*')
}

/// The letters that stand for colours, from dark to light.
fn marks(board: &Board) -> Vec<char> {
    let shapes = board.pieces.iter().map(|piece| &piece.shape).chain([&board.shape]);
    let marks = shapes.flat_map(|shape| &shape.cells).map(|&(_, mark)| mark);
    marks.filter(|mark| ![PLAIN, OPTIONAL].contains(mark)).unique().sorted().collect()
}

fn shaded(colour: Colour, mark: char, marks: &[char]) -> Colour {
    let Ok(rank) = marks.binary_search(&mark) else { return colour };
    let dark = colour.mixed(Colour::BLACK, 0.42);
    let light = colour.mixed(Colour::WHITE, 0.45);
    dark.mixed(light, rank as f64 / (marks.len() - 1).max(1) as f64)
}
