//! Walks one task depth first, but a batch of positions at a time, so that their look-ups wait for memory together.
//!
//! A move seldom adds more than one to a group's distance. So a group at distance 30 with 40 moves left cannot cut a branch
//! until 34 are left, and is not looked up before that. To skip a look-up is always safe.

use super::super::openings::Opening;
use super::super::patterns::Patterns;
use super::super::pruning::PruningTable;
use super::super::sequences::{Edge, Word};
use super::super::tokens::Spot;
use super::super::walk::{Branching, apply};
use crate::search::bits::{bits, where_true};
use crate::search::cpu;
use crate::search::engine::{End, Meter};

/// How many positions make a batch.
const BATCH: usize = 512;
const WORK_FOR_A_POSITION: usize = 2;

/// Further groups are not used.
const MOST_GROUPS: usize = 32;

type Dues = [u8; MOST_GROUPS];

pub struct Sweep<'s, 'm> {
    branching: Branching<'s>,
    table: &'s PruningTable,
    patterns: &'s Patterns,
    meter: &'s mut Meter<'m>,
    /// A position, a group and its entry.
    looks: Vec<(u32, u32, &'s u8)>,
}

#[derive(Default)]
struct Batch {
    spots: Vec<Spot>,
    /// For each position and group: its distance plus the moves left when it was looked up. It is due when fewer than half that are left.
    due: Vec<Dues>,
    /// For each position: its number in the batch before, and the move from there.
    arrivals: Vec<(u32, Edge)>,
    /// Those that no group rules out.
    open: Vec<u32>,
    is_cut: Vec<bool>,
}

impl<'s, 'm> Sweep<'s, 'm> {
    pub fn new(
        branching: Branching<'s>,
        table: &'s PruningTable,
        patterns: &'s Patterns,
        meter: &'s mut Meter<'m>,
    ) -> Self {
        Self { branching, table, patterns, meter, looks: Vec::new() }
    }

    /// The first sequence, from the opening's last move on, that ends in a goal with nothing left.
    pub fn run(mut self, opening: &Opening) -> Result<Option<Word>, End> {
        let due = std::array::from_fn(|group| if group < self.patterns.len() { u8::MAX } else { 0 });
        let root = Batch { spots: opening.position.clone(), due: vec![due], ..Batch::default() };
        let mut batches: Vec<Batch> = (0..opening.left).map(|_| Batch::default()).collect();
        batches[0].arrivals.push((0, opening.edge));
        Ok(self.descend(&root, &mut batches)?.map(|(_, word)| word))
    }

    /// The first of the batches has only its arrivals, and there is one more for each move that is then left. Gives the number
    /// of the parent that a solution goes on from.
    fn descend(&mut self, parents: &Batch, batches: &mut [Batch]) -> Result<Option<(u32, Word)>, End> {
        let (batch, deeper) = batches.split_first_mut().expect("a move is left");
        let left = deeper.len();
        self.make(parents, batch);
        self.sift(batch, left as u8)?;
        let mut found = None;
        if left as u64 <= self.table.earned_depth {
            found = batch.open.iter().find_map(|&number| Some((number, self.finish(batch, number, left)?)));
        } else {
            let mut open = batch.open.iter().peekable();
            while found.is_none() && open.peek().is_some() {
                let arrivals = &mut deeper[0].arrivals;
                arrivals.clear();
                while arrivals.len() < BATCH
                    && let Some(&number) = open.next()
                {
                    let context = batch.arrivals[number as usize].1.context;
                    arrivals
                        .extend(self.branching.sequences.edges[context as usize].iter().map(|&edge| (number, edge)));
                }
                found = self.descend(batch, deeper)?;
            }
        }
        Ok(found.map(|(number, mut word)| {
            let (parent, edge) = batch.arrivals[number as usize];
            word.insert(0, edge.action);
            (parent, word)
        }))
    }

    fn make(&self, parents: &Batch, batch: &mut Batch) {
        let Branching { tokens, moves, .. } = self.branching;

        batch.spots.resize(batch.arrivals.len() * tokens.count, 0);
        batch.due.clear();
        batch.open.clear();
        for ((&(parent, edge), next), number) in
            batch.arrivals.iter().zip(batch.spots.chunks_mut(tokens.count)).zip(0..)
        {
            let position = &parents.spots[parent as usize * tokens.count..][..tokens.count];
            let action = &moves[edge.action as usize];
            apply(position, action, next);
            batch.due.push(parents.due[parent as usize]);
            if tokens.permits(position, action) {
                batch.open.push(number);
            }
        }
    }

    /// The groups that are most overdue nearly always decide, so they are asked first.
    fn sift(&mut self, batch: &mut Batch, left: u8) -> Result<(), End> {
        let mut work = batch.open.len() * WORK_FOR_A_POSITION;
        for threshold in [1, 0].map(|margin| left.saturating_mul(2).saturating_add(margin)) {
            self.looks.clear();
            for &number in &batch.open {
                let position = batch.position(number, self.branching.tokens.count);
                for group in bits(where_true(&batch.due[number as usize].map(|due| u8::from(due > threshold)))) {
                    self.looks.push((number, group as u32, self.patterns.entry(group, position)));
                }
            }
            self.looks.iter().for_each(|&(.., entry)| cpu::prefetch_far(entry));
            batch.is_cut.clear();
            batch.is_cut.resize(batch.arrivals.len(), false);
            for &(number, group, &distance) in &self.looks {
                batch.due[number as usize][group as usize] = distance.saturating_add(left);
                batch.is_cut[number as usize] |= distance > left;
            }
            let mut kept = 0;
            for at in 0..batch.open.len() {
                batch.open[kept] = batch.open[at];
                kept += usize::from(!batch.is_cut[batch.open[at] as usize]);
            }
            batch.open.truncate(kept);
            work += self.looks.len();
        }
        self.meter.spend(batch.arrivals.len() as u64, work as u64)
    }

    fn finish(&self, batch: &Batch, number: u32, left: usize) -> Option<Word> {
        let Branching { tokens, fingerprints, .. } = self.branching;
        let position = batch.position(number, tokens.count);
        let is_near = self.table.filters[left].may_hold(fingerprints.after(position, &tokens.symmetries[0]));
        is_near.then(|| self.table.descend(tokens, position, left as u64))?
    }
}

impl Batch {
    #[inline]
    fn position(&self, number: u32, tokens: usize) -> &[Spot] {
        &self.spots[number as usize * tokens..][..tokens]
    }
}
