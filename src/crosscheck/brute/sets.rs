//! The cover class: every legal multiset of moves that ends in a goal.

use super::MOST_SOLUTIONS;
use super::sequences::{Graph, Solutions};
use crate::crosscheck::table::Table;

/// Each is a sorted list of the graph's turns.
pub fn solutions(table: &Table, graph: &Graph) -> Solutions {
    let mut found = Vec::new();
    let mut waiting = vec![(table.starts[0].1, Vec::new())];
    for _ in 0..100 * MOST_SOLUTIONS {
        let Some((state, turns)) = waiting.pop() else { return Solutions::Listed(found) };
        for &(turn, to) in &graph.edges[state] {
            // Only a move that takes nothing changes nothing when it is repeated.
            if Some(&turn) > turns.last() || (Some(&turn) == turns.last() && to != state) {
                waiting.push((to, [&turns[..], &[turn]].concat()));
            }
        }
        found.extend(table.is_goal(state).then_some(turns));
        if found.len() > MOST_SOLUTIONS {
            break;
        }
    }
    Solutions::Many
}
