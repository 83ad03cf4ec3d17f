//! A belief is no easier than any one or two of its states. Those are solved when they are first needed, and tabled.

use smallvec::SmallVec;

use super::arena::{Action, BETWEEN, KindId};
use super::deepening::{Pause, Search, less};
use super::mirrors::Element;
use super::set::{self, Word};
use super::table::Parts;
use super::{NEVER, plus};

/// Pairs are tried only in a belief of no more states than this.
const MOST_FOR_PAIRS: usize = 64;

/// Passes, or fails with a floor above the budget.
type Screening = Result<Result<(), u64>, Pause>;

impl Search<'_, '_> {
    /// Whether the classes of a belief can be won alone and in pairs.
    pub(super) fn try_subsets(&mut self, belief: &[Word], budget: u64) -> Screening {
        match set::size(belief) {
            size if size == 1 || !self.tries_subsets() => Ok(Ok(())),
            size => self.try_classes(&set::items(belief).collect::<SmallVec<[_; 16]>>(), size > 2, budget),
        }
    }

    /// The same for the belief that a choice leaves, without building it.
    pub(super) fn try_landings(&mut self, kind: KindId, set: &[Word], index: u32, budget: u64) -> Screening {
        let Some(table) = self.game.table(kind, index).filter(|table| table.leaves_one_belief()) else {
            return Ok(Ok(()));
        };
        let (mut classes, mut floor) = (SmallVec::<[u32; 16]>::new(), NEVER);
        let passes = set::items(set).all(|item| {
            table.all(item, |_, class| {
                classes.push(class);
                let failure = self.memory.pairs.recall(pair_entry(class, class), budget).and_then(Result::err);
                failure.map(|known| floor = known).is_none()
            })
        });
        self.game.spend(classes.len() as u64 + 2)?;
        if passes { self.try_classes(&classes, true, budget) } else { Ok(Err(floor)) }
    }

    /// Whether a move wins from each class of a belief alone. If not, it fails for the belief.
    pub(super) fn try_alone(&mut self, belief: &[Word], index: u32, budget: u64) -> Screening {
        let classes = self.game.arena.states.class_count();
        let entry = |class: u32| index as usize * classes + class as usize;
        let trials = &self.memory.trials;
        if let Some(floor) = set::items(belief).find_map(|class| trials.recall(entry(class), budget)?.err()) {
            return Ok(Err(floor));
        }
        let action = Action::Listed(index);
        let cost = self.game.arena.cost(BETWEEN, &action);
        for class in set::items(belief) {
            if self.memory.trials.recall(entry(class), budget).is_some() {
                continue;
            }
            // Not `attempt`: a move that gains nothing for one class may still be needed for the others.
            let mut parts = Parts::default();
            let value = match self.game.split(BETWEEN, &[set::single(class)], &action, &mut parts)? {
                Ok(()) => self.all_parts(&parts, less(budget, cost))?,
                Err(_) => Err(NEVER),
            };
            let value = value.map(|rest| plus(cost, rest)).map_err(|floor| plus(cost, floor));
            let image =
                |by: &Element, [class, index]: [u32; 2]| [by.classes[class as usize], by.actions[index as usize]];
            for [class, index] in self.guide.mirrors.alike([class, index], image) {
                let entry = index as usize * classes + class as usize;
                self.memory.trials.note(entry, classes * self.game.arena.moves.len(), value);
            }
            if let Err(floor) = value {
                return Ok(Err(floor));
            }
        }
        Ok(Ok(()))
    }

    fn try_classes(&mut self, classes: &[u32], in_pairs: bool, budget: u64) -> Screening {
        for &class in classes {
            if let Err(floor) = self.try_pair(class, class, budget)? {
                return Ok(Err(floor));
            }
        }
        for later in (1..classes.len()).take_while(|_| in_pairs && classes.len() <= MOST_FOR_PAIRS) {
            for &earlier in &classes[..later] {
                if let Err(floor) = self.try_pair(earlier, classes[later], budget)? {
                    return Ok(Err(floor));
                }
            }
        }
        Ok(Ok(()))
    }

    #[inline]
    fn try_pair(&mut self, a: u32, b: u32, budget: u64) -> Screening {
        self.game.work += 1;
        self.memory.pairs.recall(pair_entry(a, b), budget).map_or_else(|| self.solve_pair(a, b, budget), Ok)
    }

    fn solve_pair(&mut self, a: u32, b: u32, budget: u64) -> Screening {
        let pair = set::of([a, b]);
        let value = if self.game.arena.states.is_won(&pair) { Ok(0) } else { self.solve(BETWEEN, &pair, budget)? };
        for [a, b] in self.guide.mirrors.alike([a, b], |by, pair| pair.map(|class| by.classes[class as usize])) {
            self.memory.pairs.note(pair_entry(a, b), pair_entry(0, self.game.arena.item_count(BETWEEN)), value);
        }
        Ok(value.map(drop))
    }
}

fn pair_entry(a: u32, b: u32) -> usize {
    let (low, high) = (a.min(b) as usize, a.max(b) as usize);
    high * (high + 1) / 2 + low
}
