//! The runs of a line, as in a nonogram: each run has a ladder of literals for "begins here or earlier".

use itertools::Itertools;

use super::{Encoder, Encoding};
use crate::search::logic::clauses::Lit;

impl Encoder<'_> {
    pub(super) fn require_runs(&mut self, cells: &[Lit], lengths: &[usize], when: Lit) {
        self.note(Encoding::Runs);
        self.is_decided_by_places = false;
        let needed = (lengths.iter().sum::<usize>() + lengths.len()).saturating_sub(1);
        let Some(slack) = cells.len().checked_sub(needed) else { return self.clauses.add([!when]) };
        // A run is shifted from its earliest place by up to the slack, and by no less than the run before it.
        let shifts = lengths.iter().map(|_| (0..slack).map(|_| self.clauses.fresh()).collect_vec()).collect_vec();
        for (run, ladder) in shifts.iter().enumerate() {
            ladder.windows(2).for_each(|pair| self.clauses.add([!pair[0], pair[1]]));
            if let Some(later) = shifts.get(run + 1) {
                ladder.iter().zip(later).for_each(|(&own, &later)| self.clauses.add([!later, own]));
            }
        }
        let earliest =
            lengths.iter().scan(0, |next, length| Some(std::mem::replace(next, *next + length + 1))).collect_vec();
        let begins_by = |run: usize, cell: Option<usize>| match cell.and_then(|cell| cell.checked_sub(earliest[run])) {
            Some(shift) => shifts[run].get(shift).copied().unwrap_or(Lit::TRUE),
            None => Lit::FALSE,
        };
        for (cell, &is_filled) in cells.iter().enumerate() {
            let mut has_ended = Lit::TRUE;
            for (run, &length) in lengths.iter().enumerate() {
                let has_begun = begins_by(run, Some(cell));
                self.clauses.add([!when, !has_ended, has_begun, !is_filled]);
                has_ended = begins_by(run, cell.checked_sub(length));
                self.clauses.add([!when, !has_begun, has_ended, is_filled]);
            }
            self.clauses.add([!when, !has_ended, !is_filled]);
            if self.has_stopped() {
                return;
            }
        }
    }

    /// Follows an automaton along the line, whose state is how much of the shortest such line has been met.
    pub(super) fn has_runs(&mut self, cells: &[Lit], lengths: &[usize]) -> Lit {
        let pattern = lengths.iter().flat_map(|&length| std::iter::repeat_n(true, length).chain([false])).collect_vec();
        let mut states = vec![Lit::FALSE; pattern.len() + 1];
        states[0] = Lit::TRUE;
        for &is_filled in cells.iter().chain([&Lit::FALSE]) {
            let next = |state: usize| match state.checked_sub(1) {
                _ if self.has_stopped() => Lit::FALSE,
                Some(before) if pattern[before] => self.clauses.and([states[before], is_filled]),
                before => {
                    let is_ready = self.clauses.or([states[state], before.map_or(Lit::FALSE, |before| states[before])]);
                    self.clauses.and([is_ready, !is_filled])
                }
            };
            states = (0..=pattern.len()).map(next).collect();
        }
        self.require_runs(cells, lengths, states[pattern.len()]);
        states[pattern.len()]
    }
}
