//! A grid on paper: the clues in and around it, its regions, and the lines that are drawn on it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `options` | the marks that a `show` asks for |
//! | `placing` | those that no `show` names, by what they read |
//! | `filling` | a sheet that is blank, or only partly filled in |

mod filling;
mod options;
mod placing;

use std::collections::BTreeMap;

pub(super) use options::{OPTIONS, mark};

use super::show::ON;
use super::{Ink, Panel, SHADED};
use crate::meaning::{PlaceId, Value};

pub const SIDES: [&str; 4] = ["top", "bottom", "left", "right"];

/// What the clues of a logic puzzle tell, beyond what its `show`s say.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// For each place, the position that a clue gives it outright.
    pub givens: Vec<Option<u16>>,
    /// By declaration: the other clues that no `show` names.
    pub loose: Vec<Vec<LooseClue>>,
}

#[derive(Clone, Debug)]
pub struct LooseClue {
    pub name: String,
    pub key: Option<Value>,
    pub value: Value,
    /// Those that it reads.
    pub places: Vec<PlaceId>,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// For each of [`SIDES`], the words beside each column or row.
    pub margins: [BTreeMap<usize, Vec<String>>; 4],
    /// For each item, the number of its region and of its cage. Either may be empty.
    pub regions: Vec<Option<usize>>,
    pub cages: Vec<Option<usize>>,
    /// Between corners, each of which is named for the cell below it and to its right.
    pub lines: Vec<([[usize; 2]; 2], Stroke)>,
    /// Between items.
    pub links: Vec<([usize; 2], Stroke)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stroke {
    /// How many lie side by side. There may be none.
    pub strands: usize,
    pub place: Option<PlaceId>,
    pub ink: Ink,
}

impl Marks {
    pub fn strokes(&self) -> impl Iterator<Item = &Stroke> {
        self.lines.iter().map(|line| &line.1).chain(self.links.iter().map(|link| &link.1))
    }

    fn strokes_mut(&mut self) -> impl Iterator<Item = &mut Stroke> {
        self.lines.iter_mut().map(|line| &mut line.1).chain(self.links.iter_mut().map(|link| &mut link.1))
    }
}

/// On paper, a cell of a grid that is `true` is shaded.
pub(super) fn shade(panel: &mut Panel) {
    for item in panel.items.iter_mut().filter(|item| item.label == ON && !panel.is_list) {
        item.label = SHADED.into();
    }
}
