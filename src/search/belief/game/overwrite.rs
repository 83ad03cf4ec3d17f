//! A `choose` that lets the player set some places, just observed, to anything.
//!
//! What those places held then makes no difference to what can follow, so all the observations of the move share one
//! kind of choice point, whose items are the other places alone. Its actions are the new contents, not the labels.
//!
//! A player who feels two glasses and may turn either can leave them in any of four ways, whatever was felt. So there are
//! four actions, and [`Overwrite::answers`] works out which glasses to turn. The choice may be asked in several pieces, and
//! the player may look at those places again, which shows nothing new.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::states::{Field, States};
use crate::ir::{ExprId, LabelId, PlaceId, Rules, Step, StepId, Writes};

pub struct Overwrite {
    /// The bits of a key that are set.
    pub mask: u64,
    /// Every way to fill them.
    pub contents: Vec<u64>,
    /// Each place, and the maps on its positions that the alternatives apply.
    places: Vec<(Field, Vec<Vec<i64>>)>,
    /// The answers for each combination of those maps, last place fastest.
    answers: Vec<Answers>,
}

/// One for each `choose` in a row.
pub type Answers = SmallVec<[LabelId; 2]>;

/// A choice with more ways through it than this is left as it is.
const MOST_WAYS: usize = 1 << 16;

impl Overwrite {
    /// Recognises a move that has no secret after `body`, observes, and ends with such a choice.
    pub fn of(rules: &Rules, states: &States, mut body: StepId) -> Option<Self> {
        let mut observed = Vec::new();
        let is_last = |step: StepId| step == StepId::WIN || step == StepId::ILLEGAL;
        loop {
            body = match &rules.steps[body] {
                Step::Test { then, otherwise, .. } if is_last(*then) => *otherwise,
                Step::Test { then, otherwise, .. } if is_last(*otherwise) => *then,
                Step::Observe { sight, then } => {
                    let tables = sight.parts.iter().filter_map(|&part| rules.exprs.as_place_table(part));
                    observed.extend(tables.filter(|(_, table)| table.iter().all_unique()).map(|(place, _)| place));
                    *then
                }
                Step::Choose { .. } if states.width == 1 => {
                    return Self::of_choice(rules, states, &observed, ways(rules, &observed, body)?);
                }
                _ => return None,
            };
        }
    }

    /// The answers that take the places from what they `held` to `contents[action]`.
    pub fn answers(&self, held: u64, action: usize) -> Answers {
        let combination = self.places.iter().fold(0, |combination, (field, maps)| {
            let old = field.read(held) as usize;
            let new = i64::from(field.read(self.contents[action]));
            combination * maps.len() + maps.iter().position(|map| map[old] == new).expect("any content can be set")
        });
        self.answers[combination].clone()
    }

    fn of_choice(rules: &Rules, states: &States, observed: &[PlaceId], ways: Vec<(Answers, &Writes)>) -> Option<Self> {
        let (alternatives, all_writes): (Vec<_>, Vec<_>) = ways.into_iter().unzip();
        let mut map_of = FxHashMap::default();
        let written: BTreeSet<PlaceId> =
            all_writes.iter().flat_map(|writes| writes.iter().map(|write| write.0)).collect();

        let mut combinations = vec![0; alternatives.len()];
        let mut places = Vec::new();
        let mut count = 1;
        for &place in &written {
            let size = rules.domain_size(place);
            let mut maps: Vec<Vec<i64>> = Vec::new();
            let mut choices = Vec::new();
            for writes in &all_writes {
                let value =
                    writes.iter().find(|write| write.0 == place).map_or(rules.exprs.place(place), |write| write.1);
                if let Entry::Vacant(entry) = map_of.entry((place, value)) {
                    maps.push(match rules.exprs.as_constant(value) {
                        Some(constant) => vec![constant; size],
                        None => rules.exprs.as_place_table(value).filter(|(source, _)| *source == place)?.1,
                    });
                    entry.insert(maps.len() - 1);
                }
                choices.push(map_of[&(place, value)]);
            }
            count *= maps.len();
            let reaches_all = |old: usize| maps.iter().map(|map| map[old]).unique().count() == size;
            if !observed.contains(&place) || count > alternatives.len() || !(0..size).all(reaches_all) {
                return None;
            }
            combinations
                .iter_mut()
                .zip(choices)
                .for_each(|(combination, map)| *combination = *combination * maps.len() + map);
            places.push((place, maps));
        }
        let mut answers = vec![None; count];
        for (alternative, combination) in alternatives.into_iter().zip(combinations) {
            answers[combination].get_or_insert(alternative);
        }
        let mut overwrite =
            Self { mask: 0, contents: vec![0], places: vec![], answers: answers.into_iter().collect::<Option<_>>()? };
        for (place, maps) in places {
            let field = states.fields[place as usize];
            let positions = (0..rules.domain_size(place) as u64).map(|position| position << field.shift);
            overwrite.contents = overwrite.contents.iter().cartesian_product(positions).map(|(a, b)| a | b).collect();
            overwrite.mask |= field.mask();
            overwrite.places.push((field, maps));
        }
        Some(overwrite)
    }
}

/// Each way from a choice to the end of the move, if all are always on offer and show only what was `observed`.
fn ways<'r>(rules: &'r Rules, observed: &[PlaceId], choice: StepId) -> Option<Vec<(Answers, &'r Writes)>> {
    let mut ways = Vec::new();
    let mut shown = Vec::new();
    let mut waiting = vec![(Answers::new(), choice)];
    while let Some((answers, step)) = waiting.pop() {
        match &rules.steps[step] {
            Step::End(writes) if ways.len() < MOST_WAYS => ways.push((answers, writes)),
            Step::Observe { sight, then } => {
                shown.extend_from_slice(&sight.parts);
                waiting.push((answers, *then));
            }
            Step::Choose { alternatives, .. }
                if !alternatives.is_empty() && alternatives.iter().all(|one| one.offered == ExprId::TRUE) =>
            {
                let answered = |label| answers.iter().copied().chain([label]).collect();
                waiting.extend(alternatives.iter().rev().map(|one| (answered(one.label), one.then)));
            }
            _ => return None,
        }
    }
    rules.exprs.support(shown).iter().all(|place| observed.contains(place)).then_some(ways)
}
