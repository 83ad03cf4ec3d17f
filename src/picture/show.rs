//! Lays out a value as a panel, as the options of a `show` say.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::{Arrangement, Colour, Item, Panel, sheet};
use crate::diagnostic::{Code, harmless};
use crate::meaning::tree::Show;
use crate::meaning::values::picture::Cell;
use crate::meaning::{Evaluator, Fallible, Fault, Layout, Value};

/// The label of `true`, among others.
pub(super) const ON: &str = "●";
const LONGEST_LABEL: usize = 40;
const LONGEST_ROW: usize = 32;
const LINE_WIDTH: usize = 78;
const MOST_ITEMS: usize = 1 << 16;
/// Cells that are spread wider than this are drawn in rows.
const MOST_AREA: i128 = 1 << 18;

pub(super) fn shown(evaluator: &mut Evaluator, show: &Show, state: &[u16]) -> Fallible<Panel> {
    let value = evaluator.eval(&show.value)?;
    if value.weight() as usize > 4 * MOST_ITEMS || value.contents().is_some_and(|items| items.len() > MOST_ITEMS) {
        return Err(Fault::new(Code::PastLimit, "this is too large to draw").at(show.value.span));
    }
    let (mut panel, values) = laid_out(&value, &evaluator.world.layout, state);
    if evaluator.world.project.first_unknown.is_some() && show.options.get("round").is_none() {
        sheet::shade(&mut panel);
    }
    let (marks, looks): (Vec<_>, Vec<_>) =
        show.options.0.iter().partition(|(name, _)| sheet::OPTIONS.contains(&name.text.as_str()));
    for (name, expr) in looks {
        evaluator.checked(expr, |option| apply(&mut panel, &values, &name.text, option))?;
    }
    let is_on = |evaluator: &mut Evaluator, flag: &str| match show.options.get(flag) {
        Some(expr) => evaluator.truth(expr, "a flag"),
        None => Ok(false),
    };
    panel.is_round = is_on(evaluator, "round")? || matches!(panel.arrangement, Arrangement::Ring | Arrangement::Oval);
    panel.is_under = is_on(evaluator, "under")?;
    let is_renamed = |&at: &usize| {
        let name = words(&values[at]);
        matches!(values[at], Value::Member(..) | Value::Text(_))
            && name.len() > 1
            && name != panel.items[at].label
            && !panel.items[at].is_vacant()
    };
    let renamed = (0..values.len()).unique_by(|&at| &values[at]).filter(is_renamed);
    panel.meanings = renamed.map(|at| (words(&values[at]).replace('_', " "), at)).sorted().collect();
    if is_on(evaluator, "numbered")? {
        panel.items.iter_mut().for_each(|item| item.note = words(&item.key));
    }
    if is_on(evaluator, "joined")? {
        join(&mut panel);
    }
    if !marks.is_empty() {
        panel.marks = Some(sheet::Marks::default());
    }
    let mut panel = settled(panel);
    for (name, expr) in marks {
        let option = evaluator.eval(expr)?;
        sheet::mark(&mut panel, &name.text, &option, &evaluator.world.layout, state)
            .map_err(|fault| fault.at(expr.span))?;
    }
    Ok(panel)
}

/// A value as it is drawn with no options.
pub(super) fn plain(caption: &str, value: &Value, layout: &Layout, state: &[u16]) -> Panel {
    settled(Panel { caption: printable(caption), ..laid_out(value, layout, state).0 })
}

/// Text from a file, on one short line.
pub fn printable(text: &str) -> String {
    let text = text.replace(['\n', '\t'], " ");
    match text.char_indices().nth(LONGEST_LABEL) {
        Some((end, _)) => format!("{}…", harmless(&text[..end])),
        None => harmless(&text).into_owned(),
    }
}

pub(super) fn words(value: &Value) -> String {
    printable(&match value {
        Value::Text(letters) => letters.iter().collect(),
        Value::Member(member, _) => member.name.clone(),
        _ => value.to_string(),
    })
}

/// The panel, and the value of each item.
fn laid_out(value: &Value, layout: &Layout, state: &[u16]) -> (Panel, Vec<Value>) {
    let entries = entries(value);
    let keys = entries.iter().map(|(key, _)| key).collect_vec();
    let cells = grid_of(&keys);
    let is_lone = value.contents().is_none();
    let mut items = Vec::new();
    let mut values = Vec::new();
    for (at, (key, content)) in entries.iter().enumerate() {
        let value = layout.read(content, state);
        let label = match value {
            Value::Bool(is_on, _) if !is_lone => if is_on { ON } else { "·" }.into(),
            _ => words(&value),
        };
        let is_word = matches!(value, Value::Text(_) | Value::Member(..)) && label.chars().all(char::is_alphabetic);
        items.push(Item {
            place: if let Value::Place(place) = content { Some(*place) } else { None },
            colour: Colour::parse(&label).filter(|_| is_word && label != "transparent"),
            note: if cells.is_some() || key.int().is_ok() { String::new() } else { words(key) },
            ..Item::new(cells.as_ref().map_or(in_rows(at, LONGEST_ROW), |cells| cells[at]), key.clone(), label)
        });
        values.push(value);
    }
    (Panel { items, is_list: cells.is_none(), ..Panel::default() }, values)
}

/// Each item with its index. A list of lists is a table.
pub(super) fn entries(value: &Value) -> Vec<(Value, Value)> {
    let (Value::List(items) | Value::Map(items)) = value else { return vec![(0usize.into(), value.clone())] };
    if let Some(keys) = items.keys() {
        return keys.iter().cloned().zip(items.iter().cloned()).collect();
    }
    if !items.iter().all(|row| matches!(row, Value::List(_))) {
        return items.iter().cloned().enumerate().map(|(at, item)| (at.into(), item)).collect();
    }
    let mut entries = Vec::new();
    for (row, line) in items.iter().filter_map(Value::contents).enumerate() {
        let keys = (0..line.len()).map(|column| Value::tuple(vec![row.into(), column.into()]));
        entries.extend(keys.zip(line.iter().cloned()));
    }
    entries
}

/// The cells that keys of two or three parts stand for. A part that is no integer counts in order of appearance.
fn grid_of(keys: &[&Value]) -> Option<Vec<Cell>> {
    let parts: Vec<_> = keys.iter().map(|key| key.contents()).collect::<Option<_>>()?;
    let width = parts.iter().map(|key| key.len()).all_equal_value().ok().filter(|width| (2..=3).contains(width))?;
    let mut cells = vec![[0; 3]; keys.len()];
    for axis in 0..width {
        let is_counted = parts.iter().any(|key| key[axis].int().is_err());
        let mut ranks = FxHashMap::default();
        for (cell, key) in cells.iter_mut().zip(&parts) {
            let next = ranks.len() as i64;
            cell[3 - width + axis] =
                if is_counted { *ranks.entry(key[axis].to_string()).or_insert(next) } else { key[axis].int().ok()? };
        }
    }
    Some(cells)
}

fn in_rows(at: usize, length: usize) -> Cell {
    [0, (at / length) as i64, (at % length) as i64]
}

/// Breaks a list that is too wide for a line into rows of about one length.
fn wrap(items: &mut [Item]) {
    let widest = |width: &dyn Fn(&Item) -> usize| items.iter().map(width).max().unwrap_or(0) + 1;
    if items.len() * widest(&|item| item.label.width().max(item.note.width())) > LINE_WIDTH {
        let width = widest(&|item| item.label.width() + item.note.width() + usize::from(!item.note.is_empty()));
        let length = items.len().div_ceil(items.len().div_ceil((LINE_WIDTH / width).clamp(1, LONGEST_ROW)));
        items.iter_mut().enumerate().for_each(|(at, item)| item.cell = in_rows(at, length));
    }
}

fn apply(panel: &mut Panel, values: &[Value], name: &str, option: &Value) -> Fallible<()> {
    let word = if let Value::Member(member, _) = option { member.name.as_str() } else { "" };
    match (name, word) {
        ("at", "ring") => panel.arrangement = Arrangement::Ring,
        ("at", "oval") => panel.arrangement = Arrangement::Oval,
        ("at", _) => position(panel, option)?,
        ("grid", "square" | "cubic") => {}
        ("grid", "hex") => panel.arrangement = Arrangement::Hexagons,
        ("grid", "triangle") => panel.arrangement = Arrangement::Triangles,
        ("grid", _) => return Err(option.is_not("`square`, `hex` or `triangle`")),
        ("caption", _) => panel.caption = printable(&option.string()?),
        ("frames", _) => panel.frames = frames(panel, option)?,
        ("labels" | "colours", _) => {
            let Value::Map(map) = option else { return Err(option.is_not("a map from values to strings")) };
            for (item, value) in panel.items.iter_mut().zip(values) {
                match map.lookup(value) {
                    Some(label) if name == "labels" => item.label = words(label),
                    Some(text) => item.colour = Some(colour(text)?),
                    None => {}
                }
            }
        }
        _ => {}
    }
    Ok(())
}

fn colour(value: &Value) -> Fallible<Colour> {
    let text = if let Value::Member(member, _) = value { member.name.clone() } else { value.string()? };
    Colour::parse(&text).ok_or_else(|| {
        Fault::new(Code::WrongValue, format!("`{}` is not a colour", value.brief()))
            .help("write a CSS colour, such as \"teal\" or \"#40a0ff\"")
    })
}

fn position(panel: &mut Panel, option: &Value) -> Fallible<()> {
    let wrong = || option.is_not("`ring`, `oval` or a list of cells `(row, column)`");
    let Value::List(spots) = option else { return Err(wrong()) };
    if spots.len() != panel.items.len() {
        return Err(Fault::new(Code::WrongValue, format!("{} items are shown", panel.items.len()))
            .label(format!("this has {} cells", spots.len()))
            .help("give one cell for each item"));
    }
    if let Some(again) = spots.repeated() {
        return Err(Fault::new(Code::ListedTwice, format!("two items are shown at {}", again.brief())));
    }
    let cells = grid_of(&spots.iter().collect_vec()).or_else(|| spots.is_empty().then(Vec::new)).ok_or_else(wrong)?;
    for (item, cell) in panel.items.iter_mut().zip(cells) {
        (item.cell, item.note) = (cell, String::new());
    }
    panel.is_list = false;
    Ok(())
}

pub(super) fn frames(panel: &Panel, option: &Value) -> Fallible<Vec<Vec<usize>>> {
    let keys = Value::list(panel.items.iter().map(|item| item.key.clone()).collect()).items()?;
    let item = |key: &Value| {
        keys.position(key).ok_or_else(|| {
            Fault::new(Code::WrongValue, format!("nothing that is shown has the index `{}`", key.brief()))
        })
    };
    let frame = |keys: &Value| match keys {
        Value::List(keys) => keys.iter().map(item).collect::<Fallible<Vec<usize>>>(),
        _ => Err(option.is_not("a list of lists of indices")),
    };
    option.items()?.iter().map(frame).filter_ok(|frame| !frame.is_empty()).collect()
}

/// Makes one piece of all the items with one label.
fn join(panel: &mut Panel) {
    let labels = panel.items.iter().filter(|item| !item.is_vacant()).map(|item| item.label.clone());
    let labels = labels.sorted().dedup().collect_vec();
    for item in &mut panel.items {
        item.piece = labels.binary_search(&item.label).ok();
        item.colour = item.colour.or(item.piece.map(Colour::numbered));
    }
}

/// Moves the cells up to the corner, without changing which way a triangle points.
pub(super) fn settled(mut panel: Panel) -> Panel {
    if panel.is_list && panel.frames.is_empty() && panel.marks.is_none() {
        wrap(&mut panel.items);
    }
    let bounds = [0, 1, 2].map(|axis| panel.items.iter().map(|item| item.cell[axis]).minmax().into_option());
    let bounds = bounds.map(Option::unwrap_or_default);
    let area = bounds.iter().fold(1i128, |area, &(low, high)| area.saturating_mul(high as i128 - low as i128 + 1));
    let is_odd = panel.arrangement == Arrangement::Triangles && (bounds[1].0 ^ bounds[2].0) & 1 == 1;
    for (at, item) in panel.items.iter_mut().enumerate() {
        if area > MOST_AREA {
            item.cell = in_rows(at, LONGEST_ROW);
        } else {
            item.cell = [0, 1, 2].map(|axis| item.cell[axis] - bounds[axis].0);
            item.cell[2] += i64::from(is_odd);
        }
    }
    panel.origin = [bounds[1].0, bounds[2].0];
    panel.marks.take_if(|_| area > MOST_AREA);
    panel
}
