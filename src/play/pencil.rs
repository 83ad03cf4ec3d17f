//! A logic puzzle as a game: values are entered and rubbed out, in any order.

use std::sync::Arc;

use itertools::Itertools;

use super::advice::Hint;
use super::refusal;
use super::reports::bare;
use super::turns::{Position, Turns, Wanted};
use crate::diagnostic::Failure;
use crate::driver::referee::Ending;
use crate::ir::PlaceId;
use crate::limits::Limits;
use crate::meaning::Value;
use crate::output::logic::{entry, solve::because};
use crate::search::Effort;
use crate::search::logic::{Finding, Reach, Solver};

const MOST_NAMED: usize = 6;

impl Turns<'_> {
    /// Statements; or a place and its value, or `clear` and a place, with no need for brackets, quotes or a lone name.
    pub fn enter_values(&mut self, now: &Position, text: &str) -> Result<Position, Failure> {
        let program = &self.puzzle.program;
        if text.contains('=') {
            let entries = self.puzzle.entries(&program.project.sources.add("<typed>", None, text))?;
            return self
                .write(now, &entries.into_iter().map(|(place, position)| (place, Some(position))).collect_vec());
        }
        let change = match &bare(text).collect_vec()[..] {
            ["clear", place @ ..] => (self.place_called(place)?, None),
            [place @ .., value] => {
                let place = self.place_called(place)?;
                let values = program.layout.domain(place).iter().map(|value| program.plainly(value)).collect_vec();
                let options =
                    || refusal(format!("`{value}` cannot go there; it takes {}", listed(values.clone(), ", ")));
                (place, Some(values.iter().position(|own| own == value).ok_or_else(options)? as u16))
            }
            [] => return Err(refusal("type a place and its value")),
        };
        self.write(now, &[change])
    }

    fn place_called(&self, words: &[&str]) -> Result<PlaceId, Failure> {
        let rules = &self.puzzle.rules;
        let is_it = |&place: &PlaceId| {
            (0..2).any(|skipped| bare(&rules.places[place as usize].name).skip(skipped).eq(words.iter().copied()))
        };
        rules
            .logic
            .visible
            .iter()
            .copied()
            .find(is_it)
            .ok_or_else(|| refusal(format!("no place is called `{}`", words.join(" "))))
    }

    pub fn write(&mut self, now: &Position, changes: &[(PlaceId, Option<u16>)]) -> Result<Position, Failure> {
        let puzzle = self.puzzle;
        let givens = puzzle.givens();
        let mut entries = now.entries.to_vec();
        for &(place, position) in changes {
            if givens[place as usize].is_some_and(|given| Some(given) != position) {
                return Err(refusal("that is given, and cannot be changed"));
            }
            entries[place as usize] = position;
        }
        let change = |&(place, position): &(PlaceId, Option<u16>)| match position {
            Some(position) => entry(puzzle, place, position),
            None => format!("clear {}", puzzle.rules.places[place as usize].name),
        };
        let line = now.line.clone().then(listed(changes.iter().map(change).collect(), ", "));
        self.filled(Position { line: line.into(), ..now.clone() }, entries)
    }

    /// A sheet is solved even if what is to stay empty has not been crossed out.
    pub fn filled(&mut self, position: Position, entries: Vec<Option<u16>>) -> Result<Position, Failure> {
        let puzzle = self.puzzle;
        let mut whole = entries.clone();
        for &place in puzzle.rules.logic.visible.iter().filter(|&&place| self.may_stay_empty(place)) {
            whole[place as usize].get_or_insert(0);
        }
        let is_whole = puzzle.rules.logic.visible.iter().all(|&place| whole[place as usize].is_some());
        let is_won = is_whole
            && puzzle.plainly_broken(&whole).is_empty()
            && puzzle.mark(&whole, self.referee.limits)?.broken.is_empty();
        let mut outcome = (*position.outcome).clone();
        outcome.ending = if is_won { Ending::Goal } else { Ending::Open };
        let (wanted, entries) = if is_won { (Wanted::Nothing, whole) } else { (Wanted::Entry, entries) };
        Ok(Position { outcome: outcome.into(), wanted, entries: entries.into(), ..position })
    }

    /// A cell that is not shaded, or a pair of cells with no line.
    fn may_stay_empty(&self, place: PlaceId) -> bool {
        let layout = &self.puzzle.program.layout;
        let keys =
            layout.variables[layout.places[place as usize].variable].value.contents().and_then(|places| places.keys());
        let is_pair = || {
            keys.and_then(|keys| keys[0].contents()).is_some_and(|ends| ends.iter().all(|end| end.contents().is_some()))
        };
        matches!(layout.domain(place)[0], Value::Bool(false, _))
            || matches!(layout.domain(place)[0], Value::Int(0, _)) && is_pair()
    }

    /// What an entry has plainly gone against, as a sentence. It may be empty.
    pub fn slip(&self, before: &Position, after: &Position) -> String {
        let old = self.puzzle.plainly_broken(&before.entries);
        let new =
            self.puzzle.plainly_broken(&after.entries).into_iter().filter(|broken| !old.contains(broken)).collect_vec();
        let texts = self.puzzle.reasons(&new).into_iter().map(|reason| reason.text).collect_vec();
        if texts.is_empty() { String::new() } else { format!("That goes against: {}.", listed(texts, "; ")) }
    }

    /// Entries that no solution has together.
    pub fn clash(&self, now: &Position, limits: &Limits) -> Result<Option<Vec<PlaceId>>, Failure> {
        let givens = self.puzzle.givens();
        let entered = (0..)
            .zip(now.entries.iter().zip(givens))
            .filter_map(|(place, (entry, given))| Some((place, entry.filter(|_| given.is_none())?)));
        let mut finding = Finding::default();
        let clash = Solver::new(&self.puzzle.rules, limits).clashing(&entered.collect_vec(), &mut finding)?;
        match (finding.stopped, finding.conflict) {
            (_, Some(_)) => Err(refusal("this puzzle has no solution: `puzc solve` says which rules and clues clash")),
            (Some(stop), _) => Err(stop.into()),
            _ => Ok(clash),
        }
    }

    pub fn best_entry(&mut self, now: &Position, limits: &Limits) -> Result<Hint, Failure> {
        if let Some(clash) = self.clash(now, limits)? {
            let named = clash
                .iter()
                .filter_map(|&place| Some(entry(self.puzzle, place, now.entries[place as usize]?)))
                .collect_vec();
            let verdict = if named.len() == 1 { "is wrong" } else { "cannot all be right" };
            let last = &self.puzzle.rules.places[clash[clash.len() - 1] as usize].name;
            return Ok(Hint { text: format!("clear {last}"), words: format!("{} {verdict}", listed(named, ", ")) });
        }
        let (place, position, reasons) =
            self.deductions(now, 1, limits)?.into_iter().next().ok_or_else(|| refusal("nothing is left to enter"))?;
        let text = entry(self.puzzle, place, position);
        Ok(Hint { words: format!("{text}, as {reasons}"), text })
    }

    /// The position after each entry of a solution. Entries that clash are first rubbed out.
    pub fn fill_in(&mut self, now: &Position) -> Result<Vec<Position>, Failure> {
        let limits = self.referee.limits;
        let mut reached = vec![now.clone()];
        while let Some(clash) = self.clash(&reached[reached.len() - 1], limits)? {
            reached.push(self.write(&reached[reached.len() - 1], &[(clash[clash.len() - 1], None)])?);
        }
        for (place, position, reasons) in self.deductions(&reached[reached.len() - 1], usize::MAX, limits)? {
            if reached[reached.len() - 1].outcome.is_won() {
                break;
            }
            let mut next = self.write(&reached[reached.len() - 1], &[(place, Some(position))])?;
            Arc::make_mut(&mut next.line).events.push(reasons);
            reached.push(next);
        }
        Ok(reached.split_off(1))
    }

    /// What is forced, with its reasons, and then the rest of one solution. The entries must not clash.
    fn deductions(
        &self,
        now: &Position,
        steps: usize,
        limits: &Limits,
    ) -> Result<Vec<(PlaceId, u16, String)>, Failure> {
        let puzzle = self.puzzle;
        let solver = Solver::new(&puzzle.rules, limits);
        let finding = solver.knowing(&now.entries).solve(Effort::Optimal, Reach { steps, ..Reach::ALL })?;
        let solution = finding.stopped.map_or(Ok(finding.solution.unwrap_or_default()), Err)?;
        let mut found =
            finding.deductions.iter().map(|it| (it.place, it.position, because(puzzle, it).join("; "))).collect_vec();
        let is_open = |place: &&PlaceId| {
            now.entries[**place as usize].is_none() && finding.deductions.iter().all(|it| it.place != **place)
        };
        let open = puzzle.rules.logic.visible.iter().filter(is_open);
        found.extend(
            open.map(|&place| {
                (place, solution[place as usize], "one solution has it, though nothing forces it".into())
            }),
        );
        Ok(found)
    }
}

fn listed(mut parts: Vec<String>, separator: &str) -> String {
    if parts.len() > MOST_NAMED {
        let more = parts.drain(MOST_NAMED - 1..).count();
        parts.push(format!("and {more} more"));
    }
    parts.join(separator)
}
