//! The options of a `show` that put marks on a grid.

use rustc_hash::FxHashMap;

use super::{Marks, SIDES, Stroke};
use crate::diagnostic::Code;
use crate::meaning::{Fallible, Fault, Layout, Value};
use crate::picture::show::{entries, frames, words};
use crate::picture::{Arrangement, Ink, Panel};

pub const OPTIONS: [&str; 10] =
    ["clues", "notes", "regions", "cages", "lines", "links", "top", "bottom", "left", "right"];

const MOST_STRANDS: i64 = 4;

/// The panel's cells must be settled. `option` may hold places. If it is wrong, nothing changes.
pub fn mark(panel: &mut Panel, name: &str, option: &Value, layout: &Layout, state: &[u16]) -> Fallible<()> {
    let numbers: FxHashMap<&Value, usize> = panel.items.iter().map(|item| &item.key).zip(0..).collect();
    let item = |key: &Value| {
        let missing = || Fault::new(Code::WrongValue, format!("nothing that is shown has the index `{}`", key.brief()));
        numbers.get(key).copied().ok_or_else(missing)
    };
    let read = layout.read(option, state);
    let mut marks = panel.marks.clone().unwrap_or_default();
    match name {
        "clues" | "notes" => {
            let texts =
                entries(listed(&read)?).into_iter().map(|(key, value)| Ok((item(&key)?, several(&value).join(" "))));
            for (at, text) in texts.collect::<Fallible<Vec<_>>>()? {
                let item = &mut panel.items[at];
                *if name == "clues" { &mut item.clue } else { &mut item.corner } = text;
            }
        }
        "regions" => marks.regions = groups(panel, &read, &item)?,
        "cages" => marks.cages = groups(panel, &read, &item)?,
        "links" => marks.links.extend(strokes(option, layout, state, &item)?),
        "lines" => {
            let grid = Grid::of(panel, name)?;
            marks.lines.extend(strokes(option, layout, state, &|key| grid.corner(key))?);
        }
        _ => Grid::of(panel, name)?.margin(&mut marks, name, &read)?,
    }
    panel.marks = Some(marks);
    Ok(())
}

fn listed(option: &Value) -> Fallible<&Value> {
    if matches!(option, Value::List(_) | Value::Map(_)) { Ok(option) } else { Err(option.is_not("a map or a list")) }
}

/// A list, such as of runs, is a word for each item. An empty one is 0, as on a nonogram.
fn several(value: &Value) -> Vec<String> {
    match value {
        Value::List(items) if items.is_empty() => vec!["0".into()],
        Value::List(items) => items.iter().map(words).collect(),
        _ => vec![words(value)],
    }
}

/// From lists of indices, or from a map of each index to the name of its group.
fn groups(panel: &Panel, option: &Value, item: &dyn Fn(&Value) -> Fallible<usize>) -> Fallible<Vec<Option<usize>>> {
    let mut groups = vec![None; panel.items.len()];
    if listed(option)?.contents().is_some_and(|items| items.keys().is_some()) {
        let mut numbers = FxHashMap::default();
        for (key, name) in entries(option) {
            let next = numbers.len();
            groups[item(&key)?] = Some(*numbers.entry(name).or_insert(next));
        }
    } else {
        for (number, members) in frames(panel, option)?.into_iter().enumerate() {
            members.into_iter().for_each(|at| groups[at] = Some(number));
        }
    }
    Ok(groups)
}

/// From a list of pairs, or from a map of each pair to whether it is drawn, or how many times.
fn strokes<End>(
    option: &Value,
    layout: &Layout,
    state: &[u16],
    end: &dyn Fn(&Value) -> Fallible<End>,
) -> Fallible<Vec<([End; 2], Stroke)>> {
    let items = listed(option)?.contents().expect("it is a list or a map");
    let stroke = |(at, content): (usize, &Value)| {
        let value = layout.read(content, state);
        let (pair, strands) = match (items.keys(), &value) {
            (None, pair) => (pair, 1),
            (Some(keys), Value::Bool(is_drawn, _)) => (&keys[at], i64::from(*is_drawn)),
            (Some(keys), count) => (&keys[at], count.int()?),
        };
        let Some([from, to]) = pair.contents().map(|ends| &ends[..]) else { return Err(pair.is_not("a pair of ends")) };
        let place = if let (Some(_), Value::Place(place)) = (items.keys(), content) { Some(*place) } else { None };
        Ok((
            [end(from)?, end(to)?],
            Stroke { strands: strands.clamp(0, MOST_STRANDS) as usize, place, ink: Ink::Plain },
        ))
    };
    items.iter().enumerate().map(stroke).collect()
}

/// The rows and the columns of a flat panel of squares.
struct Grid {
    first: [i64; 2],
    sizes: [i64; 2],
}

impl Grid {
    fn of(panel: &Panel, option: &str) -> Fallible<Self> {
        match (panel.arrangement, panel.extent()) {
            (Arrangement::Squares, [..=1, rows, columns]) => Ok(Self { first: panel.origin, sizes: [rows, columns] }),
            _ => Err(Fault::new(Code::WrongOption, format!("`{option}` needs a flat grid of squares"))),
        }
    }

    fn corner(&self, key: &Value) -> Fallible<[usize; 2]> {
        let Some([row, column]) = key.contents().map(|parts| &parts[..]) else {
            return Err(key.is_not("a corner `(row, column)`"));
        };
        let outside = || Fault::new(Code::WrongValue, format!("the grid has no corner `{key}`"));
        self.along(0, row.int()?, 1).zip(self.along(1, column.int()?, 1)).map(<[usize; 2]>::from).ok_or_else(outside)
    }

    /// The number from 0 of a row or a column, which may be so far beyond the last.
    fn along(&self, axis: usize, number: i64, beyond: i64) -> Option<usize> {
        let number = number.checked_sub(self.first[axis])?;
        (0..self.sizes[axis] + beyond).contains(&number).then_some(number as usize)
    }

    fn margin(&self, marks: &mut Marks, name: &str, option: &Value) -> Fallible<()> {
        let side = SIDES.iter().position(|side| *side == name).expect("every other option is a side");
        let (axis, noun) = if side < 2 { (1, "column") } else { (0, "row") };
        let items = listed(option)?.contents().expect("it is a list or a map");
        for (at, value) in items.iter().enumerate() {
            let number = items.keys().map_or(Ok(self.first[axis].saturating_add(at as i64)), |keys| keys[at].int())?;
            let outside = || Fault::new(Code::WrongValue, format!("the grid has no {noun} {number}"));
            marks.margins[side].insert(self.along(axis, number, 0).ok_or_else(outside)?, several(value));
        }
        Ok(())
    }
}
