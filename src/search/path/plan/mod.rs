//! Which methods one start gets, in what order, and how much of the work each has.
//!
//! The plan has two parts. The first is cheap to draw up, and settles most small puzzles. Only if it does not are bounds and
//! symmetries looked for.

mod pieces;

use itertools::Itertools;

use super::Tables;
use super::arguments::{Invariants, Parity, SymmetrySearch};
use super::breadth::{BreadthFirst, FrontierDeepening, Room};
use super::greedy::{Beams, BestFirst};
use super::heuristic::{self, Basis, Heuristic};
use super::informed::{AStar, BoundedBeam, BoundedDeepening, By};
use super::kernel::Direction;
use super::linear::{Algebra, Goals};
use super::permutation::{GroupDeepening, GroupTables, InPhases, MembershipTest};
use super::pushing::{PushingAStar, PushingFinder};
use crate::analysis::symmetry::discovery_work;
use crate::analysis::{Licence, Obstacle};
use crate::ir::{ExprId, Turn};
use crate::limits::Stop;
use crate::search::Effort;
use crate::search::engine::{Pace, Plan, Role};

/// The work that a prover gets before a solution that is not proved best will do. A second is about 100 million.
#[derive(Clone, Copy)]
struct Budgets {
    quick: u64,
    balanced: u64,
}

const GENERAL: Budgets = Budgets { quick: 4_000_000, balanced: 320_000_000 };
/// Where breadth-first search suits a permutation puzzle, the quick methods do much worse.
const BREADTH_OF_GROUP: Budgets = Budgets { quick: 64_000_000, ..GENERAL };
const GROUP: Budgets = Budgets { quick: 2_000_000, balanced: 64_000_000 };
const GROUP_WITHIN_REACH: Budgets = Budgets { quick: 30_000_000, ..GROUP };

const HASTY_BUDGET: u64 = 1 << 16;

/// What each prover has to itself at first. The first gets more for larger rules, as the rest of the plan costs more there.
const LEAD: u64 = 1 << 20;

/// The method that settled the last start leads with this many times the most that it has needed.
const CHAMPION_MARGIN: u64 = 8;
/// Invariants that take no more multiplications are looked for before any search.
const CHEAP_INVARIANTS: usize = 1 << 16;

/// Breadth-first search goes over each state once for each cost of a move, which is too often if they are more.
const FEW_COSTS: usize = 4;
/// The weights of a finder, of a prover, and of the prover that is ahead.
const FINDING: u32 = 2;
const FINDING_IN_BALANCE: u32 = 6;
const FINDING_QUICKLY: u32 = 48;
const PROVING: u32 = 4;
const AHEAD: u32 = 48;
const AHEAD_WHEN_OPTIMAL: u32 = 160;

const LANDMARK_CREDIT: f64 = 0.85;
/// The most work that finding the landmarks of one state may take.
const DEAREST_LANDMARKS: u64 = LEAD / 16;
const BEAM_WIDTH: usize = 1 << 14;
/// For a solution that is only something to fall back on, or where each state has many neighbours.
const NARROW_BEAM_WIDTH: usize = 1 << 8;
const BEAM_BYTES_EACH: usize = 1 << 15;
const BEAM_LEAD: u64 = 60_000_000;

const NARROW_BEAM_LEAD: u64 = 8_000_000;
const GROUP_METHODS: &[&str] = &["membership", "group", "group-patterns", "phases", "group-beam", "minkwitz"];
const RELAXED_METHODS: &[&str] = &["landmarks", "relaxed"];
const GROUP_TITLE: &str = "the methods for permutation puzzles";

type PathPlan<'a> = Plan<'a, Tables<'a>, Vec<Turn>>;

#[derive(Clone, Copy)]
struct Planner {
    effort: Effort,
    /// The prover that goes first.
    first: First,
    has_invariants: bool,
    /// An earlier start has paid for the phases, and any good solution will do.
    is_hasty: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum First {
    Breadth,
    /// The methods for permutation puzzles follow it.
    BreadthOfGroup,
    Group,
}

pub fn draw_up<'a>(tables: &mut Tables<'a>, effort: Effort) -> Result<PathPlan<'a>, Stop> {
    let mut plan = Plan::new(tables.problem.limits);
    let mut planner = Planner { effort, first: First::Breadth, has_invariants: false, is_hasty: false };
    if planner.add_algebra(&mut plan, tables)? {
        plan.refuse(GROUP_METHODS, GROUP_TITLE, Obstacle::new("Linear algebra covers it.", None));
    } else {
        match group_licence(tables)? {
            Ok(group) => {
                planner.first = add_membership(&mut plan, group)?;
                planner.is_hasty = effort == Effort::Quick && group.has_phases();
            }
            Err(obstacle) => plan.refuse(GROUP_METHODS, GROUP_TITLE, obstacle),
        }
    }
    if planner.is_hasty {
        plan.admit("phases", Role::Finds, Pace::ALONE, InPhases::hasty());
    }
    planner.add_arguments(&mut plan, tables);
    planner.add_first_prover(&mut plan, tables)?;
    plan.continue_with(move |plan, tables| planner.add_the_rest(plan, tables));
    if let Some((name, work)) = tables.champion.filter(|_| !planner.is_hasty) {
        plan.favour(name, work.max(LEAD).saturating_mul(CHAMPION_MARGIN));
    }
    Ok(plan)
}

fn group_licence<'t, 'a>(tables: &'t Tables<'a>) -> Result<Licence<&'t GroupTables<'a>>, Stop> {
    Ok(match tables.group_licence()? {
        Ok(group) => group.puzzle.target()?.as_ref().map(|_| group).map_err(Clone::clone),
        Err(obstacle) => Err(obstacle.clone()),
    })
}

fn breadth_budgets(group: &GroupTables<'_>) -> Result<Budgets, Stop> {
    Ok(if group.is_vast()? { GENERAL } else { BREADTH_OF_GROUP })
}

fn add_membership(plan: &mut PathPlan<'_>, group: &GroupTables<'_>) -> Result<First, Stop> {
    if group.is_large() {
        plan.admit("breadth-first", Role::Proves, Pace::RESERVE.with_lead(GENERAL.quick), BreadthFirst::brief());
    }
    plan.admit("membership", Role::Argues, Pace::ALONE, MembershipTest);
    Ok(if group.prefers_deepening()? { First::Group } else { First::BreadthOfGroup })
}

impl Planner {
    /// Says whether algebra alone can tell if there is a solution.
    fn add_algebra<'a>(self, plan: &mut PathPlan<'a>, tables: &mut Tables<'a>) -> Result<bool, Stop> {
        let licence = match &mut tables.linear {
            Ok(linear) => linear.aim(&tables.start)?,
            Err(obstacle) => Err(obstacle.clone()),
        };
        match &licence {
            Ok(_) => plan.admit("algebra", Role::Proves, Pace::ALONE, Algebra::new(self.effort)),
            Err(obstacle) => plan.refuse(&["algebra"], "linear algebra", obstacle.clone()),
        }
        Ok(licence == Ok(Goals::All))
    }

    fn add_arguments<'a>(&mut self, plan: &mut PathPlan<'a>, tables: &Tables<'a>) {
        let odd_circuit = || Obstacle::new("The gap can come back after an odd number of slides.", None);
        match tables.board.as_ref().map_err(Clone::clone).and_then(|board| board.odd_cells().ok_or_else(odd_circuit)) {
            Ok(_) => plan.admit("parity", Role::Argues, Pace::ALONE, Parity),
            Err(obstacle) => plan.refuse(&["parity"], "the parity of sliding tiles", obstacle),
        }
        // A fault may be why there is no solution, and only a search can meet it.
        let is_plain = self.first == First::Breadth && tables.linear.is_err() && !tables.facts.may_fault();
        let is_cheap = || {
            tables.facts.cases.list.len() <= CHEAP_INVARIANTS / 64
                && tables.changes().as_ref().is_ok_and(|changes| changes.work() <= CHEAP_INVARIANTS)
        };
        if is_plain && is_cheap() {
            plan.admit("invariants", Role::Argues, Pace::ALONE, Invariants);
            self.has_invariants = true;
        }
    }

    fn add_first_prover<'a>(self, plan: &mut PathPlan<'a>, tables: &Tables<'a>) -> Result<(), Stop> {
        let lead = LEAD.max(discovery_work(tables.problem.rules) / 2);
        let room = self.room();
        match (self.first, group_licence_of(self.first, tables)?) {
            (First::Group, Some(group)) => {
                let budgets = if group.is_within_reach()? { GROUP_WITHIN_REACH } else { GROUP };
                plan.admit("group", Role::Proves, self.prover(budgets).with_lead(lead), GroupDeepening::default());
            }
            (_, Some(group)) => {
                let method = BreadthFirst::new(room, group.deepening_licence()?.is_ok());
                plan.admit("breadth-first", Role::Proves, self.prover(breadth_budgets(group)?).with_lead(lead), method);
            }
            (_, None) => plan.admit(
                "breadth-first",
                Role::Proves,
                self.prover(GENERAL).with_lead(lead),
                BreadthFirst::new(room, false),
            ),
        }
        Ok(())
    }

    fn add_the_rest<'a>(self, plan: &mut PathPlan<'a>, tables: &mut Tables<'a>) -> Result<(), Stop> {
        if self.add_pushing(plan, tables)? {
            self.add_reserves(plan);
            return Ok(());
        }
        if !self.has_invariants && self.first == First::Breadth {
            match tables.changes() {
                Ok(_) => plan.admit("invariants", Role::Argues, Pace::ALONE, Invariants),
                Err(obstacle) => plan.refuse(&["invariants"], "parity and counting arguments", obstacle.clone()),
            }
        }
        if tables.problem.symmetries.may_be_more {
            plan.admit("symmetry", Role::Argues, Pace::ALONE, SymmetrySearch);
        }
        if !self.is_hasty {
            self.add_informed(plan, tables)?;
        }
        let mut finding_after = 0;
        if let Some(group) = group_licence_of(self.first, tables)? {
            finding_after = self.add_group(plan, group)?;
        }
        self.add_reserves(plan);
        let finder = self.finder(1).after(finding_after);
        plan.admit("best-first", Role::Finds, finder, BestFirst::new(Basis::Distances));
        plan.admit("beam", Role::Finds, finder, Beams::default());
        if self.first == First::Breadth {
            self.add_relaxation(plan, tables)?;
        }
        if self.first == First::Breadth || tables.problem.rules.never != ExprId::FALSE {
            self.add_shapes(plan, tables)?;
        }
        Ok(())
    }

    /// It is slow, so it is used only where it says more of the start than the distances do.
    fn add_relaxation<'a>(self, plan: &mut PathPlan<'a>, tables: &Tables<'a>) -> Result<(), Stop> {
        let judge = |heuristic: Heuristic| {
            let mut workspace = heuristic::Workspace::default();
            (heuristic.bound(&tables.start, &mut workspace).unwrap_or(u64::MAX), heuristic.take_work(&mut workspace))
        };
        let by_distances =
            tables.bounds()?.bounds.distances.as_ref().map_or(0, |distances| judge(Heuristic::Distances(distances)).0);
        let switches = &tables.problem.limits.switches;
        let is_forced = RELAXED_METHODS.iter().any(|name| switches.forces(name));
        let licence = match tables.relaxation().as_ref().map(|relaxation| judge(Heuristic::Relaxation(relaxation))) {
            Ok((bound, work)) if is_forced || bound > by_distances => Ok(work),
            Ok(_) => Err(Obstacle::new("It says no more than the distances of things do.", None)),
            Err(obstacle) => Err(obstacle.clone()),
        };
        match licence {
            Ok(work) => {
                if is_forced || self.effort != Effort::Quick && work <= DEAREST_LANDMARKS {
                    let rival = Pace { is_optional: true, credit: LANDMARK_CREDIT, ..self.prover(GENERAL) };
                    plan.admit("landmarks", Role::Proves, rival, AStar::new(Basis::Relaxation, self.room()));
                } else {
                    plan.refuse(
                        &["landmarks"],
                        "A* search by landmarks",
                        Obstacle::new("They take too long to find.", None),
                    );
                }
                plan.admit("relaxed", Role::Finds, self.finder(4), BestFirst::new(Basis::Relaxation));
            }
            Err(obstacle) => plan.refuse(RELAXED_METHODS, "the relaxation in which nothing is undone", obstacle),
        }
        Ok(())
    }

    fn add_reserves(self, plan: &mut PathPlan<'_>) {
        let reserve = Pace::RESERVE.with_budget(self.prover(GENERAL).budget);
        plan.admit("breadth-first", Role::Proves, reserve, BreadthFirst::in_reserve(self.room()));
        plan.admit("frontier", Role::Proves, reserve, FrontierDeepening::default());
    }

    /// Says whether they apply. Their bounds and their finder then cover those for any puzzle.
    fn add_pushing<'a>(self, plan: &mut PathPlan<'a>, tables: &Tables<'a>) -> Result<bool, Stop> {
        let floor = match tables.pushing()? {
            Ok(pushing) => &pushing.floor,
            Err(obstacle) => {
                plan.refuse(&["pushing", "pulling", "runs"], "the methods for pushing things", obstacle.clone());
                return Ok(false);
            }
        };
        let prover = self.prover(GENERAL);
        plan.admit("pushing", Role::Proves, prover, PushingAStar::new(Direction::Forward, self.room()));
        if floor.walk_cost == 0 && floor.reversed().is_some() {
            plan.admit("pulling", Role::Proves, prover, PushingAStar::new(Direction::Backward, self.room()));
        }
        plan.admit("runs", Role::Finds, self.finder(4), PushingFinder::default());
        Ok(true)
    }

    /// The finders have nearly all the work if any solution will do, until there is one.
    fn finder(self, shares: u32) -> Pace {
        let weight = match self.effort {
            Effort::Quick => shares * FINDING_QUICKLY,
            Effort::Balanced => shares * FINDING_IN_BALANCE,
            Effort::Optimal => FINDING,
        };
        Pace::shared(weight).with_budget(0)
    }

    fn add_informed<'a>(self, plan: &mut PathPlan<'a>, tables: &Tables<'a>) -> Result<(), Stop> {
        let informed = tables.bounds()?;
        let rival = Pace { is_optional: true, ..self.prover(GENERAL) };
        let mut licensed = None;
        for (by, name, title) in [
            (By::Patterns, "patterns", "deepening with additive tables of distances"),
            (By::Adjacency, "adjacency", "deepening that counts the wrong neighbours"),
        ] {
            match informed.licence(by, &tables.facts, &tables.start) {
                Ok(()) => {
                    plan.admit(name, Role::Proves, rival, BoundedDeepening::new(by, rival.budget));
                    licensed.get_or_insert(by);
                }
                Err(obstacle) => plan.refuse(&[name], title, obstacle),
            }
        }
        let costs = tables.problem.rules.moves.iter().map(|action| action.cost).unique().count();
        match &informed.bounds.distances {
            Err(obstacle) if costs <= FEW_COSTS => plan.refuse(&["a-star"], "A* search", obstacle.clone()),
            _ => plan.admit("a-star", Role::Proves, rival, AStar::new(Basis::Distances, self.room())),
        }
        if let Some(by) = licensed {
            let widest =
                (tables.problem.limits.ledger.capacity() / BEAM_BYTES_EACH).clamp(NARROW_BEAM_WIDTH, BEAM_WIDTH);
            let is_wide = by == By::Patterns && self.effort != Effort::Optimal;
            let pace =
                Pace::shared(FINDING).with_lead(if is_wide { BEAM_LEAD } else { NARROW_BEAM_LEAD }).with_budget(0);
            // Deepening on pieces settles many starts in less time than this takes.
            let waits = self.first == First::Group && self.effort != Effort::Quick;
            let pace = pace.after(if waits { GROUP_WITHIN_REACH.quick } else { 0 });
            let beam = BoundedBeam::new(by, if is_wide { widest } else { NARROW_BEAM_WIDTH });
            plan.admit(
                "bounded-beam",
                Role::Finds,
                pace,
                if self.first == First::Group { beam.only_once() } else { beam },
            );
        }
        Ok(())
    }

    /// Under [`Effort::Optimal`] this is only the work after which it is worth having some solution in hand.
    fn budget(self, budgets: Budgets) -> u64 {
        match self.effort {
            Effort::Quick if self.is_hasty => HASTY_BUDGET,
            Effort::Quick => budgets.quick,
            _ => budgets.balanced,
        }
    }

    fn prover(self, budgets: Budgets) -> Pace {
        let pace = Pace::shared(PROVING).with_lead(LEAD);
        match self.effort {
            Effort::Optimal => Pace { weight_ahead: AHEAD_WHEN_OPTIMAL, ..pace },
            _ => Pace { weight_ahead: AHEAD, ..pace.with_budget(self.budget(budgets)) },
        }
    }

    fn room(self) -> Room {
        if self.effort == Effort::Optimal { Room::All } else { Room::Half }
    }
}

fn group_licence_of<'t, 'a>(first: First, tables: &'t Tables<'a>) -> Result<Option<&'t GroupTables<'a>>, Stop> {
    Ok(if first == First::Breadth { None } else { tables.group_licence()?.as_ref().ok() })
}
