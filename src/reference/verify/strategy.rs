//! Follows every play of a strategy, by carrying sets of states from step to step.
//!
//! Jumps go forward, so one pass in order is enough. Steps with the same move and plan share an [`Image`], so each
//! state is played through each such kind of step once. If every move begins with `secret G`, the states of one orbit
//! of G have the same future, and one number, a *node*, stands for them all.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::plan::{Rule, with_exits};
use super::sets::{Arrow, Image, Set};
use super::{Judgement, Knowledge, Sequel, Standing, Verifier};
use crate::diagnostic::Failure;
use crate::meaning::State;
use crate::meaning::tree::GlobalId;
use crate::reference::{Call, End, Event, Play};
use crate::solution::Written;

/// The exit of the plays that end won.
pub(super) const WON: u32 = u32::MAX;
const MOST_EXAMPLES: usize = 12;

pub(super) struct Walk<'a, 'p> {
    pub written: &'a Written,
    pub space: Space<'a, 'p>,
    pub kinds: Vec<Kind>,
    pub start: (Rule, Vec<usize>),
    pub steps: Vec<Step>,
    /// Whether a play that ends so is no flaw of the strategy.
    pub is_excused: Box<dyn Fn(&Sequel) -> bool>,
}

pub(super) struct Kind {
    pub call: Call,
    pub rule: Rule,
    image: Image,
}

pub(super) struct Step {
    pub kind: usize,
    /// The step that each exit leads to.
    pub targets: Vec<usize>,
    /// The nodes that arrive here, by what has been spent on the way.
    waiting: BTreeMap<u64, Set>,
    /// All of them, once the step has been taken.
    pub reached: Set,
}

/// The states met so far, numbered.
pub(super) struct Space<'a, 'p> {
    pub verifier: &'a mut Verifier<'p>,
    secret: Option<GlobalId>,
    states: IndexSet<State, FxBuildHasher>,
    standings: Vec<Option<Standing>>,
    nodes: Vec<Option<u32>>,
    /// The states of each node. Nodes are numbered apart from states, to keep the sets dense.
    orbits: Vec<SmallVec<[u32; 2]>>,
}

enum Trouble {
    /// Some play from this node goes wrong.
    At(u32),
    Failed(Failure),
}

impl<'a, 'p> Walk<'a, 'p> {
    pub fn new(verifier: &'a mut Verifier<'p>, written: &'a Written) -> Result<Self, Failure> {
        let mut targets = Vec::new();
        let start =
            (Rule::new(&with_exits(&written.strategy.start, &mut targets), written, &mut verifier.notation)?, targets);
        let mut kinds = Vec::new();
        let mut steps = Vec::new();
        let mut known = FxHashMap::default();
        for step in &written.strategy.steps {
            let mut targets = Vec::new();
            let key = (&step.action, with_exits(&step.then, &mut targets));
            let kind = known.get(&key).copied().unwrap_or(kinds.len());
            if kind == kinds.len() {
                verifier.limits.check()?;
                let call = verifier.notation.playable(&step.action, written.spans.get(&step.action).copied())?;
                kinds.push(Kind {
                    call,
                    rule: Rule::new(&key.1, written, &mut verifier.notation)?,
                    image: Image::default(),
                });
                known.insert(key, kind);
            }
            steps.push(Step { kind, targets, waiting: BTreeMap::new(), reached: Set::default() });
        }
        let secrets = kinds.iter().map(|kind| verifier.interpreter.leading_secret(&kind.call));
        let secret = secrets.dedup().exactly_one().ok().flatten();
        let space = Space {
            verifier,
            secret,
            states: Default::default(),
            standings: Vec::new(),
            nodes: Vec::new(),
            orbits: Default::default(),
        };
        Ok(Self { written, space, kinds, start, steps, is_excused: Box::new(|_| false) })
    }

    pub fn judge(&mut self) -> Result<Judgement, Failure> {
        let mut arrivals = Vec::new();
        for start in 0..self.space.verifier.starts.len() {
            let play = self.space.verifier.starts[start].as_play();
            match self.space.follow(&self.start.0, &play)? {
                Ok((WON, _)) => {}
                Ok((exit, node)) => arrivals.push((self.start.1[exit as usize], node)),
                Err(sequel) => return sequel.defeat(self.space.verifier.starts[start].state.clone(), Vec::new()),
            }
        }
        for (step, nodes) in arrivals.into_iter().into_group_map() {
            self.steps[step].waiting.insert(0, nodes.into_iter().collect());
        }
        let mut worst = 0;
        for step in 0..self.steps.len() {
            self.space.verifier.limits.check()?;
            match self.take(step) {
                Ok(cost) => worst = worst.max(cost),
                Err(Trouble::At(node)) => return self.defeat(step, node),
                Err(Trouble::Failed(failure)) => return Err(failure),
            }
        }
        Ok(Judgement::Valid { cost: worst })
    }

    pub fn knowledge(&self) -> Vec<Knowledge> {
        let globals = &self.space.verifier.interpreter.program.project.globals;
        let knowledge = |step: &Step| Knowledge {
            count: step.reached.len(),
            examples: step
                .reached
                .iter()
                .take(MOST_EXAMPLES)
                .map(|node| self.space.states[self.space.orbits[node as usize][0] as usize].clone())
                .collect(),
            up_to: self.space.secret.map(|symmetry| globals[symmetry].name.text.clone()),
        };
        self.steps.iter().map(knowledge).collect()
    }

    /// Passes on all that arrives at a step, and gives the greatest cost of a play that is won there.
    fn take(&mut self, index: usize) -> Result<u64, Trouble> {
        let (step, later) = self.steps[index..].split_first_mut().expect("the step exists");
        let Kind { call, rule, image } = &mut self.kinds[step.kind];
        let mut worst = 0;
        // Only the dearest way to each node matters.
        while let Some((spent, nodes)) = step.waiting.pop_last() {
            let nodes = nodes.without(&step.reached);
            step.reached = step.reached.union(&nodes);
            image.update(&nodes, |node| self.space.arrows(node, call, rule))?;
            let spent = spent.saturating_add(call.action.cost);
            if !image.at_exit(WON).is_empty() {
                worst = worst.max(spent);
            }
            for (exit, &target) in (0..).zip(&step.targets) {
                let leaving = image.at_exit(exit);
                if !leaving.is_empty() {
                    let waiting = later[target - index - 1].waiting.entry(spent).or_default();
                    *waiting = if waiting.is_empty() { leaving } else { waiting.union(&leaving) };
                }
            }
        }
        Ok(worst)
    }

    /// Finds a way back from the trouble to the start, and then plays it forwards with real states.
    fn defeat(&mut self, mut step: usize, mut node: u32) -> Result<Judgement, Failure> {
        let mut entries = vec![Vec::new(); self.steps.len()];
        for (from, Step { targets, .. }) in self.steps.iter().enumerate() {
            (0..).zip(targets).for_each(|(exit, &target)| entries[target].push((from, exit)));
        }
        let mut way = vec![(step, None)];
        while let Some((from, exit, origin)) = entries[step].iter().find_map(|&(from, exit)| {
            let Step { kind, reached, .. } = &self.steps[from];
            Some((from, exit, self.kinds[*kind].image.origin(reached, (exit, node))?))
        }) {
            way.push((from, Some((exit, node))));
            (step, node) = (from, origin);
        }
        self.retrace((step, node), way, "some play is not won")
    }

    /// Plays a way forwards from a step and node of the start. It lists, last first, each step with the arrow that is taken
    /// from it, or with none where something goes wrong. If nothing does, the play is lost by this fault.
    pub(super) fn retrace(
        &mut self,
        (step, node): (usize, u32),
        way: Vec<(usize, Option<Arrow>)>,
        fault: &str,
    ) -> Result<Judgement, Failure> {
        let mut first = State::new();
        for start in self.space.verifier.starts.clone() {
            let arrow = self.space.follow(&self.start.0, &start.as_play())?;
            if arrow.is_ok_and(|(exit, end)| exit != WON && (self.start.1[exit as usize], end) == (step, node)) {
                first = start.state;
                break;
            }
        }
        let mut state = first.clone();
        let mut played = Vec::new();
        for (step, wanted) in way.into_iter().rev() {
            let Kind { call, rule, .. } = &self.kinds[self.steps[step].kind];
            for play in
                self.space.verifier.interpreter.plays(&state, call, &mut |events, site| rule.choice(events, site))?
            {
                let arrow = self.space.follow(rule, &play)?;
                if arrow.as_ref().ok() != wanted.as_ref() || arrow.as_ref().is_err_and(&self.is_excused) {
                    continue;
                }
                played.push(self.space.verifier.played(self.written, step, &play));
                match (arrow, play.end) {
                    (Err(sequel), _) => return sequel.defeat(first, played),
                    (_, End::State(end)) => state = end,
                    _ => {}
                }
                break;
            }
        }
        Sequel::Lost(fault.into()).defeat(first, played)
    }
}

impl Space<'_, '_> {
    fn arrows(&mut self, node: u32, call: &Call, rule: &Rule) -> Result<Vec<Arrow>, Trouble> {
        let mut arrows = Vec::new();
        for play in self.plays(node, call, rule).map_err(Trouble::Failed)? {
            arrows.push(self.follow(rule, &play).map_err(Trouble::Failed)?.map_err(|_| Trouble::At(node))?);
        }
        arrows.sort_unstable();
        arrows.dedup();
        Ok(arrows)
    }

    /// Every play of a step from a node.
    pub(super) fn plays(&mut self, node: u32, call: &Call, rule: &Rule) -> Result<Vec<Play>, Failure> {
        let mut chooser = |events: &[Event], site| rule.choice(events, site);
        let interpreter = &mut self.verifier.interpreter;
        let orbit = &self.orbits[node as usize];
        if self.secret.is_none() {
            return interpreter.plays(&self.states[orbit[0] as usize], call, &mut chooser);
        }
        let mut plays = Vec::new();
        for &member in orbit {
            plays.extend(interpreter.plays_after_secret(&self.states[member as usize], call, &mut chooser)?);
        }
        plays.iter_mut().for_each(|play| play.odds.push((1, orbit.len())));
        Ok(plays)
    }

    /// Where a play leads, or how it goes wrong.
    pub(super) fn follow(&mut self, rule: &Rule, play: &Play) -> Result<Result<Arrow, Sequel>, Failure> {
        let end = if let End::State(state) = &play.end { Some(self.number(state)) } else { None };
        if let Some(end) = end.filter(|&end| self.standings[end].is_none()) {
            self.standings[end] = Some(self.verifier.standing(&self.states[end])?);
        }
        Ok(match (self.verifier.sequel(rule, play, end.and_then(|end| self.standings[end].as_ref())), end) {
            (Sequel::Won, _) => Ok((WON, 0)),
            (Sequel::GoesOn(exit), Some(end)) => Ok((exit, self.node(end)?)),
            (sequel, _) => Err(sequel),
        })
    }

    fn number(&mut self, state: &State) -> usize {
        self.states.get_index_of(state).unwrap_or_else(|| {
            self.standings.push(None);
            self.nodes.push(None);
            self.states.insert_full(state.clone()).0
        })
    }

    fn node(&mut self, state: usize) -> Result<u32, Failure> {
        if let Some(node) = self.nodes[state] {
            return Ok(node);
        }
        let members: SmallVec<[u32; 2]> = match self.secret {
            Some(symmetry) => {
                let orbit = self.verifier.interpreter.orbit(&self.states[state], symmetry)?;
                orbit.iter().map(|member| self.number(member) as u32).collect()
            }
            None => smallvec![state as u32],
        };
        let node = self.orbits.len() as u32;
        members.iter().for_each(|&member| self.nodes[member as usize] = Some(node));
        self.orbits.push(members);
        Ok(node)
    }
}
