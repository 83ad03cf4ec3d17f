//! All that the plain interpreter says about a small puzzle: every play of every move from every state.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::meaning::tree::GoalKind;
use crate::meaning::{Program, State};
use crate::odds::Fraction;
use crate::reference::{Call, Choice, End, Event, Interpreter};

/// A puzzle with more plays than this is left out.
const MOST_PLAYS: usize = 10_000;

pub struct Table {
    /// Those that moves and claims reach. They are known by their index everywhere else.
    pub states: IndexSet<State, FxBuildHasher>,
    /// What the player saw on the way to each start.
    pub starts: Vec<(Vec<String>, usize)>,
    pub start_weights: Vec<Fraction>,
    pub costs: Vec<u64>,
    /// By state, then by move.
    pub plays: Vec<Vec<Vec<Play>>>,
    /// How likely each of those plays is, given its choices.
    pub chances: Vec<Vec<Vec<Fraction>>>,
    /// By state, then by claim. Nothing where the block fails.
    pub images: Vec<Vec<Option<usize>>>,
    pub kind: GoalKind,
    /// For each state, the goal's value. Nothing where that is a fault.
    pub answers: Vec<Option<String>>,
    pub forbidden: Vec<bool>,
    /// The claims of G, if every move begins with `secret G`.
    pub leading: Option<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Play {
    pub moments: Vec<Moment>,
    pub ending: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Moment {
    Saw(String),
    Chose(u32, String),
    Hidden(String),
}

/// `never` has been applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ending {
    State(usize),
    Won,
    Illegal,
    Fault,
}

impl Table {
    /// Nothing if the puzzle is too large.
    pub fn new(program: &Program, calls: &[Call]) -> Option<Self> {
        let mut interpreter = Interpreter::new(program);
        let mut states = IndexSet::default();
        let starts = interpreter.starts(None).ok()?;
        let leading = calls.first().and_then(|call| interpreter.leading_secret(call));
        let leading = leading.filter(|_| calls.iter().all(|call| interpreter.leading_secret(call) == leading));
        let claims_of =
            |id| (0..program.symmetries.len()).filter(|&at| program.symmetries[at].declaration == id).collect();
        let mut table = Self {
            start_weights: starts.iter().map(|start| start.weight.clone()).collect(),
            chances: Vec::new(),
            starts: starts.into_iter().map(|start| (start.seen, states.insert_full(start.state).0)).collect(),
            states,
            costs: calls.iter().map(|call| call.action.cost).collect(),
            plays: Vec::new(),
            images: Vec::new(),
            kind: interpreter.goal_kind(),
            answers: Vec::new(),
            forbidden: Vec::new(),
            leading: leading.map(claims_of),
        };
        let mut size = 0;
        while let Some(state) = table.states.get_index(table.plays.len()).cloned() {
            let (plays, chances): (Vec<_>, _) =
                calls.iter().map(|call| table.play(&mut interpreter, &state, call)).unzip();
            size += plays.iter().map(Vec::len).sum::<usize>();
            if size > MOST_PLAYS {
                return None;
            }
            table.plays.push(plays);
            table.chances.push(chances);
            let image = |claim| Some(table.states.insert_full(interpreter.image(&state, claim).ok()?).0);
            table.images.push(program.symmetries.iter().map(image).collect());
            table.answers.push(interpreter.goal_value(&state).ok().map(|value| program.layout.notation(&value)));
            table.forbidden.push(matches!(interpreter.forbidden(&state), Ok(Some(_))));
        }
        Some(table)
    }

    /// For a player who knows the state.
    pub fn is_goal(&self, state: usize) -> bool {
        self.kind == GoalKind::Known || self.answers[state].as_deref() == Some("true")
    }

    pub fn has_fault(&self) -> bool {
        self.plays.iter().flatten().flatten().any(|play| play.ending == Ending::Fault)
    }

    /// The claims of G, if states are to be compared up to it.
    pub fn blind(&self) -> Option<&[usize]> {
        let keeps = |claim: usize, state: usize| {
            self.images[state][claim].is_some_and(|image| self.answers[image] == self.answers[state])
        };
        let claims = self.leading.as_deref()?;
        claims.iter().all(|&claim| (0..self.states.len()).all(|state| keeps(claim, state))).then_some(claims)
    }

    fn play(&mut self, interpreter: &mut Interpreter, state: &[u16], call: &Call) -> (Vec<Play>, Vec<Fraction>) {
        let layout = &interpreter.program.layout;
        let moment = |event| match event {
            Event::Saw(text) => Moment::Saw(text),
            Event::Chose { site, value } => Moment::Chose(site, layout.notation(&value)),
            Event::Secret(value) => Moment::Hidden(layout.notation(&value)),
            Event::Turned(state) => Moment::Hidden(format!("{state:?}")),
        };
        let plays =
            interpreter.plays(state, call, &mut |_, _| Choice::Every).expect("a small move is within the limits");
        let play = |play: crate::reference::Play| {
            let chance = play.chance();
            let ending = match play.end {
                End::State(state) => match (interpreter.forbidden(&state), interpreter.goal_value(&state)) {
                    (Ok(Some(_)), _) => Ending::Illegal,
                    (Ok(None), Ok(_)) => Ending::State(self.states.insert_full(state).0),
                    _ => Ending::Fault,
                },
                End::Won(_) => Ending::Won,
                End::Fault(_) => Ending::Fault,
                _ => Ending::Illegal,
            };
            (Play { moments: play.events.into_iter().map(moment).collect(), ending }, chance)
        };
        plays.into_iter().map(play).unzip()
    }
}

impl Play {
    pub fn choices(&self) -> Vec<&str> {
        self.moments
            .iter()
            .filter_map(|it| if let Moment::Chose(_, value) = it { Some(&**value) } else { None })
            .collect()
    }
}
