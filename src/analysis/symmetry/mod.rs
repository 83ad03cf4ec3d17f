//! Checks the declared symmetries, and gives the search those that are proved.

use crate::ir::{MoveId, Relabelling};

/// The proved claims. The default is the trivial group, as under `--no-symmetry`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Symmetries {
    pub generators: Vec<Generator>,
    /// Indices into `Rules::claims` of those that were neither proved nor refuted. `distinct` is then refused.
    pub unproved: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generator {
    /// Indexes `Rules::claims`.
    pub claim: usize,
    /// Its action on states, where that has the usual form. Any other can only be run from the claim's `writes`.
    pub relabelling: Option<Relabelling>,
    /// The image of each listed move: playing `m` and then applying the symmetry is the same as applying it and then
    /// playing `moves[m]`, up to the names of observations and choices. Where every move begins with `secret G` and
    /// the goal cannot see G, that holds up to G.
    pub moves: Vec<MoveId>,
    /// For each of `Rules::families`, the image of each item.
    pub items: Vec<Vec<u32>>,
    /// False if it is proved only on the states that moves and symmetries reach from the start. A search that
    /// leaves those states, as one from the goal does, must not use it.
    pub holds_everywhere: bool,
}
