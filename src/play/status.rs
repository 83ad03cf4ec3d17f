//! Where a game stands, in words.

use itertools::Itertools;

use super::Game;
use super::turns::{Position, Wanted};
use crate::driver::referee::{Ending, Referee};
use crate::limits::Limits;
use crate::output::solve::sentence;
use crate::output::{counted, grouped};

impl Game {
    /// A line for each move so far.
    pub fn story(&self) -> Vec<String> {
        let lines = self.now().line.all().into_iter().filter(|line| line.number > 0 || !line.events.is_empty());
        lines
            .map(|line| if line.number == 0 { line.text() } else { format!("{}. {}", line.number, line.text()) })
            .collect()
    }

    /// Whether it is known that the game can no longer be won.
    pub fn is_stuck(&self) -> bool {
        self.now().is_dead
            || self.wants_move()
                && !self.is_won()
                && self.puzzle.program.unlisted.is_empty()
                && self.offers().is_empty()
    }

    /// Where the game stands, and what is wanted.
    pub fn status(&self) -> String {
        let Position { record, line, wanted, entries, .. } = self.now();
        let is_hidden = self.puzzle.is_hidden();
        let costs = record.all().into_iter().flat_map(|record| &record.call).map(|call| call.action.cost).collect_vec();
        let spent = match record.spent() {
            cost if self.puzzle.program.board.is_some() => counted(cost, "piece"),
            cost if cost == costs.len() as u64 => counted(cost, "move"),
            cost => format!("{} at a cost of {}", counted(costs.len(), "move"), grouped(cost)),
        };
        let seen = line.events.last().filter(|_| record.events.last().is_some_and(|event| event.sight().is_some()));
        let seen = seen.map(|seen| {
            sentence(&seen.strip_prefix("saw ").map_or(seen.clone(), |seen| format!("you see {seen}"))) + " "
        });
        let seen = seen.unwrap_or_default();
        match wanted {
            _ if self.is_won() && line.number == 0 => "Solved already.".into(),
            _ if self.is_won() && self.puzzle.is_logic() => "Solved!".into(),
            _ if self.is_won() && self.puzzle.program.board.is_some() => format!("Solved, with {spent}!"),
            _ if self.is_won() => {
                let answer = Referee::new(&self.puzzle.program, &Limits::default()).answer(&self.possible()[0]);
                let answer = answer.filter(|_| self.now().outcome.ending == Ending::Goal);
                format!("Won in {spent}!{}", answer.map(|it| format!(" The answer is {it}.")).unwrap_or_default())
            }
            _ if self.is_stuck() => format!("{seen}{spent} so far. This is a dead end: undo to play on."),
            Wanted::Entry => {
                let visible = &self.puzzle.rules.logic.visible;
                format!(
                    "{} of {} filled in.",
                    visible.iter().filter(|&&place| entries[place as usize].is_some()).count(),
                    visible.len()
                )
            }
            Wanted::Report(_) if record.call.is_none() => "What do you see at the start?".into(),
            Wanted::Report(_) => {
                let mut orders = vec![sentence(&line.action)];
                for (event, words) in record.events.iter().zip(&line.events) {
                    match event.chosen() {
                        Some(_) => orders.push(sentence(
                            &words.strip_prefix("chose ").map_or(words.clone(), |it| format!("choose {it}")),
                        )),
                        None => orders.clear(),
                    }
                }
                orders.into_iter().chain(["What do you see?".into()]).join(" ")
            }
            Wanted::Choice(_) => format!("{seen}Now choose."),
            _ if is_hidden && self.possible().len() > 1 => {
                format!("{seen}{spent} so far, and {} possible.", counted(self.possible().len(), "state"))
            }
            _ => format!("{seen}{spent} so far."),
        }
    }
}
