//! That some nodes form one group. It is left out of the clauses at first. Whenever a solution falls into several groups,
//! each gets a *cut*: a clause which says that it needs a way out.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Encoder, Encoding};
use crate::ir::{ExprId, Graph};
use crate::search::logic::clauses::Lit;
use crate::search::logic::sat::Sat;

/// A cut is tied to a node inside the group and one outside. If none is sure to be present, it is made for this many of each.
const MOST_ENDS: usize = 3;

/// A graph, its operands, and one of its nodes.
type Source = (Arc<Graph>, Arc<[ExprId]>, usize);

#[derive(Default)]
pub struct Groups {
    demands: Vec<Demand>,
    /// Whether each node is reached.
    regions: FxHashMap<Source, Rc<[Lit]>>,
}

struct Demand {
    graph: Arc<Graph>,
    /// For each node, and then each link.
    lits: Vec<Lit>,
    when: Lit,
}

impl Encoder<'_> {
    pub(super) fn require_one_group(&mut self, graph: &Arc<Graph>, lits: Vec<Lit>, when: Lit) {
        self.note(Encoding::Connectivity);
        self.is_decided_by_places = false;
        self.groups.demands.push(Demand { graph: graph.clone(), lits, when });
    }

    /// If they do not, the nodes lie on two sides with no link between.
    pub(super) fn is_one_group(&mut self, graph: &Arc<Graph>, lits: Vec<Lit>) -> Lit {
        let is_joined = self.clauses.fresh();
        let sides = self.closed_set(graph, &lits);
        for is_inside in [true, false] {
            let on_side = |(&side, &is_present): (&Lit, &Lit)| {
                self.clauses.and([is_present, if is_inside { side } else { !side }])
            };
            let members = sides.iter().zip(&lits).map(on_side).collect_vec();
            self.clauses.add(members.into_iter().chain([is_joined]));
        }
        self.require_one_group(graph, lits, is_joined);
        is_joined
    }

    /// The region is one group that holds the source, and that no link leaves.
    pub(super) fn region(&mut self, graph: &Arc<Graph>, operands: &Arc<[ExprId]>, from: usize) -> Rc<[Lit]> {
        let key = (graph.clone(), operands.clone(), from);
        if let Some(known) = self.groups.regions.get(&key) {
            return known.clone();
        }
        let lits = self.literals(operands);
        let reached = self.closed_set(graph, &lits);
        for (&is_reached, &is_present) in reached.iter().zip(&lits) {
            self.clauses.add([!is_reached, is_present]);
            self.clauses.add([!is_reached, lits[from]]);
        }
        self.clauses.add([!lits[from], reached[from]]);
        self.require_one_group(graph, [&reached, &lits[graph.nodes..]].concat(), Lit::TRUE);
        self.groups.regions.entry(key).or_insert(reached.into()).clone()
    }

    /// New variables, which are the same at both ends of each link between nodes that are present.
    fn closed_set(&mut self, graph: &Graph, lits: &[Lit]) -> Vec<Lit> {
        let members = (0..graph.nodes).map(|_| self.clauses.fresh()).collect_vec();
        for (&[a, b], &link) in graph.links.iter().zip(&lits[graph.nodes..]) {
            for [from, to] in [[a, b], [b, a]] {
                self.clauses.add([!members[from], !lits[from], !link, !lits[to], members[to]]);
            }
        }
        members
    }

    /// Adds cuts against the solver's solution, and says whether it needed any.
    pub fn cut(&mut self, sat: &Sat) -> bool {
        let before = self.clauses.len();
        for Demand { graph, lits, when } in self.groups.demands.iter().filter(|demand| sat.holds(demand.when)) {
            let leaders = graph.groups(&lits.iter().map(|&lit| sat.holds(lit)).collect_vec());
            let members =
                (0..graph.nodes).filter_map(|node| Some((leaders[node]?, node))).sorted_unstable().collect_vec();
            let groups = members
                .chunk_by(|a, b| a.0 == b.0)
                .map(|group| group.iter().map(|member| member.1).collect_vec())
                .collect_vec();
            if groups.len() < 2 {
                continue;
            }
            let mut ways_out = vec![Vec::new(); graph.nodes];
            for (&[a, b], &link) in
                graph.links.iter().zip(&lits[graph.nodes..]).filter(|([a, b], _)| leaders[*a] != leaders[*b])
            {
                for (leader, outer) in [(leaders[a], b), (leaders[b], a)] {
                    leader
                        .into_iter()
                        .for_each(|leader| ways_out[leader].push(if sat.holds(link) { lits[outer] } else { link }));
                }
            }
            let ends = groups.iter().map(|group| ends(group, lits, sat)).collect_vec();
            let weight = |at: usize| (ends[at] == [Lit::TRUE], groups[at].len());
            let main = (0..groups.len()).max_by_key(|&at| weight(at)).expect("there are groups");
            for (at, group) in groups.iter().enumerate().filter(|&(at, _)| at != main) {
                let way_out = ways_out[group[0]].iter().copied().sorted_unstable().dedup().collect_vec();
                for (&inner, &outer) in ends[at].iter().cartesian_product(&ends[main]) {
                    self.clauses.add(way_out.iter().copied().chain([!inner, !outer, !*when]));
                }
            }
        }
        self.clauses.len() > before
    }

    /// Puts the demands into the clauses whole, for a solver that will not be given cuts. Each node but the first must
    /// be linked to one of lower rank.
    pub fn spell_out_groups(&mut self) {
        for Demand { graph, lits, when } in std::mem::take(&mut self.groups.demands) {
            let width = graph.nodes.next_power_of_two().ilog2();
            let ranks = (0..graph.nodes).map(|_| (0..width).map(|_| self.clauses.fresh()).collect_vec()).collect_vec();
            let mut parents = vec![Vec::new(); graph.nodes];
            for (&[a, b], &link) in graph.links.iter().zip(&lits[graph.nodes..]) {
                for [child, parent] in [[a, b], [b, a]] {
                    let is_lower =
                        if self.has_stopped() { Lit::FALSE } else { self.is_less(&ranks[parent], &ranks[child]) };
                    parents[child].push(self.clauses.and([link, lits[parent], is_lower]));
                }
            }
            let mut has_earlier = Lit::FALSE;
            for (parents, &is_present) in parents.into_iter().zip(&lits) {
                self.clauses.add(parents.into_iter().chain([!has_earlier, !is_present, !when]));
                has_earlier = self.clauses.or([has_earlier, is_present]);
            }
        }
    }
}

/// Literals for the presence of a few nodes of a group.
fn ends(group: &[usize], lits: &[Lit], sat: &Sat) -> Vec<Lit> {
    if group.iter().any(|&node| sat.always_holds(lits[node])) {
        return vec![Lit::TRUE];
    }
    group.iter().step_by(group.len().div_ceil(MOST_ENDS)).map(|&node| lits[node]).collect()
}
