//! Scores a position by the sum of pattern databases for many small, overlapping groups of pieces.
//!
//! The sum is no bound, but unlike the greatest it falls whenever any part of the puzzle improves. Each piece is
//! grouped with those that random play keeps it longest beside.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::tokens::{Spot, Tokens, applied};
use crate::limits::{Limits, Reservation};
use crate::search::engine::End;
use crate::search::path::patterns::{self, Abstraction};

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
const PAIRS_WATCHED: usize = 2_000_000;
const WALKS: RangeInclusive<usize> = 16..=4000;
const MOVES_FOR_A_TOKEN: usize = 4;
const LONGEST_WALK: usize = 256;

pub struct Patterns {
    /// The tokens of each group, and its table.
    groups: Vec<(Vec<Member>, usize)>,
    tables: Vec<Vec<u8>>,
    _room: Reservation,
}

/// One group's members, alone in the puzzle. A state is split in two halves, each with a table for every move.
struct Projection<'p> {
    goals: &'p [usize],
    high_moves: Vec<u32>,
    low_moves: Vec<u32>,
    low_states: usize,
    moves: usize,
}

#[derive(Clone, Copy)]
struct Member {
    token: usize,
    first_spot: usize,
    spots: usize,
}

/// All that a table depends on: how each member moves, and the goal entries.
type Signature<'a> = (Vec<&'a [usize]>, Vec<usize>);

impl Patterns {
    pub fn new(tokens: &Tokens, limits: &Limits) -> Result<Self, End> {
        let companions = companions(tokens);
        let mut largest = LARGEST_TABLE;
        let (groups, shapes, room) = loop {
            let (groups, shapes) = choose_groups(tokens, &companions, largest);
            let entries: usize = shapes.iter().map(|(members, _)| entries(members)).sum();
            let is_affordable = entries * tokens.forward.len() <= MOST_WORK && entries <= limits.memory / MEMORY_SHARE;
            if is_affordable || largest < SMALLEST_TABLE {
                break (groups, shapes, limits.ledger.reserve(entries)?);
            }
            largest /= 4;
        };
        let mut tables = Vec::new();
        for (members, goals) in &shapes {
            let _working_room = limits.ledger.reserve(entries(members) * patterns::working_bytes(1, 1))?;
            let mut table = vec![0; entries(members)];
            patterns::fill(&Projection::new(tokens, members, goals), &mut table, limits)?;
            tables.push(table);
        }
        Ok(Self { groups, tables, _room: room })
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }

    pub fn score(&self, position: &[Spot]) -> u32 {
        let distance = |(members, table): &(Vec<Member>, usize)| self.tables[*table][entry(members, position)];
        self.groups.iter().map(|group| u32::from(distance(group))).sum()
    }
}

fn entries(members: &[Member]) -> usize {
    members.iter().map(|member| member.spots).product()
}

#[inline]
fn entry(members: &[Member], position: &[Spot]) -> usize {
    members.iter().fold(0, |entry, member| entry * member.spots + position[member.token] as usize - member.first_spot)
}

/// The groups, and the members and goal entries of each table. Groups of one shape share a table.
#[expect(clippy::type_complexity, reason = "the two lists are used once, by the caller")]
fn choose_groups(
    tokens: &Tokens,
    companions: &[Vec<usize>],
    largest: usize,
) -> (Vec<(Vec<Member>, usize)>, Vec<(Vec<Member>, Vec<usize>)>) {
    let kind = |token| &tokens.kinds[tokens.kinds.partition_point(|kind| kind.tokens.end <= token)];
    let member = |token| Member { token, first_spot: kind(token).spots.start, spots: kind(token).spots.len() };
    let chosen = companions.iter().map(|nearest| {
        let mut size = 1;
        let fitting = nearest.iter().copied().take(LARGEST_GROUP).take_while(|&token| {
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
                    digits.fold(0, |entry, (member, &spot)| entry * member.spots + spot as usize - member.first_spot)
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
    (groups, tables)
}

/// For each token, all tokens: itself first, then its like, then by how long they stay with it.
fn companions(tokens: &Tokens) -> Vec<Vec<usize>> {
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

impl<'p> Projection<'p> {
    fn new(tokens: &Tokens, members: &[Member], goals: &'p [usize]) -> Self {
        let (high, low) = members.split_at(members.len() / 2);
        Self {
            goals,
            high_moves: half_moves(tokens, high),
            low_moves: half_moves(tokens, low),
            low_states: entries(low),
            moves: tokens.backward.len(),
        }
    }
}

impl Abstraction for Projection<'_> {
    type Set = u8;

    fn longest_move(&self) -> usize {
        1
    }

    fn goals(&self, mut visit: impl FnMut(usize, u8)) {
        self.goals.iter().for_each(|&goal| visit(goal, 1));
    }

    #[inline]
    fn predecessors(&self, state: usize, _: u8, mut visit: impl FnMut(usize, u8, usize)) -> u8 {
        let (high, low) = num_integer::div_rem(state as u32, self.low_states as u32);
        let highs = &self.high_moves[high as usize * self.moves..][..self.moves];
        let lows = &self.low_moves[low as usize * self.moves..][..self.moves];
        highs.iter().zip(lows).for_each(|(&high, &low)| visit(high as usize * self.low_states + low as usize, 1, 1));
        1
    }
}

/// For each entry of these members, the entry after undoing each move.
fn half_moves(tokens: &Tokens, members: &[Member]) -> Vec<u32> {
    let mut position = vec![0; tokens.count];
    let mut table = Vec::new();
    for number in 0..entries(members) {
        for action in &tokens.backward {
            let mut rest = number;
            for member in members.iter().rev() {
                position[member.token] = action[member.first_spot + rest % member.spots];
                rest /= member.spots;
            }
            table.push(entry(members, &position) as u32);
        }
    }
    table
}
