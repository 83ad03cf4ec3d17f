//! Columns of text.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

pub fn left_aligned(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    let widths = widths(&rows);
    let pad = |(cell, &width): (&String, &usize)| format!("{cell}{}", padding(cell, width));
    rows.iter().map(|row| format!("{}\n", row.iter().zip(&widths).map(pad).join("  ").trim_end())).collect()
}

pub fn right_aligned(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    let widths = widths(&rows);
    rows.iter().map(|row| right_aligned_row(row, &widths)).collect()
}

/// Cells beyond the last width are left as they are.
pub fn right_aligned_row(cells: &[String], widths: &[usize]) -> String {
    let widths = widths.iter().copied().chain(std::iter::repeat(0));
    let line = cells.iter().zip(widths).map(|(cell, width)| format!("{}{cell}", padding(cell, width))).join("  ");
    format!("{}\n", line.trim_end())
}

pub fn widths(rows: &[Vec<String>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| rows.iter().filter_map(|row| row.get(column).map(|cell: &String| cell.width())).max();
    (0..columns).filter_map(width).collect()
}

fn padding(cell: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(cell.width()))
}
