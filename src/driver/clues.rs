//! Reads off the moves, as they are written, what warnings need to know and the IR does not keep.

use rustc_hash::FxHashMap;

use crate::analysis::warnings::Clues;
use crate::diagnostic::Span;
use crate::meaning::Project;
use crate::meaning::tree::{Block, GlobalId, GlobalKind, StatementKind};
use crate::meaning::values::Action;

/// What one body holds, with all that it calls.
#[derive(Clone, Copy, Default)]
struct Contents {
    takes: bool,
    require: Option<Span>,
}

struct Reader<'a> {
    project: &'a Project,
    known: FxHashMap<GlobalId, Contents>,
    /// Statements met so far that no move of a cover may have.
    obstacles: usize,
}

pub(super) fn clues(project: &Project) -> Clues {
    let mut reader = Reader { project, known: FxHashMap::default(), obstacles: project.nevers.len() };
    let mut clues = Clues { nearly_cover: true, ..Clues::default() };
    for id in (0..project.globals.len()).filter(|&id| project.move_declaration(id).is_some()) {
        let contents = reader.global(id);
        clues.nearly_cover &= contents.takes;
        clues.requires.extend(contents.require.map(|span| (project.globals[id].name.text.clone(), span)));
    }
    clues.nearly_cover &= reader.obstacles == 1;
    clues
}

impl Reader<'_> {
    fn global(&mut self, id: GlobalId) -> Contents {
        if let Some(&contents) = self.known.get(&id) {
            return contents;
        }
        let mut contents = Contents::default();
        match &self.project.globals[id].kind {
            GlobalKind::Move(declaration) => self.block(&declaration.body, &mut contents),
            GlobalKind::Procedure { body, .. } => self.block(body, &mut contents),
            _ => {}
        }
        self.known.insert(id, contents);
        contents
    }

    fn block(&mut self, block: &Block, contents: &mut Contents) {
        for statement in block {
            let mut inner = Contents::default();
            match &statement.kind {
                StatementKind::Let(..) | StatementKind::Act(Action::Agree, _) => {}
                StatementKind::Act(Action::Take, _) => inner.takes = true,
                StatementKind::If { branches, otherwise } => {
                    branches
                        .iter()
                        .map(|(_, block)| block)
                        .chain([otherwise])
                        .for_each(|block| self.block(block, contents));
                }
                StatementKind::For(_, body) => self.block(body, contents),
                StatementKind::Call(id, _) => inner = self.global(*id),
                StatementKind::Do(call) => inner = self.global(call.declaration),
                StatementKind::Require(condition) => {
                    inner.require = Some(condition.span);
                    self.obstacles += 1;
                }
                _ => self.obstacles += 1,
            }
            *contents = Contents { takes: contents.takes || inner.takes, require: contents.require.or(inner.require) };
        }
    }
}
