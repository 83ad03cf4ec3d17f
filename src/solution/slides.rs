//! How a solid packing is taken apart, and so how it is built.

use std::fmt;

use itertools::Itertools;

/// Along layers, rows and columns.
pub type Offset = [i64; 3];

/// One move of a disassembly. It concerns only the pieces that are still together with these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slide {
    /// Positions among the moves of the packing, sorted.
    pub pieces: Vec<usize>,
    /// Along one axis.
    pub offset: Offset,
    /// Whether it takes them clear of the others, so that the two parts are dealt with apart from then on.
    pub frees: bool,
}

/// For each parting in turn, the number of moves that lead to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(pub Vec<u32>);

/// A slide, backwards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildingStep {
    /// Each piece that is in use so far, and how far it is from its own cells as the step begins.
    pub before: Vec<(usize, Offset)>,
    pub pieces: Vec<usize>,
    pub offset: Offset,
    /// Whether it brings two parts together.
    pub joins: bool,
}

impl Level {
    pub fn of(slides: &[Slide]) -> Self {
        Self(slides.split_inclusive(|slide| slide.frees).map(|moves| moves.len() as u32).collect())
    }

    /// The fewest moves that free any part.
    pub fn first(&self) -> u32 {
        self.0.first().copied().unwrap_or(0)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", [self.first()].iter().chain(self.0.iter().skip(1)).format("."))
    }
}

/// Undoes the disassembly of `count` pieces, which are numbered in building order.
pub fn building_steps(slides: &[Slide], count: usize) -> Vec<BuildingStep> {
    let mut away = vec![[0; 3]; count];
    let shift = |away: &mut [Offset], pieces: &[usize], by: Offset| {
        for &piece in pieces {
            away[piece] = [0, 1, 2].map(|axis| away[piece][axis] + by[axis]);
        }
    };
    slides.iter().for_each(|slide| shift(&mut away, &slide.pieces, slide.offset));
    let mut in_use = 0;
    let mut steps = Vec::new();
    for Slide { pieces, offset, frees } in slides.iter().rev() {
        in_use = pieces.iter().map(|piece| piece + 1).fold(in_use, usize::max);
        let before = away.iter().copied().enumerate().take(in_use).collect();
        let offset = offset.map(|distance| -distance);
        shift(&mut away, pieces, offset);
        steps.push(BuildingStep { before, pieces: pieces.clone(), offset, joins: *frees });
    }
    steps
}
