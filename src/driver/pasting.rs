//! Writes a symmetry that was found as a declaration, for the user to paste.

use itertools::Itertools;

use crate::analysis::group::Permutation;
use crate::analysis::symmetry::Found;
use crate::ir::{Relabelling, Rules};

/// `is_taken` says which names the file has.
pub fn declarations(found: &[Found], rules: &Rules, is_taken: impl Fn(&str) -> bool) -> Vec<String> {
    let names = (1..).map(|number| format!("found_{number}")).filter(|name| !is_taken(name));
    found
        .iter()
        .zip(names)
        .map(|(found, name)| format!("symmetry {name} {{ {} }}", block(&found.relabelling, rules)))
        .collect()
}

fn block(relabelling: &Relabelling, rules: &Rules) -> String {
    let Relabelling { source, table } = relabelling;
    let places = &rules.places;
    let names = |numbers: &[usize]| match numbers {
        [only] => places[*only].name.clone(),
        _ => format!("[{}]", numbers.iter().map(|&place| &places[place].name).join(", ")),
    };
    // The value that each of a place's new contents had, and the one that it gets.
    let pairs = |place: usize| {
        let new = table[place].iter().map(move |&position| &places[place].domain[position as usize]);
        places[source[place] as usize].domain.iter().zip(new)
    };
    let map = |pairs: &mut dyn Iterator<Item = (&String, &String)>| {
        pairs.map(|(old, new)| format!("{old}: {new}")).join(", ")
    };
    let moved = (0..places.len()).filter(|&place| source[place] as usize != place).collect_vec();
    let renamed = (0..places.len()).filter(|&place| pairs(place).any(|(old, new)| old != new)).collect_vec();
    if moved.iter().any(|&place| places[place].domain != places[source[place] as usize].domain) {
        let changed = moved.iter().chain(&renamed).copied().sorted().dedup().collect_vec();
        let value = |&place: &usize| format!("[{}][{}]", map(&mut pairs(place)), places[source[place] as usize].name);
        return format!("{} = [{}]", names(&changed), changed.iter().map(value).join(", "));
    }
    let (swaps, rotations): (Vec<_>, Vec<_>) = cycles(source).into_iter().partition(|cycle| cycle.len() == 2);
    let side = |side: usize| names(&swaps.iter().map(|pair| pair[side]).collect_vec());
    let mut statements = Vec::from_iter((!swaps.is_empty()).then(|| format!("swap({}, {})", side(1), side(0))));
    statements.extend(rotations.iter().map(|cycle| format!("rotate({})", names(cycle))));
    let alike = renamed.into_iter().into_group_map_by(|&place| map(&mut pairs(place).filter(|(old, new)| old != new)));
    let alike = alike.into_iter().sorted_by_key(|(_, places)| places[0]);
    statements.extend(alike.map(|(map, places)| format!("relabel({}, [{map}])", names(&places))));
    statements.join("; ")
}

/// In each, a place's content goes to the next.
fn cycles(source: &[u32]) -> Vec<Vec<usize>> {
    let backwards = Permutation::from(source.to_vec()).cycles();
    backwards.iter().map(|cycle| cycle.iter().rev().map(|&place| place as usize).collect()).collect()
}
