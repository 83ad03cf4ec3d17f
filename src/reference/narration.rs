//! What a play is like to watch: the file's words for its events, and which contents it carries where.

use rustc_hash::FxHashMap;

use crate::diagnostic::Span;
use crate::meaning::values::{Action, functions, targets};
use crate::meaning::{PlaceId, State, Value};

#[derive(Clone, Debug, Default)]
pub struct Narration {
    /// Whether the play goes on past a failed `require` and a `win`, to show what the move would have done.
    pub is_lenient: bool,
    /// By the index of the event.
    pub words: Vec<(usize, String)>,
    /// Each `require` that failed, with its words.
    pub refusals: Vec<(Span, Option<String>)>,
    /// Each procedure or move that the move itself calls is one, and so are the statements between.
    pub parts: Vec<Part>,
    before: State,
    /// In the part under way: where the content of a place was at first.
    sources: FxHashMap<PlaceId, PlaceId>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub state: State,
    /// Pairs of a place and the place that its content came from.
    pub carriage: Vec<(PlaceId, PlaceId)>,
}

impl Narration {
    pub(super) fn new(state: &[u16], is_lenient: bool) -> Self {
        Self { is_lenient, before: state.to_vec(), ..Self::default() }
    }

    pub(super) fn end_part(&mut self, state: &[u16]) {
        let mut carriage: Vec<_> = self.sources.drain().filter(|(to, from)| to != from).collect();
        carriage.sort_unstable();
        if !carriage.is_empty() || self.before != state {
            self.before = state.to_vec();
            self.parts.push(Part { state: state.to_vec(), carriage });
        }
    }

    /// Both are unread.
    pub(super) fn assign(&mut self, target: &Value, value: &Value) {
        self.carry(&leaves(target), &leaves(value));
    }

    /// `by` is the second argument, read.
    pub(super) fn act(&mut self, action: Action, arguments: &[Value], by: Option<i64>) {
        let places = leaves(&arguments[0]);
        let mut sources = places.clone();
        match action {
            Action::Swap => {
                let others = leaves(&arguments[1]);
                return self.carry(&[&places[..], &others].concat(), &[others, places].concat());
            }
            Action::Rotate => functions::rotate(&mut sources, by.unwrap_or(1)),
            Action::Reverse => sources.reverse(),
            _ => return,
        }
        self.carry(&places, &sources);
    }

    fn carry(&mut self, to: &[Value], from: &[Value]) {
        let pair = |pair: (&Value, &Value)| match pair {
            (&Value::Place(to), Value::Place(from)) => Some((to, *self.sources.get(from).unwrap_or(from))),
            _ => None,
        };
        let pairs: Vec<_> = to.iter().zip(from).filter(|_| to.len() == from.len()).filter_map(pair).collect();
        self.sources.extend(pairs);
    }
}

fn leaves(value: &Value) -> Vec<Value> {
    targets::leaves(std::slice::from_ref(value)).to_vec()
}
