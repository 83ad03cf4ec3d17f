//! Finds the symmetries of a [`Quiz`] in its table of marks, however its rules were written.
//!
//! Items and moves are points with colours. To *single out* an item is to recolour each move by the mark that it gives
//! that item, and the other way round. Doing so to a few points leaves every point with a colour of its own. Two ways of
//! doing it that end in the same colours pair the points off, and the pairing is then checked on every cell.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::floors::Cases;
use super::marks::LANES;
use super::quiz::Quiz;
use super::symmetry::{Group, Permutation};
use crate::analysis::UnionFind;
use crate::search::engine::{End, Meter};

/// The points that are singled out between two looks at the colours.
const BATCH: usize = 12;
const MOST_LEVELS: usize = 64;
/// It gives up after this much work for each cell of the table, and a little more.
const WORK_PER_CELL: u64 = 16;
const LEAST_WORK: u64 = 1 << 22;

#[derive(Clone)]
struct Colouring {
    colours: Vec<u64>,
    is_used: Vec<bool>,
    /// The items of the smallest class that has several.
    class: Vec<u32>,
}

struct Finder<'f, 'm> {
    quiz: &'f Quiz,
    meter: &'f mut Meter<'m>,
    /// The colourings on the way to the first that tells every item apart.
    path: Vec<Colouring>,
}

/// Generators of symmetries that keep the colour of each item. If the work runs out, those that were found by then.
pub fn discover(quiz: &Quiz, colours: Vec<u64>, meter: &mut Meter<'_>) -> Result<Group, End> {
    meter.allow(LEAST_WORK + WORK_PER_CELL * (quiz.item_count() * quiz.actions.len()) as u64);
    let mut group = Group::new();
    match (Finder { quiz, meter, path: Vec::new() }).find(colours, &mut group) {
        Ok(()) | Err(End::OutOfWork) => Ok(group),
        Err(end) => Err(end),
    }
}

fn mix(a: u64, b: u64) -> u64 {
    let mixed = FxBuildHasher.hash_one((a, b));
    FxBuildHasher.hash_one(mixed ^ mixed >> 29)
}

impl Finder<'_, '_> {
    fn find(&mut self, colours: Vec<u64>, group: &mut Group) -> Result<(), End> {
        let mut colouring = self.first_colouring(colours)?;
        while let Some(&item) = colouring.class.first() {
            let next = self.single_out(&colouring, item)?;
            self.path.push(std::mem::replace(&mut colouring, next));
            if self.path.len() > MOST_LEVELS {
                return Ok(());
            }
        }
        self.path.push(colouring);
        let mut orbits = UnionFind::new(self.quiz.item_count());
        for level in (0..self.path.len() - 1).rev() {
            let colouring = self.path[level].clone();
            let mut tried = vec![colouring.class[0]];
            for &item in &colouring.class {
                if tried.iter().any(|&other| orbits.find(other) == orbits.find(item)) {
                    continue;
                }
                tried.push(item);
                if let Some(symmetry) = self.follow(&colouring, item, level + 1)? {
                    (0..self.quiz.item_count() as u32).for_each(|item| _ = orbits.union(item, symmetry[item as usize]));
                    group.push(symmetry);
                }
            }
        }
        Ok(())
    }

    /// A symmetry that takes the first path to one that singles out this item next.
    fn follow(&mut self, before: &Colouring, item: u32, level: usize) -> Result<Option<Permutation>, End> {
        let colouring = self.single_out(before, item)?;
        let sum = |colouring: &Colouring| {
            colouring.colours.iter().fold(0u64, |sum, &colour| sum.wrapping_add(mix(colour, 0)))
        };
        if sum(&colouring) != sum(&self.path[level]) {
            return Ok(None);
        }
        if level + 1 == self.path.len() {
            return self.pairing(&colouring);
        }
        for &item in &colouring.class {
            if let Some(symmetry) = self.follow(&colouring, item, level + 1)? {
                return Ok(Some(symmetry));
            }
        }
        Ok(None)
    }

    /// Adds to each colour how often the point has each mark.
    fn first_colouring(&mut self, mut colours: Vec<u64>) -> Result<Colouring, End> {
        let quiz = self.quiz;
        let all = (0..quiz.item_count() as u32).collect_vec();
        let shades = (0..quiz.marks.count as u64).map(|mark| mix(mark, 1)).collect_vec();
        let mut marks = Vec::new();
        for (action, &cost) in (0..).zip(&quiz.costs) {
            quiz.marks.read(&all, action, &mut marks);
            let mut own = mix(cost, 2);
            for (colour, &mark) in colours.iter_mut().zip(&marks) {
                *colour = colour.wrapping_add(shades[usize::from(mark)]);
                own = own.wrapping_add(shades[usize::from(mark)]);
            }
            colours.push(own);
            self.meter.spend(0, all.len() as u64 / 8)?;
        }
        self.refined(Colouring { is_used: vec![false; colours.len()], colours, class: Vec::new() })
    }

    fn single_out(&mut self, colouring: &Colouring, item: u32) -> Result<Colouring, End> {
        let mut colouring = colouring.clone();
        colouring.colours[item as usize] = mix(colouring.colours[item as usize], 3);
        self.spread(&mut colouring, item as usize);
        self.refined(colouring)
    }

    /// Singles out the points that are alone in their colours, for as long as that makes more colours.
    fn refined(&mut self, mut colouring: Colouring) -> Result<Colouring, End> {
        let items = self.quiz.item_count();
        let mut count = 0;
        loop {
            let mut sizes = FxHashMap::<u64, u32>::default();
            colouring.colours.iter().for_each(|&colour| *sizes.entry(colour).or_default() += 1);
            self.meter.spend(0, 8 * colouring.colours.len() as u64)?;
            let colours = &colouring.colours;
            if sizes.len() == colours.len() || sizes.len() == std::mem::replace(&mut count, sizes.len()) {
                let smallest =
                    colours[..items].iter().map(|colour| (sizes[colour], *colour)).filter(|class| class.0 > 1).min();
                let is_in_it = |&item: &u32| smallest.is_some_and(|(_, colour)| colours[item as usize] == colour);
                colouring.class = (0..items as u32).filter(is_in_it).collect();
                return Ok(colouring);
            }
            let lone = |points: std::ops::Range<usize>| {
                let lone = points.filter(|&point| !colouring.is_used[point] && sizes[&colours[point]] == 1);
                lone.k_smallest_by_key(BATCH, |&point| colours[point])
            };
            for point in lone(0..items).chain(lone(items..colours.len())).collect_vec() {
                self.spread(&mut colouring, point);
            }
        }
    }

    fn spread(&self, colouring: &mut Colouring, point: usize) {
        let marks = &self.quiz.marks;
        let own = colouring.colours[point];
        colouring.is_used[point] = true;
        let (items, moves) = colouring.colours.split_at_mut(self.quiz.item_count());
        let recolour = |colour: &mut u64, mark: usize| *colour = mix(*colour, own.wrapping_add(mark as u64));
        match point.checked_sub(items.len()) {
            Some(action) => {
                (0..).zip(items).for_each(|(item, colour)| recolour(colour, marks.get(item, action as u32)))
            }
            None => (0..).zip(moves).for_each(|(action, colour)| recolour(colour, marks.get(point as u32, action))),
        }
    }

    /// Pairs the points with those of the first path's end by their colours, if that is a symmetry.
    fn pairing(&mut self, colouring: &Colouring) -> Result<Option<Permutation>, End> {
        let quiz = self.quiz;
        let items = quiz.item_count();
        let by_colour =
            |it: &Colouring| (0..it.colours.len()).sorted_by_key(|&point| (point >= items, it.colours[point]));
        let mut images = vec![0; colouring.colours.len()];
        by_colour(&self.path[self.path.len() - 1])
            .zip(by_colour(colouring))
            .for_each(|(point, image)| images[point] = image as u32);
        let all = (0..items as u32).collect_vec();
        let (mut marks, mut image_marks) = (Vec::new(), Vec::new());
        for (action, &image) in (0..).zip(&images[items..]) {
            let image = image - items as u32;
            quiz.marks.read(&all, action, &mut marks);
            quiz.marks.read(&images[..items], image, &mut image_marks);
            if marks != image_marks || quiz.costs[action as usize] != quiz.costs[image as usize] {
                return Ok(None);
            }
            self.meter.spend(0, (items / 4 + LANES) as u64)?;
        }
        let pairs = || (0..items).map(|item| (item, images[item] as usize));
        let keeps_cases = match &quiz.floors.cases {
            Cases::Items => true,
            Cases::Unmet(is_unmet) => pairs().all(|(item, image)| is_unmet[item] == is_unmet[image]),
            Cases::Answers(answers, _) => {
                pairs().map(|(item, image)| (answers[item], answers[image])).unique().map(|pair| pair.0).all_unique()
            }
        };
        let keeps_weights = pairs().all(|(item, image)| quiz.floors.weights[item] == quiz.floors.weights[image]);
        Ok((keeps_cases && keeps_weights).then(|| images.into()))
    }
}
