//! Answers as users store them. They hold only text in `.puz` notation, so that the search that writes one and the
//! interpreter that checks it share nothing else.

mod json;
mod moves;
mod read;
mod scan;
mod slides;
mod strategy;
mod unknowns;
mod write;

use rustc_hash::FxHashMap;

pub use json::{FORMAT_VERSION, strategy_json};
pub use moves::{Term, read_moves, read_terms};
pub use scan::{MoveText, Reading, Vocabulary, comma_separated};
pub use slides::{BuildingStep, Level, Offset, Slide, building_steps};
pub use strategy::{Branch, Plan, Strategy, StrategyStep, asked};
pub use unknowns::{SOLUTION_HEADING, Statements, find_statements};
pub use write::{moves_text, strategy_text};

use crate::diagnostic::{Code, Diagnostic, Source, Span};

/// A solution as it was read. A list of moves is a strategy without branches.
#[derive(Clone, Debug)]
pub struct Written {
    pub strategy: Strategy,
    /// The number that each step was given. They rise, but may leave gaps.
    pub numbers: Vec<u64>,
    /// Whether it was a plain list of moves.
    pub is_list: bool,
    /// Where each move and each value first appears.
    pub spans: FxHashMap<String, Span>,
    /// The first thing in it that only chance allows, as a mistake against an adversary.
    pub gamble: Option<Diagnostic>,
}

/// Reads a solution as `solve` prints it, in text or JSON, or as a person types it.
pub fn read(source: &Source, vocabulary: &dyn Vocabulary) -> Result<Written, Diagnostic> {
    let text = source.text.trim_start();
    // `[R, U]` is a commutator.
    let is_array = text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['"', ']', '{']));
    if (is_array || text.starts_with('{')) && vocabulary.name_length(text) == 0 {
        json::read(source, vocabulary)
    } else {
        read::read(source, vocabulary)
    }
}

impl Written {
    fn empty() -> Self {
        let strategy = Strategy { start: Plan::Done { answer: None }, steps: Vec::new() };
        Self { strategy, numbers: Vec::new(), is_list: false, spans: FxHashMap::default(), gamble: None }
    }

    fn list(moves: Vec<MoveText>) -> Self {
        let mut written = Self { is_list: true, ..Self::empty() };
        let count = moves.len();
        let go = |step| if step < count { Plan::Go(step) } else { Plan::Done { answer: None } };
        written.strategy.start = go(0);
        for (step, text) in moves.into_iter().enumerate() {
            written.add_step(step as u64 + 1, text, go(step + 1));
        }
        written
    }

    /// Choices written after the move are answered before the rest of the plan.
    fn add_step(&mut self, number: u64, text: MoveText, mut then: Plan) {
        for (value, span) in text.choices.into_iter().rev() {
            then = Plan::Choose { value: self.mention(&value, span), then: Box::new(then) };
        }
        let action = self.mention(&text.action, text.span);
        self.numbers.push(number);
        self.strategy.steps.push(StrategyStep { action, left: None, then });
    }

    /// The plan `go number`, from the step with index `from` or from the start.
    fn jump(&mut self, numbers: &[u64], from: Option<usize>, number: u64, span: Span) -> Result<Plan, Diagnostic> {
        let missing = |_| mistake(format!("there is no step {number}"), span, "this leads nowhere");
        let target = numbers.binary_search(&number).map_err(missing)?;
        if Some(target) <= from {
            self.gamble.get_or_insert_with(|| {
            mistake(format!("the jump to step {number} does not go forward"), span, "this could loop")
                .help("repeat the steps further down, so that the strategy always ends; or verify it with `--average` or `--chance`")
        });
        }
        Ok(Plan::Go(target))
    }

    fn give_up(&mut self, span: Span) -> Plan {
        self.gamble.get_or_insert_with(|| {
            mistake("a strategy that must always win cannot give up", span, "this loses")
                .help("verify it with `--chance`")
        });
        Plan::GiveUp
    }

    fn mention(&mut self, text: &str, span: Span) -> String {
        if !self.spans.contains_key(text) {
            self.spans.insert(text.to_owned(), span);
        }
        text.to_owned()
    }
}

/// Plans nest no deeper than this.
const DEPTH_LIMIT: usize = 1000;

fn mistake(message: impl Into<String>, span: Span, label: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::WrongSolution, message).label(span, label)
}

fn check_number(numbers: &[u64], number: u64, span: Span) -> Result<(), Diagnostic> {
    let last = numbers.last().copied().unwrap_or(0);
    if number > last {
        return Ok(());
    }
    Err(mistake(format!("step {number} is out of order"), span, format!("this must be at least {}", last as u128 + 1))
        .help("number the steps 1, 2, 3 and so on"))
}
