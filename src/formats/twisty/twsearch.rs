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
        // A piece with one twist is given another, to say that the move turns it.
        let slots = self.state(usize::from(!is_newer), set.twists.max(2))?;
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
            Ok((source - 1, slots[if is_newer { at } else { source - 1 }].1.ok_or_else(unknown)? % set.twists))
        };
        slots.iter().enumerate().map(slot).collect()
    }
}

pub fn read(source: &Source, title: &str) -> Result<Definition, Diagnostic> {
    let (comments, lines): (Vec<Line>, Vec<Line>) =
        lines(source, &source.text).partition(|line| line.text.starts_with('#'));
    let is_own = |line: &&Line| line.text != QUARTER_TURNS && !line.text.starts_with(ENCLOSED);
    let words = |line: &Line| line.text.strip_prefix("# ").unwrap_or(&line.text[1..]).to_owned();
    let definition = Definition {
        title: title.into(),
        half_turns: comments.iter().all(|line| line.text != QUARTER_TURNS),
        comments: comments.iter().filter(is_own).map(words).collect(),
        sets: Vec::new(),
        turns: Vec::new(),
        banned: Vec::new(),
        blocks: Vec::new(),
        spins: Vec::new(),
    };
    let mut reader =
        Reader { lines: lines.into_iter(), definition, sizes: Vec::new(), derived: Vec::new(), is_solved: false };
    while let Some(line) = reader.lines.next() {
        reader.command(&line)?;
    }
    let Reader { mut definition, derived, .. } = reader;
    if let Some(sequence) = derived.first().filter(|_| !definition.blocks.is_empty()) {
        return Err(wrong(
            "a sequence cannot be named in a file with a `Block`",
            sequence.span,
            "a block may stop it half way",
        )
        .help("remove it, and use its moves"));
    }
    definition.derive(derived)?;
    definition.check(source.whole())?;
    Ok(definition)
}

struct Reader<'a> {
    lines: std::vec::IntoIter<Line<'a>>,
    definition: Definition,
    /// The name and size of each set.
    sizes: Vec<(&'a str, usize)>,
    derived: Vec<Derived>,
    /// Whether the solved state has been read.
    is_solved: bool,
}

impl<'a> Reader<'a> {
    fn command(&mut self, line: &Line<'a>) -> Result<(), Diagnostic> {
        let Word { text: keyword, span } = line.words[0];
        match keyword {
            "Name" => {
                self.definition.title = line.text[keyword.len()..].trim().into();
                Ok(())
            }
            "Set" | "Solved" | "StartState" if self.is_solved => {
                Err(wrong("this must come before the solved state", span, "it comes after"))
            }
            "Set" => self.set(line),
            "Solved" | "StartState" => self.solved(line, usize::from(keyword == "Solved")),
            "Move" | "MoveTransformation" | "MoveSequence" | "MoveAlias" | "Illegal" | "Block" if !self.is_solved => {
                Err(wrong("this must come after the solved state", span, "there is none yet")
                    .help("add `Solved` and `End`"))
            }
            "Move" | "MoveTransformation" => self.turn(line, keyword != "Move"),
            "MoveSequence" | "MoveAlias" if line.words.len() > 2 => {
                self.derived.push(Derived {
                    name: line.words[1].text.into(),
                    algorithm: algorithm(&line.words[2..]),
                    is_alias: keyword == "MoveAlias",
                    span: line.span,
                });
                Ok(())
            }
            "Illegal" if line.words.len() > 3 => self.illegal(line),
            "MoveSequence" | "MoveAlias" | "Illegal" => {
                Err(wrong("this line is cut short", line.span, "expected more words"))
            }
            "Block" => self.definition.join(line, &mut self.lines),
            // It only says what a scramble would be allowed to leave unknown.
            "Ignore" => block(line, &mut self.lines, &self.sizes, str::to_owned).map(drop),
            "ForbiddenPairs" | "ForbiddenGroups" => {
                Err(wrong(format!("ksolve's `{keyword}` cannot be imported"), span, "this changes the puzzle")
                    .help("remove it, import the rest, and say it there with `require` or the goal"))
            }
            _ => {
                Err(wrong(format!("unknown command `{keyword}`"), span, "expected `Set`, `Solved`, `Move` or the like"))
            }
        }
    }

    fn set(&mut self, line: &Line<'a>) -> Result<(), Diagnostic> {
        let [name, size, twists] = line.arguments("Set NAME pieces orientations")?;
        let size = size.number("the size of a set", 1..=LARGEST)?;
        if self.sizes.iter().any(|(other, _)| *other == name.text) {
            return Err(wrong(format!("the set `{}` is declared twice", name.text), name.span, "again here"));
        }
        self.sizes.push((name.text, size));
        check_size(self.sizes.iter().map(|set| set.1), line.span)?;
        let twists = twists.number("the number of orientations", 1..=MOST_TWISTS)?;
        let slots = (1..=size).map(|piece| (piece, 0, twists)).collect_vec();
        self.definition.sets.push(Set::new(name.text, twists, &slots, line.span)?);
        Ok(())
    }

    /// `first` is the number that pieces count from.
    fn solved(&mut self, heading: &Line, first: usize) -> Result<(), Diagnostic> {
        self.is_solved = true;
        let given = block(heading, &mut self.lines, &self.sizes, str::to_owned)?;
        for (set, rows) in self.definition.sets.iter_mut().zip(given) {
            let Some(rows) = rows else { continue };
            let slot = |(piece, twist)| match twist {
                Some(twist) => (piece, twist, set.twists),
                None => (piece, 0, 1),
            };
            let slots = rows.state(first, set.twists)?.into_iter().map(slot).collect_vec();
            *set = Set::new(&set.name, set.twists, &slots, rows.pieces.span)?;
        }
        Ok(())
    }

    fn turn(&mut self, heading: &Line, is_newer: bool) -> Result<(), Diagnostic> {
        let [name] = heading.arguments("Move NAME")?;
        let sets = &self.definition.sets;
        let mut transformation = Transformation::identity(sets);
        for (at, rows) in block(heading, &mut self.lines, &self.sizes, str::to_owned)?.into_iter().enumerate() {
            if let Some(rows) = rows {
                transformation.0[at] = rows.transformation(is_newer, &sets[at])?;
                let spun = rows.twists.iter().flat_map(|row| row.words.iter().positions(|twist| twist.text != "0"));
                self.definition
                    .spins
                    .extend(spun.filter(|_| sets[at].twists == 1).map(|slot| (name.text.into(), at, slot)));
            }
        }
        self.definition.add(Turn { name: name.text.into(), is_alias: false, transformation }, name.span)
    }

    fn illegal(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let name = line.words[1];
        let set = self.sizes.iter().position(|set| set.0 == name.text);
        let set = set.ok_or_else(|| wrong(format!("unknown set `{}`", name.text), name.span, "not declared"))?;
        let slot = line.words[2].number("a slot", 1..=self.sizes[set].1)? - 1;
        for piece in &line.words[3..] {
            self.definition.banned.push((set, slot, piece.number("a piece", 1..=LARGEST)?));
        }
        Ok(())
    }
}

/// Outside a commutator, any number of commas may part two moves.
fn algorithm(words: &[Word]) -> String {
    let text = words.iter().map(|word| word.text).join(" ");
    if text.contains('[') { text } else { text.replace(',', " ") }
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
