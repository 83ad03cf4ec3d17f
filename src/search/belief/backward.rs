//! Search back from the goal, for a player who learns nothing but that play goes on.
//!
//! A subset of a won belief is won as cheaply, so only the largest sets that each cost wins are kept. The set that
//! wins by beginning with a move is all the states that the move takes into a set that is won already.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::arena::{Action, BETWEEN};
use super::book::Book;
use super::game::Game;
use super::set::{self, Catalogue, Word};
use super::table::Parts;
use super::{NEVER, plus};
use crate::ir::Goal;
use crate::limits::Stop;

#[derive(Default)]
pub struct Backward {
    sets: Catalogue,
    /// For each of `sets`: the least cost offered for it, with the move and the set that it leads into.
    offers: Vec<(u64, Option<(u32, u32)>)>,
    queue: BinaryHeap<(Reverse<u64>, usize, Reverse<u32>)>,
    /// The sets that are won and are in no earlier one, with their outlines.
    kept: Vec<(u64, u32)>,
    /// The start beliefs that no set holds yet.
    waiting: Vec<Vec<Word>>,
    cost: u64,
}

impl Backward {
    pub fn applies(game: &Game) -> bool {
        game.tabled && game.shape.changes && game.shape.is_blindfold() && game.arena.rules.families.is_empty()
    }

    pub fn new(game: &Game) -> Self {
        let states = &game.arena.states;
        let waiting = game.starts.open(states).map(|part| part.set.to_vec()).collect();
        let mut backward = Self { waiting, ..Self::default() };
        backward.offer(&[], 0, None);
        let by_verdict = (0..).zip(&states.verdicts).map(|(class, &verdict)| (verdict, class)).into_group_map();
        for (verdict, classes) in by_verdict.into_iter().sorted() {
            if verdict == 1 || matches!(game.arena.rules.goal, Goal::Known(_)) {
                backward.offer(&set::of(classes), 0, None);
            }
        }
        backward
    }

    /// As [`super::listing::Listing::solve`].
    pub fn solve(
        &mut self,
        game: &mut Game,
        book: &mut Book,
        until: u64,
        lower: &mut u64,
    ) -> Result<Option<u64>, Stop> {
        let mut inside = vec![false; game.arena.states.class_count()];
        while !self.waiting.is_empty() {
            if game.work >= until {
                return Ok(None);
            }
            let Some((Reverse(cost), _, Reverse(id))) = self.queue.pop() else { return Ok(Some(NEVER)) };
            (self.cost, *lower) = (cost, cost.max(*lower));
            let won = self.sets.get(id).1.to_vec();
            let outline = set::outline(&won);
            let holds = |&(other, id): &(u64, u32)| outline & !other == 0 && set::is_subset(&won, self.sets.get(id).1);
            let within = self.kept.iter().rev().position(holds);
            game.spend(within.unwrap_or(self.kept.len()) as u64 / 2 + 16)?;
            if within.is_some() {
                continue;
            }
            self.kept.push((outline, id));
            for start in self.waiting.extract_if(.., |start| set::is_subset(start, &won)).collect_vec() {
                self.prove(game, book, start, id)?;
            }
            inside.fill(false);
            set::items(&won).for_each(|class| inside[class as usize] = true);
            for index in 0..game.arena.action_count(BETWEEN) {
                let table = game.table(BETWEEN, index).expect("the game is tabled");
                let before = set::of(
                    (0..inside.len() as u32).filter(|&class| table.all(class, |_, next| inside[next as usize])),
                );
                self.offer(&before, plus(cost, game.arena.cost(BETWEEN, &Action::Listed(index))), Some((index, id)));
                game.spend(2 * inside.len() as u64 + 16)?;
            }
        }
        Ok(Some(self.cost))
    }

    fn offer(&mut self, won: &[Word], cost: u64, way: Option<(u32, u32)>) {
        let id = self.sets.number(0, won);
        self.offers.resize(self.sets.len(), (NEVER, None));
        if cost < self.offers[id as usize].0 {
            self.offers[id as usize] = (cost, way);
            self.queue.push((Reverse(cost), set::size(won), Reverse(id)));
        }
    }

    /// Plays forward from a belief inside the set `id`.
    fn prove(&self, game: &mut Game, book: &mut Book, mut belief: Vec<Word>, mut id: u32) -> Result<(), Stop> {
        let (mut line, mut parts) = (Vec::new(), Parts::default());
        while let Some((index, next)) = self.offers[id as usize].1 {
            game.split(BETWEEN, &belief, &Action::Listed(index), &mut parts)?.expect("a winning move is legal");
            line.push((belief, Action::Listed(index)));
            let Some(part) = parts.open(&game.arena.states).next() else { break };
            (belief, id) = (part.set.to_vec(), next);
        }
        line.into_iter().rev().try_for_each(|(belief, action)| book.prove(game, BETWEEN, &belief, action))
    }
}
