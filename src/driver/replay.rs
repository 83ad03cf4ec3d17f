//! Has the interpreter replay a solution from its printed text, and holds the search to what that shows.

use super::{Puzzle, Searcher, Solution};
use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::odds::{Number, Question};
use crate::reference::verify::{Judgement, Verifier, Worth};
use crate::search::{Answer, Estimate, Verdict};
use crate::solution::Written;

/// How far, in proportion, a rounded value may seem to pass its bound.
const ROUNDING: f64 = 1e-9;

pub(super) struct Checker<'a> {
    verifier: Verifier<'a>,
    is_open: bool,
    keeps_steps: bool,
}

impl<'a> Checker<'a> {
    pub fn new(puzzle: &'a Puzzle, searcher: &Searcher<'_>) -> Self {
        let verifier = puzzle.verifier(searcher.problem.limits.with_grace(super::GRACE));
        Self { verifier, is_open: !puzzle.is_hidden(), keeps_steps: searcher.keeps_steps }
    }

    pub fn check_answer(&mut self, mut answer: Answer<Solution>) -> Result<Answer<Solution>, Failure> {
        if let Verdict::Solved { solution, cost } = &mut answer.verdict {
            self.check(solution, answer.lower_bound, cost)?;
        }
        Ok(answer)
    }

    /// The cost becomes the interpreter's, which must lie between the search's lower bound and its own figure.
    pub fn check(&mut self, solution: &mut Solution, lower_bound: u64, claimed: &mut u64) -> Result<(), Failure> {
        if let (Some(moves), Some(slides)) = (&solution.moves, solution.disassembly())
            && let Some(fault) = self.verifier.fault_in_disassembly(moves, slides)?
        {
            return Err(wrong_answer(&fault));
        }
        let written = self.read(solution)?;
        let judgement = match (self.is_open && written.is_list, self.keeps_steps) {
            (true, all) => self.verifier.replay(&written, all, &mut solution.states),
            (false, true) => self.verifier.judge_and_recall(&written, &mut solution.knowledge),
            (false, false) => self.verifier.judge(&written),
        };
        match judgement? {
            Judgement::Valid { cost } if (lower_bound..=*claimed).contains(&cost) => {
                *claimed = cost;
                Ok(())
            }
            Judgement::Valid { cost } => Err(wrong_answer(&format!("it costs {cost}, not {lower_bound} to {claimed}"))),
            Judgement::Invalid(defeat) => Err(wrong_answer(&defeat.fault)),
            _ => unreachable!("it was judged against an adversary"),
        }
    }

    /// The worth must be what the search says, and within its bound.
    pub fn weigh(&mut self, solution: &mut Solution, question: Question, claimed: &Estimate) -> Result<Worth, Failure> {
        if self.is_open {
            self.check(solution, 0, &mut { u64::MAX })?;
        }
        let written = self.read(solution)?;
        let knowledge = (self.keeps_steps && !self.is_open).then_some(&mut solution.knowledge);
        let worth = match self.verifier.weigh(&written, question, claimed.is_exact, knowledge)? {
            Judgement::Weighed(worth) => *worth,
            Judgement::Invalid(defeat) => return Err(wrong_answer(&defeat.fault)),
            _ => unreachable!("it was judged against chance"),
        };
        let loss = question.figure(&worth.value);
        let agrees = match claimed.is_exact {
            true => claimed.loss.as_ref() == Some(&loss) && loss >= claimed.floor,
            false => f64::of(&claimed.floor) - f64::of(&loss) <= ROUNDING * f64::of(&loss).max(1.0),
        };
        if agrees {
            Ok(worth)
        } else {
            Err(wrong_answer(&format!("it is worth {}, which the search did not find", worth.value)))
        }
    }

    fn read(&self, solution: &Solution) -> Result<Written, Failure> {
        self.verifier.read_own(&solution.text).map_err(|mistake| wrong_answer(&mistake.message))
    }
}

pub(super) fn wrong_answer(cause: &str) -> Failure {
    Diagnostic::new(Code::Internal, "the search found a solution that the interpreter does not accept")
        .note(cause)
        .help("this is a fault in puzc, not in the puzzle; `--no-symmetry` or another `--backend` may avoid it")
        .into()
}
