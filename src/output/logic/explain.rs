//! What `explain` says of the rules and clues.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::diagnostic::Sources;
use crate::output::{counted, table};
use crate::search::logic::{Encoding, Size};

/// A declaration with more clauses than this, and more than all the others together, is singled out.
const MANY_CLAUSES: usize = 200_000;

pub fn text(sizes: &[Size], sources: &Sources) -> String {
    let clauses: usize = sizes.iter().map(|size| size.clauses).sum();
    let conditions: usize = sizes.iter().map(|size| size.conditions).sum();
    let mut text =
        format!("\nRules and clues: {}, in {}\n", counted(conditions, "condition"), counted(clauses, "clause"));
    text += &table::left_aligned(sizes.iter().map(|size| {
        let encodings = size.encodings.iter().copied().map(name).join(", ");
        vec![format!("  {}", sources.mention(size.span)), counted(size.clauses, "clause"), encodings]
    }));
    if let Some(size) = sizes.iter().find(|size| size.clauses > MANY_CLAUSES.max(clauses / 2)) {
        text += &format!("  Most of them come from {}.\n", sources.mention(size.span));
        text += "  If it is slow, have it read fewer unknowns at once, or name a part of it with a `helper`.\n";
    }
    text
}

pub fn json(sizes: &[Size], sources: &Sources) -> Value {
    let object = |size: &Size| {
        json!({
            "file": sources.get(size.span.file).name,
            "line": sources.position(size.span).line,
            "conditions": size.conditions,
            "variables": size.variables,
            "clauses": size.clauses,
            "encodings": size.encodings.iter().copied().map(name).collect_vec(),
        })
    };
    sizes.iter().map(object).collect()
}

fn name(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::AllDifferent => "all different",
        Encoding::Table => "a table of cases",
        Encoding::Sum => "partial sums",
        Encoding::Binary => "binary arithmetic",
        Encoding::Runs => "runs",
        Encoding::Connectivity => "connectivity",
    }
}
