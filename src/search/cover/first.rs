//! Finds some solution, or proves that there is none.
//!
//! A depth-first search can spend for ever below one early mistake, so short searches in shuffled orders come first,
//! with budgets that follow Luby's sequence. Once they have cost a share of what the whole tree would, it is searched.

use std::ops::ControlFlow::{Break, Continue};

use super::model::{OptionId, Prepared};
use super::plan::{Plan, report};
use super::tree::{End, Flow, Meter, Searcher, Visitor};
use crate::limits::{Limits, Progress};
use crate::search::parallel::{self, Outbox};

/// These many short searches are made before any planning.
const QUICK_ATTEMPTS: usize = 15;
const RESTART_SHARE: f64 = 1.0 / 16.0;
const MOST_ATTEMPTS: usize = 1 << 24;

/// A solution or the proof that there is none; or why the search ended without either.
pub type Outcome = Result<Option<Vec<OptionId>>, End>;

/// Ends with [`End::OutOfWork`] unless the problem is easy.
pub fn quickly(prepared: &Prepared<'_>, limits: &Limits, nodes: &mut u64) -> Outcome {
    attempt(prepared, 0..QUICK_ATTEMPTS, limits, nodes)
}

/// Goes on from where [`quickly`] gave up, for no more than this much work.
pub fn by_restarts(prepared: &Prepared<'_>, work: f64, limits: &Limits, nodes: &mut u64) -> Outcome {
    let totals = (QUICK_ATTEMPTS..MOST_ATTEMPTS).scan(0.0, |total, number| {
        *total += budget(prepared, number) as f64;
        Some(*total)
    });
    let attempts = if work > 1e15 { MOST_ATTEMPTS } else { totals.take_while(|&total| total <= work).count() };
    attempt(prepared, QUICK_ATTEMPTS..QUICK_ATTEMPTS + attempts, limits, nodes)
}

/// Goes on from where [`quickly`] gave up, to the end.
pub fn thoroughly(plan: Plan<'_>, limits: &Limits, nodes: &mut u64) -> Outcome {
    match by_restarts(plan.prepared, plan.work * RESTART_SHARE, limits, nodes) {
        Err(End::OutOfWork) => {}
        outcome => return outcome,
    }
    let plan = plan.tuned(limits)?;
    let (split, mut done) = (plan.split(1, limits)?, 0);
    let outcome = plan.run(
        &split.prefixes,
        &split.tasks,
        limits,
        |searcher, _, meter, send| _ = send((search(searcher, meter, None), meter.nodes)),
        |(outcome, more)| {
            (done, *nodes) = (done + 1, *nodes + more);
            report(limits, "trying every way", *nodes, done, split.tasks.len());
            if matches!(outcome, Ok(None)) { Continue(()) } else { Break(outcome) }
        },
    );
    outcome.break_value().unwrap_or(Ok(None))
}

fn attempt(prepared: &Prepared<'_>, numbers: std::ops::Range<usize>, limits: &Limits, nodes: &mut u64) -> Outcome {
    let task = |searcher: &mut Searcher<'_>, index: usize, outbox: &mut Outbox<'_, _>| {
        let (number, is_unwanted) = (numbers.start + index, || outbox.is_closed());
        let mut meter = Meter::new(limits).within(budget(prepared, number)).until(&is_unwanted);
        let rng = (number > 0).then(|| fastrand::Rng::with_seed(number as u64));
        let result = (search(searcher, &mut meter, rng), meter.nodes);
        outbox.send(result);
    };
    let receive = |(outcome, more)| {
        *nodes += more;
        limits.report(Progress { doing: "looking for a solution", nodes: *nodes, fraction: None });
        if matches!(outcome, Err(End::OutOfWork)) { Continue(()) } else { Break(outcome) }
    };
    let outcome = parallel::in_order(limits, numbers.len(), || Searcher::new(prepared, None), task, receive);
    outcome.break_value().unwrap_or(Err(End::OutOfWork))
}

/// Enough to reach the bottom of the tree a few times, multiplied by 1, 1, 2, 1, 1, 2, 4, 1, ...
pub fn budget(prepared: &Prepared<'_>, number: usize) -> u64 {
    let mut place = number as u64 + 1;
    while !(place + 1).is_power_of_two() {
        place -= (1 << place.ilog2()) - 1;
    }
    let (items, options) = (prepared.model.items.len(), prepared.model.options.len());
    let descent = 2 * (options + items) + items * (items / 16 + prepared.judge.size());
    (20_000 + descent as u64) * place.div_ceil(2)
}

fn search(searcher: &mut Searcher<'_>, meter: &mut Meter<'_>, rng: Option<fastrand::Rng>) -> Outcome {
    let mut first = First { rng, found: None };
    match searcher.search(meter, &mut first) {
        Err(end) if first.found.is_none() => Err(end),
        _ => Ok(first.found),
    }
}

struct First {
    rng: Option<fastrand::Rng>,
    found: Option<Vec<OptionId>>,
}

impl Visitor for First {
    fn solution(&mut self, options: &[OptionId]) -> Flow {
        self.found = Some(options.to_vec());
        Err(End::Enough)
    }

    fn arrange(&mut self, options: &mut [OptionId]) {
        if let Some(rng) = &mut self.rng {
            rng.shuffle(options);
        }
    }
}
