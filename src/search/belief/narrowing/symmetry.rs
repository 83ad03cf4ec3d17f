//! Symmetries of a set, which make some of its moves alike.
//!
//! A few random elements nearly always generate a stabiliser. If they fall short, more moves are tried, and that is all.

use std::sync::Arc;

use itertools::Itertools;

use super::quiz::Quiz;

/// The image of each item, and after them of each move, numbered on from the items.
pub type Permutation = Arc<[u32]>;
/// Generators.
pub type Group = Vec<Permutation>;

const RANDOM_ELEMENTS: usize = 6;

/// Those that fix a move, by Schreier's lemma.
pub fn stabiliser(group: &Group, quiz: &Quiz, action: u32) -> Group {
    let point = quiz.item_count() as u32 + action;
    if group.iter().all(|generator| generator[point as usize] == point) {
        return group.clone();
    }
    // For each point of the orbit, the generator that takes it a step nearer to the first.
    let mut towards = vec![None; group[0].len()];
    let mut orbit = vec![point];
    let inverses = group.iter().map(|generator| inverse(generator)).collect_vec();
    let mut next = 0;
    while let Some(&known) = orbit.get(next) {
        for (number, inverse) in (0u8..).zip(&inverses) {
            let other = inverse[known as usize];
            if other != point && towards[other as usize].is_none() {
                towards[other as usize] = Some(number);
                orbit.push(other);
            }
        }
        next += 1;
    }
    let mut dice = fastrand::Rng::with_seed(action.into());
    let mut wanderer = group[0].to_vec();
    let mut found = Group::new();
    for _ in 0..RANDOM_ELEMENTS {
        group.iter().filter(|_| dice.bool()).for_each(|generator| follow(&mut wanderer, generator));
        let mut element = wanderer.clone();
        while let Some(number) = towards[element[point as usize] as usize] {
            follow(&mut element, &group[usize::from(number)]);
        }
        if !element.is_sorted() && !found.iter().any(|known| known[..] == element) {
            found.push(element.into());
        }
    }
    found
}

/// Those that fix a sorted set.
pub fn fixing(group: &Group, set: &[u32]) -> Group {
    let keeps = |image: &dyn Fn(u32) -> u32| set.iter().all(|&item| set.binary_search(&image(item)).is_ok());
    let (mut found, moving): (Group, Group) = group.iter().cloned().partition(|it| keeps(&|item| it[item as usize]));
    for [a, b] in moving.iter().array_combinations() {
        if found.len() < 2 * RANDOM_ELEMENTS && keeps(&|item| b[a[item as usize] as usize]) {
            found.push(a.iter().map(|&point| b[point as usize]).collect());
        }
    }
    found.truncate(u8::MAX.into());
    found
}

/// A test that is true of the first move of each orbit that it is asked about.
pub fn firsts(group: &Group, quiz: &Quiz) -> impl FnMut(u32) -> bool {
    let mut is_met = vec![false; group.first().map_or(0, |generator| generator.len())];
    let mut waiting = Vec::new();
    move |action| {
        let point = quiz.item_count() + action as usize;
        let Some(is_known) = is_met.get_mut(point) else { return true };
        let is_first = !std::mem::replace(is_known, true);
        waiting.extend(is_first.then_some(point));
        while let Some(point) = waiting.pop() {
            let images = group.iter().map(|generator| generator[point] as usize);
            waiting.extend(images.filter(|&image| !std::mem::replace(&mut is_met[image], true)));
        }
        is_first
    }
}

fn follow(permutation: &mut [u32], next: &[u32]) {
    permutation.iter_mut().for_each(|point| *point = next[*point as usize]);
}

pub fn inverse(permutation: &[u32]) -> Vec<u32> {
    let mut inverse = vec![0; permutation.len()];
    (0..).zip(permutation).for_each(|(point, &image)| inverse[image as usize] = point);
    inverse
}
