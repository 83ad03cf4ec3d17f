//! Runs statements. A play in progress is a value, so a `choose` or `secret` just copies it for each pick.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::actions::Writer;
use super::{Call, Choice, Chooser, End, Event, Interpreter, Narration, Play};
use crate::diagnostic::{Code, Span};
use crate::meaning::tree::{Binder, Block, Expr, GlobalKind, MoveCall, Pattern, Statement, StatementKind};
use crate::meaning::values::Sequence;
use crate::meaning::{Evaluator, Fallible, Fault, GroundMove, Locals, Origin, Program, State, Value};

#[derive(Clone)]
pub(super) struct Thread<'p> {
    /// What is left to do, innermost last.
    control: Vec<Task<'p>>,
    locals: Locals,
    state: State,
    events: Vec<Event>,
    odds: Vec<(usize, usize)>,
    /// What a `do` has answered for the `choose`s to come, the next one last.
    answers: Vec<Value>,
    pub narration: Option<Box<Narration>>,
}

#[derive(Clone)]
enum Task<'p> {
    Run(&'p [Statement]),
    Bind(&'p Pattern, Value),
    /// Notes what the statement at this span `says` of the last event.
    Say(Span),
    Loop {
        pattern: &'p Pattern,
        items: Arc<Sequence>,
        next: usize,
        body: &'p Block,
    },
    /// Runs a ground move this many times, the first time without its first few statements.
    Repeat {
        action: GroundMove,
        times: i64,
        skipped: usize,
    },
    /// Closes the frame of a procedure, or of one run of a move.
    Leave {
        outer: usize,
        action: Option<GroundMove>,
    },
    /// Ends a call, which must have used up its answers.
    Return {
        span: Span,
        name: &'p str,
        answers: usize,
    },
}

impl<'p> Thread<'p> {
    pub fn new(state: State) -> Self {
        Self {
            control: Vec::with_capacity(4),
            locals: Locals::default(),
            state,
            events: Vec::new(),
            odds: Vec::new(),
            answers: Vec::new(),
            narration: None,
        }
    }

    pub fn begin(&mut self, call: &Call, skipped: usize) {
        self.control.push(Task::Repeat { action: call.action.clone(), times: call.power, skipped });
    }

    /// Blocks that are begun later run first.
    pub fn begin_block(&mut self, body: &'p [Statement], parameters: &'p [Binder], arguments: &[Value]) {
        self.control.push(Task::Run(body));
        self.control.extend(parameters.iter().zip(arguments).map(|(it, value)| Task::Bind(&it.pattern, value.clone())));
    }

    /// Between the calls of the outermost move, one part of it ends and another begins.
    fn end_part(&mut self) {
        if let Some(narration) = &mut self.narration
            && !self.control.iter().any(|task| matches!(task, Task::Return { .. }))
        {
            narration.end_part(&self.state);
        }
    }

    /// Adds the way from the outermost move to the fault.
    fn trace(&self, fault: Fault, program: &Program) -> Fault {
        let fault = self.control.iter().rev().fold(fault, |fault, task| match task {
            Task::Return { span, name, .. } => fault.also(*span, format!("in this call of `{name}`")),
            _ => fault,
        });
        let innermost = self.control.iter().rev().find_map(|task| match task {
            Task::Leave { action: Some(GroundMove { origin: Origin::Move(id), arguments, .. }), .. } => {
                Some((*id, arguments))
            }
            _ => None,
        });
        match innermost.and_then(|(id, arguments)| Some((program.project.move_declaration(id)?, arguments))) {
            Some((declaration, arguments)) => declaration.family.blame(fault, arguments, &program.layout),
            None => fault,
        }
    }
}

/// Whether a thread goes on.
enum Flow {
    On,
    Ended(End),
    /// Its copies are waiting in its place.
    Forked,
}

pub(super) struct Machine<'m, 'p> {
    interpreter: &'m mut Interpreter<'p>,
    program: &'p Program,
    chooser: Chooser<'m>,
    /// The declaration being run.
    span: Span,
    waiting: Vec<Thread<'p>>,
}

impl<'m, 'p> Machine<'m, 'p> {
    pub fn new(interpreter: &'m mut Interpreter<'p>, chooser: Chooser<'m>, span: Span) -> Self {
        Self { program: interpreter.program, interpreter, chooser, span, waiting: Vec::new() }
    }

    /// Gives each play in order. Only a limit is an error here; a mistake in the puzzle ends its own play.
    pub fn run(&mut self, first: Thread<'p>, visit: &mut dyn FnMut(Play)) -> Fallible<()> {
        let mut next = Some(first);
        while let Some(mut thread) = next.take().or_else(|| self.waiting.pop()) {
            let end = loop {
                let Some(task) = thread.control.pop() else {
                    break Some(End::State(std::mem::take(&mut thread.state)));
                };
                match self.interpreter.budget.spend(1).and_then(|()| self.perform(task, &mut thread)) {
                    Ok(Flow::On) => {}
                    Ok(Flow::Ended(end)) => break Some(end),
                    Ok(Flow::Forked) => break None,
                    Err(fault) if !fault.is_mistake() => return Err(fault),
                    Err(fault) => {
                        let diagnostic =
                            thread.trace(fault, self.program).into_diagnostic(self.span).map_err(Fault::Stopped)?;
                        break diagnostic.map(|diagnostic| End::Fault(Box::new(diagnostic)));
                    }
                }
            };
            if let Some(end) = end {
                visit(Play { events: thread.events, end, odds: thread.odds, narration: thread.narration });
            }
        }
        Ok(())
    }

    fn evaluator<'a>(&'a mut self, thread: &'a mut Thread<'p>) -> Evaluator<'a> {
        Evaluator::new(self.program, &mut self.interpreter.budget, &mut thread.locals, Some(&thread.state))
    }

    /// Words that cannot be worked out are left unsaid.
    fn said(&mut self, statement: Span, thread: &mut Thread<'p>) -> Option<String> {
        let says = self.program.project.sayings.get(&statement)?;
        self.evaluator(thread).checked(says, Value::string).ok()
    }

    fn perform(&mut self, task: Task<'p>, thread: &mut Thread<'p>) -> Fallible<Flow> {
        match task {
            Task::Run([]) => {}
            Task::Run([statement, rest @ ..]) => {
                thread.control.extend((!rest.is_empty()).then_some(Task::Run(rest)));
                return self
                    .statement(statement, thread)
                    .map_err(|fault| self.program.blame_statement(fault, statement));
            }
            Task::Bind(pattern, value) => self.evaluator(thread).bind(pattern, value)?,
            Task::Loop { pattern, items, next, body } => {
                if let Some(item) = items.get(next).cloned() {
                    self.evaluator(thread).bind(pattern, item)?;
                    thread.control.extend([Task::Loop { pattern, items, next: next + 1, body }, Task::Run(body)]);
                }
            }
            Task::Repeat { times: 0, .. } => {}
            Task::Repeat { action, times, skipped } => return self.repeat(action, times, skipped, thread),
            Task::Say(statement) => {
                let words = self.said(statement, thread).map(|words| (thread.events.len() - 1, words));
                thread.narration.iter_mut().for_each(|narration| narration.words.extend(words.clone()));
            }
            Task::Leave { outer, .. } => {
                thread.locals.leave(outer);
                thread.end_part();
            }
            Task::Return { span, answers, .. } => {
                thread.end_part();
                if thread.answers.len() > answers {
                    return Err(
                        Fault::new(Code::WrongArguments, "this move is given more choices than it asks for").at(span)
                    );
                }
            }
        }
        Ok(Flow::On)
    }

    fn repeat(&mut self, action: GroundMove, times: i64, skipped: usize, thread: &mut Thread<'p>) -> Fallible<Flow> {
        let program = self.program;
        if times.abs() > 1 {
            thread.control.push(Task::Repeat { action: action.clone(), times: times - times.signum(), skipped: 0 });
        }
        match (action.origin, &program.board) {
            _ if times < 0 => thread.state = self.undo(&action, &thread.state)?,
            (Origin::Placement(at), Some(board)) => {
                if !Writer::new(&program.layout, &mut thread.state).take(board.takes(at)) {
                    return Ok(Flow::Ended(End::Illegal(board.span)));
                }
            }
            (Origin::Move(id) | Origin::Placement(id), _) => {
                let declaration = program.project.move_declaration(id).ok_or(Fault::Echo)?;
                let outer = thread.locals.enter();
                for (binder, argument) in declaration.family.parameters.iter().zip(action.arguments.iter()) {
                    self.evaluator(thread).bind(&binder.pattern, argument.clone())?;
                }
                thread
                    .control
                    .extend([Task::Leave { outer, action: Some(action) }, Task::Run(&declaration.body[skipped..])]);
            }
        }
        Ok(Flow::On)
    }

    /// The state that the move turns into this one, found by playing it until this one comes round again.
    fn undo(&mut self, action: &GroundMove, state: &State) -> Fallible<State> {
        const LONG_CYCLE: usize = 32;
        let name = self.program.declared_text(action);
        if let Some(before) = self.interpreter.undone.get(&(name.clone(), state.clone())) {
            return Ok(before.clone());
        }
        let mut cycle = vec![state.clone()];
        let mut seen = FxHashSet::default();
        loop {
            let last = cycle[cycle.len() - 1].clone();
            let mut thread = Thread::new(last.clone());
            thread.begin(&Call { action: action.clone(), power: 1 }, 0);
            match self.interpreter.only_end(thread, self.span)? {
                Some(next) if next == *state => {
                    if cycle.len() > LONG_CYCLE {
                        let steps =
                            cycle.into_iter().circular_tuple_windows().map(|(from, to)| ((name.clone(), to), from));
                        self.interpreter.undone.extend(steps);
                    }
                    return Ok(last);
                }
                Some(next) if seen.insert(next.clone()) => cycle.push(next),
                _ => {
                    return Err(Fault::new(Code::NoInverse, format!("`{name}` cannot be undone"))
                        .label("playing it over and over does not lead back here")
                        .help("write the opposite move out"));
                }
            }
        }
    }

    fn statement(&mut self, statement: &'p Statement, thread: &mut Thread<'p>) -> Fallible<Flow> {
        let program = self.program;
        let span = statement.span;
        if thread.narration.is_some() {
            self.narrate(statement, thread);
        }
        let is_lenient = thread.narration.as_ref().is_some_and(|narration| narration.is_lenient);
        let mut evaluator = self.evaluator(thread);
        let ends_unless = |holds: bool, end| Ok(if holds { Flow::On } else { Flow::Ended(end) });
        match &statement.kind {
            StatementKind::Let(pattern, value) => {
                let value = evaluator.value(value)?;
                evaluator.bind(pattern, value)?;
            }
            StatementKind::Assign { target, operator, value } => {
                let places = evaluator.eval(target)?;
                let value = evaluator.value(value)?;
                let mut writes = Writer::pair(&program.layout, &places, &value)?;
                if let Some(operator) = operator {
                    for (place, value) in &mut writes {
                        *value = evaluator.operate(*operator, Value::Place(*place), value.clone())?;
                    }
                }
                Writer::new(&program.layout, &mut thread.state).write(writes)?;
            }
            StatementKind::If { branches, otherwise } => {
                let mut chosen = otherwise;
                for (condition, block) in branches {
                    if evaluator.truth(condition, "a condition")? {
                        chosen = block;
                        break;
                    }
                }
                thread.control.push(Task::Run(chosen));
            }
            StatementKind::For(Binder { pattern, items }, body) => {
                let items = evaluator.items(items)?;
                thread.control.push(Task::Loop { pattern, items, next: 0, body });
            }
            StatementKind::Require(condition) => {
                let holds = evaluator.truth(condition, "a `require`")?;
                if !holds && thread.narration.is_some() {
                    let words = self.said(span, thread);
                    thread.narration.iter_mut().for_each(|narration| narration.refusals.push((span, words.clone())));
                }
                return ends_unless(holds || is_lenient, End::Illegal(span));
            }
            StatementKind::Assume(condition) => {
                return ends_unless(evaluator.truth(condition, "an `assume`")?, End::Dropped);
            }
            StatementKind::Observe(values) => {
                let values: Vec<Value> = values.iter().map(|value| evaluator.value(value)).try_collect()?;
                thread.events.push(Event::Saw(values.iter().join(", ")));
            }
            StatementKind::Pick { secret, site, binder, condition } => {
                return self.pick((!secret).then_some(*site), binder, condition.as_ref(), span, thread);
            }
            StatementKind::SecretSymmetry(symmetry) => {
                let orbit = self.interpreter.orbit_of(&thread.state, *symmetry)?;
                thread.odds.push((1, orbit.len()));
                for state in orbit.into_iter().rev() {
                    let mut copy = thread.clone();
                    copy.events.push(Event::Turned(state.clone()));
                    self.waiting.push(Thread { state, ..copy });
                }
                return Ok(Flow::Forked);
            }
            StatementKind::Win if is_lenient => {}
            StatementKind::Win => return Ok(Flow::Ended(End::Won(std::mem::take(&mut thread.state)))),
            StatementKind::Do(call) => self.enter_move(call, span, thread)?,
            StatementKind::Call(id, arguments) => {
                let global = &program.project.globals[*id];
                let GlobalKind::Procedure { parameters, body } = &global.kind else { return Err(Fault::Echo) };
                let arguments = evaluator.eval_all(arguments)?;
                let outer = thread.locals.enter();
                let answers = thread.answers.len();
                thread.control.push(Task::Return { span, name: &global.name.text, answers });
                thread.control.extend([Task::Leave { outer, action: None }, Task::Run(body)]);
                thread
                    .control
                    .extend(parameters.iter().zip(arguments).map(|(pattern, value)| Task::Bind(pattern, value)));
            }
            StatementKind::Act(action, arguments) => {
                let arguments = evaluator.eval_all(arguments)?;
                evaluator.budget.spend(arguments[0].weight() as usize / 2)?;
                let is_legal = Writer::new(&program.layout, &mut thread.state).act(*action, &arguments)?;
                return ends_unless(is_legal, End::Illegal(span));
            }
            StatementKind::Broken => return Err(Fault::Echo),
        }
        Ok(Flow::On)
    }

    /// Notes what a statement is about to do. A fault is left for the statement itself to meet.
    fn narrate(&mut self, statement: &'p Statement, thread: &mut Thread<'p>) {
        let mut evaluator = self.evaluator(thread);
        match &statement.kind {
            StatementKind::Assign { target, operator: None, value } => {
                if let (Ok(target), Ok(value), Some(narration)) =
                    (evaluator.eval(target), evaluator.eval(value), &mut thread.narration)
                {
                    narration.assign(&target, &value);
                }
            }
            StatementKind::Act(action, arguments) => {
                let by = arguments.get(1).and_then(|by| evaluator.checked(by, Value::int).ok());
                if let (Ok(arguments), Some(narration)) = (evaluator.eval_all(arguments), &mut thread.narration) {
                    narration.act(*action, &arguments, by);
                }
            }
            StatementKind::Observe(_) => thread.control.push(Task::Say(statement.span)),
            StatementKind::Call(..) | StatementKind::Do(_) | StatementKind::Win => thread.end_part(),
            _ => {}
        }
    }

    fn enter_move(&mut self, call: &MoveCall, span: Span, thread: &mut Thread<'p>) -> Fallible<()> {
        let program = self.program;
        let mut evaluator = self.evaluator(thread);
        let argument = |(at, expr)| {
            if program.takes_places(call.declaration, at) { evaluator.eval(expr) } else { evaluator.value(expr) }
        };
        let arguments: Vec<Value> = call.arguments.iter().enumerate().map(argument).try_collect()?;
        let choices: Vec<Value> = call.choices.iter().map(|choice| evaluator.value(choice)).try_collect()?;
        let name = &program.project.globals[call.declaration].name;
        let action =
            program.find_move(&name.text, &arguments)?.ok_or_else(|| program.no_such_move(name, &arguments))?;
        thread.control.push(Task::Return { span, name: &name.text, answers: thread.answers.len() });
        thread.control.push(Task::Repeat { action, times: call.power, skipped: 0 });
        thread.answers.extend(choices.into_iter().rev());
        Ok(())
    }

    /// A `choose` has a `site`, and a `secret` none.
    fn pick(
        &mut self,
        site: Option<u32>,
        binder: &'p Binder,
        condition: Option<&Expr>,
        span: Span,
        thread: &mut Thread<'p>,
    ) -> Fallible<Flow> {
        let answered = site.and_then(|_| thread.answers.pop());
        let is_asked = answered.is_none();
        let choice = answered.map(Choice::This).or_else(|| site.map(|site| (self.chooser)(&thread.events, site)));
        let mut evaluator = self.evaluator(thread);
        let candidates = match &choice {
            Some(Choice::Nothing) => return Ok(Flow::Ended(End::Unanswered(span, thread.state.clone()))),
            Some(Choice::This(value)) => tally(evaluator.find_among(&binder.items, value, false)?.as_slice()),
            Some(Choice::Every) | None => tally(&evaluator.checked(&binder.items, Value::items)?),
        };
        let mut offered = Vec::new();
        for (value, times) in candidates {
            evaluator.bind(&binder.pattern, value.clone())?;
            if condition.map_or(Ok(true), |condition| evaluator.truth(condition, "a `where`"))? {
                offered.push((value, times));
            }
        }
        let Some((first, others)) = offered.split_first() else {
            return match choice {
                Some(Choice::This(value)) if is_asked => Ok(Flow::Ended(End::NotOffered(span, value))),
                Some(_) => Ok(Flow::Ended(End::Illegal(span))),
                None => Err(nothing_to_pick()),
            };
        };
        let all = offered.iter().map(|(_, times)| times).sum();
        let take = |thread: &mut Thread<'p>, (value, times): &(Value, usize)| {
            thread
                .control
                .extend((site.is_some() && is_asked && thread.narration.is_some()).then_some(Task::Say(span)));
            thread.control.push(Task::Bind(&binder.pattern, value.clone()));
            match site {
                None => {
                    thread.events.push(Event::Secret(value.clone()));
                    thread.odds.push((*times, all));
                }
                Some(site) if is_asked => thread.events.push(Event::Chose { site, value: value.clone() }),
                Some(_) => {}
            }
        };
        for value in others.iter().rev() {
            let mut copy = thread.clone();
            take(&mut copy, value);
            self.waiting.push(copy);
        }
        take(thread, first);
        Ok(Flow::On)
    }
}

/// Each item once, in order, with the number of times that it comes.
fn tally(items: &[Value]) -> IndexMap<Value, usize, FxBuildHasher> {
    let mut counts = IndexMap::with_capacity_and_hasher(items.len(), FxBuildHasher);
    items.iter().for_each(|item| *counts.entry(item.clone()).or_default() += 1);
    counts
}

pub fn nothing_to_pick() -> Fault {
    Fault::new(Code::NothingToPick, "the adversary has nothing to pick")
        .label("no value is on offer here")
        .help("put it inside an `if`, or `win` first")
}
