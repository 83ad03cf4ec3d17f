//! Picks one state of each class under symmetry.
//!
//! Renamings of values, which may be very many, are undone in one pass; or else interchangeable blocks are sorted. The remaining symmetries, taken modulo
//! those, are a short list of *frames*. A cheap signature that no renaming changes rules most frames out, and the
//! least renamed image of the rest is the canonical state. Symmetries that fit neither are left unused.
//!
//! With three colours that may be exchanged and a mirror, the row 2 2 1 becomes 0 0 1 by numbering colours as they first
//! appear, and its mirror image 1 2 2 becomes 0 1 1. Whichever of those comes first stands for all twelve rows.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;
use num_bigint::BigUint;

use super::blocks::{self, Family};
use crate::analysis::group::{Group, Permutation, orbits};
use crate::ir::{Relabelling, Rules, State};
use crate::limits::{Limits, Stop};

const MOST_FRAMES: usize = 48;
const TRIAL_STATES: usize = 4;
const MOST_COLOURS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Canonical {
    pub renaming: Renaming,
    /// The places whose values are renamed.
    pub renamed: Vec<usize>,
    /// If there are any, there is no renaming and no signature.
    pub families: Vec<Family>,
    /// Empty, or the identity and at least one more.
    pub frames: Vec<Relabelling>,
    /// For each place, the positions that count as 1 in the signature.
    pub marked: Vec<Vec<bool>>,
}

#[derive(Clone, Debug, Default)]
pub enum Renaming {
    #[default]
    None,
    /// For each value, the one renaming that takes it to 0. The first renamed place picks.
    Anchored(Vec<Vec<u16>>),
    /// Classes of values that may be exchanged freely. They are numbered as they first appear.
    Free(Vec<Vec<u16>>),
}

#[derive(Default)]
pub struct Workspace {
    best: State,
    image: State,
    tied: Vec<usize>,
}

impl Canonical {
    /// The generators must hold in every state.
    pub fn new(rules: &Rules, generators: &[&Relabelling], limits: &Limits) -> Result<Self, Stop> {
        let renaming = Self::renaming(generators, limits)?.with_frames(rules, generators, limits)?;
        let families = blocks::families(generators);
        if families.is_empty() {
            return Ok(renaming);
        }
        let sorting = Self { families, ..Self::default() }.with_frames(rules, generators, limits)?;
        // Sorting is the slower of the two.
        Ok(if sorting.order() > renaming.order() { sorting } else { renaming })
    }

    fn renaming(generators: &[&Relabelling], limits: &Limits) -> Result<Self, Stop> {
        let mut canonical = Self::default();
        let pure = generators.iter().filter_map(|generator| as_renaming(generator)).collect_vec();
        if let Some((places, _)) = pure.iter().max_by_key(|(places, _)| places.len()) {
            let tables = pure.iter().filter(|(other, _)| other == places).map(|(_, table)| *table).collect_vec();
            for tables in [&tables[..]].into_iter().chain(tables.chunks(1)) {
                if let Some(renaming) = Renaming::generated_by(tables, limits)? {
                    canonical = Self { renaming, renamed: places.clone(), ..canonical };
                    break;
                }
            }
        }
        Ok(canonical)
    }

    fn with_frames(self, rules: &Rules, generators: &[&Relabelling], limits: &Limits) -> Result<Self, Stop> {
        let mut canonical = self;
        let identity = Relabelling::identity(rules.places.iter().map(|place| place.domain.len()));
        let mut kept = Vec::new();
        for &generator in generators {
            limits.check()?;
            let keeps_families =
                canonical.families.iter().all(|family| family.is_kept_by(generator, &canonical.families));
            if keeps_families && canonical.keeps_renamings(generator) {
                kept.push(generator);
                match canonical.closure(&identity, &kept) {
                    Some(frames) if frames.len() > canonical.frames.len().max(1) => canonical.frames = frames,
                    _ => drop(kept.pop()),
                }
            }
        }
        if !canonical.frames.is_empty() {
            canonical.marked = identity.table.iter().map(|table| table.iter().map(|&x| x != 0).collect()).collect();
            for &place in &canonical.renamed {
                let marked = &mut canonical.marked[place];
                canonical.renaming.like_zero().into_iter().for_each(|value| marked[value as usize] = false);
            }
        }
        Ok(canonical)
    }

    pub fn is_trivial(&self) -> bool {
        self.renamed.is_empty() && self.frames.is_empty() && self.families.is_empty()
    }

    /// How many symmetries are used.
    pub fn order(&self) -> BigUint {
        self.renaming.order() * self.families.iter().map(Family::order).product::<BigUint>() * self.frames.len().max(1)
    }

    /// A place that is 0 in every canonical state.
    pub fn anchor(&self) -> Option<usize> {
        matches!(self.renaming, Renaming::Anchored(_)).then(|| self.renamed[0])
    }

    pub fn apply<'w>(&self, state: &'w [u16], workspace: &'w mut Workspace) -> &'w [u16] {
        if self.is_trivial() {
            return state;
        }
        let Workspace { best, image, tied } = workspace;
        tied.clear();
        tied.push(0);
        for frame in 1..self.frames.len() {
            if !self.families.is_empty() {
                tied.push(frame);
                continue;
            }
            match self.signature(frame, state).cmp(self.signature(tied[0], state)) {
                Ordering::Less => drop(tied.splice(.., [frame])),
                Ordering::Equal => tied.push(frame),
                Ordering::Greater => {}
            }
        }
        for &frame in tied.iter() {
            image.clear();
            match frame {
                0 => image.extend_from_slice(state),
                _ => image.extend((0..state.len()).map(|place| self.seen(frame, state, place))),
            }
            self.renaming.undo(image, &self.renamed);
            self.families.iter().for_each(|family| family.sort(image));
            if frame == tied[0] || image.iter().rev().lt(best.iter().rev()) {
                std::mem::swap(best, image);
            }
        }
        best
    }

    /// Whether a few random states have the same canonical states as their images.
    pub fn seems_to_undo(&self, symmetry: &Relabelling) -> bool {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut workspaces = [Workspace::default(), Workspace::default()];
        (0..TRIAL_STATES).all(|_| {
            let [own, other] = &mut workspaces;
            let state = symmetry.inverse().table.iter().map(|table| rng.usize(..table.len()) as u16).collect_vec();
            self.apply(&state, own) == self.apply(&symmetry.apply(&state), other)
        })
    }

    fn seen(&self, frame: usize, state: &[u16], place: usize) -> u16 {
        let frame = &self.frames[frame];
        frame.table[place][state[frame.source[place] as usize] as usize]
    }

    fn signature(&self, frame: usize, state: &[u16]) -> impl Iterator<Item = bool> {
        (0..state.len()).rev().map(move |place| self.marked[place][self.seen(frame, state, place) as usize])
    }

    /// Whether a renaming seen through this symmetry is again one of the renamings.
    fn keeps_renamings(&self, symmetry: &Relabelling) -> bool {
        let Some(&first) = self.renamed.first() else { return true };
        let table = &symmetry.table[first];
        let is_uniform = self.renamed.iter().all(|&place| {
            symmetry.table[place] == *table && self.renamed.binary_search(&(symmetry.source[place] as usize)).is_ok()
        });
        let image = |values: &[u16]| values.iter().map(|&value| table[value as usize]).collect_vec();
        is_uniform
            && match &self.renaming {
                Renaming::None => true,
                Renaming::Free(classes) => {
                    classes.iter().all(|class| classes.contains(&image(class).into_iter().sorted().collect()))
                }
                Renaming::Anchored(renamings) => renamings.iter().map(|renaming| image(renaming)).all(|wanted| {
                    renamings.iter().any(|other| table.iter().map(|&value| &other[value as usize]).eq(&wanted))
                }),
            }
    }

    /// One element of each coset of the renamings in the group that these generate, unless they are too many.
    fn closure(&self, identity: &Relabelling, generators: &[&Relabelling]) -> Option<Vec<Relabelling>> {
        let mut frames = vec![identity.clone()];
        let mut next = 0;
        while let Some(frame) = frames.get(next).cloned() {
            for generator in generators {
                let mut product = frame.then(generator);
                if let Some(&first) = self.renamed.first() {
                    let mut table = product.table[first].to_vec();
                    let all = (0..table.len()).collect_vec();
                    self.renaming.undo(&mut table, &all);
                    let table: Arc<[u16]> = table.into();
                    self.renamed.iter().for_each(|&place| product.table[place] = table.clone());
                }
                if !self.families.is_empty() {
                    let mut origins = product.source.iter().copied().zip(product.table).collect_vec();
                    self.families.iter().for_each(|family| family.sort(&mut origins));
                    let (source, table) = origins.into_iter().unzip();
                    product = Relabelling { source, table };
                }
                if !frames.contains(&product) {
                    frames.push(product);
                }
            }
            if frames.len() > MOST_FRAMES {
                return None;
            }
            next += 1;
        }
        Some(frames)
    }
}

impl Renaming {
    fn generated_by(tables: &[&[u16]], limits: &Limits) -> Result<Option<Self>, Stop> {
        let size = tables[0].len();
        let generators = tables.iter().map(|table| table.iter().map(|&value| u32::from(value)).collect());
        let group = Group::new(size, &generators.collect::<Vec<Permutation>>(), limits)?;
        let narrow = |points: &[u32]| points.iter().map(|&point| point as u16).collect_vec();
        let orbits = orbits(size, group.generators()).into_iter().filter(|orbit| orbit.len() > 1);
        let classes = orbits.map(|orbit| narrow(&orbit).into_iter().sorted().collect_vec()).collect_vec();
        if let Some(elements) = group.elements(size)
            && classes[0].len() == size
        {
            let tables = elements.iter().map(|element| narrow(element));
            return Ok(Some(Self::Anchored(
                tables.sorted_by_key(|table| table.iter().position(|&x| x == 0)).collect(),
            )));
        }
        Ok(Some(Self::Free(classes)).filter(|free| free.order() == group.order()))
    }

    fn order(&self) -> BigUint {
        match self {
            Self::None => 1u32.into(),
            Self::Anchored(renamings) => renamings.len().into(),
            Self::Free(classes) => classes.iter().flat_map(|class| 1..=class.len()).product(),
        }
    }

    /// The values that some renaming takes to 0.
    fn like_zero(&self) -> Vec<u16> {
        match self {
            Self::None => Vec::new(),
            Self::Anchored(renamings) => (0..renamings.len() as u16).collect(),
            Self::Free(classes) => classes.iter().find(|class| class[0] == 0).cloned().unwrap_or_default(),
        }
    }

    fn undo(&self, state: &mut [u16], places: &[usize]) {
        match self {
            Self::None => {}
            Self::Anchored(renamings) => {
                let table = &renamings[state[places[0]] as usize];
                places.iter().for_each(|&place| state[place] = table[state[place] as usize]);
            }
            Self::Free(classes) => {
                const UNSEEN: u16 = u16::MAX;
                for class in classes {
                    let mut names: [u16; MOST_COLOURS] = const { identity() };
                    class.iter().for_each(|&value| names[value as usize] = UNSEEN);
                    let mut unused = class.iter();
                    for &place in places {
                        let name = &mut names[state[place] as usize];
                        if *name == UNSEEN {
                            *name = *unused.next().expect("a class has a name for each of its values");
                        }
                        state[place] = *name;
                    }
                }
            }
        }
    }
}

const fn identity() -> [u16; MOST_COLOURS] {
    let mut table = [0; MOST_COLOURS];
    let mut value = 0;
    while value < MOST_COLOURS {
        table[value] = value as u16;
        value += 1;
    }
    table
}

/// The places and the one table of a symmetry that moves nothing.
fn as_renaming(symmetry: &Relabelling) -> Option<(Vec<usize>, &[u16])> {
    let places = symmetry.table.iter().positions(|table| !table.is_sorted()).collect_vec();
    let table = &symmetry.table[*places.first()?];
    let is_uniform = places.iter().all(|&place| symmetry.table[place] == *table);
    (symmetry.source.is_sorted() && is_uniform && table.len() <= MOST_COLOURS).then_some((places, table))
}
