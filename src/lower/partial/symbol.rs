//! Values that depend on the state, and how places are read as them.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::tabulate::{Exact, Tabulations};
use super::{Lowered, Lowerer};
use crate::ir::{ExprId, Nary, PlaceId, Range};
use crate::meaning::values::{Opaque, Sequence};
use crate::meaning::{Layout, VISITS_PER_STEP, Value};

/// An integer with more values than this goes unmarked in a list of mixed kinds.
const MOST_MARKED: u64 = 1024;
/// Tables are kept from one move to the next until they have this many entries in all.
const MOST_KEPT: usize = 1 << 20;
/// Equal tables that are no longer share a number.
const SHORT_TABLE: usize = 8;

/// Items, each with the condition under which it is in the list.
pub(in crate::lower) type Entries = Arc<[(ExprId, Value)]>;

/// What a `Value::Opaque` stands for.
pub(super) enum Symbol {
    Int(ExprId),
    Bool(ExprId),
    /// The expression's value indexes the table. Without places in it, the table's items are known and all differ.
    Coded(ExprId, Arc<Sequence>),
    Guarded(Entries),
}

/// How the positions of a domain stand for its values.
#[derive(Clone, Copy)]
pub(super) enum Coding {
    Bool,
    /// Counting up from this integer.
    Range(i64),
    Ints,
    Other,
}

pub(super) const INT: u8 = 0;
pub(super) const BOOL: u8 = 1;
pub(super) const CODED: u8 = 2;
const GUARDED: u8 = 3;

pub(super) struct Symbols {
    /// The distinct domains come first, and are kept for good.
    tables: Vec<Arc<Sequence>>,
    short_tables: FxHashMap<Exact, u32>,
    pub tabulations: Tabulations,
    /// For each table that has been shown, its entries as text.
    pub names: FxHashMap<usize, Arc<[String]>>,
    /// For each domain, the ranges of the parts of its tuples if it has them all, in order.
    boxes: Vec<Option<Arc<[Range]>>>,
    lists: Vec<Entries>,
    /// For each of those that `runs` gave in a logic puzzle, the conditions that it was given.
    pub runs: FxHashMap<Value, Arc<[ExprId]>>,
    codings: Vec<Coding>,
    /// For each place, the number of its domain.
    domains: Vec<u32>,
    /// The integer that a position stands for in a domain, and the other way round.
    decoded: FxHashMap<(u32, ExprId), ExprId>,
    pub encoded: FxHashMap<(u32, ExprId), ExprId>,
}

impl Symbols {
    pub fn new(layout: &Layout) -> Self {
        let mut tables = Vec::new();
        let mut by_address = FxHashMap::default();
        let mut by_content = FxHashMap::default();
        let number = |place: &crate::meaning::Place| {
            *by_address.entry(Arc::as_ptr(&place.domain)).or_insert_with(|| {
                let content = Value::List(place.domain.clone()).to_string();
                let is_mixed = place.domain.iter().any(is_mixed);
                *by_content.entry((content, is_mixed)).or_insert_with(|| {
                    tables.push(place.domain.clone());
                    tables.len() as u32 - 1
                })
            })
        };
        let domains = layout.places.iter().map(number).collect();
        let coding = |domain: &Arc<Sequence>| match (&domain[..], domain.as_range()) {
            _ if domain.iter().any(is_mixed) => Coding::Other,
            ([Value::Bool(false, _), Value::Bool(true, _)], _) => Coding::Bool,
            (_, Some((low, _))) if low > i64::MIN => Coding::Range(low),
            (values, _) if values.iter().all(|value| matches!(value, Value::Int(..))) => Coding::Ints,
            _ => Coding::Other,
        };
        let codings = tables.iter().map(coding).collect();
        Self {
            boxes: tables.iter().map(|domain| as_box(domain)).collect(),
            tables,
            short_tables: FxHashMap::default(),
            tabulations: Tabulations::default(),
            names: FxHashMap::default(),
            lists: Vec::new(),
            runs: FxHashMap::default(),
            codings,
            domains,
            decoded: FxHashMap::default(),
            encoded: FxHashMap::default(),
        }
    }

    /// Frees the symbols of the declaration before.
    pub fn forget(&mut self) {
        self.lists.clear();
        self.runs.clear();
        if self.tabulations.entries > MOST_KEPT {
            self.tables.truncate(self.codings.len());
            self.short_tables.clear();
            self.names.clear();
            self.tabulations = Tabulations::default();
        }
    }

    /// Gives its number.
    pub fn add_table(&mut self, items: Vec<Value>) -> u32 {
        let table = Sequence::unmarked(items);
        let mut number = self.tables.len() as u32;
        if table.len() <= SHORT_TABLE && !table.iter().any(Value::has_opaque) {
            number = *self.short_tables.entry(Exact(Value::Tuple(table.clone()))).or_insert(number);
        }
        if number as usize == self.tables.len() {
            self.tabulations.entries += table.len();
            self.tables.push(table);
        }
        number
    }

    pub fn as_box(&self, domain: u32) -> Option<Arc<[Range]>> {
        self.boxes[domain as usize].clone()
    }

    /// A place's domain: its number, its coding and its table.
    pub fn domain(&self, place: PlaceId) -> (u32, Coding, &Arc<Sequence>) {
        let number = self.domains[place as usize];
        (number, self.codings[number as usize], &self.tables[number as usize])
    }
}

fn as_box(domain: &[Value]) -> Option<Arc<[Range]>> {
    let numbers = |value: &Value| match value {
        Value::Tuple(parts) => parts.iter().map(|part| part.int().ok()).collect::<Option<Vec<i64>>>(),
        _ => None,
    };
    let ends = numbers(domain.first()?)?.into_iter().zip(numbers(domain.last()?)?);
    let ranges: Arc<[Range]> = ends.map(|(low, high)| Range { low, high }).collect();
    let all = ranges.iter().map(|range| range.values()).multi_cartesian_product();
    all.map(Some).eq(domain.iter().map(numbers)).then_some(ranges)
}

pub(super) fn is_mixed(value: &Value) -> bool {
    matches!(value, Value::Int(_, true) | Value::Bool(_, true) | Value::Member(_, true))
}

fn opaque(tag: u8, expr: ExprId, index: usize, has_places: bool) -> Value {
    Value::Opaque(Opaque { tag, words: [expr.0, index as u32], has_places })
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn symbol(&self, value: &Value) -> Option<Symbol> {
        let &Value::Opaque(Opaque { tag, words: [expr, index], .. }) = value else { return None };
        Some(match tag {
            INT => Symbol::Int(ExprId(expr)),
            BOOL => Symbol::Bool(ExprId(expr)),
            CODED => Symbol::Coded(ExprId(expr), self.symbols.tables[index as usize].clone()),
            _ => Symbol::Guarded(self.symbols.lists[index as usize].clone()),
        })
    }

    pub(super) fn int(&self, expr: ExprId) -> Value {
        self.exprs.as_constant(expr).map_or_else(|| opaque(INT, expr, 0, false), Value::from)
    }

    pub(super) fn bool(&self, expr: ExprId) -> Value {
        self.exprs.as_constant(expr).map_or_else(|| opaque(BOOL, expr, 0, false), |truth| (truth != 0).into())
    }

    pub(super) fn coded(&mut self, code: ExprId, table: Vec<Value>) -> Value {
        if let Some(code) = self.exprs.as_constant(code) {
            return table[code as usize].clone();
        }
        let has_places = table.iter().any(Value::has_places);
        opaque(CODED, code, self.symbols.add_table(table) as usize, has_places)
    }

    /// For a table that has no places.
    pub(super) fn coded_by(&self, code: ExprId, table: u32) -> Value {
        let known = self.exprs.as_constant(code).map(|code| self.symbols.tables[table as usize][code as usize].clone());
        known.unwrap_or_else(|| opaque(CODED, code, table as usize, false))
    }

    pub fn guarded(&mut self, mut entries: Vec<(ExprId, Value)>) -> Value {
        entries.retain(|(present, _)| *present != ExprId::FALSE);
        if entries.iter().all(|(present, _)| *present == ExprId::TRUE) {
            return self.list(entries.into_iter().map(|(_, item)| item).collect());
        }
        let has_places = entries.iter().any(|(_, item)| item.has_places());
        self.symbols.lists.push(entries.into());
        opaque(GUARDED, ExprId::FALSE, self.symbols.lists.len() - 1, has_places)
    }

    /// A list that mixes integers and bools marks them, and a symbol can carry the mark only in a table.
    pub(super) fn list(&mut self, mut items: Vec<Value>) -> Value {
        let tag = |item: &Value| match item {
            Value::Opaque(Opaque { tag, .. }) => *tag,
            Value::Int(..) => INT,
            Value::Bool(..) => BOOL,
            _ => CODED,
        };
        if items.iter().any(Value::has_opaque)
            && items.iter().any(|item| tag(item) != tag(&items[0]) && !item.has_places())
        {
            for item in &mut items {
                let (expr, mark): (_, fn(i64) -> Value) = match self.symbol(item) {
                    Some(Symbol::Int(expr)) if self.exprs.is_small(expr) => (expr, |value| Value::Int(value, true)),
                    Some(Symbol::Bool(expr)) => (expr, |value| Value::Bool(value != 0, true)),
                    _ => continue,
                };
                let range = self.exprs.range(expr);
                if range.size() <= MOST_MARKED {
                    let code = self.exprs.map(expr, |value| value - range.low);
                    *item = self.coded(code, range.values().map(mark).collect());
                }
            }
        }
        Value::list(items)
    }

    pub(super) fn as_int(&mut self, value: &Value) -> Option<ExprId> {
        match *value {
            Value::Int(value, _) => Some(self.exprs.constant(value)),
            Value::Opaque(Opaque { tag: INT, words, .. }) => Some(ExprId(words[0])),
            _ => None,
        }
    }

    pub(super) fn as_bool(&self, value: &Value) -> Option<ExprId> {
        match *value {
            Value::Bool(truth, _) => Some(if truth { ExprId::TRUE } else { ExprId::FALSE }),
            Value::Opaque(Opaque { tag: BOOL, words, .. }) => Some(ExprId(words[0])),
            _ => None,
        }
    }

    pub(super) fn plus(&mut self, expr: ExprId, constant: i64) -> ExprId {
        let constant = self.exprs.constant(constant);
        self.exprs.nary(Nary::Sum, [expr, constant])
    }

    pub(super) fn read_place(&mut self, place: PlaceId) -> Value {
        self.trace.has_read = true;
        let position = self.trace.current[place as usize];
        let (number, coding, table) = self.symbols.domain(place);
        if let Some(position) = self.exprs.as_constant(position) {
            return table[position as usize].clone();
        }
        let value = match (coding, self.symbols.decoded.get(&(number, position))) {
            (Coding::Bool, _) => return self.bool(position),
            (Coding::Other, _) => return opaque(CODED, position, number as usize, false),
            (Coding::Range(0), _) => return self.int(position),
            (_, Some(&value)) => return self.int(value),
            (Coding::Range(low), None) => self.plus(position, low),
            (Coding::Ints, None) => self.exprs.map(position, |at| table[at as usize].int().unwrap_or(0)),
        };
        self.symbols.decoded.insert((number, position), value);
        self.symbols.encoded.insert((number, value), position);
        self.int(value)
    }

    /// The value with all its places read.
    pub(super) fn read(&mut self, value: Value) -> Lowered<Value> {
        if !value.has_places() {
            return Ok(value);
        }
        Ok(match (&value, self.symbol(&value)) {
            (Value::Place(place), _) => self.read_place(*place),
            (_, Some(Symbol::Coded(code, table))) => {
                self.cases(code, &mut |this, at| this.read(table[at as usize].clone()))?
            }
            (_, Some(Symbol::Guarded(entries))) => {
                let read = entries.iter().map(|(present, item)| Ok((*present, self.read(item.clone())?)));
                let read = read.collect::<Lowered<_>>()?;
                self.guarded(read)
            }
            _ => {
                let items = value.contents().cloned().unwrap_or_default();
                self.budget.spend(items.len() / VISITS_PER_STEP)?;
                value.refilled(items.iter().map(|item| self.read(item.clone())).collect::<Lowered<_>>()?)
            }
        })
    }
}
