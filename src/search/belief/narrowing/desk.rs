//! What the narrowing methods share: the quiz, and how far each start has come.

use itertools::Itertools;

use super::memory::Memory;
use super::policy::Policy;
use super::quiz::Quiz;
use super::search::{Role, Search};
use super::symmetry::{self, Group, Permutation};
use super::{Aim, LOST};
use crate::analysis::{Licence, Obstacle};
use crate::ir::Start;
use crate::limits::{Limits, Progress, Reservation, Stop};
use crate::odds::{Fraction, Question, Weight, gcd};
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::BETWEEN;
use crate::search::belief::game::symmetry::{ClassSymmetries, Element};
use crate::search::belief::set;
use crate::search::engine::{End, Incumbent, Meter};

pub struct Desk<'a> {
    pub quiz: Quiz,
    pub question: Question,
    pub limits: &'a Limits,
    /// What is possible at each start that is not won.
    pub roots: Vec<Root>,
    /// The weight of all the starts, won or not.
    pub weight: Weight,
    /// That of the searches which try every move.
    pub proved: Notebook,
    pub has_symmetries: bool,
}

pub struct Root {
    pub set: Vec<u32>,
    pub group: Group,
    /// No policy has less loss, or against an adversary less cost.
    pub floor: u64,
    pub policy: Policy,
}

/// A memory, with its account in the ledger.
pub struct Notebook {
    pub memory: Memory,
    held: Reservation,
}

impl Notebook {
    pub fn new(limits: &Limits) -> Self {
        Self { memory: Memory::default(), held: limits.ledger.open() }
    }

    /// Runs a search on it, and charges the meter.
    pub fn search<T>(
        &mut self,
        quiz: &Quiz,
        width: usize,
        meter: &mut Meter<'_>,
        work: impl FnOnce(&mut Search) -> Result<T, End>,
    ) -> Result<T, End> {
        let memory = std::mem::take(&mut self.memory);
        let mut search = Search::new(quiz, meter.limits, width, memory, Role::Leader(&mut self.held), meter.left());
        let result = work(&mut search);
        meter.record(0, search.work);
        self.memory = search.memory;
        result
    }
}

impl<'a> Desk<'a> {
    pub fn new(game: &mut Game<'a>, starts: &[Start], question: Question) -> Result<Licence<Self>, Stop> {
        if let Err(obstacle) = Quiz::licence(game) {
            return Ok(Err(obstacle));
        }
        let weighed = if question == Question::Worst {
            Some((vec![1; game.arena.states.class_count()], Weight::ONE))
        } else {
            weights(game, starts)?
        };
        let Some((weights, weight)) = weighed else {
            return Ok(Err(Obstacle::new("The chances of the starts are too uneven.", None)));
        };
        let symmetries = ClassSymmetries::new(game, &[])?;
        let quiz = match Quiz::new(game, &symmetries, weights)? {
            Ok(quiz) => quiz,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let numbers = symmetry::inverse(&quiz.actions);
        let root = |set: Vec<u32>| {
            let within = |element: &Element| restricted(element, &set, &quiz, &numbers);
            let generators: Option<Group> =
                symmetries.elements().take(symmetries.generator_count()).map(within).collect();
            let mut group = generators.unwrap_or_else(|| symmetries.elements().filter_map(within).collect());
            group.truncate(u8::MAX.into());
            let floor = if question == Question::Worst {
                quiz.floors.worst(&set)
            } else {
                quiz.floors.of(&set, Aim::of(question))
            };
            Root { set, group, floor, policy: Policy::default() }
        };
        let roots = game.starts.open(&game.arena.states).map(|part| root(set::items(part.set).collect())).collect();
        let limits = game.arena.problem.limits;
        let has_symmetries = symmetries.generator_count() > 0;
        Ok(Ok(Self { quiz, question, limits, roots, weight, proved: Notebook::new(limits), has_symmetries }))
    }

    /// Gives each start the policy that always makes the likeliest move. It fails only where every policy does, as what a
    /// move shows is never in the way.
    pub fn begin(&mut self, meter: &mut Meter<'_>) -> Result<bool, End> {
        let aim = Aim::of(self.question);
        let mut notebook = Notebook::new(self.limits);
        for root in &mut self.roots {
            root.policy = notebook.search(&self.quiz, 1, meter, |search| search.policy(&root.set, aim, LOST))?;
            if root.policy.loss == LOST {
                return Ok(false);
            }
            if self.question == (Question::Chance { within: None }) {
                root.floor = root.policy.loss;
            }
        }
        Ok(true)
    }

    /// The floor and the figure of the policies, for all the starts.
    pub fn standing(&self) -> (u64, u64) {
        let floors = self.roots.iter().map(|root| root.floor);
        let policies = self.roots.iter().map(|root| &root.policy);
        match self.question {
            Question::Worst => (floors.max().unwrap_or(0), policies.map(|policy| policy.worst).max().unwrap_or(0)),
            _ => (floors.sum(), policies.map(|policy| policy.loss).sum()),
        }
    }

    /// A loss for each unit of weight.
    pub fn mean(&self, loss: u64) -> Fraction {
        Fraction::from_parts(loss.into(), self.weight.clone())
    }

    pub fn publish(&self, best: &mut Incumbent<()>) {
        let (floor, figure) = self.standing();
        best.offer((), figure);
        best.raise(floor);
        let [floor, figure] = [floor, figure].map(|loss| self.question.figure(&self.mean(loss)).to_f64().value());
        let doing = match self.question {
            Question::Worst => format!("the least worst case is from {floor} to {figure}"),
            Question::Average => format!("the least average is from {floor:.4} to {figure:.4}"),
            Question::Chance { .. } => format!("the best chance is from {figure:.4} to {floor:.4}"),
        };
        self.limits.report(Progress { doing: &doing, nodes: self.proved.memory.len() as u64, fraction: None });
    }
}

/// A whole weight for each class, and that of all the starts. Nothing if a class has two, or a loss could overflow.
fn weights(game: &mut Game, starts: &[Start]) -> Result<Option<(Vec<u64>, Weight)>, Stop> {
    let outcomes = game.weigh_starts(starts)?;
    let entries = outcomes.list.chunk_by(|a, b| (a.signal, a.item) == (b.signal, b.item));
    let entries =
        entries.map(|same| (&same[0], same.iter().map(|outcome| &outcome.share).sum::<Weight>())).collect_vec();
    let divisor = entries.iter().fold(outcomes.scale.clone(), |divisor, (_, share)| gcd(&divisor, share));
    let mut weights = vec![None; game.arena.states.class_count()];
    for (outcome, share) in
        entries.into_iter().filter(|(outcome, _)| outcomes.signals[outcome.signal as usize].kind == BETWEEN)
    {
        let weight = u64::try_from(share / &divisor).unwrap_or(u64::MAX);
        if *weights[outcome.item as usize].get_or_insert(weight) != weight {
            return Ok(None);
        }
    }
    let total = outcomes.scale / divisor;
    let dearest = game.arena.rules.moves.iter().map(|action| action.cost).max().unwrap_or(0);
    let fits = &total * dearest * (weights.len() + 2) < Weight::from(LOST);
    Ok(fits.then(|| (weights.into_iter().map(|weight| weight.unwrap_or(1)).collect(), total)))
}

/// A symmetry that keeps a set and its weights, as one that moves no other item. `numbers` has the quiz's for each action.
fn restricted(element: &Element, set: &[u32], quiz: &Quiz, numbers: &[u32]) -> Option<Permutation> {
    let items = quiz.item_count() as u32;
    let weight = |item: u32| quiz.floors.weights[item as usize];
    let is_whole = set.len() == items as usize;
    let keeps = |&item: &u32| {
        let image = element.classes[item as usize];
        (is_whole && image < items || set.binary_search(&image).is_ok()) && weight(image) == weight(item)
    };
    set.iter().all(keeps).then(|| {
        let mut images = (0..items).collect_vec();
        set.iter().for_each(|&item| images[item as usize] = element.classes[item as usize]);
        images.extend(quiz.actions.iter().map(|&action| items + numbers[element.actions[action as usize] as usize]));
        images.into()
    })
}
