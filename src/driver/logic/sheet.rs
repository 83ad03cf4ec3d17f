//! Reads off the constraints what a picture needs to know of the clues.

use itertools::Itertools;

use crate::driver::Puzzle;
use crate::ir::{ExprId, PlaceId};
use crate::meaning::logic::Condition;
use crate::picture::{LooseClue, Sheet};

impl Puzzle {
    pub fn is_logic(&self) -> bool {
        self.program.is_logic()
    }

    /// For each place, the position that a clue gives it outright.
    pub fn givens(&self) -> Vec<Option<u16>> {
        let mut givens = vec![None; self.rules.places.len()];
        let clues = self.rules.logic.constraints.iter().filter(|constraint| constraint.is_clue);
        for (place, position) in clues.filter_map(|clue| self.given_by(clue.holds)) {
            givens[place as usize] = Some(position);
        }
        givens
    }

    pub fn sheet(&self) -> Sheet {
        let program = &self.program;
        let mut loose = vec![Vec::new(); program.sheet.clues.len()];
        let mut are_givens = vec![true; loose.len()];
        for (number, condition) in program.sheet.conditions.iter().enumerate() {
            let Condition::Clue(given) = condition else { continue };
            let (declaration, row) = given.clue;
            let clues = &program.sheet.clues[declaration];
            if program.project.shows.iter().any(|show| show.uses.contains(&clues.declaration)) {
                continue;
            }
            let holds = self.rules.logic.constraints[number].holds;
            let is_value =
                |(place, position): (PlaceId, u16)| program.layout.domain(place)[position as usize] == given.value;
            are_givens[declaration] &= self.given_by(holds).is_some_and(is_value);
            loose[declaration].push(LooseClue {
                name: program.project.globals[clues.declaration].name.text.clone(),
                key: clues.keys.as_ref().map(|keys| keys[row].clone()),
                value: given.value.clone(),
                places: self.rules.exprs.support([holds]),
                text: program.reason(number).text,
            });
        }
        let loose = loose.into_iter().zip(are_givens).filter(|(_, are_givens)| !are_givens).map(|(clues, _)| clues);
        Sheet { givens: self.givens(), loose: loose.collect() }
    }

    fn given_by(&self, holds: ExprId) -> Option<(PlaceId, u16)> {
        let (place, table) = self.rules.exprs.as_place_table(holds)?;
        let position = table.into_iter().positions(|holds| holds != 0).exactly_one().ok()?;
        self.rules.logic.visible.binary_search(&place).is_ok().then_some((place, position as u16))
    }
}
