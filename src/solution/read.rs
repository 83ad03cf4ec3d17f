//! Reads the text form: a list of moves, or numbered steps with indented branches.

use std::iter::Peekable;
use std::ops::Range;
use std::vec::IntoIter;

use rustc_hash::FxHashMap;

use super::moves::read_moves;
use super::scan::{MoveText, Scanner, Vocabulary, is_line_end};
use super::{Branch, DEPTH_LIMIT, Plan, Written, check_number, mistake};
use crate::diagnostic::{Diagnostic, Source, Span};

pub(super) fn read(source: &Source, vocabulary: &dyn Vocabulary) -> Result<Written, Diagnostic> {
    let range = solution_part(&source.text);
    if !has_steps(Scanner::new(source, range.clone(), vocabulary), vocabulary) {
        return Ok(Written::list(read_moves(source, range, vocabulary)?));
    }
    let mut scanner = Scanner::new(source, range, vocabulary);
    let mut start = Vec::new();
    let mut steps: Vec<(MoveText, Vec<Line>)> = Vec::new();
    let mut numbers = Vec::new();
    scanner.skip_lines();
    if scanner.eat_word("start") {
        start = block(&mut scanner)?;
    }
    while !scanner.rest().is_empty() {
        let at = scanner.at;
        let number = step_number(&mut scanner).ok_or_else(|| too_large(scanner.span_from(at)))?;
        check_number(&numbers, number, scanner.span_from(at))?;
        numbers.push(number);
        scanner.skip_spaces();
        steps.push((scanner.one_move()?, block(&mut scanner)?));
    }

    let mut written = Written::empty();
    written.strategy.start = Builder::plan(&mut written, &numbers, None, start)?;
    for (index, (text, lines)) in steps.into_iter().enumerate() {
        let then = Builder::plan(&mut written, &numbers, Some(index), lines)?;
        written.add_step(numbers[index], text, then);
    }
    Ok(written)
}

/// From a line `Moves:` or `Strategy:` to the next blank line, or else everything.
fn solution_part(text: &str) -> Range<usize> {
    let mut start = None;
    let mut at = 0;
    for line in text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' }) {
        match start {
            Some(start) if line.trim().is_empty() => return start..at,
            Some(_) => {}
            None => {
                let after = ["Moves:", "Strategy:"].iter().find_map(|heading| line.trim_start().strip_prefix(heading));
                start = after.map(|after| at + line.len() - after.len());
            }
        }
        at += line.len();
    }
    start.unwrap_or(0)..text.len()
}

/// `start` alone could be a move, so it counts only if a branch or a step follows.
fn has_steps(mut scanner: Scanner, vocabulary: &dyn Vocabulary) -> bool {
    scanner.skip_lines();
    if scanner.eat_word("start") {
        scanner.skip_lines();
        return scanner.eat(":") || scanner.at_word("see") || at_step(&scanner);
    }
    at_step(&scanner) && !scanner.rest()[..vocabulary.name_length(scanner.rest())].contains('.')
}

fn at_step(scanner: &Scanner) -> bool {
    let after = scanner.rest().trim_start_matches(|letter: char| letter.is_ascii_digit());
    after.len() < scanner.rest().len() && after.starts_with('.')
}

fn step_number(scanner: &mut Scanner) -> Option<u64> {
    let digits = scanner.skip_while(|letter| letter.is_ascii_digit());
    scanner.eat(".");
    digits.parse().ok()
}

fn too_large(span: Span) -> Diagnostic {
    mistake("the number of a step is missing or too large", span, "a number was expected")
}

struct Line {
    /// `None` for the rest of the line of the move itself.
    indentation: Option<usize>,
    items: Vec<(Item, Span)>,
}

enum Item {
    /// No values stand for `else`.
    See(Vec<(String, Span)>),
    Choose(String, Span),
    Go(u64),
    Done(Option<(String, Span)>),
    GiveUp,
}

/// All that follows a move, up to the next step.
fn block(scanner: &mut Scanner) -> Result<Vec<Line>, Diagnostic> {
    let mut lines = vec![Line { indentation: None, items: items(scanner, Vec::new())? }];
    loop {
        let indentation = Some(scanner.skip_lines());
        if scanner.rest().is_empty() || at_step(scanner) {
            return Ok(lines);
        }
        let first = item(scanner)?;
        lines.push(Line { indentation, items: items(scanner, vec![first])? });
    }
}

/// The rest of a line.
fn items(scanner: &mut Scanner, mut items: Vec<(Item, Span)>) -> Result<Vec<(Item, Span)>, Diagnostic> {
    while !scanner.line_ends() {
        if !scanner.eat(":") && !scanner.eat(";") {
            return Err(mistake("this line should have ended", scanner.next_span(), "unexpected")
                .help("a step makes one move; put `:` or `;` before `see`, `choose`, `go` and `done`"));
        }
        if !scanner.line_ends() {
            items.push(item(scanner)?);
        }
    }
    Ok(items)
}

fn item(scanner: &mut Scanner) -> Result<(Item, Span), Diagnostic> {
    let ends = |scanner: &Scanner| {
        scanner.comment_mark().is_some()
            || scanner.rest().starts_with(|letter| ":;".contains(letter) || is_line_end(letter))
    };
    let start = scanner.at;
    let item = if scanner.eat_word("see") {
        scanner.skip_spaces();
        let mut values = Vec::new();
        let mut more = !scanner.eat_word("else");
        while more {
            let (text, span) = scanner.value(|scanner| ends(scanner) || scanner.at_word("or"))?;
            values.push((if text == "nothing" { String::new() } else { text }, span));
            more = scanner.eat_word("or");
        }
        Item::See(values)
    } else if scanner.eat_word("choose") {
        let (text, span) = scanner.value(ends)?;
        Item::Choose(text, span)
    } else if scanner.eat_word("go") {
        scanner.skip_spaces();
        Item::Go(step_number(scanner).ok_or_else(|| too_large(scanner.span_from(start)))?)
    } else if scanner.eat_word("give") {
        scanner.skip_spaces();
        if !scanner.eat_word("up") {
            return Err(mistake("`give` must be followed by `up`", scanner.span_from(start), "write `give up`"));
        }
        Item::GiveUp
    } else if scanner.eat_word("done") {
        Item::Done(if scanner.line_ends() || ends(scanner) { None } else { Some(scanner.value(ends)?) })
    } else {
        return Err(mistake("a step or a branch was expected", scanner.next_span(), "neither begins like this")
            .help("a step begins with its number, as in `2.`; a branch with `see`, `choose`, `go` or `done`"));
    };
    Ok((item, scanner.span_from(start)))
}

/// Turns the lines of one step into its plan.
struct Builder<'a> {
    written: &'a mut Written,
    numbers: &'a [u64],
    step: Option<usize>,
    lines: Peekable<IntoIter<Line>>,
}

type Items = IntoIter<(Item, Span)>;

/// The branches of one `see` so far, with where each value was listed.
#[derive(Default)]
struct Branches {
    branches: Vec<Branch>,
    otherwise: Option<Box<Plan>>,
    listed: FxHashMap<Option<String>, Span>,
}

impl Builder<'_> {
    fn plan(written: &mut Written, numbers: &[u64], step: Option<usize>, lines: Vec<Line>) -> Result<Plan, Diagnostic> {
        let mut builder = Builder { written, numbers, step, lines: lines.into_iter().peekable() };
        let first = builder.lines.next().map_or_else(Vec::new, |line| line.items);
        let plan = builder.chain(first.into_iter(), None, 0)?;
        match builder.lines.next() {
            Some(line) => Err(mistake("this line belongs to no branch", line.items[0].1, "its branch has ended")
                .help("indent a line under the `see` or `choose` that comes before it")),
            None => Ok(plan),
        }
    }

    /// The plan that the rest of a line makes, with the lines that are indented under it.
    fn chain(&mut self, mut items: Items, indentation: Option<usize>, depth: usize) -> Result<Plan, Diagnostic> {
        let Some((item, span)) = items.next() else { return self.below(indentation, depth) };
        if depth > DEPTH_LIMIT {
            return Err(mistake(format!("branches nest more than {DEPTH_LIMIT} deep"), span, "past the limit"));
        }
        let end = match item {
            Item::See(values) => {
                let mut branches = Branches::default();
                let then = self.chain(items, indentation, depth + 1)?;
                self.add_branch(&mut branches, values, span, then)?;
                return Ok(Plan::See { branches: branches.branches, otherwise: branches.otherwise });
            }
            Item::Choose(value, span) => {
                let value = self.written.mention(&value, span);
                return Ok(Plan::Choose { value, then: Box::new(self.chain(items, indentation, depth + 1)?) });
            }
            Item::GiveUp => self.written.give_up(span),
            Item::Go(number) => self.written.jump(self.numbers, self.step, number, span)?,
            Item::Done(answer) => Plan::Done { answer: answer.map(|(text, span)| self.written.mention(&text, span)) },
        };
        match items.next() {
            Some((_, extra)) if end == Plan::GiveUp => {
                Err(mistake("nothing can follow `give up`", extra, "the branch has ended"))
            }
            Some((_, extra)) => Err(mistake("nothing can follow `go` or `done`", extra, "the branch has ended")),
            None => Ok(end),
        }
    }

    fn below(&mut self, indentation: Option<usize>, depth: usize) -> Result<Plan, Diagnostic> {
        let mut branches = Branches::default();
        let is_see = |line: &Line| matches!(line.items[0].0, Item::See(_));
        while let Some(line) = self.lines.next_if(|line| line.indentation > indentation && is_see(line)) {
            let mut items = line.items.into_iter();
            if let Some((Item::See(values), span)) = items.next() {
                if depth > DEPTH_LIMIT {
                    return Err(mistake(format!("branches nest more than {DEPTH_LIMIT} deep"), span, "past the limit"));
                }
                let then = self.chain(items, line.indentation, depth + 1)?;
                self.add_branch(&mut branches, values, span, then)?;
            }
        }
        if !branches.listed.is_empty() {
            return Ok(Plan::See { branches: branches.branches, otherwise: branches.otherwise });
        }
        if let Some(line) = self.lines.next_if(|line| line.indentation > indentation) {
            return self.chain(line.items.into_iter(), indentation, depth);
        }
        let next = self.step.map_or(0, |step| step + 1);
        Ok(if next < self.numbers.len() { Plan::Go(next) } else { Plan::Done { answer: None } })
    }

    fn add_branch(
        &mut self,
        branches: &mut Branches,
        values: Vec<(String, Span)>,
        span: Span,
        then: Plan,
    ) -> Result<(), Diagnostic> {
        let mut list = |value: Option<&String>, span| match branches.listed.insert(value.cloned(), span) {
            Some(first) => Err(mistake("one observation has two branches", span, "again here")
                .label(first, "first here")
                .help("keep one of them, or indent the second if it is about a later observation")),
            None => Ok(()),
        };
        if values.is_empty() {
            list(None, span)?;
            branches.otherwise = Some(Box::new(then));
            return Ok(());
        }
        values.iter().try_for_each(|(value, span)| list(Some(value), *span))?;
        let when = values.iter().map(|(value, span)| self.written.mention(value, *span)).collect();
        branches.branches.push(Branch { when, then });
        Ok(())
    }
}
