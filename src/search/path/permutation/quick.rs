//! Finds a good solution soon, by trying each method in turn for a fixed number of nodes.
//!
//! A short deepening settles easy positions and gives the lower bound. Beam search suits loose puzzles such as rings
//! and tracks, phases suit twisting ones, and the phrasebook solves whatever is left.

use super::approximately;
use super::beam::Beam;
use super::deepening::{Outcome, Proof};
use super::membership;
use super::patterns::Patterns;
use super::phases::Phases;
use super::phrasebook::Phrasebook;
use super::pieces::Colouring;
use super::sequences::{Word, cost, without_detours};
use super::setting::{Mechanism, Setting};
use crate::limits::{Progress, Stop};

const BOUND_NODES: u64 = 4_000_000;
/// Where a search from both ends would meet after about [`WITHIN_REACH`] nodes, it is given this many.
const MEETING_NODES: u64 = 80_000_000;
const WITHIN_REACH: f64 = 2e7;
/// Beams are budgeted in table lookups.
const TRIAL_LOOKUPS: u64 = 100_000_000;
const BEAM_LOOKUPS: u64 = 200_000_000;
const TRIAL_WIDTH: usize = 1000;
const WIDEST_BEAM: usize = 200_000;

/// What the methods have worked out about the group. Each holds `Some(None)` once it is known not to apply.
#[derive(Default)]
pub struct Methods {
    phases: Option<Option<Phases>>,
    phrasebook: Option<Option<Phrasebook>>,
}

impl Methods {
    /// Keeps the best so far in `best`, where a stop leaves it.
    pub fn solve(
        &mut self,
        mechanism: &Mechanism<'_>,
        setting: &mut Setting,
        start: &Colouring,
        proof: &mut Proof,
        best: &mut Outcome,
    ) -> Result<(), Stop> {
        let limits = mechanism.problem.limits;
        let states = approximately(&membership::reachable_count(&setting.group, start, limits)?);
        let symmetries = setting.tokens(mechanism, start)?.map_or(1, |tokens| tokens.symmetries.len());
        let budget = if (states / symmetries as f64).sqrt() <= WITHIN_REACH { MEETING_NODES } else { BOUND_NODES };
        if let Some(outcome @ (Outcome::Solved(_) | Outcome::Unsolvable)) =
            setting.deepen(mechanism, start, proof, budget)?
        {
            *best = outcome;
            return Ok(());
        }
        let Some(Ok(effect)) = setting.route(mechanism, start)? else { return Ok(()) };
        let report = |doing, proof: &Proof| limits.report(Progress { doing, nodes: proof.nodes, fraction: None });

        report("searching with a beam", proof);
        beams(mechanism, setting, start, proof, best)?;
        let is_good = matches!(best, Outcome::Solved(word) if cost(&mechanism.costs, word) / 2 <= proof.lower_bound);
        if is_good || !mechanism.is_free() {
            return Ok(());
        }

        report("solving in phases", proof);
        if self.phases.is_none() {
            self.phases = Some(Phases::plan(&setting.group, &mechanism.pieces.moves, &mechanism.costs, limits)?);
        }
        if let Some(Some(phases)) = &self.phases
            && let Some(word) = phases.spell(&effect, &mut proof.nodes, limits)?
        {
            offer(mechanism, setting, start, word, best);
        }
        if matches!(best, Outcome::Solved(_)) {
            return Ok(());
        }

        report("solving one piece at a time", proof);
        if self.phrasebook.is_none() {
            self.phrasebook = Some(Phrasebook::compile(&mechanism.pieces, mechanism.sequences(), limits)?);
        }
        if let Some(Some(phrasebook)) = &self.phrasebook
            && let Some(word) = phrasebook.spell(&effect, limits)?
        {
            offer(mechanism, setting, start, word, best);
        }
        Ok(())
    }
}

/// A narrow beam shows whether the puzzle suits the method, and what a wide one would cost.
fn beams(
    mechanism: &Mechanism<'_>,
    setting: &mut Setting,
    start: &Colouring,
    proof: &mut Proof,
    best: &mut Outcome,
) -> Result<(), Stop> {
    let limits = mechanism.problem.limits;
    if let (Some(Some(tokens)), Some(_), None) = (&setting.tokens, &setting.deepening, &setting.patterns) {
        setting.patterns = Some(Patterns::new(tokens, limits)?);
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
    let beam = Beam { tokens, sequences: mechanism.sequences(), patterns, table: &deepening.table };
    let position = tokens.position(&target.merge(start));
    let mut attempt = |width, lookups| {
        let mut nodes = 0;
        let word = beam.search(&position, width, &mut nodes, lookups / patterns.len() as u64, limits)?;
        proof.nodes += nodes;
        Ok(word.map(|word| offer(mechanism, setting, start, word, best)).map(|()| nodes))
    };
    if let Some(nodes) = attempt(TRIAL_WIDTH, TRIAL_LOOKUPS)? {
        let times = BEAM_LOOKUPS / (nodes * patterns.len() as u64).max(1);
        let room = limits.memory / (4096 + 256 * tokens.forward.len());
        let width = (TRIAL_WIDTH * times as usize).min(WIDEST_BEAM).min(room);
        if width > 2 * TRIAL_WIDTH {
            attempt(width, 2 * BEAM_LOOKUPS)?;
        }
    }
    Ok(())
}

/// Tidies a solution, and keeps it if it is the best so far.
fn offer(mechanism: &Mechanism<'_>, setting: &Setting, start: &Colouring, mut word: Word, best: &mut Outcome) {
    let (moves, costs) = (&mechanism.pieces.moves, &mechanism.costs);
    let Some(Some(target)) = &setting.target else { return };
    loop {
        let shorter =
            if mechanism.is_free() { mechanism.sequences().shorten(moves, costs, &word) } else { word.clone() };
        let shorter = without_detours(moves, &target.merge(start), &target.goals, &shorter);
        if std::mem::replace(&mut word, shorter) == word {
            break;
        }
    }
    if !matches!(best, Outcome::Solved(known) if cost(costs, known) <= cost(costs, &word)) {
        *best = Outcome::Solved(word);
    }
}
