//! Relaxes the cases of the moves.
//!
//! A case is an operator that needs its guard and gives its constants. A copy gives each value that its source has, by a free
//! operator that needs the case to have been played. A condition that is no matter of `and`, `or` and single places is taken
//! to hold, and `never` is ignored: both only make the puzzle easier.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Operator, Proposition, Relaxation};
use crate::analysis::cases::{Case, Effect, Guard, Source};
use crate::analysis::facts::Facts;
use crate::analysis::group::Pairs;
use crate::analysis::{Licence, Obstacle, goals};
use crate::ir::{Expr, ExprId, Exprs, Nary, PlaceId, Relabelling};

const LARGEST: usize = 1 << 17;
/// Conditions that are nested deeper are taken to hold.
const DEEPEST: usize = 16;
/// A dearer move counts as this.
const DEAREST: u64 = 1 << 24;

struct Builder<'b> {
    facts: &'b Facts<'b>,
    pairs: &'b Pairs,
    /// For each fact, whether play may bring it about.
    is_possible: Vec<bool>,
    operators: Vec<Operator>,
    propositions: u32,
    size: usize,
    choices: FxHashMap<Vec<Proposition>, Proposition>,
    conditions: FxHashMap<ExprId, Proposition>,
    truth: Proposition,
}

impl Relaxation {
    /// For the states that moves and these symmetries reach from the start.
    pub fn of(facts: &Facts, start: &[u16], symmetries: &[&Relabelling]) -> Licence<Self> {
        let rules = facts.rules;
        let too_large = || Obstacle::new("The moves can do too many different things.", None);
        let is_opaque = |case: &&Case| {
            matches!(case.effect, Effect::Unlisted) || case.writes().iter().any(|write| write.1.computed().is_some())
        };
        if let Some(case) = facts.cases.list.iter().find(is_opaque) {
            return Err(Obstacle::in_move(rules, case.turn.action, "does not reduce to tests and copies."));
        }
        let pairs = Pairs::of(rules);
        let truth = pairs.degree() as Proposition;
        let goal = truth + 1;
        let mut builder = Builder {
            facts,
            is_possible: possible_facts(facts, &pairs, start, symmetries).ok_or_else(too_large)?,
            pairs: &pairs,
            operators: Vec::new(),
            propositions: goal + 1,
            size: 0,
            choices: FxHashMap::default(),
            conditions: FxHashMap::default(),
            truth,
        };
        for case in &facts.cases.list {
            builder.add_case(case, goal);
            if builder.size > LARGEST {
                return Err(too_large());
            }
        }
        let mut exprs = facts.cases.exprs.clone();
        let condition = goals::spelt_out(&mut exprs, goals::condition(rules).unwrap_or(ExprId::TRUE));
        let wanted = builder.condition(&exprs, condition, 0);
        builder.add(vec![wanted], vec![goal], 0);
        let Builder { operators, propositions, .. } = builder;
        Ok(Self::trimmed(pairs, operators, propositions as usize))
    }

    /// Keeps only what can lead to the goal. Truth and the goal come first.
    fn trimmed(pairs: Pairs, operators: Vec<Operator>, propositions: usize) -> Self {
        let truth = pairs.degree() as Proposition;
        let givers = index(&operators, propositions, |operator| &operator.gives);
        let mut numbers = vec![None; propositions];
        let mut kept = 0;
        let mut waiting = vec![truth + 1, truth];
        while let Some(proposition) = waiting.pop().map(|proposition| proposition as usize) {
            if numbers[proposition].is_none() {
                numbers[proposition] = Some(kept);
                kept += 1;
                waiting.extend(givers[proposition].iter().flat_map(|&giver| &operators[giver as usize].needs));
            }
        }
        let renumbered =
            |old: &[Proposition]| old.iter().filter_map(|&proposition| numbers[proposition as usize]).collect();
        let operators = operators.iter().map(|old| Operator {
            needs: renumbered(&old.needs),
            gives: renumbered(&old.gives),
            cost: old.cost,
        });
        let (free, mut operators): (Vec<_>, Vec<_>) =
            operators.filter(|operator| !operator.gives.is_empty()).partition(|operator| operator.cost == 0);
        // Free operators with the same needs are as good as one.
        let free =
            free.into_iter().map(|operator| (operator.needs, operator.gives)).into_group_map().into_iter().sorted();
        operators.extend(free.map(|(needs, gives)| Operator { needs, gives: gives.concat().into(), cost: 0 }));
        Self {
            facts: numbers[..pairs.degree()].to_vec(),
            pairs,
            users: index(&operators, kept as usize, |operator| &operator.needs),
            givers: index(&operators, kept as usize, |operator| &operator.gives),

            size: operators.iter().map(|operator| operator.needs.len() + operator.gives.len()).sum(),
            operators,
        }
    }
}

fn index(operators: &[Operator], propositions: usize, side: impl Fn(&Operator) -> &[Proposition]) -> Vec<Box<[u32]>> {
    let mut lists = vec![Vec::new(); propositions];
    for (operator, number) in operators.iter().zip(0..) {
        side(operator).iter().for_each(|&proposition| lists[proposition as usize].push(number));
    }
    lists.into_iter().map(Vec::into_boxed_slice).collect()
}

/// Goes by the tests of single places alone. `None` if that is too much work.
fn possible_facts(facts: &Facts, pairs: &Pairs, start: &[u16], symmetries: &[&Relabelling]) -> Option<Vec<bool>> {
    let rules = facts.rules;
    let images = symmetries.iter().map(|symmetry| pairs.permutation(symmetry)).collect_vec();
    let mut is_possible = vec![false; pairs.degree()];
    let mut fresh = pairs.points(start);
    let mut work = 0;
    while !fresh.is_empty() {
        while let Some(fact) = fresh.pop() {
            if !std::mem::replace(&mut is_possible[fact as usize], true) {
                fresh.extend(images.iter().map(|images| images.image(fact)));
            }
        }
        for case in &facts.cases.list {
            let values = |place| allowed_values(&case.guard, place, rules.domain_size(place), pairs, &is_possible);
            let places = case
                .guard
                .tests
                .iter()
                .map(|test| test.0)
                .chain(case.writes().iter().filter_map(|write| write.1.place()));
            work += places.map(|place| rules.domain_size(place)).sum::<usize>();
            if work > LARGEST << 8 {
                return None;
            } else if case.guard.tests.iter().any(|test| values(test.0).next().is_none()) {
                continue;
            }
            for (place, source) in case.writes() {
                let copied = source.place().into_iter().flat_map(values).map(|value| source.image(value.into()));
                let given = copied.chain(if let Source::Constant(value) = *source { Some(value) } else { None });
                let given = given
                    .filter(|&value| usize::from(value) < rules.domain_size(*place))
                    .map(|value| pairs.point(*place, value));
                fresh.extend(given.filter(|&fact| !is_possible[fact as usize]));
            }
        }
    }
    Some(is_possible)
}

fn allowed_values<'v>(
    guard: &'v Guard,
    place: PlaceId,
    size: usize,
    pairs: &'v Pairs,
    is_possible: &'v [bool],
) -> impl Iterator<Item = u16> + 'v {
    let allowed = guard.test(place);
    let values = (0..size).filter(move |&value| allowed.is_none_or(|allowed| allowed[value])).map(|value| value as u16);
    values.filter(move |&value| is_possible[pairs.point(place, value) as usize])
}

impl Builder<'_> {
    fn fresh(&mut self) -> Proposition {
        self.propositions += 1;
        self.propositions - 1
    }

    fn add(&mut self, mut needs: Vec<Proposition>, gives: Vec<Proposition>, cost: u64) {
        needs.retain(|&need| need != self.truth);
        needs.extend(needs.is_empty().then_some(self.truth));
        self.size += needs.len() + gives.len();
        self.operators.push(Operator {
            needs: needs.into_iter().sorted().dedup().collect(),
            gives: gives.into(),
            cost: cost.min(DEAREST) as u32,
        });
    }

    /// One that holds once any of these does.
    fn any(&mut self, options: Vec<Proposition>) -> Proposition {
        if let [only] = options[..] {
            return only;
        } else if options.contains(&self.truth) {
            return self.truth;
        } else if let Some(&known) = self.choices.get(&options) {
            return known;
        }
        let any = self.fresh();
        options.iter().for_each(|&option| self.add(vec![option], vec![any], 0));
        self.choices.insert(options, any);
        any
    }

    fn test(&mut self, place: PlaceId, allows: impl Fn(usize) -> bool) -> Proposition {
        let fact = |value: usize| self.pairs.point(place, value as u16);
        let possible = (0..self.facts.rules.domain_size(place)).filter(|&value| self.is_possible[fact(value) as usize]);
        let (allowed, refused): (Vec<_>, Vec<_>) = possible.partition(|&value| allows(value));
        if refused.is_empty() { self.truth } else { self.any(allowed.into_iter().map(fact).collect()) }
    }

    fn condition(&mut self, exprs: &Exprs, id: ExprId, depth: usize) -> Proposition {
        if let Some(&known) = self.conditions.get(&id) {
            return known;
        }
        let proposition = match (&exprs[id], &exprs[exprs.base(id)]) {
            _ if id == ExprId::FALSE => self.any(Vec::new()),
            (_, &Expr::Place(place)) => self.test(place, |value| exprs.at(id, value as i64) != 0),
            (Expr::Nary(operator @ (Nary::And | Nary::Or), operands), _) if depth < DEEPEST && self.size < LARGEST => {
                let parts = operands.iter().map(|&operand| self.condition(exprs, operand, depth + 1)).collect_vec();
                if *operator == Nary::Or {
                    self.any(parts)
                } else {
                    let all = self.fresh();
                    self.add(parts, vec![all], 0);
                    all
                }
            }
            _ => self.truth,
        };
        *self.conditions.entry(id).or_insert(proposition)
    }

    fn add_case(&mut self, case: &Case, goal: Proposition) {
        let Facts { rules, cases, .. } = self.facts;
        let values = |place| {
            allowed_values(&case.guard, place, rules.domain_size(place), self.pairs, &self.is_possible).collect_vec()
        };
        if case.guard.tests.iter().any(|test| values(test.0).is_empty()) {
            return;
        }
        let mut gives = Vec::from_iter(matches!(case.effect, Effect::Win).then_some(goal));
        let mut copies = Vec::new();
        for (place, source) in case.writes() {
            match (source, source.place()) {
                (Source::Constant(value), _) => gives.push(self.pairs.point(*place, *value)),
                (_, from) => {
                    let pairs =
                        from.into_iter().flat_map(|from| values(from).into_iter().map(move |value| (from, value)));
                    let pairs = pairs.map(|(from, value)| (self.pairs.point(from, value), source.image(value.into())));
                    let pairs = pairs.filter(|&(_, image)| usize::from(image) < rules.domain_size(*place));
                    copies.extend(pairs.map(|(fact, image)| (fact, self.pairs.point(*place, image))));
                }
            }
        }
        if !copies.is_empty() {
            let played = self.fresh();
            gives.push(played);
            copies.into_iter().for_each(|(from, to)| self.add(vec![played, from], vec![to], 0));
        }
        let mut needs =
            case.guard.tests.iter().map(|(place, allowed)| self.test(*place, |value| allowed[value])).collect_vec();
        needs.extend(
            cases.exprs.conjuncts(case.guard.rest).into_iter().map(|part| self.condition(&cases.exprs, part, 0)),
        );
        self.add(needs, gives, rules.moves[case.turn.action as usize].cost);
    }
}
