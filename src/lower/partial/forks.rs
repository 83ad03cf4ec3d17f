//! Runs `choose` and `secret`, and the statements around them. What is left of the move is kept as a list of tasks, so
//! that it can be run once for each pick.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::statements::unused_choices;
use super::{Exit, Lowered, Lowerer, too_intricate};
use crate::diagnostic::{Code, Span};
use crate::ir::{Alternative, ExprId, Nary, Step, StepId};
use crate::meaning::tree::{Binder, Block, Expr, Family, GlobalId, GlobalKind, Pattern, Statement, StatementKind};
use crate::meaning::values::Sequence;
use crate::meaning::{Fallible, Fault, Value};

/// Picks, and tests around picks, in one play of a move.
const MOST_FORKS: usize = 1000;
const MOST_SPLITS: u64 = 1 << 16;

#[derive(Clone)]
enum Task<'p> {
    Run(&'p [Statement]),
    Loop {
        pattern: &'p Pattern,
        items: Arc<Sequence>,
        next: usize,
        body: &'p Block,
    },
    /// Runs a procedure or a ground move this many times.
    Enter {
        name: &'p str,
        span: Span,
        bindings: Vec<(&'p Pattern, Value)>,
        body: &'p Block,
        times: i64,
    },
    Leave {
        name: &'p str,
        span: Span,
        outer: usize,
    },
    /// A `do` must have used up its answers.
    Answered {
        span: Span,
        left: usize,
    },
}

/// A value that a pick lists where `present` holds, and how many times it then does.
struct Offer {
    value: Value,
    present: ExprId,
    times: ExprId,
}

/// What is left to do, innermost last.
type Control<'p> = Vec<Task<'p>>;

/// Adds the tasks with which one way on begins.
type Begin<'a, 'p, T> = dyn FnMut(&mut Lowerer<'p>, &T, &mut Control<'p>) -> Lowered<()> + 'a;

impl<'p> Lowerer<'p> {
    pub(super) fn run_body(&mut self, family: &'p Family, arguments: &[Value], block: &'p Block) -> Fallible<StepId> {
        self.branch(&[], |this, control| {
            family
                .parameters
                .iter()
                .zip(arguments)
                .try_for_each(|(it, value)| this.bind(&it.pattern, value.clone()))?;
            control.push(Task::Run(block));
            this.proceed(control)
        })
    }

    /// Runs one way on from here to the end of the move, and then puts everything back as it was.
    fn branch(
        &mut self,
        control: &[Task<'p>],
        run: impl FnOnce(&mut Self, &mut Control<'p>) -> Lowered<StepId>,
    ) -> Fallible<StepId> {
        if self.trace.forks == MOST_FORKS {
            return Err(Fault::new(Code::PastLimit, format!("one move makes more than {MOST_FORKS} picks in a row")));
        }
        let trace = &self.trace;
        let writes = trace.log.len();
        let events = trace.events.len();
        let saved =
            (self.locals.clone(), trace.facts.clone(), trace.answers.clone(), trace.is_conditional, trace.forks);
        self.trace.forks += 1;
        let mut control = control.to_vec();
        let tail = match run(self, &mut control) {
            Ok(step) => Some(step),
            Err(Exit::Left) => None,
            Err(Exit::Fault(fault)) if fault.is_mistake() => {
                let trace = |fault: Fault, task: &Task| match task {
                    Task::Leave { name, span, .. } => fault.also(*span, format!("in this call of `{name}`")),
                    _ => fault,
                };
                self.trace.certain_faults.extend(self.trace.is_certain().then(|| control.iter().rfold(fault, trace)));
                Some(StepId::TRAP)
            }
            Err(Exit::Fault(limit)) => return Err(limit),
        };
        let step = self.fold_events(events, tail);
        let trace = &mut self.trace;
        trace.undo(writes);
        (self.locals, trace.facts, trace.answers, trace.is_conditional, trace.forks) = saved;
        Ok(step)
    }

    /// As [`Self::branch`], for the states in which some condition holds.
    fn branch_if(
        &mut self,
        condition: ExprId,
        control: &[Task<'p>],
        run: impl FnOnce(&mut Self, &mut Control<'p>) -> Lowered<StepId>,
    ) -> Fallible<StepId> {
        self.branch(control, |this, control| {
            this.trace.is_conditional |= condition != ExprId::TRUE;
            run(this, control)
        })
    }

    fn proceed(&mut self, control: &mut Control<'p>) -> Lowered<StepId> {
        while let Some(task) = control.pop() {
            self.budget.spend(1)?;
            match task {
                Task::Run([]) | Task::Enter { times: 0, .. } => {}
                Task::Run([statement, rest @ ..]) => {
                    control.extend((!rest.is_empty()).then_some(Task::Run(rest)));
                    if !self.forks(statement) {
                        self.statement(statement)?;
                    } else if let Some(step) = self.fork(statement, control).map_err(|exit| exit.at(statement.span))? {
                        return Ok(step);
                    }
                }
                Task::Loop { pattern, items, next, body } => {
                    if let Some(item) = items.get(next).cloned() {
                        self.bind(pattern, item)?;
                        control.extend([Task::Loop { pattern, items, next: next + 1, body }, Task::Run(body)]);
                    }
                }
                Task::Enter { name, span, bindings, body, times } => {
                    control.extend((times > 1).then(|| Task::Enter {
                        name,
                        span,
                        bindings: bindings.clone(),
                        body,
                        times: times - 1,
                    }));
                    control.extend([Task::Leave { name, span, outer: self.locals.enter() }, Task::Run(body)]);
                    bindings.into_iter().try_for_each(|(pattern, value)| self.bind(pattern, value))?;
                }
                Task::Leave { outer, .. } => self.locals.leave(outer),
                Task::Answered { span, left } if self.trace.answers.len() > left => return Err(unused_choices(span)),
                Task::Answered { .. } => {}
            }
        }
        Ok(self.steps.add(Step::End(self.writes())))
    }

    fn forks(&mut self, statement: &Statement) -> bool {
        match &statement.kind {
            StatementKind::Pick { .. } | StatementKind::SecretSymmetry(_) => true,
            StatementKind::If { branches, otherwise } => {
                branches.iter().flat_map(|(_, block)| block).chain(otherwise).any(|inner| self.forks(inner))
            }
            StatementKind::For(_, body) => body.iter().any(|inner| self.forks(inner)),
            StatementKind::Call(id, _) => self.global_forks(*id),
            StatementKind::Do(call) => call.power > 0 && self.global_forks(call.declaration),
            _ => false,
        }
    }

    fn global_forks(&mut self, id: GlobalId) -> bool {
        if let Some(&known) = self.forking.get(&id) {
            return known;
        }
        let forks = match &self.program.project.globals[id].kind {
            GlobalKind::Procedure { body, .. } => body.iter().any(|statement| self.forks(statement)),
            GlobalKind::Move(declaration) => declaration.body.iter().any(|statement| self.forks(statement)),
            _ => false,
        };
        *self.forking.entry(id).or_insert(forks)
    }

    /// Gives the step for all the rest of the move, or adds tasks and gives none.
    fn fork(&mut self, statement: &'p Statement, control: &mut Control<'p>) -> Lowered<Option<StepId>> {
        let program = self.program;
        let span = statement.span;
        self.trace.impurity.get_or_insert(span);
        match &statement.kind {
            StatementKind::If { branches, otherwise } => {
                let conditions = self.conditions(branches.iter().map(|(condition, _)| condition))?;
                let blocks = branches.iter().map(|(_, block)| block);
                let ways = conditions.iter().copied().zip(blocks).chain([(ExprId::TRUE, otherwise)]);
                let ways = ways.filter(|(condition, _)| *condition != ExprId::FALSE);
                let ways = ways.take_while_inclusive(|(condition, _)| *condition != ExprId::TRUE).collect_vec();
                if let [(_, block)] = ways[..] {
                    control.push(Task::Run(block));
                    return Ok(None);
                }
                self.test_in_turn(ways, control, &mut |_, block, control| {
                    control.push(Task::Run(block));
                    Ok(())
                })
                .map(Some)
            }
            StatementKind::For(Binder { pattern, items }, body) => {
                let items = self.eval(items)?;
                let items = self.open(items)?;
                self.split(&[items], control, &mut |_, known, control| {
                    control.push(Task::Loop { pattern, items: known[0].items()?, next: 0, body });
                    Ok(())
                })
            }
            StatementKind::Call(id, arguments) => {
                let global = &program.project.globals[*id];
                let GlobalKind::Procedure { parameters, body } = &global.kind else { return Err(Fault::Echo.into()) };
                let bindings = parameters.iter().zip(self.eval_all(arguments)?).collect();
                control.push(Task::Enter { name: &global.name.text, span, bindings, body, times: 1 });
                Ok(None)
            }
            StatementKind::Do(call) => {
                let arguments = self.move_arguments(call)?;
                self.split(&arguments, control, &mut |this, known, control| {
                    let (action, declaration) = this.ground_move(call, known).map_err(|exit| exit.at(span))?;
                    let patterns = declaration.family.parameters.iter().map(|binder| &binder.pattern);
                    let bindings = patterns.zip(action.arguments.iter().cloned()).collect();
                    let name = &program.project.globals[call.declaration].name.text;
                    control.push(Task::Answered { span, left: this.trace.answers.len() });
                    control.push(Task::Enter { name, span, bindings, body: &declaration.body, times: call.power });
                    this.trace.answers.extend(known[call.arguments.len()..].iter().rev().cloned());
                    Ok(())
                })
            }
            StatementKind::Pick { secret, site, binder, condition } => {
                self.pick(*secret, *site, binder, condition.as_ref(), control)
            }
            StatementKind::SecretSymmetry(id) if program.symmetries.iter().all(|it| it.declaration != *id) => Ok(None),
            StatementKind::SecretSymmetry(id) => self.orbit(*id, control).map(Some),
            _ => unreachable!("nothing else forks"),
        }
    }

    /// Goes on in the first of these ways whose condition holds. The last needs none.
    fn test_in_turn<T>(
        &mut self,
        ways: Vec<(ExprId, T)>,
        control: &[Task<'p>],
        begin: &mut Begin<'_, 'p, T>,
    ) -> Lowered<StepId> {
        let mut tests = Vec::new();
        for (condition, way) in ways {
            let run = |this: &mut Self, control: &mut Control<'p>| {
                begin(this, &way, control).and_then(|()| this.proceed(control))
            };
            tests.push((condition, self.branch_if(ExprId::FALSE, control, run)?));
        }
        self.first_that_holds(tests)
    }

    fn first_that_holds(&mut self, mut tests: Vec<(ExprId, StepId)>) -> Lowered<StepId> {
        let (_, last) = tests.pop().ok_or(Exit::Left)?;
        Ok(tests
            .into_iter()
            .rfold(last, |otherwise, (condition, then)| self.steps.add(Step::Test { condition, then, otherwise })))
    }

    /// Each way in which these values can be known, with the condition for it.
    fn known_ways(&mut self, values: &[Value]) -> Lowered<Vec<(ExprId, Vec<Value>)>> {
        let axes = self.axes(values);
        let Some(&axis) = axes.first() else { return Ok(vec![(ExprId::TRUE, values.to_vec())]) };
        if self.combinations(&axes) > MOST_SPLITS {
            return Err(too_intricate());
        }
        let mut ways = Vec::new();
        for &case in self.exprs.values(axis).iter() {
            let is_case = self.exprs.is(axis, case);
            let settled = values.iter().map(|it| self.settle(it, axis, case)).collect_vec();
            for (condition, known) in self.known_ways(&settled)? {
                ways.push((self.exprs.and([is_case, condition]), known));
            }
        }
        ways.retain(|(condition, _)| *condition != ExprId::FALSE);
        Ok(ways)
    }

    /// Goes on once for each way in which these values can be known.
    fn split(
        &mut self,
        values: &[Value],
        control: &mut Control<'p>,
        begin: &mut Begin<'_, 'p, [Value]>,
    ) -> Lowered<Option<StepId>> {
        if !values.iter().any(Value::has_opaque) {
            return begin(self, values, control).map(|()| None);
        }
        let ways = self.known_ways(values)?;
        self.test_in_turn(ways, control, &mut |this, known, control| begin(this, known, control)).map(Some)
    }

    /// After an `Orbit` expressions read the new state, so whatever was worked out from the old one is settled first.
    fn orbit(&mut self, id: GlobalId, control: &[Task<'p>]) -> Lowered<StepId> {
        let locals = self.locals.slots_mut().to_vec();
        let mut tests = Vec::new();
        for (condition, known) in self.known_ways(&locals)? {
            let writes = self.writes();
            let symmetry = self.symmetry_number(id);
            let then = self.branch_if(condition, control, |this, control| {
                this.locals.slots_mut().clone_from_slice(&known);
                this.trace.facts.clear();
                for place in this.trace.log.iter().map(|write| write.0).unique().collect_vec() {
                    this.trace.write(place, this.exprs.place(place));
                }
                this.proceed(control)
            })?;
            tests.push((condition, self.steps.add(Step::Orbit { writes, symmetry, then })));
        }
        self.first_that_holds(tests)
    }

    /// Each value that a list may hold, once.
    fn offers(&mut self, items: &'p Expr, counts: bool) -> Lowered<Vec<Offer>> {
        let list = self.value(items)?;
        let entries = self.entries(&list).map_err(|exit| exit.at(items.span))?;
        let mut ways = IndexMap::<Value, SmallVec<[ExprId; 2]>, FxBuildHasher>::default();
        ways.reserve(entries.len());
        for (present, item) in entries.iter() {
            if !list.has_opaque() {
                ways.entry(item.clone()).or_default().push(*present);
                continue;
            }
            let (code, table) = self.code(item.clone())?;
            for &at in self.exprs.values(code).iter() {
                let is_this = self.exprs.is(code, at);
                ways.entry(table[at as usize].clone()).or_default().push(self.exprs.and([*present, is_this]));
            }
        }
        let offer = |(value, ways): (Value, SmallVec<[ExprId; 2]>)| match ways[..] {
            [present] => Offer { value, present, times: ExprId::TRUE },
            _ => Offer {
                value,
                present: self.exprs.or(ways.clone()),
                times: if counts { self.exprs.nary(Nary::Sum, ways) } else { ExprId::TRUE },
            },
        };
        Ok(ways.into_iter().map(offer).collect())
    }

    /// Whether a value that is in the list where `present` holds also passes `where`. It is left bound.
    fn is_offered(
        &mut self,
        present: ExprId,
        value: &Value,
        binder: &'p Binder,
        condition: Option<&'p Expr>,
    ) -> Lowered<ExprId> {
        let passes = self.under(present, |this| {
            this.bind(&binder.pattern, value.clone())?;
            condition.map_or(Ok(ExprId::TRUE), |condition| this.truth(condition, "a `where`"))
        })?;
        Ok(self.exprs.and([present, passes.unwrap_or(ExprId::FALSE)]))
    }

    fn pick(
        &mut self,
        secret: bool,
        site: u32,
        binder: &'p Binder,
        condition: Option<&'p Expr>,
        control: &[Task<'p>],
    ) -> Lowered<Option<StepId>> {
        let offers = self.offers(&binder.items, secret)?;
        if !secret && let Some(answer) = self.trace.answers.pop() {
            let offer = offers.into_iter().find(|offer| offer.value == answer);
            let (present, value) = offer.map_or((ExprId::FALSE, answer), |offer| (offer.present, offer.value));
            let offered = self.is_offered(present, &value, binder, condition)?;
            let refused = self.exprs.not(offered);
            return self.exit(refused, StepId::ILLEGAL).map(|()| None);
        }
        // Many ground moves offer the same picks with the same sequel, which is then worked out once.
        let trace = &self.trace;
        let is_bare = matches!(control, [] | [Task::Run(_)])
            && trace.log.is_empty()
            && trace.facts.is_empty()
            && trace.answers.is_empty();
        let own_slots = binder.pattern.first_slot().filter(|_| is_bare && condition.is_none());
        let mut sequels = self.sequels.remove(&site).unwrap_or_default();
        let mut alternatives = Vec::with_capacity(offers.len());
        for Offer { value, present, times } in offers {
            if let Some(&known) = sequels.get(&value).filter(|_| own_slots.is_some()) {
                alternatives.push(Alternative { offered: present, times, ..known });
                continue;
            }
            let offered = self.is_offered(present, &value, binder, condition)?;
            if offered == ExprId::FALSE {
                continue;
            }
            let lowest = std::mem::replace(&mut self.trace.lowest_slot, usize::MAX);
            let then = self.branch_if(offered, control, |this, control| this.proceed(control))?;
            let alternative =
                Alternative { label: self.labels.insert_full(value.to_string()).0 as u32, offered, times, then };
            if own_slots.is_some_and(|first| self.trace.lowest_slot >= first) {
                sequels.insert(value, alternative);
            }
            self.trace.lowest_slot = self.trace.lowest_slot.min(lowest);
            alternatives.push(alternative);
        }
        self.sequels.insert(site, sequels);
        let alternatives: Box<[Alternative]> = alternatives.into_iter().unique_by(|it| it.label).collect();
        match (secret, alternatives.is_empty()) {
            (true, true) => Err(crate::reference::nothing_to_pick().into()),
            (false, true) => self.exit(ExprId::TRUE, StepId::ILLEGAL).map(|()| None),
            (true, false) => Ok(Some(self.steps.add(Step::Secret { alternatives }))),
            (false, false) => Ok(Some(self.steps.add(Step::Choose { site, alternatives }))),
        }
    }
}
