//! Parity and counting arguments.
//!
//! Give each fact "this place holds this value" a weight, and each state the total of its facts. The weights are an
//! *invariant* if no move changes the total, modulo a prime. A goal with another total than the start's is then out of
//! reach. If instead each move changes the total by just its cost, the two totals give the cost of every solution.
//!
//! In peg solitaire a jump changes three holes in a row. Weigh a peg 1 on two of every three diagonals, and each jump
//! changes the total by an even number. Weigh every peg -1, and each jump adds 1.
//!
//! All such weights are found by Gaussian elimination: each change that a move can make rules out one dimension at most.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cases::{Case, Effect, Source};
use super::facts::Facts;
use super::group::Pairs;
use super::{Licence, Obstacle, goals};
use crate::ir::{PlaceId, Rules, State};
use crate::limits::{Limits, Stop};

/// No small total wraps round the last of these, so it stands for plain counting.
const PRIMES: [u64; 3] = [2, 3, COUNTING];
const COUNTING: u64 = (1 << 31) - 1;
const MOST_FACTS: usize = 1024;
/// A limit on facts times changes.
const MOST_WORK: usize = 1 << 25;
const MOST_GOALS: usize = 1024;
const SMALL_WEIGHT: i64 = 1000;
const FACTS_NAMED: usize = 24;

/// So many more of some facts, and of the cost, which comes after them all.
type Change = Vec<(u32, i64)>;

/// Goals, with places of which they say nothing and which must therefore weigh nothing.
type Goals = (Vec<State>, Vec<PlaceId>);

/// The changes that the moves can make are all combinations of these.
pub struct Changes {
    pairs: Pairs,
    list: Vec<Change>,
}

pub enum Conclusion {
    Unsolvable(String),
    /// No solution costs less.
    LowerBound(u64),
}

/// A basis of the weights that pass every change so far.
struct Basis {
    prime: u64,
    /// For each fact and then the cost, its weight in each vector.
    weights: Vec<Vec<u64>>,
}

impl Changes {
    pub fn of(facts: &Facts) -> Licence<Self> {
        let rules = facts.rules;
        let pairs = Pairs::of(rules);
        let too_large = || Obstacle::new("The places have too many values between them.", None);
        if pairs.degree() > MOST_FACTS {
            return Err(too_large());
        }
        let mut changes = FxHashSet::default();
        let mut work = 0;
        for case in &facts.cases.list {
            match case.effect {
                Effect::Win => return Err(Obstacle::in_move(rules, case.turn.action, "can `win` in any state.")),
                Effect::Unlisted => {
                    return Err(Obstacle::in_move(rules, case.turn.action, "has too many ways through it."));
                }
                Effect::Trap => {}
                Effect::Writes(_) => for_each_change(rules, &pairs, case, |change| {
                    work += 1;
                    changes.insert(change);
                }),
            }
            if work.max(changes.len() * pairs.degree()) > MOST_WORK || work > MOST_WORK / 64 {
                return Err(too_large());
            }
        }
        Ok(Self { pairs, list: changes.into_iter().sorted_by_key(|change| (change.len(), change.clone())).collect() })
    }

    /// About how many multiplications it takes to find the invariants.
    pub fn work(&self) -> usize {
        self.list.len() * self.pairs.degree()
    }

    pub fn conclusion(&self, facts: &Facts, start: &[u16]) -> Result<Conclusion, Stop> {
        let Facts { rules, limits, .. } = *facts;
        let Some((goals, ignored)) = goals_to_compare(facts, start)? else { return Ok(Conclusion::LowerBound(0)) };
        let mut open = goals.iter().collect_vec();
        let mut first_reason = None;
        let mut floors = vec![0; goals.len()];
        for prime in PRIMES {
            let basis = self.invariants(prime, &ignored, limits)?;
            let vectors = (0..basis.weights[0].len()).map(|number| basis.vector(number));
            let (invariants, clocks): (Vec<_>, Vec<_>) = vectors.partition(|vector| vector.last() == Some(&0));
            let gain = |weights: &[u64], goal: &[u16]| {
                (self.total(weights, goal) + prime - self.total(weights, start) % prime) % prime
            };
            // The invariant that rules out the most goals with the fewest facts makes the best reason.
            let merit = |weights: &&Vec<u64>| {
                (
                    open.iter().filter(|goal| gain(weights, goal) == 0).count(),
                    weights.iter().filter(|&&weight| weight != 0).count(),
                )
            };
            if let Some(best) = invariants.iter().min_by_key(merit).filter(|best| merit(best).0 < open.len()) {
                first_reason.get_or_insert_with(|| (self.reason(rules, best, prime), merit(&best).0 == 0));
            }
            open.retain(|goal| invariants.iter().all(|weights| gain(weights, goal) == 0));
            if let (Some(clock), COUNTING) = (clocks.first(), prime) {
                floors = open.iter().map(|goal| gain(clock, goal)).collect();
            }
        }
        Ok(match first_reason.filter(|_| open.is_empty()) {
            Some((reason, true)) => Conclusion::Unsolvable(reason),
            Some((reason, false)) => Conclusion::Unsolvable(format!(
                "None of the {} goals can be reached. For some of them: {reason}",
                goals.len()
            )),
            None => Conclusion::LowerBound(floors.into_iter().min().filter(|&floor| floor < COUNTING / 2).unwrap_or(0)),
        })
    }

    fn total(&self, weights: &[u64], state: &[u16]) -> u64 {
        self.pairs.points(state).into_iter().map(|fact| weights[fact as usize]).sum()
    }

    /// At most one of the vectors weighs the cost, and that by 1.
    fn invariants(&self, prime: u64, ignored: &[PlaceId], limits: &Limits) -> Result<Basis, Stop> {
        let cost = self.pairs.degree();
        // Adding to all the weights of one place changes nothing, so its first value weighs 0.
        let is_weighed = |&fact: &usize| {
            fact == cost
                || matches!(self.pairs.pair(fact as u32), (place, 1..) if ignored.binary_search(&place).is_err())
        };
        let weighed = (0..=cost).filter(is_weighed).collect_vec();
        let row = |fact| weighed.iter().map(|&other| u64::from(other == fact)).collect();
        let mut basis = Basis { prime, weights: (0..=cost).map(row).collect() };
        for change in &self.list {
            limits.check()?;
            if let Some(spoilt) = basis.isolate(change) {
                basis.weights.iter_mut().for_each(|row| _ = row.swap_remove(spoilt));
            }
        }
        basis.isolate(&vec![(cost as u32, 1)]);
        Ok(basis)
    }

    fn reason(&self, rules: &Rules, weights: &[u64], prime: u64) -> String {
        let signed = |weight: u64| {
            if prime == COUNTING && weight > prime / 2 { weight as i64 - prime as i64 } else { weight as i64 }
        };
        let term = |(fact, &weight): (usize, &u64)| {
            let (place, position) = self.pairs.pair(fact as u32);
            let place = &rules.places[place as usize];
            let fact = match place.domain[position as usize].as_str() {
                "true" => place.name.clone(),
                value => format!("{} == {value}", place.name),
            };
            if weight == 1 { fact } else { format!("{fact} (times {})", signed(weight)) }
        };
        let terms = weights.iter().enumerate().filter(|(_, weight)| **weight != 0).map(term).collect_vec();
        let mut list = terms.iter().take(FACTS_NAMED).join(", ");
        if terms.len() > FACTS_NAMED {
            list += &format!(" and {} more", terms.len() - FACTS_NAMED);
        }
        let kept = match prime {
            2 => "whether that count is odd or even (its parity)".to_owned(),
            COUNTING if weights.iter().all(|&weight| signed(weight).abs() <= SMALL_WEIGHT) => "that count".to_owned(),
            _ => format!("that count modulo {prime}"),
        };
        format!("Count how many of these hold: {list}. No move changes {kept}, but the goal needs it changed.")
    }
}

impl Basis {
    fn vector(&self, number: usize) -> Vec<u64> {
        self.weights.iter().map(|row| row[number]).collect()
    }

    /// Rewrites the basis so that the change adds 1 to one vector's total and 0 to the others. Says which, if any.
    fn isolate(&mut self, change: &Change) -> Option<usize> {
        let prime = self.prime;
        let mut gains = vec![0; self.weights[0].len()];
        for &(fact, times) in change {
            let times = times.rem_euclid(prime as i64) as u64;
            let weighed = gains.iter_mut().zip(&self.weights[fact as usize]).filter(|(_, weight)| **weight != 0);
            weighed.for_each(|(gain, weight)| *gain = (*gain + times * weight) % prime);
        }
        let pivot = gains.iter().position(|&gain| gain != 0)?;
        let inverse = num_integer::Integer::extended_gcd(&(gains[pivot] as i64), &(prime as i64))
            .x
            .rem_euclid(prime as i64) as u64;
        let others =
            gains.iter().copied().enumerate().filter(|&(number, gain)| gain != 0 && number != pivot).collect_vec();
        for row in self.weights.iter_mut().filter(|row| row[pivot] != 0) {
            row[pivot] = row[pivot] * inverse % prime;
            others.iter().for_each(|&(number, gain)| row[number] = (row[number] + (prime - gain) * row[pivot]) % prime);
        }
        Some(pivot)
    }
}

fn goals_to_compare(facts: &Facts, start: &[u16]) -> Result<Option<Goals>, Stop> {
    let Facts { rules, limits, .. } = *facts;
    if let Some(goals) = facts.goals(start, MOST_GOALS)? {
        return Ok(Some((goals, Vec::new())));
    }
    let read = rules.exprs.support(goals::condition(rules).into_iter().chain([rules.never, rules.broken]));
    let ignored = (0..start.len() as PlaceId).filter(|place| read.binary_search(place).is_err()).collect_vec();
    if ignored.is_empty() {
        return Ok(None);
    }
    // A pool of one place keeps its value.
    let pools = ignored.iter().map(|&place| vec![place]).collect_vec();
    Ok(goals::list(rules, &pools, start, MOST_GOALS, limits)?.map(|goals| (goals, ignored)))
}

/// Each place that is read or written adds to the change in a way that depends on its value alone. So one whole change,
/// and the differences that each place's other values make, span all that the case can do.
fn for_each_change(rules: &Rules, pairs: &Pairs, case: &Case, mut visit: impl FnMut(Change)) {
    let writes = case.writes();
    let mut whole = vec![(pairs.degree() as u32, -(rules.moves[case.turn.action as usize].cost as i64))];
    for (place, source) in writes {
        match *source {
            Source::Constant(position) => whole.push((pairs.point(*place, position), 1)),
            Source::Computed(_) => {
                (0..rules.domain_size(*place)).for_each(|new| visit(vec![(pairs.point(*place, new as u16), 1)]))
            }
            Source::Copy(_) | Source::Mapped(..) => {}
        }
    }
    let involved = writes.iter().flat_map(|(place, source)| [Some(*place), source.place()]).flatten().sorted().dedup();
    for place in involved {
        let is_written = writes.iter().any(|(written, _)| *written == place);
        let readers = writes.iter().filter(|(_, source)| source.place() == Some(place)).collect_vec();
        let part = |old: usize| -> Change {
            // A write outside the domain lies behind a test that fails.
            let images = readers.iter().map(|(to, source)| (*to, source.image(old)));
            let gained = images
                .filter(|&(to, new)| usize::from(new) < rules.domain_size(to))
                .map(|(to, new)| (pairs.point(to, new), 1));
            gained.chain(is_written.then(|| (pairs.point(place, old as u16), -1))).collect()
        };
        let mut parts = (0..rules.domain_size(place)).filter(|&old| case.guard.allows(place, old)).map(part);
        let first = parts.next().unwrap_or_default();
        parts.for_each(|other| {
            visit(other.into_iter().chain(first.iter().map(|&(fact, times)| (fact, -times))).sorted().collect())
        });
        whole.extend(first);
    }
    whole.sort_unstable();
    visit(whole);
}
