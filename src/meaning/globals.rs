//! Works out parameters, constants and state variables, each after all that it uses.

use std::sync::Arc;

use itertools::Itertools;

use super::layout::{element_name, outside_domain};
use super::names::{chain_too_long, recursion};
use super::tree::Goal;
use super::tree::{Expr, ExprKind, GlobalId, GlobalKind, Indices, Operator, Snippet, StateDeclaration};
use super::values::{Sequence, index, targets};
use super::{Budget, Evaluator, Fallible, Fault, Layout, Locals, MOST_PLACES, Project, Value, grouped};
use crate::diagnostic::{Code, Diagnostic, Failure, Span};
use crate::limits::{Limits, Stop};

/// What is chosen from outside the file.
#[derive(Clone, Debug)]
pub struct Settings {
    /// These beat the start's `with`, a `use`'s and the default.
    pub params: Vec<(GlobalId, Setting)>,
    /// Indexes `Project::starts`; `None` is `initial`.
    pub start: Option<usize>,
    /// Lists even the moves that could be kept as families.
    pub list_all: bool,
    /// It replaces the file's.
    pub goal: Option<Arc<Goal>>,
}

#[derive(Clone, Debug)]
pub enum Setting {
    /// With where it was written.
    Value(Value, Span),
    Snippet(Arc<Snippet>),
}

impl Settings {
    /// The default start, and no parameter set.
    pub fn new(project: &Project) -> Self {
        Self { params: Vec::new(), start: (!project.starts.is_empty()).then_some(0), list_all: false, goal: None }
    }
}

/// What expressions are evaluated against.
pub struct World {
    pub project: Arc<Project>,
    pub layout: Layout,
    /// For each global that has a value. One that is broken has none.
    pub(super) values: Vec<Option<Value>>,
}

impl World {
    /// Evaluates an expression without a state, working out only the globals that it needs.
    pub fn constant(
        project: &Arc<Project>,
        settings: &Settings,
        snippet: &Snippet,
        limits: &Limits,
    ) -> Result<Value, Failure> {
        let mut builder = Builder::new(project, settings, limits);
        let forced = snippet.uses.iter().try_for_each(|&id| builder.force(id));
        forced.map_err(|stop| builder.budget.profile.failure(stop))?;
        let value = builder.evaluate(|evaluator| evaluator.value(&snippet.expr));
        match value.map_err(|fault| fault.into_diagnostic(snippet.expr.span)) {
            Ok(value) => Ok(value),
            Err(fault) => {
                Err([project.diagnostics.clone(), builder.diagnostics, Vec::from_iter(fault?)].concat().into())
            }
        }
    }

    pub fn value(&self, id: GlobalId) -> Fallible<&Value> {
        self.values[id].as_ref().ok_or(Fault::Echo)
    }

    /// `value` is what `expr` gave, and `role` names what needs a bool.
    #[inline]
    pub fn truth(&self, value: &Value, expr: &Expr, role: &str) -> Fallible<bool> {
        value.truth(role).map_err(|fault| {
            let text = self.project.sources.text(expr.span);
            let fault = fault.at(expr.span);
            match value {
                Value::List(items) if matches!(items.first(), Some(Value::Bool(..) | Value::Opaque(_))) => {
                    fault.help(format!("use `all({text})` or `any({text})`")).edit(|mistake| {
                        mistake.diagnostic.fixes = ["all", "any"]
                            .map(|name| crate::diagnostic::Fix {
                                span: expr.span,
                                replacement: format!("{name}({text})"),
                            })
                            .into();
                    })
                }
                Value::Int(..) => fault.help(format!("compare it: `{text} != 0`")),
                Value::Member(member, _) => fault.help(format!("compare it: `{text} == {}`", member.notation)),
                _ => fault,
            }
        })
    }

    /// Points a fault of indexing at the index, and offers to wrap one that ran off the end.
    pub fn blame_index(&self, fault: Fault, base: &Value, indices: &[Option<Expr>], whole: Span) -> Fault {
        let ([Some(index)], Some(items)) = (indices, base.contents()) else { return fault.at(whole) };
        let counts_from_zero = items.keys().is_none_or(|keys| matches!(keys.as_range(), Some((0, _))));
        let is_sum =
            matches!(&index.kind, ExprKind::Chain(_, rest) if matches!(rest[0].0, Operator::Add | Operator::Subtract));
        if fault.code() == Some(Code::OutOfRange) && counts_from_zero && is_sum && !items.is_empty() {
            let wrapped = format!("({}) % {}", self.project.sources.text(index.span), items.len());
            return fault.at(index.span).help(format!("to wrap, use `{wrapped}`"));
        }
        fault.at(index.span)
    }

    pub fn read_file(&self, path: &Value, span: Span, budget: &mut Budget) -> Fallible<Value> {
        let source = self.project.read(&path.string()?, span)?;
        budget.spend(source.text.len())?;
        Ok(Value::from_outside(&source.text))
    }
}

/// A parameter's value can lengthen a chain of definitions past what the file alone was checked for.
const DEEPEST_CHAIN: usize = 202;

pub(super) struct Builder<'a> {
    pub world: World,
    pub budget: Budget,
    pub diagnostics: Vec<Diagnostic>,
    settings: &'a Settings,
    done: Vec<bool>,
    open: Vec<GlobalId>,
}

impl<'a> Builder<'a> {
    pub fn new(project: &Arc<Project>, settings: &'a Settings, limits: &Limits) -> Self {
        let count = project.globals.len();
        let world = World { project: project.clone(), layout: Layout::default(), values: vec![None; count] };
        let budget = Budget::new(limits);
        let done = vec![false; count];
        Self { world, budget, diagnostics: Vec::new(), settings, done, open: Vec::new() }
    }

    pub fn evaluate<T>(&mut self, work: impl FnOnce(&mut Evaluator) -> Fallible<T>) -> Fallible<T> {
        work(&mut Evaluator::new(&self.world, &mut self.budget, &mut Locals::default(), None))
    }

    /// Does the work of one declaration, and reports its fault. Once the steps are spent nothing more is tried.
    pub fn attempt<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Result<Option<T>, Stop> {
        if self.budget.is_spent() {
            return Ok(None);
        }
        self.budget.profile.begin(span);
        match work(self) {
            Ok(result) => return Ok(Some(result)),
            Err(fault) => self.diagnostics.extend(fault.into_diagnostic(span)?),
        }
        Ok(None)
    }

    pub fn force(&mut self, id: GlobalId) -> Result<(), Stop> {
        let project = self.world.project.clone();
        let global = &project.globals[id];
        if self.done[id] {
            return Ok(());
        }
        if let Some(at) = self.open.iter().position(|&open| open == id) {
            self.diagnostics.push(recursion(&project.globals, self.open[at..].to_vec()).help("give it another value"));
            return Ok(());
        }
        if self.open.len() > DEEPEST_CHAIN {
            self.diagnostics.push(chain_too_long(global));
            return Ok(());
        }
        let setting = self.setting(id);
        let more = if let Some(Setting::Snippet(snippet)) = &setting { &snippet.uses[..] } else { &[] };
        self.open.push(id);
        global.uses.iter().chain(more).try_for_each(|&used| self.force(used))?;
        self.open.pop();
        self.done[id] = true;
        self.world.values[id] = match &global.kind {
            GlobalKind::Const(value) => self.attempt(global.name.span, |this| this.evaluate(|it| it.eval(value)))?,
            GlobalKind::Param { .. } => self.attempt(global.name.span, |this| this.param(id, setting))?,
            GlobalKind::State(state) => self.attempt(global.name.span, |this| this.variable(id, state))?,
            _ => None,
        };
        Ok(())
    }

    /// What replaces a parameter's default, strongest first.
    fn setting(&self, id: GlobalId) -> Option<Setting> {
        let project = &self.world.project;
        let GlobalKind::Param { preset, .. } = &project.globals[id].kind else { return None };
        let from_start = || project.starts[self.settings.start?].with.iter().find(|(param, _)| *param == id);
        let from_outside = self.settings.params.iter().rfind(|(param, _)| *param == id).map(|(_, it)| it.clone());
        from_outside.or_else(|| from_start().map(|(_, it)| it).or(preset.as_ref()).cloned().map(Setting::Snippet))
    }

    fn param(&mut self, id: GlobalId, setting: Option<Setting>) -> Fallible<Value> {
        let project = self.world.project.clone();
        let name = &project.globals[id].name;
        let GlobalKind::Param { allowed, default, .. } = &project.globals[id].kind else { return Err(Fault::Echo) };
        self.evaluate(|evaluator| {
            let (value, span) = match setting.unwrap_or_else(|| Setting::Snippet(default.clone())) {
                Setting::Value(value, span) => (value, span),
                Setting::Snippet(snippet) => (evaluator.value(&snippet.expr)?, snippet.expr.span),
            };
            let wrong = |code, label| {
                Fault::new(code, format!("`{}` cannot be {}", name.text, value.brief())).label(label).at(span)
            };
            let Some(Snippet { expr: allowed, .. }) = allowed else {
                return match evaluator.value(&default.expr) {
                    Ok(usual) if !is_like(&usual, &value) => Err(wrong(Code::WrongKind, value.kind())
                        .also(default.expr.span, format!("its default is {}", usual.kind()))
                        .help(format!("give a value like `{}`", usual.brief()))),
                    _ => Ok(value),
                };
            };
            let is_allowed = match evaluator.contains(allowed, &value) {
                Err(fault) if fault.code() == Some(Code::WrongKind) && evaluator.items(allowed).is_ok() => false,
                result => result?,
            };
            if is_allowed {
                return Ok(value);
            }
            let (notation, help) = match &allowed.kind {
                ExprKind::Range { from, to, inclusive } => {
                    let (low, high) =
                        super::values::operators::bounds(&evaluator.value(from)?, &evaluator.value(to)?, *inclusive)?;
                    (format!("{low}..={high}"), format!("choose from {low} to {high}"))
                }
                _ => {
                    let list = Value::List(evaluator.items(allowed)?).brief();
                    (list.clone(), format!("choose from `{list}`"))
                }
            };
            Err(wrong(Code::WrongParameter, "not allowed".into())
                .also(allowed.span, format!("allows `{notation}`"))
                .help(help))
        })
    }

    fn variable(&mut self, id: GlobalId, state: &StateDeclaration) -> Fallible<Value> {
        let project = self.world.project.clone();
        let name = &project.globals[id].name;
        let (keys, places, is_helper) = self.evaluate(|evaluator| {
            let Rows { rows, keys } = Rows::of(evaluator, &state.indices, evaluator.world.layout.places.len())?;
            let places = places(evaluator, &name.text, state, &rows, keys.as_ref())?;
            let helper = state.unknown.as_ref().and_then(|options| options.get("helper"));
            Ok((keys, places, helper.map_or(Ok(false), |helper| evaluator.truth(helper, "a flag"))?))
        })?;
        let layout = &mut self.world.layout;
        let value = layout.declare(&name.text, name.span, keys, places)?;
        layout.variables.last_mut().expect("it was just declared").is_helper = is_helper;
        Ok(value)
    }
}

/// What the indices of a variable or a clue range over.
pub(super) struct Rows {
    /// An item of each index, for each place.
    pub rows: Vec<Vec<Value>>,
    /// The same as single values, unless there is no index.
    pub keys: Option<Arc<Sequence>>,
}

impl Rows {
    /// `taken` places count against the limit already.
    pub fn of(evaluator: &mut Evaluator, declared: &Indices, taken: usize) -> Fallible<Self> {
        let mut rows = Vec::new();
        indices(evaluator, declared, taken, &mut Vec::new(), &mut rows)?;
        let key = |row: &Vec<Value>| match &row[..] {
            [only] => only.clone(),
            _ => Value::tuple(row.iter().flat_map(index::parts).cloned().collect()),
        };
        let keys = (!declared.is_empty()).then(|| Sequence::of(rows.iter().map(key).collect(), None));
        Ok(Self { rows, keys })
    }
}

fn is_like(usual: &Value, value: &Value) -> bool {
    match (usual, value) {
        (Value::Member(a, _), Value::Member(b, _)) => a.enumeration == b.enumeration,
        (Value::Int(..) | Value::Bool(..) | Value::Member(..), _) => {
            std::mem::discriminant(usual) == std::mem::discriminant(value)
        }
        _ => true,
    }
}

fn without_repeats(items: Arc<Sequence>, what: &str) -> Fallible<Arc<Sequence>> {
    match items.repeated() {
        Some(item) => Err(Fault::new(Code::ListedTwice, format!("`{}` is listed twice in this {what}", item.brief()))
            .help("list each once, or use `unique(...)`")),
        None => Ok(items),
    }
}

/// Adds a row of index items for each place that begins with `row`.
fn indices(
    evaluator: &mut Evaluator,
    declared: &Indices,
    taken: usize,
    row: &mut Vec<Value>,
    rows: &mut Vec<Vec<Value>>,
) -> Fallible<()> {
    let Some((pattern, expr)) = declared.get(row.len()) else {
        rows.push(row.clone());
        return Layout::room_for(taken + rows.len());
    };
    for item in evaluator.checked(expr, |items| without_repeats(items.items()?, "index"))?.iter() {
        if matches!(item, Value::List(_)) {
            return Err(Fault::new(Code::WrongKind, "the items of an index cannot be lists")
                .label(format!("one is `{}`", item.brief()))
                .help("use tuples, or number the lists")
                .at(expr.span));
        }
        pattern.iter().try_for_each(|pattern| evaluator.bind(pattern, item.clone()))?;
        row.push(item.clone());
        indices(evaluator, declared, taken, row, rows)?;
        row.pop();
    }
    Ok(())
}

fn domain(value: &Value) -> Fallible<Arc<Sequence>> {
    let items = value.items()?;
    match items.len() {
        0 => Err(Fault::new(Code::WrongValue, "this domain is empty").label("a place must hold something")),
        1..=MOST_PLACES => without_repeats(Sequence::of(items.to_vec(), None), "domain"),
        size => Err(Fault::new(
            Code::PastLimit,
            format!("this domain is too large: the limit is {} values", grouped(MOST_PLACES)),
        )
        .label(format!("{} values", grouped(size)))),
    }
}

/// The domain and initial position of each place.
fn places(
    evaluator: &mut Evaluator,
    name: &str,
    state: &StateDeclaration,
    rows: &[Vec<Value>],
    keys: Option<&Arc<Sequence>>,
) -> Fallible<Vec<(Arc<Sequence>, Option<u16>)>> {
    let mut places: Vec<(Arc<Sequence>, Option<u16>)> = Vec::new();
    let mut shared = None;
    for (at, row) in rows.iter().enumerate() {
        for ((pattern, _), item) in state.indices.iter().zip(row) {
            pattern.iter().try_for_each(|pattern| evaluator.bind(pattern, item.clone()))?;
        }
        let domain = match places.last() {
            Some((last, _)) if !state.domain_varies => last.clone(),
            _ => evaluator.checked(&state.domain, domain)?,
        };
        let Some(initial) = &state.initial else {
            places.push((domain, state.unknown.as_ref().map(|_| 0)));
            continue;
        };
        let value = match (keys, &shared) {
            (Some(keys), None) if !state.initial_varies => {
                let values = evaluator.checked(initial, |value| initial_values(name, keys, value, &domain))?;
                shared.insert(values)[at].clone()
            }
            (_, Some(values)) => values[at].clone(),
            _ => evaluator.value(initial)?,
        };
        let place = || element_name(name, keys.map(|keys| &keys[at]));
        let position = domain.position(&value).ok_or_else(|| {
            let fault =
                outside_domain(&place(), &value, &domain).at(initial.span).also(state.domain.span, "the domain");
            match (&value, keys) {
                (Value::List(items), None) => {
                    fault.help(format!("for a place for each, write `{name}[0..<{}]`", items.len()))
                }
                (Value::Text(letters), Some(keys)) if letters.len() == keys.len() => fault
                    .help(format!("a string is one value; for its letters, write `[c for c in {}]`", value.brief())),
                _ => fault,
            }
        })?;
        places.push((domain, Some(position as u16)));
    }
    Ok(places)
}

fn initial_values(name: &str, keys: &Arc<Sequence>, value: &Value, domain: &Sequence) -> Fallible<Vec<Value>> {
    let is_list = |value: &&Value| matches!(value, Value::List(_));
    let holds_lists = domain.iter().any(|value| is_list(&value));
    let is_spread = matches!(value, Value::List(items) if items.len() == keys.len() && items.iter().all(|it| domain.iter().contains(it)));
    if holds_lists && !is_spread && domain.position(value).is_some() {
        return Ok(vec![value.clone(); keys.len()]);
    }
    let target = Value::List(Sequence::of(keys.to_vec(), Some(keys.clone())));
    targets::spread(&target, keys.len(), value, holds_lists).map_err(|fault| {
        fault.edit(|mistake| {
            mistake.diagnostic.message = mistake.diagnostic.message.replacen("this has", &format!("`{name}` has"), 1)
        })
    })
}
