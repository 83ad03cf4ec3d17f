//! The second part of the plan, for puzzles whose moves rearrange pieces.

use super::{Budgets, First, GENERAL, GROUP, GROUP_WITHIN_REACH, PathPlan, Planner, breadth_budgets};
use crate::analysis::Obstacle;
use crate::limits::Stop;
use crate::search::Effort;
use crate::search::engine::{Pace, Role};
use crate::search::path::Tables;
use crate::search::path::permutation::shapes::{self, ByShape};
use crate::search::path::permutation::{
    GroupBeam, GroupDeepening, GroupTables, InPhases, PatternDeepening, PieceByPiece,
};

const BEFORE_SHAPES: Budgets = Budgets { balanced: 64_000_000, ..GENERAL };

impl Planner {
    /// Gives the work after which the finders begin.
    pub(super) fn add_group(self, plan: &mut PathPlan<'_>, group: &GroupTables<'_>) -> Result<u64, Stop> {
        let deepening = group.deepening_licence()?;
        let after = match self.first {
            First::Group => self.budget(if group.is_within_reach()? { GROUP_WITHIN_REACH } else { GROUP }),
            _ if self.effort == Effort::Optimal && deepening.is_ok() => u64::MAX,
            _ => self.budget(breadth_budgets(group)?),
        };
        match deepening {
            Ok(()) if self.first == First::Group => {}
            Ok(()) => {
                let pace = self.prover(GROUP).with_lead(self.budget(GROUP)).after(after);
                plan.admit("group", Role::Proves, pace, GroupDeepening::default());
            }
            Err(obstacle) => plan.refuse(&["group"], "iterative deepening on pieces", obstacle),
        }
        self.add_pattern_deepening(plan, group)?;
        let suits_phases = self.first == First::Group && !group.is_within_reach()?
            || group.is_vast()?
            || group.problem.limits.switches.forces("phases");
        if !suits_phases || !group.puzzle.has_no_never() {
            plan.refuse(
                &["phases"],
                "solving in phases",
                Obstacle::new("It is for spaces too large to search from both ends, with no `never`.", None),
            );
        } else if !self.is_hasty {
            let budget = if self.effort == Effort::Optimal { 0 } else { u64::MAX };
            plan.admit("phases", Role::Finds, Pace::ALONE.after(after).with_budget(budget), InPhases::new(self.effort));
        }
        match group.beam_licence()? {
            Ok(()) => {
                let polishes = self.effort == Effort::Balanced || self.effort == Effort::Quick && !suits_phases;
                let budget = if polishes { u64::MAX } else { 0 };
                plan.admit(
                    "group-beam",
                    Role::Finds,
                    Pace::ALONE.after(after).with_budget(budget),
                    GroupBeam::new(self.effort),
                );
            }
            Err(obstacle) => plan.refuse(&["group-beam"], "beam search on pieces", obstacle),
        }
        if group.puzzle.has_no_never() {
            plan.admit("minkwitz", Role::Finds, Pace::ALONE.after(after).with_budget(0), PieceByPiece);
        } else {
            let message = "Some states are forbidden, so the group can neither count the states nor supply a solution.";
            plan.refuse(
                &["minkwitz"],
                "solving one piece at a time",
                Obstacle::new(message, group.puzzle.rules.origins.never),
            );
        }
        Ok(after)
    }

    fn add_pattern_deepening(self, plan: &mut PathPlan<'_>, group: &GroupTables<'_>) -> Result<(), Stop> {
        let is_wanted = self.first == First::Group && self.effort != Effort::Quick && group.is_vast()?
            || group.problem.limits.switches.forces("group-patterns");
        match group.patterns_licence()? {
            _ if !is_wanted => {}
            Ok(()) => {
                let rival = Pace { is_optional: true, ..self.prover(GROUP) };
                plan.admit("group-patterns", Role::Proves, rival, PatternDeepening::default());
            }
            Err(obstacle) => {
                plan.refuse(&["group-patterns"], "deepening by the distances of groups of pieces", obstacle)
            }
        }
        Ok(())
    }

    /// Things that slide have a shape too, but better methods of their own.
    pub(super) fn add_shapes<'a>(self, plan: &mut PathPlan<'a>, tables: &Tables<'a>) -> Result<(), Stop> {
        let is_covered = tables.linear.is_ok() || tables.bounds()?.bounds.slides.is_ok();
        if (!is_covered || tables.problem.limits.switches.forces("shapes"))
            && shapes::licence(tables.problem.rules).is_ok()
        {
            let budget = if self.effort == Effort::Optimal { 0 } else { u64::MAX };
            plan.admit(
                "shapes",
                Role::Finds,
                Pace::ALONE.after(self.budget(BEFORE_SHAPES)).with_budget(budget),
                ByShape,
            );
        }
        Ok(())
    }
}
