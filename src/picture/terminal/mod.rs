//! Draws a picture in characters. Every item has a label, so colour only adds to it.

mod canvas;
mod margins;
mod ruling;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{Arrangement, Colour, Ink, Item, Panel, Picture, SHADED, Styled};
use canvas::{Canvas, MARGIN};
use ruling::Ruling;

const LINE_WIDTH: usize = 80;
const LAYER_GAP: usize = 3;
/// A larger ring would be too tall, and is drawn as an oval.
const LARGEST_RING: usize = 12;
/// Behind a value that a clue gives.
const GIVEN: Colour = Colour([0xd0; 3]);

impl Picture {
    /// On indented lines.
    pub fn text(&self) -> Styled {
        let mut text = Styled::default();
        let mut was_tall = false;
        for (at, panel) in self.panels.iter().enumerate() {
            let canvas = captioned(panel);
            if at > 0 && (was_tall || canvas.height() > 1) {
                text.paint("\n", None);
            }
            was_tall = canvas.height() > 1;
            canvas.write(&mut text);
            for line in panel.key.split_inclusive(", ").chunks(6).into_iter().filter(|_| !panel.key.is_empty()) {
                text.paint(&format!("  {}\n", line.collect::<String>()), None);
            }
        }
        if !self.legend.is_empty() {
            text += format!("\n  {}\n", self.legend.join("\n  "));
        }
        text
    }
}

fn captioned(panel: &Panel) -> Canvas {
    let body = layers(panel);
    let mut canvas = Canvas::default();
    if panel.caption.is_empty() {
        return body;
    }
    canvas.put(0, 0, format!("{}:", panel.caption), None);
    let (line, column) = if body.height() > 1 { (1, 0) } else { (0, canvas.width() + 1) };
    canvas.paste(line, column, body);
    canvas
}

/// Side by side, as far as the line allows.
fn layers(panel: &Panel) -> Canvas {
    let spots = spots(panel);
    let layers = (0..panel.items.len()).into_group_map_by(|&at| spots[at][0]);
    let drawn = layers.into_iter().sorted().map(|(_, members)| layer(panel, &spots, &members)).collect_vec();
    let width = drawn.iter().map(Canvas::width).max().unwrap_or(0) + LAYER_GAP;
    let height = drawn.iter().map(Canvas::height).max().unwrap_or(0) + 1;
    let lines = drawn.len().div_ceil(((LINE_WIDTH - MARGIN + LAYER_GAP) / width).max(1)).max(1);
    let across = drawn.len().div_ceil(lines);
    let mut canvas = Canvas::default();
    for (at, layer) in drawn.into_iter().enumerate() {
        canvas.paste(at / across * height, at % across * width, layer);
    }
    canvas
}

/// The layer, row and column of each item.
fn spots(panel: &Panel) -> Vec<[usize; 3]> {
    let count = panel.items.len();
    match panel.arrangement {
        Arrangement::Ring if count <= LARGEST_RING => {
            let reach = |row: usize| row.min(count.div_ceil(2) - row).min(2);
            let middle = (0..=count / 2).map(reach).max().unwrap_or(0);
            let spot = |at: usize| match at <= count / 2 {
                true => [0, at, 2 * (middle + reach(at))],
                false => [0, count - at, 2 * (middle - reach(count - at))],
            };
            (0..count).map(spot).collect()
        }
        Arrangement::Ring | Arrangement::Oval => {
            let side = (count / 10).max(usize::from(count >= 4));
            let top = (count - 2 * side).div_ceil(2);
            let bottom = (count - 2 * side) / 2;
            let mut spots = (1..=top).map(|column| [0, 0, column]).collect_vec();
            spots.extend((1..=side).map(|row| [0, row, top + 1]));
            spots.extend((0..bottom).map(|back| [0, side + 1, top - back]));
            spots.extend((0..side).map(|back| [0, side - back, 0]));
            if let Some(frame) = panel.frames.first() {
                spots.rotate_left((top.saturating_sub(frame.len()) / 2 + count - frame[0]) % count);
            }
            spots
        }
        _ => panel.items.iter().map(|item| item.cell.map(|coordinate| coordinate as usize)).collect(),
    }
}

fn layer(panel: &Panel, spots: &[[usize; 3]], members: &[usize]) -> Canvas {
    let is_row = spots.iter().all(|spot| spot[..2] == [0, 0]);
    let is_ruled = panel.marks.as_ref().is_some_and(|marks| !marks.lines.is_empty());
    let words = |item: &Item| {
        let label = match item.is_vacant() {
            _ if item.label == SHADED && item.place.is_none() && !item.clue.is_empty() => &item.clue,
            true if !item.clue.is_empty() => &item.clue,
            true if is_ruled => " ",
            _ => &item.label,
        };
        let note = if is_row { "" } else { &item.note };
        [note, &item.corner, label].into_iter().filter(|part| !part.is_empty()).join(":")
    };
    let widths = panel.items.iter().map(|item| words(item).width().max(item.note.width()));
    let width = widths.chain(panel.marks.iter().flat_map(margins::widths)).max().unwrap_or(0).max(1);
    let has_notes = is_row && panel.items.iter().any(|item| !item.note.is_empty());
    let pitch = if panel.arrangement == Arrangement::Hexagons { width / 2 + 1 } else { width + 1 };
    let ruling = Ruling::new(panel, spots, members, pitch);
    let mut canvas = ruling.draw();
    for &at in members {
        let (item, [_, row, column]) = (&panel.items[at], spots[at]);
        let (line, start) = (ruling.line(row), ruling.column(column));
        let padded = format!("{}{}", " ".repeat(width - words(item).width()), words(item));
        let colour = item.colour.or((item.ink == Ink::Given).then_some(GIVEN));
        if panel.arrangement == Arrangement::Triangles {
            let (left, right) = if (row + column) % 2 == 0 { ("/", "\\") } else { ("\\", "/") };
            canvas.put(line, start, left.into(), None);
            canvas.put(line, start + 1, padded, colour);
            canvas.put(line, start + pitch, right.into(), None);
        } else if !ruling.has_links() {
            canvas.put(line, start, padded + " ", colour);
        } else if !item.is_vacant() || !item.clue.is_empty() || canvas.is_blank(line, start + width - 1) {
            canvas.overwrite(line, start + width - words(item).width(), words(item), colour);
        }
    }
    if has_notes {
        let mut noted = Canvas::default();
        for (item, spot) in panel.items.iter().zip(spots) {
            noted.put(0, ruling.column(spot[2]) + width - item.note.width(), item.note.clone(), None);
        }
        noted.paste(1, 0, canvas);
        canvas = noted;
    }
    match &panel.marks {
        Some(marks) => margins::around(canvas, marks, &ruling, width, usize::from(has_notes)),
        None => canvas,
    }
}
