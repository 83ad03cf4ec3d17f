//! Checks the declared symmetries, and gives the search those that are proved.
//!
//! A claim is first compared with the structure of the rules, which proves it in all states. Failing that it goes to
//! trial on the reachable states, which decides it if they are few, and otherwise can only refute it.

mod behaviour;
mod counter_example;
mod family;
mod form;
mod pairing;
mod shape;
mod structure;
mod subgroup;
mod support;
mod trial;
mod turns;

use itertools::Itertools;

pub use turns::TurnGroup;

use self::structure::Structure;
use self::trial::{Trial, Verdict};
use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::ir::{Claim, Family, MoveId, Relabelling, Rules, Start};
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
    /// and G's own generators map each move to one that is the same up to G.
    pub moves: Vec<MoveId>,
    /// For each of `Rules::families`, the image of each item. The generators together permute the items freely.
    pub items: Vec<Vec<u32>>,
    /// False if it is proved only on the states that moves and symmetries reach from the start. A search that
    /// leaves those states, as one from the goal does, must not use it.
    pub holds_everywhere: bool,
}

/// Proves or refutes every claim. The diagnostics that come with a result are warnings.
pub fn check(rules: &Rules, starts: &[Start], limits: &Limits) -> Result<(Symmetries, Vec<Diagnostic>), Failure> {
    check_claims(rules, starts, (0..rules.claims.len()).collect(), limits)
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
    Ok((Symmetries { generators, unproved: Vec::new(), blind }, Vec::new()))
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

fn check_claims(
    rules: &Rules,
    starts: &[Start],
    claims: Vec<usize>,
    limits: &Limits,
) -> Result<(Symmetries, Vec<Diagnostic>), Failure> {
    if let Some(family) = family::first_hopeless(rules, limits)? {
        return Err(too_many_moves(rules, family).into());
    }
    let mut symmetries = Symmetries::default();
    let leading = structure::leading_secret(rules);
    let mut structure = std::cell::LazyCell::new(|| Structure::new(rules, limits));
    if let Some(declaration) = leading
        && structure.is_blind_to(declaration)?
    {
        symmetries.blind = leading;
    }
    let mut doubtful = Vec::new();
    for claim in claims {
        let proof = match &rules.claims[claim].moves {
            Some(moves) => Some(generator(rules, claim, moves.clone(), true)),
            None => structure.prove(claim, symmetries.blind)?,
        };
        match proof {
            Some(generator) => symmetries.generators.push(generator),
            None => doubtful.push(claim),
        }
    }
    drop(structure);
    if !doubtful.is_empty() || leading != symmetries.blind {
        try_claims(Trial::new(rules, starts, leading, limits), &doubtful, &mut symmetries)?;
    }
    let mut diagnostics = warnings(rules, &symmetries.unproved);
    if let Some(family) = family::first_bound(rules, &symmetries.generators, limits)? {
        diagnostics.insert(0, too_many_moves(rules, family));
        return Err(diagnostics.into());
    }
    Ok((symmetries, diagnostics))
}

fn try_claims(mut trial: Trial, claims: &[usize], symmetries: &mut Symmetries) -> Result<(), Failure> {
    let rules = trial.rules;
    let mut flaws = Vec::new();
    for (&claim, verdict) in claims.iter().zip(trial.decide(claims)?) {
        match verdict {
            Verdict::Holds(moves) => symmetries.generators.push(generator(rules, claim, moves, false)),
            Verdict::Refuted(flaw) => flaws.push((claim, flaw)),
            Verdict::Open => symmetries.unproved.push(claim),
        }
    }
    let mut errors = Vec::new();
    for (claim, flaw) in flaws.into_iter().unique_by(|(claim, _)| rules.claims[*claim].declaration) {
        errors.push(counter_example::explain(&mut trial, claim, flaw)?);
    }
    if !errors.is_empty() {
        return Err(errors.into());
    }
    symmetries.generators.sort_by_key(|generator| generator.claim);
    symmetries.blind = symmetries.blind.or(trial.blind());
    Ok(())
}

fn generator(rules: &Rules, claim: usize, moves: Vec<MoveId>, holds_everywhere: bool) -> Generator {
    let relabelling = Relabelling::of(rules, &rules.claims[claim].writes);
    Generator { claim, relabelling, moves, items: Vec::new(), holds_everywhere }
}

fn too_many_moves(rules: &Rules, family: &Family) -> Diagnostic {
    let declaration = &rules.declarations[family.declaration as usize];
    Diagnostic::new(Code::PastLimit, format!("`{}` has too many ground moves", declaration.name))
        .label(declaration.span, "more than the limit of 2,000,000")
        .note("a move may pass that limit only if the proved symmetries can put its items in any order")
        .help("declare a `symmetry` that exchanges two neighbouring items, or make the subsets smaller")
}

fn warnings(rules: &Rules, unproved: &[usize]) -> Vec<Diagnostic> {
    let warning = |claim: &Claim| {
        Diagnostic::new(Code::UnprovedSymmetry, format!("`{}` could be neither proved nor refuted", claim.name))
            .label(claim.span, "the search will not use it")
            .note("it does not follow from the form of the rules, and there are too many states to try them all")
            .help("make it hold in unreachable states too, with a block that only moves and relabels values")
    };
    unproved.iter().map(|&claim| &rules.claims[claim]).unique_by(|claim| claim.declaration).map(warning).collect()
}

/// The claims that one `symmetry` declaration makes.
fn claims_of(rules: &Rules, declaration: u32) -> impl Iterator<Item = usize> + '_ {
    rules.claims.iter().positions(move |claim| claim.declaration == declaration)
}
