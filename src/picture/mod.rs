//! What `show` means. An [`Artist`] turns states into a [`Picture`], which the terminal, SVG and the web page all draw.

mod artist;
mod colour;
mod packing;
mod sheet;
mod show;
mod styled;
mod svg;
mod terminal;

pub use artist::Artist;
pub use colour::Colour;
pub use packing::{LONGEST_NAME, loose_piece};
pub use sheet::{LooseClue, Sheet};
pub use show::printable;
pub use styled::Styled;
pub use svg::{Figure, GAP};

use itertools::Itertools;

use crate::meaning::values::picture::Cell;
use crate::meaning::{PlaceId, Value};
use sheet::Marks;

#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub panels: Vec<Panel>,
    /// The clues that are not drawn, in words.
    pub legend: Vec<String>,
}

/// What one `show`, one variable or the board looks like.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    pub caption: String,
    pub arrangement: Arrangement,
    pub is_round: bool,
    /// Its items have an order, but no cells of their own.
    pub is_list: bool,
    /// The row and the column, as the file numbers them, of its first cell.
    pub origin: [i64; 2],
    pub items: Vec<Item>,
    /// The items that each frame goes around.
    pub frames: Vec<Vec<usize>>,
    /// For a board: the width of a block, in cells.
    pub block: Option<i64>,
    /// Whether it is of a board of cubes.
    pub is_cubic: bool,
    /// What its labels stand for, where they are not names.
    pub key: String,
    /// With these it is drawn as a grid on paper.
    pub marks: Option<Marks>,
    /// The names of the values that are drawn under other labels, each with an item that shows it.
    pub meanings: Vec<(String, usize)>,
    /// Its labels are printed on the board, to be covered by pieces.
    pub is_under: bool,
    pub pose: Pose,
}

/// How a solid is looked at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pose {
    pub quarter_turns: u8,
    /// Its layers are lifted off one another.
    pub is_apart: bool,
    /// It goes below its layers, and not beside them.
    pub is_below: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrangement {
    #[default]
    Squares,
    Hexagons,
    Triangles,
    /// Clockwise, in the order of the items, as on an oval.
    Ring,
    Oval,
}

/// One thing that is drawn. Its texts are fit to print: one line, with no control characters.
#[derive(Clone, Debug)]
pub struct Item {
    /// No coordinate is negative.
    pub cell: Cell,
    /// Its index in what is shown.
    pub key: Value,
    /// The place whose content it is, unless it is worked out.
    pub place: Option<PlaceId>,
    pub label: String,
    /// Small words beside it.
    pub note: String,
    pub colour: Option<Colour>,
    /// Neighbours with the same number are drawn as one shape.
    pub piece: Option<usize>,
    /// Printed in it, under whatever is entered; and small, in its corner.
    pub clue: String,
    pub corner: String,
    pub ink: Ink,
}

/// How something came to be on the sheet of a logic puzzle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ink {
    #[default]
    Plain,
    Given,
    Entered,
    /// It is yet to be found.
    Open,
}

/// The label of what the player cannot know.
pub const UNKNOWN: &str = "?";
/// The label of a cell that is shaded whole, on paper.
const SHADED: &str = "■";

impl Picture {
    /// All the items, in the order that numbers them.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.panels.iter().flat_map(|panel| &panel.items)
    }

    /// The places whose contents are drawn.
    pub fn places(&self) -> impl Iterator<Item = PlaceId> {
        let marks = self.panels.iter().flat_map(|panel| &panel.marks);
        self.items()
            .filter_map(|item| item.place)
            .chain(marks.flat_map(Marks::strokes).filter_map(|stroke| stroke.place))
    }

    /// Its labels on one line, with `/` between rows.
    pub fn brief(&self) -> String {
        let panel = |panel: &Panel| {
            let is_loop = matches!(panel.arrangement, Arrangement::Ring | Arrangement::Oval);
            let items = panel.items.iter().sorted_by_key(|item| (!is_loop).then_some(item.cell));
            let rows = items.chunk_by(|item| (!is_loop).then_some([item.cell[0], item.cell[1]]));
            let labels = rows.into_iter().map(|(_, row)| row.map(|item| &item.label).join(" ")).join(" / ");
            if panel.caption.is_empty() { labels } else { format!("{}: {labels}", panel.caption) }
        };
        self.panels.iter().map(panel).join("; ")
    }
}

impl Panel {
    /// Each piece on its own, lying as it does here.
    pub fn pieces(&self) -> Vec<Self> {
        let block = self.block.unwrap_or(1);
        let apart = |(_, mut items): (usize, Vec<Item>)| {
            let low = [0, 1, 2].map(|axis| items.iter().map(|item| item.cell[axis]).min().unwrap_or(0) / block * block);
            items.iter_mut().for_each(|item| item.cell = [0, 1, 2].map(|axis| item.cell[axis] - low[axis]));
            Self {
                caption: items[0].label.clone(),
                items,
                block: self.block,
                is_cubic: self.is_cubic,
                ..Self::default()
            }
        };
        let pieces = self.items.iter().filter_map(|item| Some((item.piece?, item.clone()))).into_group_map();
        pieces.into_iter().sorted_by_key(|(number, _)| *number).map(apart).collect()
    }

    fn posed(&self) -> Self {
        let mut posed = self.clone();
        let block = self.block.unwrap_or(1);
        for _ in 0..self.pose.quarter_turns % 4 {
            let [_, rows, _] = posed.extent();
            posed.items.iter_mut().for_each(|item| item.cell = [item.cell[0], item.cell[2], rows - 1 - item.cell[1]]);
        }
        let [_, rows, columns] = posed.extent();
        let gap = if self.pose.is_apart { ((rows + columns) / block / 3 + 1) * block } else { 0 };
        posed.items.iter_mut().for_each(|item| item.cell[0] += item.cell[0] / block * gap);
        posed
    }

    /// Prints the labels of another panel on the empty cells of a board, and adds its other cells.
    fn print_on(&mut self, print: Self) {
        for mut item in print.items {
            match self.items.iter_mut().find(|own| own.key == item.key) {
                Some(own) if own.piece.is_none() => own.clue = item.label,
                Some(_) => {}
                None => {
                    (1..3).for_each(|axis| item.cell[axis] += print.origin[axis - 1] - self.origin[axis - 1]);
                    self.items.push(Item { place: None, ..item });
                }
            }
        }
        *self = show::settled(std::mem::take(self));
    }

    /// How many layers, rows and columns it has.
    fn extent(&self) -> Cell {
        [0, 1, 2].map(|axis| self.items.iter().map(|item| item.cell[axis] + 1).max().unwrap_or(0))
    }
}

impl Item {
    fn new(cell: Cell, key: Value, label: String) -> Self {
        let (note, clue, corner) = Default::default();
        Self { cell, key, place: None, label, note, colour: None, piece: None, clue, corner, ink: Ink::Plain }
    }

    /// Whether it stands for a spot with nothing on it.
    pub fn is_vacant(&self) -> bool {
        matches!(self.label.trim(), "" | "." | "·")
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        self.label == other.label && self.colour == other.colour
    }
}
