//! `connected`, `region` and `is_loop`, where the state decides which nodes and links there are.
//!
//! A logic puzzle keeps them as relations. Any other has them spelt out, by eliminating one node after another.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::functions::Entry;
use super::{Lowered, Lowerer};
use crate::ir::{ExprId, Graph, Nary, Relation};
use crate::meaning::values::Builtin;
use crate::meaning::values::graphs::{Nodes, ends, sides};
use crate::meaning::{ITEMS_PER_STEP, Value};

/// All the nodes and links that there can be, each with the condition under which it is there.
#[derive(Default)]
struct Network {
    nodes: Nodes,
    is_present: Vec<ExprId>,
    /// The lesser end first.
    links: BTreeMap<[usize; 2], ExprId>,
}

impl Network {
    fn graph(&self) -> (Arc<Graph>, Arc<[ExprId]>) {
        let graph = Graph { nodes: self.nodes.len(), links: self.links.keys().copied().collect() };
        (graph.into(), self.is_present.iter().chain(self.links.values()).copied().collect())
    }
}

impl Lowerer<'_> {
    pub(super) fn connected(&mut self, nodes: &Value, links: Option<&Value>) -> Lowered<ExprId> {
        let network = self.network(nodes, links)?;
        self.is_one_group(&network)
    }

    pub(super) fn region(&mut self, from: &Value, nodes: &Value, links: Option<&Value>) -> Lowered<Value> {
        let network = self.network(nodes, links)?;
        let mut sources = vec![ExprId::FALSE; network.nodes.len()];
        for (is_from, node) in self.each_case(&[(ExprId::TRUE, from.clone())])? {
            if let Some(number) = network.nodes.get_index_of(&node) {
                sources[number] = self.exprs.or([sources[number], is_from]);
            }
        }
        let reached = if self.program.is_logic() {
            self.reached_by_relation(&network, &sources)?
        } else {
            self.reached(&network, sources)?
        };
        let entries = self.entries(nodes)?;
        if entries.len() == network.nodes.len() && !entries.iter().any(|(_, node)| node.has_opaque()) {
            return Ok(self.guarded(reached.into_iter().zip(network.nodes).collect()));
        }
        let mut kept = Vec::new();
        for entry in entries.iter() {
            let cases = self.each_case(std::slice::from_ref(entry))?;
            let ways = cases.iter().map(|(is_case, node)| {
                self.exprs.and([*is_case, reached[network.nodes.get_index_of(node).expect("every case is a node")]])
            });
            let ways = ways.collect_vec();
            kept.push((self.exprs.or(ways), entry.1.clone()));
        }
        self.first_occurrences(Builtin::Unique, &kept)
    }

    /// There is a link, each node has two or none, and those with two form one group.
    pub(super) fn is_loop(&mut self, links: &Value) -> Lowered<ExprId> {
        let mut network = Network::default();
        let mut conditions = Vec::new();
        for (present, pair) in self.each_link(links)? {
            match pair.map(|end| network.nodes.insert_full(end).0) {
                [a, b] if a == b => conditions.push(self.exprs.not(present)),
                ends => self.link(&mut network, ends, present),
            }
        }
        let mut around = vec![Vec::new(); network.nodes.len()];
        network.links.iter().for_each(|(ends, &link)| ends.iter().for_each(|&end| around[end].push(link)));
        for links in around {
            let degree = self.exprs.nary(Nary::Sum, links.iter().copied());
            conditions.push(self.exprs.map(degree, |degree| (degree == 0 || degree == 2).into()));
            network.is_present.push(self.exprs.or(links));
        }
        conditions.push(self.exprs.or(network.links.values().copied()));
        conditions.push(self.is_one_group(&network)?);
        Ok(self.exprs.and(conditions))
    }

    fn network(&mut self, nodes: &Value, links: Option<&Value>) -> Lowered<Network> {
        let mut network = Network::default();
        let entries = self.entries(nodes)?;
        for (present, node) in self.each_case(&entries)? {
            let (number, _) = network.nodes.insert_full(node);
            network.is_present.resize(network.nodes.len(), ExprId::FALSE);
            network.is_present[number] = self.exprs.or([network.is_present[number], present]);
        }
        let Some(links) = links else {
            sides(&network.nodes, &mut self.budget)?
                .into_iter()
                .for_each(|ends| self.link(&mut network, ends, ExprId::TRUE));
            return Ok(network);
        };
        for (present, pair) in self.each_link(links)? {
            if let [Some(a), Some(b)] = pair.map(|end| network.nodes.get_index_of(&end))
                && a != b
            {
                self.link(&mut network, [a, b], present);
            }
        }
        Ok(network)
    }

    fn link(&mut self, network: &mut Network, [a, b]: [usize; 2], present: ExprId) {
        let link = network.links.entry([a.min(b), a.max(b)]).or_insert(ExprId::FALSE);
        *link = self.exprs.or([*link, present]);
    }

    fn each_link(&mut self, links: &Value) -> Lowered<Vec<(ExprId, [Value; 2])>> {
        let entries = self.entries(links)?;
        self.each_case(&entries)?.into_iter().map(|(present, link)| Ok((present, ends(&link)?.clone()))).collect()
    }

    /// The same entries with known items: one for each value that an item can have.
    fn each_case(&mut self, entries: &[Entry]) -> Lowered<Vec<Entry>> {
        let mut cases = Vec::with_capacity(entries.len());
        for (present, item) in entries {
            let (code, values) = self.code(item.clone())?;
            self.budget.spend(values.len())?;
            for (at, value) in (0..).zip(values) {
                let is_case = self.exprs.is(code, at);
                cases.push((self.exprs.and([*present, is_case]), value));
            }
            self.pay_for_growth()?;
        }
        Ok(cases)
    }

    fn is_one_group(&mut self, network: &Network) -> Lowered<ExprId> {
        if self.program.is_logic() {
            let (graph, operands) = network.graph();
            return Ok(self.exprs.relation(Relation::Connected(graph), operands));
        }
        let first = self.exprs.nary(Nary::First, network.is_present.iter().copied());
        let sources = (0..network.nodes.len()).map(|node| self.exprs.is(first, node as i64)).collect();
        let reached = self.reached(network, sources)?;
        let is_joined = |(reached, &present)| self.exprs.choose(present, reached, ExprId::TRUE);
        let all = reached.into_iter().zip(&network.is_present).map(is_joined).collect_vec();
        Ok(self.exprs.and(all))
    }

    fn reached_by_relation(&mut self, network: &Network, sources: &[ExprId]) -> Lowered<Vec<ExprId>> {
        let (graph, operands) = network.graph();
        let mut ways = vec![Vec::new(); graph.nodes];
        for (from, &source) in sources.iter().enumerate().filter(|(_, source)| **source != ExprId::FALSE) {
            self.budget.spend(graph.nodes * operands.len() / ITEMS_PER_STEP)?;
            for (to, ways) in ways.iter_mut().enumerate() {
                let reaches = self.exprs.relation(Relation::Reaches(graph.clone(), [from, to]), operands.clone());
                ways.push(self.exprs.and([source, reaches]));
            }
        }
        Ok(ways.into_iter().map(|ways| self.exprs.or(ways)).collect())
    }

    /// Whether each node is joined to a source. Each node in turn is taken out, and its neighbours are linked through it.
    fn reached(&mut self, network: &Network, mut reached: Vec<ExprId>) -> Lowered<Vec<ExprId>> {
        let is_present = &network.is_present;
        let mut later = vec![BTreeMap::new(); reached.len()];
        for (&[a, b], &link) in &network.links {
            later[a].insert(b, self.exprs.and([link, is_present[a], is_present[b]]));
        }
        for node in 0..reached.len() {
            reached[node] = self.exprs.and([reached[node], is_present[node]]);
            let around = later[node].clone();
            self.budget.spend(around.len().pow(2))?;
            for (&next, &link) in &around {
                reached[next] = self.or_both(reached[next], reached[node], link);
                for (&other, &also) in around.range(next + 1..) {
                    let through = later[next].entry(other).or_insert(ExprId::FALSE);
                    *through = self.or_both(*through, link, also);
                }
            }
            self.pay_for_growth()?;
        }
        for node in (0..reached.len()).rev() {
            for (&next, &link) in &later[node] {
                reached[node] = self.or_both(reached[node], reached[next], link);
            }
        }
        Ok(reached)
    }

    fn or_both(&mut self, already: ExprId, a: ExprId, b: ExprId) -> ExprId {
        let both = self.exprs.and([a, b]);
        self.exprs.or([already, both])
    }
}
