//! Search over sets of possible states, called beliefs: the strategy with the least worst case, the least average
//! or the best chance, or a proof of none.
//!
//! | Module | Holds |
//! | --- | --- |
//! | `game` | the rules as an AND/OR graph: what each action leaves of a set |
//! | `bounds` | lower bounds that are worked out once |
//! | `depth_first`, `levels`, `backward`, `listing` | the searches, which write what they prove in one `book` |
//! | `narrowing` | one faster search for every question, where the secret stays as it is |
//! | `chances` | averages and chances in any other game |
//! | `plan` | which of them run, and with what share of the work |
//! | `answer` | the strategy, or the reason why there is none |

mod answer;
mod backward;
mod book;
mod bounds;
mod chances;
mod depth_first;
mod game;
mod levels;
mod listing;
mod narrowing;
mod plan;
mod set;
mod tables;

use super::backend::{Backend, Explorer, Weigher};
use super::{Answer, Effort, Estimate, Explanation, Explored, Halt, Problem, Scope, Verdict, Witness};
use crate::analysis::{Licence, Obstacle};
use crate::ir::{Class, Start};
use crate::limits::Stop;
use crate::odds::{Fraction, Question};
pub use chances::POLICY_ITERATION;
use game::Game;
use listing::Listing;
use narrowing::Desk;
use tables::Tables;

/// The cost of what cannot be won.
const NEVER: u64 = u64::MAX;
/// The work between two looks at the limits, and between two entries in the ledger for a table that grows.
const POLL_WORK: u64 = 1 << 16;

/// Takes rules of any class.
pub struct Solver<'a> {
    problem: Problem<'a>,
}

impl<'a> Solver<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        Self { problem }
    }

    /// What `narrowing` works at, if that applies.
    fn desk(game: &mut Game<'a>, starts: &[Start], question: Question) -> Result<Licence<Desk<'a>>, Stop> {
        let Problem { rules, limits, .. } = game.arena.problem;
        if rules.class != Class::Belief {
            return Ok(Err(Obstacle::new("Nothing is secret.", None)));
        }
        if plan::is_forced(limits) || limits.switches.forces(POLICY_ITERATION) {
            return Ok(Err(Obstacle::new("Another method is forced.", None)));
        }
        Desk::new(game, starts, question)
    }
}

impl Backend for Solver<'_> {
    fn solve(&mut self, starts: &[Start], effort: Effort) -> Result<Answer<Witness>, Halt> {
        let mut game = Game::new(self.problem, starts, Question::Worst)?;
        if let Ok(desk) = Self::desk(&mut game, starts, Question::Worst)?
            && let Some((answer, _)) = desk.solve(&mut game, effort)?
        {
            return Ok(answer.map(|best| Witness::Strategy(best.strategy)));
        }
        let mut tables = Tables::new(game);
        let mut answer = plan::draw_up(&mut tables, effort)?.run(&mut tables)?;
        let tidies = answer.stopped.is_none() && !plan::is_forced(self.problem.limits);
        if tidies && matches!(answer.verdict, Verdict::Solved { cost, .. } if cost == answer.lower_bound) {
            answer = answer.map(|best| tables.tidied(best));
        }
        answer.nodes = tables.nodes();
        Ok(answer.map(|best| Witness::Strategy(best.strategy)))
    }

    fn explain(&mut self, starts: &[Start]) -> Result<Explanation, Halt> {
        let mut game = Game::new(self.problem, starts, Question::Worst)?;
        let obstacle = match Self::desk(&mut game, starts, Question::Worst)? {
            Ok(desk) => return Ok(desk.explain(&game)?),
            Err(obstacle) => obstacle,
        };
        let mut tables = Tables::new(game);
        let mut plan = plan::draw_up(&mut tables, Effort::default())?;
        plan.refuse(&[narrowing::FULL, narrowing::RISING, narrowing::GREEDY], narrowing::TITLE, obstacle);
        let mut explanation = plan.explain(&mut tables)?;
        // The search back from the goal has an equal share and goes first, but is only a partner.
        let deepening =
            explanation.admitted.iter().position(|method| [plan::LEVELS, plan::DEEPENING].contains(&method.name));
        explanation.main = deepening.unwrap_or(explanation.main);
        Ok(explanation)
    }

    fn explorer(&mut self) -> Option<&mut dyn Explorer> {
        Some(self)
    }

    fn weigher(&mut self) -> Option<&mut dyn Weigher> {
        Some(self)
    }
}

impl Weigher for Solver<'_> {
    fn weigh(
        &mut self,
        starts: &[Start],
        question: Question,
        effort: Effort,
    ) -> Result<(Answer<Witness>, Estimate), Halt> {
        let mut game = Game::new(self.problem, starts, question)?;
        let (answer, estimate) = match Self::desk(&mut game, starts, question)? {
            Ok(desk) => match desk.solve(&mut game, effort)? {
                Some((answer, estimate))
                    if question.is_chance() && estimate.loss.as_ref().is_some_and(Fraction::is_one) =>
                {
                    let verdict = if estimate.floor.is_one() { chances::hopeless(question) } else { Verdict::Unknown };
                    (Answer { verdict, ..answer }, Estimate { loss: None, ..estimate })
                }
                Some(found) => found,
                None => {
                    let reason =
                        "Some secret is never won, whatever is asked: `puzc solve` without `--average` says which."
                            .into();
                    (Answer { verdict: Verdict::Unsolvable { reason }, ..Answer::default() }, Estimate::default())
                }
            },
            Err(_) => chances::solve(game, starts, question, effort)?,
        };
        Ok((answer.map(|best| Witness::Strategy(best.strategy)), estimate))
    }
}

impl Explorer for Solver<'_> {
    fn explore(&mut self, starts: &[Start], scope: Scope) -> Result<Explored, Halt> {
        let mut game = Game::new(self.problem, starts, Question::Worst)?;
        game.tabulate()?;
        Listing::new(&game, scope.graph).explore(&mut game, scope).map(Explored::Beliefs)
    }
}

/// Adds costs. A sum that is too large stays below [`NEVER`], which is a claim.
fn plus(a: u64, b: u64) -> u64 {
    if a == NEVER || b == NEVER { NEVER } else { a.saturating_add(b).min(NEVER - 1) }
}
