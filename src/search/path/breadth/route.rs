//! Turns what the tables know into moves. They store no parents and no frames: a chain of keys is traced through the
//! layers, and then the real state is walked along it.

use itertools::Itertools;

use super::side::{Side, loads};
use crate::ir::{State, Turn};
use crate::limits::{Limits, Stop};
use crate::search::Halt;
use crate::search::path::kernel::{Direction, Kernel, Key, Next, Scratch};

/// The keys of a cheapest way between a stored state and a root of its side, from that state on.
pub fn trace(kernel: &Kernel, side: &Side, key: &[u32], limits: &Limits) -> Result<Vec<Key>, Stop> {
    let mut chain = vec![Key::from_slice(key)];
    let mut scratch = Scratch::default();
    let mut made = Vec::new();
    let words = kernel.layout.words;
    while let key = &chain[chain.len() - 1]
        && let Some(layer @ 1..) = side.layer_of(key)
    {
        let mut parent = None;
        for (class, &step) in kernel.costs.iter().enumerate() {
            let Some(cost) = side.layers[layer].cost.checked_sub(step) else { break };
            let earlier = &side.layers[..layer];
            let sources = earlier.partition_point(|l| l.cost < cost)..earlier.partition_point(|l| l.cost <= cost);
            if kernel.runs(side.direction.opposite()) {
                made.clear();
                kernel.expand(side.direction.opposite(), class, key, &mut scratch, &mut made);
                let fits = |key: &&[u32]| side.layer_of(key).is_some_and(|layer| sources.contains(&layer));
                parent = made.chunks_exact(words).find(fits).map(Key::from_slice);
            } else {
                let batches = earlier[sources].iter().rev().flat_map(|layer| layer.batches(class)).collect_vec();
                for load in loads(&batches, usize::MAX) {
                    limits.check()?;
                    let keys = load.iter().flat_map(|batch| side.keys(batch.run)).copied().collect_vec();
                    parent = parent_among(kernel, class, &keys, key, &mut scratch);
                    if parent.is_some() {
                        break;
                    }
                }
            }
            if parent.is_some() {
                break;
            }
        }
        chain.push(parent.expect("every state but a root was made from one in an earlier layer"));
    }
    Ok(chain)
}

/// The first of these keys from which a move of this class leads to `child`.
pub fn parent_among<'a>(
    kernel: &Kernel<'a>,
    class: usize,
    keys: &[u32],
    child: &[u32],
    scratch: &mut Scratch<'a>,
) -> Option<Key> {
    let mut made = Vec::new();
    let mut leads = |keys: &[u32]| {
        made.clear();
        kernel.expand(Direction::Forward, class, keys, scratch, &mut made);
        made.chunks_exact(child.len()).any(|key| key[0] == child[0] && key == child)
    };
    let mut keys = Some(keys).filter(|keys| leads(keys))?;
    while keys.len() > child.len() {
        let (first, second) = keys.split_at(keys.len() / child.len() / 2 * child.len());
        keys = if leads(first) { first } else { second };
    }
    Some(Key::from_slice(keys))
}

/// The cheapest turns that take `start` through these keys, the first of which is its own, and where they leave it.
pub fn walk(kernel: &Kernel, start: &[u16], chain: &[Key], limits: &Limits) -> Result<(Vec<Turn>, State), Stop> {
    let mut scratch = Scratch::default();
    let mut keying = Scratch::default();
    let mut turns = Vec::new();
    let mut state = start.to_vec();
    for wanted in &chain[1..] {
        limits.check()?;
        let mut ways = Vec::new();
        kernel.turns(&state, &mut scratch, &mut |turn, next| {
            if let Some(next) = next.landing()
                && kernel.key(next, &mut keying) == *wanted
            {
                ways.push((kernel.cost(turn.action), turn.clone(), next.unwrap_or_default().to_vec()));
            }
        });
        let (_, turn, next) = ways.into_iter().min().expect("symmetric states have symmetric neighbours");
        turns.push(turn);
        state = next;
    }
    Ok((turns, state))
}

/// As [`walk`], up to the first goal. A search from the goal may have gone through another, by free moves.
pub fn solution(kernel: &Kernel, start: &[u16], chain: &[Key], limits: &Limits) -> Result<Vec<Turn>, Stop> {
    let mut scratch = Scratch::default();
    let goal = chain.iter().position(|key| kernel.is_goal(key, &mut scratch)).expect("the chain ends in a goal");
    Ok(walk(kernel, start, &chain[..=goal], limits)?.0)
}

/// The report of a fault that a move meets from the last state of a chain.
pub fn fault(kernel: &Kernel, start: &[u16], chain: &[Key], limits: &Limits) -> Halt {
    let (mut turns, state) = match walk(kernel, start, chain, limits) {
        Ok(walked) => walked,
        Err(stop) => return stop.into(),
    };
    let mut faulty = Vec::new();
    kernel.turns(&state, &mut Scratch::default(), &mut |turn, next| {
        faulty.extend(matches!(next, Next::Fault).then(|| turn.clone()));
    });
    turns.extend(faulty.into_iter().min());
    Halt::Fault(turns.iter().map(|turn| kernel.rules.turn_text(turn)).collect_vec())
}

/// As [`fault`], for a state of a forward side.
pub fn fault_at(kernel: &Kernel, side: &Side, start: &[u16], key: &[u32], limits: &Limits) -> Halt {
    match trace(kernel, side, key, limits) {
        Ok(chain) => fault(kernel, start, &chain.into_iter().rev().collect_vec(), limits),
        Err(stop) => stop.into(),
    }
}
