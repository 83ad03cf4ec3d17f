//! Writes the text form.

use super::{Plan, Strategy};

const LINE_WIDTH: usize = 100;

/// Moves between spaces, on lines that each end with a line end. Long moves get a line each.
pub fn moves_text(moves: &[String]) -> String {
    let width = if moves.iter().any(|text| text.len() > LINE_WIDTH / 4) { 0 } else { LINE_WIDTH };
    let mut text = String::new();
    for line in fill(moves.iter().map(String::as_str), " ", width) {
        text.push_str(&line);
        text.push('\n');
    }
    text
}

pub fn strategy_text(strategy: &Strategy) -> String {
    let mut text = String::new();
    if strategy.start != Plan::Go(0) {
        plan_lines("start".into(), &strategy.start, 0, 5, &mut text);
    }
    for (index, step) in strategy.steps.iter().enumerate() {
        let number = format!("{}. ", index + 1);
        plan_lines(format!("{number}{}", step.action), &step.then, index + 1, number.len() + 2, &mut text);
    }
    text
}

/// Finishes `line` with the plan, and writes its branches below at this indentation. `next` is the step that needs
/// no `go`.
fn plan_lines(mut line: String, mut plan: &Plan, next: usize, indentation: usize, text: &mut String) {
    let mut separator = ": ";
    while let Plan::Choose { value, then } = plan {
        line.extend([separator, "choose ", value]);
        separator = "; ";
        plan = then;
    }
    let is_bare_branch = separator == ": " && line.starts_with(' ');
    match plan {
        Plan::Go(step) if *step != next || is_bare_branch => line.extend([separator, "go ", &(step + 1).to_string()]),
        Plan::Done { answer: Some(answer) } => line.extend([separator, "done ", answer]),
        Plan::Done { answer: None } => line.extend([separator, "done"]),
        Plan::GiveUp => line.extend([separator, "give up"]),
        Plan::See { .. } if is_bare_branch => line.push(':'),
        _ => {}
    }
    text.extend([line.as_str(), "\n"]);
    let Plan::See { branches, otherwise } = plan else { return };
    let mut write = |seen: &str, then| {
        plan_lines(format!("{:indentation$}see {seen}", ""), then, next, indentation + 2, text);
    };
    for branch in branches {
        let mut ends = 0;
        branch.then.for_each_end(&mut |_| ends += 1);
        // A long list of values is split over several branches, unless that would repeat further branches.
        let width = if ends == 1 { LINE_WIDTH.saturating_sub(indentation + 25) } else { usize::MAX };
        let values = branch.when.iter().map(|value| match value.as_str() {
            "" => "nothing",
            "nothing" => "(nothing)",
            value => value,
        });
        fill(values, " or ", width).iter().for_each(|seen| write(seen, &branch.then));
    }
    if let Some(otherwise) = otherwise {
        write("else", otherwise);
    }
}

fn fill<'a>(items: impl Iterator<Item = &'a str>, separator: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + separator.len() + item.len() <= width) {
            Some(line) => line.extend([separator, item]),
            None => lines.push(item.to_owned()),
        }
    }
    lines
}
