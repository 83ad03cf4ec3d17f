//! Chooses the groups of things for the pattern databases.
//!
//! Things that belong near each other get in each other's way, so a group is kept compact. The first holds those round the
//! runner's home, since one of them must make the last move. Each later one begins with the thing that is most hemmed in, so
//! that none is left over far from the rest.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::analysis::things::Slides;
use crate::search::bits::bits;

/// `left` is all the things, in the order in which ties are broken.
pub fn groups(slides: &Slides, mut left: Vec<usize>, size: usize) -> Vec<Vec<usize>> {
    let mut beside = vec![0u64; slides.cells];
    for slide in &slides.slides {
        beside[slide.from as usize] |= 1 << slide.to;
        beside[slide.to as usize] |= 1 << slide.from;
    }
    let distance = |from: u64, to: u64| {
        let rings =
            std::iter::successors(Some(from), |&near| Some(bits(near).fold(near, |near, cell| near | beside[cell])));
        rings.take(slides.cells).take_while(|near| near & to == 0).count()
    };
    let homes = |thing: usize| slides.tokens[thing].homes;
    let from_runner = |thing: usize| slides.runner_homes.map_or(0, |runner| distance(homes(thing), runner));
    let mut groups = Vec::new();
    while !left.is_empty() {
        let mut group: Vec<usize> = Vec::new();
        for _ in 0..size {
            let rank = |&thing: &usize| {
                let is_elsewhere = !groups.is_empty() || from_runner(thing) > 1;
                let spread: usize = group.iter().map(|&other| distance(homes(thing), homes(other))).sum();
                let company = left.iter().filter(|&&other| distance(homes(thing), homes(other)) == 1).count();
                (
                    is_elsewhere,
                    spread,
                    if groups.is_empty() { from_runner(thing) } else { company },
                    Reverse(from_runner(thing)),
                )
            };
            let next = left.iter().map(rank).position_min();
            group.extend(next.map(|next| left.remove(next)));
        }
        groups.push(group);
    }
    groups
}
