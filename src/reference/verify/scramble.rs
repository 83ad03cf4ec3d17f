//! Plays moves that are not meant as a solution: a scramble, or the way to a fault that a search has met.

use std::ops::Range;

use itertools::Itertools;

use super::{Standing, Verifier, after_moves};
use crate::diagnostic::{Code, Diagnostic, Failure, Source};
use crate::meaning::{State, Value};
use crate::reference::starts::Beginnings;
use crate::reference::{Beginning, Choice, End, Event, Play};
use crate::solution::{MoveText, read_moves};

impl Verifier<'_> {
    /// The starts that are possible after the moves in this part of a source.
    pub fn scrambled(&mut self, source: &Source, range: Range<usize>) -> Result<Vec<Beginning>, Failure> {
        let mut starts = self.starts.clone();
        for text in read_moves(source, range, &self.notation)? {
            self.limits.check()?;
            let mut next = Beginnings::default();
            for Beginning { seen, state, weight } in &starts {
                for play in self.plays_of(&text, state, Choice::Nothing)? {
                    let saw = play
                        .events
                        .iter()
                        .filter_map(|event| if let Event::Saw(text) = event { Some(text) } else { None });
                    let seen = seen.iter().chain(saw).cloned().collect();
                    let weight = weight * play.chance();
                    next.add(Beginning { seen, weight, state: self.scrambled_state(&text, state, play)? });
                }
            }
            starts = next.listed();
        }
        Ok(starts)
    }

    /// Each move of a scramble as it is printed, and its power.
    pub fn spelt_out(&mut self, scramble: &Source) -> Result<Vec<(String, i64)>, Failure> {
        let texts = read_moves(scramble, scramble.whole().range(), &self.notation)?;
        let program = self.interpreter.program;
        let calls = texts.iter().map(|text| self.notation.call(&text.action, None));
        calls.map_ok(|call| (program.move_text(&call.action), call.power)).collect()
    }

    /// The fault that the last of these moves meets, for some secrets and for the choices that are not given.
    pub fn fault_after(&mut self, moves: &[String]) -> Failure {
        let missed = Diagnostic::new(Code::Internal, "the search met a fault that the interpreter does not meet");
        self.find_fault(moves).err().unwrap_or_else(|| after_moves(vec![missed], moves))
    }

    fn find_fault(&mut self, moves: &[String]) -> Result<(), Failure> {
        let source = self.interpreter.program.project.sources.add("<moves>", None, moves.join(" "));
        let texts = read_moves(&source, source.whole().range(), &self.notation)?;
        let mut plays: Vec<Play> = self.starts.iter().map(Beginning::as_play).collect();
        for played in 0..=texts.len() {
            let mut states = Vec::new();
            let mut fault = None;
            for play in std::mem::take(&mut plays) {
                match play.end {
                    End::Fault(diagnostic) => fault = fault.or(Some(vec![*diagnostic])),
                    End::State(state) => match self.standing(&state)? {
                        Standing::Broken(diagnostics) => fault = fault.or(Some(diagnostics)),
                        Standing::Allowed(_) => states.push(state),
                        Standing::Forbidden(_) => {}
                    },
                    _ => {}
                }
            }
            // An earlier fault may come from a state that real play has left behind, having won in it.
            match texts.get(played) {
                Some(text) => {
                    for state in states.iter().unique() {
                        plays.extend(self.plays_of(text, state, Choice::Every)?);
                    }
                }
                None => return fault.map_or(Ok(()), |diagnostics| Err(after_moves(diagnostics, moves))),
            }
        }
        Ok(())
    }

    /// `otherwise` answers each `choose` that the text does not.
    fn plays_of(&mut self, text: &MoveText, state: &[u16], otherwise: Choice) -> Result<Vec<Play>, Failure> {
        let call = self.notation.call(&text.action, Some(text.span))?;
        let choices: Vec<Value> =
            text.choices.iter().map(|(value, span)| self.notation.value(value, Some(*span))).try_collect()?;
        let mut chooser =
            |events: &[Event], _| choices.get(choices_in(events)).cloned().map_or(otherwise.clone(), Choice::This);
        self.interpreter.plays(state, &call, &mut chooser)
    }

    fn scrambled_state(&mut self, text: &MoveText, before: &[u16], play: Play) -> Result<State, Failure> {
        let here = format!("the state before it is `{}`", self.interpreter.program.layout.state_text(before));
        let refusal = |what: &str| {
            Diagnostic::new(Code::WrongStart, format!("`{}` {what}", text.action)).label(text.span, "in this scramble")
        };
        let illegal = || refusal("is not legal here").note(&here);
        Err(match play.end {
            End::State(_) if choices_in(&play.events) < text.choices.len() => {
                refusal("is given more choices than it asks for")
            }
            End::State(state) => match self.interpreter.forbidden(&state)? {
                Some(never) => illegal().label(never, "this forbids the state after it"),
                None => return Ok(state),
            },
            End::Illegal(span) => illegal().label(span, "this fails"),
            End::NotOffered(span, value) => illegal().label(span, format!("this does not offer `{value}`")),
            End::Unanswered(span, _) => {
                refusal("needs a choice").label(span, "asked here").help(format!("write `{}[CHOICE]`", text.action))
            }
            End::Won(_) | End::Dropped => refusal("ends the play").help("leave it out"),
            End::Fault(diagnostic) => diagnostic.label(text.span, "in this move of the scramble").note(&here),
        }
        .into())
    }
}

fn choices_in(events: &[Event]) -> usize {
    events.iter().filter(|event| matches!(event, Event::Chose { .. })).count()
}
