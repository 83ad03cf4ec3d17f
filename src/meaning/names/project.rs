//! A puzzle's files, parsed and resolved.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::declarations;
use super::files::{Files, read_beside};
use super::resolve::{Findings, Resolver, Setting};
use super::scope::{Names, Symbol, unknown};
use super::tree::{
    Block, Board, Expectation, Expr, Global, GlobalId, GlobalKind, Goal, GoalKind, MoveDeclaration, Name, Objective,
    Piece, Rule, Show, Snippet, Start,
};
use crate::diagnostic::{Diagnostic, FileId, Source, Sources, Span, abridged};
use crate::syntax::ast;

pub struct Project {
    pub sources: Arc<Sources>,
    pub root: Arc<Source>,
    /// Mistakes in syntax and names. What they touch is marked as broken, and the rest can still be checked.
    pub diagnostics: Vec<Diagnostic>,
    pub title: Option<String>,
    pub names: Names,
    /// Used files come first, and then declarations in order.
    pub globals: Vec<Global>,
    /// The first is the default. `initial` is not listed.
    pub starts: Vec<Start>,
    pub nevers: Vec<Expr>,
    pub rules: Vec<Rule>,
    pub objective: Option<Objective>,
    /// The name of the first `unknown`. With one, the puzzle is of the logic class.
    pub first_unknown: Option<Span>,
    /// The `says` of statements, by their spans, and of each `never`, by that of its condition.
    pub sayings: FxHashMap<Span, Expr>,
    pub goal: Option<Goal>,
    pub board: Option<Board>,
    pub pieces: Vec<Piece>,
    pub shows: Vec<Show>,
    pub expectations: Vec<Expectation>,
    /// Each use of a declared name, and where that name is declared.
    pub references: Vec<(Span, Span)>,
    /// The first `secret` in a move or procedure.
    pub first_secret: Option<Span>,
    /// Whether there is a goal, a board or a `win`. A file that is only used needs none.
    pub can_be_won: bool,
    pub has_win: bool,
    /// For each used file, the `use` that brought it in.
    pub(super) used_at: FxHashMap<FileId, Span>,
}

impl Project {
    pub fn load(sources: &Arc<Sources>, root: Arc<Source>) -> Arc<Self> {
        let Files { parsed, diagnostics, is_incomplete, .. } = Files::gather(sources, &root);
        let mut project = Self {
            sources: sources.clone(),
            root,
            diagnostics,
            title: None,
            names: Names { is_incomplete, ..Names::new() },
            globals: Vec::new(),
            starts: Vec::new(),
            nevers: Vec::new(),
            rules: Vec::new(),
            objective: None,
            first_unknown: None,
            sayings: FxHashMap::default(),
            goal: None,
            board: None,
            pieces: Vec::new(),
            shows: Vec::new(),
            expectations: Vec::new(),
            references: Vec::new(),
            first_secret: None,
            has_win: false,
            can_be_won: is_incomplete,
            used_at: parsed.iter().filter_map(|file| Some((file.id, file.used_at.as_ref()?.0))).collect(),
        };
        declarations::resolve(&mut project, &parsed);
        let diagnostics = std::mem::take(&mut project.diagnostics);
        project.diagnostics = project.tidied(diagnostics);
        Arc::new(project)
    }

    /// The parameters, as declared.
    pub fn params(&self) -> impl Iterator<Item = GlobalId> + '_ {
        (0..self.globals.len()).filter(|&id| matches!(self.globals[id].kind, GlobalKind::Param { .. }))
    }

    pub fn param(&self, name: &Name) -> Result<GlobalId, Diagnostic> {
        declarations::param(&self.names, name)
    }

    /// An index into `starts`, or `None` for `initial`.
    pub fn start(&self, name: &Name) -> Result<Option<usize>, Diagnostic> {
        if name.text == "initial" {
            return Ok(None);
        }
        let names = self.starts.iter().map(|start| start.name.as_ref().map_or("", |name| name.text.as_str()));
        if let Some(start) = names.clone().position(|known| known == name.text) {
            return Ok(Some(start));
        }
        let known: Vec<&str> = names.filter(|name| !name.is_empty()).chain(["initial"]).collect();
        let error = unknown("start", name, known.iter().copied());
        Err(if error.help.is_some() { error } else { error.help(format!("choose from `{}`", known.join("`, `"))) })
    }

    /// The declared move of this name, with the number of its parameters.
    pub fn move_named(&self, name: &str) -> Option<(GlobalId, usize)> {
        match self.names.moves.get(name)? {
            (Symbol::Move(id, arity), _) => Some((*id, *arity)),
            _ => None,
        }
    }

    pub fn move_declaration(&self, id: GlobalId) -> Option<&MoveDeclaration> {
        match &self.globals[id].kind {
            GlobalKind::Move(declaration) => Some(declaration),
            _ => None,
        }
    }

    /// Resolves an expression from outside the files, such as the value in a `--set`.
    pub fn expression(&self, expr: &ast::Expr) -> Result<Arc<Snippet>, Vec<Diagnostic>> {
        self.outside(Setting::Plain, |resolver| Arc::new(resolver.snippet(expr)))
    }

    /// Resolves a condition that is to replace the goal. A bell still rings for it if one did for the file's.
    pub fn other_goal(&self, condition: &ast::Expr) -> Result<Arc<Goal>, Vec<Diagnostic>> {
        let has_bell = self.goal.as_ref().is_none_or(|goal| goal.kind == GoalKind::Bell);
        let kind = if has_bell { GoalKind::Bell } else { GoalKind::Certain };
        self.outside(Setting::Plain, |resolver| {
            Arc::new(Goal { kind, span: condition.span, value: resolver.expr(condition) })
        })
    }

    /// The comment that opens the file, before or after its title: the rules in a person's words, by paragraphs.
    pub fn introduction(&self) -> Vec<String> {
        let line_numbers = 1..=self.root.line_of(self.root.text.len());
        let lines = line_numbers.map(|number| self.root.text[self.root.line(number)].trim());
        let opening = lines.skip_while(|line| line.is_empty() || line.starts_with("puzzle "));
        let comments = opening.map_while(|line| line.strip_prefix('#')).map(str::trim).collect::<Vec<_>>();
        let paragraphs = comments.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
        paragraphs.map(|lines| lines.join(" ")).collect()
    }

    /// Resolves the statements of a `--state`, which run like a start block.
    pub fn statements(&self, block: &ast::Block) -> Result<Block, Vec<Diagnostic>> {
        self.outside(Setting::Start, |resolver| resolver.block(block))
    }

    fn outside<T>(&self, setting: Setting, resolve: impl FnOnce(&mut Resolver) -> T) -> Result<T, Vec<Diagnostic>> {
        let mut findings = Findings::default();
        let resolved = resolve(&mut Resolver::new(&self.names, &mut findings, setting));
        if findings.diagnostics.is_empty() { Ok(resolved) } else { Err(findings.diagnostics) }
    }

    /// The text of a file that the expression at `span` names.
    pub fn read(&self, path: &str, span: Span) -> Result<Arc<Source>, Diagnostic> {
        read_beside(&self.sources, &self.sources.get(span.file), path, span)
    }

    /// The file that the `use` with its path at this span brought in.
    pub fn file_used_at(&self, path: Span) -> Option<FileId> {
        self.used_at.iter().find_map(|(file, span)| (*span == path).then_some(*file))
    }

    /// Puts diagnostics in reading order, drops repeats and all but the first, and shows the way into a used file.
    pub fn tidied(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.sort_by_key(|diagnostic| (diagnostic.span(), diagnostic.code.as_str()));
        diagnostics.dedup_by(|a, b| a.code == b.code && a.span() == b.span() && a.span().is_some());
        let mut diagnostics = abridged(diagnostics);
        for diagnostic in &mut diagnostics {
            while let Some(last) = diagnostic.labels.last()
                && diagnostic.labels.iter().all(|label| label.span.file != self.root.id)
                && let Some(&span) = self.used_at.get(&last.span.file)
            {
                diagnostic.labels.push(crate::diagnostic::Label { span, text: "in the file used here".into() });
            }
        }
        diagnostics
    }
}
