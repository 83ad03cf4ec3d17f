//! Puzzles whose moves only permute and twist pieces, and so form a group.
//!
//! `cells` reads the moves as permutations, `tracks` recovers the pieces from those, `target` puts the goal in terms of
//! pieces, and `membership` asks the group what can be reached.

mod cells;
mod cycles;
mod membership;
mod target;
mod tracks;

use std::cell::OnceCell;

use itertools::Itertools;
use num_bigint::BigUint;

pub use cells::{Cells, relabelling, writes};
pub use cycles::{Cycle, Effect};
pub use membership::Membership;
pub use target::{Allowed, Target, allowed_points};
pub use tracks::{Colour, Colouring, Palette, Pieces, moved};

use super::group::{Group, Permutation};
use super::{Licence, Obstacle, cached, goals};
use crate::ir::{ExprId, Rules, State};
use crate::limits::{Limits, Reservation, Stop};
use cells::allowed_values;

const MOST_GOALS: usize = 50_000;
/// The group may take one part in this many of the memory.
const GROUP_SHARE: usize = 8;
const MOST_TRACKS_NAMED: usize = 8;

/// A permutation puzzle at one start.
pub struct PermutationPuzzle<'a> {
    pub rules: &'a Rules,
    limits: &'a Limits,
    pub pieces: Pieces,
    /// What `never` allows, if it only keeps some values out of some places.
    pub legal: Option<Allowed>,
    pub palette: Palette,
    pub start: Colouring,
    /// These two serve every start that has the palette's pieces.
    group: OnceCell<Group>,
    target: OnceCell<Licence<Target>>,
    _room_for_group: Reservation,
}

/// What the group says of the way from the start to a goal.
pub enum Reach {
    /// This element leads to one, though `never` may forbid every sequence of moves that spells it.
    Through(Permutation),
    /// None does, for this reason.
    Nowhere(String),
}

impl<'a> PermutationPuzzle<'a> {
    pub fn recognise(rules: &'a Rules, start: &[u16], limits: &'a Limits) -> Result<Licence<Self>, Stop> {
        Self::of_cells(rules, Cells::of(rules), start, limits)
    }

    /// If the cells are [unguarded](Cells::unguarded), its group is more than the moves can do.
    pub fn of_cells(
        rules: &'a Rules,
        cells: Licence<Cells>,
        start: &[u16],
        limits: &'a Limits,
    ) -> Result<Licence<Self>, Stop> {
        let pieces = match cells {
            Ok(cells) => Pieces::of(cells, limits)?,
            Err(obstacle) => Err(obstacle),
        };
        Ok(pieces.and_then(|pieces| Self::new(rules, pieces, start, limits)))
    }

    /// Goes to another start, and says whether that has the same pieces as the last.
    pub fn begin(&mut self, start: &[u16]) -> bool {
        let colouring = self.palette.colouring(&self.pieces, start);
        let has_same_pieces = colouring.is_some();
        self.start = colouring.unwrap_or_else(|| {
            self.group.take();
            self.target.take();
            let (palette, colouring) = Palette::of(&self.pieces, start);
            self.palette = palette;
            colouring
        });
        has_same_pieces
    }

    pub fn has_no_never(&self) -> bool {
        self.rules.never == ExprId::FALSE
    }

    pub fn group(&self) -> Result<&Group, Stop> {
        cached(&self.group, || membership::group(&self.pieces, &self.start, self.limits))
    }

    /// How many states can be reached. The group cannot tell if some are forbidden.
    pub fn states(&self) -> Result<Option<BigUint>, Stop> {
        if !self.has_no_never() {
            return Ok(None);
        }
        let group = self.group()?;
        Ok(Some(group.order() / group.fixing_colours(&self.start, self.limits)?.order()))
    }

    /// Each reachable state is as likely as any other.
    pub fn random_state(&self, rng: &mut fastrand::Rng) -> Result<Option<State>, Stop> {
        self.has_no_never().then(|| Ok(self.state(&moved(&self.start, &self.group()?.random(rng))))).transpose()
    }

    pub fn state(&self, colouring: &[Colour]) -> State {
        self.palette.state(&self.pieces, colouring, self.rules.places.len())
    }

    pub fn target(&self) -> Result<&Licence<Target>, Stop> {
        cached(&self.target, || {
            let rules = self.rules;
            let wanted = goals::condition(rules).and_then(|goal| allowed_values(rules, &rules.exprs, goal));
            // Under a control, most ways to fill the slots would be no state at all.
            let wanted = wanted.filter(|_| self.pieces.cells.control.is_none());
            let mask = |wanted| Target::masked(&self.pieces, &self.palette, &self.start, &wanted, self.legal.as_ref());
            let target = match wanted.and_then(mask) {
                Some(target) => Some(target),
                None => self.goals()?.map(|goals| Target::listed(&self.palette, goals)),
            };
            Ok(target.ok_or_else(|| Obstacle::new("The goal has too many states to list.", rules.origins.goal)))
        })
    }

    /// The goals in the palette's own colours, if they are few enough. Not all need be reachable.
    pub fn goals(&self) -> Result<Option<Vec<Colouring>>, Stop> {
        let pools = self.pieces.cells.pools(self.rules.places.len());
        let goals = goals::list(self.rules, &pools, &self.state(&self.start), MOST_GOALS, self.limits)?;
        Ok(goals.map(|goals| goals.iter().filter_map(|goal| self.palette.colouring(&self.pieces, goal)).collect()))
    }

    /// The goals that can be reached, if they can be listed and no state is forbidden.
    pub fn reachable_goals(&self) -> Result<Option<Vec<State>>, Stop> {
        let Some(goals) = self.goals()?.filter(|_| self.has_no_never()) else { return Ok(None) };
        let membership = Membership::new(&self.pieces, self.group()?, &self.start);
        let mut reachable = Vec::new();
        for goal in goals {
            if membership.carrier(&goal, self.limits)?.is_ok() {
                reachable.push(self.state(&goal));
            }
        }
        Ok(Some(reachable))
    }

    pub fn reach(&self, target: &Target) -> Result<Reach, Stop> {
        let start = target.merge(&self.start);
        let membership = Membership::new(&self.pieces, self.group()?, &start);
        let mut broken = Vec::new();
        for goal in &target.goals {
            self.limits.check()?;
            match membership.carrier(goal, self.limits)? {
                Ok(element) => return Ok(Reach::Through(element)),
                Err(invariant) => broken.push(invariant),
            }
        }
        let Some(most_telling) = broken.iter().min() else {
            let reason = "No goal is made of these pieces. Moves never change a piece, nor take it off its own track, \
                          nor touch what stands still.";
            return Ok(Reach::Nowhere(reason.to_owned()));
        };
        let reason = most_telling.words(self.rules, &self.pieces);
        Ok(Reach::Nowhere(if broken.iter().all_equal() {
            reason
        } else {
            format!("The group of the moves reaches none of the {} goals. For some of them: {reason}", broken.len())
        }))
    }

    /// The pieces, a sentence at a time.
    pub fn description(&self) -> Vec<String> {
        let mut sentences = vec!["Every move only rearranges pieces, so the moves form a group.".to_owned()];
        if let Some(control) = self.pieces.cells.control {
            sentences.push(format!("What a move does depends only on `{}`.", self.rules.places[control as usize].name));
        }
        for track in self.pieces.tracks.iter().take(MOST_TRACKS_NAMED) {
            let name = membership::track_name(self.rules, &self.pieces, track);
            sentences.push(match (track.slot_count(), track.twist_count()) {
                (1, ways) => format!("The moves turn {name} in {ways} ways."),
                (_, 1) => format!("The moves exchange {name}."),
                (_, ways) => format!("The moves exchange {name}, and each can be turned {ways} ways."),
            });
        }
        sentences
    }

    fn new(rules: &'a Rules, pieces: Pieces, start: &[u16], limits: &'a Limits) -> Licence<Self> {
        let bytes = membership::group_bytes(&pieces);
        let room = limits.ledger.reserve(bytes).ok().filter(|_| bytes <= limits.memory / GROUP_SHARE);
        let room = room.ok_or_else(|| Obstacle::new("The group would take too much of the memory allowed.", None))?;
        let legal = (rules.never != ExprId::FALSE).then(|| {
            let mut exprs = rules.exprs.clone();
            let allowed = exprs.not(rules.never);
            allowed_values(rules, &exprs, allowed)
        });
        let (palette, start) = Palette::of(&pieces, start);
        Ok(Self {
            rules,
            limits,
            pieces,
            legal: legal.flatten(),
            palette,
            start,
            group: OnceCell::new(),
            target: OnceCell::new(),
            _room_for_group: room,
        })
    }
}
