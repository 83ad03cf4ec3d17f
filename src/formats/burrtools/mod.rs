//! BurrTools' `.xmpuzzle`: shapes, and problems that put some of them together into another.

mod mirrors;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use roxmltree::{Document, Node};

use super::page::{Names, Page, list};
use super::{usable, wrong};
use crate::diagnostic::{Code, Diagnostic, Source, Span};
use crate::meaning::MOST_PLACES;

/// Enough for the 63 colours of pieces and the 63 of results, if no two of them fit.
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789\
    αβγδεζηθικλμνξοπρστυφχψωабвгдежзийклмнопрстуфхцчшщъыьэюяБГДЖЗИЛПФЦЧШЩ";
/// By the number that a file gives.
const GRIDS: [&str; 5] = ["cubes", "triangular prisms", "spheres", "rhombic tetrahedra", "tetrahedra and octahedra"];
const MOST_COLOURS: usize = 63;
/// A longer picture is drawn over several lines.
const LONGEST_INLINE: usize = 80;

/// The letter of each colour.
type Letters = BTreeMap<usize, char>;

struct Voxel {
    /// z, y and x.
    at: [usize; 3],
    is_variable: bool,
    colour: usize,
}

struct Problem {
    name: String,
    board: String,
    /// The cells that may stay empty, if any of them has a colour and so cannot be drawn as `?`.
    optional: Option<String>,
    /// Each with its name, its picture and its options.
    pieces: Vec<(String, String, String)>,
    /// Whether BurrTools may take assemblies for mirror images that puzc counts apart.
    mirrors_differ: bool,
    /// Whether some shape has only some of its copies in a group, which a piece cannot say.
    has_lost_groups: bool,
}

/// One shape of a problem, and how many copies of it may be used.
struct Part {
    name: String,
    voxels: Vec<Voxel>,
    least: usize,
    most: usize,
    group: Option<usize>,
}

impl Part {
    fn has_range(&self) -> bool {
        self.least < self.most
    }

    /// Nothing, or a `with`.
    fn options(&self) -> String {
        let copies = if self.has_range() { format!("{}..={}", self.least, self.most) } else { self.most.to_string() };
        let copies = (copies != "1").then(|| format!("copies = {copies}"));
        let options = copies.into_iter().chain(self.group.map(|group| format!("group = {group}"))).join(", ");
        if options.is_empty() { options } else { format!(" with {options}") }
    }
}

struct Reader<'a> {
    source: &'a Source,
    shapes: Vec<Node<'a, 'a>>,
    has_spheres: bool,
}

fn children<'a>(node: Node<'a, 'a>, parent: &'a str, child: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    let parents = node.children().filter(move |it| it.has_tag_name(parent));
    parents.flat_map(|it| it.children()).filter(move |it| it.has_tag_name(child))
}

pub fn import(source: &Source, title: &str, warnings: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let document = Document::parse(&source.text).map_err(|error| {
        let line = source.line((error.pos().row as usize).clamp(1, source.line_of(source.text.len())));
        wrong("this is not a whole BurrTools file", Span::new(source.id, line), error.to_string())
    })?;
    let root = document.root_element();
    let mut reader = Reader { source, shapes: children(root, "shapes", "voxel").collect(), has_spheres: false };
    if !root.has_tag_name("puzzle") {
        return Err(reader.wrong(root, "this is not a BurrTools file", "expected `<puzzle>`"));
    }
    if let Some(grid) = root.children().find(|it| it.has_tag_name("gridType")) {
        let kind = GRIDS.get(reader.number(grid, "type", Some(0))?).copied().unwrap_or("an unknown kind of cell");
        if !["cubes", "spheres"].contains(&kind) {
            let label = "only cubes and spheres can be imported";
            return Err(reader.wrong(grid, &format!("a board cannot be made of {kind}"), label));
        }
        reader.has_spheres = kind == "spheres";
    }
    let problems = children(root, "problems", "problem").map(|problem| reader.problem(problem)).collect_vec();
    if problems.is_empty() {
        let label = "add one in BurrTools, with a result and pieces";
        return Err(reader.wrong(root, "this file has no problem in it", label));
    }
    let mut left_out = Vec::new();
    let problems = usable(problems, &mut left_out)?;
    let (grid, caveat) = match reader.has_spheres {
        true => ("spheres", "puzc counts assemblies of spheres, and does not test whether they come apart"),
        false => ("cubic", "puzc counts assemblies, and tests whether they come apart only with `--apart`"),
    };
    warnings.push(Diagnostic::new(Code::ImportCaveat, caveat).help(comparison(&problems)));
    left_out.extend(problems.iter().filter(|(_, problem)| problem.has_lost_groups).map(|(number, _)| {
        let message = format!("in problem {number}, a group that holds only some copies of a shape is left out");
        Diagnostic::new(Code::ImportCaveat, message).help("`--apart` parts those pieces too, so it may find fewer")
    }));
    let mut page = Page::titled(title);
    let comment = root.children().find(|it| it.has_tag_name("comment")).and_then(|it| it.text());
    page.comment("", comment.unwrap_or("").trim());
    page.comment("", &format!("From BurrTools: {caveat}."));
    left_out.iter().for_each(|warning| page.comment("", &warning.message));
    warnings.extend(left_out);
    write(&mut page, grid, &problems);
    Ok(page.0)
}

fn comparison(problems: &[(usize, Problem)]) -> String {
    let differing = problems.iter().filter(|(_, problem)| problem.mirrors_differ).map(|(number, _)| number).join(", ");
    if differing.is_empty() {
        return "BurrTools' own number of assemblies is `distinct`".into();
    }
    format!(
        "BurrTools may give fewer assemblies than `distinct` in problem {differing}: it counts an assembly and its \
         mirror image as one even though some piece has no mirror twin with the same copies"
    )
}

fn write(page: &mut Page, grid: &str, problems: &[(usize, Problem)]) {
    page.line(format!("\nparam problem in {} = {}\n", list(problems.iter().map(|it| it.0)), problems[0].0));
    if let [(_, only)] = problems {
        page.comment("", &only.name);
        let optional = only.optional.as_ref().map_or_else(String::new, |cells| format!(", optional = {cells}"));
        page.line(format!("board {} with grid = {grid}{optional}", only.board));
    } else {
        page.line("board [");
        for (number, problem) in problems {
            page.comment("    ", &problem.name);
            page.line(format!("    {number}: {},", problem.board));
        }
        if problems.iter().any(|(_, problem)| problem.optional.is_some()) {
            page.line(format!("][problem] with grid = {grid}, optional = ["));
            for (number, problem) in problems {
                page.line(format!("    {number}: {},", problem.optional.as_deref().unwrap_or("\"\"")));
            }
            page.line("][problem]");
        } else {
            page.line(format!("][problem] with grid = {grid}"));
        }
    }
    let mut names = Names::default();
    for (number, problem) in problems {
        let condition = if problems.len() > 1 { format!(" where problem == {number}") } else { String::new() };
        for (name, picture, options) in &problem.pieces {
            page.line(format!("\npiece {}{condition} = {picture}{options}", names.fresh(name, "S")));
        }
    }
}

impl Reader<'_> {
    fn wrong(&self, node: Node, message: &str, label: &str) -> Diagnostic {
        let start = node.range().start;
        let end = self.source.text[start..].find('>').map_or(start, |end| start + end + 1);
        wrong(message, Span::new(self.source.id, start..end), label)
    }

    fn number(&self, node: Node, attribute: &str, default: Option<usize>) -> Result<usize, Diagnostic> {
        let number = node.attribute(attribute).map_or(default, |text| text.trim().parse().ok());
        number.ok_or_else(|| {
            self.wrong(node, &format!("`{attribute}` must be a number here"), "it is missing, or something else")
        })
    }

    fn voxels(&self, shape: Node) -> Result<Vec<Voxel>, Diagnostic> {
        let x = self.number(shape, "x", None)?;
        let y = self.number(shape, "y", None)?;
        let z = self.number(shape, "z", None)?;
        let mut voxels = Vec::new();
        let mut count = 0;
        let mut letters = shape.text().unwrap_or("").chars().filter(|letter| !letter.is_whitespace()).peekable();
        while let Some(letter) = letters.next() {
            let digits: String = letters.peeking_take_while(char::is_ascii_digit).collect();
            let colour =
                if digits.is_empty() { Some(0) } else { digits.parse().ok().filter(|&colour| colour <= MOST_COLOURS) };
            let Some(colour) = colour.filter(|_| "_#+".contains(letter) && x > 0 && y > 0) else {
                return Err(self.wrong(
                    shape,
                    &format!("`{letter}{digits}` is not a cell of this shape"),
                    "expected `_`, `#` or `+`, and a colour to 63",
                ));
            };
            voxels.extend((letter != '_').then(|| Voxel {
                at: [count / x / y, count / x % y, count % x],
                is_variable: letter == '+',
                colour,
            }));
            count += 1;
        }
        // As in BurrTools, the cells between spheres hold nothing, whatever the file says.
        voxels.retain(|voxel| !self.has_spheres || voxel.at.iter().sum::<usize>() % 2 == 0);
        match voxels.len() {
            _ if x.checked_mul(y).and_then(|area| area.checked_mul(z)) != Some(count) => Err(self.wrong(
                shape,
                &format!("this shape has {count} cells, not {x} x {y} x {z}"),
                "its size is given here",
            )),
            1..=MOST_PLACES => Ok(voxels),
            0 => Err(self.wrong(shape, "this shape is empty", "it is used in a problem")),
            _ => Err(self.wrong(shape, "this shape is too large: the limit is 65,536 cells", "here")),
        }
    }

    fn problem(&self, problem: Node) -> Result<Problem, Diagnostic> {
        let shape = |user: Node| {
            let id = self.number(user, "id", None)?;
            let shape = self
                .shapes
                .get(id)
                .ok_or_else(|| self.wrong(user, "this names no shape", "not set, or out of range"))?;
            Ok::<_, Diagnostic>((id, *shape, self.voxels(*shape)?))
        };
        let result = problem.children().find(|it| it.has_tag_name("result"));
        let (_, _, board) =
            shape(result.ok_or_else(|| self.wrong(problem, "this problem has no result", "expected `<result>`"))?)?;
        let mut parts = Vec::new();
        let mut has_lost_groups = false;
        for entry in children(problem, "shapes", "shape") {
            let (id, node, voxels) = shape(entry)?;
            if voxels.iter().any(|voxel| voxel.is_variable) {
                return Err(self.wrong(node, "a piece cannot have variable cells", "only a result can"));
            }
            let count = self.number(entry, "count", Some(1))?;
            let least = self.number(entry, "min", Some(count))?;
            let most = self.number(entry, "max", Some(count))?;
            if least > most || most >= MOST_PLACES {
                return Err(self.wrong(entry, &format!("a piece cannot have from {least} to {most} copies"), "here"));
            }
            let name = node.attribute("name").map_or_else(|| format!("S{}", id + 1), String::from);
            let groups = self.groups(entry, most)?;
            let group = groups.iter().exactly_one().ok().filter(|(_, count)| *count >= most).map(|(group, _)| *group);
            has_lost_groups |= group.is_none() && !groups.is_empty();
            parts.push(Part { name, voxels, least, most, group });
        }
        let least_volume = parts.iter().map(|part| part.least * part.voxels.len()).sum();
        let most_holes =
            board.iter().filter(|voxel| voxel.is_variable).count().min(board.len().saturating_sub(least_volume));
        if parts.iter().any(Part::has_range) && self.number(problem, "maxHoles", Some(usize::MAX))? < most_holes {
            return Err(self.wrong(
                problem,
                "a board cannot limit its empty cells, as `maxHoles` does",
                "remove the limit, or fix the counts",
            ));
        }
        let (piece_letters, board_letters) =
            self.letters(problem, &board, parts.iter().flat_map(|part| &part.voxels))?;
        let drawn = |voxels: &[Voxel], letters: &Letters| {
            let plain = |voxel: &Voxel| if voxel.is_variable { '?' } else { '#' };
            picture(voxels, |voxel| letters.get(&voxel.colour).copied().unwrap_or(plain(voxel)))
        };
        let piece = |part: &Part| (part.name.clone(), drawn(&part.voxels, &piece_letters), part.options());
        let needs_optional = board.iter().any(|voxel| voxel.is_variable && voxel.colour > 0);
        Ok(Problem {
            name: problem.attribute("name").unwrap_or("").into(),
            board: drawn(&board, &board_letters),
            optional: needs_optional.then(|| picture(&board, |voxel| if voxel.is_variable { '?' } else { '.' })),
            pieces: parts.iter().map(piece).collect(),
            mirrors_differ: mirrors::differ(&board, &parts),
            has_lost_groups,
        })
    }

    /// The groups that a shape is in, each with how many of its copies. Group 0 is none.
    fn groups(&self, entry: Node, copies: usize) -> Result<Vec<(usize, usize)>, Diagnostic> {
        let mut groups = vec![(self.number(entry, "group", Some(0))?, copies)];
        for part in entry.children().filter(|it| it.has_tag_name("group")) {
            groups.push((self.number(part, "group", None)?, self.number(part, "count", None)?));
        }
        groups.retain(|&(group, count)| group > 0 && count > 0);
        Ok(groups)
    }

    /// A letter for each colour of the pieces and of the result, the same just where the two fit.
    fn letters<'v>(
        &self,
        problem: Node,
        board: &[Voxel],
        pieces: impl Iterator<Item = &'v Voxel>,
    ) -> Result<(Letters, Letters), Diagnostic> {
        let on_pieces: BTreeSet<usize> = pieces.map(|voxel| voxel.colour).filter(|&colour| colour > 0).collect();
        let on_board: BTreeSet<usize> = board.iter().map(|voxel| voxel.colour).filter(|&colour| colour > 0).collect();
        let mut fits = BTreeSet::new();
        for pair in children(problem, "bitmap", "pair") {
            fits.insert((
                self.number(pair, "piece", None)?.saturating_add(1),
                self.number(pair, "result", None)?.saturating_add(1),
            ));
        }
        fits.retain(|(piece, result)| on_pieces.contains(piece) && on_board.contains(result));
        if !fits.iter().map(|fit| fit.0).all_unique() || !fits.iter().map(|fit| fit.1).all_unique() {
            return Err(self.wrong(
                problem,
                "a colour cannot fit some other colours but not the rest",
                "each must fit one at most",
            ));
        }
        let mut letters = LETTERS.chars();
        let board: Letters = on_board.into_iter().zip(letters.by_ref()).collect();
        let mut letter =
            |piece| fits.iter().find(|fit| fit.0 == piece).map(|fit| board[&fit.1]).or_else(|| letters.next());
        let pieces = on_pieces.into_iter().filter_map(|piece| Some((piece, letter(piece)?))).collect();
        Ok((pieces, board))
    }
}

/// A string with the layers one under another, and no margin.
fn picture(voxels: &[Voxel], mark: impl Fn(&Voxel) -> char) -> String {
    let [layers, rows, columns] = [0, 1, 2].map(|axis| {
        let (low, high) = voxels.iter().map(|voxel| voxel.at[axis]).minmax().into_option().unwrap_or_default();
        low..=high
    });
    let marks: BTreeMap<[usize; 3], char> = voxels.iter().map(|voxel| (voxel.at, mark(voxel))).collect();
    let row = |z, y| columns.clone().map(|x| marks.get(&[z, y, x]).unwrap_or(&'.')).collect::<String>();
    let drawn = |between_rows, between_layers| {
        layers.clone().map(|z| rows.clone().map(|y| row(z, y)).join(between_rows)).join(between_layers)
    };
    let short = drawn("/", "|");
    if short.len() <= LONGEST_INLINE {
        format!("\"{short}\"")
    } else {
        format!("\"\"\"\n    {}\n    \"\"\"", drawn("\n    ", "\n\n    "))
    }
}
