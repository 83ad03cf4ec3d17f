//! What compiling a file adds to parsing it: the later diagnostics, and a fact about each declaration.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Failure, Span};
use crate::driver::{self, Setup};
use crate::host::on_deep_stack;
use crate::limits::{Limits, Stop};
use crate::meaning::tree::GlobalKind;
use crate::meaning::{Origin, Program, Project, Settings, Value, Variable, grouped};

/// A longer value is shown by its size and its start.
const LONGEST_VALUE: usize = 400;

pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    /// What compiling made of each declaration, by the span of its name.
    pub facts: FxHashMap<Span, String>,
    /// False if it ran out of time or memory.
    pub is_complete: bool,
}

impl Findings {
    /// `None` if it was interrupted.
    pub fn of(project: &Arc<Project>, limits: &Limits) -> Option<Self> {
        let mut findings =
            Self { diagnostics: project.diagnostics.clone(), facts: FxHashMap::default(), is_complete: true };
        match on_deep_stack(&*limits.host, || compile(project, limits, &mut findings)) {
            Err(Stop::Interrupted) => None,
            outcome => Some(Self { is_complete: outcome.is_ok(), ..findings }),
        }
    }
}

fn compile(project: &Arc<Project>, limits: &Limits, findings: &mut Findings) -> Result<(), Stop> {
    limits.check()?;
    let program = Program::new(project, &Settings::new(project), limits)?;
    findings.facts = facts(&program);
    findings.diagnostics = program.diagnostics;
    findings.diagnostics = match driver::check(project.clone(), &Setup::default(), limits) {
        Ok(diagnostics) | Err(Failure::Invalid(diagnostics)) => diagnostics,
        Err(Failure::Stopped(stop) | Failure::StoppedCompiling(stop, _)) => return Err(stop),
    };
    Ok(())
}

fn facts(program: &Program) -> FxHashMap<Span, String> {
    let mut facts = FxHashMap::default();
    let variables: FxHashMap<&str, &Variable> =
        program.layout.variables.iter().map(|variable| (&*variable.name, variable)).collect();
    for (id, global) in program.project.globals.iter().enumerate() {
        let fact = match global.kind {
            GlobalKind::Param { .. } | GlobalKind::Const(_) => {
                program.value(id).ok().map(|value| shown(program, value))
            }
            GlobalKind::State(_) => variables.get(&*global.name.text).map(|variable| domain(program, variable)),
            GlobalKind::Move(_) if program.unlisted.contains(&id) => Some("too many ground moves to list".into()),
            GlobalKind::Move(_) if !program.has_errors() => Some(counted(0, "ground move")),
            _ => None,
        };
        facts.extend(fact.map(|fact| (global.name.span, fact)));
    }
    let by_name = program.moves.iter().into_group_map_by(|action| program.declared_name(action.origin).span);
    for (name, moves) in by_name {
        let noun = if matches!(moves[0].origin, Origin::Placement(_)) { "placement" } else { "ground move" };
        let examples = moves.iter().take(3).map(|action| clipped(program.move_text(action))).join(" ");
        let more = if moves.len() > 3 { " …" } else { "" };
        let powers =
            if moves.iter().any(|action| action.powers || action.inverse) { ", not counting powers" } else { "" };
        facts.insert(name, format!("{}{powers}: {examples}{more}", counted(moves.len(), noun)));
    }
    facts
}

fn shown(program: &Program, value: &Value) -> String {
    let size = value.contents().map(|items| items.len()).filter(|&size| size > 10);
    let text =
        if value.weight() as usize > LONGEST_VALUE { value.brief() } else { clipped(program.layout.notation(value)) };
    format!("= {text}{}", size.map_or(String::new(), |size| format!("\n({})", counted(size, "item"))))
}

fn domain(program: &Program, variable: &Variable) -> String {
    let domains = variable.places.clone().map(|place| program.layout.domain(place)).dedup_by(|a, b| Arc::ptr_eq(a, b));
    let domains = domains.map(|domain| Value::List(domain.clone()).brief()).unique().take(4).collect_vec();
    match (variable.places.len(), &domains[..]) {
        (1, [domain]) => format!("1 place, with the domain {domain}"),
        (places, [domain]) => format!("{}, each with the domain {domain}", counted(places, "place")),
        (places, []) => counted(places, "place"),
        (places, domains) => format!("{}, with domains such as {}", counted(places, "place"), domains.join(" and ")),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

fn clipped(text: String) -> String {
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{} …", &text[..end]),
        None => text,
    }
}
