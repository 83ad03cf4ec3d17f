//! Looks among the best strategies for a short one, by letting the player forget.
//!
//! Steps are written from the first on. Whatever a step leaves joins a later step that is not written yet, if the
//! search can still win the union of their beliefs in time. Choices are picked so that this happens.
//!
//! Say that one observation leaves {a} and another {b}, with 3 moves to go. If {a, b} can be won in 3, both go on to one
//! step, and the reader need not tell them apart.

use itertools::Itertools;

use super::draft::{self, Draft, DraftStep, Written};
use super::writer::ending;
use crate::search::belief::depth_first::{Search, Value};
use crate::search::belief::game::arena::{Action, BETWEEN};
use crate::search::belief::game::transitions::{Part, Parts};
use crate::search::belief::set::{self, Word};
use crate::search::engine::End;

/// The work that one question to the search may take. If it takes more, the answer is no.
const QUESTION_WORK: u64 = 1 << 20;
/// The moves that are compared for one step.
const MOST_MOVES: usize = 4;
/// The later steps that a belief is tried with, unless one holds it already.
const MOST_UNIONS: usize = 8;
/// One answer for all observations is looked for only if there are no more pairs of them than this.
const MOST_FOR_ONE_ANSWER: usize = 1 << 12;
/// What trying an action costs, beyond the split itself.
const SPLIT_WORK: u64 = 64;
/// A step is harder to follow than a branch, so it counts for this many lines beyond its own.
const STEP_PENALTY: usize = 2;
const MOST_TRIES: u64 = 48;
/// No further try begins after this much work.
const TRIES_WORK: u64 = 1 << 22;

/// A step that is not written yet.
#[derive(Clone)]
struct Slot {
    number: usize,
    budget: u64,
    belief: Vec<Word>,
}

#[derive(Clone, Default)]
struct Agenda {
    slots: Vec<Slot>,
    count: usize,
}

struct Tidier<'t, 's, 'a> {
    search: &'t mut Search<'s, 'a>,
    until: u64,
    /// Shuffles the moves and choices on every try but the first.
    shuffler: Option<fastrand::Rng>,
}

/// The shortest strategy found with the work that the search is allowed, which costs no more than `best`. No move may
/// be free.
pub fn tidy(search: &mut Search, mut best: Written) -> Written {
    let until = search.until;
    let tries_until = search.game.work + TRIES_WORK;
    for seed in 0..MOST_TRIES {
        if search.game.work > tries_until {
            break;
        }
        let mut tidier = Tidier { search, until, shuffler: (seed > 0).then(|| fastrand::Rng::with_seed(seed)) };
        match tidier.write(&best) {
            Ok(Some(written)) if size(&written) < size(&best) => best = written,
            Ok(_) => {}
            Err(_) => break,
        }
    }
    best
}

fn size(written: &Written) -> usize {
    written.lines + STEP_PENALTY * written.strategy.steps.len()
}

impl Tidier<'_, '_, '_> {
    fn write(&mut self, rival: &Written) -> Result<Option<Written>, End> {
        let mut agenda = Agenda::default();
        let starts = self.search.game.starts.clone();
        let Some(start) = self.plan(&mut agenda, &starts, rival.cost, true)? else { return Ok(None) };
        let mut steps = Vec::new();
        while let Some(at) =
            agenda.slots.iter().position_max_by_key(|slot| (slot.budget, std::cmp::Reverse(slot.number)))
        {
            let budget = self.least_budget(&agenda.slots[at])?;
            if budget < std::mem::replace(&mut agenda.slots[at].budget, budget) {
                continue;
            }
            let slot = agenda.slots.remove(at);
            let Some((step, next)) = self.step(&agenda, &slot)? else { return Ok(None) };
            steps.push((slot.number, step));
            agenda = next;
            if (1 + STEP_PENALTY) * agenda.count > size(rival) {
                return Ok(None);
            }
        }
        Ok(Some(draft::finish(start, steps)))
    }

    /// So that no step wastes a move.
    fn least_budget(&mut self, slot: &Slot) -> Result<u64, End> {
        let mut budget = slot.budget;
        while let Some(cost) = self.cost(BETWEEN, &slot.belief, budget - 1, QUESTION_WORK)? {
            budget = cost;
        }
        Ok(budget)
    }

    fn step(&mut self, agenda: &Agenda, slot: &Slot) -> Result<Option<(DraftStep, Agenda)>, End> {
        let Some(proved) = self.proved_action(BETWEEN, &slot.belief, slot.budget)? else { return Ok(None) };
        let mut actions = self.actions(BETWEEN);
        actions.retain(|action| *action != proved);
        actions.insert(if self.shuffler.is_some() { actions.len().min(MOST_MOVES - 1) } else { 0 }, proved);
        let mut options = Vec::new();
        for action in actions {
            let wins = self.ask(QUESTION_WORK, |search| search.attempt(BETWEEN, &slot.belief, &action, slot.budget))?;
            if wins.is_none() {
                continue;
            }
            let mut agenda = agenda.clone();
            let name = self.search.game.arena.move_name(&action);
            let cost = self.search.game.arena.cost(BETWEEN, &action);
            let parts = self.split(BETWEEN, &slot.belief, &action)?.expect("a winning move is legal");
            if let Some(then) = self.plan(&mut agenda, &parts, slot.budget - cost, true)? {
                options.push((DraftStep { action: name, cost, then }, agenda));
            }
            if options.len() == MOST_MOVES {
                break;
            }
        }
        Ok(options.into_iter().min_by_key(|(step, agenda)| (agenda.count, step.then.lines())))
    }

    /// Plans for all the parts, or says that this cannot be done. Only with `may_add` does it make new steps.
    fn plan(&mut self, agenda: &mut Agenda, parts: &Parts, budget: u64, may_add: bool) -> Result<Option<Draft>, End> {
        let largest_first = parts.iter().sorted_by_key(|part| std::cmp::Reverse(set::size(part.set))).collect_vec();
        let mut leaves = Vec::new();
        let mut choices = Vec::new();
        for part in largest_first {
            if let Some(ending) = ending(self.search.game, part) {
                leaves.push((part.signal, ending));
            } else if part.signal.kind != BETWEEN {
                choices.push(part);
            } else if let Some(number) = self.place(agenda, part.set, budget, may_add)? {
                leaves.push((part.signal, Draft::Go(number)));
            } else {
                return Ok(None);
            }
        }
        let Some(answers) = self.answer_all(agenda, &choices, budget, may_add)? else { return Ok(None) };
        leaves.extend(choices.iter().map(|part| part.signal).zip(answers));
        Ok(Some(Draft::branching(&self.search.game.arena, leaves)))
    }

    /// Finds a later step for a belief.
    fn place(
        &mut self,
        agenda: &mut Agenda,
        belief: &[Word],
        budget: u64,
        may_add: bool,
    ) -> Result<Option<usize>, End> {
        self.search.game.spend(agenda.slots.len() as u64)?;
        let in_time = agenda
            .slots
            .iter_mut()
            .filter(|slot| slot.budget <= budget)
            .sorted_by_key(|slot| slot.budget)
            .collect_vec();
        if let Some(slot) = in_time.iter().find(|slot| set::is_subset(belief, &slot.belief)) {
            return Ok(Some(slot.number));
        } else if self.cost(BETWEEN, belief, budget, if may_add { u64::MAX } else { QUESTION_WORK })?.is_none() {
            return Ok(None);
        }
        for slot in in_time.into_iter().take(MOST_UNIONS) {
            let union = set::union(belief, &slot.belief);
            if self.cost(BETWEEN, &union, slot.budget, QUESTION_WORK)?.is_some() {
                slot.belief = union;
                return Ok(Some(slot.number));
            }
        }
        if may_add {
            agenda.slots.push(Slot { number: agenda.count, budget, belief: belief.to_vec() });
            agenda.count += 1;
        }
        Ok(may_add.then(|| agenda.count - 1))
    }

    /// Answers the choices that one action leads to, with the same value for all if that takes at most one new step.
    fn answer_all(
        &mut self,
        agenda: &mut Agenda,
        choices: &[Part],
        budget: u64,
        may_add: bool,
    ) -> Result<Option<Vec<Draft>>, End> {
        let Some(first) = choices.first() else { return Ok(Some(Vec::new())) };
        let actions = self.actions(first.signal.kind);
        let comparable = choices.iter().all(|part| part.signal.kind == first.signal.kind);
        for action in
            actions.iter().filter(|_| comparable && (2..=MOST_FOR_ONE_ANSWER / actions.len()).contains(&choices.len()))
        {
            let label = self.search.game.arena.answers(first.signal, action);
            let mut trial = agenda.clone();
            let mut answers = Vec::new();
            for &part in choices {
                let same = actions.iter().find(|action| self.search.game.arena.answers(part.signal, action) == label);
                let may_add = may_add && trial.count == agenda.count;
                let Some(same) = same else { break };
                let Some(answer) = self.answer(&mut trial, part, same, budget, may_add)? else { break };
                answers.push(answer);
            }
            if answers.len() == choices.len() {
                *agenda = trial;
                return Ok(Some(answers));
            }
        }
        let mut answers = Vec::new();
        for &part in choices {
            let Some(answer) = self.answer_alone(agenda, part, &answers, budget, may_add)? else { return Ok(None) };
            answers.push(answer);
        }
        Ok(Some(answers))
    }

    /// Prefers an answer that needs no new step, then one that was given to another observation, then one that
    /// leaves little.
    fn answer_alone(
        &mut self,
        agenda: &mut Agenda,
        part: Part,
        given: &[Draft],
        budget: u64,
        may_add: bool,
    ) -> Result<Option<Draft>, End> {
        let mut ranked = Vec::new();
        for action in self.actions(part.signal.kind) {
            let Some(parts) = self.split(part.signal.kind, part.set, &action)? else { continue };
            let arena = &self.search.game.arena;
            let value = &arena.rules.labels[arena.answers(part.signal, &action)[0] as usize];
            let new = !given.iter().any(|draft| matches!(draft, Draft::Choose(other, _) if other == value));
            let held = |part: Part| {
                agenda.slots.iter().any(|slot| {
                    slot.budget <= budget && part.signal.kind == BETWEEN && set::is_subset(part.set, &slot.belief)
                })
            };
            let left: usize = parts.open(&arena.states).map(|part| set::size(part.set)).sum();
            let unheld = !parts.open(&arena.states).all(held);
            ranked.push(((left > 0, unheld, new && !unheld, left, value.len()), action));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let passes: &[bool] = match may_add {
            false => &[false],
            true if agenda.slots.is_empty() => &[true],
            true => &[false, true],
        };
        for &may_add in passes {
            for (_, action) in &ranked {
                let mut trial = agenda.clone();
                if let Some(answer) = self.answer(&mut trial, part, action, budget, may_add)? {
                    *agenda = trial;
                    return Ok(Some(answer));
                }
            }
        }
        Ok(None)
    }

    fn answer(
        &mut self,
        agenda: &mut Agenda,
        part: Part,
        action: &Action,
        budget: u64,
        may_add: bool,
    ) -> Result<Option<Draft>, End> {
        let Some(parts) = self.split(part.signal.kind, part.set, action)? else { return Ok(None) };
        let then = self.plan(agenda, &parts, budget, may_add)?;
        Ok(then.map(|then| Draft::choosing(&self.search.game.arena, part.signal, action, then)))
    }

    fn actions(&mut self, kind: u32) -> Vec<Action> {
        let mut actions = (0..self.search.game.arena.action_count(kind)).map(Action::Listed).collect_vec();
        if let Some(shuffler) = &mut self.shuffler {
            shuffler.shuffle(&mut actions);
        }
        actions
    }

    fn split(&mut self, kind: u32, set: &[Word], action: &Action) -> Result<Option<Parts>, End> {
        if self.search.game.work >= self.until {
            return Err(End::OutOfWork);
        }
        let mut parts = Parts::default();
        self.search.game.work += SPLIT_WORK;
        Ok(self.search.game.split(kind, set, action, &mut parts)?.is_legal().then_some(parts))
    }

    fn proved_action(&mut self, kind: u32, set: &[Word], budget: u64) -> Result<Option<Action>, End> {
        let won = self.cost(kind, set, budget, u64::MAX)?;
        let book = &self.search.book;
        Ok(won.and_then(|_| book.best(book.sets.find(kind, set)?)).map(|proof| book[proof].action.clone()))
    }

    fn cost(&mut self, kind: u32, set: &[Word], budget: u64, work: u64) -> Result<Option<u64>, End> {
        self.ask(work, |search| search.solve(kind, set, budget))
    }

    fn ask(&mut self, work: u64, question: impl Fn(&mut Search) -> Result<Value, End>) -> Result<Option<u64>, End> {
        if self.search.game.work >= self.until {
            return Err(End::OutOfWork);
        }
        self.search.until = self.until.min(self.search.game.work.saturating_add(work));
        match question(self.search) {
            Ok(value) => Ok(value.cost()),
            Err(End::OutOfWork) => Ok(None),
            Err(end) => Err(end),
        }
    }
}
