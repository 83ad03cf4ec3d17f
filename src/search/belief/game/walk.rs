//! Plays one action from many items at once, up to the point where the player must act again.

use std::rc::Rc;

use super::arena::{Action, Arena, BETWEEN, Choice, KindId, Legality, Menu};
use super::columns::Column;
use super::overwrite::Overwrite;
use super::run::{Run, Successor};
use super::sights::{History, NOTHING, Play};
use super::states::Rest;
use crate::ir::{Alternative, ExprId, FamilyMove, Step, StepId, Writes};
use crate::limits::Stop;
use crate::odds::Fraction;

const MOST_SPARE_BUFFERS: usize = 16;
/// The limits are polled after this many steps of plays, and after this many plays have been spun.
const POLL_PLAYS: usize = 1 << 20;
const POLL_SPUN: usize = 1 << 18;

/// Buffers that are used again, since most runs are short.
#[derive(Default)]
pub struct Scratch {
    batch: Batch,
    plays: Vec<Vec<Play>>,
    keys: Vec<u64>,
    landed: Vec<u32>,
}

/// States in which the same expressions are read, and the plays that wait at each step.
#[derive(Default)]
struct Batch {
    states: Vec<u32>,
    sources: Vec<u32>,
    /// Sorted by step. The last is taken first, so that plays that part and meet again go on together.
    waiting: Vec<(StepId, Vec<Play>)>,
}

struct Walk<'w, 'a> {
    arena: &'w mut Arena<'a>,
    kind: KindId,
    action: &'w Action,
    family: Option<Rc<FamilyMove>>,
    run: &'w mut Run,
    batch: Batch,
    /// The plays that have passed an `Orbit`, and so read new states.
    next: Batch,
}

impl Batch {
    fn wait(&mut self, step: StepId, mut plays: Vec<Play>) {
        match self.waiting.binary_search_by_key(&step, |waiting| waiting.0) {
            Ok(at) => {
                let waiting = &mut self.waiting[at].1;
                waiting.append(&mut plays);
                waiting.sort();
                waiting.dedup();
            }
            Err(at) => self.waiting.insert(at, (step, plays)),
        }
    }

    fn add(&mut self, state: u32, source: u32, history: History) -> Play {
        self.states.push(state);
        self.sources.push(source);
        Play { row: self.states.len() as u32 - 1, history }
    }
}

impl Arena<'_> {
    pub fn play(&mut self, kind: KindId, action: &Action, items: &[u32], run: &mut Run) -> Result<(), Stop> {
        run.clear();
        if items.is_empty() {
            return Ok(());
        }
        if run.weighs {
            let size = |item| if kind == BETWEEN { self.states.members(item).len() } else { 1 };
            run.ways.extend(
                (0..).zip(items).map(|(source, &item)| (source, Fraction::from_parts(1.into(), size(item).into()))),
            );
        }
        let mut batch = std::mem::take(&mut self.scratch.batch);
        batch.states.clear();
        batch.sources.clear();
        let family = match action {
            Action::Family(member) => Some(member.clone()),
            Action::Listed(_) if kind == BETWEEN => None,
            Action::Listed(_) => self.choice(kind).family.clone(),
        };
        let mut walk = Walk { arena: self, kind, action, family, run, batch, next: Batch::default() };
        match action {
            &Action::Listed(index) if kind != BETWEEN => walk.begin_choice(index as usize, items)?,
            _ => walk.begin_move(items),
        }
        walk.finish()?;
        self.scratch.batch = walk.batch;
        Ok(())
    }
}

impl Walk<'_, '_> {
    fn begin_move(&mut self, classes: &[u32]) {
        let mut plays = self.buffer();
        let states = &self.arena.states;
        let batch = &mut self.batch;
        if states.blind.is_none() {
            batch.states.extend(classes.iter().map(|&class| states.members(class)[0]));
            batch.sources.extend(0..classes.len() as u32);
        } else {
            for (source, &class) in (0..).zip(classes) {
                batch.states.extend_from_slice(states.members(class));
                batch.sources.resize(batch.states.len(), source);
            }
        }
        plays.extend((0..batch.states.len() as u32).map(|row| Play { row, history: NOTHING }));
        self.load();
        self.batch.wait(self.arena.body(self.action), plays);
    }

    fn begin_choice(&mut self, index: usize, items: &[u32]) -> Result<(), Stop> {
        let rules = self.arena.rules;
        let choice = &self.arena.choices[self.kind as usize - 1];
        let keys = (0..).zip(items.iter().map(|&item| choice.items[item as usize]));
        let label = match &choice.menu {
            Menu::Labels { labels, .. } => labels[index],
            Menu::Overwrite(overwrite) => {
                for (source, key) in keys {
                    let state = self.arena.states.number(&[key | overwrite.contents[index]]);
                    self.run.rest(source, NOTHING, state, self.arena.states.rest(state)?);
                }
                return Ok(());
            }
        };
        let mut asked: Vec<(StepId, Play)> = keys
            .map(|(source, key)| (StepId((key >> 32) as u32), self.batch.add(key as u32, source, NOTHING)))
            .collect();
        asked.sort();
        self.load();
        for group in asked.chunk_by(|a, b| a.0 == b.0) {
            let Step::Choose { alternatives, .. } = &rules.steps[group[0].0] else {
                unreachable!("items wait at a choice")
            };
            let plays = group.iter().map(|&(_, play)| play).collect();
            match alternatives.iter().find(|alternative| alternative.label == label) {
                Some(alternative) => self.test(alternative.offered, alternative.then, StepId::ILLEGAL, plays),
                None => self.batch.wait(StepId::ILLEGAL, plays),
            }
        }
        Ok(())
    }

    fn load(&mut self) {
        self.arena.columns.load(&self.batch.states, self.family.as_ref().map_or(&[], |member| &member.roles));
    }

    fn buffer(&mut self) -> Vec<Play> {
        self.arena.scratch.plays.pop().unwrap_or_default()
    }

    fn recycle(&mut self, mut plays: Vec<Play>) {
        if self.arena.scratch.plays.len() < MOST_SPARE_BUFFERS {
            plays.clear();
            self.arena.scratch.plays.push(plays);
        }
    }

    fn go(&mut self, step: StepId, plays: Vec<Play>) {
        if plays.is_empty() { self.recycle(plays) } else { self.batch.wait(step, plays) }
    }

    fn finish(&mut self) -> Result<(), Stop> {
        let mut work = 0;
        loop {
            while let Some((step, plays)) = self.batch.waiting.pop() {
                work += self.batch.states.len() + plays.len();
                self.step(step, plays)?;
                if work > POLL_PLAYS {
                    work = 0;
                    self.arena.states.poll()?;
                }
            }
            if self.next.states.is_empty() {
                return Ok(());
            }
            self.batch = std::mem::take(&mut self.next);
            self.load();
        }
    }

    fn step(&mut self, step: StepId, mut plays: Vec<Play>) -> Result<(), Stop> {
        let rules = self.arena.rules;
        match &rules.steps[step] {
            Step::Test { condition, then, otherwise } => {
                self.test(*condition, *then, *otherwise, plays);
                return Ok(());
            }
            Step::Observe { sight, then } => {
                let Arena { sights, states, columns, .. } = &mut *self.arena;
                sights.observe((step, sight), (&rules.exprs, states, columns), &mut plays);
                self.go(*then, plays);
                return Ok(());
            }
            Step::End(writes) => {
                self.write(writes, &plays);
                self.run.successors.reserve(plays.len());
                for (play, &state) in plays.iter().zip(&self.arena.scratch.landed) {
                    self.run.rest(
                        self.batch.sources[play.row as usize],
                        play.history,
                        state,
                        self.arena.states.rest(state)?,
                    );
                }
            }
            Step::Win => plays
                .iter()
                .for_each(|play| self.run.rest(self.batch.sources[play.row as usize], play.history, 0, Rest::Bell)),
            Step::Illegal => self.refuse(plays.iter(), Legality::Illegal),
            Step::Trap => self.refuse(plays.iter(), Legality::Fault),
            Step::Secret { alternatives } if self.run.weighs => self.weigh_secret(alternatives, &plays),
            Step::Secret { alternatives } => self.secret(alternatives, &plays),
            Step::Choose { site, alternatives } => self.ask(step, *site, alternatives, &plays),
            Step::Orbit { writes, symmetry, then } => self.spin(writes, *symmetry, *then, &plays)?,
        }
        self.recycle(plays);
        Ok(())
    }

    fn refuse<'p>(&mut self, plays: impl Iterator<Item = &'p Play>, refusal: Legality) {
        self.run.refusals.extend(plays.map(|play| (self.batch.sources[play.row as usize], refusal)));
    }

    fn test(&mut self, condition: ExprId, then: StepId, otherwise: StepId, mut plays: Vec<Play>) {
        let mut passed = self.buffer();
        let column = self.arena.columns.column(&self.arena.states, condition);
        passed.clone_from(&plays);
        let mut yes = 0;
        let mut no = 0;
        for at in 0..plays.len() {
            let play = plays[at];
            let holds = column.at(play.row as usize) != 0;
            passed[yes] = play;
            plays[no] = play;
            yes += usize::from(holds);
            no += usize::from(!holds);
        }
        passed.truncate(yes);
        plays.truncate(no);
        self.go(then, passed);
        self.go(otherwise, plays);
    }

    fn secret(&mut self, alternatives: &[Alternative], plays: &[Play]) {
        let mut stuck = vec![true; self.batch.states.len()];
        for alternative in alternatives {
            let mut taken = self.buffer();
            let offered = self.arena.columns.column(&self.arena.states, alternative.offered);
            taken.extend(plays.iter().filter(|play| offered.at(play.row as usize) != 0));
            taken.iter().for_each(|play| stuck[play.row as usize] = false);
            self.go(alternative.then, taken);
        }
        self.refuse(plays.iter().filter(|play| stuck[play.row as usize]), Legality::Fault);
    }

    /// Each pick goes on in a row of its own.
    fn weigh_secret(&mut self, alternatives: &[Alternative], plays: &[Play]) {
        let Arena { states, columns, .. } = &mut *self.arena;
        let mut totals = vec![0; plays.len()];
        let mut picks = Vec::new();
        for alternative in alternatives {
            for (at, play) in plays.iter().enumerate() {
                let mut value = |id| columns.column(states, id).at(play.row as usize);
                if value(alternative.offered) != 0 {
                    let times = value(alternative.times) as u64;
                    totals[at] += times;
                    picks.push((alternative.then, at, times));
                }
            }
        }
        for group in picks.chunk_by(|a, b| a.0 == b.0) {
            let picked = group.iter().map(|&(_, at, times)| {
                let Play { row, history } = plays[at];
                let chance = Fraction::from_parts(times.into(), totals[at].into());
                let source = self.run.fork(self.batch.sources[row as usize], chance);
                self.next.add(self.batch.states[row as usize], source, history)
            });
            let picked = picked.collect();
            self.next.wait(group[0].0, picked);
        }
        self.refuse(plays.iter().zip(totals).filter(|(_, total)| *total == 0).map(|(play, _)| play), Legality::Fault);
    }

    fn spin(&mut self, writes: &Writes, symmetry: u32, then: StepId, plays: &[Play]) -> Result<(), Stop> {
        self.write(writes, plays);
        let mut orbits = Vec::new();
        for (play, &state) in plays.iter().zip(&self.arena.scratch.landed) {
            let first = self.arena.states.orbit(symmetry, state)?[0];
            orbits.push((self.batch.sources[play.row as usize], play.history, first));
        }
        orbits.sort_unstable();
        // Where chances count, the ways to one orbit add up.
        if !self.run.weighs {
            orbits.dedup();
        }
        let mut spun = self.buffer();
        for (source, history, first) in orbits {
            let orbit = self.arena.states.orbit(symmetry, first)?;
            if (spun.len() + orbit.len()) / POLL_SPUN > spun.len() / POLL_SPUN {
                self.arena.states.poll()?;
            }
            for &state in orbit.iter() {
                let share = || Fraction::from_parts(1.into(), orbit.len().into());
                let source = if self.run.weighs { self.run.fork(source, share()) } else { source };
                spun.push(self.next.add(state, source, history));
            }
        }
        self.next.wait(then, spun);
        Ok(())
    }

    fn ask(&mut self, step: StepId, site: u32, alternatives: &[Alternative], plays: &[Play]) {
        let fresh = self.arena.kind_count();
        let kind = *self.arena.choice_after.entry((self.kind, self.action.clone(), site)).or_insert(fresh);
        if kind == fresh {
            let listed_move = self.kind == BETWEEN && self.family.is_none();
            let overwrite =
                listed_move.then(|| Overwrite::of(self.arena.rules, &self.arena.states, self.arena.body(self.action)));
            let menu = match overwrite.flatten() {
                Some(overwrite) => Menu::Overwrite(Box::new(overwrite)),
                None => Menu::Labels { labels: Default::default(), steps: Default::default() },
            };
            self.arena.choices.push(Choice { site, menu, items: Default::default(), family: self.family.clone() });
        }
        let choice = &mut self.arena.choices[kind as usize - 1];
        if let Menu::Labels { labels, steps } = &mut choice.menu
            && steps.insert(step)
        {
            labels.extend(alternatives.iter().map(|alternative| alternative.label));
        }
        for play in plays {
            let state = self.batch.states[play.row as usize];
            let (key, held) = match &choice.menu {
                Menu::Labels { .. } => (u64::from(step.0) << 32 | u64::from(state), 0),
                Menu::Overwrite(overwrite) => {
                    let key = self.arena.states.key(state)[0];
                    (key & !overwrite.mask, key & overwrite.mask)
                }
            };
            let (item, is_new) = choice.items.insert_full(key);
            let item = item as u32;
            self.arena.choice_items += usize::from(is_new);
            let signal = self.run.signal(play.history, kind, held);
            self.run.successors.push(Successor {
                source: self.batch.sources[play.row as usize],
                signal,
                item,
                exact: item,
            });
        }
    }

    /// Leaves the new state of each play in `Scratch::landed`.
    fn write(&mut self, writes: &Writes, plays: &[Play]) {
        let Arena { states, columns, scratch: Scratch { keys, landed, .. }, .. } = &mut *self.arena;
        let rows = &self.batch.states;
        landed.clear();
        if writes.is_empty() {
            return landed.extend(plays.iter().map(|play| rows[play.row as usize]));
        }
        let width = states.width;
        keys.clear();
        if width == 1 && plays.len() == rows.len() && plays.iter().zip(0..).all(|(play, row)| play.row == row) {
            let kept = writes.iter().fold(u64::MAX, |kept, &(place, _)| kept & !states.fields[place as usize].mask());
            keys.extend(rows.iter().map(|&state| states.key(state)[0] & kept));
            for &(place, value) in writes {
                let shift = states.fields[place as usize].shift;
                match columns.column(states, value) {
                    Column::Narrow(values) => {
                        keys.iter_mut().zip(values).for_each(|(key, &value)| *key |= u64::from(value as u16) << shift)
                    }
                    other => keys.iter_mut().enumerate().for_each(|(row, key)| *key |= (other.at(row) as u64) << shift),
                }
            }
        } else {
            plays.iter().for_each(|play| keys.extend(states.key(rows[play.row as usize])));
            for &(place, value) in writes {
                let field = states.fields[place as usize];
                let column = columns.column(states, value);
                for (key, play) in keys.chunks_exact_mut(width).zip(plays) {
                    key[field.word] =
                        key[field.word] & !field.mask() | (column.at(play.row as usize) as u64) << field.shift;
                }
            }
        }
        landed.extend(keys.chunks_exact(width).map(|key| states.number(key)));
    }
}
