//! A few pieces, alone in the puzzle, and the table of their distances from home.

use super::tokens::Tokens;
use crate::limits::{Key, Limits, Stop};
use crate::search::bits::{bits, where_true};
use crate::search::path::patterns::FAR;

const BLOCK: usize = u64::BITS as usize;

#[derive(Clone, Copy)]
pub struct Member {
    pub token: usize,
    pub first_spot: usize,
    pub spots: usize,
}

/// An entry has a digit for each member. It is split in two halves, each with a table for every move undone.
#[derive(Hash)]
pub struct Projection<'p> {
    goals: &'p [usize],
    high_moves: Vec<u32>,
    low_moves: Vec<u32>,
    low_states: usize,
    moves: usize,
    members: usize,
}

pub fn entries(members: &[Member]) -> usize {
    members.iter().map(|member| member.spots).product()
}

impl<'p> Projection<'p> {
    pub fn new(tokens: &Tokens, members: &[Member], goals: &'p [usize]) -> Self {
        let (high, low) = members.split_at(members.len() / 2);
        Self {
            goals,
            high_moves: half_moves(tokens, high),
            low_moves: half_moves(tokens, low),
            low_states: entries(low),
            moves: tokens.backward.len(),
            members: members.len(),
        }
    }

    pub fn recall(&self, mut table: &mut [u8], limits: &Limits) -> Result<(), Stop> {
        let title = format!("the distances of a group of {} pieces", self.members);
        limits.recall(Key::of(("projection", self)), &title, &mut table, |table| self.fill(table, limits))
    }

    /// Breadth first from the goals. It finds each layer in the table itself, so it needs no other memory.
    fn fill(&self, table: &mut [u8], limits: &Limits) -> Result<(), Stop> {
        table.fill(FAR);
        self.goals.iter().for_each(|&goal| table[goal] = 0);
        for distance in 0..FAR - 1 {
            let mut is_empty = true;
            for (highs, row) in self.high_moves.chunks(self.moves).zip((0..).step_by(self.low_states)) {
                limits.check()?;
                for first in (0..self.low_states).step_by(BLOCK) {
                    let block = &table[row + first..row + self.low_states.min(first + BLOCK)];
                    for low in bits(holding(block, distance)).map(|bit| first + bit) {
                        is_empty = false;
                        for (&high, &low) in highs.iter().zip(&self.low_moves[low * self.moves..]) {
                            let before = &mut table[high as usize * self.low_states + low as usize];
                            *before = (*before).min(distance + 1);
                        }
                    }
                }
            }
            if is_empty {
                break;
            }
        }
        Ok(())
    }
}

/// A bit for each entry that has this value.
#[inline]
fn holding(block: &[u8], value: u8) -> u64 {
    let mut equal = [0; BLOCK];
    equal.iter_mut().zip(block).for_each(|(equal, &entry)| *equal = u8::from(entry == value));
    where_true(&equal)
}

/// For each entry of these members, the entry after undoing each move.
fn half_moves(tokens: &Tokens, members: &[Member]) -> Vec<u32> {
    let mut table = Vec::new();
    for number in 0..entries(members) {
        for action in &tokens.backward {
            let (mut rest, mut weight, mut image) = (number, 1, 0);
            for member in members.iter().rev() {
                image += weight * (action[member.first_spot + rest % member.spots] as usize - member.first_spot);
                rest /= member.spots;
                weight *= member.spots;
            }
            table.push(image as u32);
        }
    }
    table
}
