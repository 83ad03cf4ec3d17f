//! The proved symmetries, as they act on classes of states and on moves.
//!
//! A symmetry that leaves a belief as it is takes each move to one that is just as good there. Testing a few hundred
//! short elements finds nearly all of a belief's stabiliser for far less than working it out.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Game;
use super::arena::BETWEEN;
use super::family::{self, Classes, Exchanges};
use super::states::States;
use crate::analysis::symmetry::Found;
use crate::ir::{MoveId, Rules};
use crate::limits::{Reservation, Stop};
use crate::search::belief::set::{self, Word};

/// The image of each number. That of a class is `OUTSIDE` if play cannot reach it.
pub type Map = Vec<u32>;
const OUTSIDE: u32 = u32::MAX;

const MOST_ELEMENTS: usize = 96;
const MOST_ALIKE: usize = 48;
/// Products of two elements are tried only if there are no more than this many.
const MOST_FACTORS: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Element {
    pub classes: Map,
    pub actions: Map,
}

#[derive(Default)]
pub struct ClassSymmetries {
    /// The generators, and then some of their conjugates.
    elements: IndexSet<Element, FxBuildHasher>,
    generator_count: usize,
    /// For each family, an index into `exchanges`.
    exchanges_of: Vec<usize>,
    exchanges: Vec<Exchanges>,
    held: Option<Reservation>,
}

/// Symmetries of one belief, each a product of one or two elements.
pub struct Fixing<'m>(Vec<(&'m Map, Option<&'m Map>)>);

impl ClassSymmetries {
    pub fn new(game: &mut Game, found: &[Found]) -> Result<Self, Stop> {
        let mut symmetries = Self::default();
        if !game.closed {
            return Ok(symmetries);
        }
        let mut generators = Vec::new();
        for generator in &game.arena.problem.symmetries.generators {
            let claim = generator.claim;
            let spins = Some(game.arena.rules.claims[claim].declaration) == game.arena.states.blind;
            let element = element(game, &generator.moves, spins, |states, state| states.image(claim, state))?;
            generators.extend(element.map(|element| (generator, element)));
        }
        let action_on = |family: usize| generators.iter().map(move |(generator, _)| &generator.items[family]);
        for (index, family) in game.arena.rules.families.iter().enumerate() {
            if index == 0 || !action_on(index).eq(action_on(index - 1)) {
                let maps =
                    generators.iter().map(|(generator, element)| (&generator.items[index][..], &element.classes));
                symmetries.exchanges.push(Exchanges::new(family.items.len(), &maps.collect_vec()));
            }
            symmetries.exchanges_of.push(symmetries.exchanges.len() - 1);
        }

        let useful = |element: &Element| is_permutation(&element.actions) && !is_identity(element);
        symmetries.elements = generators.into_iter().map(|(_, element)| element).filter(useful).collect();
        for Found { relabelling, moves } in found {
            let image = |states: &mut States, state| Some(states.number_of(&relabelling.apply(&states.unpack(state))));
            symmetries.elements.extend(element(game, moves, false, image)?.filter(useful));
        }
        symmetries.generator_count = symmetries.elements.len();
        let mut next = 0;
        let held = symmetries.held.insert(game.ledger().open());
        let element_bytes = (game.arena.states.class_count() + game.arena.moves.len()) * size_of::<u32>();
        while next < symmetries.elements.len() && symmetries.elements.len() < MOST_ELEMENTS {
            if held.resize((symmetries.elements.len() + symmetries.generator_count) * element_bytes).is_err() {
                break;
            }
            for by in 0..symmetries.generator_count {
                let element = &symmetries.elements[next];
                let by = &symmetries.elements[by];
                game.spend((element.classes.len() + element.actions.len()) as u64)?;
                let classes = conjugate(&element.classes, &by.classes);
                symmetries.elements.insert(Element { classes, actions: conjugate(&element.actions, &by.actions) });
            }
            next += 1;
        }
        Ok(symmetries)
    }

    /// The generators come first.
    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.elements.iter()
    }

    pub fn generator_count(&self) -> usize {
        self.generator_count
    }

    /// The generators that keep within the reachable classes.
    pub fn total_generators(&self) -> impl Iterator<Item = &Element> + Clone {
        self.elements.iter().take(self.generator_count).filter(|element| !element.classes.contains(&OUTSIDE))
    }

    /// Some of the orbit of a pair of numbers, itself first.
    pub fn alike(&self, pair: [u32; 2], image: impl Fn(&Element, [u32; 2]) -> [u32; 2]) -> SmallVec<[[u32; 2]; 8]> {
        let mut found = SmallVec::from_elem(pair, 1);
        let mut next = 0;
        while next < found.len() && found.len() < MOST_ALIKE {
            for generator in self.elements.iter().take(self.generator_count) {
                let other = image(generator, found[next]);
                if !other.contains(&OUTSIDE) && !found.contains(&other) {
                    found.push(other);
                }
            }
            next += 1;
        }
        found
    }

    pub fn fixing(&self, belief: &[Word]) -> Fixing<'_> {
        let keeps = |map: &dyn Fn(u32) -> u32| set::items(belief).all(|class| set::contains(belief, map(class)));
        let (fixing, moving): (Vec<_>, Vec<_>) =
            self.elements.iter().partition(|element| keeps(&|class| image(&element.classes, class)));
        let mut found = fixing.into_iter().map(|element| (&element.actions, None)).collect_vec();
        if moving.len() <= MOST_FACTORS {
            for [a, b] in moving.into_iter().array_combinations() {
                if keeps(&|class| image(&b.classes, image(&a.classes, class))) {
                    found.push((&a.actions, Some(&b.actions)));
                }
            }
        }
        Fixing(found)
    }

    /// The classes of twins for each family. Neighbours that share them share the index.
    pub fn twins(&self, rules: &Rules, belief: &[Word]) -> (Vec<usize>, Vec<Classes>) {
        if self.exchanges.is_empty() {
            return ((0..rules.families.len()).collect(), rules.families.iter().map(family::no_twins).collect());
        }
        (self.exchanges_of.clone(), self.exchanges.iter().map(|exchanges| exchanges.twins(belief)).collect())
    }
}

impl Fixing<'_> {
    pub const NONE: Self = Self(Vec::new());

    /// False if an earlier move is as good. The first of each orbit always passes.
    #[inline]
    pub fn is_first(&self, action: u32) -> bool {
        self.0.iter().all(|(first, second)| {
            let image = first[action as usize];
            second.map_or(image, |second| second[image as usize]) >= action
        })
    }
}

#[inline]
pub fn image(map: &Map, class: u32) -> u32 {
    map.get(class as usize).copied().unwrap_or(OUTSIDE)
}

/// What `map` does, seen through `by`.
pub fn conjugate(map: &Map, by: &Map) -> Map {
    let mut conjugate = vec![OUTSIDE; map.len()];
    for (&from, &to) in by.iter().zip(map).filter(|(from, _)| **from != OUTSIDE) {
        conjugate[from as usize] = image(by, to);
    }
    conjugate
}

fn is_identity(element: &Element) -> bool {
    element.classes.iter().copied().eq(0..element.classes.len() as u32) && element.actions.is_sorted()
}

fn is_permutation(map: &Map) -> bool {
    map.iter().sorted_unstable().copied().eq(0..map.len() as u32)
}

/// What a symmetry does to classes and actions, unless it pulls a class apart. One that `spins` keeps every class.
fn element(
    game: &mut Game,
    moves: &[MoveId],
    spins: bool,
    image: impl Fn(&mut States, u32) -> Option<u32>,
) -> Result<Option<Element>, Stop> {
    let mut map = Map::new();
    for class in 0..game.arena.item_count(BETWEEN) {
        let states = &mut game.arena.states;
        let members = if spins { Vec::new() } else { states.members(class).to_vec() };
        let images =
            members.iter().filter_map(|&state| image(states, state).and_then(|image| states.known_class(image)));
        match images.dedup().at_most_one() {
            Ok(image) => map.push(image.unwrap_or(if spins { class } else { OUTSIDE })),
            Err(_) => return Ok(None),
        }
        game.spend((members.len() * game.arena.rules.places.len()) as u64)?;
    }
    let action = |&action: &u32| game.arena.action_of_move[moves[action as usize] as usize];
    Ok(Some(Element { classes: map, actions: game.arena.moves.iter().map(action).collect() }))
}
