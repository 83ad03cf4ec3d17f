//! Recognises a sliding puzzle from what its moves do.
//!
//! The moves are followed from the start with the tiles left unknown. Other places, such as one that records where
//! the gap is, may take part if the gap's cell settles what they hold.

use std::sync::Arc;

use itertools::Itertools;

use super::{Board, MOST_CELLS};
use crate::analysis::cases::{Case, Effect, Source};
use crate::analysis::facts::Facts;
use crate::analysis::{Licence, Obstacle};
use crate::ir::{ExprId, PlaceId, State};
use crate::limits::Stop;

const FEWEST_CELLS: usize = 4;
const MOST_GOALS: usize = 1024;

impl Board {
    pub fn recognise(facts: &Facts, start: &[u16]) -> Result<Licence<Self>, Stop> {
        let board = match Self::without_goal(facts, start) {
            Ok(board) => board,
            obstacle => return Ok(obstacle),
        };
        let gap = board.backgrounds[0][board.places[0] as usize];
        let with_home = |goal: State| {
            let home = board.places.iter().position(|&place| goal[place as usize] == gap)?;
            (emptied(&goal, &board.places, gap) == board.backgrounds[home]).then_some((goal, home as u8))
        };
        let goals = facts.goals(start, MOST_GOALS)?.unwrap_or_default();
        Ok(match goals.into_iter().filter_map(with_home).exactly_one().ok() {
            Some((goal, home)) => Ok(Self { goal, home, ..board }),
            None => Err(Obstacle::new("The goal is not just one position of the tiles.", facts.rules.origins.goal)),
        })
    }

    fn without_goal(facts: &Facts, start: &[u16]) -> Licence<Self> {
        let rules = facts.rules;
        let refuse = |message: &str| Obstacle::new(message, None);
        let pool = facts.pools.iter().filter(|pool| pool.len() > 1).exactly_one();
        let pool = pool.map_err(|_| refuse("The moves do not rearrange just one set of places."))?;
        if !(FEWEST_CELLS..=MOST_CELLS).contains(&pool.len()) {
            return Err(refuse(&format!("The board must have from {FEWEST_CELLS} to {MOST_CELLS} cells.")));
        }
        if !pool.iter().map(|&place| start[place as usize]).all_unique() {
            return Err(refuse("Some of the tiles are alike."));
        }
        let board = (0..pool.len()).find_map(|gap| Self::survey(facts, pool, start, gap));
        let board =
            board.ok_or_else(|| refuse("The moves do not just slide a tile into one gap that can go everywhere."))?;
        Ok(Self { has_never: rules.never != ExprId::FALSE || rules.broken != ExprId::FALSE, ..board })
    }

    /// Follows the gap over the board, supposing that it starts in this cell. It must be able to go everywhere, and back.
    fn survey(facts: &Facts, pool: &[PlaceId], start: &[u16], first: usize) -> Option<Self> {
        let gap = start[pool[first] as usize];
        let tiles = pool.iter().map(|&place| start[place as usize]).filter(|&tile| tile != gap).collect_vec();
        let mut backgrounds = vec![None; pool.len()];
        let mut slides = vec![Vec::new(); pool.len()];
        let mut waiting = vec![(first, emptied(start, pool, gap))];
        while let Some((cell, background)) = waiting.pop() {
            if let Some(known) = &backgrounds[cell] {
                if *known != background {
                    return None;
                }
                continue;
            }
            let holds_tile = |place: PlaceId| place != pool[cell] && pool.contains(&place);
            for case in &facts.cases.list {
                let passes = |(place, allowed): &(PlaceId, Arc<[bool]>)| match holds_tile(*place) {
                    true => tiles.iter().map(|&tile| allowed[tile as usize]).all_equal_value().ok(),
                    false => Some(allowed[background[*place as usize] as usize]),
                };
                if case.guard.tests.iter().any(|test| passes(test) == Some(false)) {
                    continue;
                }
                let depends_on_tiles = case.guard.tests.iter().any(|test| passes(test).is_none());
                if depends_on_tiles || case.guard.rest != ExprId::TRUE {
                    return None;
                }
                let (next, after) = slide(case, pool, cell, &background)?;
                if next != cell {
                    slides[cell].push(next as u8);
                }
                waiting.push((next, after));
            }
            slides[cell] = std::mem::take(&mut slides[cell]).into_iter().sorted().dedup().collect();
            backgrounds[cell] = Some(background);
        }
        let backgrounds = backgrounds.into_iter().collect::<Option<_>>()?;
        let board = Self { slides, home: 0, has_never: false, goal: State::new(), places: pool.to_vec(), backgrounds };
        let goes_back = |cell| board.neighbours(cell).all(|next| board.neighbours(next).contains(&cell));
        (0..pool.len()).all(goes_back).then_some(board)
    }
}

fn emptied(state: &[u16], pool: &[PlaceId], gap: u16) -> State {
    let mut background = state.to_vec();
    pool.iter().for_each(|&place| background[place as usize] = gap);
    background
}

/// Where a case takes the gap from this cell, and the background then. `None` if it does anything else.
fn slide(case: &Case, pool: &[PlaceId], cell: usize, background: &[u16]) -> Option<(usize, State)> {
    let Effect::Writes(writes) = &case.effect else { return None };
    let (in_pool, others): (Vec<_>, Vec<_>) = writes.iter().partition(|(place, _)| pool.contains(place));
    let mut after = background.to_vec();
    for (place, source) in others {
        after[*place as usize] = match (source, source.place()) {
            (Source::Constant(position), _) => *position,
            (_, Some(from)) if !pool.contains(&from) => source.image(background[from as usize].into()),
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
