//! Lists the ways in which a piece lies on the board.

use itertools::Itertools;

use super::grid::{Freedom, Grid, offset, shifted, twisted};
use super::{Board, OPTIONAL, PLAIN, Piece, Placement};
use crate::meaning::grounding::too_many_moves;
use crate::meaning::values::picture::Cell;
use crate::meaning::{Evaluator, Fallible, ITEMS_PER_STEP, MOST_ITEMS};

impl Board {
    pub(super) fn cell_index(&self, cell: Cell) -> Option<u32> {
        // Tuples are compared faster than arrays.
        let key = |[layer, row, column]: Cell| (layer, row, column);
        self.shape.cells.binary_search_by_key(&key(cell), |&(cell, _)| key(cell)).ok().map(|at| at as u32)
    }

    /// Adds the placements of the last piece, in the order of their cells.
    pub(super) fn place_last_piece(&mut self, evaluator: &mut Evaluator) -> Fallible<()> {
        let index = self.pieces.len() - 1;
        let piece = &self.pieces[index];
        if piece.copies.as_deref() == Some(&[0]) {
            return Ok(());
        }
        let mut found = Vec::new();
        let [board_low, board_high] = extent(&self.shape.cells);
        for turned in self.orientations(piece) {
            evaluator.budget.spend(self.shape.cells.len() * (1 + turned.len() / ITEMS_PER_STEP))?;
            let [low, high] = extent(&turned);
            let least = offset(low, board_low);
            let most = offset(high, board_high);
            for &(anchor, _) in &self.shape.cells {
                let by = offset(turned[0].0, anchor);
                let is_inside = (0..3).all(|axis| (least[axis]..=most[axis]).contains(&by[axis]));
                if is_inside && self.grid.can_shift(by) && by.iter().all(|distance| distance % self.step == 0) {
                    found.extend(
                        turned
                            .iter()
                            .map(|&(cell, mark)| self.fit(piece, shifted(cell, by), mark))
                            .collect::<Option<Vec<_>>>(),
                    );
                }
            }
            if self.placements.len() + found.len() > MOST_ITEMS {
                return Err(too_many_moves(&evaluator.world.project.pieces[piece.declaration].name));
            }
        }
        found.sort_unstable_by(|a, b| a.iter().map(|it| it.0).cmp(b.iter().map(|it| it.0)).then_with(|| a.cmp(b)));
        self.placements.extend(found.into_iter().dedup().map(|cells| Placement { piece: index, cells }));
        Ok(())
    }

    /// The piece's sorted cells in each turn, without those that a shift would repeat.
    pub fn orientations(&self, piece: &Piece) -> Vec<Vec<(Cell, char)>> {
        let mut shapes = vec![piece.shape.cells.clone()];
        if self.grid == Grid::Spheres && piece.freedom != Freedom::Fixed {
            shapes.extend(twisted(&piece.shape.cells));
        }
        let turned = shapes.iter().cartesian_product(self.grid.turns(piece.freedom)).map(|(shape, turn)| {
            let cells = shape.iter().map(|&(cell, mark)| (turn.apply(cell), mark)).sorted_unstable().collect_vec();
            let mut home = cells[0].0.map(|coordinate| coordinate.rem_euclid(self.step) - coordinate);
            home[2] += i64::from(!self.grid.can_shift(home));
            cells.into_iter().map(|(cell, mark)| (shifted(cell, home), mark)).collect_vec()
        });
        turned.unique().collect()
    }

    fn fit(&self, piece: &Piece, cell: Cell, mark: char) -> Option<(u32, char)> {
        let at = self.cell_index(cell)?;
        let under = self.shape.cells[at as usize].1;
        let is_within = piece.within.as_ref().is_none_or(|within| within.binary_search(&cell).is_ok());
        (is_within && (mark == PLAIN || [mark, PLAIN, OPTIONAL].contains(&under))).then_some((at, mark))
    }
}

/// The least and the greatest corner of the box around these cells.
fn extent(cells: &[(Cell, char)]) -> [Cell; 2] {
    let spans =
        [0, 1, 2].map(|axis| cells.iter().map(|(cell, _)| cell[axis]).minmax().into_option().unwrap_or_default());
    [spans.map(|(low, _)| low), spans.map(|(_, high)| high)]
}
