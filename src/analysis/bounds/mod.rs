//! Lower bounds on the cost from a state to the goal, derived from the rules. A proof of `optimal` rests on them, and no
//! replay could catch a wrong one, so the random programs check each against the true distance of every state.

mod adjacency;
mod distances;
mod matching;

pub use adjacency::Adjacency;
pub use distances::{Distances, Workspace};
pub use matching::Matcher;

use super::facts::Facts;
use super::things::{self, Pointer, Slides, Things, View};
use super::{Licence, Obstacle};
use crate::limits::Stop;

/// They hold in every state that has the same contents as the start.
pub struct Bounds {
    pub distances: Licence<Distances>,
    pub slides: Licence<Slides>,
    pub adjacency: Licence<Adjacency>,
    /// If there is one, `slides` needs it to hold too. No symmetry may be applied under that.
    pub pointer: Option<Pointer>,
}

impl Bounds {
    pub fn of(facts: &Facts, start: &[u16]) -> Result<Self, Stop> {
        let adjacency = Adjacency::of(facts, start)?;
        let goals = match things::conjunctions(facts, start)? {
            Ok(goals) => goals,
            Err(obstacle) => {
                return Ok(Self { distances: Err(obstacle.clone()), slides: Err(obstacle), adjacency, pointer: None });
            }
        };
        let in_view = |view| -> Result<_, Stop> {
            let things = Things::of(facts, start, view, &goals)?;
            let things = || things.as_ref().map_err(Obstacle::clone);
            Ok((
                things().and_then(|things| Distances::of(things, facts)),
                things().and_then(|things| Slides::of(things, facts)),
            ))
        };
        let (mut distances, mut slides) = in_view(View::Contents)?;
        if facts.pools.iter().any(|pool| pool.len() > 1) {
            let (other_distances, other_slides) = in_view(View::Positions)?;
            let merit = |distances: &Licence<Distances>| distances.as_ref().map_or(0.0, |distances| distances.mean);
            if merit(&other_distances) > merit(&distances) {
                distances = other_distances;
            }
            slides = slides.or_else(|obstacle| other_slides.or(Err(obstacle)));
        }
        let pointer = if slides.is_err() { Pointer::find(facts, start) } else { None };
        if let Some(pointer) = &pointer {
            let facts = &facts.with_cases(pointer.spelt_out(facts));
            slides = Things::of(facts, start, View::Contents, &goals)?.and_then(|things| Slides::of(&things, facts));
        }
        Ok(Self { distances, slides, adjacency, pointer })
    }
}
