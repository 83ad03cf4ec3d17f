//! Which item of a picture came from which of the picture before, so that things can be seen to travel.

use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::turns::Position;
use crate::driver::referee::{Record, Referee};
use crate::meaning::{PlaceId, State};
use crate::picture::{Item, Picture};
use crate::reference::{Call, Choice, Part, Telling};

/// A move of more parts is shown in one.
const MOST_PARTS: usize = 8;

/// The parts of the move that led to a position, or with `is_back` of taking it back. There may be none.
pub fn film(referee: &mut Referee, position: &Position, is_back: bool) -> Vec<Part> {
    let (Some(call), [(before, _)], [after]) =
        (&position.record.call, &position.outcome.origins[..], &position.outcome.states[..])
    else {
        return Vec::new();
    };
    let forwards =
        Record { call: Some(Call { power: call.power.abs(), ..call.clone() }), ..(*position.record).clone() };
    let (from, to) = if call.power < 0 { (after, before) } else { (before, after) };
    let parts = parts(referee, from, &forwards, to);
    if is_back == (call.power < 0) { parts } else { reversed(from, parts) }
}

/// Of a play from one state that ends in another.
pub fn parts(referee: &mut Referee, from: &State, record: &Record, to: &State) -> Vec<Part> {
    let plays = referee.narrated(from, record, Choice::Nothing, Telling::Strict).unwrap_or_default();
    let play = plays.into_iter().find(|play| play.end.state() == Some(to));
    let parts = play.and_then(|play| play.narration).map(|narration| narration.parts).unwrap_or_default();
    if parts.len() > MOST_PARTS { vec![merged(parts, to)] } else { parts }
}

pub fn merged(parts: Vec<Part>, state: &State) -> Part {
    let mut sources = FxHashMap::<PlaceId, PlaceId>::default();
    for part in parts {
        let carried = part.carriage.iter().map(|(to, from)| (*to, *sources.get(from).unwrap_or(from))).collect_vec();
        sources.extend(carried);
    }
    Part { state: state.clone(), carriage: sources.into_iter().sorted().collect() }
}

pub fn reversed(from: &State, parts: Vec<Part>) -> Vec<Part> {
    let befores = [from].into_iter().chain(parts.iter().map(|part| &part.state));
    let back = |(before, part): (&State, &Part)| Part {
        state: before.clone(),
        carriage: part.carriage.iter().map(|it| (it.1, it.0)).collect(),
    };
    let mut parts = befores.zip(&parts).map(back).collect_vec();
    parts.reverse();
    parts
}

/// Pairs of an item and the item that it was. Items that are worked out, and so have no place, go by their looks.
pub fn journeys(before: &Picture, after: &Picture, carriage: &[(PlaceId, PlaceId)]) -> Vec<(usize, usize)> {
    let sources: FxHashMap<PlaceId, PlaceId> = carriage.iter().copied().collect();
    let mut journeys = Vec::new();
    let mut first = (0, 0);
    for (old, new) in before.panels.iter().zip(&after.panels) {
        let old = &old.items;
        let new = &new.items;
        let holders: FxHashMap<_, _> = (0..old.len()).filter_map(|at| Some((old[at].place?, at))).collect();
        let carried = |(at, item): (usize, &Item)| {
            let place = item.place?;
            Some((at, *holders.get(sources.get(&place).unwrap_or(&place))?))
        };
        let mut pairs = new.iter().enumerate().filter_map(carried).collect_vec();
        let left = movers(old, new);
        let came = movers(new, old);
        for (label, arrivals) in came.iter().sorted() {
            let departures = left.get(label).filter(|departures| departures.len() == arrivals.len());
            pairs.extend(arrivals.iter().copied().zip(departures.into_iter().flatten().copied()));
        }
        pairs.retain(|&(to, from)| !new[to].is_vacant() && (to != from || new[to].cell != old[from].cell));
        journeys.extend(pairs.into_iter().map(|(to, from)| (first.1 + to, first.0 + from)));
        first = (first.0 + old.len(), first.1 + new.len());
    }
    journeys
}

/// The placeless items that differ from the other picture's, by label. A piece moves whole.
fn movers<'a>(items: &'a [Item], others: &[Item]) -> HashMap<&'a str, Vec<usize>> {
    let has_changed = |at: usize| others.get(at).is_none_or(|other| !other.looks_like(&items[at]));
    let moves = |&at: &usize| items[at].place.is_none() && (items[at].piece.is_some() || has_changed(at));
    (0..items.len()).filter(moves).into_group_map_by(|&at| items[at].label.as_str())
}
