//! The result of `explain`.

use itertools::Itertools;
use num_bigint::BigUint;
use serde_json::{Value, json};

use super::solve::sentence;
use super::{counted, grouped, table};
use crate::diagnostic::{Sources, Span};
use crate::driver::{Description, Puzzle};

/// All but the heading.
pub fn text(puzzle: &Puzzle, description: &Description, sources: &Sources) -> String {
    let Description { variables, moves, plan, .. } = description;
    let rules = &puzzle.rules;
    let mut text = format!("\nState: {}\n", counted(rules.places.len(), "place"));
    text += &table::left_aligned(variables.iter().map(|variable| {
        let values = match variable.values {
            (fewest, most) if fewest == most => counted(most, "value"),
            (fewest, most) => format!("{fewest} to {most} values"),
        };
        vec![format!("  {}", variable.name), counted(variable.places, "place"), values]
    }));

    let unlisted = if rules.families.is_empty() { "" } else { ", and more that are never listed" };
    text += &format!("\nMoves: {}{unlisted}\n", grouped(rules.moves.len()));
    text += &table::left_aligned(moves.iter().map(|grounding| {
        let noun = if grounding.is_piece { "placement" } else { "ground move" };
        let count = grounding.count.map_or("not listed".into(), |count| counted(count, noun));
        vec![format!("  {}", grounding.name), count]
    }));

    text += &match (&description.proved[..], &description.symmetry_order) {
        ([], _) => "\nSymmetry: none in use\n".into(),
        (proved, Some(order)) => format!("\nSymmetry: a group of {}, from {}\n", large(order), families(proved)),
        (proved, None) => format!("\nSymmetry: the group that {} generate\n", families(proved)),
    };
    if !description.unproved.is_empty() {
        text += &format!("  Not proved, and so not used: {}.\n", families(&description.unproved));
    }

    text += &format!("\nSize: {} ways to fill the places\n", large(&description.assignments));
    if puzzle.starts.len() > 1 {
        text += &format!("  {} possible starts.\n", grouped(puzzle.starts.len()));
    }
    if let Some(states) = &plan.states {
        text += &format!("  Exactly {} can be reached.\n", counted(states, "state"));
    }

    let (why, origin) = description.class_reason;
    let class = if puzzle.backend == rules.class {
        String::new()
    } else {
        format!(", on request; its class is {}", rules.class)
    };
    text += &format!("\nBackend: {}{class}\n{}", puzzle.backend, remark(why, origin, sources));
    text += &format!("\nMethod: {}\n", plan.method);
    text.extend(plan.reasons.iter().map(|reason| remark(reason, None, sources)));
    if !plan.obstacles.is_empty() {
        text += "\nWhat keeps a faster method from applying:\n";
        text.extend(plan.obstacles.iter().map(|(obstacle, span)| remark(obstacle, *span, sources)));
    }
    text
}

/// A sentence, and the line that it is about.
fn remark(words: &str, span: Option<Span>, sources: &Sources) -> String {
    const LONGEST_QUOTE: usize = 80;
    let quote = span.map(|span| {
        let (source, line) = (sources.get(span.file), sources.position(span).line);
        let quote: String = source.text[source.line(line)].trim().chars().take(LONGEST_QUOTE).collect();
        format!("    {}:{line}: {quote}\n", source.name)
    });
    format!("  {}\n{}", sentence(words), quote.unwrap_or_default())
}

/// The declarations of these symmetries, without their arguments.
fn families(names: &[String]) -> String {
    names.iter().filter_map(|name| name.split('(').next()).unique().join(", ")
}

fn large(number: &BigUint) -> String {
    match number.to_string() {
        digits if digits.len() <= 24 => grouped(digits),
        digits => format!("about {}.{} x 10^{}", &digits[..1], &digits[1..2], digits.len() - 1),
    }
}

pub fn json(puzzle: &Puzzle, description: &Description, sources: &Sources) -> Value {
    let plan = &description.plan;
    let variables = description.variables.iter();
    let obstacles = plan.obstacles.iter().map(|(message, span)| {
        let file = span.map(|span| sources.get(span.file).name.clone());
        json!({"message": message, "file": file, "line": span.map(|span| sources.position(span).line)})
    });
    let mut object = json!({
        "backend": puzzle.backend.to_string(),
        "class": puzzle.rules.class.to_string(),
        "params": super::json::params(puzzle),
        "method": plan.method,
        "reasons": plan.reasons,
        "obstacles": obstacles.collect::<Value>(),
        "variables": variables.map(|variable| (variable.name.as_str(), variable.places)).collect::<Value>(),
        "ground_moves": description.moves.iter().map(|moves| (moves.name.as_str(), moves.count)).collect::<Value>(),
        "starts": puzzle.starts.len(),
        "symmetries": description.proved,
        "symmetry_order": description.symmetry_order.as_ref().map(BigUint::to_string),
    });
    if let Some(states) = &plan.states {
        object["states"] = json!(states.to_string());
    }
    object
}
