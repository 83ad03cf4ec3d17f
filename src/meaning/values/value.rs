//! The values of the language.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Code;
use crate::meaning::{Fallible, Fault, PlaceId};
use crate::odds::Fraction;

#[derive(Clone, Debug)]
pub enum Value {
    Int(i64, Mixed),
    Bool(bool, Mixed),
    Member(Arc<Member>, Mixed),
    Text(Arc<Vec<char>>),
    Tuple(Arc<Sequence>),
    /// With keys, it is a whole state variable or a copy of one.
    List(Arc<Sequence>),
    /// Always has keys.
    Map(Arc<Sequence>),
    /// A place that has not been read yet.
    Place(PlaceId),
    /// In an `expect`: the cost of an unsolvable puzzle, or a count past every integer.
    Endless,
    /// In an `expect`: an exact number that is not an `Int`.
    Ratio(Arc<Fraction>),
    /// Stands for a value that depends on the state. Only partial evaluation makes these, and says what they mean.
    Opaque(Opaque),
}

/// Whether a value comes from a list that mixes kinds, so that `==` with another kind is false and not a mistake.
pub type Mixed = bool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    pub tag: u8,
    pub words: [u32; 2],
    /// Whether it may stand for something that holds places.
    pub has_places: bool,
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    /// `up`, or `Glass.up` if the name alone would mean something else.
    pub notation: String,
    pub position: usize,
    pub enumeration: Arc<str>,
    /// The names of all the members of its enum.
    pub siblings: Arc<[String]>,
}

#[derive(Debug, Default)]
pub struct Sequence {
    items: Vec<Value>,
    keys: Option<Arc<Sequence>>,
    has_places: bool,
    has_opaque: bool,
    /// The number of values inside, at any depth.
    weight: u32,
    searches: AtomicU8,
    positions: OnceLock<Box<FxHashMap<Value, u32>>>,
}

/// A list is indexed for searching only once it has shown that it will be searched often.
const SEARCHES_BEFORE_INDEXING: u8 = 4;
const SHORT_LIST: usize = 8;

impl Sequence {
    fn new(items: Vec<Value>, keys: Option<Arc<Sequence>>) -> Self {
        let mut has_places = false;
        let mut has_opaque = false;
        let mut weight = 0u32;
        for item in &items {
            has_places |= item.has_places();
            has_opaque |= item.has_opaque();
            weight = weight.saturating_add(item.weight());
        }
        Self { items, keys, has_places, has_opaque, weight, ..Self::default() }
    }

    /// A list's items, marked if they mix kinds.
    pub fn of(mut items: Vec<Value>, keys: Option<Arc<Sequence>>) -> Arc<Self> {
        if !items.iter().map(Value::kind_tag).all_equal() {
            for item in &mut items {
                if let Value::Int(_, mixed) | Value::Bool(_, mixed) | Value::Member(_, mixed) = item {
                    *mixed = true;
                }
            }
        }
        Arc::new(Self::new(items, keys))
    }

    /// Items that are alternatives, not a list, and so mix nothing.
    pub fn unmarked(items: Vec<Value>) -> Arc<Self> {
        Arc::new(Self::new(items, None))
    }

    pub fn keys(&self) -> Option<&Arc<Sequence>> {
        self.keys.as_ref()
    }

    /// Where this value first comes.
    pub fn position(&self, value: &Value) -> Option<usize> {
        let searches = self.searches.load(Relaxed);
        if self.items.len() <= SHORT_LIST || searches < SEARCHES_BEFORE_INDEXING {
            self.searches.store(searches.saturating_add(1), Relaxed);
            return self.items.iter().position(|item| item == value);
        }
        let positions = self.positions.get_or_init(|| {
            Box::new(self.items.iter().enumerate().rev().map(|(at, item)| (item.clone(), at as u32)).collect())
        });
        positions.get(value).map(|&at| at as usize)
    }

    /// The first item that comes a second time.
    pub fn repeated(&self) -> Option<&Value> {
        if self.items.len() <= 2 * SHORT_LIST {
            return self.iter().enumerate().find(|(at, item)| self.items[..*at].contains(item)).map(|(_, item)| item);
        }
        self.iter().duplicates().next()
    }

    /// The item with this key.
    pub fn lookup(&self, key: &Value) -> Option<&Value> {
        self.keys.as_ref()?.position(key).map(|at| &self.items[at])
    }
}

impl std::ops::Deref for Sequence {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value, false)
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Int(value as i64, false)
    }
}

impl From<Fraction> for Value {
    fn from(number: Fraction) -> Self {
        let whole = i64::try_from(number.numerator()).ok().filter(|_| number.is_int());
        whole.map_or_else(|| Self::Ratio(number.into()), Self::from)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value, false)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(Arc::new(text.chars().collect()))
    }
}

impl From<char> for Value {
    fn from(letter: char) -> Self {
        Self::Text(Arc::new(vec![letter]))
    }
}

impl Value {
    /// A string from a file or the command line, as it would be if it were written in the puzzle.
    pub fn from_outside(text: &str) -> Self {
        Self::Text(Arc::new(text.replace("\r\n", "\n").nfc().collect()))
    }

    pub fn list(items: Vec<Value>) -> Self {
        Self::List(Sequence::of(items, None))
    }

    pub fn tuple(items: Vec<Value>) -> Self {
        Self::Tuple(Arc::new(Sequence::new(items, None)))
    }

    pub fn map(keys: Vec<Value>, values: Vec<Value>) -> Fallible<Self> {
        let keys = Sequence::of(keys, None);
        if let Some(key) = keys.repeated() {
            return Err(Fault::new(Code::ListedTwice, format!("this map has the key `{}` twice", key.brief()))
                .help("give each key one value"));
        }
        Ok(Self::Map(Sequence::of(values, Some(keys))))
    }

    /// The same kind of tuple, list or map, with the same keys, around other items.
    pub fn refilled(&self, items: Vec<Value>) -> Self {
        match self {
            Self::Tuple(_) => Self::tuple(items),
            Self::Map(old) => Self::Map(Sequence::of(items, old.keys.clone())),
            Self::List(old) => Self::List(Sequence::of(items, old.keys.clone())),
            _ => Self::list(items),
        }
    }

    /// The items of a tuple or list, or the values of a map.
    pub fn contents(&self) -> Option<&Arc<Sequence>> {
        match self {
            Self::Tuple(items) | Self::List(items) | Self::Map(items) => Some(items),
            _ => None,
        }
    }

    #[inline]
    pub fn has_places(&self) -> bool {
        match self {
            Self::Place(_) => true,
            Self::Opaque(opaque) => opaque.has_places,
            _ => self.contents().is_some_and(|items| items.has_places),
        }
    }

    #[inline]
    pub fn has_opaque(&self) -> bool {
        matches!(self, Self::Opaque(_)) || self.contents().is_some_and(|items| items.has_opaque)
    }

    /// The number of values that it is made of, which bounds the work of comparing or printing it.
    #[inline]
    pub fn weight(&self) -> u32 {
        self.contents().map_or(1, |items| items.weight.saturating_add(1))
    }

    /// Sharing lets a few lines build a value that is too large to compare or print.
    #[inline]
    pub fn affordable(self) -> Fallible<Self> {
        const HEAVIEST: u32 = 100_000_000;
        if self.weight() > HEAVIEST { Err(Fault::too_long("with the lists inside it, far more")) } else { Ok(self) }
    }

    fn kind_tag(&self) -> u8 {
        match self {
            Self::Place(_) | Self::Opaque(_) => 0,
            Self::Int(..) | Self::Endless | Self::Ratio(_) => 1,
            Self::Bool(..) => 2,
            Self::Member(..) => 3,
            _ => 4,
        }
    }

    pub fn int(&self) -> Fallible<i64> {
        match self {
            Self::Int(value, _) => Ok(*value),
            _ => Err(self.is_not("an integer")),
        }
    }

    /// An integer from 0.
    pub fn size(&self) -> Fallible<usize> {
        let value = self.int()?;
        usize::try_from(value).map_err(|_| Fault::new(Code::WrongValue, format!("expected 0 or more, found {value}")))
    }

    /// `role` names what needs it: "a condition".
    pub fn truth(&self, role: &str) -> Fallible<bool> {
        match self {
            Self::Bool(value, _) => Ok(*value),
            _ => Err(Fault::new(Code::WrongKind, format!("{role} must be true or false")).label(self.kind())),
        }
    }

    pub fn string(&self) -> Fallible<String> {
        match self {
            Self::Text(letters) => Ok(letters.iter().collect()),
            _ => Err(self.is_not("a string")),
        }
    }

    /// What `for` sees: items, a map's keys or a string's letters.
    pub fn items(&self) -> Fallible<Arc<Sequence>> {
        match self {
            Self::Tuple(items) | Self::List(items) => Ok(items.clone()),
            Self::Map(map) => Ok(map.keys.clone().unwrap_or_default()),
            Self::Text(letters) => Ok(Sequence::of(letters.iter().map(|&letter| letter.into()).collect(), None)),
            Self::Int(count, _) => Err(self.is_not("a list").help(format!("to count from 0, write `0..<{count}`"))),
            _ => Err(self.is_not("a list")),
        }
    }
}

/// A tuple equals a list with the same items, and maps are equal in any order.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a, _), Self::Int(b, _)) => a == b,
            (Self::Bool(a, _), Self::Bool(b, _)) => a == b,
            (Self::Member(a, _), Self::Member(b, _)) => Arc::ptr_eq(a, b),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Tuple(a) | Self::List(a), Self::Tuple(b) | Self::List(b)) => Arc::ptr_eq(a, b) || a.items == b.items,
            (Self::Map(a), Self::Map(b)) => a.has_entries_of(b),
            (Self::Place(a), Self::Place(b)) => a == b,
            (Self::Endless, Self::Endless) => true,
            (Self::Ratio(a), Self::Ratio(b)) => a == b,
            (Self::Opaque(a), Self::Opaque(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Sequence {
    /// Whether both have keys, and the same value for each.
    pub fn has_entries_of(&self, other: &Sequence) -> bool {
        let same = |(key, value)| other.lookup(key) == Some(value);
        self.len() == other.len() && self.keys.as_ref().is_some_and(|keys| keys.iter().zip(self.iter()).all(same))
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Int(value, _) => value.hash(state),
            Self::Bool(value, _) => value.hash(state),
            Self::Member(member, _) => member.position.hash(state),
            Self::Text(letters) => letters.hash(state),
            Self::Tuple(items) | Self::List(items) => items.items.hash(state),
            Self::Map(map) => {
                let entries = map.keys.iter().flat_map(|keys| keys.iter()).zip(map.iter());
                entries.fold(0u64, |sum, entry| sum.wrapping_add(FxBuildHasher.hash_one(entry))).hash(state);
            }
            Self::Place(place) => place.hash(state),
            Self::Endless => {}
            Self::Ratio(ratio) => ratio.hash(state),
            Self::Opaque(opaque) => opaque.hash(state),
        }
    }
}
