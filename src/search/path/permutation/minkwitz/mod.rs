//! Minkwitz's method solves any position one piece at a time, from a book of sequences. For each piece there is a page,
//! and on it, for each place where the piece may be, a sequence that brings it home and disturbs no earlier piece.
//!
//! For three cards, moved by `a` (swap the first two) and `b` (swap the last two), the first card's page says `a` if it
//! is second and `b a` if it is third. The second card's page says `b`. The last card is then home too.
//! `docs/glossary.md` gives the source.

mod book;
mod phrase;
mod spelling;

pub use book::Minkwitz;

use crate::analysis::pieces::{Colouring, Reach, moved};
use crate::ir::Turn;
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::{Best, Tables};

pub struct PieceByPiece;

impl Method<Tables<'_>, Vec<Turn>> for PieceByPiece {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let group = tables.group();
        meter.report("solving one piece at a time", None);
        if group.minkwitz.is_none() {
            let order = group.puzzle.group()?.order();
            group.minkwitz = Minkwitz::compile(&group.puzzle.pieces, order, group.sequences(), meter.limits)?;
        }
        let (target, start) = group.target()?;
        let (Some(book), Reach::Through(effect)) = (&group.minkwitz, group.puzzle.reach(target)?) else {
            return Ok(());
        };
        // Taking whichever like piece is nearest is shorter, but can end with the wrong parity. Telling them all apart
        // cannot.
        let labels: Colouring = (0..effect.len() as u32).collect();
        for (from, to) in [(&effect[..], &labels), (&start, &moved(&start, &effect))] {
            if let Some(word) = spelling::spell(book, from, to, meter)? {
                group.offer(word, best)?;
            }
        }
        Ok(())
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        let reason = "Its solutions are long, but it does not get stuck.";
        Ok(Account::new("solving one piece at a time (Minkwitz's method)", [reason]))
    }
}
