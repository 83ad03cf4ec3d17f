//! The built-in functions that need only their arguments.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use super::operators::{arithmetic, comparable, contains, operate, order};
use super::picture::{Picture, cell_value, is_blank};
use super::{Builtin, Value, combinatorics, graphs};
use crate::diagnostic::Code;
use crate::meaning::board::{Grid, polyforms};
use crate::meaning::{Budget, Fallible, Fault, VISITS_PER_STEP};
use crate::syntax::ast::Operator;

impl Builtin {
    /// Whether it only rearranges or counts the items of its first argument, which may then be places.
    pub fn keeps_places(self) -> bool {
        use Builtin::{Initial, Len, Permutations, Reversed, Rotated, Subsets, Tuples};
        matches!(self, Len | Reversed | Rotated | Subsets | Tuples | Permutations | Initial)
    }
}

/// The number of arguments has been checked. `initial` and `read` are the evaluator's business.
pub fn call(builtin: Builtin, arguments: &[Value], budget: &mut Budget) -> Fallible<Value> {
    let first = &arguments[0];
    let second = arguments.get(1);
    let last = &arguments[arguments.len() - 1];
    if builtin != Builtin::Len {
        budget.spend(if builtin.keeps_places() { 0 } else { first.weight() as usize / VISITS_PER_STEP })?;
    }
    Ok(match builtin {
        Builtin::All | Builtin::Any | Builtin::Count => truths(builtin, first)?,
        Builtin::Sum => sum(first, budget)?,
        Builtin::Product => first
            .items()?
            .iter()
            .try_fold(1, |product, item| arithmetic(Operator::Multiply, product, item.int()?))?
            .into(),
        Builtin::Runs => runs(first)?,
        Builtin::Connected => graphs::connected(first, second, budget)?.into(),
        Builtin::Region => graphs::region(first, &arguments[1], arguments.get(2), budget)?,
        Builtin::IsLoop => graphs::is_loop(first, budget)?.into(),
        Builtin::Min | Builtin::Max if second.is_some() => extreme(builtin, arguments)?,
        Builtin::Min | Builtin::Max => extreme(builtin, &first.items()?)?,
        Builtin::Abs => arithmetic(Operator::Multiply, first.int()?, first.int()?.signum())?.into(),
        Builtin::Len => match first {
            Value::Text(letters) => letters.len().into(),
            _ => first.items()?.len().into(),
        },
        Builtin::Same => first.items()?.iter().all_equal().into(),
        Builtin::Distinct => first.items()?.repeated().is_none().into(),
        Builtin::Unique => Value::list(first.items()?.iter().unique().cloned().collect()),
        Builtin::Sorted => Value::list(sorted(first.items()?.to_vec(), budget)?),
        Builtin::Reversed => rearranged(first, budget, |items| items.reverse())?,
        Builtin::Rotated => {
            let by = second.map_or(Ok(1), Value::int)?;
            rearranged(first, budget, |items| rotate(items, by))?
        }
        Builtin::Without => {
            let items = first.items()?;
            let unwanted = last.items()?;
            let kept = items.iter().map(|item| Ok((!contains(&unwanted, item)?).then(|| item.clone())));
            Value::list(kept.flatten_ok().collect::<Fallible<_>>()?)
        }
        Builtin::IndexOf => position(&*first.items()?, last)?.into(),
        Builtin::Find => {
            let items = first.contents().ok_or_else(|| first.is_not("a state variable"))?;
            let at = position(items, last)?;
            items.keys().map_or(at.into(), |keys| keys[at].clone())
        }
        Builtin::Subsets => combinatorics::subsets(&first.items()?, second.map(Value::size).transpose()?, budget)?,
        Builtin::Permutations => combinatorics::permutations(&first.items()?, budget)?,
        Builtin::Tuples => {
            let items = first.items()?;
            let width = budget.build(last.size()? as u128, 1)?;
            Value::list(combinatorics::product(&vec![&items[..]; width], budget)?)
        }
        Builtin::Box => box_cells(arguments, budget)?,
        Builtin::Cells | Builtin::Chart => read_picture(builtin, first, second, budget)?,
        Builtin::Polyominoes => shapes(Grid::Square, first, budget)?,
        Builtin::Polycubes => shapes(Grid::Cubic, first, budget)?,
        Builtin::Polyhexes => shapes(Grid::Hex, first, budget)?,
        Builtin::Polyiamonds => shapes(Grid::Triangle, first, budget)?,
        Builtin::Text if matches!(first, Value::Text(_)) => first.clone(),
        Builtin::Text => {
            budget.build(first.weight().into(), 1)?;
            first.to_string().as_str().into()
        }
        Builtin::Number => number(&first.string()?)?.into(),
        Builtin::Unlines => unlines(first, budget)?,
        Builtin::Lines | Builtin::Split => split(builtin, first, second, budget)?,
        Builtin::Initial | Builtin::Read => unreachable!("the evaluator answers these itself"),
    })
}

fn truths(builtin: Builtin, list: &Value) -> Fallible<Value> {
    let items = list.items()?;
    let trues = items.iter().try_fold(0, |trues, item| item_truth(builtin, item).map(|it| trues + usize::from(it)))?;
    Ok(match builtin {
        Builtin::All => (trues == items.len()).into(),
        Builtin::Any => (trues > 0).into(),
        _ => trues.into(),
    })
}

fn sum(list: &Value, budget: &mut Budget) -> Fallible<Value> {
    match list.items()?.split_first() {
        None => Ok(0i64.into()),
        Some((head @ (Value::Int(..) | Value::Tuple(_)), rest)) => {
            rest.iter().try_fold(head.clone(), |sum, item| operate(Operator::Add, &sum, item, budget))
        }
        Some((head @ Value::Bool(..), _)) => Err(head.is_not("an integer").help("use `count` for bools")),
        Some((head, _)) => Err(head.is_not("an integer")),
    }
}

fn runs(list: &Value) -> Fallible<Value> {
    let truths: Vec<bool> = list.items()?.iter().map(|item| item_truth(Builtin::Runs, item)).try_collect()?;
    Ok(Value::list(truths.split(|truth| !truth).filter(|run| !run.is_empty()).map(|run| run.len().into()).collect()))
}

fn box_cells(arguments: &[Value], budget: &mut Budget) -> Fallible<Value> {
    let sides: Vec<usize> = arguments.iter().map(Value::size).try_collect()?;
    budget.build(sides.iter().fold(1, |count, &side| count.saturating_mul(side as u128)), sides.len())?;
    let longest = if sides.contains(&0) { 0 } else { sides.iter().copied().max().unwrap_or(0) };
    let line: Vec<Value> = (0..longest).map(Value::from).collect();
    let axes: Vec<&[Value]> = sides.iter().map(|&side| &line[..side.min(longest)]).collect();
    combinatorics::product(&axes, budget).map(Value::list)
}

/// `cells` or `chart`.
fn read_picture(builtin: Builtin, text: &Value, letters: Option<&Value>, budget: &mut Budget) -> Fallible<Value> {
    let picture = Picture::read(&text.string()?)?;
    budget.build(picture.letters.len() as u128, 1)?;
    let named = letters.map(Value::string).transpose()?;
    let wanted = |letter| match (&named, builtin) {
        (None, _) => !is_blank(letter),
        (Some(named), Builtin::Cells) => named.contains(letter),
        (Some(named), _) => named.contains(letter) || !is_blank(letter),
    };
    let letters = picture.letters.iter().filter(|(_, letter)| wanted(*letter));
    let cells = letters.clone().map(|&(cell, _)| cell_value(cell, picture.is_solid)).collect();
    match builtin {
        Builtin::Cells => Ok(Value::list(cells)),
        _ => Value::map(cells, letters.map(|&(_, letter)| letter.into()).collect()),
    }
}

fn unlines(lines: &Value, budget: &mut Budget) -> Fallible<Value> {
    let mut letters = Vec::new();
    for line in lines.items()?.iter() {
        let line = line.string()?;
        budget.spend(line.len() + 1)?;
        letters.extend(line.chars().chain(['\n']));
    }
    letters.pop();
    Ok(Value::Text(letters.into()))
}

/// `lines` or `split`.
fn split(builtin: Builtin, text: &Value, mark: Option<&Value>, budget: &mut Budget) -> Fallible<Value> {
    let text = text.string()?;
    let mark = mark.map(Value::string).transpose()?;
    let parts: Vec<&str> = match mark.as_deref() {
        _ if builtin == Builtin::Lines => text.lines().collect(),
        None => text.split_whitespace().collect(),
        Some("") => return Err(Fault::new(Code::WrongValue, "cannot split at an empty mark")),
        Some(mark) => text.split(mark).collect(),
    };
    budget.spend(text.len() / VISITS_PER_STEP)?;
    budget.build(parts.len() as u128, 1)?;
    Ok(Value::list(parts.into_iter().map(Value::from).collect()))
}

pub fn item_truth(builtin: Builtin, item: &Value) -> Fallible<bool> {
    match item {
        Value::Bool(truth, _) => Ok(*truth),
        _ => item.truth(&format!("each item of `{}`", builtin.name())).map_err(|fault| {
            fault.label(format!("one is `{}`", item.brief())).help("test each item: `x > 0 for x in xs`")
        }),
    }
}

/// Moves each item `by` places up, around the end.
pub fn rotate<T>(items: &mut [T], by: i64) {
    if !items.is_empty() {
        items.rotate_right(by.rem_euclid(items.len() as i64) as usize);
    }
}

/// A string stays a string, and a tuple a tuple.
fn rearranged(value: &Value, budget: &mut Budget, rearrange: impl Fn(&mut [usize])) -> Fallible<Value> {
    let items = value.items()?;
    let mut order: Vec<usize> = (0..budget.build(items.len() as u128, 1)?).collect();
    rearrange(&mut order);
    let picked = order.iter().map(|&at| items[at].clone());
    Ok(match value {
        Value::Text(letters) => Value::Text(Arc::new(order.iter().map(|&at| letters[at]).collect())),
        Value::Tuple(_) => Value::tuple(picked.collect()),
        _ => Value::list(picked.collect()),
    })
}

fn extreme(builtin: Builtin, items: &[Value]) -> Fallible<Value> {
    let better = if builtin == Builtin::Min { Ordering::Less } else { Ordering::Greater };
    let empty = || Fault::new(Code::WrongValue, format!("an empty list has no `{}`", builtin.name()));
    let (head, rest) = items.split_first().ok_or_else(empty)?;
    rest.iter().try_fold(head, |best, item| Ok(if order(item, best)? == better { item } else { best })).cloned()
}

/// A merge sort, because the standard one may panic when a comparison fails part of the way.
fn sorted(mut items: Vec<Value>, budget: &mut Budget) -> Fallible<Vec<Value>> {
    if items.len() < 2 {
        return Ok(items);
    }
    budget.spend(items.len())?;
    let right = sorted(items.split_off(items.len() / 2), budget)?;
    let mut fault = None;
    let mut in_order = |a: &Value, b: &Value| order(a, b).map_err(|met| fault = Some(met)).is_ok_and(Ordering::is_le);
    let merged = sorted(items, budget)?.into_iter().merge_by(right, |a, b| in_order(a, b)).collect();
    fault.map_or(Ok(merged), Err)
}

fn position(items: &super::Sequence, wanted: &Value) -> Fallible<usize> {
    items.first().map_or(Ok(()), |first| comparable(wanted, first))?;
    items.position(wanted).ok_or_else(|| {
        Fault::new(Code::WrongValue, format!("`{}` is not there to be found", wanted.brief()))
            .label(format!("looking in `{}`", Value::list(items.to_vec()).brief()))
            .help("test with `in` first")
    })
}

fn number(text: &str) -> Fallible<i64> {
    text.parse().ok().filter(|_| !text.starts_with('+')).ok_or_else(|| {
        Fault::new(Code::WrongValue, format!("`{}` is not a number", Value::from(text).brief()))
            .help("`number` takes digits, perhaps after `-`, that fit in 64 bits")
    })
}

fn shapes(grid: Grid, size: &Value, budget: &mut Budget) -> Fallible<Value> {
    let shape =
        |cells: Vec<_>| Value::list(cells.into_iter().map(|cell| cell_value(cell, grid == Grid::Cubic)).collect());
    Ok(Value::list(polyforms(grid, size.size()?, budget)?.into_iter().map(shape).collect()))
}
