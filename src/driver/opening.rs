//! `--opening`: the best solution that begins with given moves.
//!
//! The interpreter plays the opening. Each thing that the player can then believe is a start, known by its number, and
//! one search from all of them gives the rest of the strategy.

use std::collections::BTreeMap;

use super::lookahead::{self, Lookahead, Loss, Then, Way, is_refusal, rate};
use super::solve::Found;
use super::{Puzzle, Searcher, Solution};
use crate::diagnostic::{Failure, Source};
use crate::ir::Start;
use crate::odds::Fraction;
use crate::search::{Answer, Effort, Estimate, Verdict};
use crate::solution::{Branch, Plan, Strategy, StrategyStep, asked};

impl Searcher<'_> {
    pub(super) fn search_after(&mut self, puzzle: &Puzzle, opening: &Source, effort: Effort) -> Result<Found, Failure> {
        let question = puzzle.question;
        let moves = puzzle.verifier(self.problem.limits.clone()).opening(opening)?;
        let mut lookahead = Lookahead::new(puzzle, self);
        let mut tree = lookahead.tree(&moves).map_err(|failure| blamed(failure, opening))?;
        let mut floor = Loss::Infinite;
        if lookahead.has_options {
            [_, floor] = rate(&mut tree, question, &mut |starts, spent| lookahead.search(starts, spent, effort))?;
        }
        let mut starts = Vec::new();
        let mut leaves = 0;
        let mut cost = 0;
        rate(&mut tree, question, &mut |own, spent| {
            starts.extend(own.iter().map(|start| Start { seen: vec![leaves.to_string()], ..start.clone() }));
            leaves += 1;
            cost = spent;
            Ok(lookahead::hopeless(question))
        })?;
        let nothing_left =
            Answer { verdict: Verdict::Solved { solution: Solution::default(), cost: 0 }, ..Answer::default() };
        let Found { answer, estimate } =
            if leaves == 0 { nothing_left.into() } else { self.search(puzzle, &starts, cost, effort)? };
        let rest = match answer.verdict {
            Verdict::Unsolvable { .. } => lookahead::hopeless(question),
            _ => [estimate.loss.map_or(Loss::Infinite, Loss::Finite), Loss::Finite(estimate.floor)],
        };
        let [loss, own_floor] = rate(&mut tree, question, &mut |_, _| Ok(rest.clone()))?;
        let floor = floor.min(own_floor);
        let is_hopeless = floor == lookahead::hopeless(question)[0];
        let [loss, floor] = [loss, floor].map(|loss| if let Loss::Finite(loss) = loss { Some(loss) } else { None });
        let solved =
            |rest: Option<Solution>| Verdict::Solved { solution: joined(puzzle, &tree, rest), cost: whole(&loss) };
        let verdict = match answer.verdict {
            Verdict::Unsolvable { reason } if is_hopeless => {
                Verdict::Unsolvable { reason: format!("The opening leads nowhere. {reason}") }
            }
            Verdict::Unsolvable { .. } if loss.is_some() => solved(None),
            Verdict::Solved { solution, .. } => solved(Some(solution)),
            _ => Verdict::Unknown,
        };
        Ok(Found {
            answer: Answer { verdict, lower_bound: whole(&floor), ..answer },
            estimate: Estimate { floor: floor.unwrap_or_default(), loss, is_exact: estimate.is_exact },
        })
    }
}

fn whole(cost: &Option<Fraction>) -> u64 {
    cost.as_ref().map_or(0, |cost| u64::try_from(cost.floor()).unwrap_or(u64::MAX))
}

fn blamed(failure: Failure, opening: &Source) -> Failure {
    match (is_refusal(&failure), failure) {
        (true, Failure::Invalid(errors)) => Failure::Invalid(
            errors
                .into_iter()
                .map(|error| error.label(opening.whole(), "the opening is made whatever is seen"))
                .collect(),
        ),
        (_, failure) => failure,
    }
}

/// The opening and then the rest. Without a rest, the player gives up after the opening.
fn joined(puzzle: &Puzzle, tree: &[Way], rest: Option<Solution>) -> Solution {
    if !puzzle.is_hidden() {
        let mut moves = only_line(tree);
        moves.extend(rest.and_then(|rest| rest.moves).unwrap_or_default());
        return Solution::of_moves(moves);
    }
    let rest = rest.and_then(|rest| rest.strategy).unwrap_or(Strategy { start: Plan::GiveUp, steps: Vec::new() });
    let mut writer = Writer { rest: &rest, steps: Vec::new(), leaves: 0, first_of_rest: count_moves(tree) };
    let start = writer.branching(tree);
    let Writer { mut steps, first_of_rest, .. } = writer;
    let shifted = |step: &StrategyStep| StrategyStep {
        then: step.then.renumbered(&mut |next| next + first_of_rest),
        ..step.clone()
    };
    steps.extend(rest.steps.iter().map(shifted));
    for at in (0..first_of_rest).rev() {
        let mut most = Some(0);
        steps[at].then.for_each_end(&mut |end| {
            if let Plan::Go(next) = end {
                most = most.zip(steps[*next].left).map(|(most, left)| left.max(most));
            }
        });
        steps[at].left = steps[at].left.zip(most).map(|(own, most)| own.saturating_add(most));
    }
    Solution::of_strategy(Strategy { start, steps })
}

/// The moves with their choices, where nothing is hidden.
fn only_line(mut ways: &[Way]) -> Vec<String> {
    let mut moves: Vec<(&str, Vec<String>)> = Vec::new();
    loop {
        ways = match &ways[0].then {
            Then::Move { text, ways, .. } => {
                moves.push((text, Vec::new()));
                ways
            }
            Then::Asks { answers, .. } => {
                moves.last_mut().expect("a move asks").1.push(answers[0].0.to_string());
                &answers[0].1
            }
            _ => break,
        };
    }
    let text = |(name, choices): (&str, Vec<String>)| {
        if choices.is_empty() { name.into() } else { format!("{name}[{}]", choices.join(", ")) }
    };
    moves.into_iter().map(text).collect()
}

fn count_moves(ways: &[Way]) -> usize {
    let count = |way: &Way| match &way.then {
        Then::Move { ways, .. } => 1 + count_moves(ways),
        Then::Asks { answers, .. } => count_moves(&answers[0].1),
        _ => 0,
    };
    ways.iter().map(count).sum()
}

/// Writes the steps of the opening, each with its own cost for its `left`. It meets the leaves in the order of their numbers.
struct Writer<'w> {
    rest: &'w Strategy,
    steps: Vec<StrategyStep>,
    leaves: usize,
    first_of_rest: usize,
}

/// What is still to be seen on a way, what is seen if nothing more is, and the plan for then.
type Ending<'w> = (&'w [String], String, Plan);

impl Writer<'_> {
    fn branching(&mut self, ways: &[Way]) -> Plan {
        let mut endings = Vec::new();
        for way in ways {
            let silence = if let Then::Asks { site, .. } = way.then { asked(site) } else { String::new() };
            endings.extend(self.plan(&way.then).map(|plan| (&way.seen[..], silence, plan)));
        }
        by_observation(endings)
    }

    fn plan(&mut self, then: &Then) -> Option<Plan> {
        Some(match then {
            Then::Ends => return None,
            Then::Done(answer) => Plan::Done { answer: answer.clone() },
            Then::Asks { answers, .. } => {
                Plan::Choose { value: answers[0].0.to_string(), then: Box::new(self.branching(&answers[0].1)) }
            }
            Then::Move { text, cost, ways } => {
                let step = self.steps.len();
                self.steps.push(StrategyStep { action: text.clone(), left: Some(*cost), then: Plan::GiveUp });
                self.steps[step].then = self.branching(ways);
                Plan::Go(step)
            }
            Then::Leaf(..) => {
                let plan = self.rest.start.branch(&[&self.leaves.to_string()]).unwrap_or(&self.rest.start);
                self.leaves += 1;
                plan.renumbered(&mut |step| step + self.first_of_rest)
            }
        })
    }
}

fn by_observation(mut endings: Vec<Ending>) -> Plan {
    if matches!(endings[..], [] | [([], ..)]) {
        return endings.pop().map_or(Plan::Done { answer: None }, |ending| ending.2);
    }
    let mut groups = BTreeMap::<String, Vec<Ending>>::new();
    for (seen, silence, plan) in endings {
        let (first, rest) = seen.split_first().unwrap_or((&silence, &[]));
        groups.entry(first.clone()).or_default().push((&seen[seen.len() - rest.len()..], silence.clone(), plan));
    }
    let branches = groups.into_iter().map(|(seen, endings)| Branch { when: vec![seen], then: by_observation(endings) });
    Plan::See { branches: branches.collect(), otherwise: None }
}
