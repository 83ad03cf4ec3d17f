//! KPuzzle definitions, in JSON.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::algorithm::Derived;
use super::transformation::Transformation;
use super::twsearch::check_size;
use super::{Definition, LARGEST, MOST_TWISTS, Set, Turn};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::formats::wrong;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KPuzzle {
    name: Option<String>,
    orbits: Vec<Orbit>,
    default_pattern: Pattern,
    moves: InOrder,
    derived_moves: Option<InOrder>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Orbit {
    orbit_name: String,
    num_pieces: usize,
    num_orientations: usize,
}

type InOrder = serde_json::Map<String, serde_json::Value>;

pub type Pattern = BTreeMap<String, Contents>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    pub pieces: Vec<u16>,
    pub orientation: Vec<usize>,
    /// 0 stands for all the orientations of the orbit.
    orientation_mod: Option<Vec<usize>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    permutation: Vec<usize>,
    orientation_delta: Vec<usize>,
}

/// `what` is "definition" or "pattern".
pub fn parse<T: DeserializeOwned>(source: &Source, what: &str) -> Result<T, Diagnostic> {
    serde_json::from_str(&source.text).map_err(|error| {
        let line = source.line(error.line().clamp(1, source.line_of(source.text.len())));
        let cause = error.to_string();
        let cause = cause.split([',']).next().unwrap_or("").split(" at line").next().unwrap_or("");
        wrong(format!("this is not a whole KPuzzle {what}"), Span::new(source.id, line), cause)
    })
}

/// Where the last of these keys stands, each looked for after the one before.
pub fn locate(source: &Source, keys: &[&str]) -> Span {
    let find = |found: std::ops::Range<usize>, key: &&str| {
        let key = format!("\"{key}\"");
        source.text[found.end..].find(&key).map_or(found.clone(), |at| found.end + at..found.end + at + key.len())
    };
    Span::new(source.id, keys.iter().fold(0..0, find))
}

pub fn read(source: &Source, title: &str) -> Result<Definition, Diagnostic> {
    let puzzle: KPuzzle = parse(source, "definition")?;
    let title = puzzle.name.unwrap_or_else(|| title.into());
    let sets = puzzle.orbits.iter().map(|orbit| set(source, orbit, &puzzle.default_pattern)).try_collect()?;
    check_size(puzzle.orbits.iter().map(|orbit| orbit.num_pieces), locate(source, &["orbits"]))?;
    if let Some(name) = puzzle.orbits.iter().map(|orbit| &orbit.orbit_name).duplicates().next() {
        return Err(wrong(
            format!("the orbit `{name}` is declared twice"),
            locate(source, &["orbits", name, name]),
            "again here",
        ));
    }
    let mut definition =
        Definition { title, comments: Vec::new(), half_turns: true, sets, turns: Vec::new(), banned: Vec::new() };
    for (name, changes) in puzzle.moves {
        let mut transformation = Transformation::identity(&definition.sets);
        let changes: BTreeMap<String, Change> = serde_json::from_value(changes).map_err(|_| {
            let label = "expected a `permutation` and an `orientationDelta` for each orbit";
            wrong(format!("cannot read the move `{name}`"), locate(source, &["moves", &name]), label)
        })?;
        for (orbit, Change { permutation, orientation_delta }) in changes {
            let span = || locate(source, &["moves", &name, &orbit]);
            let at = definition.sets.iter().position(|set| set.name == orbit);
            let at = at.ok_or_else(|| wrong(format!("unknown orbit `{orbit}`"), span(), "not declared"))?;
            let (size, twists) = (definition.sets[at].solved.len(), definition.sets[at].twists);
            if !permutation.iter().copied().sorted().eq(0..size) || orientation_delta.len() != size {
                return Err(wrong(
                    format!("`{name}` must list each of the {size} slots of `{orbit}` once"),
                    span(),
                    "with a twist for each",
                ));
            }
            transformation.0[at] =
                permutation.into_iter().zip(orientation_delta.into_iter().map(|twist| twist % twists)).collect();
        }
        let span = locate(source, &["moves", &name]);
        definition.add(Turn { name, is_alias: false, transformation }, span)?;
    }
    let derived = |(name, algorithm): (String, serde_json::Value)| {
        let span = locate(source, &["derivedMoves", &name]);
        let algorithm = algorithm
            .as_str()
            .ok_or_else(|| wrong(format!("cannot read the move `{name}`"), span, "expected a string"))?;
        Ok::<_, Diagnostic>(Derived { algorithm: algorithm.into(), name, is_alias: false, span })
    };
    definition.derive(puzzle.derived_moves.into_iter().flatten().map(derived).try_collect()?)?;
    definition.check(source.whole()).map(|()| definition)
}

fn set(source: &Source, orbit: &Orbit, pattern: &Pattern) -> Result<Set, Diagnostic> {
    let Orbit { orbit_name: name, num_pieces: size, num_orientations: twists } = orbit;
    if !(1..=LARGEST).contains(size) || !(1..=MOST_TWISTS).contains(twists) {
        let label = format!("expected 1 to {LARGEST} pieces, and 1 to {MOST_TWISTS} orientations");
        return Err(wrong(
            format!("the orbit `{name}` is too small or too large"),
            locate(source, &["orbits", name]),
            label,
        ));
    }
    let span = locate(source, &["defaultPattern", name]);
    let misfit = || {
        wrong(
            format!("the default pattern must give all {size} pieces of `{name}`"),
            span,
            "with an orientation for each",
        )
    };
    let Contents { pieces, orientation, orientation_mod } = pattern.get(name).ok_or_else(misfit)?;
    let moduli = orientation_mod.clone().unwrap_or_else(|| vec![0; *size]);
    if [pieces.len(), orientation.len(), moduli.len()] != [*size; 3] {
        return Err(misfit());
    }
    if moduli.iter().any(|&modulus| modulus > 0 && twists % modulus != 0) {
        return Err(wrong(
            format!("each `orientationMod` of `{name}` must divide {twists}"),
            span,
            "one here does not",
        ));
    }
    let slot =
        |at: usize| (usize::from(pieces[at]) + 1, orientation[at], if moduli[at] == 0 { *twists } else { moduli[at] });
    Set::new(name, *twists, &(0..*size).map(slot).collect_vec(), span)
}
