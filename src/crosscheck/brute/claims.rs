//! Whether claims hold, and how many classes of solutions they leave.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::sequences::Graph;
use crate::crosscheck::table::{Ending, Moment, Play, Table};
use crate::meaning::tree::GoalKind;

/// Nothing if that depends on how observations and choices may be renamed, or on a `secret` group.
pub fn holds(table: &Table, claim: usize) -> Option<bool> {
    // A move is illegal if a secret can make it so. What else it could lead to is in the table, but is not reached.
    let is_mixed = |plays: &Vec<Play>| {
        plays.iter().any(|play| play.ending == Ending::Illegal)
            && plays.iter().any(|play| matches!(play.ending, Ending::State(_)) && play.moments.iter().any(is_hidden))
    };
    holds_throughout(table, claim).filter(|&holds| holds || !table.plays.iter().flatten().any(is_mixed))
}

fn holds_throughout(table: &Table, claim: usize) -> Option<bool> {
    let Some(images) = state_images(table, claim) else { return Some(false) };
    let answers = || images.iter().enumerate().map(|(state, &image)| (&table.answers[state], &table.answers[image]));
    let keeps_goal = match table.kind {
        GoalKind::Known => [answers().unique_by(|it| it.0).count(), answers().unique_by(|it| it.1).count()]
            .iter()
            .all(|&count| count == answers().unique().count()),
        _ => answers().all(|(before, after)| before == after),
    };
    if !keeps_goal {
        return Some(false);
    }
    if table.blind().is_some() || !moments(table).all(is_hidden) {
        return None;
    }
    let unmoved = (0..images.len()).collect_vec();
    let effects = |images: &[usize]| {
        let effect = |action: usize| {
            let outcome = |state: usize| {
                let endings = table.plays[state][action].iter().map(|play| match play.ending {
                    Ending::State(end) => Ending::State(images[end]),
                    other => other,
                });
                let endings = BTreeSet::from_iter(endings);
                let worst = [Ending::Fault, Ending::Illegal].into_iter().find(|bad| endings.contains(bad));
                (images[state], worst.map_or(endings, |worst| [worst].into()))
            };
            (table.costs[action], (0..images.len()).map(outcome).sorted().collect_vec())
        };
        (0..table.costs.len()).map(effect).sorted().collect_vec()
    };
    let keeps_never = (0..images.len()).all(|state| table.forbidden[state] == table.forbidden[images[state]]);
    Some(keeps_never && effects(&images) == effects(&unmoved))
}

/// The symmetries that fix the start, as permutations of the graph's turns. Nothing if a claim does not map turns to
/// turns, or the group is too large to list.
pub fn fixing_start(table: &Table, graph: &Graph) -> Option<Vec<Vec<usize>>> {
    let start = table.starts[0].1;
    let generator = |claim| {
        let mut images = state_images(table, claim)?;
        images.push(images.len());
        let by_effect = |images: &[usize]| {
            let mut effects =
                (0..graph.turns.len()).map(|turn| (graph.cost_of(turn), BTreeSet::new(), turn)).collect_vec();
            for (state, edges) in graph.edges.iter().enumerate() {
                for &(turn, to) in edges {
                    effects[turn].1.insert((images[state], images[to]));
                }
            }
            effects.into_iter().sorted()
        };
        // What they show may tell apart two turns that do the same, and then decides which goes to which.
        let observes = moments(table).any(|moment| matches!(moment, Moment::Saw(_)));
        if observes && !by_effect(&images).map(|(cost, effect, _)| (cost, effect)).all_unique() {
            return None;
        }
        let mut turns = vec![0; graph.turns.len()];
        for (from, to) in by_effect(&images).zip(by_effect(&(0..images.len()).collect_vec())) {
            turns[from.2] = ((from.0, from.1) == (to.0, to.1)).then_some(to.2)?;
        }
        Some((images, turns))
    };
    let generators: Vec<_> = (0..table.images[0].len()).map(generator).collect::<Option<_>>()?;
    let elements = closure(start, graph.turns.len(), &generators)?;
    Some(elements.into_iter().filter(|element| element.0 == start).map(|element| element.1).collect())
}

/// Each element of a group: where it sends `start`, and each turn.
pub fn closure(
    start: usize,
    turns: usize,
    generators: &[(Vec<usize>, Vec<usize>)],
) -> Option<BTreeSet<(usize, Vec<usize>)>> {
    let mut waiting = vec![(start, (0..turns).collect_vec())];
    let mut elements = BTreeSet::new();
    while let Some((state, turns)) = waiting.pop() {
        if elements.insert((state, turns.clone())) {
            let follow = |(states, images): &(Vec<usize>, Vec<usize>)| {
                (states[state], turns.iter().map(|&turn| images[turn]).collect())
            };
            waiting.extend(generators.iter().map(follow));
        }
        if elements.len() > 2000 {
            return None;
        }
    }
    Some(elements)
}

pub fn count_classes(solutions: &[Vec<usize>], group: &[Vec<usize>], ordered: bool) -> usize {
    let image = |solution: &[usize], element: &[usize]| {
        let turns = solution.iter().map(|&turn| element[turn]);
        if ordered { turns.collect_vec() } else { turns.sorted().collect() }
    };
    solutions.iter().map(|solution| group.iter().map(|element| image(solution, element)).min()).unique().count()
}

fn moments(table: &Table) -> impl Iterator<Item = &Moment> {
    table.plays.iter().flatten().flatten().flat_map(|play| &play.moments)
}

fn is_hidden(moment: &Moment) -> bool {
    matches!(moment, Moment::Hidden(_))
}

fn state_images(table: &Table, claim: usize) -> Option<Vec<usize>> {
    table.images.iter().map(|images| images[claim]).collect::<Option<Vec<_>>>().filter(|all| all.iter().all_unique())
}
