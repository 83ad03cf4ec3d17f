//! The information-theoretic bound: a move has only so many outcomes, so a few moves settle only so many cases.
//!
//! The cases are the possible answers if no move changes the answer, or else the states if no move merges two that
//! the player cannot then tell apart. Items fall into *phases*, such that play never leaves the player unsure of the
//! phase: the number of unbroken eggs, say. Each phase has its own capacity for each cost.
//!
//! A weighing has 3 outcomes, so the capacities are 1, 3, 9, 27, and 24 cases need 3 weighings. A drop with two eggs
//! leaves one part with two and one with one, so the capacity of its phase is the sum of theirs with a move less.

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::capacities::{Capacities, Fork, huffman};
use crate::analysis::{Licence, Obstacle, UnionFind};
use crate::ir::{Goal, Relabelling, Step};
use crate::limits::Stop;
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{Action, Arena, BETWEEN, ENDED, KindId};
use crate::search::belief::game::run::Run;
use crate::search::belief::game::symmetry::ClassSymmetries;
use crate::search::belief::game::traits::MoveTraits;
use crate::search::belief::set::{self, Word};

/// Phases are joined for this many rounds, and then each kind is made one phase.
const MOST_JOINING_ROUNDS: u32 = 16;

pub struct Counting {
    /// By kind and item.
    phases: Vec<Vec<u32>>,
    measure: Measure,
    capacities: Capacities,
    /// The most parts and ended cases that a move leaves, if each case needs a leaf of its own in a tree of moves.
    arity: Option<usize>,
    /// If there is one phase: the most cases that a move ends, and the most parts that it leaves.
    best_split: Option<(u64, u64)>,
    /// For each class, a listed move that can end play from it.
    pub finishers: Vec<Option<u32>>,
}

enum Measure {
    Items,
    States(Sizes),
    /// By kind and item.
    Answers(Vec<Vec<u32>>),
}

/// The number of states in each class. Most have the greatest, and `lesser` has a bit for each of the rest.
struct Sizes {
    sizes: Vec<u32>,
    greatest: u32,
    lesser: Vec<u32>,
}

impl Counting {
    pub fn licence(game: &Game) -> Licence<()> {
        game.has_no_move(|traits| traits.least_cost == 0, "can be free, so a count of moves bounds no cost.")?;
        game.lists_every_state()?;
        if game.hides_nothing() {
            return Err(Obstacle::new("The player always knows the state.", None));
        }
        if game.arena.has_overwrite() {
            return Err(Obstacle::new("A choice can set the places just seen to anything, which merges states.", None));
        }
        if game.traits.chooses { game.lists_every_move() } else { Ok(()) }
    }

    /// Nothing if some move changes the answer and some move merges states.
    pub fn new(game: &mut Game, symmetries: &ClassSymmetries) -> Result<Option<Self>, Stop> {
        let (phases, phase_count) = phases(game)?;
        let answers = matches!(game.arena.rules.goal, Goal::Known(_)).then(|| answers(&game.arena));
        let mut keeps_answers = answers.is_some();
        let mut one_to_one = true;
        let mut forks = FxHashSet::default();
        let unit = game.traits.least_cost;
        let rules = game.arena.rules;
        // The sizes of parts make many more forks, and matter most where a cheap move can touch only a few cases.
        let is_sized = rules
            .moves
            .iter()
            .map(|it| it.cost)
            .chain(rules.families.iter().map(|it| it.cost))
            .any(|cost| cost >= 2 * unit);
        let mut finishers = vec![None; game.arena.states.class_count()];
        let generators = symmetries.total_generators().filter(|_| phase_count == 1).collect_vec();
        let mut stamps = Vec::new();
        let is_plain = phase_count == 1 && answers.is_none() && only_relabels(game);
        if is_plain {
            forks.insert(Fork {
                phase: 0,
                price: 1,
                ended: game.arena.states.bell_count() as u64,
                parts: vec![(0, u64::MAX)],
            });
        }
        for kind in (0..game.arena.kind_count()).filter(|_| !is_plain) {
            for action in game.representatives(kind) {
                let index = if let Action::Listed(index) = action { Some(index) } else { None };
                if index
                    .is_some_and(|index| generators.iter().any(|generator| generator.actions[index as usize] < index))
                {
                    continue;
                }
                let MoveTraits { changes, chooses, .. } = game.traits;
                let price = (game.arena.cost(kind, &action) / unit) as usize;
                let (run, _) = game.play_all(kind, &action)?;
                let mut going_on =
                    run.successors.iter().filter(|successor| run.signals[successor.signal as usize].kind != ENDED);
                if let Some(answers) = answers.as_ref().filter(|_| keeps_answers && (changes || chooses)) {
                    keeps_answers = going_on.all(|successor| {
                        let next = run.signals[successor.signal as usize].kind;
                        answers[next as usize][successor.item as usize]
                            == answers[kind as usize][successor.source as usize]
                    });
                }
                one_to_one = one_to_one && (!changes || is_one_to_one(run, &mut stamps));
                if !keeps_answers && !one_to_one {
                    return Ok(None);
                }
                let own = self::forks(run, kind, &phases, &mut |item| {
                    if kind == BETWEEN {
                        finishers[item as usize] = finishers[item as usize].or(index);
                    }
                });
                for (phase, mut fork) in own {
                    fork.parts.iter_mut().filter(|_| !is_sized).for_each(|part| part.1 = u64::MAX);
                    fork.parts.sort_unstable();
                    forks.insert(Fork { phase, price, ..fork });
                }
            }
        }
        let mut known = finishers.iter().positions(Option::is_some).collect_vec();
        while let Some(class) = known.pop() {
            for generator in &generators {
                let image = generator.classes[class] as usize;
                if finishers[image].is_none() {
                    finishers[image] = finishers[class].map(|action| generator.actions[action as usize]);
                    known.push(image);
                }
            }
        }

        let measure = measure(&game.arena, &phases, answers.filter(|_| keeps_answers));
        let most = |size: fn(&Fork) -> u64| forks.iter().map(size).max().unwrap_or(0);
        let best_split =
            (phase_count == 1).then(|| (most(|fork| fork.ended), most(|fork| fork.parts.len() as u64).max(1)));
        let arity = (keeps_answers && !game.traits.chooses)
            .then(|| most(|fork| fork.ended + fork.parts.len() as u64).max(2) as usize);
        let (settled, totals) = tally(game, &measure, &phases, phase_count, keeps_answers);
        let capacities = Capacities::new(game, settled, &totals, forks.into_iter().collect())?;
        Ok(Some(Self { phases, measure, capacities, arity, best_split, finishers }))
    }

    pub fn cases(&self, kind: KindId, set: &[Word]) -> u64 {
        self.measure.cases(kind, set)
    }

    /// A lower bound for a set that holds this many cases.
    pub fn floor(&self, kind: KindId, set: &[Word], cases: u64) -> u64 {
        set::items(set).next().map_or(0, |item| self.capacities.floor(self.phases[kind as usize][item as usize], cases))
    }

    /// For classes with weights, where no move picks in secret: the least sum of cost times weight, or within a cost the
    /// least weight that is not won.
    pub fn weighted_floor(&self, classes: &[u32], weights: &[u64], within: Option<u64>) -> u64 {
        let mut cases = match &self.measure {
            Measure::Items => weights.to_vec(),
            Measure::States(_) => return 0,
            Measure::Answers(answers) => {
                let answers = classes.iter().map(|&class| answers[0][class as usize]);
                answers.zip(weights.iter().copied()).into_grouping_map().sum().into_values().collect()
            }
        };
        cases.sort_unstable_by(|a, b| b.cmp(a));
        let phase = self.phases[0][classes[0] as usize];
        if let Some(most) = within {
            return self.capacities.unsettled(phase, &cases, most);
        }
        let by_leaves = self.arity.map_or(0, |arity| huffman(&cases, arity).saturating_mul(self.capacities.unit));
        self.capacities.total(phase, &cases).max(by_leaves)
    }

    /// The size of the largest part, if a move splits these cases as evenly as any move could.
    pub fn even_share(&self, cases: u64) -> Option<u64> {
        self.best_split.map(|(ended, parts)| cases.saturating_sub(ended).div_ceil(parts))
    }
}

impl Measure {
    fn cases(&self, kind: KindId, set: &[Word]) -> u64 {
        match self {
            Self::States(Sizes { sizes, greatest, lesser }) if kind == BETWEEN => {
                let lacking = set::among(set, lesser).map(|class| u64::from(greatest - sizes[class as usize]));
                set::size(set) as u64 * u64::from(*greatest) - lacking.sum::<u64>()
            }
            Self::Answers(answers) => {
                set::items(set).map(|item| answers[kind as usize][item as usize]).sorted_unstable().dedup().count()
                    as u64
            }
            _ => set::size(set) as u64,
        }
    }
}

/// For each phase: the most cases that are settled with no move, and all its cases.
fn tally(game: &Game, measure: &Measure, phases: &[Vec<u32>], count: usize, by_answers: bool) -> (Vec<u64>, Vec<u64>) {
    let mut totals = vec![0; count];
    let mut by_verdict = FxHashMap::<(u32, u32), u64>::default();
    for (kind, phases) in (0..).zip(phases) {
        for (item, &phase) in (0..).zip(phases) {
            let cases = measure.cases(kind, &[set::single(item)]);
            totals[phase as usize] += cases;
            if kind == BETWEEN {
                *by_verdict.entry((phase, game.arena.states.verdicts[item as usize])).or_default() += cases;
            }
        }
    }
    let mut settled = vec![0; count];
    for ((phase, verdict), cases) in by_verdict {
        let won = match game.arena.rules.goal {
            _ if by_answers => 1,
            Goal::Known(_) => cases,
            _ => cases * u64::from(verdict),
        };
        settled[phase as usize] = won.max(settled[phase as usize]);
    }
    (settled, totals)
}

/// Whether the moves are too many to table, and each is one-to-one by its form and shows nothing.
fn only_relabels(game: &Game) -> bool {
    let arena = &game.arena;
    let relabels = |index| match &arena.rules.steps[arena.body(&Action::Listed(index))] {
        Step::End(writes) => Relabelling::of(arena.rules, writes).is_some(),
        _ => false,
    };
    !game.tabled && arena.rules.families.is_empty() && (0..arena.action_count(BETWEEN)).all(relabels)
}

/// The phase of each item, numbered in order of kind, and their number.
fn phases(game: &mut Game) -> Result<(Vec<Vec<u32>>, usize), Stop> {
    let kinds = 0..game.arena.kind_count();
    let mut firsts = vec![0];
    kinds.clone().for_each(|kind| firsts.push(firsts[kind as usize] + game.arena.item_count(kind)));
    let mut count = firsts[kinds.len()] as usize;
    let mut phases = UnionFind::new(count);
    for part in game.starts.iter().filter(|part| part.signal.kind == BETWEEN) {
        count -= set::items(part.set).tuple_windows().filter(|&(a, b)| phases.union(a, b)).count();
    }
    let mut before = usize::MAX;
    for round in 0.. {
        // Fewer phases are always sound, so give up on them where they would be costly.
        if round == MOST_JOINING_ROUNDS || !game.arena.rules.families.is_empty() {
            for (&first, &end) in firsts.iter().tuple_windows() {
                count -= (first..end).filter(|&item| phases.union(first, item)).count();
            }
        }
        if count < firsts.iter().dedup().count() || count == before {
            break;
        }
        before = count;
        for kind in kinds.clone() {
            for action in game.representatives(kind) {
                let (run, _) = game.play_all(kind, &action)?;
                let mut met = FxHashMap::default();
                let mut latest = vec![(u32::MAX, 0); run.signals.len()];
                for successor in &run.successors {
                    if let Some(first) = firsts.get(run.signals[successor.signal as usize].kind as usize) {
                        let phase = phases.find(firsts[kind as usize] + successor.source);
                        let item = first + successor.item;
                        let latest = &mut latest[successor.signal as usize];
                        if latest.0 != phase {
                            *latest = (phase, *met.entry((phase, successor.signal)).or_insert(item));
                        }
                        count -= usize::from(phases.union(latest.1, item));
                    }
                }
            }
        }
    }
    let mut numbers = FxHashMap::default();
    let mut number = |item| {
        let fresh = numbers.len() as u32;
        *numbers.entry(phases.find(item)).or_insert(fresh)
    };
    let phases = firsts.iter().tuple_windows().map(|(&first, &end)| (first..end).map(&mut number).collect()).collect();
    Ok((phases, numbers.len()))
}

fn answers(arena: &Arena) -> Vec<Vec<u32>> {
    // A choice is asked in the state that the move began in, or after an `Orbit` in one that may be in no class.
    let states = &arena.states;
    let answer = |&key: &u64| states.known_class(key as u32).map_or(u32::MAX, |class| states.verdicts[class as usize]);
    let choices = arena.choices.iter().map(|choice| choice.items.iter().map(answer).collect());
    [states.verdicts.clone()].into_iter().chain(choices).collect()
}

fn measure(arena: &Arena, phases: &[Vec<u32>], answers: Option<Vec<Vec<u32>>>) -> Measure {
    let sizes = (0..arena.item_count(BETWEEN)).map(|class| arena.states.members(class).len() as u32).collect_vec();
    match answers {
        Some(answers) if phases.iter().flatten().zip(answers.iter().flatten()).all_unique() => Measure::Items,
        Some(answers) => Measure::Answers(answers),
        None if sizes.iter().all(|&size| size == 1) => Measure::Items,
        None => {
            let greatest = sizes.iter().copied().max().unwrap_or(1);
            let lesser = sizes
                .chunks(32)
                .map(|block| block.iter().rfold(0, |mask, &size| mask << 1 | u32::from(size < greatest)))
                .collect();
            Measure::States(Sizes { sizes, greatest, lesser })
        }
    }
}

/// Whether no two outcomes that go on have the same signal and state.
fn is_one_to_one(run: &Run, hits: &mut Vec<u8>) -> bool {
    let going_on = run.successors.iter().filter(|successor| run.signals[successor.signal as usize].kind != ENDED);
    hits.clear();
    hits.resize(run.successors.iter().map(|successor| successor.exact as usize + 1).max().unwrap_or(0), 0);
    let mut repeats = false;
    for successor in going_on.clone() {
        let hits = &mut hits[successor.exact as usize];
        repeats |= *hits > 0;
        *hits = hits.saturating_add(1);
    }
    let repeated = going_on.filter(|successor| hits[successor.exact as usize] > 1);
    !repeats || repeated.map(|successor| (successor.signal, successor.exact)).all_unique_with_hasher(FxBuildHasher)
}

/// `finish` is told each item from which play can end.
fn forks(run: &Run, kind: KindId, phases: &[Vec<u32>], finish: &mut dyn FnMut(u32)) -> FxHashMap<u32, Fork> {
    let mut forks = FxHashMap::<u32, Fork>::default();
    let mut sizes = vec![0; run.signals.len()];
    run.successors.iter().for_each(|successor| sizes[successor.signal as usize] += 1);
    let mut met = FxHashSet::default();
    let mut latest = vec![u32::MAX; run.signals.len()];
    for successor in &run.successors {
        let phase = phases[kind as usize][successor.source as usize];
        let next = run.signals[successor.signal as usize].kind;
        if next == ENDED {
            forks.entry(phase).or_default().ended += 1;
            finish(successor.source);
        } else if std::mem::replace(&mut latest[successor.signal as usize], phase) != phase
            && met.insert((phase, successor.signal))
        {
            let part = (phases[next as usize][successor.item as usize], sizes[successor.signal as usize]);
            forks.entry(phase).or_default().parts.push(part);
        }
    }
    forks
}
