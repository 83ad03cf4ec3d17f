//! Additive pattern databases, for things that slide one at a time.
//!
//! The things are partitioned into groups, and a database gives the cost of one group's own slides if no other thing is in
//! their way. Each move slides one thing, so the figures add up: if tiles 1 to 5 need 12 slides and tiles 6 to 10 need 9,
//! the position needs at least 21. There are two partitions, and the greater sum counts. If the board has a reflection, the
//! second is the image of the first, and shares its databases.

use std::marker::PhantomData;

use itertools::Itertools;
use num_traits::{AsPrimitive, PrimInt};

use super::grouping::groups;
use super::stepper::Estimator;
use crate::analysis::things::{Slide, Slides};
use crate::limits::{Key, Limits, Reservation, Stop};
use crate::search::bits::bits;
use crate::search::engine::{End, Meter};
use crate::search::parallel;
use crate::search::path::patterns::{self, Abstraction};

pub const LEAST_GROUP: usize = 2;
const LARGEST_GROUP: usize = 8;
const MOST_GROUPS: usize = 32;
const WORK_FOR_AN_ENTRY: u64 = 4;
/// Larger groups gain little unless they are fewer, so then they must be earned this many times over.
const SLIGHT_GAIN: u64 = 12;

pub struct Databases {
    /// Things in the largest group.
    pub group_size: usize,
    /// End to end. Each is indexed by its things' cells, as digits.
    table: Vec<u8>,
    /// For each partition: where each group's database begins, and for each thing its group and the digit of each cell.
    partitions: [Partition; 2],
    spots: Vec<Vec<(u32, u16)>>,
    /// For each case of the moves: the place that tells what it slides, and where the shifts for its values begin.
    movers: Vec<(u32, u32)>,
    shifts: Vec<Shift>,
    unit: u64,
    _room: Reservation,
}

#[derive(Default)]
struct Partition {
    offsets: Vec<u32>,
    things: Vec<(u8, Vec<u32>)>,
}

/// What a slide adds to the entry of which group, in each partition.
#[derive(Clone, Copy, Default)]
struct Shift {
    groups: [u8; 2],
    by: [u32; 2],
}

#[derive(Clone)]
pub struct Entries {
    entries: [[u32; MOST_GROUPS]; 2],
    sums: [u16; 2],
}

#[derive(Clone, Copy)]
pub struct Change {
    groups: [u8; 2],
    sums: [u16; 2],
    entries: [u32; 2],
}

/// One group, alone on the board.
struct Group<'g, Set> {
    slides: &'g Slides,
    things: &'g [usize],
    /// For each cell: the slides that end there, and the cells from which the runner can go there.
    arrivals: Vec<Vec<Slide>>,
    approaches: [u64; 64],
    set: PhantomData<Set>,
}

impl Databases {
    /// The largest size of group whose databases fit the memory and take no more than this work, if any does.
    pub fn affordable(slides: &Slides, work: u64, limits: &Limits) -> Option<usize> {
        let fits = |&size: &usize| {
            let entries = entries(slides, size);
            let bytes = entries.saturating_mul(2 + working_bytes(slides) as u64);
            Self::price(slides, size) <= work
                && bytes <= limits.ledger.spare() as u64
                && entries <= u64::from(u32::MAX / 2)
        };
        (LEAST_GROUP..=LARGEST_GROUP.min(slides.tokens.len())).rfind(fits)
    }

    /// The work that earns databases with groups of this size.
    pub fn price(slides: &Slides, size: usize) -> u64 {
        let size = size.clamp(LEAST_GROUP, LARGEST_GROUP);
        let are_fewer = slides.tokens.len().div_ceil(size) < slides.tokens.len().div_ceil(size - 1);
        entries(slides, size).saturating_mul(if are_fewer {
            WORK_FOR_AN_ENTRY
        } else {
            SLIGHT_GAIN * WORK_FOR_AN_ENTRY
        })
    }

    pub fn new(
        slides: &Slides,
        group_size: usize,
        domain_size: impl Fn(u32) -> usize,
        meter: &mut Meter<'_>,
    ) -> Result<Self, End> {
        let limits = meter.limits;
        meter.report("building tables of distances", None);
        let reflection = slides.reflection(limits)?;
        let entries = entries(slides, group_size) as usize;
        let room = limits.ledger.reserve(entries * if reflection.is_some() { 1 } else { 2 })?;
        let _working_room = limits.ledger.reserve(entries * working_bytes(slides))?;
        // On a grid the two orders break ties by rows and by columns.
        let by_home = (0..slides.tokens.len()).sorted_by_key(|&thing| slides.tokens[thing].homes).collect_vec();
        let mut table = vec![0; entries * if reflection.is_some() { 1 } else { 2 }];
        patterns::expect_random_access(&table, limits);
        let first = Partition::new(slides, &groups(slides, by_home.clone(), group_size), &mut table, 0, limits)?;
        let second = match reflection {
            Some(reflection) => {
                let thing = |&image: &usize| {
                    let (group, digits) = &first.things[image];
                    (*group, reflection.cells.iter().map(|&cell| digits[cell]).collect())
                };
                Partition { offsets: first.offsets.clone(), things: reflection.tokens.iter().map(thing).collect() }
            }
            None => Partition::new(
                slides,
                &groups(slides, by_home.into_iter().rev().collect(), group_size),
                &mut table,
                entries,
                limits,
            )?,
        };
        let partitions = [first, second];
        let mut movers = Vec::new();
        let mut shifts = Vec::new();
        for mover in &slides.movers {
            let begin = shifts.len();
            movers.push((mover.place, begin as u32));
            shifts.resize(begin + domain_size(mover.place), Shift::default());
            for &(value, thing, from, to) in &mover.choices {
                let things = partitions.each_ref().map(|partition| &partition.things[thing]);
                let by = things.map(|(_, digits)| digits[to as usize].wrapping_sub(digits[from as usize]));
                shifts[begin + value as usize] = Shift { groups: things.map(|(group, _)| *group), by };
            }
        }
        let spots = slides.tokens.iter().map(|token| token.spots.clone()).collect();
        Ok(Self { group_size, table, partitions, spots, movers, shifts, unit: slides.unit, _room: room })
    }

    #[inline(always)]
    fn cost(&self, [first, second]: [u16; 2]) -> u64 {
        u64::from(first.max(second)) * self.unit
    }
}

impl Estimator for Databases {
    type Memo = Entries;
    type Change = Change;

    fn version(&self) -> u64 {
        self.group_size as u64
    }

    fn memo(&self, state: &[u16]) -> Entries {
        let mut memo = Entries { entries: [[0; MOST_GROUPS]; 2], sums: [0; 2] };
        for (number, Partition { offsets, things }) in self.partitions.iter().enumerate() {
            let entries = &mut memo.entries[number][..offsets.len()];
            entries.copy_from_slice(offsets);
            for (spots, (group, digits)) in self.spots.iter().zip(things) {
                let cell = spots.iter().position(|&(place, value)| state[place as usize] == value);
                entries[*group as usize] += digits[cell.expect("each thing is somewhere")];
            }
            memo.sums[number] = entries.iter().map(|&entry| u16::from(self.table[entry as usize])).sum();
        }
        memo
    }

    fn bound(&self, memo: &Entries) -> u64 {
        self.cost(memo.sums)
    }

    #[inline(always)]
    fn change(&self, memo: &Entries, state: &[u16], case: usize, most: u64) -> Change {
        let (place, begin) = self.movers[case];
        let Shift { groups, by } = self.shifts[begin as usize + state[place as usize] as usize];
        let mut entries = by;
        let mut sums = [0; 2];
        for number in 0..2 {
            let before = memo.entries[number][groups[number] as usize % MOST_GROUPS];
            entries[number] = before.wrapping_add(by[number]);
            sums[number] = memo.sums[number] + u16::from(self.table[entries[number] as usize])
                - u16::from(self.table[before as usize]);
            if self.cost(sums) > most {
                break;
            }
        }
        Change { groups, sums, entries }
    }

    #[inline(always)]
    fn bound_after(&self, change: &Change) -> u64 {
        self.cost(change.sums)
    }

    fn score(&self, change: &Change) -> u32 {
        change.sums.into_iter().map(u32::from).sum()
    }

    #[inline(always)]
    fn apply(&self, memo: &mut Entries, mut change: Change) -> Change {
        for number in 0..2 {
            let entry = &mut memo.entries[number][change.groups[number] as usize % MOST_GROUPS];
            std::mem::swap(entry, &mut change.entries[number]);
        }
        std::mem::swap(&mut memo.sums, &mut change.sums);
        change
    }
}

impl Partition {
    /// Its databases go into the table from `begin` on.
    fn new(
        slides: &Slides,
        groups: &[Vec<usize>],
        table: &mut [u8],
        begin: usize,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        let weight = |digit: usize| slides.cells.pow(digit as u32);
        let mut partition = Self { offsets: Vec::new(), things: vec![(0, Vec::new()); slides.tokens.len()] };
        let end = table.len();
        let mut rest = &mut table[begin..];
        let mut databases = Vec::new();
        for (number, things) in groups.iter().enumerate() {
            partition.offsets.push((end - rest.len()) as u32);
            for (digit, &thing) in things.iter().enumerate() {
                partition.things[thing] =
                    (number as u8, (0..slides.cells).map(|cell| (cell * weight(digit)) as u32).collect());
            }
            databases.push((things, rest.split_off_mut(..weight(things.len())).expect("the table has room for all")));
        }
        let filled = parallel::map(limits, databases, |(things, mut table)| {
            let homes = things.iter().map(|&thing| slides.tokens[thing].homes).collect_vec();
            let key = Key::of(("slides", slides.cells, &slides.slides, slides.runner_homes, &slides.runs, homes));
            let title = format!("the distances of {} things that slide among {} cells", things.len(), slides.cells);
            limits.recall(key, &title, &mut table, |table| match set_bytes(slides) {
                2 => patterns::fill(&Group::<u16>::new(slides, things), table, limits),
                4 => patterns::fill(&Group::<u32>::new(slides, things), table, limits),
                _ => patterns::fill(&Group::<u64>::new(slides, things), table, limits),
            })
        });
        filled.into_iter().collect::<Result<(), _>>()?;
        Ok(partition)
    }
}

impl<'g, Set> Group<'g, Set> {
    fn new(slides: &'g Slides, things: &'g [usize]) -> Self {
        let mut arrivals = vec![Vec::new(); slides.cells];
        slides.slides.iter().for_each(|slide| arrivals[slide.to as usize].push(*slide));
        let mut approaches = [0; 64];
        slides.runs.iter().for_each(|&(from, to)| approaches[to as usize] |= 1 << from);
        Self { slides, things, arrivals, approaches, set: PhantomData }
    }

    /// The cells where the runner may be, given those of the things.
    #[inline]
    fn open(&self, taken: u64) -> u64 {
        if self.slides.runner_homes.is_some() { !taken } else { 1 }
    }

    fn place_homes(&self, things: &[usize], state: usize, taken: u64, visit: &mut dyn FnMut(usize, u64)) {
        let Some((&thing, rest)) = things.split_last() else {
            return visit(state, self.slides.runner_homes.unwrap_or(1) & self.open(taken));
        };
        for cell in bits(self.slides.tokens[thing].homes & !taken) {
            self.place_homes(rest, state * self.slides.cells + cell, taken | 1 << cell, visit);
        }
    }
}

impl<Set: PrimInt + AsPrimitive<u64>> Abstraction for Group<'_, Set>
where
    u64: AsPrimitive<Set>,
{
    type Set = Set;

    fn longest_move(&self) -> usize {
        longest_move(self.slides)
    }

    fn goals(&self, mut visit: impl FnMut(usize, Set)) {
        self.place_homes(self.things, 0, 0, &mut |state, runner| visit(state, runner.as_()));
    }

    #[inline]
    fn predecessors(&self, state: usize, runner: Set, mut visit: impl FnMut(usize, Set, usize)) -> Set {
        let radix = self.slides.cells;
        let mut cells = [0u8; LARGEST_GROUP];
        let cells = &mut cells[..self.things.len()];
        let mut digits = state as u32;
        let mut taken = 0u64;
        for cell in cells.iter_mut() {
            *cell = (digits % radix as u32) as u8;
            digits /= radix as u32;
            taken |= 1 << *cell;
        }
        let mut region: u64 = runner.as_();
        let mut edge = region;
        while edge != 0 {
            edge = bits(edge).fold(0, |near, cell| near | self.approaches[cell % 64]) & self.open(taken) & !region;
            region |= edge;
        }
        let mut weight = 1;
        for &mut cell in cells {
            let without = state - weight * cell as usize;
            for &Slide { from, run: (run_from, run_to), steps, .. } in &self.arrivals[cell as usize] {
                let is_possible =
                    !taken >> from & region >> run_to & self.open(taken ^ 1 << cell | 1 << from) >> run_from & 1;
                // Without a branch: an impossible slide adds no cell, and to a state that is in the cache.
                let before = std::hint::select_unpredictable(is_possible == 1, without + weight * from as usize, state);
                visit(before, (is_possible << run_from).as_(), steps.into());
            }
            weight *= radix;
        }
        region.as_()
    }
}

/// Entries in the databases of one partition.
fn entries(slides: &Slides, group_size: usize) -> u64 {
    let things = slides.tokens.len();
    let entries = |size: usize| (slides.cells as u64).saturating_pow(size as u32);
    entries(group_size).saturating_mul((things / group_size) as u64).saturating_add(entries(things % group_size))
}

fn longest_move(slides: &Slides) -> usize {
    slides.slides.iter().map(|slide| slide.steps.into()).max().unwrap_or(1)
}

fn set_bytes(slides: &Slides) -> usize {
    if slides.runner_homes.is_some() { slides.cells.div_ceil(8).next_power_of_two().max(2) } else { 2 }
}

fn working_bytes(slides: &Slides) -> usize {
    patterns::working_bytes(set_bytes(slides), longest_move(slides))
}
