//! KPuzzle definitions, in JSON.

use itertools::{Itertools, izip};
use num_integer::Integer;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::algorithm::Derived;
use super::transformation::Transformation;
use super::twsearch::check_size;
use super::writer::variable_name;
use super::{Definition, LARGEST, MOST_TWISTS, Set, Turn};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::formats::wrong;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KPuzzle {
    name: Option<String>,
    orbits: Vec<Orbit>,
    default_pattern: InOrder,
    moves: InOrder,
    derived_moves: Option<InOrder>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Orbit {
    orbit_name: String,
    num_pieces: Whole,
    num_orientations: Whole,
}

/// JavaScript has one kind of number, so to cubing.js `2.0` is 2.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Whole(usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if f64::from(number as u32) == number {
            Ok(Self(number as usize))
        } else {
            Err(format!("{number} is not a whole number in range"))
        }
    }
}

type InOrder = serde_json::Map<String, Value>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Contents {
    pieces: Vec<Whole>,
    orientation: Vec<Whole>,
    /// 0 stands for all the orientations of the orbit.
    orientation_mod: Option<Vec<Whole>>,
}

/// What a pattern says of one slot.
#[derive(Clone, Copy)]
pub struct Slot {
    /// From 1.
    pub piece: usize,
    pub twist: usize,
    /// How many twists of the piece can be told apart, if not all.
    pub modulus: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    permutation: Vec<Whole>,
    orientation_delta: Vec<Whole>,
}

/// `what` is "definition" or "pattern".
fn parse<T: DeserializeOwned>(source: &Source, what: &str) -> Result<T, Diagnostic> {
    serde_json::from_str(&source.text).map_err(|error| {
        let line = source.line(error.line().clamp(1, source.line_of(source.text.len())));
        let cause = error.to_string();
        let cause = cause.split([',']).next().unwrap_or("").split(" at line").next().unwrap_or("");
        wrong(format!("this is not a whole KPuzzle {what}"), Span::new(source.id, line), cause)
    })
}

/// Where the last of these keys stands, each looked for after the one before.
fn locate(source: &Source, keys: &[&str]) -> Span {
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
    check_size(puzzle.orbits.iter().map(|orbit| orbit.num_pieces.0), locate(source, &["orbits"]))?;
    if let Some(name) = puzzle.orbits.iter().map(|orbit| &orbit.orbit_name).duplicates().next() {
        return Err(wrong(
            format!("the orbit `{name}` is declared twice"),
            locate(source, &["orbits", name, name]),
            "again here",
        ));
    }
    let mut definition = Definition {
        title,
        comments: Vec::new(),
        half_turns: true,
        sets,
        turns: Vec::new(),
        banned: Vec::new(),
        blocks: Vec::new(),
        spins: Vec::new(),
    };
    // cubing.js looks among the derived moves only for a name that the moves lack.
    let mut derived_moves = puzzle.derived_moves.unwrap_or_default();
    derived_moves.retain(|name, _| !puzzle.moves.contains_key(name));
    for (name, changes) in puzzle.moves {
        let transformation = transformation(source, &name, changes, &definition.sets)?;
        let span = locate(source, &["moves", &name]);
        definition.add(Turn { name, is_alias: false, transformation }, span)?;
    }
    let derived = |(name, algorithm): (String, Value)| {
        let span = locate(source, &["derivedMoves", &name]);
        let algorithm = algorithm
            .as_str()
            .ok_or_else(|| wrong(format!("cannot read the move `{name}`"), span, "expected a string"))?;
        Ok::<_, Diagnostic>(Derived { algorithm: algorithm.into(), name, is_alias: false, span })
    };
    definition.derive(derived_moves.into_iter().map(derived).try_collect()?)?;
    definition.check(source.whole()).map(|()| definition)
}

/// cubing.js looks only at the orbits that are declared, so definitions that are cut down from others keep the rest.
/// But where a declared orbit is missing, a strange one is more likely misspelt.
fn check_orbits<'a>(
    given: &'a InOrder,
    declared: &[String],
    normal_name: impl Fn(&str) -> String,
    locate: impl Fn(&'a str) -> Span,
) -> Result<(), Diagnostic> {
    let missing = declared.iter().find(|name| given.keys().all(|key| normal_name(key) != **name));
    let strange = given.keys().find(|key| !declared.contains(&normal_name(key)));
    match missing.zip(strange) {
        Some((missing, strange)) => Err(wrong(format!("unknown orbit `{strange}`"), locate(strange), "not declared")
            .help(format!("correct it, or give `{missing}` too"))),
        None => Ok(()),
    }
}

fn transformation(source: &Source, name: &str, changes: Value, sets: &[Set]) -> Result<Transformation, Diagnostic> {
    let unreadable = |_| {
        let label = "expected a `permutation` and an `orientationDelta` for each orbit";
        wrong(format!("cannot read the move `{name}`"), locate(source, &["moves", name]), label)
    };
    let span = |orbit: &str| locate(source, &["moves", name, orbit]);
    let changes: InOrder = serde_json::from_value(changes).map_err(unreadable)?;
    check_orbits(&changes, &sets.iter().map(|set| set.name.clone()).collect_vec(), str::to_owned, span)?;
    let mut transformation = Transformation::identity(sets);
    for (set, slots) in sets.iter().zip(&mut transformation.0) {
        let Some(change) = changes.get(&set.name) else { continue };
        let Change { permutation, orientation_delta } = Change::deserialize(change).map_err(unreadable)?;
        let size = slots.len();
        if !permutation.iter().map(|source| source.0).sorted().eq(0..size) || orientation_delta.len() != size {
            let message = format!("`{name}` must list each of the {size} slots of `{}` once", set.name);
            return Err(wrong(message, span(&set.name), "with a twist for each"));
        }
        *slots =
            izip!(permutation, orientation_delta).map(|(source, twist)| (source.0, twist.0 % set.twists)).collect();
    }
    Ok(transformation)
}

/// JSON has no comments, but one that comes first should get a message about JSON.
pub fn is_pattern(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '/']));
    lines.next().is_some_and(|line| line.starts_with('{')) && text.contains("\"pieces\"")
}

/// One orbit of a pattern.
pub struct Arrangement {
    /// Indexes the variables that were asked for.
    pub variable: usize,
    pub slots: Vec<Slot>,
    pub span: Span,
}

/// Reads a file that is one pattern, for a puzzle with these variables.
pub fn read_pattern(source: &Source, variables: &[String]) -> Result<Vec<Arrangement>, Diagnostic> {
    let pattern: InOrder = parse(source, "pattern")?;
    check_orbits(&pattern, variables, variable_name, |orbit| locate(source, &[orbit]))?;
    let mut arrangements = Vec::new();
    for (orbit, contents) in &pattern {
        if let Some(variable) = variables.iter().position(|name| *name == variable_name(orbit)) {
            let span = locate(source, &[orbit]);
            arrangements.push(Arrangement { variable, slots: slots(orbit, contents, span)?, span });
        }
    }
    Ok(arrangements)
}

fn slots(orbit: &str, contents: &Value, span: Span) -> Result<Vec<Slot>, Diagnostic> {
    let unreadable = |label: String| wrong(format!("cannot read the pattern of `{orbit}`"), span, label);
    let Contents { pieces, orientation, orientation_mod } =
        Contents::deserialize(contents).map_err(|error| unreadable(error.to_string()))?;
    let moduli = orientation_mod.unwrap_or_else(|| vec![Whole(0); pieces.len()]);
    if orientation.len() != pieces.len() || moduli.len() != pieces.len() {
        return Err(unreadable("its lists differ in length".into()));
    }
    let slot = |(Whole(piece), Whole(twist), Whole(modulus))| Slot {
        piece: piece.saturating_add(1),
        twist,
        modulus: (modulus > 0).then_some(modulus),
    };
    Ok(izip!(pieces, orientation, moduli).map(slot).collect())
}

impl Definition {
    /// A piece carries its `orientationMod` wherever it goes, so a scrambled pattern that hides twists hides them from
    /// the goal too.
    pub fn hide_twists(&mut self, pattern: &Source) -> Result<(), Diagnostic> {
        let variables = self.sets.iter().map(|set| variable_name(&set.name)).collect_vec();
        for Arrangement { variable, slots, span } in read_pattern(pattern, &variables)? {
            let set = &mut self.sets[variable];
            let mut with_moduli = with_moduli(&set.name, set.twists, &slots, span)?;
            for (piece, _, modulus) in &mut with_moduli {
                *modulus = modulus.gcd(set.moduli.get(piece).unwrap_or(&set.twists));
            }
            let hidden = Set::new(&set.name, set.twists, &with_moduli, span)?.moduli;
            for (piece, twist) in &mut set.solved {
                if let Some(&modulus) = hidden.get(piece) {
                    set.moduli.insert(*piece, modulus);
                    *twist %= modulus;
                }
            }
        }
        Ok(())
    }
}

/// The slots as `Set::new` takes them.
fn with_moduli(
    orbit: &str,
    twists: usize,
    slots: &[Slot],
    span: Span,
) -> Result<Vec<(usize, usize, usize)>, Diagnostic> {
    if slots.iter().filter_map(|slot| slot.modulus).any(|modulus| !twists.is_multiple_of(modulus)) {
        return Err(wrong(
            format!("each `orientationMod` of `{orbit}` must divide {twists}"),
            span,
            "one here does not",
        ));
    }
    Ok(slots.iter().map(|slot| (slot.piece, slot.twist, slot.modulus.unwrap_or(twists))).collect())
}

fn set(source: &Source, orbit: &Orbit, pattern: &InOrder) -> Result<Set, Diagnostic> {
    let Orbit { orbit_name: name, num_pieces: Whole(size), num_orientations: Whole(twists) } = orbit;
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
    let slots = slots(name, pattern.get(name).ok_or_else(misfit)?, span)?;
    if slots.len() != *size {
        return Err(misfit());
    }
    Set::new(name, *twists, &with_moduli(name, *twists, &slots, span)?, span)
}
