//! Counts the neighbours that do not belong together. For pancakes this is known as the gap heuristic.
//!
//! Some pairs of places are *seams*. A move that takes one seam to another keeps its two things together, so only the seams
//! that it parts can be mended. In the stack 3 2 5 4 1 the pairs 2-5 and 4-1 are not neighbours in the goal, and 1 should not
//! be at the bottom. A flip parts one seam, so at least three flips are needed.
//!
//! The seams are found from the moves: they are what the moves make of one pair, whichever pair gives the best bound.

use std::collections::BTreeSet;

use itertools::Itertools;
use smallvec::SmallVec;

use crate::analysis::cases::{Effect, Source};
use crate::analysis::facts::Facts;
use crate::analysis::{Licence, Obstacle};
use crate::ir::{PlaceId, State};
use crate::limits::Stop;

const MOST_PLACES: usize = 256;
const MOST_GOALS: usize = 1024;
/// A limit on places times cases of the moves.
const MOST_ENTRIES: usize = 1 << 17;
/// Seams are sought from this many pairs at most, and grown this many times, to no more than so many for each place.
const MOST_SEEDS: usize = 8;
const MOST_GROWTHS: usize = 32;
const SEAMS_FOR_A_PLACE: usize = 4;
/// A bound of fewer moves than this, for a random state, is not worth a search.
const LEAST_MERIT: f64 = 3.0;

/// Two numbers of places in the pool, the lesser first. With both the same, it joins that place to the frame.
type Seam = (usize, usize);

pub struct Adjacency {
    links: Vec<Link>,
    /// For each case of the moves: each link that it parts, with where the things of one that it makes come from.
    changes: Vec<SmallVec<[[Link; 2]; 1]>>,
    /// For each link's table and each two values: whether they do not belong together.
    is_wrong: Vec<u8>,
    values: u32,
    /// For each number of wrong links.
    bounds: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Link {
    places: [PlaceId; 2],
    table: u32,
}

/// How the cases of the moves rearrange one pool.
struct Shuffles<'s> {
    pool: &'s [PlaceId],
    /// For each case: its cost, and for each place where its new content comes from.
    cases: Vec<(u64, Vec<usize>)>,
    goals: &'s [State],
    contents: State,
}

impl Adjacency {
    pub fn of(facts: &Facts, start: &[u16]) -> Result<Licence<Self>, Stop> {
        let refuse = |message: &str| Ok(Err(Obstacle::new(message, None)));
        let is_modest = |pool: &[PlaceId]| {
            pool.len().max(facts.rules.domain_size(pool[0])) <= MOST_PLACES
                && pool.len() * facts.cases.list.len() <= MOST_ENTRIES
        };
        let pools = facts
            .pools
            .iter()
            .zip(facts.contents(start))
            .filter(|(pool, _)| pool.len() as f64 > LEAST_MERIT && is_modest(pool));
        let pools = pools.filter_map(|(pool, contents)| Some((pool, sources(facts, pool)?, contents))).collect_vec();
        if pools.is_empty() {
            return refuse("The moves do not just shuffle the contents of a row of places.");
        }
        let Some(goals) = facts.goals(start, MOST_GOALS)? else {
            return Ok(Err(Obstacle::new("The goal has too many states to list.", facts.rules.origins.goal)));
        };
        let mut best: Option<(f64, Self)> = None;
        for (pool, cases, contents) in pools {
            let shuffles = Shuffles { pool, cases, goals: &goals, contents };
            facts.limits.check()?;
            let Some((merit, seams)) = shuffles.candidates().max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
            if merit > best.as_ref().map_or(LEAST_MERIT, |best| best.0) {
                best = Some((merit, shuffles.bound(shuffles.framed(seams), facts.rules.domain_size(pool[0]))));
            }
        }
        best.map_or_else(|| refuse("A move can part too many neighbours at once."), |(_, bound)| Ok(Ok(bound)))
    }

    pub fn links(&self) -> usize {
        self.links.len()
    }

    /// How many links are wrong.
    pub fn count(&self, state: &[u16]) -> u32 {
        self.links.iter().map(|link| self.wrong(link, state)).sum()
    }

    #[inline(always)]
    pub fn count_after(&self, mut count: u32, state: &[u16], case: usize) -> u32 {
        for [parted, made] in &self.changes[case] {
            count = count + self.wrong(made, state) - self.wrong(parted, state);
        }
        count
    }

    #[inline]
    pub fn bound(&self, count: u32) -> u64 {
        self.bounds[count as usize]
    }

    #[inline(always)]
    fn wrong(&self, &Link { places: [a, b], table }: &Link, state: &[u16]) -> u32 {
        let entry = table + u32::from(state[a as usize]) * self.values + u32::from(state[b as usize]);
        self.is_wrong[entry as usize].into()
    }
}

impl Shuffles<'_> {
    /// With their merits.
    fn candidates(&self) -> impl Iterator<Item = (f64, BTreeSet<Seam>)> {
        let places = self.pool.len();
        let moves_of = |place: usize| self.cases.iter().filter(|(_, sources)| sources[place] != place).count();
        let busiest = (0..places).max_by_key(|&place| moves_of(place)).unwrap_or(0);
        let moved_together = |other: usize| {
            self.cases.iter().filter(|(_, sources)| sources[busiest] != busiest && sources[other] != other).count()
        };
        let partners = (0..places)
            .filter(|&other| other != busiest)
            .sorted_by_key(|&other| std::cmp::Reverse(moved_together(other)));
        partners.take(MOST_SEEDS).map(move |partner| self.grown(seam(busiest, partner)))
    }

    /// All that one move makes of the seed; then again and again, what a move that parts few seams makes of them.
    fn grown(&self, seed: Seam) -> (f64, BTreeSet<Seam>) {
        let image = |sources: &[usize], (a, b): Seam| seam(sources[a], sources[b]);
        let mut seams: BTreeSet<Seam> =
            self.cases.iter().map(|(_, sources)| image(sources, seed)).chain([seed]).collect();
        let mut best = (self.merit(&seams), seams.clone());
        for _ in 0..if self.most_parted(&seams) > 1 { MOST_GROWTHS } else { 0 } {
            let arrivals = self.cases.iter().flat_map(|(_, sources)| seams.iter().map(|&old| image(sources, old)));
            let votes = arrivals.filter(|new| !seams.contains(new)).counts();
            let most_votes = votes.values().copied().max().unwrap_or(0);
            seams.extend(votes.into_iter().filter(|&(_, votes)| votes == most_votes).map(|(new, _)| new));
            let merit = self.merit(&seams);
            if most_votes == 0 || seams.len() > SEAMS_FOR_A_PLACE * self.pool.len() || merit < best.0 / 2.0 {
                break;
            }
            if merit > best.0 {
                best = (merit, seams.clone());
            }
        }
        best
    }

    fn parted<'p>(seams: &'p BTreeSet<Seam>, sources: &'p [usize]) -> impl Iterator<Item = Seam> + 'p {
        let is_kept =
            |&(a, b): &Seam| if a == b { sources[a] == a } else { seams.contains(&seam(sources[a], sources[b])) };
        seams.iter().copied().filter(move |seam| !is_kept(seam))
    }

    fn most_parted(&self, seams: &BTreeSet<Seam>) -> usize {
        self.cases.iter().map(|(_, sources)| Self::parted(seams, sources).count()).max().unwrap_or(0)
    }

    /// The pairs of values that a goal has on a seam.
    fn neighbours(&self, seams: impl Iterator<Item = Seam> + Clone) -> BTreeSet<(u16, u16)> {
        let values = |(goal, (a, b)): (&State, Seam)| (goal[self.pool[a] as usize], goal[self.pool[b] as usize]);
        self.goals.iter().cartesian_product(seams).map(values).flat_map(|(a, b)| [(a, b), (b, a)]).collect()
    }

    /// The bound for a random state, in moves.
    fn merit(&self, seams: &BTreeSet<Seam>) -> f64 {
        let counts = self.contents.iter().counts();
        let ways = |(a, b): &(u16, u16)| counts.get(a).unwrap_or(&0) * counts.get(b).unwrap_or(&0);
        let right: usize = self.neighbours(seams.iter().copied()).iter().map(ways).sum();
        let odds_wrong = 1.0 - right as f64 / self.pool.len().pow(2) as f64;
        odds_wrong * seams.len() as f64 / self.most_parted(seams).max(1) as f64
    }

    /// With each place joined to the frame, if that lets no move mend more.
    fn framed(&self, mut seams: BTreeSet<Seam>) -> BTreeSet<Seam> {
        let mut parted = self.cases.iter().map(|(_, sources)| Self::parted(&seams, sources).count()).collect_vec();
        let most = parted.iter().copied().max().unwrap_or(0);
        for place in 0..self.pool.len() {
            let movers = self.cases.iter().positions(|(_, sources)| sources[place] != place).collect_vec();
            if movers.iter().all(|&case| parted[case] < most) {
                movers.into_iter().for_each(|case| parted[case] += 1);
                seams.insert((place, place));
            }
        }
        seams
    }

    fn bound(&self, seams: BTreeSet<Seam>, values: usize) -> Adjacency {
        let frames = seams.iter().copied().filter(|(a, b)| a == b).collect_vec();
        let joins = self.neighbours(seams.iter().copied().filter(|(a, b)| a != b));
        let tables = [joins].into_iter().chain(frames.iter().map(|&frame| self.neighbours([frame].into_iter())));
        let mut is_wrong = Vec::new();
        for right in tables {
            is_wrong.extend(
                (0..values as u16).cartesian_product(0..values as u16).map(|pair| u8::from(!right.contains(&pair))),
            );
        }
        let link = |own: Seam, (a, b): Seam| {
            let table = frames.iter().position(|&frame| frame == own).map_or(0, |frame| frame + 1);
            Link { places: [self.pool[a], self.pool[b]], table: (table * values * values) as u32 }
        };
        let change = |(_, sources): &(u64, Vec<usize>)| {
            let mut targets = sources.clone();
            sources.iter().enumerate().for_each(|(to, &from)| targets[from] = to);
            let parted = Self::parted(&seams, &targets).map(|seam| link(seam, seam));
            let made = Self::parted(&seams, sources).map(|(a, b)| link((a, b), (sources[a], sources[b])));
            parted.zip_eq(made).map(Into::into).collect()
        };
        let changes: Vec<SmallVec<_>> = self.cases.iter().map(change).collect();
        let mending = self.cases.iter().zip(&changes).map(|((cost, _), parted)| (*cost, parted.len() as u64));
        let mending = mending.filter(|&(_, parted)| parted > 0).unique().collect_vec();
        let bound =
            |count: u64| mending.iter().map(|(cost, parted)| (count * cost).div_ceil(*parted)).min().unwrap_or(0);
        Adjacency {
            links: seams.iter().map(|&seam| link(seam, seam)).collect(),
            changes,
            is_wrong,
            values: values as u32,
            bounds: (0..=seams.len() as u64).map(bound).collect(),
        }
    }
}

fn seam(a: usize, b: usize) -> Seam {
    (a.min(b), a.max(b))
}

/// For each case, its cost and where each place of the pool gets its content. `None` unless they only copy.
fn sources(facts: &Facts, pool: &[PlaceId]) -> Option<Vec<(u64, Vec<usize>)>> {
    let mut cases = Vec::new();
    for case in &facts.cases.list {
        if matches!(case.effect, Effect::Win | Effect::Unlisted) {
            return None;
        }
        let mut sources = (0..pool.len()).collect_vec();
        for (place, source) in case.writes() {
            if let Ok(to) = pool.binary_search(place) {
                let Source::Copy(from) = source else { return None };
                sources[to] = pool.binary_search(from).ok()?;
            }
        }
        if !sources.iter().all_unique() {
            return None;
        }
        cases.push((facts.rules.moves[case.turn.action as usize].cost, sources));
    }
    Some(cases)
}
