//! A puzzle for one choice of parameters and start.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::board::Board;
use super::fault::Profile;
use super::globals::Builder;
use super::logic::Sheet;
use super::tree::Goal;
use super::tree::{Expectation, Expr, GlobalId, GlobalKind, Name};
use super::{
    Budget, Evaluator, Fallible, Fault, GroundMove, GroundSymmetry, Locals, MOST_PLACES, Measure, Origin, Project,
    Settings, Value, World, grouped,
};
use crate::diagnostic::{Code, Diagnostic, Failure, Span};
use crate::limits::{Limits, Stop};

/// A declared name and its arguments.
type Spelling = (String, Arc<[Value]>);

pub struct Program {
    pub world: World,
    /// Indexes `Project::starts`; `None` is `initial`.
    pub start: Option<usize>,
    /// In the language's order, without powers.
    pub moves: Vec<GroundMove>,
    /// Moves with subsets for parameters, and too many ground moves to be worth listing.
    pub unlisted: Vec<GlobalId>,
    pub symmetries: Vec<GroundSymmetry>,
    pub board: Option<Board>,
    pub sheet: Sheet,
    /// The project's, and those found since. What an error touches is left out, and the rest can still be checked.
    pub diagnostics: Vec<Diagnostic>,
    /// With the steps that have been spent so far.
    pub budget: Budget,
    other_goal: Option<Arc<Goal>>,
    /// Declarations whose ground moves could not all be listed.
    broken: FxHashSet<GlobalId>,
    by_arguments: OnceLock<FxHashMap<Spelling, usize>>,
}

impl std::ops::Deref for Program {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Program {
    pub fn new(project: &Arc<Project>, settings: &Settings, limits: &Limits) -> Result<Self, Stop> {
        Self::profiled(project, settings, limits).map_err(|(stop, _)| stop)
    }

    /// As [`Self::new`], and a stop comes with what had taken the work.
    pub fn profiled(project: &Arc<Project>, settings: &Settings, limits: &Limits) -> Result<Self, (Stop, Profile)> {
        let mut builder = Builder::new(project, settings, limits);
        builder.diagnostics.clone_from(&project.diagnostics);
        let grounded = Grounded::of(&mut builder, project, settings).map_err(|stop| (stop, builder.budget.profile))?;
        let Grounded { moves, unlisted, symmetries, board, broken } = grounded;
        let sheet = Sheet::ground(&mut builder).map_err(|stop| (stop, builder.budget.profile))?;
        let Builder { world, budget, diagnostics, .. } = builder;
        let start = settings.start;
        let other_goal = settings.goal.clone();
        let by_arguments = OnceLock::new();
        let mut program = Self {
            world,
            start,
            moves,
            unlisted,
            symmetries,
            board,
            sheet,
            diagnostics,
            budget,
            other_goal,
            broken,
            by_arguments,
        };
        program.diagnostics.extend(program.name_clashes());
        program.diagnostics.extend((!project.can_be_won && settings.goal.is_none()).then(|| no_goal(project)));
        program.diagnostics = project.tidied(std::mem::take(&mut program.diagnostics));
        Ok(program)
    }

    /// The file's, unless the settings replace it.
    pub fn goal(&self) -> Option<&Goal> {
        self.other_goal.as_deref().or(self.project.goal.as_ref())
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Each parameter's name and value, as declared.
    pub fn params(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.project.params().filter_map(|id| Some((self.project.globals[id].name.text.as_str(), self.value(id).ok()?)))
    }

    /// The name of the `move` or `piece` that a ground move comes from.
    pub fn declared_name(&self, origin: Origin) -> &Name {
        match (origin, &self.board) {
            (Origin::Placement(at), Some(board)) => {
                &self.project.pieces[board.pieces[board.placements[at].piece].declaration].name
            }
            (Origin::Move(id) | Origin::Placement(id), _) => &self.project.globals[id].name,
        }
    }

    /// A ground move as it is printed, without a power.
    pub fn move_text(&self, action: &GroundMove) -> String {
        action.name.as_deref().map_or_else(|| self.declared_text(action), String::from)
    }

    /// A ground move as it is printed, with a power.
    pub fn call_text(&self, action: &GroundMove, power: i64) -> String {
        let times = if power.abs() == 1 { String::new() } else { power.abs().to_string() };
        format!("{}{times}{}", self.move_text(action), if power < 0 { "'" } else { "" })
    }

    /// A ground move as `do` writes it.
    pub fn declared_text(&self, action: &GroundMove) -> String {
        self.layout.call_notation(&self.declared_name(action.origin).text, &action.arguments)
    }

    /// The ground move or placement with this declared name and these arguments. Places in the arguments stay places.
    pub fn find_move(&self, name: &str, arguments: &[Value]) -> Fallible<Option<GroundMove>> {
        if let Some((id, arity)) = self.project.move_named(name) {
            let declaration =
                self.project.move_declaration(id).filter(|_| !self.broken.contains(&id)).ok_or(Fault::Echo)?;
            if self.unlisted.contains(&id) && arity == arguments.len() {
                return self.evaluate(None, |evaluator| evaluator.check_move(id, declaration, arguments));
            }
        }
        let by_arguments = self.by_arguments.get_or_init(|| {
            let mut index = FxHashMap::default();
            for (at, action) in self.moves.iter().enumerate() {
                let name = &self.declared_name(action.origin).text;
                index.insert((name.clone(), action.arguments.clone()), at);
                // Placements that differ only in colours have the same effect, so the cells alone name the first.
                if let (Origin::Placement(_), [cells @ .., Value::Text(_)]) = (action.origin, &action.arguments[..]) {
                    index.entry((name.clone(), cells.into())).or_insert(at);
                }
            }
            index
        });
        Ok(by_arguments.get(&(name.into(), arguments.into())).map(|&at| self.moves[at].clone()))
    }

    /// Whether this move's parameters range over places, so that an argument names a place and is not read.
    pub fn takes_places(&self, id: GlobalId, parameter: usize) -> bool {
        let first = self.moves.partition_point(|action| matches!(action.origin, Origin::Move(other) if other < id));
        let own = self.moves[first..].iter().take_while(|action| action.origin == Origin::Move(id));
        own.take(2).any(|action| action.arguments[parameter].has_places())
    }

    pub fn no_such_move(&self, name: &Name, arguments: &[Value]) -> Fault {
        let text = self.layout.call_notation(&name.text, arguments);
        Fault::new(Code::UnknownMove, format!("there is no move `{text}`"))
            .label(format!("the parameters and `where` of `{}` do not allow it", name.text))
    }

    /// Evaluates outside any move, with a fresh count of steps.
    pub fn evaluate<T>(&self, state: Option<&[u16]>, work: impl FnOnce(&mut Evaluator) -> Fallible<T>) -> Fallible<T> {
        let mut budget = self.budget.clone();
        budget.renew();
        work(&mut Evaluator::new(&self.world, &mut budget, &mut Locals::default(), state))
    }

    /// The value of an expression that stands alone, such as a `show` or one from `Project::expression`.
    pub fn value_of(&self, expr: &Expr, state: Option<&[u16]>) -> Result<Value, Failure> {
        self.evaluate(state, |evaluator| evaluator.value(expr)).map_err(|fault| fault.into_failure(expr.span))
    }

    /// Whether an `expect` holds. `measure` is asked only for the results that the answer depends on.
    pub fn meets(
        &self,
        expectation: &Expectation,
        state: Option<&[u16]>,
        measure: &mut dyn FnMut(Measure) -> Result<Value, Failure>,
    ) -> Result<bool, Failure> {
        let mut failure = None;
        let mut measure = |wanted| {
            measure(wanted).map_err(|met| {
                failure = Some(met);
                Fault::Echo
            })
        };
        let mut budget = self.budget.clone();
        let mut locals = Locals::default();
        budget.renew();
        let mut evaluator = Evaluator::new(&self.world, &mut budget, &mut locals, state);
        evaluator.measure = Some(&mut measure);
        let holds = evaluator.truth(&expectation.condition, "an expectation");
        holds.map_err(|fault| failure.unwrap_or_else(|| fault.into_failure(expectation.span)))
    }

    fn name_clashes(&self) -> Vec<Diagnostic> {
        if self.moves.iter().all(|action| action.name.is_none()) {
            return Vec::new();
        }
        let mut seen = FxHashMap::default();
        let clash = |action| Some(self.name_clash(action, seen.insert(self.move_text(action), action)?, ""));
        self.moves.iter().filter_map(clash).collect()
    }

    /// `power` is what follows the name of `action` to make it read as `other`.
    pub fn name_clash(&self, action: &GroundMove, other: &GroundMove, power: &str) -> Diagnostic {
        let span = |action: &GroundMove| {
            let declaration =
                if let Origin::Move(id) = action.origin { self.project.move_declaration(id) } else { None };
            declaration
                .and_then(|it| it.options.get("name"))
                .map_or(self.declared_name(action.origin).span, |name| name.span)
        };
        let this = self.declared_text(action);
        let that = self.declared_text(other);
        let name = self.move_text(action);
        let message = match power {
            "" => format!("`{that}` and `{this}` are both named `{name}`"),
            _ => format!("`{name}{power}`, a power of `{this}`, would be read as the move `{that}`"),
        };
        let error = Diagnostic::new(Code::DeclaredTwice, message)
            .label(span(action), "named here")
            .help("give each move its own name");
        if span(action) == span(other) { error } else { error.label(span(other), "and here") }
    }
}

/// What the declarations with parameters stand for.
struct Grounded {
    moves: Vec<GroundMove>,
    unlisted: Vec<GlobalId>,
    symmetries: Vec<GroundSymmetry>,
    board: Option<Board>,
    broken: FxHashSet<GlobalId>,
}

impl Grounded {
    fn of(builder: &mut Builder, project: &Project, settings: &Settings) -> Result<Self, Stop> {
        (0..project.globals.len()).try_for_each(|id| builder.force(id))?;
        let mut moves = Vec::new();
        let mut unlisted = Vec::new();
        let mut symmetries = Vec::new();
        let mut broken = FxHashSet::default();
        let board = match &project.board {
            Some(declaration) => Board::build(builder, declaration, &mut moves)?,
            None => None,
        };
        let hides = project.first_secret.is_some() || builder.world.layout.places.iter().any(|it| it.initial.is_none());
        let has_symmetry = project.globals.iter().any(|global| matches!(global.kind, GlobalKind::Symmetry { .. }));
        let may_unlist = hides && has_symmetry && !settings.list_all;
        for (id, global) in project.globals.iter().enumerate() {
            let before = moves.len();
            let list = |evaluator: &mut Evaluator| match &global.kind {
                GlobalKind::Move(declaration) if may_unlist && evaluator.suits_a_family(declaration) => {
                    unlisted.push(id);
                    Ok(())
                }
                GlobalKind::Move(declaration) => evaluator.list_moves(id, declaration, &mut moves),
                GlobalKind::Symmetry { family, .. } => {
                    evaluator.ground(family, &mut Vec::new(), &mut |_, arguments| {
                        symmetries.push(GroundSymmetry { declaration: id, arguments: arguments.to_vec() });
                        if symmetries.len() > MOST_PLACES { Err(too_many_symmetries()) } else { Ok(()) }
                    })
                }
                _ => Ok(()),
            };
            if builder.attempt(global.name.span, |builder| builder.evaluate(list))?.is_none() {
                moves.truncate(before);
                broken.insert(id);
            }
        }
        Ok(Self { moves, unlisted, symmetries, board, broken })
    }
}

fn too_many_symmetries() -> Fault {
    Fault::new(Code::PastLimit, format!("too many symmetries: the limit is {}", grouped(MOST_PLACES)))
        .help("declare a few that generate the rest")
}

fn no_goal(project: &Project) -> Diagnostic {
    let text = project.root.text.trim_end();
    let last_line = text.rfind('\n').map_or(0, |end| end + 1)..text.len();
    let label = if text.is_empty() { "the file is empty" } else { "no `goal`, `win` or `board`" };
    let has = |wanted: fn(&GlobalKind) -> bool| project.globals.iter().any(|global| wanted(&global.kind));
    let help = if !project.pieces.is_empty() {
        "add a `board` for the pieces"
    } else if has(|kind| matches!(kind, GlobalKind::State(_))) && !has(|kind| matches!(kind, GlobalKind::Move(_))) {
        "add moves and `goal CONDITION`; or for values to be found, write `unknown` and `rule`"
    } else {
        "add `goal CONDITION`"
    };
    Diagnostic::new(Code::NoGoal, "this puzzle cannot be won")
        .label(Span::new(project.root.id, last_line), label)
        .help(help)
}
