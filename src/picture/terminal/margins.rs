//! The clues around a grid.

use unicode_width::UnicodeWidthStr;

use super::canvas::Canvas;
use super::ruling::Ruling;
use crate::picture::sheet::Marks;

/// Of the words that must fit in a column.
pub fn widths(marks: &Marks) -> impl Iterator<Item = usize> {
    marks.margins[..2].iter().flat_map(|margin| margin.values()).flatten().map(|word| word.width())
}

/// The cells of the grid are `width` wide, and its first `skipped` lines are not of the ruling.
pub fn around(grid: Canvas, marks: &Marks, ruling: &Ruling, width: usize, skipped: usize) -> Canvas {
    let [top, bottom, left, right] = &marks.margins;
    let gap = usize::from(marks.margins.iter().any(|margin| !margin.is_empty()) && ruling.line(0) == 0);
    let above = top.values().map(|words| words.len() + gap).max().unwrap_or(0);
    let before = left.values().map(|words| words.join(" ").width() + 1 + gap).max().unwrap_or(0);
    let (below, after) = (above + grid.height() + gap, before + grid.width() + 1);
    let mut canvas = Canvas::default();
    canvas.paste(above, before, grid);
    let columns =
        top.iter().map(|entry| (above - gap - entry.1.len(), entry)).chain(bottom.iter().map(|entry| (below, entry)));
    for (first, (&column, words)) in columns {
        for (line, word) in (first..).zip(words) {
            canvas.put(line, before + ruling.column(column) + width - word.width(), word.clone(), None);
        }
    }
    for (margin, is_left) in [(left, true), (right, false)] {
        for (&row, words) in margin {
            let text = words.join(" ");
            let column = if is_left { before - 1 - gap - text.width() } else { after };
            canvas.put(above + skipped + ruling.line(row), column, text, None);
        }
    }
    canvas
}
