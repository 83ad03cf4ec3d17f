//! Iterative deepening under a lower bound (IDA*).
//!
//! A *pass* searches depth first, and cuts a branch once its cost so far and the bound on the rest add up to more than
//! the least cost that is not ruled out. If it finds no solution, the least such sum is the next cost to try. Say that
//! the start's bound is 4, and its two moves cost 1 and lead to states bounded by 5 and 7: the pass for 4 cuts both,
//! and the next is for 6.
//!
//! [`Deepening`] runs the passes of any [`Tree`]: it shares them among threads, and pauses between tasks.
//! [`DepthFirst`] is the tree of any space with a [`LowerBound`].

use std::ops::ControlFlow;

use super::Best;
use super::space::LowerBound;
use crate::ir::Turn;
use crate::search::engine::{Bookmark, End, Meter};
use crate::search::{digest, parallel};

/// A pass is split into a task for each so much work that the last one took, within these bounds, whatever the threads.
const WORK_FOR_A_TASK: u64 = 1 << 12;
const FEWEST_TASKS: u64 = 64;
const MOST_TASKS: u64 = 2048;
/// A very long pass has a task for each so much work, up to so many, so that a checkpoint is never far behind.
const WORK_BETWEEN_BOOKMARKS: u64 = 1 << 20;
const MOST_BOOKMARKS: u64 = 1 << 17;
const NODES_BETWEEN_POLLS: u64 = 1 << 12;

/// All the ways on from one start.
pub trait Tree: Sync {
    type Task: Sync;
    type Route: Send;

    /// It gives the same tasks for a bound as long as this stays the same. Another method may change the tables that it rests on.
    fn version(&self) -> Version;

    fn tasks(&self, bound: u64, meter: &mut Meter<'_>) -> Vec<Self::Task>;

    /// Equal for tasks that search the same, in any run.
    fn digest(&self, task: &Self::Task) -> u64;

    /// No solution costs less than `bound`, so it may end at the first that costs that.
    fn search(&self, task: &Self::Task, bound: u64, meter: &mut Meter<'_>) -> Result<Findings<Self::Route>, End>;

    fn turns(&self, route: Self::Route) -> Result<Vec<Turn>, End>;
}

pub type Version = [u64; 2];

pub struct Findings<Route> {
    /// The cheapest solution met, with its cost.
    pub best: Option<(u64, Route)>,
    /// The least that a solution through a branch which was cut could cost.
    pub cut: Option<u64>,
}

/// How far the present pass has come.
#[derive(Default)]
pub struct Deepening {
    bound: u64,
    place: Bookmark,
    /// Of the pass in hand, and of the one before.
    pass_work: u64,
    pub last_work: u64,
}

impl Deepening {
    /// The version of the tree whose pass is under way, in this run or in one that it resumes. With another, work is lost.
    pub fn version_in_hand(&mut self, best: &Best) -> Option<Version> {
        if let Some(place) = best.bookmark() {
            self.bound = best.lower_bound();
            self.place = place;
        }
        (self.place.tasks_done > 0 && self.bound == best.lower_bound()).then_some(self.place.version)
    }

    /// Finishes the pass for the incumbent's lower bound, which either settles the search or raises that.
    pub fn pass<T: Tree>(&mut self, tree: &T, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let work_before = meter.work;
        let ended = self.run_tasks(tree, meter, best);
        self.pass_work += meter.work - work_before;
        if ended.is_ok() {
            self.last_work = std::mem::take(&mut self.pass_work);
        }
        ended
    }

    fn run_tasks<T: Tree>(&mut self, tree: &T, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let bound = best.lower_bound();
        let limits = meter.limits;
        limits.check()?;
        let tasks = tree.tasks(bound, meter);
        let version = tree.version();
        let split = if best.keeps_journal() { digest::hash(tasks.iter().map(|task| tree.digest(task))) } else { 0 };
        if self.version_in_hand(best) != Some(version) || self.place.split != split {
            self.bound = bound;
            self.place = Bookmark { version, split, ..Bookmark::default() };
        }
        let place = &mut self.place;
        let first = place.tasks_done.min(tasks.len());
        let allowed = meter.left();
        let doing = format!("no solution costs less than {bound}");
        let search = |(): &mut (), number: usize, outbox: &mut parallel::Outbox<'_, _>| {
            let is_unwanted = || outbox.is_closed();
            let mut own = Meter::new(limits).within(allowed).until(&is_unwanted);
            let findings = tree.search(&tasks[first + number], bound, &mut own);
            let result = (own.nodes, own.work, findings);
            outbox.send(result);
        };
        let mut cheapest: Option<(u64, T::Route)> = None;
        let receive = |(nodes, work, findings): (u64, u64, Result<Findings<T::Route>, End>)| {
            meter.record(nodes, work);
            let findings = match findings {
                Ok(findings) => findings,
                Err(end) => return ControlFlow::Break(Err(end)),
            };
            place.tasks_done += 1;
            place.cut = place.cut.into_iter().chain(findings.cut).min();
            cheapest = cheapest.take().into_iter().chain(findings.best).min_by_key(|(cost, _)| *cost);
            meter.report(&doing, Some(place.tasks_done as f64 / tasks.len() as f64));
            // A solution that is not yet offered would be lost with the run.
            if cheapest.is_none() {
                best.mark(*place);
            }
            match cheapest {
                Some((cost, _)) if cost <= bound => ControlFlow::Break(Ok(())),
                _ if meter.left() == 0 => ControlFlow::Break(Err(End::OutOfWork)),
                _ => ControlFlow::Continue(()),
            }
        };
        let ended = parallel::in_order(limits, tasks.len() - first, || (), search, receive);
        if let Some((cost, route)) = cheapest.filter(|(cost, _)| best.is_beaten_by(*cost)) {
            best.offer(tree.turns(route)?, cost);
        }
        best.mark(*place);
        if let ControlFlow::Break(ended) = ended {
            return ended;
        }
        match place.cut.into_iter().chain(best.cost()).min() {
            Some(next) => best.raise(next),
            None => best.refute("Every sequence of moves was tried, and none reaches the goal."),
        }
        Ok(())
    }
}

/// The tree of a space, with a way to put its steps into turns.
pub struct DepthFirst<'s, S: LowerBound> {
    pub space: &'s S,
    pub start: S::State,
    /// Of the last pass.
    pub last_work: u64,
    pub turns: &'s (dyn Fn(&[S::Step]) -> Vec<Turn> + Sync),
}

pub struct Branch<State, Step> {
    state: State,
    route: Vec<Step>,
    cost: u64,
}

/// The search of one branch.
struct Dive<'d, 'm, S: LowerBound> {
    space: &'d S,
    state: S::State,
    scratch: S::Scratch,
    /// The steps that are still to be tried, at every depth.
    waiting: Vec<S::Step>,
    /// The end of a solution, backwards.
    route: Vec<S::Step>,
    /// The least by which a branch that was cut passed the bound.
    excess: u64,
    nodes: u64,
    meter: &'d mut Meter<'m>,
    interruption: Option<End>,
}

impl<S: LowerBound> Tree for DepthFirst<'_, S> {
    type Task = Branch<S::State, S::Step>;
    type Route = Vec<S::Step>;

    fn version(&self) -> Version {
        [self.space.version(), self.last_work]
    }

    fn digest(&self, branch: &Self::Task) -> u64 {
        digest::of_turns(&(self.turns)(&branch.route))
    }

    fn tasks(&self, bound: u64, meter: &mut Meter<'_>) -> Vec<Self::Task> {
        let space = self.space;
        let least = |branch: &Self::Task| branch.cost.saturating_add(space.lower_bound(&branch.state));
        let mut open = vec![Branch { state: self.start.clone(), route: Vec::new(), cost: 0 }];
        // Of the branches that end or are cut this early, only the cheapest matters.
        let mut closed: Option<Self::Task> = None;
        let mut scratch = S::Scratch::default();
        let wanted = task_count(self.last_work);
        while (1..wanted).contains(&open.len()) {
            for branch in std::mem::take(&mut open) {
                meter.record(1, space.node_work() + branch.route.len() as u64);
                if least(&branch) > bound || space.is_goal(&branch.state) {
                    closed = closed.into_iter().chain([branch]).min_by_key(least);
                    continue;
                }
                let siblings = open.len();
                space.steps(&branch.state, &mut scratch, |step| {
                    let mut state = branch.state.clone();
                    space.take(&mut state, &step);
                    let cost = branch.cost.saturating_add(space.cost(&step));
                    let child = Branch { state, route: [&branch.route[..], &[step]].concat(), cost };
                    if least(&child) > bound {
                        closed = closed.take().into_iter().chain([child]).min_by_key(least);
                    } else {
                        open.push(child);
                    }
                });
                open[siblings..].sort_by_key(least);
            }
        }
        closed.into_iter().chain(open).collect()
    }

    fn search(&self, branch: &Self::Task, bound: u64, meter: &mut Meter<'_>) -> Result<Findings<Self::Route>, End> {
        let space = self.space;
        let least = branch.cost.saturating_add(space.lower_bound(&branch.state));
        if least > bound {
            return Ok(Findings { best: None, cut: Some(least) });
        }
        let mut dive = Dive {
            space,
            state: branch.state.clone(),
            scratch: S::Scratch::default(),
            waiting: Vec::new(),
            route: Vec::new(),
            excess: u64::MAX,
            nodes: 0,
            meter,
            interruption: None,
        };
        let is_solved = dive.descend(bound - branch.cost);
        dive.meter.record(dive.nodes, dive.nodes * space.node_work());
        if let Some(end) = dive.interruption {
            return Err(end);
        }
        let best = is_solved.then(|| {
            let route: Vec<S::Step> = branch.route.iter().chain(dive.route.iter().rev()).cloned().collect();
            (route.iter().map(|step| space.cost(step)).sum(), route)
        });
        Ok(Findings { best, cut: (dive.excess < u64::MAX).then(|| bound.saturating_add(dive.excess)) })
    }

    fn turns(&self, route: Self::Route) -> Result<Vec<Turn>, End> {
        Ok((self.turns)(&route))
    }
}

impl<S: LowerBound> Dive<'_, '_, S> {
    /// Whether the dive is over, with a solution or an interruption.
    fn descend(&mut self, left: u64) -> bool {
        self.nodes += 1;
        if self.space.is_goal(&self.state) || self.nodes == NODES_BETWEEN_POLLS && self.is_interrupted() {
            return true;
        }
        let Self { space, state, scratch, waiting, excess, .. } = self;
        let first = waiting.len();
        space.steps_within(state, left, scratch, |step| {
            let needed = space.cost(&step) + space.lower_bound_after(state, &step);
            if needed <= left {
                waiting.push(step);
            } else {
                *excess = (needed - left).min(*excess);
            }
        });
        if waiting.len() - first > 1 && space.is_bushy() {
            waiting[first..].sort_by_key(|step| space.cost(step) + space.lower_bound_after(state, step));
        }
        for next in first..self.waiting.len() {
            let step = self.waiting[next].clone();
            let undo = self.space.take(&mut self.state, &step);
            if self.descend(left - self.space.cost(&step)) {
                self.route.push(step);
                return true;
            }
            self.space.undo(&mut self.state, undo);
        }
        self.waiting.truncate(first);
        false
    }

    #[cold]
    fn is_interrupted(&mut self) -> bool {
        let nodes = std::mem::take(&mut self.nodes);
        self.interruption = self.meter.spend(nodes, nodes * self.space.node_work()).err();
        self.interruption.is_some()
    }
}

/// For a pass that follows one of this much work.
pub fn task_count(last_work: u64) -> usize {
    let for_threads = (last_work / WORK_FOR_A_TASK).clamp(FEWEST_TASKS, MOST_TASKS);
    for_threads.max((last_work / WORK_BETWEEN_BOOKMARKS).min(MOST_BOOKMARKS)) as usize
}
