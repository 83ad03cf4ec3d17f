//! The [`Arena`] made quick: it finds all the items that play can reach, and keeps each action as a table.
//!
//! Neither is needed for a right answer. Where the states are too many to list, or the tables too large to keep, an
//! action is played from just the items in hand.

pub mod arena;
pub mod chances;
mod columns;
pub mod family;
mod image;
mod overwrite;
pub mod run;
mod sights;
pub mod states;
pub mod symmetry;
pub mod traits;
pub mod transitions;
mod walk;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::POLL_WORK;
use super::set::{self, Word};
use crate::analysis::{Licence, Obstacle};
use crate::ir::Start;
use crate::limits::{Ledger, Reservation, Stop};
use crate::odds::Question;
use crate::search::{Halt, Problem};
use arena::{Action, Arena, BETWEEN, ENDED, KindId, Legality, Signal};
use image::Image;
use run::Run;

use traits::MoveTraits;
use transitions::{Parts, Sorter, Transitions};

pub struct Game<'a> {
    pub arena: Arena<'a>,
    pub traits: MoveTraits,
    /// What is possible before the first move.
    pub starts: Parts,
    /// Every item that play can reach has its number.
    pub closed: bool,
    /// Every listed action has its table.
    pub tabled: bool,
    /// Some item meets a fault in the puzzle, though no belief need hold that item.
    pub faulty: bool,
    /// False only if every action is known to be legal everywhere.
    pub refuses: bool,
    /// Roughly, outcomes looked at. Budgets are in these.
    pub work: u64,
    next_poll: u64,
    tables: Vec<Vec<Tabling>>,
    /// For some moves.
    images: FxHashMap<u32, Image>,
    /// Bytes left for tables, and those that they take.
    room: usize,
    table_bytes: usize,
    /// For the tables, the arena and the buffers. Every method needs the last two, so they must fit.
    held: Reservation,
    sorter: Sorter,
    run: Run,
    items: Vec<u32>,
}

enum Tabling {
    Kept(Box<Transitions>),
    /// How many items the action has been played from without one.
    Absent(u64),
}

/// How much more an outcome costs when it is not in a table.
const PLAY_WORK: u64 = 4;
/// What a split costs beyond its outcomes, with a table and without.
const LOOKUP_OVERHEAD: u64 = 16;
const PLAY_OVERHEAD: u64 = 128;
/// Tables may take this much, or this many fifths of the ledger.
const MOST_TABLE_BYTES: usize = 768 << 20;
const TABLE_FIFTHS: usize = 2;
/// Past either of these, the search stops listing states and numbers them as it meets them.
const CLOSURE_STATES: usize = 250_000;
const CLOSURE_WORK: u64 = 1 << 30;
/// Where not all tables fit, an action gets one after being played from this many times all its items.
const PLAYS_PER_TABLE: u64 = 6;
/// An image is kept for so many moves, once they are played from sets of this many words.
const MOST_IMAGES: usize = 64;
const LEAST_FOR_IMAGE: usize = 8;

impl<'a> Game<'a> {
    /// It has no tables until [`Self::tabulate`].
    pub fn new(problem: Problem<'a>, starts: &[Start], question: Question) -> Result<Self, Halt> {
        let traits = MoveTraits::of(problem, |_| true);
        let mut game = Self {
            // A symmetry is proved of what can happen, and so is sure to keep the chances only where nothing else is picked.
            arena: Arena::new(problem, question == Question::Worst || !traits.picks),
            traits,
            starts: Parts::default(),
            closed: false,
            tabled: false,
            faulty: false,
            refuses: true,
            work: 0,
            next_poll: 0,
            tables: Vec::new(),
            images: FxHashMap::default(),

            room: MOST_TABLE_BYTES.min(problem.limits.ledger.spare() / 5 * TABLE_FIFTHS),
            table_bytes: 0,
            held: problem.limits.ledger.open(),
            sorter: Sorter::default(),
            run: Run::default(),
            items: Vec::new(),
        };
        let distinct = game.begin(starts)?;
        let assignments =
            problem.rules.places.iter().fold(1, |count: usize, place| count.saturating_mul(place.domain.len()));
        let listed = problem.rules.families.is_empty();
        game.closed = distinct == assignments || listed && !game.traits.changes || game.close()?;
        Ok(game)
    }

    /// Counts work, and polls the limits now and then.
    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Stop> {
        self.work += work;
        if self.work < self.next_poll { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Stop> {
        self.next_poll = self.work + POLL_WORK;
        self.held.resize(self.bytes())?;
        self.arena.states.poll()
    }

    fn bytes(&self) -> usize {
        self.table_bytes
            + self.images.values().map(Image::bytes).sum::<usize>()
            + self.arena.bytes()
            + size_of_val(&self.run.successors[..])
            + self.sorter.bytes()
    }

    pub fn ledger(&self) -> &'a Ledger {
        &self.arena.problem.limits.ledger
    }

    pub fn lists_every_state(&self) -> Licence<()> {
        if self.closed { Ok(()) } else { Err(Obstacle::new("The states are too many to list.", None)) }
    }

    pub fn lists_every_move(&self) -> Licence<()> {
        let rules = self.arena.rules;
        let Some(family) = rules.families.first() else { return Ok(()) };
        Err(Obstacle::in_declaration(rules, family.declaration, "has too many moves to list."))
    }

    pub fn tables_every_move(&self) -> Licence<()> {
        self.lists_every_state()?;
        if self.tabled { Ok(()) } else { Err(Obstacle::new("There is no room for a table of every move.", None)) }
    }

    /// Whether the tables show that the player is never in doubt of the state.
    pub fn hides_nothing(&self) -> bool {
        let tells = |tabling: &Tabling| matches!(tabling, Tabling::Kept(table) if table.tells_the_item());
        let knows_start = self.starts.open(&self.arena.states).all(|part| set::size(part.set) == 1);
        self.tabled && knows_start && self.arena.rules.families.is_empty() && self.tables.iter().flatten().all(tells)
    }

    pub fn changes_the_state(&self) -> Licence<()> {
        if self.traits.changes { Ok(()) } else { Err(Obstacle::new("No move changes the state.", None)) }
    }

    /// `complaint` follows the name of the first declaration that has a move with such traits.
    pub fn has_no_move(&self, such: fn(MoveTraits) -> bool, complaint: &str) -> Licence<()> {
        if !such(self.traits) {
            return Ok(());
        }
        let Problem { rules, .. } = self.arena.problem;
        let mut declarations = 0..rules.declarations.len() as u32;
        let culprit = declarations.find(|&own| such(MoveTraits::of(self.arena.problem, |other| other == own)));
        Err(Obstacle::in_declaration(rules, culprit.expect("the traits are those of some move"), complaint))
    }

    #[inline]
    pub fn table(&self, kind: KindId, index: u32) -> Option<&Transitions> {
        match self.tables.get(kind as usize)?.get(index as usize)? {
            Tabling::Kept(table) => Some(table),
            Tabling::Absent(_) => None,
        }
    }

    /// Works out a table without keeping it. The game must be closed.
    pub fn new_table(&mut self, kind: KindId, index: u32) -> Result<Option<Transitions>, Stop> {
        self.play_all(kind, &Action::Listed(index))?;
        Ok(Transitions::new(kind, self.items.len(), &self.run))
    }

    /// Plays an action from every item of its kind.
    pub fn play_all(&mut self, kind: KindId, action: &Action) -> Result<(&Run, &Arena<'a>), Stop> {
        self.items.clear();
        self.items.extend(0..self.arena.item_count(kind));
        self.play(kind, action)?;
        Ok((&self.run, &self.arena))
    }

    /// Sorts what can come of an action by what the player notices.
    pub fn split(&mut self, kind: KindId, set: &[Word], action: &Action, parts: &mut Parts) -> Result<Legality, Stop> {
        if let &Action::Listed(index) = action
            && let Some(tabling) = self.tables.get_mut(kind as usize).map(|tables| &mut tables[index as usize])
        {
            match tabling {
                Tabling::Kept(table) => {
                    let is_repeated = self.traits.is_blindfold() && set.len() >= LEAST_FOR_IMAGE;
                    if is_repeated && (self.images.len() < MOST_IMAGES || self.images.contains_key(&index)) {
                        let image = self.images.entry(index).or_insert_with(|| Image::new(table));
                        let (legality, work) = image.split(table, set, parts);
                        self.spend(work + LOOKUP_OVERHEAD)?;
                        return Ok(legality);
                    }
                    let (legality, outcomes) = table.split(set, &mut self.sorter, parts);
                    let work = if legality.is_legal() { outcomes } else { set::size(set) as u64 };
                    self.spend(work + LOOKUP_OVERHEAD)?;
                    return Ok(legality);
                }
                Tabling::Absent(played) => {
                    *played += set::size(set) as u64;
                    if *played > PLAYS_PER_TABLE * u64::from(self.arena.item_count(kind)) && self.room > 0 {
                        self.keep_table(kind, index)?;
                    }
                }
            }
        }
        self.split_by_playing(kind, set, action, parts)
    }

    /// As [`Self::split`] for a move that is legal, even after a limit has struck.
    pub fn split_for_writing(&mut self, set: &[Word], action: &Action) -> Result<Parts, Stop> {
        let mut parts = Parts::default();
        self.items.clear();
        self.items.extend(set::items(set));
        self.arena.play(BETWEEN, action, &self.items, &mut self.run)?;
        assert!(self.sorter.split(&self.run, &mut parts).is_legal(), "the move is legal");
        Ok(parts)
    }

    fn split_by_playing(
        &mut self,
        kind: KindId,
        set: &[Word],
        action: &Action,
        parts: &mut Parts,
    ) -> Result<Legality, Stop> {
        self.items.clear();
        self.items.extend(set::items(set));
        self.play(kind, action)?;
        Ok(self.sorter.split(&self.run, parts))
    }

    /// The work of playing every listed move from every state.
    pub fn survey_work(&self) -> u64 {
        (self.rows() as u64 * PLAY_WORK).saturating_mul(self.arena.moves.len() as u64)
    }

    /// Enough actions to stand for all of a kind, when they are played from every item.
    pub fn representatives(&self, kind: KindId) -> Vec<Action> {
        let mut actions: Vec<Action> = (0..self.arena.action_count(kind)).map(Action::Listed).collect();
        if kind == BETWEEN {
            actions.extend(family::representatives(self.arena.rules));
        }
        actions
    }

    fn play(&mut self, kind: KindId, action: &Action) -> Result<(), Stop> {
        self.arena.play(kind, action, &self.items, &mut self.run)?;
        self.faulty |= self.run.refusals.iter().any(|refusal| refusal.1 == Legality::Fault);
        self.spend((self.run.successors.len() + self.run.refusals.len()) as u64 * PLAY_WORK + PLAY_OVERHEAD)
    }

    /// Returns the number of distinct start states.
    fn begin(&mut self, starts: &[Start]) -> Result<usize, Halt> {
        starts.iter().for_each(|start| _ = self.arena.states.number_of(&start.state));
        let distinct = self.arena.states.len();
        let mut outcomes = Vec::new();
        for start in starts {
            outcomes.push(self.arrival(start)?.ok_or(Halt::Fault(Vec::new()))?);
        }
        outcomes.sort_unstable();
        for group in outcomes.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let signal = Signal { history: group[0].0, kind: group[0].1, held: 0 };
            self.starts.push(signal, &set::of(group.iter().map(|outcome| outcome.2)));
        }
        Ok(distinct)
    }

    /// Plays every action from every item until no new one turns up, and says whether that ended within the budget.
    fn close(&mut self) -> Result<bool, Stop> {
        let Problem { rules, symmetries, .. } = self.arena.problem;
        let listed = rules.families.is_empty();
        let most_states = CLOSURE_STATES.max(2 * self.arena.states.len());
        let mut done: Vec<u32> = Vec::new();
        let mut mirrored = 0;
        loop {
            // A family is played only up to symmetry, so its results are closed under symmetry by hand.
            while !listed && mirrored < self.arena.item_count(BETWEEN) {
                let members = self.arena.states.members(mirrored).to_vec();
                for (generator, &state) in symmetries.generators.iter().cartesian_product(&members) {
                    if let Some(image) = self.arena.states.image(generator.claim, state) {
                        self.arena.states.rest(image)?;
                    }
                    self.spend(rules.places.len() as u64 * PLAY_WORK)?;
                }
                mirrored += 1;
            }
            done.resize(self.arena.kind_count() as usize, 0);
            let mut grew = false;
            for kind in 0..done.len() as KindId {
                let fresh = done[kind as usize]..self.arena.item_count(kind);
                if fresh.is_empty() {
                    continue;
                }
                grew = true;
                done[kind as usize] = fresh.end;
                self.items = fresh.collect();
                for action in self.representatives(kind) {
                    self.play(kind, &action)?;
                    if listed && (self.arena.states.len() > most_states || self.work > CLOSURE_WORK) {
                        return Ok(false);
                    }
                }
            }
            if !grew {
                return Ok(true);
            }
        }
    }

    /// The number of states in all the classes.
    fn rows(&self) -> usize {
        (0..self.arena.item_count(BETWEEN)).map(|class| self.arena.states.members(class).len()).sum()
    }

    pub fn tabulate(&mut self) -> Result<(), Stop> {
        if !self.closed {
            return Ok(());
        }
        let row_bytes = if self.traits.changes || self.traits.chooses { size_of::<u32>() } else { 1 };
        let fits = self.arena.moves.len().saturating_mul(self.rows() * row_bytes) <= self.room;
        self.tabled = fits;
        self.refuses = !fits || !self.arena.rules.families.is_empty();
        while (self.tables.len() as KindId) < self.arena.kind_count() {
            let kind = self.tables.len() as KindId;
            self.tables.push((0..self.arena.action_count(kind)).map(|_| Tabling::Absent(0)).collect());
            for index in 0..self.arena.action_count(kind) {
                if fits && self.room > 0 {
                    self.keep_table(kind, index)?;
                } else if self.traits.chooses {
                    // This finds the items of the choices that follow.
                    self.play_all(kind, &Action::Listed(index))?;
                }
                self.tabled &= self.table(kind, index).is_some();
                self.refuses |= !self.run.refusals.is_empty();
            }
        }
        Ok(())
    }

    fn keep_table(&mut self, kind: KindId, index: u32) -> Result<(), Stop> {
        let table = self.new_table(kind, index)?;
        let bytes = table.as_ref().map_or(0, Transitions::bytes);
        let fits = self.held.resize(self.bytes() + bytes).is_ok();
        self.room = if fits { self.room.saturating_sub(bytes) } else { 0 };
        self.tables[kind as usize][index as usize] = match table {
            Some(table) if fits => {
                self.table_bytes += bytes;
                Tabling::Kept(Box::new(table))
            }
            _ => Tabling::Absent(0),
        };
        Ok(())
    }
}
