//! Standard output and standard error.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use serde_json::{Value, json};

use super::progress::Meter;
use super::{Format, Status, usage};
use crate::diagnostic::{Diagnostic, Failure, Sources, harmless, render};
use crate::host::Process;
use crate::limits::Stop;
use crate::output::solve::Style;
use crate::output::{self, json};
use crate::picture::Styled;

pub struct Console {
    pub format: Format,
    pub sources: Arc<Sources>,
    pub meter: Arc<Meter>,
    /// Held while a result is being written, so that an early exit never cuts one short.
    pub writing: Mutex<()>,
    /// Whether a result with nothing else to say has the `status` `unknown`.
    is_solving: bool,
    began: Instant,
    /// What the next JSON object is to carry.
    pending: Mutex<Vec<Diagnostic>>,
    shown: Mutex<Vec<Diagnostic>>,
}

impl Console {
    pub fn new(format: Format, is_solving: bool) -> Self {
        Self {
            format,
            sources: Arc::new(Sources::on(Arc::new(Process))),
            meter: Arc::default(),
            writing: Mutex::default(),
            is_solving,
            began: Instant::now(),
            pending: Mutex::default(),
            shown: Mutex::default(),
        }
    }

    pub fn style(&self, steps: bool) -> Style {
        Style { steps, is_brief: std::io::stdout().is_terminal() }
    }

    /// Prints one result in the form that was asked for.
    pub fn result<T: Into<Styled>>(&self, text: impl FnOnce() -> T, object: impl FnOnce() -> Value) {
        if self.format == Format::Json { self.print_object(object()) } else { self.print_styled(&text().into()) }
    }

    /// Prints words that the JSON form does without.
    pub fn text_only(&self, text: &str) {
        if self.format == Format::Text {
            self.print_text(text);
        }
    }

    /// Prints text that may hold words from a file.
    pub fn print_text(&self, text: &str) {
        self.print(&harmless(text));
    }

    /// In colour, if standard output has it.
    pub fn print_styled(&self, text: &Styled) {
        self.print(&text.render(has_colour(&std::io::stdout())));
    }

    /// Adds the diagnostics so far, and the time and memory spent.
    pub fn print_object(&self, mut object: Value) {
        let pending = std::mem::take(&mut *self.pending.lock().unwrap_or_else(PoisonError::into_inner));
        object["diagnostics"] = pending.iter().map(|diagnostic| json::diagnostic(diagnostic, &self.sources)).collect();
        object["stats"]["seconds"] = json!((self.began.elapsed().as_secs_f64() * 1e3).round() / 1e3);
        object["stats"]["memory"] = json!(self.meter.peak_memory());
        self.print(&format!("{object}\n"));
    }

    /// Prints exactly this. If standard output takes no more, the program ends.
    pub fn print(&self, text: &str) {
        let _writing = self.writing.lock();
        let mut out = std::io::stdout().lock();
        self.insist(self.meter.hidden(|| out.write_all(text.as_bytes()).and_then(|()| out.flush())));
    }

    /// Ends the program if a write to standard output failed.
    pub fn insist(&self, written: std::io::Result<()>) {
        match written {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.exit(Status::Success),
            Err(error) => {
                self.report([usage(format!("cannot write to standard output: {error}"))]);
                self.exit(Status::BadInput)
            }
        }
    }

    /// Shows each diagnostic on standard error, once in a run, and keeps it for the next JSON object.
    pub fn report(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
            if diagnostic.is_error() || !shown.contains(&diagnostic) {
                let text = render(&diagnostic, &self.sources, has_colour(&std::io::stderr()));
                // There is nowhere left to say that standard error failed.
                let _ = self.meter.hidden(|| writeln!(std::io::stderr(), "{text}"));
                shown.extend((!diagnostic.is_error()).then(|| diagnostic.clone()));
            }
            if self.format == Format::Json {
                self.pending.lock().unwrap_or_else(PoisonError::into_inner).push(diagnostic);
            }
        }
    }

    /// Says something on standard error that is about the run, and no part of its result.
    pub fn remark(&self, text: &str) {
        // There is nowhere left to say that standard error failed.
        let _ = self.meter.hidden(|| writeln!(std::io::stderr(), "note: {text}"));
    }

    /// Reports why there is no result.
    pub fn fail(&self, failure: Failure) -> Status {
        match failure {
            Failure::Invalid(diagnostics) => {
                self.report(diagnostics);
                self.result(String::new, || json!({}));
                Status::BadInput
            }
            Failure::Stopped(stop) => self.stopped(stop),
            Failure::StoppedCompiling(stop, culprit) => {
                self.stopped_with(stop, output::stopped_compiling(stop, culprit, &self.sources), true)
            }
        }
    }

    pub fn stopped(&self, stop: Stop) -> Status {
        self.stopped_with(stop, format!("{} before there was an answer.", output::stopped(stop)), false)
    }

    fn stopped_with(&self, stop: Stop, words: String, is_compiling: bool) -> Status {
        let status = self.is_solving.then_some(("status", "unknown"));
        let compiling = is_compiling.then_some(("compiling", &*words));
        let object = || status.into_iter().chain([("stopped", json::stop(stop))]).chain(compiling).collect();
        self.result(|| format!("{words}\n"), object);
        stop.into()
    }

    /// Ends the process at once: freeing large tables one by one can take seconds.
    pub fn exit(&self, status: Status) -> ! {
        self.meter.clear();
        crate::play::terminal::restore();
        std::process::exit(status.code())
    }
}

pub fn has_colour(stream: &impl IsTerminal) -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    stream.is_terminal() && !is_dumb && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
