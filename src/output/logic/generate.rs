//! The result of `generate`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::driver::logic::{Generated, GivenUp, Wishes};
use crate::meaning::logic::Condition;
use crate::output::{LINE_WIDTH, counted, grouped, wrapped};
use crate::picture::Picture;
use crate::solution::comma_separated;

/// A `start` block under comments, so that it can be added to the file as it is.
pub fn text(generated: &Generated, picture: &Picture, is_named: bool) -> String {
    let drawing = picture.text().render(false);
    let comments = [caption(generated), String::new()].into_iter().chain(drawing.lines().map(String::from));
    let name = if is_named { format!("seed_{} ", generated.seed) } else { String::new() };
    let statements = generated.statements.iter().map(|statement| broken_between_clues(statement)).join("");
    format!(
        "\n{}start {name}{{\n{statements}}}\n",
        comments.map(|line| format!("# {line}").trim_end().to_owned() + "\n").join("")
    )
}

pub fn caption(generated: &Generated) -> String {
    let difficulty = generated.outcome.difficulty().map(|difficulty| format!(", difficulty {difficulty}"));
    format!("Seed {}: {}{}", generated.seed, counted(clues(generated), "clue"), difficulty.unwrap_or_default())
}

fn clues(generated: &Generated) -> usize {
    generated.puzzle.program.sheet.conditions.iter().filter(|condition| matches!(condition, Condition::Clue(_))).count()
}

fn broken_between_clues(statement: &str) -> String {
    let Some((head, clues)) = statement.strip_suffix(']').and_then(|it| it.split_once("= [")) else {
        return format!("    {statement}\n");
    };
    let mut lines = vec![format!("    {head}= [")];
    for (at, clue) in comma_separated(clues).into_iter().map(|range| clues[range].trim()).enumerate() {
        match lines.last_mut().filter(|line| at == 0 || line.len() + clue.len() < LINE_WIDTH) {
            Some(line) => line.extend([clue, ", "]),
            None => lines.push(format!("        {clue}, ")),
        }
    }
    format!("{}]\n", lines.iter().map(|line| line.trim_end()).join("\n").trim_end_matches(','))
}

pub fn json(generated: &Generated) -> Value {
    let Generated { seed, statements, puzzle, outcome } = generated;
    let mut object =
        json!({"status": "generated", "seed": seed, "start": statements.join("; "), "clues": clues(generated)});
    object["params"] = crate::output::json::params(puzzle);
    object["final"] =
        json!(outcome.finding.as_ref().and_then(|finding| Some(puzzle.state_text(finding.solution.as_ref()?))));
    if let Some(difficulty) = outcome.difficulty() {
        object["difficulty"] = json!(difficulty);
    }
    object
}

pub fn given_up(seed: u64, wishes: &Wishes, GivenUp { attempts, difficulties }: &GivenUp) -> String {
    let most = wishes.difficulty.as_ref().map_or(usize::MAX, |wanted| *wanted.end());
    let cause = match difficulties.iter().filter(|&&difficulty| difficulty < most).max() {
        _ if difficulties.is_empty() => {
            "All the clues together never fixed one. Declare a `clue` that tells more.".into()
        }
        Some(hardest) => format!("None was as hard as was asked: those below it reached {hardest}."),
        None => "With no clue to spare, each was harder than was asked.".into(),
    };
    wrapped(&format!("No puzzle was found for seed {seed}, in {} random solutions. {cause}", grouped(attempts)), "")
}
