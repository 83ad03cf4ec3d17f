//! Lines up the columns of a list whose lines each hold the same number of plain items, as a board's rows do.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::Item;
use crate::syntax::token::Kind;

struct Cell {
    /// The index of its first item.
    start: usize,
    width: usize,
    is_number: bool,
}

pub fn align(items: &mut [Item]) {
    for opener in 0..items.len() {
        let Some(rows) = (items[opener].text == "[").then(|| rows(items, opener + 1)).flatten() else { continue };
        if rows.len() < 2 || rows[0].len() < 2 || !rows.iter().map(Vec::len).all_equal() {
            continue;
        }
        let to_the_right = rows.iter().flatten().all(|cell| cell.is_number);
        for column in 0..rows[0].len() {
            let width = rows.iter().map(|row| row[column].width).max().unwrap_or(0);
            for row in &rows {
                if let Some(padded) = row.get(if to_the_right { column } else { column + 1 }) {
                    items[padded.start].padding = width - row[column].width;
                }
            }
        }
    }
}

/// The cells on each line of the list that starts at this index, if all are plain.
fn rows(items: &[Item], mut index: usize) -> Option<Vec<Vec<Cell>>> {
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    loop {
        while items[index].kind == Kind::Comment {
            index += 1;
        }
        if items[index].text == "]" {
            return Some(rows);
        }
        let start = index;
        index += usize::from(items[index].text == "-");
        let value = &items[index];
        let is_plain =
            matches!(value.kind, Kind::Integer | Kind::Name | Kind::String) || matches!(value.text, "true" | "false");
        if !is_plain || value.text.contains(['\r', '\n']) || index > start && value.breaks > 0 {
            return None;
        }
        let cell = Cell { start, width: index - start + value.text.width(), is_number: value.kind == Kind::Integer };
        match rows.last_mut().filter(|_| items[start].breaks == 0) {
            Some(row) => row.push(cell),
            None => rows.push(vec![cell]),
        }
        index += 1;
        match items[index].text {
            "," if items[index].breaks == 0 => index += 1,
            _ => return (items[index..].iter().find(|item| item.kind != Kind::Comment)?.text == "]").then_some(rows),
        }
    }
}
