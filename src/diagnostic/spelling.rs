//! Finds the name that a misspelt one was meant to be.

/// No one mistypes a name this long, and the distance is quadratic in it.
const LONGEST: usize = 100;

/// The candidate that differs only in case, or else the nearest within a third of the name's length in edits.
/// Ties go to the first in alphabetical order, so the order of the candidates does not matter.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    let lower = name.to_lowercase();
    let reach = if length > LONGEST { 0 } else { length / 3 };
    candidates
        .into_iter()
        .filter(|candidate| {
            *candidate != name && length <= LONGEST && candidate.chars().count().abs_diff(length) <= reach
        })
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= reach)
        .min()
        .map(|(_, candidate)| candidate)
}
