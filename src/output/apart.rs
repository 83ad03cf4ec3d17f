//! The result of `solve`, with what is known of how a solid packing comes apart and is built.

use itertools::Itertools;
use serde_json::{Value, json};

use super::grouped;
use super::solve::{self, Style};
use crate::driver::{Outcome, Puzzle, Solution};
use crate::picture::{Artist, Picture, Styled};
use crate::search::Verdict;
use crate::search::cover::apart::{Building, Sifted};
use crate::solution::{BuildingStep, Level, Offset, Slide};

pub const NO_ROTATIONS: &str = "Rotations are not tried.";
/// Backwards and forwards along each axis, as the layers are drawn.
const DIRECTIONS: [[&str; 2]; 3] = [["down", "up"], ["back", "forward"], ["left", "right"]];

/// All but the heading.
pub fn text(puzzle: &Puzzle, artist: &Artist, outcome: &Outcome, style: Style) -> Styled {
    match told(outcome, style.steps) {
        Some(_) => Styled::from(solve::verdict(puzzle, outcome)) + body(puzzle, artist, outcome, style),
        None => solve::text(puzzle, artist, outcome, style),
    }
}

/// All that follows the usual verdict.
pub fn body(puzzle: &Puzzle, artist: &Artist, outcome: &Outcome, style: Style) -> Styled {
    let usual = solve::body(puzzle, artist, outcome, style);
    let Some(solution) = told(outcome, style.steps) else { return usual };
    let mut text = Styled::from(findings(outcome)) + usual;
    if outcome.is_apart {
        text += section("Taking it apart", &disassembly_lines(artist, solution));
    }
    if style.steps {
        text += section("Building it", &building_lines(artist, solution));
    }
    text
}

/// What was proved, in a few lines.
pub fn verdict(puzzle: &Puzzle, outcome: &Outcome) -> String {
    solve::verdict(puzzle, outcome) + &findings(outcome)
}

pub fn json(puzzle: &Puzzle, outcome: &Outcome, steps: bool) -> Value {
    let mut object = solve::json(puzzle, outcome, steps);
    if let Some(sifted) = &outcome.sifted {
        object["apart"] = json!(sifted.classes.to_string());
    }
    if let Some(slides) = told(outcome, steps).and_then(Solution::disassembly) {
        let slide = |slide: &Slide| json!({"pieces": slide.pieces, "offset": slide.offset, "frees": slide.frees});
        object["level"] = json!(Level::of(slides).to_string());
        object["disassembly"] = slides.iter().map(slide).collect();
    }
    object
}

/// `3 distinct assemblies come apart`.
pub fn coming_apart(Sifted { classes, .. }: &Sifted) -> String {
    match classes.bits() {
        1 => "1 distinct assembly comes apart".into(),
        _ => format!("{} distinct assemblies come apart", grouped(classes)),
    }
}

fn solution(outcome: &Outcome) -> Option<&Solution> {
    if let Verdict::Solved { solution, .. } = &outcome.answer.verdict { Some(solution) } else { None }
}

/// The solution, if how it is built is to be told.
fn told(outcome: &Outcome, steps: bool) -> Option<&Solution> {
    solution(outcome).filter(|solution| solution.building.is_some() && (outcome.is_apart || steps))
}

fn section(title: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("\n{title}:\n  {}\n", lines.join("\n  ")) }
}

fn findings(outcome: &Outcome) -> String {
    count_line(outcome) + &level_line(outcome)
}

fn count_line(outcome: &Outcome) -> String {
    let sifted = outcome.sifted.as_ref().filter(|sifted| sifted.hardest.is_some());
    sifted.map(|sifted| format!("{}.\n", coming_apart(sifted))).unwrap_or_default()
}

fn level_line(outcome: &Outcome) -> String {
    let finding = match solution(outcome).and_then(|solution| solution.building.as_ref()) {
        None => return String::new(),
        Some(Building::ComesApart(slides)) => {
            let subject = if outcome.sifted.is_some() { "The hardest" } else { "It" };
            format!("{subject} comes apart by sliding, at level {}.", Level::of(slides))
        }
        Some(Building::Locked) => "This packing cannot be built by sliding; `--apart` looks for one that can.".into(),
        Some(Building::Unknown) => "No way to build this packing by sliding was found soon; `--apart` goes on.".into(),
    };
    format!("{finding} {NO_ROTATIONS}\n")
}

fn disassembly_lines(artist: &Artist, solution: &Solution) -> Vec<String> {
    let names = names(artist, solution);
    let line = |(number, Slide { pieces, offset, frees }): (usize, &Slide)| {
        format!("{number}. {}", slide_text(&names, pieces, *offset, frees.then_some("out")))
    };
    (1..).zip(solution.disassembly().unwrap_or_default()).map(line).collect()
}

/// One for each building step.
pub fn building_lines(artist: &Artist, solution: &Solution) -> Vec<String> {
    captions(&names(artist, solution), &solution.building_steps().unwrap_or_default())
}

pub fn captions(names: &[String], steps: &[BuildingStep]) -> Vec<String> {
    let line = |(number, step): (usize, &BuildingStep)| {
        format!("{number}. {}", slide_text(names, &step.pieces, step.offset, step.joins.then_some("in")))
    };
    (1..).zip(steps).map(line).collect()
}

/// `end` takes the place of the distance.
fn slide_text(names: &[String], pieces: &[usize], offset: Offset, end: Option<&str>) -> String {
    let axis = offset.iter().position(|&distance| distance != 0).unwrap_or(0);
    let direction = DIRECTIONS[axis][usize::from(offset[axis] > 0)];
    let extent = end.map_or_else(|| offset[axis].abs().to_string(), |end| format!("and {end}"));
    format!("{}: {direction} {extent}", pieces.iter().map(|&piece| &names[piece]).join(" "))
}

/// The labels that the pieces are drawn with, or the numbers of their moves if some labels repeat.
fn names(artist: &Artist, solution: &Solution) -> Vec<String> {
    let (Some(moves), Some(last), Some(_)) = (&solution.moves, solution.states.last(), solution.disassembly()) else {
        return Vec::new();
    };
    piece_names(&artist.draw(last, moves), moves.len())
}

pub fn piece_names(picture: &Picture, count: usize) -> Vec<String> {
    let labels = picture.panels[0].pieces().into_iter().map(|piece| piece.caption).collect_vec();
    let are_clear = labels.len() == count && labels.iter().all_unique();
    if are_clear { labels } else { (1..=count).map(|number| format!("#{number}")).collect() }
}
