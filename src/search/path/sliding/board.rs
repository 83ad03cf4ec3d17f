//! Recognises a sliding puzzle: different tiles on the cells of any graph, and moves that slide one into the gap.
//!
//! The moves are followed from the start with the tiles left unknown. Other places, such as one that records where
//! the gap is, may take part if the gap's cell settles what they hold.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::analysis::cases::{Case, Outcome, Source};
use crate::ir::{ExprId, PlaceId, State, Turn};
use crate::limits::Stop;
use crate::search::path::facts::Facts;

pub const MOST_CELLS: usize = 64;

/// For each cell, the cell in which its tile, or the gap, belongs.
pub type Tiles = Vec<u8>;

#[derive(Clone, PartialEq)]
pub struct Board {
    /// For each cell, where the gap can go from it and by which turn.
    pub slides: Vec<Vec<(u8, Turn)>>,
    /// Where the gap belongs.
    pub home: u8,
    pub move_cost: u64,
    pub goal: State,
    /// The place of each cell.
    places: Vec<PlaceId>,
    /// For each cell, the whole state when the gap is there, with every cell empty.
    settings: Vec<State>,
}

impl Board {
    pub fn recognise(facts: &Facts, start: &[u16]) -> Result<Option<Self>, Stop> {
        let rules = facts.problem.rules;
        let pool = facts.pools.iter().filter(|pool| pool.len() > 1).exactly_one().ok();
        let Some(pool) = pool.filter(|pool| (4..=MOST_CELLS).contains(&pool.len())) else { return Ok(None) };
        let Ok(move_cost @ 1..) = rules.moves.iter().map(|action| action.cost).all_equal_value() else {
            return Ok(None);
        };
        let is_plain = rules.never == ExprId::FALSE && rules.broken == ExprId::FALSE;
        if !is_plain || !pool.iter().map(|&place| start[place as usize]).all_unique() {
            return Ok(None);
        }
        let Some(mut board) = (0..pool.len()).find_map(|gap| Self::survey(facts, pool, start, gap)) else {
            return Ok(None);
        };
        let Some(goals) = facts.goals(start, 1024)? else { return Ok(None) };
        let gap = board.settings[0][pool[0] as usize];
        let with_gap = |goal: State| {
            let home = pool.iter().position(|&place| goal[place as usize] == gap)?;
            (emptied(&goal, pool, gap) == board.settings[home]).then_some((goal, home as u8))
        };
        let Ok(goal) = goals.into_iter().filter_map(with_gap).exactly_one() else { return Ok(None) };
        (board.goal, board.home, board.move_cost) = (goal.0, goal.1, move_cost);
        Ok(Some(board))
    }

    pub fn cells(&self) -> usize {
        self.places.len()
    }

    pub fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> + '_ {
        self.slides[cell].iter().map(|&(next, _)| next as usize)
    }

    pub fn tiles(&self, state: &[u16]) -> Tiles {
        let home = |value| self.places.iter().position(|&place| self.goal[place as usize] == value);
        self.places
            .iter()
            .map(|&place| home(state[place as usize]).expect("the goal has the same tiles") as u8)
            .collect()
    }

    pub fn state(&self, tiles: &[u8]) -> State {
        let mut state = self.settings[self.gap(tiles)].clone();
        for (&place, &tile) in self.places.iter().zip(tiles) {
            state[place as usize] = self.goal[self.places[tile as usize] as usize];
        }
        state
    }

    pub fn gap(&self, tiles: &[u8]) -> usize {
        tiles.iter().position(|&tile| tile == self.home).expect("there is one gap")
    }

    /// The turns that take the gap through these cells.
    pub fn turns(&self, cells: &[u8]) -> Vec<Turn> {
        let turn = |(&from, &to): (&u8, &u8)| self.slides[from as usize].iter().find(|slide| slide.0 == to);
        cells.iter().tuple_windows().filter_map(turn).map(|slide| slide.1.clone()).collect()
    }

    /// Steps from one cell to each, not passing through `closed`.
    pub fn distances(&self, from: usize, closed: Option<usize>) -> Vec<Option<u8>> {
        let mut distances = vec![None; self.cells()];
        let mut waiting = VecDeque::from([(from, 0)]);
        while let Some((cell, distance)) = waiting.pop_front() {
            if Some(cell) != closed && distances[cell].is_none() {
                distances[cell] = Some(distance);
                waiting.extend(self.neighbours(cell).map(|next| (next, distance + 1)));
            }
        }
        distances
    }

    /// Follows the gap over the board, supposing that it starts in this cell. It must be able to go everywhere, and back.
    fn survey(facts: &Facts, pool: &[PlaceId], start: &[u16], first: usize) -> Option<Self> {
        let gap = start[pool[first] as usize];
        let tiles = pool.iter().map(|&place| start[place as usize]).filter(|&tile| tile != gap).collect_vec();
        let mut settings = vec![None; pool.len()];
        let mut slides = vec![Vec::new(); pool.len()];
        let mut waiting = vec![(first, emptied(start, pool, gap))];
        while let Some((cell, setting)) = waiting.pop() {
            if let Some(known) = &settings[cell] {
                (*known == setting).then_some(())?;
                continue;
            }
            let holds_tile = |place: PlaceId| place != pool[cell] && pool.contains(&place);
            for case in &facts.cases.list {
                let passes = |(place, allowed): &(PlaceId, std::sync::Arc<[bool]>)| match holds_tile(*place) {
                    true => tiles.iter().map(|&tile| allowed[tile as usize]).all_equal_value().ok(),
                    false => Some(allowed[setting[*place as usize] as usize]),
                };
                if case.guard.tests.iter().any(|test| passes(test) == Some(false)) {
                    continue;
                }
                (case.guard.rest == ExprId::TRUE && case.guard.tests.iter().all(|test| passes(test).is_some()))
                    .then_some(())?;
                let (next, after) = slide(case, pool, cell, &setting)?;
                if next != cell {
                    slides[cell].push((next as u8, case.turn.clone()));
                }
                waiting.push((next, after));
            }
            slides[cell] = std::mem::take(&mut slides[cell]).into_iter().sorted().unique_by(|slide| slide.0).collect();
            settings[cell] = Some(setting);
        }
        let settings = settings.into_iter().collect::<Option<_>>()?;
        let board = Self { slides, home: 0, move_cost: 0, goal: State::new(), places: pool.to_vec(), settings };
        let goes_back = |cell| board.neighbours(cell).all(|next| board.neighbours(next).contains(&cell));
        (0..pool.len()).all(goes_back).then_some(board)
    }
}

fn emptied(state: &[u16], pool: &[PlaceId], gap: u16) -> State {
    let mut setting = state.to_vec();
    pool.iter().for_each(|&place| setting[place as usize] = gap);
    setting
}

/// Where a case takes the gap from this cell, and the setting then. `None` if it does anything else.
fn slide(case: &Case, pool: &[PlaceId], cell: usize, setting: &[u16]) -> Option<(usize, State)> {
    let Outcome::Writes(writes) = &case.outcome else { return None };
    let (in_pool, others): (Vec<_>, Vec<_>) = writes.iter().partition(|(place, _)| pool.contains(place));
    let mut after = setting.to_vec();
    for (place, source) in others {
        after[*place as usize] = match (source, source.place()) {
            (Source::Constant(position), _) => *position,
            (_, Some(from)) if !pool.contains(&from) => source.image(setting[from as usize].into()),
            _ => return None,
        };
    }
    // The pool is conserved, so two writes to it are a swap or change nothing.
    match in_pool[..] {
        [] => Some((cell, after)),
        [_, _] => {
            let (_, Source::Copy(from)) = in_pool.iter().find(|(place, _)| *place == pool[cell])? else { return None };
            Some((pool.iter().position(|place| place == from)?, after))
        }
        _ => None,
    }
}
