//! Turns a chain of keys into the puzzle's own moves, with the walks between the pushes.

use itertools::Itertools;

use super::expander::{Step, shift};
use super::flood::{Flood, hold};
use super::runs::{Arrival, Runs, possible};
use crate::analysis::cases::Case;
use crate::analysis::facts::Facts;
use crate::analysis::pushing::{Cell, Floor, Push, Pushing, Stride};
use crate::ir::{self, Evaluator};
use crate::search::path::Best;

/// The chain leads from the start to a goal, by steps of this kind.
pub fn offer(pushing: &Pushing, facts: &Facts, start: &[u16], chain: &[&[Cell]], step: Step, best: &mut Best) {
    let rules = facts.rules;
    let mut evaluator = Evaluator::new(&rules.exprs);
    let mut state = start.to_vec();
    let mut turns = Vec::new();
    for stride in strides(&pushing.floor, chain, step) {
        evaluator.load(&state);
        if evaluator.arrival(rules) == ir::Arrival::Goal {
            break;
        }
        let passes =
            |case: &&Case| case.guard.tests.iter().all(|(place, allowed)| allowed[state[*place as usize] as usize]);
        let mut cases = pushing.cases[&stride].iter().map(|&case| &facts.cases.list[case]);
        let case = cases.find(passes).expect("the floor allows only what the rules do");
        evaluator.landings(rules, rules.moves[case.turn.action as usize].body, &mut |choices, landing| {
            if let (true, ir::Landing::State(next)) = (choices == case.turn.choices, landing) {
                state = next;
            }
        });
        turns.push(case.turn.clone());
    }
    let cost = turns.iter().map(|turn| rules.moves[turn.action as usize].cost).fold(0, u64::saturating_add);
    best.offer(turns, cost);
}

fn strides(floor: &Floor, chain: &[&[Cell]], step: Step) -> Vec<Stride> {
    let mut strides = Vec::new();
    let mut walker = floor.walker;
    let mut is_held = Vec::new();
    let mut flood = Flood::default();
    for (key, next) in chain.iter().tuple_windows() {
        hold(floor, &key[..key.len() - 1], &mut is_held);
        flood.fill(floor, &is_held, walker);
        for push in cheapest_run(floor, &mut is_held, &flood, key, next, step).into_iter().rev() {
            flood.fill(floor, &is_held, push.stand);
            strides.extend(flood.way_back(floor, walker).tuple_windows().map(|walker| Stride { walker, token: None }));
            strides.push(push.stride());
            is_held.swap(push.from.into(), push.to.into());
            walker = push.end;
        }
    }
    strides
}

/// Its pushes, last first.
fn cheapest_run(
    floor: &Floor,
    is_held: &mut [bool],
    reach: &Flood,
    key: &[Cell],
    next: &[Cell],
    step: Step,
) -> Vec<Push> {
    let mut runs = Runs::default();
    let mut found = Vec::new();
    for (token, &cell) in key[..key.len() - 1].iter().enumerate() {
        let pushes = possible(floor, is_held, cell, |cell| reach.has(cell)).collect_vec();
        if pushes.is_empty() {
            continue;
        }
        runs.begin(floor, is_held, &pushes);
        if step == Step::Run {
            runs.extend(floor, is_held, |_| true);
        }
        let fits = |arrival: &&Arrival| {
            let mut child = key.to_vec();
            let is_exact = step == Step::Push && floor.walk_cost > 0;
            shift(floor, &mut child, token, arrival.push.to, if is_exact { arrival.push.end } else { arrival.leader });
            child == next
        };
        for arrival in runs.arrivals.iter().filter(fits) {
            let trail = runs.trail(arrival).collect_vec();
            found.push((arrival.cost + floor.walk_cost * reach.steps(trail[trail.len() - 1].stand), trail));
        }
    }
    found.into_iter().min().expect("each key is a child of the one before").1
}
