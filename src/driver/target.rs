//! `--goal` and `--target`: another goal in place of the file's.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::foreign::read_scrambles;
use super::{Setup, usage};
use crate::diagnostic::{Diagnostic, Failure, Source};
use crate::formats::scrambles;
use crate::limits::Limits;
use crate::meaning::tree::Goal;
use crate::meaning::{Program, Project, Settings, State};
use crate::odds::Fraction;
use crate::reference::Beginning;
use crate::reference::verify::{Kind, Verifier};
use crate::syntax::parse_expression;

pub(super) enum Aim {
    Condition(Arc<Goal>),
    /// A scramble or a pattern. The state that it stands for depends on the parameters.
    Target(Arc<Source>),
}

impl Aim {
    pub fn of(project: &Project, setup: &Setup) -> Result<Option<Self>, Failure> {
        let sources = &project.sources;
        let (option, aim) = match (&setup.goal, &setup.target) {
            (Some(text), _) => ("--goal", Self::Condition(goal(project, "--goal", text)?)),
            (None, Some(text)) if names_file(text) => {
                ("--target", Self::Target(read_scrambles(sources, Path::new(text))?))
            }
            (None, Some(text)) => ("--target", Self::Target(sources.add("--target", None, text))),
            (None, None) => return Ok(None),
        };
        if let Some(board) = &project.board {
            return Err(usage(format!("`{option}` cannot replace the goal of a board"))
                .label(board.span, "the goal is to fill this")
                .into());
        }
        if project.has_win {
            return Err(usage(format!("`{option}` cannot replace the goal of a puzzle that a move can `win`"))
                .help("have the move set a variable, and test that in a `goal`")
                .into());
        }
        Ok(Some(aim))
    }

    pub fn goal(&self, project: &Arc<Project>, settings: &Settings, limits: &Limits) -> Result<Arc<Goal>, Failure> {
        let source = match self {
            Self::Condition(goal) => return Ok(goal.clone()),
            Self::Target(source) => source,
        };
        // The file need have no goal of its own.
        let settings = Settings { goal: Some(goal(project, "--target", "true")?), ..settings.clone() };
        let program = Program::new(project, &settings, limits)?;
        if program.has_errors() {
            return Err(program.diagnostics.into());
        }
        let state = state_of(source, &program, limits)?;
        let layout = &program.layout;
        let tests = layout.variables.iter().map(|it| format!("{} == {}", it.name, layout.read(&it.value, &state)));
        goal(project, "--target", &tests.chain(["true".into()]).join(" and "))
    }
}

/// No move has a name that ends as a file's does.
fn names_file(text: &str) -> bool {
    let extension = Path::new(text).extension().and_then(|extension| extension.to_str());
    extension
        .is_some_and(|extension| !extension.is_empty() && extension.chars().all(|letter| letter.is_ascii_lowercase()))
}

fn goal(project: &Project, option: &str, text: &str) -> Result<Arc<Goal>, Failure> {
    let source = project.sources.add(option, None, text);
    Ok(project.other_goal(&parse_expression(&source, source.whole().range())?)?)
}

/// Moves are played from the initial values, whatever the start.
fn state_of(source: &Source, program: &Program, limits: &Limits) -> Result<State, Failure> {
    let initial: Option<State> = program.layout.places.iter().map(|place| place.initial).collect();
    let state = initial.filter(|_| program.project.first_secret.is_none()).ok_or_else(has_secrets)?;
    let range = match scrambles::split(source)?.as_deref() {
        None => source.whole().range(),
        Some([block]) => block.range.clone(),
        Some(blocks) => {
            let message = format!("`{}` has {} scrambles, and a target is one", source.name, blocks.len());
            return Err(usage(message).into());
        }
    };
    let starts = vec![Beginning { seen: Vec::new(), state, weight: Fraction::ONE }];
    let mut verifier = Verifier::new(program, starts, Kind::Sequence, limits.clone());
    let ends = super::cases::scrambled(&mut verifier, program, source, range)?;
    Ok(ends.into_iter().exactly_one().map_err(|_| has_secrets())?.state)
}

fn has_secrets() -> Diagnostic {
    usage("`--target` needs a puzzle without secrets").help("give a condition with `--goal`")
}
