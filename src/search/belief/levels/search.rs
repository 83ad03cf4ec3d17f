//! Whether a set is won at a level: by some move, of which every part is won by some answer.

use std::cmp::Reverse;

use itertools::Itertools;
use smallvec::SmallVec;

use super::Level;
use super::landings::{Choice, Class, Items, Landings, REFUSED, WON};
use super::memory::{ChoiceLevel, Masks, Memory};
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{BETWEEN, ENDED, KindId};
use crate::search::belief::game::transitions::ILLEGAL;
use crate::search::bits::ones;
use crate::search::engine::{End, Meter};

/// The ledger is told of the memory once in this many sets.
const AUDIT_SETS: u64 = 1 << 12;
/// Pairs are tried only in a belief of no more classes than this.
const MOST_FOR_PAIRS: usize = 64;

pub type Part = (KindId, Items);

pub struct Search<'s, 'a, 'm> {
    pub game: &'s Game<'a>,
    pub landings: &'s Landings,
    pub memory: &'s mut Memory,
    pub meter: &'s mut Meter<'m>,
}

impl Search<'_, '_, '_> {
    /// Finishes the masks of every level below this one.
    pub fn tabulate_below(&mut self, level: Level) -> Result<(), End> {
        while self.memory.choices.len() < usize::from(level) {
            let next = self.memory.choices.len();
            if self.memory.moves.len() == next {
                self.memory.moves.push(self.memory.moves[next - 1].clone());
                self.memory.classes_done = 0;
            }
            while self.memory.classes_done < self.memory.alone.len() {
                self.solve_alone(self.memory.classes_done, next as Level)?;
                self.memory.classes_done += 1;
            }
            let alone = &self.memory.alone;
            let choices = self
                .landings
                .choices
                .iter()
                .map(|choice| ChoiceLevel::new(answers_within(choice, alone, next as Level)));
            self.memory.choices.push(choices.collect());
            let entries = self.landings.choices.iter().map(|choice| choice.items * choice.answers);
            self.meter.record(0, entries.sum::<usize>() as u64 / 4);
            self.memory.audit()?;
        }
        Ok(())
    }

    /// Tries every move on one class, and gives the results to its images.
    fn solve_alone(&mut self, class: usize, level: Level) -> Result<(), End> {
        if self.memory.group.iter().any(|element| (element.classes[class] as usize) < class) {
            return Ok(());
        }
        for index in 0..self.game.arena.moves.len() {
            if self.memory.moves[usize::from(level)].has(class, index)
                || self.move_wins(&[class as Class], index, level, false)?
            {
                let Memory { group, moves, alone, .. } = &mut *self.memory;
                for element in group {
                    let image = element.classes[class] as usize;
                    moves[usize::from(level)].set(image, element.actions[index] as usize, true);
                    alone[image] = alone[image].min(level);
                }
            }
        }
        Ok(())
    }

    pub fn wins_all(&mut self, beliefs: &[Vec<Class>], level: Level) -> Result<bool, End> {
        for belief in beliefs {
            if !self.wins(belief, level)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn wins(&mut self, belief: &[Class], level: Level) -> Result<bool, End> {
        if let Some(is_won) = self.memory.recall(belief).at(level) {
            return Ok(is_won);
        }
        self.meter.spend(1, 8 + 2 * belief.len() as u64)?;
        if self.meter.nodes.is_multiple_of(AUDIT_SETS) {
            self.memory.audit()?;
        }
        let is_won = self.winning_move(belief, level)?.is_some();
        self.memory.note(belief, level, is_won);
        Ok(is_won)
    }

    pub fn winning_move(&mut self, belief: &[Class], level: Level) -> Result<Option<usize>, End> {
        let at = usize::from(level);
        let is_screened = at < self.memory.choices.len();
        let mut moves: SmallVec<[usize; 32]> = if is_screened {
            let common = self.memory.moves[at].common(belief.iter().map(|&class| class.into()));
            common.map_or_else(SmallVec::new, |common| ones(&common).collect())
        } else {
            let is_first = |&index: &usize| self.fixing(belief).all(|actions| actions[index] as usize >= index);
            (0..self.game.arena.moves.len()).filter(is_first).collect()
        };
        if let Some(latest) = moves.iter().position(|&index| index == self.memory.latest[at]) {
            moves[..=latest].rotate_right(1);
        }
        for index in moves {
            if self.move_wins(belief, index, level, is_screened)? {
                self.memory.latest[at] = index;
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// What the symmetries that keep a sorted belief do to the moves.
    fn fixing(&self, belief: &[Class]) -> impl Iterator<Item = &[u32]> {
        let holds = |class: u32| belief.binary_search(&(class as Class)).is_ok();
        let keeps = move |classes: &[u32]| belief.iter().all(|&class| holds(classes[usize::from(class)]));
        self.memory.group.iter().filter(move |element| keeps(&element.classes)).map(|element| &element.actions[..])
    }

    /// If the move `is_screened`, it is known to win each class alone.
    fn move_wins(&mut self, belief: &[Class], index: usize, level: Level, is_screened: bool) -> Result<bool, End> {
        let Some(mut parts) = self.parts(belief, index, is_screened)? else { return Ok(false) };
        let rest = level - 1;
        let mut open = SmallVec::<[Part; 8]>::new();
        parts.sort_unstable_by_key(|&(_, items)| Reverse(items.size()));
        for (kind, items) in parts {
            if open.iter().any(|&(other, larger)| other == kind && items.is_within(larger)) {
                continue;
            }
            let choice = self.memory.choice(kind, rest);
            self.meter.record(0, 2 + choice.shelved() as u64 / 16);
            match choice.recall(items) {
                Some(true) => {}
                None if choice.answers.common(items.iter()).is_some() => open.push((kind, items)),
                _ => return Ok(false),
            }
        }
        for (kind, items) in open.into_iter().filter(|(_, items)| items.size() > 1) {
            let is_won = self.winning_answer(kind, items, rest)?.is_some();
            self.memory.choice(kind, rest).note(items, is_won);
            if !is_won {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What a move leaves to be chosen, unless it is illegal. With `only_shared`, just what several classes have a part in.
    pub fn parts(
        &mut self,
        belief: &[Class],
        index: usize,
        only_shared: bool,
    ) -> Result<Option<SmallVec<[Part; 16]>>, End> {
        let table = self.game.table(BETWEEN, index as u32).expect("the game is tabled");
        let gathered = &mut self.memory.gathered;
        if gathered.len() < table.signals.len() {
            gathered.resize(table.signals.len(), (Items::default(), WON, false));
        }
        let mut signals = SmallVec::<[u32; 64]>::new();
        let is_legal = belief.iter().all(|&class| {
            table.all_slots(class.into(), |slot| {
                if slot < ILLEGAL {
                    let (items, first, is_shared) = &mut gathered[(slot >> table.shift) as usize];
                    if *first == WON {
                        *first = class;
                        signals.push(slot >> table.shift);
                    }
                    *is_shared |= *first != class;
                    items.insert(slot & ((1 << table.shift) - 1));
                }
                slot < ILLEGAL
            })
        });
        let mut parts = SmallVec::new();
        for &signal in &signals {
            let (items, _, is_shared) =
                std::mem::replace(&mut gathered[signal as usize], (Items::default(), WON, false));
            if is_shared || !only_shared {
                let kind = table.signals[signal as usize].kind;
                parts.extend((kind != ENDED).then_some((kind, items)));
            }
        }
        self.meter.spend(0, 4 + (belief.len() + signals.len()) as u64)?;
        Ok(is_legal.then_some(parts))
    }

    pub fn winning_answer(&mut self, kind: KindId, items: Items, level: Level) -> Result<Option<usize>, End> {
        let Some(common) = self.memory.choice(kind, level).answers.common(items.iter()) else { return Ok(None) };
        let choice = self.landings.choice(kind);
        let items_listed: SmallVec<[usize; 32]> = items.iter().collect();
        let mut classes = SmallVec::<[Class; 32]>::new();
        let mut hopeful = Vec::new();
        for answer in ones(&common) {
            let row = choice.row(answer);
            classes.clear();
            classes.extend(items_listed.iter().map(|&item| row[item]).filter(|&class| class != WON));
            self.meter.record(0, 1 + classes.len() as u64 / 4);
            match classes[..] {
                [] | [_] => return Ok(Some(answer)),
                [a, b] if a == b || self.memory.pair(a, b).won <= level => return Ok(Some(answer)),
                _ if self.has_lost_pair(&classes, level) => {}
                _ => hopeful.push(answer),
            }
        }
        let weighed = |answer| {
            let belief = choice.belief(answer, items);
            let weight: u64 = belief.iter().map(|&class| 1 << self.memory.alone[usize::from(class)]).sum();
            (weight, belief, answer)
        };
        let beliefs = hopeful.into_iter().map(weighed).sorted_unstable().dedup_by(|a, b| a.1 == b.1).collect_vec();
        self.meter.spend(0, (beliefs.len() * (4 + items_listed.len())) as u64)?;
        for (_, belief, answer) in beliefs {
            if self.wins_in_pairs(&belief, level)? && self.wins(&belief, level)? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    #[inline]
    fn has_lost_pair(&self, classes: &[Class], level: Level) -> bool {
        let classes = &classes[..classes.len().min(MOST_FOR_PAIRS)];
        (1..classes.len()).any(|later| {
            classes[..later].iter().any(|&earlier| self.memory.pair(classes[later], earlier).at(level) == Some(false))
        })
    }

    fn wins_in_pairs(&mut self, belief: &[Class], level: Level) -> Result<bool, End> {
        if self.has_lost_pair(belief, level) {
            return Ok(false);
        }
        for [&a, &b] in belief.iter().take(MOST_FOR_PAIRS).array_combinations() {
            self.meter.record(0, 1);
            if !self.wins(&[a, b], level)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// For each item, the answers that land it where it is won alone at this level.
fn answers_within(choice: &Choice, alone: &[Level], level: Level) -> Masks {
    let mut masks = Masks::new(choice.items, choice.answers);
    for answer in 0..choice.answers {
        for (item, &class) in choice.row(answer).iter().enumerate() {
            masks.set(item, answer, class == WON || class != REFUSED && alone[usize::from(class)] <= level);
        }
    }
    masks
}
