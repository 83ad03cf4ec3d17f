//! Spells a board out as takes, a goal and symmetries.

use itertools::Itertools;

use super::partial::Lowerer;
use crate::ir::{Body, Claim, Demands, ExprId, Exprs, Move, PlaceId, Solid, Step, StepId};
use crate::limits::Stop;
use crate::meaning::board::{Board, Freedom, Grid, Isometry};

pub(super) fn moves(lowerer: &mut Lowerer, board: &Board) -> Result<Vec<Move>, Stop> {
    let program = lowerer.program;
    // For each place: whether it has room, and its position once it is taken.
    let steps: Vec<(ExprId, ExprId)> = (0..program.layout.places.len() as PlaceId)
        .map(|place| {
            let position = lowerer.exprs.place(place);
            let last = program.layout.domain(place).len() as i64 - 1;
            (lowerer.exprs.map(position, |at| (at < last).into()), lowerer.exprs.map(position, |at| last.min(at + 1)))
        })
        .collect();
    let lower = |lowerer: &mut Lowerer| {
        let mut moves = Vec::with_capacity(program.moves.len());
        for (at, action) in program.moves.iter().enumerate() {
            let takes = board.takes(at).collect_vec();
            lowerer.pay_for_growth()?;
            let condition = lowerer.exprs.and(takes.iter().map(|&place| steps[place as usize].0));
            let then =
                lowerer.steps.add(Step::End(takes.iter().map(|&place| (place, steps[place as usize].1)).collect()));
            moves.push(Move {
                name: program.move_text(action),
                declaration: board.pieces[board.placements[at].piece].declaration as u32,
                power: 1,
                cost: action.cost,
                body: lowerer.steps.add(Step::Test { condition, then, otherwise: StepId::ILLEGAL }),
                demands: Some(Demands { takes, agrees: Vec::new() }),
            });
        }
        Ok(moves)
    };
    Ok(lowerer.attempt(board.span, lower)?.unwrap_or_default())
}

pub(super) fn goal(exprs: &mut Exprs, board: &Board) -> ExprId {
    let needed = (0..).zip(&board.is_optional).filter(|&(_, &is_optional)| !is_optional);
    let mut conditions = needed.map(|(cell, _)| exprs.place(cell)).collect_vec();
    for piece in &board.pieces {
        if let (Some(copies), Some(counter)) = (&piece.copies, piece.counter) {
            conditions
                .push(exprs.map(exprs.place(counter), |count| copies.binary_search(&(count as usize)).is_ok().into()));
        }
    }
    exprs.and(conditions)
}

pub(super) fn solid(board: &Board) -> Option<Solid> {
    if board.grid != Grid::Cubic {
        return None;
    }
    let cells = || board.shape.cells.iter().map(|&(cell, _)| cell);
    let corner = [0, 1, 2].map(|axis| cells().map(|cell| cell[axis]).min().unwrap_or(0));
    let cells = cells().map(|cell| {
        let cell = [0, 1, 2].map(|axis| cell[axis] - corner[axis]);
        cell.iter().all(|&at| at < Solid::WIDEST).then(|| cell.map(|at| at as i16))
    });
    let pieces = board.placements.iter().map(|placement| &board.pieces[placement.piece]);
    let bodies = pieces.map(|piece| Body { group: piece.group, is_fixed: piece.freedom == Freedom::Fixed });
    Some(Solid { cells: cells.collect::<Option<_>>()?, bodies: bodies.collect() })
}

pub(super) fn claims(exprs: &Exprs, board: &Board) -> Vec<Claim> {
    let claim = |(number, isometry): (u32, &Isometry)| {
        let counters = board
            .pieces
            .iter()
            .zip(&isometry.pieces)
            .filter_map(|(from, &to)| from.counter.zip(board.pieces[to].counter));
        let moved = (0..).zip(isometry.cells.iter().copied()).chain(counters).filter(|(from, to)| from != to);
        Claim {
            name: format!("isometry({})", number + 1),
            declaration: 0,
            span: board.span,
            writes: moved.map(|(from, to)| (to, exprs.place(from))).sorted_unstable().collect(),
            fails: ExprId::FALSE,
            moves: Some(isometry.placements.clone()),
        }
    };
    (0..).zip(&board.isometries).map(claim).collect()
}
