//! Declares every name, and then resolves every declaration, so that their order does not matter.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::File;
use super::resolve::{Findings, MOST_OFFERED, MOST_SUGGESTIONS, Resolver, Setting};
use super::scope::{Names, Symbol, Table, declared_twice, members, unknown};
use super::tree::{
    Board, ClueDeclaration, Expectation, Global, GlobalId, GlobalKind, Goal, MoveDeclaration, Name, Objective, Piece,
    Presets, Rule, Show, Start, StateDeclaration,
};
use super::{Project, cycles, logic};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::meaning::Value;
use crate::meaning::board::VARIABLES;
use crate::syntax::ast::{self, DeclarationKind as Ast};

const SHOW_OPTIONS: &[&str] = &[
    "at", "colours", "labels", "caption", "frames", "grid", "joined", "numbered", "round", "clues", "notes", "regions",
    "cages", "lines", "links", "top", "bottom", "left", "right", "under",
];

pub(super) fn resolve(project: &mut Project, files: &[File]) {
    let mut findings = Findings::default();
    let ids = declare(project, files, &mut findings);
    let names = std::mem::take(&mut project.names);
    let mut owns = Vec::new();
    for file in files {
        let mut own = Own::default();
        for declaration in &file.declarations {
            let mut resolver = Resolver::new(&names, &mut findings, Setting::Plain);
            resolver.is_library = file.is_library;
            match ids.get(&declaration.span) {
                Some(&id) => {
                    project.globals[id].kind = global(&mut resolver, &declaration.kind);
                    project.globals[id].uses = resolver.uses.into_iter().unique().collect();
                }
                None => own.add(project, &mut resolver, declaration, file.used_at.is_none()),
            }
        }
        owns.push(own);
    }
    for (_, with) in files.iter().filter_map(|file| file.used_at.as_ref()) {
        for (id, value) in presets(&mut Resolver::new(&names, &mut findings, Setting::Plain), with) {
            if let GlobalKind::Param { preset, .. } = &mut project.globals[id].kind {
                *preset = Some(value);
            }
        }
    }
    project.names = names;
    inherit(project, files, &mut owns, files.len() - 1);
    check_whole(project, &mut findings);
    project.first_unknown = logic::first_unknown(project);
    logic::check(project, &mut findings.diagnostics);
    cycles::check(&mut project.globals, &mut findings.diagnostics);
    project.can_be_won |=
        findings.may_win || project.goal.is_some() || project.board.is_some() || logic::is_meant(project);
    project.has_win = findings.may_win;
    project.first_secret = findings.first_secret;
    project.references = findings.references;
    project.sayings = findings.sayings;
    project.diagnostics.extend(findings.diagnostics);
}

/// Fills the namespaces, and gives the id of each declaration that is a global.
fn declare(project: &mut Project, files: &[File], findings: &mut Findings) -> FxHashMap<Span, GlobalId> {
    let declarations = || files.iter().flat_map(|file| &file.declarations);
    let enums =
        declarations().filter_map(|it| if let Ast::Enum { members, .. } = &it.kind { Some(members) } else { None });
    let member_counts = enums.flatten().map(|member| member.text.as_str()).counts();
    let Project { names, globals, .. } = project;
    let mut ids = FxHashMap::default();
    let mut add = |table: &mut Table, what: &str, name: &Name, symbol: Symbol| match (table.get_mut(&name.text), symbol)
    {
        (None, symbol) => drop(table.insert(name.text.clone(), (symbol, name.span))),
        (Some(_), Symbol::Broken) => {}
        (Some(known @ (Symbol::Broken, _)), symbol) => *known = (symbol, name.span),
        (Some((Symbol::Members(known), _)), Symbol::Members(more)) if known[0].kind() != more[0].kind() => {
            known.extend(more)
        }
        (Some((_, first)), _) => findings.diagnostics.push(declared_twice(what, name, *first)),
    };
    for declaration in declarations() {
        let id = globals.len();
        let (table, what, name, symbol) = match &declaration.kind {
            Ast::Param { name, .. } => (&mut names.values, "", name, Symbol::Param(id)),
            Ast::Const { name, .. } => (&mut names.values, "", name, Symbol::Const(id)),
            Ast::State { name, .. } | Ast::Unknown { name, .. } => (&mut names.values, "", name, Symbol::State(id)),
            Ast::Clue { name, .. } => (&mut names.values, "", name, Symbol::Clue(id)),
            Ast::Function { name, parameters, .. } => {
                (&mut names.calls, "", name, Symbol::Function(id, parameters.len()))
            }
            Ast::Procedure { name, parameters, .. } => {
                (&mut names.calls, "", name, Symbol::Procedure(id, parameters.len()))
            }
            Ast::Move { family, .. } => {
                (&mut names.moves, "move ", &family.name, Symbol::Move(id, family.parameters.len()))
            }
            Ast::Symmetry { family, .. } => (&mut names.symmetries, "symmetry ", &family.name, Symbol::Symmetry(id)),
            Ast::Enum { name, members: declared } => {
                let texts: Vec<String> = declared.iter().map(|member| member.text.clone()).collect();
                let values = members(&name.text, &texts, |member| member_counts[member] > 1);
                for (member, value) in declared.iter().zip(&values) {
                    add(&mut names.values, "", member, Symbol::Members(vec![value.clone()]));
                }
                add(&mut names.values, "", name, Symbol::Enum(Value::list(values)));
                continue;
            }
            Ast::Broken { keyword, names: declared } => {
                for name in declared {
                    match keyword.as_str() {
                        "move" => add(&mut names.moves, "", name, Symbol::Broken),
                        "symmetry" => add(&mut names.symmetries, "", name, Symbol::Broken),
                        "start" | "piece" => {}
                        _ => [&mut names.values, &mut names.calls]
                            .into_iter()
                            .for_each(|table| add(table, "", name, Symbol::Broken)),
                    }
                }
                continue;
            }
            _ => continue,
        };
        add(table, what, name, symbol);
        ids.insert(declaration.span, id);
        globals.push(Global { name: name.clone(), kind: GlobalKind::Broken, uses: Vec::new() });
    }
    if let Some(board) = declarations().rfind(|declaration| matches!(declaration.kind, Ast::Board { .. })) {
        // The board gives these their values.
        for variable in VARIABLES {
            names.board.insert(variable.into(), globals.len());
            let name = Name { text: variable.into(), span: board.span };
            globals.push(Global { name, kind: GlobalKind::Broken, uses: Vec::new() });
        }
    }
    ids
}

fn global(resolver: &mut Resolver, declaration: &Ast) -> GlobalKind {
    let patterns = |resolver: &mut Resolver, patterns: &[ast::Pattern]| {
        patterns.iter().map(|pattern| resolver.pattern_since(pattern, 0)).collect()
    };
    match declaration {
        Ast::Param { allowed, default, .. } => GlobalKind::Param {
            allowed: allowed.as_ref().map(|allowed| resolver.snippet(allowed)),
            default: Arc::new(resolver.snippet(default)),
            preset: None,
        },
        Ast::Const { value, .. } => GlobalKind::Const(resolver.expr(value)),
        Ast::Function { parameters, body, .. } => {
            GlobalKind::Function { parameters: patterns(resolver, parameters), body: resolver.expr(body) }
        }
        Ast::Procedure { name, parameters, body } => {
            resolver.setting = Setting::Procedure(name.text.clone());
            GlobalKind::Procedure { parameters: patterns(resolver, parameters), body: resolver.block(body) }
        }
        Ast::State { indices, domain, initial, .. } => {
            GlobalKind::State(variable(resolver, indices, domain, initial.as_ref()))
        }
        Ast::Unknown { indices, domain, options, .. } => {
            let unknown = Some(resolver.options("an unknown", options, &["helper"], &["helper"]));
            GlobalKind::State(StateDeclaration { unknown, ..variable(resolver, indices, domain, None) })
        }
        Ast::Clue { indices, value, condition, options, .. } => GlobalKind::Clue(ClueDeclaration {
            indices: resolver.indices(indices),
            value: resolver.expr(value),
            condition: condition.as_ref().map(|condition| resolver.expr(condition)),
            options: resolver.options("a clue", options, &["always", "says"], &["always"]),
        }),
        Ast::Move { family, options, body } => {
            resolver.setting = Setting::Move(family.name.text.clone());
            let family = resolver.family(family);
            let options = resolver.options(
                "a move",
                options,
                &["cost", "inverse", "powers", "name", "says"],
                &["inverse", "powers"],
            );
            GlobalKind::Move(MoveDeclaration { family, options, body: resolver.block(body) })
        }
        Ast::Symmetry { family, body } => {
            resolver.setting = Setting::Symmetry(family.name.text.clone());
            GlobalKind::Symmetry { family: resolver.family(family), body: resolver.block(body) }
        }
        _ => unreachable!("only these declarations are globals"),
    }
}

fn variable(
    resolver: &mut Resolver,
    indices: &[ast::Index],
    domain: &ast::Expr,
    initial: Option<&ast::Expr>,
) -> StateDeclaration {
    let indices = resolver.indices(indices);
    let mut varying = |expr: &ast::Expr| {
        resolver.lowest_slot = usize::MAX;
        let resolved = resolver.expr(expr);
        (resolved, resolver.lowest_slot < resolver.slots_in_use())
    };
    let (domain, domain_varies) = varying(domain);
    let (initial, varies) = initial.map(varying).unzip();
    StateDeclaration { indices, domain, initial, unknown: None, domain_varies, initial_varies: varies.unwrap_or(false) }
}

/// What one file says that the file which uses it may replace.
#[derive(Default)]
struct Own {
    goal: Option<Goal>,
    board: Option<Board>,
    shows: Vec<Show>,
    starts: Vec<Start>,
}

impl Own {
    fn add(&mut self, project: &mut Project, resolver: &mut Resolver, declaration: &ast::Declaration, is_root: bool) {
        let span = declaration.span;
        let earlier = self.goal.as_ref().map(|goal| goal.span).or(self.board.as_ref().map(|board| board.span));
        if let (Ast::Goal { .. } | Ast::Board { .. }, Some(first)) = (&declaration.kind, earlier) {
            resolver.report(
                Diagnostic::new(Code::DeclaredTwice, "a file has one goal or one board at most")
                    .label(span, "again here")
                    .label(first, "first here")
                    .help("join goals with `and`; a board is its own goal"),
            );
        }
        match &declaration.kind {
            Ast::Title(title) if is_root => project.title = Some(title.value.clone()),
            Ast::Start { name, with, body } => {
                resolver.setting = Setting::Start;
                let with = presets(resolver, with);
                let body = resolver.block(body);
                self.starts.push(Start { name: name.clone(), span, with, body });
            }
            Ast::Broken { keyword, names } if keyword == "start" => {
                let body = vec![super::tree::Statement { span, kind: super::tree::StatementKind::Broken }];
                self.starts.push(Start { name: names.first().cloned(), span, with: Vec::new(), body });
            }
            Ast::Broken { .. } => project.can_be_won = true,
            Ast::Never { condition, options } => {
                project.nevers.push(resolver.expr(condition));
                let says = resolver.says("`never`", options);
                resolver.findings.sayings.extend(says.map(|says| (condition.span, says)));
            }
            Ast::Rule { condition, clauses, options } => {
                let clauses = resolver.clauses(clauses);
                let condition = resolver.expr(condition);
                resolver.lowest_slot = usize::MAX;
                let says = resolver.says("a rule", options);
                let says_which = resolver.lowest_slot < resolver.slots_in_use();
                project.rules.push(Rule { condition, clauses, says, says_which });
            }
            Ast::Objective { is_maximum, value } => {
                let objective = Objective { span, is_maximum: *is_maximum, value: resolver.expr(value) };
                if let Some(first) = project.objective.replace(objective) {
                    resolver.report(
                        Diagnostic::new(Code::DeclaredTwice, "a puzzle has one objective at most")
                            .label(span, "again here")
                            .label(first.span, "first here")
                            .help("weigh them in one: `minimise 100 * first + second`"),
                    );
                }
            }
            Ast::Goal { kind, value } => self.goal = Some(Goal { kind: *kind, span, value: resolver.expr(value) }),
            Ast::Board { cells, options } => {
                let options = resolver.options("a board", options, &["grid", "optional", "step", "turn"], &[]);
                self.board = Some(Board { span, cells: resolver.expr(cells), options });
            }
            Ast::Piece { family: declared, shape, options } => {
                let family = resolver.family(declared);
                let options = resolver.options("a piece", options, &["copies", "turn", "at", "group"], &[]);
                project.pieces.push(Piece {
                    name: declared.name.clone(),
                    family,
                    shape: resolver.expr(shape),
                    options,
                });
            }
            Ast::Show { value, options } => {
                resolver.setting = Setting::Show;
                let options =
                    resolver.options("`show`", options, SHOW_OPTIONS, &["joined", "numbered", "round", "under"]);
                let value = resolver.expr(value);
                self.shows.push(Show { span, value, options, uses: std::mem::take(&mut resolver.uses) });
            }
            Ast::Expect { slow, condition, with, from } if is_root => {
                let with = presets(resolver, with);
                resolver.setting = Setting::Expectation;
                let condition = resolver.expr(condition);
                let measures = std::mem::take(&mut resolver.measures);
                project.expectations.push(Expectation {
                    span,
                    slow: *slow,
                    condition,
                    measures,
                    with,
                    from: from.clone(),
                });
            }
            _ => {}
        }
    }
}

/// A file's own goal, board and `show`s replace those of the files that it uses, and its starts come first.
fn inherit(project: &mut Project, files: &[File], owns: &mut [Own], file: usize) {
    let own = std::mem::take(&mut owns[file]);
    if project.goal.is_none() && project.board.is_none() {
        project.board = own.board.filter(|_| own.goal.is_none());
        project.goal = own.goal;
    }
    if project.shows.is_empty() {
        project.shows = own.shows;
    }
    project.starts.extend(own.starts);
    for &used in &files[file].uses {
        inherit(project, files, owns, used);
    }
}

pub(super) fn param(names: &Names, name: &Name) -> Result<GlobalId, Diagnostic> {
    match names.values.get(&name.text) {
        Some((Symbol::Param(id), _)) => Ok(*id),
        Some((_, declared)) => Err(Diagnostic::new(Code::UnknownName, format!("`{}` is not a parameter", name.text))
            .label(name.span, "only a `param` can be set")
            .label(*declared, "declared here")),
        None => {
            let params = names.values.iter().filter(|(_, (symbol, _))| matches!(symbol, Symbol::Param(_)));
            let known: Vec<&str> = params.map(|(name, _)| name.as_str()).collect();
            let error = unknown("parameter", name, known.iter().copied());
            Err(match (&error.help, &known[..]) {
                (Some(_), _) => error,
                (None, []) => error.help("this puzzle has no parameters"),
                (None, _) => error.help(format!("this puzzle has `{}`", known.iter().take(MOST_OFFERED).join("`, `"))),
            })
        }
    }
}

fn presets(resolver: &mut Resolver, settings: &[ast::Setting]) -> Presets {
    let mut presets = Presets::new();
    let mut named = FxHashMap::default();
    for ast::Setting { name, value } in settings {
        let flag = ast::Expr { span: name.span, kind: ast::ExprKind::Bool(true) };
        let value = Arc::new(resolver.snippet(value.as_ref().unwrap_or(&flag)));
        let declared = resolver.find(&resolver.names.values, &name.text, name.span);
        if declared.is_none() && !resolver.may_suggest() {
            resolver.report_unknown("parameter", name, []);
            continue;
        }
        let first = *named.entry(&name.text).or_insert(name.span);
        match (param(resolver.names, name), Some(first).filter(|&first| first != name.span)) {
            (Ok(id), None) => presets.push((id, value)),
            (Ok(_), Some(first)) => resolver.report(
                Diagnostic::new(Code::WrongOption, format!("`{}` is set twice", name.text))
                    .label(name.span, "again here")
                    .label(first, "first here"),
            ),
            (Err(_), _) if resolver.names.is_incomplete || matches!(declared, Some(Symbol::Broken)) => {}
            (Err(error), _) => resolver.report(error),
        }
    }
    presets
}

/// The rules that span declarations.
fn check_whole(project: &Project, findings: &mut Findings) {
    let errors = &mut findings.diagnostics;
    let mut repeats = |what: &str, names: &mut dyn Iterator<Item = &Name>| {
        let mut seen = FxHashMap::default();
        for name in names {
            errors.extend(seen.insert(name.text.clone(), name.span).map(|first| declared_twice(what, name, first)));
        }
    };
    repeats("start ", &mut project.starts.iter().filter_map(|start| start.name.as_ref()));
    repeats("piece ", &mut project.pieces.iter().map(|piece| &piece.name));
    for (at, start) in project.starts.iter().enumerate() {
        let wrong = |message| Diagnostic::new(Code::DeclaredTwice, message);
        match &start.name {
            Some(name) if name.text == "initial" => errors.push(
                wrong("the start `initial` is always there")
                    .label(name.span, "declared again")
                    .help("choose another name"),
            ),
            None if at > 0 && start.span.file == project.starts[at - 1].span.file && !start.body.is_empty() => errors
                .push(
                    wrong("this start can never be chosen")
                        .label(
                            Span { end: start.span.start + "start".len() as u32, ..start.span },
                            "it is not the first, and has no name",
                        )
                        .help("name it: `start NAME { ... }`"),
                ),
            _ => {}
        }
    }
    let froms = project.expectations.iter().filter_map(|expectation| expectation.from.as_ref());
    let starts: FxHashSet<&str> = project.starts.iter().filter_map(|start| Some(&*start.name.as_ref()?.text)).collect();
    let unknown = froms.filter(|from| !project.names.is_incomplete && !starts.contains(&*from.text));
    errors.extend(unknown.filter_map(|from| project.start(from).err()).take(MOST_SUGGESTIONS));
    if let Some(board) = &project.board {
        let globals = project.globals.iter().filter_map(|global| match global.kind {
            GlobalKind::State(_) => Some(("state", global.name.span)),
            GlobalKind::Move(_) => Some(("moves", global.name.span)),
            GlobalKind::Symmetry { .. } => Some(("symmetries", global.name.span)),
            _ => None,
        });
        let starts = project.starts.iter().map(|start| ("starts", start.span));
        let nevers = project.nevers.iter().map(|never| ("`never`", never.span));
        errors.extend(globals.chain(starts).chain(nevers).map(|(what, span)| {
            Diagnostic::new(Code::Misplaced, format!("a puzzle with a board cannot declare {what}"))
                .label(span, "declared here")
                .label(board.span, "the board makes its own")
                .help("spell the puzzle out with `state` and `take` instead of `board`")
        }));
    } else if let (Some(piece), true) = (project.pieces.first(), project.goal.is_some()) {
        errors.push(
            Diagnostic::new(Code::Misplaced, "there is no board for the pieces")
                .label(piece.name.span, "this piece has nowhere to go")
                .help("declare a `board` in place of the goal"),
        );
    }
}
