//! The result of `explain`.

use itertools::Itertools;
use num_bigint::BigUint;
use serde_json::{Value, json};

use super::solve::sentence;
use super::{counted, grouped, logic, table};
use crate::analysis::Obstacle;
use crate::analysis::pieces::{Cycle, Effect};
use crate::diagnostic::{Sources, Span};
use crate::driver::{Description, Puzzle};
use crate::search::{Explanation, Role};

/// All but the heading.
pub fn text(puzzle: &Puzzle, description: &Description, sources: &Sources) -> String {
    let Description { variables, plan, .. } = description;
    let rules = &puzzle.rules;
    let mut text = format!("\nState: {}\n", counted(rules.places.len(), "place"));
    text += &table::left_aligned(variables.iter().map(|variable| {
        let values = match variable.values {
            (fewest, most) if fewest == most => counted(most, "value"),
            (fewest, most) => format!("{fewest} to {most} values"),
        };
        vec![format!("  {}", variable.name), counted(variable.places, "place"), values]
    }));

    text += &match puzzle.is_logic() {
        true => logic::explain::text(&description.conditions, sources),
        false => moves_text(puzzle, description),
    };
    text += &match (&description.proved[..], &description.symmetry_order) {
        ([], _) if description.found.is_empty() => "\nSymmetry: none in use\n".into(),
        ([], _) => "\nSymmetry: none declared\n".into(),
        (proved, Some(order)) => format!("\nSymmetry: a group of {}, from {}\n", large(order), families(proved)),
        (proved, None) => format!("\nSymmetry: the group that {} generate\n", families(proved)),
    };
    if !description.unproved.is_empty() {
        text += &format!("  Not proved, and so not used: {}.\n", families(&description.unproved));
    }

    if !description.found.is_empty() {
        text += "  These were found and proved, and a long search uses them. Paste them in to have them count for `distinct`:\n";
        text.extend(description.found.iter().map(|line| format!("    {line}\n")));
    }
    text += &format!("\nSize: {} ways to fill the places\n", large(&description.assignments));
    if puzzle.starts.len() > 1 {
        text += &format!("  {} possible starts.\n", grouped(puzzle.starts.len()));
    }
    if let Some(states) = &plan.states {
        text += &format!("  Exactly {} can be reached.\n", counted(states, "state"));
    }

    text.extend(description.effect.iter().map(|effect| effect_text(puzzle, effect)));

    let (why, origin) = description.class_reason;
    let class = if puzzle.backend == rules.class {
        String::new()
    } else {
        format!(", on request; its class is {}", rules.class)
    };
    text += &format!("\nBackend: {}{class}\n{}", puzzle.backend, remark(why, origin, sources));
    text + &plan_text(puzzle, plan, sources)
}

fn moves_text(puzzle: &Puzzle, description: &Description) -> String {
    let rules = &puzzle.rules;
    let unlisted = if rules.families.is_empty() { "" } else { ", and more that are never listed" };
    let rows = description.moves.iter().map(|grounding| {
        let noun = if grounding.is_piece { "placement" } else { "ground move" };
        let count = grounding.count.map_or("not listed".into(), |count| counted(count, noun));
        vec![format!("  {}", grounding.name), count]
    });
    format!("\nMoves: {}{unlisted}\n{}", grouped(rules.moves.len()), table::left_aligned(rows))
}

fn effect_text(puzzle: &Puzzle, effect: &Effect) -> String {
    let mut text = format!("\nThe scramble has order {}.\n", grouped(&effect.order));
    if effect.period != effect.order {
        text += &format!(
            "  As some pieces are alike, the puzzle looks the same after {}.\n",
            counted(&effect.period, "time")
        );
    }
    for cycle in &effect.cycles {
        let turned = if cycle.laps == 2 { "flipped" } else { "twisted" };
        text += &match (cycle.slots.len(), cycle.laps) {
            (1, _) => format!("  A piece is {turned} where it stands:\n"),
            (pieces, 1) => format!("  A cycle of {pieces} pieces:\n"),
            (pieces, _) => format!("  A cycle of {pieces} pieces, which come back {turned}:\n"),
        };
        text.extend(slot_names(puzzle, cycle).iter().map(|places| format!("    {}\n", places.join(" + "))));
    }
    text
}

fn slot_names<'p>(puzzle: &'p Puzzle, cycle: &Cycle) -> Vec<Vec<&'p str>> {
    let name = |&place: &u32| puzzle.rules.places[place as usize].name.as_str();
    cycle.slots.iter().map(|places| places.iter().map(name).collect()).collect()
}

fn plan_text(puzzle: &Puzzle, plan: &Explanation, sources: &Sources) -> String {
    let mut text = format!("\nMethod: {}\n", plan.admitted[plan.main].account.title);
    text += "\nThe plan, in order:\n";
    for method in &plan.admitted {
        let purpose = match method.role {
            Role::Argues => "to reason before any search",
            Role::Proves if puzzle.is_logic() => "to find and to prove",
            Role::Proves => "to prove the least cost",
            Role::Finds => "to find a good solution",
        };
        let condition = if method.is_reserve { " if the others give up" } else { "" };
        text += &remark(&format!("{}, {purpose}{condition}", method.account.title), None, sources);
        text.extend(method.account.reasons.iter().map(|reason| format!("    {}\n", sentence(reason))));
    }
    if obstacles(plan).next().is_some() {
        text += "\nWhat keeps these from running faster:\n";
        text.extend(obstacles(plan).map(|obstacle| remark(&obstacle.message, obstacle.span, sources)));
    }
    if !plan.refused.is_empty() {
        text += "\nWhat does not apply:\n";
    }
    for refusal in &plan.refused {
        let words = format!("{}. {}", refusal.title, refusal.obstacle.message);
        text += &remark(&words, refusal.obstacle.span, sources);
    }
    text
}

fn obstacles(plan: &Explanation) -> impl Iterator<Item = &Obstacle> {
    plan.admitted.iter().flat_map(|method| &method.account.obstacles).unique_by(|obstacle| &obstacle.message)
}

/// A sentence, and the line that it is about.
fn remark(words: &str, span: Option<Span>, sources: &Sources) -> String {
    const LONGEST_QUOTE: usize = 80;
    let quote = span.map(|span| {
        let source = sources.get(span.file);
        let line = sources.position(span).line;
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
    let obstacle = |Obstacle { message, span }: &Obstacle| {
        let file = span.map(|span| sources.get(span.file).name.clone());
        json!({"message": message, "file": file, "line": span.map(|span| sources.position(span).line)})
    };
    let admitted = plan.admitted.iter().map(|method| {
        let role = match method.role {
            Role::Argues => "argues",
            Role::Proves => "proves",
            Role::Finds => "finds",
        };
        json!({
            "name": method.name,
            "title": method.account.title,
            "role": role,
            "reserve": method.is_reserve,
            "reasons": method.account.reasons,
        })
    });
    let refused = plan.refused.iter().map(
        |refusal| json!({"names": refusal.names, "title": refusal.title, "obstacle": obstacle(&refusal.obstacle)}),
    );
    let mut object = json!({
        "backend": puzzle.backend.to_string(),
        "class": puzzle.rules.class.to_string(),
        "params": super::json::params(puzzle),
        "method": plan.admitted[plan.main].account.title,
        "reasons": plan.admitted.iter().flat_map(|method| &method.account.reasons).collect_vec(),
        "obstacles": obstacles(plan).map(obstacle).collect::<Value>(),
        "plan": admitted.collect::<Value>(),
        "refused": refused.collect::<Value>(),
        "variables": variables.map(|variable| (variable.name.as_str(), variable.places)).collect::<Value>(),
        "ground_moves": description.moves.iter().map(|moves| (moves.name.as_str(), moves.count)).collect::<Value>(),
        "starts": puzzle.starts.len(),
        "symmetries": description.proved,
    "found_symmetries": description.found,
        "symmetry_order": description.symmetry_order.as_ref().map(BigUint::to_string),
    });
    if puzzle.is_logic() {
        object["rules"] = logic::explain::json(&description.conditions, sources);
    }
    if let Some(effect) = &description.effect {
        let cycle = |cycle: &Cycle| json!({"pieces": slot_names(puzzle, cycle), "laps": cycle.laps});
        object["cycles"] = effect.cycles.iter().map(cycle).collect();
        object["order"] = json!(effect.order.to_string());
        object["period"] = json!(effect.period.to_string());
    }
    if let Some(states) = &plan.states {
        object["states"] = json!(states.to_string());
    }
    object
}
