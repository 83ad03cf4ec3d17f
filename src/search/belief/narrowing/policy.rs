//! The strategy for one start, as the search finds it and as it is written out.

use rustc_hash::FxHashMap;

use super::memory::GIVE_UP;
use super::quiz::Quiz;
use super::search::Search;
use super::split::Split;
use super::symmetry::Group;
use super::{Aim, LOST};
use crate::limits::Stop;
use crate::search::belief::answer::{self, Draft, DraftStep, Written};
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{Action, BETWEEN};
use crate::search::belief::game::transitions::{Part, Parts};
use crate::search::belief::set::{self, Word};
use crate::search::engine::End;

#[derive(Default)]
pub struct Policy {
    /// The move for each set that play meets. Two such sets are nested or apart, so its first item and its size tell which.
    moves: FxHashMap<(u32, usize), u32>,
    pub loss: u64,
    /// The cost of the dearest play.
    pub worst: u64,
}

impl Search<'_> {
    /// The policy for a set that was just solved below this limit.
    pub fn policy(&mut self, set: &[u32], aim: Aim, limit: u64) -> Result<Policy, End> {
        let quiz = self.quiz;
        let until = std::mem::replace(&mut self.until, u64::MAX);
        let mut policy = Policy::default();
        let mut split = Split::default();
        let mut waiting = vec![(set.to_vec(), aim, 0u64)];
        while let Some((set, aim, spent)) = waiting.pop() {
            let finding = self.solve(&set, aim, limit, &|_| Group::new())?;
            // Only a search that is not full can fail now, if it has had to forget.
            if !finding.is_exact {
                policy.loss = LOST;
                break;
            }
            policy.moves.insert((set[0], set.len()), finding.action);
            if finding.action == GIVE_UP {
                policy.loss += quiz.floors.weight(&set);
                continue;
            }
            let cost = quiz.costs[finding.action as usize];
            let aim = aim.after(cost).expect("the move can be paid for");
            policy.loss += if aim == Aim::Average { cost * quiz.floors.weight(&set) } else { 0 };
            policy.worst = policy.worst.max(spent + cost);
            split.count(quiz, &set, finding.action);
            split.fill(quiz, &set, aim);
            waiting.extend(split.parts.iter().map(|&part| (split.set(part).to_vec(), aim, spent + cost)));
        }
        self.until = until;
        Ok(policy)
    }
}

struct Writer<'w> {
    /// The steps still to write, each with its number, its set, its move and the policy that it follows.
    waiting: Vec<(usize, Vec<Word>, u32, &'w Policy)>,
    count: usize,
}

/// `policies` has one for each start that is not won.
pub fn write<'p>(
    game: &mut Game,
    quiz: &Quiz,
    mut policies: impl Iterator<Item = &'p Policy>,
) -> Result<Written, Stop> {
    let mut writer = Writer { waiting: Vec::new(), count: 0 };
    let start = writer.branches(game, &game.starts, || policies.next().expect("each start has a policy"));
    let mut steps = Vec::new();
    while let Some((number, set, action, policy)) = writer.waiting.pop() {
        let action = Action::Listed(quiz.actions[action as usize]);
        let parts = game.split_for_writing(&set, &action)?;
        let then = writer.branches(game, &parts, || policy);
        steps.push((
            number,
            DraftStep { action: game.arena.move_name(&action), cost: game.arena.cost(BETWEEN, &action), then },
        ));
    }
    Ok(answer::finish(start, steps))
}

impl<'w> Writer<'w> {
    fn branches(&mut self, game: &Game, parts: &Parts, mut policy: impl FnMut() -> &'w Policy) -> Draft {
        let leaf =
            |part: Part| (part.signal, answer::ending(game, part).unwrap_or_else(|| self.go_on(part.set, policy())));
        Draft::branching(&game.arena, parts.iter().map(leaf).collect())
    }

    fn go_on(&mut self, set: &[Word], policy: &'w Policy) -> Draft {
        let first = set::items(set).next().expect("a part is not empty");
        match policy.moves[&(first, set::size(set))] {
            GIVE_UP => Draft::GiveUp,
            action => {
                self.waiting.push((self.count, set.to_vec(), action, policy));
                self.count += 1;
                Draft::Go(self.count - 1)
            }
        }
    }
}
