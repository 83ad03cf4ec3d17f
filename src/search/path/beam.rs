//! Beam search: breadth first, but each layer keeps only its best-scoring states.
//!
//! With width 2, if the start's neighbours score 5, 3, 7 and 4, the next layer is those that score 3 and 4, and the
//! others are never expanded. So a beam can miss every solution, and proves nothing.

use std::ops::ControlFlow;

use hashbrown::HashSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::space::Guide;
use crate::limits::{Limits, Reservation};
use crate::search::engine::{End, Meter};
use crate::search::parallel;

/// States that one task expands.
const SHARE: usize = 1024;
/// What a set of fingerprints takes for each, while it grows.
const FINGERPRINT_BYTES: usize = 32;

pub struct Beam<State, Step> {
    pub width: usize,
    /// How many steps it has scored.
    pub scored: u64,
    layer: Vec<State>,
    /// For each layer after the first: each state's parent, and the step from it.
    history: Vec<Vec<(u32, Step)>>,
    kept: usize,
    /// The fingerprints of the latest layers, and of as many before those.
    seen: [HashSet<u64, FxBuildHasher>; 2],
    best_score: u32,
    idle_layers: usize,
    has_dropped_states: bool,
    room: Reservation,
}

pub enum Ending<Step> {
    Solved(Vec<Step>),
    /// A wider beam might do better.
    Lost,
    /// It has kept every state that it could reach.
    Exhausted,
}

struct Candidate<Step> {
    score: u32,
    /// Orders equal scores by chance.
    lot: u32,
    parent: u32,
    step: Step,
}

struct Survivor<State, Step> {
    candidate: Candidate<Step>,
    fingerprint: u64,
    state: State,
}

impl<State: Clone + Send + Sync, Step: Clone + Send + Sync> Beam<State, Step> {
    /// The start itself is not tested for being a goal.
    pub fn new(start: State, width: usize, limits: &Limits) -> Self {
        Self {
            width,
            scored: 0,
            layer: vec![start],
            history: Vec::new(),
            kept: 0,
            seen: Default::default(),
            best_score: u32::MAX,
            idle_layers: 0,
            has_dropped_states: false,
            room: limits.ledger.open(),
        }
    }

    /// Adds layers until the search is over.
    pub fn run<G>(&mut self, guide: &G, meter: &mut Meter<'_>) -> Result<Ending<Step>, End>
    where
        G: Guide<State = State, Step = Step>,
    {
        loop {
            if let ControlFlow::Break(ending) = self.advance(guide, meter)? {
                return Ok(ending);
            }
        }
    }

    /// Adds one layer, if any of the turn is left.
    pub fn advance<G>(&mut self, guide: &G, meter: &mut Meter<'_>) -> Result<ControlFlow<Ending<Step>>, End>
    where
        G: Guide<State = State, Step = Step>,
    {
        meter.afford(1)?;
        let mut candidates = self.candidates(guide, meter.limits)?;
        self.room.resize(self.bytes(guide, candidates.len()))?;
        self.scored += candidates.len() as u64;
        meter.record(candidates.len() as u64, (candidates.len() as u64).max(1) * guide.step_work());

        let mut scratch = G::Scratch::default();
        let mut survivors = self.select(guide, &mut candidates);
        if G::BREAKS_TIES {
            survivors.sort_by_cached_key(|it| (it.candidate.score, guide.tie_break(&it.state, &mut scratch)));
            self.has_dropped_states |= survivors.len() > self.width;
            survivors.truncate(self.width);
        }
        self.kept += survivors.len();
        self.history.push(survivors.iter().map(|it| (it.candidate.parent, it.candidate.step.clone())).collect());
        for (number, survivor) in survivors.iter().enumerate() {
            if let Some(rest) = guide.finish(&survivor.state, survivor.fingerprint, &mut scratch) {
                return Ok(ControlFlow::Break(Ending::Solved([self.route(number), rest].concat())));
            }
        }

        let Some(score) = survivors.first().map(|best| best.candidate.score) else {
            return Ok(ControlFlow::Break(if self.has_dropped_states { Ending::Lost } else { Ending::Exhausted }));
        };
        self.idle_layers = if score < self.best_score { 0 } else { self.idle_layers + 1 };
        self.best_score = self.best_score.min(score);
        self.layer = survivors.into_iter().map(|survivor| survivor.state).collect();
        let is_lost = self.idle_layers >= guide.patience(self.width);
        Ok(if is_lost { ControlFlow::Break(Ending::Lost) } else { ControlFlow::Continue(()) })
    }

    fn candidates<G>(&self, guide: &G, limits: &Limits) -> Result<Vec<Candidate<Step>>, End>
    where
        G: Guide<State = State, Step = Step>,
    {
        let shares = self.layer.chunks(SHARE).zip((0u32..).step_by(SHARE));
        let shares = parallel::map(limits, shares, |(states, first)| {
            limits.check()?;
            let mut rng = fastrand::Rng::with_seed(self.scored + self.width as u64 + u64::from(first));
            let mut stepping = G::Scratch::default();
            let mut scoring = G::Scratch::default();
            let mut candidates = Vec::new();
            for (state, parent) in states.iter().zip(first..) {
                guide.steps(state, &mut stepping, |step| {
                    let score = guide.score(state, &step, &mut scoring);
                    candidates.push(Candidate { score, lot: rng.u32(..), parent, step });
                });
            }
            Ok(candidates)
        });
        shares.into_iter().flatten_ok().collect()
    }

    /// The best candidates that are new, in order; with all that tie for last place, if ties are to be broken.
    fn select<G>(&mut self, guide: &G, mut candidates: &mut [Candidate<Step>]) -> Vec<Survivor<State, Step>>
    where
        G: Guide<State = State, Step = Step>,
    {
        if self.history.len().is_multiple_of(G::MEMORY) {
            self.seen.swap(0, 1);
            self.seen[0].clear();
        }
        let rank = |candidate: &Candidate<Step>| u64::from(candidate.score) << u32::BITS | u64::from(candidate.lot);
        let mut survivors: Vec<Survivor<State, Step>> = Vec::new();
        while !candidates.is_empty() {
            // Twice the width is nearly always enough to make up for repeats, so the rest is seldom sorted.
            let batch_size = self.width.saturating_mul(2).min(candidates.len());
            candidates.select_nth_unstable_by_key(batch_size - 1, rank);
            let batch = candidates.split_off_mut(..batch_size).expect("the batch is no larger than what is left");
            batch.sort_unstable_by_key(rank);
            for Candidate { score, lot, parent, step } in batch {
                let ties = G::BREAKS_TIES && survivors.last().is_some_and(|last| last.candidate.score == *score);
                if survivors.len() >= self.width && !ties {
                    self.has_dropped_states = true;
                    return survivors;
                }
                let fingerprint = guide.fingerprint(&self.layer[*parent as usize], step);
                if !self.seen[1].contains(&fingerprint) && self.seen[0].insert(fingerprint) {
                    let mut state = self.layer[*parent as usize].clone();
                    guide.take(&mut state, step);
                    let candidate = Candidate { score: *score, lot: *lot, parent: *parent, step: step.clone() };
                    survivors.push(Survivor { candidate, fingerprint, state });
                }
            }
        }
        survivors
    }

    fn bytes(&self, guide: &impl Guide, candidates: usize) -> usize {
        let states = 3 * self.width.min(candidates) * guide.state_bytes();
        let fingerprints = (self.seen[0].len() + self.seen[1].len()) * FINGERPRINT_BYTES;
        states + fingerprints + 2 * candidates * size_of::<Candidate<Step>>() + self.kept * size_of::<(u32, Step)>()
    }

    /// The best first.
    pub fn layer(&self) -> &[State] {
        &self.layer
    }

    /// The steps to a state of the last layer.
    pub fn route(&self, mut number: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        for layer in self.history.iter().rev() {
            let (parent, step) = &layer[number];
            steps.push(step.clone());
            number = *parent as usize;
        }
        steps.reverse();
        steps
    }
}
