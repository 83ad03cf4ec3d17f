//! The result of `solve`.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{entry, listed, reasons_json};
use crate::driver::{Outcome, Puzzle, Solution};
use crate::output::solve::{Style, sentence};
use crate::output::{counted, grouped, stopped, wrapped};
use crate::picture::{Artist, Picture, Styled};
use crate::search::logic::{Deduction, Finding};
use crate::search::{Count, Verdict};

const MOST_DIFFERENCES: usize = 4;

/// What was proved, in a line or two.
pub fn summary(puzzle: &Puzzle, outcome: &Outcome, finding: &Finding) -> String {
    let limit = finding.stopped.map(|stop| format!("{}.\n", stopped(stop))).unwrap_or_default();
    let solution = match &outcome.answer.verdict {
        Verdict::Solved { solution, .. } => &solution.states[0],
        Verdict::Unsolvable { reason } => {
            let conflict = listed(puzzle, finding.conflict.as_deref().unwrap_or_default());
            return format!("{limit}Unsolvable. {}:\n{conflict}", sentence(reason).trim_end_matches('.'));
        }
        Verdict::Unknown => return format!("{limit}The search did not finish.\n"),
    };
    let uniqueness = match &finding.second {
        _ if outcome.counts.is_some() => String::new(),
        Some(None) => "Solved, and the solution is the only one.\n".into(),
        Some(Some(second)) => {
            wrapped(&format!("Solved, but not in just one way. {}", difference(puzzle, solution, second)), "")
        }
        None if finding.best != finding.bound => String::new(),
        None => "Solved. There may be other solutions.\n".into(),
    };
    limit + &objective(puzzle, finding) + &uniqueness
}

fn objective(puzzle: &Puzzle, finding: &Finding) -> String {
    let Some(((objective, best), bound)) = puzzle.rules.logic.objective.zip(finding.best).zip(finding.bound) else {
        return String::new();
    };
    let (extreme, beyond) = if objective.is_maximum { ("greatest", "more") } else { ("least", "less") };
    match best == bound {
        true => format!("The {extreme} value is {best}, proved optimal.\n"),
        false => {
            format!("The {extreme} value found is {best}, not proved optimal. No solution has {beyond} than {bound}.\n")
        }
    }
}

fn difference(puzzle: &Puzzle, solution: &[u16], second: &[u16]) -> String {
    let differing = puzzle
        .rules
        .logic
        .visible
        .iter()
        .filter(|&&place| solution[place as usize] != second[place as usize])
        .collect_vec();
    let named =
        differing.iter().take(MOST_DIFFERENCES).map(|&&place| entry(puzzle, place, second[place as usize])).join(", ");
    match differing.len().saturating_sub(MOST_DIFFERENCES) {
        0 => format!("A second solution has {named}."),
        more => format!("A second solution has {named}, and differs in {}.", counted(more, "more place")),
    }
}

pub fn picture(puzzle: &Puzzle, artist: &Artist, solution: &[u16]) -> Picture {
    artist.draw_sheet(&puzzle.sheet(), &solution.iter().copied().map(Some).collect_vec())
}

/// The deductions, the picture, and last the statements that `verify` reads.
pub fn body(puzzle: &Puzzle, artist: &Artist, solution: &Solution, finding: &Finding, style: Style) -> Styled {
    let picture = picture(puzzle, artist, &solution.states[0]);
    let is_unforced =
        style.steps && finding.deductions.is_empty() && finding.stopped.is_none() && finding.second.is_some();
    let steps =
        if is_unforced { "Nothing forces any place, so there are no steps.\n".into() } else { steps(puzzle, finding) };
    let mut text = Styled::from(steps + "\n") + picture.text();
    let drawn = picture.places().sorted_unstable().collect_vec();
    if !style.is_brief || puzzle.rules.logic.visible.iter().any(|place| drawn.binary_search(place).is_err()) {
        text += format!("\n{}", solution.text);
    }
    text
}

/// Deductions in a row that have the same reasons are one step, and so are the places that clues give outright.
pub fn steps(puzzle: &Puzzle, finding: &Finding) -> String {
    let Some(difficulty) = finding.deductions.iter().map(|deduction| deduction.because.len()).max() else {
        return String::new();
    };
    let givens = puzzle.givens();
    let reasoned =
        finding.deductions.iter().filter(|deduction| givens[deduction.place as usize].is_none()).collect_vec();
    let mut text = match finding.stopped {
        Some(_) => format!("\nThe difficulty is at least {difficulty}.\n"),
        None => format!("\nThe difficulty is {difficulty}: no step needs more rules and clues than that.\n"),
    };
    if reasoned.len() < finding.deductions.len() {
        text += &format!("The clues give {} outright.\n", counted(finding.deductions.len() - reasoned.len(), "place"));
    }
    text.push('\n');
    for (number, step) in (1..).zip(reasoned.chunk_by(|a, b| a.because == b.because)) {
        let entries = step.iter().map(|deduction| entry(puzzle, deduction.place, deduction.position)).join(", ");
        text += &wrapped(&format!("{number}. {entries}"), "     ");
        text.extend(because(puzzle, step[0]).iter().map(|reason| format!("     - {reason}\n")));
    }
    match puzzle.rules.logic.visible.len() - finding.deductions.len() {
        0 => text,
        open if finding.stopped.is_some() => text + &format!("The steps for {} are missing.\n", counted(open, "place")),
        open => {
            text + &format!(
                "Nothing forces the other {}.\n",
                if open == 1 { "place".into() } else { grouped(open) + " places" }
            )
        }
    }
}

pub fn because(puzzle: &Puzzle, deduction: &Deduction) -> Vec<String> {
    match &deduction.because[..] {
        [] => vec!["it can have no other value".into()],
        conditions => puzzle.reasons(conditions).into_iter().map(|reason| reason.text).collect(),
    }
}

/// Adds to the fields that every class has.
pub fn add_finding(object: &mut Value, puzzle: &Puzzle, outcome: &Outcome, finding: &Finding, steps: bool) {
    if let Some(conflict) = &finding.conflict {
        object["conflict"] = reasons_json(puzzle, conflict);
    }
    let Some(solution) = &finding.solution else { return };
    object["final"] = json!(puzzle.state_text(solution));
    let is_one = outcome.counts.as_ref().map(|counts| counts.solutions == Count::Finite(1u8.into()));
    if let Some(is_unique) = is_one.or(finding.second.as_ref().map(Option::is_none)) {
        object["unique"] = json!(is_unique);
    }
    if let Some(Some(second)) = &finding.second {
        object["second"] = json!(puzzle.state_text(second));
    }
    if let Some((best, bound)) = finding.best.zip(finding.bound) {
        object["best"] = json!(best);
        object["bound"] = json!(bound);
        object["optimal"] = json!(best == bound);
    }
    if steps {
        let deduction = |deduction: &Deduction| {
            let place = &puzzle.rules.places[deduction.place as usize];
            let value = &place.domain[deduction.position as usize];
            json!({"place": place.name, "value": value, "because": reasons_json(puzzle, &deduction.because)})
        };
        object["deductions"] = finding.deductions.iter().map(deduction).collect();
        if finding.stopped.is_none() && finding.second.is_some() {
            object["difficulty"] = json!(outcome.difficulty().unwrap_or(0));
        }
    }
}
