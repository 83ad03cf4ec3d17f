//! The best that is known of one start, whichever method found it.

use super::{Bookmark, Journal};
use crate::search::Verdict;

pub struct Incumbent<S> {
    verdict: Verdict<S>,
    lower_bound: u64,
    /// The greatest lower bound that was proved in this turn, new or not.
    claim: u64,
    /// The most that a solution may cost and still be an answer.
    ceiling: u64,
    /// The method whose turn it is.
    pub(super) author: &'static str,
    journal: Option<Journal<S>>,
}

impl<S: Clone> Default for Incumbent<S> {
    fn default() -> Self {
        Self::within(u64::MAX)
    }
}

impl<S: Clone> Incumbent<S> {
    pub(super) fn within(ceiling: u64) -> Self {
        Self { verdict: Verdict::Unknown, lower_bound: 0, claim: 0, ceiling, author: "", journal: None }
    }

    pub(super) fn resume(&mut self, journal: Journal<S>) {
        self.lower_bound = journal.standing.lower_bound;
        if let Some((solution, cost)) = journal.standing.solution.clone() {
            self.verdict = Verdict::Solved { solution, cost };
        }
        self.journal = Some(journal);
    }

    pub fn keeps_journal(&self) -> bool {
        self.journal.is_some()
    }

    /// Where the method whose turn it is has come to, if it is the leader and a journal is kept.
    pub fn bookmark(&self) -> Option<Bookmark> {
        let standing = &self.journal.as_ref()?.standing;
        standing.bookmark.filter(|_| standing.leader == self.author)
    }

    pub fn mark(&mut self, bookmark: Bookmark) {
        if let Some(Journal { standing, watcher }) =
            self.journal.as_mut().filter(|it| it.standing.leader == self.author)
        {
            standing.bookmark = Some(bookmark);
            watcher(standing);
        }
    }

    /// Whether there is a solution that will do.
    pub fn has_answer(&self) -> bool {
        self.cost().is_some_and(|cost| cost <= self.ceiling)
    }

    pub fn cost(&self) -> Option<u64> {
        if let Verdict::Solved { cost, .. } = self.verdict { Some(cost) } else { None }
    }

    pub fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    pub fn is_beaten_by(&self, cost: u64) -> bool {
        self.cost().is_none_or(|known| cost < known)
    }

    /// Keeps the solution if it is the cheapest so far.
    pub fn offer(&mut self, solution: S, cost: u64) {
        if self.is_beaten_by(cost) {
            if let Some(Journal { standing, watcher }) = &mut self.journal {
                standing.solution = Some((solution.clone(), cost));
                watcher(standing);
            }
            self.verdict = Verdict::Solved { solution, cost };
        }
    }

    /// It is proved that no solution costs less than this.
    pub fn raise(&mut self, lower_bound: u64) {
        if let Some(Journal { standing, watcher }) = self.journal.as_mut().filter(|_| lower_bound > self.lower_bound) {
            standing.lower_bound = lower_bound;
            standing.leader = self.author.into();
            standing.bookmark = None;
            watcher(standing);
        }
        self.lower_bound = self.lower_bound.max(lower_bound);
        self.claim = self.claim.max(lower_bound);
    }

    /// It is proved that there is no solution.
    pub fn refute(&mut self, reason: impl Into<String>) {
        assert!(self.cost().is_none(), "one method refuted what another solved");
        self.verdict = Verdict::Unsolvable { reason: reason.into() };
        self.lower_bound = 0;
    }

    pub fn is_settled(&self) -> bool {
        match self.verdict {
            _ if self.lower_bound > self.ceiling => true,
            Verdict::Solved { cost, .. } => cost <= self.lower_bound,
            Verdict::Unsolvable { .. } => true,
            Verdict::Unknown => false,
        }
    }

    pub(super) fn take_claim(&mut self) -> u64 {
        std::mem::take(&mut self.claim)
    }

    pub(super) fn into_verdict(self) -> Verdict<S> {
        self.verdict
    }
}
