//! The sum of the distances of single things from their homes.
//!
//! A move's cost is shared out among the things that it may move, so the distances add up. If a lift takes two people at a
//! time, and five must each go up three floors, each floor costs each of them a half: 7.5 moves, and so at least 8.
//!
//! Things that are alike are matched to their homes in the cheapest way, and of several goals the nearest counts. A state in
//! which some thing can get to no home is a dead end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::matching::Matcher;
use crate::analysis::facts::Facts;
use crate::analysis::group::Pairs;
use crate::analysis::things::{Fact, Homes, Kind, Part, Things};
use crate::analysis::{Licence, Obstacle};

/// Costs are counted in this many parts, so that up to eight things share one evenly.
const PARTS: u64 = 840;
/// A greater distance is rounded down to this.
const FARTHEST: u64 = 1 << 30;
/// More than all things together can be at the farthest.
const NOWHERE: u64 = 1 << 47;
const MOST_ENTRIES: usize = 1 << 22;
/// A limit on goals times the cube of the number of things. Beyond it each goes to its nearest home.
const MOST_MATCHING_WORK: usize = 1 << 16;

/// The distance from each spot.
type Table = Arc<[u64]>;

pub struct Distances {
    /// What it comes to if things are on random spots.
    pub mean: f64,
    pub things: usize,
    /// Each place that tells where a thing is, and the first of its facts.
    places: Vec<(usize, usize)>,
    /// For each fact: where its row begins, if it has one. A row has its distance for each goal.
    row_starts: Vec<Option<u32>>,
    rows: Vec<u64>,
    /// For each goal.
    matchings: Vec<Vec<Matching>>,
}

struct Matching {
    spots: Vec<Fact>,
    /// A table for each thing's home.
    homes: Vec<Table>,
}

#[derive(Default)]
pub struct Workspace {
    totals: Vec<u64>,
    occupied: Vec<usize>,
    matcher: Matcher,
}

/// The hops of one kind, backwards.
struct Network {
    /// For each spot: the spots from which a hop leads to it, and its cost.
    arrivals: Vec<Vec<(u32, u64)>>,
    tables: FxHashMap<Vec<u32>, Table>,
}

impl Distances {
    pub fn of(things: &Things, facts: &Facts) -> Licence<Self> {
        let pairs = Pairs::of(facts.rules);
        let goals = things.goals.len();
        let counted = things.kinds.iter().enumerate().filter(|(_, kind)| kind.part == Part::Counted).collect_vec();
        let entries: usize = counted.iter().map(|(_, kind)| kind.spots.len() * kind.count).sum();
        if entries.saturating_mul(goals) > MOST_ENTRIES {
            return Err(Obstacle::new("The things and their homes are too many to table.", facts.rules.origins.goal));
        }
        let mut networks = Network::all(things);
        let mut distances = Self {
            mean: 0.0,
            things: counted.iter().map(|(_, kind)| kind.count).sum(),
            places: Vec::new(),
            row_starts: vec![None; pairs.degree()],
            rows: Vec::new(),
            matchings: (0..goals).map(|_| Vec::new()).collect(),
        };
        for (number, kind) in counted {
            let is_matched = kind.count > 1 && goals * kind.count.pow(3) <= MOST_MATCHING_WORK;
            let first_row = distances.rows.len();
            distances.rows.resize(first_row + kind.spots.len() * goals, 0);
            for (spot, &(place, value)) in kind.spots.iter().enumerate() {
                distances.row_starts[pairs.point(place, value) as usize] = Some((first_row + spot * goals) as u32);
                distances.places.push((place as usize, pairs.point(place, 0) as usize));
            }
            for (goal, homes) in things.goals.iter().enumerate() {
                let homes = networks[number].tables_for(kind, &homes[number]);
                let nearest = (0..kind.spots.len())
                    .map(|spot| homes.iter().map(|table| table[spot]).min().unwrap_or(0))
                    .collect_vec();
                let reached: u64 = nearest.iter().filter(|&&distance| distance < NOWHERE).sum();
                distances.mean += (reached as f64 * kind.count as f64) / (nearest.len() * goals) as f64;
                let needs_matching = is_matched && !homes.iter().all_equal();
                // With a matching to follow, a row only finds dead ends early.
                let entry = |distance: u64| if needs_matching && distance < NOWHERE { 0 } else { distance };
                let column = distances.rows[first_row + goal..].iter_mut().step_by(goals);
                column.zip(nearest).for_each(|(slot, distance)| *slot = entry(distance));
                if needs_matching {
                    distances.matchings[goal].push(Matching { spots: kind.spots.clone(), homes });
                }
            }
        }
        distances.places.sort_unstable();
        distances.places.dedup();
        let says_nothing = distances.mean == 0.0 && goals > 0 && !distances.rows.contains(&NOWHERE);
        if says_nothing {
            Err(Obstacle::new("No thing has a way to go that costs anything.", None))
        } else {
            Ok(distances)
        }
    }

    /// About how many small operations one state takes.
    pub fn work(&self) -> usize {
        let matching = |matching: &Matching| matching.spots.len() + matching.homes.len().pow(3) / 2;
        self.places.len()
            + self.things * self.matchings.len()
            + self.matchings.iter().flatten().map(matching).sum::<usize>()
    }

    /// `None` for a dead end.
    pub fn at(&self, state: &[u16], workspace: &mut Workspace) -> Option<u64> {
        let Workspace { totals, occupied, matcher } = workspace;
        totals.clear();
        totals.resize(self.matchings.len(), 0);
        for &(place, first) in &self.places {
            if let Some(row) = self.row_starts[first + state[place] as usize] {
                totals.iter_mut().zip(&self.rows[row as usize..]).for_each(|(total, distance)| *total += distance);
            }
        }
        let mut least = NOWHERE;
        for (&(mut total), matchings) in totals.iter().zip(&self.matchings) {
            for Matching { spots, homes } in matchings {
                if total < least {
                    occupied.clear();
                    occupied.extend(spots.iter().positions(|&(place, value)| state[place as usize] == value));
                    total += matcher.least_cost(homes.len(), |thing, home| homes[home][occupied[thing]]);
                }
            }
            least = least.min(total);
        }
        (least < NOWHERE).then(|| least.div_ceil(PARTS))
    }
}

impl Network {
    fn all(things: &Things) -> Vec<Self> {
        let mut shares: Vec<FxHashMap<(u32, u32), u64>> = vec![FxHashMap::default(); things.kinds.len()];
        for motion in &things.motions {
            let share = motion.cost * PARTS / things.movers(motion).max(1) as u64;
            for hop in things.counted_hops(motion) {
                let known = shares[hop.kind as usize].entry((hop.from, hop.to)).or_insert(share);
                *known = share.min(*known);
            }
        }
        let network = |(kind, shares): (&Kind, FxHashMap<(u32, u32), u64>)| {
            let mut arrivals = vec![Vec::new(); kind.spots.len()];
            shares.into_iter().for_each(|((from, to), share)| arrivals[to as usize].push((from, share)));
            Self { arrivals, tables: FxHashMap::default() }
        };
        things.kinds.iter().zip(shares).map(network).collect()
    }

    /// A table for each thing of the kind: first for the homes that must be filled, and then for any home.
    fn tables_for(&mut self, kind: &Kind, homes: &Homes) -> Vec<Table> {
        let any = homes.allowed.iter().positions(|&allowed| allowed).map(|spot| spot as u32).collect_vec();
        let targets = homes.required.iter().map(|&spot| vec![spot]).pad_using(kind.count, |_| any.clone());
        targets
            .map(|targets| {
                self.tables.entry(targets).or_insert_with_key(|targets| dijkstra(&self.arrivals, targets)).clone()
            })
            .collect()
    }
}

fn dijkstra(arrivals: &[Vec<(u32, u64)>], targets: &[u32]) -> Table {
    let mut distances = vec![NOWHERE; arrivals.len()];
    let mut waiting: BinaryHeap<_> = targets.iter().map(|&spot| Reverse((0, spot))).collect();
    while let Some(Reverse((distance, spot))) = waiting.pop() {
        if distances[spot as usize] == NOWHERE {
            distances[spot as usize] = distance;
            let unreached = arrivals[spot as usize].iter().filter(|(from, _)| distances[*from as usize] == NOWHERE);
            waiting.extend(unreached.map(|&(from, share)| Reverse((FARTHEST.min(distance + share), from))));
        }
    }
    distances.into()
}
