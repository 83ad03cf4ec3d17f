//! A game in which the secret stays as it is and every move is a question about it, read off what the moves do.

use std::cmp::Reverse;
use std::rc::Rc;

use itertools::Itertools;

use super::floors::Floors;
use super::marks::{ENDS, LANES, Marks, Rows};
use crate::analysis::{Licence, Obstacle};
use crate::limits::{Reservation, Stop};
use crate::search::belief::bounds::capacities::Fork;
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{Action, BETWEEN, ENDED, Legality};
use crate::search::belief::game::symmetry::ClassSymmetries;
use crate::search::cpu;

/// Its items are the game's classes. Its moves are numbered from the one that splits all the items most evenly.
pub struct Quiz {
    pub marks: Marks,
    /// For each move, its number in the arena, and its cost.
    pub actions: Vec<u32>,
    pub costs: Vec<u64>,
    /// For each item: the cheapest move that ends play from it, and the blocks that hold any such move.
    pub finishers: Vec<Option<u32>>,
    pub finishing_blocks: Vec<Vec<u32>>,
    /// The most items that one move ends.
    pub most_ended: u32,
    /// A random number for each item. Their sum stands for a set.
    pub keys: Vec<u128>,
    pub floors: Floors,
    _held: Reservation,
}

/// What a move does to all the items.
#[derive(Clone)]
struct Profile {
    ended: Vec<u32>,
    /// Those of its parts, largest first.
    sizes: Rc<[u64]>,
}

impl Quiz {
    /// What can be seen without playing the moves.
    pub fn licence(game: &Game) -> Licence<()> {
        game.has_no_move(|traits| traits.changes, "changes the state.")?;
        game.has_no_move(|traits| traits.chooses, "has a `choose`.")?;
        game.has_no_move(|traits| traits.least_cost == 0, "can be free.")?;
        game.lists_every_move()?;
        if game.arena.states.blind.is_some() {
            return Err(Obstacle::new("Every move begins with a secret symmetry.", None));
        }
        if game.arena.moves.is_empty() || game.arena.states.class_count() == 0 {
            return Err(Obstacle::new("There is nothing to ask.", None));
        }
        Ok(())
    }

    pub fn new(game: &mut Game, symmetries: &ClassSymmetries, weights: Vec<u64>) -> Result<Licence<Self>, Stop> {
        let mut held = game.ledger().open();
        let (rows, profiles) = match tabulate(game, symmetries, &mut held)? {
            Ok(tables) => tables,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let cost = |action: u32| game.arena.cost(BETWEEN, &Action::Listed(action));
        let unevenness = |&action: &u32| profiles[action as usize].sizes.iter().map(|size| size * size).sum::<u64>();
        let actions = (0..profiles.len() as u32).sorted_by_cached_key(unevenness).collect_vec();
        let costs = actions.iter().map(|&action| cost(action)).collect_vec();
        let mut finishers = vec![None; weights.len()];
        let mut finishing_blocks = vec![Vec::new(); weights.len()];
        for (number, &action) in (0..).zip(&actions) {
            for item in profiles[action as usize].ended.iter().map(|&item| item as usize) {
                if finishers[item].is_none_or(|known: u32| costs[number as usize] < costs[known as usize]) {
                    finishers[item] = Some(number);
                }
                let block = number / LANES as u32;
                if finishing_blocks[item].last() != Some(&block) {
                    finishing_blocks[item].push(block);
                }
            }
        }
        let shapes =
            (0..).zip(&profiles).map(|(action, it)| (cost(action) / game.traits.least_cost, it.ended.len(), &it.sizes));
        let forks = shapes.unique().map(|(price, ended, sizes)| Fork {
            phase: 0,
            price: price as usize,
            ended: ended as u64,
            parts: sizes.iter().map(|&size| (0, size)).collect(),
        });
        let forks = forks.collect();
        let mut dice = fastrand::Rng::with_seed(0);
        Ok(Ok(Self {
            marks: rows.into_marks(&actions, cpu::instructions(game.arena.problem.limits)),
            actions,
            costs,
            finishers,
            finishing_blocks,
            most_ended: profiles.iter().map(|profile| profile.ended.len() as u32).max().unwrap_or(0),
            keys: weights.iter().map(|_| dice.u128(..)).collect(),
            floors: Floors::new(game, weights, forks)?,
            _held: held,
        }))
    }

    pub fn item_count(&self) -> usize {
        self.keys.len()
    }

    pub fn block_count(&self) -> usize {
        self.actions.len().div_ceil(LANES)
    }

    pub fn key(&self, set: &[u32]) -> u128 {
        set.iter().fold(0, |key, &item| key.wrapping_add(self.keys[item as usize]))
    }
}

/// Plays one move of each class under the symmetries. The rest are its images.
fn tabulate(
    game: &mut Game,
    symmetries: &ClassSymmetries,
    held: &mut Reservation,
) -> Result<Licence<(Rows, Vec<Profile>)>, Stop> {
    let moves = game.arena.moves.len();
    let items = game.arena.states.class_count();
    let no_room = || Ok(Err(Obstacle::new("There is no room for a table of every move.", None)));
    if held.resize(Rows::bytes(moves, items, 0)).is_err() {
        return no_room();
    }
    let sources =
        |classes: &[u32]| (0..items as u32).sorted_unstable_by_key(|&item| classes[item as usize]).collect_vec();
    let generators =
        symmetries.total_generators().map(|generator| (generator, sources(&generator.classes))).collect_vec();
    let mut rows = Rows::new(moves, items);
    let mut profiles = vec![None; moves];
    let mut most_marks = 0;
    for first in 0..moves {
        if profiles[first].is_some() {
            continue;
        }
        let (run, arena) = game.play_all(BETWEEN, &Action::Listed(first as u32))?;
        let obstacle = |complaint| {
            let declaration = arena.rules.moves[arena.moves[first] as usize].declaration;
            Ok(Err(Obstacle::in_declaration(arena.rules, declaration, complaint)))
        };
        let is_never_legal =
            run.successors.is_empty() && run.refusals.iter().all(|refusal| refusal.1 == Legality::Illegal);
        let profile = if is_never_legal {
            // It is as good as one that tells nothing.
            rows.set(first, 2, (0..items as u32).map(|item| (item, 1)));
            Profile { ended: Vec::new(), sizes: [items as u64].into() }
        } else if !run.refusals.is_empty() {
            return obstacle("is not legal for every secret.");
        } else if run.successors.len() != items {
            return obstacle("can go several ways for one secret.");
        } else {
            let mut sizes = vec![0; run.signals.len()];
            run.successors.iter().for_each(|successor| sizes[successor.signal as usize] += 1);
            let going_on = (0..sizes.len()).filter(|&signal| run.signals[signal].kind != ENDED);
            let order = going_on
                .sorted_unstable_by_key(|&signal| (Reverse(sizes[signal]), run.signals[signal].history))
                .collect_vec();
            most_marks = most_marks.max(order.len() + 1);
            if most_marks > u16::MAX.into() || held.resize(Rows::bytes(moves, items, most_marks)).is_err() {
                return no_room();
            }
            let mut marks = vec![ENDS as u16; sizes.len()];
            (1..).zip(&order).for_each(|(mark, &signal)| marks[signal] = mark);
            let marked = run.successors.iter().map(|successor| (successor.source, marks[successor.signal as usize]));
            rows.set(first, order.len() + 1, marked.clone());
            let ended = marked.filter(|&(_, mark)| usize::from(mark) == ENDS).map(|(item, _)| item);
            Profile { ended: ended.collect(), sizes: order.iter().map(|&signal| sizes[signal]).collect() }
        };
        profiles[first] = Some(profile);
        let mut tabled = vec![first];
        while let Some(action) = tabled.pop() {
            for (generator, sources) in &generators {
                let image = generator.actions[action] as usize;
                if let (Some(Profile { ended, sizes }), None) = (&profiles[action], &profiles[image]) {
                    rows.mirror(action, image, sources);
                    let ended = ended.iter().map(|&item| generator.classes[item as usize]).collect();
                    profiles[image] = Some(Profile { ended, sizes: sizes.clone() });
                    tabled.push(image);
                }
            }
            game.spend(items as u64 / 16 + 1)?;
        }
    }
    Ok(Ok((rows, profiles.into_iter().flatten().collect())))
}
