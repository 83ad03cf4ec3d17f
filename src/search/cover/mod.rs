//! Exact cover with colours and multiplicities: the backend for puzzles whose moves only take and agree.
//!
//! A solution is a multiset of moves, given sorted, with a move repeated as often as it is played.
//! `docs/cover.md` describes the methods.

pub mod apart;
mod backend;
mod cheapest;
pub mod fingerprint;
mod first;
pub mod forecast;
mod frontier;
mod listing;
mod model;
mod orbits;
mod plan;
mod tally;
#[cfg(test)]
mod tests;
mod tree;
mod tuning;

use std::cmp::Reverse;
use std::ops::ControlFlow;

pub use backend::{Solver, witness};
pub use tally::{Observer, Shard, Tally};

use super::engine::{End, Meter};
use super::{Answer, Count, Counts, Effort, Explanation, Halt, Problem, Verdict};
use crate::analysis::group::Group;
use crate::analysis::symmetry::{Found, discovery_work};
use crate::ir::{ExprId, Goal, MoveId, Rules};
use crate::limits::Stop;
use apart::Workshop;
use model::{Impossible, OptionId, Prepared};
use plan::Tables;
use tuning::SearchTree;

/// The work that is spent on what was not asked for, such as a solution to show with a count.
const SIDE_WORK: u64 = 20_000_000;
/// To list every solution, classes are found and then spread out, unless one might have more members than this.
const LARGEST_CLASS: u32 = 1 << 14;

/// Symmetries are looked for if the search seems to be this many times as much work.
const DISCOVERY_MARGIN: f64 = 16.0;
const EXHAUSTED: &str = "Every way to choose the moves was tried, and none reaches the goal.";
const LOCKED: &str = "The pieces fit, but no packing of them comes apart by sliding. Rotations are not tried.";

/// The result of a finished count.
#[derive(Clone, Debug)]
pub struct Counted {
    pub counts: Counts,
    /// Some solution, not always the cheapest, or the reason why there is none. It may be unknown: a shard that
    /// meets no solution proves nothing, and a count by memoising meets none.
    pub answer: Answer<Vec<MoveId>>,
    pub tally: Tally,
}

/// A count that is one of several shards, or goes on from an earlier run, or is watched so that a later one can.
pub struct Job<'a> {
    pub shard: Shard,
    /// It must come from the same shard of a puzzle with the same [`fingerprint::of_puzzle`].
    pub resumed: Option<Tally>,
    pub observer: Observer<'a>,
    /// If it is given, each class of packings is taken apart, and the answer is the hardest.
    pub workshop: Option<&'a Workshop<'a>>,
}

/// The cheapest solution.
pub fn solve(problem: Problem<'_>, start: &[u16], effort: Effort) -> Result<Answer<Vec<MoveId>>, Halt> {
    match prepare(problem, start)? {
        Ok(prepared) => {
            let mut tables = Tables::new(problem, start, &prepared);
            plan::draw_up(&tables, effort).run(&mut tables)
        }
        Err(argument) => plan::refuted(problem.limits, argument).run(&mut ()),
    }
}

fn explain(problem: Problem<'_>, start: &[u16]) -> Result<Explanation, Halt> {
    Ok(match prepare(problem, start)? {
        Ok(prepared) => {
            let mut tables = Tables::new(problem, start, &prepared);
            plan::draw_up(&tables, Effort::default()).explain(&mut tables)?
        }
        Err(argument) => plan::refuted(problem.limits, argument).explain(&mut ())?,
    })
}

/// Counts all solutions, and if `distinct` is set their classes under the symmetries that fix the start.
pub fn count(problem: Problem<'_>, start: &[u16], distinct: bool) -> Result<Counted, Halt> {
    let job = Job { shard: Shard::WHOLE, resumed: None, observer: &mut |_| ControlFlow::Continue(()), workshop: None };
    // Classes are those of the declared symmetries. With none of those, each solution is a class.
    let has_classes = distinct && !problem.symmetries.generators.is_empty();
    let mut counted = count_under(problem, start, has_classes, !has_classes, job)?.expect("nothing was resumed");
    if distinct && !has_classes {
        counted.counts.distinct = Some(counted.counts.solutions.clone());
        counted.tally.classes = counted.tally.solutions.clone();
    }
    Ok(counted)
}

/// As [`count`], for one shard. Nothing if the tally to resume comes from another split of the search.
pub fn count_part(problem: Problem<'_>, start: &[u16], distinct: bool, job: Job<'_>) -> Result<Option<Counted>, Halt> {
    // What is stored rests on how the search is split, and that on the symmetries.
    count_under(problem, start, distinct, false, job)
}

fn count_under(
    problem: Problem<'_>,
    start: &[u16],
    distinct: bool,
    may_find: bool,
    job: Job<'_>,
) -> Result<Option<Counted>, Halt> {
    let counted = |tally: Tally, answer| {
        let distinct = distinct.then(|| Count::Finite(tally.classes.clone()));
        Some(Counted { counts: Counts { solutions: Count::Finite(tally.solutions.clone()), distinct }, answer, tally })
    };
    let limits = problem.limits;
    let prepared = match prepare(problem, start)? {
        Ok(prepared) => prepared,
        Err(Impossible(reason)) => return Ok(counted(Tally::default(), unsolvable(reason, 0))),
    };
    let mut tree = SearchTree::rough(&prepared, group(problem, start, &[], &prepared)?, limits)?;
    let mut tally = match &job.resumed {
        _ if job.workshop.is_some() => None,
        Some(tally) => (tally.split == 0).then(|| tally.clone()),
        None => tally::memoised(&tree, u64::MAX, distinct, job.shard, &mut Meter::new(limits))?,
    };
    if tally.is_none() {
        if may_find {
            tree = with_found_symmetries(tree, problem, start)?;
        }
        tree.tune(limits)?;
        tally = tally::searched(&tree, job.shard, job.resumed, job.workshop, limits, job.observer)?;
    }
    let Some(tally) = tally else { return Ok(None) };
    let answer = match tally.solutions.bits() {
        0 if job.shard != Shard::WHOLE => unknown(tally.nodes),
        0 => unsolvable(EXHAUSTED.into(), tally.nodes),
        _ if job.workshop.is_some() => hardest(problem.rules, &prepared, &tally, job.shard),
        _ => match example(problem, &prepared, &tally) {
            Some(solution) => {
                let name = if tally.split == 0 { plan::FRONTIER } else { plan::FULL_SEARCH };
                let mut tables = Tables::new(problem, start, &prepared);
                let answer = plan::after_count(&tables, name, solution).run(&mut tables)?;
                Answer { stopped: None, nodes: answer.nodes.saturating_add(tally.nodes), ..answer }
            }
            None => unknown(tally.nodes),
        },
    };
    Ok(counted(tally, answer))
}

/// Gives `sink` every solution, or one of each class, on the calling thread and in a fixed order, until it breaks.
pub fn list(
    problem: Problem<'_>,
    start: &[u16],
    distinct: bool,
    sink: &mut dyn FnMut(&[MoveId]) -> ControlFlow<()>,
) -> Result<(), Halt> {
    list_sifted(problem, start, distinct, None, sink)
}

/// As [`list`]. With a workshop, only the packings that come apart.
fn list_sifted(
    problem: Problem<'_>,
    start: &[u16],
    distinct: bool,
    workshop: Option<&Workshop<'_>>,
    sink: &mut dyn FnMut(&[MoveId]) -> ControlFlow<()>,
) -> Result<(), Halt> {
    let Ok(prepared) = prepare(problem, start)? else { return Ok(()) };
    let mut group = group(problem, start, &[], &prepared)?;
    if !distinct && group.order() > LARGEST_CLASS.into() {
        group = Group::new(group.degree(), &[], problem.limits)?;
    }
    let mut tree = SearchTree::rough(&prepared, group, problem.limits)?;
    tree.tune(problem.limits)?;
    match listing::list(&tree, if distinct { &[] } else { tree.group.generators() }, workshop, problem.limits, sink) {
        Ok(()) | Err(End::Unwanted) => Ok(()),
        Err(end) => Err(end.into()),
    }
}

fn goal(rules: &Rules) -> ExprId {
    match rules.goal {
        Goal::Bell(goal) | Goal::Certain(goal) => goal,
        Goal::Known(_) => unreachable!("the cover class has no `known`"),
    }
}

/// If working out the goal can be a fault, first looks briefly for moves after which it is.
fn prepare<'a>(problem: Problem<'a>, start: &'a [u16]) -> Result<Result<Prepared<'a>, Impossible>, Halt> {
    let Problem { rules, limits, .. } = problem;
    let mut may_fault = false;
    if rules.broken != ExprId::FALSE
        && let Ok(faulty) = model::prepare(rules, start, rules.broken, limits)?
    {
        match first::quickly(&faulty, &mut Meter::new(limits)) {
            Ok(Some(options)) => return Err(faulty.residual.fault(&faulty.model, &options)),
            Ok(None) => {}
            Err(End::OutOfWork) => may_fault = true,
            Err(end) => return Err(end.into()),
        }
    }
    let mut prepared = model::prepare(rules, start, goal(rules), limits)?;
    if may_fault && let Ok(prepared) = &mut prepared {
        prepared.residual.watch_for_faults();
    }
    Ok(prepared)
}

/// A search that looks long is made under the symmetries that can be found too.
fn with_found_symmetries<'a>(
    tree: SearchTree<'a>,
    problem: Problem<'_>,
    start: &[u16],
) -> Result<SearchTree<'a>, Stop> {
    let Problem { rules, symmetries, limits } = problem;
    let prepared = tree.prepared;
    let is_long = tree.work > DISCOVERY_MARGIN * discovery_work(rules) as f64 || limits.switches.forces("symmetry");
    let found = if is_long { symmetries.discover(rules, limits)? } else { Vec::new() };
    if found.is_empty() {
        return Ok(tree);
    }
    let richer = group(problem, start, &found, prepared)?;
    if richer.order() > tree.group.order() { SearchTree::rough(prepared, richer, limits) } else { Ok(tree) }
}

/// The symmetries that fix the start, acting on the options.
fn group(problem: Problem<'_>, start: &[u16], found: &[Found], prepared: &Prepared<'_>) -> Result<Group, Stop> {
    let Problem { rules, symmetries, limits } = problem;
    orbits::on_options(&prepared.model, &symmetries.fixing(rules, start, found, limits)?, limits)
}

/// A solution that the count met, or else one that is easy to find.
fn example(problem: Problem<'_>, prepared: &Prepared<'_>, tally: &Tally) -> Option<Vec<OptionId>> {
    let Some(moves) = &tally.example else {
        let meter = &mut Meter::new(problem.limits);
        return first::quickly(prepared, meter)
            .or_else(|_| first::by_restarts(prepared, SIDE_WORK as f64, meter))
            .ok()?;
    };
    let mut options = vec![None; problem.rules.moves.len()];
    (0..).zip(&prepared.model.options).for_each(|(option, choice)| options[choice.action as usize] = Some(option));
    moves.iter().map(|&action| *options.get(action as usize)?).collect()
}

fn hardest(rules: &Rules, prepared: &Prepared<'_>, tally: &Tally, shard: Shard) -> Answer<Vec<MoveId>> {
    match &tally.sifted.hardest {
        Some((_, Reverse(moves))) if moves.iter().all(|&action| (action as usize) < rules.moves.len()) => {
            let cost = cost_of(rules, moves);
            let lower_bound = if prepared.cost_step == u64::MAX { cost } else { 0 };
            Answer { verdict: Verdict::Solved { solution: moves.clone(), cost }, lower_bound, ..unknown(tally.nodes) }
        }
        None if shard == Shard::WHOLE => unsolvable(LOCKED.into(), tally.nodes),
        _ => unknown(tally.nodes),
    }
}

fn cost_of(rules: &Rules, moves: &[MoveId]) -> u64 {
    moves.iter().map(|&action| rules.moves[action as usize].cost).sum()
}

fn unknown(nodes: u64) -> Answer<Vec<MoveId>> {
    Answer { nodes, ..Answer::default() }
}

fn unsolvable(reason: String, nodes: u64) -> Answer<Vec<MoveId>> {
    Answer { verdict: Verdict::Unsolvable { reason }, ..unknown(nodes) }
}
