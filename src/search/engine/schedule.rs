//! The one scheduler.
//!
//! Which method suits a puzzle is hard to tell beforehand. So each first has a *lead* to itself, in order, and then all
//! take turns, in rounds of doubling work that are shared out by *weight*. The best method then sets the time, to
//! within a constant factor.
//!
//! Say that A has lead 100 and weight 3, and B has no lead and weight 1. A works for 100. Then, with a first round of
//! 40, A gets 30 and B 10; then 60 and 20; and so on. If A retires, B has the rest to itself.
//!
//! Provers may be *rivals*. The one that had proved the greatest lower bound when all had done equal work is *ahead*, and
//! has a greater weight.

use super::plan::{Entry, Plan, Role};
use super::{End, Incumbent, Journal, Meter, Standing};
use crate::limits::Stop;
use crate::search::{Answer, Halt};

/// An optional rival retires once its bound is less than this share of the best, at equal work.
const HOPELESS: f64 = 0.7;
/// Once there is a solution, a rival that is behind rests at this share of its budget.
const BUDGET_SHARE_BEHIND: u64 = 16;

pub struct Schedule<'s, 'a, T, S> {
    plan: Plan<'a, T, S>,
    tables: &'s mut T,
    meter: Meter<'a>,
    best: Incumbent<S>,
}

impl<'s, 'a, T, S: Clone> Schedule<'s, 'a, T, S> {
    pub fn new(plan: Plan<'a, T, S>, tables: &'s mut T) -> Self {
        Self { meter: Meter::new(plan.limits), best: Incumbent::within(plan.ceiling), plan, tables }
    }

    pub fn answer(mut self) -> Result<Answer<S>, Halt> {
        let stopped = match self.run() {
            Ok(()) => self.is_cut_short().then_some(Stop::Memory),
            Err(Halt::Stopped(stop)) => Some(stop),
            Err(fault) => return Err(fault),
        };
        let methods = self.plan.entries.into_iter().filter(|entry| entry.has_run).map(|entry| entry.run).collect();
        let lower_bound = self.best.lower_bound();
        Ok(Answer { verdict: self.best.into_verdict(), lower_bound, stopped, nodes: self.meter.nodes, methods })
    }

    fn run(&mut self) -> Result<(), Halt> {
        if self.plan.may_reorder() {
            self.plan.complete(self.tables)?;
        }
        if let Some(journal) = self.plan.journal.take() {
            self.resume(journal)?;
        }
        self.give_leads(0)?;
        if !self.best.is_settled() {
            self.plan.complete(self.tables)?;
        }
        let mut round = self.plan.first_round;
        let mut skipped = 0;
        while !self.best.is_settled() {
            let elapsed = self.elapsed().max(skipped);
            self.give_leads(elapsed)?;
            self.rank_rivals();
            let waiting = (0..self.plan.entries.len())
                .filter(|&number| self.is_wanted(number))
                .map(|number| &self.plan.entries[number]);
            let next_due = waiting.filter(|entry| !entry.has_begun).map(|entry| entry.pace.after).min();
            let weights: Vec<u64> = (0..self.plan.entries.len()).map(|number| self.weight(number).into()).collect();
            let total: u64 = weights.iter().sum();
            match (total, next_due) {
                (0, None) => break,
                (0, Some(due)) => skipped = due,
                _ => {
                    let until_due =
                        next_due.map_or(u64::MAX, |due| due.saturating_sub(elapsed).max(self.plan.first_round));
                    for (number, weight) in weights.into_iter().enumerate() {
                        self.give(
                            number,
                            if weight == total { until_due } else { round.min(until_due) / total * weight },
                        )?;
                    }
                    round = round.saturating_mul(2);
                }
            }
        }
        Ok(())
    }

    /// The leader begins at once, and has its bound to its credit.
    fn resume(&mut self, journal: Journal<S>) -> Result<(), Stop> {
        let Standing { lower_bound, leader, .. } = journal.standing.clone();
        self.best.resume(journal);
        if !leader.is_empty() && !self.best.is_settled() {
            self.plan.complete(self.tables)?;
        }
        if let Some(entry) = self.plan.entries.iter_mut().find(|entry| entry.run.name == leader) {
            entry.pace.after = 0;
            entry.bounds.push((0, lower_bound));
        }
        Ok(())
    }

    /// A method that waits for a step which it cannot pause counts as having worked.
    fn elapsed(&self) -> u64 {
        let work =
            |entry: &Entry<T, S>| if entry.method.is_some() { entry.given.max(entry.run.work) } else { entry.run.work };
        self.plan.entries.iter().map(work).fold(0, u64::saturating_add)
    }

    fn give_leads(&mut self, elapsed: u64) -> Result<(), Halt> {
        for number in 0..self.plan.entries.len() {
            let entry = &mut self.plan.entries[number];
            if !entry.has_begun && entry.pace.after <= elapsed {
                entry.has_begun = true;
                let lead = entry.pace.lead;
                self.give(number, lead)?;
            }
        }
        Ok(())
    }

    /// Lets a method work, if it is wanted, until it has spent this and all that it was given before.
    fn give(&mut self, number: usize, work: u64) -> Result<(), Halt> {
        if work == 0 || !self.is_wanted(number) {
            return Ok(());
        }
        let entry = &mut self.plan.entries[number];
        let most = if self.best.has_answer() { entry.pace.budget } else { u64::MAX };
        entry.given = entry.given.saturating_add(work).min(most);
        let Some(method) = entry.method.as_mut().filter(|_| entry.run.work < entry.given) else { return Ok(()) };

        let work_before = self.meter.work;
        self.meter.allow(entry.given - entry.run.work);
        self.meter.is_behind = entry.is_behind;
        self.best.author = entry.run.name;
        let ended = method.turn(self.tables, &mut self.meter, &mut self.best);
        entry.has_run = true;
        entry.run.work += self.meter.work - work_before;
        entry.run.settled = self.best.is_settled();
        entry.bounds.push((entry.run.work, self.best.take_claim().max(entry.bound_at(u64::MAX))));
        match ended {
            Err(End::Halted(halt)) => return Err(halt),
            Err(End::OutOfWork) if entry.given < u64::MAX => {}
            ended => {
                entry.run.ran_out_of_room = matches!(ended, Err(End::OutOfRoom));
                entry.method = None;
            }
        }
        Ok(())
    }

    fn rank_rivals(&mut self) {
        let is_rival = |entry: &Entry<T, S>| {
            entry.method.is_some() && entry.has_run && entry.pace.weight_ahead > entry.pace.weight
        };
        let mut rivals: Vec<_> = self.plan.entries.iter_mut().filter(|entry| is_rival(entry)).collect();
        // Turns double, so this takes in the one of each that came nearest.
        let equal_work = rivals.iter().map(|rival| rival.given).min().unwrap_or(0).saturating_mul(3) / 2;
        let standing = |rival: &Entry<T, S>| (rival.bound_at(equal_work) as f64 * rival.pace.credit) as u64;
        let greatest = rivals.iter().map(|rival| standing(rival)).max().unwrap_or(0);
        // If an argument has proved more than any of them, a solution may be all that is missing.
        let is_led = rivals.iter().any(|rival| rival.bound_at(u64::MAX) >= self.best.lower_bound());
        for rival in &mut rivals {
            let bound = standing(rival);
            rival.is_behind = bound < greatest && rival.bound_at(u64::MAX) < self.best.lower_bound();
            rival.is_ahead = is_led && bound == greatest;
            if rival.pace.is_optional && (bound as f64) < HOPELESS * greatest as f64 {
                rival.method = None;
            }
        }
    }

    fn is_wanted(&self, number: usize) -> bool {
        let entry = &self.plan.entries[number];
        let budget = entry.pace.budget;
        let budget = if entry.is_behind && budget < u64::MAX { budget / BUDGET_SHARE_BEHIND } else { budget };
        let rests = self.best.has_answer() && entry.given >= budget;
        entry.method.is_some() && !rests && !self.best.is_settled()
    }

    fn weight(&self, number: usize) -> u32 {
        let Entry { role, pace, has_begun, is_ahead, given, .. } = self.plan.entries[number];
        let goes_before = |(other, entry): (usize, &Entry<T, S>)| {
            entry.role == role && entry.method.is_some() && (entry.pace.weight > 0 || other < number)
        };
        match pace.weight {
            _ if !has_begun || !self.is_wanted(number) => 0,
            0 => u32::from(!self.plan.entries.iter().enumerate().any(goes_before)),
            _ if is_ahead && given < pace.budget => pace.weight_ahead,
            weight => weight,
        }
    }

    /// Whether every method that could have given what was asked for has given up.
    fn is_cut_short(&self) -> bool {
        let provers = || self.plan.entries.iter().filter(|entry| entry.role == Role::Proves);
        let lacks_proof =
            provers().any(|entry| entry.pace.budget == u64::MAX) && provers().all(|entry| entry.method.is_none());
        !self.best.is_settled() && (!self.best.has_answer() || lacks_proof)
    }
}
