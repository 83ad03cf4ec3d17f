//! The five grids: their turns, their neighbours and their shapes.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::meaning::values::picture::Cell;
use crate::meaning::{Budget, Fallible, Fault, MOST_ITEMS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grid {
    Square,
    Cubic,
    /// Hexagons stand in every second column, with rows staggered.
    Hex,
    /// A triangle points up where row + column is even.
    Triangle,
    /// Close-packed spheres, in the cells of cubes where layer + row + column is always even, or always odd.
    Spheres,
}

/// How a piece may be turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    Fixed,
    Rotate,
    Reflect,
}

/// An isometry of a grid that keeps a corner or the middle of cell 0 in place.
#[derive(Clone, Copy, Debug)]
pub enum Turn {
    /// Coordinate `i` comes from `axes[i]`, reversed if `flips[i]`. Reversing about a corner keeps blocks whole.
    Axes {
        axes: [usize; 3],
        flips: [bool; 3],
    },
    Sixths {
        grid: Grid,
        sixths: u8,
        mirror: bool,
    },
}

impl Turn {
    pub fn apply(self, cell: Cell) -> Cell {
        let (grid, sixths, mirror) = match self {
            Self::Axes { axes, flips } => {
                return [0, 1, 2].map(|i| if flips[i] { -1 - cell[axes[i]] } else { cell[axes[i]] });
            }
            Self::Sixths { grid, sixths, mirror } => (grid, sixths, mirror),
        };
        let [_, row, column] = cell;
        // The middle of the cell, in units that make a sixth of a turn whole.
        let (mut x, mut y) = match grid {
            Grid::Hex => (column - parity(cell), 3 * row),
            _ => (column, 3 * row + 2 - parity(cell)),
        };
        if mirror {
            x = -x;
        }
        for _ in 0..sixths {
            (x, y) = ((x - y) / 2, (3 * x + y) / 2);
        }
        [0, y.div_euclid(3), x]
    }
}

pub fn parity(cell: Cell) -> i64 {
    (cell[1] + cell[2]).rem_euclid(2)
}

pub fn shifted(cell: Cell, by: Cell) -> Cell {
    [0, 1, 2].map(|axis| cell[axis] + by[axis])
}

pub fn offset(from: Cell, to: Cell) -> Cell {
    [0, 1, 2].map(|axis| to[axis] - from[axis])
}

/// A shape of spheres after half a turn about each diagonal of the cubes, where that puts it on the grid again. The grid
/// itself has no such turn, but a shape that lies in one hexagonal layer may be turned by a sixth.
pub fn twisted(cells: &[(Cell, char)]) -> impl Iterator<Item = Vec<(Cell, char)>> {
    const DIAGONALS: [Cell; 4] = [[1, 1, 1], [1, 1, -1], [1, -1, 1], [-1, 1, 1]];
    DIAGONALS.into_iter().filter_map(|diagonal| {
        let turned = |&(cell, mark): &(Cell, char)| {
            let way = offset(cells[0].0, cell);
            let along: i64 = (0..3).map(|axis| way[axis] * diagonal[axis]).sum();
            (along % 3 == 0).then(|| ([0, 1, 2].map(|axis| 2 * along / 3 * diagonal[axis] - way[axis]), mark))
        };
        cells.iter().map(turned).collect()
    })
}

impl Grid {
    pub fn is_solid(self) -> bool {
        matches!(self, Self::Cubic | Self::Spheres)
    }

    /// The identity comes first.
    pub fn turns(self, freedom: Freedom) -> Vec<Turn> {
        let all: Vec<(Turn, bool)> = match self {
            Self::Square | Self::Cubic | Self::Spheres => {
                let flips = (0..8).map(|bits| [0, 1, 2].map(|axis| bits >> axis & 1 == 1));
                let turn = |(axes, flips): (Vec<usize>, [bool; 3])| {
                    let swaps = axes.iter().array_combinations().filter(|[a, b]| a > b).count();
                    let is_mirror = (swaps + flips.iter().filter(|&&flip| flip).count()) % 2 == 1;
                    let is_flat = axes[0] == 0 && !flips[0];
                    (is_flat || self.is_solid())
                        .then_some((Turn::Axes { axes: [axes[0], axes[1], axes[2]], flips }, is_mirror))
                };
                (0..3).permutations(3).cartesian_product(flips).filter_map(turn).collect()
            }
            Self::Hex | Self::Triangle => {
                let turn = |(mirror, sixths)| (Turn::Sixths { grid: self, sixths, mirror }, mirror);
                [false, true].into_iter().cartesian_product(0..6).map(turn).collect()
            }
        };
        let allowed = all.into_iter().filter(|(_, is_mirror)| !is_mirror || freedom == Freedom::Reflect);
        allowed.map(|(turn, _)| turn).take(if freedom == Freedom::Fixed { 1 } else { usize::MAX }).collect()
    }

    /// Whether a shape moved by this much is still the same shape. Hexagons and spheres take the parity of where they land.
    pub fn can_shift(self, by: Cell) -> bool {
        self != Self::Triangle || parity(by) == 0
    }

    fn neighbours(self, cell: Cell) -> Vec<Cell> {
        let steps: &[Cell] = match self {
            Self::Square => &[[0, 0, 1], [0, 0, -1], [0, 1, 0], [0, -1, 0]],
            Self::Cubic => &[[0, 0, 1], [0, 0, -1], [0, 1, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0]],
            Self::Hex => &[[0, 0, 2], [0, 0, -2], [0, 1, 1], [0, 1, -1], [0, -1, 1], [0, -1, -1]],
            Self::Triangle if parity(cell) == 0 => &[[0, 0, 1], [0, 0, -1], [0, 1, 0]],
            Self::Triangle => &[[0, 0, 1], [0, 0, -1], [0, -1, 0]],
            Self::Spheres => unreachable!("no built-in lists the shapes of spheres"),
        };
        steps.iter().map(|&step| shifted(cell, step)).collect()
    }

    /// The least sorted list of cells, with no negative coordinate, that the shape can be turned and moved to.
    fn least_form(self, cells: &[Cell], turns: &[Turn]) -> Vec<Cell> {
        let form = |turn: &Turn| {
            let turned: Vec<Cell> = cells.iter().map(|&cell| turn.apply(cell)).sorted_unstable().collect();
            let mut by = [0, 1, 2].map(|axis| -turned.iter().map(|cell| cell[axis]).min().unwrap_or(0));
            by[2] += i64::from(!self.can_shift(by));
            turned.into_iter().map(|cell| shifted(cell, by)).collect::<Vec<Cell>>()
        };
        turns.iter().map(form).min().unwrap_or_default()
    }
}

/// The shapes of `size` joined cells, sorted. Flat ones may be turned over, and solid ones may not.
pub fn polyforms(grid: Grid, size: usize, budget: &mut Budget) -> Fallible<Vec<Vec<Cell>>> {
    let turns = grid.turns(if grid == Grid::Cubic { Freedom::Rotate } else { Freedom::Reflect });
    let mut shapes = if size == 0 { Vec::new() } else { vec![vec![[0, 0, 0]]] };
    for _ in 1..size {
        let mut grown = FxHashSet::default();
        for shape in &shapes {
            for cell in
                shape.iter().flat_map(|&cell| grid.neighbours(cell)).unique().filter(|cell| !shape.contains(cell))
            {
                budget.spend(turns.len() * shape.len())?;
                grown.insert(grid.least_form(&[&shape[..], &[cell]].concat(), &turns));
            }
            if grown.len() > MOST_ITEMS {
                return Err(Fault::too_long("more"));
            }
        }
        shapes = grown.into_iter().sorted_unstable().collect();
    }
    Ok(shapes)
}
