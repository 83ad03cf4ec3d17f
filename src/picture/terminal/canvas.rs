//! Words at lines and columns.

use std::collections::BTreeMap;

use unicode_width::UnicodeWidthStr;

use crate::picture::{Colour, Styled};

pub const MARGIN: usize = 2;

#[derive(Default)]
pub struct Canvas(BTreeMap<(usize, usize), (String, Option<Colour>)>);

impl Canvas {
    pub fn put(&mut self, line: usize, column: usize, words: String, colour: Option<Colour>) {
        self.0.insert((line, column), (words, colour));
    }

    /// Rubs out what began under the words.
    pub fn overwrite(&mut self, line: usize, column: usize, words: String, colour: Option<Colour>) {
        (column..column + words.width()).for_each(|column| drop(self.0.remove(&(line, column))));
        self.put(line, column, words, colour);
    }

    pub fn is_blank(&self, line: usize, column: usize) -> bool {
        !self.0.contains_key(&(line, column))
    }

    pub fn paste(&mut self, down: usize, right: usize, other: Self) {
        self.0.extend(other.0.into_iter().map(|((line, column), words)| ((line + down, column + right), words)));
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|((_, column), (words, _))| column + words.width()).max().unwrap_or(0)
    }

    pub fn height(&self) -> usize {
        self.0.last_key_value().map_or(0, |((line, _), _)| line + 1)
    }

    pub fn write(&self, text: &mut Styled) {
        for line in 0..self.height() {
            let mut end = 0;
            for ((_, column), (words, colour)) in self.0.range((line, 0)..(line + 1, 0)) {
                let gap = (MARGIN + column).saturating_sub(end);
                text.paint(&" ".repeat(gap), None);
                text.paint(words, *colour);
                end += gap + words.width();
            }
            text.paint("\n", None);
        }
    }
}
