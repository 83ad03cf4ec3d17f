//! Plays moves on known states, straight from the syntax tree.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Narration;
use super::machine::{Machine, Thread};
use crate::diagnostic::{Code, Diagnostic, Failure, Span};
use crate::limits::Limits;
use crate::meaning::tree::{GlobalId, GlobalKind, GoalKind, StatementKind};
use crate::meaning::{
    Budget, Evaluator, Fallible, Fault, GroundMove, GroundSymmetry, Locals, Origin, Program, State, Value,
};
use crate::odds::Fraction;

/// A ground move, run `power` times; backwards if that is negative.
#[derive(Clone, Debug)]
pub struct Call {
    pub action: GroundMove,
    pub power: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The values in `.puz` notation, with commas between them.
    Saw(String),
    Chose {
        site: u32,
        value: Value,
    },
    Secret(Value),
    /// The state that a `secret SYMMETRY` left.
    Turned(State),
}

impl Event {
    pub fn chosen(&self) -> Option<&Value> {
        if let Self::Chose { value, .. } = self { Some(value) } else { None }
    }

    pub fn sight(&self) -> Option<&str> {
        if let Self::Saw(text) = self { Some(text) } else { None }
    }
}

/// One way through a move.
#[derive(Clone, Debug)]
pub struct Play {
    pub events: Vec<Event>,
    pub end: End,
    /// For each secret on the way: how many of its picks go this way, and how many it has.
    pub odds: Vec<(usize, usize)>,
    /// If the interpreter was asked for it.
    pub narration: Option<Box<Narration>>,
}

impl Play {
    /// How likely it is, given the state that it began in and the player's choices.
    pub fn chance(&self) -> Fraction {
        let chances = self.odds.iter().map(|&(ways, all)| Fraction::from_parts(ways.into(), all.into()));
        chances.reduce(|a, b| a * b).unwrap_or(Fraction::ONE)
    }
}

#[derive(Clone, Debug)]
pub enum End {
    /// `never` and the goal are still to be tested.
    State(State),
    /// A `win` ran, with the move gone as far as this state. Neither `never` nor the goal is asked about it.
    Won(State),
    /// With the statement that failed.
    Illegal(Span),
    /// The `choose` at this span got no answer, with the move gone as far as this state.
    Unanswered(Span, State),
    /// The `choose` at this span got an answer that it does not offer.
    NotOffered(Span, Value),
    /// An `assume` is false. Only a start ends so.
    Dropped,
    Fault(Box<Diagnostic>),
}

impl End {
    /// What a move that was played to its end, or to a `win`, leaves to be shown.
    pub fn state(&self) -> Option<&State> {
        match self {
            Self::State(state) | Self::Won(state) => Some(state),
            _ => None,
        }
    }
}

/// What to do at a `choose`.
#[derive(Clone, Debug)]
pub enum Choice {
    /// Follow all that is on offer.
    Every,
    This(Value),
    Nothing,
}

/// Answers a `choose`, given the events so far and its site.
pub type Chooser<'c> = &'c mut dyn FnMut(&[Event], u32) -> Choice;

/// Whether plays come with a [`Narration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Telling {
    Silent,
    Strict,
    Lenient,
}

pub struct Interpreter<'p> {
    pub program: &'p Program,
    pub budget: Budget,
    pub telling: Telling,
    /// For moves that were undone by going round their cycle: the state before each state on it.
    pub(super) undone: FxHashMap<(String, State), State>,
}

impl<'p> Interpreter<'p> {
    /// The program must have no errors.
    pub fn new(program: &'p Program) -> Self {
        Self { program, budget: program.budget.clone(), telling: Telling::Silent, undone: FxHashMap::default() }
    }

    /// As [`Self::new`], under other limits than those that the program was compiled under.
    pub fn within(program: &'p Program, limits: &Limits) -> Self {
        Self { budget: Budget::new(limits), ..Self::new(program) }
    }

    /// Every play of a move from this state: all of the adversary's picks, and the player's that `chooser` allows.
    pub fn plays(&mut self, state: &[u16], call: &Call, chooser: Chooser) -> Result<Vec<Play>, Failure> {
        self.plays_skipping(0, state, call, chooser)
    }

    /// As [`Self::plays`], for a state that the move's [`Self::leading_secret`] has just left.
    pub fn plays_after_secret(&mut self, state: &[u16], call: &Call, chooser: Chooser) -> Result<Vec<Play>, Failure> {
        self.plays_skipping(1, state, call, chooser)
    }

    fn plays_skipping(
        &mut self,
        skipped: usize,
        state: &[u16],
        call: &Call,
        chooser: Chooser,
    ) -> Result<Vec<Play>, Failure> {
        self.budget.renew();
        let span = self.program.declared_name(call.action.origin).span;
        let mut plays = Vec::new();
        let mut thread = Thread::new(state.to_vec());
        thread.narration =
            (self.telling != Telling::Silent).then(|| Narration::new(state, self.telling == Telling::Lenient).into());
        thread.begin(call, skipped);
        let ran = Machine::new(self, chooser, span).run(thread, &mut |play| plays.push(play));
        ran.map(|()| plays).map_err(|fault| fault.into_failure(span))
    }

    /// The symmetry `G`, if the move begins with `secret G`.
    pub fn leading_secret(&self, call: &Call) -> Option<GlobalId> {
        let (Origin::Move(id), 1) = (call.action.origin, call.power) else { return None };
        match self.program.project.move_declaration(id)?.body.first()?.kind {
            StatementKind::SecretSymmetry(symmetry) => Some(symmetry),
            _ => None,
        }
    }

    /// The states that `secret G` can turn this one into, itself first.
    pub fn orbit(&mut self, state: &[u16], symmetry: GlobalId) -> Result<Vec<State>, Failure> {
        self.budget.renew();
        let span = self.program.project.globals[symmetry].name.span;
        self.orbit_of(state, symmetry).map_err(|fault| fault.into_failure(span))
    }

    pub(super) fn orbit_of(&mut self, state: &[u16], symmetry: GlobalId) -> Fallible<Vec<State>> {
        let mut orbit = vec![state.to_vec()];
        let mut seen = FxHashSet::from_iter([state.to_vec()]);
        let mut next = 0;
        while next < orbit.len() {
            for generator in self.program.symmetries.iter().filter(|generator| generator.declaration == symmetry) {
                let image = self.image(&orbit[next], generator)?;
                if seen.insert(image.clone()) {
                    orbit.push(image);
                }
            }
            next += 1;
        }
        Ok(orbit)
    }

    /// What a symmetry's block makes of a state.
    pub fn image(&mut self, state: &[u16], symmetry: &GroundSymmetry) -> Fallible<State> {
        let global = &self.program.project.globals[symmetry.declaration];
        let GlobalKind::Symmetry { family, body } = &global.kind else { return Err(Fault::Echo) };
        let mut thread = Thread::new(state.to_vec());
        thread.begin_block(body, &family.parameters, &symmetry.arguments);
        self.only_end(thread, global.name.span)?.ok_or_else(|| {
            Fault::new(Code::FalseSymmetry, format!("`{}` is not a symmetry", global.name.text))
                .label("it must turn each state into one state, and do nothing else")
                .at(global.name.span)
        })
    }

    /// The state that a thread ends in, if it is legal, and observes, chooses and hides nothing.
    pub(super) fn only_end(&mut self, thread: Thread<'p>, span: Span) -> Fallible<Option<State>> {
        let mut plays = Vec::new();
        Machine::new(self, &mut |_, _| Choice::Nothing, span).run(thread, &mut |play| plays.push(play))?;
        match plays.pop().filter(|play| plays.is_empty() && play.events.is_empty()).map(|play| play.end) {
            Some(End::State(state)) => Ok(Some(state)),
            Some(End::Fault(diagnostic)) => Err((*diagnostic).into()),
            _ => Ok(None),
        }
    }

    /// The `never` that forbids this state, if one does.
    pub fn forbidden(&mut self, state: &[u16]) -> Result<Option<Span>, Failure> {
        for never in &self.program.project.nevers {
            if self.judge(state, never.span, |evaluator| evaluator.truth(never, "a `never`"))? {
                return Ok(Some(never.span));
            }
        }
        Ok(None)
    }

    /// A board's goal, and a puzzle won only by `win`, count as a bell.
    pub fn goal_kind(&self) -> GoalKind {
        self.program.goal().map_or(GoalKind::Bell, |goal| goal.kind)
    }

    /// Whether the goal's condition holds. For `goal known`, the value to be known.
    pub fn goal_value(&mut self, state: &[u16]) -> Result<Value, Failure> {
        match (self.program.goal(), &self.program.board) {
            (Some(goal), _) => self.judge(state, goal.span, |evaluator| match goal.kind {
                GoalKind::Known => evaluator.value(&goal.value),
                _ => evaluator.truth(&goal.value, "a goal").map(Value::from),
            }),
            (None, board) => Ok(board.as_ref().is_some_and(|board| board.is_goal(state)).into()),
        }
    }

    /// Whether a player who knows the state has won.
    pub fn is_goal(&mut self, state: &[u16]) -> Result<bool, Failure> {
        Ok(self.goal_value(state)? == true.into() || self.goal_kind() == GoalKind::Known)
    }

    fn judge<T>(
        &mut self,
        state: &[u16],
        span: Span,
        test: impl FnOnce(&mut Evaluator) -> Fallible<T>,
    ) -> Result<T, Failure> {
        self.budget.renew();
        let mut locals = Locals::default();
        test(&mut Evaluator::new(self.program, &mut self.budget, &mut locals, Some(state)))
            .map_err(|fault| fault.into_failure(span))
    }
}
