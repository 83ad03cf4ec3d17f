//! The command line: the only part that prints or exits.

mod arguments;
mod cache;
mod check;
mod checkpoint;
mod console;
mod convert;
mod drawing;
mod editor;
mod explore;
mod generate;
mod help;
mod long_run;
mod memory;
mod play;
mod progress;
mod series;
mod signals;
mod solve;
mod supervise;
mod switches;
mod test;
mod verify;

use std::io::Write;
use std::sync::Arc;

use clap::Parser;

use crate::diagnostic::{Code, Diagnostic, Failure, Sources};
use crate::limits::{Limits, Stop};
use crate::output::json;
use arguments::{Arguments, Command, Format};
use console::Console;

/// The exit statuses, ordered so that a run with several results takes the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success,
    /// Proved unsolvable, solution invalid or expectation failed.
    Negative,
    Stopped,
    BadInput,
    Interrupted,
}

impl Status {
    fn code(self) -> i32 {
        match self {
            Self::Success => 0,
            Self::Negative => 1,
            Self::BadInput => 2,
            Self::Stopped => 3,
            Self::Interrupted => 130,
        }
    }
}

impl From<Stop> for Status {
    fn from(stop: Stop) -> Self {
        if stop == Stop::Interrupted { Self::Interrupted } else { Self::Stopped }
    }
}

/// Runs the `puzc` program on the arguments of this process, and exits.
pub fn run_command_line() -> ! {
    memory::spare_address_space();
    let Arguments { mut command, mut run } = Arguments::try_parse().unwrap_or_else(|error| refuse_usage(&error));
    let console = Arc::new(Console::new(run.format, matches!(command, Command::Solve(_))));
    if let Command::Lsp { .. } = command {
        editor::serve(&console);
    }
    if let Command::Play(arguments) = &mut command {
        arguments.time = run.time_limit.take();
    }
    let switches = switches::from_environment().unwrap_or_else(|error| console.exit(console.fail(error.into())));
    let can_cache = matches!(command, Command::Solve(_) | Command::Test(_)) || run.cache.is_some();
    let cache = can_cache.then(|| cache::open(run.cache.as_deref(), &console));
    supervise::run(&console, &run, switches, cache, |limits| {
        let status = dispatch(&command, &console, limits);
        status.unwrap_or_else(|failure| console.fail(failure))
    })
}

fn dispatch(command: &Command, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    if matches!(console.format, Format::Svg | Format::Dot) {
        return match command {
            Command::Solve(arguments) => drawing::solve(arguments, console, limits),
            Command::Explore(arguments) => drawing::explore(arguments, console, limits),
            Command::Generate(arguments) if console.format == Format::Svg => generate::run(arguments, console, limits),
            _ => Err(usage("this command draws no picture").help("use `--format text` or `--format json`").into()),
        };
    }
    match command {
        Command::Solve(arguments) => solve::run(arguments, console, limits),
        Command::Check(arguments) => check::check(arguments, console, limits),
        Command::Explain(arguments) => check::explain(arguments, console, limits),
        Command::Explore(arguments) => explore::run(arguments, console, limits),
        Command::Verify(arguments) => verify::run(arguments, console, limits),
        Command::Generate(arguments) => generate::run(arguments, console, limits),
        Command::Play(arguments) => play::run(arguments, console, limits),
        Command::Test(arguments) => test::run(arguments, console, limits),
        Command::Import(arguments) => convert::import(arguments, console),
        Command::Export(arguments) => convert::export(arguments, console, limits),
        Command::Merge(arguments) => long_run::merge(arguments, console),
        Command::Cache(arguments) => cache::list(arguments, console, limits),
        Command::Fmt(arguments) => editor::format(arguments, console, limits),
        Command::Lsp { .. } => unreachable!("the server runs without a supervisor"),
        Command::Examples { name } => help::examples(name.as_deref(), console),
        Command::Completions { shell } => Ok(help::completions(*shell, console)),
        Command::Manual => Ok(help::manual(console)),
    }
}

fn usage(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Usage, message)
}

/// clap gives the help, or explains the mistake. A program that asked for JSON gets an object as well.
fn refuse_usage(error: &clap::Error) -> ! {
    if !error.use_stderr() {
        let console = Console::new(Format::Text, false);
        console.insist(error.print().and_then(|()| std::io::stdout().flush()));
        console.exit(Status::Success);
    }
    let words: Vec<_> = std::env::args_os().collect();
    let wants_json =
        words.iter().any(|word| word == "--format=json") || words.windows(2).any(|pair| pair == ["--format", "json"]);
    if wants_json {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let diagnostic = usage(cause.split_whitespace().collect::<Vec<_>>().join(" "));
        let object = serde_json::json!({"diagnostics": [json::diagnostic(&diagnostic, &Sources::default())]});
        Console::new(Format::Json, false).print(&format!("{object}\n"));
    }
    error.exit()
}
