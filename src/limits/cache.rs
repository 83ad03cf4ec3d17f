//! Tables that outlive a run. A table from a cache is the one that would have been built, so it changes only the time.

use std::hash::Hash;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3;

use super::{Limits, Stop};

/// Raise this when the same inputs give a table other contents.
const EDITION: u32 = 1;
/// A smaller table is built as quickly as it is read.
const LEAST_BYTES: usize = 1 << 18;

/// A digest of all that a table's contents depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub u128);

/// A table as bytes. It is copied in parts, each of which but the last is a multiple of eight bytes.
pub trait Contents {
    fn size(&self) -> usize;
    fn copy_to(&self, first: usize, part: &mut [u8]);
    fn copy_from(&mut self, first: usize, part: &[u8]);
}

pub trait Cache: Send + Sync {
    /// Whether anything that is saved will be kept.
    fn keeps_tables(&self) -> bool;

    /// The bytes of the table, if there seems to be one.
    fn size(&self, key: Key) -> Option<usize>;

    /// Says whether the table was there, whole and of this size. If not, what it wrote into `table` is rubbish.
    fn load(&self, key: Key, table: &mut dyn Contents, limits: &Limits) -> Result<bool, Stop>;

    /// `title` is for people, and `took` is the time that it took to build.
    fn save(&self, key: Key, title: &str, table: &dyn Contents, took: Duration, limits: &Limits) -> Result<(), Stop>;
}

impl Key {
    pub fn of(inputs: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), EDITION, inputs).hash(&mut hasher);
        Self(hasher.digest128())
    }
}

impl Limits {
    /// Fills a table from the cache, or else by `build`, which must not rely on what the table holds.
    pub fn recall<T: Contents>(
        &self,
        key: Key,
        title: &str,
        table: &mut T,
        build: impl FnOnce(&mut T) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Some(cache) = self.cache.as_ref().filter(|_| table.size() >= LEAST_BYTES) else { return build(table) };
        if cache.load(key, table, self)? {
            return Ok(());
        }
        let began = self.host.now();
        build(table)?;
        cache.save(key, title, table, self.host.now().saturating_sub(began), self)
    }
}

impl Contents for &mut [u8] {
    fn size(&self) -> usize {
        self.len()
    }

    fn copy_to(&self, first: usize, part: &mut [u8]) {
        part.copy_from_slice(&self[first..][..part.len()]);
    }

    fn copy_from(&mut self, first: usize, part: &[u8]) {
        self[first..][..part.len()].copy_from_slice(part);
    }
}
