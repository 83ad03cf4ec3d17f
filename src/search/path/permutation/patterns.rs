//! Pattern databases for many small, overlapping groups of pieces: how far each group is from home, if the rest are ignored.
//!
//! The greatest of those distances is a lower bound. Their sum is none, but it falls whenever any part of the puzzle
//! improves. Each piece is grouped with those that random play keeps it longest beside.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::projection::{Member, Projection, entries};
use super::tokens::{Spot, Tokens, applied};
use crate::limits::{Limits, Reservation};
use crate::search::engine::End;
use crate::search::path::patterns::expect_random_access;

const LARGEST_TABLE: usize = 4 << 20;
/// A limit on the entries of all tables together, times the moves.
const MOST_WORK: usize = 400 << 20;
const LARGEST_GROUP: usize = 6;
/// With more goals, nearly every small group of pieces would look solved.
pub const MOST_GOALS: usize = 2048;
const SMALLEST_TABLE: usize = 1024;
/// The tables may take one part in this many of the memory.
const MEMORY_SHARE: usize = 16;
/// Random play watches about this many pairs of tokens, in so many walks.
const PAIRS_WATCHED: usize = 1_000_000;
const WALKS: RangeInclusive<usize> = 16..=4000;
const MOVES_FOR_A_TOKEN: usize = 4;
const LONGEST_WALK: usize = 256;

pub struct Patterns {
    groups: Vec<Indexing>,
    /// The tables, end to end.
    distances: Vec<u8>,
    _room: Reservation,
}

/// A group's entry is its base plus a multiple of each token's spot, in arithmetic that wraps.
struct Indexing {
    base: usize,
    weights: Vec<(usize, usize)>,
}

/// Which pieces go together. Groups of one shape share a table.
pub struct Grouping {
    /// The members of each group, and its table.
    groups: Vec<(Vec<Member>, usize)>,
    /// The members and goal entries of each table.
    tables: Vec<(Vec<Member>, Vec<usize>)>,
}

/// All that a table depends on: how each member moves, and the goal entries.
type Signature<'a> = (Vec<&'a [usize]>, Vec<usize>);

impl Patterns {
    /// With tables that are quick to build.
    pub fn small(tokens: &Tokens, limits: &Limits) -> Result<Self, End> {
        let companions = companions(tokens);
        let mut largest = LARGEST_TABLE;
        loop {
            let grouping = Grouping::new(tokens, &companions, LARGEST_GROUP, largest);
            let entries = grouping.entries();
            if entries * tokens.forward.len() <= MOST_WORK && entries <= limits.memory / MEMORY_SHARE
                || largest < SMALLEST_TABLE
            {
                return Self::new(tokens, &grouping, limits);
            }
            largest /= 4;
        }
    }

    pub fn new(tokens: &Tokens, grouping: &Grouping, limits: &Limits) -> Result<Self, End> {
        let room = limits.ledger.reserve(grouping.entries())?;
        let mut distances = vec![0; grouping.entries()];
        expect_random_access(&distances, limits);
        let mut firsts = vec![0];
        for (members, goals) in &grouping.tables {
            let first = firsts[firsts.len() - 1];
            Projection::new(tokens, members, goals).recall(&mut distances[first..][..entries(members)], limits)?;
            firsts.push(first + entries(members));
        }
        let indexing = |(members, table): &(Vec<Member>, usize)| {
            let mut indexing = Indexing { base: firsts[*table], weights: Vec::new() };
            for (number, member) in members.iter().enumerate() {
                let weight = entries(&members[number + 1..]);
                indexing.base = indexing.base.wrapping_sub(member.first_spot * weight);
                indexing.weights.push((member.token, weight));
            }
            indexing
        };
        Ok(Self { groups: grouping.groups.iter().map(indexing).collect(), distances, _room: room })
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }

    #[inline]
    pub fn entry(&self, group: usize, position: &[Spot]) -> &u8 {
        let Indexing { base, weights } = &self.groups[group];
        let add =
            |entry: usize, &(token, weight): &(usize, usize)| entry.wrapping_add(usize::from(position[token]) * weight);
        &self.distances[weights.iter().fold(*base, add)]
    }

    pub fn score(&self, position: &[Spot]) -> u32 {
        // The entries are all found before any is read, so that the reads wait for memory together.
        let entries: SmallVec<[&u8; 32]> = (0..self.len()).map(|group| self.entry(group, position)).collect();
        entries.iter().map(|&&distance| u32::from(distance)).sum()
    }

    /// In moves.
    pub fn bound(&self, position: &[Spot]) -> u8 {
        (0..self.len()).map(|group| *self.entry(group, position)).max().unwrap_or(0)
    }
}

impl Grouping {
    /// No group has more than `most_members`, nor, unless it is of one, a table of more than `largest` entries.
    pub fn new(tokens: &Tokens, companions: &[Vec<usize>], most_members: usize, largest: usize) -> Self {
        let kind = |token| &tokens.kinds[tokens.kinds.partition_point(|kind| kind.tokens.end <= token)];
        let member = |token| Member { token, first_spot: kind(token).spots.start, spots: kind(token).spots.len() };
        let chosen = companions.iter().map(|nearest| {
            let mut size = 1;
            let fitting = nearest.iter().copied().take(most_members).take_while(|&token| {
                size *= member(token).spots;
                size <= largest || size == member(token).spots
            });
            fitting.sorted().collect_vec()
        });
        let mut groups = Vec::new();
        let mut tables = Vec::new();
        let mut known = FxHashMap::<Signature, usize>::default();
        for group in chosen.unique() {
            // Starting the list at another member is enough to match the groups that go round a ring.
            let turns = (0..group.len()).map(|first| {
                let members = group[first..].iter().chain(&group[..first]).map(|&token| member(token)).collect_vec();
                let goals = tokens.goals.iter().flat_map(|goal| {
                    let homes = members.iter().map(|member| &goal[kind(member.token).tokens.clone()]);
                    let fillings = homes.multi_cartesian_product().filter(|spots| spots.iter().all_unique());
                    fillings.map(|spots| {
                        let digits = members.iter().zip(spots);
                        digits
                            .fold(0, |entry, (member, &spot)| entry * member.spots + spot as usize - member.first_spot)
                    })
                });
                let shape: Signature = (
                    members.iter().map(|member| kind(member.token).move_signature()).collect(),
                    goals.sorted().dedup().collect(),
                );
                (shape, members)
            });
            let Some((shape, members)) = turns.min_by(|a, b| a.0.cmp(&b.0)) else { continue };
            let table = *known.entry(shape).or_insert_with_key(|shape| {
                tables.push((members.clone(), shape.1.clone()));
                tables.len() - 1
            });
            groups.push((members, table));
        }
        Self { groups, tables }
    }

    /// Of all the tables.
    pub fn entries(&self) -> usize {
        self.tables.iter().map(|(members, _)| entries(members)).sum()
    }

    /// Only the groups of the commonest shape.
    pub fn of_one_table(mut self) -> Self {
        let users = self.groups.iter().map(|&(_, table)| table).counts();
        let Some(chosen) = (0..self.tables.len()).max_by_key(|table| users[table]) else { return self };
        let groups = self.groups.into_iter().filter(|&(_, table)| table == chosen);
        Self {
            groups: groups.map(|(members, _)| (members, 0)).collect(),
            tables: vec![self.tables.swap_remove(chosen)],
        }
    }
}

/// For each token, all tokens: itself first, then its like, then by how long they stay with it.
pub fn companions(tokens: &Tokens) -> Vec<Vec<usize>> {
    let count = tokens.count;
    let mut together = vec![vec![0u32; count]; count];
    let mut rng = fastrand::Rng::with_seed(1);
    for walk in 0..(PAIRS_WATCHED / (count * count)).clamp(*WALKS.start(), *WALKS.end()) {
        let mut position = tokens.goals[walk % tokens.goals.len()].clone();
        let mut pairs = (0..count).array_combinations().collect_vec();
        for _ in 0..LONGEST_WALK.min(MOVES_FOR_A_TOKEN * count) {
            let next = applied(&position, &tokens.forward[rng.usize(..tokens.forward.len())]).collect_vec();
            let moved = position.iter().zip(&next).map(|(before, after)| before != after).collect_vec();
            if moved.contains(&false) {
                pairs.retain(|&[a, b]| moved[a] == moved[b]);
                for &[a, b] in pairs.iter().filter(|pair| moved[pair[0]]) {
                    together[a][b] += 1;
                    together[b][a] += 1;
                }
            }
            position = next;
        }
    }
    let like = tokens.kinds.iter().flat_map(|kind| kind.tokens.clone().map(|token| (token, &kind.tokens)));
    let order = |(token, like): (usize, &std::ops::Range<usize>)| {
        let closeness =
            |&other: &usize| std::cmp::Reverse((other == token, like.contains(&other), together[token][other]));
        (0..count).sorted_by_key(closeness).collect()
    };
    like.map(order).collect()
}
