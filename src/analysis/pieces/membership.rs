//! Decides whether the moves can turn one colouring into another, and says why not.
//!
//! It takes the puzzle apart and puts it together as the goal, and sifts that permutation through the group. If it is no
//! element, an invariant often says why: swapping two edges of a cube is odd on edges and corners together, where every
//! move is even.

use std::cell::OnceCell;

use itertools::Itertools;
use num_bigint::BigUint;

use super::tracks::{Colour, Pieces, Track};
use crate::analysis::cached;
use crate::analysis::group::{Group, Permutation};
use crate::ir::Rules;
use crate::limits::{Limits, Stop};

/// A parity is looked for on at most so many tracks together, and in at most so many sets of them.
const MOST_PARITY_TRACKS: usize = 3;
const MOST_PARITIES_TRIED: usize = 1 << 14;
const MOST_PLACES_NAMED: usize = 4;

/// What moves keep and a goal does not, most telling first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Invariant {
    /// The twists on this track always add up to a multiple of `step`.
    Twist {
        track: usize,
        step: usize,
    },
    /// The pieces of these tracks, taken together, are always permuted evenly.
    Parity {
        tracks: Vec<usize>,
    },
    Group,
}

/// Asks about the colourings that can be reached from one start.
pub struct Membership<'a> {
    pieces: &'a Pieces,
    group: &'a Group,
    start: &'a [Colour],
    /// The moves, and then the exchanges of like pieces and the twists that do not show.
    generators: Vec<Permutation>,
    widened: OnceCell<Group>,
}

/// The group of the moves. Rare colours come first in its base, so that a search for a colouring fails early.
pub fn group(pieces: &Pieces, colouring: &[Colour], limits: &Limits) -> Result<Group, Stop> {
    let counts = colouring.iter().counts();
    let leads = pieces.tracks.iter().flat_map(Track::leads);
    let base = leads.sorted_by_key(|&lead| counts[&colouring[lead]]).map(|lead| lead as u32).collect_vec();
    Group::at_most(pieces.points, &pieces.moves, &base, greatest_order(pieces, &pieces.moves, limits)?, limits)
}

/// The ways to put the pieces together whose parities and total twists these generators can give. Most puzzles reach all of
/// them, which spares their group a long proof.
fn greatest_order(pieces: &Pieces, generators: &[Permutation], limits: &Limits) -> Result<BigUint, Stop> {
    let mut order = BigUint::from(1u32);
    // What each generator does to a ring of points for each parity and each total.
    let mut rings = vec![Vec::new(); generators.len()];
    let mut add_ring = |size: usize, steps: &dyn Fn(&Permutation) -> usize| {
        for (images, generator) in rings.iter_mut().zip(generators) {
            let (first, steps) = (images.len(), steps(generator));
            images.extend((0..size).map(|point| (first + (point + steps) % size) as u32));
        }
    };
    for track in &pieces.tracks {
        let mut free_twists = track.slot_count();
        order *= (3..=track.slot_count()).map(BigUint::from).product::<BigUint>();
        add_ring(2, &|generator| is_odd(track, generator).into());
        if let Some(angles) = angles(track) {
            free_twists -= 1;
            add_ring(track.twist_count(), &|generator| total_twist(track, &angles, generator));
        }
        order *= BigUint::from(track.twist_count()).pow(free_twists as u32);
    }
    let degree = rings.first().map_or(0, Vec::len);
    let turns = rings.into_iter().map(Permutation::from).unique().collect_vec();
    Ok(order * Group::new(degree, &turns, limits)?.order())
}

/// A level for each slot, with a permutation for half the points of its track on average.
pub fn group_bytes(pieces: &Pieces) -> usize {
    pieces.tracks.iter().map(|track| track.slot_count() * track.points.len() * pieces.points * 2).sum()
}

impl<'a> Membership<'a> {
    pub fn new(pieces: &'a Pieces, group: &'a Group, start: &'a [Colour]) -> Self {
        let mut generators = pieces.moves.clone();
        for track in &pieces.tracks {
            let handles = track.handles(start).sorted_by_key(|&handle| start[handle]).collect_vec();
            for alike in handles.chunk_by(|&one, &other| start[one] == start[other]) {
                let unseen = track.slot(alike[0]).filter(|&point| point != alike[0] && start[point] == start[alike[0]]);
                for other in unseen.chain(alike[1..].iter().copied()) {
                    let mut images = (0..pieces.points as u32).collect_vec();
                    for (one, other) in [(other, alike[0]), (alike[0], other)] {
                        track.slot(one).zip(track.slot(other)).for_each(|(from, to)| images[from] = to as u32);
                    }
                    generators.push(images.into());
                }
            }
        }
        Self { pieces, group, start, generators, widened: OnceCell::new() }
    }

    /// An element of the group that takes the start to `goal`, which must have the same pieces.
    pub fn carrier(&self, goal: &[Colour], limits: &Limits) -> Result<Result<Permutation, Invariant>, Stop> {
        let matching = self.matching(goal);
        if self.group.contains(&matching) {
            return Ok(Ok(matching));
        }
        if let Some(invariant) = self.twist(&matching).or_else(|| self.parity(&matching)) {
            return Ok(Err(invariant));
        }
        if self.generators.len() == self.pieces.moves.len() {
            return Ok(Err(Invariant::Group));
        }
        // Like pieces can be matched in many ways. One test rules them all out, or else they are searched.
        let widened = cached(&self.widened, || {
            let most = greatest_order(self.pieces, &self.generators, limits)?;
            Group::at_most(self.pieces.points, &self.generators, &[], most, limits)
        })?;
        if !widened.contains(&matching) {
            return Ok(Err(Invariant::Group));
        }
        Ok(self.group.carrying(self.start, goal, limits)?.ok_or(Invariant::Group))
    }

    /// One way to take the puzzle apart and put it together as `goal`.
    fn matching(&self, goal: &[Colour]) -> Permutation {
        let mut images = vec![0; self.pieces.points];
        for track in &self.pieces.tracks {
            let in_order = |colouring: &[Colour]| track.handles(colouring).sorted_by_key(|&handle| colouring[handle]);
            for (here, there) in in_order(self.start).zip(in_order(goal)) {
                track.slot(here).zip(track.slot(there)).for_each(|(from, to)| images[from] = to as u32);
            }
        }
        images.into()
    }

    fn twist(&self, matching: &Permutation) -> Option<Invariant> {
        self.pieces.tracks.iter().enumerate().find_map(|(number, track)| {
            let angles = angles(track)?;
            let total = |element: &Permutation| total_twist(track, &angles, element);
            let totals = self.generators.iter().map(total).chain([track.twist_count()]).collect_vec();
            let step = (2..=track.twist_count()).rev().find(|step| totals.iter().all(|total| total % step == 0))?;
            (total(matching) % step != 0).then_some(Invariant::Twist { track: number, step })
        })
    }

    fn parity(&self, matching: &Permutation) -> Option<Invariant> {
        let tracks = &self.pieces.tracks;
        let odd = |element| tracks.iter().map(|track| is_odd(track, element)).collect_vec();
        let needed = odd(matching);
        let offered = self.generators.iter().map(odd).unique().collect_vec();
        let odd_on = |odd: &[bool], chosen: &[usize]| chosen.iter().filter(|&&track| odd[track]).count() % 2 == 1;
        let movable = (0..tracks.len()).filter(|&track| tracks[track].slot_count() > 1);
        let mut choices =
            (1..=MOST_PARITY_TRACKS).flat_map(|size| movable.clone().combinations(size)).take(MOST_PARITIES_TRIED);
        let tracks =
            choices.find(|chosen| odd_on(&needed, chosen) && !offered.iter().any(|odd| odd_on(odd, chosen)))?;
        Some(Invariant::Parity { tracks })
    }
}

impl Invariant {
    pub fn words(&self, rules: &Rules, pieces: &Pieces) -> String {
        let name = |&track: &usize| track_name(rules, pieces, &pieces.tracks[track]);
        match self {
            Self::Twist { track, .. } if pieces.tracks[*track].slot_count() == 1 => {
                format!("No move turns {} the way that the goal needs.", name(track))
            }
            Self::Twist { track, .. } if pieces.tracks[*track].twist_count() == 2 => format!(
                "A piece is flipped. Every move flips an even number of {}, but the goal needs an odd number of flips.",
                name(track)
            ),
            Self::Twist { track, step } => format!(
                "A piece is twisted. In every move the twists of {} add up to a multiple of {step} steps, but those \
                 that the goal needs do not.",
                name(track)
            ),
            Self::Parity { tracks } => format!(
                "Two pieces are swapped: the parity is wrong. Every move makes an even number of swaps among {}, but \
                 the goal needs an odd number.",
                tracks.iter().map(name).join(" and ")
            ),
            Self::Group => {
                "The moves form a group, and no element of it puts the pieces where the goal needs them.".to_owned()
            }
        }
    }
}

/// As in "the 8 pieces like the one at a, b, c".
pub fn track_name(rules: &Rules, pieces: &Pieces, track: &Track) -> String {
    let places = pieces.places(track, track.points.start);
    let mut shown =
        places.iter().take(MOST_PLACES_NAMED).map(|&place| rules.places[place as usize].name.as_str()).collect_vec();
    shown.extend((places.len() > MOST_PLACES_NAMED).then_some("..."));
    let every_slot = track.leads().map(|lead| pieces.places(track, lead));
    match every_slot.unique().count() {
        1 => format!("the piece at {}", shown.join(" + ")),
        count => format!("the {count} pieces like the one at {}", shown.join(" + ")),
    }
}

/// For each point of a track, its steps round from the lead of its slot, if one twist generates them all.
fn angles(track: &Track) -> Option<Vec<usize>> {
    let round = |twist, lead| std::iter::successors(Some(lead), move |&point| Some(track.twisted(point, twist)));
    let count = track.twist_count();
    let twist = (0..count).find(|&twist| round(twist, track.points.start).take(count).all_unique())?;
    let mut angles = vec![0; track.points.len()];
    for lead in track.leads() {
        round(twist, lead).zip(0..count).for_each(|(point, angle)| angles[point - track.points.start] = angle);
    }
    Some(angles)
}

fn total_twist(track: &Track, angles: &[usize], element: &Permutation) -> usize {
    track.leads().map(|lead| angles[element[lead] as usize - track.points.start]).sum()
}

fn is_odd(track: &Track, element: &Permutation) -> bool {
    let leads = track.leads().collect_vec();
    let slot = |point: u32| leads.partition_point(|&lead| Some(lead) < track.slot(point as usize).min()) as u32;
    !leads.iter().map(|&lead| slot(element[lead])).collect::<Permutation>().is_even()
}
