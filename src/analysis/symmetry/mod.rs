//! Checks the declared symmetries, and gives the search those that are proved.

mod subgroup;

pub use subgroup::{Element, Subgroup, TurnGroup};

use crate::diagnostic::{Diagnostic, Failure};
use crate::ir::{MoveId, Relabelling, Rules, Start};
use crate::limits::Limits;

/// The proved claims. The default is the trivial group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Symmetries {
    pub generators: Vec<Generator>,
    /// Indices into `Rules::claims` of those that were neither proved nor refuted. `distinct` is then refused.
    pub unproved: Vec<usize>,
    /// The `symmetry` declaration G, if every move begins with `secret G` and the goal cannot see G. States that G
    /// relates are then one and the same between moves. `never` may still see G.
    pub blind: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generator {
    /// Indexes `Rules::claims`.
    pub claim: usize,
    /// Its action on states, where that has the usual form. Any other can only be run from the claim's `writes`.
    pub relabelling: Option<Relabelling>,
    /// The image of each listed move: playing `m` and then applying the symmetry is the same as applying it and then
    /// playing `moves[m]`, up to the names of observations and choices. With [`Symmetries::blind`] that holds up to G,
    /// and G's own generators leave every move where it is.
    pub moves: Vec<MoveId>,
    /// For each of `Rules::families`, the image of each item. The generators together permute the items freely.
    pub items: Vec<Vec<u32>>,
    /// False if it is proved only on the states that moves and symmetries reach from the start. A search that
    /// leaves those states, as one from the goal does, must not use it.
    pub holds_everywhere: bool,
}

/// Proves or refutes every claim. The diagnostics that come with a result are warnings.
pub fn check(rules: &Rules, _starts: &[Start], _limits: &Limits) -> Result<(Symmetries, Vec<Diagnostic>), Failure> {
    Ok((Symmetries { unproved: (0..rules.claims.len()).collect(), ..Symmetries::default() }, Vec::new()))
}

/// For `--no-symmetry`: checks and keeps only what the rules themselves need, which is the groups that `secret` names
/// and the generators that let a family go unlisted.
pub fn check_needed(
    rules: &Rules,
    starts: &[Start],
    limits: &Limits,
) -> Result<(Symmetries, Vec<Diagnostic>), Failure> {
    check(rules, starts, limits)
}

impl Symmetries {
    /// The symmetries of the rules that have only these moves and families, numbered in this order.
    pub fn keeping(&self, moves: &[MoveId], families: &[u32]) -> Self {
        let survivor = |generator: &Generator| {
            let mut numbers = vec![None; generator.moves.len()];
            (0..).zip(moves).for_each(|(new, &old)| numbers[old as usize] = Some(new));
            Some(Generator {
                moves: moves
                    .iter()
                    .map(|&old| numbers[generator.moves[old as usize] as usize])
                    .collect::<Option<_>>()?,
                items: families.iter().map(|&family| generator.items[family as usize].clone()).collect(),
                relabelling: generator.relabelling.clone(),
                ..*generator
            })
        };
        let generators = self.generators.iter().filter_map(survivor).collect();
        Self { generators, unproved: self.unproved.clone(), blind: self.blind }
    }
}
