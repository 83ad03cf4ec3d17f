//! Which clues must be given together, for a sheet to look symmetric.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::meaning::Value;

type Cell = [i64; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[cfg_attr(feature = "playground", derive(serde::Deserialize))]
pub enum Layout {
    /// The same upside down
    HalfTurn,
    /// The same from each side
    QuarterTurn,
    /// The same from left to right
    Mirror,
    /// The same across the falling diagonal
    Diagonal,
}

impl Layout {
    /// The numbers of the keys, in sets that the layout maps to themselves. A key with no cell in it is a set alone.
    /// Nothing if the image of some key is not among them.
    pub(super) fn sets(self, keys: &[Value]) -> Option<Vec<Vec<usize>>> {
        let shapes = keys.iter().map(|key| cells(key).into_iter().sorted().collect_vec()).collect_vec();
        let bounds = [0, 1]
            .map(|axis| shapes.iter().flatten().map(|cell| cell[axis]).minmax().into_option().unwrap_or_default());
        let numbers: FxHashMap<_, _> = (0..keys.len()).into_group_map_by(|&at| &shapes[at]).into_iter().collect();
        let mut sets = Vec::new();
        for (at, shape) in shapes.iter().enumerate() {
            let mut set = vec![at];
            let mut image = shape.clone();
            for _ in 0..if shape.is_empty() { 0 } else { 3 } {
                image = image.into_iter().map(|cell| self.image(cell, bounds)).sorted().collect();
                set.extend(numbers.get(&image)?.iter().chain(&numbers[shape]));
            }
            sets.push(set.into_iter().sorted().dedup().collect_vec());
        }
        Some(sets.into_iter().unique().collect())
    }

    fn image(self, [row, column]: Cell, [(top, bottom), (left, right)]: [(i64, i64); 2]) -> Cell {
        let [down, across] = [row.wrapping_sub(top), column.wrapping_sub(left)];
        match self {
            Self::HalfTurn => [bottom.wrapping_sub(down), right.wrapping_sub(across)],
            Self::QuarterTurn => [top.wrapping_add(across), right.wrapping_sub(down)],
            Self::Mirror => [row, right.wrapping_sub(across)],
            Self::Diagonal => [top.wrapping_add(across), left.wrapping_add(down)],
        }
    }
}

/// A key may be a cell, or have some in it, as an edge does.
pub(super) fn cells(key: &Value) -> Vec<Cell> {
    match key.contents().map(|parts| &parts[..]) {
        Some([Value::Int(row, _), Value::Int(column, _)]) => vec![[*row, *column]],
        Some(parts) => parts.iter().flat_map(cells).collect(),
        None => Vec::new(),
    }
}
