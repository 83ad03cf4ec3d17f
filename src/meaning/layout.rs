//! The state variables, and the numbering of their places.

use std::sync::Arc;

use itertools::Itertools;

use super::values::index::parts;
use super::values::{Sequence, Value};
use super::{Fallible, Fault, MOST_PLACES, grouped};
use crate::diagnostic::{Code, Span};

pub type PlaceId = u32;

/// For each place, the position of its value in its domain.
pub type State = Vec<u16>;

#[derive(Debug, Default)]
pub struct Layout {
    pub variables: Vec<Variable>,
    pub places: Vec<Place>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    /// One place, or a list of them with the variable's indices for keys.
    pub value: Value,
    pub places: std::ops::Range<PlaceId>,
    /// It is an unknown that is not printed, and tells no solutions apart.
    pub is_helper: bool,
}

#[derive(Debug)]
pub struct Place {
    pub variable: usize,
    /// Places with the same domain share the allocation.
    pub domain: Arc<Sequence>,
    /// `None` for a secret.
    pub initial: Option<u16>,
}

impl Layout {
    /// Adds a variable with a domain and an initial position for each place, and gives its value.
    pub fn declare(
        &mut self,
        name: &str,
        span: Span,
        keys: Option<Arc<Sequence>>,
        places: Vec<(Arc<Sequence>, Option<u16>)>,
    ) -> Fallible<Value> {
        Self::room_for(self.places.len() + places.len())?;
        let ids = self.places.len() as PlaceId..(self.places.len() + places.len()) as PlaceId;
        let variable = self.variables.len();
        self.places.extend(places.into_iter().map(|(domain, initial)| Place { variable, domain, initial }));
        let value = match keys {
            Some(keys) => Value::List(Sequence::of(ids.clone().map(Value::Place).collect(), Some(keys))),
            None => Value::Place(ids.start),
        };
        self.variables.push(Variable { name: name.into(), span, value: value.clone(), places: ids, is_helper: false });
        Ok(value)
    }

    pub fn room_for(places: usize) -> Fallible<()> {
        if places <= MOST_PLACES {
            return Ok(());
        }
        Err(Fault::new(Code::PastLimit, format!("too much state: the limit is {} places", grouped(MOST_PLACES)))
            .label("this passes it"))
    }

    pub fn domain(&self, place: PlaceId) -> &Arc<Sequence> {
        &self.places[place as usize].domain
    }

    pub fn place_name(&self, place: PlaceId) -> String {
        let variable = &self.variables[self.places[place as usize].variable];
        let keys = variable.value.contents().and_then(|places| places.keys());
        element_name(&variable.name, keys.map(|keys| &keys[(place - variable.places.start) as usize]))
    }

    /// A value in `.puz` notation, with its places by name.
    pub fn notation(&self, value: &Value) -> String {
        let mut text = String::new();
        value.write(&mut text, &|place| self.place_name(place)).expect("a string accepts any text");
        text
    }

    /// `name(a, b)`, or just `name`.
    pub fn call_notation(&self, name: &str, arguments: &[Value]) -> String {
        if arguments.is_empty() {
            return name.into();
        }
        format!("{name}({})", arguments.iter().map(|argument| self.notation(argument)).join(", "))
    }

    /// The value with each place replaced by what `content` gives for it.
    pub fn fill(value: &Value, content: &mut impl FnMut(PlaceId) -> Fallible<Value>) -> Fallible<Value> {
        match (value, value.contents()) {
            (Value::Place(place), _) => content(*place),
            (_, Some(items)) if value.has_places() => {
                let mut filled = Vec::with_capacity(items.len());
                for item in items.iter() {
                    filled.push(Self::fill(item, content)?);
                }
                Ok(value.refilled(filled))
            }
            _ => Ok(value.clone()),
        }
    }

    pub fn value(&self, state: &[u16], place: PlaceId) -> Value {
        self.domain(place)[state[place as usize] as usize].clone()
    }

    /// The value with its places read.
    pub fn read(&self, value: &Value, state: &[u16]) -> Value {
        Self::fill(value, &mut |place| Ok(self.value(state, place))).expect("reading a place cannot fail")
    }

    pub fn initial(&self, places: &Value) -> Fallible<Value> {
        if !places.has_places() && places.contents().is_none_or(|items| !items.is_empty()) {
            return Err(places.is_not("places"));
        }
        Self::fill(places, &mut |place| match self.places[place as usize].initial {
            Some(position) => Ok(self.domain(place)[position as usize].clone()),
            None => Err(Fault::new(Code::WrongValue, format!("`{}` has no one initial value", self.place_name(place)))
                .label("it is declared `secret`")),
        })
    }

    /// Where a value stands in a place's domain.
    pub fn position(&self, place: PlaceId, value: &Value) -> Fallible<u16> {
        let domain = self.domain(place);
        domain.position(value).map(|at| at as u16).ok_or_else(|| outside_domain(&self.place_name(place), value, domain))
    }

    /// A state as `--state` takes it.
    pub fn state_text(&self, state: &[u16]) -> String {
        let assignment = |variable: &Variable| format!("{} = {}", variable.name, self.read(&variable.value, state));
        self.variables.iter().filter(|variable| !variable.is_helper).map(assignment).join("; ")
    }

    /// All but those of helpers.
    pub fn visible_places(&self) -> impl Iterator<Item = PlaceId> {
        self.variables.iter().filter(|variable| !variable.is_helper).flat_map(|variable| variable.places.clone())
    }

    pub fn holds_lists(&self, place: PlaceId) -> bool {
        let domain = self.domain(place);
        [domain.first(), domain.last()].into_iter().any(|value| matches!(value, Some(Value::List(_))))
    }

    pub fn listed_twice(&self, place: PlaceId) -> Fault {
        Fault::new(Code::ListedTwice, format!("`{}` is listed twice", self.place_name(place)))
            .label("it would be written twice at once")
            .help("list each place once")
    }

    pub fn check_two_valued(&self, place: PlaceId) -> Fallible<()> {
        match self.domain(place).len() {
            2 => Ok(()),
            size => Err(Fault::new(Code::WrongValue, format!("cannot flip `{}`", self.place_name(place)))
                .label(format!("it has {size} values, and `flip` needs two"))
                .help("assign it, or use `relabel`")),
        }
    }

    /// The position that `agree` sets.
    pub fn agreed_position(&self, place: PlaceId, value: &Value) -> Fallible<u16> {
        match self.position(place, value)? {
            0 => Err(Fault::new(Code::WrongValue, format!("cannot agree on `{}`", value.brief()))
                .label(format!("that is the first value of `{}`, which means \"unset\"", self.place_name(place)))
                .help("put another value, such as `unset`, first in the domain")),
            position => Ok(position),
        }
    }
}

pub(super) fn element_name(variable: &str, key: Option<&Value>) -> String {
    match key.map(parts) {
        None => variable.into(),
        Some([_]) => format!("{variable}[{}]", key.iter().join("")),
        Some(parts) => format!("{variable}[{}]", parts.iter().join(", ")),
    }
}

pub(super) fn outside_domain(place: &str, value: &Value, domain: &Arc<Sequence>) -> Fault {
    let passed_bound = match (value, domain.as_range()) {
        (Value::Int(value, _), Some((_, high))) if *value > high => Some(format!("<= {high}")),
        (Value::Int(..), Some((low, _))) => Some(format!(">= {low}")),
        _ => None,
    };
    let domain = Value::List(domain.clone()).brief();
    Fault::new(Code::OutsideDomain, format!("`{place}` would be {}, outside `{domain}`", value.brief()))
        .label(format!("this gives {}", value.brief()))
        .help("give it a value of its domain, or widen the domain")
        .edit(|mistake| mistake.passed_bound = passed_bound)
}
