//! Runs the start block on every assignment of the secrets.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::machine::{Machine, Thread};
use super::{Choice, End, Event, Interpreter, Play};
use crate::diagnostic::{Code, Diagnostic, Failure, Span};
use crate::meaning::tree::Block;
use crate::meaning::{Fallible, Fault, MOST_ITEMS, State, grouped};
use crate::odds::Fraction;

/// One possible start, and what the player saw on the way to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Beginning {
    pub seen: Vec<String>,
    pub state: State,
    /// How likely it is, in proportion to the others.
    pub weight: Fraction,
}

/// Starts in the order in which they are met. The ways to one start add up.
#[derive(Default)]
pub(super) struct Beginnings(IndexMap<(Vec<String>, State), Fraction, FxBuildHasher>);

impl Beginnings {
    pub fn add(&mut self, Beginning { seen, state, weight }: Beginning) {
        self.0.entry((seen, state)).and_modify(|sum| *sum += &weight).or_insert(weight);
    }

    pub fn listed(self) -> Vec<Beginning> {
        self.0.into_iter().map(|((seen, state), weight)| Beginning { seen, state, weight }).collect()
    }
}

impl<'p> Interpreter<'p> {
    /// The possible starts, in order. `extra` runs after the program's own start block.
    pub fn starts(&mut self, extra: Option<&'p Block>) -> Result<Vec<Beginning>, Failure> {
        let program = self.program;
        let layout = &self.program.layout;
        let start = program.start.map(|start| &program.project.starts[start]);
        let blocks: Vec<&Block> = extra.into_iter().chain(start.map(|start| &start.body)).collect();
        let secret = layout.places.iter().find(|place| place.initial.is_none());
        let secret = secret.map(|place| layout.variables[place.variable].span);
        let written = extra.and_then(|extra| Some(extra.first()?.span.to(extra.last()?.span)));
        let heading = start.map(|start| Span { end: start.span.start + "start".len() as u32, ..start.span });
        let span = written.or(heading).or(secret).unwrap_or_else(|| program.project.root.whole());

        self.budget.profile.begin(span);
        let starts = self.run_starts(&blocks, span).map_err(|fault| fault.into_failure(secret.unwrap_or(span)))?;
        if starts.is_empty() {
            let error = Diagnostic::new(Code::WrongStart, "this start leaves no state");
            return Err(error.label(span, "its `assume` is false in every case").help("assume less").into());
        }
        for Beginning { state, .. } in &starts {
            if let Some(never) = self.forbidden(state)? {
                let several = starts.len() > 1;
                return Err(Diagnostic::new(
                    Code::WrongStart,
                    format!("`never` forbids {} start", if several { "a possible" } else { "the" }),
                )
                .label(never, format!("true when `{}`", layout.state_text(state)))
                .help(if several {
                    "rule such states out with `assume` in a start block"
                } else {
                    "start somewhere else"
                })
                .into());
            }
        }
        Ok(starts)
    }

    fn run_starts(&mut self, blocks: &[&'p Block], span: Span) -> Fallible<Vec<Beginning>> {
        let layout = &self.program.layout;
        let secrets: Vec<usize> = (0..layout.places.len()).filter(|&at| layout.places[at].initial.is_none()).collect();
        let tries =
            secrets.iter().fold(1u128, |tries, &at| tries.saturating_mul(layout.places[at].domain.len() as u128));
        if blocks.is_empty() && tries > MOST_ITEMS as u128 {
            return Err(too_many_starts());
        }
        if self.budget.cannot_afford(tries) {
            return Err(Fault::OutOfSteps);
        }
        let mut state: State = layout.places.iter().map(|place| place.initial.unwrap_or(0)).collect();
        let mut starts = Beginnings::default();
        let mut wrong = None;
        loop {
            let mut thread = Thread::new(state.clone());
            blocks.iter().for_each(|block| thread.begin_block(block, &[], &[]));
            self.budget.spend(state.len() / 16)?;
            Machine::new(self, &mut |_, _| Choice::Nothing, span).run(
                thread,
                &mut |play| match beginning(play, span) {
                    Ok(beginning) => beginning.into_iter().for_each(|beginning| starts.add(beginning)),
                    Err(fault) => drop(wrong.get_or_insert(fault)),
                },
            )?;
            if let Some(fault) = wrong {
                return Err(if secrets.is_empty() {
                    fault
                } else {
                    fault.note(format!("from `{}`", layout.state_text(&state)))
                });
            }
            if starts.0.len() > MOST_ITEMS {
                return Err(too_many_starts());
            }
            let has_more = |&&at: &&usize| usize::from(state[at]) + 1 < layout.places[at].domain.len();
            let Some(&last) = secrets.iter().rfind(has_more) else { return Ok(starts.listed()) };
            state[last] += 1;
            secrets.iter().rev().take_while(|&&at| at > last).for_each(|&at| state[at] = 0);
        }
    }
}

fn beginning(play: Play, start: Span) -> Fallible<Option<Beginning>> {
    let wrong = |message: &str, label: &str, span| {
        Err(Fault::new(Code::WrongStart, message).label(label).at(span).also(start, "in this start"))
    };
    let weight = play.chance();
    match play.end {
        End::State(state) => {
            let seen = |event| if let Event::Saw(text) = event { Some(text) } else { None };
            Ok(Some(Beginning { seen: play.events.into_iter().filter_map(seen).collect(), state, weight }))
        }
        End::Dropped => Ok(None),
        End::Fault(diagnostic) => Err((*diagnostic).into()),
        End::Illegal(span) => wrong("this start is not legal", "this fails", span),
        End::Won(_) => wrong("a start cannot `win`", "something that this runs does", start),
        End::Unanswered(span, _) | End::NotOffered(span, _) => {
            wrong("a start cannot `choose`", "this is not answered", span)
                .map_err(|fault: Fault| fault.help("give the choice with the move: `do pick[2]`"))
        }
    }
}

fn too_many_starts() -> Fault {
    Fault::new(Code::PastLimit, format!("too many possible starts: the limit is {}", grouped(MOST_ITEMS)))
        .label("each secret multiplies them")
        .help("hide less, or rule cases out with `assume` in a start block")
}
