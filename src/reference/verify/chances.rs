//! Works out what a strategy is worth against fair chance.
//!
//! A *position* is a step with a state in which it begins, and what has been spent if that is limited. The plays of the
//! interpreter join the positions into a Markov chain, which is solved exactly.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::sets::Arrow;
use super::strategy::{WON, Walk};
use super::{Judgement, Sequel, Spread};
use crate::diagnostic::Failure;
use crate::limits::{Limits, Stop};
use crate::odds::chain::{self, Row};
use crate::odds::{Fraction, Number, Question, dearest};

/// A value is rounded rather than take much more than this.
const MOST_EXACT_WORK: u64 = 1 << 31;

#[derive(Clone, Debug)]
pub struct Worth {
    /// The expected cost, or the probability of winning.
    pub value: Fraction,
    pub is_exact: bool,
    /// The cost of the dearest play, won or not, if that has a bound.
    pub worst: Option<u64>,
    pub spread: Spread,
}

/// A step, a node, and what has been spent.
type Position = (usize, u32, u64);

/// Its first row is the start, and the rest are the positions.
#[derive(Default)]
struct Chain {
    positions: IndexSet<Position, FxBuildHasher>,
    /// For each position, the row that first led to it, and by which exit.
    origins: Vec<(usize, u32)>,
    links: Vec<Link>,
}

/// What one row does.
pub(super) struct Link {
    pub cost: u64,
    pub next: Vec<(u32, Fraction)>,
    pub won: Fraction,
    pub lost: Fraction,
}

impl Walk<'_, '_> {
    /// With `trusts`, a `done` need not give the answer.
    pub fn weigh(&mut self, question: Question, exact: bool, trusts: bool) -> Result<Judgement, Failure> {
        self.is_excused = Box::new(move |sequel| match sequel {
            Sequel::Unanswered => trusts,
            Sequel::Unwon => question.is_chance(),
            _ => false,
        });
        let mut chain = Chain::default();
        let mut link = Link::costing(0);
        let total = self.space.verifier.starts.iter().fold(Fraction::ZERO, |sum, start| sum + &start.weight);
        for start in self.space.verifier.starts.clone() {
            match self.space.follow(&self.start.0, &start.as_play())? {
                Err(sequel) if !(self.is_excused)(&sequel) => return sequel.defeat(start.state, Vec::new()),
                arrow => chain.extend(&mut link, arrow, &self.start.1, 0, start.weight / &total),
            }
        }
        chain.links.push(link);
        let limits = self.space.verifier.limits.clone();
        while let Some(&(step, node, spent)) = chain.positions.get_index(chain.links.len() - 1) {
            limits.check()?;
            let step = &self.steps[step];
            let kind = &self.kinds[step.kind];
            let cost = kind.call.action.cost;
            let spent = question.within().map_or(0, |_| spent.saturating_add(cost));
            if question.within().is_some_and(|most| spent > most) {
                chain.links.push(Link { lost: Fraction::ONE, ..Link::costing(0) });
                continue;
            }
            let mut link = Link::costing(cost);
            for play in self.space.plays(node, &kind.call, &kind.rule)? {
                match self.space.follow(&kind.rule, &play)? {
                    Err(sequel) if !(self.is_excused)(&sequel) => return self.show(&chain, chain.links.len(), None),
                    arrow => chain.extend(&mut link, arrow, &step.targets, spent, play.chance()),
                }
            }
            chain.links.push(link);
        }
        for (step, nodes) in chain.positions.iter().map(|&(step, node, _)| (step, node)).into_group_map() {
            self.steps[step].reached = nodes.into_iter().collect();
        }
        let can_win = chain::can_end(chain.links.len(), |row| chain.successors(row), |row| chain.wins(row));
        if let Some(row) = can_win.iter().position(|can| !can).filter(|_| !question.is_chance()) {
            return self.show(&chain, row.max(1), Some("from here it goes round for ever, and never wins"));
        }
        let (value, is_exact) = chain.value(question, &can_win, exact, &limits)?;
        let costs = chain.links.iter().map(|link| link.cost).collect_vec();
        let worst = dearest(&costs, |row| chain.successors(row))[0];
        let spread = Spread::of(&chain.links, &self.space.verifier.starts);
        Ok(Judgement::Weighed(Box::new(Worth { value, is_exact, worst, spread })))
    }

    /// A play that comes to this row, and there has this fault or else goes wrong.
    fn show(&mut self, chain: &Chain, mut row: usize, fault: Option<&str>) -> Result<Judgement, Failure> {
        let mut way = Vec::from_iter(fault.is_none().then(|| (chain.positions[row - 1].0, None)));
        loop {
            let (step, node, _) = chain.positions[row - 1];
            let (origin, exit) = chain.origins[row - 1];
            if origin == 0 {
                return self.retrace((step, node), way, fault.unwrap_or("some play is not won"));
            }
            way.push((chain.positions[origin - 1].0, Some((exit, node))));
            row = origin;
        }
    }
}

impl Link {
    fn costing(cost: u64) -> Self {
        Self { cost, next: Vec::new(), won: Fraction::ZERO, lost: Fraction::ZERO }
    }
}

impl Chain {
    /// Adds one play to the row that is being written.
    fn extend(
        &mut self,
        link: &mut Link,
        arrow: Result<Arrow, Sequel>,
        targets: &[usize],
        spent: u64,
        chance: Fraction,
    ) {
        match arrow {
            Ok((WON, _)) | Err(Sequel::Unanswered) => link.won.add(&chance),
            Err(_) => link.lost.add(&chance),
            Ok((exit, node)) => {
                let (position, is_new) = self.positions.insert_full((targets[exit as usize], node, spent));
                self.origins.extend(is_new.then_some((self.links.len(), exit)));
                link.next.push((position as u32 + 1, chance));
            }
        }
    }

    fn successors(&self, row: u32) -> impl Iterator<Item = u32> {
        self.links[row as usize].next.iter().map(|next| next.0)
    }

    fn wins(&self, row: u32) -> bool {
        !self.links[row as usize].won.is_zero()
    }

    /// Also says whether it is exact.
    fn value(
        &self,
        question: Question,
        can_win: &[bool],
        exact: bool,
        limits: &Limits,
    ) -> Result<(Fraction, bool), Stop> {
        let most_work = if exact { u64::MAX } else { MOST_EXACT_WORK };
        if let Some(mut values) = chain::Solver::new(limits, most_work).solve(&self.rows(question, can_win))? {
            return Ok((values.swap_remove(0), true));
        }
        let values = chain::Solver::new(limits, u64::MAX).solve::<f64>(&self.rows(question, can_win))?;
        Ok((values.and_then(|values| Fraction::try_from(values[0]).ok()).unwrap_or_default(), false))
    }

    fn rows<N: Number>(&self, question: Question, can_win: &[bool]) -> Vec<Row<N>> {
        let row = |(link, &can_win): (&Link, &bool)| {
            let mut row = Row::gaining(N::whole(if question.is_chance() { 0 } else { link.cost }));
            if can_win {
                row.next = link.next.iter().map(|(next, chance)| (*next, N::of(chance))).collect();
                row.end(&N::of(&link.won), &N::whole(question.is_chance().into()));
                row.end(&N::of(&link.lost), &N::whole(0));
            }
            row
        };
        self.links.iter().zip(can_win).map(row).collect()
    }
}
