//! The last moves of a walk's sequences, multiplied out.
//!
//! With few moves, half of a walk's nodes are not leaves, and its branches cannot be predicted. So for each context
//! all the ways to spend the last few steps are listed, each as one map.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::sequences::{Action, Sequences, Word};
use super::tokens::{SpotMap, applied};

/// More maps than this would not stay in the cache.
const MOST_WORDS: usize = 256;

pub struct Endings {
    /// The single moves come first.
    pub all: Vec<Ending>,
    /// The steps that the lists spend at the least, or 0 if there are none.
    pub steps: u64,
    listed: Vec<u16>,
    /// Where each context's list begins.
    starts: Vec<u32>,
}

pub struct Ending {
    pub word: Word,
    pub map: SpotMap,
    pub cost: u64,
}

impl Endings {
    /// Where states are `forbidden` each move must be tested, so nothing is listed.
    pub fn new(moves: &[SpotMap], costs: &[u64], sequences: &Sequences, forbidden: bool) -> Self {
        let longest = MOST_WORDS.ilog(moves.len().max(2));
        let steps = if forbidden || longest < 2 { 0 } else { longest.into() };
        let mut words: IndexSet<Word, FxBuildHasher> = (0..moves.len()).map(|action| vec![action as Action]).collect();
        let mut listed = Vec::new();
        let mut starts = vec![0];
        for context in (0..sequences.edges.len() as u32).filter(|_| steps > 0) {
            each_word((sequences, costs), context, steps, &mut Word::new(), &mut |word| {
                listed.push(words.get_index_of(word).unwrap_or_else(|| words.insert_full(word.clone()).0) as u16);
            });
            starts.push(listed.len() as u32);
        }
        let ending = |word: Word| {
            let then = |map: SpotMap, &action: &Action| applied(&map, &moves[action as usize]).collect();
            let map = word[1..].iter().fold(moves[word[0] as usize].clone(), then);
            Ending { map, cost: super::sequences::cost(costs, &word), word }
        };
        Self { all: words.into_iter().map(ending).collect(), steps, listed, starts }
    }

    /// In the order of the moves.
    #[inline]
    pub fn of(&self, context: u32) -> &[u16] {
        &self.listed[self.starts[context as usize] as usize..self.starts[context as usize + 1] as usize]
    }
}

/// The sequences that go on from `word` until they have spent `steps`.
fn each_word(rules: (&Sequences, &[u64]), context: u32, steps: u64, word: &mut Word, found: &mut dyn FnMut(&Word)) {
    for edge in &rules.0.edges[context as usize] {
        word.push(edge.action);
        match steps.saturating_sub(rules.1[edge.action as usize]) {
            0 => found(word),
            steps => each_word(rules, edge.context, steps, word, found),
        }
        word.pop();
    }
}
