//! Finds the symmetries that a file does not declare.
//!
//! The automorphisms of a drawing of the rules are candidates, and each is then proved just as a declared claim is.

use itertools::Itertools;

use super::structure::Structure;
use super::{Symmetries, drawing};
use crate::analysis::group::Group;
use crate::ir::{Claim, ExprId, MoveId, PlaceId, Relabelling, Rules};
use crate::limits::{Limits, Stop};

/// About what looking for them takes, in a search's units of work, for each expression and step of the rules.
const WORK_FOR_A_NODE: u64 = 200;
const LARGEST_RULES: usize = 400_000;

/// It holds in every state.
#[derive(Clone, Debug)]
pub struct Found {
    pub relabelling: Relabelling,
    /// As in a [`super::Generator`].
    pub moves: Vec<MoveId>,
}

/// A search that is over in less work than this gains nothing by looking.
pub fn discovery_work(rules: &Rules) -> u64 {
    WORK_FOR_A_NODE * (rules.exprs.len() + rules.steps.len()).min(LARGEST_RULES) as u64
}

impl Symmetries {
    pub fn discover(&self, rules: &Rules, limits: &Limits) -> Result<Vec<Found>, Stop> {
        self.prove(&self.candidates(rules, limits)?, rules, limits)
    }

    /// Likely symmetries that the declared ones do not generate.
    pub fn candidates(&self, rules: &Rules, limits: &Limits) -> Result<Vec<Relabelling>, Stop> {
        if !self.may_be_more || !rules.families.is_empty() || rules.exprs.len() + rules.steps.len() > LARGEST_RULES {
            return Ok(Vec::new());
        }
        let mut candidates = drawing::automorphisms(rules, limits)?;
        if !candidates.is_empty()
            && let Some((pairs, generators)) = self.on_pairs(rules, &[], false)
        {
            let declared = Group::new(pairs.degree(), &generators, limits)?;
            candidates.retain(|candidate| !declared.contains(&pairs.permutation(candidate)));
        }
        Ok(candidates)
    }

    /// Those that can be proved.
    pub fn prove(&self, candidates: &[Relabelling], rules: &Rules, limits: &Limits) -> Result<Vec<Found>, Stop> {
        let Some(span) = rules.declarations.first().map(|first| first.span).filter(|_| !candidates.is_empty()) else {
            return Ok(Vec::new());
        };
        let mut claimed = rules.clone();
        let declaration = rules.claims.iter().map(|claim| claim.declaration + 1).max().unwrap_or(0);
        for Relabelling { source, table } in candidates {
            let exprs = &mut claimed.exprs;
            let changed =
                (0..source.len()).filter(|&place| source[place] as usize != place || !table[place].is_sorted());
            let write = |place: usize| {
                (place as PlaceId, exprs.map(exprs.place(source[place]), |old| table[place][old as usize].into()))
            };
            let writes = changed.map(write).collect();
            claimed.claims.push(Claim {
                name: String::new(),
                declaration,
                span,
                writes,
                fails: ExprId::FALSE,
                moves: None,
            });
        }
        let mut structure = Structure::new(&claimed, limits);
        let proofs =
            (rules.claims.len()..claimed.claims.len()).map(|claim| structure.prove(claim, self.blind)).flatten_ok();
        proofs.filter_map_ok(|proof| Some(Found { relabelling: proof.relabelling?, moves: proof.moves })).collect()
    }
}
