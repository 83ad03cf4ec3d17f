//! The [`Arena`] made quick: it finds all the items that play can reach, and keeps each action as a table.
//!
//! Neither is needed for a right answer. Where the states are too many to list, or the tables too large to keep, an
//! action is played from just the items in hand.

use itertools::Itertools;

use super::arena::{Action, Arena, BETWEEN, ENDED, KindId, Refusal, Signal};
use super::family;
use super::mirrors::Mirrors;
use super::run::Run;
use super::set::{self, Word};
use super::shape::Shape;
use super::states::Rest;
use super::table::{Parts, Sorter, Table};
use crate::ir::Start;
use crate::limits::Stop;
use crate::search::{Halt, Problem};

pub struct Game<'a> {
    pub arena: Arena<'a>,
    pub shape: Shape,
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
    /// Some tables are mirror images of others, and so do not have the words that the player sees.
    mirrored: bool,
    /// Bytes left for tables.
    room: usize,
    sorter: Sorter,
    run: Run,
    items: Vec<u32>,
}

enum Tabling {
    Kept(Box<Table>),
    /// How many items the action has been played from without one.
    Absent(u64),
}

/// How much more an outcome costs when it is not in a table.
const PLAY_WORK: u64 = 4;
const POLL_WORK: u64 = 1 << 16;
const MOST_TABLE_BYTES: usize = 768 << 20;
/// Past either of these, the search stops listing states and numbers them as it meets them.
const CLOSURE_STATES: usize = 250_000;
const CLOSURE_WORK: u64 = 1 << 30;
/// Where not all tables fit, an action gets one after being played from this many times all its items.
const PLAYS_PER_TABLE: u64 = 6;

impl<'a> Game<'a> {
    pub fn new(problem: Problem<'a>, starts: &[Start]) -> Result<Self, Halt> {
        let mut game = Self {
            arena: Arena::new(problem),
            shape: Shape::of(problem),
            starts: Parts::default(),
            closed: false,
            tabled: false,
            faulty: false,
            refuses: true,
            work: 0,
            next_poll: 0,
            tables: Vec::new(),
            mirrored: false,
            room: MOST_TABLE_BYTES.min(problem.limits.memory / 3),
            sorter: Sorter::default(),
            run: Run::default(),
            items: Vec::new(),
        };
        let distinct = game.begin(starts)?;
        let assignments =
            problem.rules.places.iter().fold(1, |count: usize, place| count.saturating_mul(place.domain.len()));
        let listed = problem.rules.families.is_empty();
        game.closed = distinct == assignments || listed && !game.shape.changes || game.close()?;
        if game.closed {
            game.tabulate()?;
        }
        Ok(game)
    }

    /// Counts work, and polls the limits now and then.
    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Stop> {
        self.work += work;
        if self.work < self.next_poll {
            return Ok(());
        }
        self.next_poll = self.work + POLL_WORK;
        self.arena.problem.limits.check()
    }

    #[inline]
    pub fn table(&self, kind: KindId, index: u32) -> Option<&Table> {
        match self.tables.get(kind as usize)?.get(index as usize)? {
            Tabling::Kept(table) => Some(table),
            Tabling::Absent(_) => None,
        }
    }

    /// Works out a table without keeping it. The game must be closed.
    pub fn new_table(&mut self, kind: KindId, index: u32) -> Result<Option<Table>, Stop> {
        self.play_all(kind, &Action::Listed(index))?;
        Ok(Table::new(kind, self.items.len(), &self.run))
    }

    /// Plays an action from every item of its kind.
    pub fn play_all(&mut self, kind: KindId, action: &Action) -> Result<(&Run, &Arena<'a>), Stop> {
        self.items.clear();
        self.items.extend(0..self.arena.item_count(kind));
        self.play(kind, action)?;
        Ok((&self.run, &self.arena))
    }

    /// Sorts what can come of an action by what the player notices.
    pub fn split(
        &mut self,
        kind: KindId,
        set: &[Word],
        action: &Action,
        parts: &mut Parts,
    ) -> Result<Result<(), Refusal>, Stop> {
        if let &Action::Listed(index) = action
            && let Some(tabling) = self.tables.get_mut(kind as usize).map(|tables| &mut tables[index as usize])
        {
            match tabling {
                Tabling::Kept(table) => {
                    let outcomes = table.split(set, &mut self.sorter, parts);
                    self.spend(outcomes.unwrap_or_else(|_| set::size(set) as u64) + 16)?;
                    return Ok(outcomes.map(drop));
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

    /// As [`Self::split`] for an action that is legal, where the words that the player sees matter.
    pub fn split_as_seen(&mut self, kind: KindId, set: &[Word], action: &Action) -> Result<Parts, Stop> {
        let mut parts = Parts::default();
        let split = if self.mirrored { Self::split_by_playing } else { Self::split };
        split(self, kind, set, action, &mut parts)?.expect("the action is legal");
        Ok(parts)
    }

    fn split_by_playing(
        &mut self,
        kind: KindId,
        set: &[Word],
        action: &Action,
        parts: &mut Parts,
    ) -> Result<Result<(), Refusal>, Stop> {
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
        self.faulty |= self.run.refusals.iter().any(|refusal| refusal.1 == Refusal::Fault);
        self.spend((self.run.outcomes.len() + self.run.refusals.len()) as u64 * PLAY_WORK + 128)
    }

    /// Returns the number of distinct start states.
    fn begin(&mut self, starts: &[Start]) -> Result<usize, Halt> {
        let Arena { states, sights, .. } = &mut self.arena;
        let numbers: Vec<u32> = starts.iter().map(|start| states.number_of(&start.state)).collect();
        let distinct = states.len();
        let mut outcomes = Vec::new();
        for (start, state) in starts.iter().zip(numbers) {
            let (kind, item) = match states.rest(state)? {
                Rest::Class(class) => (BETWEEN, class),
                Rest::Bell => (ENDED, 0),
                Rest::Forbidden | Rest::Broken => return Err(Halt::Fault(Vec::new())),
            };
            outcomes.push((sights.history_of(&start.seen), kind, item));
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
                (grew, done[kind as usize]) = (true, fresh.end);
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

    fn tabulate(&mut self) -> Result<(), Stop> {
        let row_bytes = if self.shape.changes || self.shape.chooses { size_of::<u32>() } else { 1 };
        let fits = self.arena.moves.len().saturating_mul(self.rows() * row_bytes) <= self.room;
        (self.tabled, self.refuses) = (fits, !fits || !self.arena.rules.families.is_empty());
        let only_observes = !self.shape.changes && !self.shape.chooses && self.arena.states.blind.is_none();
        let mirrors = if fits && only_observes { Mirrors::new(self)? } else { Mirrors::default() };
        while (self.tables.len() as KindId) < self.arena.kind_count() {
            let kind = self.tables.len() as KindId;
            self.tables.push((0..self.arena.action_count(kind)).map(|_| Tabling::Absent(0)).collect());
            for index in 0..self.arena.action_count(kind) {
                if self.table(kind, index).is_some() {
                    continue;
                } else if fits && self.room > 0 {
                    self.keep_table(kind, index)?;
                    self.mirror_table(index, &mirrors)?;
                } else if self.shape.chooses {
                    // This finds the items of the choices that follow.
                    self.play_all(kind, &Action::Listed(index))?;
                }
                self.tabled &= self.table(kind, index).is_some();
                self.refuses |= !self.run.refusals.is_empty();
            }
        }
        Ok(())
    }

    /// Gives a table to every move that a symmetry makes of this one.
    fn mirror_table(&mut self, index: u32, mirrors: &Mirrors) -> Result<(), Stop> {
        let mut tabled = vec![index];
        while let Some(index) = tabled.pop() {
            for generator in mirrors.total_generators() {
                let image = generator.actions[index as usize];
                if self.table(BETWEEN, image).is_none()
                    && let Some(table) = self.table(BETWEEN, index).and_then(|it| it.mirrored(&generator.classes))
                {
                    self.keep(BETWEEN, image, Some(table));
                    self.mirrored = true;
                    self.spend(generator.classes.len() as u64)?;
                    tabled.push(image);
                }
            }
        }
        Ok(())
    }

    fn keep_table(&mut self, kind: KindId, index: u32) -> Result<(), Stop> {
        self.new_table(kind, index).map(|table| self.keep(kind, index, table))
    }

    fn keep(&mut self, kind: KindId, index: u32, table: Option<Table>) {
        self.room = self.room.saturating_sub(table.as_ref().map_or(0, Table::bytes));
        self.tables[kind as usize][index as usize] =
            table.map_or(Tabling::Absent(0), |table| Tabling::Kept(Box::new(table)));
    }
}
