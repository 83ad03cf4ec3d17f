//! `connected`, `region` and `is_loop`, on known values.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{Value, index};
use crate::meaning::{Budget, Fallible};

pub type Nodes = IndexSet<Value, FxBuildHasher>;

pub fn connected(nodes: &Value, links: Option<&Value>, budget: &mut Budget) -> Fallible<bool> {
    let nodes: Nodes = nodes.items()?.iter().cloned().collect();
    let links = links_among(&nodes, links, budget)?;
    Ok(nodes.is_empty() || reached(nodes.len(), &links, 0).into_iter().all(|is_reached| is_reached))
}

pub fn region(from: &Value, nodes: &Value, links: Option<&Value>, budget: &mut Budget) -> Fallible<Value> {
    let nodes: Nodes = nodes.items()?.iter().cloned().collect();
    let links = links_among(&nodes, links, budget)?;
    let reached = nodes.get_index_of(from).map(|from| reached(nodes.len(), &links, from)).unwrap_or_default();
    Ok(Value::list(
        nodes.into_iter().zip(reached).filter_map(|(node, is_reached)| is_reached.then_some(node)).collect(),
    ))
}

pub fn is_loop(links: &Value, budget: &mut Budget) -> Fallible<bool> {
    let items = links.items()?;
    let nodes: Nodes = items.iter().map(ends).flatten_ok().map_ok(Value::clone).try_collect()?;
    let links =
        links_among(&nodes, Some(links), budget)?.into_iter().map(|[a, b]| [a.min(b), a.max(b)]).unique().collect_vec();
    Ok(nodes.len() >= 3
        && links.iter().all(|[a, b]| a != b)
        && links.iter().flatten().counts().into_values().all(|degree| degree == 2)
        && reached(nodes.len(), &links, 0).into_iter().all(|is_reached| is_reached))
}

pub fn ends(link: &Value) -> Fallible<&[Value; 2]> {
    let pair = if let Value::Tuple(ends) | Value::List(ends) = link { ends[..].try_into().ok() } else { None };
    pair.ok_or_else(|| link.is_not("a pair of nodes").label(format!("one link is `{}`", link.brief())))
}

/// The pairs of cells that differ by 1 in one coordinate, and agree in the rest.
pub fn sides(cells: &Nodes, budget: &mut Budget) -> Fallible<Vec<[usize; 2]>> {
    let mut sides = Vec::new();
    for (number, cell) in cells.iter().enumerate() {
        let parts = cell.contents().map_or(index::parts(cell), |parts| parts);
        budget.spend(parts.len())?;
        for (axis, part) in parts.iter().enumerate() {
            let coordinate =
                part.int().map_err(|_| cell.is_not("a cell").help("for other nodes, give the links too"))?;
            let mut next = parts.to_vec();
            next[axis] = coordinate.saturating_add(1).into();
            let next = if cell.contents().is_some() { Value::tuple(next) } else { next.remove(0) };
            sides.extend(cells.get_index_of(&next).filter(|&other| other != number).map(|other| [number, other]));
        }
    }
    Ok(sides)
}

fn links_among(nodes: &Nodes, links: Option<&Value>, budget: &mut Budget) -> Fallible<Vec<[usize; 2]>> {
    let Some(links) = links else { return sides(nodes, budget) };
    let links = links.items()?;
    budget.spend(links.len())?;
    let numbers = |[a, b]: &[Value; 2]| Some([nodes.get_index_of(a)?, nodes.get_index_of(b)?]);
    links.iter().map(ends).filter_map_ok(numbers).collect()
}

fn reached(nodes: usize, links: &[[usize; 2]], from: usize) -> Vec<bool> {
    let neighbours = links.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).into_group_map();
    let mut reached = vec![false; nodes];
    let mut waiting = vec![from];
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            waiting.extend(neighbours.get(&node).into_iter().flatten());
        }
    }
    reached
}
