//! Lowers each declaration, and puts the results together.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::board;
use super::moves::{self, Listing};
use super::partial::Lowerer;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Claim, Class, Declaration, ExprId, Exprs, Goal, Logic, Move, Origins, Place, Rules, Step, StepId};
use crate::limits::Stop;
use crate::meaning::tree::{GlobalKind, GoalKind};
use crate::meaning::{Fallible, Fault, GroundSymmetry, Program};

/// The rules are worthless if the lowerer has found an error. `None` means that the program left some moves unlisted
/// which must be listed after all.
pub(super) fn lower(lowerer: &mut Lowerer, several_starts: bool) -> Result<Option<Rules>, Stop> {
    let program = lowerer.program;
    let project = &program.project;
    let is_belief = several_starts || project.first_secret.is_some();
    let (declarations, numbers) = declarations(program);

    let mut families = Vec::new();
    for &id in &program.unlisted {
        lowerer.budget.profile.begin(project.globals[id].name.span);
        match moves::families(lowerer, id, numbers[&id]) {
            Err(Fault::Stopped(stop)) => return Err(stop),
            Ok(more) if is_belief => families.extend(more),
            _ => return Ok(None),
        }
    }
    let Listing { mut moves, not_cover } = match &program.board {
        Some(board) => Listing { moves: board::moves(lowerer, board)?, not_cover: None },
        None => moves::list(lowerer, &numbers)?,
    };
    let (never, broken, goal) = judgements(lowerer)?;
    let logic = if program.is_logic() { lowerer.logic()? } else { Logic::default() };
    let mut claims = Vec::new();
    for symmetry in &program.symmetries {
        let span = project.globals[symmetry.declaration].name.span;
        claims.extend(lowerer.attempt(span, |lowerer| claim(lowerer, symmetry))?);
    }
    claims.extend(program.board.iter().flat_map(|board| board::claims(&lowerer.exprs, board)));

    let secrets = || program.layout.places.iter().filter(|place| place.initial.is_none());
    let origins = Origins {
        goal: program.goal().map(|goal| goal.span).or(program.board.as_ref().map(|board| board.span)),
        never: project.nevers.first().map(|never| never.span),
        secret: secrets().next().map(|place| program.layout.variables[place.variable].span).or(project.first_secret),
        secret_variables: secrets().map(|place| place.variable as u32).dedup().collect(),
        has_start_block: program.start.is_some(),
        not_cover: not_cover.or_else(|| outside_cover(program, &moves)),
    };
    let touches = |action: &Move| action.demands.as_ref().is_some_and(|it| it.takes.len() + it.agrees.len() > 0);
    let class = match origins.not_cover {
        _ if program.is_logic() => Class::Logic,
        _ if is_belief => Class::Belief,
        None if program.board.is_some() || moves.iter().any(touches) => Class::Cover,
        _ => Class::Path,
    };
    if class == Class::Cover {
        // These fail a `require` that reads no state, so they are in no solution.
        moves.retain(|action| action.demands.is_some());
    }
    let exprs = std::mem::replace(&mut lowerer.exprs, Exprs::new([]));
    let steps = std::mem::take(&mut lowerer.steps);
    let labels = lowerer.labels.drain(..).collect();
    let places = places(program);
    Ok(Some(Rules {
        class,
        places,
        exprs,
        steps,
        declarations,
        moves,
        families,
        labels,
        never,
        broken,
        goal,
        claims,
        solid: program.board.as_ref().and_then(board::solid),
        origins,
        logic,
    }))
}

/// The moves or pieces, and for each move's global its number among them.
fn declarations(program: &Program) -> (Vec<Declaration>, FxHashMap<usize, u32>) {
    let project = &program.project;
    let moves = (0..project.globals.len()).filter(|&id| project.move_declaration(id).is_some());
    let names = project.pieces.iter().map(|piece| &piece.name).filter(|_| program.board.is_some());
    let names = names.chain(moves.clone().map(|id| &project.globals[id].name));
    (names.map(|name| Declaration { name: name.text.clone(), span: name.span }).collect(), moves.zip(0..).collect())
}

fn places(program: &Program) -> Vec<Place> {
    let mut texts: FxHashMap<_, Arc<[String]>> = FxHashMap::default();
    let mut shared: FxHashMap<Arc<[String]>, Arc<[String]>> = FxHashMap::default();
    let place = |(id, place): (u32, &crate::meaning::Place)| {
        let domain = texts.entry(Arc::as_ptr(&place.domain)).or_insert_with(|| {
            let domain: Arc<[String]> = place.domain.iter().map(ToString::to_string).collect();
            shared.entry(domain.clone()).or_insert(domain).clone()
        });
        Place { name: program.layout.place_name(id), domain: domain.clone(), variable: place.variable as u32 }
    };
    (0..).zip(&program.layout.places).map(place).collect()
}

/// What keeps a puzzle whose moves only take and agree out of the cover class.
fn outside_cover(program: &Program, moves: &[Move]) -> Option<Span> {
    let project = &program.project;
    let demands = || moves.iter().filter_map(|action| action.demands.as_ref());
    let mut is_taken = vec![false; program.layout.places.len()];
    demands().flat_map(|demands| &demands.takes).for_each(|&place| is_taken[place as usize] = true);
    let both_ways = demands().flat_map(|demands| &demands.agrees).find(|(place, _)| is_taken[*place as usize]);
    let both_ways =
        both_ways.map(|(place, _)| program.layout.variables[program.layout.places[*place as usize].variable].span);
    let known = program.goal().filter(|goal| goal.kind == GoalKind::Known).map(|goal| goal.span);
    both_ways.or(project.nevers.first().map(|never| never.span)).or(known)
}

/// `Rules::never`, `Rules::broken` and the goal.
fn judgements<'p>(lowerer: &mut Lowerer<'p>) -> Result<(ExprId, ExprId, Goal), Stop> {
    let program = lowerer.program;
    let mut nevers = Vec::new();
    let mut broken = Vec::new();
    // A condition is worked out only if no `never` before it holds.
    let mut add_faults = |lowerer: &mut Lowerer, nevers: &[ExprId], faults| {
        if faults != ExprId::FALSE {
            let forbidden = lowerer.exprs.or(nevers.iter().copied());
            let allowed = lowerer.exprs.not(forbidden);
            broken.push(lowerer.exprs.and([allowed, faults]));
        }
    };
    for condition in &program.project.nevers {
        let lowered = lowerer.attempt(condition.span, |it| it.standalone(|it| it.truth(condition, "a `never`")))?;
        if let Some((holds, faults)) = lowered {
            add_faults(lowerer, &nevers, faults);
            nevers.push(holds);
        }
    }
    let never = lowerer.exprs.or(nevers.iter().copied());
    let mut goal = Goal::Bell(program.board.as_ref().map_or(ExprId::FALSE, |it| board::goal(&mut lowerer.exprs, it)));
    if let Some(declared) = program.goal() {
        let lower = |lowerer: &mut Lowerer<'p>| {
            lowerer.standalone(|it| match declared.kind {
                GoalKind::Bell => it.truth(&declared.value, "a goal").map(Goal::Bell),
                GoalKind::Certain => it.truth(&declared.value, "a goal").map(Goal::Certain),
                GoalKind::Known => it.sight(std::slice::from_ref(&declared.value)).map(Goal::Known),
            })
        };
        if let Some((lowered, faults)) = lowerer.attempt(declared.span, lower)? {
            add_faults(lowerer, &nevers, faults);
            if matches!(lowered, Goal::Bell(ExprId::FALSE) | Goal::Certain(ExprId::FALSE)) && lowerer.trace.has_read {
                lowerer.diagnostics.push(never_holds(declared.value.span));
            }
            goal = lowered;
        }
    }
    Ok((never, lowerer.exprs.or(broken), goal))
}

fn never_holds(goal: Span) -> Diagnostic {
    Diagnostic::new(Code::GoalNeverHolds, "this goal is false in every state")
        .label(goal, "whatever the places hold")
        .help("compare a variable with one flat list, a value of its domain for each place")
}

fn claim(lowerer: &mut Lowerer, symmetry: &GroundSymmetry) -> Fallible<Claim> {
    let program = lowerer.program;
    let global = &program.project.globals[symmetry.declaration];
    let GlobalKind::Symmetry { family, body } = &global.kind else { return Err(Fault::Echo) };
    let name = program.layout.call_notation(&global.name.text, &symmetry.arguments);
    let mut step = lowerer.body(family, &symmetry.arguments, body)?;
    let mut failures = Vec::new();
    let writes = loop {
        match lowerer.steps[step] {
            Step::End(ref writes) => break writes.clone(),
            Step::Illegal | Step::Trap => {
                failures.push(ExprId::TRUE);
                break Box::default();
            }
            Step::Test { condition, then, otherwise: StepId::ILLEGAL | StepId::TRAP } => {
                failures.push(lowerer.exprs.not(condition));
                step = then;
            }
            _ => {
                return Err(Fault::new(Code::FalseSymmetry, format!("`{name}` is not a symmetry"))
                    .label("something that it runs observes, chooses, hides or wins")
                    .help("a symmetry only turns one state into another"));
            }
        }
    };
    let fails = lowerer.exprs.or(failures);
    let declaration = lowerer.symmetry_number(symmetry.declaration);
    Ok(Claim { name, declaration, span: global.name.span, writes, fails, moves: None })
}
