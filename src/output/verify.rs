//! The result of `verify`.

use serde_json::{Value, json};

use super::solve::sentence;
use super::{grouped, odds};
use crate::driver::Puzzle;
use crate::ir::Class;
use crate::reference::verify::{Defeat, Judgement, Played};

/// A longer play is shown without its beginning.
const LONGEST_PLAY: usize = 50;

pub fn text(puzzle: &Puzzle, judgement: &Judgement) -> String {
    let is_hidden = puzzle.rules.class == Class::Belief;
    match judgement {
        Judgement::Marked(marks) => super::logic::verify::text(puzzle, marks),
        Judgement::Valid { cost } if is_hidden => {
            format!("Valid: it always wins, at a cost of {} at worst.\n", grouped(cost))
        }
        Judgement::Valid { cost } => format!("Valid: it wins at a cost of {}.\n", grouped(cost)),
        Judgement::TooDear { cost, most } => {
            format!("Invalid. It wins, but can cost {}, which is more than {}.\n", grouped(cost), grouped(most))
        }
        Judgement::Weighed(worth) => {
            let question = puzzle.question;
            format!(
                "Valid: it wins {}.\n{}",
                odds::amount(puzzle, question, worth),
                odds::details(puzzle, question, worth)
            )
        }
        Judgement::Invalid(defeat) => {
            let lead = if is_hidden { "This play defeats it" } else { "The play" };
            let mut text = format!("Invalid. {}\n\n{lead}:\n", sentence(&defeat.fault));
            text += &format!("start\n     {}\n", puzzle.state_text(&defeat.state));
            let skipped = defeat.steps.len().saturating_sub(LONGEST_PLAY);
            if skipped > 0 {
                text += &format!("({} earlier moves are left out)\n", grouped(skipped));
            }
            text + &defeat.steps[skipped..].iter().map(|step| step_text(puzzle, step)).collect::<String>()
        }
    }
}

fn step_text(puzzle: &Puzzle, step: &Played) -> String {
    let mut text = format!("{}. {}", step.number, step.action);
    for (word, values) in [("secretly", &step.secret), ("see", &step.saw), ("choose", &step.chose)] {
        text.extend(values.iter().map(|value| format!("; {word} {value}")));
    }
    let state = step.state.as_ref().map(|state| format!("     {}\n", puzzle.state_text(state)));
    format!("{text}\n{}", state.unwrap_or_default())
}

pub fn json(puzzle: &Puzzle, judgement: &Judgement) -> Value {
    match judgement {
        Judgement::Marked(marks) => super::logic::verify::json(puzzle, marks),
        Judgement::Valid { cost } => json!({"valid": true, "cost": cost}),
        Judgement::Weighed(worth) => {
            let mut object = json!({"valid": true});
            odds::add_worth(&mut object, puzzle.question, worth);
            object
        }
        Judgement::TooDear { cost, most } => json!({"valid": false, "cost": cost, "within": most}),
        Judgement::Invalid(defeat) => json!({"valid": false, "play": play_json(puzzle, defeat)}),
    }
}

/// A move that could not be finished keeps the state in which it began.
fn play_json(puzzle: &Puzzle, defeat: &Defeat) -> Value {
    let mut state = &defeat.state;
    let steps = defeat.steps.iter().map(|step| {
        state = step.state.as_ref().unwrap_or(state);
        json!({
            "id": step.number,
            "move": step.action,
            "secret": step.secret,
            "saw": step.saw,
            "chose": step.chose,
            "state": puzzle.state_text(state),
        })
    });
    json!({"state": puzzle.state_text(&defeat.state), "steps": steps.collect::<Value>(), "fault": defeat.fault})
}
