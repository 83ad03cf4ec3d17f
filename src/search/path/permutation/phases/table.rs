//! The distances of the positions near the end of a phase, by their fingerprints.

use super::super::filter::Filter;
use super::super::tokens::Spot;
use super::distances::{Distances, FARTHEST, significant};
use super::view::View;
use crate::limits::{Full, Limits, Reservation};
use crate::search::engine::{End, Meter};

/// With its share of the filter and of the newest layer.
const BYTES_EACH: usize = 24;
const FILTER_BYTES_EACH: usize = 2;
const WORK_FOR_A_STEP: u64 = 2;
/// The steps of so many positions are fetched together.
const BATCH: usize = 16;

pub struct Table {
    distances: Distances,
    /// Most positions are far away, and this says so from the cache.
    filter: Filter,
    /// Every position this near is in it.
    pub depth: u8,
    /// The spots of the layer before the newest, and for each position of the newest, one of those and a move.
    parents: Vec<Spot>,
    newest: Vec<(u32, Option<u16>)>,
    /// How many times larger the newest layer is than the one before.
    growth: f64,
    is_full: bool,
    room_for_layers: Reservation,
}

impl Table {
    pub fn new(view: &View, home: Vec<Spot>, limits: &Limits) -> Result<Self, Full> {
        let mut distances = Distances::with_capacity(1, limits)?;
        distances.insert(view.fingerprint(&home), 0);
        Ok(Self {
            filter: filter_of(&distances, limits)?,
            distances,
            depth: 0,
            parents: home,
            newest: vec![(0, None)],
            growth: view.backward.len() as f64,
            is_full: false,
            room_for_layers: limits.ledger.open(),
        })
    }

    #[inline]
    pub fn prefetch(&self, fingerprint: u64) {
        self.filter.prefetch(filter_key(fingerprint));
    }

    #[inline]
    pub fn may_hold(&self, fingerprint: u64) -> bool {
        self.filter.may_hold(filter_key(fingerprint))
    }

    #[inline]
    pub fn is_within(&self, fingerprint: u64, moves: usize) -> bool {
        self.distances.get(fingerprint).is_some_and(|distance| usize::from(distance) <= moves)
    }

    pub fn is_complete(&self) -> bool {
        self.newest.is_empty()
    }

    /// The work of another layer, if there can be one.
    pub fn price(&self, view: &View) -> Option<u64> {
        let steps = (self.newest.len() * view.backward.len()) as u64;
        (!self.is_full && !self.is_complete() && self.depth < FARTHEST).then_some(steps * WORK_FOR_A_STEP)
    }

    /// Adds a layer, unless that would take more than a share of the memory that is left. After an error it is of no use.
    pub fn grow(&mut self, view: &View, meter: &mut Meter<'_>) -> Result<(), End> {
        let limits = meter.limits;
        let expected = (self.newest.len() as f64 * self.growth) as usize;
        let layer_bytes = self.newest.len() * view.len() * size_of::<Spot>();
        if (self.distances.len() + expected) * BYTES_EACH + layer_bytes > limits.ledger.spare() / 2 {
            self.is_full = true;
            return Ok(());
        }
        self.room_for_layers.resize(layer_bytes + expected * size_of::<(u32, Option<u16>)>())?;
        self.distances.reserve(expected, limits)?;
        let layer = self.newest_spots(view);
        let steps = &view.backward;
        let mut newest = Vec::with_capacity(expected);
        let mut fingerprints = Vec::new();
        for first in (0..self.newest.len()).step_by(BATCH) {
            let parents = first..self.newest.len().min(first + BATCH);
            fingerprints.resize(parents.len() * steps.len(), 0);
            self.distances.reserve(fingerprints.len(), limits)?;
            for (parent, sums) in parents.clone().zip(fingerprints.chunks_mut(steps.len())) {
                steps.fingerprints(&layer[parent * view.len()..][..view.len()], sums);
            }
            fingerprints.iter().for_each(|&fingerprint| self.distances.prefetch(fingerprint));
            for (parent, sums) in parents.zip(fingerprints.chunks(steps.len())) {
                let new =
                    (0..).zip(sums).filter(|&(_, &fingerprint)| self.distances.insert(fingerprint, self.depth + 1));
                newest.extend(new.map(|(action, _)| (parent as u32, Some(action))));
            }
            meter.spend(fingerprints.len() as u64, fingerprints.len() as u64 * WORK_FOR_A_STEP)?;
        }
        self.filter = filter_of(&self.distances, limits)?;
        self.growth = newest.len() as f64 / self.newest.len() as f64;
        (self.parents, self.newest) = (layer, newest);
        self.depth += 1;
        Ok(())
    }

    fn newest_spots(&self, view: &View) -> Vec<Spot> {
        let mut layer = Vec::with_capacity(self.newest.len() * view.len());
        for &(parent, action) in &self.newest {
            let spots = &self.parents[parent as usize * view.len()..][..view.len()];
            match action {
                Some(action) => layer.extend(view.backward.apply(action.into(), spots)),
                None => layer.extend_from_slice(spots),
            }
        }
        layer
    }
}

/// The map and the filter are both in the order of the fingerprints, so this reads and writes straight through.
fn filter_of(distances: &Distances, limits: &Limits) -> Result<Filter, Full> {
    let filter = Filter::new(distances.len() * FILTER_BYTES_EACH, limits)?;
    distances.fingerprints().for_each(|fingerprint| filter.insert(filter_key(fingerprint), false));
    Ok(filter)
}

/// The filter reads low bits too, which the map does not keep.
#[inline]
fn filter_key(fingerprint: u64) -> u64 {
    significant(fingerprint) | fingerprint >> 28 & 0xff
}
