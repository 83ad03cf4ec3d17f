//! Beam search: breadth first, but each layer keeps only its best-scoring positions. It ends in the pruning table.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::patterns::Patterns;
use super::sequences::{Action, Sequences, Word};
use super::table::Table;
use super::tokens::{Spot, Tokens, applied};
use crate::limits::{Limits, Stop};
use crate::search::parallel;

/// The search ends after this many layers in a row without a better score, and one more for each piece.
const PATIENCE: usize = 12;
const SHARE: usize = 1024;

pub struct Beam<'a> {
    pub tokens: &'a Tokens,
    pub sequences: &'a Sequences,
    pub patterns: &'a Patterns,
    pub table: &'a Table,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    score: u32,
    fingerprint: u64,
    parent: u32,
    action: Action,
}

impl Beam<'_> {
    /// Adds the positions that it scores to `nodes`, and gives up once that passes `budget`.
    pub fn search(
        &self,
        start: &[Spot],
        width: usize,
        nodes: &mut u64,
        budget: u64,
        limits: &Limits,
    ) -> Result<Option<Word>, Stop> {
        let count = self.tokens.count;
        let mut positions = start.to_vec();
        // For each layer after the first: each position's parent, and the move from it.
        let mut history: Vec<Vec<(u32, Action)>> = Vec::new();
        // Fingerprints of the latest layers, which a move and its inverse would lead back to.
        let mut recent = [FxHashSet::default(), FxHashSet::default()];
        let (mut best, mut idle) = (u32::MAX, 0);
        while idle < PATIENCE + count && *nodes < budget && !positions.is_empty() {
            limits.room_for(width * self.tokens.forward.len() * 2 * size_of::<Candidate>())?;
            let shares = positions.chunks(SHARE * count).zip((0..).step_by(SHARE));
            let shares = parallel::map(limits, shares, |(positions, first)| {
                limits.check().map(|()| self.candidates(positions, first, history.last(), &recent))
            });
            let mut candidates: Vec<Candidate> = shares.into_iter().flatten_ok().try_collect()?;
            *nodes += candidates.len() as u64;
            // Twice the width leaves room for repeats.
            if candidates.len() > 2 * width {
                candidates.select_nth_unstable(2 * width);
                candidates.truncate(2 * width);
            }
            candidates.sort_unstable();
            recent.swap(0, 1);
            recent[0].clear();
            candidates.retain(|candidate| recent[0].len() < width && recent[0].insert(candidate.fingerprint));
            let next = candidates.iter().flat_map(|candidate| {
                applied(
                    &positions[candidate.parent as usize * count..][..count],
                    &self.tokens.forward[candidate.action as usize],
                )
            });
            positions = next.collect();
            history.push(candidates.iter().map(|candidate| (candidate.parent, candidate.action)).collect());

            for left in self.table.rim() {
                let near =
                    candidates.iter().positions(|candidate| self.table.filters[left].may_hold(candidate.fingerprint));
                for number in near {
                    if let Some(rest) =
                        self.table.descend(self.tokens, &positions[number * count..][..count], left as u64)
                    {
                        return Ok(Some([route(&history, number), rest].concat()));
                    }
                }
            }
            let score = candidates.first().map_or(best, |candidate| candidate.score);
            (best, idle) = if score < best { (score, 0) } else { (best, idle + 1) };
        }
        Ok(None)
    }

    fn candidates(
        &self,
        positions: &[Spot],
        first: usize,
        arrivals: Option<&Vec<(u32, Action)>>,
        recent: &[FxHashSet<u64>],
    ) -> Vec<Candidate> {
        let Self { tokens, sequences, patterns, table } = self;
        let opening = sequences.edges[0].iter().map(|edge| edge.action).collect_vec();
        let (mut candidates, mut next) = (Vec::new(), Vec::new());
        for (position, parent) in positions.chunks(tokens.count).zip(first..) {
            for &action in arrivals.map_or(&opening, |arrivals| &sequences.after[arrivals[parent].1 as usize]) {
                let map = &tokens.forward[action as usize];
                let fingerprint = table.fingerprints.after(position, map);
                if tokens.permits(position, map) && !recent.iter().any(|layer| layer.contains(&fingerprint)) {
                    next.clear();
                    next.extend(applied(position, map));
                    candidates.push(Candidate {
                        score: patterns.score(&next),
                        fingerprint,
                        parent: parent as u32,
                        action,
                    });
                }
            }
        }
        candidates
    }
}

fn route(history: &[Vec<(u32, Action)>], mut number: usize) -> Word {
    let mut word = Word::new();
    for layer in history.iter().rev() {
        word.push(layer[number].1);
        number = layer[number].0 as usize;
    }
    word.reverse();
    word
}
