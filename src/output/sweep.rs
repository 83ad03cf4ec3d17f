//! The table of a sweep or batch, written a line at a time as its results come in.
//!
//! Two swept parameters give a grid with one figure in each cell. Anything else gives one row for each case.

use super::{grouped, table};
use crate::driver::{Explored, Outcome};
use crate::odds::{Number, Question};
use crate::search::logic::Finding;
use crate::search::{Count, Verdict};

/// The least width of a column of figures.
const WIDTH: usize = 4;

pub struct Sweep {
    /// What varies, with its values.
    axes: Vec<(String, Vec<String>)>,
    widths: Vec<usize>,
    /// The row of the grid that is being filled.
    row: Vec<String>,
    legend: Vec<&'static str>,
}

/// What the table says of one case. The first figure is the one that a grid shows.
pub struct Entry {
    figures: Vec<(&'static str, String)>,
    /// The moves, in a table that shows them.
    moves: Option<String>,
    legend: Option<&'static str>,
}

const UNSOLVABLE: &str = "-  unsolvable";
const UNPROVED: &str = "<=  a solution that is not proved optimal";
const UNPROVED_CHANCE: &str = ">=  a strategy that is not proved optimal";
const UNKNOWN: &str = "?  not known";

impl Entry {
    pub fn of_outcome(outcome: &Outcome, is_count: bool) -> Self {
        let worth = outcome.odds.as_ref().and_then(|odds| odds.worth.as_ref());
        let figure =
            |cost: &u64| worth.map_or_else(|| cost.to_string(), |worth| format!("{:.4}", f64::of(&worth.value)));
        let question = outcome.odds.as_ref().map_or(Question::Worst, |odds| odds.question);
        let (cost, legend) = match &outcome.answer.verdict {
            Verdict::Solved { cost, .. } if outcome.is_optimal() => (figure(cost), None),
            Verdict::Solved { cost, .. } if question.is_chance() => {
                (format!(">={}", figure(cost)), Some(UNPROVED_CHANCE))
            }
            Verdict::Solved { cost, .. } => (format!("<={}", figure(cost)), Some(UNPROVED)),
            Verdict::Unsolvable { .. } => ("-".into(), Some(UNSOLVABLE)),
            Verdict::Unknown => ("?".into(), Some(UNKNOWN)),
        };
        if is_count {
            let figure = |count: Option<&Count>| match count {
                Some(Count::Finite(number)) => grouped(number),
                Some(Count::Infinite) => "infinite".into(),
                None => "?".into(),
            };
            let counts = outcome.counts.as_ref();
            let distinct = counts.and_then(|counts| counts.distinct.as_ref());
            let figures =
                vec![("solutions", figure(counts.map(|counts| &counts.solutions))), ("distinct", figure(distinct))];
            return Self { figures, moves: None, legend: distinct.is_none().then_some(UNKNOWN) };
        }
        if let Some(finding) = &outcome.finding {
            return Self::of_finding(finding);
        }
        let moves = match &outcome.answer.verdict {
            Verdict::Solved { solution, .. } if solution.strategy.is_none() => solution.moves.as_deref(),
            _ => None,
        };
        let name = match question {
            Question::Worst => "cost",
            Question::Average => "average",
            Question::Chance { .. } => "chance",
        };
        Self { figures: vec![(name, cost)], moves: moves.map(|moves| moves.join(" ")), legend }
    }

    fn of_finding(finding: &Finding) -> Self {
        let (figure, legend) = match (finding.best, &finding.second) {
            _ if finding.conflict.is_some() => ("-".into(), Some(UNSOLVABLE)),
            _ if finding.solution.is_none() => ("?".into(), Some(UNKNOWN)),
            (Some(best), _) if finding.best == finding.bound => (best.to_string(), None),
            (Some(best), _) => (format!("{best}?"), Some("N? the best that was found, not proved optimal")),
            (None, Some(None)) => ("unique".into(), None),
            (None, Some(Some(_))) => ("several".into(), None),
            (None, None) => ("solved".into(), None),
        };
        Self { figures: vec![("result", figure)], moves: None, legend }
    }

    pub fn of_exploration(explored: &Explored) -> Self {
        let (figures, is_complete) = match explored {
            Explored::States(found) => {
                let states = found.layers.iter().sum::<u64>() + found.stranded;
                let diameter = found.layers.len().saturating_sub(1);
                (vec![("states", grouped(states)), ("diameter", diameter.to_string())], found.complete)
            }
            Explored::Beliefs(found) => (vec![("beliefs", grouped(found.beliefs))], found.complete),
        };
        let mark = |(name, figure)| (name, if is_complete { figure } else { format!(">={figure}") });
        let legend = (!is_complete).then_some(">=  not explored to the end");
        Self { figures: figures.into_iter().map(mark).collect(), moves: None, legend }
    }
}

impl Sweep {
    pub fn new(axes: Vec<(String, Vec<String>)>) -> Self {
        Self { axes, widths: Vec::new(), row: Vec::new(), legend: Vec::new() }
    }

    /// The lines that this case completes. `position` indexes the values of each axis.
    pub fn add(&mut self, position: &[usize], entry: Entry) -> String {
        self.legend.extend(entry.legend.filter(|legend| !self.legend.contains(legend)));
        let mut text = if self.widths.is_empty() { self.header(&entry) } else { String::new() };
        let values = self.axes.iter().zip(position).map(|((_, values), &index)| values[index].clone());
        let mut cells: Vec<String> = values.collect();
        let mut figures = entry.figures.into_iter().map(|(_, figure)| figure);
        let &[_, column] = position else {
            cells.extend(figures.chain(entry.moves));
            return text + &table::right_aligned_row(&cells, &self.widths);
        };
        if self.row.first() != cells.first() || self.row.len() > column + 1 {
            text += &self.end_row();
            self.row.push(cells.swap_remove(0));
        }
        self.row.resize(column + 1, String::new());
        self.row.extend(figures.next());
        text
    }

    /// The last row, and what the marks mean.
    pub fn finish(&mut self) -> String {
        let row = self.end_row();
        if self.legend.is_empty() { row } else { format!("{row}\n{}\n", self.legend.join("\n")) }
    }

    fn header(&mut self, entry: &Entry) -> String {
        let widest = |(name, values): &(String, Vec<String>)| values.iter().chain([name]).map(String::len).max();
        let (figure, _) = entry.figures[0];
        if let [rows, (name, values)] = &self.axes[..] {
            let corner = format!("{} \\ {name}", rows.0);
            let least = if figure == "cost" { WIDTH } else { 2 * WIDTH };
            let first = widest(rows).unwrap_or(0).max(corner.chars().count());
            self.widths = [first].into_iter().chain(values.iter().map(|value| value.len().max(least))).collect();
            let cells: Vec<String> = [corner].into_iter().chain(values.iter().cloned()).collect();
            return format!("Each cell gives the {figure}.\n\n{}", table::right_aligned_row(&cells, &self.widths));
        }
        let figure_width = |name: &str| if name == "cost" { WIDTH + 1 } else { 3 * WIDTH };
        self.widths = self.axes.iter().filter_map(widest).collect();
        self.widths.extend(entry.figures.iter().map(|(name, _)| figure_width(name)));
        let names = self.axes.iter().map(|(name, _)| name.as_str()).chain(entry.figures.iter().map(|(name, _)| *name));
        format!("\n{}", table::right_aligned_row(&names.map(String::from).collect::<Vec<_>>(), &self.widths))
    }

    fn end_row(&mut self) -> String {
        let row = std::mem::take(&mut self.row);
        if row.is_empty() { String::new() } else { table::right_aligned_row(&row, &self.widths) }
    }
}
