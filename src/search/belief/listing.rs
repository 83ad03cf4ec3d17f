//! Plain breadth-first search over every belief. It serves `explore`, small puzzles, and as the check on the rest.
//!
//! Each legal action is an arc of an AND/OR graph, from a set to all the parts that it leaves. Each time that the graph
//! has doubled it is solved from the wins backwards, as by Dijkstra's algorithm: an arc is ready once all its heads have
//! costs, and costs the dearest of them and its own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{ControlFlow, Range};

use itertools::Itertools;

use super::answer::Written;
use super::book::{Book, SetId};
use super::game::Game;
use super::game::arena::{Action, BETWEEN, ENDED, KindId, Legality, Signal};
use super::game::family::{self, Members};
use super::game::transitions::Parts;
use super::set::{self, Catalogue, Word};
use super::tables::{Best, Tables};
use super::{NEVER, POLL_WORK, plus};
use crate::limits::{Progress, Reservation, Stop};
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::{BeliefLayers, Halt, Scope};

/// A listing that runs beside other methods gives up at this size, or at this part of the ledger.
const MOST_SMALL_BYTES: usize = 128 << 20;
const SMALL_SHARE: usize = 6;
/// The work of numbering a part, and of following a head when the graph is solved.
const PART_WORK: u64 = 8;
const HEAD_WORK: u64 = 4;
/// What solving the graph takes for each head, arc and set.
const HEAD_BYTES: usize = 8;
const ARC_BYTES: usize = 24;
const SET_BYTES: usize = 32;
const REPORT_INTERVAL: usize = 4096;

/// The listing as a method.
pub struct Lister {
    /// Begun at its first turn.
    listing: Option<Listing>,
    /// Present if it runs beside other methods.
    most_bytes: Option<usize>,
}

pub struct Listing {
    sets: Catalogue,
    notes: Vec<Note>,
    /// By distance from the start.
    beliefs: Vec<SetId>,
    /// Where each finished layer ends in `beliefs`.
    layer_ends: Vec<usize>,
    expanded: usize,
    /// Every legal action of every expanded set, if these are kept.
    arcs: Option<Vec<Arc>>,
    heads: Vec<SetId>,
    /// The number of beliefs when the graph was last solved.
    solved_at: usize,
    spare: Vec<Parts>,
    held: Reservation,
    next_audit: u64,
}

struct Note {
    /// How play first came here.
    origin: Option<(SetId, Action)>,
    signal: Signal,
    /// For a choice: whether some answer is sure to be legal to the end of the move.
    safe: Option<bool>,
    reached: bool,
}

struct Arc {
    tail: SetId,
    action: Action,
    /// Indexes `heads`: the parts that are not won.
    heads: Range<usize>,
    can_win: bool,
}

impl Lister {
    pub const SMALL_TITLE: &str = "a listing of every set while they are few";

    pub fn full() -> Self {
        Self { listing: None, most_bytes: None }
    }

    pub fn small(game: &Game) -> Self {
        Self { listing: None, most_bytes: Some(MOST_SMALL_BYTES.min(game.ledger().capacity() / SMALL_SHARE)) }
    }
}

impl Method<Tables<'_>, Written> for Lister {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        if self.most_bytes.is_some() && tables.game.faulty {
            return Ok(());
        }
        // It cannot pause within a belief, so it waits for a turn that is long enough for any one. Turns double, so by
        // then it has saved as much again.
        if self.most_bytes.is_some() && self.listing.is_none() && tables.game.closed {
            meter.afford(tables.game.survey_work().saturating_mul(2))?;
        }
        let listing = self.listing.get_or_insert_with(|| Listing::new(&tables.game, true));
        let ended = tables.metered(meter, |tables, until| {
            let cost = listing.solve(&mut tables.game, &mut tables.book, until, best)?;
            tables.settle(cost, best)
        });
        match ended {
            Err(End::OutOfWork) if self.most_bytes.is_some_and(|most| listing.bytes() > most) => Err(End::OutOfRoom),
            ended => ended,
        }
    }

    fn account(&self, _: &mut Tables) -> Result<Account, Stop> {
        Ok(match self.most_bytes {
            Some(_) => Account::new(Self::SMALL_TITLE, ["It has a small share of the work and the memory."]),
            None => Account::new("breadth-first search over sets of possible states", ["It applies to every puzzle."]),
        })
    }
}

impl Listing {
    pub fn new(game: &Game, keep_arcs: bool) -> Self {
        let mut listing = Self {
            sets: Catalogue::default(),
            notes: Vec::new(),
            beliefs: Vec::new(),
            layer_ends: Vec::new(),
            expanded: 0,
            arcs: keep_arcs.then(Vec::new),
            heads: Vec::new(),
            solved_at: 0,
            spare: Vec::new(),
            held: game.ledger().open(),
            next_audit: 0,
        };
        for part in game.starts.open(&game.arena.states) {
            let id = listing.number(part.signal, part.set, None);
            if !std::mem::replace(&mut listing.notes[id as usize].reached, true) {
                listing.beliefs.push(id);
            }
        }
        listing.layer_ends.push(listing.beliefs.len());
        listing
    }

    fn bytes(&self) -> usize {
        let arcs = self.arcs.as_ref().map_or(0, |arcs| size_of_val(&arcs[..]));
        self.sets.bytes() + size_of_val(&self.notes[..]) + arcs + size_of_val(&self.heads[..])
    }

    /// No strategy that the finished layers do not hold costs less.
    fn horizon(&self, game: &Game) -> u64 {
        if self.is_complete() {
            NEVER
        } else {
            game.traits.least_cost.saturating_mul(self.layer_ends.len() as u64).min(NEVER - 1)
        }
    }

    /// The least cost, with its proof in the book, unless the game's work reaches `until` first.
    fn solve(&mut self, game: &mut Game, book: &mut Book, until: u64, best: &mut Best) -> Result<u64, End> {
        loop {
            let layer_ended = self.layer_ends.iter().rev().nth(1) == Some(&self.expanded);
            if self.is_complete() || layer_ended && self.beliefs.len() >= 2 * self.solved_at {
                self.solved_at = self.beliefs.len();
                let (cost, order) = self.evaluate(game)?;
                let floor = cost.min(self.horizon(game));
                if floor == NEVER {
                    return Ok(NEVER);
                }
                best.raise(floor);
                if cost <= best.lower_bound() {
                    self.prove(game, book, &order)?;
                    return Ok(cost);
                }
            }
            if game.work >= until {
                return Err(End::OutOfWork);
            }
            self.advance(game)?;
        }
    }

    pub fn explore(mut self, game: &mut Game, scope: Scope) -> Result<BeliefLayers, Halt> {
        let mut found = BeliefLayers::default();
        while !self.is_complete() && scope.depth.is_none_or(|depth| self.layer_ends.len() as u64 <= depth) {
            match self.advance(game).map_err(Halt::from) {
                Err(Halt::Stopped(stop)) => found.stopped = Some(stop),
                other => other?,
            }
            if found.stopped.is_some() {
                break;
            }
        }
        let sets = || [&[][..]].into_iter().chain(self.beliefs.iter().map(|&belief| self.sets.get(belief).1));
        sets().for_each(|belief| *found.sizes.entry(set::size(belief)).or_default() += 1);
        found.beliefs = self.beliefs.len() as u64 + 1;
        found.complete = self.is_complete();
        let layers = [&0].into_iter().chain(&self.layer_ends).tuple_windows().map(|(start, end)| (end - start) as u64);
        found.layers = layers.filter(|&count| count > 0).collect();
        if scope.all || scope.graph {
            let states = &game.arena.states;
            found.states =
                (0..states.class_count() as u32).map(|class| states.unpack(states.members(class)[0])).collect();
            found.members = sets().map(|belief| set::items(belief).collect()).collect();
            found.edges = self.edges(game);
        }
        Ok(found)
    }

    fn is_complete(&self) -> bool {
        self.expanded == self.beliefs.len()
    }

    fn advance(&mut self, game: &mut Game) -> Result<(), End> {
        self.expand(game, self.beliefs[self.expanded])?;
        self.expanded += 1;
        if self.layer_ends.last() == Some(&self.expanded) {
            self.layer_ends.push(self.beliefs.len());
        }
        if self.expanded.is_multiple_of(REPORT_INTERVAL) {
            let doing = format!("{} beliefs listed", self.beliefs.len());
            game.arena.problem.limits.report(Progress { doing: &doing, nodes: self.expanded as u64, fraction: None });
        }
        Ok(())
    }

    #[inline]
    fn number(&mut self, signal: Signal, set: &[Word], origin: Option<(SetId, &Action)>) -> SetId {
        let id = self.sets.number(signal.kind, set);
        if id as usize == self.notes.len() {
            let origin = origin.map(|(tail, action)| (tail, action.clone()));
            self.notes.push(Note { origin, signal, safe: None, reached: false });
        }
        id
    }

    fn expand(&mut self, game: &mut Game, id: SetId) -> Result<(), End> {
        let (kind, set) = self.sets.get(id);
        let set = set.to_vec();
        for index in 0..game.arena.action_count(kind) {
            self.follow(game, id, kind, &set, &Action::Listed(index))?;
        }
        let rules = game.arena.rules;
        for (index, family) in (0..).zip(&rules.families).filter(|_| kind == BETWEEN) {
            let flow = Members::new(rules).each(index, &family::no_twins(family), &mut |action| {
                let result = match action {
                    Some(action) => self.follow(game, id, kind, &set, &action),
                    None => game.spend(family::SKIP_WORK).map_err(End::from),
                };
                result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
            });
            flow.break_value().map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    fn follow(&mut self, game: &mut Game, tail: SetId, kind: KindId, set: &[Word], action: &Action) -> Result<(), End> {
        if game.work >= self.next_audit {
            self.next_audit = game.work + POLL_WORK;
            self.held.resize(self.bytes())?;
        }
        let mut parts = self.spare.pop().unwrap_or_default();
        if self.is_legal(game, tail, kind, set, action, &mut parts)? {
            let mut heads = Vec::new();
            let mut can_win = false;
            for part in parts.iter() {
                if part.is_won(&game.arena.states) {
                    can_win = true;
                    continue;
                }
                game.work += PART_WORK;
                let head = self.number(part.signal, part.set, Some((tail, action)));
                if !std::mem::replace(&mut self.notes[head as usize].reached, true) {
                    match part.signal.kind {
                        BETWEEN => self.beliefs.push(head),
                        _ => self.expand(game, head)?,
                    }
                }
                if self.arcs.is_some() {
                    heads.push(head);
                }
            }
            if let Some(arcs) = &mut self.arcs {
                let start = self.heads.len();
                self.heads.extend(heads.into_iter().sorted_unstable().dedup());
                arcs.push(Arc { tail, action: action.clone(), heads: start..self.heads.len(), can_win });
            }
        }
        self.spare.push(parts);
        Ok(())
    }

    /// Whether the player can play the action, and then choose so that no play fails.
    fn is_legal(
        &mut self,
        game: &mut Game,
        tail: SetId,
        kind: KindId,
        set: &[Word],
        action: &Action,
        parts: &mut Parts,
    ) -> Result<bool, End> {
        match game.split(kind, set, action, parts)? {
            Legality::Fault => return Err(Halt::Fault(self.turns(game, tail, action)).into()),
            Legality::Illegal => return Ok(false),
            Legality::Legal if !game.refuses => return Ok(true),
            Legality::Legal => {}
        }
        for part in parts.iter().filter(|part| ![BETWEEN, ENDED].contains(&part.signal.kind)) {
            let choice = self.number(part.signal, part.set, Some((tail, action)));
            if self.notes[choice as usize].safe.is_none() {
                let kind = part.signal.kind;
                let mut safe = false;
                let mut next = Parts::default();
                for index in 0..game.arena.action_count(kind) {
                    safe = safe || self.is_legal(game, choice, kind, part.set, &Action::Listed(index), &mut next)?;
                }
                self.notes[choice as usize].safe = Some(safe);
            }
            if self.notes[choice as usize].safe == Some(false) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The moves from the start up to an action, as the user would type them.
    fn turns(&self, game: &Game, id: SetId, action: &Action) -> Vec<String> {
        let mut turns = Vec::new();
        let mut choices = Vec::new();
        let mut step = Some((id, action.clone()));
        while let Some((id, action)) = step {
            let note = &self.notes[id as usize];
            if note.signal.kind != BETWEEN {
                let answers = game.arena.answers(note.signal, &action);
                choices.extend(answers.into_iter().rev().map(|label| &game.arena.rules.labels[label as usize]));
            } else if choices.is_empty() {
                turns.push(game.arena.move_name(&action));
            } else {
                turns.push(format!("{}[{}]", game.arena.move_name(&action), choices.drain(..).rev().join(", ")));
            }
            step = note.origin.clone();
        }
        turns.reverse();
        turns
    }

    /// Works back from the wins, cheapest first. Returns the cost of the start, and the best arc of each set
    /// that is won, in an order that has heads before tails.
    fn evaluate(&self, game: &mut Game) -> Result<(u64, Vec<usize>), End> {
        let arcs = self.arcs.as_deref().expect("a listing that solves keeps its arcs");
        let bytes = self.heads.len() * HEAD_BYTES + arcs.len() * ARC_BYTES + self.notes.len() * SET_BYTES;
        let _held = game.ledger().reserve(bytes)?;
        let mut users = vec![Vec::new(); self.notes.len()];
        let mut waiting = Vec::with_capacity(arcs.len());
        let mut queue = BinaryHeap::new();
        let cost_of = |game: &Game, arc: &Arc| game.arena.cost(self.notes[arc.tail as usize].signal.kind, &arc.action);
        for (index, arc) in arcs.iter().enumerate() {
            self.heads[arc.heads.clone()].iter().for_each(|&head| users[head as usize].push(index as u32));
            waiting.push(arc.heads.len());
            queue.extend(arc.heads.is_empty().then(|| Reverse((cost_of(game, arc), 0, index))));
            game.spend(arc.heads.len() as u64 * HEAD_WORK + 1)?;
        }
        let mut costs = vec![NEVER; self.notes.len()];
        let mut order = Vec::new();
        while let Some(Reverse((cost, steps, index))) = queue.pop() {
            let id = arcs[index].tail as usize;
            if costs[id] != NEVER {
                continue;
            }
            costs[id] = cost;
            order.push(index);
            for user in users[id].iter().map(|&user| user as usize) {
                waiting[user] -= 1;
                if waiting[user] == 0 && costs[arcs[user].tail as usize] == NEVER {
                    queue.push(Reverse((plus(cost, cost_of(game, &arcs[user])), steps + 1u32, user)));
                }
            }
            game.spend(users[id].len() as u64 * HEAD_WORK + 1)?;
        }
        let starts = &self.beliefs[..self.layer_ends[0]];
        Ok((starts.iter().map(|&start| costs[start as usize]).max().unwrap_or(0), order))
    }

    fn prove(&self, game: &mut Game, book: &mut Book, order: &[usize]) -> Result<(), End> {
        let arcs = self.arcs.as_deref().unwrap_or_default();
        let mut needed = vec![false; self.notes.len()];
        self.beliefs[..self.layer_ends[0]].iter().for_each(|&start| needed[start as usize] = true);
        for arc in order.iter().rev().map(|&index| &arcs[index]) {
            if needed[arc.tail as usize] {
                self.heads[arc.heads.clone()].iter().for_each(|&head| needed[head as usize] = true);
            }
        }
        for arc in order.iter().map(|&index| &arcs[index]).filter(|arc| needed[arc.tail as usize]) {
            let (kind, set) = self.sets.get(arc.tail);
            book.prove(game, kind, set, arc.action.clone())?;
        }
        Ok(())
    }

    /// From belief to belief, through any choices.
    fn edges(&self, game: &Game) -> Vec<(usize, String, usize)> {
        let leaving = self.arcs.iter().flatten().into_group_map_by(|arc| arc.tail);
        let mut numbers = vec![None; self.notes.len()];
        (1..).zip(&self.beliefs).for_each(|(number, &belief)| numbers[belief as usize] = Some(number));
        let mut edges = Vec::new();
        for (tail, belief) in (1..).zip(&self.beliefs) {
            for &first in leaving.get(belief).into_iter().flatten() {
                let mut arcs = vec![first];
                let mut heads = Vec::new();
                while let Some(arc) = arcs.pop() {
                    heads.extend(arc.can_win.then_some(0));
                    for head in &self.heads[arc.heads.clone()] {
                        match numbers[*head as usize] {
                            Some(number) => heads.push(number),
                            None => arcs.extend(leaving.get(head).into_iter().flatten()),
                        }
                    }
                }
                let name = game.arena.move_name(&first.action);
                edges.extend(heads.into_iter().sorted().dedup().map(|head| (tail, name.clone(), head)));
            }
        }
        edges
    }
}
