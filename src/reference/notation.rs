//! Reads moves and values that were written outside a file: in a scramble or a solution.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Call;
use crate::diagnostic::{Code, Diagnostic, Failure, Source, Span, did_you_mean};
use crate::meaning::values::operators::order;
use crate::meaning::{GroundMove, Program, Value, subsets_arguments};
use crate::solution::{Reading, Vocabulary, comma_separated};
use crate::syntax::{ast, parse_expression, parse_move};

/// Reads each distinct text once. A span, where one is given, is where that text stands.
pub struct Notation<'p> {
    program: &'p Program,
    /// The moves that have a `name`.
    named: FxHashMap<&'p str, &'p GroundMove>,
    longest_name: usize,
    is_lettered: bool,
    calls: FxHashMap<String, Call>,
    values: FxHashMap<String, Value>,
    observations: FxHashMap<String, String>,
}

impl<'p> Notation<'p> {
    pub fn new(program: &'p Program) -> Self {
        let named: FxHashMap<&str, _> =
            program.moves.iter().filter_map(|action| Some((action.name.as_deref()?, action))).collect();
        let longest_name = named.keys().map(|name| name.len()).max().unwrap_or(0);
        Self {
            program,
            named,
            longest_name,
            is_lettered: Self::are_lettered(program),
            calls: FxHashMap::default(),
            values: FxHashMap::default(),
            observations: FxHashMap::default(),
        }
    }

    /// Whether every move is named by one letter and has no powers, so that a solution may be written as one word.
    pub fn are_lettered(program: &Program) -> bool {
        let is_letter = |name: &str| name.chars().exactly_one().is_ok_and(char::is_alphabetic);
        let is_lettered =
            |action: &GroundMove| action.name.as_deref().is_some_and(is_letter) && !action.inverse && !action.powers;
        program.unlisted.is_empty() && program.moves.iter().all(is_lettered)
    }

    /// A move without its choices. Any power will do, as after `do`.
    pub fn call(&mut self, text: &str, span: Option<Span>) -> Result<Call, Failure> {
        if let Some(call) = self.calls.get(text) {
            return Ok(call.clone());
        }
        let call = match self.by_name_alone(text)? {
            Some(call) => call,
            None => {
                let (source, range) = self.locate(text, span);
                self.with_arguments(&source, range).map_err(|failure| blame(failure, &source, span))?
            }
        };
        self.calls.insert(text.into(), call.clone());
        Ok(call)
    }

    /// A move that the player may make: a power counts only if the move's options add it.
    pub fn playable(&mut self, text: &str, span: Option<Span>) -> Result<Call, Failure> {
        let call = self.call(text, span)?;
        let Call { action, power } = &call;
        if *power == 1 || *power == -1 && action.inverse || *power != 0 && action.powers {
            return Ok(call);
        }
        let name = self.program.move_text(action);
        let (option, help) = match power {
            0 => ("", "leave it out".into()),
            -1 => (" without `inverse`", "write out the moves that undo it".into()),
            _ => (
                " without `powers`",
                format!("write `{name}{}` {} times", if *power < 0 { "'" } else { "" }, power.abs()),
            ),
        };
        let span = span.unwrap_or_else(|| self.locate(text, None).0.whole());
        Err(Diagnostic::new(Code::UnknownMove, format!("`{text}` is not a move of this puzzle"))
            .label(span, format!("`{name}` has no such power{option}"))
            .help(help)
            .into())
    }

    pub fn value(&mut self, text: &str, span: Option<Span>) -> Result<Value, Failure> {
        if let Some(value) = self.values.get(text) {
            return Ok(value.clone());
        }
        let (source, range) = self.locate(text, span);
        let value = self.evaluate(&parse_expression(&source, range)?)?;
        self.values.insert(text.into(), value.clone());
        Ok(value)
    }

    /// What an `observe` of these values shows, spelt as the interpreter spells it.
    pub fn observation(&mut self, text: &str, span: Option<Span>) -> Result<String, Failure> {
        if let Some(seen) = self.observations.get(text) {
            return Ok(seen.clone());
        }
        let (source, whole) = self.locate(text, span);
        let value = |part: Range<usize>| {
            let span = Span::new(source.id, whole.start + part.start..whole.start + part.end);
            self.value(&text[part], Some(span))
        };
        let seen = comma_separated(text).into_iter().map(value).collect::<Result<Vec<_>, _>>()?.iter().join(", ");
        self.observations.insert(text.into(), seen.clone());
        Ok(seen)
    }

    /// A `name`, or a declared move without parameters, and then perhaps a power. The longest name wins.
    fn by_name_alone(&self, text: &str) -> Result<Option<Call>, Failure> {
        for (name, power) in powers(text) {
            if let Some(&action) = self.named.get(name) {
                return Ok(Some(Call { action: action.clone(), power }));
            }
            if let Some((id, 0)) = self.program.project.move_named(name) {
                let span = self.program.project.globals[id].name.span;
                let found = self.program.find_move(name, &[]).map_err(|fault| fault.into_failure(span))?;
                if let Some(action) = found {
                    return Ok(Some(Call { action, power }));
                }
            }
        }
        Ok(None)
    }

    fn with_arguments(&self, source: &Source, range: Range<usize>) -> Result<Call, Failure> {
        let text = &source.text[range.clone()];
        let whole = Span::new(source.id, range.clone());
        let call = match parse_move(source, range) {
            Ok(call) => call,
            // A mistyped `name` need not look like anything that the language knows.
            Err(_) if !self.named.is_empty() && !text.contains('(') => return Err(self.unknown(text, whole).into()),
            Err(errors) => return Err(errors.into()),
        };
        let name = &call.name;
        let project = &self.program.project;
        let piece = project.pieces.iter().find(|piece| piece.name.text == name.text);
        if project.move_named(&name.text).is_none() && piece.is_none() {
            return Err(self.unknown(&name.text, name.span).into());
        }
        let arguments: Vec<Value> = call.arguments.iter().map(|argument| self.evaluate(argument)).try_collect()?;
        let find = |arguments: &[Value]| {
            self.program.find_move(&name.text, arguments).map_err(|fault| fault.into_failure(whole))
        };
        if let Some(action) = find(&arguments)?
            .map_or_else(|| find(&self.with_sets_sorted(&name.text, &arguments)), |found| Ok(Some(found)))?
        {
            let power = i64::from(call.power.unwrap_or(1));
            return Ok(Call { action, power: if call.inverse { -power } else { power } });
        }
        let mut fault = self.program.no_such_move(name, &arguments);
        if piece.is_some() {
            fault = fault.label("the piece cannot lie on these cells");
        }
        let example =
            self.program.moves.iter().find(|action| self.program.declared_name(action.origin).text == name.text);
        if let Some(example) = example {
            fault = fault.help(format!("one that exists is `{}`", self.program.move_text(example)));
        }
        Err(fault.into_failure(whole))
    }

    /// A subset may be written in any order, and so may the cells of a piece.
    fn with_sets_sorted(&self, name: &str, arguments: &[Value]) -> Vec<Value> {
        let project = &self.program.project;
        let declaration = project.move_named(name).and_then(|(id, _)| project.move_declaration(id));
        let is_set = |at: usize| match declaration {
            Some(declaration) => {
                declaration.family.parameters.get(at).is_some_and(|it| subsets_arguments(&it.items).is_some())
            }
            None => at + 1 == arguments.len(),
        };
        let sorted = |(at, argument): (usize, &Value)| match argument {
            Value::List(items) if is_set(at) && items.windows(2).all(|pair| order(&pair[0], &pair[1]).is_ok()) => {
                Value::list(items.iter().cloned().sorted_by(|a, b| order(a, b).unwrap_or(Ordering::Equal)).collect())
            }
            _ => argument.clone(),
        };
        arguments.iter().enumerate().map(sorted).collect()
    }

    fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        const MOST_SHOWN: usize = 8;
        let program = self.program;
        let listed = program
            .moves
            .iter()
            .map(|action| action.name.as_deref().unwrap_or(&program.declared_name(action.origin).text));
        let unlisted = program.unlisted.iter().map(|&id| program.project.globals[id].name.text.as_str());
        let known: Vec<&str> = listed.chain(unlisted).unique().collect();
        let help = match did_you_mean(name, known.iter().copied()) {
            Some(similar) => format!("a similar name is `{similar}`"),
            None if known.is_empty() => "this puzzle has no moves".into(),
            None if known.len() <= MOST_SHOWN => format!("the moves are `{}`", known.join("`, `")),
            None => format!("the moves include `{}`", known[..MOST_SHOWN].join("`, `")),
        };
        Diagnostic::new(Code::UnknownMove, format!("unknown move `{name}`"))
            .label(span, "not a move of this puzzle")
            .help(help)
    }

    /// Places are left unread, as they are in the arguments of a ground move.
    fn evaluate(&self, expr: &ast::Expr) -> Result<Value, Failure> {
        let snippet = self.program.project.expression(expr)?;
        self.program
            .evaluate(None, |evaluator| evaluator.eval(&snippet.expr))
            .map_err(|fault| fault.into_failure(expr.span))
    }

    /// Where the text stands. One that stands nowhere as it is, such as a JSON string with escapes, becomes a source.
    fn locate(&self, text: &str, span: Option<Span>) -> (Arc<Source>, Range<usize>) {
        let sources = &self.program.project.sources;
        match span.map(|span| (sources.get(span.file), span.range())) {
            Some((source, range)) if source.text.get(range.clone()) == Some(text) => (source, range),
            _ => {
                let source = sources.add("<solution>", None, text);
                let range = source.whole().range();
                (source, range)
            }
        }
    }
}

impl Vocabulary for Notation<'_> {
    fn name_length(&self, text: &str) -> usize {
        let is_name = |&end: &usize| text.get(..end).is_some_and(|name| self.named.contains_key(name));
        (1..=self.longest_name.min(text.len())).rfind(is_name).unwrap_or(0)
    }

    fn reading(&self, word: &str) -> Reading {
        let arity = |name| self.program.project.move_named(name).map(|(_, arity)| arity);
        if arity(word).is_some_and(|arity| arity > 0) {
            Reading::NeedsArguments
        } else if powers(word).any(|(name, _)| self.named.contains_key(name) || arity(name) == Some(0)) {
            Reading::Move
        } else {
            Reading::Unknown
        }
    }

    fn is_lettered(&self) -> bool {
        self.is_lettered
    }
}

/// Each way to read a word as a name and a power, the longest name first.
fn powers(word: &str) -> impl Iterator<Item = (&str, i64)> {
    const MOST_DIGITS: usize = 9;
    let stems = std::iter::once((word, 1)).chain(word.strip_suffix('\'').map(|stem| (stem, -1)));
    stems.flat_map(|(stem, sign): (&str, i64)| {
        let digits = stem.bytes().rev().take(MOST_DIGITS).take_while(u8::is_ascii_digit).count();
        (stem.len() - digits..=stem.len()).rev().map(move |end| (&stem[..end], sign * stem[end..].parse().unwrap_or(1)))
    })
}

/// Moves the labels from a respelt copy of a move, such as the `U'` of `[R, U]`, to where it was typed.
fn blame(failure: Failure, copy: &Source, typed: Option<Span>) -> Failure {
    match (failure, typed) {
        (Failure::Invalid(mut errors), Some(typed)) if typed.file != copy.id => {
            for error in &mut errors {
                error.fixes.clear();
                error.labels.iter_mut().filter(|label| label.span.file == copy.id).for_each(|label| label.span = typed);
            }
            Failure::Invalid(errors)
        }
        (failure, _) => failure,
    }
}
