//! What `show` means. An [`Artist`] turns states into a [`Picture`], which the terminal, SVG and the web page all draw.

mod artist;
mod colour;
mod packing;
mod show;
mod styled;
mod terminal;

pub use artist::Artist;
pub use colour::Colour;
pub use styled::Styled;

use crate::meaning::values::picture::Cell;
use crate::meaning::{PlaceId, Value};

#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub panels: Vec<Panel>,
}

/// What one `show`, one variable or the board looks like.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    pub caption: String,
    pub arrangement: Arrangement,
    pub is_round: bool,
    pub items: Vec<Item>,
    /// The items that each frame goes around.
    pub frames: Vec<Vec<usize>>,
    /// For a board: the width of a block, in cells.
    pub block: Option<i64>,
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
}

/// The label of what the player cannot know.
pub const UNKNOWN: &str = "?";

impl Picture {
    /// All the items, in the order that numbers them.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.panels.iter().flat_map(|panel| &panel.items)
    }
}

impl Panel {
    /// How many layers, rows and columns it has.
    fn extent(&self) -> Cell {
        [0, 1, 2].map(|axis| self.items.iter().map(|item| item.cell[axis] + 1).max().unwrap_or(0))
    }
}

impl Item {
    /// Whether it stands for a spot with nothing on it.
    pub fn is_vacant(&self) -> bool {
        matches!(self.label.trim(), "" | "." | "·")
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        self.label == other.label && self.colour == other.colour
    }
}
