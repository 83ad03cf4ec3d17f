//! Replays a disassembly, one cell at a time.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Verifier;
use crate::limits::Stop;
use crate::meaning::Origin;
use crate::meaning::values::picture::Cell;
use crate::solution::Slide;

struct Piece {
    cells: Vec<Cell>,
    group: Option<u32>,
    /// Pieces with the same number are still together.
    part: usize,
}

impl Verifier<'_> {
    /// What is wrong with these slides, as a way to take apart what the moves lay on the board.
    pub fn fault_in_disassembly(&mut self, moves: &[String], slides: &[Slide]) -> Result<Option<String>, Stop> {
        let Some(board) = &self.interpreter.program.board else { return Ok(Some("there is no board".into())) };
        let mut pieces = Vec::new();
        for text in moves {
            let Ok(Origin::Placement(at)) = self.notation.call(text, None).map(|call| call.action.origin) else {
                return Ok(Some(format!("`{text}` lays no piece")));
            };
            let placement = &board.placements[at];
            let cells = placement.cells.iter().map(|&(cell, _)| board.shape.cells[cell as usize].0).collect();
            pieces.push(Piece { cells, group: board.pieces[placement.piece].group, part: 0 });
        }
        for (number, slide) in (1..).zip(slides) {
            self.limits.check()?;
            if let Err(fault) = play(&mut pieces, slide, number) {
                return Ok(Some(format!("slide {number} {fault}")));
            }
        }
        let are_stuck = |[a, b]: [&Piece; 2]| a.part == b.part && (a.group.is_none() || a.group != b.group);
        Ok(pieces.iter().array_combinations().any(are_stuck).then(|| "some pieces are still together".into()))
    }
}

/// Pieces that it frees become the part `number`.
fn play(pieces: &mut [Piece], slide: &Slide, number: usize) -> Result<(), &'static str> {
    let axis = (0..3).filter(|&axis| slide.offset[axis] != 0).exactly_one().map_err(|_| "is not along one axis")?;
    let sign = slide.offset[axis].signum();
    let parts = slide.pieces.iter().map(|&at| pieces.get(at).map(|piece| piece.part));
    let part = parts.dedup().exactly_one().ok().flatten().ok_or("is not of pieces that are together")?;
    let (mut going, staying): (Vec<_>, Vec<_>) = pieces
        .iter_mut()
        .enumerate()
        .filter(|(_, piece)| piece.part == part)
        .partition(|(at, _)| slide.pieces.contains(at));
    let solid: FxHashSet<Cell> = staying.iter().flat_map(|(_, piece)| piece.cells.iter().copied()).collect();
    let furthest = solid.iter().map(|cell| sign * cell[axis]).max().ok_or("moves every piece")?;
    for _ in 0..slide.offset[axis].abs() {
        for cell in going.iter_mut().flat_map(|(_, piece)| &mut piece.cells) {
            cell[axis] += sign;
            if solid.contains(cell) {
                return Err("goes through another piece");
            }
        }
    }
    if slide.frees {
        if going.iter().flat_map(|(_, piece)| &piece.cells).any(|cell| sign * cell[axis] <= furthest) {
            return Err("does not take its pieces clear of the others");
        }
        going.iter_mut().for_each(|(_, piece)| piece.part = number);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_false_way_apart_is_refused() {
        let played = |slider: &[usize], offset, frees| {
            let cup = vec![[0, 0, 0], [0, 0, 3], [0, 1, 0], [0, 1, 1], [0, 1, 2], [0, 1, 3]];
            let mut pieces = [cup, vec![[0, 0, 1]]].map(|cells| Piece { cells, group: None, part: 0 });
            play(&mut pieces, &Slide { pieces: slider.to_vec(), offset, frees }, 1)
        };
        assert_eq!(played(&[1], [0, 0, 1], false), Ok(()));
        assert_eq!(played(&[1], [0, -1, 0], true), Ok(()));
        assert_eq!(played(&[1], [0, 0, 3], true), Err("goes through another piece"));
        assert_eq!(played(&[1], [0, 0, 1], true), Err("does not take its pieces clear of the others"));
        assert_eq!(played(&[1], [1, 0, 1], true), Err("is not along one axis"));
        assert_eq!(played(&[0, 1], [1, 0, 0], true), Err("moves every piece"));
        assert_eq!(played(&[2], [1, 0, 0], true), Err("is not of pieces that are together"));
    }
}
