//! Finds room on a sheet for what no `show` names: unknowns on pairs of cells, and clues.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::{LooseClue, SIDES, Sheet, mark, shade};
use crate::diagnostic::harmless;
use crate::meaning::{Layout, PlaceId, Value, Variable};
use crate::picture::show::plain;
use crate::picture::{Arrangement, Item, Panel, Picture};

const MOST_CELLS: i64 = 1 << 16;

pub(super) struct Placer<'a> {
    pub sheet: &'a Sheet,
    pub layout: &'a Layout,
    pub state: &'a [u16],
}

impl Placer<'_> {
    /// `panels` are those of the `show`s, if there are any.
    pub fn picture(&self, mut panels: Vec<Panel>) -> Picture {
        let visible = self.layout.variables.iter().filter(|variable| !variable.is_helper);
        let (on_pairs, others): (Vec<_>, Vec<_>) = visible.partition(|variable| self.ends(variable).is_some());
        if panels.is_empty() {
            panels
                .extend(others.iter().map(|variable| plain(&variable.name, &variable.value, self.layout, self.state)));
            panels.iter_mut().for_each(shade);
        }
        let mut picture = Picture { panels, legend: Vec::new() };
        for variable in on_pairs {
            if !picture.places().any(|place| variable.places.contains(&place)) {
                self.place_pairs(&mut picture.panels, variable);
            }
        }
        for panel in picture.panels.iter_mut().filter(|panel| !panel.is_list && !panel.is_round) {
            panel.marks = panel.marks.take().or((panel.arrangement == Arrangement::Squares).then(Default::default));
        }
        for clues in &self.sheet.loose {
            if !picture.panels.iter_mut().any(|panel| self.place_clues(panel, clues)) {
                picture
                    .legend
                    .extend(clues.iter().map(|clue| harmless(&clue.text.replace(['\n', '\t'], " ")).into_owned()));
            }
        }
        picture
    }

    /// The cells at the ends, if each index is a pair of cells and each value says how many lines join them.
    fn ends(&self, variable: &Variable) -> Option<Vec<[i64; 2]>> {
        let keys = variable.value.contents()?.keys().filter(|keys| !keys.is_empty())?;
        let is_count = |value: &Value| matches!(value, Value::Bool(..) | Value::Int(0..=4, _));
        let pairs = keys.iter().map(|key| key.contents().filter(|ends| ends.len() == 2)).collect::<Option<Vec<_>>>()?;
        let ends = pairs.into_iter().flat_map(|ends| ends.iter().map(cell)).collect::<Option<Vec<_>>>()?;
        variable.places.clone().all(|place| self.layout.domain(place).iter().all(is_count)).then_some(ends)
    }

    /// They join the cells of a panel, or run between its corners. Failing that they get a panel of their own.
    fn place_pairs(&self, panels: &mut Vec<Panel>, variable: &Variable) {
        let attach =
            |panel: &mut Panel| ["links", "lines"].iter().any(|option| self.mark(panel, option, &variable.value));
        if panels.iter_mut().any(attach) {
            return;
        }
        let ends = self.ends(variable).unwrap_or_default();
        let [(top, bottom), (left, right)] =
            [0, 1].map(|axis| ends.iter().map(|end| end[axis]).minmax().into_option().unwrap_or_default());
        let clued = self
            .sheet
            .loose
            .iter()
            .flatten()
            .filter_map(|clue| Some((cell(clue.key.as_ref()?)?, &clue.places)))
            .collect_vec();
        // A clue that reads a pair which does not end in its cell is about the sides of that cell.
        let is_side = |(at, places): &([i64; 2], &Vec<PlaceId>)| {
            let pairs = places.iter().filter(|place| variable.places.contains(place));
            pairs.map(|place| &ends[2 * (place - variable.places.start) as usize..][..2]).any(|pair| !pair.contains(at))
        };
        let short = i64::from(!clued.is_empty() && clued.iter().all(is_side));
        let area =
            (bottom.saturating_sub(top).saturating_add(1)).saturating_mul(right.saturating_sub(left).saturating_add(1));
        let cells =
            iproduct!(top..=bottom - short, left..=right - short).take(if area <= MOST_CELLS { usize::MAX } else { 0 });
        let keys = cells.map(|(row, column)| Value::tuple(vec![row.into(), column.into()])).collect_vec();
        let blanks = vec![Value::from("·"); keys.len()];
        let mut panel = plain("", &Value::map(keys, blanks).expect("the cells differ"), self.layout, self.state);
        if !attach(&mut panel) {
            panel = plain(&variable.name, &variable.value, self.layout, self.state);
        }
        panels.push(panel);
    }

    /// Says whether they found room: in the cells that index them, beside the rows or columns that they read, or as cages.
    fn place_clues(&self, panel: &mut Panel, clues: &[LooseClue]) -> bool {
        let Some(keys) = clues.iter().map(|clue| clue.key.clone()).collect::<Option<Vec<_>>>() else { return false };
        let Some(marks) = &panel.marks else { return false };
        let values = clues.iter().map(|clue| clue.value.clone()).collect_vec();
        let holders: FxHashMap<PlaceId, usize> =
            (0..panel.items.len()).filter_map(|at| Some((panel.items[at].place?, at))).collect();
        let read = clues
            .iter()
            .map(|clue| clue.places.iter().map(|place| holders.get(place).copied()).collect::<Option<Vec<_>>>());
        let read = read.collect::<Option<Vec<_>>>().filter(|read| read.iter().all(|items| !items.is_empty()));
        let is_along = |axis: usize| {
            let is_in_line = |(key, items): (&Value, &Vec<usize>)| {
                items.iter().all(|&at| key.int().ok() == Some(panel.items[at].cell[axis + 1] + panel.origin[axis]))
            };
            read.as_ref().is_some_and(|read| keys.iter().zip(read).all(is_in_line))
        };
        let sides = (0..SIDES.len()).filter(|&side| marks.margins[side].is_empty() && is_along(1 - side / 2));
        let side = sides.min_by_key(|&side| SIDES[side] != clues[0].name).map(|side| SIDES[side]);
        let is_free = |text: fn(&Item) -> &String| {
            panel.items.iter().all(|item| text(item).is_empty() || !keys.contains(&item.key))
        };
        let holds_words = holders.keys().any(|&place| !matches!(self.layout.domain(place)[0], Value::Bool(..)));
        let inside = match (is_free(|item| &item.clue) && !holds_words, is_free(|item| &item.corner)) {
            (true, _) => Some("clues"),
            (_, is_free) => is_free.then_some("notes"),
        };
        let has_cages = !marks.cages.is_empty();
        let Ok(map) = Value::map(keys, values.clone()) else { return false };
        if side.into_iter().chain(inside).any(|option| self.mark(panel, option, &map)) {
            return true;
        }
        let Some(cages) = read.filter(|read| !has_cages && read.iter().flatten().all_unique()) else { return false };
        let key = |&at: &usize| panel.items[at].key.clone();
        let corners =
            cages.iter().filter_map(|cage| cage.iter().min_by_key(|&&at| panel.items[at].cell)).map(key).collect();
        let cages = Value::list(cages.iter().map(|cage| Value::list(cage.iter().map(key).collect())).collect());
        Value::map(corners, values).is_ok_and(|notes| self.mark(panel, "notes", &notes))
            && self.mark(panel, "cages", &cages)
    }

    fn mark(&self, panel: &mut Panel, option: &str, value: &Value) -> bool {
        !panel.is_list && mark(panel, option, value, self.layout, self.state).is_ok()
    }
}

fn cell(key: &Value) -> Option<[i64; 2]> {
    if let [Value::Int(row, _), Value::Int(column, _)] = key.contents()?[..] { Some([row, column]) } else { None }
}
