//! What a search for the best solution must remember to go on in another run.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing<S> {
    pub lower_bound: u64,
    /// The cheapest so far, with its cost.
    pub solution: Option<(S, u64)>,
    /// The name of the method that proved the bound.
    pub leader: String,
    pub bookmark: Option<Bookmark>,
}

/// How far the leader has come with the pass for the lower bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    /// What it needs to split the pass into the same tasks again, and a digest of those.
    pub version: [u64; 2],
    pub split: u64,
    pub tasks_done: usize,
    /// The least cost that a solution in those tasks could have.
    pub cut: Option<u64>,
}

/// A standing to go on from, and who is told of each new one.
pub struct Journal<S> {
    pub standing: Standing<S>,
    pub watcher: Watcher<S>,
}

pub type Watcher<S> = Rc<dyn Fn(&Standing<S>)>;

impl<S> Default for Standing<S> {
    fn default() -> Self {
        Self { lower_bound: 0, solution: None, leader: String::new(), bookmark: None }
    }
}
