//! Builds a pattern database: the exact distance to the goal of each state of a simpler puzzle.
//!
//! The simpler puzzle keeps a few things and forgets the rest. Whatever solves the real one solves it too, so its
//! distances are lower bounds. Keep just one tile of a sliding puzzle, say, and the database holds that tile's steps
//! from home.
//!
//! It may also track a *runner*, such as the gap, that moves for free but that the others need beside them. Each state then
//! has a set of the runner's cells, and its entry is the least distance for any of them.

use num_traits::PrimInt;

use crate::limits::{Limits, Stop};
use crate::search::bits::bits;

/// The entry of a state that is at least this far from the goal, or cannot reach it.
pub const FAR: u8 = u8::MAX;
const LARGE_TABLE: usize = 2 << 20;
const BLOCK: usize = u64::BITS as usize;
const ENTRIES_BETWEEN_POLLS: usize = 1 << 16;

/// A simpler puzzle, with its states numbered from 0.
pub trait Abstraction {
    /// A set of the runner's cells. Without a runner it is 1.
    type Set: PrimInt;

    /// The most steps that one move costs.
    fn longest_move(&self) -> usize;

    fn goals(&self, visit: impl FnMut(usize, Self::Set));

    /// Adds the cells from which the runner gets to these for free, and gives them all. Visits each state and cell from
    /// which one move leads to one of them, with the move's steps.
    fn predecessors(&self, state: usize, runner: Self::Set, visit: impl FnMut(usize, Self::Set, usize)) -> Self::Set;
}

/// What [`fill`] takes for each state, besides the table.
pub fn working_bytes(set_bytes: usize, longest_move: usize) -> usize {
    set_bytes * (longest_move + 2)
}

/// For a table that is so far untouched.
pub fn expect_random_access<T>(table: &[T], limits: &Limits) {
    if size_of_val(table) >= LARGE_TABLE {
        limits.host.expect_random_access(table.as_ptr().addr()..table.as_ptr_range().end.addr());
    }
}

/// Breadth first from the goals. Scanning each layer in order needs no queue, and keeps to a few streams of memory.
pub fn fill<A: Abstraction>(abstraction: &A, table: &mut [u8], limits: &Limits) -> Result<(), Stop> {
    let none = <A::Set as num_traits::Zero>::zero();
    let states = table.len();
    let layers = abstraction.longest_move() + 1;
    // The layers to come, end to end, round and round.
    let mut arrivals = vec![none; layers * states];
    let mut seen = vec![none; states];
    expect_random_access(&arrivals, limits);
    table.fill(FAR);
    abstraction.goals(|goal, runner| arrivals[goal] = runner);
    let mut idle_layers = 0;
    for distance in (0..FAR).take_while(|_| states > 0) {
        let starts: Vec<usize> = (0..layers).map(|steps| (usize::from(distance) + steps) % layers * states).collect();
        idle_layers += 1;
        for first in (0..states).step_by(BLOCK) {
            if first.is_multiple_of(ENTRIES_BETWEEN_POLLS) {
                limits.check()?;
            }
            let block = &mut arrivals[starts[0]..][first..states.min(first + BLOCK)];
            // Without a branch, this test is made a whole vector at a time.
            if block.iter().fold(none, |any, &runner| any | runner) == none {
                continue;
            }
            block.iter_mut().zip(&seen[first..]).for_each(|(runner, &seen)| *runner = *runner & !seen);
            let fresh = block.iter().rev().fold(0, |fresh, &runner| fresh << 1 | u64::from(runner != none));
            for state in bits(fresh).map(|bit| first + bit) {
                let runner = std::mem::replace(&mut arrivals[starts[0] + state], none);
                let region = abstraction.predecessors(state, runner, |before, runner, steps| {
                    let arrival = &mut arrivals[starts[steps] + before];
                    *arrival = *arrival | runner;
                });
                seen[state] = seen[state] | region;
                table[state] = table[state].min(distance);
                idle_layers = 0;
            }
        }
        if idle_layers + 1 >= layers {
            break;
        }
    }
    Ok(())
}
