//! The belief class: lists every belief, and lowers each one's cost until none changes.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::crosscheck::table::{Ending, Moment, Play, Table};
use crate::meaning::tree::GoalKind;

/// The most plays that are followed, over all beliefs.
const BUDGET: usize = 100_000;

pub struct Beliefs {
    pub cost: Option<u64>,
    /// With the empty one.
    pub count: usize,
}

enum Game {
    Belief(BTreeSet<usize>),
    Worst(Vec<Game>),
    Best(Vec<Game>),
}

/// A play from a state, of which this many moments have passed.
type Thread<'a> = (usize, &'a Play, usize);

/// Nothing if there are too many beliefs. A play that faults counts as illegal.
pub fn solve(table: &Table) -> Option<Beliefs> {
    let rules = Rules { table, leaders: leaders(table) };
    let groups = table.starts.iter().map(|(seen, state)| (seen, *state)).into_group_map();
    let start = Game::Worst(groups.into_values().map(|states| rules.belief(states)).collect());
    let mut beliefs = IndexSet::<_, FxBuildHasher>::from_iter([BTreeSet::new()]);
    start.list(&mut beliefs);
    let mut options = vec![Vec::new()];
    let mut spent = 0;
    while let Some(belief) = beliefs.get_index(options.len()).cloned() {
        let mut games = Vec::new();
        for (action, &cost) in table.costs.iter().enumerate() {
            let plays = |&state: &usize| table.plays[state][action].iter().map(move |play| (state, play, 0));
            let threads = belief.iter().flat_map(plays).collect_vec();
            spent += threads.len();
            games.extend(rules.decision(threads).map(|game| (cost, game)));
        }
        games.iter().for_each(|(_, game)| game.list(&mut beliefs));
        options.push(games);
        if spent > BUDGET {
            return None;
        }
    }
    let mut costs = vec![None; beliefs.len()];
    costs[0] = Some(0);
    loop {
        let before = costs.clone();
        for (belief, games) in options.iter().enumerate().skip(1).rev() {
            let known = |belief: &BTreeSet<usize>| costs[beliefs.get_index_of(belief)?];
            costs[belief] = games.iter().filter_map(|(cost, game)| Some(cost + game.value(&known)?)).min();
        }
        if costs == before {
            let cost = start.value(&|belief| costs[beliefs.get_index_of(belief)?]);
            return Some(Beliefs { cost, count: beliefs.len() });
        }
    }
}

struct Rules<'a> {
    table: &'a Table,
    leaders: Vec<usize>,
}

impl Rules<'_> {
    fn belief(&self, mut states: Vec<usize>) -> Game {
        let table = self.table;
        match table.kind {
            GoalKind::Bell => states.retain(|&state| !table.is_goal(state)),
            GoalKind::Certain if states.iter().all(|&state| table.is_goal(state)) => states.clear(),
            GoalKind::Known if states.iter().map(|&state| &table.answers[state]).all_equal() => states.clear(),
            _ => {}
        }
        Game::Belief(states.into_iter().map(|state| self.leaders[state]).collect())
    }

    /// What follows a move or a choice. Nothing if it is illegal.
    fn decision(&self, threads: Vec<Thread>) -> Option<Game> {
        let mut ends = BTreeMap::<_, Vec<_>>::new();
        let mut questions = BTreeMap::<_, Vec<_>>::new();
        for (state, play, passed) in threads {
            let rest = &play.moments[passed..];
            let quiet = rest.iter().take_while(|moment| !matches!(moment, Moment::Chose(..))).count();
            let seen = rest[..quiet].iter().filter(|moment| matches!(moment, Moment::Saw(_))).collect_vec();
            match (rest.get(quiet), play.ending) {
                (Some(Moment::Chose(site, value)), _) => {
                    questions.entry((seen, site)).or_default().push((value, (state, play, passed + quiet + 1)));
                }
                (_, Ending::State(end)) => ends.entry(seen).or_default().push(end),
                (_, Ending::Won) => {}
                _ => return None,
            }
        }
        let mut outcomes = ends.into_values().map(|states| self.belief(states)).collect_vec();
        for offers in questions.into_values() {
            let past = |&(state, play, passed): &Thread| (state, play.moments[..passed - 1].to_vec());
            let asked = offers.iter().map(|offer| past(&offer.1)).unique().count();
            let answers = offers.into_iter().into_group_map().into_values();
            let surely_offered = answers.filter(|threads| threads.iter().map(past).unique().count() == asked);
            let games = surely_offered.filter_map(|threads| self.decision(threads)).collect_vec();
            outcomes.push((!games.is_empty()).then_some(Game::Best(games))?);
        }
        Some(Game::Worst(outcomes))
    }
}

impl Game {
    fn list(&self, beliefs: &mut IndexSet<BTreeSet<usize>, FxBuildHasher>) {
        match self {
            Self::Belief(belief) => drop(beliefs.insert(belief.clone())),
            Self::Worst(games) | Self::Best(games) => games.iter().for_each(|game| game.list(beliefs)),
        }
    }

    fn value(&self, known: &dyn Fn(&BTreeSet<usize>) -> Option<u64>) -> Option<u64> {
        match self {
            Self::Belief(belief) => known(belief),
            Self::Worst(games) => games.iter().try_fold(0, |worst, game| Some(game.value(known)?.max(worst))),
            Self::Best(games) => games.iter().filter_map(|game| game.value(known)).min(),
        }
    }
}

/// For each state, the least that is one and the same with it between moves.
pub fn leaders(table: &Table) -> Vec<usize> {
    let mut leaders = (0..table.states.len()).collect_vec();
    let claims = table.blind().unwrap_or_default();
    loop {
        let least = |state: usize| {
            claims.iter().filter_map(|&claim| table.images[state][claim]).fold(leaders[state], |a, b| a.min(leaders[b]))
        };
        let lower = (0..leaders.len()).map(least).collect_vec();
        if lower == leaders {
            return leaders;
        }
        leaders = lower;
    }
}
