//! A game written down, so that it can be played over again to the same position.

use serde::{Deserialize, Serialize};

use super::turns::{Position, Turns, Wanted};
use crate::diagnostic::Failure;
use crate::output::logic::entry;

/// The start, a move, or all the entries on a sheet.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Played {
    #[serde(rename = "move", skip_serializing_if = "String::is_empty")]
    text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saw: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    chose: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    won: bool,
}

impl Turns<'_> {
    /// A move that waits for its report is left out, as the coach will make it again.
    pub fn written_down(&self, now: &Position) -> Vec<Played> {
        let mut records = now.record.all();
        records.pop_if(|_| matches!(now.wanted, Wanted::Report(_)));
        let played = records.iter().map(|record| Played {
            text: record.call.as_ref().map_or(String::new(), |_| record.text.clone()),
            saw: record.sights().into_iter().map(String::from).collect(),
            chose: record.choices().map(ToString::to_string).collect(),
            won: now.outcome.is_won() && std::ptr::eq(*record, &*now.record),
        });
        let entered = (0..).zip(now.entries.iter().zip(self.puzzle.givens())).filter(|(_, (_, given))| given.is_none());
        let entries: Vec<_> =
            entered.filter_map(|(place, (position, _))| Some(entry(self.puzzle, place, (*position)?))).collect();
        played.chain((!entries.is_empty()).then(|| Played { text: entries.join("; "), ..Played::default() })).collect()
    }

    /// The position after each.
    pub fn played_again(&mut self, game: &[Played]) -> Result<Vec<Position>, Failure> {
        let mut reached: Vec<Position> = Vec::new();
        for played in game {
            self.script = Some((played.saw.iter().cloned().collect(), played.won));
            let mut positions = match reached.last() {
                Some(last) => self.enter(last, &played.text)?,
                None => vec![self.opening(&self.puzzle.starts)?],
            };
            for choice in &played.chose {
                let chosen = positions.last().map(|last| self.choose(last, choice)).transpose()?;
                positions.extend(chosen);
            }
            reached.extend(positions);
        }
        self.script = None;
        Ok(reached)
    }
}
