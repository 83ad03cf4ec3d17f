//! Draws a sheet on which some places are open.
//!
//! A `show` needs a whole state. So it is worked out for several ways of filling the open places, and what they disagree
//! on is left blank. An open `bool` is always `false`, as on paper a cell is unshaded until somebody shades it.

use itertools::Itertools;

use super::placing::Placer;
use super::{Marks, Sheet};
use crate::meaning::{Layout, PlaceId, State, Value};
use crate::picture::{Artist, Ink, Item, Panel, Picture};

/// The label of a `bool` that is known to be `false`, while others are open.
const CROSSED_OUT: &str = "×";

impl Artist<'_> {
    /// `entries` has the position of each place that is filled in, the givens too.
    pub fn draw_sheet(&self, sheet: &Sheet, entries: &[Option<u16>]) -> Picture {
        let layout = &self.program.layout;
        let is_whole = layout.visible_places().all(|place| entries[place as usize].is_some());
        let states = completions(layout, entries);
        let shown =
            states.iter().map(|state| if is_whole { self.shown(state) } else { self.shown_unless_unfit(state) });
        let shown = shown.collect::<Option<Vec<_>>>().unwrap_or_else(|| vec![Vec::new()]);
        let mut shown = shown.into_iter();
        let mut panels = shown.next().unwrap_or_default();
        for others in shown {
            panels.iter_mut().zip(others).for_each(|(panel, other)| blank_differences(panel, &other));
        }
        let mut picture = Placer { sheet, layout, state: &states[0] }.picture(panels);
        let ink = |place: PlaceId| match entries[place as usize] {
            None => Ink::Open,
            entry if entry == sheet.givens[place as usize] => Ink::Given,
            _ => Ink::Entered,
        };
        let is_crossed_out = |place: PlaceId| !is_whole && entries[place as usize] == Some(0) && is_flag(layout, place);
        for panel in &mut picture.panels {
            for item in &mut panel.items {
                let is_direct = item.place.is_some();
                item.place = item.place.or_else(|| place_at(layout, &item.key).filter(|_| !panel.is_list));
                let Some(place) = item.place else { continue };
                item.ink = ink(place);
                if is_direct && item.ink == Ink::Open {
                    blank(item);
                } else if item.is_vacant() && item.clue.is_empty() && is_crossed_out(place) {
                    item.label = CROSSED_OUT.into();
                }
            }
            for stroke in panel.marks.iter_mut().flat_map(Marks::strokes_mut) {
                stroke.ink = stroke.place.map_or(Ink::Plain, ink);
                match stroke.ink {
                    Ink::Open => stroke.strands = 0,
                    Ink::Entered if is_whole && stroke.strands == 0 => stroke.ink = Ink::Plain,
                    _ => {}
                }
            }
        }
        picture
    }
}

/// The open places at their first values, at their last, and mixed.
fn completions(layout: &Layout, entries: &[Option<u16>]) -> Vec<State> {
    let completion = |pick: fn(usize, usize) -> usize| {
        let open = |place: PlaceId| {
            if is_flag(layout, place) { 0 } else { pick(place as usize, layout.domain(place).len()) as u16 }
        };
        (0..).zip(entries).map(|(place, entry)| entry.unwrap_or_else(|| open(place))).collect()
    };
    let picks: [fn(usize, usize) -> usize; 3] =
        [|_, _| 0, |_, size| size - 1, |place, size| (place + place / size) % size];
    picks.into_iter().map(completion).unique().collect_vec()
}

fn is_flag(layout: &Layout, place: PlaceId) -> bool {
    matches!(layout.domain(place)[0], Value::Bool(false, _))
}

/// What an item that is worked out stands for: the first unknown that has its index.
fn place_at(layout: &Layout, key: &Value) -> Option<PlaceId> {
    let mut visible = layout.variables.iter().filter(|variable| !variable.is_helper);
    visible
        .find_map(|variable| Some(variable.places.start + variable.value.contents()?.keys()?.position(key)? as PlaceId))
}

fn blank_differences(panel: &mut Panel, other: &Panel) {
    for (at, item) in panel.items.iter_mut().enumerate() {
        let other = other.items.get(at).filter(|other| other.key == item.key);
        if other.is_none_or(|other| !other.looks_like(item)) {
            blank(item);
        }
        if other.is_none_or(|other| (&other.clue, &other.corner) != (&item.clue, &item.corner)) {
            (item.clue, item.corner) = Default::default();
        }
    }
    let Some((marks, other)) = panel.marks.as_mut().zip(other.marks.as_ref()) else { return };
    for (groups, others) in [(&mut marks.regions, &other.regions), (&mut marks.cages, &other.cages)] {
        if groups != others {
            groups.clear();
        }
    }
    for (margin, other) in marks.margins.iter_mut().zip(&other.margins) {
        margin.retain(|at, words| other.get(at) == Some(words));
    }
    marks.lines.retain(|line| line.1.place.is_some() || other.lines.contains(line));
    marks.links.retain(|link| link.1.place.is_some() || other.links.contains(link));
}

fn blank(item: &mut Item) {
    (item.label, item.colour, item.piece) = ("·".into(), None, None);
}
