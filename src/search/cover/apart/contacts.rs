//! Which pieces of a part stand in each other's way, and which sets of them can therefore slide.

use super::forms::{CLEAR, Forms, Piece, Point, way};
use crate::search::bits::bits;

/// A bit for each piece of a part.
pub type Set = u128;

pub fn members(set: Set) -> impl Iterator<Item = usize> {
    bits(set as u64).chain(bits((set >> 64) as u64).map(|bit| bit + 64))
}

pub fn has(set: Set, piece: usize) -> bool {
    set >> piece & 1 == 1
}

pub fn set_of(pieces: impl IntoIterator<Item = usize>) -> Set {
    pieces.into_iter().fold(0, |set, piece| set | 1 << piece)
}

/// The gaps between all the pieces of a part, in one position.
pub struct Contacts {
    corners: Vec<Point>,
    /// For each axis, piece and other piece: how far the first can go forwards before it meets the second.
    gaps: [Vec<u16>; 3],
}

/// For each piece, those that must go with it.
#[derive(Default)]
pub struct Pushes(pub Vec<Set>);

impl Contacts {
    pub fn new(part: &[Piece], forms: &mut Forms) -> Self {
        let corners = part.iter().map(|piece| piece.corner).collect();
        let mut contacts = Self { corners, gaps: [(); 3].map(|()| vec![CLEAR; part.len().pow(2)]) };
        for first in 0..part.len() {
            (0..first).for_each(|second| contacts.measure(part, first, second, forms));
        }
        contacts
    }

    /// Measures again only the pairs that have moved against each other.
    pub fn go_to(&mut self, part: &[Piece], corners: &[Point], forms: &mut Forms) {
        let mut shifts = [[0; 3]; Set::BITS as usize];
        for (first, &corner) in corners.iter().enumerate() {
            shifts[first] = way(self.corners[first], corner);
            self.corners[first] = corner;
            for second in (0..first).filter(|&second| shifts[second] != shifts[first]) {
                self.measure(part, first, second, forms);
            }
        }
    }

    fn measure(&mut self, part: &[Piece], first: usize, second: usize, forms: &mut Forms) {
        let found = forms.gaps(&part[first], &part[second], way(self.corners[first], self.corners[second]));
        for (gaps, [forwards, backwards]) in self.gaps.iter_mut().zip(found) {
            gaps[first * part.len() + second] = forwards;
            gaps[second * part.len() + first] = backwards;
        }
    }

    /// The pieces that each one would meet in going this far forwards, or for `CLEAR` all the way out.
    pub fn fill(&self, pushes: &mut Pushes, axis: usize, distance: u16) {
        let met = |gaps: &[u16]| gaps.iter().rev().fold(0, |set: Set, &gap| set << 1 | Set::from(gap < distance));
        pushes.0.clear();
        pushes.0.extend(self.gaps[axis].chunks_exact(self.corners.len()).map(met));
    }

    pub fn pushes(&self, axis: usize, distance: u16) -> Pushes {
        let mut pushes = Pushes::default();
        self.fill(&mut pushes, axis, distance);
        pushes
    }
}

impl Pushes {
    pub fn all(&self) -> Set {
        Set::MAX >> (Set::BITS as usize - self.0.len())
    }

    /// Whether every piece takes all the others with it.
    pub fn is_rigid(&self) -> bool {
        let all = self.all();
        let pushed = |set| members(set).fold(set, |set, piece| set | self.0[piece]);
        let pushing = |set: Set| members(all & !set).fold(set, |set, at| set | Set::from(self.0[at] & set != 0) << at);
        grown(1, pushed) == all && grown(1, pushing) == all
    }

    /// Adds each piece itself, and those that it pushes through others.
    pub fn close(&mut self) {
        for middle in 0..self.0.len() {
            self.0[middle] |= 1 << middle;
            let beyond = self.0[middle];
            self.0.iter_mut().filter(|pushed| has(**pushed, middle)).for_each(|pushed| *pushed |= beyond);
        }
    }

    /// The same, for going backwards.
    pub fn reversed(&self) -> Self {
        let pieces = 0..self.0.len();
        Self(pieces.clone().map(|piece| set_of(pieces.clone().filter(|&other| has(self.0[other], piece)))).collect())
    }

    /// Visits each set that pushes nothing outside itself, but for all the pieces and none. Only after [`Self::close`].
    pub fn each_slider<E>(&self, visit: &mut impl FnMut(Set) -> Result<(), E>) -> Result<(), E> {
        self.decide(0, 0, visit)
    }

    fn decide<E>(&self, going: Set, staying: Set, visit: &mut impl FnMut(Set) -> Result<(), E>) -> Result<(), E> {
        let open = self.all() & !going & !staying;
        let Some(piece) = members(open).next() else {
            return if going == 0 || staying == 0 { Ok(()) } else { visit(going) };
        };
        let pushing = set_of(members(open).filter(|&other| has(self.0[other], piece)));
        self.decide(going, staying | pushing, visit)?;
        self.decide(going | self.0[piece], staying, visit)
    }
}

/// What a set comes to when `grow` adds no more to it.
pub fn grown(mut set: Set, grow: impl Fn(Set) -> Set) -> Set {
    loop {
        let larger = grow(set);
        if larger == set {
            return set;
        }
        set = larger;
    }
}
