//! Turns steps as the search found them into a [`Strategy`] that is as short to read as they allow.
//!
//! Equal steps are shared, an observation that changes nothing is dropped, and the commonest branch becomes `else`.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{ExprId, Goal};
use crate::odds::{Components, dearest};
use crate::search::belief::NEVER;
use crate::search::belief::game::arena::{Action, Arena, BETWEEN, ENDED, Signal};
use crate::solution::{Branch, Plan, Strategy, StrategyStep, asked};

/// A plan with a branch for each thing that can happen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Draft {
    See(Vec<(String, Draft)>),
    Choose(String, Box<Draft>),
    Go(usize),
    Done(Option<String>),
    /// Play has ended, so any way of ending the move will do.
    Over,
    GiveUp,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DraftStep {
    pub action: String,
    pub cost: u64,
    pub then: Draft,
}

/// A strategy, with its worst case, or `NEVER` if that has no bound, and the number of lines that it takes to write.
#[derive(Clone)]
pub struct Written {
    pub strategy: Strategy,
    pub cost: u64,
    pub lines: usize,
}

impl Draft {
    /// Plays an action at the choice that `signal` announced, and goes on like this.
    pub fn choosing(arena: &Arena, signal: Signal, action: &Action, then: Self) -> Self {
        let choose = |then, label: u32| Self::Choose(arena.rules.labels[label as usize].clone(), Box::new(then));
        arena.answers(signal, action).into_iter().rfold(then, choose)
    }

    /// Branches on what the player notices.
    pub fn branching(arena: &Arena, leaves: Vec<(Signal, Draft)>) -> Self {
        let leaves = leaves.into_iter().map(|(signal, draft)| (arena.sights.texts(signal.history), signal.kind, draft));
        Self::after(arena, 0, leaves.collect())
    }

    /// The leaves agree on their first `depth` observations.
    fn after(arena: &Arena, depth: usize, leaves: Vec<(Vec<&str>, u32, Draft)>) -> Self {
        let (mut silent, observing): (Vec<_>, Vec<_>) = leaves.into_iter().partition(|leaf| leaf.0.len() == depth);
        // A play that `win` ends needs no plan. One that the bell ends needs any plan that lets the move finish.
        let bell = matches!(arena.rules.goal, Goal::Bell(goal) if goal != ExprId::FALSE);
        if silent.iter().any(|leaf| leaf.1 == BETWEEN) || !bell && silent.len() + observing.len() > 1 {
            silent.retain(|leaf| leaf.1 != ENDED);
        }
        if observing.is_empty() && silent.len() <= 1 {
            return silent.pop().map_or(Self::Over, |leaf| leaf.2);
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        observing
            .into_iter()
            .for_each(|leaf| groups.entry(reading_order(arena, leaf.0[depth])).or_default().push(leaf));
        let mut branches = Vec::new();
        for ((_, text), leaves) in groups {
            branches.push((text.to_owned(), Self::after(arena, depth + 1, leaves)));
        }
        let alone = silent.len() == 1;
        for (_, kind, draft) in silent {
            let asks = !alone && kind != BETWEEN && kind != ENDED;
            branches.push((if asks { asked(arena.choice(kind).site) } else { String::new() }, draft));
        }
        Self::See(branches)
    }

    /// How many lines its branches take.
    pub fn lines(&self) -> usize {
        lines(&self.clone().simplified(&|step| step).plan(&|step| step))
    }

    fn simplified(self, shared: &dyn Fn(usize) -> usize) -> Self {
        match self {
            Self::Go(step) => Self::Go(shared(step)),
            Self::Choose(value, then) => Self::Choose(value, Box::new(then.simplified(shared))),
            Self::See(branches) => {
                let branches = branches.into_iter().map(|(text, draft)| (text, draft.simplified(shared))).collect_vec();
                let common =
                    branches[1..].iter().try_fold(branches[0].1.clone(), |common, (_, draft)| common.and(draft));
                common.filter(|common| !matches!(common, Self::See(_))).unwrap_or(Self::See(branches))
            }
            other => other,
        }
    }

    /// One plan that does the work of both.
    fn and(self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Over, Self::Go(_) | Self::Done(_) | Self::GiveUp) => Some(other.clone()),
            (this @ (Self::Go(_) | Self::Done(_) | Self::GiveUp), Self::Over) => Some(this),
            (Self::Choose(value, then), Self::Choose(same, other)) if value == *same => {
                Some(Self::Choose(value, Box::new(then.and(other)?)))
            }
            (this, _) => (this == *other).then_some(this),
        }
    }

    fn targets(&self, found: &mut Vec<usize>) {
        match self {
            Self::See(branches) => branches.iter().for_each(|(_, draft)| draft.targets(found)),
            Self::Choose(_, then) => then.targets(found),
            Self::Go(step) => found.push(*step),
            Self::Done(_) | Self::Over | Self::GiveUp => {}
        }
    }

    fn plan(&self, number: &dyn Fn(usize) -> usize) -> Plan {
        match self {
            Self::Go(step) => Plan::Go(number(*step)),
            Self::Done(answer) => Plan::Done { answer: answer.clone() },
            Self::Over => Plan::Done { answer: None },
            Self::GiveUp => Plan::GiveUp,
            Self::Choose(value, then) => Plan::Choose { value: value.clone(), then: Box::new(then.plan(number)) },
            Self::See(drafts) => {
                let mut groups = IndexMap::<Plan, Vec<String>, FxBuildHasher>::default();
                drafts
                    .iter()
                    .for_each(|(text, draft)| groups.entry(draft.plan(number)).or_default().push(text.clone()));
                let mut branches = groups.into_iter().map(|(then, when)| Branch { when, then }).collect_vec();
                // Being asked is looked up under "nothing" before `else`, so it keeps its own branch.
                let foldable = |branch: &Branch| {
                    if branch.when.iter().any(|text| text.starts_with("asked ")) { 0 } else { branch.when.len() }
                };
                let commonest = branches.iter().map(foldable).position_max().filter(|&at| foldable(&branches[at]) > 1);
                let otherwise = commonest.map(|at| Box::new(branches.remove(at).then));
                Plan::See { branches, otherwise }
            }
        }
    }
}

/// `steps` holds each step with its number. They may go round in loops.
pub fn finish(start: Draft, steps: Vec<(usize, DraftStep)>) -> Written {
    let (shared, distinct) = share(steps);
    let start = start.simplified(&|step| shared[step]);
    let targets = distinct.iter().map(|step| targets_of(&step.then)).collect_vec();
    let costs = distinct.iter().map(|step| step.cost).collect_vec();
    let left = dearest(&costs, |step| targets[step as usize].iter().map(|&next| next as u32));
    let worst = targets_of(&start).into_iter().map(|step| left[step].unwrap_or(NEVER)).max().unwrap_or(0);

    // Depth first, so that a branch is read to its end; a shared step comes after all that lead to it.
    let mut order = Vec::new();
    let mut seen = vec![false; distinct.len()];
    let mut path = vec![(None, targets_of(&start))];
    while let Some((step, rest)) = path.last_mut() {
        match rest.pop() {
            Some(next) if std::mem::replace(&mut seen[next], true) => {}
            Some(next) => path.push((Some(next), targets[next].clone())),
            None => {
                order.extend(*step);
                path.pop();
            }
        }
    }
    order.reverse();
    let mut numbers = vec![0; distinct.len()];
    order.iter().enumerate().for_each(|(number, &step)| numbers[step] = number);
    let step = |&step: &usize| StrategyStep {
        action: distinct[step].action.clone(),
        left: left[step],
        then: distinct[step].then.plan(&|step| numbers[step]),
    };
    let strategy = Strategy { start: start.plan(&|step| numbers[step]), steps: order.iter().map(step).collect() };
    let lines = lines(&strategy.start) + strategy.steps.iter().map(|step| 1 + lines(&step.then)).sum::<usize>();
    Written { strategy, cost: worst, lines }
}

fn targets_of(draft: &Draft) -> Vec<usize> {
    let mut found = Vec::new();
    draft.targets(&mut found);
    found
}

/// The steps that differ, and for each number the index of its own among them.
fn share(steps: Vec<(usize, DraftStep)>) -> (Vec<usize>, Vec<DraftStep>) {
    let mut by_number = vec![None; steps.iter().map(|(number, _)| number + 1).max().unwrap_or(0)];
    steps.into_iter().for_each(|(number, step)| by_number[number] = Some(step));
    let targets =
        by_number.iter().map(|step| step.as_ref().map_or_else(Vec::new, |step| targets_of(&step.then))).collect_vec();
    let mut shared = vec![0; by_number.len()];
    let mut distinct = Vec::new();
    let mut known = FxHashMap::default();
    for members in Components::of(targets.len(), |step| targets[step as usize].iter().map(|&next| next as u32)).iter() {
        let mut members =
            members.iter().filter_map(|&step| Some((step as usize, by_number[step as usize].take()?))).collect_vec();
        if matches!(&members[..], [(only, _)] if !targets[*only].contains(only)) {
            let (number, step) = members.remove(0);
            let then = step.then.simplified(&|step| shared[step]);
            shared[number] = *known.entry(DraftStep { then, ..step }).or_insert_with_key(|step| {
                distinct.push(step.clone());
                distinct.len() - 1
            });
        } else {
            let looping = share_in_loop(&members, distinct.len(), &mut shared);
            distinct.extend(looping);
        }
    }
    (shared, distinct)
}

/// Takes the steps of a loop for one, and parts them until those that are still together do the same (Moore's algorithm).
fn share_in_loop(members: &[(usize, DraftStep)], first: usize, shared: &mut [usize]) -> Vec<DraftStep> {
    const MOST_TO_SHARE: usize = 500;
    let is_long = members.len() > MOST_TO_SHARE;
    members.iter().enumerate().for_each(|(at, (number, _))| shared[*number] = first + if is_long { at } else { 0 });
    loop {
        let mut classes = IndexSet::<_, FxBuildHasher>::default();
        let class = |(number, step): &(usize, DraftStep)| {
            let then = step.then.clone().simplified(&|step| shared[step]);
            first + classes.insert_full((shared[*number], DraftStep { then, ..step.clone() })).0
        };
        let numbers = members.iter().map(class).collect_vec();
        if members.iter().zip(&numbers).all(|((number, _), &class)| shared[*number] == class) {
            return classes.into_iter().map(|(_, step)| step).collect();
        }
        members.iter().zip(numbers).for_each(|((number, _), class)| shared[*number] = class);
    }
}

fn lines(plan: &Plan) -> usize {
    match plan {
        Plan::See { branches, otherwise } => {
            branches.iter().map(|branch| &branch.then).chain(otherwise.as_deref()).map(|plan| 1 + lines(plan)).sum()
        }
        Plan::Choose { then, .. } => lines(then),
        Plan::Go(_) | Plan::Done { .. } | Plan::GiveUp => 0,
    }
}

/// Sorts observations as a person would: numbers by value, and names as their domain lists them.
fn reading_order<'t>(arena: &Arena, text: &'t str) -> (Vec<i64>, &'t str) {
    let words =
        text.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter)).filter(|word| !word.is_empty());
    let domains = arena.rules.places.iter().map(|place| &place.domain).filter(|domain| domain.len() <= 256);
    let position = |word| domains.clone().find_map(|domain| domain.iter().position(|value| value == word));
    (words.map(|word| word.parse().unwrap_or_else(|_| position(word).unwrap_or(0) as i64)).collect(), text)
}
