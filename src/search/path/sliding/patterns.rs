//! Additive pattern tables. The tiles are split into groups, and a table gives the moves that one group's tiles need
//! if nothing else is in their way. Each move slides one tile, so the groups' figures add up to a lower bound.
//! The tiles are split in two ways, and the greater bound counts.

use itertools::Itertools;

use super::board::{Board, MOST_CELLS};
use crate::limits::{Limits, Progress, Stop};
use crate::search::parallel;

const UNSEEN: u8 = u8::MAX;

pub struct Patterns {
    /// Tiles in the largest group.
    pub group_size: usize,
    pub splits: [Split; 2],
}

pub struct Split {
    /// The tables, end to end. Each is indexed by its tiles' cells, as digits.
    table: Vec<u8>,
    /// For each tile, its group and the weight of its digit. The gap has weight 0.
    digits: [(u8, u32); MOST_CELLS],
    offsets: Vec<u32>,
}

/// Where a position is in each table.
pub type Entries = [u32; MOST_CELLS / 2];

impl Patterns {
    /// Entries in all the tables for groups of this size, which must be at least 2.
    pub fn entries_for(board: &Board, group_size: usize) -> u64 {
        let (cells, tiles) = (board.cells() as u64, board.cells() - 1);
        let entries = |size: usize| cells.saturating_pow(size as u32);
        let full = entries(group_size).saturating_mul((tiles / group_size) as u64);
        full.saturating_add(entries(tiles % group_size)).saturating_mul(2)
    }

    pub fn new(board: &Board, group_size: usize, limits: &Limits) -> Result<Self, Stop> {
        limits.room_for(Self::entries_for(board, group_size) as usize)?;
        limits.report(Progress { doing: "building tables of distances", nodes: 0, fraction: None });
        // On a grid these break ties by rows and by columns.
        let forwards = (0..board.cells()).filter(|&cell| cell != board.home as usize).collect_vec();
        let backwards = forwards.iter().rev().copied().collect();
        let split = |tiles| Split::new(board, groups(board, tiles, group_size), limits);
        Ok(Self { group_size, splits: [split(forwards)?, split(backwards)?] })
    }
}

impl Split {
    fn new(board: &Board, groups: Vec<Vec<usize>>, limits: &Limits) -> Result<Self, Stop> {
        let entries = groups.iter().map(|group| board.cells().pow(group.len() as u32)).sum();
        let mut split = Self { table: vec![UNSEEN; entries], digits: [(0, 0); MOST_CELLS], offsets: Vec::new() };
        let (mut rest, mut shares) = (&mut split.table[..], Vec::new());
        for (number, group) in groups.into_iter().enumerate() {
            split.offsets.push((entries - rest.len()) as u32);
            for (digit, &tile) in group.iter().enumerate() {
                split.digits[tile] = (number as u8, board.cells().pow(digit as u32) as u32);
            }
            let share;
            (share, rest) = rest.split_at_mut(board.cells().pow(group.len() as u32));
            shares.push((group, share));
        }
        parallel::map(limits, shares, |(group, table)| fill(board, &group, table, limits))
            .into_iter()
            .collect::<Result<(), _>>()?;
        Ok(split)
    }

    /// A position's entries, and the lower bound that they give.
    pub fn locate(&self, tiles: &[u8]) -> (Entries, u32) {
        let mut entries = [0; _];
        entries[..self.offsets.len()].copy_from_slice(&self.offsets);
        for (cell, &tile) in tiles.iter().enumerate() {
            let (group, weight) = self.digits[tile as usize];
            entries[group as usize] += weight * cell as u32;
        }
        (entries, entries[..self.offsets.len()].iter().map(|&entry| u32::from(self.table[entry as usize])).sum())
    }

    /// What sliding a tile does: its group, that group's new entry, and the new lower bound.
    #[inline(always)]
    pub fn slide(&self, entries: &Entries, estimate: u32, tile: u8, from: u8, to: u8) -> (usize, u32, u32) {
        let (group, weight) = self.digits[tile as usize % MOST_CELLS];
        let group = group as usize % entries.len();
        let entry = entries[group].wrapping_add(weight.wrapping_mul(u32::from(to).wrapping_sub(from.into())));
        let [before, after] = [entries[group], entry].map(|entry| u32::from(self.table[entry as usize]));
        (group, entry, estimate + after - before)
    }
}

/// Groups tiles that belong near each other, as those get in each other's way. It works towards the gap's home.
fn groups(board: &Board, mut left: Vec<usize>, size: usize) -> Vec<Vec<usize>> {
    let distances = (0..board.cells()).map(|cell| board.distances(cell, None)).collect_vec();
    let distance = |a: usize, b: usize| distances[a][b].map_or(0, i32::from);
    let home = board.home as usize;
    let mut groups = Vec::new();
    while !left.is_empty() {
        let mut group: Vec<usize> = Vec::new();
        for _ in 0..size {
            let spread = |cell: usize| group.iter().map(|&other| distance(cell, other)).sum::<i32>();
            let next = left.iter().map(|&cell| (spread(cell), -distance(cell, home))).position_min();
            group.extend(next.map(|next| left.remove(next)));
        }
        groups.push(group);
    }
    groups
}

/// Breadth-first search from the group's goal, scanning the table for each layer.
fn fill(board: &Board, group: &[usize], table: &mut [u8], limits: &Limits) -> Result<(), Stop> {
    let cells = board.cells() as u32;
    let beside =
        (0..board.cells()).map(|cell| board.neighbours(cell).map(|next| 1u64 << next).sum()).collect::<Vec<u64>>();
    table[group.iter().rev().fold(0, |entry, &tile| entry * cells as usize + tile)] = 0;
    let mut places = vec![0; group.len()];
    let mut distance = 0;
    // Entries that are left `UNSEEN` when the distances run out of room are at least that far.
    while distance < UNSEEN - 1 && table.contains(&distance) {
        for first in (0..table.len()).step_by(64) {
            if first % 65_536 == 0 {
                limits.check()?;
            }
            let block = &table[first..table.len().min(first + 64)];
            if !block.iter().fold(false, |any, &value| any | (value == distance)) {
                continue;
            }
            let mut found = block.iter().rev().fold(0u64, |found, &value| found << 1 | u64::from(value == distance));
            while found != 0 {
                let entry = first + found.trailing_zeros() as usize;
                found &= found - 1;
                let (mut digits, mut taken) = (entry as u32, 0u64);
                for place in &mut places {
                    (*place, digits) = (digits % cells, digits / cells);
                    taken |= 1 << *place;
                }
                let mut weight = 1;
                for &place in &places {
                    let mut open = beside[place as usize] & !taken;
                    while open != 0 {
                        let next =
                            &mut table[entry - weight * place as usize + weight * open.trailing_zeros() as usize];
                        *next = (*next).min(distance + 1);
                        open &= open - 1;
                    }
                    weight *= cells as usize;
                }
            }
        }
        distance += 1;
    }
    Ok(())
}
