//! Checks the declared symmetries, and gives the search those that are proved.
//!
//! A claim is a map on states. To prove it is to show that it is one-to-one and keeps the goal and `never`, and to pair
//! each move with an image: `reverse(lamp)` on three lamps pairs `press(0)` with `press(2)`, and `press(1)` with itself.
//!
//! | Prover | Compares | Can |
//! | --- | --- | --- |
//! | `structure`, by `shape` and `form` | the rules as they are written | prove, in all states |
//! | `support` | behaviour, on all values of the few places touched | prove, in all states |
//! | `trial` | behaviour, on the reachable states | prove on those if they are few; refute |

mod behaviour;
mod blocks;
mod canonical;
mod counter_example;
mod discovery;
mod drawing;
mod family;
mod form;
mod pairing;
mod shape;
mod structure;
mod subgroup;
mod support;
mod trial;
mod turns;
mod witness;

use itertools::Itertools;

pub use canonical::{Canonical, Renaming, Workspace};
pub use discovery::{Found, discovery_work};
pub use family::may_permute_families;
pub use turns::TurnGroup;

use self::structure::Structure;
use self::trial::{Trial, Verdict};
use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::ir::{Claim, MoveId, Relabelling, Rules, Start};
use crate::limits::{Limits, Stop};

/// The proved claims. The default is the trivial group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Symmetries {
    pub generators: Vec<Generator>,
    /// Indices into `Rules::claims` of those that were neither proved nor refuted. `distinct` is then refused.
    pub unproved: Vec<usize>,
    /// The `symmetry` declaration G, if every move begins with `secret G` and the goal cannot see G. States that G
    /// relates are then one and the same between moves. `never` may still see G.
    pub blind: Option<u32>,
    /// Whether a search may look for more, and use those too.
    pub may_be_more: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generator {
    /// Indexes `Rules::claims`.
    pub claim: usize,
    /// Its action on states, where that has the usual form. Any other can only be run from the claim's `writes`.
    pub relabelling: Option<Relabelling>,
    /// The image of each listed move: playing `m` and then applying the symmetry is the same as applying it and then
    /// playing `moves[m]`, up to the names of observations and choices, and the order of `choose`s between which
    /// nothing is learnt. With [`Symmetries::blind`] that holds up to G, and G's own generators map each move to one
    /// that is the same up to G.
    pub moves: Vec<MoveId>,
    /// For each of `Rules::families`, the image of each item. The generators together permute the items freely.
    pub items: Vec<Vec<u32>>,
    /// False if it is proved only on the states that moves and symmetries reach from the start. A search that
    /// leaves those states, as one from the goal does, must not use it.
    pub holds_everywhere: bool,
}

/// Proves or refutes every claim. The diagnostics that come with a result are warnings. Rules with families may be
/// searched only if the result also passes [`Symmetries::permute_families`].
pub fn check(rules: &Rules, starts: &[Start], limits: &Limits) -> Result<(Symmetries, Vec<Diagnostic>), Failure> {
    let (symmetries, warnings) = check_claims(rules, starts, (0..rules.claims.len()).collect(), limits)?;
    Ok((Symmetries { may_be_more: true, ..symmetries }, warnings))
}

/// For `--no-symmetry`: checks and keeps only what the rules themselves need, which is the groups that `secret` names
/// and the generators that let a family go unlisted.
pub fn check_needed(
    rules: &Rules,
    starts: &[Start],
    limits: &Limits,
) -> Result<(Symmetries, Vec<Diagnostic>), Failure> {
    if !rules.families.is_empty() {
        return check(rules, starts, limits);
    }
    let hidden = structure::hidden_declarations(rules).into_iter().flat_map(|named| claims_of(rules, named));
    let (Symmetries { mut generators, blind, .. }, _) = check_claims(rules, starts, hidden.sorted().collect(), limits)?;
    generators.retain(|generator| Some(rules.claims[generator.claim].declaration) == blind);
    Ok((Symmetries { generators, unproved: Vec::new(), blind, may_be_more: false }, Vec::new()))
}

/// For rules whose goal is not the one that the claims were made of: keeps those that the form of the rules still proves.
pub fn check_survivors(rules: &Rules, limits: &Limits) -> Result<Symmetries, Failure> {
    let (symmetries, _) = prove_by_form(rules, (0..rules.claims.len()).collect(), limits)?;
    Ok(Symmetries { may_be_more: true, ..symmetries })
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
        Self { generators, unproved: self.unproved.clone(), ..*self }
    }
}

fn check_claims(
    rules: &Rules,
    starts: &[Start],
    claims: Vec<usize>,
    limits: &Limits,
) -> Result<(Symmetries, Vec<Diagnostic>), Failure> {
    let (mut symmetries, doubtful) = prove_by_form(rules, claims, limits)?;
    let leading = structure::leading_secret(rules);
    let mut warnings = Vec::new();
    if !doubtful.is_empty() || leading != symmetries.blind {
        warnings = try_claims(Trial::new(rules, starts, leading, limits), &doubtful, &mut symmetries)?;
    }
    Ok((symmetries, warnings))
}

/// Also gives the claims that are left in doubt.
fn prove_by_form(rules: &Rules, claims: Vec<usize>, limits: &Limits) -> Result<(Symmetries, Vec<usize>), Failure> {
    let mut symmetries = Symmetries::default();
    let leading = structure::leading_secret(rules);
    let mut structure = std::cell::LazyCell::new(|| Structure::new(rules, limits));
    if let Some(declaration) = leading
        && structure.is_blind_to(declaration).map_err(stopped_in(rules, claims_of(rules, declaration).next()))?
    {
        symmetries.blind = leading;
    }
    let mut doubtful = Vec::new();
    for claim in claims {
        let proof = match &rules.claims[claim].moves {
            Some(moves) => Some(generator(rules, claim, moves.clone(), true)),
            None => structure.prove(claim, symmetries.blind).map_err(stopped_in(rules, Some(claim)))?,
        };
        match proof {
            Some(generator) => symmetries.generators.push(generator),
            None => doubtful.push(claim),
        }
    }
    Ok((symmetries, doubtful))
}

/// Gives a warning for each declaration that is left unproved.
fn try_claims(mut trial: Trial, claims: &[usize], symmetries: &mut Symmetries) -> Result<Vec<Diagnostic>, Failure> {
    let rules = trial.rules;
    let mut flaws = Vec::new();
    let verdicts = trial.decide(claims).map_err(stopped_in(rules, claims.first().copied()))?;
    for (&claim, verdict) in claims.iter().zip(verdicts) {
        match verdict {
            Verdict::Holds(moves) => symmetries.generators.push(generator(rules, claim, moves, false)),
            Verdict::Refuted(flaw) => flaws.push((claim, flaw)),
            Verdict::Unmatched(_) | Verdict::Open => symmetries.unproved.push(claim),
        }
    }
    let mut errors = Vec::new();
    for (claim, flaw) in flaws.into_iter().unique_by(|(claim, _)| rules.claims[*claim].declaration) {
        errors.push(counter_example::explain(&mut trial, claim, flaw).map_err(stopped_in(rules, Some(claim)))?);
    }
    if !errors.is_empty() {
        return Err(errors.into());
    }
    symmetries.generators.sort_by_key(|generator| generator.claim);
    symmetries.blind = symmetries.blind.or(trial.blind());
    let unproved = symmetries.unproved.iter().map(|&claim| &rules.claims[claim]).unique_by(|claim| claim.declaration);
    Ok(unproved.map(|claim| unproved_warning(claim, trial.exhaustive)).collect())
}

fn stopped_in(rules: &Rules, claim: Option<usize>) -> impl Fn(Stop) -> Failure {
    let span = claim.map(|claim| rules.claims[claim].span);
    move |stop| Failure::StoppedCompiling(stop, span)
}

fn generator(rules: &Rules, claim: usize, moves: Vec<MoveId>, holds_everywhere: bool) -> Generator {
    let relabelling = Relabelling::of(rules, &rules.claims[claim].writes);
    Generator { claim, relabelling, moves, items: Vec::new(), holds_everywhere }
}

fn unproved_warning(claim: &Claim, were_all_tried: bool) -> Diagnostic {
    let warning =
        Diagnostic::new(Code::UnprovedSymmetry, format!("`{}` could be neither proved nor refuted", claim.name))
            .label(claim.span, "the search will not use it");
    if were_all_tried {
        return warning
            .note("some move and its image observe or choose in different ways, but no case was found where it matters")
            .help(
                "write them alike: the same `observe`s and `choose`s, with choices that mean the same in every state",
            );
    }
    warning
        .note("it does not follow from the form of the rules, and there are too many states to try them all")
        .help("make it hold in unreachable states too, with a block that only moves and relabels values")
}

/// The claims that one `symmetry` declaration makes.
fn claims_of(rules: &Rules, declaration: u32) -> impl Iterator<Item = usize> + '_ {
    rules.claims.iter().positions(move |claim| claim.declaration == declaration)
}
