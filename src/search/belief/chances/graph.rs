//! The beliefs that have been met, as the nodes of a decision process. A node that is not expanded yet is a *tip*.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::belief::{self, Belief};
use super::process::{Head, Process, WON};
use crate::limits::Reservation;
use crate::limits::Stop;
use crate::odds::{Fraction, Question};
use crate::search::belief::game::arena::{Action, BETWEEN, Legality};
use crate::search::belief::game::chances::Outcomes;
use crate::search::belief::game::symmetry::ClassSymmetries;
use crate::search::belief::listing::Listing;
use crate::search::belief::tables::Tables;
use crate::search::{Halt, Scope};

/// What numbering a belief costs, beyond its items.
const BRANCH_WORK: u64 = 48;

/// Node 0 is the moment before play.
pub struct Graph {
    pub beliefs: IndexSet<Belief, FxBuildHasher>,
    pub process: Process,
    /// For each arc but the first, which leads to the starts.
    actions: Vec<Action>,
    is_expanded: Vec<bool>,
    /// Every earlier node is expanded.
    oldest_tip: usize,
    question: Question,
    /// Whether this is the easier game in which the player is told the state.
    is_informed: bool,
    /// Whether a move may be at fault in a state that play cannot lead to it from.
    ignores_faults: bool,
    belief_bytes: usize,
    held: Reservation,
}

impl Graph {
    pub fn new(tables: &mut Tables, starts: &Outcomes, question: Question, is_informed: bool) -> Result<Self, Halt> {
        let mut graph = Self {
            beliefs: IndexSet::default(),
            process: Process::default(),
            actions: Vec::new(),
            is_expanded: Vec::new(),
            oldest_tip: 0,
            question,
            is_informed,
            ignores_faults: is_informed,
            belief_bytes: 0,
            held: tables.game.ledger().open(),
        };
        let root = Belief::before_play(question.within().filter(|_| !is_informed));
        graph.number(root.clone());
        graph.is_expanded[0] = true;
        let heads = graph.heads(tables, &root, starts, 0)?;
        graph.process.set_arcs(0, [(0, heads.expect("a start asks nothing"))].into_iter());
        Ok(graph)
    }

    pub fn len(&self) -> usize {
        self.beliefs.len()
    }

    pub fn is_tip(&self, node: u32) -> bool {
        !self.is_expanded[node as usize]
    }

    pub fn oldest_tip(&mut self) -> Option<u32> {
        self.oldest_tip += self.is_expanded[self.oldest_tip..].iter().take_while(|&&is_expanded| is_expanded).count();
        (self.oldest_tip < self.len()).then_some(self.oldest_tip as u32)
    }

    pub fn action(&self, arc: u32) -> &Action {
        &self.actions[arc as usize - 1]
    }

    /// Whether the player may give up there.
    pub fn may_give_up(&self, node: u32) -> bool {
        self.question.is_chance() && self.beliefs[node as usize].kind == BETWEEN
    }

    /// Whether a policy leads from the start to some tip.
    pub fn reaches_tip(&self, policy: &[u32]) -> bool {
        let mut is_met = vec![false; self.len()];
        let mut waiting = vec![0];
        while let Some(node) = waiting.pop() {
            if self.is_tip(node) {
                return true;
            }
            let next = self.process.next(policy[node as usize]);
            waiting.extend(next.filter(|&next| !std::mem::replace(&mut is_met[next as usize], true)));
        }
        false
    }

    /// Adds the legal actions of a tip. The choices that they ask are expanded too, to see that each has an answer.
    pub fn expand(&mut self, tables: &mut Tables, node: u32) -> Result<(), Halt> {
        let belief = self.beliefs[node as usize].clone();
        let none = ClassSymmetries::default();
        let keeps_chances = belief.weights.is_empty() && !tables.game.traits.picks;
        let mut arcs = IndexMap::with_hasher(FxBuildHasher);
        for action in
            belief::actions(&mut tables.game, &belief, if keeps_chances { &tables.guide.symmetries } else { &none })?
        {
            let cost = tables.game.arena.cost(belief.kind, &action);
            if belief.left.is_some_and(|left| cost > left) {
                continue;
            }
            match tables.game.weigh(belief.kind, &belief.items, &action)? {
                Ok(outcomes) => {
                    if let Some(heads) = self.heads(tables, &belief, &outcomes, cost)? {
                        arcs.entry((if self.question.is_chance() { 0 } else { cost }, heads)).or_insert(action);
                    }
                }
                Err(Legality::Fault) => self.report_fault(tables)?,
                Err(_) => {}
            }
        }
        self.actions.extend(arcs.values().cloned());
        self.process.set_arcs(node, arcs.into_keys());
        self.is_expanded[node as usize] = true;
        Ok(())
    }

    /// Nothing if the action gains nothing, or asks a choice that has no legal answer.
    fn heads(
        &mut self,
        tables: &mut Tables,
        belief: &Belief,
        outcomes: &Outcomes,
        cost: u64,
    ) -> Result<Option<Vec<Head>>, Halt> {
        let branches = belief.branches(outcomes, cost, self.is_informed);
        if matches!(&branches[..], [only] if belief.kind == BETWEEN && only.belief == Belief { left: only.belief.left, ..belief.clone() })
        {
            return Ok(None);
        }
        let mut chances = IndexMap::<u32, Fraction, FxBuildHasher>::default();
        for branch in branches {
            tables.game.spend(BRANCH_WORK + branch.belief.bytes() as u64 / 32)?;
            let is_choice = branch.belief.kind != BETWEEN;
            let node = if branch.ending(&tables.game).is_some() { WON } else { self.number(branch.belief) };
            if node != WON && is_choice {
                if self.is_tip(node) {
                    self.expand(tables, node)?;
                }
                if self.process.nodes[node as usize].is_empty() {
                    return Ok(None);
                }
            }
            chances.entry(node).and_modify(|sum| *sum += &branch.chance).or_insert(branch.chance);
        }
        self.held
            .resize(self.belief_bytes + self.process.bytes() + size_of_val(&self.actions[..]))
            .map_err(Stop::from)?;
        chances.sort_unstable_keys();
        Ok(Some(chances.into_iter().map(|(node, chance)| self.process.head(node, chance)).collect()))
    }

    fn number(&mut self, belief: Belief) -> u32 {
        let bytes = belief.bytes();
        let (node, is_new) = self.beliefs.insert_full(belief);
        if is_new {
            self.belief_bytes += bytes;
            self.process.nodes.push(0..0);
            self.is_expanded.push(false);
        }
        node as u32
    }

    /// The plain listing finds the moves that lead to a fault, if any do.
    fn report_fault(&mut self, tables: &mut Tables) -> Result<(), Halt> {
        if std::mem::replace(&mut self.ignores_faults, true) {
            return Ok(());
        }
        let listed = Listing::new(&tables.game, false).explore(&mut tables.game, Scope::default())?;
        listed.stopped.map_or(Ok(()), |stop| Err(stop.into()))
    }
}
