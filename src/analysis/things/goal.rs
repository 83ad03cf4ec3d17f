//! Puts the goal as a choice of conjunctions, each of which tests only single places. What does not fit that form is left
//! out, so every goal passes one of them, and so may other states.

use itertools::Itertools;

use crate::analysis::cases::Guard;
use crate::analysis::facts::Facts;
use crate::analysis::{Licence, Obstacle, goals};
use crate::ir::{Expr, ExprId, Exprs, Nary, PlaceId};
use crate::limits::Stop;

const MOST_CONJUNCTIONS: usize = 256;

/// Only its tests count.
pub type Conjunction = Guard;

/// For every start that has the same contents as this one.
pub fn conjunctions(facts: &Facts, start: &[u16]) -> Result<Licence<Vec<Conjunction>>, Stop> {
    let rules = facts.rules;
    let mut exprs = rules.exprs.clone();
    let goal = goals::spelt_out(&mut exprs, goals::condition(rules).unwrap_or(ExprId::TRUE));
    let choices = choices(&mut exprs, goal);
    let conjunctions = choices.into_iter().map(|choice| Guard::of(&mut exprs, choice)).collect_vec();
    // What was left out may say more than the tests do, as when a goal only compares places.
    if conjunctions.iter().any(|conjunction| conjunction.rest != ExprId::TRUE)
        && let Some(goals) = facts.goals(start, MOST_CONJUNCTIONS)?
    {
        let test = |(&value, place): (&u16, PlaceId)| {
            (place, (0..rules.domain_size(place)).map(|other| other == usize::from(value)).collect())
        };
        let exactly = |goal: &Vec<u16>| Guard { tests: goal.iter().zip(0..).map(test).collect(), rest: ExprId::TRUE };
        return Ok(Ok(goals.iter().map(exactly).collect()));
    }
    Ok(if conjunctions.iter().any(|conjunction| conjunction.tests.is_empty()) {
        Err(Obstacle::new("The goal does not say where anything must be.", rules.origins.goal))
    } else {
        Ok(conjunctions)
    })
}

/// Conditions of which one holds just when this does.
fn choices(exprs: &mut Exprs, condition: ExprId) -> Vec<ExprId> {
    match exprs[condition].clone() {
        Expr::Nary(Nary::Or, operands) => {
            let all =
                operands.iter().flat_map(|&operand| choices(exprs, operand)).take(MOST_CONJUNCTIONS + 1).collect_vec();
            if all.len() > MOST_CONJUNCTIONS { vec![condition] } else { all }
        }
        Expr::Nary(Nary::And, operands) => {
            let (forks, mut common): (Vec<_>, Vec<_>) =
                operands.iter().partition(|&&operand| matches!(exprs[operand], Expr::Nary(Nary::Or, _)));
            let mut all = vec![ExprId::TRUE];
            for fork in forks {
                let own = choices(exprs, fork);
                if all.len() * own.len() > MOST_CONJUNCTIONS {
                    common.push(fork);
                } else {
                    all = all.into_iter().cartesian_product(own).map(|(a, b)| exprs.and([a, b])).collect();
                }
            }
            let common = exprs.and(common);
            all.into_iter()
                .map(|choice| exprs.and([common, choice]))
                .filter(|&choice| choice != ExprId::FALSE)
                .collect()
        }
        _ => vec![condition],
    }
}
