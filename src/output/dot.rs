//! `--format dot`: a strategy, a sequence or a small space, for Graphviz.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{heading, solve};
use crate::diagnostic::harmless;
use crate::driver::{Diagram, Outcome, Puzzle};
use crate::picture::Artist;
use crate::search::Verdict;
use crate::solution::{Plan, Strategy};

const WON: &str = "style=\"rounded,filled\", fillcolor=palegreen, peripheries=2";
const START: &str = "penwidth=2.5";
const MOST_LISTED: usize = 8;

pub fn solution(puzzle: &Puzzle, artist: &Artist, outcome: &Outcome) -> String {
    let mut lines = Vec::new();
    if let Verdict::Solved { solution, .. } = &outcome.answer.verdict {
        let moves = solution.moves.as_deref().unwrap_or_default();
        for (at, state) in solution.states.iter().enumerate() {
            let style = if at + 1 == solution.states.len() { WON } else { "" };
            lines.push(node(at, &drawn(artist, state, &moves[..at]), style));
            lines.extend(moves.get(at).map(|action| edge(at, at + 1, action)));
        }
        lines.extend(solution.strategy.iter().filter(|_| solution.states.is_empty()).flat_map(decisions));
    }
    graph(&(heading(puzzle) + &solve::verdict(puzzle, outcome)), lines)
}

pub fn space(puzzle: &Puzzle, artist: &Artist, diagram: &Diagram) -> String {
    let mut lines = Vec::new();
    for (at, states) in diagram.nodes.iter().enumerate() {
        let member = |state: &Vec<u16>| match diagram.has_beliefs {
            true => artist.draw(state, &[]).brief() + "\n",
            false => drawn(artist, state, &[]),
        };
        let mut label: String = states.iter().take(MOST_LISTED).map(member).collect();
        if states.len() > MOST_LISTED {
            label += &format!("and {} more\n", states.len() - MOST_LISTED);
        }
        let style = [(diagram.won.contains(&at), WON), (diagram.starts.contains(&at), START)];
        let style = style.iter().filter(|(applies, _)| *applies).map(|(_, style)| style).join(", ");
        lines.push(node(at, if states.is_empty() { "won" } else { &label }, &style));
    }
    let mut arrows = BTreeMap::<_, Vec<&str>>::new();
    for (from, action, to) in &diagram.edges {
        arrows.entry((*from, *to)).or_default().push(action);
    }
    lines.extend(arrows.into_iter().map(|((from, to), actions)| edge(from, to, &listed(&actions, "\n"))));
    graph(&heading(puzzle), lines)
}

fn decisions(strategy: &Strategy) -> Vec<String> {
    let steps = strategy.steps.iter().enumerate().map(|(at, step)| (at + 1, format!("{}. {}", at + 1, step.action)));
    let mut lines = vec![node(0, "start", START)];
    lines.extend(steps.map(|(number, label)| node(number, &label, "")));
    let mut answers = IndexSet::with_hasher(FxBuildHasher);
    let first_answer = strategy.steps.len() + 1;
    let plans = [&strategy.start].into_iter().chain(strategy.steps.iter().map(|step| &step.then));
    for (from, plan) in plans.enumerate() {
        each_way(plan, String::new(), &mut |way, end| {
            let to = match end {
                Plan::Go(step) => step + 1,
                _ => first_answer + answers.insert_full(end).0,
            };
            lines.push(edge(from, to, way.trim_end()));
        });
    }
    for (at, end) in answers.into_iter().enumerate() {
        let answer = if let Plan::Done { answer: Some(answer) } = end { answer } else { "" };
        let (label, style) =
            if *end == Plan::GiveUp { ("give up".into(), "") } else { (format!("done {answer}"), WON) };
        lines.push(node(first_answer + at, label.trim_end(), style));
    }
    lines
}

/// Calls `visit` with what is seen and chosen on each way through a plan, and with its end.
fn each_way<'a>(plan: &'a Plan, way: String, visit: &mut impl FnMut(&str, &'a Plan)) {
    match plan {
        Plan::See { branches, otherwise } => {
            for branch in branches {
                let seen = branch.when.iter().map(|seen| if seen.is_empty() { "nothing" } else { seen }).collect_vec();
                each_way(&branch.then, format!("{way}see {}\n", listed(&seen, " or ")), visit);
            }
            otherwise.iter().for_each(|plan| each_way(plan, format!("{way}see else\n"), visit));
        }
        Plan::Choose { value, then } => each_way(then, format!("{way}choose {value}\n"), visit),
        end => visit(&way, end),
    }
}

fn listed(words: &[&str], separator: &str) -> String {
    let rest = (words.len() > MOST_LISTED).then(|| format!("{} more", words.len() - MOST_LISTED));
    words.iter().take(MOST_LISTED).copied().chain(rest.as_deref()).join(separator)
}

fn drawn(artist: &Artist, state: &[u16], moves: &[String]) -> String {
    let text = artist.draw(state, moves).text().render(false);
    text.lines().map(|line| format!("{}\n", line.strip_prefix("  ").unwrap_or(line))).collect()
}

fn graph(title: &str, lines: Vec<String>) -> String {
    format!(
        "digraph {{\n  graph [label={}, labelloc=t, fontname=\"sans-serif\"];\n  \
         node [shape=box, style=rounded, fontname=monospace];\n  edge [fontname=\"sans-serif\", fontsize=10];\n{}}}\n",
        quoted(title.trim_end(), "\\n"),
        lines.concat()
    )
}

fn node(number: usize, label: &str, style: &str) -> String {
    format!("  {number} [label={}{}{style}];\n", quoted(label, "\\l"), if style.is_empty() { "" } else { ", " })
}

fn edge(from: usize, to: usize, label: &str) -> String {
    format!("  {from} -> {to} [label={}];\n", quoted(label, "\\n"))
}

/// Graphviz reads both backslashes and entities in a label.
fn quoted(text: &str, line_end: &str) -> String {
    let text = harmless(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", text.replace('\n', line_end))
}
