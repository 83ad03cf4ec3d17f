//! Gathers what the compiler made of a puzzle.

use itertools::Itertools;
use num_bigint::BigUint;

use super::{Puzzle, Searcher};
use crate::analysis::pieces::{Effect, PermutationPuzzle};
use crate::diagnostic::{Failure, Span};
use crate::ir::{Class, MoveId, Rules};
use crate::limits::{Limits, Stop};
use crate::search::{Explanation, logic};

pub struct Description {
    pub variables: Vec<Variable>,
    pub moves: Vec<Grounding>,
    /// The number of ways to give every place a value.
    pub assignments: BigUint,
    /// The names of the symmetries in use, and of those that could not be proved.
    pub proved: Vec<String>,
    pub unproved: Vec<String>,
    pub symmetry_order: Option<BigUint>,
    /// Those that the file does not declare, as declarations.
    pub found: Vec<String>,
    /// Why the puzzle is of its class, and the line that makes it so.
    pub class_reason: (&'static str, Option<Span>),
    pub plan: Explanation,
    /// For a logic puzzle: what each declaration comes to.
    pub conditions: Vec<logic::Size>,
    /// What the scramble does, if it is a sequence of moves that only rearrange pieces.
    pub effect: Option<Effect>,
}

pub struct Variable {
    pub name: String,
    pub places: usize,
    /// The fewest and the most values that one of its places has.
    pub values: (usize, usize),
}

/// The ground moves of one declaration.
pub struct Grounding {
    pub name: String,
    /// With their powers. `None` if they are too many to list.
    pub count: Option<usize>,
    pub is_piece: bool,
}

pub fn describe(puzzle: &Puzzle, searcher: &mut Searcher<'_>) -> Result<Description, Failure> {
    let rules = &*puzzle.rules;
    let (plan, conditions) = match puzzle.is_logic() {
        true => logic::Solver::new(rules, searcher.problem.limits).explain()?,
        false => {
            (searcher.backend(puzzle.backend).explain(&puzzle.starts).map_err(|halt| puzzle.failure(halt))?, Vec::new())
        }
    };
    let names =
        |claims: &mut dyn Iterator<Item = usize>| claims.map(|claim| rules.claims[claim].name.clone()).collect();
    let sizes = (0..rules.places.len()).map(|place| rules.places[place].domain.len()).counts();
    // A file with a board can declare none, and those of a logic puzzle are not looked for.
    let found = match puzzle.program.board.is_some() || puzzle.is_logic() {
        true => Vec::new(),
        false => puzzle.symmetries.discover(rules, searcher.problem.limits)?,
    };
    let is_taken = |name: &str| puzzle.program.project.globals.iter().any(|global| global.name.text == name);
    Ok(Description {
        found: super::pasting::declarations(&found, rules, is_taken),
        effect: effect(puzzle, searcher.problem.limits)?,
        variables: variables(rules),
        moves: groundings(puzzle),
        assignments: sizes.into_iter().map(|(size, places)| BigUint::from(size).pow(places as u32)).product(),
        proved: names(&mut puzzle.symmetries.generators.iter().map(|generator| generator.claim)),
        unproved: names(&mut puzzle.symmetries.unproved.iter().copied()),
        symmetry_order: puzzle.symmetries.order(rules, searcher.problem.limits),
        class_reason: match rules.class {
            Class::Belief => ("the player cannot see everything, so a solution is a strategy", rules.origins.secret),
            Class::Cover => ("moves only take and agree, so their order cannot matter and a solution is a set", None),
            Class::Logic => ("there are no moves, only values to be found", puzzle.program.project.first_unknown),
            Class::Path => (
                "nothing is hidden, and the order of moves can matter, which rules out `cover`",
                rules.origins.not_cover,
            ),
        },
        plan,
        conditions,
    })
}

fn effect(puzzle: &Puzzle, limits: &Limits) -> Result<Option<Effect>, Stop> {
    let Some(scramble) = puzzle.scramble.as_ref().filter(|_| !puzzle.is_hidden()) else { return Ok(None) };
    let source = puzzle.program.project.sources.add("--scramble", None, scramble);
    // It may be a pattern, or have a move that `--moves` left out.
    let moves = puzzle.verifier(limits.clone()).spelt_out(&source).ok();
    let find = |(name, power): (String, i64)| {
        Some((puzzle.rules.moves.iter().position(|action| action.name == name)? as MoveId, power))
    };
    let Some(sequence) = moves.and_then(|moves| moves.into_iter().map(find).collect::<Option<Vec<_>>>()) else {
        return Ok(None);
    };
    Ok(PermutationPuzzle::recognise(&puzzle.rules, puzzle.start(), limits)?.ok().map(|group| group.effect(&sequence)))
}

fn variables(rules: &Rules) -> Vec<Variable> {
    let variable = |places: &[crate::ir::Place]| Variable {
        name: places[0].name.split('[').next().unwrap_or_default().to_owned(),
        places: places.len(),
        values: places.iter().map(|place| place.domain.len()).minmax().into_option().unwrap_or_default(),
    };
    rules.places.chunk_by(|a, b| a.variable == b.variable).map(variable).collect()
}

fn groundings(puzzle: &Puzzle) -> Vec<Grounding> {
    let rules = &puzzle.rules;
    let mut counts = vec![Some(0); rules.declarations.len()];
    for action in &rules.moves {
        counts[action.declaration as usize].iter_mut().for_each(|count| *count += 1);
    }
    for family in &rules.families {
        counts[family.declaration as usize] = None;
    }
    let is_piece = puzzle.program.board.is_some();
    let named = rules.declarations.iter().zip(counts);
    named.map(|(declaration, count)| Grounding { name: declaration.name.clone(), count, is_piece }).collect()
}
