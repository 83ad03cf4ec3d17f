//! Checks a solution by following every play of it in the interpreter.

mod chances;
mod disassembly;
mod marks;
mod opening;
mod packing;
mod plan;
mod scramble;
mod sequence;
mod sets;
mod spread;
mod strategy;

use rustc_hash::FxHashSet;

use super::{Beginning, End, Event, Interpreter, Notation, Play};
use crate::diagnostic::{Diagnostic, Failure, Source, Span};
use crate::limits::Limits;
use crate::meaning::tree::GoalKind;
use crate::meaning::{Program, State, Value};
use crate::odds::Question;
use crate::solution::{self, Written};
pub use chances::Worth;
pub use marks::{Marker, Marks};
use plan::Rule;
pub use spread::Spread;

const UNWON: &str = "the puzzle is not won at the end";

pub struct Verifier<'p> {
    interpreter: Interpreter<'p>,
    notation: Notation<'p>,
    starts: Vec<Beginning>,
    kind: Kind,
    limits: Limits,
    /// The placements that have been checked against their pictures.
    pictured: FxHashSet<usize>,
}

/// What a solution of the puzzle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It stops at its first goal.
    Sequence,
    /// Only its end is judged.
    Cover,
    Strategy,
}

#[derive(Clone, Debug)]
pub enum Judgement {
    /// With the cost of the dearest play.
    Valid {
        cost: u64,
    },
    /// Against fair chance.
    Weighed(Box<Worth>),
    /// It always wins, but some play costs more than was allowed.
    TooDear {
        cost: u64,
        most: u64,
    },
    Invalid(Defeat),
    /// Of values for the unknowns of a logic puzzle.
    Marked(Marks),
}

impl Judgement {
    pub fn is_valid(&self) -> bool {
        match self {
            Self::Valid { .. } | Self::Weighed(_) => true,
            Self::TooDear { .. } | Self::Invalid(_) => false,
            Self::Marked(marks) => marks.broken.is_empty(),
        }
    }
}

/// A play that a solution does not win.
#[derive(Clone, Debug)]
pub struct Defeat {
    pub state: State,
    pub steps: Vec<Played>,
    pub fault: String,
}

#[derive(Clone, Debug)]
pub struct Played {
    pub number: u64,
    pub action: String,
    pub secret: Vec<String>,
    pub saw: Vec<String>,
    pub chose: Vec<String>,
    /// `None` if the move could not be finished.
    pub state: Option<State>,
}

/// The states that are possible as a step begins.
#[derive(Clone, Debug)]
pub struct Knowledge {
    pub count: usize,
    pub examples: Vec<State>,
    /// The symmetry that every move begins by applying in secret. States are counted up to it.
    pub up_to: Option<String>,
}

/// Where one play of one step leads.
enum Sequel {
    Won,
    /// By this exit of the plan.
    GoesOn(u32),
    /// The plan is done, and `goal known` wants an answer that it does not give.
    Unanswered,
    /// The plan gives up, or comes to its end before the bell has rung.
    Unwon,
    Lost(String),
    Broken(Vec<Diagnostic>),
}

/// What the rules say of a state that a move ends in.
#[derive(Clone)]
enum Standing {
    Forbidden(Span),
    /// With the value of the goal.
    Allowed(Value),
    Broken(Vec<Diagnostic>),
}

impl<'p> Verifier<'p> {
    pub fn new(program: &'p Program, starts: Vec<Beginning>, kind: Kind, limits: Limits) -> Self {
        Self {
            interpreter: Interpreter::within(program, &limits),
            notation: Notation::new(program),
            starts,
            pictured: FxHashSet::default(),
            kind,
            limits,
        }
    }

    pub fn read(&self, source: &Source) -> Result<Written, Diagnostic> {
        solution::read(source, &self.notation)
    }

    /// Reads a text that is in no source, and so has no spans.
    pub fn read_own(&self, text: &str) -> Result<Written, Diagnostic> {
        let source = Source::new(self.interpreter.program.project.root.id, String::new(), None, text.into());
        self.read(&source).map(|written| Written { spans: Default::default(), ..written })
    }

    pub fn judge(&mut self, written: &Written) -> Result<Judgement, Failure> {
        if let Some(mistake) = &written.gamble {
            return Err(mistake.clone().into());
        }
        if written.is_list && (self.kind != Kind::Strategy || self.interpreter.goal_kind() == GoalKind::Known) {
            return self.replay(written, false, &mut Vec::new());
        }
        strategy::Walk::new(self, written)?.judge()
    }

    /// Also gives what the player knows at each step of a valid solution.
    pub fn judge_and_recall(
        &mut self,
        written: &Written,
        knowledge: &mut Vec<Knowledge>,
    ) -> Result<Judgement, Failure> {
        let mut walk = strategy::Walk::new(self, written)?;
        let judgement = walk.judge()?;
        *knowledge = walk.knowledge();
        Ok(judgement)
    }

    /// Judges a strategy against fair chance, and gives what the player knows at each step if that is wanted.
    /// Unless it must be `exact`, a value that is very hard to work out is rounded.
    pub fn weigh(
        &mut self,
        written: &Written,
        question: Question,
        exact: bool,
        knowledge: Option<&mut Vec<Knowledge>>,
    ) -> Result<Judgement, Failure> {
        // Only a replay can tell whether what a list has shown settles the answer.
        let trusts = written.is_list && self.interpreter.goal_kind() == GoalKind::Known;
        if trusts && let invalid @ Judgement::Invalid(_) = self.replay(written, false, &mut Vec::new())? {
            return Ok(invalid);
        }
        let mut walk = strategy::Walk::new(self, written)?;
        let judgement = walk.weigh(question, exact, trusts)?;
        if let Some(knowledge) = knowledge {
            *knowledge = walk.knowledge();
        }
        Ok(judgement)
    }

    fn standing(&mut self, state: &[u16]) -> Result<Standing, Failure> {
        let standing = self.interpreter.forbidden(state).and_then(|never| match never {
            Some(never) => Ok(Standing::Forbidden(never)),
            None => self.interpreter.goal_value(state).map(Standing::Allowed),
        });
        match standing {
            Err(Failure::Invalid(diagnostics)) => Ok(Standing::Broken(diagnostics)),
            other => other,
        }
    }

    /// `standing` is that of the state that the play ends in, if it ends in one.
    fn sequel(&self, rule: &Rule, play: &Play, standing: Option<&Standing>) -> Sequel {
        let end = rule.end(&play.events);
        // A player who has won simply stops. With nothing hidden, though, a plan that does not fit is a mistake.
        let won = || match &end {
            Err(flaw) if self.kind != Kind::Strategy => Sequel::Lost(flaw.clone()),
            _ => Sequel::Won,
        };
        let goal = match (&play.end, standing) {
            (End::Won(_), _) => return won(),
            (End::Fault(diagnostic), _) => return Sequel::Broken(vec![(**diagnostic).clone()]),
            (_, Some(Standing::Broken(diagnostics))) => return Sequel::Broken(diagnostics.clone()),
            (_, Some(Standing::Allowed(goal))) => goal,
            (_, Some(Standing::Forbidden(never))) => {
                return Sequel::Lost(format!(
                    "the move is illegal: it ends in a state that `never` forbids, {}",
                    self.line(*never)
                ));
            }
            (end, None) => return Sequel::Lost(self.unfinished(rule, &play.events, end)),
        };
        let kind = self.interpreter.goal_kind();
        let holds = kind != GoalKind::Known && *goal == true.into();
        if holds && (self.kind == Kind::Sequence || self.kind == Kind::Strategy && kind == GoalKind::Bell) {
            return won();
        }
        match end {
            Err(flaw) => Sequel::Lost(flaw),
            Ok(Rule::Exit(exit)) => Sequel::GoesOn(*exit),
            Ok(Rule::Done(answer)) if kind == GoalKind::Known => match answer {
                Some(answer) if answer == goal => Sequel::Won,
                Some(answer) => Sequel::Lost(format!("the answer `{answer}` is wrong: it is `{goal}`")),
                None => Sequel::Unanswered,
            },
            Ok(Rule::GiveUp) => Sequel::Unwon,
            _ if holds => Sequel::Won,
            _ if kind == GoalKind::Bell => Sequel::Unwon,
            _ => Sequel::Lost(UNWON.into()),
        }
    }

    /// Why a move did not reach its end.
    fn unfinished(&self, rule: &Rule, events: &[Event], end: &End) -> String {
        match end {
            End::Illegal(span) => format!("the move is illegal: it fails {}", self.line(*span)),
            End::NotOffered(span, value) => format!("the choice `{value}` is not on offer {}", self.line(*span)),
            End::Unanswered(span, _) => rule
                .after(events)
                .err()
                .unwrap_or_else(|| format!("there is no answer for the `choose` {}", self.line(*span))),
            _ => "the move does not end".into(),
        }
    }

    fn line(&self, span: Span) -> String {
        let sources = &self.interpreter.program.project.sources;
        format!("at {}:{}", sources.get(span.file).name, sources.position(span).line)
    }

    fn played(&self, written: &Written, step: usize, play: &Play) -> Played {
        let number = written.numbers[step];
        let action = written.strategy.steps[step].action.clone();
        let state = play.end.state().cloned();
        let mut played = Played { number, action, secret: Vec::new(), saw: Vec::new(), chose: Vec::new(), state };
        let layout = &self.interpreter.program.layout;
        for event in &play.events {
            match event {
                Event::Saw(text) => played.saw.push(text.clone()),
                Event::Chose { value, .. } => played.chose.push(layout.notation(value)),
                Event::Secret(value) => played.secret.push(layout.notation(value)),
                Event::Turned(state) => played.secret.push(layout.state_text(state)),
            }
        }
        played
    }
}

impl Sequel {
    /// The verdict on a play whose last step ends like this, if that is badly.
    fn defeat(self, state: State, steps: Vec<Played>) -> Result<Judgement, Failure> {
        let fault = match self {
            Self::Broken(diagnostics) => {
                let moves: Vec<String> = steps.iter().map(Played::text).collect();
                return Err(after_moves(diagnostics, &moves));
            }
            Self::Lost(fault) => fault,
            Self::Unwon => UNWON.into(),
            _ => "`done` gives no answer, and `goal known` needs one".into(),
        };
        Ok(Judgement::Invalid(Defeat { state, steps, fault }))
    }
}

impl Played {
    fn text(&self) -> String {
        if self.chose.is_empty() { self.action.clone() } else { format!("{}[{}]", self.action, self.chose.join(", ")) }
    }
}

impl Beginning {
    /// The start, as the play of a move before the first.
    fn as_play(&self) -> Play {
        Play {
            events: self.seen.iter().cloned().map(Event::Saw).collect(),
            end: End::State(self.state.clone()),
            odds: Vec::new(),
            narration: None,
        }
    }
}

fn after_moves(diagnostics: Vec<Diagnostic>, moves: &[String]) -> Failure {
    let note = match moves {
        [] => "at the start".into(),
        [only] => format!("after the move `{only}`"),
        _ => format!("after the moves `{}`", moves.join(" ")),
    };
    Failure::Invalid(diagnostics.into_iter().map(|diagnostic| diagnostic.note(&note)).collect())
}
