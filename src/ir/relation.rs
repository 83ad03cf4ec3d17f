//! Conditions on many operands at once, which only the logic class has. A solver does far better with one of these than
//! with the same thing spelt out.

use std::sync::Arc;

use itertools::Itertools;

use super::{Expr, ExprId, Exprs, Range};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// The stretches of true operands have these lengths.
    Runs(Box<[usize]>),
    /// The nodes that are present form one group. The operands say whether each node is, and then each link.
    Connected(Arc<Graph>),
    /// Both nodes are present, and in one group. The operands are the same.
    Reaches(Arc<Graph>, [usize; 2]),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Graph {
    pub nodes: usize,
    pub links: Vec<[usize; 2]>,
}

impl Relation {
    pub fn holds(&self, operands: &[bool]) -> bool {
        match self {
            Self::Runs(lengths) => {
                operands.split(|truth| !truth).map(<[_]>::len).filter(|&length| length > 0).eq(lengths.iter().copied())
            }
            Self::Connected(graph) => graph.groups(operands).into_iter().flatten().all_equal(),
            Self::Reaches(graph, [from, to]) => {
                let groups = graph.groups(operands);
                groups[*from].is_some() && groups[*from] == groups[*to]
            }
        }
    }
}

impl Graph {
    /// For each node that is present, the least node of its group.
    pub fn groups(&self, is_present: &[bool]) -> Vec<Option<usize>> {
        let mut leaders = (0..self.nodes).collect_vec();
        let leader = |leaders: &mut [usize], mut node: usize| {
            while leaders[node] != node {
                leaders[node] = leaders[leaders[node]];
                node = leaders[node];
            }
            node
        };
        for (&[a, b], &is_linked) in self.links.iter().zip(&is_present[self.nodes..]) {
            if is_linked && is_present[a] && is_present[b] {
                let [a, b] = [a, b].map(|end| leader(&mut leaders, end));
                leaders[a.max(b)] = a.min(b);
            }
        }
        (0..self.nodes).map(|node| is_present[node].then(|| leader(&mut leaders, node))).collect()
    }

    /// Numbers the nodes by their conditions and those of their links, so that a graph and its mirror image are one expression.
    fn in_order(&self, operands: &[ExprId]) -> (Self, Arc<[ExprId]>) {
        let (nodes, links) = operands.split_at(self.nodes);
        let mut marks = nodes.iter().map(|&node| (node, Vec::new())).collect_vec();
        for (ends, &link) in self.links.iter().zip(links) {
            ends.iter().for_each(|&end| marks[end].1.push(link));
        }
        marks.iter_mut().for_each(|mark| mark.1.sort_unstable());
        let order = (0..self.nodes).sorted_by_key(|&node| &marks[node]).collect_vec();
        let mut numbers = vec![0; self.nodes];
        order.iter().enumerate().for_each(|(number, &node)| numbers[node] = number);
        let renumbered = self.links.iter().map(|&[a, b]| [numbers[a].min(numbers[b]), numbers[a].max(numbers[b])]);
        let (links, conditions): (_, Vec<_>) = renumbered.zip(links.iter().copied()).sorted().unzip();
        (Self { nodes: self.nodes, links }, order.iter().map(|&node| nodes[node]).chain(conditions).collect())
    }
}

impl Exprs {
    pub fn relation(&mut self, relation: Relation, operands: Arc<[ExprId]>) -> ExprId {
        let known: Option<Vec<bool>> = operands.iter().map(|&operand| Some(self.as_constant(operand)? != 0)).collect();
        if let Some(known) = known {
            return self.constant(relation.holds(&known).into());
        }
        let (relation, operands) = match relation {
            Relation::Connected(graph) => {
                let (graph, operands) = graph.in_order(&operands);
                (Relation::Connected(graph.into()), operands)
            }
            other => (other, operands),
        };
        self.intern(Expr::Relation(relation.into(), operands), Range { low: 0, high: 1 })
    }
}
