//! The least average and the best chance in any game: beliefs with weights, as a Markov decision process.
//!
//! The beliefs may be endlessly many, so the search works in rounds. Each grows the graph and solves it, with a lower bound
//! for the loss of each tip. If the best policy then meets no tip it is optimal, which is confirmed in exact fractions.
//! Otherwise it is completed to a strategy, whose loss may still meet the bound.

mod belief;
mod completion;
mod controller;
mod estimates;
mod graph;
mod growth;
mod process;
mod supports;

use super::answer::Written;
use super::game::Game;
use super::game::chances::Outcomes;
use super::plan::BALANCED_WORK;
use super::tables::Tables;
use crate::ir::Start;
use crate::limits::{Limits, Progress};
use crate::odds::chain::Solver;
use crate::odds::{Fraction, Number, Question};
use crate::search::{Answer, Effort, Estimate, Halt, MethodRun, Verdict};
use completion::{Completion, likeliest};
use controller::{Chain, Controller};
use estimates::Estimates;
use graph::Graph;
use process::Losses;

pub const POLICY_ITERATION: &str = "policy-iteration";

const FIRST_ROUND: u64 = 1 << 14;
/// Most graphs are whole by then, so no work goes into bounds and stopgaps before.
const PATIENCE: u64 = 1 << 24;
/// A search whose bounds agree but for rounding ends after this much work, as they may never meet.
const WORK_TO_MEET: u64 = 1 << 27;
/// Losses that differ by less are taken to agree, in proportion if they are above 1.
const TOLERANCE: f64 = 1e-10;
/// Steps of arithmetic in one unit of work.
const STEPS_PER_WORK: u64 = 4;
/// A strategy that is not proved optimal keeps at most so many beliefs. A folded one is one large loop, which is slow to
/// solve exactly, so it has few rows.
const MOST_KEPT: usize = 4096;
const MOST_FOLDED_ROWS: usize = 400;
const MOST_ROWS: usize = 1 << 18;

struct Search<'a> {
    tables: Tables<'a>,
    limits: &'a Limits,
    question: Question,
    starts: Outcomes,
    graph: Graph,
    estimates: Estimates,
    /// Rounded: the losses of the informed game, and of the nodes, with the arc that each takes.
    informed: Losses<f64>,
    losses: Losses<f64>,
    policy: Vec<u32>,
    floor: Fraction,
    best: Option<Candidate>,
}

struct Candidate {
    controller: Controller,
    loss: Fraction,
    /// Present unless the loss is exact.
    chain: Option<Chain>,
}

pub fn solve(
    mut game: Game,
    starts: &[Start],
    question: Question,
    effort: Effort,
) -> Result<(Answer<Written>, Estimate), Halt> {
    let limits = game.arena.problem.limits;
    game.tabulate()?;
    let starts = game.weigh_starts(starts)?;
    let mut tables = Tables::new(game);
    tables.guide.prepare(&mut tables.game)?;
    let mut search = Search {
        graph: Graph::new(&mut tables, &starts, question, false)?,
        estimates: Estimates::new(&mut tables, &starts, question)?,
        tables,
        limits,
        question,
        starts,
        informed: Vec::new(),
        losses: Vec::new(),
        policy: Vec::new(),
        floor: Fraction::ZERO,
        best: None,
    };
    let (is_hopeless, stopped) = match search.run(effort) {
        Ok(has_hope) => (!has_hope, None),
        Err(Halt::Stopped(stop)) => (false, Some(stop)),
        Err(fault) => return Err(fault),
    };
    let Search { tables, graph, floor, best, .. } = search;
    let best = best.filter(|best| !(is_hopeless || question.is_chance() && best.loss.is_one()));
    let verdict = match best.as_ref().map(|best| best.controller.write(&tables.game.arena)) {
        Some(written) => Verdict::Solved { cost: written.cost, solution: written },
        None if is_hopeless => hopeless(question),
        None => Verdict::Unknown,
    };
    let is_exact = best.as_ref().is_some_and(|best| best.chain.is_none());
    let estimate = Estimate { loss: best.map(|best| best.loss), floor, is_exact };
    let settled = is_hopeless || estimate.loss.as_ref() == Some(&estimate.floor);
    let methods = vec![MethodRun { name: POLICY_ITERATION, work: tables.game.work, ran_out_of_room: false, settled }];
    Ok((Answer { verdict, lower_bound: 0, stopped, nodes: graph.len() as u64, methods }, estimate))
}

pub fn hopeless<S>(question: Question) -> Verdict<S> {
    let reason = match question {
        Question::Chance { .. } => "No play wins, however lucky the player is.",
        _ => {
            "No strategy wins with probability 1, so there is no average. `--chance` gives the best chance of winning."
        }
    };
    Verdict::Unsolvable { reason: reason.into() }
}

impl Search<'_> {
    /// Says whether there may be a strategy.
    fn run(&mut self, effort: Effort) -> Result<bool, Halt> {
        let began = self.tables.game.work;
        loop {
            let round = FIRST_ROUND.max(self.tables.game.work - began);
            self.grow(round)?;
            // Where winning in the end is all that counts, every safe move looks as good as any other.
            let is_due = round >= PATIENCE
                || self.question == (Question::Chance { within: None })
                || self.limits.switches.forces("estimates");
            if is_due && self.graph.oldest_tip().is_some() {
                self.estimates.grow(&mut self.tables, round)?;
                self.informed =
                    self.with_solver(u64::MAX, |search, solver| Ok(search.estimates.informed(solver)?))?;
            }
            let informed = std::mem::take(&mut self.informed);
            let losses = self.with_solver(u64::MAX, |search, solver| search.solve_graph(&informed, solver));
            self.informed = informed;
            self.losses = losses?.expect("the solver has no limit");
            let Some(floor) = self.losses[0].filter(|_| !self.is_refuted()) else { return Ok(false) };
            self.floor = Fraction::try_from(floor - TOLERANCE / 2.0 * floor.max(1.0))
                .unwrap_or_default()
                .max(self.floor.clone());
            let is_closed = !self.graph.reaches_tip(&self.policy);
            if is_due && !is_closed {
                self.complete(round)?;
            }
            let is_near = self.best.as_ref().is_some_and(|best| agree(f64::of(&best.loss), floor));
            if (is_closed || is_near) && self.confirm(if is_closed { u64::MAX } else { 4 * round })? {
                return Ok(!self.question.is_chance() || !self.floor.is_one());
            }
            self.report(floor);
            let budget = match effort {
                Effort::Quick => 0,
                _ if is_near && self.question.within().is_none() => WORK_TO_MEET,
                Effort::Balanced => BALANCED_WORK / 4,
                Effort::Optimal => u64::MAX,
            };
            let has_strategy = self.best.as_ref().is_some_and(|best| !self.question.is_chance() || !best.loss.is_one());
            if has_strategy && self.tables.game.work - began >= budget {
                return Ok(true);
            }
        }
    }

    fn is_refuted(&self) -> bool {
        let is_lost = |supports: &supports::Supports| {
            if self.question.is_chance() { !supports.hopes(0)[0] } else { !supports.is_won(0) }
        };
        self.estimates.supports.as_ref().is_some_and(is_lost)
    }

    /// The loss of stopping at a node, which for a tip is a lower bound.
    fn stop<N: Number>(&self, node: u32, informed: &Losses<N>) -> Option<N> {
        if self.graph.is_tip(node) {
            return self.estimates.floor(&self.tables, &self.graph.beliefs[node as usize], informed);
        }
        self.graph.may_give_up(node).then(|| N::whole(1))
    }

    fn solve_graph<N: Number>(&mut self, informed: &Losses<N>, solver: &mut Solver) -> Result<Option<Losses<N>>, Halt> {
        const STOP_STEPS: u64 = 64;
        let mut stops = Vec::with_capacity(self.graph.len());
        for node in 0..self.graph.len() as u32 {
            stops.push(self.stop(node, informed));
            solver.spend(STOP_STEPS)?;
        }
        Ok(self.graph.process.solve(&stops, &mut self.policy, solver)?)
    }

    /// Does some arithmetic within this much work, and counts it.
    fn with_solver<T>(
        &mut self,
        work: u64,
        task: impl FnOnce(&mut Self, &mut Solver) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let mut solver = Solver::new(self.limits, work.saturating_mul(STEPS_PER_WORK));
        let result = task(self, &mut solver);
        self.tables.game.work += solver.work / STEPS_PER_WORK;
        result
    }

    /// Works out the bound exactly, and says whether a strategy meets it.
    fn confirm(&mut self, work: u64) -> Result<bool, Halt> {
        self.with_solver(work, |search, solver| {
            if let Some(best) = &mut search.best
                && let Some(loss) =
                    best.chain.as_ref().map(|chain| chain.loss(search.question, solver)).transpose()?.flatten()
            {
                (best.loss, best.chain) = (loss, None);
            }
            if !search.is_met() {
                let informed =
                    if search.graph.oldest_tip().is_some() { search.estimates.informed(solver)? } else { Vec::new() };
                let Some(Some(floor)) =
                    search.solve_graph::<Fraction>(&informed, solver)?.map(|mut losses| losses.swap_remove(0))
                else {
                    return Ok(false);
                };
                if !search.graph.reaches_tip(&search.policy) {
                    let policy = search.policy.clone();
                    let kept = likeliest(&search.graph, &policy);
                    let controller =
                        search.completion(&policy, 0, false, |it| it.controller(&kept, false, usize::MAX))?;
                    search.best =
                        controller.map(|controller| Candidate { controller, loss: floor.clone(), chain: None });
                }
                search.floor = floor.max(search.floor.clone());
            }
            Ok(search.is_met() || search.question.is_chance() && search.floor.is_one())
        })
    }

    fn is_met(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.chain.is_none() && best.loss == self.floor)
    }

    fn completion<T>(
        &mut self,
        policy: &[u32],
        until: u64,
        falls_back: bool,
        task: impl FnOnce(&mut Completion) -> T,
    ) -> T {
        let Self { tables, graph, starts, estimates, question, .. } = self;
        let supports = estimates.supports.as_ref();
        task(&mut Completion { tables, graph, policy, starts, supports, question: *question, until, falls_back })
    }

    /// Completes two policies to strategies: the best if every tip is as good as its bound, and if none is any good.
    fn complete(&mut self, work: u64) -> Result<(), Halt> {
        let stops: Losses<f64> =
            (0..self.graph.len() as u32).map(|node| self.graph.may_give_up(node).then_some(1.0)).collect();
        let mut wary = self.policy.clone();
        let losses =
            self.with_solver(u64::MAX, |search, solver| Ok(search.graph.process.solve(&stops, &mut wary, solver)?))?;
        let wary = losses.and_then(|losses| losses[0]).map(|_| wary);
        for policy in wary.into_iter().chain([self.policy.clone()]) {
            let until = self.tables.game.work + work / 4;
            let order = likeliest(&self.graph, &policy);
            let most = order.len().min(MOST_KEPT);
            let sizes = std::iter::successors(Some(0), |&size| (size < most).then(|| (2 * size).clamp(1, most)));
            for size in sizes {
                if size > 0 && size < MOST_FOLDED_ROWS {
                    self.consider(&policy, &order[..size], true, until)?;
                }
                self.consider(&policy, &order[..size], false, until)?;
                if self.tables.game.work > until + work / 4 {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Takes a strategy if it is clearly better than the best, which is likely to be shorter.
    fn consider(&mut self, policy: &[u32], kept: &[u32], folds: bool, until: u64) -> Result<(), Halt> {
        let most = if folds { MOST_FOLDED_ROWS } else { MOST_ROWS };
        let Some(mut controller) = self.completion(policy, until, true, |it| it.controller(kept, folds, most))? else {
            return Ok(());
        };
        let Some(chain) = controller.chain(&mut self.tables.game, &self.starts, self.question, most)? else {
            return Ok(());
        };
        let work = self.tables.game.work.max(PATIENCE);
        let Some(loss) = self.with_solver(work, |search, solver| Ok(chain.loss::<f64>(search.question, solver)?))?
        else {
            return Ok(());
        };
        if self.best.as_ref().map(|best| f64::of(&best.loss)).is_none_or(|best| loss < best && !agree(best, loss)) {
            self.best =
                Some(Candidate { controller, loss: Fraction::try_from(loss).unwrap_or_default(), chain: Some(chain) });
        }
        Ok(())
    }

    fn report(&self, floor: f64) {
        let doing = match self.question {
            Question::Chance { .. } => format!("no chance is above {:.4}", 1.0 - floor),
            _ => format!("no average is below {floor:.4}"),
        };
        self.limits.report(Progress { doing: &doing, nodes: self.graph.len() as u64, fraction: None });
    }
}

fn agree(greater: f64, less: f64) -> bool {
    greater - less <= TOLERANCE * less.max(1.0)
}
