//! The table of what each move shows of each item, laid out so that one comparison of two items serves a block of moves.

use std::array::from_fn;

use crate::limits::Instructions;
use crate::search::bits::where_true;

/// The moves in a block.
pub const LANES: usize = 64;
/// The mark of an item from which the move ends play. The others are numbered from the commonest.
pub const ENDS: usize = 0;
/// This many comparisons share each load.
const GROUP: usize = 4;
const MOST_FOR_BYTES: usize = u8::MAX as usize;
/// With more marks than this, a large set is counted a move at a time.
const FEW_MARKS: usize = 48;
/// Comparisons of a whole block, in one unit of work.
const COMPARISONS_PER_WORK: usize = 12;

/// A row of marks for each move, while they are worked out.
pub struct Rows {
    cells: Cells,
    items: usize,
    count: usize,
}

pub struct Marks {
    /// By block and item.
    cells: Cells,
    items: usize,
    /// Every mark is less.
    pub count: usize,
    instructions: Instructions,
}

enum Cells {
    Narrow(Vec<[u8; LANES]>),
    Wide(Vec<[u16; LANES]>),
}

trait Mark: Copy + Default + Eq + Into<usize> {}
impl Mark for u8 {}
impl Mark for u16 {}

/// Runs the same code on either width.
macro_rules! with_cells {
    ($cells:expr, $name:ident => $body:expr) => {
        match $cells {
            Cells::Narrow($name) => $body,
            Cells::Wide($name) => $body,
        }
    };
}

/// Which moves are wanted. A move's *waste* is the sum, over the parts that it leaves and both `sizes`, of how far the
/// part is larger than the size.
#[derive(Clone, Copy)]
pub struct Screen {
    pub sizes: [u32; 2],
    pub most_waste: u32,
}

/// What each move of a block does to a set. A waste may be too low, but only if it is great.
pub struct Tally {
    pub waste: [u32; LANES],
    /// The pairs of items that stay together.
    pub pairs: [u32; LANES],
    pub ended: [u32; LANES],
    pub work: u64,
    counts: Vec<[u32; LANES]>,
}

impl Default for Tally {
    fn default() -> Self {
        Self { waste: [0; LANES], pairs: [0; LANES], ended: [0; LANES], work: 0, counts: Vec::new() }
    }
}

impl Rows {
    pub fn bytes(moves: usize, items: usize, count: usize) -> usize {
        moves.next_multiple_of(LANES).saturating_mul(items).saturating_mul(if count > 1 << u8::BITS { 2 } else { 1 })
    }

    pub fn new(moves: usize, items: usize) -> Self {
        Self { cells: Cells::Narrow(vec![[0; LANES]; moves.div_ceil(LANES) * items]), items, count: 1 }
    }

    /// `marks` has each item with its mark, which is below `count`.
    pub fn set(&mut self, row: usize, count: usize, marks: impl Iterator<Item = (u32, u16)>) {
        if let Cells::Narrow(cells) = &self.cells
            && count > 1 << u8::BITS
        {
            self.cells = Cells::Wide(cells.iter().map(|cell| cell.map(u16::from)).collect());
        }
        self.count = self.count.max(count);
        with_cells!(&mut self.cells, cells => {
            let row = &mut cells.as_flattened_mut()[row * self.items..][..self.items];
            marks.for_each(|(item, mark)| row[item as usize] = mark as _);
        });
    }

    /// Fills a row from that of a move which a symmetry takes to it. `sources` has the item that goes to each.
    pub fn mirror(&mut self, from: usize, to: usize, sources: &[u32]) {
        with_cells!(&mut self.cells, cells => {
            let [from, to] = two_rows(cells.as_flattened_mut(), [from, to], self.items);
            to.iter_mut().zip(sources).for_each(|(mark, &source)| *mark = from[source as usize]);
        });
    }

    /// The row `order[n]` becomes move `n`.
    pub fn into_marks(mut self, order: &[u32], instructions: Instructions) -> Marks {
        with_cells!(&mut self.cells, cells => {
            reorder(cells.as_flattened_mut(), order, self.items);
            transpose(cells, self.items);
        });
        Marks { cells: self.cells, items: self.items, count: self.count, instructions }
    }
}

fn two_rows<M>(cells: &mut [M], rows: [usize; 2], length: usize) -> [&mut [M]; 2] {
    cells.get_disjoint_mut(rows.map(|row| row * length..(row + 1) * length)).expect("the rows differ")
}

fn reorder<M>(cells: &mut [M], order: &[u32], length: usize) {
    let mut is_placed = vec![false; order.len()];
    for first in 0..order.len() {
        let mut row = first;
        while !std::mem::replace(&mut is_placed[row], true) && order[row] as usize != first {
            let [own, wanted] = two_rows(cells, [row, order[row] as usize], length);
            own.swap_with_slice(wanted);
            row = order[row] as usize;
        }
    }
}

fn transpose<M: Mark>(cells: &mut [[M; LANES]], items: usize) {
    // A stride that is no power of two keeps the rows from crowding one another out of the cache.
    let stride = items.next_multiple_of(2 * LANES) + LANES;
    let mut rows = vec![M::default(); LANES * stride];
    for block in cells.chunks_exact_mut(items) {
        for (copy, row) in rows.chunks_exact_mut(stride).zip(block.as_flattened().chunks_exact(items)) {
            copy[..items].copy_from_slice(row);
        }
        for (tile, cells) in block.chunks_mut(LANES).enumerate() {
            for (lane, row) in rows.chunks_exact(stride).enumerate().take(LANES) {
                cells.iter_mut().zip(&row[tile * LANES..]).for_each(|(cell, &mark)| cell[lane] = mark);
            }
        }
    }
}

impl Marks {
    #[inline]
    pub fn get(&self, item: u32, action: u32) -> usize {
        let action = action as usize;
        with_cells!(&self.cells, cells => cells[action / LANES * self.items + item as usize][action % LANES].into())
    }

    /// The mark of each item of a set.
    #[inline]
    pub fn read(&self, set: &[u32], action: u32, marks: &mut Vec<u16>) {
        let action = action as usize;
        marks.clear();
        with_cells!(&self.cells, cells => {
            let block = &cells[action / LANES * self.items..][..self.items];
            marks.extend(set.iter().map(|&item| usize::from(block[item as usize][action % LANES]) as u16));
        });
    }

    /// A bit for each move of the block that gives all these items one mark, and does not end them.
    pub fn keeping_whole(&self, block: usize, set: &[u32]) -> u64 {
        with_cells!(&self.cells, cells => {
            let cells = &cells[block * self.items..];
            let first = &cells[set[0] as usize];
            let mut is_whole = first.map(|mark| u8::from(usize::from(mark) != ENDS));
            for other in set[1..].iter().map(|&item| &cells[item as usize]) {
                (0..LANES).for_each(|lane| is_whole[lane] &= u8::from(first[lane] == other[lane]));
            }
            where_true(&is_whole)
        })
    }

    /// A bit for each move of the block that passes. If there is any, `tally` is filled in.
    #[inline]
    pub fn sift(&self, block: usize, set: &[u32], screen: Screen, tally: &mut Tally) -> u64 {
        match self.instructions {
            // SAFETY: `cpu::instructions` names only what this CPU has.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { self.sift_avx512(block, set, screen, tally) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { self.sift_avx2(block, set, screen, tally) },
            _ => self.sift_portably(block, set, screen, tally),
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512bw,avx512vl")]
    fn sift_avx512(&self, block: usize, set: &[u32], screen: Screen, tally: &mut Tally) -> u64 {
        self.sift_portably(block, set, screen, tally)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn sift_avx2(&self, block: usize, set: &[u32], screen: Screen, tally: &mut Tally) -> u64 {
        self.sift_portably(block, set, screen, tally)
    }

    #[inline(always)]
    fn sift_portably(&self, block: usize, set: &[u32], screen: Screen, tally: &mut Tally) -> u64 {
        let range = block * self.items..(block + 1) * self.items;
        match &self.cells {
            Cells::Narrow(cells) if self.count <= FEW_MARKS && set.len() > 2 * self.count => {
                by_marks(&cells[range], set, self.count, screen, tally)
            }
            cells if set.len() <= MOST_FOR_BYTES => {
                with_cells!(cells, cells => by_pairs(&cells[range], set, screen, tally))
            }
            cells => with_cells!(cells, cells => by_moves(&cells[range], set, self.count, screen, tally)),
        }
    }
}

/// The sums of [`by_pairs`] so far.
struct Sums {
    waste: [u8; LANES],
    pairs: [u16; LANES],
    ended: [u8; LANES],
}

/// Counts, for each item, the earlier ones that have its mark. It stops once every move has wasted too much.
#[inline(always)]
fn by_pairs<M: Mark>(cells: &[[M; LANES]], set: &[u32], screen: Screen, tally: &mut Tally) -> u64 {
    let narrowed = |number: u32| number.min(u8::MAX.into()) as u8;
    let sizes = screen.sizes.map(narrowed);
    let mut sums = Sums { waste: [0; LANES], pairs: [0; LANES], ended: [0; LANES] };
    let odd = set.len() % GROUP;
    for at in 0..odd {
        add_items::<M, 1>(cells, &set[..=at], sizes, &mut sums);
    }
    for end in (odd..=set.len()).step_by(GROUP) {
        if end > odd {
            add_items::<M, GROUP>(cells, &set[..end], sizes, &mut sums);
        }
        if !sums.waste.iter().fold(false, |passes, &waste| passes | (waste <= narrowed(screen.most_waste))) {
            tally.work += (end * (end + 8) / 2 / COMPARISONS_PER_WORK) as u64 + 1;
            return 0;
        }
    }
    tally.work += (set.len() * (set.len() + 8) / 2 / COMPARISONS_PER_WORK) as u64 + 2;
    for lane in 0..LANES {
        tally.waste[lane] = sums.waste[lane].into();
        tally.pairs[lane] = sums.pairs[lane].into();
        tally.ended[lane] = sums.ended[lane].into();
    }
    passing(tally, screen)
}

/// Adds the last `COUNT` of these items.
#[inline(always)]
fn add_items<M: Mark, const COUNT: usize>(cells: &[[M; LANES]], items: &[u32], sizes: [u8; 2], sums: &mut Sums) {
    let (earlier, latest) = items.split_last_chunk::<COUNT>().expect("there are that many");
    let own: [[M; LANES]; COUNT] = from_fn(|at| cells[latest[at] as usize]);
    let mut alike = [[0u8; LANES]; COUNT];
    for &item in earlier {
        let other = &cells[item as usize];
        for at in 0..COUNT {
            count_equal(&mut alike[at], &own[at], other);
        }
    }
    for at in 0..COUNT {
        for before in 0..at {
            count_equal(&mut alike[at], &own[at], &own[before]);
        }
        for lane in 0..LANES {
            let goes_on = own[at][lane] != M::default();
            let alike = alike[at][lane];
            let waste = u8::from(goes_on & (alike >= sizes[0])) + u8::from(goes_on & (alike >= sizes[1]));
            sums.waste[lane] = sums.waste[lane].saturating_add(waste);
            sums.pairs[lane] = sums.pairs[lane].wrapping_add(if goes_on { alike } else { 0 }.into());
            sums.ended[lane] = sums.ended[lane].wrapping_add((!goes_on).into());
        }
    }
}

#[inline(always)]
fn count_equal<M: Mark>(counts: &mut [u8; LANES], a: &[M; LANES], b: &[M; LANES]) {
    for lane in 0..LANES {
        counts[lane] = counts[lane].wrapping_add((a[lane] == b[lane]).into());
    }
}

/// Counts the items that have each mark.
#[inline(always)]
fn by_marks(cells: &[[u8; LANES]], set: &[u32], count: usize, screen: Screen, tally: &mut Tally) -> u64 {
    tally.waste = [0; LANES];
    tally.pairs = [0; LANES];
    for first in (0..count).step_by(GROUP) {
        let marks: [[u8; LANES]; GROUP] = from_fn(|at| [(first + at) as u8; LANES]);
        let mut sizes = [[0u32; LANES]; GROUP];
        for chunk in set.chunks(MOST_FOR_BYTES) {
            let mut counts = [[0u8; LANES]; GROUP];
            for &item in chunk {
                let cell = &cells[item as usize];
                for at in 0..GROUP {
                    count_equal(&mut counts[at], cell, &marks[at]);
                }
            }
            for (size, count) in sizes.as_flattened_mut().iter_mut().zip(counts.as_flattened()) {
                *size = size.wrapping_add((*count).into());
            }
        }
        for (mark, sizes) in (first..).zip(&sizes) {
            add_part(tally, mark, sizes, screen);
        }
        tally.work += ((set.len() + 32) * GROUP / COMPARISONS_PER_WORK) as u64;
        if !tally.waste.iter().fold(false, |passes, &waste| passes | (waste <= screen.most_waste)) {
            return 0;
        }
    }
    passing(tally, screen)
}

#[inline(always)]
fn by_moves<M: Mark>(cells: &[[M; LANES]], set: &[u32], count: usize, screen: Screen, tally: &mut Tally) -> u64 {
    let mut counts = std::mem::take(&mut tally.counts);
    counts.clear();
    counts.resize(count, [0; LANES]);
    for &item in set {
        for (lane, &mark) in cells[item as usize].iter().enumerate() {
            counts[mark.into()][lane] += 1;
        }
    }
    tally.waste = [0; LANES];
    tally.pairs = [0; LANES];
    for (mark, sizes) in counts.iter().enumerate() {
        add_part(tally, mark, sizes, screen);
    }
    tally.counts = counts;
    tally.work += (4 * set.len() + count) as u64;
    passing(tally, screen)
}

#[inline(always)]
fn add_part(tally: &mut Tally, mark: usize, sizes: &[u32; LANES], screen: Screen) {
    if mark == ENDS {
        tally.ended = *sizes;
        return;
    }
    for (lane, &size) in sizes.iter().enumerate() {
        let waste = size.saturating_sub(screen.sizes[0]).wrapping_add(size.saturating_sub(screen.sizes[1]));
        let size = size.min(u16::MAX.into());
        tally.waste[lane] = tally.waste[lane].wrapping_add(waste);
        tally.pairs[lane] = tally.pairs[lane].saturating_add(size.wrapping_mul(size.wrapping_sub(1)) / 2);
    }
}

#[inline(always)]
fn passing(tally: &Tally, screen: Screen) -> u64 {
    where_true(&from_fn::<_, LANES, _>(|lane| u8::from(tally.waste[lane] <= screen.most_waste)))
}
