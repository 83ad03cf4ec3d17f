//! A strategy with finitely many steps, which may loop: what it loses, and how it is written.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::limits::Stop;
use crate::odds::chain::{self, Row, Solver};
use crate::odds::{Fraction, Number, Question};
use crate::search::belief::answer::{self, Draft, DraftStep, Written};
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{Action, Arena, BETWEEN, KindId, Signal};
use crate::search::belief::game::chances::Outcomes;

/// The first node is the moment before play, and its action means nothing.
#[derive(Default)]
pub struct Controller(pub Vec<Node>);

pub struct Node {
    pub kind: KindId,
    pub action: Action,
    /// For each signal, the next node or the end.
    pub next: Vec<(Signal, Result<u32, Draft>)>,
}

/// A controller and the game together. Each row is a node with an item.
pub struct Chain {
    rows: Vec<Row<Fraction>>,
    /// The chance that each row wins.
    wins: Vec<Fraction>,
}

impl Controller {
    /// Also drops the branches that no play takes. Nothing if it has more rows than this.
    pub fn chain(
        &mut self,
        game: &mut Game,
        starts: &Outcomes,
        question: Question,
        most: usize,
    ) -> Result<Option<Chain>, Stop> {
        let mut pairs = IndexSet::<(u32, u32), FxBuildHasher>::from_iter([(0, 0)]);
        let mut taken = FxHashSet::default();
        let mut chain = Chain { rows: Vec::new(), wins: Vec::new() };
        while let Some(&(number, item)) = pairs.get_index(chain.rows.len()) {
            let node = &self.0[number as usize];
            let played = (number > 0).then(|| game.weigh(node.kind, &[item], &node.action)).transpose()?;
            let outcomes =
                played.as_ref().map_or(starts, |played| played.as_ref().expect("a controller's actions are legal"));
            let cost = if question.is_chance() { 0 } else { game.arena.cost(node.kind, &node.action) };
            let mut row = Row::gaining(Fraction::from(cost));
            let mut wins = Fraction::ZERO;
            for outcome in &outcomes.list {
                let signal = outcomes.signals[outcome.signal as usize];
                let chance = Fraction::from_parts(outcome.share.clone().into(), outcomes.scale.clone());
                let branch = node
                    .next
                    .iter()
                    .position(|(own, _)| *own == signal)
                    .expect("a controller is ready for every signal");
                taken.insert((number, branch));
                match node.next[branch].1 {
                    Ok(next) => row.next.push((pairs.insert_full((next, outcome.item)).0 as u32, chance)),
                    Err(Draft::GiveUp) => row.gain += chance,
                    Err(_) => wins += chance,
                }
            }
            chain.rows.push(row);
            chain.wins.push(wins);
            if pairs.len() > most {
                return Ok(None);
            }
        }
        for (number, node) in (0..).zip(&mut self.0) {
            let mut branches = 0..;
            node.next.retain(|_| branches.next().is_some_and(|branch| taken.contains(&(number, branch))));
        }
        Ok(Some(chain))
    }

    pub fn write(&self, arena: &Arena) -> Written {
        let moves = self.0.iter().enumerate().filter(|(_, node)| node.kind == BETWEEN && !node.next.is_empty());
        let steps = moves.map(|(number, node)| {
            let cost = arena.cost(BETWEEN, &node.action);
            (number, DraftStep { action: arena.move_name(&node.action), cost, then: self.draft(arena, node) })
        });
        answer::finish(self.draft(arena, &self.0[0]), steps.collect())
    }

    fn draft(&self, arena: &Arena, node: &Node) -> Draft {
        let leaf = |(signal, next): &(Signal, Result<u32, Draft>)| match next {
            Err(end) => (*signal, end.clone()),
            Ok(next) if signal.kind == BETWEEN => (*signal, Draft::Go(*next as usize)),
            Ok(next) => {
                let choice = &self.0[*next as usize];
                (*signal, Draft::choosing(arena, *signal, &choice.action, self.draft(arena, choice)))
            }
        };
        Draft::branching(arena, node.next.iter().map(leaf).collect())
    }
}

impl Chain {
    /// Nothing if it must win and may not, or if the solver has too little work.
    pub fn loss<N: Number>(&self, question: Question, solver: &mut Solver) -> Result<Option<N>, Stop> {
        let successors = |row: u32| self.rows[row as usize].next.iter().map(|next| next.0);
        let can_win = chain::can_end(self.rows.len(), successors, |row| !self.wins[row as usize].is_zero());
        if !question.is_chance() && can_win.contains(&false) {
            return Ok(None);
        }
        let row = |((own, wins), can_win): ((&Row<Fraction>, &Fraction), bool)| {
            if !can_win {
                return Row::gaining(N::whole(1));
            }
            let exit = if question.is_chance() { wins + &own.gain } else { wins.clone() };
            let next = own.next.iter().map(|(next, chance)| (*next, N::of(chance))).collect();
            Row { gain: N::of(&own.gain), next, exit: if N::IS_EXACT { N::whole(0) } else { N::of(&exit) } }
        };
        let rows: Vec<Row<N>> = self.rows.iter().zip(&self.wins).zip(can_win).map(row).collect();
        Ok(solver.solve(&rows)?.map(|mut losses| losses.swap_remove(0)))
    }
}
