//! Branch and bound over the subsets of a [`Quiz`].
//!
//! The loss of a set is the least, over the moves, of the move's price and the losses of the parts that it leaves. A move
//! is dropped as soon as the floors of its parts reach the limit: first those that their sizes give, then those of a look
//! one move ahead, and last their true losses.

use std::cell::OnceCell;

use super::marks::Tally;
use super::memory::{self, Finding, GIVE_UP, Memory, NONE};
use super::quiz::Quiz;
use super::split::Split;
use super::symmetry::{self, Group};
use super::{Aim, LOST};
use crate::limits::{Limits, Reservation};
use crate::search::belief::POLL_WORK;
use crate::search::engine::End;

/// The work of a split beyond its items, and of a look at the memory.
const SPLIT_WORK: u64 = 6;
const LOOKUP_WORK: u64 = 4;
/// A set that is no larger is first tried with the moves that could win at once.
const TINY: usize = 2;
/// The search stops when less of the stack than this is left.
const STACK_MARGIN: usize = 1 << 17;

pub struct Search<'s> {
    pub quiz: &'s Quiz,
    pub limits: &'s Limits,
    /// How many moves are tried from a set. Unless that is all, a floor is only a guess.
    pub width: usize,
    pub memory: Memory,
    pub role: Role<'s>,
    pub work: u64,
    pub until: u64,
    pub tally: Tally,
    next_poll: u64,
    spare: Vec<Split>,
}

pub enum Role<'s> {
    /// It has the memory's account, and may hand moves out to helpers.
    Leader(&'s mut Reservation),
    /// It reads the leader's memory, and gives up if it is no longer wanted.
    Helper(&'s Memory, &'s dyn Fn() -> bool),
}

/// A set that is being searched.
#[derive(Clone, Copy)]
pub struct Node<'n> {
    pub set: &'n [u32],
    pub aim: Aim,
    pub floor: u64,
    /// The loss to beat, and the move that has it, if one does.
    pub best: u64,
    pub action: u32,
}

/// Gives symmetries of a set, which are worked out only if they are asked for.
pub type Symmetries<'g> = &'g dyn Fn(&[u32]) -> Group;

impl<'s> Search<'s> {
    pub fn new(quiz: &'s Quiz, limits: &'s Limits, width: usize, memory: Memory, role: Role<'s>, until: u64) -> Self {
        Self {
            quiz,
            limits,
            width,
            memory,
            role,
            work: 0,
            until,
            tally: Tally::default(),
            next_poll: POLL_WORK,
            spare: Vec::new(),
        }
    }

    /// The least loss of a set that is not won, if that is below the limit. Otherwise a floor that is not.
    pub fn solve(&mut self, set: &[u32], aim: Aim, limit: u64, symmetries: Symmetries) -> Result<Finding, End> {
        if let [item] = *set {
            return Ok(self.alone(item, aim));
        }
        let floor = self.quiz.floors.of(set, aim);
        if floor >= limit {
            return Ok(Finding::at_least(floor));
        }
        let mut node = Node { set, aim, floor, best: limit, action: NONE };
        if matches!(aim, Aim::Within(_)) && self.quiz.floors.weight(set) < limit {
            node.best = self.quiz.floors.weight(set);
            node.action = GIVE_UP;
        }
        if set.len() <= TINY || self.is_last(aim) {
            for finisher in set.iter().take(TINY).filter_map(|&item| self.quiz.finishers[item as usize]) {
                self.try_at_floor(&mut node, finisher)?;
            }
        }
        if node.best == floor {
            return Ok(Finding::exactly(floor, node.action));
        }
        let key = memory::key(self.quiz.key(set), aim);
        let known = self.assess(set, key, aim, floor, limit);
        if known.is_exact || known.loss >= limit {
            return Ok(known);
        }
        node.floor = known.loss;
        self.try_at_floor(&mut node, known.action)?;
        if node.best > node.floor {
            self.try_moves(&mut node, symmetries)?;
        }
        let finding =
            if node.action == NONE { Finding::at_least(limit) } else { Finding::exactly(node.best, node.action) };
        self.memory.note(key, finding);
        Ok(finding)
    }

    /// Takes the move as the node's best, if it beats that.
    pub fn try_move(&mut self, node: &mut Node, action: u32, group: &Group) -> Result<(), End> {
        let loss = self.attempt(node, action, node.best, group)?;
        if loss < node.best {
            node.best = loss;
            node.action = action;
        }
        Ok(())
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), End> {
        self.work += work + std::mem::take(&mut self.tally.work);
        if self.work < self.next_poll.min(self.until) { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), End> {
        self.next_poll = self.work + POLL_WORK;
        self.limits.check()?;
        match &mut self.role {
            Role::Helper(_, is_unwanted) if is_unwanted() => return Err(End::Unwanted),
            // What is forgotten can be worked out again.
            Role::Leader(held) => {
                if held.resize(self.memory.bytes()).is_err() {
                    self.memory = Memory::default();
                }
            }
            Role::Helper(..) => {}
        }
        if self.work >= self.until { Err(End::OutOfWork) } else { Ok(()) }
    }

    pub fn check_stack(&self) -> Result<(), End> {
        if self.limits.host.stack_left() < STACK_MARGIN { Err(End::OutOfRoom) } else { Ok(()) }
    }

    fn alone(&self, item: u32, aim: Aim) -> Finding {
        let weight = self.quiz.floors.weights[item as usize];
        let finisher = self.quiz.finishers[item as usize].map(|action| (action, self.quiz.costs[action as usize]));
        match (aim, finisher) {
            (Aim::Average, Some((action, cost))) => Finding::exactly(cost * weight, action),
            (Aim::Average, None) => Finding::at_least(LOST),
            (Aim::Within(left), Some((action, cost))) if cost <= left => Finding::exactly(0, action),
            (Aim::Within(_), _) => Finding::exactly(weight, GIVE_UP),
        }
    }

    /// Whether there is time for no more than one move.
    fn is_last(&self, aim: Aim) -> bool {
        matches!(aim, Aim::Within(left) if left < 2 * self.quiz.floors.capacities.unit)
    }

    /// Takes the move only if nothing could be better.
    fn try_at_floor(&mut self, node: &mut Node, action: u32) -> Result<(), End> {
        if action != NONE && node.best > node.floor {
            let loss = self.attempt(node, action, node.floor + 1, &Group::new())?;
            if loss <= node.floor {
                (node.floor, node.best, node.action) = (loss, loss, action);
            }
        }
        Ok(())
    }

    /// What is known of a set, at first by looking one move ahead.
    fn assess(&mut self, set: &[u32], key: u128, aim: Aim, floor: u64, limit: u64) -> Finding {
        self.work += LOOKUP_WORK;
        let shared = || if let Role::Helper(shared, _) = self.role { shared.get(key) } else { None };
        self.memory.get(key).or_else(shared).unwrap_or_else(|| {
            // Where any loss is too much, it is a waste to find out how much.
            let finding = self.look_ahead(set, aim, floor, if limit == 1 { 1 } else { LOST });
            self.memory.note(key, finding);
            finding
        })
    }

    /// The loss of playing a move, if that is below the limit.
    fn attempt(&mut self, node: &Node, action: u32, limit: u64, group: &Group) -> Result<u64, End> {
        self.spend(node.set.len() as u64 / 2 + SPLIT_WORK)?;
        let mut split = self.spare.pop().unwrap_or_default();
        let loss = self.attempt_in(&mut split, node, action, limit, group);
        self.spare.push(split);
        loss
    }

    #[inline]
    fn attempt_in(
        &mut self,
        split: &mut Split,
        node: &Node,
        action: u32,
        limit: u64,
        group: &Group,
    ) -> Result<u64, End> {
        let quiz = self.quiz;
        let cost = quiz.costs[action as usize];
        let Some(aim) = node.aim.after(cost).filter(|_| split.count(quiz, node.set, action)) else { return Ok(LOST) };
        let price = if aim == Aim::Average { cost * quiz.floors.weight(node.set) } else { 0 };
        if quiz.floors.by_size(aim).is_some_and(|floor| price + split.sizes().map(floor).sum::<u64>() >= limit) {
            return Ok(LOST);
        }
        split.fill(quiz, node.set, aim);
        self.work += node.set.len() as u64;
        let mut loss = price + split.parts.iter().map(|part| part.floor).sum::<u64>();
        for at in 0..split.parts.len() {
            let part = split.parts[at];
            if loss >= limit || part.size as usize <= TINY || self.is_last(aim) {
                break;
            }
            let set = split.set(part);
            let floor = self.assess(set, memory::key(quiz.key(set), aim), aim, part.floor, limit).loss.max(part.floor);
            split.parts[at].floor = floor;
            loss += floor - part.floor;
        }
        // Where any loss is too much, the largest part is the likeliest to show it. Otherwise the small ones are cheap gains.
        if limit > 1 {
            split.parts.reverse();
        }
        let keeping = OnceCell::new();
        let symmetries =
            |set: &[u32]| symmetry::fixing(keeping.get_or_init(|| symmetry::stabiliser(group, quiz, action)), set);
        for &part in &split.parts {
            if loss >= limit {
                return Ok(LOST);
            }
            let others = loss - part.floor;
            loss = others + self.solve(split.set(part), aim, limit - others, &symmetries)?.loss;
        }
        Ok(loss)
    }
}
