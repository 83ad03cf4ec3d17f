//! What can be said from the sets of possible items alone, which are finitely many even where the beliefs are not.
//!
//! A set is won with probability 1 just when each of its items has some way to a win through such sets. To make sure of
//! that win without dice of its own, the strategy puts a *token* on each item. It plays so as to bring the nearest token
//! home, and every token takes its best outcome, leaving the game if something else is seen. When none is left it begins
//! again. Whatever the true item is, play follows its token with some fixed chance, and so wins in some round.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::belief::{self, Belief};
use crate::limits::{Reservation, Stop};
use crate::search::belief::answer::Draft;
use crate::search::belief::game::arena::{Action, BETWEEN, KindId, Signal};
use crate::search::belief::game::chances::Outcomes;
use crate::search::belief::tables::Tables;

type Onward = Result<Tokens, Draft>;

const FAR: u32 = u32::MAX;
/// They may take this part of the ledger.
const SHARE: usize = 4;

pub struct Listing {
    /// Beliefs without weights or limits. The first is the moment before play.
    sets: IndexSet<Belief, FxBuildHasher>,
    arcs: Vec<Arc>,
    expanded: usize,
    bytes: usize,
    held: Reservation,
}

pub struct Supports {
    listing: Listing,
    /// The number of the first *pair* of each set: the set with one of its items.
    firsts: Vec<usize>,
    /// For each pair, whether any play wins from it.
    has_hope: Vec<bool>,
    /// For each pair of a set that is won with probability 1: the arcs to a win, and the first of them.
    routes: Vec<(u32, u32)>,
}

struct Arc {
    tail: u32,
    action: Action,
    heads: Vec<(Signal, Result<u32, Draft>)>,
    /// Each outcome: the index of the item in the tail, of the head, and of the item in that.
    steps: Vec<[u32; 3]>,
}

/// A set, and the indices of the items that have tokens.
pub type Tokens = (u32, Vec<u32>);

impl Listing {
    pub fn new(tables: &mut Tables, starts: &Outcomes) -> Self {
        let sets = IndexSet::from_iter([Belief::before_play(None)]);
        let mut listing = Self { sets, arcs: Vec::new(), expanded: 1, bytes: 0, held: tables.game.ledger().open() };
        listing.add_arc(tables, 0, Action::Listed(0), starts);
        listing
    }

    /// Lists until the game's work reaches `until`, and says whether that was all.
    pub fn grow(&mut self, tables: &mut Tables, until: u64) -> Result<bool, Stop> {
        while let Some(set) = self.sets.get_index(self.expanded).cloned() {
            let has_room = self.bytes < tables.game.ledger().capacity() / SHARE && self.held.resize(self.bytes).is_ok();
            if tables.game.work >= until || !has_room {
                return Ok(false);
            }
            for action in belief::actions(&mut tables.game, &set, &tables.guide.symmetries)? {
                if let Ok(outcomes) = tables.game.weigh(set.kind, &set.items, &action)? {
                    self.add_arc(tables, self.expanded as u32, action, &outcomes);
                }
            }
            self.expanded += 1;
        }
        Ok(true)
    }

    fn add_arc(&mut self, tables: &Tables, tail: u32, action: Action, outcomes: &Outcomes) {
        let branches = self.sets[tail as usize].branches(outcomes, 0, false);
        let mut arc = Arc { tail, action, heads: Vec::new(), steps: Vec::new() };
        for (branch, group) in branches.into_iter().zip(outcomes.list.chunk_by(|a, b| a.signal == b.signal)) {
            let index = |item| branch.belief.items.partition_point(|&other| other < item) as u32;
            arc.steps.extend(group.iter().map(|outcome| [outcome.source, arc.heads.len() as u32, index(outcome.item)]));
            let head = match branch.ending(&tables.game) {
                Some(ending) => Err(ending),
                None => Ok(self.sets.insert_full(Belief { weights: [].into(), ..branch.belief }).0 as u32),
            };
            arc.heads.push((branch.signal, head));
        }
        self.bytes += size_of::<Arc>() + 2 * size_of_val(&arc.heads[..]) + 4 * size_of_val(&arc.steps[..]);
        self.arcs.push(arc);
    }
}

impl Supports {
    /// The listing must be whole.
    pub fn new(listing: Listing, tables: &mut Tables) -> Result<Self, Stop> {
        let sizes = listing.sets.iter().map(|set| set.items.len());
        let firsts =
            [0].into_iter().chain(sizes).scan(0, |sum, size| Some(*sum + size).inspect(|next| *sum = *next)).collect();
        let mut supports = Self { listing, firsts, has_hope: Vec::new(), routes: Vec::new() };
        let mut is_alive = supports.legal_sets();
        loop {
            supports.routes = supports.routes(&is_alive);
            tables.game.spend(supports.listing.bytes as u64 / 16)?;
            if supports.has_hope.is_empty() {
                supports.has_hope = supports.routes.iter().map(|route| route.0 != FAR).collect();
            }
            let is_won =
                (0..is_alive.len() as u32).map(|set| is_alive[set as usize] && supports.is_won(set)).collect_vec();
            if std::mem::replace(&mut is_alive, is_won) == is_alive {
                return Ok(supports);
            }
        }
    }

    pub fn find(&self, belief: &Belief) -> Option<u32> {
        let set = Belief { left: None, items: belief.items.clone(), weights: [].into(), ..*belief };
        self.listing.sets.get_index_of(&set).map(|set| set as u32)
    }

    /// Whether some strategy wins from it with probability 1.
    pub fn is_won(&self, set: u32) -> bool {
        self.routes[self.pairs(set)].iter().all(|route| route.0 != FAR)
    }

    pub fn kind(&self, set: u32) -> KindId {
        self.listing.sets[set as usize].kind
    }

    /// For each item of a set, whether any play wins from it.
    pub fn hopes(&self, set: u32) -> &[bool] {
        &self.has_hope[self.pairs(set)]
    }

    pub fn fresh_tokens(&self, set: u32) -> Tokens {
        (set, (0..self.pairs(set).len() as u32).collect())
    }

    /// The action for some tokens, and for each signal the tokens or the ending that it leads to.
    pub fn step(&self, (set, tokens): &Tokens) -> (&Action, Vec<(Signal, Onward)>) {
        let nearest = tokens.iter().map(|&token| self.routes[self.firsts[*set as usize] + token as usize]).min();
        let arc = &self.listing.arcs[nearest.expect("a token is left").1 as usize];
        let distance = |step: &&[u32; 3]| self.head_pair(arc, step).map_or(0, |pair| self.routes[pair].0);
        let taken = tokens
            .iter()
            .filter_map(|&token| arc.steps.iter().filter(|step| step[0] == token).min_by_key(distance))
            .collect_vec();
        let heads = (0..).zip(&arc.heads).map(|(number, (signal, head))| {
            let tokens =
                taken.iter().filter(|step| step[1] == number).map(|step| step[2]).sorted().dedup().collect_vec();
            (*signal, head.clone().map(|set| if tokens.is_empty() { self.fresh_tokens(set) } else { (set, tokens) }))
        });
        (&arc.action, heads.collect())
    }

    fn pairs(&self, set: u32) -> std::ops::Range<usize> {
        self.firsts[set as usize]..self.firsts[set as usize + 1]
    }

    /// Nothing if the outcome wins.
    fn head_pair(&self, arc: &Arc, &[_, head, index]: &[u32; 3]) -> Option<usize> {
        arc.heads[head as usize].1.as_ref().ok().map(|&set| self.firsts[set as usize] + index as usize)
    }

    /// All but the choices that have no legal answer.
    fn legal_sets(&self) -> Vec<bool> {
        let Listing { sets, arcs, .. } = &self.listing;
        let mut is_legal = sets.iter().map(|set| set.kind == BETWEEN).collect_vec();
        loop {
            let newly = arcs
                .iter()
                .filter(|arc| !is_legal[arc.tail as usize] && arc.stays_in(&is_legal))
                .map(|arc| arc.tail)
                .collect_vec();
            if newly.is_empty() {
                return is_legal;
            }
            newly.into_iter().for_each(|set| is_legal[set as usize] = true);
        }
    }

    /// Works back from the wins, along the arcs that stay among the living sets.
    fn routes(&self, is_alive: &[bool]) -> Vec<(u32, u32)> {
        let count = self.firsts[is_alive.len()];
        let mut routes = vec![(FAR, 0); count];
        // The last entry is for the wins.
        let mut users = vec![Vec::new(); count + 1];
        for (number, arc) in
            (0..).zip(&self.listing.arcs).filter(|(_, arc)| is_alive[arc.tail as usize] && arc.stays_in(is_alive))
        {
            for step in &arc.steps {
                users[self.head_pair(arc, step).unwrap_or(count)].push((number, step[0]));
            }
        }
        let mut waiting = std::collections::VecDeque::from([(count, 0)]);
        while let Some((pair, distance)) = waiting.pop_front() {
            for &(arc, index) in &users[pair] {
                let user = self.firsts[self.listing.arcs[arc as usize].tail as usize] + index as usize;
                if routes[user].0 == FAR {
                    routes[user] = (distance + 1, arc);
                    waiting.push_back((user, distance + 1));
                }
            }
        }
        routes
    }
}

impl Arc {
    fn stays_in(&self, sets: &[bool]) -> bool {
        self.heads.iter().all(|(_, head)| head.as_ref().ok().is_none_or(|&set| sets[set as usize]))
    }
}
