//! Puts values into words: their notation, and their kinds for messages.

use std::fmt;

use itertools::Itertools;

use super::{Sequence, Value};
use crate::diagnostic::Code;
use crate::meaning::{Fault, PlaceId};

/// A value with more in it than this is not even printed to be cut short.
const HEAVIEST_PRINTED: u32 = 10_000;

impl Value {
    pub fn is_not(&self, wanted: &str) -> Fault {
        Fault::new(Code::WrongKind, format!("expected {wanted}, found {}", self.kind()))
            .label(format!("this is `{}`", self.brief()))
    }

    /// Its kind in words: "an integer", "a list of 4 bools".
    pub fn kind(&self) -> String {
        let (article, noun) = self.noun();
        match self {
            Self::Member(member, _) => format!("`{}`", member.enumeration),
            Self::List(items) if items.is_empty() => "an empty list".into(),
            Self::List(items) | Self::Tuple(items) => {
                let uniform = items.iter().map(Value::noun).all_equal_value();
                let plural = if items.len() == 1 { "" } else { "s" };
                format!("a {noun} of {} {}{plural}", items.len(), uniform.map_or("value", |(_, noun)| noun))
            }
            _ => format!("{article} {noun}"),
        }
    }

    fn noun(&self) -> (&'static str, &'static str) {
        match self {
            Self::Int(..) => ("an", "integer"),
            Self::Bool(..) => ("a", "bool"),
            Self::Member(..) => ("an", "enum member"),
            Self::Text(_) => ("a", "string"),
            Self::Tuple(_) => ("a", "tuple"),
            Self::List(_) => ("a", "list"),
            Self::Map(_) => ("a", "map"),
            Self::Place(_) => ("a", "place"),
            Self::Endless => ("an", "endless number"),
            Self::Ratio(_) => ("a", "ratio"),
            Self::Opaque(_) => ("a", "value"),
        }
    }

    /// Its notation for a message: a run of integers as a range, and anything long cut short.
    pub fn brief(&self) -> String {
        const LONGEST: usize = 60;
        if let Self::List(items) = self
            && let Some((low, high)) = items.as_range().filter(|_| items.len() > 2)
        {
            return format!("{low}..={high}");
        }
        if self.weight() > HEAVIEST_PRINTED {
            return "[…]".into();
        }
        let text = self.to_string().replace('\n', "/");
        match text.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    /// Writes it in `.puz` notation, given how to name a place.
    pub fn write(&self, out: &mut dyn fmt::Write, place: &dyn Fn(PlaceId) -> String) -> fmt::Result {
        let (open, items, close) = match self {
            Self::Int(value, _) => return write!(out, "{value}"),
            Self::Bool(value, _) => return write!(out, "{value}"),
            Self::Member(member, _) => return out.write_str(&member.notation),
            Self::Text(letters) => return write_string(out, &letters.iter().collect::<String>()),
            Self::Place(id) => return out.write_str(&place(*id)),
            Self::Endless => return out.write_str("infinite"),
            Self::Ratio(ratio) => return write!(out, "ratio({}, {})", ratio.numerator(), ratio.denominator()),
            Self::Opaque(_) => return out.write_str("…"),
            Self::Tuple(items) => ("(", items, if items.len() == 1 { ",)" } else { ")" }),
            Self::List(items) | Self::Map(items) => ("[", items, "]"),
        };
        out.write_str(open)?;
        for (at, item) in items.iter().enumerate() {
            if at > 0 {
                out.write_str(", ")?;
            }
            if let (Self::Map(_), Some(keys)) = (self, items.keys()) {
                keys[at].write(out, place)?;
                out.write_str(": ")?;
            }
            item.write(out, place)?;
        }
        out.write_str(close)
    }
}

impl Sequence {
    /// Its first and last items, if it is a run of integers.
    pub fn as_range(&self) -> Option<(i64, i64)> {
        let (&Value::Int(low, _), &Value::Int(high, _)) = (self.first()?, self.last()?) else { return None };
        let counts_up = high.checked_sub(low) == Some(self.len() as i64 - 1)
            && self.iter().zip(low..=high).all(|(item, wanted)| matches!(item, Value::Int(n, _) if *n == wanted));
        counts_up.then_some((low, high))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, &|_| "…".into())
    }
}

/// A literal loses its indentation and trailing spaces, and a blank line ends a solution, so those need `unlines`.
fn write_string(out: &mut dyn fmt::Write, text: &str) -> fmt::Result {
    let is_plain = |line: &str| !line.is_empty() && !line.ends_with([' ', '\t']);
    if text.contains('\n') && (text.starts_with([' ', '\t']) || !text.split('\n').all(is_plain)) {
        return write!(out, "unlines({})", Value::list(text.split('\n').map(Value::from).collect()));
    }
    let quote = if text.contains(['\n', '"']) { "\"\"\"" } else { "\"" };
    write!(out, "{quote}{text}{quote}")
}
