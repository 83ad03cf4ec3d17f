//! A random state that moves reach from the start.

use super::Tables;
use super::kernel::{Kernel, Metric, Next, Scratch};
use crate::analysis::facts::Facts;
use crate::analysis::symmetry::Canonical;
use crate::ir::State;
use crate::limits::Stop;

const WALK_LENGTH: usize = 10_000;

/// Uniform where the structure allows.
pub fn state(tables: &Tables<'_>, rng: &mut fastrand::Rng) -> Result<State, Stop> {
    let start = &tables.start;
    if let Ok(linear) = &tables.linear {
        return Ok(linear.dials.random_state(start, rng));
    }
    if let Ok(group) = tables.group_licence()?
        && let Some(state) = group.puzzle.random_state(rng)?
    {
        return Ok(state);
    }
    match tables.board.as_ref().ok().and_then(|board| board.random_state(start, rng)) {
        Some(state) => Ok(state),
        None => walk(&tables.facts, start, rng),
    }
}

/// The end of a long walk, or any state on it if it gets stuck. It takes no move that wins or faults.
fn walk(facts: &Facts, start: &[u16], rng: &mut fastrand::Rng) -> Result<State, Stop> {
    let kernel = Kernel::new(facts, Canonical::default(), Metric::Moves);
    let mut scratch = Scratch::default();
    let mut state = start.to_vec();
    let mut passed = start.to_vec();
    // Its length varies, as some puzzles keep the parity of the number of moves.
    for steps in 1..rng.usize(WALK_LENGTH..2 * WALK_LENGTH) {
        facts.limits.check()?;
        let mut chosen = None;
        let mut seen = 0;
        kernel.turns(&state, &mut scratch, &mut |_, next| {
            if let Next::State(next) = next {
                seen += 1;
                if rng.u32(..seen) == 0 {
                    chosen = Some(next.to_vec());
                }
            }
        });
        let Some(next) = chosen else { return Ok(passed) };
        state = next;
        if rng.u32(..steps as u32) == 0 {
            passed.clone_from(&state);
        }
    }
    Ok(state)
}
