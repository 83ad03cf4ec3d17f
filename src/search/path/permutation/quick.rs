//! Finds a good solution soon, by trying each method in turn for a fixed number of nodes.
//!
//! A short deepening settles easy positions and gives the lower bound. Beam search solves most of the others well, and
//! the phrasebook solves whatever is left.

use super::beam::Beam;
use super::deepening::{Outcome, Proof};
use super::patterns::Patterns;
use super::phrasebook::Phrasebook;
use super::pieces::{Colouring, moved};
use super::sequences::{Word, cost, without_detours};
use super::setting::{Mechanism, Setting};
use super::{approximately, membership};
use crate::limits::{Progress, Stop};

const BOUND_NODES: u64 = 4_000_000;
/// Where a search from both ends would meet after about [`WITHIN_REACH`] nodes, it is given this many.
const MEETING_NODES: u64 = 30_000_000;
const WITHIN_REACH: f64 = 1e7;
/// Beams are budgeted in table lookups.
const TRIAL_LOOKUPS: u64 = 400_000_000;
const BEAM_LOOKUPS: u64 = 45_000_000;
const TRIAL_WIDTH: usize = 1000;
const WIDEST_BEAM: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Polish {
    /// The solution is only something to fall back on.
    Rough,
    Fine,
}

pub struct Quick<'q, 'a> {
    pub mechanism: &'q Mechanism<'a>,
    pub start: Colouring,
    pub polish: Polish,
    pub proof: &'q mut Proof,
    /// The best so far, which a stop leaves in place.
    pub best: &'q mut Outcome,
}

impl Quick<'_, '_> {
    pub fn solve(&mut self, setting: &mut Setting, phrasebook: &mut Option<Option<Phrasebook>>) -> Result<(), Stop> {
        let (mechanism, limits) = (self.mechanism, self.mechanism.problem.limits);
        let states = approximately(&membership::reachable_count(&setting.group, &self.start, limits)?);
        let symmetries = setting.tokens(mechanism, &self.start)?.map_or(1, |tokens| tokens.symmetries.len());
        let is_untried = self.proof.lower_bound == 0;
        let budget =
            if is_untried && (states / symmetries as f64).sqrt() <= WITHIN_REACH { MEETING_NODES } else { BOUND_NODES };
        if let Some(outcome @ (Outcome::Solved(_) | Outcome::Unsolvable)) =
            setting.deepen(mechanism, &self.start, self.proof, budget)?
        {
            *self.best = outcome;
            return Ok(());
        }
        let Some(Ok(effect)) = setting.route(mechanism, &self.start)? else { return Ok(()) };
        self.report("looking for a good solution");
        match self.beams(setting) {
            Err(Stop::Memory) => setting.patterns = None,
            ended => ended?,
        }
        if matches!(self.best, Outcome::Solved(_)) || !mechanism.is_free() {
            return Ok(());
        }

        self.report("solving one piece at a time");
        if phrasebook.is_none() {
            *phrasebook = Some(Phrasebook::compile(&mechanism.pieces, mechanism.sequences(), limits)?);
        }
        let (Some(Some(phrasebook)), Some(Some(target))) = (phrasebook, &setting.target) else { return Ok(()) };
        // Taking whichever like piece is nearest is shorter, but can end with the wrong parity. Telling them all apart
        // cannot.
        let (start, labels) = (target.merge(&self.start), (0..effect.len() as u32).collect::<Colouring>());
        for (from, to) in [(&effect[..], &labels), (&start, &moved(&start, &effect))] {
            for word in phrasebook.spell(from, to, limits)? {
                self.offer(setting, word);
            }
        }
        Ok(())
    }

    /// A narrow beam shows what a wide one would cost.
    fn beams(&mut self, setting: &mut Setting) -> Result<(), Stop> {
        let limits = self.mechanism.problem.limits;
        if let (Some(Some(tokens)), None) = (&setting.tokens, &setting.patterns) {
            setting.patterns = Patterns::new(tokens, limits)?;
        }
        let Setting {
            target: Some(Some(target)),
            tokens: Some(Some(tokens)),
            deepening: Some(deepening),
            patterns: Some(patterns),
            ..
        } = &*setting
        else {
            return Ok(());
        };
        let beam = Beam { tokens, sequences: self.mechanism.sequences(), patterns, table: &deepening.table };
        let position = tokens.position(&target.merge(&self.start));
        let room = limits.memory / (4096 + 256 * tokens.forward.len());
        let (mut width, mut lookups) = (TRIAL_WIDTH, TRIAL_LOOKUPS);
        loop {
            let mut nodes = 0;
            let word = beam.search(&position, width, &mut nodes, lookups / patterns.len() as u64, limits)?;
            self.proof.nodes += nodes;
            let is_enough = word.is_some() && self.polish == Polish::Rough;
            word.into_iter().for_each(|word| self.offer(setting, word));
            let wider = width * (BEAM_LOOKUPS / (nodes * patterns.len() as u64).max(1)) as usize;
            if is_enough || width != TRIAL_WIDTH || wider.min(room) < 2 * width {
                return Ok(());
            }
            (width, lookups) = (wider.min(room).min(WIDEST_BEAM), 2 * BEAM_LOOKUPS);
        }
    }

    /// Tidies a solution, and keeps it if it is the best so far.
    fn offer(&mut self, setting: &Setting, mut word: Word) {
        let Mechanism { pieces, costs, .. } = self.mechanism;
        let Some(Some(target)) = &setting.target else { return };
        loop {
            let mut shorter = without_detours(&pieces.moves, &target.merge(&self.start), &target.goals, &word);
            if self.mechanism.is_free() {
                shorter = self.mechanism.sequences().shorten(&pieces.moves, costs, &shorter);
            }
            if std::mem::replace(&mut word, shorter) == word {
                break;
            }
        }
        if !matches!(self.best, Outcome::Solved(known) if cost(costs, known) <= cost(costs, &word)) {
            *self.best = Outcome::Solved(word);
        }
    }

    fn report(&self, doing: &str) {
        self.mechanism.problem.limits.report(Progress { doing, nodes: self.proof.nodes, fraction: None });
    }
}
