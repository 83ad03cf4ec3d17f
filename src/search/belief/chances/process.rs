//! A Markov decision process, solved by policy iteration (Howard's algorithm).
//!
//! At a node the player takes an arc, pays its cost and is sent to one of its heads by chance; or, where that is allowed,
//! stops and takes a given loss. Only *proper* policies count, which come to an end with probability 1. So iteration
//! begins with one, and changes an arc only for a better one, which never closes a loop that has no way out.

use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::limits::Stop;
use crate::odds::chain::{Row, Solver};
use crate::odds::{Components, Fraction, Number};

/// In place of a node: play is won.
pub const WON: u32 = u32::MAX;
/// In place of an arc.
pub const STOP: u32 = u32::MAX;
/// Rounding could keep a rough pass from ever settling.
const MOST_ROUGH_ROUNDS: usize = 200;

#[derive(Default)]
pub struct Process {
    /// The arcs of each node.
    pub nodes: Vec<Range<u32>>,
    arcs: Vec<Arc>,
    heads: Vec<Head>,
    chances: IndexSet<Fraction, FxBuildHasher>,
    /// Each of `chances`, rounded.
    pub rough: Vec<f64>,
    digit_bytes: usize,
}

struct Arc {
    tail: u32,
    cost: u64,
    heads: Range<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Head {
    pub node: u32,
    pub chance: u32,
}

/// For each node a loss, or nothing for one that has no end.
pub type Losses<N> = Vec<Option<N>>;

impl Process {
    pub fn head(&mut self, node: u32, chance: Fraction) -> Head {
        let (number, is_new) = self.chances.insert_full(chance);
        if is_new {
            self.rough.push(f64::of(&self.chances[number]));
            self.digit_bytes += 2 * size_of_val(self.chances[number].denominator().as_words());
        }
        Head { node, chance: number as u32 }
    }

    /// Gives a node all its arcs, each a cost and some heads.
    pub fn set_arcs(&mut self, tail: u32, arcs: impl Iterator<Item = (u64, Vec<Head>)>) {
        let first = self.arcs.len() as u32;
        for (cost, heads) in arcs {
            let start = self.heads.len() as u32;
            self.heads.extend(heads);
            self.arcs.push(Arc { tail, cost, heads: start..self.heads.len() as u32 });
        }
        self.nodes[tail as usize] = first..self.arcs.len() as u32;
    }

    /// With what solving it takes.
    pub fn bytes(&self) -> usize {
        const NODE_BYTES: usize = 8 * size_of::<Fraction>();
        let lists = size_of_val(&self.arcs[..]) + size_of_val(&self.heads[..]);
        2 * lists + self.nodes.len() * NODE_BYTES + self.chances.len() * 3 * size_of::<Fraction>() + self.digit_bytes
    }

    /// There are none for [`STOP`].
    pub fn heads(&self, arc: u32) -> &[Head] {
        self.arcs.get(arc as usize).map_or(&[], |arc| &self.heads[arc.heads.start as usize..arc.heads.end as usize])
    }

    /// The nodes that an arc leads to.
    pub fn next(&self, arc: u32) -> impl Iterator<Item = u32> {
        self.heads(arc).iter().map(|head| head.node).filter(|&node| node != WON)
    }

    /// The least loss of each node, and `policy` for them, which comes in as a guess. Nothing if it takes too much work.
    pub fn solve<N: Number>(
        &self,
        stops: &Losses<N>,
        policy: &mut [u32],
        solver: &mut Solver,
    ) -> Result<Option<Losses<N>>, Stop> {
        let is_alive = self.make_proper(&stops.iter().map(Option::is_some).collect_vec(), policy);
        let chances = self.chances.iter().map(N::of).collect_vec();
        let successors = |node: u32| {
            self.nodes[node as usize].clone().flat_map(|arc| self.next(arc)).filter(|&next| is_alive[next as usize])
        };
        let mut losses = vec![None; self.nodes.len()];
        let mut places = vec![None; self.nodes.len()];
        for members in
            Components::of(self.nodes.len(), successors).iter().filter(|members| is_alive[members[0] as usize])
        {
            let is_cycle = members.len() > 1 || successors(members[0]).contains(&members[0]);
            (0..).zip(members).for_each(|(place, &node)| places[node as usize] = Some(place));
            for round in 0.. {
                if is_cycle {
                    let row = |&node: &u32| {
                        self.row(policy[node as usize], &stops[node as usize], &chances, &losses, &places)
                    };
                    let Some(values) = solver.solve(&members.iter().map(row).collect_vec())? else { return Ok(None) };
                    members.iter().zip(values).for_each(|(&node, value)| losses[node as usize] = Some(value));
                }
                let mut has_changed = false;
                for &node in members {
                    let work = self.improve(
                        node,
                        &stops[node as usize],
                        &chances,
                        &mut losses,
                        &mut policy[node as usize],
                        &mut has_changed,
                    );
                    if !solver.spend(work)? {
                        return Ok(None);
                    }
                }
                if !is_cycle || !has_changed || !N::IS_EXACT && round == MOST_ROUGH_ROUNDS {
                    break;
                }
            }
            members.iter().for_each(|&node| places[node as usize] = None);
        }
        Ok(Some(losses))
    }

    /// Takes the best arc by the losses so far, and gives the work. It stops if no arc is better, and keeps its arc on a tie.
    pub fn improve<N: Number>(
        &self,
        node: u32,
        stop: &Option<N>,
        chances: &[N],
        losses: &mut Losses<N>,
        own: &mut u32,
        has_changed: &mut bool,
    ) -> u64 {
        let mut best = (stop.clone(), STOP);
        let mut heads = 1;
        let arcs = self.nodes[node as usize].clone();
        for arc in Some(*own).filter(|own| arcs.contains(own)).into_iter().chain(arcs.clone().filter(|arc| arc != own))
        {
            heads += self.heads(arc).len() as u64;
            let loss = self.loss(arc, chances, losses);
            if loss.as_ref().is_some_and(|loss| best.0.as_ref().is_none_or(|best| loss.beats(best))) {
                best = (loss, arc);
            }
        }
        *has_changed |= best.1 != *own;
        let work = heads * best.0.as_ref().map_or(1, N::work);
        (losses[node as usize], *own) = best;
        work
    }

    fn loss<N: Number>(&self, arc: u32, chances: &[N], losses: &Losses<N>) -> Option<N> {
        let mut loss = N::whole(self.arcs[arc as usize].cost);
        for head in self.heads(arc).iter().filter(|head| head.node != WON) {
            loss.add(&chances[head.chance as usize].times(losses[head.node as usize].as_ref()?));
        }
        Some(loss)
    }

    /// The equation of a node that takes this arc. `places` numbers the nodes whose losses are unknown.
    fn row<N: Number>(
        &self,
        arc: u32,
        stop: &Option<N>,
        chances: &[N],
        losses: &Losses<N>,
        places: &[Option<u32>],
    ) -> Row<N> {
        let zero = N::whole(0);
        let mut row = Row::gaining(N::whole(self.arcs.get(arc as usize).map_or(0, |arc| arc.cost)));
        if let Some(stop) = stop.as_ref().filter(|_| arc == STOP) {
            row.end(&N::whole(1), stop);
        }
        for head in self.heads(arc) {
            let chance = &chances[head.chance as usize];
            match places.get(head.node as usize) {
                Some(Some(place)) => row.next.push((*place, chance.clone())),
                _ => row.end(chance, losses.get(head.node as usize).and_then(Option::as_ref).unwrap_or(&zero)),
            }
        }
        row
    }

    /// Finds the nodes from which some policy is proper, and changes this one as little as makes it so for them all.
    fn make_proper(&self, can_stop: &[bool], policy: &mut [u32]) -> Vec<bool> {
        let mut users = vec![Vec::new(); self.nodes.len()];
        (0..self.arcs.len() as u32).for_each(|arc| self.next(arc).for_each(|node| users[node as usize].push(arc)));
        let mut is_alive = vec![true; self.nodes.len()];
        let mut is_safe = vec![true; self.arcs.len()];
        let mut safe_arcs = self.nodes.iter().map(Range::len).collect_vec();
        loop {
            let can_end = self.attract(can_stop, &is_safe, &users, policy);
            let mut dead = (0..self.nodes.len()).filter(|&node| is_alive[node] && !can_end[node]).collect_vec();
            if dead.is_empty() {
                return is_alive;
            }
            while let Some(node) = dead.pop() {
                is_alive[node] = false;
                for arc in users[node].iter().map(|&arc| arc as usize).filter(|&arc| std::mem::take(&mut is_safe[arc]))
                {
                    let tail = self.arcs[arc].tail as usize;
                    safe_arcs[tail] -= 1;
                    dead.extend((safe_arcs[tail] == 0 && !can_stop[tail]).then_some(tail));
                }
            }
        }
    }

    /// Works back from the ends along safe arcs, first along those of the policy alone.
    fn attract(&self, can_stop: &[bool], is_safe: &[bool], users: &[Vec<u32>], policy: &mut [u32]) -> Vec<bool> {
        let mut can_end = vec![false; self.nodes.len()];
        let mut reached = Vec::new();
        for is_free in [false, true] {
            let mut take = |node: u32, arc: u32, reached: &mut Vec<u32>| {
                let is_allowed = if arc == STOP { can_stop[node as usize] } else { is_safe[arc as usize] };
                if is_allowed
                    && (is_free || policy[node as usize] == arc)
                    && !std::mem::replace(&mut can_end[node as usize], true)
                {
                    policy[node as usize] = arc;
                    reached.push(node);
                }
            };
            for (node, arcs) in (0..).zip(&self.nodes) {
                let winning = arcs.clone().filter(|&arc| self.heads(arc).iter().any(|head| head.node == WON));
                winning.chain([STOP]).for_each(|arc| take(node, arc, &mut reached));
            }
            let mut next = 0;
            while let Some(&node) = reached.get(next) {
                users[node as usize].iter().for_each(|&arc| take(self.arcs[arc as usize].tail, arc, &mut reached));
                next += 1;
            }
        }
        can_end
    }
}
