//! Sets of numbered states, and their images under one step.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashMap;

/// The words of a bit set that are not zero, each with its index, in order.
#[derive(Clone, Debug, Default)]
pub struct Set(Vec<(u32, u64)>);

impl Set {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|(_, bits)| bits.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().flat_map(|&(word, mut bits)| {
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| word * 64 + bits.trailing_zeros());
                bits &= bits.wrapping_sub(1);
                lowest
            })
        })
    }

    pub fn union(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a | b)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & !b)
    }

    fn combined(&self, other: &Self, operator: fn(u64, u64) -> u64) -> Self {
        let pairs = self.0.iter().merge_join_by(&other.0, |a, b| a.0.cmp(&b.0));
        let words = pairs.map(|pair| match pair {
            EitherOrBoth::Both(&(word, a), &(_, b)) => (word, operator(a, b)),
            EitherOrBoth::Left(&(word, a)) => (word, operator(a, 0)),
            EitherOrBoth::Right(&(word, b)) => (word, operator(0, b)),
        });
        Self(words.filter(|&(_, bits)| bits != 0).collect())
    }
}

impl FromIterator<u32> for Set {
    fn from_iter<I: IntoIterator<Item = u32>>(members: I) -> Self {
        let words = members.into_iter().sorted_unstable().map(|member| (member / 64, 1 << (member % 64)));
        Self(words.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 | b.1)) } else { Err((a, b)) }).collect())
    }
}

/// A way out of a step, and a state that leaves by it.
pub type Arrow = (u32, u32);

/// The image of a set under one kind of step. A long strategy repeats a step on sets that are nearly the same, so
/// the image is mended for the states that came and went, not built again.
#[derive(Default)]
pub struct Image {
    source: Set,
    arrows: FxHashMap<u32, Box<[Arrow]>>,
    /// For each arrow, how many states of the source have it.
    support: FxHashMap<Arrow, u32>,
    /// The words of the image, by exit and index.
    words: BTreeMap<(u32, u32), u64>,
}

impl Image {
    /// Makes this the image of `source`. `arrows_of` is asked once about each state, and gives them sorted.
    /// After an error only [`Self::origin`] may be used.
    pub fn update<E>(
        &mut self,
        source: &Set,
        mut arrows_of: impl FnMut(u32) -> Result<Vec<Arrow>, E>,
    ) -> Result<(), E> {
        for state in source.without(&self.source).iter() {
            if let std::collections::hash_map::Entry::Vacant(entry) = self.arrows.entry(state) {
                entry.insert(arrows_of(state)?.into());
            }
            for &(exit, end) in &self.arrows[&state] {
                let support = self.support.entry((exit, end)).or_default();
                *support += 1;
                if *support == 1 {
                    *self.words.entry((exit, end / 64)).or_default() |= 1 << (end % 64);
                }
            }
        }
        for state in self.source.without(source).iter() {
            for &(exit, end) in &self.arrows[&state] {
                let support = self.support.entry((exit, end)).or_default();
                *support -= 1;
                if *support == 0 {
                    *self.words.entry((exit, end / 64)).or_default() &= !(1 << (end % 64));
                }
            }
        }
        self.source = source.clone();
        Ok(())
    }

    /// A state among these, which must have been in the source at some time, that has this arrow.
    pub fn origin(&self, among: &Set, arrow: Arrow) -> Option<u32> {
        among.iter().find(|state| self.arrows.get(state).is_some_and(|arrows| arrows.binary_search(&arrow).is_ok()))
    }

    pub fn at_exit(&self, exit: u32) -> Set {
        let words = self.words.range((exit, 0)..=(exit, u32::MAX));
        Set(words.map(|(&(_, word), &bits)| (word, bits)).filter(|&(_, bits)| bits != 0).collect())
    }
}
