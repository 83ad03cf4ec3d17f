//! Tests 64 guards at once: for each place and position, a word says which cases allow it.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::analysis::cases::Guard;
use crate::ir::{PlaceId, Rules};

#[derive(Clone, Debug, Default)]
pub struct GuardIndex {
    blocks: Vec<Block>,
    allowed: Vec<u64>,
}

#[derive(Clone, Debug)]
struct Block {
    cases: u64,
    /// Each place that these cases test, with where its words begin. The most telling is first.
    tests: Box<[(u32, u32)]>,
}

impl GuardIndex {
    pub fn new(rules: &Rules, guards: &[&Guard]) -> Self {
        let mut index = Self::default();
        for guards in guards.chunks(64) {
            let places = guards.iter().flat_map(|guard| guard.tests.iter().map(|&(place, _)| place));
            let words = |place: PlaceId| {
                let word = |position| {
                    guards.iter().rev().fold(0, |word, guard| word << 1 | u64::from(guard.allows(place, position)))
                };
                (place, (0..rules.domain_size(place)).map(word).collect_vec())
            };
            let mut tables = places.sorted_unstable().dedup().map(words).collect_vec();
            tables.sort_by_key(|(_, words)| Reverse(words.iter().filter(|&&word| word == 0).count()));
            let store = |(place, words): (PlaceId, Vec<u64>)| {
                let begin = index.allowed.len() as u32;
                index.allowed.extend(words);
                (place, begin)
            };
            let tests = tables.into_iter().map(store).collect();
            index.blocks.push(Block { cases: u64::MAX >> (64 - guards.len()), tests });
        }
        index
    }

    /// Sorting guards by this puts those that need the same position of a large domain in one block, which most
    /// states then pass over after one test.
    pub fn grouping(rules: &Rules, guard: &Guard) -> Option<(PlaceId, u16)> {
        let fixed = guard.tests.iter().filter_map(|&(place, _)| Some((place, guard.fixed(place)?)));
        fixed.filter(|&(place, _)| rules.domain_size(place) > 8).max_by_key(|&(place, _)| rules.domain_size(place))
    }

    /// About how many words one state reads.
    pub fn effort(&self) -> usize {
        self.blocks.len() + self.blocks.iter().take(4).map(|block| block.tests.len()).sum::<usize>()
    }

    /// The numbers of the guards whose tests pass, in order, for block after block.
    #[inline(always)]
    pub fn passing<'s>(&'s self, position: impl Fn(PlaceId) -> usize + 's) -> impl Iterator<Item = Passing> + 's {
        self.blocks.iter().enumerate().map(move |(number, block)| {
            let word = |&(place, begin): &(u32, u32)| self.allowed[begin as usize + position(place)];
            let cases = match block.tests.first().map_or(block.cases, word) {
                0 => 0,
                first => block.tests.iter().skip(1).fold(first, |cases, test| cases & word(test)),
            };
            Passing { first: 64 * number, cases }
        })
    }
}

pub struct Passing {
    first: usize,
    cases: u64,
}

impl Iterator for Passing {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let case = (self.cases != 0).then(|| self.first + self.cases.trailing_zeros() as usize)?;
        self.cases &= self.cases - 1;
        Some(case)
    }
}
