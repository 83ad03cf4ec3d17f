//! Beam search on tokens, led by `patterns`. It ends in the pruning table.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::Parts;
use super::patterns::Patterns;
use super::pruning::PruningTable;
use super::sequences::{Action, Sequences, Word};
use super::tokens::{Spot, Tokens, applied};
use crate::ir::Turn;
use crate::limits::Stop;
use crate::search::Effort;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::beam::{Beam, Ending};
use crate::search::path::space::{Guide, Space};
use crate::search::path::{Best, Tables};

/// A beam ends after this many layers in a row without a better score, and one more for each piece.
const PATIENCE: usize = 12;
/// A narrow beam, with this many lookups in the patterns at most, shows what a wide one would cost.
const TRIAL_WIDTH: usize = 1000;
const TRIAL_WIDTH_WHEN_QUICK: usize = 500;
const TRIAL_LOOKUPS: u64 = 400_000_000;
/// The wide one is planned to take this many lookups, and given up at twice that.
const WIDE_LOOKUPS: u64 = 45_000_000;
const WIDE_LOOKUPS_WHEN_QUICK: u64 = 10_000_000;
const WIDEST: usize = 100_000;

pub struct GroupBeam {
    /// If not, its solution is only something to fall back on.
    polishes: bool,
    wide_lookups: u64,
    is_trial: bool,
    width: usize,
    most_lookups: u64,
    beam: Option<Beam<Position, Action>>,
}

#[derive(Clone)]
struct Position {
    spots: SmallVec<[Spot; 24]>,
    last: Option<Action>,
}

struct Positions<'p> {
    tokens: &'p Tokens,
    sequences: &'p Sequences,
    patterns: &'p Patterns,
    table: &'p PruningTable,
}

impl GroupBeam {
    pub fn new(effort: Effort) -> Self {
        let (width, wide_lookups) = match effort {
            Effort::Quick => (TRIAL_WIDTH_WHEN_QUICK, WIDE_LOOKUPS_WHEN_QUICK),
            _ => (TRIAL_WIDTH, WIDE_LOOKUPS),
        };
        Self {
            polishes: effort != Effort::Optimal,
            wide_lookups,
            is_trial: true,
            width,
            most_lookups: TRIAL_LOOKUPS,
            beam: None,
        }
    }

    /// Runs the beam of the present width to its end. Gives its solution and how many lookups it took.
    fn run(&mut self, parts: Parts<'_>, meter: &mut Meter<'_>) -> Result<(Option<Word>, u64), End> {
        let Parts { tokens, sequences, pruning: table, patterns, start, .. } = parts;
        if let Some(word) = (0..=table.earned_depth).find_map(|left| table.descend(tokens, &start, left)) {
            return Ok((Some(word), u64::MAX));
        }
        let patterns = match patterns {
            Some(patterns) => patterns,
            none => none.insert(Patterns::small(tokens, meter.limits)?),
        };
        let space = Positions { tokens, sequences, patterns, table };
        let start = Position { spots: start.into(), last: None };
        let beam = self.beam.get_or_insert_with(|| Beam::new(start, self.width, meter.limits));
        let lookups = |beam: &Beam<_, _>| beam.scored * patterns.len() as u64;
        let word = loop {
            match beam.advance(&space, meter)? {
                ControlFlow::Continue(()) if lookups(beam) < self.most_lookups => {}
                ControlFlow::Break(Ending::Solved(word)) => break Some(word),
                _ => break None,
            }
        };
        let lookups = lookups(beam);
        self.beam = None;
        Ok((word, lookups))
    }
}

impl Method<Tables<'_>, Vec<Turn>> for GroupBeam {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let group = tables.group();
        meter.report("looking for a good solution", None);
        loop {
            let (word, lookups) = self.run(group.parts()?, meter)?;
            let is_enough = word.is_some() && !self.polishes;
            word.map(|word| group.offer(word, best)).transpose()?;
            let wider = self.width * (self.wide_lookups / lookups.max(1)).min(WIDEST as u64) as usize;
            if is_enough || best.is_settled() || !self.is_trial || wider < 2 * self.width {
                return Ok(());
            }
            self.is_trial = false;
            self.width = wider.min(WIDEST);
            self.most_lookups = 2 * self.wide_lookups;
        }
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        let reason = "It is led by the sum of the exact distances of many small groups of neighbouring pieces.";
        Ok(Account::new("beam search on pieces", [reason]))
    }
}

impl Space for Positions<'_> {
    type State = Position;
    type Step = Action;
    type Undo = ();
    type Scratch = Vec<Spot>;

    fn step_work(&self) -> u64 {
        self.patterns.len() as u64
    }

    fn steps(&self, position: &Position, _: &mut Vec<Spot>, visit: impl FnMut(Action)) {
        let is_legal = |action: &Action| self.tokens.permits(&position.spots, &self.tokens.forward[*action as usize]);
        match position.last {
            Some(last) => self.sequences.after[last as usize].iter().copied().filter(is_legal).for_each(visit),
            None => self.sequences.edges[0].iter().map(|edge| edge.action).filter(is_legal).for_each(visit),
        }
    }

    fn take(&self, position: &mut Position, &action: &Action) {
        let map = &self.tokens.forward[action as usize];
        position.spots.iter_mut().for_each(|spot| *spot = map[*spot as usize]);
        position.last = Some(action);
    }
}

impl Guide for Positions<'_> {
    /// A move and its inverse would lead back two layers.
    const MEMORY: usize = 2;

    fn score(&self, position: &Position, &action: &Action, next: &mut Vec<Spot>) -> u32 {
        next.clear();
        next.extend(applied(&position.spots, &self.tokens.forward[action as usize]));
        self.patterns.score(next)
    }

    fn fingerprint(&self, position: &Position, &action: &Action) -> u64 {
        self.table.fingerprints.after(&position.spots, &self.tokens.forward[action as usize])
    }

    fn finish(&self, position: &Position, fingerprint: u64, _: &mut Vec<Spot>) -> Option<Word> {
        let mut near = self.table.rim().filter(|&left| self.table.filters[left].may_hold(fingerprint));
        near.find_map(|left| self.table.descend(self.tokens, &position.spots, left as u64))
    }

    fn patience(&self, _: usize) -> usize {
        PATIENCE + self.tokens.count
    }

    fn state_bytes(&self) -> usize {
        size_of::<Position>() + self.tokens.count * size_of::<Spot>()
    }
}
