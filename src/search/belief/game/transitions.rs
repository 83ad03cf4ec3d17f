//! An action worked out once for every item, and the splitting of a set of items by what the player notices.

use super::arena::{BETWEEN, ENDED, KindId, Legality, Signal};
use super::run::{Run, Successor};
use super::states::States;
use crate::search::belief::set::{self, Word};

/// An successor in one number: the index of its signal, and below that its item.
pub type Slot = u32;
pub const ILLEGAL: Slot = Slot::MAX - 1;
const FAULT: Slot = Slot::MAX;
/// Slots are kept below this, which bounds the size of a [`Sorter`].
const MOST_SLOTS: u64 = 1 << 30;
/// A mask holds 2 to this power items.
const MASK_SHIFT: u32 = u32::BITS.ilog2();
/// The masks are scanned, not sorted, if at least one in this many is in use.
const DENSE_MASKS: usize = 8;

pub struct Transitions {
    pub signals: Box<[Signal]>,
    pub shift: u32,
    rows: Rows,
}

enum Rows {
    /// The action changes nothing and is always legal: the signal of each item.
    Signals(Box<[u8]>),
    One(Box<[Slot]>),
    Many {
        starts: Box<[u32]>,
        slots: Box<[Slot]>,
    },
}

/// What an action leaves: for each signal, the items that are still possible.
#[derive(Clone, Default)]
pub struct Parts {
    words: Vec<Word>,
    ends: Vec<(Signal, u32)>,
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub signal: Signal,
    pub set: &'a [Word],
}

/// Gathers slots into parts, by overwrite bits.
#[derive(Default)]
pub struct Sorter {
    masks: Vec<u32>,
    touched: Vec<u32>,
}

impl Transitions {
    /// From a run on all `count` items of a kind, unless it has too many signals and items for a slot.
    pub fn new(kind: KindId, count: usize, run: &Run) -> Option<Self> {
        let shift = shift(run)?;
        let slots = run
            .successors
            .iter()
            .map(|successor| (successor.source as usize, successor.signal << shift | successor.item));
        let stays = |successor: &Successor| match run.signals[successor.signal as usize].kind {
            BETWEEN => successor.item == successor.source,
            next => next == ENDED,
        };
        // Every item has an outcome or a refusal, so with this many of them it has just one.
        let one_each = run.successors.len() + run.refusals.len() == count;
        let rows = if one_each
            && kind == BETWEEN
            && run.refusals.is_empty()
            && run.signals.len() <= 256
            && run.successors.iter().all(stays)
        {
            let mut signals = vec![0; count];
            run.successors.iter().for_each(|successor| signals[successor.source as usize] = successor.signal as u8);
            Rows::Signals(signals.into())
        } else if one_each {
            let mut row = vec![0; count];
            slots.chain(refusals(run)).for_each(|(source, slot)| row[source] = slot);
            Rows::One(row.into())
        } else {
            Rows::many(count, slots.chain(refusals(run)))
        };
        Some(Self { signals: run.signals.as_slice().into(), shift, rows })
    }

    pub fn bytes(&self) -> usize {
        let rows = match &self.rows {
            Rows::Signals(signals) => signals.len(),
            Rows::One(slots) => size_of_val(&**slots),
            Rows::Many { starts, slots } => size_of_val(&**starts) + size_of_val(&**slots),
        };
        size_of::<Self>() + size_of_val(&*self.signals) + rows
    }

    /// Whether each item has at most one successor for each signal that goes on.
    pub fn tells_the_item(&self) -> bool {
        let Rows::Many { starts, slots } = &self.rows else { return true };
        let mut latest = vec![(usize::MAX, 0); self.signals.len()];
        starts.windows(2).enumerate().all(|(item, ends)| {
            slots[ends[0] as usize..ends[1] as usize].iter().filter(|&&slot| slot < ILLEGAL).all(|&slot| {
                let (earlier, other) = std::mem::replace(&mut latest[(slot >> self.shift) as usize], (item, slot));
                earlier != item || other == slot
            })
        })
    }

    pub fn has_one_outcome_each(&self) -> bool {
        !matches!(self.rows, Rows::Many { .. })
    }

    /// Whether all plays that go on end the move, and look the same to the player.
    pub fn leaves_one_belief(&self) -> bool {
        let mut going_on = self.signals.iter().filter(|signal| signal.kind != ENDED);
        going_on.next().is_none_or(|signal| signal.kind == BETWEEN) && going_on.next().is_none()
    }

    /// Whether the action is legal from an item, and `test` holds of the kind and item of each outcome that goes on.
    #[inline]
    pub fn all(&self, item: u32, mut test: impl FnMut(KindId, u32) -> bool) -> bool {
        self.all_slots(item, |slot| {
            slot < ILLEGAL && {
                let kind = self.signals[(slot >> self.shift) as usize].kind;
                kind == ENDED || test(kind, slot & ((1 << self.shift) - 1))
            }
        })
    }

    #[inline]
    pub fn all_slots(&self, item: u32, mut test: impl FnMut(Slot) -> bool) -> bool {
        let at = item as usize;
        match &self.rows {
            Rows::Signals(signals) => test(Slot::from(signals[at]) << self.shift | item),
            Rows::One(slots) => test(slots[at]),
            Rows::Many { starts, slots } => {
                slots[starts[at] as usize..starts[at + 1] as usize].iter().all(|&slot| test(slot))
            }
        }
    }

    /// Also returns the number of outcomes.
    pub fn split(&self, set: &[Word], sorter: &mut Sorter, parts: &mut Parts) -> (Legality, u64) {
        sorter.make_room(self.signals.len(), self.shift);
        let mut worst = 0;
        let mut count = 0;
        for item in set::items(set) {
            self.all_slots(item, |slot| {
                if slot < ILLEGAL {
                    sorter.add(slot)
                } else {
                    worst = worst.max(slot)
                }
                count += 1;
                true
            });
        }
        sorter.drain(&self.signals, self.shift, parts);
        let legality = match worst {
            FAULT => Legality::Fault,
            ILLEGAL => Legality::Illegal,
            _ => Legality::Legal,
        };
        (legality, count)
    }
}

impl Rows {
    fn many(count: usize, pairs: impl Iterator<Item = (usize, Slot)> + Clone) -> Self {
        let mut starts = vec![0u32; count + 2];
        pairs.clone().for_each(|(source, _)| starts[source + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut slots = vec![0; starts[count + 1] as usize];
        for (source, slot) in pairs {
            slots[starts[source + 1] as usize] = slot;
            starts[source + 1] += 1;
        }
        starts.pop();

        // For each slot, in a small cache, the latest row that had it. A repeat that is missed does no harm.
        let mut met = [(u32::MAX, 0); 256];
        let mut from = 0;
        let mut kept = 0;
        for source in 0..count {
            let to = starts[source + 1] as usize;
            for at in from..to {
                let slot = slots[at];
                let entry = &mut met[(slot.wrapping_mul(0x9e37_79b9) >> 24) as usize];
                slots[kept] = slot;
                kept += usize::from(std::mem::replace(entry, (source as u32, slot)) != (source as u32, slot));
            }
            from = to;
            starts[source + 1] = kept as u32;
        }
        slots.truncate(kept);
        if kept == count { Self::One(slots.into()) } else { Self::Many { starts: starts.into(), slots: slots.into() } }
    }
}

fn refusals(run: &Run) -> impl Iterator<Item = (usize, Slot)> + Clone {
    run.refusals
        .iter()
        .map(|&(source, refusal)| (source as usize, if refusal == Legality::Fault { FAULT } else { ILLEGAL }))
}

fn shift(run: &Run) -> Option<u32> {
    let shift = run.successors.iter().fold(u32::BITS - 1, |bits, successor| bits | successor.item).ilog2() + 1;
    ((run.signals.len() as u64) << shift <= MOST_SLOTS).then_some(shift)
}

impl Sorter {
    /// The parts that a run leaves.
    pub fn split(&mut self, run: &Run, parts: &mut Parts) -> Legality {
        if let Some(refusal) = run.refusals.iter().map(|refusal| refusal.1).max() {
            return refusal;
        }
        if let Some(shift) = shift(run) {
            self.make_room(run.signals.len(), shift);
            run.successors.iter().for_each(|successor| self.add(successor.signal << shift | successor.item));
            self.drain(&run.signals, shift, parts);
        } else {
            let mut items = vec![Vec::new(); run.signals.len()];
            run.successors.iter().for_each(|successor| items[successor.signal as usize].push(successor.item));
            parts.clear();
            run.signals.iter().zip(items).for_each(|(&signal, items)| parts.push(signal, &set::of(items)));
        }
        Legality::Legal
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.masks[..])
    }

    fn make_room(&mut self, signals: usize, shift: u32) {
        if self.masks.len() < signals << (shift - MASK_SHIFT) {
            self.masks = vec![0; signals << (shift - MASK_SHIFT)];
        }
    }

    #[inline]
    fn add(&mut self, slot: Slot) {
        let mask = &mut self.masks[slot as usize / 32];
        if *mask == 0 {
            self.touched.push(slot / 32);
        }
        *mask |= 1 << (slot % 32);
    }

    fn drain(&mut self, signals: &[Signal], shift: u32, parts: &mut Parts) {
        let cells = signals.len() << (shift - MASK_SHIFT);
        if cells <= self.touched.len() * DENSE_MASKS {
            self.touched.clear();
            self.touched.extend((0..cells as u32).filter(|&cell| self.masks[cell as usize] != 0));
        } else {
            self.touched.sort_unstable();
        }
        parts.clear();
        for cells in self.touched.chunk_by(|a, b| a >> (shift - MASK_SHIFT) == b >> (shift - MASK_SHIFT)) {
            let word = |&cell: &u32| {
                set::word(cell & ((1 << (shift - MASK_SHIFT)) - 1), std::mem::take(&mut self.masks[cell as usize]))
            };
            parts.words.extend(cells.iter().map(word));
            parts.ends.push((signals[(cells[0] >> (shift - MASK_SHIFT)) as usize], parts.words.len() as u32));
        }
        self.touched.clear();
    }
}

impl Parts {
    pub fn clear(&mut self) {
        self.words.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, signal: Signal, set: &[Word]) {
        self.words.extend_from_slice(set);
        self.ends.push((signal, self.words.len() as u32));
    }

    pub fn iter(&self) -> impl Iterator<Item = Part<'_>> {
        self.ends.iter().scan(0, |start, &(signal, end)| {
            Some(Part { signal, set: &self.words[std::mem::replace(start, end as usize)..end as usize] })
        })
    }

    /// Those that are not won yet.
    pub fn open<'p>(&'p self, states: &States) -> impl Iterator<Item = Part<'p>> {
        self.iter().filter(|part| !part.is_won(states))
    }
}

impl Part<'_> {
    #[inline]
    pub fn is_won(self, states: &States) -> bool {
        self.signal.kind == ENDED || self.signal.kind == BETWEEN && states.is_won(self.set)
    }
}
