//! What every phase reports with: source texts, spans into them, and messages about those spans.

mod codes;
mod numbers;
mod pages;
mod render;
mod source;
mod spelling;

pub use codes::Code;
pub use numbers::grouped;
pub use pages::page;
pub use render::{harmless, render};
pub use source::{FileId, MAX_SOURCE_BYTES, Source, Sources, Span};
pub use spelling::did_you_mean;

use crate::limits::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A message stands alone: lower case, no full stop, code in backticks. Only the help gives the fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    /// The first label is where the mistake is.
    pub labels: Vec<Label>,
    /// Evidence: parameter values, a play, a counter-example.
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// Alternative edits, each of which mends the mistake on its own.
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

impl Diagnostic {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), labels: Vec::new(), notes: Vec::new(), help: None, fixes: Vec::new() }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn maybe_label(self, span: Option<Span>, text: impl Into<String>) -> Self {
        match span {
            Some(span) => self.label(span, text),
            None => self,
        }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn fix(mut self, span: Span, replacement: impl Into<String>) -> Self {
        self.fixes.push(Fix { span, replacement: replacement.into() });
        self
    }

    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}

/// Why a phase has no result.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The input is wrong. At least one of these is an error.
    Invalid(Vec<Diagnostic>),
    Stopped(Stop),
    /// With the declaration that had taken most of the work, if any had begun.
    StoppedCompiling(Stop, Option<Span>),
}

/// The most errors, and the most warnings, that one run shows about places in the text.
const MOST_SHOWN: usize = 100;

/// The first of them. More would help no one, and drawing each can take time in proportion to the file.
pub fn abridged(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    for (severity, plural) in [(Severity::Error, "errors"), (Severity::Warning, "warnings")] {
        let counts = |diagnostic: &Diagnostic| diagnostic.severity() == severity && diagnostic.span().is_some();
        let mut count = 0;
        diagnostics.retain(|diagnostic| {
            count += usize::from(counts(diagnostic));
            count <= MOST_SHOWN || !counts(diagnostic)
        });
        let note = format!("only the first {MOST_SHOWN} {plural} are shown");
        let last = diagnostics.iter_mut().rfind(|diagnostic| counts(diagnostic));
        if let Some(last) = last.filter(|last| count > MOST_SHOWN && !last.notes.contains(&note)) {
            last.notes.push(note);
        }
    }
    diagnostics
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Invalid(diagnostics)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}
