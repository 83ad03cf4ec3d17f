//! Sets of numbered items as sparse bit sets, so that one form suits both 5 items of 30,000 and 2,000 of 4,000.
//!
//! A set is a sorted slice of words. The high half of a word numbers a block of 32 items, and the low half, which is
//! never 0, says which of them are in the set. Equal sets are equal slices.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::search::bits::bits;

pub type Word = u64;

pub fn word(block: u32, mask: u32) -> Word {
    u64::from(block) << 32 | u64::from(mask)
}

pub fn single(item: u32) -> Word {
    word(item / 32, 1 << (item % 32))
}

pub fn block(word: Word) -> u32 {
    (word >> 32) as u32
}

pub fn items(set: &[Word]) -> Items<'_> {
    Items { words: set.iter(), base: 0, mask: 0 }
}

#[derive(Clone)]
pub struct Items<'a> {
    words: std::slice::Iter<'a, Word>,
    base: u32,
    mask: u32,
}

impl Iterator for Items<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        if self.mask == 0 {
            let &word = self.words.next()?;
            self.base = block(word) * 32;
            self.mask = word as u32;
        }
        let item = self.base + self.mask.trailing_zeros();
        self.mask &= self.mask - 1;
        Some(item)
    }
}

/// Those of its items that have a bit in these masks, of which there is one for each block.
pub fn among(set: &[Word], masks: &[u32]) -> impl Iterator<Item = u32> {
    set.iter().flat_map(|&word| {
        bits(word & u64::from(masks[block(word) as usize])).map(move |bit| block(word) * 32 + bit as u32)
    })
}

pub fn of(items: impl IntoIterator<Item = u32>) -> Vec<Word> {
    joined(items.into_iter().sorted_unstable().map(single))
}

pub fn union(a: &[Word], b: &[Word]) -> Vec<Word> {
    joined(a.iter().merge(b).copied())
}

fn joined(sorted: impl Iterator<Item = Word>) -> Vec<Word> {
    sorted.coalesce(|a, b| if block(a) == block(b) { Ok(a | b) } else { Err((a, b)) }).collect()
}

pub fn size(set: &[Word]) -> usize {
    set.iter().map(|&word| (word as u32).count_ones() as usize).sum()
}

pub fn contains(set: &[Word], item: u32) -> bool {
    let wanted = single(item);
    set.binary_search_by_key(&block(wanted), |&word| block(word)).is_ok_and(|at| set[at] & wanted == wanted)
}

pub fn is_subset(small: &[Word], large: &[Word]) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len()
        && small.iter().all(|&word| {
            let other = rest.find(|&&other| block(other) >= block(word));
            other.is_some_and(|&other| block(other) == block(word) && word & !other == 0)
        })
}

/// The set folded into 64 bits. The outline of a subset is a subset of the outline.
pub fn outline(set: &[Word]) -> u64 {
    let fold = |word: Word| u64::from(word as u32).rotate_left(block(word) % 2 * 32 + block(word) / 2 * 11 % 64);
    set.iter().fold(0, |outline, &word| outline | fold(word))
}

/// Numbers distinct keys, each a tag and some words, in the order in which they are first met.
#[derive(Default)]
pub struct Catalogue {
    words: Vec<u64>,
    entries: Vec<Entry>,
    index: HashTable<u32>,
}

struct Entry {
    start: usize,
    length: u32,
    tag: u32,
}

impl Catalogue {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, id: u32) -> (u32, &[u64]) {
        self.entries[id as usize].key(&self.words)
    }

    #[inline]
    pub fn find(&self, tag: u32, words: &[u64]) -> Option<u32> {
        let same = |&id: &u32| {
            let (other_tag, other) = self.get(id);
            other_tag == tag && other.len() == words.len() && other.iter().zip(words).all(|(a, b)| a == b)
        };
        self.index.find(hash((tag, words)), same).copied()
    }

    #[inline]
    pub fn number(&mut self, tag: u32, words: &[u64]) -> u32 {
        self.find(tag, words).unwrap_or_else(|| self.add(tag, words))
    }

    fn add(&mut self, tag: u32, words: &[u64]) -> u32 {
        let id = self.entries.len() as u32;
        self.entries.push(Entry { start: self.words.len(), length: words.len() as u32, tag });
        self.words.extend_from_slice(words);
        self.index.insert_unique(hash((tag, words)), id, |&id| hash(self.entries[id as usize].key(&self.words)));
        id
    }

    pub fn bytes(&self) -> usize {
        self.words.len() * size_of::<u64>() + self.entries.len() * (size_of::<Entry>() + size_of::<u64>())
    }
}

impl Entry {
    fn key<'a>(&self, words: &'a [u64]) -> (u32, &'a [u64]) {
        (self.tag, &words[self.start..self.start + self.length as usize])
    }
}

#[inline]
fn hash((tag, words): (u32, &[u64])) -> u64 {
    words.iter().fold(FxBuildHasher.hash_one(tag), |hash, &word| FxBuildHasher.hash_one(hash ^ word))
}
