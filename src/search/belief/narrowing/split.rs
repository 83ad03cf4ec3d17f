//! Sorts a set by the marks that a move gives.

use std::cmp::Reverse;

use super::Aim;
use super::marks::ENDS;
use super::quiz::Quiz;

#[derive(Default)]
pub struct Split {
    marks: Vec<u16>,
    /// For each mark, the number of its items. Only those in `met` are not 0.
    counts: Vec<u32>,
    met: Vec<u16>,
    items: Vec<u32>,
    /// Those that are not won, largest first.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy)]
pub struct Part {
    start: u32,
    pub size: u32,
    pub floor: u64,
}

impl Split {
    /// Finds the sizes of the parts, and says whether the move does anything.
    #[inline]
    pub fn count(&mut self, quiz: &Quiz, set: &[u32], action: u32) -> bool {
        self.counts.resize(quiz.marks.count, 0);
        self.met.iter().for_each(|&mark| self.counts[usize::from(mark)] = 0);
        quiz.marks.read(set, action, &mut self.marks);
        self.met.resize(set.len(), 0);
        let mut met = 0;
        for &mark in &self.marks {
            let count = &mut self.counts[usize::from(mark)];
            self.met[met] = mark;
            met += usize::from(*count == 0);
            *count += 1;
        }
        self.met.truncate(met);
        met > 1 || self.counts[ENDS] > 0
    }

    /// Those of the parts in which play goes on.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.met.iter().filter(|&&mark| usize::from(mark) != ENDS).map(|&mark| self.counts[usize::from(mark)] as usize)
    }

    /// Lists the parts that were counted, with their floors.
    pub fn fill(&mut self, quiz: &Quiz, set: &[u32], aim: Aim) {
        self.parts.clear();
        let mut start = 0;
        for &mark in &self.met {
            let size = std::mem::replace(&mut self.counts[usize::from(mark)], start);
            self.parts.extend((usize::from(mark) != ENDS).then_some(Part { start, size, floor: 0 }));
            start += size;
        }
        self.items.resize(set.len(), 0);
        for (&item, &mark) in set.iter().zip(&self.marks) {
            let next = &mut self.counts[usize::from(mark)];
            self.items[*next as usize] = item;
            *next += 1;
        }
        self.parts.retain_mut(|part| {
            let set = &self.items[part.start as usize..][..part.size as usize];
            let is_open = !quiz.floors.is_won(set);
            part.floor = if is_open { quiz.floors.of(set, aim) } else { 0 };
            is_open
        });
        self.parts.sort_unstable_by_key(|part| (Reverse(part.size), part.start));
    }

    pub fn set(&self, part: Part) -> &[u32] {
        &self.items[part.start as usize..][..part.size as usize]
    }
}
