//! What the methods share: the facts that license them, and the tables that they keep from one start to the next.

use std::cell::OnceCell;

use itertools::Itertools;

use super::UNLICENSED;
use super::breadth::Breadth;
use super::heuristic::{Basis, Heuristic};
use super::informed::Informed;
use super::linear::Linear;
use super::permutation::GroupTables;
use super::permutation::shapes::Shapes;
use crate::analysis::facts::Facts;
use crate::analysis::invariants::Changes;
use crate::analysis::pushing::Pushing;
use crate::analysis::relaxation::Relaxation;
use crate::analysis::sliding::Board;
use crate::analysis::symmetry::{Canonical, Generator};
use crate::analysis::{Licence, cached};
use crate::ir::{Relabelling, State};
use crate::limits::Stop;
use crate::search::Problem;

const FEW_PROOFS: usize = 4;

pub struct Tables<'a> {
    pub problem: Problem<'a>,
    pub facts: Facts<'a>,
    pub start: State,
    pub linear: Licence<Linear<'a>>,
    pub board: Licence<Board>,
    /// The method that settled the last start, and the most work that it has needed.
    pub champion: Option<(&'static str, u64)>,
    /// Those that the file does not declare, once they have been looked for.
    found_symmetries: Option<Vec<Relabelling>>,
    changes: OnceCell<Licence<Changes>>,
    /// These two serve one start.
    pushing: OnceCell<Licence<Pushing>>,
    relaxation: OnceCell<Licence<Relaxation>>,
    /// Finding the pieces takes a while, and linear algebra may make it needless.
    group: OnceCell<Licence<GroupTables<'a>>>,
    shapes: Option<Licence<Shapes<'a>>>,
    /// These two serve the starts that have the same contents.
    informed: OnceCell<Informed>,
    breadth: Option<Breadth<'a>>,
}

impl<'a> Tables<'a> {
    pub fn new(problem: Problem<'a>, start: &[u16]) -> Result<Self, Stop> {
        let facts = Facts::new(problem.rules, problem.limits)?;
        Ok(Self {
            problem,
            start: start.to_vec(),
            linear: Linear::recognise(problem),
            board: Board::recognise(&facts, start)?,
            champion: None,
            found_symmetries: None,
            changes: OnceCell::new(),
            pushing: OnceCell::new(),
            relaxation: OnceCell::new(),
            group: OnceCell::new(),
            shapes: None,
            informed: OnceCell::new(),
            breadth: None,
            facts,
        })
    }

    /// Goes to another start, and keeps every table that still serves.
    pub fn begin(&mut self, start: &[u16]) -> Result<(), Stop> {
        if self.start == start {
            return Ok(());
        }
        self.board = Board::recognise(&self.facts, start)?;
        self.pushing.take();
        self.relaxation.take();
        if self.facts.contents(start) != self.facts.contents(&self.start) {
            self.informed.take();
            self.breadth = None;
        }
        if self
            .informed
            .get()
            .and_then(|informed| informed.bounds.pointer.as_ref())
            .is_some_and(|pointer| !pointer.holds_in(start))
        {
            self.informed.take();
        }
        if let Some(Ok(group)) = self.group.get_mut() {
            group.begin(start);
        }
        start.clone_into(&mut self.start);
        Ok(())
    }

    pub fn changes(&self) -> &Licence<Changes> {
        self.changes.get_or_init(|| Changes::of(&self.facts))
    }

    pub fn pushing(&self) -> Result<&Licence<Pushing>, Stop> {
        cached(&self.pushing, || Pushing::recognise(&self.facts, &self.start))
    }

    pub fn group_licence(&self) -> Result<&Licence<GroupTables<'a>>, Stop> {
        cached(&self.group, || GroupTables::recognise(self.problem, &self.start))
    }

    pub fn group(&mut self) -> &mut GroupTables<'a> {
        self.group.get_mut().and_then(|group| group.as_mut().ok()).expect(UNLICENSED)
    }

    pub fn shapes(&mut self) -> Result<(&mut Licence<Shapes<'a>>, &[u16]), Stop> {
        let shapes = self.shapes.take().map_or_else(|| Shapes::new(self.problem, &self.start), Ok)?;
        Ok((self.shapes.insert(shapes), &self.start))
    }

    pub fn linear(&mut self) -> (&mut Linear<'a>, &[u16]) {
        (self.linear.as_mut().expect(UNLICENSED), &self.start)
    }

    pub fn bounds(&self) -> Result<&Informed, Stop> {
        cached(&self.informed, || Informed::new(&self.facts, &self.start))
    }

    pub fn informed(&mut self) -> Result<(&mut Informed, &Facts<'a>, &[u16]), Stop> {
        self.bounds()?;
        Ok((self.informed.get_mut().expect("it was just made"), &self.facts, &self.start))
    }

    /// The breadth-first search from the start, as far as it has come.
    pub fn breadth(&mut self) -> Result<(&mut Breadth<'a>, &Facts<'a>), Stop> {
        let search = match self.breadth.take() {
            Some(search) => search,
            None => Breadth::new(&self.facts, self.canonical()?),
        };
        let search = self.breadth.insert(search);
        search.begin(&self.start);
        Ok((search, &self.facts))
    }

    /// That search, whose kernel others use too, and what to go by. `None` if the relaxation does not apply.
    pub fn guided(&mut self, basis: Basis) -> Result<Option<(&Breadth<'a>, Heuristic<'_>)>, Stop> {
        let (search, facts) = self.breadth()?;
        search.kernel.add_whole(&facts.cases);
        let heuristic = match basis {
            Basis::Distances => {
                Some(self.bounds()?.bounds.distances.as_ref().map_or(Heuristic::Blind, Heuristic::Distances))
            }
            Basis::Relaxation => self.relaxation().as_ref().ok().map(Heuristic::Relaxation),
        };
        Ok(self.breadth.as_ref().zip(heuristic))
    }

    pub fn relaxation(&self) -> &Licence<Relaxation> {
        self.relaxation.get_or_init(|| {
            let found = self.found_symmetries.iter().flatten();
            Relaxation::of(
                &self.facts,
                &self.start,
                &usable(&self.problem.symmetries.generators).chain(found).collect_vec(),
            )
        })
    }

    pub fn free_breadth(&mut self) {
        self.breadth = None;
    }

    /// It may change the keys of states, so no other method may hold any.
    pub fn find_symmetries(&mut self) -> Result<(), Stop> {
        let Problem { rules, symmetries, limits } = self.problem;
        if self.found_symmetries.is_some() {
            return Ok(());
        }
        let mut candidates = symmetries.candidates(rules, limits)?;
        // A proof takes a while, so it is made only for what will be of use.
        if !matches!(self.group.get(), Some(Ok(_))) && !candidates.is_empty() {
            let richer = self.canonical_with(&candidates)?;
            let merges = self.breadth.as_ref().is_none_or(|search| search.would_merge_states(&richer))
                || limits.switches.forces("symmetry");
            candidates.retain(|candidate| merges && richer.seems_to_undo(candidate));
            // One exchange of neighbours and one rotation of them all may do for many exchanges.
            if let [first, rest @ ..] = &candidates[..]
                && rest.len() > FEW_PROOFS
            {
                let pair = vec![first.clone(), rest.iter().fold(first.clone(), |product, next| product.then(next))];
                if self.canonical_with(&pair)?.order() == richer.order() {
                    candidates = pair;
                }
            }
        }
        let found =
            symmetries.prove(&candidates, rules, limits)?.into_iter().map(|found| found.relabelling).collect_vec();
        if let Some(Ok(group)) = self.group.get_mut() {
            group.adopt(&found)?;
        }
        if !found.is_empty() {
            self.relaxation.take();
        }
        self.found_symmetries = Some(found);
        let order = self.canonical()?.order();
        self.breadth.take_if(|search| search.kernel.canonical.order() < order);
        Ok(())
    }

    fn canonical(&self) -> Result<Canonical, Stop> {
        self.canonical_with(self.found_symmetries.as_deref().unwrap_or_default())
    }

    /// A symmetry that changes the contents could only take a state to one that is out of reach.
    fn canonical_with(&self, found: &[Relabelling]) -> Result<Canonical, Stop> {
        let Problem { rules, symmetries, limits } = self.problem;
        let keeps_contents = |symmetry: &&Relabelling| self.facts.keeps_contents(symmetry, &self.start);
        let declared = usable(&symmetries.generators).filter(keeps_contents).collect_vec();
        let plain = Canonical::new(rules, &declared, limits)?;
        let found = found.iter().filter(keeps_contents).collect_vec();
        if found.is_empty() {
            return Ok(plain);
        }
        let richer = Canonical::new(rules, &[declared, found].concat(), limits)?;
        Ok(if richer.order() > plain.order() { richer } else { plain })
    }
}

/// A search from the goal leaves the reachable states, so a symmetry must hold everywhere.
fn usable(generators: &[Generator]) -> impl Iterator<Item = &Relabelling> {
    generators.iter().filter(|generator| generator.holds_everywhere).flat_map(|generator| &generator.relabelling)
}
