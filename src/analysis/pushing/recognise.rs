//! Lays out the floor from what the cases of the moves do, and checks that it says all that they do.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::goal::{self, Class};
use super::reading::{Action, Encoding, Kind, Post, Reading, Shift, Spot};
use super::{Cell, Floor, Push, Pushing, Stride};
use crate::analysis::cases::{Case, Effect};
use crate::analysis::facts::Facts;
use crate::analysis::{Licence, Obstacle};
use crate::ir::ExprId;
use crate::limits::Stop;

const MOST_CELLS: usize = 2048;
const MOST_TOKENS: usize = 256;
/// With this, no distance on the floor comes near the limit of its type.
const DEAREST_PUSH: u64 = 1 << 12;

/// A floor as far as it is laid out. The cells that the walker can get to come first.
struct Layout<'l> {
    facts: &'l Facts<'l>,
    encoding: &'l Encoding<'l>,
    posts: IndexSet<Post, FxBuildHasher>,
    /// For each of those, the spot that is the same cell.
    underfoot: Vec<Option<Spot>>,
    cells: FxHashMap<Spot, Cell>,
    neighbours: Vec<Vec<Cell>>,
    cases: FxHashMap<Stride, Vec<usize>>,
}

impl Pushing {
    pub fn recognise(facts: &Facts, start: &[u16]) -> Result<Licence<Self>, Stop> {
        let rules = facts.rules;
        if rules.never != ExprId::FALSE || rules.broken != ExprId::FALSE {
            return Ok(Err(Obstacle::new("Some states are forbidden.", rules.origins.never)));
        }
        let is_plain = |case: &Case| matches!(case.effect, Effect::Writes(_) | Effect::Trap);
        let changing = facts.cases.list.iter().filter(|case| !case.writes().is_empty()).collect_vec();
        if facts.cases.list.iter().all(is_plain) {
            for encoding in Encoding::guesses(facts, &changing, start) {
                facts.limits.check()?;
                if let Some(pushing) = Self::encoded(facts, &encoding) {
                    return Ok(Ok(pushing));
                }
            }
        }
        Ok(Err(Obstacle::new("It is not a matter of one walker who pushes other things to their homes.", None)))
    }

    fn encoded(facts: &Facts, encoding: &Encoding) -> Option<Self> {
        let tokens = encoding.tokens();
        if !(2..=MOST_TOKENS).contains(&tokens.len()) || !tokens.iter().map(|token| token.1).all_unique() {
            return None;
        }
        let mut layout = Layout {
            facts,
            encoding,
            posts: IndexSet::from_iter([encoding.post()?]),
            underfoot: Vec::new(),
            cells: FxHashMap::default(),
            neighbours: Vec::new(),
            cases: FxHashMap::default(),
        };
        let (walk_cost, others) = layout.add_walks()?;
        let pushes = layout.add_pushes(&others)?;
        let mut floor = Floor {
            neighbours: Vec::new(),
            walk_cost,
            pushes: Vec::new(),
            tokens: Vec::new(),
            walker: 0,
            classes: Vec::new(),
            homes: Vec::new(),
        };
        for class in goal::classes(facts.rules, encoding)? {
            layout.add_class(&mut floor, &class, &tokens)?;
        }
        floor.pushes.resize(layout.neighbours.len(), Vec::new());
        pushes.into_iter().for_each(|push| floor.pushes[push.from as usize].push(push));
        floor.neighbours = layout.neighbours.iter().map(|cells| cells[..].into()).collect();
        let mut cases = std::mem::take(&mut layout.cases);
        cases.values_mut().for_each(|cases| cases.sort_by_key(|&case| layout.cost(case)));
        let mut traps = facts.cases.list.iter().filter(|case| matches!(case.effect, Effect::Trap));
        let may_fault = traps.any(|trap| !encoding.rules_out(&trap.guard));
        (!floor.tokens.contains(&floor.walker)).then_some(Self { floor, may_fault, cases })
    }
}

impl Layout<'_> {
    fn cost(&self, case: usize) -> u64 {
        self.facts.rules.moves[self.facts.cases.list[case].turn.action as usize].cost
    }

    /// Gives the cost of a step, and the cases that are no steps, each with the cell where it needs the walker.
    fn add_walks(&mut self) -> Option<(u64, Vec<(usize, Cell)>)> {
        let list = &self.facts.cases.list;
        let changing = (0..list.len()).filter(|&case| !list[case].writes().is_empty());
        let by_stand =
            changing.into_group_map_by(|&case| self.encoding.walker.stand(&list[case], &self.encoding.places));
        let mut needs: FxHashMap<Cell, Vec<Spot>> = FxHashMap::default();
        let mut costs = Vec::new();
        let mut others = Vec::new();
        while let Some(&post) = self.posts.get_index(self.neighbours.len()) {
            let cell = self.neighbours.len() as Cell;
            let mut neighbours = Vec::new();
            for &case in by_stand.get(&Some(post)).into_iter().flatten() {
                let Some(Reading::Action(Action { end, clear, shift: None, .. })) =
                    self.encoding.read(&list[case], None)
                else {
                    others.push((case, cell));
                    continue;
                };
                let next = self.posts.insert_full(end).0 as Cell;
                if next == cell {
                    continue;
                } else if self.posts.len() > MOST_CELLS
                    || clear.len() > 1
                    || *needs.entry(next).or_insert(clear.clone()) != clear
                {
                    return None;
                }
                neighbours.push(next);
                costs.push(self.cost(case));
                self.cases.entry(Stride { walker: (cell, next), token: None }).or_default().push(case);
            }
            self.neighbours.push(neighbours.into_iter().sorted().dedup().collect());
        }
        for cell in 0..self.posts.len() as Cell {
            let spot = needs.get(&cell)?.first().copied();
            let goes_back = self.neighbours[cell as usize].iter().all(|&next| self.is_beside(next, cell));
            if !goes_back || spot.is_some_and(|spot| self.cells.insert(spot, cell).is_some()) {
                return None;
            }
            self.underfoot.push(spot);
        }
        Some((costs.into_iter().all_equal_value().ok()?, others))
    }

    fn is_beside(&self, cell: Cell, other: Cell) -> bool {
        self.neighbours[cell as usize].contains(&other)
    }

    /// Gives them sorted.
    fn add_pushes(&mut self, cases: &[(usize, Cell)]) -> Option<Vec<Push>> {
        let mut movers: FxHashMap<Push, Vec<Kind>> = FxHashMap::default();
        for &(case, stand) in cases {
            let reading = self.encoding.read(&self.facts.cases.list[case], self.underfoot[stand as usize])?;
            let Reading::Action(Action { end, clear, shift, .. }) = reading else { continue };
            let Shift { from, to, kinds } = shift?;
            let cost = Some(self.cost(case)).filter(|cost| (1..=DEAREST_PUSH).contains(cost))? as u32;
            let end = self.posts.get_index_of(&end)? as Cell;
            let push = Push { from: *self.cells.get(&from)?, to: *self.cells.get(&to)?, stand, end, cost };
            let needed = [push.to, end].into_iter().filter(|cell| ![push.from, stand].contains(cell));
            let needed = needed.filter_map(|cell| self.underfoot[cell as usize]).sorted().collect_vec();
            let is_local = self.is_beside(push.from, push.to) && (end == stand || self.is_beside(stand, end));
            if !is_local || end == push.to || needed != clear {
                return None;
            }
            movers.entry(push).or_default().extend(kinds);
            self.cases.entry(push.stride()).or_default().push(case);
        }
        let suits_all = movers.values().all(|kinds| self.encoding.kinds.iter().all(|kind| kinds.contains(kind)));
        (suits_all && !movers.is_empty()).then(|| movers.into_keys().sorted().collect())
    }

    fn add_class(&mut self, floor: &mut Floor, class: &Class, tokens: &[(Kind, Spot)]) -> Option<()> {
        let spots = tokens.iter().filter(|(kind, _)| class.kinds.contains(kind)).map(|&(_, spot)| spot);
        let cells = spots.map(|spot| self.cell(spot)).sorted().collect_vec();
        let required = class.required.iter().map(|&spot| self.cell(spot)).sorted().collect_vec();
        let allowed = self.cells.iter().filter(|(spot, _)| !class.banned.contains(spot));
        let allowed = allowed.map(|(_, &cell)| cell).sorted().collect_vec();
        if required.len() > cells.len() || !required.iter().all(|cell| allowed.contains(cell)) {
            return None;
        }
        let required = if allowed.len() == cells.len() { &allowed } else { &required };
        let others = allowed.iter().copied().filter(|cell| !required.contains(cell)).collect_vec();
        floor.homes.extend(required.iter().map(|&cell| vec![cell]).pad_using(cells.len(), |_| others.clone()));
        floor.classes.extend(std::iter::repeat_n(floor.tokens.len()..floor.tokens.len() + cells.len(), cells.len()));
        floor.tokens.extend(cells);
        Some(())
    }

    /// A spot that the walker never gets to is a cell with no neighbours.
    fn cell(&mut self, spot: Spot) -> Cell {
        *self.cells.entry(spot).or_insert_with(|| {
            self.neighbours.push(Vec::new());
            self.neighbours.len() as Cell - 1
        })
    }
}
