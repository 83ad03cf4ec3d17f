//! Checks that every play of a strategy begins with some given moves.

use itertools::Itertools;

use super::strategy::{WON, Walk};
use super::{Defeat, Sequel, Verifier};
use crate::diagnostic::{Failure, Source};
use crate::meaning::Value;
use crate::reference::{Call, Event};
use crate::solution::{Written, read_moves};

impl Verifier<'_> {
    /// Each move of an opening, with the choices that are given for it.
    pub fn opening(&mut self, source: &Source) -> Result<Vec<(Call, Vec<Value>)>, Failure> {
        let mut moves = Vec::new();
        for text in read_moves(source, source.whole().range(), &self.notation)? {
            let call = self.notation.playable(&text.action, Some(text.span))?;
            let choices = text.choices.iter().map(|(value, span)| self.notation.value(value, Some(*span)));
            moves.push((call, choices.try_collect()?));
        }
        Ok(moves)
    }

    /// How a valid solution departs from the opening, if it does.
    pub fn departure(&mut self, written: &Written, opening: &Source) -> Result<Option<Defeat>, Failure> {
        let moves = self.opening(opening)?;
        let program = self.interpreter.program;
        let starts = self.starts.clone();
        let Walk { mut space, kinds, steps, start, .. } = Walk::new(self, written)?;
        // Each play's start, its latest arrow, and the steps that the exits of that arrow lead to.
        let mut plays = Vec::new();
        for (number, beginning) in starts.iter().enumerate() {
            plays.push((number, space.follow(&start.0, &beginning.as_play())?, &start.1));
        }
        for (number, (wanted, choices)) in (1..).zip(&moves) {
            let text = program.call_text(&wanted.action, wanted.power);
            let departure = |start: usize| Defeat {
                state: starts[start].state.clone(),
                steps: Vec::new(),
                fault: format!("from this start, move {number} is not the opening's `{text}`, with its choices"),
            };
            let mut taken = Vec::new();
            for (start, arrow, targets) in plays.drain(..) {
                match arrow {
                    Ok((WON, _)) | Err(Sequel::Unanswered) => {}
                    Ok((exit, node)) => taken.push((start, targets[exit as usize], node)),
                    Err(_) => return Ok(Some(departure(start))),
                }
            }
            for (start, step, node) in taken.into_iter().unique_by(|&(_, step, node)| (step, node)) {
                let step = &steps[step];
                let kind = &kinds[step.kind];
                for play in space.plays(node, &kind.call, &kind.rule)? {
                    let chosen = play.events.iter().filter_map(Event::chosen);
                    let is_same = program.call_text(&kind.call.action, kind.call.power) == text;
                    if !is_same || chosen.zip(choices).any(|(chosen, wanted)| chosen != wanted) {
                        return Ok(Some(departure(start)));
                    }
                    plays.push((start, space.follow(&kind.rule, &play)?, &step.targets));
                }
            }
        }
        Ok(None)
    }
}
