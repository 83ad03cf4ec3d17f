//! `--format svg`: a packing, a sequence as a strip, a strategy step by step, and a histogram.

use super::{apart, counted, grouped, heading, logic};
use crate::driver::{Explored, Outcome, Puzzle, Scope, Solution};
use crate::ir::Class;
use crate::picture::{Artist, Figure, GAP, Picture, printable};
use crate::search::Verdict;
use crate::solution::{Strategy, strategy_text};

const PAGE_WIDTH: f64 = 940.0;
const FRAME_WIDTH: f64 = 270.0;
const CARD_WIDTH: f64 = 430.0;
/// More than this would be a file that no viewer opens.
const MOST_FRAMES: usize = 500;
const MOST_EXAMPLES: usize = 4;

/// A strategy must come with its knowledge, and a sequence with its steps.
pub fn solution(puzzle: &Puzzle, artist: &Artist, outcome: &Outcome, steps: bool) -> String {
    let body = match &outcome.answer.verdict {
        Verdict::Solved { solution, .. } if let Some(finding) = &outcome.finding => {
            let steps = lines(&logic::solve::steps(puzzle, finding));
            Figure::stack([logic::solve::picture(puzzle, artist, &solution.states[0]).figure(), steps], GAP)
        }
        Verdict::Solved { solution, .. } => match (&solution.strategy, solution.states.last()) {
            (_, Some(last)) if puzzle.rules.class == Class::Cover && !steps => packing(artist, solution, last),
            (Some(strategy), None) => decisions(artist, strategy, solution),
            _ => strip(artist, solution),
        },
        _ => puzzle.draw_start(artist).figure(),
    };
    let body = match &outcome.answer.verdict {
        Verdict::Solved { solution, .. } if let Some(building) = building(artist, solution) => {
            Figure::stack([body, building], GAP)
        }
        _ => body,
    };
    page(puzzle, &apart::verdict(puzzle, outcome), body)
}

pub fn exploration(puzzle: &Puzzle, explored: &Explored, scope: Scope) -> String {
    let by_distance = |layers: &[u64]| layers.iter().copied().enumerate().collect();
    let (titles, rows): (_, Vec<_>) = match explored {
        Explored::States(found) => (["distance", "states"], by_distance(&found.layers)),
        Explored::Beliefs(found) if found.complete => (["size", "beliefs"], found.sizes.clone().into_iter().collect()),
        Explored::Beliefs(found) => (["distance", "beliefs"], by_distance(&found.layers)),
    };
    let text = super::explore::text(puzzle, explored, scope);
    page(puzzle, text.split("\n\n").next().unwrap_or_default(), Figure::histogram(titles, &rows))
}

/// Pictures to be printed and worked on, each under its caption, and the rules above them all.
pub fn sheets(puzzle: &Puzzle, sheets: &[(String, Picture)]) -> String {
    let sheet = |(caption, picture): &(String, Picture)| {
        Figure::stack((!caption.is_empty()).then(|| Figure::remark(caption)).into_iter().chain([picture.figure()]), 4.0)
    };
    page(puzzle, &puzzle.introduction().join("\n"), Figure::flow(sheets.iter().map(sheet), PAGE_WIDTH))
}

fn page(puzzle: &Puzzle, summary: &str, body: Figure) -> String {
    let head = Figure::stack([Figure::heading(heading(puzzle).trim_end()), lines(summary)], 2.0);
    Figure::stack([head, body], GAP).document(puzzle.title())
}

fn lines(text: &str) -> Figure {
    // Spaces that do not break keep the columns of a table apart.
    let unbroken = |line: &str| if line.starts_with(' ') { vec![line.replace(' ', "\u{2007}")] } else { wrapped(line) };
    Figure::stack(text.lines().flat_map(unbroken).map(|line| Figure::line(&line)), 2.0)
}

fn packing(artist: &Artist, solution: &Solution, last: &[u16]) -> Figure {
    let picture = artist.draw(last, solution.moves.as_deref().unwrap_or_default());
    let solids = picture.panels.iter().filter(|panel| panel.is_cubic).flat_map(|panel| panel.pieces());
    let apart = solids.map(|piece| Figure::stack([Figure::line(&piece.caption), piece.figure().scaled(0.55)], 2.0));
    let keys = picture.panels.iter().flat_map(|panel| wrapped(&panel.key)).map(|line| Figure::remark(&line));
    let whole = Figure::stack([picture.figure()].into_iter().chain(keys), 4.0);
    let width = whole.width();
    let apart = apart.collect::<Vec<_>>();
    Figure::stack([whole].into_iter().chain((!apart.is_empty()).then(|| Figure::flow(apart, width))), GAP)
}

/// The steps that build a packing of cubes, animated and in words.
fn building(artist: &Artist, solution: &Solution) -> Option<Figure> {
    let steps = solution.building_steps().filter(|steps| !steps.is_empty())?;
    let captions = apart::building_lines(artist, solution);
    let list = Figure::stack(captions.iter().take(MOST_FRAMES).map(|line| Figure::remark(line)), 2.0);
    let picture = artist.draw(solution.states.last()?, solution.moves.as_ref()?);
    let animation = picture.panels.first()?.building(&captions.into_iter().zip(steps).collect::<Vec<_>>());
    let list = Figure::stack([Figure::line("Building it"), list], 4.0);
    Some(Figure::flow([list].into_iter().chain(animation.map(|it| it.within(CARD_WIDTH))), PAGE_WIDTH))
}

fn strip(artist: &Artist, solution: &Solution) -> Figure {
    let moves = solution.moves.as_deref().unwrap_or_default();
    let frame = |(number, state): (usize, &Vec<u16>)| {
        let title = if number == 0 { "Start".into() } else { printable(&format!("{number}. {}", moves[number - 1])) };
        let picture = artist.draw(state, &moves[..number]).figure();
        let width = (picture.width() * 0.4).max(FRAME_WIDTH);
        Figure::stack([Figure::line(&title), picture.scaled(0.75).within(width)], 4.0)
    };
    in_columns(solution.states.iter().enumerate().map(frame), "move")
}

/// Each step with what is possible as it begins, and what to do about all that can be seen.
fn decisions(artist: &Artist, strategy: &Strategy, solution: &Solution) -> Figure {
    let mut steps: Vec<Vec<&str>> = Vec::new();
    let text = strategy_text(strategy);
    for line in text.lines() {
        match steps.last_mut().filter(|_| line.starts_with(' ')) {
            Some(step) => step.push(line),
            None => steps.push(vec![line]),
        }
    }
    let unnumbered = steps.len().saturating_sub(strategy.steps.len());
    let card = |(at, lines): (usize, &Vec<&str>)| {
        let mut parts = Vec::from_iter(wrapped(lines[0]).iter().map(|line| Figure::line(line)));
        if let Some(knowledge) = at.checked_sub(unnumbered).and_then(|step| solution.knowledge.get(step)) {
            let drawn = |state: &Vec<u16>| artist.draw(state, &[]).figure().scaled(0.45).within(CARD_WIDTH);
            let examples = knowledge.examples.iter().take(MOST_EXAMPLES).map(drawn);
            let up_to = knowledge.up_to.as_ref().map(|name| format!(", up to {name}")).unwrap_or_default();
            let such_as = if knowledge.count > MOST_EXAMPLES { ", such as" } else { "" };
            parts.push(Figure::remark(&format!("{} possible{up_to}{such_as}:", counted(knowledge.count, "state"))));
            parts.push(Figure::flow(examples, CARD_WIDTH));
        }
        // Spaces that do not break keep a branch's depth.
        let indented = |line: &&str| "\u{a0}".repeat(line.len() - line.trim_start().len() - 4) + line.trim_start();
        parts.extend(lines[1..].iter().map(indented).map(|line| Figure::line(&line)));
        Figure::stack(parts, 3.0)
    };
    in_columns(steps.iter().enumerate().map(card), "step")
}

fn in_columns(parts: impl ExactSizeIterator<Item = Figure>, noun: &str) -> Figure {
    let left_out = parts.len().saturating_sub(MOST_FRAMES);
    let parts: Vec<Figure> = parts.take(MOST_FRAMES).collect();
    let width = parts.iter().map(Figure::width).fold(0.0, f64::max);
    let rest = (left_out > 0).then(|| Figure::line(&format!("and {} more {noun}s", grouped(left_out))));
    Figure::flow(parts.into_iter().map(|part| part.widened(width).framed()).chain(rest), PAGE_WIDTH)
}

fn wrapped(text: &str) -> Vec<String> {
    super::wrapped(text, "").lines().filter(|line| !line.is_empty()).map(String::from).collect()
}
