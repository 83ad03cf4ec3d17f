//! What is known, and what has happened, so far in one run of a move.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Lowered, Lowerer};
use crate::diagnostic::Span;
use crate::ir::{Demands, ExprId, Exprs, PlaceId, Sight, Step, StepId, Writes};
use crate::meaning::{Fault, Value};

pub(super) enum Event {
    /// Where the condition holds, the move ends with this step.
    Exit(ExprId, StepId),
    Observe(ExprId, Sight),
}

#[derive(Default)]
pub(in crate::lower) struct Trace {
    /// The position that each place holds now.
    pub(super) current: Vec<ExprId>,
    /// Each write, with what the place held before it.
    pub(super) log: Vec<(PlaceId, ExprId)>,
    /// The case being run: each of these expressions has this value.
    pub(super) guards: Vec<(ExprId, i64)>,
    pub(super) events: Vec<Event>,
    /// For each base, what is known about it because the move has not ended.
    pub(super) facts: FxHashMap<ExprId, ExprId>,
    /// Whether some states do not get this far, guards aside.
    pub(super) is_conditional: bool,
    pub(super) certain_faults: Vec<Fault>,
    /// What a `do` has answered for the `choose`s to come, the next one last.
    pub(super) answers: Vec<Value>,
    /// The lowest slot of the outermost frame that has been read.
    pub(super) lowest_slot: usize,
    pub(super) forks: usize,
    pub(super) demanded: Demands,
    pub(super) is_refused: bool,
    pub has_read: bool,
    /// The first statement that did more than take and agree.
    pub impurity: Option<Span>,
}

impl Trace {
    pub(super) fn new(exprs: &Exprs, places: usize) -> Self {
        Self { current: (0..places as PlaceId).map(|place| exprs.place(place)).collect(), ..Self::default() }
    }

    pub(super) fn restart(&mut self) {
        self.undo(0);
        *self =
            Self { current: std::mem::take(&mut self.current), log: std::mem::take(&mut self.log), ..Self::default() };
    }

    pub(super) fn write(&mut self, place: PlaceId, position: ExprId) {
        self.log.push((place, std::mem::replace(&mut self.current[place as usize], position)));
    }

    /// Takes back all but the first `kept` writes.
    pub(super) fn undo(&mut self, kept: usize) {
        for (place, position) in self.log.drain(kept..).rev() {
            self.current[place as usize] = position;
        }
    }

    pub(super) fn is_certain(&self) -> bool {
        !self.is_conditional && self.guards.is_empty()
    }

    /// What the move takes and agrees, if it does nothing else.
    pub fn demands(&mut self) -> Option<Demands> {
        let Demands { mut takes, mut agrees } = std::mem::take(&mut self.demanded);
        takes.sort_unstable();
        agrees.sort_unstable();
        agrees.dedup();
        (self.impurity.is_none() && !self.is_refused).then_some(Demands { takes, agrees })
    }
}

impl Lowerer<'_> {
    /// The condition, and that the case being run is the one in force.
    pub(super) fn guarded_by(&mut self, condition: ExprId) -> ExprId {
        if self.trace.guards.is_empty() {
            return condition;
        }
        let guards = self.trace.guards.iter().map(|&(index, value)| self.exprs.is(index, value)).collect_vec();
        self.exprs.and(guards.into_iter().chain([condition]))
    }

    /// Ends the move with `end` where the condition holds. If it always does, nothing more is run.
    pub(super) fn exit(&mut self, condition: ExprId, end: StepId) -> Lowered<()> {
        if condition == ExprId::FALSE {
            return Ok(());
        }
        self.budget.spend(self.trace.guards.len())?;
        let whole = self.guarded_by(condition);
        if !self.is_ruled_out(whole) {
            self.trace.events.push(Event::Exit(whole, end));
            self.trace.is_conditional |= end != StepId::TRAP;
            let survives = self.exprs.not(whole);
            for fact in self.exprs.conjuncts(survives) {
                let known = self.trace.facts.entry(self.exprs.base(fact)).or_insert(fact);
                if *known != fact {
                    *known = self.exprs.and([*known, fact]);
                }
            }
        }
        if condition == ExprId::TRUE { Err(super::Exit::Left) } else { Ok(()) }
    }

    fn is_ruled_out(&mut self, condition: ExprId) -> bool {
        let parts = self.exprs.conjuncts(condition);
        let contradicts = |part: ExprId| {
            let fact = self.trace.facts.get(&self.exprs.base(part));
            fact.is_some_and(|&fact| self.exprs.and([fact, part]) == ExprId::FALSE)
        };
        condition == ExprId::FALSE || parts.into_iter().any(contradicts)
    }

    /// The writes that give the state as it is now.
    pub(super) fn writes(&self) -> Writes {
        let mut writes: Vec<_> =
            self.trace.log.iter().map(|&(place, _)| (place, self.trace.current[place as usize])).collect();
        writes.retain(|&(place, now)| now != self.exprs.place(place) && self.program.layout.domain(place).len() > 1);
        writes.sort_unstable();
        writes.dedup();
        writes.into()
    }

    /// Puts all but the first `kept` events before `tail`. Without a tail, the last exit is sure to be taken.
    pub(super) fn fold_events(&mut self, kept: usize, tail: Option<StepId>) -> StepId {
        let mut events = self.trace.events.split_off(kept);
        let last_exit =
            || events.iter().rev().find_map(|it| if let Event::Exit(_, end) = it { Some(*end) } else { None });
        let mut then = tail.or_else(last_exit).unwrap_or(StepId::ILLEGAL);
        while let Some(event) = events.pop() {
            let test = match event {
                Event::Observe(condition, sight) => {
                    Step::Test { condition, then: self.steps.add(Step::Observe { sight, then }), otherwise: then }
                }
                Event::Exit(condition, end) => {
                    let mut passes = vec![self.exprs.not(condition)];
                    while let Some(&Event::Exit(condition, _)) =
                        events.last().filter(|it| matches!(it, Event::Exit(_, other) if *other == end))
                    {
                        passes.push(self.exprs.not(condition));
                        events.pop();
                    }
                    Step::Test { condition: self.exprs.and(passes), then, otherwise: end }
                }
            };
            then = self.steps.add(test);
        }
        then
    }
}
