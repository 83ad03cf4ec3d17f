//! The editor's questions, answered by the code of the language server.

use std::sync::Arc;

use lsp_types::Position;
use serde::Deserialize;
use serde_json::{Value, json};

use super::File;
use crate::diagnostic::{Diagnostic, Fix, Sources};
use crate::limits::Limits;
use crate::lsp::findings::Findings;
use crate::lsp::{completion, highlight, hover, marks, positions};
use crate::meaning::Project;
use crate::syntax;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Highlight,
    /// The mistakes in syntax and names, which take linear time to find.
    Skim,
    Check,
    Complete(Position),
    Hover(Position),
    Format,
}

#[derive(Default)]
pub struct Editor {
    latest: Option<Document>,
}

struct Document {
    file: File,
    project: Arc<Project>,
    findings: Option<Findings>,
}

impl Editor {
    pub fn answer(&mut self, file: File, question: Question, limits: &Limits) -> Value {
        self.latest.take_if(|latest| latest.file != file);
        let Document { project, findings, .. } = self.latest.get_or_insert_with(|| Document::new(file, limits));
        let offset = |position| positions::offset(&project.root, position);
        match question {
            Question::Highlight => json!({"types": highlight::TYPES, "tokens": highlight::tokens(project)}),
            Question::Skim => report(project, &project.diagnostics, false),
            Question::Check => {
                *findings = Findings::of(project, limits);
                json!(findings.as_ref().map(|found| report(project, &found.diagnostics, found.is_complete)))
            }
            Question::Complete(position) => json!(completion::complete(project, offset(position))),
            Question::Hover(position) => json!(hover::hover(project, findings.as_ref(), offset(position))),
            Question::Format => json!(syntax::format(&project.root).ok()),
        }
    }
}

impl Document {
    fn new(file: File, limits: &Limits) -> Self {
        let sources = Arc::new(Sources::on(limits.host.clone()));
        let root = sources.add(file.name.display().to_string(), Some(file.name.clone()), &file.text);
        Self { file, project: Project::load(&sources, root), findings: None }
    }
}

fn report(project: &Project, diagnostics: &[Diagnostic], is_complete: bool) -> Value {
    let source = &project.root;
    let mark = |diagnostic: &Diagnostic| {
        let edit = |fix: &Fix| {
            let range = positions::range(source, fix.span);
            json!({"title": marks::title(fix, diagnostic), "range": range, "text": fix.replacement})
        };
        let mut mark = json!(marks::mark(project, diagnostic));
        mark["fixes"] = diagnostic.fixes.iter().filter(|fix| fix.span.file == source.id).map(edit).collect();
        mark
    };
    json!({"marks": diagnostics.iter().map(mark).collect::<Value>(), "isComplete": is_complete})
}
