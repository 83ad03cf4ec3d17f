//! The result of `solve`.

use serde_json::{Value, json};

use super::{counted, counts_moves, grouped, logic, odds, stopped, telling};
use crate::driver::{Outcome, Puzzle, Solution};
use crate::ir::Class;
use crate::odds::Number;
use crate::picture::{Artist, Styled};
use crate::reference::Notation;
use crate::reference::verify::Knowledge;
use crate::search::{Count, Counts, MethodRun, Verdict};
use crate::solution::{FORMAT_VERSION, Strategy, strategy_json};

/// How much to print.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub steps: bool,
    /// A person is reading, so what only `verify` needs may be left out.
    pub is_brief: bool,
}

/// All but the heading.
pub fn text(puzzle: &Puzzle, artist: &Artist, outcome: &Outcome, style: Style) -> Styled {
    Styled::from(verdict(puzzle, outcome)) + body(puzzle, artist, outcome, style)
}

/// All that follows the verdict.
pub fn body(puzzle: &Puzzle, artist: &Artist, outcome: &Outcome, style: Style) -> Styled {
    match (&outcome.answer.verdict, &outcome.finding) {
        (Verdict::Solved { solution, .. }, Some(finding)) => {
            logic::solve::body(puzzle, artist, solution, finding, style)
        }
        (Verdict::Solved { solution, .. }, None) => solution_text(puzzle, artist, outcome, solution, style),
        _ => Styled::default(),
    }
}

/// What was proved, in a line or two.
pub fn verdict(puzzle: &Puzzle, outcome: &Outcome) -> String {
    outcome.counts.as_ref().map(|counts| counts_line(puzzle, counts, outcome.within)).unwrap_or_default()
        + &summary(puzzle, outcome)
}

/// The solution between blank lines, with the states that go with it.
fn solution_text(puzzle: &Puzzle, artist: &Artist, outcome: &Outcome, solution: &Solution, style: Style) -> Styled {
    let Style { steps, is_brief } = style;
    let moves = solution.moves.as_deref().unwrap_or_default();
    let drawn = |title: String, state, moves| Styled::from(format!("\n{title}:\n")) + artist.draw(state, moves).text();
    if let Some(opening) = (is_brief && !steps).then(|| telling::abridged(puzzle, outcome, solution)).flatten() {
        return opening.into();
    } else if let Some(last) = solution.states.last().filter(|_| puzzle.rules.class == Class::Cover && !steps) {
        let listed =
            if is_brief && puzzle.program.board.is_some() { String::new() } else { format!("\n{}", solution.text) };
        return Styled::from("\n".to_owned()) + artist.draw(last, moves).text() + listed;
    }
    let mut text = solution.states.first().map(|start| drawn("Start".into(), start, &[])).unwrap_or_default();
    text += format!("\n{}", solution.text);
    // A move with choices is longer than its letter.
    if moves.len() > 1 && moves.iter().all(|text| text.chars().count() == 1) && Notation::are_lettered(&puzzle.program)
    {
        text += format!("\nAs one word:\n{}\n", moves.concat());
    }
    let sayings = telling::sayings(puzzle, solution);
    if steps {
        for (number, (action, after)) in
            (1..).zip(sayings.as_deref().unwrap_or(moves).iter().zip(solution.states.iter().skip(1)))
        {
            text += drawn(format!("After move {number}, {action}"), after, &moves[..number]);
        }
        for (number, knowledge) in (1..).zip(&solution.knowledge) {
            text += knowledge_text(puzzle, number, knowledge);
        }
        return text;
    }
    text += sayings.map(|sayings| format!("\nIn words:\n{}", telling::numbered(&sayings))).unwrap_or_default();
    if let [_, .., last] = &solution.states[..] {
        text += drawn("End".into(), last, moves);
    }
    text
}

fn knowledge_text(puzzle: &Puzzle, number: usize, knowledge: &Knowledge) -> String {
    let up_to = knowledge.up_to.as_ref().map(|symmetry| format!(", up to `{symmetry}`")).unwrap_or_default();
    let mut text = format!("\nBefore step {number}, {} possible{up_to}:\n", counted(knowledge.count, "state"));
    text.extend(knowledge.examples.iter().map(|example| format!("  {}\n", puzzle.state_text(example))));
    if knowledge.count > knowledge.examples.len() {
        text += &format!("  and {} more\n", grouped(knowledge.count - knowledge.examples.len()));
    }
    text
}

fn summary(puzzle: &Puzzle, outcome: &Outcome) -> String {
    if let Some(finding) = &outcome.finding {
        return logic::solve::summary(puzzle, outcome, finding);
    }
    let rules = &puzzle.rules;
    let is_unit = counts_moves(puzzle);
    let bound = match outcome.answer.lower_bound {
        0 => String::new(),
        bound if is_unit => format!(" Any solution needs at least {}.", counted(bound, "move")),
        bound => format!(" Any solution costs at least {}.", grouped(bound)),
    };
    let limit = outcome.answer.stopped.map(|stop| format!("{}.\n", stopped(stop))).unwrap_or_default();
    if let Some(odds) = outcome.odds.as_ref().filter(|_| !outcome.is_unsolvable()) {
        return limit + &odds::summary(puzzle, outcome, odds);
    }
    match &outcome.answer.verdict {
        Verdict::Solved { cost, .. } if let Some(packed) = telling::packed(puzzle, *cost) => limit + &packed,
        Verdict::Solved { cost, .. } => {
            let amount = if puzzle.program.board.is_some() {
                format!("with {}", counted(cost, "piece"))
            } else if is_unit {
                format!("in {}", counted(cost, "move"))
            } else {
                format!("at a cost of {}", grouped(cost))
            };
            let worst = if rules.class == Class::Belief { " at worst" } else { "" };
            let proof = if outcome.is_optimal() { optimal(puzzle) } else { format!("not proved optimal.{bound}") };
            format!("{limit}Solved {amount}{worst}, {proof}\n")
        }
        Verdict::Unsolvable { reason } => match outcome.within {
            Some(most) => format!("No solution: there is none within {most}. {}\n", sentence(reason)),
            None => format!("Unsolvable. {}\n", sentence(reason)),
        },
        Verdict::Unknown => format!("{limit}The search did not finish.{bound}\n"),
    }
}

pub(super) fn optimal(puzzle: &Puzzle) -> String {
    format!("proved optimal{}.", if puzzle.opening.is_some() { " for this opening" } else { "" })
}

/// With a capital and a full stop.
pub fn sentence(words: &str) -> String {
    let mut letters = words.trim().chars();
    let text: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    if text.is_empty() || text.ends_with('.') || text.contains('\n') { text } else { text + "." }
}

fn counts_line(puzzle: &Puzzle, counts: &Counts, within: Option<u64>) -> String {
    let noun = if puzzle.rules.class == Class::Path && within.is_none() { "cheapest solution" } else { "solution" };
    let solutions = match &counts.solutions {
        Count::Finite(number) => {
            counted(number, noun) + &within.map(|most| format!(" within {most}")).unwrap_or_default()
        }
        Count::Infinite => format!("Infinitely many {noun}s, since a cycle of moves is free"),
    };
    match counts.distinct.as_ref().filter(|_| !puzzle.symmetries.generators.is_empty()) {
        Some(Count::Finite(distinct)) => format!("{solutions}, {} distinct under symmetry.\n", grouped(distinct)),
        _ => format!("{solutions}.\n"),
    }
}

pub fn json(puzzle: &Puzzle, outcome: &Outcome, steps: bool) -> Value {
    let answer = &outcome.answer;
    let status = match answer.verdict {
        Verdict::Solved { .. } => "solved",
        Verdict::Unsolvable { .. } => "unsolvable",
        Verdict::Unknown => "unknown",
    };
    let mut object =
        json!({"status": status, "backend": puzzle.backend.to_string(), "params": super::json::params(puzzle)});
    if let Some(scramble) = &puzzle.scramble {
        object["scramble"] = json!(scramble);
    }
    if let Some(opening) = &puzzle.opening {
        object["opening"] = json!(opening.text);
    }
    if let Some(most) = outcome.within {
        object["within"] = json!(most);
    }
    if let Some(counts) = &outcome.counts {
        object["solutions"] = json!(super::json::count(&counts.solutions));
        if let Some(distinct) = &counts.distinct {
            object["distinct"] = json!(super::json::count(distinct));
        }
    }
    if let Verdict::Unsolvable { reason } = &answer.verdict {
        object["reason"] = json!(reason);
    }
    if let Some(stop) = answer.stopped {
        object["stopped"] = json!(super::json::stop(stop));
    }
    match &outcome.finding {
        Some(finding) => logic::solve::add_finding(&mut object, puzzle, outcome, finding, steps),
        None => add_play(&mut object, puzzle, outcome, steps),
    }
    let strategy =
        if let Verdict::Solved { solution, .. } = &answer.verdict { solution.strategy.as_ref() } else { None };
    object["format_version"] = json!(strategy.map_or(FORMAT_VERSION, Strategy::format_version));
    let run = |run: &MethodRun| json!({"name": run.name, "work": run.work, "out_of_room": run.ran_out_of_room});
    object["stats"] = json!({"nodes": answer.nodes, "methods": answer.methods.iter().map(run).collect::<Value>()});
    object
}

/// The fields of a puzzle with moves.
fn add_play(object: &mut Value, puzzle: &Puzzle, outcome: &Outcome, steps: bool) {
    let answer = &outcome.answer;
    if let Verdict::Solved { cost, .. } = &answer.verdict {
        match outcome.odds.as_ref().and_then(|odds| Some((odds.question, odds.worth.as_ref()?))) {
            Some((question, worth)) => odds::add_worth(object, question, worth),
            None => object["cost"] = json!(cost),
        }
        object["optimal"] = json!(outcome.is_optimal());
    }
    match &outcome.odds {
        _ if outcome.is_unsolvable() => {}
        Some(odds) => object["bound"] = json!(f64::of(&odds.bound)),
        None => object["lower_bound"] = json!(answer.lower_bound),
    }
    if puzzle.rules.class != Class::Belief {
        object["start"] = json!(puzzle.state_text(puzzle.start()));
    }
    if let Verdict::Solved { solution, .. } = &answer.verdict {
        add_solution(object, puzzle, solution, steps);
    }
}

fn add_solution(object: &mut Value, puzzle: &Puzzle, solution: &Solution, steps: bool) {
    if let Some(last) = solution.states.last() {
        object["final"] = json!(puzzle.state_text(last));
    }
    if let Some(moves) = &solution.moves {
        object["moves"] = json!(moves);
    }
    if let Some(strategy) = &solution.strategy {
        object["strategy"] = strategy_json(strategy);
    }
    let texts = |states: &[Vec<u16>]| states.iter().map(|state| puzzle.state_text(state)).collect::<Value>();
    if steps && !solution.states.is_empty() {
        object["steps"] = texts(&solution.states[1..]);
    } else if steps {
        let entry =
            |knowledge: &Knowledge| json!({"possible": knowledge.count, "examples": texts(&knowledge.examples)});
        object["knowledge"] = solution.knowledge.iter().map(entry).collect();
    }
}
