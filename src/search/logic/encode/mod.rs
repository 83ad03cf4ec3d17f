//! Turns expressions into clauses, by their shape.
//!
//! | Module | Encodes |
//! | --- | --- |
//! | `numbers` | a number with few values, as literals for "is v" and "is at least v", each made when it is first wanted |
//! | `sums` | counts and sums, as a decision diagram over their partial sums |
//! | `binary` | what has too many values for that, as circuits on bits |
//! | `differences` | things that must all differ, however that is written |
//! | `tables` | any condition on a few small places, by trying every case |
//! | `runs`, `groups` | the relations |

mod binary;
mod differences;
mod groups;
mod numbers;
mod runs;
mod sums;
mod tables;

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::clauses::{Clauses, Lit, Lits};
use crate::ir::{Binary, Expr, ExprId, Exprs, Nary, PlaceId, Relation};
use crate::limits::{Limits, Reservation, Stop};
use groups::Groups;
use numbers::Direct;
pub use sums::Ladder;
use sums::Sums;

/// The limits are looked at once in this many literals.
const POLL_LITERALS: u32 = 1 << 12;

/// What a condition was encoded as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    AllDifferent,
    Table,
    Sum,
    Binary,
    Runs,
    Connectivity,
}

pub struct Encoder<'a> {
    pub clauses: Clauses,
    /// Each that has been used since this was last emptied.
    pub encodings: Vec<Encoding>,
    /// Whether propagation alone shows if the clauses hold, once every place has its value.
    pub is_decided_by_places: bool,
    exprs: &'a Exprs,
    /// The positions that some places are known to hold. It may be empty.
    known: &'a [Option<u16>],
    /// The positions that are left to some others.
    narrowed: FxHashMap<PlaceId, Vec<i64>>,
    values: FxHashMap<ExprId, Option<Rc<[i64]>>>,
    directs: FxHashMap<ExprId, Direct>,
    conditions: FxHashMap<ExprId, Lit>,
    equalities: FxHashMap<(ExprId, i64), Lit>,
    thresholds: FxHashMap<(ExprId, i64), Lit>,
    bits: FxHashMap<ExprId, Rc<[Lit]>>,
    sums: Sums,
    groups: Groups,
    limits: &'a Limits,
    held: Reservation,
    calls: u32,
    /// Once a limit has struck, every literal is false, so that encoding ends at once. The clauses are then worthless.
    stopped: Option<Stop>,
}

impl<'a> Encoder<'a> {
    pub fn new(exprs: &'a Exprs, known: &'a [Option<u16>], limits: &'a Limits) -> Self {
        Self {
            clauses: Clauses::default(),
            encodings: Vec::new(),
            is_decided_by_places: true,
            exprs,
            known,
            narrowed: FxHashMap::default(),
            values: FxHashMap::default(),
            directs: FxHashMap::default(),
            conditions: FxHashMap::default(),
            equalities: FxHashMap::default(),
            thresholds: FxHashMap::default(),
            bits: FxHashMap::default(),
            sums: Sums::default(),
            groups: Groups::default(),
            limits,
            held: limits.ledger.open(),
            calls: 0,
            stopped: None,
        }
    }

    /// This must pass before the clauses are used.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.held.resize(self.clauses.bytes())?;
        self.stopped.map_or(Ok(()), Err)
    }

    fn has_stopped(&mut self) -> bool {
        self.calls = self.calls.wrapping_add(1);
        if self.calls.is_multiple_of(POLL_LITERALS) {
            self.stopped = self.check().and_then(|()| self.limits.check()).err();
        }
        self.stopped.is_some()
    }

    fn note(&mut self, encoding: Encoding) {
        if !self.encodings.contains(&encoding) {
            self.encodings.push(encoding);
        }
    }

    /// Takes from each place the values that these conditions plainly forbid. They must then be required, and nothing
    /// may have been encoded yet.
    pub fn narrow(&mut self, conditions: impl Iterator<Item = ExprId>) {
        let exprs = self.exprs;
        let place_of = |id: ExprId| if let Expr::Place(place) = exprs[id] { Some(place) } else { None };
        let mut pairs = Vec::new();
        for part in conditions.flat_map(|condition| exprs.conjuncts(condition)) {
            if let Some(place) = place_of(exprs.base(part)) {
                self.keep(place, |position| exprs.at(part, position) != 0);
            } else if let Some([Some(a), Some(b)]) = self.differing(part).map(|pair| pair.map(place_of)) {
                pairs.push([a, b]);
            }
        }
        for [a, b] in pairs.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            if let Some(taken) = self.sole_position(a) {
                self.keep(b, |position| position != taken);
            }
        }
    }

    fn sole_position(&self, place: PlaceId) -> Option<i64> {
        let known = self.known.get(place as usize).copied().flatten().map(i64::from);
        known.or_else(|| self.narrowed.get(&place)?.iter().copied().exactly_one().ok())
    }

    /// A place is never left with nothing: the condition that would do so fails when it is required.
    fn keep(&mut self, place: PlaceId, is_allowed: impl Fn(i64) -> bool) {
        let range = self.exprs.range(self.exprs.place(place));
        if self.sole_position(place).is_none() {
            let positions = self.narrowed.entry(place).or_insert_with(|| range.values().collect());
            if positions.iter().any(|&position| is_allowed(position)) {
                positions.retain(|&position| is_allowed(position));
            }
        }
    }

    /// All of these must hold if `when` does.
    pub fn require(&mut self, conditions: &[ExprId], when: Lit) {
        let mut lone = Vec::new();
        for &condition in conditions {
            let mut pairs = Vec::new();
            for part in self.exprs.conjuncts(condition) {
                match self.differing(part).filter(|pair| pair.iter().all(|&number| self.values(number).is_some())) {
                    Some(pair) => pairs.push(pair),
                    None => self.require_part(part, when),
                }
            }
            // Many conditions on one pair each may amount to "all different".
            if pairs.len() == 1 { lone.extend(pairs) } else { self.require_differences(&pairs, when) }
        }
        self.require_differences(&lone, when);
    }

    fn require_part(&mut self, part: ExprId, when: Lit) {
        let exprs = self.exprs;
        if self.has_stopped() || self.require_by_table(part, when) {
            return;
        }
        match &exprs[part] {
            Expr::Nary(Nary::Or, options) => {
                let is_compound = |option: &&ExprId| !matches!(exprs[exprs.base(**option)], Expr::Place(_));
                let compound = options.iter().filter(is_compound).exactly_one().ok();
                let others: Lits =
                    options.iter().filter(|option| Some(*option) != compound).map(|&it| self.literal(it)).collect();
                match compound {
                    Some(&compound) => {
                        let is_needed = self.clauses.and(others.into_iter().map(|other| !other).chain([when]));
                        self.require(&[compound], is_needed);
                    }
                    None => self.clauses.add(others.into_iter().chain([!when])),
                }
            }
            Expr::Relation(relation, operands) if let Relation::Runs(lengths) = &**relation => {
                let cells = self.literals(operands);
                self.require_runs(&cells, lengths, when);
            }
            Expr::Relation(relation, operands) if let Relation::Connected(graph) = &**relation => {
                let lits = self.literals(operands);
                self.require_one_group(graph, lits, when);
            }
            &Expr::Table(base, _) => self.require_among(base, &|value| exprs.at(part, value) != 0, when),
            _ => {
                let holds = self.literal(part);
                self.clauses.add([!when, holds]);
            }
        }
    }

    /// A literal that is true just when the condition is.
    pub fn literal(&mut self, condition: ExprId) -> Lit {
        let exprs = self.exprs;
        if let Some(&known) = self.conditions.get(&condition) {
            return known;
        }
        let holds = match &exprs[condition] {
            _ if self.has_stopped() => Lit::FALSE,
            Expr::Nary(Nary::And, operands) => {
                let lits = self.literals(operands);
                self.clauses.and(lits)
            }
            Expr::Nary(Nary::Or, operands) => {
                let lits = self.literals(operands);
                self.clauses.or(lits)
            }
            &Expr::Binary(Binary::Equal, a, b) => self.equal(a, b),
            &Expr::Binary(Binary::Less, a, b) => self.difference_at_most(a, b, -1),
            Expr::Relation(relation, operands) => match &**relation {
                Relation::Runs(lengths) => {
                    let cells = self.literals(operands);
                    self.has_runs(&cells, lengths)
                }
                Relation::Connected(graph) => {
                    let lits = self.literals(operands);
                    self.is_one_group(graph, lits)
                }
                Relation::Reaches(graph, [from, to]) => self.region(graph, operands, *from)[*to],
            },
            _ => self.at_least(condition, 1),
        };
        self.conditions.insert(condition, holds);
        holds
    }

    fn literals(&mut self, conditions: &[ExprId]) -> Vec<Lit> {
        conditions.iter().map(|&condition| self.literal(condition)).collect()
    }
}
