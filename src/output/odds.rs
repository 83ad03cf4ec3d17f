//! Averages and chances, as `solve` and `verify` give them.

use serde_json::{Value, json};

use super::{counted, counts_moves, grouped, table};
use crate::driver::{Odds, Outcome, Puzzle};
use crate::odds::{Fraction, Number, Question};
use crate::reference::verify::{Spread, Worth};

/// A fraction is left out if its numerator or denominator has more digits.
const MOST_DIGITS: usize = 1000;
/// A longer one gets a line of its own.
const LONGEST_INLINE: usize = 40;
const DECIMALS: usize = 9;
const MOST_ROWS: usize = 30;
/// The table of an endless strategy stops when less than this is left.
const LEAST_REST: f64 = 0.001;

/// What was found of a puzzle that is not proved unsolvable.
pub fn summary(puzzle: &Puzzle, outcome: &Outcome, Odds { question, bound, worth }: &Odds) -> String {
    let bound = match question {
        Question::Chance { .. } => format!(" No strategy has a chance above {}.", rounded(bound, f64::ceil)),
        _ => format!(" No strategy averages less than {}.", rounded(bound, f64::floor)),
    };
    let Some(worth) = worth else { return format!("The search did not finish.{bound}\n") };
    let proof =
        if outcome.is_optimal() { super::solve::optimal(puzzle) } else { format!("not proved optimal.{bound}") };
    let endless = "A player may come to believe endlessly many things, and then no strategy need meet the bound.\n";
    let note = if outcome.is_optimal() || !outcome.answer.may_never_meet() { "" } else { endless };
    format!("Solved {}, {proof}\n{note}{}", amount(puzzle, *question, worth), details(puzzle, *question, worth))
}

/// As in "in 3/2 = 1.5 moves on average".
pub fn amount(puzzle: &Puzzle, question: Question, worth: &Worth) -> String {
    let figure = match fraction(worth).filter(|text| text.len() <= LONGEST_INLINE) {
        Some(whole) if worth.value.is_int() => whole,
        Some(fraction) => format!("{fraction} = {}", decimal(&worth.value)),
        None => decimal(&worth.value),
    };
    match (question, counts_moves(puzzle)) {
        (Question::Chance { within: Some(most) }, true) => {
            format!("within {} with a chance of {figure}", counted(most, "move"))
        }
        (Question::Chance { within: Some(most) }, false) => {
            format!("within a cost of {} with a chance of {figure}", grouped(most))
        }
        (Question::Chance { within: None }, _) => format!("with a chance of {figure}"),
        (_, true) => format!("in {figure} move{} on average", if worth.value.is_one() { "" } else { "s" }),
        (_, false) => format!("at a cost of {figure} on average"),
    }
}

/// A long fraction, the worst case, and how the plays spread.
pub fn details(puzzle: &Puzzle, question: Question, worth: &Worth) -> String {
    let exactly =
        fraction(worth).filter(|text| text.len() > LONGEST_INLINE).map(|text| format!("Exactly, that is {text}.\n"));
    let worst = match worth.worst {
        Some(worst) if counts_moves(puzzle) => format!("No play takes more than {}.", counted(worst, "move")),
        Some(worst) => format!("No play costs more than {}.", grouped(worst)),
        None => "A play can go on for any length of time.".into(),
    };
    let lost = if question.is_chance() { f64::of(&question.figure(&worth.value)) } else { 0.0 };
    format!("{}{worst}\n\n{}", exactly.unwrap_or_default(), spread(puzzle, &worth.spread, lost))
}

pub fn spread(puzzle: &Puzzle, Spread { wins, plays }: &Spread, lost: f64) -> String {
    let mut shares = Vec::new();
    let mut rest = 1.0 - lost;
    for (number, (cost, &share)) in wins.iter().enumerate() {
        let is_tail = number == MOST_ROWS || rest < LEAST_REST && plays.is_none();
        if is_tail && number + 1 < wins.len() {
            shares.push(("more".into(), rest));
            break;
        }
        shares.push((grouped(cost), share));
        rest -= share;
    }
    shares.extend((lost > 0.0).then(|| ("lost".into(), lost)));
    let row = |(cost, share): (String, f64)| {
        let count = plays.map(|plays| grouped((share * plays as f64).round() as u64));
        [String::new(), cost].into_iter().chain(count).chain([format!("{:.1}%", share.max(0.0) * 100.0)]).collect()
    };
    let titles = ["", if counts_moves(puzzle) { "moves" } else { "cost" }]
        .into_iter()
        .chain(plays.map(|_| "plays"))
        .chain(["share"]);
    table::right_aligned([titles.map(String::from).collect()].into_iter().chain(shares.into_iter().map(row)))
}

pub fn add_worth(object: &mut Value, question: Question, worth: &Worth) {
    let name = if question.is_chance() { "chance" } else { "average" };
    object[name] = json!(f64::of(&worth.value));
    if let Some(fraction) = fraction(worth) {
        object[format!("{name}_fraction")] = json!(fraction);
    }
    if let Some(worst) = worth.worst {
        object["cost"] = json!(worst);
    }
}

fn fraction(worth: &Worth) -> Option<String> {
    let text = worth.is_exact.then(|| worth.value.to_string())?;
    text.split('/').all(|number| number.len() <= MOST_DIGITS).then_some(text)
}

fn decimal(number: &Fraction) -> String {
    rounded(number, f64::round)
}

fn rounded(number: &Fraction, round: fn(f64) -> f64) -> String {
    let scale = 10u64.pow(DECIMALS as u32);
    match round(f64::of(&(number * Fraction::from(scale)))) / scale as f64 {
        0.0 if f64::of(number) > 0.0 => format!("{:.3e}", f64::of(number)),
        rounded => format!("{rounded:.DECIMALS$}").trim_end_matches('0').trim_end_matches('.').into(),
    }
}
