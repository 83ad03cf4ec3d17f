//! A value that the player sees or must know.

use std::fmt::Write;
use std::sync::Arc;

use super::ExprId;

/// In two states one sight shows the same value just when its `parts` are equal. Two different sights show the same
/// value just when their texts are equal: the player cannot tell which statement spoke.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sight {
    pub parts: Box<[ExprId]>,
    pub format: Arc<Format>,
}

/// How to write the values of the parts in `.puz` notation. Numbers are indices into `Sight::parts`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Text(String),
    Number(usize),
    /// The part's value indexes these texts.
    Named(usize, Arc<[String]>),
    /// Items between commas. With a `length`, only that many are shown.
    Sequence {
        open: String,
        items: Vec<Format>,
        close: &'static str,
        length: Option<usize>,
    },
}

impl Sight {
    /// `values` holds the value of each part.
    pub fn text(&self, values: &[i64]) -> String {
        let mut text = String::new();
        self.format.write(values, &mut text);
        text
    }
}

impl Format {
    fn write(&self, values: &[i64], out: &mut String) {
        match self {
            Self::Text(text) => out.push_str(text),
            Self::Number(part) => write!(out, "{}", values[*part]).expect("a string accepts any text"),
            Self::Named(part, names) => out.push_str(&names[values[*part] as usize]),
            Self::Sequence { open, items, close, length } => {
                out.push_str(open);
                let shown = length.map_or(items.len(), |part| values[part] as usize);
                for (position, item) in items.iter().take(shown).enumerate() {
                    if position > 0 {
                        out.push_str(", ");
                    }
                    item.write(values, out);
                }
                out.push_str(close);
            }
        }
    }
}
