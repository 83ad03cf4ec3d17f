//! twsearch's `.tws` and ksolve's `.def`.

use itertools::Itertools;

use super::algorithm::Derived;
use super::transformation::Transformation;
use super::{Definition, LARGEST, MOST_TWISTS, Set, Turn};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::formats::words::{Line, Word, lines};
use crate::formats::wrong;
use crate::meaning::MOST_PLACES;

/// The format has no metric and no start, so an export says these in comments.
pub const QUARTER_TURNS: &str = "# Quarter turns: give twsearch the option -q.";
pub const ENCLOSED: &str = "#| ";

/// The scramble file that an export keeps in its comments.
pub fn enclosed_scramble(source: &Source) -> Option<String> {
    let text = source.text.lines().map(|line| line.strip_prefix(ENCLOSED).unwrap_or("")).join("\n");
    text.trim_start().starts_with("Scramble ").then_some(text)
}

/// The rows that a block gives for one set.
#[derive(Clone)]
pub struct Rows<'a> {
    pub pieces: Line<'a>,
    pub twists: Option<Line<'a>>,
}

/// Reads up to `End`. `sets` gives the name and size of each set, and so the order of the result.
pub fn block<'a>(
    heading: &Line,
    lines: &mut impl Iterator<Item = Line<'a>>,
    sets: &[(&str, usize)],
    normal_name: impl Fn(&str) -> String,
) -> Result<Vec<Option<Rows<'a>>>, Diagnostic> {
    let mut lines = lines.peekable();
    let mut found = vec![None; sets.len()];
    loop {
        let line = lines.next().ok_or_else(|| wrong("this block has no `End`", heading.span, "the file ends first"))?;
        if line.text == "End" {
            return Ok(found);
        }
        let Some(set) = sets.iter().position(|(name, _)| *name == normal_name(line.text)) else {
            let names = sets.iter().map(|(name, _)| format!("`{name}`")).join(", ");
            return Err(wrong("expected the name of a set, or `End`", line.span, "found this")
                .help(format!("the sets are {names}")));
        };
        let mut row = || {
            let Some(row) =
                lines.next_if(|row| row.text.starts_with(|first: char| first.is_ascii_digit() || first == '?'))
            else {
                return Ok(None);
            };
            let (name, size) = sets[set];
            if row.words.len() == size {
                Ok(Some(row))
            } else {
                Err(wrong(format!("`{name}` has {size} slots"), row.span, format!("{} numbers", row.words.len())))
            }
        };
        let pieces =
            row()?.ok_or_else(|| wrong("this set has no row of pieces", line.span, "expected one after it"))?;
        if found[set].replace(Rows { pieces, twists: row()? }).is_some() {
            return Err(wrong("this block has a set twice", line.span, "again here"));
        }
    }
}

impl Rows<'_> {
    /// Each slot's piece, from 1, and its twist, or `None` for `?`. `first` is the number that pieces count from.
    pub fn state(&self, first: usize, twists: usize) -> Result<Vec<(usize, Option<usize>)>, Diagnostic> {
        let slot = |(at, piece): (usize, &Word)| {
            if piece.text.starts_with('?') {
                return Err(wrong("a state cannot have unknown pieces", piece.span, "ksolve's `?` has no counterpart"));
            }
            let twist = self.twists.as_ref().map_or(Word { text: "0", ..*piece }, |row| row.words[at]);
            let twist = (twist.text != "?").then(|| twist.number("a twist", 0..=twists - 1)).transpose()?;
            Ok((piece.number("a piece", first..=LARGEST - 1 + first)? + 1 - first, twist))
        };
        self.pieces.words.iter().enumerate().map(slot).collect()
    }

    /// ksolve counts from 1 and lists twists by the slot that a piece leaves; the newer form does neither.
    fn transformation(&self, is_newer: bool, set: &Set) -> Result<Vec<(usize, usize)>, Diagnostic> {
        let slots = self.state(usize::from(!is_newer), set.twists)?;
        if !slots.iter().map(|slot| slot.0).sorted().eq(1..=slots.len()) {
            return Err(wrong("a move must list each slot once", self.pieces.span, "this is not a permutation"));
        }
        let unknown = || {
            wrong(
                "a move cannot have `?` for a twist",
                self.twists.as_ref().unwrap_or(&self.pieces).span,
                "in this row",
            )
        };
        let slot = |(at, &(source, _)): (usize, &(usize, _))| {
            Ok((source - 1, slots[if is_newer { at } else { source - 1 }].1.ok_or_else(unknown)?))
        };
        slots.iter().enumerate().map(slot).collect()
    }
}

pub fn read(source: &Source, title: &str) -> Result<Definition, Diagnostic> {
    let (comments, lines): (Vec<Line>, Vec<Line>) =
        lines(source, &source.text).partition(|line| line.text.starts_with('#'));
    let is_own = |line: &&Line| line.text != QUARTER_TURNS && !line.text.starts_with(ENCLOSED);
    let mut definition = Definition {
        title: title.into(),
        half_turns: comments.iter().all(|line| line.text != QUARTER_TURNS),
        comments: comments
            .iter()
            .filter(is_own)
            .map(|line| line.text[1..].strip_prefix(' ').unwrap_or(&line.text[1..]).into())
            .collect(),
        sets: Vec::new(),
        turns: Vec::new(),
        banned: Vec::new(),
    };
    let (mut lines, mut sizes, mut derived, mut is_solved) = (lines.into_iter(), Vec::new(), Vec::new(), false);
    while let Some(line) = lines.next() {
        let keyword = line.words[0];
        match keyword.text {
            "Name" => definition.title = line.text["Name".len()..].trim().into(),
            "Set" | "Solved" | "StartState" if is_solved => {
                return Err(wrong("this must come before the solved state", keyword.span, "it comes after"));
            }
            "Set" => {
                let [name, size, twists] = line.arguments("Set NAME pieces orientations")?;
                let size = size.number("the size of a set", 1..=LARGEST)?;
                if sizes.iter().any(|(other, _)| *other == name.text) {
                    return Err(wrong(format!("the set `{}` is declared twice", name.text), name.span, "again here"));
                }
                sizes.push((name.text, size));
                check_size(sizes.iter().map(|set| set.1), line.span)?;
                let twists = twists.number("the number of orientations", 1..=MOST_TWISTS)?;
                definition.sets.push(Set::new(
                    name.text,
                    twists,
                    &(1..=size).map(|piece| (piece, 0, twists)).collect_vec(),
                    line.span,
                )?);
            }
            "Solved" | "StartState" => {
                is_solved = true;
                for (set, rows) in definition.sets.iter_mut().zip(block(&line, &mut lines, &sizes, str::to_owned)?) {
                    let Some(rows) = rows else { continue };
                    let slots = rows.state(usize::from(keyword.text == "Solved"), set.twists)?.into_iter();
                    let slots =
                        slots.map(|(piece, twist)| (piece, twist.unwrap_or(0), twist.map_or(1, |_| set.twists)));
                    *set = Set::new(&set.name, set.twists, &slots.collect_vec(), rows.pieces.span)?;
                }
            }
            "Move" | "MoveTransformation" | "MoveSequence" | "MoveAlias" | "Illegal" if !is_solved => {
                return Err(wrong("this must come after the solved state", keyword.span, "there is none yet")
                    .help("add `Solved` and `End`"));
            }
            "Move" | "MoveTransformation" => {
                let [name] = line.arguments("Move NAME")?;
                let mut transformation = Transformation::identity(&definition.sets);
                for (at, rows) in block(&line, &mut lines, &sizes, str::to_owned)?.into_iter().enumerate() {
                    if let Some(rows) = rows {
                        transformation.0[at] = rows.transformation(keyword.text != "Move", &definition.sets[at])?;
                    }
                }
                definition.add(Turn { name: name.text.into(), is_alias: false, transformation }, name.span)?;
            }
            "MoveSequence" | "MoveAlias" if line.words.len() > 2 => {
                let algorithm = line.words[2..].iter().map(|word| word.text.replace(',', " ")).join(" ");
                derived.push(Derived {
                    name: line.words[1].text.into(),
                    algorithm,
                    is_alias: keyword.text == "MoveAlias",
                    span: line.span,
                });
            }
            "Illegal" if line.words.len() > 3 => {
                let name = line.words[1];
                let set = sizes.iter().position(|set| set.0 == name.text);
                let set =
                    set.ok_or_else(|| wrong(format!("unknown set `{}`", name.text), name.span, "not declared"))?;
                let slot = line.words[2].number("a slot", 1..=sizes[set].1)? - 1;
                for piece in &line.words[3..] {
                    definition.banned.push((set, slot, piece.number("a piece", 1..=LARGEST)?));
                }
            }
            "MoveSequence" | "MoveAlias" | "Illegal" => {
                return Err(wrong("this line is cut short", line.span, "expected more words"));
            }
            "Ignore" | "Block" | "ForbiddenPairs" | "ForbiddenGroups" => {
                return Err(wrong(
                    format!("ksolve's `{}` cannot be imported", keyword.text),
                    keyword.span,
                    "this changes the puzzle",
                )
                .help("remove it, import the rest, and say it there with `require` or the goal"));
            }
            _ => {
                return Err(wrong(
                    format!("unknown command `{}`", keyword.text),
                    keyword.span,
                    "expected `Set`, `Solved`, `Move` or the like",
                ));
            }
        }
    }
    definition.derive(derived)?;
    definition.check(source.whole()).map(|()| definition)
}

pub fn check_size(sizes: impl Iterator<Item = usize>, span: Span) -> Result<(), Diagnostic> {
    if sizes.sum::<usize>() > MOST_PLACES {
        Err(wrong("too many slots: the limit is 65,536", span, "this passes it"))
    } else {
        Ok(())
    }
}

impl Definition {
    pub(super) fn check(&self, whole: Span) -> Result<(), Diagnostic> {
        let end = Span { start: whole.end, ..whole };
        match (self.sets.is_empty(), self.turns.is_empty()) {
            (true, _) => Err(wrong("this file has no set of pieces", end, "it may be cut short, or in another format")),
            (_, true) => Err(wrong("this file has no move", end, "it may be cut short")),
            _ => Ok(()),
        }
    }
}
