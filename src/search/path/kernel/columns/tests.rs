//! Code on columns against the plain evaluator, on random expressions of every width.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use super::{Code, Layout, Operation, Registers, Source};
use crate::ir::{Binary, Evaluator, ExprId, Exprs, Nary};
use crate::limits::Instructions;
use crate::search::cpu;

const SIZES: [usize; 10] = [2, 3, 16, 100, 1, 128, 129, 2, 700, 65_536];

fn random_expression(exprs: &mut Exprs, numbers: &[ExprId], truths: &[ExprId], rng: &mut Rng) -> ExprId {
    let mut picker = rng.fork();
    let mut pick = |from: &[ExprId]| from[picker.usize(..from.len())];
    let scale = rng.choice([2, 3, 100, 40_000, 1 << 40]).unwrap();
    let first = pick(numbers);
    match rng.u8(..7) {
        0 if exprs.is_small(first) => {
            let table = exprs
                .range(exprs.base(first))
                .values()
                .map(|_| rng.i64(..scale).rem_euclid(scale) - scale / 3)
                .collect_vec();
            exprs.table(exprs.base(first), &table)
        }
        1 if exprs.range(first).size() < 800 => {
            let options = exprs.range(first).values().map(|_| pick(numbers)).collect_vec();
            exprs.select(first, &options)
        }
        2 => exprs.nary(rng.choice([Nary::And, Nary::Or, Nary::First]).unwrap(), (0..3).map(|_| pick(truths))),
        3 => exprs.nary(rng.choice([Nary::Sum, Nary::Min, Nary::Max]).unwrap(), (0..4).map(|_| pick(numbers))),
        4 => exprs.choose(pick(truths), first, pick(numbers)),
        kind => {
            let operators = [Binary::Equal, Binary::Less, Binary::Multiply, Binary::Divide, Binary::Remainder];
            let second = if kind == 5 { exprs.constant(rng.i64(-scale..scale)) } else { pick(numbers) };
            exprs.binary(rng.choice(operators).unwrap(), first, second)
        }
    }
}

#[test]
fn columns_agree_with_the_evaluator() {
    let mut lazy = 0;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut exprs = Exprs::new(SIZES);
        let mut numbers = (0..SIZES.len() as u32).map(|place| exprs.place(place)).collect_vec();
        let mut truths = vec![exprs.place(0), exprs.place(7)];
        for _ in 0..40 {
            let id = random_expression(&mut exprs, &numbers, &truths, rng);
            numbers.push(id);
            let pivot = exprs.constant(exprs.range(id).low.midpoint(exprs.range(id).high));
            truths.push(exprs.binary(Binary::Less, pivot, id));
        }
        let mut write = |(size, place): (usize, u32)| {
            let size = exprs.constant(size as i64);
            (place, exprs.binary(Binary::Remainder, numbers[rng.usize(..numbers.len())], size))
        };
        let writes = SIZES.into_iter().zip(0..).map(&mut write).collect_vec();
        let source = Arc::new(Source { exprs, layout: Layout::new(SIZES.into_iter(), false) });
        let conditions = [&[ExprId::TRUE], &truths[rng.usize(..truths.len())..]].concat();
        let code = Code::new(&source, &conditions, &writes);
        lazy += usize::from(
            code.instructions.iter().any(|instruction| matches!(instruction.operation, Operation::Lazy(_))),
        );

        let states = (0..rng.usize(1..300)).map(|_| SIZES.map(|size| rng.usize(..size) as u16)).collect_vec();
        let mut keys = Vec::new();
        states.iter().for_each(|state| source.layout.pack(state, &mut keys));
        let mut evaluator = Evaluator::new(&source.exprs);
        let expected = states.iter().map(|state| {
            evaluator.load(state);
            (conditions.iter().map(|&condition| evaluator.holds(condition)).collect_vec(), evaluator.written(&writes))
        });
        let expected = expected.collect_vec();
        let mut registers = Registers::default();
        for instructions in [Instructions::Portable, cpu::detected()] {
            let mut found = vec![(vec![false; conditions.len()], Vec::new()); states.len()];
            let numbers = (0..states.len() as u32).rev().collect_vec();
            registers.run(&code, (&keys, source.layout.words), &numbers, instructions, |results| {
                for condition in 0..conditions.len() {
                    results.where_holds(condition, |_, state| found[state as usize].0[condition] = true);
                }
                results.where_holds(0, |lane, state| {
                    let mut key = vec![0; source.layout.words];
                    results.write(lane, &mut key);
                    source.layout.unpack(&key, &mut found[state as usize].1);
                });
            });
            assert!(found == expected, "seed {seed} with {instructions:?}");
        }
    }
    assert!(lazy > 0, "nothing was worked out lazily");
}
