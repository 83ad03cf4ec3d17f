//! The methods that reason about any puzzle without searching it.

use super::{Best, Tables, UNLICENSED};
use crate::analysis::invariants::Conclusion;
use crate::ir::Turn;
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};

pub struct Parity;
pub struct Invariants;
pub struct SymmetrySearch;

impl Method<Tables<'_>, Vec<Turn>> for Parity {
    fn turn(&mut self, tables: &mut Tables<'_>, _: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let board = tables.board.as_ref().expect(UNLICENSED);
        if board.has_wrong_parity(&board.tiles(&tables.start)) {
            best.refute(
                "The start has the wrong parity, as if two tiles had been swapped. Each move swaps the gap with a \
                 tile, and takes the gap one step. But on this board the swaps that would sort the start and the \
                 steps that would bring the gap home are one odd and one even in number.",
            );
        }
        Ok(())
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        Ok(Account::new("a test of parity", ["The gap can only come back to a cell after an even number of slides."]))
    }
}

impl Method<Tables<'_>, Vec<Turn>> for Invariants {
    fn turn(&mut self, tables: &mut Tables<'_>, _: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        match tables.changes().as_ref().expect(UNLICENSED).conclusion(&tables.facts, &tables.start)? {
            Conclusion::Unsolvable(reason) => best.refute(reason),
            Conclusion::LowerBound(bound) => best.raise(bound),
        }
        Ok(())
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        let reason = "They look for a count that no move changes, or that each changes by just its cost.";
        Ok(Account::new("parity and counting arguments", [reason]))
    }
}

impl Method<Tables<'_>, Vec<Turn>> for SymmetrySearch {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, _: &mut Best) -> Result<(), End> {
        meter.report("looking for symmetries", None);
        Ok(tables.find_symmetries()?)
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        tables.find_symmetries()?;
        let reason = "Those that the file does not declare are proved and used too.";
        Ok(Account::new("a search for symmetries", [reason]))
    }
}
