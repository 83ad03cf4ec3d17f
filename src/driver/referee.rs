//! Plays a move in every state that is possible, and sorts the plays by what the player could tell of them.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::usage;
use crate::diagnostic::{Failure, Span};
use crate::ir::Start;
use crate::limits::Limits;
use crate::meaning::tree::GoalKind;
use crate::meaning::{Program, State, Value};
use crate::odds::Fraction;
use crate::reference::{Call, Choice, End, Event, Interpreter, Play, Telling};

/// A move as far as it has gone, and the moves before it.
#[derive(Clone)]
pub struct Record {
    /// The start has none.
    pub call: Option<Call>,
    pub text: String,
    /// What was seen and chosen.
    pub events: Vec<Event>,
    pub previous: Option<Arc<Record>>,
}

/// One way in which a move can go on, up to its end or its next `choose`.
#[derive(Clone)]
pub struct Continuation {
    pub seen: Vec<String>,
    pub ending: Ending,
    /// What is possible then.
    pub states: Vec<State>,
    /// How likely each of those is, in proportion to those of the move's other ways.
    pub weights: Vec<Fraction>,
    /// The states that the move began in.
    pub origins: Vec<Weighted>,
    plays: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Open,
    /// The `choose` at this span wants an answer.
    Asks(Span),
    Goal,
    /// A `win` ran, so no move can follow.
    Won,
}

pub struct Referee<'p> {
    interpreter: Interpreter<'p>,
    pub limits: &'p Limits,
}

pub type Weighted = (State, Fraction);

#[derive(Default)]
struct Group {
    states: IndexMap<State, Fraction, FxBuildHasher>,
    origins: Vec<Weighted>,
    plays: usize,
}

type Groups = IndexMap<(Vec<String>, Ending), Group, FxBuildHasher>;

impl Continuation {
    pub fn is_won(&self) -> bool {
        matches!(self.ending, Ending::Goal | Ending::Won)
    }

    pub fn weighted(&self) -> Vec<Weighted> {
        self.states.iter().cloned().zip(self.weights.iter().cloned()).collect()
    }

    pub fn weight(&self) -> Fraction {
        self.weights.iter().fold(Fraction::ZERO, |sum, weight| sum + weight)
    }

    /// As a person would report it.
    pub fn text(&self) -> String {
        let text = self.seen.iter().map(String::as_str).chain(self.is_won().then_some("won")).join("; ");
        if text.is_empty() { "nothing".into() } else { text }
    }
}

impl Record {
    pub fn start() -> Self {
        Self { call: None, text: "start".into(), events: Vec::new(), previous: None }
    }

    /// The move that follows this one.
    pub fn then(self: Arc<Self>, program: &Program, call: Call) -> Self {
        Self {
            text: program.call_text(&call.action, call.power),
            call: Some(call),
            events: Vec::new(),
            previous: Some(self),
        }
    }

    /// The cost of all the moves so far.
    pub fn spent(&self) -> u64 {
        self.all().into_iter().flat_map(|record| &record.call).fold(0, |sum, call| sum.saturating_add(call.action.cost))
    }

    /// From the start on.
    pub fn all(&self) -> Vec<&Self> {
        let mut records = std::iter::successors(Some(self), |record| record.previous.as_deref()).collect_vec();
        records.reverse();
        records
    }

    pub fn with(&self, events: impl IntoIterator<Item = Event>) -> Self {
        Self { events: self.events.iter().cloned().chain(events).collect(), ..self.clone() }
    }

    pub fn choices(&self) -> impl Iterator<Item = &Value> {
        self.events.iter().filter_map(Event::chosen)
    }

    pub fn sights(&self) -> Vec<&str> {
        self.events.iter().filter_map(Event::sight).collect()
    }
}

/// What the player notices after the recorded events, if these begin with those.
pub fn beyond<'e>(record: &Record, events: &'e [Event]) -> Option<impl Iterator<Item = &'e Event> + use<'e>> {
    let mut events = events.iter().filter(|event| matches!(event, Event::Saw(_) | Event::Chose { .. }));
    record.events.iter().all(|recorded| events.next() == Some(recorded)).then_some(events)
}

impl<'p> Referee<'p> {
    pub fn new(program: &'p Program, limits: &'p Limits) -> Self {
        Self { interpreter: Interpreter::within(program, limits), limits }
    }

    /// What the player can find on sitting down.
    pub fn openings(&mut self, starts: &[Start]) -> Result<Vec<Continuation>, Failure> {
        let mut groups = Groups::default();
        for start in starts {
            let ending = self.arrival(&start.state)?;
            let group = groups.entry((start.seen.clone(), ending)).or_default();
            *group.states.entry(start.state.clone()).or_default() += &start.weight;
        }
        self.judged(groups)
    }

    /// The states that a move begins in, once the secret symmetry that it may open with has been applied.
    pub fn origins(&mut self, states: Vec<Weighted>, call: &Call) -> Result<Vec<Weighted>, Failure> {
        let Some(symmetry) = self.interpreter.leading_secret(call) else { return Ok(states) };
        let mut orbits = Vec::new();
        let mut orbit_of = FxHashMap::default();
        for (state, weight) in states {
            if !orbit_of.contains_key(&state) {
                let members = self.interpreter.orbit(&state, symmetry)?;
                orbit_of.extend(members.iter().map(|member| (member.clone(), orbits.len())));
                orbits.push((members, Fraction::ZERO));
            }
            orbits[orbit_of[&state]].1 += weight;
        }
        let shared = |(members, weight): (Vec<State>, Fraction)| {
            let share = weight / Fraction::from(members.len());
            members.into_iter().zip(std::iter::repeat(share))
        };
        Ok(orbits.into_iter().flat_map(shared).collect())
    }

    /// The ways on from the recorded events. The move is refused if any play of it is illegal.
    pub fn outcomes(&mut self, origins: &[Weighted], record: &Record) -> Result<Vec<Continuation>, Failure> {
        let mut groups = Groups::default();
        for (origin, weight) in origins {
            for play in self.plays(origin, record, Choice::Nothing)? {
                let chance = play.chance();
                let Play { events, end, .. } = play;
                let Some(news) = beyond(record, &events) else { continue };
                let seen = news.filter_map(Event::sight).map(String::from).collect();
                if let Some(span) = self.obstacle(&end)? {
                    return Err(self.illegal(record, span, origins.len() > 1));
                }
                let (ending, state) = match end {
                    End::State(state) => (self.arrival(&state)?, state),
                    End::Unanswered(span, state) => (Ending::Asks(span), state),
                    End::Won(state) => (Ending::Won, state),
                    _ => unreachable!("an obstacle was refused above, and only a start is dropped"),
                };
                let group = groups.entry((seen, ending)).or_default();
                *group.states.entry(state).or_default() += chance * weight;
                if group.origins.last().is_none_or(|(last, _)| last != origin) {
                    group.origins.push((origin.clone(), weight.clone()));
                }
                group.plays += 1;
            }
        }
        self.judged(groups)
    }

    /// The answers to the `choose` that ends this outcome: those on offer, and safe, in every possible play.
    pub fn offers(&mut self, outcome: &Continuation, record: &Record) -> Result<Vec<Event>, Failure> {
        let mut offers = IndexMap::<Event, (FxHashSet<_>, bool), FxBuildHasher>::default();
        for (number, (origin, _)) in outcome.origins.iter().enumerate() {
            for Play { mut events, end, .. } in self.plays(origin, record, Choice::Every)? {
                let choice = beyond(record, &events).and_then(|mut news| news.next()).cloned();
                let Some(choice @ Event::Chose { .. }) = choice else { continue };
                events.truncate(events.iter().rposition(|event| *event == choice).unwrap_or_default());
                let (plays, is_unsafe) = offers.entry(choice).or_default();
                plays.insert((number, events));
                *is_unsafe |= self.obstacle(&end).is_ok_and(|obstacle| obstacle.is_some());
            }
        }
        offers.retain(|_, (plays, is_unsafe)| plays.len() == outcome.plays && !*is_unsafe);
        Ok(offers.into_keys().collect())
    }

    /// Every play with the recorded choices, whatever it shows. `next` answers the `choose` after those.
    pub fn plays(&mut self, origin: &[u16], record: &Record, next: Choice) -> Result<Vec<Play>, Failure> {
        self.limits.check()?;
        let Some(call) = &record.call else { return Ok(Vec::new()) };
        let answers = record.choices().cloned().map(Choice::This).chain([next]).collect_vec();
        let mut chooser = |events: &[Event], _| {
            answers.get(events.iter().filter_map(Event::chosen).count()).cloned().unwrap_or(Choice::Nothing)
        };
        match self.interpreter.leading_secret(call) {
            Some(_) => self.interpreter.plays_after_secret(origin, call, &mut chooser),
            None => self.interpreter.plays(origin, call, &mut chooser),
        }
    }

    /// As [`Self::plays`], each with its narration.
    pub fn narrated(
        &mut self,
        origin: &[u16],
        record: &Record,
        next: Choice,
        telling: Telling,
    ) -> Result<Vec<Play>, Failure> {
        self.interpreter.telling = telling;
        let plays = self.plays(origin, record, next);
        self.interpreter.telling = Telling::Silent;
        plays
    }

    /// The value that `goal known` asks for.
    pub fn answer(&mut self, state: &[u16]) -> Option<Value> {
        self.interpreter.goal_value(state).ok().filter(|_| self.interpreter.goal_kind() == GoalKind::Known)
    }

    /// Whether play stops by itself at the goal.
    pub fn rings(&self) -> bool {
        self.interpreter.goal_kind() == GoalKind::Bell
    }

    /// The statement or the `never` that makes a play illegal.
    pub fn obstacle(&mut self, end: &End) -> Result<Option<Span>, Failure> {
        match end {
            End::State(state) => self.interpreter.forbidden(state),
            End::Illegal(span) | End::NotOffered(span, _) => Ok(Some(*span)),
            End::Fault(diagnostic) => Err((**diagnostic).clone().into()),
            End::Won(_) | End::Unanswered(..) | End::Dropped => Ok(None),
        }
    }

    fn illegal(&self, record: &Record, span: Span, is_hidden: bool) -> Failure {
        let project = &self.interpreter.program.project;
        let verb = if is_hidden { "could break" } else { "breaks" };
        let never = if project.nevers.iter().any(|never| never.span == span) { "never " } else { "" };
        let rule = project.sources.text(span).split_whitespace().join(" ");
        Failure::from(usage(match project.board {
            Some(_) => format!("`{}` is not legal here: the piece or a cell is in use", record.text),
            None => format!("`{}` is not legal here: it {verb} the rule `{never}{rule}`", record.text),
        }))
    }

    fn arrival(&mut self, state: &[u16]) -> Result<Ending, Failure> {
        let rings = self.rings() && self.interpreter.is_goal(state)?;
        Ok(if rings { Ending::Goal } else { Ending::Open })
    }

    /// A goal that rings no bell is judged on all that is possible.
    fn judged(&mut self, groups: Groups) -> Result<Vec<Continuation>, Failure> {
        let kind = self.interpreter.goal_kind();
        let mut outcomes = Vec::new();
        for ((seen, mut ending), Group { states, origins, plays }) in groups {
            if kind != GoalKind::Bell && ending == Ending::Open {
                let values: Vec<Value> = states.keys().map(|state| self.interpreter.goal_value(state)).try_collect()?;
                if values.iter().all_equal() && (kind == GoalKind::Known || values[0] == true.into()) {
                    ending = Ending::Goal;
                }
            }
            let (states, weights) = states.into_iter().unzip();
            outcomes.push(Continuation { seen, ending, states, weights, origins, plays });
        }
        Ok(outcomes)
    }
}
