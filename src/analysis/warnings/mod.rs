//! Warns where a well-formed puzzle would give a newcomer a surprising answer or a slow search.

mod never_allowed;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Class, Evaluator, ExprId, Goal, Move, PlaceId, Rules, Start, Step};

/// Steps of a cover search that take some seconds. A goal is not worth rewriting to save less.
const SLOW_SEARCH: f64 = 1e9;

/// How the moves were written, where that matters to a warning.
#[derive(Debug, Default)]
pub struct Clues {
    /// The first `require` of each move that has one, by its name.
    pub requires: FxHashMap<String, Span>,
    /// Whether every move takes something, and just one statement does anything else.
    pub nearly_cover: bool,
}

/// The warnings about the rules, which hold whatever is asked of them.
pub fn about_rules(rules: &Rules, starts: &[Start], clues: &Clues) -> Vec<Diagnostic> {
    match rules.class {
        Class::Logic => Vec::new(),
        _ if rules.declarations.is_empty() => no_moves(rules).into_iter().collect(),
        Class::Belief => never_allowed::warnings(rules, starts, clues),
        Class::Cover => idle_moves(rules),
        Class::Path => orders_counted(rules).into_iter().filter(|_| clues.nearly_cover).collect(),
    }
}

/// A logic puzzle that is written with `state` and a goal, or with `secret` and `assume`.
fn no_moves(rules: &Rules) -> Option<Diagnostic> {
    if rules.exprs.support(rules.goal.exprs().iter().copied()).is_empty() {
        return None;
    }
    let (label, old) = match rules.origins.secret {
        Some(_) => ("every combination of the secrets is tried, one by one", "`assume`"),
        None => ("only the initial values are ever tried", "part of the goal"),
    };
    let warning = Diagnostic::new(Code::NoMoves, "this puzzle has no moves")
        .maybe_label(rules.origins.secret.or(rules.origins.goal), label)
        .help(format!("to have values found, declare them with `unknown`, and write each {old} as a `rule`"));
    Some(warning)
}

pub fn start_is_goal(rules: &Rules, starts: &[Start]) -> Option<Diagnostic> {
    let mut evaluator = Evaluator::new(&rules.exprs);
    let mut values = starts.iter().map(|start| {
        evaluator.load(&start.state);
        rules.goal.exprs().iter().map(|&part| evaluator.value(part)).collect::<Vec<i64>>()
    });
    let (label, help) = match rules.goal {
        Goal::Known(_) if values.all_equal() => ("known before any move", help_for_known(rules)?),
        Goal::Bell(_) | Goal::Certain(_) if values.all(|value| value != [0]) => {
            ("holds before any move", help_for_solved(rules))
        }
        _ => return None,
    };
    let warning = Diagnostic::new(Code::StartIsGoal, "the start is already a goal").help(help);
    Some(warning.maybe_label(rules.origins.goal, label))
}

/// Nothing for a riddle: with a secret and no moves, the `assume`s are meant to leave one answer.
fn help_for_known(rules: &Rules) -> Option<&'static str> {
    let secrets = &rules.origins.secret_variables;
    let asked = rules.exprs.support(rules.goal.exprs().iter().copied());
    let is_secret = |&place: &PlaceId| secrets.contains(&rules.places[place as usize].variable);
    if secrets.is_empty() || !asked.is_empty() && !asked.iter().any(is_secret) {
        return Some("to hide a value, declare it `= secret`");
    }
    let has_moves = !rules.declarations.is_empty();
    has_moves
        .then_some("every possible start gives the same answer: leave more of the secret open, or ask for more of it")
}

fn help_for_solved(rules: &Rules) -> &'static str {
    match (rules.origins.has_start_block, rules.class) {
        (false, Class::Belief) => "add a `start` block, or give `--scramble` or `--state`",
        (false, _) => "add a `start` block, or give `--scramble`, `--state` or `--random`",
        (true, Class::Belief) => "have the `start` block leave something to do, or give `--scramble` or `--state`",
        (true, _) => "have the `start` block leave something to do, or give `--scramble`, `--state` or `--random`",
    }
}

/// For a puzzle that was proved unsolvable: nothing that the player observes depends on the secret.
pub fn never_observed(rules: &Rules, starts: &[Start]) -> Option<Diagnostic> {
    if rules.class != Class::Belief || !starts.iter().map(|start| &start.seen).all_equal() {
        return None;
    }
    let bodies = rules.moves.iter().map(|action| action.body).chain(rules.families.iter().map(|family| family.body));
    let steps: Vec<&Step> = rules.steps.reachable(bodies).into_iter().map(|id| &rules.steps[id]).collect();
    if steps.iter().any(|step| matches!(step, Step::Observe { .. })) {
        if steps.iter().any(|step| matches!(step, Step::Secret { .. } | Step::Orbit { .. })) {
            return None;
        }
        let is_hidden = |place: &PlaceId| !starts.iter().map(|start| start.state[*place as usize]).all_equal();
        if observable(rules, &steps).iter().any(is_hidden) {
            return None;
        }
    }
    let warning = Diagnostic::new(Code::NeverObserved, "the player never observes the secret, and cannot win")
        .help("if the player can see or feel something, say so with `observe` in a move");
    Some(warning.maybe_label(rules.origins.secret, "hidden from the player"))
}

/// The places that can affect an observation, directly or by way of assignments.
fn observable(rules: &Rules, steps: &[&Step]) -> FxHashSet<PlaceId> {
    let reads = steps.iter().filter(|step| !matches!(step, Step::End(_))).flat_map(|step| step.exprs());
    let mut places: FxHashSet<PlaceId> = rules.exprs.support(reads).into_iter().collect();
    loop {
        let writes = steps.iter().flat_map(|step| if let Step::End(writes) = step { &writes[..] } else { &[] });
        let sources = rules.exprs.support(writes.filter(|(place, _)| places.contains(place)).map(|&(_, value)| value));
        let before = places.len();
        places.extend(sources);
        if places.len() == before {
            return places;
        }
    }
}

fn orders_counted(rules: &Rules) -> Option<Diagnostic> {
    let obstacle = rules.origins.not_cover?;
    let warning = Diagnostic::new(Code::OrdersCounted, "the order of moves matters here, so each order is a solution")
        .label(obstacle, "this keeps the puzzle out of the `cover` backend")
        .note("every move takes something, but `cover`, which is much faster, needs moves that only take and agree")
        .help("say this with `take` or `agree`, or in the move's `where` if it does not depend on the state");
    Some(warning)
}

/// `unguided_work` estimates the search, if the cover backend is left with a part of the goal that it can only test.
/// It is asked only about a goal that ties places together.
pub fn loose_goal(rules: &Rules, unguided_work: impl FnOnce() -> Option<f64>) -> Option<Diagnostic> {
    let (Class::Cover, Goal::Bell(goal) | Goal::Certain(goal)) = (rules.class, &rules.goal) else { return None };
    rules.exprs.conjuncts(*goal).into_iter().find(|&conjunct| rules.exprs.support([conjunct]).len() > 1)?;
    let work = unguided_work().filter(|&work| work >= SLOW_SEARCH)?;
    let warning = Diagnostic::new(Code::LooseGoal, "part of this goal cannot guide the search")
        .maybe_label(rules.origins.goal, "this is more than bounds on places and on their sums")
        .note(format!("by a rough sample, a full search takes 10^{} steps or more", work.log10().floor()))
        .help("where you can, join conditions on single places with `and` or `all`, or count in a place with `take`");
    Some(warning)
}

fn idle_moves(rules: &Rules) -> Vec<Diagnostic> {
    if rules.goal == Goal::Bell(ExprId::TRUE) || rules.goal == Goal::Bell(ExprId::FALSE) {
        return Vec::new();
    }
    let mut needed = vec![false; rules.places.len()];
    for place in rules.exprs.support(rules.goal.exprs().iter().copied()) {
        needed[place as usize] = true;
    }
    let is_idle = |action: &&Move| {
        action.demands.as_ref().is_some_and(|demands| {
            let agreed = demands.agrees.iter().map(|(place, _)| place);
            !demands.takes.iter().chain(agreed).any(|&place| needed[place as usize])
        })
    };
    let warning = |action: &Move| {
        Diagnostic::new(Code::IdleMove, format!("move `{}` takes nothing that the goal needs", action.name))
            .label(rules.declarations[action.declaration as usize].span, "it can be added wherever it fits")
            .note("a solution is counted once without this move and again with it")
            .help("name what it takes in the goal, or leave it out with `where`")
    };
    rules.moves.iter().filter(is_idle).unique_by(|action| action.declaration).map(warning).collect()
}
