//! Reads and writes the JSON form.

use rustc_hash::FxHashSet;
use serde_json::{Map, Value, json};

use super::moves::split_move;
use super::scan::{MoveText, Vocabulary};
use super::{Branch, Plan, Strategy, Written, check_number, mistake};
use crate::diagnostic::{Diagnostic, Source, Span};

/// The `format_version` of results. Fields may be added without changing it.
pub const FORMAT_VERSION: u64 = 1;
/// That of a result whose strategy goes back or gives up.
const LATEST_VERSION: u64 = 2;

pub fn strategy_json(strategy: &Strategy) -> Value {
    let steps = strategy.steps.iter().enumerate().map(|(index, step)| {
        let mut object = json!({"id": index + 1, "move": step.action});
        if let Some(left) = step.left {
            object["left"] = left.into();
        }
        object["then"] = plan_json(&step.then);
        object
    });
    Value::from_iter([("start", plan_json(&strategy.start)), ("steps", steps.collect())])
}

fn plan_json(plan: &Plan) -> Value {
    match plan {
        Plan::See { branches, otherwise } => {
            let branch =
                |branch: &Branch| Value::from_iter([("when", json!(branch.when)), ("then", plan_json(&branch.then))]);
            let otherwise = otherwise.iter().map(|plan| ("else", plan_json(plan)));
            [("see", branches.iter().map(branch).collect())].into_iter().chain(otherwise).collect()
        }
        Plan::Choose { value, then } => Value::from_iter([("choose", json!(value)), ("then", plan_json(then))]),
        Plan::Go(step) => json!({"go": step + 1}),
        Plan::Done { answer: Some(answer) } => json!({"done": true, "answer": answer}),
        Plan::Done { answer: None } => json!({"done": true}),
        Plan::GiveUp => json!({"give_up": true}),
    }
}

/// Reads a whole result of `solve`, its `strategy` field alone, or its `moves` field alone.
pub(super) fn read(source: &Source, vocabulary: &dyn Vocabulary) -> Result<Written, Diagnostic> {
    let root = parsed(source)?;
    let mut reader = Reader { source, vocabulary, written: Written::empty(), numbers: Vec::new(), step: None, at: 0 };
    let strategy = root.get("strategy").filter(|strategy| !strategy.is_null()).unwrap_or(&root);
    if let Some(steps) = strategy["steps"].as_array() {
        reader.strategy(strategy.get("start"), steps)?;
        return Ok(reader.written);
    }
    let Some(moves) = root.get("moves").unwrap_or(&root).as_array() else {
        return Err(mistake("this JSON holds no solution", reader.locate("status"), "it has no `moves` or `strategy`"));
    };
    Ok(Written::list(moves.iter().map(|text| reader.one_move(text)).collect::<Result<_, _>>()?))
}

/// The `final` field of a result of `solve`.
pub(super) fn final_state(source: &Source) -> Result<String, Diagnostic> {
    let missing = || mistake("this JSON holds no solution", field(source, "status"), "it has no `final`");
    parsed(source)?["final"].as_str().map(String::from).ok_or_else(missing)
}

fn parsed(source: &Source) -> Result<Value, Diagnostic> {
    let root: Value = serde_json::from_str(&source.text).map_err(|error| not_json(source, &error))?;
    match root.get("format_version").filter(|version| **version != FORMAT_VERSION && **version != LATEST_VERSION) {
        Some(version) => {
            let known = format!("only formats {FORMAT_VERSION} and {LATEST_VERSION} are known");
            Err(mistake(format!("this solution is in format {version}"), field(source, "format_version"), known)
                .help("verify it with the version of puzc that wrote it"))
        }
        None => Ok(root),
    }
}

/// The name of a field, or failing that the beginning.
fn field(source: &Source, name: &str) -> Span {
    let start = source.text.find(&format!("\"{name}\""));
    Span::new(source.id, start.map_or(0..source.text.ceil_char_boundary(1), |start| start + 1..start + 1 + name.len()))
}

fn not_json(source: &Source, error: &serde_json::Error) -> Diagnostic {
    let text = &source.text;
    let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let last = text.trim_end().len().saturating_sub(1);
    let start = text.floor_char_boundary((line + error.column().saturating_sub(1)).min(last));
    let span = Span::new(source.id, start..text.ceil_char_boundary(start + 1));
    let cause = error.to_string();
    match cause.split(" at line ").next().unwrap_or_default() {
        _ if error.is_eof() => mistake("this JSON is cut short", span, "it ends here"),
        "trailing characters" => mistake("this file holds more than one JSON value", span, "the second begins here")
            .help("verify one solution at a time"),
        cause => mistake("this is not valid JSON", span, cause),
    }
}

struct Reader<'a> {
    source: &'a Source,
    vocabulary: &'a dyn Vocabulary,
    written: Written,
    numbers: Vec<u64>,
    step: Option<usize>,
    /// Where the last string was found. The parsed JSON keeps no positions, but it is read in the order of its text.
    at: usize,
}

impl Reader<'_> {
    fn strategy(&mut self, start: Option<&Value>, steps: &[Value]) -> Result<(), Diagnostic> {
        self.at = self.locate("steps").end as usize;
        let first = self.at;
        for (index, step) in steps.iter().enumerate() {
            let span = self.locate("id");
            let number = step.get("id").map_or(Some(index as u64 + 1), Value::as_u64);
            let number = number.ok_or_else(|| mistake("an `id` must be a whole number", span, "this is not"))?;
            check_number(&self.numbers, number, span)?;
            self.numbers.push(number);
        }
        self.at = 0;
        match start {
            Some(start) => self.written.strategy.start = self.plan(start)?,
            None if !steps.is_empty() => self.written.strategy.start = Plan::Go(0),
            None => {}
        }
        self.at = first;
        for (index, step) in steps.iter().enumerate() {
            self.step = Some(index);
            let text = self.one_move(&step["move"])?;
            let then = self.plan(&step["then"])?;
            self.written.add_step(self.numbers[index], text, then);
        }
        Ok(())
    }

    fn one_move(&mut self, value: &Value) -> Result<MoveText, Diagnostic> {
        let text = value.as_str().ok_or_else(|| self.wrong("a move must be a string"))?;
        split_move(text, self.locate(text), self.vocabulary)
    }

    fn plan(&mut self, plan: &Value) -> Result<Plan, Diagnostic> {
        let empty = Map::new();
        let fields = plan.as_object().unwrap_or(&empty);
        let kinds: Vec<&str> =
            ["see", "choose", "go", "done", "give_up"].into_iter().filter(|&key| fields.contains_key(key)).collect();
        let [kind] = kinds[..] else {
            return Err(self.wrong("a plan must have exactly one of `see`, `choose`, `go`, `done` and `give_up`"));
        };
        let span = self.locate(kind);
        match (kind, &plan[kind]) {
            ("see", Value::Array(branches)) => self.see(branches, plan.get("else")),
            ("see", _) => Err(self.wrong("`see` must be a list of branches")),
            ("choose", value) => {
                Ok(Plan::Choose { value: self.value(value)?, then: Box::new(self.plan(&plan["then"])?) })
            }
            ("go", number) => {
                let number = number.as_u64().ok_or_else(|| self.wrong("`go` must be the `id` of a step"))?;
                self.written.jump(&self.numbers, self.step, number, span)
            }
            ("give_up", Value::Bool(true)) => Ok(self.written.give_up(span)),
            (_, Value::Bool(true)) => {
                let answer = plan.get("answer").filter(|answer| !answer.is_null());
                Ok(Plan::Done { answer: answer.map(|answer| self.value(answer)).transpose()? })
            }
            _ => Err(self.wrong(&format!("`{kind}` must be `true`"))),
        }
    }

    fn see(&mut self, items: &[Value], otherwise: Option<&Value>) -> Result<Plan, Diagnostic> {
        let mut branches = Vec::new();
        let mut listed = FxHashSet::default();
        for item in items {
            let values = item["when"].as_array().ok_or_else(|| self.wrong("`when` must be a list of strings"))?;
            let mut when = Vec::new();
            for value in values {
                when.push(self.value(value)?);
                if !listed.insert(value) {
                    return Err(self.wrong("one observation has two branches"));
                }
            }
            branches.push(Branch { when, then: self.plan(&item["then"])? });
        }
        let otherwise = otherwise.filter(|plan| !plan.is_null()).map(|plan| self.plan(plan)).transpose()?;
        Ok(Plan::See { branches, otherwise: otherwise.map(Box::new) })
    }

    fn value(&mut self, value: &Value) -> Result<String, Diagnostic> {
        let text = value.as_str().ok_or_else(|| self.wrong("a value must be a string in `.puz` notation"))?;
        let span = self.locate(text);
        Ok(self.written.mention(text, span))
    }

    fn wrong(&self, message: &str) -> Diagnostic {
        let end = self.source.text.ceil_char_boundary(self.at.max(1));
        let span = Span::new(self.source.id, self.source.text.floor_char_boundary(end - 1)..end);
        let step = self.step.map(|step| format!("in step {}, ", self.numbers[step]));
        mistake(message, span, format!("{}near here", step.unwrap_or_default()))
    }

    /// The inside of the next string with this text, or failing that the spot where the search began.
    fn locate(&mut self, text: &str) -> Span {
        const REACH: usize = 1 << 12;
        let whole = &self.source.text;
        let quoted = Value::from(text).to_string();
        let nearby = &whole[self.at..whole.ceil_char_boundary(self.at + quoted.len() + REACH)];
        let Some(start) = nearby.find(&quoted).map(|offset| self.at + offset) else {
            return Span::new(self.source.id, self.at..whole.ceil_char_boundary(self.at + 1));
        };
        self.at = start + quoted.len();
        Span::new(self.source.id, start + 1..self.at - 1)
    }
}
