//! A one-to-one map on moves or items, built up by matching keys.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub struct Pairing {
    images: Vec<u32>,
    /// Those that have no image yet, in order.
    pub sources: Vec<u32>,
    /// Those that are the image of nothing yet, in order.
    pub targets: Vec<u32>,
}

impl Pairing {
    pub fn new(count: usize) -> Self {
        let all: Vec<u32> = (0..count as u32).collect();
        Self { images: all.clone(), sources: all.clone(), targets: all }
    }

    pub fn is_complete(&self) -> bool {
        self.sources.is_empty()
    }

    pub fn finish(self) -> Option<Vec<u32>> {
        self.is_complete().then_some(self.images)
    }

    /// Sends the end of each chain of images back to its beginning.
    pub fn into_cycles(mut self) -> Vec<u32> {
        for &first in &self.targets {
            let mut last = first;
            while self.sources.binary_search(&last).is_err() {
                last = self.images[last as usize];
            }
            self.images[last as usize] = first;
        }
        self.images
    }

    /// Takes a key for each source and each target. Among those with one key, the k-th goes to the k-th.
    pub fn extend<K: Hash + Eq>(&mut self, source_keys: &[K], target_keys: &[K]) {
        let mut waiting: FxHashMap<&K, SmallVec<[u32; 2]>> = FxHashMap::default();
        waiting.reserve(target_keys.len());
        for (key, &target) in target_keys.iter().zip(&self.targets).rev() {
            waiting.entry(key).or_default().push(target);
        }
        let mut keys = source_keys.iter();
        self.sources.retain(|&source| {
            let target = keys.next().and_then(|key| waiting.get_mut(key)?.pop());
            target.map(|target| self.images[source as usize] = target).is_none()
        });
        self.targets = waiting.into_values().flatten().collect();
        self.targets.sort_unstable();
    }
}
