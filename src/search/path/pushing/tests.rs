//! The floor, the bound, every dead end and every pruning against the true distance of every state.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::expander::{Expander, Step, shift};
use super::flood::{Flood, hold};
use super::runs::possible;
use super::{PushingAStar, PushingFinder};
use crate::analysis::cases::{Case, Source};
use crate::analysis::pushing::{Cell, Floor, Pushing, Stride};
use crate::ir::State;
use crate::search::path::Tables;
use crate::search::path::breadth::Room;
use crate::search::path::kernel::Direction;
use crate::search::path::tests::{Sample, for_samples, run_alone};

/// A random room, with the crates stored in one of three ways. They may be pulled too, or be of two colours.
fn room(rng: &mut Rng) -> String {
    let (rows, columns, crates) =
        if rng.u8(..24) == 0 { (5, 5, 4) } else { rng.choice([(4, 4, 3), (4, 5, 2), (4, 5, 3), (4, 4, 4)]).unwrap() };
    let mut cells = (0..rows).cartesian_product(0..columns).collect_vec();
    let encoding = if crates == 4 { rng.choice([0, 2]).unwrap() } else { rng.u8(..3) };
    let pulls = crates < 4 && rng.u8(..4) == 0;
    rng.shuffle(&mut cells);
    // Crates on the rim can seldom get anywhere.
    let is_rim = |&(row, column): &(usize, usize)| row % (rows - 1) == 0 || column % (columns - 1) == 0;
    let starts = cells.iter().copied().filter(|cell| !is_rim(cell)).take(crates).collect_vec();
    cells.retain(|cell| !starts.contains(cell));
    let is_open = |cell: &(usize, usize)| !is_rim(cell) || cell.1 == 0;
    let walls = cells.extract_if(.., |cell| !is_open(cell)).take(rng.usize(0..=2)).collect_vec();
    let keeper = cells[0];
    cells.extend(&starts);
    rng.shuffle(&mut cells);
    let targets = &cells[..crates + usize::from(rng.u8(..4) == 0)];
    let (state, shove) = match encoding {
        0 => (
            "state at: floor = keeper\nstate crate[p in floor]: bool = p in starts\ndef here() = at
            def has(p) = p in floor and crate[p]\ndef go(p, q) { at = q }",
            "swap(crate[p], crate[q])",
        ),
        1 => (
            "state at: floor = keeper\nstate crate[0..<len(starts)]: floor = starts\ndef here() = at
            def has(p) = p in crate\ndef go(p, q) { at = q }",
            "crate[find(crate, p)] = q",
        ),
        _ => (
            "state cell[p in floor]: 0..=3 = if p == keeper { 3 } else if p == starts[0] { first } else if p in starts { 1 } else { 0 }
            def here() = find(cell, 3)\ndef has(p) = p in floor and cell[p] in [1, 2]\ndef go(p, q) { swap(cell[p], cell[q]) }",
            "swap(cell[p], cell[q])",
        ),
    };
    let first = rng.usize(1..=2);
    let goal = match (encoding, rng.bool()) {
        (0, true) if targets.len() == crates => "count(crate[targets]) == len(starts)",
        (0, true) => "all(not crate[p] for p in floor if p not in targets)",
        (1, true) => "all(p in targets for p in crate)",
        (2, _) => "cell[targets[0]] == first and all(cell[p] == 1 for p in targets[1..<len(starts)])",
        _ => "all(has(p) for p in targets[0..<len(starts) - len(targets) % 2])",
    };
    // The number that stands for the walker means something else in `strength`.
    let pull = "move pull(d in orthogonal) with cost = 2 {
        let p = here(); require strength == 3 and has(p - d) and free(p + d); go(p, p + d); shove(p - d, p) }";
    format!(
        "use \"std/grid\"\nconst floor = without(box({rows}, {columns}), {walls:?})
        const keeper = {keeper:?}\nconst starts = {starts:?}\nconst targets = {targets:?}\nconst first = {first}\nstate strength: 0..=3 = 3\n{state}
        def free(p) = p in floor and not has(p)\ndef shove(p, q) {{ {shove} }}
        move walk(d in orthogonal) with cost = {} {{ let p = here(); require free(p + d); go(p, p + d) }}
        move push(d in orthogonal) with cost = 1 + {} * abs(d.0) {{
            let p = here(); require has(p + d) and free(p + 2 * d); shove(p + d, p + 2 * d); go(p, p + d) }}
        {}\ngoal {goal}",
        rng.usize(..3) / 2,
        rng.usize(..3) / 2,
        if pulls { pull } else { "" },
    )
}

/// Each state that the floor reaches, with its tokens and its walker.
fn keys(pushing: &Pushing, cases: &[Case], start: &State) -> FxHashMap<State, Vec<Cell>> {
    let floor = &pushing.floor;
    let mut keys = FxHashMap::default();
    let mut waiting = vec![(start.clone(), [&floor.tokens[..], &[floor.walker]].concat())];
    let mut is_held = Vec::new();
    while let Some((state, key)) = waiting.pop() {
        if let Some(known) = keys.insert(state.clone(), key.clone()) {
            assert_eq!(known, key);
            continue;
        }
        let (&walker, tokens) = key.split_last().unwrap();
        hold(floor, tokens, &mut is_held);
        let steps = floor.neighbours[walker as usize].iter().filter(|&&next| !is_held[next as usize]);
        let steps = steps.map(|&next| Stride { walker: (walker, next), token: None });
        let pushes = tokens.iter().flat_map(|&token| possible(floor, &is_held, token, |cell| cell == walker));
        for stride in steps.chain(pushes.map(|push| push.stride())) {
            let passes =
                |case: &&Case| case.guard.tests.iter().all(|(place, allowed)| allowed[state[*place as usize] as usize]);
            let case = pushing.cases[&stride].iter().map(|&case| &cases[case]).find(passes).unwrap();
            let mut next = state.clone();
            for (place, source) in case.writes() {
                let copied = || source.image(state[source.place().unwrap() as usize].into());
                next[*place as usize] = if let Source::Constant(value) = *source { value } else { copied() };
            }
            let (from, to) = stride.token.unwrap_or((tokens[0], tokens[0]));
            let mut child = key.clone();
            shift(floor, &mut child, tokens.iter().position(|&cell| cell == from).unwrap(), to, stride.walker.1);
            waiting.push((next, child));
        }
    }
    keys
}

fn canonical(floor: &Floor, key: &[Cell]) -> Vec<Cell> {
    let (&walker, tokens) = key.split_last().unwrap();
    let mut is_held = Vec::new();
    let mut flood = Flood::default();
    hold(floor, tokens, &mut is_held);
    flood.fill(floor, &is_held, walker);
    [tokens, &[if floor.walk_cost == 0 { flood.leader() } else { walker }]].concat()
}

fn check_positions(sample: &Sample, pushing: &Pushing, cases: &[Case], tally: &mut BTreeMap<&str, usize>) {
    let keys = keys(pushing, cases, sample.start);
    assert_eq!(keys.len(), sample.graph.nodes.len());
    let mut costs = FxHashMap::default();
    for (state, cost) in sample.graph.nodes.iter().flatten().zip(sample.graph.costs_to_goal(false)) {
        assert_eq!(*costs.entry(canonical(&pushing.floor, &keys[state])).or_insert(cost), cost);
    }
    let mut expander = Expander::new(pushing.floor.clone(), Step::Push);
    for (key, &cost) in costs.iter().sorted() {
        let bound = expander.bound(key);
        *tally.entry(if bound.is_none() { "dead" } else { "alive" }).or_default() += 1;
        assert_eq!(bound == Some(0), cost == Some(0), "{key:?}");
        let Some(cost) = cost.filter(|&cost| cost > 0) else { continue };
        assert!(bound.is_some_and(|bound| bound <= cost), "{bound:?} for {key:?}, at {cost}");
        let mut totals = Vec::new();
        expander.expand(key, |child| {
            assert!(costs[child.key].is_none_or(|rest| child.bound <= rest));
            totals.extend(costs[child.key].map(|rest| child.cost + rest));
        });
        assert_eq!(totals.into_iter().min(), Some(cost), "the best push from {key:?} was pruned");
    }
}

#[test]
fn pushing_agrees_with_the_plain_graph() {
    let mut tally = BTreeMap::new();
    for_samples(48, room, |sample| {
        let tables = &mut Tables::new(sample.problem, sample.start).unwrap();
        // Walls may shut a target off, and then the goal is no matter of pushing.
        let Ok(pushing) = tables.pushing().unwrap() else { return assert_eq!(sample.cost, None) };
        check_positions(sample, pushing, &tables.facts.cases.list, &mut tally);
        let goes_back = pushing.floor.walk_cost == 0 && pushing.floor.reversed().is_some();
        if sample.cost.is_none() && pushing.may_fault {
            return;
        }
        sample.check_best(run_alone(tables, PushingAStar::new(Direction::Forward, Room::All), u64::MAX));
        if goes_back {
            sample.check_best(run_alone(tables, PushingAStar::new(Direction::Backward, Room::All), u64::MAX));
        }
        if sample.cost.is_some() {
            sample.check_any(run_alone(tables, PushingFinder::default(), u64::MAX));
            *tally.entry(if goes_back { "solved both ways" } else { "solved" }).or_default() += 1;
        }
        *tally.entry(if sample.graph.nodes.len() >= 100_000 { "large" } else { "small" }).or_default() += 1;
    });
    for kind in ["dead", "alive", "solved", "solved both ways", "large"] {
        assert!(tally.contains_key(kind), "no case of {kind} in {tally:?}");
    }
}
