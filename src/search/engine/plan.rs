//! The methods for one start, and how much of the work each is to have.

use super::explanation::Admission;
use super::schedule::Schedule;
use super::{Explanation, Journal, Method, Refusal};
use crate::analysis::Obstacle;
use crate::limits::{Limits, Stop};
use crate::search::{Answer, Halt};

const FIRST_ROUND: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It reasons without searching, to refute the start or bound its cost.
    Argues,
    /// It raises the lower bound until a solution meets it.
    Proves,
    /// It looks for a good solution.
    Finds,
}

/// How much of the work a method gets.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// It begins once the others have had this much, or have nothing more to do.
    pub after: u64,
    pub lead: u64,
    /// With none it is a reserve, which after its lead runs only once the others of its role have retired.
    pub weight: u32,
    /// If this is greater it is a rival, and has this weight while it is ahead and within its budget.
    pub weight_ahead: u32,
    /// Whether it is dropped if it falls far behind a rival.
    pub is_optional: bool,
    /// How much of its bound counts against its rivals. One whose states are dear looks better early than it proves.
    pub credit: f64,
    /// Once there is a solution, it rests when it has been given this much.
    pub budget: u64,
}

/// What one method did for one start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodRun {
    pub name: &'static str,
    pub work: u64,
    /// It gave up for want of memory.
    pub ran_out_of_room: bool,
    /// Its turn was the last that was needed.
    pub settled: bool,
}

pub struct Plan<'a, T, S> {
    pub(super) limits: &'a Limits,
    pub(super) entries: Vec<Entry<'a, T, S>>,
    pub(super) first_round: u64,
    pub(super) ceiling: u64,
    pub(super) journal: Option<Journal<S>>,
    refused: Vec<Refusal>,
    continuation: Option<Continuation<'a, T, S>>,
    /// The name of a method that is to go first, and its lead.
    favourite: Option<(&'static str, u64)>,
}

type Continuation<'a, T, S> = Box<dyn FnOnce(&mut Plan<'a, T, S>, &mut T) -> Result<(), Stop> + 'a>;

pub(super) struct Entry<'a, T, S> {
    pub role: Role,
    pub pace: Pace,
    /// `None` once it has retired, which frees what it held.
    pub method: Option<Box<dyn Method<T, S> + 'a>>,
    pub given: u64,
    pub has_begun: bool,
    pub has_run: bool,
    pub is_ahead: bool,
    pub is_behind: bool,
    /// After each turn: its work, and the greatest lower bound that it has proved.
    pub bounds: Vec<(u64, u64)>,
    pub run: MethodRun,
}

impl<T, S> Entry<'_, T, S> {
    /// What it had proved within this much work, or else in its first turn.
    pub fn bound_at(&self, work: u64) -> u64 {
        let within = self.bounds.iter().rfind(|&&(spent, _)| spent <= work);
        within.or(self.bounds.first()).map_or(0, |&(_, bound)| bound)
    }
}

impl Pace {
    /// It runs to its end before any later method begins.
    pub const ALONE: Self = Self::shared(1).with_lead(u64::MAX);
    pub const RESERVE: Self = Self::shared(0);

    pub const fn shared(weight: u32) -> Self {
        Self { after: 0, lead: 0, weight, weight_ahead: weight, is_optional: false, credit: 1.0, budget: u64::MAX }
    }

    pub const fn after(self, after: u64) -> Self {
        Self { after, ..self }
    }

    pub const fn with_lead(self, lead: u64) -> Self {
        Self { lead, ..self }
    }

    pub const fn with_budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }
}

impl<'a, T, S: Clone> Plan<'a, T, S> {
    pub fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            entries: Vec::new(),
            refused: Vec::new(),
            first_round: FIRST_ROUND,
            ceiling: u64::MAX,
            journal: None,
            continuation: None,
            favourite: None,
        }
    }

    /// Makes it go on until a solution costs no more than this, or it is proved that none does.
    pub fn within(self, ceiling: u64) -> Self {
        Self { ceiling, ..self }
    }

    pub fn keeping(self, journal: Option<Journal<S>>) -> Self {
        Self { journal, ..self }
    }

    /// Sets the work of the first round, for when drawing up the plan has shown that less would be of no use.
    pub fn begin_rounds_at(&mut self, work: u64) {
        self.first_round = work;
    }

    /// `name` is for programs and for the switch that forces a method.
    pub fn admit(&mut self, name: &'static str, role: Role, pace: Pace, method: impl Method<T, S> + 'a) {
        let switches = &self.limits.switches;
        let mut entry = Entry {
            role,
            pace,
            method: Some(Box::new(method)),
            given: 0,
            has_begun: false,
            has_run: false,
            is_ahead: false,
            is_behind: false,
            bounds: Vec::new(),
            run: MethodRun { name, work: 0, ran_out_of_room: false, settled: false },
        };
        if switches.forces(name) {
            entry.pace = Pace::ALONE;
            self.put_first(entry);
        } else {
            self.entries.push(entry);
        }
    }

    /// Leaves the rest of the plan to be drawn up if the leads of the methods so far do not settle the search.
    pub fn continue_with(&mut self, rest: impl FnOnce(&mut Self, &mut T) -> Result<(), Stop> + 'a) {
        self.continuation = Some(Box::new(rest));
    }

    /// Lets the prover of this name, if there is to be one, go first with this lead.
    pub fn favour(&mut self, name: &'static str, lead: u64) {
        self.favourite = Some((name, lead));
    }

    /// Whether a method that is not yet admitted may have to go first.
    pub(super) fn may_reorder(&self) -> bool {
        self.favourite.is_some() || !self.limits.switches.forced.is_empty()
    }

    pub(super) fn complete(&mut self, tables: &mut T) -> Result<(), Stop> {
        self.continuation.take().map_or(Ok(()), |rest| rest(self, tables))?;
        if let Some((name, lead)) = self.favourite.take()
            && let Some(number) = self
                .entries
                .iter()
                .position(|entry| entry.run.name == name && entry.pace.weight_ahead > entry.pace.weight)
        {
            let mut entry = self.entries.remove(number);
            entry.pace = entry.pace.after(0).with_lead(lead.min(entry.pace.budget));
            self.put_first(entry);
        }
        Ok(())
    }

    /// But after the first arguments, and after any method that is forced.
    fn put_first(&mut self, entry: Entry<'a, T, S>) {
        let goes_before =
            |other: &&Entry<T, S>| other.role == Role::Argues || self.limits.switches.forces(other.run.name);
        let position = self.entries.iter().take_while(goes_before).count();
        self.entries.insert(position, entry);
    }

    pub fn refuse(&mut self, names: &[&'static str], title: &'static str, obstacle: Obstacle) {
        self.refused.push(Refusal { names: names.to_vec(), title, obstacle });
    }

    /// A limit gives an answer with `stopped` set, never `Halt::Stopped`.
    pub fn run(self, tables: &mut T) -> Result<Answer<S>, Halt> {
        Schedule::new(self, tables).answer()
    }

    pub fn explain(mut self, tables: &mut T) -> Result<Explanation, Stop> {
        self.complete(tables)?;
        let standing = |entry: &Entry<T, S>| {
            (entry.role == Role::Proves, entry.pace.weight > 0, entry.pace.after == 0, entry.pace.lead)
        };
        let first_best = self.entries.iter().enumerate().rev().max_by_key(|(_, entry)| standing(entry));
        let main = first_best.map_or(0, |(number, _)| number);
        let mut admitted = Vec::new();
        for Entry { role, pace, method, run, .. } in self.entries {
            let account = method.expect("no method retires before the plan runs").account(tables)?;
            admitted.push(Admission { name: run.name, role, is_reserve: pace.weight == 0 && pace.lead == 0, account });
        }
        Ok(Explanation { admitted, main, refused: self.refused, states: None })
    }
}
