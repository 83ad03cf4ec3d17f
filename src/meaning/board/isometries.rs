//! Finds the board's group: the isometries that keep each cell's mark, and turn each piece's placements into those of a
//! piece with the same copies and group.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Freedom, Turn, offset, shifted};
use super::{Board, Placement};
use crate::meaning::{Budget, Fallible};

/// The image of each cell, piece and placement.
#[derive(Debug)]
pub struct Isometry {
    pub cells: Vec<u32>,
    pub pieces: Vec<usize>,
    pub placements: Vec<u32>,
}

type Cells = Vec<(u32, char)>;

/// Pieces that nothing but their names tells apart.
type Kind<'a> = ((&'a Option<Vec<usize>>, Option<u32>), Vec<&'a Cells>);

pub(super) fn generators(board: &Board, budget: &mut Budget) -> Fallible<Vec<Isometry>> {
    let mut kinds: Vec<Kind> = board.pieces.iter().map(|piece| ((&piece.copies, piece.group), Vec::new())).collect();
    for placement in &board.placements {
        kinds[placement.piece].1.push(&placement.cells);
    }
    kinds.iter_mut().for_each(|(_, placements)| placements.sort_unstable());
    let alike = kinds.into_iter().enumerate().map(|(piece, kind)| (kind, piece)).into_group_map();
    let numbers: FxHashMap<&Placement, u32> = board.placements.iter().zip(0..).collect();

    let mut generators: Vec<Isometry> = Vec::new();
    let mut group = FxHashSet::from_iter([(0..board.shape.cells.len() as u32).collect_vec()]);
    for turn in board.grid.turns(Freedom::Reflect) {
        let Some(cells) = cell_images(board, turn).filter(|cells| !group.contains(cells)) else { continue };
        budget.spend(board.placements.len())?;
        let image = |placed: &Cells| {
            placed.iter().map(|&(cell, mark)| (cells[cell as usize], mark)).sorted_unstable().collect_vec()
        };
        let mut pieces = vec![0; board.pieces.len()];
        let keeps_pieces = alike.iter().all(|((traits, placements), from)| {
            let images = placements.iter().map(|placed| image(placed)).sorted_unstable().collect_vec();
            let to = alike.get(&(*traits, images.iter().collect())).filter(|to| to.len() == from.len());
            to.map(|to| from.iter().zip(to).for_each(|(&from, &to)| pieces[from] = to)).is_some()
        });
        if keeps_pieces {
            let number =
                |placed: &Placement| numbers[&Placement { piece: pieces[placed.piece], cells: image(&placed.cells) }];
            let placements = board.placements.iter().map(number).collect();
            generators.push(Isometry { cells, pieces, placements });
            close(&mut group, &generators);
        }
    }
    Ok(generators)
}

fn cell_images(board: &Board, turn: Turn) -> Option<Vec<u32>> {
    let cells = &board.shape.cells;
    let by = offset(cells.iter().map(|&(cell, _)| turn.apply(cell)).min()?, cells[0].0);
    let kind = |at: usize| (cells[at].1, board.is_optional[at]);
    let image = |from: usize| {
        board.cell_index(shifted(turn.apply(cells[from].0), by)).filter(|&to| kind(to as usize) == kind(from))
    };
    (0..cells.len()).map(image).collect::<Option<_>>().filter(|_| board.grid.can_shift(by))
}

fn close(group: &mut FxHashSet<Vec<u32>>, generators: &[Isometry]) {
    let mut waiting = group.iter().cloned().collect_vec();
    while let Some(element) = waiting.pop() {
        for generator in generators {
            let product = element.iter().map(|&cell| generator.cells[cell as usize]).collect_vec();
            if group.insert(product.clone()) {
                waiting.push(product);
            }
        }
    }
}
