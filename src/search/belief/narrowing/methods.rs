//! The limits and widths with which the search is run.

use super::desk::{Desk, Notebook};
use super::memory::Memory;
use super::{Aim, discovery, symmetry};
use crate::limits::Stop;
use crate::odds::Question;
use crate::search::engine::{Account, End, Incumbent, Meter, Method};

/// The bound rises by this part of the gap at a time.
const GAP_SHARE: u64 = 8;
/// Each width of the greedy search is this many times the last.
const WIDENING: usize = 3;

pub enum Narrowing {
    /// It looks at every move for a better policy, and so proves the last.
    Full,
    /// It proves ever greater floors, so that there is a good one if the proof is out of reach.
    Rising,
    /// It looks only at so many of the likeliest moves.
    Greedy(usize, Notebook),
}

impl Narrowing {
    /// Looks for a better policy, and says whether it found any.
    fn improve(&mut self, desk: &mut Desk, meter: &mut Meter<'_>) -> Result<bool, End> {
        let (floor, figure) = desk.standing();
        let is_rising = matches!(self, Self::Rising);
        let wanted =
            |floor: u64, figure: u64| if is_rising { floor + (figure - floor).div_ceil(GAP_SHARE) } else { figure };
        let (width, notebook) = match self {
            Self::Greedy(width, notebook) => (*width, notebook),
            _ => (usize::MAX, &mut desk.proved),
        };
        let mut has_gained = false;
        for root in &mut desk.roots {
            // Against an adversary, a cost is enough if no weight need be lost within it.
            let (aim, limit) = match desk.question {
                Question::Worst if root.policy.worst >= wanted(floor, figure) => {
                    (Aim::Within(wanted(floor, figure) - 1), 1)
                }
                question if question != Question::Worst && root.floor < root.policy.loss => {
                    (Aim::of(question), wanted(root.floor, root.policy.loss))
                }
                _ => continue,
            };
            let (loss, policy) = notebook.search(&desk.quiz, width, meter, |search| {
                let loss = search.solve(&root.set, aim, limit, &|set| symmetry::fixing(&root.group, set))?.loss;
                Ok((loss, (loss < limit).then(|| search.policy(&root.set, aim, limit)).transpose()?))
            })?;
            let policy = policy.filter(|policy| policy.loss < limit);
            let has_failed = policy.is_none();
            has_gained |= !has_failed;
            root.policy = policy.unwrap_or_else(|| std::mem::take(&mut root.policy));
            match desk.question {
                Question::Worst if has_failed => {
                    root.floor = if width == usize::MAX { wanted(floor, figure) } else { root.floor };
                    return Ok(false);
                }
                Question::Worst => {}
                _ if width == usize::MAX => root.floor = loss,
                _ => {}
            }
        }
        Ok(has_gained)
    }
}

impl Method<Desk<'_>, ()> for Narrowing {
    fn turn(&mut self, desk: &mut Desk, meter: &mut Meter<'_>, best: &mut Incumbent<()>) -> Result<(), End> {
        desk.publish(best);
        while !best.is_settled() {
            let improved = self.improve(desk, meter).and_then(|gained| meter.spend(0, 1).map(|()| gained));
            desk.publish(best);
            if let (false, Self::Greedy(width, notebook)) = (improved? && desk.question == Question::Worst, &mut *self)
            {
                *width *= WIDENING;
                notebook.memory = Memory::default();
                if *width * WIDENING > desk.quiz.actions.len() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn account(&self, desk: &mut Desk) -> Result<Account, Stop> {
        Ok(match self {
            Self::Full => {
                let table = format!(
                    "The secret never changes, so what {} moves show of {} states is one table, and many moves are weighed at once.",
                    desk.quiz.actions.len(),
                    desk.quiz.item_count()
                );
                let counting =
                    format!("A move has so few outcomes that no strategy costs less than {}.", desk.standing().0);
                let alike = desk
                    .has_symmetries
                    .then(|| "Of the moves that a symmetry of the set makes alike, one is tried.".into());
                Account::new(super::TITLE, [table, counting].into_iter().chain(alike))
            }
            Self::Rising => Account::new(
                "the same search with a rising limit",
                ["It gives a lower bound if the proof is out of reach."],
            ),
            Self::Greedy(..) => {
                Account::new("the same search on the likeliest moves", ["It tries more of them in each pass."])
            }
        })
    }
}

/// Gives the searches the symmetries that the file does not declare.
pub struct Discovery;

impl Method<Desk<'_>, ()> for Discovery {
    fn turn(&mut self, desk: &mut Desk, meter: &mut Meter<'_>, _: &mut Incumbent<()>) -> Result<(), End> {
        let mut dice = fastrand::Rng::with_seed(0);
        let mut colours = desk.quiz.floors.weights.clone();
        for root in &desk.roots {
            let colour = dice.u64(..);
            root.set.iter().for_each(|&item| colours[item as usize] ^= colour);
        }
        let found = discovery::discover(&desk.quiz, colours, meter)?;
        for root in &mut desk.roots {
            root.group.extend(symmetry::fixing(&found, &root.set));
        }
        Ok(())
    }

    fn account(&self, _: &mut Desk) -> Result<Account, Stop> {
        Ok(Account::new(
            "a search for symmetries",
            ["If the puzzle proves hard, those of the table are used too, declared or not."],
        ))
    }
}
