//! Reads off the constraints what a picture needs to know of the clues.

use itertools::Itertools;

use crate::driver::Puzzle;
use crate::ir::{ExprId, PlaceId};
use crate::meaning::logic::{Condition, Given};
use crate::picture::{LooseClue, Sheet};

impl Puzzle {
    pub fn is_logic(&self) -> bool {
        self.program.is_logic()
    }

    /// For each place, the position that a clue gives it outright.
    pub fn givens(&self) -> Vec<Option<u16>> {
        let mut givens = vec![None; self.rules.places.len()];
        for (place, position) in self.declared_clues().iter().filter_map(|clues| self.values_given(clues)).flatten() {
            givens[place as usize] = Some(position);
        }
        givens
    }

    pub fn sheet(&self) -> Sheet {
        let program = &self.program;
        let declared = |given: &Given| &program.sheet.clues[given.clue.0];
        let is_shown =
            |given: &Given| program.project.shows.iter().any(|show| show.uses.contains(&declared(given).declaration));
        let loose = |&(number, given): &(usize, &Given)| LooseClue {
            name: program.project.globals[declared(given).declaration].name.text.clone(),
            key: declared(given).keys.as_ref().map(|keys| keys[given.clue.1].clone()),
            value: given.value.clone(),
            places: self.rules.exprs.support([self.rules.logic.constraints[number].holds]),
            text: program.reason(number).text,
        };
        let mut clues = self.declared_clues();
        clues.retain(|clues| !is_shown(clues[0].1) && self.values_given(clues).is_none());
        Sheet { givens: self.givens(), loose: clues.iter().map(|clues| clues.iter().map(loose).collect()).collect() }
    }

    /// For each declaration that has some given, those and their numbers among the conditions.
    fn declared_clues(&self) -> Vec<Vec<(usize, &Given)>> {
        let conditions = self.program.sheet.conditions.iter().enumerate();
        let clues = conditions
            .filter_map(|(number, it)| if let Condition::Clue(given) = it { Some((number, given)) } else { None })
            .collect_vec();
        clues.chunk_by(|a, b| a.1.clue.0 == b.1.clue.0).map(<[_]>::to_vec).collect()
    }

    /// Nothing unless each of them is just the value of a place.
    fn values_given(&self, clues: &[(usize, &Given)]) -> Option<Vec<(PlaceId, u16)>> {
        let value = |&(number, given): &(usize, &Given)| {
            let (place, position) = self.given_by(self.rules.logic.constraints[number].holds)?;
            (self.program.layout.domain(place)[position as usize] == given.value).then_some((place, position))
        };
        clues.iter().map(value).collect()
    }

    fn given_by(&self, holds: ExprId) -> Option<(PlaceId, u16)> {
        let (place, table) = self.rules.exprs.as_place_table(holds)?;
        let position = table.into_iter().positions(|holds| holds != 0).exactly_one().ok()?;
        self.rules.logic.visible.binary_search(&place).is_ok().then_some((place, position as u16))
    }
}
