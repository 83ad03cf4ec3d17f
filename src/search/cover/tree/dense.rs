//! Fewest options first, on bit sets, for the bottom of the tree where nearly all its nodes are.
//!
//! The live options are renumbered to fit a few words. A node is two sets: the options that are chosen, and those that
//! are chosen or alive. Playing an option is one AND with the options that it can live with, which is all that is left
//! of colours and optional items. A node is dead if some item meets neither set, so there is no list of open items,
//! and nothing is ever undone.

use std::array::from_fn;

use super::meter::{Flow, Meter};
use super::position::Position;
use super::scan::{self, Block, LANES, Scan};
use super::{Visitor, ones};
use crate::search::cover::model::{ItemId, Model, OptionId};
use crate::search::cpu::{self, Kernel};

/// The search turns dense once no more options than this are alive.
pub const MOST_OPTIONS: usize = 512;
/// The work of one node.
pub const NODE_WORK: u64 = 4;
/// An item's number must fit in half of a key.
const MOST_ITEMS: usize = 1 << 16;
const NODES_BETWEEN_POLLS: u64 = 1024;

/// The buffers for each width, which are kept from one subtree to the next.
pub struct Dense {
    kernel: Kernel,
    narrow: Tables<2>,
    medium: Tables<4>,
    wide: Tables<8>,
    /// The live options, by their new numbers.
    options: Vec<OptionId>,
}

impl Dense {
    /// Runs this kernel, or the best that the CPU has if that is a lesser one.
    pub fn new(kernel: Kernel) -> Self {
        let (narrow, medium, wide, options) = Default::default();
        Self { kernel, narrow, medium, wide, options }
    }

    /// Whether sets can express the model: no option is played twice, or takes an item twice.
    pub fn suits(model: &Model) -> bool {
        model.items.len() <= MOST_ITEMS - LANES
            && model.largest_amounts.iter().all(|&amount| amount <= 1)
            && model.options.iter().all(|choice| choice.most == 1)
    }

    /// Searches all that is below a position that is not dead.
    pub fn search(&mut self, position: &Position<'_>, meter: &mut Meter<'_>, visitor: &mut dyn Visitor) -> Flow {
        self.options.clear();
        self.options.extend(position.live_options());
        visitor.arrange(&mut self.options);
        // The stack gives the last option first.
        self.options.reverse();
        let mut cover = position.chosen().to_vec();
        let mut found = |chosen: &[u64]| {
            cover.truncate(position.chosen().len());
            cover.extend(ones(chosen).map(|number| self.options[number]));
            visitor.solution(&cover)
        };
        meter.spend(0, 2 * self.options.len() as u64)?;
        match self.options.len() {
            ..=128 => self.narrow.load(position, &self.options).search(self.kernel, meter, &mut found),
            129..=256 => self.medium.load(position, &self.options).search(self.kernel, meter, &mut found),
            _ => self.wide.load(position, &self.options).search(self.kernel, meter, &mut found),
        }
    }
}

type Found<'a> = &'a mut dyn FnMut(&[u64]) -> Flow;

#[derive(Default)]
struct Tables<const W: usize> {
    /// The options of each item that must be taken just once more, as sets and again side by side.
    columns: Vec<[u64; W]>,
    blocks: Vec<Block<W>>,
    /// For each option, those that it does not exclude, itself among them.
    compatible: Vec<[u64; W]>,
    /// The items that may be taken more than once.
    counters: Vec<Counter<W>>,
    stack: Vec<Node<W>>,
    /// For each item of the model, its live options.
    holders: Vec<[u64; W]>,
    /// The live options that give each item each colour, after those of the items before it.
    agreeing: Vec<[u64; W]>,
    first_colours: Vec<usize>,
}

struct Counter<const W: usize> {
    options: [u64; W],
    need: u32,
    room: u32,
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Node<const W: usize> {
    /// Chosen or alive.
    present: [u64; W],
    chosen: [u64; W],
}

impl<const W: usize> Tables<W> {
    fn load(&mut self, position: &Position<'_>, options: &[OptionId]) -> &mut Self {
        let model = position.model;
        if self.first_colours.is_empty() {
            self.first_colours.push(0);
            for (item, column) in model.columns.iter().enumerate() {
                let colours = column.iter().map(|holder| usize::from(holder.colour)).max().unwrap_or(0);
                self.first_colours.push(self.first_colours[item] + colours);
            }
            self.holders = vec![[0; W]; model.items.len()];
            self.agreeing = vec![[0; W]; self.first_colours[model.items.len()]];
        }
        let slot = |item: ItemId, colour: u16| self.first_colours[item as usize] + usize::from(colour) - 1;
        for (number, &option) in options.iter().enumerate() {
            for entry in model.entries(option) {
                self.holders[entry.item as usize][number / 64] |= 1 << (number % 64);
                if entry.colour != 0 {
                    self.agreeing[slot(entry.item, entry.colour)][number / 64] |= 1 << (number % 64);
                }
            }
        }
        self.compatible.clear();
        self.compatible.extend(options.iter().enumerate().map(|(number, &option)| {
            let mut excluded = [0; W];
            for entry in model.entries(option) {
                let holders = &self.holders[entry.item as usize];
                if entry.colour != 0 {
                    excluded = or(&excluded, &without(holders, &self.agreeing[slot(entry.item, entry.colour)]));
                } else if position.room(entry.item) == 1 {
                    excluded = or(&excluded, holders);
                }
            }
            let own: [u64; W] = single(number);
            from_fn(|word| !excluded[word] | own[word])
        }));
        if !self.agreeing.is_empty() {
            let entries = options.iter().flat_map(|&option| model.entries(option)).filter(|entry| entry.colour != 0);
            entries.for_each(|entry| self.agreeing[slot(entry.item, entry.colour)] = [0; W]);
        }

        self.columns.clear();
        self.counters.clear();
        for (item, holders) in (0..).zip(&mut self.holders) {
            let options = std::mem::replace(holders, [0; W]);
            match (position.need(item), position.room(item)) {
                (1, 1) => self.columns.push(options),
                (0, ..=1) => {}
                (0, room) if room >= size(&options) => {}
                (need, room) => self.counters.push(Counter { options, need, room }),
            }
        }
        self.blocks.clear();
        // Spare lanes repeat the last item, which wins no tie.
        let block = |items: &[[u64; W]]| Block(from_fn(|word| from_fn(|lane| items[lane.min(items.len() - 1)][word])));
        self.blocks.extend(self.columns.chunks(LANES).map(block));
        self
    }

    fn search(&mut self, kernel: Kernel, meter: &mut Meter<'_>, found: Found<'_>) -> Flow {
        // SAFETY: `cpu::kernel` names only instructions that this CPU has.
        unsafe {
            match kernel.min(cpu::kernel()) {
                #[cfg(target_arch = "x86_64")]
                Kernel::Avx512 => self.search_avx512(meter, found),
                #[cfg(target_arch = "x86_64")]
                Kernel::Avx2 => self.search_avx2(meter, found),
                _ => self.search_with::<scan::Portable>(meter, found),
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn search_avx2(&mut self, meter: &mut Meter<'_>, found: Found<'_>) -> Flow {
        // SAFETY: this function needs the same instructions.
        unsafe { self.search_with::<scan::Avx2>(meter, found) }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vl,avx512vpopcntdq,bmi1,bmi2,popcnt")]
    fn search_avx512(&mut self, meter: &mut Meter<'_>, found: Found<'_>) -> Flow {
        // SAFETY: this function needs the same instructions.
        unsafe { self.search_with::<scan::Avx512>(meter, found) }
    }

    /// # Safety
    /// The CPU must have the instructions of `S`.
    #[inline(always)]
    unsafe fn search_with<S: Scan>(&mut self, meter: &mut Meter<'_>, found: Found<'_>) -> Flow {
        let Self { columns, blocks, compatible, counters, stack, .. } = self;
        let (columns, blocks, compatible, counters) = (&columns[..], &blocks[..], &compatible[..], &counters[..]);
        let all = from_fn(|word| u64::MAX.unbounded_shr((64 * word + 64).saturating_sub(compatible.len()) as u32));
        let root = Node { present: all, chosen: [0; W] };
        stack.resize(stack.len().max(1), root);
        stack[0] = root;
        let (mut height, mut nodes) = (1, 0);
        while height > 0 {
            height -= 1;
            let Node { mut present, chosen } = stack[height];
            let mut live = without(&present, &chosen);
            let mut counted = None;
            if !counters.is_empty() {
                let Some(scarcest) = apply_counters(counters, &chosen, &mut live) else { continue };
                (present, counted) = (or(&live, &chosen), scarcest);
                // SAFETY: the caller vouches for the CPU.
                if !unsafe { S::all_meet(blocks, &present) } {
                    continue;
                }
            }
            // SAFETY: the caller vouches for the CPU.
            let key = unsafe { S::scarcest(blocks, &live) };
            // Siblings exclude each other unless they come from a counter, or from no item.
            let (mut branch, bans) = match counted {
                Some((spare, options)) if spare < key >> 16 => (and(options, &live), true),
                _ if key >> 31 == 0 => (and(&columns[key as usize & 0xffff], &live), false),
                _ => {
                    found(&chosen)?;
                    (live, true)
                }
            };
            if stack.len() <= height + 64 * W {
                stack.resize(2 * height + 64 * W + 1, root);
            }
            let mut words = (0..W).fold(0u32, |words, word| words | u32::from(branch[word] != 0) << word);
            while words != 0 {
                let word = words.trailing_zeros() as usize % W;
                let number = 64 * word + branch[word].trailing_zeros() as usize;
                branch[word] &= branch[word] - 1;
                words &= !(u32::from(branch[word] == 0) << word);
                let own = single(number);
                let child = Node { present: and(&present, &compatible[number]), chosen: or(&chosen, &own) };
                stack[height] = child;
                // SAFETY: the caller vouches for the CPU.
                height += usize::from(unsafe { S::all_meet(blocks, &child.present) });
                nodes += 1;
                if bans {
                    present = without(&present, &own);
                }
            }
            if nodes >= NODES_BETWEEN_POLLS {
                meter.spend(nodes, nodes * NODE_WORK)?;
                nodes = 0;
            }
        }
        meter.spend(nodes, nodes * NODE_WORK)
    }
}

/// Kills the options of the counters that are full. Nothing if one cannot be met; otherwise, of those that need more,
/// the one with the fewest options to spare.
#[inline(always)]
fn apply_counters<'a, const W: usize>(
    counters: &'a [Counter<W>],
    chosen: &[u64; W],
    live: &mut [u64; W],
) -> Option<Option<(u32, &'a [u64; W])>> {
    for counter in counters {
        if size(&and(&counter.options, chosen)) == counter.room {
            *live = without(live, &counter.options);
        }
    }
    let mut scarcest = None;
    for counter in counters {
        let need = counter.need.saturating_sub(size(&and(&counter.options, chosen)));
        let spare = size(&and(&counter.options, live)).checked_sub(need)?;
        if need > 0 && scarcest.is_none_or(|(least, _)| spare < least) {
            scarcest = Some((spare, &counter.options));
        }
    }
    Some(scarcest)
}

/// Written without an indexed store, so that it stays in vector registers.
#[inline(always)]
fn single<const W: usize>(number: usize) -> [u64; W] {
    from_fn(|word| if word == number / 64 { 1 << (number % 64) } else { 0 })
}

#[inline(always)]
fn and<const W: usize>(a: &[u64; W], b: &[u64; W]) -> [u64; W] {
    from_fn(|word| a[word] & b[word])
}

#[inline(always)]
fn or<const W: usize>(a: &[u64; W], b: &[u64; W]) -> [u64; W] {
    from_fn(|word| a[word] | b[word])
}

#[inline(always)]
fn without<const W: usize>(a: &[u64; W], b: &[u64; W]) -> [u64; W] {
    from_fn(|word| a[word] & !b[word])
}

#[inline(always)]
fn size<const W: usize>(set: &[u64; W]) -> u32 {
    set.iter().map(|word| word.count_ones()).sum()
}
