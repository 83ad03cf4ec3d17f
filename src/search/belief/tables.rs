//! What the methods of one search share, and how they hand in what they prove.

use super::NEVER;
use super::answer::{self, Written};
use super::book::Book;
use super::bounds::Guide;
use super::depth_first::{ANY, Search, Transpositions};
use super::game::Game;
use crate::limits::Progress;
use crate::search::engine::{End, Incumbent, Meter};

/// What is spent, at the least, on making a strategy shorter or a reason smaller.
const POLISH_WORK: u64 = 1 << 25;
/// A strategy of more lines is left as it is, since the work allowed would not see it through.
const MOST_LINES_TO_TIDY: usize = 400;
/// The same for one that counting guided and that has no choices, whose branches seldom join.
const MOST_LINES_OF_TREE: usize = 200;

pub type Best = Incumbent<Written>;

pub struct Tables<'a> {
    pub game: Game<'a>,
    pub book: Book,
    pub guide: Guide,
    /// For searches within a budget, and for those without.
    bounded: Transpositions,
    unbounded: Transpositions,
}

impl<'a> Tables<'a> {
    pub fn new(game: Game<'a>) -> Self {
        let ledger = game.ledger();
        Self {
            book: Book::new(ledger),
            guide: Guide::default(),
            bounded: Transpositions::new(ledger),
            unbounded: Transpositions::new(ledger),
            game,
        }
    }

    pub fn nodes(&self) -> u64 {
        self.book.sets.len() as u64
    }

    /// Charges the game's work to the meter. A search can pause only between sets, so `turn` is told the game's
    /// work at which to do so.
    pub fn metered(
        &mut self,
        meter: &mut Meter<'_>,
        turn: impl FnOnce(&mut Self, u64) -> Result<(), End>,
    ) -> Result<(), End> {
        let before = self.game.work;
        let ended = turn(self, before.saturating_add(meter.left()));
        meter.record(0, self.game.work - before);
        ended
    }

    /// A depth-first search for this budget, which pauses when the game's work reaches `until`.
    pub fn search(&mut self, budget: u64, until: u64) -> Search<'_, 'a> {
        let known = if budget == ANY { &mut self.unbounded } else { &mut self.bounded };
        Search::new(&mut self.game, &mut self.book, &self.guide, known, until)
    }

    /// Offers the strategy that the book holds for the start.
    pub fn offer(&mut self, best: &mut Best) -> Result<(), End> {
        let written = answer::write(&mut self.game, &self.book)?;
        let cost = written.cost;
        best.offer(written, cost);
        Ok(())
    }

    /// Takes the least cost, whose proof is in the book unless it is [`NEVER`].
    pub fn settle(&mut self, cost: u64, best: &mut Best) -> Result<(), End> {
        if cost == NEVER {
            best.refute(answer::reason::core(&mut self.polish(ANY)));
            return Ok(());
        }
        best.raise(cost);
        self.offer(best)
    }

    /// Takes a proof that there is no strategy. It passes over faults, so it stands only if there were none.
    pub fn lose(&mut self, best: &mut Best) -> Result<(), End> {
        if self.game.faulty { Ok(()) } else { self.settle(NEVER, best) }
    }

    /// A shorter strategy of the same cost. Where a secret is only narrowed down, or nothing branches, there is none.
    pub fn tidied(&mut self, best: Written) -> Written {
        let traits = self.game.traits;
        let is_tree = self.guide.counting.is_some() && !traits.chooses;
        let is_long = best.lines > if is_tree { MOST_LINES_OF_TREE } else { MOST_LINES_TO_TIDY };
        let branches = best.lines != best.strategy.steps.len();
        if !traits.changes || is_long || traits.least_cost == 0 || !branches {
            return best;
        }
        answer::tidy(&mut self.polish(best.cost), best)
    }

    pub fn report(&self, best: &Best) {
        let doing = match best.cost() {
            Some(cost) => format!("the least worst case is from {} to {cost}", best.lower_bound()),
            None => format!("no strategy costs less than {}", best.lower_bound()),
        };
        self.game.arena.problem.limits.report(Progress { doing: &doing, nodes: self.nodes(), fraction: None });
    }

    fn polish(&mut self, budget: u64) -> Search<'_, 'a> {
        self.search(budget, self.game.work + POLISH_WORK.max(self.game.work))
    }
}
