//! The strongly connected components of a graph, by Pearce's form of Tarjan's algorithm.

use itertools::Itertools;

/// Each component comes after all that it leads to. Its nodes are in the order in which a depth-first search left them.
pub struct Components {
    nodes: Vec<u32>,
    bounds: Vec<usize>,
}

const UNMET: u32 = 0;
const PLACED: u32 = u32::MAX;

impl Components {
    pub fn of<I: Iterator<Item = u32>>(count: usize, successors: impl Fn(u32) -> I) -> Self {
        let mut components = Self { nodes: Vec::with_capacity(count), bounds: vec![0] };
        // For each node, the least number of an open node that it is known to reach.
        let mut lowest = vec![UNMET; count];
        let mut met = 0;
        let mut left: Vec<u32> = Vec::new();
        let mut path = Vec::new();
        for root in 0..count as u32 {
            let mut entering = (lowest[root as usize] == UNMET).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    met += 1;
                    lowest[node as usize] = met;
                    path.push((node, met, left.len(), successors(node)));
                }
                let Some((node, _, _, rest)) = path.last_mut() else { break };
                match rest.next() {
                    Some(next) if lowest[next as usize] == UNMET => entering = Some(next),
                    Some(next) => lowest[*node as usize] = lowest[*node as usize].min(lowest[next as usize]),
                    None => {
                        let (node, number, earlier, _) = path.pop().expect("it was just read");
                        left.push(node);
                        if lowest[node as usize] == number {
                            left[earlier..].iter().for_each(|&member| lowest[member as usize] = PLACED);
                            components.nodes.extend(left.drain(earlier..));
                            components.bounds.push(components.nodes.len());
                        } else if let Some(&(parent, ..)) = path.last() {
                            lowest[parent as usize] = lowest[parent as usize].min(lowest[node as usize]);
                        }
                    }
                }
            }
        }
        components
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.bounds.iter().tuple_windows().map(|(&from, &to)| &self.nodes[from..to])
    }
}

/// For each node, the cost of the dearest walk from it, unless that has no bound. A walk pays for each node that it meets.
pub fn dearest<I: Iterator<Item = u32>>(costs: &[u64], successors: impl Fn(u32) -> I) -> Vec<Option<u64>> {
    let mut dearest = vec![Some(0); costs.len()];
    for members in Components::of(costs.len(), &successors).iter() {
        let is_cycle = members.len() > 1 || successors(members[0]).contains(&members[0]);
        let own = members.iter().map(|&node| costs[node as usize]).max().unwrap_or(0);
        let mut next = members.iter().flat_map(|&node| successors(node));
        let rest = next.try_fold(0, |most: u64, next| Some(most.max(dearest[next as usize]?)));
        let all = rest.filter(|_| !is_cycle || own == 0).map(|rest| rest.saturating_add(own));
        members.iter().for_each(|&node| dearest[node as usize] = all);
    }
    dearest
}
