//! The methods that solve a cover problem. Each runs to its end before the next: first for some solution, and then
//! for the cheapest.

use itertools::Itertools;

use super::cheapest::Cheapest;
use super::model::{Impossible, OptionId, Prepared};
use super::orbits::Roots;
use super::tree::turns_dense;
use super::tuning::SearchTree;
use super::{EXHAUSTED, SIDE_WORK, Shard, first, frontier, tally};
use crate::analysis::Obstacle;
use crate::ir::MoveId;
use crate::limits::{Limits, Stop};
use crate::search::engine::{Account, End, Incumbent, Meter, Method, Pace, Plan, Role};
use crate::search::{Effort, Problem};

pub const FRONTIER: &str = "frontier";
pub const FULL_SEARCH: &str = "cover";
const LAGRANGIAN: &str = "lagrangian";
const BRANCH_AND_BOUND: &str = "branch-and-bound";

/// The work that [`Effort::Balanced`] spends on finding a cheaper solution: some seconds' worth.
const BALANCED_WORK: u64 = 600_000_000;
/// `explain` finds whether the frontier count pays by trying it, for no more than this much work.
const TRIAL_WORK: u64 = 50_000_000;
const UNTIL_SOLVED: Pace = Pace::ALONE.with_budget(0);

type Best = Incumbent<Vec<MoveId>>;

/// What the methods share.
pub struct Tables<'a> {
    problem: Problem<'a>,
    start: &'a [u16],
    prepared: &'a Prepared<'a>,
    /// Sampled when it is first needed, which for an easy puzzle is never.
    tree: Option<SearchTree<'a>>,
    /// Present once there is a solution.
    cheapest: Option<Cheapest<'a>>,
}

/// The plan for a puzzle that an argument has refuted while its model was made.
pub fn refuted(limits: &Limits, argument: Impossible) -> Plan<'_, (), Vec<MoveId>> {
    let mut plan = Plan::new(limits);
    plan.admit("argument", Role::Argues, Pace::ALONE, argument);
    plan
}

pub fn draw_up<'a>(tables: &Tables<'a>, effort: Effort) -> Plan<'a, Tables<'a>, Vec<MoveId>> {
    let mut plan = Plan::new(tables.problem.limits);
    plan.admit("first-tries", Role::Finds, UNTIL_SOLVED, FirstTries);
    match frontier::licence(tables.prepared) {
        Ok(()) => plan.admit(FRONTIER, Role::Argues, UNTIL_SOLVED, Frontier),
        Err(obstacle) => plan.refuse(&[FRONTIER], Frontier::TITLE, obstacle),
    }
    plan.admit("restarts", Role::Finds, UNTIL_SOLVED, Restarts);
    plan.admit(FULL_SEARCH, Role::Proves, UNTIL_SOLVED, FullSearch);
    let budget = match effort {
        Effort::Quick => 0,
        Effort::Balanced => BALANCED_WORK,
        Effort::Optimal => u64::MAX,
    };
    admit_improvers(&mut plan, tables.prepared, budget);
    plan
}

/// The plan for the solution that is shown with a count. `name` is that of the method that counted.
pub fn after_count<'a>(
    tables: &Tables<'a>,
    name: &'static str,
    example: Vec<OptionId>,
) -> Plan<'a, Tables<'a>, Vec<MoveId>> {
    let mut plan = Plan::new(tables.problem.limits);
    plan.admit(name, Role::Finds, Pace::ALONE, Example(example));
    admit_improvers(&mut plan, tables.prepared, SIDE_WORK);
    plan
}

fn admit_improvers<'a>(plan: &mut Plan<'a, Tables<'a>, Vec<MoveId>>, prepared: &Prepared<'_>, budget: u64) {
    if prepared.cost_step == u64::MAX {
        let obstacle = Obstacle::new("Every solution costs the same, so the first is the best.", None);
        plan.refuse(&[LAGRANGIAN, BRANCH_AND_BOUND], BranchAndBound::TITLE, obstacle);
    } else {
        plan.admit(LAGRANGIAN, Role::Argues, Pace::ALONE, Lagrangian);
        plan.admit(BRANCH_AND_BOUND, Role::Proves, Pace::ALONE.with_budget(budget), BranchAndBound);
    }
}

impl<'a> Tables<'a> {
    pub fn new(problem: Problem<'a>, start: &'a [u16], prepared: &'a Prepared<'a>) -> Self {
        Self { problem, start, prepared, tree: None, cheapest: None }
    }

    fn tree(&mut self) -> Result<&mut SearchTree<'a>, Stop> {
        let tree = match self.tree.take() {
            Some(tree) => tree,
            None => {
                let group = super::group(self.problem, self.start, &[], self.prepared)?;
                let tree = SearchTree::rough(self.prepared, group, self.problem.limits)?;
                super::with_found_symmetries(tree, self.problem, self.start)?
            }
        };
        Ok(self.tree.insert(tree))
    }

    /// Takes a first solution, or the proof that there is none.
    fn accept(&mut self, found: Option<Vec<OptionId>>, best: &mut Best) -> Result<(), End> {
        let Some(solution) = found else {
            best.refute(EXHAUSTED);
            return Ok(());
        };
        self.cheapest = Some(Cheapest::new(self.prepared, solution));
        self.improve(best, |_| Ok(()))
    }

    /// Hands in what `step` achieves, however it ends.
    fn improve(&mut self, best: &mut Best, step: impl FnOnce(&mut Cheapest<'a>) -> Result<(), End>) -> Result<(), End> {
        let Some(cheapest) = &mut self.cheapest else { return Ok(()) };
        let ended = step(cheapest);
        best.offer(self.prepared.model.moves(&cheapest.best), cheapest.cost);
        best.raise(cheapest.lower_bound);
        ended
    }
}

impl Method<(), Vec<MoveId>> for Impossible {
    fn turn(&mut self, (): &mut (), _: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        best.refute(&self.0);
        Ok(())
    }

    fn account(&self, (): &mut ()) -> Result<Account, Stop> {
        Ok(Account::new("no search, as there is no solution", [&self.0]))
    }
}

struct Example(Vec<OptionId>);

impl Method<Tables<'_>, Vec<MoveId>> for Example {
    fn turn(&mut self, tables: &mut Tables, _: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        tables.accept(Some(std::mem::take(&mut self.0)), best)
    }

    fn account(&self, _: &mut Tables) -> Result<Account, Stop> {
        Ok(Account::new("counting", ["The count gives a solution."]))
    }
}

struct FirstTries;

impl Method<Tables<'_>, Vec<MoveId>> for FirstTries {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        tables.accept(first::quickly(tables.prepared, meter)?, best)
    }

    fn account(&self, _: &mut Tables) -> Result<Account, Stop> {
        Ok(Account::new("a few short searches", ["They settle an easy puzzle before anything is sampled."]))
    }
}

struct Frontier;

impl Frontier {
    const TITLE: &str = "counting by merging partial covers";
}

impl Method<Tables<'_>, Vec<MoveId>> for Frontier {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let tally = tally::memoised(tables.tree()?, SIDE_WORK, false, Shard::WHOLE, meter)?;
        if tally.is_some_and(|tally| tally.solutions.bits() == 0) {
            best.refute(EXHAUSTED);
        }
        Ok(())
    }

    fn account(&self, tables: &mut Tables) -> Result<Account, Stop> {
        let meter = &mut Meter::new(tables.problem.limits);
        let reason = match tally::memoised(tables.tree()?, TRIAL_WORK, false, Shard::WHOLE, meter) {
            Ok(Some(_)) => "Partial covers repeat, so solutions are counted without visiting them.",
            _ => "It did not finish in a short trial, so `--count` is likely to leave the work to the search.",
        };
        Ok(Account::new(Self::TITLE, [reason]))
    }
}

struct Restarts;

impl Method<Tables<'_>, Vec<MoveId>> for Restarts {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let work = tables.tree()?.work * first::RESTART_SHARE;
        tables.accept(first::by_restarts(tables.prepared, work, meter)?, best)
    }

    fn account(&self, _: &mut Tables) -> Result<Account, Stop> {
        Ok(Account::new("restarts in shuffled orders", ["They have a share of what the full search would cost."]))
    }
}

/// The walk over the whole tree. Counts and lists walk the same tree.
struct FullSearch;

impl Method<Tables<'_>, Vec<MoveId>> for FullSearch {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let tree = tables.tree()?;
        tree.tune(meter.limits)?;
        let found = first::thoroughly(tree, meter)?;
        tables.accept(found, best)
    }

    fn account(&self, tables: &mut Tables) -> Result<Account, Stop> {
        let Problem { rules, limits, .. } = tables.problem;
        let tree = tables.tree()?;
        tree.tune(limits)?;
        let prepared = tree.prepared;
        let title = match (&tree.sweep, turns_dense(prepared)) {
            (Some(_), _) => "exact cover, filling the first open place",
            (None, true) => "exact cover, fewest options first, on bit sets",
            (None, false) => "exact cover, fewest options first",
        };
        let mut account = Account::new(title, describe_model(prepared));
        if !tree.group.is_trivial() {
            let place = tree.pin.and_then(|item| prepared.model.items[item as usize].place);
            let name = place.map(|place| &rules.places[place as usize].name);
            let start = name.map(|name| format!(", starting with those that take `{name}`")).unwrap_or_default();
            let order = tree.group.order();
            account.reasons.push(format!("Of moves that are alike under {order} symmetries, one is tried{start}."));
        }
        if tree.sweep.is_some() {
            let reason = "Samples show that a sweep is quicker here than picking the place with the fewest options.";
            account.reasons.push(reason.into());
        }
        if let Err(obstacle) = prepared.residual.is_absent() {
            account.obstacles.push(obstacle);
        } else if !turns_dense(prepared) {
            let message = "a move can be played twice, or takes a place twice, which bit sets cannot hold";
            account.obstacles.push(Obstacle::new(message, None));
        }
        Ok(account)
    }
}

fn describe_model(Prepared { model, implied, dropped, .. }: &Prepared<'_>) -> Vec<String> {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let needed = model.items.iter().filter(|item| item.low > 0).count();
    let size = format!(
        "There are {} to choose from, {} that must be taken and {} more that may be.",
        counted(model.options.len(), "move"),
        counted(needed, "place"),
        model.items.len() - needed
    );
    let implied = (*implied > 0)
        .then(|| format!("Every solution must fill {} that the goal leaves open.", counted(*implied, "place")));
    let dropped =
        (*dropped > 0).then(|| format!("The search drops {} that constrain nothing more.", counted(*dropped, "place")));
    [Some(size), implied, dropped].into_iter().flatten().collect_vec()
}

struct Lagrangian;

impl Method<Tables<'_>, Vec<MoveId>> for Lagrangian {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        tables.improve(best, |cheapest| cheapest.bound(meter))
    }

    fn account(&self, _: &mut Tables) -> Result<Account, Stop> {
        Ok(Account::new("Lagrangian relaxation", ["Prices on the places give a lower bound on the cost."]))
    }
}

struct BranchAndBound;

impl BranchAndBound {
    const TITLE: &str = "branch and bound";
}

impl Method<Tables<'_>, Vec<MoveId>> for BranchAndBound {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let Tables { problem, start, prepared, .. } = *tables;
        tables.improve(best, |cheapest| {
            cheapest.dive(problem.limits)?;
            if cheapest.is_proved() {
                return Ok(());
            }
            let roots =
                Roots::new(&prepared.model, &super::group(problem, start, &[], prepared)?, None, problem.limits)?;
            cheapest.search(&roots, meter)
        })
    }

    fn account(&self, _: &mut Tables) -> Result<Account, Stop> {
        Ok(Account::new(Self::TITLE, ["Costs may differ, so the cheapest solution is found by branch and bound."]))
    }
}
