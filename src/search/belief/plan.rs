//! Which methods a puzzle licenses, and how they share the work.

use super::answer::Written;
use super::backward::Backward;
use super::bounds::counting::Counting;
use super::bounds::informed::Informed;
use super::bounds::{ByCounting, ByInforming, SymmetrySearch};
use super::depth_first::{Deepening, Greedy};
use super::game::Game;
use super::levels::Levels;
use super::listing::Lister;
use super::tables::Tables;
use crate::analysis::symmetry::discovery_work;
use crate::analysis::{Licence, Obstacle};
use crate::ir::Class;
use crate::limits::{Limits, Stop};
use crate::search::engine::{Pace, Plan, Role};
use crate::search::{Effort, Problem};

const INFORMED: &str = "informed";
const COUNTING: &str = "counting";
const BACKWARD: &str = "backward";
pub const DEEPENING: &str = "deepening";
pub const LEVELS: &str = "levels";
const GREEDY: &str = "greedy";
const SMALL_LISTING: &str = "small-listing";
const LISTING: &str = "listing";

/// The least work that a method of weight [`FULL`] has in the first round.
const FIRST_TURN: u64 = 1 << 20;
const FULL: u32 = 1024;
/// A prover's weight, divided by this, is that of the small listing.
const LISTING_SHARE: u32 = 16;
/// And by this, that of the plain deepening where the search by levels applies. It takes over if that retires.
const SHARE_BESIDE_LEVELS: u32 = 16;
/// The backward search is often quicker than a first strategy, so even a quick search lets it do this much.
const QUICK_BACKWARD_LEAD: u64 = 6 << 20;
/// Without tables the informed game is slow, so a search that counting guides first has the time for this many surveys.
const SURVEYS_BEFORE_INFORMING: u64 = 8;
/// A balanced search settles for the strategy that it has after the round in which its work passes this.
pub const BALANCED_WORK: u64 = 1 << 31;

/// Where the file declares symmetries, more are looked for this many times later.
pub const DECLARED_DELAY: u64 = 32;

type BeliefPlan<'a> = Plan<'a, Tables<'a>, Written>;

pub fn is_forced(limits: &Limits) -> bool {
    [BACKWARD, LEVELS, DEEPENING, GREEDY, LISTING].iter().any(|name| limits.switches.forces(name))
}

/// Also works out the bounds, since what they cost and show decides the plan.
pub fn draw_up<'a>(tables: &mut Tables<'a>, effort: Effort) -> Result<BeliefPlan<'a>, Stop> {
    tables.game.tabulate()?;
    let limits = tables.game.arena.problem.limits;
    let mut plan = Plan::new(limits);
    let pruning = may_prune(&tables.game);
    if pruning.is_err() || limits.switches.forces(LISTING) {
        plan.admit(LISTING, Role::Proves, Pace::ALONE, Lister::full());
        if let Err(obstacle) = pruning {
            plan.refuse(
                &[INFORMED, COUNTING, BACKWARD, LEVELS, DEEPENING, GREEDY],
                "every search that prunes",
                obstacle,
            );
        }
        return Ok(plan);
    }
    let informs_later = admit_bounds(&mut plan, tables)?;
    let game = &tables.game;
    let waits = informs_later && tables.guide.counting.is_some();
    let wait = if waits { game.survey_work().saturating_mul(SURVEYS_BEFORE_INFORMING) } else { 0 };
    admit_searches(&mut plan, game, effort, FIRST_TURN.max(2 * game.work).max(wait));
    let Problem { rules, symmetries, .. } = game.arena.problem;
    if symmetries.may_be_more && game.closed && rules.families.is_empty() {
        let delay = discovery_work(rules) * if symmetries.generators.is_empty() { 1 } else { DECLARED_DELAY };
        plan.admit("symmetry", Role::Argues, Pace::ALONE.after(FIRST_TURN + delay), SymmetrySearch);
    }
    if informs_later {
        plan.admit(INFORMED, Role::Argues, Pace::shared(1), ByInforming);
    }
    Ok(plan)
}

/// Whether anything but the plain listing may run.
fn may_prune(game: &Game) -> Licence<()> {
    let message = if game.faulty {
        "A move is at fault in some state, and only a full listing shows whether play can meet that."
    } else if game.arena.rules.class != Class::Belief && !is_forced(game.arena.problem.limits) {
        "Nothing is secret, so each set holds one state."
    } else {
        return Ok(());
    };
    Err(Obstacle::new(message, None))
}

/// Says whether the informed game applies but is put off, for want of tables.
fn admit_bounds<'a>(plan: &mut BeliefPlan<'a>, tables: &mut Tables<'a>) -> Result<bool, Stop> {
    let Tables { game, guide, .. } = tables;
    // The backward search uses no bound, so a test of it must not be settled by one.
    if game.arena.problem.limits.switches.forces(BACKWARD) {
        return Ok(false);
    }
    let mut informs_later = false;
    match Informed::licence(game) {
        Err(obstacle) => plan.refuse(&[INFORMED], ByInforming::TITLE, obstacle),
        Ok(()) if !game.tabled => informs_later = true,
        Ok(()) => {
            guide.informed = Informed::new(game)?;
            plan.admit(INFORMED, Role::Argues, Pace::ALONE, ByInforming);
        }
    }
    if guide.informed.as_ref().is_some_and(|informed| informed.lost_start(game).is_some()) {
        return Ok(false);
    }
    guide.adopt_symmetries(game, &[])?;
    let mut licence = Counting::licence(game);
    if licence.is_ok() && !guide.count(game)? {
        licence = Err(Obstacle::new("A move can merge two states that the player has not told apart.", None));
    }
    match licence {
        Ok(()) => plan.admit(COUNTING, Role::Argues, Pace::ALONE, ByCounting),
        Err(obstacle) => plan.refuse(&[COUNTING], ByCounting::TITLE, obstacle),
    }
    Ok(informs_later)
}

/// `first_turn` is the work that a method of full weight has in the first round.
fn admit_searches<'a>(plan: &mut BeliefPlan<'a>, game: &Game, effort: Effort, first_turn: u64) {
    let (proving, finding) = match effort {
        Effort::Quick => (FULL / 64, FULL),
        Effort::Balanced => (FULL, FULL / 4),
        Effort::Optimal => (FULL, FULL / 8),
    };
    let backward = Backward::licence(game);
    let small_listing = game.lists_every_move();
    let listing = proving / LISTING_SHARE;
    let total = proving + finding + u32::from(backward.is_ok()) * proving + u32::from(small_listing.is_ok()) * listing;
    let unit = first_turn / u64::from(FULL);
    let first_round = unit.saturating_mul(total.into());
    plan.begin_rounds_at(first_round);

    // Rounds double, so n of them take 2^n - 1 times as much as the first.
    let rounds_worth = (BALANCED_WORK.saturating_sub(game.work) / first_round + 2).next_power_of_two() - 1;
    let budget = |weight: u32| match effort {
        Effort::Quick => 0,
        Effort::Balanced => unit * rounds_worth * u64::from(weight),
        Effort::Optimal => u64::MAX,
    };
    let pace = |weight| Pace::shared(weight).with_budget(budget(weight));
    let lead = if effort == Effort::Quick { QUICK_BACKWARD_LEAD } else { 0 };
    match backward {
        Ok(()) => plan.admit(BACKWARD, Role::Proves, pace(proving).with_lead(lead), Backward::new(game)),
        Err(obstacle) => plan.refuse(&[BACKWARD], Backward::TITLE, obstacle),
    }
    let deepening = match Levels::licence(game) {
        Ok(()) => {
            plan.admit(LEVELS, Role::Proves, pace(proving), Levels::default());
            proving / SHARE_BESIDE_LEVELS
        }
        Err(obstacle) => {
            plan.refuse(&[LEVELS], Levels::TITLE, obstacle);
            proving
        }
    };
    plan.admit(DEEPENING, Role::Proves, pace(deepening), Deepening);
    match small_listing {
        Ok(()) => plan.admit(SMALL_LISTING, Role::Proves, pace(listing), Lister::small(game)),
        Err(obstacle) => plan.refuse(&[SMALL_LISTING], Lister::SMALL_TITLE, obstacle),
    }
    plan.admit(GREEDY, Role::Finds, pace(finding), Greedy { is_quick: effort == Effort::Quick });
    plan.admit(LISTING, Role::Proves, Pace::RESERVE.with_budget(budget(proving)), Lister::full());
}
